"""The models of a recovery study. Learners and rules differ only in how they simulate and fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lexicon_abm._utils.checks import declared_fields
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.fitting.problem import with_fixed
from lexicon_abm.fitting.results import Fitted
from lexicon_abm.learning.choices.choice_rule import CHOICE_RULE_NAMES, Model, choice_rule_names
from lexicon_abm.learning.choices.fitting import ChoiceFit, ranges_of
from lexicon_abm.learning.choices.simulating import simulate_model
from lexicon_abm.learning.learner import Learner
from lexicon_abm.learning.notation import with_brackets
from lexicon_abm.learning.people.fitting import fit
from lexicon_abm.learning.people.results import Fit
from lexicon_abm.replay.games import Games
from lexicon_abm.replay.rule_fits import RuleFit, fit_rule, rule_and_brackets
from lexicon_abm.replay.rule_replay import RuleReplay
from lexicon_abm.replay.simulated_logs import simulated_games, with_groups


@dataclass(frozen=True)
class Candidate:
    """A learner's class or a rule, all its true values, and which of them its fits are told."""

    kind: Any
    truth: Mapping[str, Any]
    fixed: Mapping[str, Any]

    def simulate(self, design: Any, size: int, seed: int) -> Any:
        if isinstance(design, Games):
            return simulated_games(
                RuleReplay(self.kind, self.truth, with_groups(design, size)), {}, seed
            )
        return simulate_model(Model.at(self.kind, self.truth), design, size, seed)

    def fit(self, data: Any, seed: int) -> Fitted:
        options: dict[str, Any] = {
            "fixed": self.fixed,
            "objective": "likelihood",
            "seed": seed,
            "jobs": 1,
        }
        if isinstance(data, Games):
            return fit_rule(self.kind, data, runs=1, **options)  # no simulated score is used
        return fit(self.kind, data, **options)


def _fields_of(learner: Any) -> dict[str, Any]:
    return {field.name: getattr(learner, field.name) for field in declared_fields(learner)}


def _is_made_from_fields(kind: type) -> bool:
    maker = next(base for base in kind.__mro__ if "__init__" in vars(base))
    return "__dataclass_fields__" in vars(maker)


def _of_learner(model: Any) -> tuple[Any, dict[str, Any], dict[str, Any], set[str]]:
    kind: Any
    if isinstance(model, Fit):
        of_rule = model.model.rule if isinstance(model, ChoiceFit) else None
        kind = model.learner
        given = {name: getattr(of_rule, name) for name in choice_rule_names(kind) if of_rule}
    else:
        kind, given = with_brackets(model, also=CHOICE_RULE_NAMES)
    if isinstance(kind, Learner) and _is_made_from_fields(type(kind)):
        kind, given = type(kind), _fields_of(kind) | given
    learner, rule = Model.at(kind, given)
    own = _fields_of(getattr(learner, "space", learner) if type(learner) is not kind else learner)
    values = own | {name: getattr(rule, name) for name in choice_rule_names(kind)} | given
    return kind, given, values, {*ranges_of(kind, {})}


def _of_rule(model: Any, games: Games) -> tuple[Any, dict[str, Any], dict[str, Any], set[str]]:
    rule, given = (
        (model.players.rule, model.parameters)
        if isinstance(model, RuleFit)
        else rule_and_brackets(model)
    )
    values = RuleReplay(rule, given, games).parameters({})
    return rule, given, values, {*RuleReplay(rule, {}, games).ranges}


def candidate(model: Any, design: Any, fixed: Mapping[str, Any]) -> Candidate:
    has_games = isinstance(design, Games)
    if isinstance(model, Fitted) and isinstance(model, RuleFit) != has_games:
        raise LexiconError("The `design` for rules is games, and for learners a function.")
    kind, given, values, free = _of_rule(model, design) if has_games else _of_learner(model)
    own = {name: value for name, value in fixed.items() if name in values}
    truth = values | (with_fixed(given, own) if isinstance(model, str) else own)
    free &= {*model.free} if isinstance(model, Fitted) else free
    return Candidate(kind, truth, {n: v for n, v in truth.items() if n in own or n not in free})
