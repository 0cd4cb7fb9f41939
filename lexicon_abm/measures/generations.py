"""What turnover does to a lexicon."""

import math

import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm.game.state import EPISODES, NONE
from lexicon_abm.measures.snapshot import Snapshot, needs_speech

_AGE_CLASSES = 10


def ages(now: Snapshot) -> Int64s:
    return int(now.game.counters[EPISODES]) - now.game.agents.born


@needs_speech
def retention(now: Snapshot) -> float:
    """The probability that an agent now says the word that a founder began with."""
    founding = now.roster.founding if now.episodes else now.whole.known_words
    assert founding is not None  # the run records them before its first episode
    pairs = now.behaviour.pairs
    founded = np.arange(now.game.n_objects) * (now.game.n_words + 1) + founding
    founded = np.sort(founded[founding != NONE])
    founders = founded.searchsorted(pairs, "right") - founded.searchsorted(pairs, "left")
    kept = float((now.totals.speech * founders).sum())
    return kept / len(founded) / now.n_agents if len(founded) else math.nan


def _accuracy_of(now: Snapshot, side: int) -> float:
    """As hearers, of the agents above (1) or below (-1) the mean age."""
    lived = ages(now)
    understood = now.totals.understood[np.sign(lived - lived.mean()) == side]
    return float(understood.mean()) if understood.size else math.nan


def young_accuracy(now: Snapshot) -> float:
    """How well the agents below the mean age understand all others."""
    return _accuracy_of(now, -1)


def old_accuracy(now: Snapshot) -> float:
    """How well the agents above the mean age understand all others."""
    return _accuracy_of(now, 1)


def accuracy_by_age(now: Snapshot) -> pd.DataFrame:
    """Mean `age`, mean `accuracy` as hearers and number of `agents`, in up to ten age classes."""
    agents = pd.DataFrame({"age": ages(now), "accuracy": now.totals.understood})
    classes = (agents["age"].rank(method="min") - 1) * _AGE_CLASSES // len(agents)
    grouped = agents.groupby(classes.to_numpy())
    return grouped.mean().assign(agents=grouped.size()).reset_index(drop=True)
