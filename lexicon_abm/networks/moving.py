"""A network whose edges change in place. Its graph is built anew when it is read."""

import networkx as nx
import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.schedulers import Links
from lexicon_abm.game.state import CRAMPED, LINK_CHANGES, Game
from lexicon_abm.networks.network import Network

_SPARE_LINKS = 8  # for each agent, beyond as many as it has


def can_move(network: Network) -> bool:
    """Whether its links alone say all that there is to say of its edges."""
    if isinstance(network, MovingNetwork):
        return True
    if network.is_complete or network.graph.is_directed() or network.graph.is_multigraph():
        return False
    weights = network.graph.edges(data="weight", default=1)
    return not network.weighted or all(weight == 1 for *_, weight in weights)


class MovingNetwork(Network):
    """One run's own copy of an undirected network without weights."""

    def __init__(self, network: Network) -> None:
        self.n_agents, self.nodes, self.n_edges = network.n_agents, network.nodes, network.n_edges
        self.is_complete, self.weighted = False, network.weighted
        self._graph, self._is_stale = network.graph, False
        self._links = network.outgoing
        self.make_room()

    def _edges(self) -> tuple[Int64s, Int64s]:
        """For each link its agent, and its place among that agent's."""
        degrees = self._links.ends - self._links.starts
        agents = np.repeat(np.arange(self.n_agents), degrees)
        return agents, np.arange(len(agents)) - (degrees.cumsum() - degrees)[agents]

    def make_room(self) -> None:
        old, (agents, places) = self._links, self._edges()
        degrees = old.ends - old.starts
        limits = (2 * degrees + _SPARE_LINKS).cumsum()
        starts, partners = np.append(0, limits[:-1]), np.zeros(limits[-1], np.int64)
        partners[starts[agents] + places] = old.partners[old.starts[agents] + places]
        self._links = old._replace(
            starts=starts,
            ends=starts + degrees,
            limits=limits,
            partners=partners,
            strengths=degrees[old.members].cumsum().astype(float),
        )

    def catch_up(self, game: Game) -> bool:
        if game.tally[LINK_CHANGES]:
            game.tally[LINK_CHANGES] = 0
            self.note_change()
        is_full = bool(game.tally[CRAMPED] and (self._links.ends == self._links.limits).any())
        if is_full:
            self.make_room()
        return is_full

    def note_change(self) -> None:
        self._is_stale, self._shown = True, None
        vars(self).pop("communities", None)

    @property
    def outgoing(self) -> Links:  # type: ignore[override]
        return self._links

    incoming = outgoing

    @property
    def strengths(self) -> Floats:
        return (self._links.ends - self._links.starts)[self._links.members].astype(float)

    @property
    def graph(self) -> nx.Graph:
        if self._is_stale:
            old, graph, (agents, places) = self._graph, nx.Graph(), self._edges()
            graph.graph.update(old.graph)
            graph.add_nodes_from(old.nodes.items())
            partners = self._links.partners[self._links.starts[agents] + places]
            pairs = np.column_stack([agents, partners])[agents < partners].tolist()
            ends = ((self.nodes[first], self.nodes[second]) for first, second in pairs)
            graph.add_edges_from((*pair, old.get_edge_data(*pair, {})) for pair in ends)
            graph.add_edges_from(nx.selfloop_edges(old, data=True))
            self._graph, self._is_stale = nx.freeze(graph), False
        return self._graph

    @graph.setter
    def graph(self, graph: nx.Graph) -> None:
        self._graph = graph
