"""The integrated model of Yurovsky and Frank (2015)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.choices.arrays import NONE, Row
from lexicon_abm.learning.choices.compiled import Follower, parameter_values
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner

_SIGMA, _LAMBDA, _GAMMA, _LAPSE = range(4)  # in the order of the fields


class _Memory(NamedTuple):
    parameters: Floats
    strengths: Floats  # word x object, as they were when the word was last trained
    last_trained: Int64s  # for each word, a trial from 1; 0 if never
    trial: Int64s


@compilable
def _begin(parameters: Floats, n_words: int, n_objects: int, stream: Int64s) -> _Memory:
    strengths = np.zeros((n_words, n_objects))
    return _Memory(parameters, strengths, np.zeros(n_words, np.int64), np.zeros(1, np.int64))


@compilable
def _fading(memory: _Memory, word: int) -> float:
    return float(max(memory.trial[0] - memory.last_trained[word], 1) ** -memory.parameters[_LAMBDA])


@compilable
def _predict(memory: _Memory, word: int, objects: Int64s, chances: Floats) -> None:
    fading, total, lapse = _fading(memory, word), 0.0, memory.parameters[_LAPSE]
    for place in range(len(objects)):
        chances[place] = fading * memory.strengths[word, objects[place]]
        total += chances[place]
    for place in range(len(objects)):
        attending = chances[place] / max(total, 1.0) + max(1 - total, 0.0) / len(objects)
        chances[place] = (1 - lapse) * attending + lapse / len(objects)


@compilable
def _learn(memory: _Memory, word: int, objects: Int64s, chosen: int, chances: Floats) -> None:
    sigma, n, fading = memory.parameters[_SIGMA], len(objects), _fading(memory, word)
    for obj in range(memory.strengths.shape[1] if memory.last_trained[word] else 0):
        memory.strengths[word, obj] *= fading
    for place in range(n):
        guessed = chances[place] if chosen == NONE else 1.0 * (place == chosen)
        share = sigma * guessed + (1 - sigma) * (1 - guessed) / (n - 1) if n > 1 else 1.0
        memory.strengths[word, objects[place]] += memory.parameters[_GAMMA] * share
    memory.last_trained[word] = memory.trial[0]


@compilable
def _step(memory: _Memory, row: Row, chances: Floats) -> None:
    memory = borrowed(memory)
    memory.trial[0] += not row.continues
    for word in row.words:
        if row.asked in (NONE, word):
            _predict(memory, word, row.objects, chances)
            if not row.is_test:
                _learn(memory, word, row.objects, row.chosen, chances)


@compilable
def _update(memory: _Memory, words: Int64s, objects: Int64s) -> None:
    _step(memory, Row(words, objects, NONE, NONE, False, False), np.empty(len(objects)))


@dataclass(frozen=True)
class YurovskyFrank(CompiledLearner):
    """A guess gets a share of a word's strength, and others the rest (Yurovsky and Frank 2015).

    A training trial with n objects adds `gamma * sigma` to the strength of the word's guess, and
    `gamma * (1 - sigma) / (n - 1)` to each other. After a lag of so many trials, strengths have
    fallen by the factor `lag ** -lambda_`. Each object on display is recalled with its strength as
    the probability, and what is left is a uniform guess.

    They define this for a word's first two trials, and the rest is our extension: strengths add up,
    each lag runs from the word's last training, and strengths that sum to over 1 are scaled. A
    guess that is not known is spread over the objects by their chances. Tests teach nothing.

    Attributes:
        sigma: The guess's share.
        lambda_: The exponent of forgetting.
        gamma: The strength of one trial.
        lapse: The share of random choices, which we have added.
    """

    sigma: float = parameter(0.567, 0, 1, fit=True)
    lambda_: float = parameter(0.168, 0, 10, fit=(0, 2))
    gamma: float = parameter(1.62, 0, 10**6, fit=(0, 5))
    lapse: float = parameter(0.0, 0, 1, fit=True)

    kernel = _update
    follower = Follower(_begin, _step)
    is_random = False

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        sizes = len(corpus.words), len(corpus.objects)
        return _begin(parameter_values(self), *sizes, np.zeros(0, np.int64))

    def recall(self, memory: _Memory) -> Floats:
        lags = (1.0 + memory.trial[0] - memory.last_trained)[:, None]
        return np.asarray(memory.strengths * lags**-self.lambda_)

    def choose(self, scores: Floats) -> Floats:
        total, n = scores.sum(axis=1, keepdims=True), scores.shape[1]
        attending = scores / np.maximum(total, 1) + np.maximum(1 - total, 0) / n
        return np.asarray((1 - self.lapse) * attending + self.lapse / n)
