"""Numbers that describe a population. A new one is a function of a `Snapshot` and a line here."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lexicon_abm.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.measures.snapshot import Snapshot

Measure = Callable[["Snapshot"], float]

_STANDARD = {
    "accuracy": "communication:accuracy",
    "error": "communication:error",
    "neighbor_accuracy": "communication:neighbor_accuracy",
    "neighbor_error": "communication:neighbor_error",
    "success_rate": "communication:success_rate",
    "agreement": "vocabulary:agreement",
    "words_in_use": "vocabulary:words_in_use",
    "frozen_share": "vocabulary:frozen_share",
}
_ON_REQUEST: dict[str, str] = {}

STANDARD_MEASURES = tuple(_STANDARD)
MEASURES: Catalog[Measure] = Catalog("measure", __name__, _STANDARD | _ON_REQUEST)
