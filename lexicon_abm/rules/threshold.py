"""The threshold rule (Guilbeault, Caplan and Yang), in its variant with a plain buffer.

An agent remembers the last M words that it heard, as under best response. It says a word that fills
at least M - M / ln M places, and otherwise that of a random place.

Up to M = 5 that threshold is below 2, so a word that is commoner than another always passes it, and
the rule is best response. A fit therefore searches from M = 6.
"""

import math
from dataclasses import replace

import numpy as np

from lexicon_abm.rulekit import (
    Floats,
    Game,
    compilable,
    count,
    live_word,
    n_live,
    parameter,
    speak_by,
)
from lexicon_abm.rules import BEST_RESPONSE


@compilable
def to_say(game: Game, speaker: int, topic: int) -> Floats:
    size, weights, top = game.options.memory, np.zeros(game.n_words), 0
    for place in range(n_live(game, speaker, topic)):
        word = live_word(game, speaker, topic, place)
        weights[word] = count(game, speaker, topic, word)
        top = max(top, count(game, speaker, topic, word))
    if top >= size - size / math.log(size):
        # In a memory of under six, several words may pass. The commonest is then said.
        for place in range(n_live(game, speaker, topic)):
            word = live_word(game, speaker, topic, place)
            weights[word] = weights[word] == top
    return weights


THRESHOLD = replace(
    BEST_RESPONSE,
    name="threshold",
    speak=speak_by(to_say),
    options={"memory": parameter(12, 2, 10_000, fit=(6, 40))},
)
