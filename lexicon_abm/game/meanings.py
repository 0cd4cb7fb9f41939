"""How alike objects are, what a guess earns, and what a word costs."""

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, rarely
from lexicon_abm.game.rows import check_word
from lexicon_abm.game.state import NONE, Game


@compilable
def _check_object(game: Game, obj: int) -> None:
    if game.checked and rarely(not 0 <= obj < game.n_objects):
        raise IndexError("Objects are numbered from 0 to n_objects - 1.")


@compilable
def similarity(game: Game, obj: int, other: int) -> float:
    """How alike two objects are, from 0 to 1, by the settings `space` or `similarity`.

    Without those, an object is like itself alone.

    Args:
        game: The game being played.
        obj: The object whose row of the table it is.
        other: The object of the column.
    """
    _check_object(game, obj)
    _check_object(game, other)
    table = game.meanings.similarity
    return float(table[at(obj), at(other)]) if len(table) else 1.0 * (obj == other)


@compilable
def utility(game: Game, topic: int, guess: int) -> float:
    """The reward that a guess would earn, by the setting `utility`.

    Args:
        game: The game being played.
        topic: The object that was meant.
        guess: The object that is chosen, or `NONE`, which earns 0.
    """
    _check_object(game, topic)
    table = game.meanings.utility
    if game.situated and len(table) and guess != NONE:
        _check_object(game, guess)
        return float(table[at(topic), at(guess)])
    return 1.0 * (guess == topic)


@compilable
def word_cost(game: Game, word: int) -> float:
    """What it costs to say the word, by the setting `word_costs`; 0 without it.

    Args:
        game: The game being played.
        word: The word's index.
    """
    check_word(game, word)
    costs = game.meanings.word_costs
    return float(costs[at(word)]) if len(costs) else 0.0
