"""Fitting a word learner to people's accuracy in a cross-situational experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.fitting.estimating import Estimates, estimate
from lexicon_abm.fitting.problem import Problem, Term, Values, with_fixed
from lexicon_abm.fitting.resampling import Cases
from lexicon_abm.fitting.results import Scored, scored
from lexicon_abm.fitting.results import compare as compare
from lexicon_abm.fitting.scores import LogLoss, Squares
from lexicon_abm.learning.choices.choice_rule import CHOICE_RULE_NAMES, choice_rule_names
from lexicon_abm.learning.choices.data import Choices
from lexicon_abm.learning.choices.fitting import fit_to_choices
from lexicon_abm.learning.learner import Learner, check_is_random_as_declared
from lexicon_abm.learning.notation import LearnerLike, build, parameter_names, with_brackets
from lexicon_abm.learning.people.experiment import Experiment
from lexicon_abm.learning.people.prediction import chances
from lexicon_abm.learning.people.results import SEEDS_FOR_SE, free_ranges, parameters_of
from lexicon_abm.learning.people.results import Fit as Fit


@dataclass(frozen=True, eq=False)
class _Predictor:
    """A learner's predictions for an experiment, as a function of its free parameters."""

    kind: Any  # the learner's class, or a learner with nothing to fit
    fixed: Mapping[str, Any]
    experiment: Experiment

    def learner(self, values: Values) -> Learner:
        return build(self.kind, {**self.fixed, **values})

    def predict(self, values: Values, seed: int, shown: bool = False) -> Floats:
        """Each test item's probability of a right answer. `shown` is for a progress bar."""
        return chances(self.learner(values), self.experiment, seed, shown=shown)

    def smoothed(self, predicted: Floats, guessed: Floats) -> Floats:
        """For a random learner, (n predicted + guessed) / (n + 1), with n simulated participants.

        So an answer that none of them gave still has a probability above 0.
        """
        learner = self.learner({})
        share = 1 / (learner.participants + 1) if learner.is_random else 0
        return np.asarray(predicted.clip(0, 1) * (1 - share) + guessed * share)

    def likelihoods(self, guessed: Floats, values: Values, seed: int) -> Floats:
        return self.smoothed(self.predict(values, seed), guessed)

    def terms(self, items: pd.DataFrame) -> dict[str, Term]:
        accuracy, rows = items["accuracy"].to_numpy(), np.arange(len(items))
        is_random = self.learner({}).is_random
        terms = {"sse": Term(Squares(rows, accuracy), self.predict, is_random)}
        if "n" in items:
            n = items["n"].fillna(0).to_numpy()
            log_loss = LogLoss(
                rows, hits=np.nan_to_num(accuracy) * n, misses=np.nan_to_num(1 - accuracy) * n
            )
            guessed = 1 / items["alternatives"].to_numpy()
            terms["log_loss"] = Term(log_loss, partial(self.likelihoods, guessed), is_random)
        return terms


def _cases(items: pd.DataFrame) -> Cases:
    unit = "participant" if "participant" in items else "condition"
    return Cases(items.drop(columns="accuracy"), unit, items["accuracy"].notna().to_numpy())


def _evaluate(predictor: _Predictor, estimates: Estimates, objective: str | None, seed: int) -> Fit:
    """Predict and score at the estimated values."""
    items = predictor.experiment.table()
    learner = predictor.learner(estimates.values)
    check_is_random_as_declared(learner, predictor.experiment.conditions[0].training)
    cases = _cases(items)
    terms = predictor.terms(items)
    guessed = 1 / items["alternatives"].to_numpy()
    predicted = predictor.predict(estimates.values, seed, shown=True)
    scores = {"sse": scored(terms["sse"], predicted, guessed, estimates, seed)}
    items["predicted"] = predicted
    held_out = scores["sse"].held_out
    if held_out is not None:
        items["fold"], items["cv_predicted"] = estimates.folds, held_out
        held_out = predictor.smoothed(held_out, guessed)
    error = None
    if term := terms.get("log_loss"):
        predicted = predictor.smoothed(predicted, guessed)
        scores["log_loss"] = Scored(term.score, predicted, guessed, held_out)
        if term.is_random:
            again = (term.predict(estimates.values, seed + n) for n in range(SEEDS_FOR_SE))
            error = float(np.std([term.score.of(p, cases.weights) for p in again], ddof=1))
    return Fit(
        name=type(learner).__name__,
        parameters=parameters_of(learner),
        objective=objective,
        estimates=estimates,
        cases=cases,
        scores=scores if cases.has_data.any() else {},
        data_digest=predictor.experiment.digest(),
        learner=learner,
        experiment=predictor.experiment,
        items=items,
        log_loss_se=error,
    )


