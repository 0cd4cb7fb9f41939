"""What identifies a setting: its columns in results, its key in a store, and its runs' seeds."""

from collections.abc import Mapping
from typing import Any

from lexicon_abm.describing import Cell, describe, digest
from lexicon_abm.game.stream import derive_seed
from lexicon_abm.settings import DEFAULTS

_ONLY_END_A_RUN = ("until", "max_episodes")
# What a game does when a setting is not given. A new setting whose default is filled in by
# `resolve` must be listed here, or it would change every key and seed.
_UNSAID = DEFAULTS | {"speaker": "strongest"}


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
        if name not in without
        and not (name in DEFAULTS and value in (DEFAULTS[name], _UNSAID[name]))
    }
    return digest(sorted(kept.items()))


class Seeds:
    """The seeds of one setting's samples. Settings that differ only in their ending share them."""

    def __init__(self, study_seed: int, columns: Mapping[str, Cell]) -> None:
        self._base = derive_seed(study_seed, setting_key(columns, without=_ONLY_END_A_RUN))

    def __getitem__(self, sample: int) -> int:
        return derive_seed(self._base, sample)
