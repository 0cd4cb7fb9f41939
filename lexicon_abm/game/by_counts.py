"""The basic speakers and hearers, who go by their counts: the strongest, or any that is live."""

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import choose, out_of_line, rarely
from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm.game.chances import Pattern, with_chances
from lexicon_abm.game.layout import count_at, word_at
from lexicon_abm.game.rows import count, row_of
from lexicon_abm.game.state import N_LIVE, NONE, STRONGEST, Game
from lexicon_abm.game.stream import below


@with_chances(Pattern.LIVE)
def random_live_word(game: Game, agent: int, obj: int) -> int:
    """A uniform draw from the words whose count for the object is above zero.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
    """
    row = row_of(game, agent, obj)
    if game.checked and rarely(row[N_LIVE] == 0):
        raise IndexError("The row has no live word.")
    return word_at(game, row, below(game.stream, int(row[N_LIVE])))


@with_chances(Pattern.STRONGEST)
def strongest_word(game: Game, agent: int, obj: int) -> int:
    """The word with the highest count for the object. Ties are drawn uniformly.

    Args:
        game: The game being played.
        agent: The agent's index.
        obj: The object's index.
    """
    row = row_of(game, agent, obj)
    if not rarely(row[STRONGEST] == NONE):
        return int(row[STRONGEST])
    return _draw_among_tied(game, row)


@with_chances(Pattern.STRONGEST)
def strongest_or_any_word(game: Game, agent: int, obj: int) -> int:
    word = strongest_word(game, agent, obj)
    return below(game.stream, game.n_words) if rarely(word == NONE) else word


@compilable
def _draw_among_tied(game: Game, row: Int32s) -> int:
    out_of_line()
    strongest, top, ties = NONE, 0, 0
    for place in range(row[N_LIVE]):
        strength = count_at(game, row, place)
        if strength > top:
            strongest, top, ties = word_at(game, row, place), strength, 1
        elif strength == top:
            ties += 1
            if below(game.stream, ties) == 0:
                strongest = word_at(game, row, place)
    return strongest


@compilable
def _strongest_in_view(game: Game, agent: int, word: int, context: Int64s) -> tuple[int, int]:
    """The object with the highest count for the word, and that count."""
    # Contexts come in random order, so the first of several tied objects is a uniform draw.
    strongest = int(context[0]) if game.checked or game.n_objects > 1 else 0
    top = count(game, agent, strongest, word)
    for place in range(1, len(context)):
        obj = int(context[place])
        strength = count(game, agent, obj, word)
        strongest = choose(strength > top, obj, strongest)
        top = max(top, strength)
    return strongest, top


@with_chances(Pattern.STRONGEST)
def strongest_object(game: Game, agent: int, word: int, context: Int64s) -> int:
    """The object in view with the highest count for the word. Ties are drawn uniformly.

    Args:
        game: The game being played.
        agent: The hearer's index.
        word: The word heard.
        context: The objects in view.
    """
    return _strongest_in_view(game, agent, word, context)[0]


@compilable
def _even_weights(game: Game, agent: int, word: int) -> Floats:
    return np.ones(game.n_objects)


any_object = with_chances(_even_weights)(strongest_object)
"""What `strongest_object` comes to for a hearer who keeps no counts: a uniform guess."""


@with_chances(Pattern.STRONGEST)
def known_object(game: Game, agent: int, word: int, context: Int64s) -> int:
    """As `strongest_object`, but `NONE` if the word's count is zero for every object in view.

    Args:
        game: The game being played.
        agent: The hearer's index.
        word: The word heard.
        context: The objects in view.
    """
    guess, strength = _strongest_in_view(game, agent, word, context)
    return choose(strength > 0, guess, NONE)
