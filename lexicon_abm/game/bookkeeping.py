"""Bookkeeping for the rare changes to a row: a word becomes live, dies or becomes the strongest.

It keeps the row's header and the game's counters up to date, which lets the loop know without a
search when a run is frozen or agreed. Callers have checked their indices.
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
    """List a word whose count has just left zero, or remove one whose count has just reached it."""
    row = game.lexicons.rows[at(agent), at(obj)]
    before = int(row[N_LIVE])
    if count > 0:
        write_entry(game, row, before, word, count)
        if word < game.n_words:  # or else it is invented, and `n_words` is about to grow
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
    """Search the row for its strongest word, and set the cutoff halfway to the second."""
    row = game.lexicons.rows[at(agent), at(obj)]
    strongest, top, rival = NONE, 0, 0
    for place in range(row[N_LIVE]):
        count = count_at(game, row, place)
        rival = max(rival, min(top, count))
        strongest = choose(count > top, word_at(game, row, place), strongest)
        top = max(top, count)
    set_strongest(game, agent, obj, strongest if top > rival else NONE, (top + rival + 1) // 2)


@compilable
def set_strongest(game: Game, agent: int, obj: int, strongest: int, cutoff: int) -> None:
    row = game.lexicons.rows[at(agent), at(obj)]
    former, row[CUTOFF] = int(row[STRONGEST]), cutoff
    if strongest != former:
        row[STRONGEST] = strongest
        if game.agents.roles[at(agent)] & PLAYS:
            _update_agreement(game, obj, former, strongest)
        if game.lexicons.first_owned.size:
            _change_owner(game, agent, obj, former, strongest)


@compilable
def refresh_row(game: Game, agent: int, obj: int, n_live: int) -> None:
    """Do all bookkeeping for a row whose list of live words has been written anew."""
    set_n_live(game, agent, obj, n_live)
    find_strongest(game, agent, obj)


@compilable
def _finish_move(game: Game, agent: int, obj: int, source: int, target: int, had: int) -> None:
    """Put right the rare cases that `shift` leaves in a dense row. The target's count was `had`."""
    row = game.lexicons.rows[at(agent), at(obj)]
    left, has = int(row[at(COUNTS + source)]), int(row[at(COUNTS + target)])
    if left < 0:  # the source's count was zero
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
    # In a population the strongest words keep changing, and the call would cost as much.
    if game.n_agents == 2:
        _finish_move_out_of_line(game, agent, obj, source, target, had)
    else:
        _finish_move(game, agent, obj, source, target, had)


@compilable
def _is_strongest_for_all(game: Game, obj: int, word: int) -> int:
    """1 or 0. Numbers all equal x just if their mean is x and the mean of their squares is x²."""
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
    """Move the object between the linked lists of the objects that own each of the two words."""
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
    before, counters = game.agents.roles[agents], game.counters
    begins_to_play = (roles & PLAYS).astype(np.int64) - (before & PLAYS)  # 1, 0 or -1
    counters[PLAYERS] += begins_to_play.sum()
    if counters[WORDS_HELD]:
        rows, sums = game.lexicons.rows, game.lexicons.strongest_sums
        begins_to_change = (roles & CHANGES > 0).astype(np.int64) - (before & CHANGES > 0)
        n_open = np.count_nonzero(rows[agents, :, N_LIVE] > 1, axis=1)
        counters[OPEN_ROWS] += begins_to_change @ n_open
        words = rows[agents, :, STRONGEST].astype(np.int64) + 1
        sums += np.column_stack([begins_to_play @ words, begins_to_play @ words**2])
        mean = sums[:, 0] // max(counters[PLAYERS], 1)
        is_agreed = (sums[:, 0] == counters[PLAYERS] * mean) & (sums[:, 1] == sums[:, 0] * mean)
        counters[AGREED_OBJECTS] = np.count_nonzero(is_agreed & (mean > 0))
    game.agents.roles[agents] = roles
