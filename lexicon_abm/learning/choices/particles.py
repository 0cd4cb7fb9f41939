"""A trial learner in Python, followed through one person's rows by a particle filter."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm.learning.choices.arrays import NONE, Row
from lexicon_abm.learning.choices.choice_rule import ChoiceRule
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learner import Learner, checked_choice, checked_scores


class Choice(NamedTuple):
    """What a learner's `observe` is told, once the choice has been scored.

    Attributes:
        word: The word that was asked.
        objects: The objects on display.
        chosen: The one that the person chose.
        is_test: Whether it was a test trial, for which `update` is not called.
    """

    word: int
    objects: Int64s
    chosen: int
    is_test: bool


class Step(NamedTuple):
    """A row, its cells, and whether to train on it afterwards."""

    row: Row
    cells: slice
    trains: bool


def n_simulated(learner: Learner) -> int:
    return checked_number("participants", learner.participants, int, 1) if learner.is_random else 1


def updated(memory: Any, new: Any) -> Any:
    return memory if new is None else new


def recalled(learner: Any, memory: Any, corpus: Corpus) -> Floats:
    scores = learner.recall(learner._with_new_objects(memory))
    return checked_scores(scores, corpus, f"{type(learner).__name__}.recall")


class _Particles:
    """Each has a memory, a weight, and its own numbers for the objects.

    A random learner cannot be tested for a bias to some numbers, so that bias is averaged out.
    """

    def __init__(self, learner: Any, corpus: Corpus, rng: np.random.Generator) -> None:
        self._learner, self._corpus, self._rng = learner, corpus, rng
        self._memories = [learner.start(corpus, rng) for _ in range(n_simulated(learner))]
        self.weights = np.full(len(self._memories), 1 / len(self._memories))
        self._numbers = np.zeros((len(self._memories), 0), np.int64)  # particle x object

    def number_new_objects(self, row: Row) -> None:
        """Only as they appear, so that the copies of a resampled particle differ again."""
        n_particles, n_met = self._numbers.shape
        if row.objects[-1] >= n_met:
            new = np.tile(np.arange(n_met, row.objects[-1] + 1), (n_particles, 1))
            new = self._rng.permuted(new, axis=1) if self._learner.is_random else new
            self._numbers = np.hstack([self._numbers, new])

    def chances(self, row: Row) -> Floats:
        """Particle x cell. `choose` gets the objects in the order of each particle's numbers."""
        shown = self._numbers[:, row.objects]
        scores = [
            recalled(self._learner, memory, self._corpus)[row.asked, objects]
            for memory, objects in zip(self._memories, np.sort(shown), strict=True)
        ]
        chances = checked_choice(self._learner, np.array(scores))
        return np.take_along_axis(chances, shown.argsort().argsort(), axis=1)

    def reweigh(self, likelihoods: Floats) -> None:
        """With systematic resampling, once under half of the particles count."""
        if total := self.weights @ likelihoods:
            self.weights = self.weights * likelihoods / total
        n = len(self.weights)
        if (self.weights @ self.weights) * n > 2:
            points = (self._rng.random() + np.arange(n)) / n
            drawn = np.minimum(self.weights.cumsum().searchsorted(points), n - 1)
            self._memories = [copy.deepcopy(self._memories[place]) for place in drawn]
            self.weights, self._numbers = np.full(n, 1 / n), self._numbers[drawn]

    def observe(self, row: Row) -> None:
        for n, shown in enumerate(self._numbers[:, row.objects]):
            told = Choice(row.asked, np.sort(shown), shown[row.chosen], bool(row.is_test))
            memory = self._memories[n]
            self._memories[n] = updated(memory, self._learner.observe(memory, told, self._rng))

    def train(self, row: Row) -> None:
        self._memories = [
            updated(memory, self._learner.update(memory, row.words.copy(), objects, self._rng))
            for memory, objects in zip(
                self._memories, np.sort(self._numbers[:, row.objects]), strict=True
            )
        ]


def follow(
    learner: Any, rule: ChoiceRule, corpus: Corpus, steps: Sequence[Step], rng: Any, chances: Floats
) -> None:
    """Write the chances of these steps' questions. A learner that is not random is one particle."""
    particles = _Particles(learner, corpus, rng)
    for row, cells, trains in steps:
        particles.number_new_objects(row)
        if row.asked != NONE:
            each = rule.applied_to(particles.chances(row))
            chances[cells] = particles.weights @ each
        if row.chosen != NONE:
            particles.reweigh(each[:, row.chosen])
        if row.chosen != NONE and hasattr(learner, "observe"):
            particles.observe(row)
        if trains:
            particles.train(row)
