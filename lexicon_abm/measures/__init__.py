"""Numbers that describe a population. A new one is a function of a `Snapshot` and a line here."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from lexicon_abm._utils.errors import unknown

if TYPE_CHECKING:
    import pandas as pd

    from lexicon_abm._utils.arrays import Floats, Int64s
    from lexicon_abm.measures.snapshot import Snapshot

Measure = Callable[["Snapshot"], float]
Value = TypeVar("Value")


class Range(NamedTuple):
    """The least and the greatest value that a measure can have."""

    low: float
    high: float


SHARE, CORRELATION = Range(0, 1), Range(-1, 1)
NON_NEGATIVE, UNBOUNDED = Range(0, math.inf), Range(-math.inf, math.inf)


class _Computed(Generic[Value]):
    """An attribute whose value is computed by the function of its name in a module here."""

    def __init__(self, module: str, *, standard: bool = False, of_a_group: bool = False) -> None:
        self._module, self.is_standard, self.is_of_a_group = module, standard, of_a_group

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @cached_property
    def _function(self) -> Any:
        """Imported when first used, so that `--help` is quick."""
        return resolve_name(f"{__name__}.{self._module}:{self._name}")

    def __call__(self, now: Snapshot) -> Value:
        now.game  # noqa: B018 (which refuses once the run has gone on)
        if now.is_of_a_group and not self.is_of_a_group:
            raise unknown("measure of a group", self._name, OF_A_GROUP)
        value: Value = self._function(now) if now.n_agents else float("nan")  # type: ignore[assignment]
        return value

    def __get__(self, owner: Any, kind: type | None = None) -> Value:
        return self if owner is None else self(owner.snapshot())  # type: ignore[return-value]


class _Number(_Computed[float]):
    """One that is a single number, so that results can record it."""

    def __init__(
        self, module: str, within: Range, *, standard: bool = False, of_a_group: bool = False
    ) -> None:
        super().__init__(module, standard=standard, of_a_group=of_a_group)
        self.range = within


class Measured:
    """The measures, as attributes of a model or a snapshot."""

    accuracy = _Number("communication", SHARE, standard=True, of_a_group=True)
    error = _Number("communication", SHARE, standard=True, of_a_group=True)
    neighbor_accuracy = _Number("communication", SHARE, standard=True)
    neighbor_error = _Number("communication", SHARE, standard=True)
    success_rate = _Number("communication", SHARE, standard=True)
    agreement = _Number("vocabulary", SHARE, standard=True, of_a_group=True)
    words_in_use = _Number("vocabulary", NON_NEGATIVE, standard=True, of_a_group=True)
    frozen_share = _Number("vocabulary", SHARE, standard=True, of_a_group=True)
    within_group_accuracy = _Number("groups", SHARE)
    between_group_accuracy = _Number("groups", SHARE)
    conversion = _Number("groups", SHARE, of_a_group=True)
    committed_agents = _Number("groups", NON_NEGATIVE, of_a_group=True)
    group_size_played = _Number("groups", Range(2, math.inf))
    weighted_accuracy = _Number("communication", SHARE)
    context_accuracy = _Number("in_context", SHARE)
    complexity = _Number("efficiency", NON_NEGATIVE, of_a_group=True)
    informativeness = _Number("efficiency", NON_NEGATIVE, of_a_group=True)
    payoff = _Number("payoffs", SHARE, of_a_group=True)
    dialects = _Number("dialects", NON_NEGATIVE, of_a_group=True)
    dialect_match = _Number("dialects", Range(-0.5, 1))
    homonymy = _Number("vocabulary", SHARE, of_a_group=True)
    synonymy = _Number("vocabulary", NON_NEGATIVE, of_a_group=True)
    words_held = _Number("vocabulary", NON_NEGATIVE, of_a_group=True)
    peak_words_held = _Number("vocabulary", NON_NEGATIVE)
    words_invented = _Number("vocabulary", NON_NEGATIVE)
    retention = _Number("generations", SHARE, of_a_group=True)
    young_accuracy = _Number("generations", SHARE)
    old_accuracy = _Number("generations", SHARE)
    compositionality = _Number("structure", CORRELATION, of_a_group=True)
    transmission_error = _Number("structure", SHARE)
    degenerate_share = _Number("structure", SHARE, of_a_group=True)
    holistic_share = _Number("structure", SHARE, of_a_group=True)
    compositional_share = _Number("structure", SHARE, of_a_group=True)

    word_shares: _Computed[Floats] = _Computed("vocabulary")
    need: _Computed[Floats] = _Computed("efficiency")
    dialect_labels: _Computed[Int64s] = _Computed("dialects")
    accuracy_by_age: _Computed[pd.DataFrame] = _Computed("generations")
    accuracy_by_group: _Computed[pd.DataFrame] = _Computed("groups")
    payoffs: _Computed[Floats] = _Computed("payoffs")
    intelligibility: _Computed[Floats] = _Computed("communication")


MEASURES = {name: one for name, one in vars(Measured).items() if isinstance(one, _Number)}
STANDARD_MEASURES = tuple(name for name, one in MEASURES.items() if one.is_standard)
OF_A_GROUP = tuple(name for name, one in MEASURES.items() if one.is_of_a_group)

_OF_A_RUN = dict.fromkeys(("episodes", "freezing_time", "consensus_time"), NON_NEGATIVE)
_RANGES = {name: one.range for name, one in MEASURES.items()} | _OF_A_RUN | {"finished": SHARE}


def range_of(column: str) -> Range:
    """That of a column of results, such as "mean_accuracy:north". A user's is unbounded."""
    name = column.partition(":")[0]
    return _RANGES.get(name) or _RANGES.get(name.removeprefix("mean_"), UNBOUNDED)
