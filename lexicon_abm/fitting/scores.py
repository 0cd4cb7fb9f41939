"""How far predictions are from what people did. Lower is better."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from lexicon_abm._utils.arrays import Floats, Int64s

_FLOOR = 1e-12


@dataclass(frozen=True, eq=False)
class Score(ABC):
    """A loss, computed from a prediction for each observation and a weight for each *case*.

    A case is the smallest part of the data that can be left out: a test item, or a population. Its
    weight is 1, or 0 if it is held out, or the number of times that a bootstrap sample drew it. In
    the formulas below, observation i has the prediction p[i], and its case has the weight w[i].
    """

    cases: Int64s  # each observation's

    @abstractmethod
    def of(self, predicted: Floats, weights: Floats) -> float:
        """The score. One that is a mean is NaN if no observation has a weight."""

    def for_search(self, predicted: Floats, weights: Floats) -> float:
        """The score as the search minimises it."""
        return self.of(predicted, weights)


@dataclass(frozen=True, eq=False)
class Squares(Score):
    """The sum of squared errors: sum(w (p - observed)^2)."""

    observed: Floats

    def residuals(self, predicted: Floats, weights: Floats) -> Floats:
        w = weights[self.cases]
        return np.asarray((np.sqrt(w) * (predicted - self.observed))[w > 0])

    def of(self, predicted: Floats, weights: Floats) -> float:
        return float(np.square(self.residuals(predicted, weights)).sum())


@dataclass(frozen=True, eq=False)
class LogLoss(Score):
    """The mean negative log likelihood of an answer.

    p is the probability of an outcome that occurred `hits` times and failed to `misses` times:

        -sum(w (hits ln p + misses ln(1 - p))) / sum(w (hits + misses))
    """

    hits: Floats
    misses: Floats

    @property
    def n_answers(self) -> float:
        return float(self.hits.sum() + self.misses.sum())

    def of(self, predicted: Floats, weights: Floats) -> float:
        hits, misses = weights[self.cases] * self.hits, weights[self.cases] * self.misses
        total = xlogy(hits, predicted).sum()
        if misses.any():
            total += xlogy(misses, 1 - predicted).sum()
        n_answers = hits.sum() + misses.sum()
        if not n_answers:
            return np.nan
        return float(-total / n_answers) + 0.0  # which turns -0.0 into 0.0

    def for_search(self, predicted: Floats, weights: Floats) -> float:
        """With p clipped, so that the loss is finite even where an answer has probability 0."""
        return self.of(predicted.clip(_FLOOR, 1 - _FLOOR), weights)


@dataclass(frozen=True, eq=False)
class MatchRmse(Score):
    """The root mean square, over cells, of the predicted less the observed success rate.

    A *cell* is a block of rounds in a population, or in a condition that pools several. An
    observation is one population's `observed` success rate in one cell, over `sizes` rows of the
    log. A cell's error is

        sum(w sizes (p - observed)) / sum(w sizes)

    over its observations, and its weight in the mean of squares is their mean w.
    """

    cells: Int64s  # each observation's
    observed: Floats
    sizes: Floats

    def of(self, predicted: Floats, weights: Floats) -> float:
        w = weights[self.cases]
        n_rows = np.bincount(self.cells, w * self.sizes)
        excess = np.bincount(self.cells, w * self.sizes * (predicted - self.observed))
        cell_weights = np.bincount(self.cells, w) / np.bincount(self.cells)
        has_rows = n_rows > 0
        if not has_rows.any():
            return np.nan
        squares = np.square(excess[has_rows] / n_rows[has_rows])
        return float(np.sqrt(np.average(squares, weights=cell_weights[has_rows])))
