"""Tables like S and R of `behaviour.py` for given contexts, whose product is the rate of success.

A cell is a context, the topic's place in it and a word. S is weighed by how often that context and
topic come. Each speaker also says the extra word H for certain, and there a hearer's R is its
chance with a word that it has never met. Its other cells hold the difference from that.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, borrowed
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.by_counts import strongest_object
from lexicon_abm.game.chances import Chances, Chooser, Pattern, total_weight
from lexicon_abm.game.contexts import listed_objects
from lexicon_abm.game.layout import count_in, word_at
from lexicon_abm.game.rows import first_unused_word
from lexicon_abm.game.situation import clear_context, set_context
from lexicon_abm.game.speech import Distribution, Production, new_distribution
from lexicon_abm.game.state import N_LIVE, SETTLED, STRONGEST, Game
from lexicon_abm.measures.behaviour import Table
from lexicon_abm.measures.pairwise import Tables
from lexicon_abm.measures.tabulating import append_listed, larger, new_table, pair_of, trimmed

Guesses = Callable[[Game, int, Int64s, Distribution], int]
"""(game, hearer, context, buffer) -> how many cells it has listed. The first C are those of H."""


class Contexts(NamedTuple):
    objects: Int64s  # context x place, padded with NONE
    shares: Floats  # likewise: the share of all episodes that have this context and topic


@compilable
def _list_cell(
    game: Game, buffer: Distribution, n: int, place: int, word: int, chance: float
) -> int:
    buffer.items[at(n)], buffer.chances[at(n)] = pair_of(game, place, word), chance
    return n + 1


@compilable
def _list_unknown_word(game: Game, context: Int64s, buffer: Distribution, chance: float) -> int:
    for place in range(len(context)):
        _list_cell(game, buffer, place, place, game.n_words, chance)
    return len(context)


@compilable
def _strength(game: Game, agent: int, obj: int, word: int) -> int:
    """A settled row counts as if it had frozen on its strongest word."""
    row = game.lexicons.rows[at(agent), at(obj)]
    return int(word == row[STRONGEST]) if game.counters[SETTLED] else count_in(game, row, word)


@compilable
def _list_strongest(
    game: Game, agent: int, context: Int64s, buffer: Distribution, by_luck: float
) -> int:
    n_listed = _list_unknown_word(game, context, buffer, by_luck)
    for first in range(len(context)):
        row = game.lexicons.rows[at(agent), at(context[first])]
        for live in range(row[N_LIVE]):
            word, top, ties, earliest = word_at(game, row, live), 0, 0, len(context)
            for place in range(len(context)):
                strength = _strength(game, agent, context[place], word)
                if strength > top:
                    top, ties, earliest = strength, 0, place
                ties += strength == top
            for place in range(len(context) if earliest == first else 0):  # each word once
                chance = (_strength(game, agent, context[place], word) == top) / ties
                n_listed = _list_cell(game, buffer, n_listed, place, word, chance - by_luck)
    return n_listed


@compilable
def _strongest_or_any(game: Game, agent: int, context: Int64s, buffer: Distribution) -> int:
    return _list_strongest(game, agent, context, buffer, 1 / len(context))


@compilable
def _strongest_or_none(game: Game, agent: int, context: Int64s, buffer: Distribution) -> int:
    return _list_strongest(game, agent, context, buffer, 0.0)


def guesses_by(chances: Chances) -> Guesses:
    """In proportion to the weights of the objects in view, and none if they have none."""

    @compilable
    def list_guesses(game: Game, agent: int, context: Int64s, buffer: Distribution) -> int:
        n_listed = _list_unknown_word(game, context, buffer, 0.0)
        for word in range(game.n_words):
            weights, total = chances(game, agent, word), 0.0
            total_weight(weights, game.n_objects)
            for obj in context:
                total += weights[at(obj)]
            for place in range(len(context) if total else 0):
                chance = weights[at(context[place])] / total
                n_listed = _list_cell(game, buffer, n_listed, place, word, chance)
        return n_listed

    return list_guesses


@cache
def guesses_of(hearer: Chooser) -> Guesses:
    if callable(hearer.chances):
        return guesses_by(hearer.chances)
    guesses_blindly = hearer.chances is Pattern.STRONGEST and hearer.given is strongest_object.given
    return _strongest_or_any if guesses_blindly else _strongest_or_none


@compilable
def _add_noise(game: Game, buffer: Distribution, n_in_view: int, n_listed: int) -> None:
    """As in `tabulating.py`."""
    each_other = game.config.noise / (game.n_words - 1)
    for entry in range(n_in_view, n_listed):
        place = buffer.items[entry] // (game.n_words + 1)
        buffer.chances[place] += each_other * buffer.chances[entry]
        buffer.chances[entry] *= 1 - game.config.noise - each_other


@compilable
def _list_inventions(game: Game, buffer: Distribution) -> int:
    """The words that a speaker may make up next, as `invent` draws them."""
    found = 0
    for word in range(first_unused_word(game), game.n_words):
        if not game.lexicons.ever_held[word]:
            buffer.items[found] = word
            found += 1
            if not game.config.words_are_strings:
                break
    for place in range(found):
        buffer.chances[place] = 1 / found
    return found


@compilable
def _appended(table: Table, agent: int, buffer: Distribution, n_listed: int, offset: int) -> Table:
    used = table.starts[agent + 1]
    while used + n_listed > len(table.cells):
        table = larger(table, used)
    append_listed(table, used, buffer, n_listed, offset)
    table.starts[agent + 1] = used + n_listed
    return table


def tabulation_in_contexts(production: Production, guesses: Guesses) -> Tables:
    def tabulate_contexts(game: Game, contexts: Contexts) -> tuple[Table, Table, Int64s]:
        game, says, hears = borrowed(game), new_table(game), new_table(game)
        cells_a_context = contexts.objects.shape[1] * (game.n_words + 1)
        buffer = new_distribution(cells_a_context)
        for agent in range(game.n_agents):
            says.starts[agent + 1], hears.starts[agent + 1] = (
                says.starts[agent],
                hears.starts[agent],
            )
            for row in range(len(contexts.objects)):
                context, offset = listed_objects(contexts.objects[row]), row * cells_a_context
                set_context(game, context)
                for place in range(len(context)):
                    found = production(game, agent, int(context[place]), buffer)
                    found = found if found else _list_inventions(game, buffer)
                    found = _list_cell(game, buffer, found, 0, game.n_words, 1.0)
                    for entry in range(found):
                        buffer.chances[entry] *= contexts.shares[row, place]
                    says = _appended(says, agent, buffer, found, offset + pair_of(game, place, 0))
                found = guesses(game, agent, context, buffer)
                if game.config.noise:
                    _add_noise(game, buffer, len(context), found)
                hears = _appended(hears, agent, buffer, found, offset)
        clear_context(game)
        return trimmed(says), trimmed(hears), np.arange(len(contexts.objects) * cells_a_context)

    return tabulate_contexts
