"""Filling the tables S and R of `behaviour.py` from every agent's chances.

A `Comprehension` function is for a hearer what a `Production` is for a speaker: it lists P(object |
word) for the words that can be heard, in a `buffer`, and returns how many it has listed.

A *pair* is an object o and a word w as one number, o (H + 1) + w. The pairs that somebody says are
numbered 0, 1, ..., and that number is a *cell*. Each function here also runs as plain Python.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed, signed, wide_product
from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm.game.chances import Chances, Pattern, total_weight
from lexicon_abm.game.layout import count_at, word_at
from lexicon_abm.game.speech import Distribution, Production, new_distribution
from lexicon_abm.game.state import N_LIVE, NONE, SETTLED, STRONGEST, WORDS_HELD, Game
from lexicon_abm.measures.behaviour import Table

_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


class _Cells(NamedTuple):
    """`pairs[c]` is cell c's pair. `slots` is a hash table from a pair to c + 1; 0 is empty."""

    slots: Int64s
    pairs: Int64s


class WordsHeard(NamedTuple):
    """The words that can be heard, and two buffers with an entry for each word."""

    words: Int64s
    top: Int64s  # its highest count over the objects
    ties: Int64s  # how many objects have that
    cells: _Cells


Comprehension = Callable[[Game, int, WordsHeard, Distribution], int]
Revalue = Callable[[Game, WordsHeard, Distribution, int], int]
"""Replaces what a `Comprehension` has listed by its worth, and returns the new length."""

Tabulate = Callable[[Game, float], tuple[Table, Table, Int64s]]


@compilable
def pair_of(game: Game, obj: int, word: int) -> int:
    """The extra word H = `n_words` carries the term for noise; see `_add_noise`."""
    return obj * (game.n_words + 1) + word


@compilable
def _strength(game: Game, row: Int32s, place: int) -> int:
    """A settled row counts as if it had frozen on its strongest word."""
    if game.counters[SETTLED]:
        return int(word_at(game, row, place) == row[STRONGEST])
    return count_at(game, row, place)


@compilable
def _list_strongest(game: Game, agent: int, heard: WordsHeard, buffer: Distribution) -> int:
    """R(o, w) = 1 / k for the k objects with the highest count for w. It visits only live words."""
    top, ties, n_listed = heard.top, heard.ties, 0
    for obj in range(game.n_objects):
        row = game.lexicons.rows[at(agent), at(obj)]
        for place in range(row[N_LIVE]):
            word = word_at(game, row, place)
            top[at(word)] = 0
            buffer.items[at(n_listed)], buffer.chances[at(n_listed)] = (
                word,
                _strength(game, row, place),
            )
            n_listed += 1
    for place in range(n_listed):
        word, strength = buffer.items[at(place)], int(buffer.chances[at(place)])
        if strength >= top[at(word)]:
            ties[at(word)] = ties[at(word)] + 1 if strength == top[at(word)] else 1
            top[at(word)] = strength
    first, n_listed = 0, 0
    for obj in range(game.n_objects):
        last = first + int(game.lexicons.rows[at(agent), at(obj), N_LIVE])
        for place in range(first, last):
            word = buffer.items[at(place)]
            if 0 < buffer.chances[at(place)] == top[at(word)]:
                buffer.items[at(n_listed)] = pair_of(game, obj, word)
                buffer.chances[at(n_listed)] = 1 / ties[at(word)]
                n_listed += 1
        first = last
    return n_listed


@compilable
def list_nothing(game: Game, agent: int, heard: WordsHeard, buffer: Distribution) -> int:
    return 0


@compilable
def list_weights(
    game: Game, word: int, weights: Floats, buffer: Distribution, n_listed: int
) -> int:
    """Append R(o, word) = weights[o] / Σ weights where it is above 0. Returns the new length."""
    total = total_weight(weights, game.n_objects)
    if total:
        for obj in range(game.n_objects):  # with no branch to mispredict
            buffer.items[at(n_listed)] = pair_of(game, obj, word)
            buffer.chances[at(n_listed)] = weights[at(obj)] / total
            n_listed += int(weights[at(obj)] > 0)
    return n_listed


