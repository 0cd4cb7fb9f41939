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
from lexicon_abm.game.layout import count_at, live_in
from lexicon_abm.game.rows import first_unused_word
from lexicon_abm.game.state import DISPUTED, DISSENTER, DIVIDE, LEADER, N_LIVE, NONE, PLAYS, Game

NEGLIGIBLE = 1e-12
"""A chance below this counts as none: no run would be long enough to show it."""


class Sheet(NamedTuple):
    items: Int64s
    chances: Floats


Teller = Callable[[Game, int, int, Sheet], int]


@compilable
def new_sheet(room: int) -> Sheet:
    return Sheet(np.empty(room, np.int64), np.empty(room))


@compilable
def _evenly(sheet: Sheet, found: int) -> int:
    for place in range(found):
        sheet.chances[place] = 1 / found
    return found


@compilable
def _tell_strongest(game: Game, agent: int, topic: int, sheet: Sheet) -> int:
    row, found = game.rows[at(agent), at(topic)], 0
    if row[LEADER] != NONE:
        sheet.items[0], sheet.chances[0] = row[LEADER], 1.0
        return 1
    for place in range(row[N_LIVE]):
        if count_at(game, row, place) == row[DIVIDE]:  # the highest count, in a tied row
            sheet.items[found] = live_in(game, row, place)
            found += 1
    return _evenly(sheet, found)


@compilable
def _tell_live(game: Game, agent: int, topic: int, sheet: Sheet) -> int:
    row = game.rows[at(agent), at(topic)]
    for place in range(row[N_LIVE]):
        sheet.items[place] = live_in(game, row, place)
    return _evenly(sheet, int(row[N_LIVE]))


@compilable
def tell_weights(game: Game, weights: Floats, sheet: Sheet) -> int:
    total, found = checked_total(weights, game.n_words), 0
    if total:
        for word in range(game.n_words):  # with no branch to mispredict
            sheet.items[at(found)], sheet.chances[at(found)] = word, weights[at(word)] / total
            found += int(weights[at(word)] > NEGLIGIBLE * total)
    return found


@compilable
def tell_blank(game: Game, invents: bool, sheet: Sheet) -> int:
    """What is said where no word has a chance: a new word while there is one, or else any."""
    if invents and not (game.words_run_out and first_unused_word(game) >= game.n_words):
        return 0
    for word in range(game.n_words):
        sheet.items[word] = word
    return _evenly(sheet, game.n_words)


def _telling(chances: Chances) -> Teller:
    @compilable
    def tell_declared(game: Game, agent: int, topic: int, sheet: Sheet) -> int:
        return tell_weights(game, chances(game, agent, topic), sheet)

    return tell_declared


@cache
def teller_of(chances: Chances | Pattern, invents: bool) -> Teller:
    tell_known: Teller
    if isinstance(chances, Pattern):
        tell_known = _tell_strongest if chances is Pattern.STRONGEST else _tell_live
    else:
        tell_known = _telling(chances)

    @compilable
    def tell(game: Game, agent: int, topic: int, sheet: Sheet) -> int:
        found = tell_known(game, agent, topic, sheet)
        return found if found else tell_blank(game, invents, sheet)

    return tell


def says_its_leader(speaker: Chooser, max_count: int) -> bool:
    """Whether it is sure of a word just where its row has a leader, as the bookkeeping assumes."""
    chances = speaker.chances
    return chances is Pattern.STRONGEST or (chances is Pattern.LIVE and max_count == 1)


@compilable
def _sure_word(tell: Teller, game: Game, agent: int, topic: int, sheet: Sheet) -> int:
    return int(sheet.items[0]) if tell(game, agent, topic, sheet) == 1 else NONE


@compilable
def first_player(game: Game) -> int:
    """The one with whom the others are compared."""
    first = 0
    while not game.roles[at(first)] & PLAYS:
        first += 1
    return first


@compilable
def consensus(tell: Teller, game: Game, sheet: Sheet) -> bool:
    """Whether all players are sure to say the same word for each object.

    The search begins at the row that last stood against it, which as a rule still does.
    """
    first, agent, topic = first_player(game), int(game.tally[DISSENTER]), int(game.tally[DISPUTED])
    word = _sure_word(tell, game, first, topic, sheet)
    for _ in range(game.n_agents * game.n_objects):
        if game.roles[agent] & PLAYS and (
            word == NONE or _sure_word(tell, game, agent, topic, sheet) != word
        ):
            game.tally[DISSENTER], game.tally[DISPUTED] = agent, topic
            return False
        agent += 1
        if agent == game.n_agents:
            agent, topic = 0, (topic + 1) % game.n_objects
            word = _sure_word(tell, game, first, topic, sheet)
    return True
