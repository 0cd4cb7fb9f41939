"""Declaring settings. The model, the commands, studies and the app all read these declarations."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_flag, checked_list, checked_number, without_iterators
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.draft import Draft


@dataclass(frozen=True)
class Declaration:
    """What is known of a setting besides its name and default."""

    kind: type  # of a value as it is typed; `object` if it cannot be typed
    label: str  # of its field in the app
    help: str
    flag: str = ""  # on the command line, if not its name
    low: float = 0
    high: float = math.inf
    choices: Iterable[str] = ()
    takes_objects: bool = False  # as well as the names in `choices`
    fixed: bool = False  # whether a fork has to keep it
    read: Callable[[str, Any], Any] | None = None  # (name, value) -> its plain form, as `check`

    def check(self, name: str, value: Any) -> Any:
        """The value in its plain form: 1e6 becomes 1000000, and "Small_World" "small-world"."""
        if self.read:
            return self.read(name, value)
        if self.kind in (int, float):
            return checked_number(name, value, self.kind, self.low, self.high)
        if self.kind is bool:
            return checked_flag(name, value)
        if self.kind is list:
            return without_iterators(checked_list(name, value))
        if self.takes_objects and isinstance(value, str) and value.endswith(".py"):
            raise LexiconError(f"`{name}` names a file, but nothing in it: write {value}:NAME.")
        if self.choices and (isinstance(value, str) or not self.takes_objects):
            return spell(f"`{name}`", value, self.choices)
        return without_iterators(value)


def setting(default: Any, kind: type, label: str, text: str, **details: Any) -> Any:
    """A field of a `Section`. The rest after `default` makes its `Declaration`."""
    declaration = Declaration(kind, label, text, **details)
    return field(default=default, metadata={"declaration": declaration})


class Section:
    """Settings that belong together, as the fields of a frozen dataclass, and their checks."""

    _title: ClassVar[str]  # under which help and the app list them

    @staticmethod
    def _prepare(draft: Draft) -> None:
        """Say what these settings mean for the sizes and the network, which are chosen next."""

    @staticmethod
    def _resolve(draft: Draft) -> None:
        """Check them against the others, and `turn_on` the `Feature` that they need."""