def comprehension_from_function(chances: Chances) -> Comprehension:
    @compilable
    def list_declared(game: Game, agent: int, heard: WordsHeard, buffer: Distribution) -> int:
        n_listed = 0
        for word in heard.words:
            n_listed = list_weights(
                game, int(word), chances(game, agent, int(word)), buffer, n_listed
            )
        return n_listed

    return list_declared


@cache
def comprehension_of(chances: Chances | Pattern | None) -> Comprehension:
    """A hearer's `Pattern` says that it guesses uniformly among the strongest objects."""
    if chances is None:
        return list_nothing
    return _list_strongest if isinstance(chances, Pattern) else comprehension_from_function(chances)


@compilable
def new_table(game: Game) -> Table:
    size = game.n_agents * game.n_objects
    return Table(np.zeros(game.n_agents + 1, np.int64), np.empty(size, np.int64), np.empty(size))


@compilable
def larger(table: Table, used: int) -> Table:
    size = 4 * len(table.cells)
    cells, chances = np.empty(size, np.int64), np.empty(size)
    for entry in range(used):  # assigning a slice would take seconds to compile
        cells[entry], chances[entry] = table.cells[entry], table.chances[entry]
    return Table(table.starts, cells, chances)


@compilable
def append_listed(
    table: Table, used: int, buffer: Distribution, n_listed: int, offset: int
) -> None:
    for place in range(n_listed):
        table.cells[at(used + place)] = offset + buffer.items[at(place)]
        table.chances[at(used + place)] = buffer.chances[at(place)]


@compilable
def _add_noise(game: Game, noise: float, buffer: Distribution, n_listed: int) -> int:
    """Change a hearer's R so that the sum of S x R is its accuracy under noise.

    A word arrives intact with probability 1 - ε, and as each other word with e = ε / (H - 1). So
    P(guess o | o) = Σ_w S(o, w) (1 - ε - e) R(o, w) + e Σ_w R(o, w). The last term becomes the
    cell of the extra word H, for which every speaker's S is 1.
    """
    each_other = noise / (game.n_words - 1)
    for obj in range(game.n_objects):
        buffer.items[n_listed + obj], buffer.chances[n_listed + obj] = (
            pair_of(game, obj, game.n_words),
            0,
        )
    for place in range(n_listed):
        obj = buffer.items[place] // (game.n_words + 1)
        buffer.chances[n_listed + obj] += each_other * buffer.chances[place]
        buffer.chances[place] *= 1 - noise - each_other
    return n_listed + game.n_objects


@compilable
def _slot(cells: _Cells, pair: int) -> int:
    """Where the pair's cell is in a hash table, or where it would go."""
    slots, pairs = cells.slots, cells.pairs
    slot = signed(wide_product(wide_product(at(pair), _HASH_FACTOR)[1], at(len(slots)))[0])
    while slots[at(slot)] and pairs[at(slots[at(slot)] - 1)] != pair:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@compilable
def _number_cells(game: Game, says: Table) -> _Cells:
    """Number the distinct pairs in `says.cells`, and overwrite each pair there with its number."""
    most, n_cells = min(says.starts[game.n_agents], game.n_objects * (game.n_words + 1)), 0
    slots, pairs = np.zeros(4 * most + 1, np.int64), np.empty(most, np.int64)
    cells, says = borrowed(_Cells(slots, pairs)), borrowed(says)
    for entry in range(says.starts[game.n_agents]):
        slot = _slot(cells, says.cells[entry])
        if slots[at(slot)] == 0:
            pairs[n_cells], slots[at(slot)] = says.cells[entry], n_cells + 1
            n_cells += 1
        says.cells[entry] = slots[at(slot)] - 1
    return _Cells(slots, pairs[:n_cells])


@compilable
def cell_of(cells: _Cells, pair: int) -> int:
    """NONE if nobody says it."""
    return int(cells.slots[at(_slot(cells, pair))] - 1)


@compilable
def as_listed(game: Game, heard: WordsHeard, buffer: Distribution, n_listed: int) -> int:
    return n_listed


