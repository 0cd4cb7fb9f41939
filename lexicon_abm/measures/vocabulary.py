"""What the population's lexicon looks like."""

from lexicon_abm.measures.snapshot import Snapshot


def agreement(now: Snapshot) -> float:
    """The chance that two different agents say the same word for an object."""
    return now.census.agreement


def words_in_use(now: Snapshot) -> float:
    """How many words somebody would say for something."""
    return now.census.words_in_use


def frozen_share(now: Snapshot) -> float:
    """The share of rows with a single live word."""
    return now.census.frozen_share
