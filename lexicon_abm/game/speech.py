"""Production: the probability P(word | topic) of each speaker, and the test for consensus.

A `Production` function writes the words that have a probability above 0 into a `Distribution`, and
returns their number. That is 0 if the agent would invent a word, which nobody else would say or
understand.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.chances import Chances, Chooser, Pattern, total_weight
from lexicon_abm.game.layout import count_at, word_at
from lexicon_abm.game.rows import first_unused_word
from lexicon_abm.game.state import (
    CUTOFF,
    DISAGREED_OBJECT,
    DISAGREEING_AGENT,
    IS_PLAYER,
    N_LIVE,
    NONE,
    STRONGEST,
    Game,
)

NEGLIGIBLE = 1e-12
"""A chance below this counts as none: no run would be long enough to show it."""


class Distribution(NamedTuple):
    """Working space for a sparse distribution: outcomes, and the probability of each."""

    items: Int64s
    chances: Floats


Production = Callable[[Game, int, int, Distribution], int]
"""(game, speaker, topic, working space) -> the number of words listed."""


@compilable
def new_distribution(size: int) -> Distribution:
    return Distribution(np.empty(size, np.int64), np.empty(size))


@compilable
def _make_uniform(into: Distribution, found: int) -> int:
    for place in range(found):
        into.chances[place] = 1 / found
    return found


@compilable
def _list_strongest_words(game: Game, agent: int, topic: int, into: Distribution) -> int:
    row, found = game.lexicons.rows[at(agent), at(topic)], 0
    if row[STRONGEST] != NONE:
        into.items[0], into.chances[0] = row[STRONGEST], 1.0
        return 1
    for place in range(row[N_LIVE]):
        if count_at(game, row, place) == row[CUTOFF]:  # the highest count, in a tied row
            into.items[found] = word_at(game, row, place)
            found += 1
    return _make_uniform(into, found)


@compilable
def _list_live_words(game: Game, agent: int, topic: int, into: Distribution) -> int:
    row = game.lexicons.rows[at(agent), at(topic)]
    for place in range(row[N_LIVE]):
        into.items[place] = word_at(game, row, place)
    return _make_uniform(into, int(row[N_LIVE]))


@compilable
def list_weighted_words(game: Game, weights: Floats, into: Distribution) -> int:
    total, found = total_weight(weights, game.n_words), 0
    if total:
        for word in range(game.n_words):  # with no branch to mispredict
            into.items[at(found)], into.chances[at(found)] = (
                word,
                weights[at(word)] / total,
            )
            found += int(weights[at(word)] > NEGLIGIBLE * total)
    return found


@compilable
def list_fallback_words(game: Game, invents: bool, into: Distribution) -> int:
    """What is said where no word has a chance: a new word while there is one, or else any."""
    if invents and not (game.config.words_run_out and first_unused_word(game) >= game.n_words):
        return 0
    for word in range(game.n_words):
        into.items[word] = word
    return _make_uniform(into, game.n_words)


def _production_by(chances: Chances) -> Production:
    @compilable
    def list_declared_words(game: Game, agent: int, topic: int, into: Distribution) -> int:
        return list_weighted_words(game, chances(game, agent, topic), into)

    return list_declared_words


@cache
def production_of(chances: Chances | Pattern, invents: bool) -> Production:
    list_known_words: Production
    if isinstance(chances, Pattern):
        list_known_words = (
            _list_strongest_words if chances is Pattern.STRONGEST else _list_live_words
        )
    else:
        list_known_words = _production_by(chances)

    @compilable
    def production(game: Game, agent: int, topic: int, into: Distribution) -> int:
        found = list_known_words(game, agent, topic, into)
        return found if found else list_fallback_words(game, invents, into)

    return production


def says_its_strongest_word(speaker: Chooser, max_count: int) -> bool:
    """Whether it is sure of a word just where one is strongest, so that counters tell consensus."""
    chances = speaker.chances
    return chances is Pattern.STRONGEST or (chances is Pattern.LIVE and max_count == 1)


@compilable
def _sure_word(
    production: Production, game: Game, agent: int, topic: int, into: Distribution
) -> int:
    """The word that the agent says with probability 1, or NONE."""
    return int(into.items[0]) if production(game, agent, topic, into) == 1 else NONE


@compilable
def first_player(game: Game) -> int:
    """The agent with whom the test for consensus compares the others."""
    first = 0
    while not game.agents.roles[at(first)] & IS_PLAYER:
        first += 1
    return first


@compilable
def consensus(production: Production, game: Game, into: Distribution) -> bool:
    """Whether all players are sure to say the same word for each object.

    The search begins at the row that last stood against it, which as a rule still does.
    """
    first, agent, topic = (
        first_player(game),
        int(game.counters[DISAGREEING_AGENT]),
        int(game.counters[DISAGREED_OBJECT]),
    )
    word = _sure_word(production, game, first, topic, into)
    for _ in range(game.n_agents * game.n_objects):
        if game.agents.roles[agent] & IS_PLAYER and (
            word == NONE or _sure_word(production, game, agent, topic, into) != word
        ):
            game.counters[DISAGREEING_AGENT], game.counters[DISAGREED_OBJECT] = agent, topic
            return False
        agent += 1
        if agent == game.n_agents:
            agent, topic = 0, (topic + 1) % game.n_objects
            word = _sure_word(production, game, first, topic, into)
    return True
