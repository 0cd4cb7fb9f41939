"""Networks by name. A function's keywords are the settings that it uses, with their defaults.

One that takes a `seed` is drawn anew for every run. Nodes are numbered from 0.
"""

import math
from itertools import accumulate
from random import Random

import networkx as nx

from lexicon_abm._utils.errors import LexiconError

MAX_DENSELY_DRAWN = 2000
"""Up to this size, communities take a draw for each pair, as released seeds require."""


def _check_degree(degree: int, n_agents: int, *, even: bool) -> None:
    if degree >= n_agents:
        raise LexiconError(
            f"`degree` ({degree}) must be below `n_agents` ({n_agents}): lower `degree` or raise "
            "`n_agents`."
        )
    if even and degree % 2:
        raise LexiconError(f"This `topology` needs an even `degree`: try {degree + 1}.")


def complete(n_agents: int) -> None:
    """A well-mixed population: anyone can meet anyone, which needs no graph."""


def ring(n_agents: int, *, degree: int = 2) -> nx.Graph:
    """A ring lattice: each agent is linked to the degree / 2 nearest on either side."""
    _check_degree(degree, max(n_agents, 3), even=True)
    return nx.circulant_graph(n_agents, range(1, degree // 2 + 1))


def lattice(n_agents: int) -> nx.Graph:
    """A grid with periodic boundaries, as square as possible. Nodes carry their `x` and `y`."""
    height = max(side for side in range(1, math.isqrt(n_agents) + 1) if n_agents % side == 0)
    if height < 2 or n_agents > 4 * height**2:
        square = max(2, round(math.sqrt(n_agents))) ** 2
        raise LexiconError(
            f"`n_agents` ({n_agents}) does not fill a lattice that is near square: try {square}."
        )
    grid = nx.grid_2d_graph(height, n_agents // height, periodic=True)
    for (y, x), attributes in grid.nodes.items():
        attributes.update(x=x, y=y)
    return nx.convert_node_labels_to_integers(grid)


def small_world(n_agents: int, seed: int, *, degree: int = 4, rewiring: float = 0.1) -> nx.Graph:
    """Watts and Strogatz: a ring lattice whose edges each move with probability `rewiring`."""
    _check_degree(degree, n_agents, even=True)
    return nx.watts_strogatz_graph(n_agents, degree, rewiring, seed=seed)


def scale_free(n_agents: int, seed: int, *, degree: int = 4) -> nx.Graph:
    """Barabási and Albert: each newcomer links to degree / 2 agents, preferring hubs."""
    _check_degree(degree, n_agents, even=True)
    return nx.barabasi_albert_graph(n_agents, degree // 2, seed=seed)


def random(n_agents: int, seed: int, *, degree: int = 4) -> nx.Graph:
    """Erdős and Rényi, with a fixed number of edges. Some agents may be isolated."""
    _check_degree(degree, n_agents, even=False)
    return nx.gnm_random_graph(n_agents, n_agents * degree // 2, seed=seed)


def communities(
    n_agents: int, seed: int, *, degree: int = 8, n_communities: int = 4, mixing: float = 0.05
) -> nx.Graph:
    """A planted partition (a stochastic block model) with communities of near-equal size.

    `degree` is the expected mean degree, and `mixing` the expected share of edges that join
    different communities. Nodes carry their `community`.
    """
    size, larger = divmod(n_agents, n_communities)
    sizes = [size + (index < larger) for index in range(n_communities)]
    pairs_within = sum(math.comb(members, 2) for members in sizes)
    pairs_between = math.comb(n_agents, 2) - pairs_within
    edges = n_agents * degree / 2
    if size < 2 or edges * (1 - mixing) > pairs_within or edges * mixing > pairs_between:
        raise LexiconError(
            f"{n_communities} communities of {size} agents cannot hold a `degree` of {degree} "
            f"with a `mixing` of {mixing}: change those, `n_communities` or `n_agents`."
        )
    p_within = edges * (1 - mixing) / pairs_within
    p_between = edges * mixing / max(pairs_between, 1)
    graph = nx.empty_graph(n_agents)
    labels = [label for label, members in enumerate(sizes) for _ in range(members)]
    nx.set_node_attributes(graph, dict(enumerate(labels)), "community")
    if n_agents <= MAX_DENSELY_DRAWN:
        graph.add_edges_from(nx.random_partition_graph(sizes, p_within, p_between, seed=seed).edges)
        return graph
    rng = Random(seed)
    for first, members in zip(accumulate(sizes, initial=0), sizes, strict=False):
        inside = nx.fast_gnp_random_graph(members, p_within, seed=rng).edges
        graph.add_edges_from((first + a, first + b) for a, b in inside)
    across = nx.fast_gnp_random_graph(n_agents, p_between, seed=rng).edges
    graph.add_edges_from((a, b) for a, b in across if labels[a] != labels[b])
    return graph
