"""A speaker who avoids the words that its other objects own.

A bias against homonyms is an old idea (Oliphant and Batali 1997). This one needs no feedback.
"""

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Floats
from lexicon_abm.game.by_counts import strongest_or_any_word
from lexicon_abm.game.chances import with_chances
from lexicon_abm.game.layout import count_in, word_at
from lexicon_abm.game.rows import row_of
from lexicon_abm.game.state import MAX_COUNT, N_LIVE, NEXT_OWNED, NONE, STRONGEST, Game
from lexicon_abm.game.stream import below


@compilable
def _is_owned(game: Game, speaker: int, topic: int, word: int, strength: int) -> bool:
    """Whether it is another object's strongest word, with a count of at least `strength`."""
    obj = int(game.lexicons.first_owned[at(speaker), at(word)])
    while obj != NONE:
        row = game.lexicons.rows[at(speaker), at(obj)]
        if count_in(game, row, word) >= strength and obj != topic:
            return True
        obj = int(row[NEXT_OWNED])
    return False


@compilable
def _strongest_free(game: Game, speaker: int, topic: int) -> Floats:
    """1 for each word that `exclusive_word` may say, and else 0."""
    row, strengths = row_of(game, speaker, topic), np.zeros(game.n_words)
    for place in range(row[N_LIVE]):
        word = word_at(game, row, place)
        strength = count_in(game, row, word)
        is_free = not _is_owned(game, speaker, topic, word, strength)
        strengths[word] = strength + is_free * MAX_COUNT  # any free word beats all that are owned
    top = strengths.max()
    for word in range(game.n_words):
        strengths[word] = strengths[word] == top
    return strengths


@with_chances(_strongest_free, tracks_owners=True)
def exclusive_word(game: Game, speaker: int, topic: int) -> int:
    """The strongest live word that no other object owns, or the strongest if all are owned.

    An object owns its single strongest word, if its count for it is at least the topic's.

    Args:
        game: The game being played.
        speaker: The speaker's index.
        topic: The object to name.
    """
    row = row_of(game, speaker, topic)
    if game.checked and not game.lexicons.first_owned.size:
        raise ValueError("Declare a speaker that calls exclusive_word with tracks_owners=True.")
    strongest = int(row[STRONGEST])
    if strongest != NONE and (
        row[N_LIVE] == 1
        or not _is_owned(game, speaker, topic, strongest, count_in(game, row, strongest))
    ):
        return strongest
    chosen, top, ties = NONE, 0, 0
    for place in range(row[N_LIVE]):
        word = word_at(game, row, place)
        strength = count_in(game, row, word)
        if strength >= top and not _is_owned(game, speaker, topic, word, strength):
            ties = ties + 1 if strength == top else 1
            top = strength
            if ties == 1 or below(game.stream, ties) == 0:
                chosen = word
    return chosen if chosen != NONE else strongest_or_any_word(game, speaker, topic)
