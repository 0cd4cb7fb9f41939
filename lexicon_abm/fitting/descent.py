"""From a starting point down to a minimum."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, minimize

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.fitting.problem import Problem, moved
from lexicon_abm.fitting.scores import Squares

_MOST_STEPS, _MOST_CALLS_A_PARAMETER, _MOST_WHOLE_VALUES = 60, 300, 40
_ROUGH_STEP = 0.01  # wide enough to see the slope through a random model's noise
_FINEST_ROUGH_STEP = 0.003


class End(NamedTuple):
    loss: float
    point: Floats
    has_converged: bool


def _slide(problem: Problem, start: Floats, weights: Floats, stride: float) -> End:
    """Move all but the whole numbers."""
    sliding, is_random = ~problem.whole, problem.is_random
    if not sliding.any():
        return End(problem.loss(start, weights), start, True)

    def point(part: Floats) -> Floats:
        full = start.copy()
        full[sliding] = part
        return full

    if isinstance(squares := problem.terms[0].score, Squares):
        found = least_squares(
            lambda part: squares.residuals(problem.predict(point(part))[0], weights),
            start[sliding],
            bounds=(1, 2),
            diff_step=_ROUGH_STEP if is_random else None,
            ftol=1e-3 if is_random else 1e-6,
            xtol=1e-3 if is_random else 1e-6,
            max_nfev=_MOST_STEPS,
        )
        return End(2 * found.cost, point(found.x), found.success)
    most = _MOST_CALLS_A_PARAMETER * int(sliding.sum())
    rough = {"initial_tr_radius": stride, "final_tr_radius": _FINEST_ROUGH_STEP, "maxfev": most}
    smooth = {"ftol": 1e-11, "gtol": 1e-6, "maxcor": 30, "maxfun": most}
    found = minimize(
        lambda part: problem.loss(point(part), weights),
        start[sliding],
        method="COBYQA" if is_random else "L-BFGS-B",  # noise has no slope
        bounds=[(1, 2)] * int(sliding.sum()),
        options=rough if is_random else smooth,
    )
    return End(float(found.fun), point(found.x), found.nfev < most)


def _other_whole_numbers(problem: Problem, point: Floats, weights: Floats) -> list[Floats]:
    """For each whole parameter its two neighbours, and the best of its whole range."""
    others = []
    for place, within in enumerate(problem.ranges.values()):
        if within.is_whole:
            steps = int(within.high - within.low)
            grid = np.linspace(1, 2, min(steps + 1, _MOST_WHOLE_VALUES))
            scanned = (moved(point, place, to) for to in grid)
            others.append(min(scanned, key=lambda other: problem.loss(other, weights)))
            others += [moved(point, place, point[place] + way / steps) for way in (-1, 1)]
    distinct = {repr(problem.values(other)): other for other in others}
    distinct.pop(repr(problem.values(point)), None)
    return list(distinct.values())


def descend(problem: Problem, start: Floats, weights: Floats, stride: float) -> End:
    """`stride` is the first step where the model is random, as a share of each range."""
    best = _slide(problem, start, weights, stride)
    while True:
        others = _other_whole_numbers(problem, best.point, weights)
        ends = [_slide(problem, other, weights, stride) for other in others]
        better = min(ends, key=lambda end: end.loss, default=best)
        if better.loss >= best.loss:
            return best
        best = better
