"""Fitting a word learner to people's single choices, by likelihood."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.fitting.estimating import Estimates, estimate
from lexicon_abm.fitting.problem import Problem, Range, Term, Values
from lexicon_abm.fitting.resampling import Cases
from lexicon_abm.fitting.results import Scored
from lexicon_abm.fitting.scores import LogLoss
from lexicon_abm.learning.choices.choice_rule import ChoiceRule, Model, choice_rule_names
from lexicon_abm.learning.choices.data import Choices
from lexicon_abm.learning.choices.prediction import Predictor
from lexicon_abm.learning.choices.simulating import simulate_again
from lexicon_abm.learning.people.results import SEEDS_FOR_SE, Fit, free_ranges, parameters_of


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ChoiceFit(Fit):
    """A learner at its best parameters for people's single choices.

    Attributes:
        items: The scored rows. `predicted` is the probability of the answer, `chance` that of what
            the person did, and `guessed` that for somebody who guesses. Given folds, it also has
            `fold`, `cv_predicted` and `cv_chance`.
        weighted_by: The column whose values have equal weight in the scores, or None.
    """

    model: Model
    weighted_by: str | None

    def _criterion(self, *, is_bayesian: bool) -> float | None:
        return None if self.weighted_by else super()._criterion(is_bayesian=is_bayesian)

    def figures(self) -> dict[str, float | None]:
        of_accuracies = ("sse", "r", "cv_sse", "cv_r")
        return {name: v for name, v in super().figures().items() if name not in of_accuracies}

    def sizes(self) -> dict[str, int]:
        return {"participants": self.cases.n_units, "choices": len(self.items)}

    def scores_by(self, column: str) -> pd.DataFrame:
        """For each value in a column of `items`: the number of `choices`, and the log losses."""
        require_known("column", [column], self.items.columns)
        names = {"chance": "log_loss", "cv_chance": "cv_log_loss", "guessed": "baseline_log_loss"}
        with np.errstate(divide="ignore"):
            losses = -self.items.filter(names).apply(np.log).rename(columns=names)
        groups = losses.groupby(self.items[column], sort=False, dropna=False)
        return groups.size().to_frame("choices").join(groups.mean())

    def summary(self) -> dict[str, Any]:
        if self.weighted_by is None:
            return super().summary()
        return super().summary() | {"folds": self.scores_by(self.weighted_by).to_dict("index")}

    def simulate(self, seed: int = 0) -> Choices:
        """The same trials with the model's own choices, to be fitted again.

        A choice is kept if it is not scored, or if all its objects are new, so that no model can
        prefer one. Displays and labels stay as they were. If those followed other choices, as the
        `kind` of `trueswell()` does, they describe the real person: `simulate` the design instead.
        """
        return simulate_again(self.model, self.experiment, seed)


def ranges_of(kind: Any, fixed: Mapping[str, Any]) -> dict[str, Range]:
    of_rule, added = free_ranges(ChoiceRule, fixed), choice_rule_names(kind)
    return free_ranges(kind, fixed) | {name: of_rule[name] for name in added if name in of_rule}


class _Likelihood:
    """The probabilities of people's choices, as a function of a learner's free parameters.

    A case is a session.
    """

    def __init__(
        self, kind: Any, fixed: Mapping[str, Any], choices: Choices, by: str | None
    ) -> None:
        self._kind, self._fixed, self._choices, self._weighted_by = kind, fixed, choices, by
        # Inside the ranges, since a default such as 0 may hide a fault from the learner's checks.
        example = self._model({n: one.value(0.4) for n, one in ranges_of(kind, fixed).items()})
        self._predictor = Predictor(example, choices)
        rows, starts = self._predictor.rows, choices.arrays.starts
        if not len(rows):
            raise LexiconError("There is no choice to score: fill in the column `chosen`.")
        sessions = starts.searchsorted(rows, "right") - 1
        self._items = choices.table().iloc[rows].reset_index(drop=True)
        labels = choices.people.assign(participant=choices.persons)
        weights = np.ones(len(rows))
        if by is not None:
            require_known("column for `folds`", [by], self._items.columns)
            if by != "participant":
                labels[by] = self._of_sessions(by, sessions)
            groups = pd.factorize(labels[by].iloc[sessions], use_na_sentinel=False)[0]
            weights /= np.bincount(groups)[groups]
        self.cases = Cases(labels, "participant", np.isin(np.arange(len(labels)), sessions))
        score = LogLoss(sessions, hits=weights, misses=np.zeros(len(rows)))
        self.term = Term(score, self._predict, example.learner.is_random)

    def _of_sessions(self, column: str, sessions: Any) -> pd.Series:
        values = self._items[column].groupby(sessions)
        if values.nunique(dropna=False).max() > 1:
            raise LexiconError(
                f"`folds` holds out whole runs of trials, and {column} changes within a person's: "
                "give a number, or a column such as lab or condition."
            )
        return values.first()

    def _model(self, values: Values) -> Model:
        return Model.at(self._kind, {**self._fixed, **values})

    def _predict(self, values: Values, seed: int) -> Floats:
        chances = self._predictor.following.chances(self._model(values), seed)
        return self._predictor.of_outcomes(chances)

    def _columns(self, values: Values, seed: int) -> Floats:
        """Scored row x (the probability of the answer, and of what the person did)."""
        predictor = self._predictor
        chances = predictor.following.chances(self._model(values), seed, shown=True)
        right = predictor.of_answers(chances)[predictor.rows]
        return np.column_stack([right, predictor.of_outcomes(chances)])

    def evaluate(self, estimates: Estimates, objective: str | None, seed: int) -> ChoiceFit:
        values, score = estimates.values, self.term.score
        model, items = self._model(values), self._items.assign(guessed=self._predictor.guessed())
        items[["predicted", "chance"]] = columns = self._columns(values, seed)
        held_out = None
        if estimates.folds is not None:
            items["fold"], columns = estimates.folds[score.cases], columns.copy()
            for fold, own in enumerate(estimates.without_fold if values else ()):
                rows = items["fold"] == fold
                columns[rows] = self._columns(own, seed)[rows]
            items[["cv_predicted", "cv_chance"]], held_out = columns, columns[:, 1]
        error = None
        if self.term.is_random:
            again = (self._predict(values, seed + n) for n in range(SEEDS_FOR_SE))
            error = float(np.std([score.of(p, self.cases.weights) for p in again], ddof=1))
        of_rule = {name: getattr(model.rule, name) for name in choice_rule_names(self._kind)}
        predicted, guessed = items["chance"].to_numpy(), items["guessed"].to_numpy()
        return ChoiceFit(
            name=type(model.learner).__name__,
            parameters=parameters_of(model.learner) | of_rule,
            objective=objective,
            estimates=estimates,
            cases=self.cases,
            scores={"log_loss": Scored(score, predicted, guessed, held_out)},
            data_digest=f"{self._choices.digest()} {self._weighted_by}",
            learner=model.learner,
            experiment=self._choices,
            items=items,
            log_loss_se=error,
            model=model,
            weighted_by=self._weighted_by,
        )


def fit_to_choices(
    kind: Any, fixed: Mapping[str, Any], choices: Choices, test: Any, *, seed: int, **options: Any
) -> ChoiceFit:
    """`options` are the `folds`, `resamples` and `jobs` of `fit`."""
    by = options["folds"] if isinstance(options["folds"], str) else None
    likelihood = _Likelihood(kind, fixed, choices, by)
    # A search also fits the noise of its particles, so it has another seed than the reported score.
    problem = Problem(ranges_of(kind, fixed), [likelihood.term], derive_seed(seed, "search"))
    label = getattr(kind, "__name__", type(kind).__name__)
    estimates = estimate(problem, likelihood.cases, label=label, **options)
    found = likelihood.evaluate(estimates, "likelihood", seed)
    if test is None:
        return found
    on_test = _Likelihood(kind, {**fixed, **estimates.values}, test, None)
    return replace(found, test=on_test.evaluate(Estimates(), None, seed))
