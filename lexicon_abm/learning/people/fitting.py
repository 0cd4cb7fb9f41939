"""Least squares between a learner's accuracy and people's, with cross-validation."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.stats import qmc

from lexicon_abm._io.notebooks import as_html
from lexicon_abm._utils.arrays import Bools, Floats
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm._utils.processes import count_workers, process_pool
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.learner import Learner, check_is_random_as_declared
from lexicon_abm.learning.notation import LearnerLike, build, parameter_names, with_brackets
from lexicon_abm.learning.people.experiment import Experiment
from lexicon_abm.learning.people.prediction import chances, checked_chances

_POINTS_A_PARAMETER, _STARTS, _MOST_STEPS = 16, 3, 60
_ROUGH_STEP = 0.01  # wide enough to see the slope through a random learner's noise
_BYTES_A_PROCESS = 400_000_000


def _squares(predicted: Floats, observed: Floats) -> float:
    return float(np.square(predicted - observed).sum())


@dataclass(frozen=True, eq=False)
class Fit:
    """A learner at its best parameters. A score that cannot be had is None.

    Attributes:
        free: The names of the parameters that were fitted.
        items: The experiment's table with `predicted` and, given folds, `fold` and `cv_predicted`.
    """

    learner: Learner
    free: tuple[str, ...]
    items: pd.DataFrame

    @property
    def parameters(self) -> dict[str, Any]:
        """All of them, free or fixed."""
        values = {field.name: getattr(self.learner, field.name) for field in _fields(self.learner)}
        return {k: v if isinstance(v, int | float) else repr(v) for k, v in values.items()}

    def _score(self, column: str) -> tuple[float | None, float | None]:
        both = self.items.reindex(columns=[column, "accuracy"]).dropna().to_numpy().T
        if not both.size:
            return None, None
        varies = np.ptp(both, axis=1).min() > 1e-12
        return _squares(*both), float(np.corrcoef(both)[0, 1]) if varies else None

    def summary(self) -> dict[str, Any]:
        scores = ("sse", "r", *(("cv_sse", "cv_r") if "fold" in self.items else ()))
        described = {"parameters": self.parameters, "free": list(self.free)}
        return described | {name: getattr(self, name) for name in scores}

    def _repr_html_(self) -> str:
        table = compare({type(self.learner).__name__: self})
        return as_html(f"A fit to {len(self.items):,} items.", table)

    sse = property(lambda self: self._score("predicted")[0])
    r = property(lambda self: self._score("predicted")[1])
    cv_sse = property(lambda self: self._score("cv_predicted")[0])
    cv_r = property(lambda self: self._score("cv_predicted")[1])


def _fields(kind: Any) -> Sequence[Any]:
    return fields(kind) if is_dataclass(kind) else ()


def free_ranges(kind: Any, fixed: Mapping[str, Any]) -> dict[str, tuple[float, float]]:
    ranges = {field.name: field.metadata.get("fit") for field in _fields(kind)}
    return {name: within for name, within in ranges.items() if within and name not in fixed}


@dataclass(frozen=True, eq=False)
class _Search:
    """A point has a number from 1 to 2 for each free parameter, so that steps are alike in all."""

    kind: Any
    fixed: Mapping[str, Any]
    experiment: Experiment
    seed: int

    def learner(self, point: Floats) -> Learner:
        values, ranges = dict(self.fixed), free_ranges(self.kind, self.fixed)
        for (name, (low, high)), share in zip(ranges.items(), point - 1, strict=True):
            is_wide = 0 < 100 * low <= high
            value = low * (high / low) ** share if is_wide else low + share * (high - low)
            values[name] = min(max(float(value), low), high)
        return build(self.kind, values)

    def predict(self, point: Floats) -> Floats:
        return chances(self.learner(point), self.experiment, self.seed)

    def predict_all(self, points: Floats) -> Floats:
        return np.array([self.predict(point) for point in points])

    def descend(self, start: Floats, used: Bools, observed: Floats, is_random: bool) -> Any:
        found = least_squares(
            lambda point: self.predict(point)[used] - observed[used],
            start,
            bounds=(1, 2),
            diff_step=_ROUGH_STEP if is_random else None,
            ftol=1e-3 if is_random else 1e-6,
            xtol=1e-3 if is_random else 1e-6,
            max_nfev=_MOST_STEPS,
        )
        return found.cost, found.x


@contextmanager
def _mapping(jobs: int | None, n_tasks: int, label: str) -> Iterator[Callable[..., list[Any]]]:
    """A `map` over all cores, with progress."""
    count = count_workers(jobs, _BYTES_A_PROCESS)
    with progress_bar(n_tasks, "search", shown=True, label=label) as bar:

        def counted(each: Callable[..., Iterator[Any]]) -> Callable[..., list[Any]]:
            return lambda *task: [(bar.update(), result)[1] for result in each(*task)]

        if count == 1:
            yield counted(map)
            return
        try:
            with process_pool(count) as pool:
                yield counted(pool.map)
        except BrokenExecutor as error:
            raise LexiconError("A worker process died: try again with `jobs` at 1.") from error


def _best_points(
    search: _Search, subsets: list[Bools], observed: Floats, is_random: bool, jobs: int | None
) -> list[Floats]:
    """For each subset of items. No subset's search sees an accuracy outside it."""
    n_free = len(free_ranges(search.kind, search.fixed))
    points = 1 + qmc.Halton(n_free, rng=search.seed).random(_POINTS_A_PARAMETER * n_free)
    batches = np.array_split(points, 4 * n_free)
    with _mapping(jobs, len(batches) + _STARTS * len(subsets), search.kind.__name__) as each:
        predicted = np.concatenate(each(search.predict_all, batches))
        tasks = [
            (points[start], used, observed, is_random)
            for used in subsets
            for start in np.argsort([_squares(p[used], observed[used]) for p in predicted])[
                :_STARTS
            ]
        ]
        ends = each(search.descend, *zip(*tasks, strict=True))
    return [
        min(ends[first : first + _STARTS], key=lambda end: end[0])[1]
        for first in range(0, len(ends), _STARTS)
    ]


