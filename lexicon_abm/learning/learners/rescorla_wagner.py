"""Rescorla and Wagner (1972), with objects as cues to words (Ramscar et al. 2010)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner


class _Memory(NamedTuple):
    weights: Floats
    """Object x word."""
    errors: Floats
    rate: float


@compilable
def _update(memory: _Memory, words: Int64s, cues: Int64s) -> None:
    weights, errors, rate = memory
    errors[:] = 0.0
    for word in words:
        errors[word] = 1.0
    for cue in cues:
        for word in range(len(errors)):
            errors[word] -= weights[cue, word]
    for cue in cues:
        step = min(rate, 1 / len(cues))
        for word in range(len(errors)):
            weights[cue, word] += step * errors[word]


@compilable
def _score(memory: _Memory, word: int, obj: int) -> float:
    return float(memory.weights[obj, word])


@dataclass(frozen=True)
class RescorlaWagner(CompiledLearner):
    """Error-driven learning (Rescorla and Wagner 1972), applied as by Ramscar et al. (2010).

    The n objects in view are cues, and words are outcomes. For every word w and each cue o:

        V(o, w) += min(rate, 1 / n) (said(w) - sum over the cues c of V(c, w))

    said(w) is 1 if the word is in the utterance, however often, and otherwise 0. The scores are V.

    Attributes:
        rate: The learning rate. It is capped at 1 / n, since the weights could otherwise diverge.
        sharpness: The inverse temperature of its choice at test, which is softmax(sharpness x V).
    """

    rate: float = parameter(0.05, 0, 1, fit=(0.001, 0.5))
    sharpness: float = parameter(10.0, 0, 10**9, fit=(0.1, 1000))

    kernel = _update
    score_kernel = _score
    is_random = False

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        n_words = len(corpus.words)
        return _Memory(np.zeros((len(corpus.objects), n_words)), np.zeros(n_words), self.rate)

    def recall(self, memory: _Memory) -> Floats:
        return memory.weights.T

    def choose(self, scores: Floats) -> Floats:
        return np.asarray(softmax(self.sharpness * scores, axis=1))
