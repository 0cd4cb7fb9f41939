"""Where to draw a network's nodes."""

from functools import lru_cache

import networkx as nx
import numpy as np
from scipy.sparse import csgraph

from lexicon_abm._utils.arrays import Floats

_MAX_FOR_SPRINGS = 450  # networkx's layout is quadratic in the nodes
_PIVOTS = 40


def _pivot_mds(graph: nx.Graph) -> Floats:
    """Pivot MDS (Brandes and Pich 2007), which takes time linear in the edges.

    This is classical multidimensional scaling of the distances to a sample of nodes, the pivots.
    A little noise separates nodes that would coincide.
    """
    rng = np.random.default_rng(0)
    pivots = rng.choice(len(graph), min(_PIVOTS, len(graph)), replace=False)
    adjacency = nx.to_scipy_sparse_array(graph, weight=None)
    hops = csgraph.shortest_path(adjacency, directed=False, unweighted=True, indices=pivots).T
    squares = hops**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    places = np.linalg.svd(centred, full_matrices=False)[0][:, :2]
    spread: Floats = places / np.abs(places).max() + rng.normal(0, 0.01, places.shape)
    return spread


def disc(n_nodes: int) -> Floats:
    """Spread points evenly over the unit disc, on a spiral that turns by the golden angle."""
    rank = np.arange(n_nodes) + 0.5
    angle = rank * np.pi * (3 - 5**0.5)
    places: Floats = np.sqrt(rank / n_nodes)[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    return places


def _connected_layout(graph: nx.Graph) -> Floats:
    """Lay out a connected graph, within about -1 to 1 on both axes."""
    if nx.density(graph) == 1 or len(graph) < 4:
        return disc(len(graph))
    places = _pivot_mds(graph)
    if len(graph) > _MAX_FOR_SPRINGS or all(degree == 2 for _, degree in graph.degree):
        return places
    start = dict(zip(graph, places, strict=True))
    return np.array(list(nx.spring_layout(graph, pos=start, weight=None, seed=0).values()))


def _layout(graph: nx.Graph) -> Floats:
    """Lay out each component of n nodes in a square of area n, and pack the squares in columns."""
    if nx.is_empty(graph):
        return disc(len(graph))
    nodes, places = list(graph), np.empty((len(graph), 2))
    adjacency = nx.to_scipy_sparse_array(graph, weight=None)
    _, labels = csgraph.connected_components(adjacency, directed=False)
    components = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
    height = len(graph) ** 0.5
    left = top = width = 0.0
    for component in sorted(components, key=len, reverse=True):
        side = len(component) ** 0.5
        subgraph = nx.empty_graph([nodes[node] for node in component])
        subgraph.add_edges_from(graph.edges(subgraph))
        if top + side > height:
            left, top, width = left + width, 0.0, 0.0
        places[component] = (left, -top) + side * (0.45 * _connected_layout(subgraph) + (0.5, -0.5))
        top, width = top + side, max(width, side)
    return places


_cached_layout = lru_cache(maxsize=4)(_layout)


def has_coordinates(graph: nx.Graph) -> bool:
    """Whether all nodes have a numeric `x` and `y`, and not all the same, as some programs save."""
    places = [(data.get("x"), data.get("y")) for data in graph.nodes.values()]
    are_numbers = all(isinstance(one, int | float) for place in places for one in place)
    return are_numbers and len(set(places)) > 1


def positions(graph: nx.Graph) -> Floats:
    """Return node x 2 coordinates: their `x` and `y` if all have them, or else a fixed layout."""
    if has_coordinates(graph):
        return np.array([(data["x"], data["y"]) for data in graph.nodes.values()], float)
    # Only a graph that cannot change may be cached.
    return _cached_layout(graph) if nx.is_frozen(graph) else _layout(graph)
