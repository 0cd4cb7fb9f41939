"""Propose but Verify (Trueswell, Medina, Hafri and Gleitman 2013)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.choices.arrays import NONE, Row
from lexicon_abm.learning.choices.compiled import Follower
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner


class _Memory(NamedTuple):
    recalled: Floats
    alpha: float
    alpha_confirmed: float


@compilable
def _update(memory: _Memory, words: Int64s, in_view: Int64s) -> None:
    recalled, alpha, alpha_confirmed = memory
    if not len(in_view):
        return
    for word in words:
        confirmed = recalled[word][in_view]
        proposed = max(1 - confirmed.sum(), 0) / len(in_view)
        recalled[word] = 0.0
        for place, obj in enumerate(in_view):
            recalled[word, obj] = alpha_confirmed * confirmed[place] + alpha * proposed


@compilable
def _begin(parameters: Floats, n_words: int, n_objects: int, stream: Int64s) -> _Memory:
    return _Memory(np.zeros((n_words, n_objects)), parameters[0], parameters[1])


@compilable
def _step(memory: _Memory, row: Row, chances: Floats) -> None:
    if row.asked == NONE:
        _update(memory, row.words, row.objects)
        return
    recalled, proposed = memory.recalled[row.asked], 1.0
    for place, obj in enumerate(row.objects):
        chances[place] = recalled[obj]
        proposed -= recalled[obj]
    chances += max(proposed, 0) / len(row.objects)
    if row.chosen == NONE:
        _update(memory, np.full(1, row.asked), row.objects)
        return
    chosen = row.objects[row.chosen]
    was_recalled = recalled[chosen] / chances[row.chosen] if recalled[chosen] else 0.0
    recalled[:] = 0.0
    recalled[chosen] = memory.alpha_confirmed * was_recalled + memory.alpha * (1 - was_recalled)


@dataclass(frozen=True)
class ProposeButVerify(CompiledLearner):
    """A word holds one guess at a time (Trueswell, Medina, Hafri and Gleitman 2013).

    A recalled guess that is in view is confirmed. Otherwise a random object in view becomes the
    guess. At test, a recalled guess is picked if it is offered, and otherwise any object.

    Nothing is simulated: the score R(w, o) is the exact probability of recalling o as the guess for
    w. When w is heard with n objects in view, R becomes 0 for the other objects, and for those n:

        R(w, o) = alpha_confirmed R(w, o) + alpha (1 - sum over p in view of R(w, p)) / n

    A repeated word counts once. Where a person's choice is known, that is the word's guess from
    then on, and Bayes' rule says how likely it is to have been recalled, and so confirmed. Tests
    count as any other trial, and a question changes only the word that was asked.

    Attributes:
        alpha: The probability of recalling a guess that was never confirmed.
        alpha_confirmed: The probability of recalling one that was.
    """

    alpha: float = parameter(0.26, 0, 1, fit=True)
    alpha_confirmed: float = parameter(0.71, 0, 1, fit=True)

    kernel = _update
    follower = Follower(_begin, _step, hears_unasked=False)
    is_random = False

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        return _Memory(super().start(corpus, rng), self.alpha, self.alpha_confirmed)

    def recall(self, memory: _Memory) -> Floats:
        return memory.recalled

    def choose(self, scores: Floats) -> Floats:
        guessing = np.maximum(1 - scores.sum(axis=1, keepdims=True), 0)
        return np.asarray(scores + guessing / scores.shape[1])