@compilable
def _keep_said(cells: _Cells, buffer: Distribution, n_listed: int) -> int:
    """Replace pairs by their numbers, and drop those that nobody says."""
    kept = 0
    for place in range(n_listed):
        cell = cell_of(cells, buffer.items[at(place)])
        buffer.items[at(kept)], buffer.chances[at(kept)] = cell, buffer.chances[at(place)]
        kept += int(cell != NONE)
    return kept


@compilable
def _words_heard(game: Game, cells: _Cells, noise: float) -> WordsHeard:
    n_words, pairs, n_listed = game.n_words, cells.pairs, 0
    words, top, ties = (
        np.empty(n_words, np.int64),
        np.empty(n_words + 1, np.int64),
        np.empty(n_words, np.int64),
    )
    for pair in pairs:  # here `top` only marks the words that are listed
        top[pair % (n_words + 1)] = 0
    for place in range(n_words if noise else len(pairs)):
        word = place if noise else pairs[place] % (n_words + 1)
        if noise or top[word] == 0:
            words[n_listed], top[word] = word, 1
            n_listed += 1
    return WordsHeard(words[:n_listed], top, ties, cells)


@compilable
def trimmed(table: Table) -> Table:
    used = table.starts[-1]
    return Table(table.starts, table.cells[:used], table.chances[:used])


def tabulation(production: Production, comprehension: Comprehension, revalue: Revalue) -> Tabulate:
    """The function (game, noise) -> (S, R, the pair of each of their cells)."""

    # These two start at agent `first`, and return the first agent who does not fit, or P.
    # They only borrow arrays, so that no references are counted in their loops.
    @compilable
    def fill_speech(game: Game, noise: float, says: Table, buffer: Distribution, first: int) -> int:
        says, buffer = borrowed(says), borrowed(buffer)
        for agent in range(first, game.n_agents):
            used = says.starts[agent]
            for topic in range(game.n_objects):
                n_listed = production(game, agent, topic, buffer)
                if noise:
                    buffer.items[n_listed], buffer.chances[n_listed] = game.n_words, 1
                    n_listed += 1
                if used + n_listed > len(says.cells):
                    return agent
                append_listed(says, used, buffer, n_listed, pair_of(game, topic, 0))
                used += n_listed
            says.starts[agent + 1] = used
        return game.n_agents

    @compilable
    def fill_hearing(
        game: Game, noise: float, hears: Table, heard: WordsHeard, buffer: Distribution, first: int
    ) -> int:
        hears, heard, buffer = borrowed(hears), borrowed(heard), borrowed(buffer)
        for agent in range(first, game.n_agents):
            n_listed = comprehension(game, agent, heard, buffer)
            if noise:
                n_listed = _add_noise(game, noise, buffer, n_listed)
            n_listed = revalue(game, heard, buffer, n_listed)
            used, n_listed = hears.starts[agent], _keep_said(heard.cells, buffer, n_listed)
            if used + n_listed > len(hears.cells):
                return agent
            append_listed(hears, used, buffer, n_listed, 0)
            hears.starts[agent + 1] = used + n_listed
        return game.n_agents

    def tabulate(game: Game, noise: float) -> tuple[Table, Table, Int64s]:
        game = borrowed(game)
        says, buffer, done = new_table(game), new_distribution(game.n_words + 1), 0
        while True:
            done = fill_speech(game, noise, says, buffer, done)
            if done == game.n_agents:
                break
            says = larger(says, says.starts[done])
        says = trimmed(says)

        hears, done = new_table(game), 0
        heard = _words_heard(game, _number_cells(game, says), noise)
        most: Any = min(game.counters[WORDS_HELD], game.n_objects * game.n_words)
        buffer = new_distribution(most + game.n_objects * (len(heard.words) + 1))
        while True:
            done = fill_hearing(game, noise, hears, heard, buffer, done)
            if done == game.n_agents:
                break
            hears = larger(hears, hears.starts[done])
        return says, trimmed(hears), heard.cells.pairs

    return tabulate
