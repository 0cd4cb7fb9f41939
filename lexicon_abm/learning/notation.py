"""Learners written as text, as on the command line: "cooc + 3 * beagle(dimensions=300)"."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lexicon_abm._io.brackets import listed_values
from lexicon_abm._io.own_files import OwnFiles, names_code
from lexicon_abm._utils.checks import declared_fields
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm.learning.hybrids import Hybrid
from lexicon_abm.learning.learner import Learner
from lexicon_abm.learning.learners import LEARNERS
from lexicon_abm.learning.predication import Predication

LearnerLike = Learner | type[Learner] | str

_ONE = r"\s*([\w-]+)\s*(?:\(([^()]*)\))?\s*"
_WRITTEN = re.compile(rf"{_ONE}(?:\+\s*(?:([^*()\s]+)\s*\*)?{_ONE})?")
_OWN = re.compile(r"(.*:\w+)\s*(?:\(([^()]*)\))?\s*")
_OF_PREDICATION = ("n_neighbors", "power")


def _value(text: str) -> Any:
    word = text.strip().lower()
    try:
        return word == "true" if word in ("true", "false") else float(word)
    except ValueError:
        raise LexiconError(
            f"A learner's parameter is a number, true or false, not {text!r}."
        ) from None


def parameter_names(kind: Any) -> list[str]:
    return [*(field.name for field in declared_fields(kind)), *_OF_PREDICATION]


def _values(name: str, kind: Any, listed: str | None, also: Sequence[str] = ()) -> dict[str, Any]:
    texts = listed_values(name, listed)
    require_known(f"parameter of {name}", texts, [*parameter_names(kind), *also])
    return {key: _value(text) for key, text in texts.items()}


def build(kind: Any, values: Mapping[str, Any]) -> Learner:
    if isinstance(kind, Learner):
        return kind
    own = getattr(kind, "__dataclass_fields__", ())
    added = {key: values[key] for key in _OF_PREDICATION if key in values and key not in own}
    learner: Any = kind(**{key: value for key, value in values.items() if key not in added})
    return Predication(learner, **added) if added else learner


def _one(name: str, listed: str | None) -> Learner:
    return build(LEARNERS[name], _values(name, LEARNERS[name], listed))


def parse_learner(text: str) -> Learner:
    """Make a learner from its name, as the command line does.

    Args:
        text: A name, with any parameters in brackets, as "hal(window=3)". A space that is given
            `n_neighbors` or `power` gains predication, and "cooc + 3 * beagle" is a hybrid.

    Example:
        >>> from lexicon_abm.learning import parse_learner
        >>> parse_learner("hal(window=3)")
        Hal(window=3, objects_in_window=False)
    """
    written = _WRITTEN.fullmatch(text)
    if written is None:
        raise LexiconError(
            f"Cannot read the `learner` {text!r}: write NAME, NAME(KEY=VALUE, ...) or "
            "FIRST + WEIGHT * SECOND."
        )
    first, of_first, weight, second, of_second = written.groups()
    if second is None:
        return _one(first, of_first)
    return Hybrid(_one(first, of_first), _one(second, of_second), _value(weight or "1"))


def with_brackets(
    learner: Any, own_files: OwnFiles | None = None, also: Sequence[str] = ()
) -> tuple[Any, dict[str, Any]]:
    """The class and the values in its brackets, or else a whole learner and no values.

    `also` are names that the brackets may hold besides the learner's own.
    """
    name, listed = learner, None
    if own_files and names_code(learner) and (own := _OWN.fullmatch(learner)):
        name, listed = own.groups()
        learner = own_files.look_up(name)
    if isinstance(learner, str):
        if not (one := re.fullmatch(_ONE, learner)):
            return parse_learner(learner), {}
        name, listed = one.groups()
        learner = LEARNERS[name]
    if isinstance(learner, type) and issubclass(learner, Learner):
        if lacking := sorted(learner.__abstractmethods__):
            raise LexiconError(f"The `learner` {learner.__name__} has no method {lacking[0]}.")
        return learner, _values(name, learner, listed, also)
    if listed:
        raise LexiconError(f"A `learner` with brackets is a class, not {learner!r}.")
    if not isinstance(learner, Learner):
        raise LexiconError(f"A `learner` is a name or a Learner, not {learner!r}.")
    return learner, {}


def as_learner(learner: LearnerLike, own_files: OwnFiles | None = None) -> Learner:
    return build(*with_brackets(learner, own_files))
