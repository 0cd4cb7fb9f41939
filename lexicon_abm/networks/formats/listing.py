"""What a network file lists, in any format, and the simple graph that this means."""

import sys
from collections.abc import Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx

from lexicon_abm._io.cells.names import same_names
from lexicon_abm._io.cells.numbers import NUMBER
from lexicon_abm._io.columns import Given
from lexicon_abm._io.file_errors import Answer, answer, file_error
from lexicon_abm._utils.limits import require_memory

Attributes = dict[str, Any]
DIRECTIONS = {"directed": True, "undirected": False, "mutual": False}
WEIGHTS = ("weight", "weights", "edge weight", "value", "strength", "count", "frequency")
COMBINATIONS = ("sum", "mean")
most_nodes = ContextVar("most_nodes", default=10_000_000)
"""That a file may declare. The app takes fewer."""
_BYTES_A_NODE = 700


class Edge(NamedTuple):
    line: int
    source: Hashable
    target: Hashable
    attributes: Attributes
    directed: bool | None = None


Arcs = dict[tuple[Hashable, Hashable], Edge]


@dataclass
class Listing:
    path: Path
    directed: bool | None = None
    """What the file says of the edges that do not say it themselves."""
    nodes: dict[Hashable, Attributes] = field(default_factory=dict)
    nodes_path: Path | None = None
    """The file that must declare every node, if there is one."""
    edges: list[Edge] = field(default_factory=list)
    attributes: Attributes = field(default_factory=dict)
    may_lack_edges: bool = False
    """Only where the format shows that the file was not cut short."""
    notes: list[str] = field(default_factory=list)
    """How the file was read, for the user."""

    def add_node(self, line: int, node: Hashable, attributes: Attributes) -> None:
        if node is None or node == "":
            raise file_error(self.path, line, "this node has no id: give it one")
        if node in self.nodes:
            raise file_error(self.path, line, f"node {node!r} is listed twice: keep one")
        self.nodes[node] = attributes

    def check_ends(self) -> None:
        for edge in self.edges:
            for end in edge.source, edge.target:
                if end is None or end == "":
                    raise file_error(self.path, edge.line, "this edge lacks a source or a target")
                if self.nodes_path and end not in self.nodes:
                    cause = f"node {end!r} is not among the nodes of {self.nodes_path.name}"
                    raise file_error(self.path, edge.line, f"{cause}: add it, or correct the edge")

    def unify_names(self, given: Given) -> None:
        """Give each node one spelling: that of `nodes`, if it is among them."""
        ends = {end: edge.line for edge in self.edges for end in (edge.source, edge.target)}
        lines: Any = dict.fromkeys(self.nodes, 0) | ends
        (names,) = same_names(self.path, [lines], given, declared=list(map(str, self.nodes)))
        if names:
            spelled: dict[Any, Any] = {name: names.get(name, name) for name in lines}
            nodes, self.nodes = self.nodes, {}
            for node, attributes in nodes.items():
                self.add_node(0, spelled[node], attributes)
            self.edges = [
                Edge(e.line, spelled[e.source], spelled[e.target], e.attributes, e.directed)
                for e in self.edges
            ]

    def name_nodes_by_label(self) -> None:
        """Replace the nodes' ids by their labels, if every node has a different one."""
        self.check_ends()
        names = {node: str(data.get("label", "")) for node, data in self.nodes.items()}
        if len(set(names.values()) - {""}) < len(names):
            names = {node: str(node) for node in self.nodes}
        self.nodes = {names[node]: data for node, data in self.nodes.items()}
        self.edges = [
            e._replace(source=names[e.source], target=names[e.target]) for e in self.edges
        ]

    def check_size(self, line: int, count: int) -> None:
        """Raise if a declared number of nodes is too large. The file's size does not bound it."""
        if count > (most := most_nodes.get()):
            raise file_error(self.path, line, f"{count:,} nodes are over the limit of {most:,}")
        require_memory(_BYTES_A_NODE * count, f"The nodes of {self.path}", "use a part of it")

    def add_isolated(self, line: int, count: int, first: int = 1) -> None:
        """Add isolated nodes until there are `count`, with the lowest numbers that are free."""
        self.check_size(line, count)
        free = [str(n) for n in range(first, first + count) if str(n) not in self.nodes]
        self.nodes |= {node: {} for node in free[: max(0, count - len(self.nodes))]}

    def find_weights(self, given: Given) -> None:
        """Moves the attribute given, or the first of `WEIGHTS` that edges have, to `weight`."""
        values = [item for edge in self.edges for item in edge.attributes.items()]
        names = {str(name).lower(): None for name, _ in values}
        numeric = {str(name).lower() for name, value in values if type(value) in (int, float)}
        chosen, ignored = ([n.lower() for n in given.get(key, ())] for key in ("weight", "ignore"))
        if chosen[1:] or not names.keys() >= {*chosen, *ignored}:
            cause = f"its edges have {', '.join(names) or 'no attributes'}"
            raise file_error(self.path, None, f"{cause}: give `columns` one of them, or none")
        usable = ((numeric | {"weight"}) & names.keys()) - {*ignored}
        found = next((name for name in (*chosen, *WEIGHTS) if name in {*chosen, *usable}), None)
        for edge in self.edges:
            if found != "weight":
                edge.attributes.pop("weight", None)
            for name in [name for name in edge.attributes if str(name).lower() == found]:
                edge.attributes.setdefault("weight", edge.attributes.pop(name))
        others = ", ".join(name for name in names if name != found)
        if found:
            self.notes.append(f"weight={found}")
        if others:
            self.notes.append(f"no role for {others}")


