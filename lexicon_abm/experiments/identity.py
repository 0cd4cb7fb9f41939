"""What identifies a setting: its columns in results, its key in a store, and its runs' seeds."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np

from lexicon_abm.errors import LexiconError
from lexicon_abm.game.rule import Rule
from lexicon_abm.game.stream import derive_seed
from lexicon_abm.settings import DEFAULTS

Cell = str | int | float | bool | None

_ONLY_END_A_RUN = ("until", "max_episodes")


def _digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=6).hexdigest()


def _describe_graph(graph: nx.Graph) -> str:
    nodes = [(node, sorted(map(repr, data.items()))) for node, data in graph.nodes(data=True)]
    edges = list(graph.edges(data="weight"))
    return f"{graph.name or 'graph'} #{_digest((graph.is_directed(), nodes, edges))}"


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


def describe(value: Any) -> Cell:
    """A setting's value as one cell of a table."""
    if not isinstance(value, Cell | Mapping | list | tuple) or isinstance(value, np.generic):
        value = _plain(value)
    return value if isinstance(value, Cell) else json.dumps(value, default=_plain)


def columns_of(parameters: Mapping[str, Any]) -> dict[str, Cell]:
    """A setting's cells. Each of the rule's options has its own, as "rule_options.NAME"."""
    flat = dict(parameters)
    options = flat.pop("rule_options", None) or {}
    flat |= {f"rule_options.{name}": value for name, value in options.items()}
    return {name: describe(value) for name, value in flat.items()}


def setting_key(columns: Mapping[str, Cell], *, without: tuple[str, ...] = ()) -> str:
    """A short name for a setting. Defaults are left out, so that a new option changes no key."""
    kept = {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in columns.items()
        if name not in without and not (name in DEFAULTS and value == DEFAULTS[name])
    }
    return _digest(sorted(kept.items()))


class Seeds:
    """The seeds of one setting's samples. Settings that differ only in their ending share them."""

    def __init__(self, study_seed: int, columns: Mapping[str, Cell]) -> None:
        self._base = derive_seed(study_seed, setting_key(columns, without=_ONLY_END_A_RUN))

    def __getitem__(self, sample: int) -> int:
        return derive_seed(self._base, sample)
