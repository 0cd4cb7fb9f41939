"""Reading and writing agents' rows whole, from Python, and enlarging the pool of sparse ones."""

from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compiled_when_large
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._utils.arrays import Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.game.bookkeeping import refresh_row
from lexicon_abm.game.layout import FIRST_CAPACITY, cells_for, clear, count_at, word_at, write_entry
from lexicon_abm.game.state import (
    CAPACITY,
    COUNTS,
    FIRST_UNUSED,
    N_LIVE,
    NEEDS_RESIZE,
    POOL_USED,
    START,
    Game,
    with_lexicons,
    without_rule,
)

_MAX_INDEX = 2**31 - 1


class LiveLists(NamedTuple):
    """Some agents' rows, as their live words in order."""

    n_live: Int32s  # agent x object
    words: Int32s
    counts: Int32s

    @classmethod
    def of_matrix(cls, counts: Int32s) -> "LiveLists":
        live = counts > 0
        parts = live.sum(axis=1)[None], np.nonzero(live)[1], counts[live]
        return cls(*(np.ascontiguousarray(part, np.int32) for part in parts))


@compiled_when_large(lambda game, first, lists: lists.n_live.size + len(lists.words))
def _read(game: Game, first: int, lists: LiveLists) -> None:
    game, entry = borrowed(game), 0
    for agent in range(first, first + len(lists.n_live)):
        for obj in range(game.n_objects):
            row = game.lexicons.rows[agent, obj]
            for place in range(row[N_LIVE]):
                lists.words[entry] = word_at(game, row, place)
                lists.counts[entry] = count_at(game, row, place)
                entry += 1


def read_lists(game: Game, first: int, last: int) -> LiveLists:
    n_live = game.lexicons.rows[first:last, :, N_LIVE].copy()
    words, counts = np.empty((2, n_live.sum()), np.int32)
    _read(without_rule(game), first, lists := LiveLists(n_live, words, counts))
    return lists


def read_counts(game: Game, first: int, last: int) -> Int32s:
    """Agent x object x word, as a copy."""
    if game.sparse:
        shape = (last - first, game.n_objects, game.n_words)
        require_memory(4 * np.prod(shape, dtype=float), "All counts", "read each agent's in turn")
        counts, lists = np.zeros(shape, np.int32), read_lists(game, first, last)
        rows = np.repeat(np.arange(lists.n_live.size), lists.n_live.ravel())
        counts.reshape(-1, game.n_words)[rows, lists.words] = lists.counts
    else:
        counts = game.lexicons.rows[first:last, :, COUNTS : COUNTS + game.n_words].copy()
    return counts


@compiled_when_large(
    lambda game, agents, lists: len(agents) * (8 * game.n_objects + 2 * lists.n_live[0].sum())
)
def _write(game: Game, agents: Int64s, lists: LiveLists) -> None:
    game, entry, seen = borrowed(game), 0, np.zeros(game.n_words, np.bool_)
    for number, agent in enumerate(agents):
        agent, own = int(agent), number % len(lists.n_live)
        entry = entry if own else 0
        for obj in range(game.n_objects):
            row, words = (
                game.lexicons.rows[agent, obj],
                lists.words[entry : entry + int(lists.n_live[own, obj])],
            )
            clear(game, row)
            for place, word in enumerate(words):
                if seen[word] or lists.counts[entry + place] == 0:
                    raise ValueError("a row lists a word twice, or a dead one")
                write_entry(game, row, place, word, lists.counts[entry + place])
                seen[word] = game.lexicons.ever_held[word] = True
            for word in words:
                seen[word] = False
            refresh_row(game, agent, obj, len(words))
            entry += len(words)


def write_lists(game: Game, agents: Int64s, lists: LiveLists) -> Game:
    """Replace these agents' rows. `lists` has those of each agent, or of one for them all."""
    if game.sparse:
        wanted = np.maximum(lists.n_live, FIRST_CAPACITY) * (
            lists.n_live > game.lexicons.rows[agents, :, CAPACITY]
        )
        game = with_capacity(game, 8 * int(wanted.sum()))
    _write(without_rule(game), agents, lists)
    return game


@compiled_when_large(lambda rows, old, new, cells_a_word: len(rows) + rows[:, CAPACITY].sum() // 8)
def _move_blocks(rows: Int32s, old: Int32s, new: Int32s, cells_a_word: int) -> None:
    used = 0
    for row in rows:
        start, n_cells = int(row[START]), cells_a_word * int(row[CAPACITY])
        for cell in range(n_cells):
            new[used + cell] = old[start + cell]
        row[START], used = used, used + n_cells


def with_capacity(game: Game, spare: int) -> Game:
    """The game with `n_words` grown as needed, and a pool that is half free after `spare` cells.

    Compiled code cannot enlarge arrays. It sets `NEEDS_RESIZE` once half of the pool is used, and
    finishes its episode in the other half.
    """
    if game.counters[FIRST_UNUSED] > game.n_words:
        n_words = 2 * int(game.counters[FIRST_UNUSED])
        if n_words > _MAX_INDEX:
            raise LexiconError("The agents have invented a billion words: set `n_words`.")
        ever_held = np.arange(n_words) < game.counters[FIRST_UNUSED]
        game = with_lexicons(game._replace(n_words=n_words), ever_held=ever_held)
    if game.counters[POOL_USED] + spare > len(game.lexicons.pool) // 2:
        used = cells_for(game, int(game.lexicons.rows[:, :, CAPACITY].sum(dtype=np.int64)))
        size = 3 * (used + spare)
        require_memory(4 * size, "The words that agents hold", "lower `n_agents` or `n_objects`")
        if size > _MAX_INDEX:
            raise LexiconError("The agents hold too many words: lower `n_agents` or `n_objects`.")
        pool = np.zeros(size, np.int32)
        if used:
            _move_blocks(
                game.lexicons.rows.reshape(-1, CAPACITY + 1),
                game.lexicons.pool,
                pool,
                cells_for(game, 1),
            )
        game.counters[POOL_USED], game = used, with_lexicons(game, pool=pool)
    game.counters[NEEDS_RESIZE] = 0
    return game
