"""A network whose edges and nodes change in place. Its graph is built anew when it is read."""

from collections.abc import Hashable

import networkx as nx
import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s, longer
from lexicon_abm.game.links import Links
from lexicon_abm.game.state import LINK_CHANGES, NEEDS_RESIZE, Game
from lexicon_abm.networks.network import Network

_SPARE_LINKS = 8  # for each agent, beyond as many as it has


def is_editable(network: Network) -> bool:
    """Whether its links alone say all that there is to say of its edges."""
    if isinstance(network, EditableNetwork):
        return True
    if network.is_complete or network.graph.is_directed() or network.graph.is_multigraph():
        return False
    weights = network.graph.edges(data="weight", default=1)
    return not network.weighted or all(weight == 1 for *_, weight in weights)


class EditableNetwork(Network):
    """One run's own copy of an undirected network without weights."""

    def __init__(self, network: Network) -> None:
        self.n_agents, self.n_edges = network.n_agents, network.n_edges
        self.nodes = list(network.nodes)
        self.is_complete, self.weighted = False, network.weighted
        self._graph, self._is_stale = network.graph, False
        self._gone: set[Hashable] = set()  # since that graph; a newcomer may bear such a name
        self._links = network.outgoing._replace(members=network.outgoing.members.copy())
        self.grow_buffers()

    def for_a_fork(self) -> Network:
        return EditableNetwork(self)

    def _edges(self) -> tuple[Int64s, Int64s]:
        """For each link its agent, and its place among that agent's."""
        degrees = self._links.ends - self._links.starts
        agents = np.repeat(np.arange(self.n_agents), degrees)
        return agents, np.arange(len(agents)) - (degrees.cumsum() - degrees)[agents]

    def grow_buffers(self) -> None:
        old = self._links
        agents, places = self._edges()
        degrees = old.ends - old.starts
        limits = (2 * degrees + _SPARE_LINKS).cumsum()
        starts = np.append(0, limits[:-1])
        partners = np.zeros(limits[-1], np.int64)
        partners[starts[agents] + places] = old.partners[old.starts[agents] + places]
        self._links = old._replace(
            starts=starts,
            ends=starts + degrees,
            limits=limits,
            partners=partners,
            strengths=degrees[old.members].cumsum().astype(float),
        )

    def sync_with(self, game: Game) -> bool:
        if game.counters[LINK_CHANGES]:
            game.counters[LINK_CHANGES] = 0
            self.note_change()
        is_full = bool(
            game.counters[NEEDS_RESIZE] and (self._links.ends == self._links.limits).any()
        )
        if is_full:
            self.grow_buffers()
        return is_full

    def note_change(self) -> None:
        super().note_change()
        self._is_stale = True

    def _set_partners(self, agent: int, partners: Int64s) -> None:
        """With room for one more, at the end of all if their place has none."""
        links = self._links
        if links.starts[agent] + len(partners) >= links.limits[agent]:
            room = 2 * len(partners) + _SPARE_LINKS
            links.starts[agent] = len(links.partners)
            links.limits[agent] = len(links.partners) + room
            self._links = links = links._replace(partners=longer(links.partners, room, 0))
        links.ends[agent] = links.starts[agent] + len(partners)
        links.partners[links.starts[agent] : links.ends[agent]] = partners

    def _list_members(self) -> None:
        links = self._links
        self._links = links._replace(members=np.flatnonzero(links.ends > links.starts))

    def join(self, node: Hashable, neighbors: list[int]) -> None:
        """Add a node. Its neighbours are given in ascending order."""
        agent, links = self.n_agents, self._links
        self.add_node(node)
        starts, ends, limits = (
            longer(one, 1, 0) for one in (links.starts, links.ends, links.limits)
        )
        self._links = links._replace(starts=starts, ends=ends, limits=limits)
        self._set_partners(agent, np.array(neighbors, np.int64))
        for other in neighbors:
            self._set_partners(other, np.append(self.neighbors(other), agent))
        self.n_edges += len(neighbors)
        if any(self.degree(other) == 1 for other in neighbors):
            self._list_members()
        elif neighbors:
            self._links = self._links._replace(members=longer(links.members, 1, agent))

    def leave(self, agent: int) -> Int64s:
        """Take a node away, and give its index to the last. Returns those who knew it."""
        last = self.n_agents - 1
        former_neighbors = self.neighbors(agent).copy()
        for other in former_neighbors:
            self._set_partners(other, self.neighbors(other)[self.neighbors(other) != agent])
        if last != agent:
            for other in self.neighbors(last):
                self._set_partners(other, np.sort(np.append(self.neighbors(other)[:-1], agent)))
        links = self._links
        for bounds in (links.starts, links.ends, links.limits):
            bounds[agent] = bounds[last]
        starts, ends, limits = (one[:last] for one in (links.starts, links.ends, links.limits))
        self._links = links._replace(starts=starts, ends=ends, limits=limits)
        self._gone.add(self.nodes[agent])
        self.drop_node(agent)
        self.n_edges -= len(former_neighbors)
        self._list_members()
        if len(links.partners) > 4 * (4 * self.n_edges + _SPARE_LINKS * self.n_agents):
            self.grow_buffers()  # most of it belongs to those who have gone
        return np.where(former_neighbors == last, agent, former_neighbors)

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
            agents, places = self._edges()
            old = nx.restricted_view(self._graph, self._gone, ()) if self._gone else self._graph
            graph = nx.Graph()
            graph.graph.update(old.graph)
            graph.add_nodes_from((node, old.nodes.get(node, {})) for node in self.nodes)
            partners = self._links.partners[self._links.starts[agents] + places]
            pairs = np.column_stack([agents, partners])[agents < partners].tolist()
            ends = ((self.nodes[first], self.nodes[second]) for first, second in pairs)
            graph.add_edges_from((*pair, old.get_edge_data(*pair, {})) for pair in ends)
            graph.add_edges_from(nx.selfloop_edges(old, data=True))
            self._graph = nx.freeze(graph)
            self._is_stale = False
            self._gone = set()
        return self._graph

    @graph.setter
    def graph(self, graph: nx.Graph) -> None:
        self._graph = graph


def as_editable(network: Network) -> EditableNetwork:
    return network if isinstance(network, EditableNetwork) else EditableNetwork(network)
