"""Speakers and hearers: how they draw a word or an object, and with what probabilities.

The game needs only the draw, but measures and fits need the probabilities. These are declared as
`chances`: weights of at least 0, which need not sum to 1. A speaker's are over the words, and a
hearer's over all the objects.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import Any

from lexicon_abm._jit.compiling import Wrapped, compilable
from lexicon_abm._jit.intrinsics import at, rarely
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.game.stream import below, uniform

Speak = Callable[[Game, int, int], int]
Interpret = Callable[[Game, int, int, Int64s], int]
Chances = Callable[[Game, int, int], Any]


class Pattern(Enum):
    """Chances that follow from the counts, and so need no array with a weight for every word."""

    STRONGEST = "even over the highest counts"
    LIVE = "even over the live words"


@dataclass(frozen=True)
class Declared(Wrapped):
    """One of a rule's functions, `given`, with what its author declares about it.

    That is kept here and not in the `Rule`, so it is gone once the function is replaced.
    """

    given: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "__doc__", self.given.__doc__)  # for help()

    @property
    def function(self) -> Any:
        return self.given

    def __reduce_ex__(self, protocol: Any) -> Any:
        # Pickle finds a function by its name, under which a decorator has left a `Declared`.
        name = getattr(self.given, "__qualname__", "")
        found = getattr(sys.modules.get(getattr(self.given, "__module__", "")), name, None)
        if isinstance(found, Declared) and found.given is self.given:
            self.given.__qualname__ += ".given"
        return super().__reduce_ex__(protocol)


@dataclass(frozen=True)
class Chooser(Declared):
    """A speaker or a hearer. Call it as its `function`, whose docstring gives the arguments.

    Attributes:
        chances: Its probabilities. With None, the measures that need them are absent.
        invents: Whether a speaker makes up a word where none has a weight, rather than say any.
        takes_any_order: Whether the order of the context means nothing to a hearer.
        tracks_owners: Whether it needs to know for which objects each word is the strongest.
        heeds_context: Whether its chances read the context, so that any rule with it heeds that.
    """

    chances: Chances | Pattern | None = None
    invents: bool = False
    takes_any_order: bool = False
    tracks_owners: bool = False
    heeds_context: bool = field(default=False, compare=False)


def with_chances(chances: Chances | Pattern, **facts: bool) -> Callable[[Any], Chooser]:
    """Declare the probabilities with which the decorated `speak` or `interpret` draws.

    `check_rule` tests that the two agree.

    Args:
        chances: `chances(game, speaker, topic)` returns a weight for each word, and `chances(game,
            hearer, word)` one for each object. Or give a speaker or hearer that has the same
            probabilities, such as `strongest_word`.
        **facts: `invents=True` for a speaker that makes up a word where none has a weight.
    """
    own: Any = chances
    if isinstance(chances, Chooser):
        own, facts = chances.chances, {"heeds_context": chances.heeds_context} | facts

    def declare(draw: Any) -> Chooser:
        return Chooser(draw.function if isinstance(draw, Wrapped) else draw, own, **facts)

    return declare


@compilable
def total_weight(weights: Floats, length: int) -> float:
    """The sum of the weights, added in the same order compiled and in Python.

    Args:
        weights: Finite numbers of at least 0.
        length: How many there must be.
    """
    if len(weights) != length:
        raise ValueError("A speaker's chances are one for each word, a hearer's for each object.")
    total, lowest = 0.0, 0.0
    for place in range(length):  # Numba's float() takes no truth values, which weights may be
        total, lowest = total + weights[at(place)], min(lowest, 1.0 * weights[at(place)])
    if not (lowest == 0 and total < 1e308):
        raise ValueError("Chances are finite numbers of at least 0.")
    return total


@compilable
def draw_index(game: Game, weights: Floats, total: float) -> int:
    """An index, drawn in proportion to its weight.

    Args:
        game: The game being played.
        weights: Numbers of at least 0.
        total: Their sum, which is above 0.
    """
    mark, drawn = uniform(game.stream) * total, 0
    for place in range(len(weights) - 1):  # counted, since a search's end cannot be predicted
        mark -= weights[at(place)]
        drawn += mark >= 0
    return int(drawn)


@compilable
def draw_word(game: Game, weights: Floats) -> int:
    """A word in proportion to its weight; any word if none has one."""
    total = total_weight(weights, game.n_words)
    return draw_index(game, weights, total) if total else below(game.stream, game.n_words)


@compilable
def draw_object(game: Game, weights: Floats, context: Int64s) -> int:
    """An object in view, drawn in proportion to its weight; `NONE` if none has one.

    Args:
        game: The game being played.
        weights: One for each object, whether it is in view or not.
        context: The objects in view.
    """
    if game.checked:
        total_weight(weights, game.n_objects)
    total = 0.0
    for place in range(len(context)):
        total += weights[at(context[place])]
    if rarely(total == 0):
        return NONE
    mark, drawn = uniform(game.stream) * total, 0
    for place in range(len(context) - 1):
        mark -= weights[at(context[place])]
        drawn += mark >= 0
    return int(context[at(drawn)])


@cache
def _speaking(chances: Chances) -> Speak:
    @compilable
    def speak(game: Game, speaker: int, topic: int) -> int:
        return draw_word(game, chances(game, speaker, topic))

    return speak


@cache
def _interpreting(chances: Chances) -> Interpret:
    @compilable
    def interpret(game: Game, hearer: int, word: int, context: Int64s) -> int:
        return draw_object(game, chances(game, hearer, word), context)

    return interpret


class _ByChances(Chooser):
    """One that draws by its chances. `given` builds that draw, a closure that pickle refuses."""

    @property
    def function(self) -> Any:
        return self.given(self.chances)


def draws_by_chances(function: object) -> bool:
    """Whether `speak_by` or `interpret_by` made it, so that its draw is ours."""
    return isinstance(function, _ByChances)


def speak_by(chances: Chances) -> Chooser:
    """Make a rule's `speak`, which draws a word by its weight, or any word if all weights are 0.

    It never invents a word. A speaker who does is written with `invent` and `with_chances`.

    Args:
        chances: `chances(game, speaker, topic)` returns a weight of at least 0 for each word.
            Measures call it too, so it must not draw random numbers or change counts.

    Example:
        >>> import numpy as np
        >>> from lexicon_abm import LexiconModel, Rule
        >>> from lexicon_abm.rulekit import speak_by
        >>> def mostly_word_0(game, speaker, topic):
        ...     return np.array([3.0, 1.0])
        >>> rule = Rule(name="biased", speak=speak_by(mostly_word_0))
        >>> model = LexiconModel(rule=rule, n_words=2, engine="python", rng=1)
        >>> model.population[0].speak_chances(0).tolist()
        [0.75, 0.25]
    """
    return _ByChances(_speaking, chances)


def interpret_by(chances: Chances) -> Chooser:
    """Make a rule's `interpret`, which draws an object in view by its weight, or else `NONE`.

    Args:
        chances: `chances(game, hearer, word)` returns a weight of at least 0 for each object.
            Measures call it too, so it must not draw random numbers or change counts.
    """
    return _ByChances(_interpreting, chances, takes_any_order=True)
