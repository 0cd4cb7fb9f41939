"""A networkx graph as the arrays that schedulers and measures read."""

import math
import sys
from collections.abc import Hashable, Sequence
from functools import cached_property
from numbers import Real
from os import PathLike
from typing import Any, cast

import networkx as nx
import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import in_any_case
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.links import Links
from lexicon_abm.game.state import Game
from lexicon_abm.networks.fixed_graphs import with_fixed_attributes

MAX_DRAWN_COMPLETE = 2000
BYTES_PER_EDGE = 500  # in a networkx graph
_WEAKEST = 1e-300  # of an agent's links together, beside the strongest link


def check_graph(graph: object) -> None:
    if isinstance(graph, str | PathLike):
        raise LexiconError(f"`graph` must be a networkx graph: use read_network({str(graph)!r}).")
    if not isinstance(graph, nx.Graph):
        raise LexiconError(
            f"`graph` must be a networkx graph, not {type(graph).__name__} (mesa.batch_run sweeps "
            "over a graph's nodes unless you wrap it in a list)."
        )
    if not any(source != target for source, target in graph.edges()):
        raise LexiconError("`graph` has no edge between two different nodes: add at least one.")


def _weight(source: Hashable, target: Hashable, weight: Any) -> float:
    if not (isinstance(weight, Real) and 0 <= cast("float", weight) <= sys.float_info.max):
        raise LexiconError(
            f"The edge from {source!r} to {target!r} in `graph` has weight {weight!r}: make it a "
            "number of at least 0, or turn `weighted` off."
        )
    return float(weight)


def _links(rates: sparse.csr_array) -> Links:
    starts = rates.indptr.astype(np.int64)
    degrees = np.diff(starts)
    members = np.flatnonzero(degrees)
    weights = rates.data / min(rates.data.max(), sys.float_info.max)
    strengths = np.add.reduceat(weights, starts[members])
    if not _WEAKEST < strengths.min() <= strengths.max() < math.inf:
        raise LexiconError(
            f"The weights in `graph` run from {rates.data.min():.3g} to {rates.data.max():.3g}, "
            "which is too wide to draw from: rescale them, or drop the weakest edges."
        )
    shares = np.zeros(0)
    if weights.min() < 1:
        # Summing each agent's own shares keeps a weak agent's links precise beside strong ones.
        running = np.cumsum(weights / np.repeat(strengths, degrees[members]))
        shares = running - np.repeat(np.append(0, running)[starts[:-1]], degrees)
    partners = rates.indices.astype(np.int64)
    return Links(members, starts[:-1], starts[1:], starts[1:], partners, shares, strengths.cumsum())


