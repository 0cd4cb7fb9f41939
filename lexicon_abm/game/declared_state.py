"""The arrays that a rule or a feature declares for each agent."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm.game.state import Game

AgentHook = Callable[[Game, int], None]
"""(game, agent)"""

Layout = dict[str, tuple[tuple[int, ...], type]]  # each array's shape for one agent, and its kind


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

    @property
    def dimensions(self) -> Sequence[int | str]:
        return [self.shape] if isinstance(self.shape, int | str) else self.shape

    def lengths(self, named: Mapping[str, Any]) -> tuple[int, ...]:
        """Its shape for one agent, given the numbers that names stand for."""
        for one in self.dimensions:
            if isinstance(one, str) and one not in named:
                raise unknown("length in a State's shape", one, named)
        lengths = [(d, named[d]) if isinstance(d, str) else ("shape", d) for d in self.dimensions]
        return tuple(checked_number(name, length, int, 1) for name, length in lengths)


def allocate_state(n_agents: int, layout: Layout) -> Any:
    return named_tuple(
        {name: np.zeros((n_agents, *shape), kind) for name, (shape, kind) in layout.items()}
    )


def named_arrays(game: Game) -> dict[str, NDArray[Any]]:
    """The rules' state."""
    return game.state._asdict() if game.state else {}


@cache
def filling(place: int, value: float, then: AgentHook) -> AgentHook:
    """A hook that sets the agent's part of the state array at this place, and then calls `then`."""

    @compilable
    def fill(game: Game, agent: int) -> None:
        game.state[place][agent] = value
        then(game, agent)

    return fill
