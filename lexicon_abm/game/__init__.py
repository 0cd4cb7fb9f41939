"""The game itself: its state, random stream, schedulers and loop. It knows nothing of Mesa."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lexicon_abm._utils.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.game.rule import Rule

SCHEDULERS = (
    "round-robin",
    "random-speaker",
    "random-hearer",
    "random-edge",
    "shuffled",
    "rounds",
)

SPEAKERS: "Catalog[Callable[[Rule], Rule]]" = Catalog(
    "`speaker`",
    __name__,
    {
        "strongest": "speakers:with_strongest_speaker",
        "exclusive": "speakers:with_exclusive_speaker",
        "matching": "speakers:with_matching_speaker",
        "obverter": "speakers:with_obverter",
    },
)

HEARERS: "Catalog[Callable[[Rule], Rule]]" = Catalog(
    "`hearer`",
    __name__,
    {"strongest": "speakers:with_strongest_hearer", "matching": "speakers:with_matching_hearer"},
)

GAME_VERSION = 5
"""Raised whenever a seed comes to give another run, so that stores never mix the two.

`simulation/corrections.py` lists the settings that differ, so that stores of the others go on.
"""
