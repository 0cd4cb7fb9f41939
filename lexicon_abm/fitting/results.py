"""The result of a fit, and comparisons between fits."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from lexicon_abm._io.notebooks import as_html
from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.fitting.estimating import Estimates
from lexicon_abm.fitting.problem import Term
from lexicon_abm.fitting.resampling import Cases, interval
from lexicon_abm.fitting.scores import LogLoss, Score

_RESAMPLES_OF_A_DIFFERENCE = 1000


class Scored(NamedTuple):
    """A score, and three sets of predictions for its observations."""

    score: Score
    predicted: Floats  # by the model, fitted to all the data
    guessed: Floats  # by the baseline, which chooses at random
    held_out: Floats | None  # by the model, fitted without the observation's fold


def scored(
    term: Term, predicted: Floats, guessed: Floats, estimates: Estimates, seed: int
) -> Scored:
    """Add the held-out predictions, if the fit has folds."""
    if estimates.folds is None:
        return Scored(term.score, predicted, guessed, None)
    held_out = predicted.copy()
    for fold, values in enumerate(estimates.without_fold):
        if values:
            rows = estimates.folds[term.score.cases] == fold
            held_out[rows] = term.predict(values, seed)[rows]
    return Scored(term.score, predicted, guessed, held_out)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Fitted:
    """What the fits of rules and of learners have in common. An unavailable score is None.

    Attributes:
        parameters: All of them, free or fixed.
        objective: What was minimised; None for a model that was only tested.
        test: The same model on other data, with nothing refitted.
    """

    kind: ClassVar[str]
    objectives: ClassVar[Mapping[str, tuple[str, ...]]]  # the scores that each adds up

    name: str
    parameters: dict[str, Any]
    objective: str | None
    estimates: Estimates
    cases: Cases
    scores: Mapping[str, Scored]
    data_digest: str
    test: Self | None = None

    @property
    def free(self) -> tuple[str, ...]:
        """The names of the parameters that were fitted."""
        return tuple(self.estimates.values)

    @property
    def marks(self) -> dict[str, list[str]]:
        """For each doubtful estimate: at a bound, not identified or not converged."""
        return self.estimates.marks

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Given `resamples`, the ends of each free parameter's 95% interval."""
        return self.estimates.intervals

    def score(self, name: str, of: str = "predicted") -> float | None:
        """A score by name, of the `predicted`, `guessed` or `held_out` predictions."""
        found = self.scores.get(name)
        if found is None or getattr(found, of) is None:
            return None
        return found.score.of(getattr(found, of), self.cases.weights)

    @property
    def baseline(self) -> dict[str, float | None]:
        """Each score for somebody who only guesses."""
        return {name: self.score(name, "guessed") for name in self.scores}

    @property
    def log_loss(self) -> float | None:
        """The mean of -ln P(choice). It is infinite if a person's choice has probability 0."""
        return self.score("log_loss")

    @property
    def cv_log_loss(self) -> float | None:
        """Given `folds`, the `log_loss` of the held-out predictions."""
        return self.score("log_loss", "held_out")

    def _criterion(self, *, is_bayesian: bool) -> float | None:
        """AIC = 2 k - 2 ln L, or BIC = k ln n - 2 ln L, for k free parameters and n answers.

        None unless the parameters maximise the likelihood L.
        """
        is_maximal = self.objective == "likelihood" or (self.objective and not self.free)
        if self.log_loss is None or not is_maximal:
            return None
        score = self.scores["log_loss"].score
        assert isinstance(score, LogLoss)
        penalty = math.log(score.n_answers) if is_bayesian else 2
        return 2 * score.n_answers * self.log_loss + penalty * len(self.free)

    @property
    def aic(self) -> float | None:
        """2 k - 2 ln L, for k free parameters. None unless they maximise the likelihood L."""
        return self._criterion(is_bayesian=False)

    @property
    def bic(self) -> float | None:
        """k ln n - 2 ln L, for n answers. None where `aic` is."""
        return self._criterion(is_bayesian=True)

    def figures(self) -> dict[str, float | None]:
        """The scores that this kind of fit reports, by name."""
        raise NotImplementedError

    def sizes(self) -> dict[str, int]:
        """How much data there is, as in {"conditions": 3, "items": 54}."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """A sentence on each score that is infinite or absent."""
        return [
            f"{name} is infinite, since something that a person did has a chance of 0."
            for name in ("log_loss", "cv_log_loss")
            if getattr(self, name) == math.inf
        ]

    def summary(self) -> dict[str, Any]:
        """The parameters, scores, baselines and notes, as a dict of plain values."""
        summary: dict[str, Any] = {"parameters": self.parameters, "free": list(self.free)}
        summary |= self.figures() | {"baseline": self.baseline}
        if self.objective:
            summary |= {"objective": self.objective, "marks": self.marks}
        if notes := self.notes():
            summary["notes"] = notes
        if self.intervals:
            summary["intervals"] = self.intervals
        if self.test:
            summary["test"] = self.test.sizes() | self.test.summary()
        return summary

    def parameter_table(self) -> pd.DataFrame:
        """A parameter a row: its `value`, the ends of its 95% interval, and its `marks`."""
        rows = [
            (name, value, *self.intervals.get(name, (np.nan, np.nan)), self._marked(name))
            for name, value in self.parameters.items()
        ]
        return pd.DataFrame(rows, columns=["parameter", "value", "low", "high", "marks"])

    def _marked(self, name: str) -> str:
        return ", ".join(self.marks.get(name, ())) if name in self.free else "fixed"

    def __repr__(self) -> str:
        scores = (f"{name} {v:.4g}" for name, v in self.figures().items() if v is not None)
        parts = [_describe_estimates(self), ", ".join(scores)]
        return f"<{self.name}: {'; '.join(part for part in parts if part)}>"

    def _repr_html_(self) -> str:
        sizes = " and ".join(f"{size:,} {what}" for what, size in self.sizes().items())
        return as_html(f"A fit to {sizes}.", compare({self.name: self}))


def require_same_data(fits: Mapping[str, Fitted]) -> None:
    if not isinstance(fits, Mapping):
        raise LexiconError('Give the fits by name, as in {"first": one, "second": other}.')
    if not fits:
        raise LexiconError("There are no fits to compare: give at least one.")
    (first_name, first), *others = fits.items()
    for name, one in others:
        if one.data_digest != first.data_digest:
            raise LexiconError(
                f"{first_name} and {name} were fitted to different data, so their scores cannot "
                "be compared."
            )


def _ranked(fits: Mapping[str, Fitted]) -> tuple[list[str], str]:
    """The names, the best first; and which predictions were ranked, `held_out` or `predicted`."""
    require_same_data(fits)
    folds = [one.estimates.folds for one in fits.values() if one.estimates.folds is not None]
    if not all(np.array_equal(other, folds[0]) for other in folds):
        raise LexiconError("These fits held out different data: give them the same `folds`.")
    of = "held_out" if len(folds) == len(fits) else "predicted"
    first = next(iter(fits.values()))
    shared = [name for name in first.scores if all(name in one.scores for one in fits.values())]
    is_alike = all(one.objective == first.objective for one in fits.values())
    ranked_by = first.objectives[first.objective] if is_alike and first.objective else shared
    return sorted(fits, key=lambda name: sum(fits[name].score(s, of) or 0 for s in ranked_by)), of


def difference_of(
    first: Scored, second: Scored, of: str, cases: Cases, seed: int
) -> tuple[float, float, float]:
    """The first's score less the second's, and the ends of its bootstrap interval."""

    def difference(weights: Floats) -> float:
        score = first.score
        return score.of(getattr(first, of), weights) - score.of(getattr(second, of), weights)

    cases = cases.counted_in(first.score)
    found = difference(cases.weights)
    if cases.n_units < 2:
        return found, np.nan, np.nan
    samples = cases.resampled(_RESAMPLES_OF_A_DIFFERENCE, seed)
    resampled = np.array([difference(weights) for weights in samples])
    low, high = interval(np.array(found), resampled, cases.n_units).tolist()
    return found, low, high


def differences(fits: Mapping[str, Fitted], seed: int = 0) -> pd.DataFrame:
    """By how much each model's scores exceed the best model's, with 95% intervals.

    This is a paired bootstrap of 1,000 samples of participants or populations, in which nothing is
    refitted. So give all the fits folds, which makes these the scores of held-out predictions, or
    the model with more parameters is favoured.

    Args:
        fits: Results of `fit_rule` or `learning.fit` by name, to the same data with the same folds.
        seed: The seed of the resampling.
    """
    (best, *others), of = _ranked(fits)
    rows = []
    for name, score in product(others, fits[best].scores):
        is_finite = all(math.isfinite(fits[one].score(score, of) or 0) for one in (name, best))
        if is_finite and score in fits[name].scores:
            pair = fits[name].scores[score], fits[best].scores[score]
            label = f"cv_{score}" if of == "held_out" else score
            rows.append((name, best, label, *difference_of(*pair, of, fits[best].cases, seed)))
    return pd.DataFrame(
        rows, columns=[fits[best].kind, "minus", "score", "difference", "low", "high"]
    )


def _describe_estimates(one: Fitted) -> str:
    marks = {name: f" ({', '.join(found)})" for name, found in one.marks.items()}
    return ", ".join(f"{name}={one.parameters[name]:.3g}{marks.get(name, '')}" for name in one.free)


def compare(fits: Mapping[str, Fitted]) -> pd.DataFrame:
    """A table of models, the best first, with their scores, baselines and fitted parameters.

    Args:
        fits: Results of `fit_rule` or `learning.fit` by name, to the same data with the same folds.
    """
    names, _ = _ranked(fits)
    rows = []
    for name in names:
        one = fits[name]
        baseline = {f"baseline_{score}": value for score, value in one.baseline.items()}
        rows.append({one.kind: name, "free": len(one.free), **one.figures(), **baseline})
    return pd.DataFrame(rows).assign(fitted=[_describe_estimates(fits[name]) for name in names])
