"""The weighted sum of two learners."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learner import ChoosesBest, Learner


def combine(first: Floats, second: Floats, weight: float) -> Floats:
    """first + weight x second. A weight of 0 ignores even the pairs that `second` rules out."""
    if np.shape(first) != np.shape(second):
        raise LexiconError(
            f"Scores of shapes {np.shape(first)} and {np.shape(second)} cannot be added: each "
            "learner must return words x objects."
        )
    return first + weight * second if weight else first


def _advance_past(generator: Any, copy: Any) -> None:
    """Advance a bit generator past all that its copy drew and spawned.

    Otherwise the next simulated participant would get the same random numbers again.
    """
    generator.state = copy.jumped().state
    n_behind = copy.seed_seq.n_children_spawned - generator.seed_seq.n_children_spawned
    generator.spawn(max(0, n_behind))


@dataclass(frozen=True)
class Hybrid(ChoosesBest):
    """Scores first + weight x second, for any two learners, without rescaling.

    A pair that either rules out (-inf) stays out, except that a weight of 0 ignores `second`. Both
    start from the same seed, so each scores as it would alone. In an experiment nothing is
    fitted, and it simulates the larger of its random parts' numbers of participants.

    Attributes:
        first: A learner.
        second: Another learner.
        weight: The factor on the second's scores.
    """

    first: Learner
    second: Learner
    weight: float = parameter(1.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        for part in (self.first, self.second):
            if not isinstance(part, Learner):
                raise LexiconError(f"A hybrid needs two learners, such as Beagle(), not {part!r}.")

    @property
    def is_random(self) -> bool:  # type: ignore[override]
        return self.first.is_random or self.second.is_random

    @property
    def participants(self) -> int:  # type: ignore[override]
        parts = (self.first, self.second)
        return max((part.participants for part in parts if part.is_random), default=1)

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        rng_copy = deepcopy(rng)
        first = np.asarray(self.first.score(corpus, rng_copy), float)
        second = np.asarray(self.second.score(corpus, rng), float)
        _advance_past(rng.bit_generator, rng_copy.bit_generator)
        return combine(first, second, self.weight)
