"""What a rule brings to a game: its options, and the arrays that it keeps for each agent."""

import math
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm.game.state import Game

Hook = Callable[[Game, int], None]
Layout = dict[str, tuple[tuple[int, ...], type]]  # each array's shape for one agent, and its kind

OptionTypes = tuple[tuple[str, type], ...]  # by name

_TUPLE = "Named:"


class Option(NamedTuple):
    """What values one of a rule's options may take, and within which it is fitted, if any."""

    kind: type = float
    low: float = -math.inf
    high: float = math.inf
    fit: tuple[float, float] | bool = False

    @classmethod
    def of(cls, parameter: Any) -> "Option":
        low, high = parameter.metadata["bounds"]
        kind = float if isinstance(parameter.default, float) else int
        return cls(kind, low, high, parameter.metadata["fit"])


@dataclass(frozen=True)
class State:
    """An array that each agent has. A rule finds it as `game.state.NAME[agent]`.

    Attributes:
        shape: Its lengths: numbers, or the names of "n_objects", "n_words", "n_agents", one of
            the rule's options or a number that it derives. With none, it is a single number.
        kind: `float` or `int`.
        fill: The value of every cell at birth, before the rule's `at_birth` is called.
    """

    shape: Sequence[int | str] | int | str = ()
    kind: type = float
    fill: float = 0

    def __post_init__(self) -> None:
        if self.kind not in (int, float):
            raise LexiconError(f"A State's kind is int or float, not {self.kind!r}.")
        object.__setattr__(self, "fill", checked_number("fill", self.fill, self.kind, -math.inf))

    def lengths(self, named: Mapping[str, float]) -> tuple[int, ...]:
        sides = [self.shape] if isinstance(self.shape, int | str) else self.shape
        for side in sides:
            if isinstance(side, str) and side not in named:
                raise unknown("length in a State's shape", side, named)
        lengths = [
            (side, named[side]) if isinstance(side, str) else ("shape", side) for side in sides
        ]
        return tuple(checked_number(name, length, int, 1) for name, length in lengths)


@cache
def __getattr__(name: str) -> Any:
    """A class of named tuples, made on demand: pickle finds classes by their names."""
    if not name.startswith(_TUPLE):
        raise AttributeError(name)
    fields = name.removeprefix(_TUPLE)
    kind = namedtuple("Named", fields, rename=True, module=__name__)  # type: ignore[misc]
    kind.__name__ = kind.__qualname__ = name  # which is also how the compiler tells them apart
    return kind


def named_tuple(values: Mapping[str, Any]) -> Any:
    """A name that no variable could have is left to its position."""
    names = ",".join(name if name.isidentifier() else "_" for name in values)
    return __getattr__(_TUPLE + names)(*values.values()) if values else ()


def allocate_state(n_agents: int, layout: Layout) -> Any:
    return named_tuple(
        {name: np.zeros((n_agents, *shape), kind) for name, (shape, kind) in layout.items()}
    )


def named_arrays(game: Game) -> dict[str, NDArray[Any]]:
    return game.state._asdict() if game.state else {}


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


@cache
def filling(place: int, value: float, then: Hook) -> Hook:
    """A hook that fills the agent's part of one of the arrays, and calls another."""

    @compilable
    def fill(game: Game, agent: int) -> None:
        game.state[place][agent] = value
        then(game, agent)

    return fill
