"""How well agents understand each other."""

import math

from lexicon_abm.game.state import EPISODES, SUCCESSES
from lexicon_abm.measures.snapshot import Snapshot


def accuracy(now: Snapshot) -> float:
    """The chance that one agent, with no context, understands which object another names."""
    return now.census.accuracy


def error(now: Snapshot) -> float:
    return 1 - accuracy(now)


def neighbor_accuracy(now: Snapshot) -> float:
    """Accuracy over the network's edges, weighted by their meeting rates."""
    return now.neighbor_accuracy


def neighbor_error(now: Snapshot) -> float:
    return 1 - neighbor_accuracy(now)


def success_rate(now: Snapshot) -> float:
    """The share of all episodes so far in which the hearer, seeing the context, guessed right."""
    episodes = int(now.game.tally[EPISODES])
    return int(now.game.tally[SUCCESSES]) / episodes if episodes else math.nan
