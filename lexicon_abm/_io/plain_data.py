"""Python's containers, arrays, tables and graphs as JSON. Reading it back runs no code."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

_GRAPHS = {kind.__name__: kind for kind in (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)}
_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict, Counter)}
_SCALARS = (type(None), bool, int, float, str)
_NUMPY_SCALARS = (np.bool_, np.int64, np.float64, np.str_)


def plain(value: Any) -> Any:
    """Return a copy in which every mapping is a dict, and lists and tuples are not subclasses."""
    if isinstance(value, Mapping):
        return {plain(key): plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(plain, value))
    return value


def _kind_and_parts(value: Any) -> tuple[str, Any]:
    kind = type(value)
    if kind in (list, tuple, set, frozenset):
        return kind.__name__, value
    if kind in (dict, Counter, OrderedDict):
        return kind.__name__, value.items()
    if kind is defaultdict and value.default_factory in _FACTORIES.values():
        return "defaultdict", (value.default_factory.__name__, dict(value))
    if kind is deque:
        return "deque", (list(value), value.maxlen)
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biuf":
        parts = (value.ravel().tolist(), value.dtype.name, value.shape)
        return "array" if kind is np.ndarray else "scalar", parts
    if kind is pd.DataFrame and "category" not in (dtypes := list(map(str, value.dtypes))):
        return "typed table", (value.to_dict("tight"), dtypes)
    if kind in _GRAPHS.values():
        nodes = [(node, dict(data)) for node, data in value.nodes.data()]
        edges = [(*ends, dict(data)) for *ends, data in value.edges.data()]
        return "graph", (kind.__name__, value.graph, nodes, edges)
    raise TypeError(kind.__name__)


def encode(value: Any, memo: dict[int, Any] | None = None) -> Any:
    """Return data for `json.dumps`, or raise TypeError if `decode` could not restore the value.

    `memo` is as in `copy.deepcopy`. Given an empty one, a container that is held in several places
    is decoded as one object.
    """
    if type(value) in _SCALARS:
        return value
    if type(value) in _NUMPY_SCALARS:
        return value.item()
    if memo is not None and id(value) in memo:
        return {"same": memo[id(value)][1].setdefault("id", id(value))}
    kind, parts = _kind_and_parts(value)
    members = [encode(part, memo) for part in parts]
    if memo is None:
        return members if kind == "list" else {kind: members}
    memo[id(value)] = value, {kind: members}  # holds the value, so that its id stays
    return memo[id(value)][1]


def _graph(kind: str, attributes: Any, nodes: Any, edges: Any) -> nx.Graph:
    graph = _GRAPHS[kind]()
    graph.graph.update(attributes)
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    return graph


def _typed_table(cells: dict[str, Any], dtypes: list[str]) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(cells, "tight")
    for place, dtype in enumerate(dtypes):
        table.isetitem(place, table.iloc[:, place].astype(dtype))
    return table


_DECODERS: dict[str, Callable[[Any], Any]] = {
    **{kind.__name__: kind for kind in (list, tuple, set, frozenset, dict, OrderedDict)},
    "Counter": lambda items: Counter(dict(items)),
    "defaultdict": lambda parts: defaultdict(_FACTORIES[parts[0]], parts[1]),
    "deque": lambda parts: deque(*parts),
    "array": lambda parts: np.array(parts[0], parts[1]).reshape(parts[2]),
    "scalar": lambda parts: np.array(parts[0], parts[1])[0],
    "table": lambda table: pd.DataFrame.from_dict(table, "tight"),  # of the first format
    "typed table": lambda parts: _typed_table(*parts),
    "graph": lambda parts: _graph(*parts),
}


def decode(data: Any, memo: dict[int, Any]) -> Any:
    if isinstance(data, list):
        return [decode(member, memo) for member in data]
    if not isinstance(data, dict):
        return data
    kind, content = next(iter(data.items()))
    value = memo[content] if kind == "same" else _DECODERS[kind](decode(content, memo))
    if "id" in data:
        memo[data["id"]] = value
    return value
