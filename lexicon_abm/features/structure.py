"""The settings that give objects features, and words symbols."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._utils.arrays import read_only
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.draft import MOST_THINGS, Draft
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.structure import LETTERS, combinations_of, object_names, spelled

if TYPE_CHECKING:
    from lexicon_abm.game.rule import Rule

STRUCTURE = ("features", "symbols", "length")


@dataclass(frozen=True, kw_only=True)
class StructureSettings(Section):
    _title = "Structured meanings"

    features: Sequence[int] | None = setting(
        None,
        list,
        "Features' values",
        "The number of values of each feature. The objects are all their combinations.",
        fixed=True,
    )
    symbols: int | None = setting(
        None,
        int,
        "Symbols",
        "The number of letters of which words are made.",
        low=2,
        high=len(LETTERS),
        fixed=True,
    )
    length: int | None = setting(
        None,
        int,
        "Word length",
        "The number of letters in a word. The words are all strings of that length.",
        low=1,
        high=100,
        fixed=True,
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        _take_defaults(draft)
        if (draft["symbols"] is None) != (draft["length"] is None):
            raise LexiconError("`symbols` and `length` make the words together: give both.")
        if draft["features"] is not None:
            sizes = [
                checked_number("features", size, int, 2, MOST_THINGS) for size in draft["features"]
            ]
            if not sizes:
                raise LexiconError("`features` is empty: give each one's number of values.")
            draft.set_size("n_objects", math.prod(sizes), f"`features` {sizes} make", "objects")
            draft["features"], draft.named_objects = sizes, object_names(sizes)
        if draft["symbols"] is not None:
            symbols, length = draft["symbols"], draft["length"]
            cause = f"{symbols} `symbols` at a `length` of {length} make"
            draft.set_size("n_words", symbols**length, cause, "words")
            draft.named_words = spelled(combinations_of([symbols] * length))


def _take_defaults(draft: Draft) -> None:
    for name in STRUCTURE:
        own = {rule.name: rule.defaults[name] for rule in draft.rules if name in rule.defaults}
        if draft[name] is None and len(set(map(str, own.values()))) > 1:
            each = " and ".join(f"{value} under {rule}" for rule, value in own.items())
            raise LexiconError(f"The `kinds` must share `{name}`, by default {each}: set it.")
        draft.default(**{name: next(iter(own.values()), None)})
    for rule in draft.rules:
        if rule.derive and None in (draft["features"], draft["symbols"]):
            raise LexiconError(f"The rule {rule.name} needs `features`, `symbols` and `length`.")


def structure_of(settings: StructureSettings, rules: Sequence[Rule]) -> dict[str, Any]:
    """What rules find in `game.structure`. All runs share it, so nothing can write to it."""
    tables: dict[str, Any] = {}
    if settings.features:
        tables["features"] = combinations_of(settings.features)
    if settings.symbols and settings.length:
        tables["symbols"] = combinations_of([settings.symbols] * settings.length)
    for derive in dict.fromkeys(rule.derive for rule in rules if rule.derive):
        own = derive(read_only(tables["features"]), read_only(tables["symbols"]))
        if not isinstance(own, Mapping) or tables.keys() & own.keys():
            raise LexiconError(
                f"A rule's `derive` returns a mapping, with other names than {', '.join(tables)}."
            )
        tables |= own
    return {
        name: value if np.isscalar(value) else read_only(np.array(value, order="C"))
        for name, value in tables.items()
    }