class Network:
    """Agents, numbered in the order of the graph's nodes, and the rates at which they meet.

    Self-loops and edges of weight zero are dropped, and parallel edges add up.
    """

    _shown: tuple[object] | None = None

    def __init__(self, n_agents: int, graph: nx.Graph | None = None, *, weighted: bool = True):
        """Without a graph the network is complete. A graph is kept, and frozen against edits."""
        self.n_agents, self.is_complete, self.weighted = n_agents, graph is None, weighted
        self.nodes: Sequence[Hashable] = range(n_agents) if graph is None else list(graph)
        if graph is None:
            none = np.zeros(0, np.int64)
            everyone = np.arange(n_agents, dtype=np.int64)
            running = np.arange(1, n_agents + 1, dtype=np.float64)
            self.outgoing = self.incoming = Links(
                everyone, none, none, none, none, np.zeros(0), running
            )
            self.n_edges = math.comb(n_agents, 2)
            return
        self.graph = nx.freeze(graph)
        rates = self._rates(weighted)
        self.outgoing = _links(rates)
        self.incoming = _links(rates.T.tocsr()) if graph.is_directed() else self.outgoing
        self.n_edges = int(rates.nnz) // (1 if graph.is_directed() else 2)

    def with_graph(self, graph: nx.Graph) -> "Network":
        return Network(len(graph), graph, weighted=self.weighted)

    def for_a_fork(self) -> "Network":
        """Itself, unless it can change in place."""
        return self

    def _rates(self, weighted: bool) -> sparse.csr_array:
        index = self._indices
        edges = np.fromiter(
            (
                (index[source], index[target], _weight(source, target, weight) if weighted else 1)
                for source, target, weight in self.graph.edges(data="weight", default=1)
                if source != target
            ),
            dtype=[("source", int), ("target", int), ("weight", float)],
        )
        rates = sparse.csr_array(
            (edges["weight"], (edges["source"], edges["target"])), shape=(self.n_agents,) * 2
        )
        rates = rates if self.graph.is_directed() else rates + rates.T
        rates.eliminate_zeros()
        rates.sort_indices()
        if rates.nnz == 0:
            raise LexiconError("The network has no edge with a weight above 0: add at least one.")
        return rates

    @cached_property
    def graph(self) -> nx.Graph:
        """The graph itself. A complete one is built only when this is read."""
        if self.n_agents > MAX_DRAWN_COMPLETE:
            raise LexiconError(
                f"A complete network of {self.n_agents:,} agents has {self.n_edges:,} edges, and "
                f"is built as a graph only up to {MAX_DRAWN_COMPLETE:,}: use `agent.neighbors`."
            )
        return nx.freeze(nx.complete_graph(self.nodes))

    def shown(self, groups: object) -> nx.Graph:
        """The graph for users to hold. They may add attributes, but not change those in use."""
        if self._shown is None or self._shown[0] != groups:
            names = {name for data in self.graph.nodes.values() for name in data}
            self.graph = with_fixed_attributes(self.graph, in_any_case(groups, names))
            self._shown = (groups,)
        return self.graph

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_shown": None}  # a copy's attributes are plain again

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {node: index for index, node in enumerate(self.nodes)}

    @cached_property
    def _indices_by_text(self) -> dict[str, int]:
        return {str(node): index for index, node in enumerate(self.nodes)}

    def has(self, node: Hashable) -> bool:
        return node in self._indices

    def note_change(self) -> None:
        self._shown = None
        vars(self).pop("communities", None)

    def add_node(self, node: Hashable) -> None:
        """For a network whose `nodes` are its own list. The links are left to it."""
        self._indices[node] = self.n_agents
        cast("list[Hashable]", self.nodes).append(node)
        self._note_nodes()

    def drop_node(self, agent: int) -> None:
        """Likewise. The last node takes its place."""
        nodes, indices = cast("list[Hashable]", self.nodes), self._indices
        gone = nodes[agent]
        nodes[agent] = nodes[-1]
        indices[nodes.pop()] = agent
        del indices[gone]
        self._note_nodes()

    def _note_nodes(self) -> None:
        self.n_agents = len(self.nodes)
        vars(self).pop("_indices_by_text", None)
        self.note_change()

    def index(self, node: Hashable) -> int:
        """The agent at a node. A name typed as text finds a number, and the other way round."""
        try:
            return self._indices[node]
        except (KeyError, TypeError):  # a list is no key
            return self._index_by_text(node)

    def _index_by_text(self, node: Hashable) -> int:
        if str(node) not in self._indices_by_text:
            hint = ": name one node at a time" if isinstance(node, str) and "," in node else ""
            raise LexiconError(f"The network has no node {node!r}{hint}.")
        return self._indices_by_text[str(node)]

    def neighbors(self, agent: int) -> Int64s:
        """Those to whom the agent can speak."""
        links = self.outgoing
        if self.is_complete:
            return np.delete(links.members, agent)
        return links.partners[links.starts[agent] : links.ends[agent]]

    @cached_property
    def communities(self) -> Int64s:
        """Each agent's community, by the Louvain method. A complete network is a single one."""
        labels = np.zeros(self.n_agents, np.int64)
        if not self.is_complete:
            numbered = nx.from_scipy_sparse_array(self._rates(self.weighted))
            for label, members in enumerate(nx.community.louvain_communities(numbered, seed=0)):
                labels[list(members)] = label
        return labels

    @property
    def strengths(self) -> Floats:
        """For each agent that can hear, the summed weight of its links."""
        return np.diff(self.incoming.strengths, prepend=0)

    def sync_with(self, game: Game) -> bool:
        """Take in what play has changed of the links. True if they now lie in other arrays."""
        return False

    def degree(self, agent: int) -> int:
        return self.n_agents - 1 if self.is_complete else len(self.neighbors(agent))
