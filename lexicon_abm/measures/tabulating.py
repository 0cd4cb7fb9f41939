"""Filling the tables S and R of `behaviour.py` from every agent's chances.

A `Comprehension` function is for a hearer what a `Production` is for a speaker: it lists P(object |
word) for the words that can be heard. A *pair* is an object and a word as one number. Each function
here also runs as plain Python.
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
    """The pairs that somebody says, and a hash table of their places, counted from 1."""

    slots: Int64s
    pairs: Int64s


class WordsHeard(NamedTuple):
    """The words that can be heard; working space with a cell for each word; and the said pairs."""

    words: Int64s
    top: Int64s
    ties: Int64s
    cells: _Cells


Comprehension = Callable[[Game, int, WordsHeard, Distribution], int]
Tabulate = Callable[[Game, float], tuple[Table, Table, Int64s]]


@compilable
def pair_of(game: Game, obj: int, word: int) -> int:
    """One number for both. The word `n_words` stands for whichever is heard by mistake."""
    return obj * (game.n_words + 1) + word


@compilable
def _strength(game: Game, row: Int32s, place: int) -> int:
    """A settled row counts as if it had frozen on its strongest word."""
    if game.counters[SETTLED]:
        return int(word_at(game, row, place) == row[STRONGEST])
    return count_at(game, row, place)


@compilable
def _list_strongest(game: Game, agent: int, heard: WordsHeard, space: Distribution) -> int:
    """R(o, w) = 1 / k for the k objects with the highest count for w. It visits only live words."""
    top, ties, found = heard.top, heard.ties, 0
    for obj in range(game.n_objects):
        row = game.lexicons.rows[at(agent), at(obj)]
        for place in range(row[N_LIVE]):
            word = word_at(game, row, place)
            top[at(word)] = 0
            space.items[at(found)], space.chances[at(found)] = word, _strength(game, row, place)
            found += 1
    for place in range(found):
        word, strength = space.items[at(place)], int(space.chances[at(place)])
        if strength >= top[at(word)]:
            ties[at(word)] = ties[at(word)] + 1 if strength == top[at(word)] else 1
            top[at(word)] = strength
    first, found = 0, 0
    for obj in range(game.n_objects):
        last = first + int(game.lexicons.rows[at(agent), at(obj), N_LIVE])
        for place in range(first, last):
            word = space.items[at(place)]
            if 0 < space.chances[at(place)] == top[at(word)]:
                space.items[at(found)] = pair_of(game, obj, word)
                space.chances[at(found)] = 1 / ties[at(word)]
                found += 1
        first = last
    return found


@compilable
def list_nothing(game: Game, agent: int, heard: WordsHeard, space: Distribution) -> int:
    return 0


@compilable
def list_weights(game: Game, word: int, weights: Floats, space: Distribution, found: int) -> int:
    """Add a hearer's weights for one word to those that were found."""
    total = total_weight(weights, game.n_objects)
    if total:
        for obj in range(game.n_objects):  # with no branch to mispredict
            space.items[at(found)] = pair_of(game, obj, word)
            space.chances[at(found)] = weights[at(obj)] / total
            found += int(weights[at(obj)] > 0)
    return found


def comprehension_by(chances: Chances) -> Comprehension:
    @compilable
    def list_declared(game: Game, agent: int, heard: WordsHeard, space: Distribution) -> int:
        found = 0
        for word in heard.words:
            found = list_weights(game, int(word), chances(game, agent, int(word)), space, found)
        return found

    return list_declared


@cache
def comprehension_of(chances: Chances | Pattern | None) -> Comprehension:
    if chances is None:
        return list_nothing
    return _list_strongest if isinstance(chances, Pattern) else comprehension_by(chances)


@compilable
def _new_table(game: Game) -> Table:
    size = game.n_agents * game.n_objects
    return Table(np.zeros(game.n_agents + 1, np.int64), np.empty(size, np.int64), np.empty(size))


@compilable
def _larger(table: Table, used: int) -> Table:
    size = 4 * len(table.cells)
    cells, chances = np.empty(size, np.int64), np.empty(size)
    for entry in range(used):  # assigning a slice would take seconds to compile
        cells[entry], chances[entry] = table.cells[entry], table.chances[entry]
    return Table(table.starts, cells, chances)


@compilable
def _append(table: Table, used: int, space: Distribution, found: int, offset: int) -> None:
    for place in range(found):
        table.cells[at(used + place)] = offset + space.items[at(place)]
        table.chances[at(used + place)] = space.chances[at(place)]


