"""Rules' options as one table of floats, a row for each kind of agent.

So kinds that differ only in the values of their options share their machine code. In a row, a
number takes one cell, a choice the place of its name, and an array its shape and then its values.
`backend/options.py` reads the same layout in compiled code.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from lexicon_abm._utils.arrays import Floats, read_only
from lexicon_abm._utils.errors import unknown


class Choice(str):
    """The value of an option with `choices`. Comparing it with any other text is an error."""

    names: tuple[str, ...]

    def __new__(cls, name: str, names: tuple[str, ...]) -> Self:
        choice = super().__new__(cls, name)
        choice.names = names
        return choice

    def __getnewargs__(self) -> Any:
        return str(self), self.names

    def __repr__(self) -> str:
        return f"Choice({str(self)!r}, {self.names})"  # compiled code is cached under it

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Choice) and other not in self.names:
            raise unknown("choice", other, self.names)
        return str(self) == str(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def _cells(value: Any) -> list[float]:
    if isinstance(value, Choice):
        return [value.names.index(str(value))]
    if isinstance(value, np.ndarray):
        return [*value.shape, *value.flat]
    return [value]


def option_table(options_by_kind: Sequence[Iterable[Any]]) -> Floats:
    rows = [[cell for value in options for cell in _cells(value)] for options in options_by_kind]
    table = np.zeros((len(rows), max(map(len, rows))))
    for kind, row in enumerate(rows):
        table[kind, : len(row)] = row
    return table


def with_options(game: Any, kind: int, like: Any) -> Any:
    """The game whose `options` are this kind's. They have the names and types of `like`."""
    if not like:
        return game._replace(options=())
    row, place, values = game.options_by_kind[kind], 0, []
    for example in like:
        if isinstance(example, np.ndarray):
            first = place + example.ndim
            shape = row[place:first].astype(int)
            place = first + math.prod(shape)
            values.append(read_only(row[first:place].reshape(shape)))
            continue
        if isinstance(example, Choice):
            values.append(Choice(example.names[int(row[place])], example.names))  # type: ignore[arg-type]
        else:
            values.append(type(example)(row[place]))
        place += 1
    return game._replace(options=type(like)(*values))
