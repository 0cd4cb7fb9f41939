"""The game itself: its state, random stream, schedulers and loop. It knows nothing of Mesa."""

from typing import TYPE_CHECKING

from lexicon_abm._utils.catalog import Catalog

if TYPE_CHECKING:
    from lexicon_abm.game.schedulers import Scheduler

SCHEDULERS: "Catalog[Scheduler]" = Catalog(
    "`scheduler`",
    __name__,
    {
        "round-robin": "schedulers:built_in",
        "random-speaker": "schedulers:built_in",
        "random-hearer": "schedulers:built_in",
        "random-edge": "schedulers:built_in",
        "shuffled": "schedulers:built_in",
    },
)
"""A new one is a function in a file here, and a line above."""

GAME_VERSION = 3
"""Raised whenever a seed comes to give another run, so that stores never mix the two.

`experiments/corrections.py` lists the settings that differ, so that stores of the others go on.
"""