@compilable
def _add_noise(game: Game, noise: float, space: Distribution, found: int) -> int:
    """Change a hearer's R so that the sum of S x R is its accuracy under noise.

    A word arrives intact with probability 1 - ε, and as each other word with e = ε / (H - 1). So
    P(guess o | o) = Σ_w S(o, w) (1 - ε - e) R(o, w) + e Σ_w R(o, w). The last term becomes the
    cell of the extra word H, for which every speaker's S is 1.
    """
    each_other = noise / (game.n_words - 1)
    for obj in range(game.n_objects):
        space.items[found + obj], space.chances[found + obj] = pair_of(game, obj, game.n_words), 0
    for place in range(found):
        obj = space.items[place] // (game.n_words + 1)
        space.chances[found + obj] += each_other * space.chances[place]
        space.chances[place] *= 1 - noise - each_other
    return found + game.n_objects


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
    """Number the pairs that somebody says, which may be few of very many, and put those in S."""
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
def _keep_said(cells: _Cells, space: Distribution, found: int) -> int:
    """Replace pairs by their numbers, and drop those that nobody says."""
    kept = 0
    for place in range(found):
        cell = cells.slots[at(_slot(cells, space.items[at(place)]))] - 1
        space.items[at(kept)], space.chances[at(kept)] = cell, space.chances[at(place)]
        kept += int(cell != NONE)
    return kept


@compilable
def _words_heard(game: Game, cells: _Cells, noise: float) -> WordsHeard:
    n_words, pairs, found = game.n_words, cells.pairs, 0
    words, top, ties = (
        np.empty(n_words, np.int64),
        np.empty(n_words + 1, np.int64),
        np.empty(n_words, np.int64),
    )
    for pair in pairs:
        top[pair % (n_words + 1)] = 0
    for place in range(n_words if noise else len(pairs)):
        word = place if noise else pairs[place] % (n_words + 1)
        if noise or top[word] == 0:
            words[found], top[word] = word, 1
            found += 1
    return WordsHeard(words[:found], top, ties, cells)


@compilable
def _trimmed(table: Table) -> Table:
    used = table.starts[-1]
    return Table(table.starts, table.cells[:used], table.chances[:used])


def tabulation(production: Production, comprehension: Comprehension) -> Tabulate:
    """The function (game, noise) -> (S, R, the pair of each of their cells)."""

    # The first two go on from an agent, and return the first for whom their table has no room.
    # They only borrow arrays, so that no references are counted in their loops.
    @compilable
    def fill_speech(game: Game, noise: float, says: Table, space: Distribution, first: int) -> int:
        says, space = borrowed(says), borrowed(space)
        for agent in range(first, game.n_agents):
            used = says.starts[agent]
            for topic in range(game.n_objects):
                found = production(game, agent, topic, space)
                if noise:
                    space.items[found], space.chances[found] = game.n_words, 1
                    found += 1
                if used + found > len(says.cells):
                    return agent
                _append(says, used, space, found, pair_of(game, topic, 0))
                used += found
            says.starts[agent + 1] = used
        return game.n_agents

    @compilable
    def fill_hearing(
        game: Game, noise: float, hears: Table, heard: WordsHeard, space: Distribution, first: int
    ) -> int:
        hears, heard, space = borrowed(hears), borrowed(heard), borrowed(space)
        for agent in range(first, game.n_agents):
            found = comprehension(game, agent, heard, space)
            if noise:
                found = _add_noise(game, noise, space, found)
            used, found = hears.starts[agent], _keep_said(heard.cells, space, found)
            if used + found > len(hears.cells):
                return agent
            _append(hears, used, space, found, 0)
            hears.starts[agent + 1] = used + found
        return game.n_agents

    def tabulate(game: Game, noise: float) -> tuple[Table, Table, Int64s]:
        game = borrowed(game)
        says, space, done = _new_table(game), new_distribution(game.n_words + 1), 0
        while True:
            done = fill_speech(game, noise, says, space, done)
            if done == game.n_agents:
                break
            says = _larger(says, says.starts[done])
        says = _trimmed(says)

        hears, heard, done = (
            _new_table(game),
            _words_heard(game, _number_cells(game, says), noise),
            0,
        )
        most: Any = min(game.counters[WORDS_HELD], game.n_objects * game.n_words)
        space = new_distribution(most + game.n_objects * (len(heard.words) + 1))
        while True:
            done = fill_hearing(game, noise, hears, heard, space, done)
            if done == game.n_agents:
                break
            hears = _larger(hears, hears.starts[done])
        return says, _trimmed(hears), heard.cells.pairs

    return tabulate