def _check_weight(path: Path, edge: Edge) -> None:
    weight = written = edge.attributes["weight"]
    if isinstance(weight, str) and NUMBER.fullmatch(weight.strip()) and "," not in weight:
        weight = edge.attributes["weight"] = float(weight)
    if type(weight) not in (int, float) or not 0 <= weight <= sys.float_info.max:
        raise file_error(path, edge.line, f"weight is {written!r}: make it a number of at least 0")


def settle_direction(path: Path, stated: set[bool | None], asked: bool | None) -> bool | None:
    if stated == {None}:
        return asked
    directed = True in stated
    if asked is not None and asked != directed:
        kind = "directed" if directed else "undirected"
        cause = f"the file says that it is {kind}: leave out `directed`, or edit the file"
        raise file_error(path, None, cause)
    return directed


def _weight(attributes: Attributes) -> Any:
    return attributes.get("weight", 1)


def _merge(kept: Attributes, repeat: Attributes, weighted: bool) -> None:
    if weighted:
        kept["weight"] = _weight(kept) + _weight(repeat)
    for name, value in repeat.items():
        kept.setdefault(name, value)


def _both_ways(path: Path, arcs: Arcs, *, is_undirected: bool) -> str:
    """Return whether to "sum" or "mean" the weights of a-b and b-a, or raise if it is unclear."""
    pairs = [(edge, arcs[b, a]) for (a, b), edge in arcs.items() if a != b and (b, a) in arcs]
    equal = [back for edge, back in pairs if _weight(edge.attributes) == _weight(back.attributes)]
    if len(equal) == sum(a != b for a, b in arcs):  # a symmetric matrix in long form
        return "mean"
    if not pairs or (is_undirected and not equal):
        return "sum"
    edge = equal[0] if equal else pairs[0][1]
    ways = [
        answer("to add such weights up", combine="sum"),
        answer("if each repeats the other", combine="mean"),
    ]
    if not is_undirected:
        ways.append(Answer("directed", "yes", "set `directed` on to keep them apart"))
    cause = f"{edge.source!r} and {edge.target!r} have a weight in each direction"
    raise file_error(path, edge.line, cause, *ways)


def build_graph(listing: Listing, asked_directed: bool | None, combine: str | None) -> nx.Graph:
    if not (listing.edges or listing.may_lack_edges):
        raise file_error(listing.path, None, "the file lists no edges")
    listing.check_ends()
    weighted = False
    for edge in listing.edges:
        if "weight" in edge.attributes:
            _check_weight(listing.path, edge)
            weighted = True
    stated = {listing.directed if e.directed is None else e.directed for e in listing.edges}
    directed = settle_direction(listing.path, stated or {listing.directed}, asked_directed)

    arcs: Arcs = {}
    for edge in listing.edges:
        ends = [(edge.source, edge.target)]
        one_way = listing.directed if edge.directed is None else edge.directed
        if directed and one_way is False and edge.source != edge.target:
            ends.append((edge.target, edge.source))
        for pair in ends:
            if pair in arcs:
                _merge(arcs[pair].attributes, edge.attributes, weighted)
            else:
                arcs[pair] = edge._replace(attributes=dict(edge.attributes)) if ends[1:] else edge

    graph = nx.DiGraph() if directed else nx.Graph()
    graph.graph.update(listing.attributes, name=listing.path.name)
    graph.add_nodes_from(listing.nodes.items())
    if weighted and not directed and combine is None:
        combine = _both_ways(listing.path, arcs, is_undirected=directed is False)
    for (source, target), edge in arcs.items():
        if not graph.has_edge(source, target):
            graph.add_edges_from([(source, target, edge.attributes)])
            continue
        kept = graph[source][target]
        is_added = weighted and (combine == "sum" or _weight(kept) != _weight(edge.attributes))
        _merge(kept, edge.attributes, is_added)
        if is_added and combine == "mean":
            kept["weight"] /= 2
    return graph
