"""Turning a hearer's R into V, so that (1 / N) Σ S · V is a pair's expected payoff.

V(o, w) = N · need(o) · (Σ_g R(g, w) · utility(o, g) - cost(w))
"""

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm.game.speech import Distribution
from lexicon_abm.game.state import NONE, Game, Meanings
from lexicon_abm.measures.tabulating import WordsHeard, cell_of, pair_of


def is_accuracy(meanings: Meanings) -> bool:
    """Whether V is R."""
    return not (len(meanings.need) or len(meanings.utility) or len(meanings.word_costs))


@compilable
def _by_utility(game: Game, heard: WordsHeard, buffer: Distribution, n_listed: int) -> int:
    """The sum in brackets. It visits only the words that the hearer knows, or that have a cost."""
    utility, costs, width = game.meanings.utility, game.meanings.word_costs, game.n_words + 1
    words, n_words = np.empty(n_listed + len(costs), np.int64), len(costs)
    for place in range(n_listed):  # `top` now holds each word's place in `words`
        heard.top[at(buffer.items[place] % width)] = NONE
    for word in range(len(costs)):
        heard.top[word] = words[word] = word
    for place in range(n_listed):
        word = buffer.items[place] % width
        if heard.top[at(word)] == NONE:
            heard.top[at(word)], words[at(n_words)] = n_words, word
            n_words += 1
    values = np.zeros((n_words, game.n_objects))
    for place in range(n_listed):
        guess, chance = at(buffer.items[place] // width), buffer.chances[place]
        own = values[at(heard.top[at(buffer.items[place] % width)])]
        if len(utility) == 0:
            own[guess] += chance
        for topic in range(len(utility)):
            own[topic] += chance * utility[topic, guess]
    n_listed = 0
    for place in range(n_words):
        for topic in range(game.n_objects):
            pair = pair_of(game, topic, words[place])
            if cell_of(heard.cells, pair) != NONE:
                cost = costs[place] if place < len(costs) else 0.0
                buffer.items[n_listed], buffer.chances[n_listed] = pair, values[place, topic] - cost
                n_listed += 1
    return n_listed


@compilable
def by_need(game: Game, heard: WordsHeard, buffer: Distribution, n_listed: int) -> int:
    need = game.meanings.need
    for place in range(n_listed if len(need) else 0):
        topic = buffer.items[place] // (game.n_words + 1)
        buffer.chances[place] *= game.n_objects * need[at(topic)]
    return n_listed


@compilable
def as_payoffs(game: Game, heard: WordsHeard, buffer: Distribution, n_listed: int) -> int:
    if len(game.meanings.utility) or len(game.meanings.word_costs):
        n_listed = _by_utility(game, heard, buffer, n_listed)
    return by_need(game, heard, buffer, n_listed)
