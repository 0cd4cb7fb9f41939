"""What is to be fitted: free parameters, and the scores whose sum is the loss to minimise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._utils.arrays import Bools, Floats
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.fitting.scores import Score

Values = Mapping[str, float]


class Range(NamedTuple):
    """Where a parameter is searched for, and the wider bounds that its model may allow."""

    low: float
    high: float
    allowed: tuple[float, float]
    is_integer: bool = False

    def value(self, share: float) -> float:
        """The value that is `share`, from 0 to 1, of the way from `low` to `high`."""
        low, high = self.low, self.high
        is_log_scale = 0 < 100 * low <= high and not self.is_integer
        value = low * (high / low) ** share if is_log_scale else low + share * (high - low)
        value = min(max(value, low), high)
        return round(value) if self.is_integer else value


class Term(NamedTuple):
    """One term of the loss: a score, and `predict(values, seed)`, which gives its predictions."""

    score: Score
    predict: Callable[[Values, int], Floats]
    is_random: bool  # whether the predictions are simulated, and so depend on the seed


@dataclass(frozen=True, eq=False)
class Problem:
    """A loss to minimise over free parameters.

    The search works on *points*, in which each parameter's range is rescaled to [1, 2], so that one
    step size suits them all. `weights` say how often each case counts; see `Score`. Every
    evaluation has the same `seed`, so a simulated loss is a fixed function of the point.
    """

    ranges: Mapping[str, Range]
    terms: Sequence[Term]
    seed: int

    @property
    def is_random(self) -> bool:
        return any(term.is_random for term in self.terms)

    @property
    def is_integer(self) -> Bools:
        return np.array([bounds.is_integer for bounds in self.ranges.values()], bool)

    def exact_part(self) -> "Problem":
        """The terms that need no simulation; all of them if there are none such."""
        return replace(self, terms=[t for t in self.terms if not t.is_random] or self.terms)

    def values(self, point: Floats) -> dict[str, float]:
        """The parameters' values at a point, by name."""
        pairs = zip(self.ranges.items(), point.tolist(), strict=True)
        return {name: bounds.value(coordinate - 1) for (name, bounds), coordinate in pairs}

    def predict(self, point: Floats) -> list[Floats]:
        return [term.predict(self.values(point), self.seed) for term in self.terms]

    def loss_of(self, predictions: Sequence[Floats], weights: Floats) -> float:
        pairs = zip(self.terms, predictions, strict=True)
        scores = [term.score.for_search(predicted, weights) for term, predicted in pairs]
        return float(np.nansum(scores))

    def loss(self, point: Floats, weights: Floats) -> float:
        return self.loss_of(self.predict(point), weights)


def with_coordinate(point: Floats, index: int, coordinate: float) -> Floats:
    """A copy of the point with one coordinate replaced, and clipped to [1, 2]."""
    other = point.copy()
    other[index] = min(max(coordinate, 1), 2)
    return other


def with_fixed(in_brackets: Mapping[str, Any], fixed: Mapping[str, Any] | None) -> dict[str, Any]:
    """All the fixed values. One that is given both ways must be the same."""
    for name, value in (fixed or {}).items():
        if name in in_brackets and not np.array_equal(in_brackets[name], value):
            raise LexiconError(f"{name} has one value in brackets and another in `fixed`.")
    return {**in_brackets, **(fixed or {})}
