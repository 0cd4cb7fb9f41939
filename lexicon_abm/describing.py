"""Settings' values as text, for tables and files."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np

from lexicon_abm.errors import LexiconError
from lexicon_abm.game.rule import Rule

Cell = str | int | float | bool | None


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=6).hexdigest()


def _describe_graph(graph: nx.Graph) -> str:
    nodes = [(node, sorted(map(repr, data.items()))) for node, data in graph.nodes(data=True)]
    edges = list(graph.edges(data="weight"))
    return f"{graph.name or 'graph'} #{digest((graph.is_directed(), nodes, edges))}"


def _plain(value: Any) -> Any:
    if isinstance(value, nx.Graph):
        return _describe_graph(value)
    if isinstance(value, Rule):
        return value.name
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if callable(value) and hasattr(value, "__qualname__"):
        return value.__qualname__
    raise LexiconError(
        f"A setting's value is stored with its results, which {value!r} cannot be: use numbers, "
        "text, lists, mappings, graphs, rules, functions or classes."
    )


def _with_text_keys(value: Any) -> Any:
    return (
        {str(key): member for key, member in value.items()} if isinstance(value, Mapping) else value
    )


def describe(value: Any) -> Cell:
    """A setting's value as one cell of a table."""
    if not isinstance(value, Cell | Mapping | list | tuple) or isinstance(value, np.generic):
        value = _plain(value)
    return value if isinstance(value, Cell) else json.dumps(_with_text_keys(value), default=_plain)
