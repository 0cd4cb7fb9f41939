"""Minimising a problem's loss from one starting point.

SciPy moves the continuous parameters. Integers are changed one at a time, as in coordinate descent,
and the continuous ones are fitted again after each change.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import least_squares, minimize

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.fitting.problem import Problem, with_coordinate
from lexicon_abm.fitting.scores import Squares

_MAX_LEAST_SQUARES_STEPS = 60
_MAX_CALLS_PER_PARAMETER = 300
_MAX_INTEGER_GRID = 40
_NOISY_DIFF_STEP = 0.01  # a finite difference that is large against a random model's noise
_FINAL_TRUST_RADIUS = 0.003


class Minimum(NamedTuple):
    """Where a local search ended."""

    loss: float
    point: Floats
    has_converged: bool


def _minimize(
    loss: Callable[[Floats], float], start: Floats, step: float, is_noisy: bool
) -> Minimum:
    """COBYQA for a simulated loss. Otherwise L-BFGS-B, and then Nelder-Mead if on a plateau."""
    max_calls = _MAX_CALLS_PER_PARAMETER * len(start)

    def run(method: str, first: Floats, **options: Any) -> Any:
        return minimize(loss, first, method=method, bounds=[(1, 2)] * len(start), options=options)

    if is_noisy:
        radii = {"initial_tr_radius": step, "final_tr_radius": _FINAL_TRUST_RADIUS}
        found = run("COBYQA", start, maxfev=max_calls, **radii)
    else:
        found = run("L-BFGS-B", start, ftol=1e-11, gtol=1e-6, maxcor=30, maxfun=max_calls)
        # Under a rule that says its strongest word the loss is piecewise constant, so a gradient
        # of 0 need not be a minimum. Each vertex moves one coordinate towards the middle.
        vertices = found.x + np.diag(np.where(found.x < 1.5, 2 * step, -2 * step))
        if any(loss(vertex) != found.fun for vertex in vertices[found.jac == 0]):
            simplex = np.vstack([found.x, vertices])
            limits = {"fatol": 1e-7, "xatol": 1e-3, "maxfev": max_calls}
            found = run("Nelder-Mead", found.x, initial_simplex=simplex, **limits)
    return Minimum(float(found.fun), found.x, found.nfev < max_calls)


def _fit_continuous(problem: Problem, start: Floats, weights: Floats, step: float) -> Minimum:
    """Minimise over the continuous parameters. The integers stay as they are in `start`."""
    is_continuous = ~problem.is_integer
    is_random = problem.is_random
    if not is_continuous.any():
        return Minimum(problem.loss(start, weights), start, True)

    def point(continuous: Floats) -> Floats:
        full = start.copy()
        full[is_continuous] = continuous
        return full

    if isinstance(squares := problem.terms[0].score, Squares):
        found = least_squares(
            lambda x: squares.residuals(problem.predict(point(x))[0], weights),
            start[is_continuous],
            bounds=(1, 2),
            diff_step=_NOISY_DIFF_STEP if is_random else None,
            ftol=1e-3 if is_random else 1e-6,
            xtol=1e-3 if is_random else 1e-6,
            max_nfev=_MAX_LEAST_SQUARES_STEPS,
        )
        return Minimum(2 * found.cost, point(found.x), found.success)  # SciPy's cost is half
    found = _minimize(
        lambda x: problem.loss(point(x), weights), start[is_continuous], step, is_random
    )
    return found._replace(point=point(found.point))


def _integer_candidates(problem: Problem, point: Floats, weights: Floats) -> list[Floats]:
    """Points that differ in one integer: by 1 either way, or at its best on a grid of its range."""
    candidates = []
    for index, bounds in enumerate(problem.ranges.values()):
        if bounds.is_integer:
            width = int(bounds.high - bounds.low)
            grid = np.linspace(1, 2, min(width + 1, _MAX_INTEGER_GRID))
            on_grid = (with_coordinate(point, index, x) for x in grid)
            candidates.append(min(on_grid, key=lambda other: problem.loss(other, weights)))
            for sign in (-1, 1):
                candidates.append(with_coordinate(point, index, point[index] + sign / width))
    distinct = {repr(problem.values(other)): other for other in candidates}
    distinct.pop(repr(problem.values(point)), None)
    return list(distinct.values())


def local_search(problem: Problem, start: Floats, weights: Floats, step: float) -> Minimum:
    """`step` is the first step of the methods that use no gradient, as a share of each range."""
    best = _fit_continuous(problem, start, weights, step)
    while True:
        candidates = _integer_candidates(problem, best.point, weights)
        minima = [_fit_continuous(problem, other, weights, step) for other in candidates]
        better = min(minima, key=lambda minimum: minimum.loss, default=best)
        if better.loss >= best.loss:
            return best
        best = better
