"""Bookkeeping for the rare changes to a row: a word becomes live, dies or becomes the strongest.

It keeps the row's header (see state.py) and the game's counters up to date, so the loop knows
without a search when a run is frozen or agreed. Callers have checked their indices.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, choose, out_of_line
from lexicon_abm.game.layout import count_at, remove_entry, word_at, write_entry
from lexicon_abm.game.state import (
    AGREED_OBJECTS,
    CAN_CHANGE,
    COUNTS,
    CUTOFF,
    IS_PLAYER,
    N_LIVE,
    NEXT_OWNED,
    NONE,
    PLAYERS,
    STRONGEST,
    UNFROZEN_ROWS,
    WORDS_HELD,
    Game,
)


@compilable
def set_n_live(game: Game, agent: int, obj: int, after: int) -> None:
    row = game.lexicons.rows[at(agent), at(obj)]
    before, row[N_LIVE] = int(row[N_LIVE]), after
    game.counters[WORDS_HELD] += after - before
    if not game.sparse and game.agents.roles[at(agent)] & CAN_CHANGE:  # sparse rows never freeze
        game.counters[UNFROZEN_ROWS] += int(after > 1) - int(before > 1)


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
    """Search the row for its strongest word, and set cutoff = ⌈(top + second) / 2⌉.

    The strongest word cannot change until a count crosses that, so other moves need no search.
    """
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
        if game.agents.roles[at(agent)] & IS_PLAYER:
            _update_agreement(game, obj, former, strongest)
        if game.lexicons.first_owned.size:
            _change_owner(game, agent, obj, former, strongest)


@compilable
def refresh_row(game: Game, agent: int, obj: int, n_live: int) -> None:
    """Do all bookkeeping for a row whose list of live words has been written anew."""
    set_n_live(game, agent, obj, n_live)
    find_strongest(game, agent, obj)


@compilable
def _finish_move(
    game: Game, agent: int, obj: int, source: int, target: int, target_before: int
) -> None:
    """`move` in rows.py has moved a unit from source to target in a dense row, with no checks.

    Undo that if the source's count was 0. Otherwise update the list of live words, and search the
    row again if it was tied or a count has crossed the cutoff.
    """
    row = game.lexicons.rows[at(agent), at(obj)]
    source_after, target_after = int(row[at(COUNTS + source)]), int(row[at(COUNTS + target)])
    if source_after < 0:  # the source's count was zero
        row[at(COUNTS + source)], row[at(COUNTS + target)] = 0, target_before
    elif target_after > target_before:
        if source_after == 0:
            _update_live_list_out_of_line(game, agent, obj, source, 0)
        if target_before == 0:
            _update_live_list_out_of_line(game, agent, obj, target, target_after)
        if row[STRONGEST] == NONE or target_after == row[CUTOFF] or source_after + 1 == row[CUTOFF]:
            find_strongest(game, agent, obj)


@compilable
def _finish_move_out_of_line(
    game: Game, agent: int, obj: int, source: int, target: int, target_before: int
) -> None:
    out_of_line()
    _finish_move(game, agent, obj, source, target, target_before)


@compilable
def finish_move(
    game: Game, agent: int, obj: int, source: int, target: int, target_before: int
) -> None:
    # A pair's rows are soon decided, and its loop is a third faster without this code in it.
    # In a population the strongest words keep changing, and the call would cost as much.
    if game.n_agents == 2:
        _finish_move_out_of_line(game, agent, obj, source, target, target_before)
    else:
        _finish_move(game, agent, obj, source, target, target_before)


@compilable
def _is_strongest_for_all(game: Game, obj: int, word: int) -> int:
    """1 or 0. Let x_i be player i's strongest word + 1, and x = word + 1.

    All n players have x_i = x just if Σ x_i = n x and Σ x_i² = n x².
    """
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
    """Give some agents other roles, and count players, unfrozen rows and agreed objects anew."""
    before, counters = game.agents.roles[agents], game.counters
    begins_to_play = (roles & IS_PLAYER).astype(np.int64) - (before & IS_PLAYER)  # 1, 0 or -1
    counters[PLAYERS] += begins_to_play.sum()
    if counters[WORDS_HELD]:
        rows, sums = game.lexicons.rows, game.lexicons.strongest_sums
        begins_to_change = (roles & CAN_CHANGE > 0).astype(np.int64) - (before & CAN_CHANGE > 0)
        n_unfrozen = np.count_nonzero(rows[agents, :, N_LIVE] > 1, axis=1)
        counters[UNFROZEN_ROWS] += begins_to_change @ n_unfrozen
        words = rows[agents, :, STRONGEST].astype(np.int64) + 1
        sums += np.column_stack([begins_to_play @ words, begins_to_play @ words**2])
        mean = sums[:, 0] // max(counters[PLAYERS], 1)
        is_agreed = (sums[:, 0] == counters[PLAYERS] * mean) & (sums[:, 1] == sums[:, 0] * mean)
        counters[AGREED_OBJECTS] = np.count_nonzero(is_agreed & (mean > 0))
    game.agents.roles[agents] = roles
