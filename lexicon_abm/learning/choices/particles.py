"""A trial learner in Python, followed through one person's rows by a particle filter."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.choices.arrays import NONE, Row
from lexicon_abm.learning.choices.choice_rule import ChoiceRule
from lexicon_abm.learning.corpora.corpus import Corpus, Tokens
from lexicon_abm.learning.incremental import updated
from lexicon_abm.learning.learner import checked_choice, checked_scores, n_simulated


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


def recalled(learner: Any, memory: Any, corpus: Corpus) -> Floats:
    scores = learner.recall(learner._with_new_objects(memory))
    return checked_scores(scores, corpus, f"{type(learner).__name__}.recall")


def _check_start_ignores_trials(learner: Any, corpus: Corpus) -> None:
    """The corpus is not in a particle's numbers, so only its sizes may matter."""

    def all_in_each_trial(tokens: Tokens) -> Tokens:
        ids = np.tile(np.arange(len(tokens)), len(corpus))
        return Tokens(tokens.names, ids, len(tokens) * np.arange(len(corpus) + 1))

    def start(given: Corpus) -> Any:
        return cloudpickle.dumps(learner.start(given, np.random.default_rng(0)))

    alike = Corpus(all_in_each_trial(corpus.words), all_in_each_trial(corpus.objects))
    if start(corpus) != start(alike):
        raise LexiconError(
            f"{type(learner).__name__}.start reads the trials, or its memory differs from call to "
            "call, so it cannot follow people's choices as a random learner: keep only the sizes "
            "of the corpus, fill every array, and count in `update`; or declare is_random = False "
            "if it draws nothing."
        )


class _Particles:
    """Each has a memory, a weight, and its own numbers for the words and objects.

    A random learner cannot be tested for a bias to some numbers, so that bias is averaged out.
    """

    def __init__(self, learner: Any, corpus: Corpus, rng: np.random.Generator) -> None:
        if learner.is_random:
            _check_start_ignores_trials(learner, corpus)
        self._learner, self._corpus, self._rng = learner, corpus, rng
        self._memories = [learner.start(corpus, rng) for _ in range(n_simulated(learner))]
        self.weights = np.full(len(self._memories), 1 / len(self._memories))
        self._words = self._objects = np.zeros((len(self._memories), 0), np.int64)

    def number_what_is_new(self, row: Row) -> None:
        """Only as it appears, so that the copies of a resampled particle differ again."""
        self._words = self._extended(self._words, row.words[-1])
        self._objects = self._extended(self._objects, row.objects[-1])

    def _extended(self, numbers: Int64s, highest: int) -> Int64s:
        n_particles, n_met = numbers.shape
        if highest < n_met:
            return numbers
        new = np.tile(np.arange(n_met, highest + 1), (n_particles, 1))
        new = self._rng.permuted(new, axis=1) if self._learner.is_random else new
        return np.hstack([numbers, new])

    def chances(self, row: Row) -> Floats:
        """Particle x cell. `choose` gets the objects in the order of each particle's numbers."""
        asked, shown = self._words[:, row.asked], self._objects[:, row.objects]
        scores = [
            recalled(self._learner, memory, self._corpus)[word, objects]
            for memory, word, objects in zip(self._memories, asked, np.sort(shown), strict=True)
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
            # A memory may hold the generator, whose copies would all draw alike.
            self._memories = [
                copy.deepcopy(self._memories[place], {id(self._rng): self._rng}) for place in drawn
            ]
            self._words, self._objects = self._words[drawn], self._objects[drawn]
            self.weights = np.full(n, 1 / n)

    def observe(self, row: Row) -> None:
        asked = self._words[:, row.asked]
        for n, shown in enumerate(self._objects[:, row.objects]):
            told = Choice(asked[n], np.sort(shown), shown[row.chosen], bool(row.is_test))
            memory = self._memories[n]
            self._memories[n] = updated(memory, self._learner.observe(memory, told, self._rng))

    def train(self, row: Row) -> None:
        said, shown = np.sort(self._words[:, row.words]), np.sort(self._objects[:, row.objects])
        self._memories = [
            updated(memory, self._learner.update(memory, words, objects, self._rng))
            for memory, words, objects in zip(self._memories, said, shown, strict=True)
        ]


def follow(
    learner: Any, rule: ChoiceRule, corpus: Corpus, steps: Sequence[Step], rng: Any, chances: Floats
) -> None:
    """Write the chances of these steps' questions. A learner that is not random is one particle."""
    particles = _Particles(learner, corpus, rng)
    for row, cells, trains in steps:
        particles.number_what_is_new(row)
        if row.asked != NONE:
            each = rule.applied_to(particles.chances(row))
            chances[cells] = particles.weights @ each
        if row.chosen != NONE:
            particles.reweigh(each[:, row.chosen])
        if row.chosen != NONE and hasattr(learner, "observe"):
            particles.observe(row)
        if trains:
            particles.train(row)
