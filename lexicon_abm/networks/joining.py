"""A network with one agent more or less: changed in place where it can be, and else built anew."""

from collections.abc import Hashable

import numpy as np

from lexicon_abm._utils.arrays import Int64s, longer
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.networks.editable import as_editable, is_editable
from lexicon_abm.networks.network import Network


class OpenCompleteNetwork(Network):
    """One run's own complete network, whose nodes may have any names."""

    def __init__(self, nodes: list[Hashable]) -> None:
        super().__init__(len(nodes))
        self.nodes = nodes

    def for_a_fork(self) -> Network:
        return OpenCompleteNetwork(list(self.nodes))

    def resize(self) -> None:
        """Take in one node more or less."""
        links, size = self.outgoing, self.n_agents
        if size > len(links.members):
            members, running = longer(links.members, 1, size - 1), longer(links.strengths, 1, size)
        else:
            members, running = links.members[:size], links.strengths[:size]
        self.outgoing = self.incoming = links._replace(members=members, strengths=running)
        self.n_edges = size * (size - 1) // 2
        vars(self).pop("graph", None)


def _open(network: Network) -> OpenCompleteNetwork:
    if isinstance(network, OpenCompleteNetwork):
        return network
    opened = OpenCompleteNetwork(list(network.nodes))
    opened.weighted = network.weighted
    return opened


def with_agent(
    network: Network, node: Hashable, neighbors: list[int] | None, by_edge: bool
) -> Network:
    """Without `neighbors`, it knows everybody on a complete network, and nobody on any other.

    `by_edge` says that the links' running strengths are needed.
    """
    if node is None or not isinstance(node, Hashable):
        raise LexiconError(f"A node's name is a number, a text or a tuple, and not {node!r}.")
    if network.has(node):
        raise LexiconError(f"The network has a node {node!r} already: choose another name.")
    if network.is_complete and (neighbors is None or len(neighbors) == network.n_agents):
        complete = _open(network)
        complete.add_node(node)
        complete.resize()
        return complete
    if is_editable(network):
        moving = as_editable(network)
        moving.join(node, neighbors or [])
        if by_edge:
            moving.grow_buffers()
        return moving
    graph = network.graph.copy()
    graph.add_node(node)
    for other in neighbors or ():
        graph.add_edge(node, network.nodes[other])
        if graph.is_directed():
            graph.add_edge(network.nodes[other], node)
    return network.with_graph(graph)


def without_agent(network: Network, agent: int, by_edge: bool) -> tuple[Network, Int64s]:
    """The last agent takes its place. Also returns all who may have lost their last link."""
    is_one_way = network.incoming is not network.outgoing
    heard_from = network.incoming.ends[agent] - network.incoming.starts[agent] if is_one_way else 0
    if network.n_edges == network.degree(agent) + heard_from:
        raise LexiconError(
            f"Without {network.nodes[agent]!r} no two agents could talk: add others first."
        )
    if network.is_complete:
        complete = _open(network)
        complete.drop_node(agent)
        complete.resize()
        return complete, np.zeros(0, np.int64)
    if is_editable(network):
        moving = as_editable(network)
        former_neighbors = moving.leave(agent)
        if by_edge:
            moving.grow_buffers()
        return moving, former_neighbors
    nodes, graph = list(network.nodes), network.graph.copy()
    nodes[agent] = nodes[-1]
    graph.remove_node(network.nodes[agent])
    ordered = type(graph)()
    ordered.add_nodes_from(nodes[:-1])
    ordered.update(graph)
    return network.with_graph(ordered), np.arange(len(ordered))
