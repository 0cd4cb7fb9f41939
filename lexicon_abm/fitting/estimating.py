"""Estimating parameters: on all the data, without each fold, and on each bootstrap sample.

The three differ only in their `weights`, which say how often each case counts. The search evaluates
quasi-random points, and runs a local search from the best three. A bootstrap sample gets one local
search, from the estimate on all the data.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.stats import qmc

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.fitting.local_search import Minimum, local_search
from lexicon_abm.fitting.marks import NOT_CONVERGED, NOT_IDENTIFIED, marks_of
from lexicon_abm.fitting.problem import Problem, Values
from lexicon_abm.fitting.resampling import Cases, interval
from lexicon_abm.fitting.tasks import RunTasks, task_runner

_POINTS_PER_PARAMETER, _BATCHES_PER_PARAMETER = 16, 4
_FIRST_STEPS = (0.05, 0.1, 0.2)  # one for each start
_MIN_RESAMPLES = 40  # fewer have no 2.5th percentile


@dataclass(frozen=True)
class Estimates:
    """What was found for the free parameters."""

    values: Values = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    folds: Int64s | None = None  # each case's cross-validation fold
    without_fold: list[Values] = field(default_factory=list)  # the values fitted without each


def _losses_at(problem: Problem, points: Floats, training_sets: list[Floats]) -> Floats:
    """Point x training set: the loss, without simulated terms if there are others."""
    exact = problem.exact_part()
    losses = []
    for point in points:
        predictions = exact.predict(point)
        losses.append([exact.loss_of(predictions, weights) for weights in training_sets])
    return np.array(losses)


def _search_from(problem: Problem, start: Floats, weights: Floats, step: float) -> Minimum:
    exact = problem.exact_part()
    if len(exact.terms) < len(problem.terms):  # get near at a hundredth of the cost
        start = local_search(exact, start, weights, step).point
    return local_search(problem, start, weights, step)


def _multistart(run: RunTasks, problem: Problem, training_sets: list[Floats]) -> list[Minimum]:
    """The best minimum for each training set. No set's search sees any data outside it."""
    n_free, n_starts = len(problem.ranges), len(_FIRST_STEPS)
    points = 1 + qmc.Halton(n_free, rng=problem.seed).random(_POINTS_PER_PARAMETER * n_free)
    batches = np.array_split(points, _BATCHES_PER_PARAMETER * n_free)
    losses = np.concatenate(run(_losses_at, [(batch, training_sets) for batch in batches]))
    tasks = []
    for weights, losses_in_set in zip(training_sets, losses.T, strict=True):
        starts = points[np.argsort(losses_in_set)[:n_starts]]
        tasks += [(start, weights, step) for start, step in zip(starts, _FIRST_STEPS, strict=True)]
    minima = run(_search_from, tasks)
    return [
        min(minima[first : first + n_starts], key=lambda minimum: minimum.loss)
        for first in range(0, len(minima), n_starts)
    ]


def _intervals(
    problem: Problem,
    best: Minimum,
    refits: list[Minimum],
    n_units: int,
    marks: dict[str, list[str]],
) -> dict[str, tuple[float, float]]:
    """Bootstrap intervals. A parameter whose interval is its whole range is added to `marks`."""
    ends = interval(best.point, np.array([refit.point for refit in refits]), n_units).clip(1, 2)
    lows, highs = map(problem.values, ends)
    intervals = {}
    for name, bounds in problem.ranges.items():
        if NOT_IDENTIFIED not in marks[name]:  # or else its refits would just stay where they began
            intervals[name] = lows[name], highs[name]
        if intervals.get(name) == (bounds.value(0), bounds.value(1)):
            marks[name].append(NOT_IDENTIFIED)
    return intervals


def _check_resamples(n_free: int, cases: Cases, resamples: int | None) -> None:
    if resamples is None:
        return
    checked_number("resamples", resamples, int, _MIN_RESAMPLES, 100_000)
    if not n_free:
        raise LexiconError("`resamples` gives intervals for free parameters, and there are none.")
    if cases.n_units < 2:
        raise LexiconError(f"`resamples` draws whole {cases.unit}s, and only one is scored.")


def _n_observations(problem: Problem, weights: Floats) -> int:
    return sum(int(weights[term.score.cases].sum()) for term in problem.terms)


def estimate(
    problem: Problem,
    cases: Cases,
    *,
    folds: int | str | None,
    resamples: int | None,
    jobs: int | None,
    label: str,
) -> Estimates:
    """Fit the free parameters. The keywords are `fit_rule`'s, and `label` is the progress bar's."""
    cases = cases.counted_in(*(term.score for term in problem.terms))
    n_free = len(problem.ranges)
    all_data = cases.weights
    _check_resamples(n_free, cases, resamples)
    case_folds = None if folds is None else cases.folds(folds)
    n_folds = 0 if case_folds is None else int(case_folds.max()) + 1
    if not n_free:
        return Estimates(folds=case_folds, without_fold=[{}] * n_folds)
    training_sets = [all_data, *(all_data * (case_folds != fold) for fold in range(n_folds))]
    fewest = min(_n_observations(problem, weights) for weights in training_sets)
    if fewest < n_free:
        raise LexiconError(
            f"{n_free} free parameters cannot be fitted to {fewest} observations of people: give "
            "more, or fix parameters in brackets."
        )
    samples = list(cases.resampled(int(resamples), problem.seed)) if resamples else []

    n_searches = len(_FIRST_STEPS) * len(training_sets) + len(samples)
    n_tasks = _BATCHES_PER_PARAMETER * n_free + n_searches + 1  # the last is for the marks
    with task_runner(problem, jobs, n_tasks, label) as run:
        best, *fold_fits = _multistart(run, problem, training_sets)
        (marks,) = run(marks_of, [(best, all_data)])
        refits = run(local_search, [(best.point, weights, _FIRST_STEPS[0]) for weights in samples])

    intervals = _intervals(problem, best, refits, cases.n_units, marks) if refits else {}
    for what, minima in (("folds", fold_fits), ("resamples", refits)):
        if failed := sum(not minimum.has_converged for minimum in minima):
            for name in marks:
                marks[name].append(f"{NOT_CONVERGED} in {failed} of {len(minima)} {what}")
    return Estimates(
        values=problem.values(best.point),
        marks={name: found for name, found in marks.items() if found},
        intervals=intervals,
        folds=case_folds,
        without_fold=[problem.values(minimum.point) for minimum in fold_fits],
    )
