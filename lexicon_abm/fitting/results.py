"""A model at its best parameters, and several side by side."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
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
    """A score's rows as the model predicts them, as guessing would, and from without their fold."""

    score: Score
    predicted: Floats
    guessed: Floats
    held_out: Floats | None


def scored(
    term: Term, predicted: Floats, guessed: Floats, estimates: Estimates, seed: int
) -> Scored:
    if estimates.folds is None:
        return Scored(term.score, predicted, guessed, None)
    held_out = predicted.copy()
    for fold, values in enumerate(estimates.without_fold):
        if values:
            rows = estimates.folds[term.score.cases] == fold
            held_out[rows] = term.predict(values, seed)[rows]
    return Scored(term.score, predicted, guessed, held_out)


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    """What the fits of rules and of learners have in common. A score that cannot be had is None.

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
        return tuple(self.estimates.values)

    @property
    def marks(self) -> dict[str, list[str]]:
        """For each doubtful estimate: at a bound, not identified or not converged."""
        return self.estimates.marks

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return self.estimates.intervals

    def _score(self, name: str, of: str = "predicted") -> float | None:
        own = self.scores.get(name)
        if own is None or getattr(own, of) is None:
            return None
        return own.score.of(getattr(own, of), self.cases.known.astype(float))

    @property
    def baseline(self) -> dict[str, float | None]:
        """Each score for somebody who only guesses."""
        return {name: self._score(name, "guessed") for name in self.scores}

    @property
    def log_loss(self) -> float | None:
        """Infinite if the model rules out something that a person did."""
        return self._score("log_loss")

    @property
    def cv_log_loss(self) -> float | None:
        return self._score("log_loss", "held_out")

    def _criterion(self, *, is_bayesian: bool) -> float | None:
        is_maximal = self.objective == "likelihood" or (self.objective and not self.free)
        if self.log_loss is None or not is_maximal:
            return None
        score = self.scores["log_loss"].score
        assert isinstance(score, LogLoss)
        penalty = math.log(score.n_answers) if is_bayesian else 2
        return 2 * score.n_answers * self.log_loss + penalty * len(self.free)

    aic = property(lambda self: self._criterion(is_bayesian=False))
    bic = property(lambda self: self._criterion(is_bayesian=True))

    def figures(self) -> dict[str, float | None]:
        """The scores that this kind of fit reports, by name."""
        raise NotImplementedError

    def sizes(self) -> dict[str, int]:
        raise NotImplementedError

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"parameters": self.parameters, "free": list(self.free)}
        summary |= self.figures() | {"baseline": self.baseline}
        if self.objective:
            summary |= {"objective": self.objective, "marks": self.marks}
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

    def _repr_html_(self) -> str:
        sizes = " and ".join(f"{size:,} {what}" for what, size in self.sizes().items())
        return as_html(f"A fit to {sizes}.", compare({self.name: self}))


def _difference(one: Fitted, best: Fitted, name: str, of: str, seed: int) -> Floats | None:
    """Its score minus the best's, and the ends of that difference's interval."""
    if name not in one.scores or name not in best.scores:
        return None
    score = one.scores[name].score
    own, other = (getattr(fit.scores[name], of) for fit in (one, best))

    def under(weights: Floats) -> float:
        return score.of(own, weights) - score.of(other, weights)

    if not math.isfinite(found := under(one.cases.known.astype(float))):
        return None
    if one is best or one.cases.n_units < 2:
        return np.array([found, np.nan, np.nan])
    drawn = np.array([*map(under, one.cases.resampled(_RESAMPLES_OF_A_DIFFERENCE, seed))])
    ends = interval(np.array(found), drawn[~np.isnan(drawn)], one.cases.n_units)
    return np.array([found, *ends])


def _described(one: Fitted) -> str:
    return ", ".join(
        f"{name}={one.parameters[name]:.3g}" + (f" ({one._marked(name)})" * (name in one.marks))
        for name in one.free
    )


def compare(fits: Mapping[str, Fitted], seed: int = 0) -> pd.DataFrame:
    """A model a row, the best first, with its scores and the values that were fitted.

    For each score, `SCORE_difference` is the excess over the first row's, and `_low` and `_high`
    end its 95% interval. Where all the fits have folds, these go by held-out predictions.
    """
    if not fits:
        raise LexiconError("`compare` needs at least one fit.")
    (first_name, first), *others = fits.items()
    for name, one in others:
        if one.data_digest != first.data_digest:
            raise LexiconError(
                f"{first_name} and {name} were fitted to different data, so their scores cannot "
                "be compared."
            )
    has_folds = all(one.estimates.folds is not None for one in fits.values())
    of, prefix = ("held_out", "cv_") if has_folds else ("predicted", "")
    ranked_by = first.objectives.get(first.objective or "", list(first.scores)[:1])

    def total(name: str) -> float:
        parts = [fits[name]._score(score, of) for score in ranked_by]
        return sum(math.inf if part is None else part for part in parts)

    names, rows = sorted(fits, key=total), []
    for name in names:
        one, row = fits[name], dict[str, Any]({first.kind: name, "free": len(fits[name].free)})
        row |= one.figures() | {f"baseline_{score}": v for score, v in one.baseline.items()}
        for score in one.scores if others else ():
            if (found := _difference(one, fits[names[0]], score, of, seed)) is not None:
                columns = (f"{prefix}{score}_difference{end}" for end in ("", "_low", "_high"))
                row |= dict(zip(columns, found, strict=True))
        rows.append(row | {"fitted": _described(one)})
    table = pd.DataFrame(rows)
    return table[[*table.columns.drop("fitted"), "fitted"]]
