"""The measures that a run records: the standard ones, and any that the user adds."""

from collections.abc import Iterable

from lexicon_abm.catalog import spell
from lexicon_abm.measures import MEASURES, STANDARD_MEASURES, Measure


def select(extra: Iterable[str | Measure]) -> dict[str, Measure]:
    """Measures by column name. A user's function is recorded under its own name."""
    chosen = {}
    for measure in (*STANDARD_MEASURES, *([extra] if isinstance(extra, str) else extra)):
        if callable(measure):
            chosen[measure.__name__] = measure
        else:
            chosen[spell("measure", measure, MEASURES)] = MEASURES[measure]
    return chosen
