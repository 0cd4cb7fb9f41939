"""Bookkeeping for the rare changes to a row: a word is born, dies or takes the lead.

It is what lets the loop know, without a search, when a run is frozen or agreed. Callers have
checked their indices.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, choose, out_of_line
from lexicon_abm.game.layout import count_at, remove_entry, word_at, write_entry
from lexicon_abm.game.state import (
    AGREED_OBJECTS,
    CHANGES,
    COUNTS,
    CUTOFF,
    N_LIVE,
    NEXT_OWNED,
    NONE,
    OPEN_ROWS,
    PLAYERS,
    PLAYS,
    STRONGEST,
    WORDS_HELD,
    Game,
)


@compilable
def set_n_live(game: Game, agent: int, obj: int, after: int) -> None:
    row = game.lexicons.rows[at(agent), at(obj)]
    before, row[N_LIVE] = int(row[N_LIVE]), after
    game.counters[WORDS_HELD] += after - before
    if not game.sparse and game.agents.roles[at(agent)] & CHANGES:  # sparse rows never freeze
        game.counters[OPEN_ROWS] += int(after > 1) - int(before > 1)


@compilable
def update_live_list(game: Game, agent: int, obj: int, word: int, count: int) -> None:
    """List a word whose count has just left zero, or strike one whose count has just reached it."""
    row = game.lexicons.rows[at(agent), at(obj)]
    before = int(row[N_LIVE])
    if count > 0:
        write_entry(game, row, before, word, count)
        if word < game.n_words:  # or else it is invented, and the stock is about to grow
            game.lexicons.ever_held[at(word)] = True
    else:
        remove_entry(game, row, word)
    set_n_live(game, agent, obj, before + 1 if count > 0 else before - 1)


@compilable
def _update_live_list_out_of_line(game: Game, agent: int, obj: int, word: int, count: int) -> None:
    out_of_line()
    update_live_list(game, agent, obj, word, count)


@compilable
def find_strongest(game: Game, agent: int, obj: int) -> None:
    """Find the row's leader anew."""
    row = game.lexicons.rows[at(agent), at(obj)]
    strongest, top, rival = NONE, 0, 0
    for place in range(row[N_LIVE]):
        count = count_at(game, row, place)
        rival = max(rival, min(top, count))
        strongest = choose(count > top, word_at(game, row, place), strongest)
        top = max(top, count)
    set_strongest(game, agent, obj, strongest if top > rival else NONE, (top + rival + 1) // 2)


@compilable
def set_strongest(game: Game, agent: int, obj: int, strongest: int, divide: int) -> None:
    row = game.lexicons.rows[at(agent), at(obj)]
    former, row[CUTOFF] = int(row[STRONGEST]), divide
    if strongest != former:
        row[STRONGEST] = strongest
        if game.agents.roles[at(agent)] & PLAYS:
            _update_agreement(game, obj, former, strongest)
        if game.lexicons.first_owned.size:
            _change_owner(game, agent, obj, former, strongest)


@compilable
def refresh_row(game: Game, agent: int, obj: int, n_live: int) -> None:
    """Take in a row whose list of live words has been written anew."""
    set_n_live(game, agent, obj, n_live)
    find_strongest(game, agent, obj)


@compilable
def _finish_move(game: Game, agent: int, obj: int, source: int, target: int, had: int) -> None:
    """Finish a move in a dense row. `had` is the target's count before it."""
    row = game.lexicons.rows[at(agent), at(obj)]
    left, has = int(row[at(COUNTS + source)]), int(row[at(COUNTS + target)])
    if left < 0:  # there was no ball to take
        row[at(COUNTS + source)], row[at(COUNTS + target)] = 0, had
    elif has > had:
        if left == 0:
            _update_live_list_out_of_line(game, agent, obj, source, 0)
        if had == 0:
            _update_live_list_out_of_line(game, agent, obj, target, has)
        if row[STRONGEST] == NONE or has == row[CUTOFF] or left + 1 == row[CUTOFF]:
            find_strongest(game, agent, obj)


@compilable
def _finish_move_out_of_line(
    game: Game, agent: int, obj: int, source: int, target: int, had: int
) -> None:
    out_of_line()
    _finish_move(game, agent, obj, source, target, had)


@compilable
def finish_move(game: Game, agent: int, obj: int, source: int, target: int, had: int) -> None:
    # A pair's rows are soon decided, and its loop is a third faster without this code in it.
    # In a population leaders keep changing, and the call would cost as much.
    if game.n_agents == 2:
        _finish_move_out_of_line(game, agent, obj, source, target, had)
    else:
        _finish_move(game, agent, obj, source, target, had)


@compilable
def _is_strongest_for_all(game: Game, obj: int, word: int) -> int:
    """1 if so: numbers are all equal to x when their mean is x and that of their squares x ** 2."""
    sums, total = game.lexicons.strongest_sums[at(obj)], game.counters[PLAYERS] * (word + 1)
    return int((word != NONE) & (sums[0] == total) & (sums[1] == total * (word + 1)))


@compilable
def _update_agreement(game: Game, obj: int, former: int, strongest: int) -> None:
    agreed = _is_strongest_for_all(game, obj, former)
    game.lexicons.strongest_sums[at(obj), 0] += strongest - former
    game.lexicons.strongest_sums[at(obj), 1] += (strongest - former) * (strongest + former + 2)
    game.counters[AGREED_OBJECTS] += _is_strongest_for_all(game, obj, strongest) - agreed


@compilable
def _change_owner(game: Game, agent: int, obj: int, former: int, strongest: int) -> None:
    """Move the object from the chain of those that `former` leads to that of `leader`."""
    out_of_line()
    rows, first_owned = game.lexicons.rows[agent], game.lexicons.first_owned[agent]
    if former != NONE:
        link = first_owned[former]
        if link == obj:
            first_owned[former] = rows[obj, NEXT_OWNED]
        else:
            while rows[link, NEXT_OWNED] != obj:
                link = rows[link, NEXT_OWNED]
            rows[link, NEXT_OWNED] = rows[obj, NEXT_OWNED]
    if strongest != NONE:
        rows[obj, NEXT_OWNED] = first_owned[strongest]
        first_owned[strongest] = obj


def set_roles(game: Game, agents: Any, roles: NDArray[np.uint8]) -> None:
    """Give some agents other roles, and count players, open rows and agreed objects to match."""
    before, counters, sums = game.agents.roles[agents], game.counters, game.lexicons.strongest_sums
    joins = (roles & PLAYS).astype(np.int64) - (before & PLAYS)
    counters[PLAYERS] += joins.sum()
    if counters[WORDS_HELD]:
        opens = (roles & CHANGES > 0).astype(np.int64) - (before & CHANGES > 0)
        counters[OPEN_ROWS] += opens @ np.count_nonzero(
            game.lexicons.rows[agents, :, N_LIVE] > 1, axis=1
        )
        strongest = game.lexicons.rows[agents, :, STRONGEST].astype(np.int64) + 1
        sums += np.column_stack([joins @ strongest, joins @ strongest**2])
        mean = sums[:, 0] // max(counters[PLAYERS], 1)
        is_agreed = (sums[:, 0] == counters[PLAYERS] * mean) & (sums[:, 1] == sums[:, 0] * mean)
        counters[AGREED_OBJECTS] = np.count_nonzero(is_agreed & (mean > 0))
    game.agents.roles[agents] = roles