def score_unfitted(learner: Learner, experiment: Experiment, seed: int) -> Fit:
    """The learner's predictions, and its scores if there are any, with nothing fitted."""
    seed = checked_number("seed", seed, int, 0)
    return _evaluate(_Predictor(learner, {}, experiment), Estimates(), None, seed)


def fit(
    learner: LearnerLike,
    experiment: Experiment | Choices,
    *,
    fixed: Mapping[str, Any] | None = None,
    objective: str | None = None,
    folds: int | str | None = None,
    resamples: int | None = None,
    test: Experiment | Choices | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Fit:
    """Fit the parameters that a learner declares with `fit` to people's accuracy or choices.

    On `Choices`, `log_loss` is the mean of -ln P(a choice | the person's earlier trials and
    choices). A learner that is not told the choices gets a choice rule, which is fitted too:
    `lapse`, and an `exponent` if it chooses by Luce's rule. With `folds` by a column, such as
    "lab", each of its values has the same weight, in the search and in the scores.

    For a random learner, `log_loss` is estimated from other simulated participants than the search
    had, with one guesser added, and `log_loss_se` is its error.

    Args:
        learner: A class, or a name, which may fix parameters in brackets: "kachergis(alpha=1)".
        experiment: From `read_experiment`, `load_xsl` or `load_choices`.
        fixed: Further parameters to keep at given values.
        objective: "likelihood", the default for single answers or counts, or "squares".
        folds: Cross-validate. With a number, the i-th participant, or else condition, is in fold i
            mod `folds`. With a column of the experiment's table, each of its values is a fold.
        resamples: Give 95% intervals, from so many refits to participants or conditions that are
            drawn with replacement.
        test: Another experiment, on which the fitted learner is scored.
        seed: The seed of the search, the simulated participants and the resampling.
        jobs: The processes to use; by default one for each core.

    Example:
        >>> from lexicon_abm.learning import fit, simulate, trueswell
        >>> people = simulate("propose-but-verify(alpha=0.4)", trueswell(), participants=20)
        >>> result = fit("propose-but-verify(alpha_confirmed=0.71)", people, jobs=1)
        >>> print(f"{result.parameters['alpha']:.1f}")
        0.4
    """
    if not all(isinstance(one, Experiment | Choices) for one in (experiment, test or experiment)):
        raise LexiconError("A learner is fitted to experiments, as from `read_experiment`.")
    has_choices = isinstance(experiment, Choices)
    if test is not None and isinstance(test, Choices) != has_choices:
        raise LexiconError(
            "Only one of the experiment and its `test` has people's single choices, so their "
            "scores would not be alike: give two of a kind."
        )
    kind, given = with_brackets(learner, also=CHOICE_RULE_NAMES if has_choices else ())
    given = with_fixed(given, fixed)
    seed = checked_number("seed", seed, int, 0)
    added = choice_rule_names(kind) if has_choices else []
    if isinstance(kind, Learner) and (given.keys() - added or free_ranges(kind, {})):
        raise LexiconError(
            f"A made learner does not tell which parameters are fixed: fit its class, "
            f"{type(kind).__name__}, with `fixed`, or test it as it is with `predict`."
        )
    if isinstance(kind, type):
        require_known(f"parameter of {kind.__name__}", given, [*parameter_names(kind), *added])
    if isinstance(experiment, Choices):
        spell("`objective` for single choices", objective or "likelihood", ["likelihood"])
        options = {"folds": folds, "resamples": resamples, "seed": seed, "jobs": jobs}
        return fit_to_choices(kind, given, experiment, test, **options)
    assert not isinstance(test, Choices)
    predictor = _Predictor(kind, given, experiment)
    items = experiment.table()
    terms = predictor.terms(items)
    unfitted = predictor.learner({})
    default = "likelihood" if "log_loss" in terms else "squares"
    objective = spell("`objective`", objective or default, Fit.objectives)
    if objective == "likelihood" and "log_loss" not in terms:
        raise LexiconError(
            "A likelihood needs to know how many answers are behind each accuracy: add a column "
            "n, or give each participant's answers as 0 or 1."
        )
    check_is_random_as_declared(unfitted, experiment.conditions[0].training)
    # A search also fits the noise of its simulated participants, which would bias AIC. So for a
    # likelihood it has another seed than the reported score.
    search_seed = derive_seed(seed, "search") if objective == "likelihood" else seed
    problem = Problem(free_ranges(kind, given), [terms[Fit.objectives[objective][0]]], search_seed)
    label = type(unfitted).__name__
    estimates = estimate(
        problem, _cases(items), folds=folds, resamples=resamples, jobs=jobs, label=label
    )
    found = _evaluate(predictor, estimates, objective, seed)
    return replace(found, test=score_unfitted(found.learner, test, seed)) if test else found
