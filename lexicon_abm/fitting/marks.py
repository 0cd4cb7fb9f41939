"""A fit's `marks`: warnings that an estimate is at a bound, not identified or not converged."""

from dataclasses import replace

import numpy as np

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.fitting.local_search import Minimum
from lexicon_abm.fitting.problem import Problem, Range, with_coordinate

NOT_IDENTIFIED, NOT_CONVERGED = "not identified", "not converged"

# These four are shares of a parameter's range.
_NEAR_A_BOUND = 1e-3
_DIFF_STEPS = (1e-4, 0.05)  # the second is for a model that is piecewise constant
_NOISY_DIFF_STEPS = (0.25,)
_PROBE_STEPS = (-0.1, -0.01, 0.01, 0.1)

_NOISE_MARGIN = 1.25  # the factor by which an effect must exceed the difference between two seeds
_NO_EFFECT = 1e-7
_MIN_UNIQUE_SHARE = 1e-3  # of a parameter's effect
_MIN_GAIN = 1e-4  # as a share of the loss


def _predictions(problem: Problem, point: Floats, weights: Floats) -> Floats:
    """All terms' predictions for the cases that count, as one vector."""
    pairs = zip(problem.terms, problem.predict(point), strict=True)
    return np.concatenate([predicted[weights[term.score.cases] > 0] for term, predicted in pairs])


def _effect(problem: Problem, point: Floats, index: int, weights: Floats) -> Floats:
    """The central difference of the predictions in one parameter; zeros if it is within noise."""
    bounds = list(problem.ranges.values())[index]
    noise = 0.0
    if problem.is_random:
        first = _predictions(problem, point, weights)
        second = _predictions(replace(problem, seed=problem.seed + 1), point, weights)
        noise = _NOISE_MARGIN * float(np.linalg.norm(first - second))
    for step in _NOISY_DIFF_STEPS if problem.is_random else _DIFF_STEPS:
        h = max(step, 1 / (bounds.high - bounds.low)) if bounds.is_integer else step
        below = with_coordinate(point, index, point[index] - h)
        above = with_coordinate(point, index, point[index] + h)
        effect = _predictions(problem, above, weights) - _predictions(problem, below, weights)
        if np.linalg.norm(effect) > max(noise, _NO_EFFECT * h * len(effect) ** 0.5):
            return effect
    return np.zeros_like(effect)


def _unidentified(problem: Problem, point: Floats, weights: Floats) -> list[bool]:
    """For each parameter, whether its effect is 0 or nearly a linear combination of the others'."""
    effects = np.array([_effect(problem, point, index, weights) for index in range(len(point))])
    verdicts = []
    for index, effect in enumerate(effects):
        others = np.delete(effects, index, axis=0).T
        residual = np.linalg.norm(effect - others @ np.linalg.lstsq(others, effect)[0])
        verdicts.append(bool(residual <= _MIN_UNIQUE_SHARE * np.linalg.norm(effect)))
    return verdicts


def _can_improve(problem: Problem, best: Minimum, index: int, weights: Floats) -> bool:
    """Whether a nearby value has a lower loss. Optimisers also stop on a plateau, or at a kink."""
    nearby = (with_coordinate(best.point, index, best.point[index] + h) for h in _PROBE_STEPS)
    lowest = min(problem.loss(point, weights) for point in nearby)
    return lowest < best.loss * (1 - _MIN_GAIN) - _NO_EFFECT


def _bound_marks(bounds: Range, coordinate: float) -> list[str]:
    share = coordinate - 1
    for share_at_end, end in ((0, bounds.low), (1, bounds.high)):
        if abs(share - share_at_end) < _NEAR_A_BOUND or bounds.value(share) == end:
            return ["at a bound" if end in bounds.allowed else "at a bound of the search"]
    return []


def marks_of(problem: Problem, best: Minimum, weights: Floats) -> dict[str, list[str]]:
    """Each free parameter's marks, which are none if nothing is wrong."""
    unidentified = _unidentified(problem.exact_part(), best.point, weights)
    marks = {}
    for index, (name, bounds) in enumerate(problem.ranges.items()):
        marks[name] = _bound_marks(bounds, best.point[index])
        if unidentified[index]:
            marks[name].append(NOT_IDENTIFIED)
        if not best.has_converged or (
            not problem.is_random and _can_improve(problem, best, index, weights)
        ):
            marks[name].append(NOT_CONVERGED)
    return marks
