"""Writing any networkx graph as GraphML, which holds only text, numbers and truth values."""

import json
import re
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from lexicon_abm._io.atomic import atomic
from lexicon_abm._io.file_errors import file_error
from lexicon_abm.networks.formats.listing import Attributes

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _plain(value: Any) -> Any:
    """The value in the types that JSON has."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Mapping):
        return {_text(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    return _text(value)


def _text(value: object) -> str:
    if isinstance(value, tuple):
        value = tuple(item.item() if isinstance(item, np.generic) else item for item in value)
    return _NOT_IN_XML.sub("\ufffd", str(value))


def _flatten(records: Iterable[Mapping[Any, Any]]) -> list[Attributes]:
    """Attributes with one type to a name, since Gephi makes a typed column of each."""
    rows = [
        {_text(name): _plain(value) for name, value in record.items() if value is not None}
        for record in records
    ]
    types: dict[str, set[type]] = {}
    for row in rows:
        for name, value in row.items():
            types.setdefault(name, set()).add(type(value))
    for row in rows:
        for name, value in row.items():
            if types[name] == {int, float}:
                row[name] = float(value)
            elif types[name] not in ({int}, {float}, {bool}) and not isinstance(value, str):
                row[name] = json.dumps(value, ensure_ascii=False)
    return rows


def _simple_edges(graph: nx.Graph) -> dict[tuple[Hashable, Hashable], Attributes]:
    """Parallel edges become one with their summed weight, which is how the game plays them."""
    edges: dict[tuple[Hashable, Hashable], Attributes] = {}
    for source, target, data in graph.edges(data=True):
        if (kept := edges.get((source, target))) is not None:
            weights = (edge.get("weight") for edge in (kept, data))
            data = data | kept | {"weight": sum(1 if w is None else w for w in weights)}
        edges[source, target] = data
    return edges


def write_graphml(graph: nx.Graph, path: str | Path) -> None:
    """Save a graph for Gephi or `read_network`.

    Node labels become text, lists, dicts and arrays become JSON, and None is left out. Parallel
    edges become one with their summed weight. Characters that XML cannot hold become U+FFFD.

    Args:
        graph: Any networkx graph.
        path: The file to write.
    """
    path = Path(path)
    nodes: dict[str, Hashable] = {}
    for node in graph:
        if (name := _text(node)) in nodes:
            cause = f"nodes {nodes[name]!r} and {node!r} would have the same id: rename one"
            raise file_error(path, None, cause)
        nodes[name] = node
    flat = nx.DiGraph() if graph.is_directed() else nx.Graph()
    reserved = ("id", "node_default", "edge_default")
    flat.graph.update(*_flatten([{k: v for k, v in graph.graph.items() if k not in reserved}]))
    flat.add_nodes_from(zip(nodes, _flatten(graph.nodes.values()), strict=True))
    edges = _simple_edges(graph)
    flat.add_edges_from(
        (_text(source), _text(target), data)
        for (source, target), data in zip(edges, _flatten(edges.values()), strict=True)
    )
    try:
        with atomic(path) as file:
            nx.write_graphml_xml(flat, file)
    except OSError as error:
        raise file_error(path, None, f"the file cannot be written ({error.strerror})") from None
