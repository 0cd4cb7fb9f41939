"""Any speaker's or hearer's chances as one array of weights, however they are declared."""

from collections.abc import Callable
from functools import cache

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, whole_number
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.chances import Chances, Chooser, Pattern, Speak, checked_total
from lexicon_abm.game.layout import count_at, word_at
from lexicon_abm.game.rows import check_word, count, row_of
from lexicon_abm.game.state import N_LIVE, Game

WeighWords = Callable[[Game, int, int, Floats], Floats]
"""(game, speaker, topic, working space) -> a weight for each word."""

WeighObjects = Callable[[Game, int, int, Int64s, Floats], Floats]
"""(game, hearer, word, context, working space) -> a weight for each place in the context.

All are 0 if the hearer has nothing to go on.
"""


@compilable
def _live_words(game: Game, agent: int, topic: int, space: Floats) -> Floats:
    row, weights = row_of(game, agent, topic), space[: game.n_words]
    weights[:] = 0
    for place in range(row[N_LIVE]):
        weights[at(word_at(game, row, place))] = 1
    return weights


@compilable
def _strongest_words(game: Game, agent: int, topic: int, space: Floats) -> Floats:
    row, weights, top = row_of(game, agent, topic), space[: game.n_words], 0
    weights[:] = 0
    for place in range(row[N_LIVE]):
        top = max(top, count_at(game, row, place))
    for place in range(row[N_LIVE]):
        weights[at(word_at(game, row, place))] = count_at(game, row, place) == top
    return weights


@cache
def _declared_words(chances: Chances) -> WeighWords:
    @compilable
    def weigh_declared_words(game: Game, agent: int, topic: int, space: Floats) -> Floats:
        weights: Floats = chances(game, agent, topic)
        return weights

    return weigh_declared_words


@cache
def _drawn_word(speak: Speak) -> WeighWords:
    @compilable
    def weigh_one_draw(game: Game, agent: int, topic: int, space: Floats) -> Floats:
        word, weights = whole_number(speak(game, agent, topic), "speak"), space[: game.n_words]
        check_word(game, word)
        weights[:] = 0
        weights[at(word)] = 1
        return weights

    return weigh_one_draw


def weigher_of_words(speaker: Chooser) -> WeighWords:
    """Where the chances are not declared, the weight is all on one draw, which will do for play."""
    if isinstance(speaker.chances, Pattern):
        return _strongest_words if speaker.chances is Pattern.STRONGEST else _live_words
    return _declared_words(speaker.chances) if speaker.chances else _drawn_word(speaker.function)


@compilable
def _live_objects(game: Game, agent: int, word: int, context: Int64s, space: Floats) -> Floats:
    for place in range(len(context)):
        space[place] = count(game, agent, context[place], word) > 0
    return space[: len(context)]


@compilable
def _strongest_objects(game: Game, agent: int, word: int, context: Int64s, space: Floats) -> Floats:
    top = 0
    for place in range(len(context)):
        top = max(top, count(game, agent, context[place], word))
    for place in range(len(context)):
        space[place] = count(game, agent, context[place], word) == max(top, 1)
    return space[: len(context)]


@cache
def _declared_objects(chances: Chances) -> WeighObjects:
    @compilable
    def weigh_declared_objects(
        game: Game, agent: int, word: int, context: Int64s, space: Floats
    ) -> Floats:
        weights = chances(game, agent, word)
        checked_total(weights, game.n_objects)
        for place in range(len(context)):
            space[place] = weights[at(context[place])]
        return space[: len(context)]

    return weigh_declared_objects


def weigher_of_objects(chances: Chances | Pattern | None) -> WeighObjects:
    """None is for games in which nobody guesses."""
    if callable(chances):
        return _declared_objects(chances)
    return _live_objects if chances is Pattern.LIVE else _strongest_objects
