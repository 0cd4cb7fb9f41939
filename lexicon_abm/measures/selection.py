"""The measures that a run records: the standard ones, and any that the user adds."""

from collections.abc import Iterable
from functools import cache, partial
from typing import TYPE_CHECKING

from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_list
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.measures import MEASURES, OF_A_GROUP, STANDARD_MEASURES, Measure

if TYPE_CHECKING:
    from lexicon_abm.measures.snapshot import Snapshot

INCOMPLETE_RUNS = ("unfinished", "failed", "missing")  # a summary's counts of them
RESULT_COLUMNS = (
    *("setting", "sample", "seed", "time", "episodes", "edges", "recent_success_rate"),
    *("stop_reason", "finished", "failure", "freezing_time", "consensus_time"),
    *("runs", *INCOMPLETE_RUNS),
)


def mean_column(name: str) -> str:
    """The column of a measure's time average."""
    return f"mean_{name}"


def listed(measures: Iterable[str | Measure] | str | Measure) -> list[str | Measure]:
    is_one = isinstance(measures, str) or callable(measures)
    return checked_list("measures", [measures] if is_one else measures)


def _measure_group(name: str, group: str, now: "Snapshot") -> float:
    return MEASURES[name](now.group(group))


@cache
def _named(written: str) -> tuple[str, Measure]:
    """A measure of the population, or of one group as "accuracy:north"."""
    name, colon, group = written.partition(":")
    if not colon:
        return (name := spell("measure", name, MEASURES)), MEASURES[name]
    name, group = spell("measure of a group", name, OF_A_GROUP), group.strip()
    return f"{name}:{group}", partial(_measure_group, name, group)


def select(extra: Iterable[str | Measure]) -> dict[str, Measure]:
    """Measures by column name. A user's function is recorded under its own name."""
    chosen: dict[str, Measure] = {}
    for measure in (*STANDARD_MEASURES, *listed(extra)):
        if callable(measure) and not hasattr(measure, "__name__"):
            raise LexiconError(f"Each of `measures` needs a name, unlike {measure!r}: use def.")
        name, function = (measure.__name__, measure) if callable(measure) else _named(str(measure))
        if chosen.setdefault(name, function) is not function or name in RESULT_COLUMNS:
            raise LexiconError(f"One of `measures` is called {name}, as a result is: rename it.")
    return chosen


def as_number(name: str, measure: Measure, now: "Snapshot") -> float:
    """The measure's value, for a table of results."""
    value = measure(now)
    try:
        return float(value)
    except (TypeError, ValueError):
        raise LexiconError(
            f"Each of `measures` returns one number, but {name} gave {type(value).__name__}: "
            "reduce it to one, or collect it in a model's `model_reporters`."
        ) from None
