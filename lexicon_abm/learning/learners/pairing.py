"""Our model of people: on each trial, words and objects are paired off one to one."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner

_ROUNDS = 5
_NEVER = -2  # not -1, which would be the trial before the first
_TRIALS, _WORDS, _OBJECTS = range(3)


class _Memory(NamedTuple):
    evidence: Floats
    log_excess: Floats
    """For each object, the log of the sum over words of exp(evidence) - 1.

    That sum plus the number of words met is the denominator of P(word | object).
    """
    word_last_met: Int64s
    object_last_met: Int64s
    n_met: Int64s
    """The numbers of `_TRIALS`, `_WORDS` and `_OBJECTS` so far."""
    parameters: tuple[float, float, float, float]


@compilable
def _soft_matching(log_weights: Floats) -> Floats:
    """Sinkhorn scaling of exp(log_weights), towards row sums of 1 and column sums of at most 1."""
    n_words, n_objects = log_weights.shape
    pairing = np.empty((n_words, n_objects))
    for row in range(n_words):
        best = log_weights[row].max()
        for column in range(n_objects):
            pairing[row, column] = math.exp(log_weights[row, column] - best)
    for _ in range(_ROUNDS):
        for row in range(n_words):
            _divide(pairing[row], pairing[row].sum())
        for column in range(n_objects):
            _divide(pairing[:, column], max(pairing[:, column].sum(), 1.0))
    return pairing


@compilable
def _divide(values: Floats, total: float) -> None:
    for place in range(len(values)):
        values[place] /= total


@compilable
def _update(memory: _Memory, words: Int64s, objects: Int64s) -> None:
    evidence, log_excess, word_last_met, object_last_met, n_met, parameters = memory
    rate, load, caution, contiguity = parameters
    for word in words:
        n_met[_WORDS] += word_last_met[word] == _NEVER
    for obj in objects:
        n_met[_OBJECTS] += object_last_met[obj] == _NEVER
    if len(words) and len(objects):
        log_weights = np.empty((len(words), len(objects)))
        for column, obj in enumerate(objects):
            log_total = np.logaddexp(math.log(n_met[_WORDS]), log_excess[obj])
            for row, word in enumerate(words):
                again = word_last_met[word] == object_last_met[obj] == n_met[_TRIALS] - 1
                log_weights[row, column] = evidence[word, obj] - log_total + again * contiguity
        pairing = _soft_matching(log_weights)
        largest_gain = rate / n_met[_OBJECTS] ** load
        for row, word in enumerate(words):
            for column, obj in enumerate(objects):
                gain = largest_gain * pairing[row, column] ** caution
                evidence[word, obj] += gain
                log_growth = evidence[word, obj] + np.log(-math.expm1(-gain))
                log_excess[obj] = np.logaddexp(log_excess[obj], log_growth)
    for word in words:
        word_last_met[word] = n_met[_TRIALS]
    for obj in objects:
        object_last_met[obj] = n_met[_TRIALS]
    n_met[_TRIALS] += 1


@compilable
def _score(memory: _Memory, word: int, obj: int) -> float:
    log_total = np.logaddexp(math.log(max(memory.n_met[_WORDS], 1)), memory.log_excess[obj])
    return float(memory.evidence[word, obj] - log_total)


@dataclass(frozen=True)
class Pairing(CompiledLearner):
    """Our model of people: on each trial, words and objects are paired off softly, one to one.

    It keeps evidence E(w, o), at first 0. P(w | o) is the softmax of E(., o) over the words met so
    far, so an object that has a name resists another. For the words and objects of a trial:

        a(w, o) = P(w | o), times exp(contiguity) if both were also on the trial before
        five times: scale each word's a to sum to 1, then each object's to sum to at most 1
        E(w, o) += rate a(w, o) ** caution / (number of objects met) ** load

    Scores are log P(w | o). At test it guesses, or else chooses among the objects offered in
    proportion to P(w | o). The defaults are its fit to the data set `xsl`, and no parameter belongs
    to a single condition.

    Attributes:
        rate: The evidence that a certain pairing (a = 1) adds, when only one object has been met.
        load: How fast learning slows as more objects are met.
        caution: How strongly uncertain pairings are discounted.
        contiguity: What a pair gains in log odds, if both were also on the trial before.
        guessing: The share of test trials on which it picks at random.
    """

    rate: float = parameter(4.3, 0, 10**6, fit=(0.1, 100))
    load: float = parameter(0.46, 0, 10, fit=(0, 2))
    caution: float = parameter(1.26, 0.01, 100, fit=(0.5, 4))
    contiguity: float = parameter(0.9, 0, 100, fit=(0, 5))
    guessing: float = parameter(0.23, 0, 1, fit=True)

    kernel = _update
    score_kernel = _score
    is_random = False

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        n_words, n_objects = len(corpus.words), len(corpus.objects)
        return _Memory(
            np.zeros((n_words, n_objects)),
            np.full(n_objects, -np.inf),
            np.full(n_words, _NEVER),
            np.full(n_objects, _NEVER),
            np.zeros(3, np.int64),
            (self.rate, self.load, self.caution, self.contiguity),
        )

    def recall(self, memory: _Memory) -> Floats:
        log_totals = np.logaddexp(math.log(max(memory.n_met[_WORDS], 1)), memory.log_excess)
        return np.asarray(memory.evidence - log_totals)

    def choose(self, scores: Floats) -> Floats:
        known = softmax(scores, axis=1)
        return np.asarray((1 - self.guessing) * known + self.guessing / scores.shape[1])
