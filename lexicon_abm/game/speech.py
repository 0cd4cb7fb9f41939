"""What an agent would say for a topic, with what chances, and whether all would say the same.

A *teller* lists on a `Sheet` the words that have a chance, and returns how many they are. None has
if the agent would invent one, which nobody else would say or understand.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.chances import Chances, Chooser, Pattern, checked_total
from lexicon_abm.game.layout import count_at, word_at
from lexicon_abm.game.rows import first_unused_word
from lexicon_abm.game.state import (
    CUTOFF,
    DISAGREED_OBJECT,
    DISAGREEING_AGENT,
    N_LIVE,
    NONE,
    PLAYS,
    STRONGEST,
    Game,
)

NEGLIGIBLE = 1e-12
"""A chance below this counts as none: no run would be long enough to show it."""


class Distribution(NamedTuple):
    items: Int64s
    chances: Floats


Production = Callable[[Game, int, int, Distribution], int]


@compilable
def new_distribution(room: int) -> Distribution:
    return Distribution(np.empty(room, np.int64), np.empty(room))


@compilable
def _evenly(distribution: Distribution, found: int) -> int:
    for place in range(found):
        distribution.chances[place] = 1 / found
    return found


@compilable
def _tell_strongest(game: Game, agent: int, topic: int, distribution: Distribution) -> int:
    row, found = game.lexicons.rows[at(agent), at(topic)], 0
    if row[STRONGEST] != NONE:
        distribution.items[0], distribution.chances[0] = row[STRONGEST], 1.0
        return 1
    for place in range(row[N_LIVE]):
        if count_at(game, row, place) == row[CUTOFF]:  # the highest count, in a tied row
            distribution.items[found] = word_at(game, row, place)
            found += 1
    return _evenly(distribution, found)


@compilable
def _tell_live(game: Game, agent: int, topic: int, distribution: Distribution) -> int:
    row = game.lexicons.rows[at(agent), at(topic)]
    for place in range(row[N_LIVE]):
        distribution.items[place] = word_at(game, row, place)
    return _evenly(distribution, int(row[N_LIVE]))


@compilable
def list_weighted_words(game: Game, weights: Floats, distribution: Distribution) -> int:
    total, found = checked_total(weights, game.n_words), 0
    if total:
        for word in range(game.n_words):  # with no branch to mispredict
            distribution.items[at(found)], distribution.chances[at(found)] = (
                word,
                weights[at(word)] / total,
            )
            found += int(weights[at(word)] > NEGLIGIBLE * total)
    return found


@compilable
def list_fallback_words(game: Game, invents: bool, distribution: Distribution) -> int:
    """What is said where no word has a chance: a new word while there is one, or else any."""
    if invents and not (game.config.words_run_out and first_unused_word(game) >= game.n_words):
        return 0
    for word in range(game.n_words):
        distribution.items[word] = word
    return _evenly(distribution, game.n_words)


def _telling(chances: Chances) -> Production:
    @compilable
    def tell_declared(game: Game, agent: int, topic: int, distribution: Distribution) -> int:
        return list_weighted_words(game, chances(game, agent, topic), distribution)

    return tell_declared


@cache
def production_of(chances: Chances | Pattern, invents: bool) -> Production:
    tell_known: Production
    if isinstance(chances, Pattern):
        tell_known = _tell_strongest if chances is Pattern.STRONGEST else _tell_live
    else:
        tell_known = _telling(chances)

    @compilable
    def production(game: Game, agent: int, topic: int, distribution: Distribution) -> int:
        found = tell_known(game, agent, topic, distribution)
        return found if found else list_fallback_words(game, invents, distribution)

    return production


def says_its_strongest_word(speaker: Chooser, max_count: int) -> bool:
    """Whether it is sure of a word just where its row has a leader, as the bookkeeping assumes."""
    chances = speaker.chances
    return chances is Pattern.STRONGEST or (chances is Pattern.LIVE and max_count == 1)


@compilable
def _sure_word(
    production: Production, game: Game, agent: int, topic: int, distribution: Distribution
) -> int:
    return int(distribution.items[0]) if production(game, agent, topic, distribution) == 1 else NONE


@compilable
def first_player(game: Game) -> int:
    """The one with whom the others are compared."""
    first = 0
    while not game.agents.roles[at(first)] & PLAYS:
        first += 1
    return first


@compilable
def consensus(production: Production, game: Game, distribution: Distribution) -> bool:
    """Whether all players are sure to say the same word for each object.

    The search begins at the row that last stood against it, which as a rule still does.
    """
    first, agent, topic = (
        first_player(game),
        int(game.counters[DISAGREEING_AGENT]),
        int(game.counters[DISAGREED_OBJECT]),
    )
    word = _sure_word(production, game, first, topic, distribution)
    for _ in range(game.n_agents * game.n_objects):
        if game.agents.roles[agent] & PLAYS and (
            word == NONE or _sure_word(production, game, agent, topic, distribution) != word
        ):
            game.counters[DISAGREEING_AGENT], game.counters[DISAGREED_OBJECT] = agent, topic
            return False
        agent += 1
        if agent == game.n_agents:
            agent, topic = 0, (topic + 1) % game.n_objects
            word = _sure_word(production, game, first, topic, distribution)
    return True