def _folds_of_items(experiment: Experiment, folds: int, known: Bools) -> Any:
    n_conditions = len(experiment.conditions)
    if checked_number("folds", folds, int, 2, math.inf) > n_conditions:
        raise LexiconError(
            f"`folds` is {folds}, but a fold is made of whole conditions, and there "
            f"{'is only one' if n_conditions == 1 else f'are only {n_conditions}'}."
        )
    sizes = [len(condition.items) for condition in experiment.conditions]
    of_items = np.repeat(np.arange(n_conditions) % int(folds), sizes)
    if len(set(of_items[known])) < 2:
        raise LexiconError("`folds` needs people's accuracy in at least two of them.")
    return of_items


def fit(
    learner: LearnerLike,
    experiment: Experiment,
    *,
    fixed: Mapping[str, Any] | None = None,
    folds: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Fit:
    """Fit the parameters that a learner declares for it, but for those in brackets or in `fixed`.

    Args:
        learner: A name or a class.
        folds: Cross-validate, with the i-th condition in fold i mod `folds`.
        jobs: The processes to use; by default one a core.
    """
    kind, given = with_brackets(learner)
    given, seed = given | dict(fixed or {}), checked_number("seed", seed, int, 0)
    if isinstance(kind, Learner) and (given or free_ranges(kind, {})):
        raise LexiconError(
            f"A made learner does not tell which parameters are fixed: fit its class, "
            f"{type(kind).__name__}, with `fixed`, or test it as it is with `predict`."
        )
    for name in set(given) - set(parameter_names(kind)):
        raise unknown(f"parameter of {kind.__name__}", name, parameter_names(kind))
    items, free = experiment.table(), tuple(free_ranges(kind, given))
    observed = items["accuracy"].to_numpy()
    subsets = [known := ~np.isnan(observed)]
    if folds is not None:
        items["fold"] = fold = _folds_of_items(experiment, folds, known)
        subsets += [known & (fold != held_out) for held_out in range(int(folds))]
    if (n_known := min(subset.sum() for subset in subsets)) < len(free):
        raise LexiconError(
            f"{len(free)} free parameters cannot be fitted to people's accuracy on {n_known} "
            "items: give more, or fix parameters in brackets."
        )
    best = build(kind, given)
    predictions = [checked_chances(best, experiment, seed)] * len(subsets)
    if free:
        search = _Search(kind, given, experiment, seed)
        points = _best_points(search, subsets, observed, best.is_random, jobs)
        best, predictions = search.learner(points[0]), list(search.predict_all(np.array(points)))
        check_is_random_as_declared(best, experiment.conditions[0].training)
    items["predicted"] = predictions[0]
    if folds is not None:
        items["cv_predicted"] = np.array(predictions)[1 + fold, np.arange(len(items))]
    return Fit(best, free, items)


def compare(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """A learner a row, the best first, with its scores and the values that were fitted."""
    rows = [
        {"learner": name, **one.summary(), "free": len(one.free)}
        | {"fitted": ", ".join(f"{free}={one.parameters[free]:.3g}" for free in one.free)}
        for name, one in fits.items()
    ]
    table = pd.DataFrame(rows).drop(columns="parameters")
    return table.sort_values("cv_sse" if "cv_sse" in table else "sse", ignore_index=True)
