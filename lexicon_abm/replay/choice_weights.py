"""A rule's choice probabilities as an array of weights, however the rule declares them.

A choice has the probability weight / sum of weights. If all weights are 0, the rule has no
preference, and the caller decides what that means. A rule declares either a function that gives
the weights, or a `Pattern`: equal weights on the highest counts, or on all counts above 0.
"""

from collections.abc import Callable
from functools import cache

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, whole_number
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.chances import Chances, Chooser, Pattern, Speak, total_weight
from lexicon_abm.game.layout import word_at
from lexicon_abm.game.rows import check_word, count, first_unused_word, row_of
from lexicon_abm.game.speech import production_of
from lexicon_abm.game.state import N_LIVE, Game
from lexicon_abm.replay.updating import Workspace

WordWeights = Callable[[Game, int, int, Workspace], Floats]
"""(game, speaker, topic, workspace) -> a weight for each word."""

ObjectWeights = Callable[[Game, int, int, Int64s, Workspace], Floats]
"""(game, hearer, word, context, workspace) -> a weight for each object in the context."""

_list_strongest_words = production_of(Pattern.STRONGEST, True)


@compilable
def _strongest_words(game: Game, agent: int, topic: int, work: Workspace) -> Floats:
    weights = work.weights[: game.n_words]
    weights[:] = 0
    if row_of(game, agent, topic)[N_LIVE]:  # for an empty row, the list could be of all words
        for index in range(_list_strongest_words(game, agent, topic, work.distribution)):
            weights[at(work.distribution.items[index])] = 1  # not 1 / n, which would be rounded
    return weights


@compilable
def _live_words(game: Game, agent: int, topic: int, work: Workspace) -> Floats:
    row, weights = row_of(game, agent, topic), work.weights[: game.n_words]
    weights[:] = 0
    for index in range(row[N_LIVE]):  # the row lists them already, and a copy would cost 5%
        weights[at(word_at(game, row, index))] = 1
    return weights


@cache
def _words_by_function(chances: Chances) -> WordWeights:
    @compilable
    def weigh_words_by_function(game: Game, agent: int, topic: int, work: Workspace) -> Floats:
        weights: Floats = chances(game, agent, topic)
        return weights

    return weigh_words_by_function


@cache
def _words_by_one_draw(speak: Speak) -> WordWeights:
    @compilable
    def weigh_one_draw(game: Game, agent: int, topic: int, work: Workspace) -> Floats:
        word = whole_number(speak(game, agent, topic), "speak")
        check_word(game, word)
        weights = work.weights[: game.n_words]
        weights[:] = 0
        weights[at(word)] = 1
        return weights

    return weigh_one_draw


def word_weights_of(speaker: Chooser) -> WordWeights:
    """The function that gives this speaker's weights.

    If the speaker declares none, all weight goes to a word that it draws. That is enough for a
    simulation, but not for a likelihood.
    """
    if isinstance(speaker.chances, Pattern):
        return _strongest_words if speaker.chances is Pattern.STRONGEST else _live_words
    if speaker.chances:
        return _words_by_function(speaker.chances)
    return _words_by_one_draw(speaker.function)


@compilable
def fallback_weights(game: Game, work: Workspace) -> Floats:
    """What a speaker whose weights are all 0 does in a model that invents words.

    Under a rule that invents, it says the next unused word while one is left. Otherwise any word.
    """
    weights, unused = work.weights[: game.n_words], first_unused_word(game)
    if work.invention_count and unused < game.n_words:
        weights[:] = 0
        weights[at(unused)] = 1
    else:
        weights[:] = 1
    return weights


@compilable
def _live_objects(game: Game, agent: int, word: int, context: Int64s, work: Workspace) -> Floats:
    weights = work.weights[: len(context)]
    for index in range(len(context)):
        weights[index] = count(game, agent, context[index], word) > 0
    return weights


@compilable
def _strongest_objects(
    game: Game, agent: int, word: int, context: Int64s, work: Workspace
) -> Floats:
    highest = 1  # so that counts of 0 get no weight
    for index in range(len(context)):
        highest = max(highest, count(game, agent, context[index], word))
    weights = work.weights[: len(context)]
    for index in range(len(context)):
        weights[index] = count(game, agent, context[index], word) == highest
    return weights


@cache
def _objects_by_function(chances: Chances) -> ObjectWeights:
    @compilable
    def weigh_objects_by_function(
        game: Game, agent: int, word: int, context: Int64s, work: Workspace
    ) -> Floats:
        of_all_objects = chances(game, agent, word)
        total_weight(of_all_objects, game.n_objects)
        weights = work.weights[: len(context)]
        for index in range(len(context)):
            weights[index] = of_all_objects[at(context[index])]
        return weights

    return weigh_objects_by_function


def object_weights_of(chances: Chances | Pattern | None) -> ObjectWeights:
    """The function that gives a hearer's weights. Pass None if it will never be called."""
    if callable(chances):
        return _objects_by_function(chances)
    return _live_objects if chances is Pattern.LIVE else _strongest_objects
