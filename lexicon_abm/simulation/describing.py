"""Settings' values as text, for tables and files."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.rule import Rule
from lexicon_abm.learning.learner import Learner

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
    if isinstance(value, Learner):
        return (
            repr(value)
            if is_dataclass(value)
            else f"{type(value).__qualname__}({vars(value) or ''})"
        )
    if isinstance(value, pd.DataFrame):
        return f"table #{digest(value.to_dict('split'))}"
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if callable(value) and hasattr(value, "__qualname__"):
        return value.__qualname__
    raise LexiconError(
        f"A setting's value is stored with its results, which {value!r} cannot be: use numbers, "
        "text, lists, mappings, tables, graphs, rules, learners, functions or classes."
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


def columns_of(parameters: Mapping[str, Any]) -> dict[str, Cell]:
    """A setting's cells. Each of the rule's options has its own, as "rule_options.NAME"."""
    flat = dict(parameters)
    options = flat.pop("rule_options", None) or {}
    flat |= {f"rule_options.{name}": value for name, value in options.items()}
    if flat.get("kinds") and "rule" in flat:  # which then says nothing of who plays
        flat["rule"] = "mixed"
    if flat.get("committed_nodes"):  # neither their order nor 1 against "1" matters
        flat["committed_nodes"] = sorted(map(str, flat["committed_nodes"]))
    return {name: describe(value) for name, value in flat.items()}


def graph_aspects(graph: nx.Graph) -> dict[str, str]:
    """A digest of each thing that enters a graph's description, to say which has changed."""
    weights = [weight for *_, weight in graph.edges(data="weight")]
    names = sorted({name for data in graph.nodes.values() for name in data}, key=repr)
    aspects = {
        "its direction": graph.is_directed(),
        "its nodes or their order": list(graph),
        "its edges or their order": list(graph.edges()),
        "its weights": [float(w) if isinstance(w, Real) else w for w in weights],
        "how its weights are written, as 2.0 for 2": weights,
        **{f"the node attribute {name!r}": list(graph.nodes(data=name)) for name in names},
    }
    return {name: digest(aspect) for name, aspect in aspects.items()}
