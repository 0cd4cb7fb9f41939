"""Bookkeeping for the rare changes to a row: a word is born, dies or takes the lead.

It is what lets the loop know, without a search, when a run is frozen or agreed. Callers have
checked their indices.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, choose, out_of_line
from lexicon_abm.game.layout import count_at, live_in, put, strike
from lexicon_abm.game.state import (
    AGREED_OBJECTS,
    CHANGES,
    COUNTS,
    DIVIDE,
    LEADER,
    N_LIVE,
    NEXT_LED,
    NONE,
    OPEN_ROWS,
    PLAYERS,
    PLAYS,
    WORDS_HELD,
    Game,
)


@compilable
def set_n_live(game: Game, agent: int, obj: int, after: int) -> None:
    row = game.rows[at(agent), at(obj)]
    before, row[N_LIVE] = int(row[N_LIVE]), after
    game.tally[WORDS_HELD] += after - before
    if not game.sparse and game.roles[at(agent)] & CHANGES:  # sparse rows never freeze
        game.tally[OPEN_ROWS] += int(after > 1) - int(before > 1)


@compilable
def relist(game: Game, agent: int, obj: int, word: int, count: int) -> None:
    """List a word whose count has just left zero, or strike one whose count has just reached it."""
    row = game.rows[at(agent), at(obj)]
    before = int(row[N_LIVE])
    if count > 0:
        put(game, row, before, word, count)
        if word < game.n_words:  # or else it is invented, and the stock is about to grow
            game.ever_held[at(word)] = True
    else:
        strike(game, row, word)
    set_n_live(game, agent, obj, before + 1 if count > 0 else before - 1)


@compilable
def _relist_elsewhere(game: Game, agent: int, obj: int, word: int, count: int) -> None:
    out_of_line()
    relist(game, agent, obj, word, count)


@compilable
def rank(game: Game, agent: int, obj: int) -> None:
    """Find the row's leader anew."""
    row = game.rows[at(agent), at(obj)]
    leader, top, rival = NONE, 0, 0
    for place in range(row[N_LIVE]):
        count = count_at(game, row, place)
        rival = max(rival, min(top, count))
        leader = choose(count > top, live_in(game, row, place), leader)
        top = max(top, count)
    set_leader(game, agent, obj, leader if top > rival else NONE, (top + rival + 1) // 2)


@compilable
def set_leader(game: Game, agent: int, obj: int, leader: int, divide: int) -> None:
    row = game.rows[at(agent), at(obj)]
    former, row[DIVIDE] = int(row[LEADER]), divide
    if leader != former:
        row[LEADER] = leader
        if game.roles[at(agent)] & PLAYS:
            _sum_leaders(game, obj, former, leader)
        if game.first_led.size:
            _hand_over(game, agent, obj, former, leader)


@compilable
def resize(game: Game, agent: int, obj: int, n_live: int) -> None:
    """Take in a row whose list of live words has been written anew."""
    set_n_live(game, agent, obj, n_live)
    rank(game, agent, obj)


@compilable
def _mend_move(game: Game, agent: int, obj: int, source: int, target: int, had: int) -> None:
    """Finish a move in a dense row. `had` is the target's count before it."""
    row = game.rows[at(agent), at(obj)]
    left, has = int(row[at(COUNTS + source)]), int(row[at(COUNTS + target)])
    if left < 0:  # there was no ball to take
        row[at(COUNTS + source)], row[at(COUNTS + target)] = 0, had
    elif has > had:
        if left == 0:
            _relist_elsewhere(game, agent, obj, source, 0)
        if had == 0:
            _relist_elsewhere(game, agent, obj, target, has)
        if row[LEADER] == NONE or has == row[DIVIDE] or left + 1 == row[DIVIDE]:
            rank(game, agent, obj)


@compilable
def _mend_elsewhere(game: Game, agent: int, obj: int, source: int, target: int, had: int) -> None:
    out_of_line()
    _mend_move(game, agent, obj, source, target, had)


@compilable
def mend_move(game: Game, agent: int, obj: int, source: int, target: int, had: int) -> None:
    # A pair's rows are soon decided, and its loop is a third faster without this code in it.
    # In a population leaders keep changing, and the call would cost as much.
    if game.n_agents == 2:
        _mend_elsewhere(game, agent, obj, source, target, had)
    else:
        _mend_move(game, agent, obj, source, target, had)


@compilable
def _all_lead_with(game: Game, obj: int, word: int) -> int:
    """1 if so: numbers are all equal to x when their mean is x and that of their squares x ** 2."""
    sums, total = game.leader_sums[at(obj)], game.tally[PLAYERS] * (word + 1)
    return int((word != NONE) & (sums[0] == total) & (sums[1] == total * (word + 1)))


@compilable
def _sum_leaders(game: Game, obj: int, former: int, leader: int) -> None:
    agreed = _all_lead_with(game, obj, former)
    game.leader_sums[at(obj), 0] += leader - former
    game.leader_sums[at(obj), 1] += (leader - former) * (leader + former + 2)
    game.tally[AGREED_OBJECTS] += _all_lead_with(game, obj, leader) - agreed


@compilable
def _hand_over(game: Game, agent: int, obj: int, former: int, leader: int) -> None:
    """Move the object from the chain of those that `former` leads to that of `leader`."""
    out_of_line()
    rows, first_led = game.rows[agent], game.first_led[agent]
    if former != NONE:
        link = first_led[former]
        if link == obj:
            first_led[former] = rows[obj, NEXT_LED]
        else:
            while rows[link, NEXT_LED] != obj:
                link = rows[link, NEXT_LED]
            rows[link, NEXT_LED] = rows[obj, NEXT_LED]
    if leader != NONE:
        rows[obj, NEXT_LED] = first_led[leader]
        first_led[leader] = obj


def recast(game: Game, agents: Any, roles: NDArray[np.uint8]) -> None:
    """Give some agents other roles, and count players, open rows and agreed objects to match."""
    before, tally, sums = game.roles[agents], game.tally, game.leader_sums
    joins = (roles & PLAYS).astype(np.int64) - (before & PLAYS)
    tally[PLAYERS] += joins.sum()
    if tally[WORDS_HELD]:
        opens = (roles & CHANGES > 0).astype(np.int64) - (before & CHANGES > 0)
        tally[OPEN_ROWS] += opens @ np.count_nonzero(game.rows[agents, :, N_LIVE] > 1, axis=1)
        leaders = game.rows[agents, :, LEADER].astype(np.int64) + 1
        sums += np.column_stack([joins @ leaders, joins @ leaders**2])
        mean = sums[:, 0] // max(tally[PLAYERS], 1)
        is_agreed = (sums[:, 0] == tally[PLAYERS] * mean) & (sums[:, 1] == sums[:, 0] * mean)
        tally[AGREED_OBJECTS] = np.count_nonzero(is_agreed & (mean > 0))
    game.roles[agents] = roles
