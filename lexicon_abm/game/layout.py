"""Where a row keeps its live words and their counts. Callers have checked their indices.

A dense row has a count for every word. Where agents invent words those would be too many, so a row
is sparse: a block in a shared pool, with room for `CAPACITY` words. Both keep a list of their live
words, in no order. A *place* is a position in that list.
"""

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import LANES, at, first_match, out_of_line, rarely
from lexicon_abm._utils.arrays import Int32s
from lexicon_abm.game.state import CAPACITY, COUNTS, N_LIVE, NEEDS_RESIZE, POOL_USED, START, Game

FIRST_CAPACITY = 8


@compilable
def _place_in_block(game: Game, row: Int32s, word: int) -> int:
    """The word's place in a sparse row's list, or one past its end."""
    searched, place = LANES, first_match(game.lexicons.pool, int(row[START]), word)
    while (place == searched) & (searched < row[N_LIVE]):
        place += first_match(game.lexicons.pool, row[START] + searched, word)
        searched += LANES
    return place


@compilable
def holds_sets(game: Game) -> bool:
    """Whether every live word's count is 1, so that a sparse row need not store them."""
    return game.max_count == 1


@compilable
def cells_for(game: Game, capacity: int) -> int:
    return capacity if holds_sets(game) else 2 * capacity


@compilable
def _count_in_block(game: Game, row: Int32s, place: int) -> int:
    return (
        1 if holds_sets(game) else int(game.lexicons.pool[at(row[START] + row[CAPACITY] + place)])
    )


@compilable
def count_in(game: Game, row: Int32s, word: int) -> int:
    if game.sparse:
        place = _place_in_block(game, row, word)
        return _count_in_block(game, row, place) if place < row[N_LIVE] else 0
    return int(row[at(COUNTS + word)])


@compilable
def word_at(game: Game, row: Int32s, place: int) -> int:
    """The row's live word at this place in its list."""
    if game.sparse:
        return int(game.lexicons.pool[at(row[START] + place)])
    return int(row[at(COUNTS + game.n_words + place)])


@compilable
def count_at(game: Game, row: Int32s, place: int) -> int:
    """The count of the live word at this place."""
    if game.sparse:
        return _count_in_block(game, row, place)
    return int(row[at(COUNTS + word_at(game, row, place))])


@compilable
def _double_capacity(game: Game, row: Int32s) -> None:
    """Move a sparse row to a new block at the end of the pool."""
    out_of_line()
    pool, start = game.lexicons.pool, int(game.counters[POOL_USED])
    capacity = max(FIRST_CAPACITY, 2 * int(row[CAPACITY]))
    end = start + cells_for(game, capacity)
    if end + LANES > len(pool):
        raise ValueError("One episode added more words than a rule that invents them has room for.")
    for place in range(row[CAPACITY]):
        pool[at(start + place)] = word_at(game, row, place)
        if not holds_sets(game):
            pool[at(start + capacity + place)] = count_at(game, row, place)
    row[START], row[CAPACITY], game.counters[POOL_USED] = start, capacity, end
    game.counters[NEEDS_RESIZE] |= end > len(pool) // 2


@compilable
def write_entry(game: Game, row: Int32s, place: int, word: int, count: int) -> None:
    """Write a word and its count at a place in the list, or just past its end."""
    if game.sparse:
        if rarely(place == row[CAPACITY]):
            _double_capacity(game, row)
        game.lexicons.pool[at(row[START] + place)] = word
        if not holds_sets(game):
            game.lexicons.pool[at(row[START] + row[CAPACITY] + place)] = count
    else:
        row[at(COUNTS + word)], row[at(COUNTS + game.n_words + place)] = count, word


@compilable
def write_count(game: Game, row: Int32s, word: int, count: int) -> None:
    """Change the count of a word that is in the list."""
    if not game.sparse:
        row[at(COUNTS + word)] = count
    elif not holds_sets(game):
        game.lexicons.pool[at(row[START] + row[CAPACITY] + _place_in_block(game, row, word))] = (
            count
        )


@compilable
def remove_entry(game: Game, row: Int32s, word: int) -> None:
    """Take a word off the list, whose last word takes its place."""
    place, last = 0, int(row[N_LIVE]) - 1
    while word_at(game, row, place) != word:
        place += 1
    write_entry(game, row, place, word_at(game, row, last), count_at(game, row, last))


@compilable
def clear(game: Game, row: Int32s) -> None:
    """Set every count to zero, so that the list can be written anew."""
    if not game.sparse:
        for place in range(row[N_LIVE]):
            row[at(COUNTS + word_at(game, row, place))] = 0
