"""The incremental alignment model of Fazly, Alishahi and Stevenson (2010), in two versions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner


class _Memory(NamedTuple):
    """P(o | w) = associations[w, o] / denominators[w].

    Both arrays include the smoothing, and their last row is the dummy word's.
    """

    associations: Floats
    denominators: Floats
    has_dummy: bool = True
    epsilon: float = 0.0
    alpha: float = 0.0


@compilable
def _update(memory: _Memory, words: Int64s, objects: Int64s) -> None:
    associations, denominators, has_dummy, epsilon, alpha = memory
    dummy = len(associations) - 1
    said = np.append(words, dummy)[: len(words) + has_dummy]
    old_denominators = denominators[said]
    for obj in objects:
        total = alpha * epsilon
        for index, word in enumerate(said):
            total += associations[word, obj] / old_denominators[index]
        for index, word in enumerate(said):
            alignment = (associations[word, obj] / old_denominators[index] + epsilon) / total
            associations[word, obj] += alignment
            denominators[word] += alignment


@compilable
def _score(memory: _Memory, word: int, obj: int) -> float:
    return float(memory.associations[word, obj] / memory.denominators[word])


@dataclass(frozen=True)
class Fazly(CompiledLearner):
    """P(object | word), by incremental alignment (Fazly, Alishahi and Stevenson 2010).

    Each object o in view is aligned with the words w of the utterance, using the probabilities from
    before the situation. The alignments accumulate in the associations A:

        a(w | o) = P(o | w) / sum over the utterance's words v of P(o | v)
        A(w, o) += a(w | o)
        P(o | w) = (A(w, o) + lambda_) / (sum over objects p of A(w, p) + beta lambda_)

    Every utterance also has a dummy word, which learns like any other. A repeated word counts once,
    and no threshold is applied.

    Attributes:
        lambda_: The smoothing added to every association.
        beta: The number of different objects expected, which is at least the number met.
    """

    lambda_: float = parameter(1e-5, 1e-100, 10**9, fit=(1e-6, 10))
    beta: int = parameter(8500, 1, 10**12)

    kernel = _update
    score_kernel = _score
    is_random = False

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        if self.beta < len(corpus.objects):
            raise LexiconError(
                f"The corpus has {len(corpus.objects):,} objects, so a word's probabilities would "
                f"sum to more than 1: raise `beta` from {self.beta:,} to at least that."
            )
        associations = np.full((len(corpus.words) + 1, len(corpus.objects)), self.lambda_, float)
        return _Memory(associations, np.full(len(associations), self.lambda_ * self.beta, float))

    def recall(self, memory: _Memory) -> Floats:
        return memory.associations[:-1] / memory.denominators[:-1, None]


@dataclass(frozen=True)
class FazlyXsl(Fazly):
    """`Fazly` as in XSLmodels, which says that it follows the authors' code.

    It has no dummy word, and smooths the alignment:

        a(w | o) = (P(o | w) + epsilon) / (sum over the words v said of P(o | v) + alpha epsilon)

    Attributes:
        lambda_: The smoothing added to every association.
        beta: The number of different objects expected, which is at least the number met.
        alpha: The factor on `epsilon` in the alignment's denominator.
        epsilon: The smoothing of the alignment.
    """

    alpha: float = parameter(10.0, 0, 10**9)
    epsilon: float = parameter(0.001, 0, 1)

    score_kernel = _score

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        memory = super().start(corpus, rng)
        return memory._replace(has_dummy=False, epsilon=self.epsilon, alpha=self.alpha)
