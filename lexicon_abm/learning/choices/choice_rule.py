"""A choice rule for learners that were defined without one that could be fitted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import check_parameters, declared_fields, parameter
from lexicon_abm._utils.errors import require_known
from lexicon_abm.learning.learner import Learner
from lexicon_abm.learning.notation import LearnerLike, build, parameter_names, with_brackets

CHOICE_RULE_NAMES = ("lapse", "exponent")


@dataclass(frozen=True)
class ChoiceRule:
    """P = (1 - lapse) p ** exponent / sum of those + lapse / n, for a learner's own chances p."""

    lapse: float = parameter(0.0, 0, 1, fit=True)
    exponent: float = parameter(1.0, 0, 100, fit=(0.05, 20))

    def __post_init__(self) -> None:
        check_parameters(self)

    def applied_to(self, chances: Floats) -> Floats:
        if self.exponent != 1:
            weights = (chances / chances.max(axis=1, keepdims=True)) ** self.exponent
            chances = weights / weights.sum(axis=1, keepdims=True)
        return np.asarray((1 - self.lapse) * chances + self.lapse / chances.shape[1])


def choice_rule_names(kind: type[Learner] | Learner) -> list[str]:
    """The parameters that a fit adds: none for a learner that is told the choices.

    Any other gets `lapse`, unless it has its own; and `exponent` if it chooses by Luce's rule.
    """
    kind = kind if isinstance(kind, type) else type(kind)
    own = {field.name for field in declared_fields(kind)}
    if hasattr(kind, "follower") or hasattr(kind, "observe"):
        return []
    wanted = {"lapse": "guessing" not in own, "exponent": kind.choose is Learner.choose}
    return [name for name, is_wanted in wanted.items() if is_wanted and name not in own]


class Model(NamedTuple):
    """A learner with its choice rule."""

    learner: Learner
    rule: ChoiceRule

    @classmethod
    def at(cls, kind: Any, values: Mapping[str, Any]) -> Self:
        added = choice_rule_names(kind)
        require_known("parameter", values, [*parameter_names(kind), *added])
        learner = build(kind, {name: v for name, v in values.items() if name not in added})
        return cls(learner, ChoiceRule(**{name: v for name, v in values.items() if name in added}))

    @classmethod
    def of(cls, learner: LearnerLike) -> Self:
        return cls.at(*with_brackets(learner, also=CHOICE_RULE_NAMES))
