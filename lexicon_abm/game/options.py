"""The types of a rule's options: numbers, named choices and arrays.

Each checks a user's value, and gives it as results store it and as a rule's functions read it.
"""

import math
from dataclasses import Field
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.option_table import Choice
from lexicon_abm._utils.arrays import Floats, read_only
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError

_MOST_CELLS = 10**6


class Option(NamedTuple):
    """A number within bounds. `fit` is the range within which it is fitted, if it is."""

    kind: type = float
    low: float = -math.inf
    high: float = math.inf
    fit: tuple[float, float] | bool = False

    def stored(self, name: str, value: Any) -> float:
        return float(checked_number(name, value, self.kind, self.low, self.high))

    def in_game(self, stored: float) -> Any:
        return self.kind(stored)

    @property
    def example(self) -> Any:
        return self.kind()


class ChoiceOption(NamedTuple):
    """One of several names."""

    names: tuple[str, ...]

    def stored(self, name: str, value: Any) -> str:
        return spell(f"`{name}`", value, self.names)

    def in_game(self, stored: str) -> Choice:
        return Choice(stored, self.names)

    @property
    def example(self) -> Choice:
        return self.in_game(self.names[0])


class ArrayOption(NamedTuple):
    """An array of floats within bounds. It may have any lengths."""

    n_dimensions: int
    low: float = -math.inf
    high: float = math.inf

    def stored(self, name: str, value: Any) -> Any:
        """As nested lists."""
        cells = np.array(value, object)
        if cells.ndim != self.n_dimensions or not 0 < cells.size <= _MOST_CELLS:
            raise LexiconError(
                f"`{name}` must be an array such as {self.example.tolist()}, with rows of one "
                f"length and up to {_MOST_CELLS:,} numbers, not {value!r:.100}."
            )
        numbers = [checked_number(name, cell, float, self.low, self.high) for cell in cells.flat]
        return np.reshape(numbers, cells.shape).tolist()

    def in_game(self, stored: Any) -> Floats:
        return read_only(np.array(stored, float))

    @property
    def example(self) -> Floats:
        return read_only(np.ones([2] * self.n_dimensions))


AnyOption = Option | ChoiceOption | ArrayOption
OptionTypes = tuple[tuple[str, AnyOption], ...]  # a rule's, by name


def _n_dimensions(value: Any) -> int:
    return np.array(value, object).ndim


def option_of(name: str, declared: Any) -> AnyOption:
    """The type of an option, from its `parameter` or its plain default."""
    if not isinstance(declared, Field):
        if isinstance(declared, str):
            raise LexiconError(
                f"The option {name} is a text: list all that it may be, as in "
                f"parameter({declared!r}, choices=({declared!r}, ...))."
            )
        return ArrayOption(_n_dimensions(declared)) if _n_dimensions(declared) else Option()
    default, metadata = declared.default, declared.metadata
    if metadata["choices"]:
        for choice in metadata["choices"]:
            if (first := spell("choice", choice, metadata["choices"])) != choice:
                raise LexiconError(
                    f"Users may type {name} in any letter case, so its choices {first!r} and "
                    f"{choice!r} are one: spell them more differently."
                )
        return ChoiceOption(metadata["choices"])
    if _n_dimensions(default):
        return ArrayOption(_n_dimensions(default), *metadata["bounds"])
    kind = float if isinstance(default, float) else int
    return Option(kind, *metadata["bounds"], metadata["fit"])  # type: ignore[call-arg]
