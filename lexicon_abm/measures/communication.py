"""How well agents understand each other."""

import math

import numpy as np

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.game.state import SUCCESSES, n_guesses
from lexicon_abm.measures.behaviour import with_all_others, with_neighbors
from lexicon_abm.measures.snapshot import Snapshot, cached


def accuracy(now: Snapshot) -> float:
    """The probability that one agent, with no context and through noise, understands another."""
    return now.totals.accuracy


def error(now: Snapshot) -> float:
    """1 - `accuracy`: the probability that one agent misunderstands another."""
    return max(1 - accuracy(now), 0.0)  # not below it by rounding; NaN stays


@cached
def neighbor_accuracy(now: Snapshot) -> float:
    """Accuracy over the network's edges, by their weights, whatever the scheduler."""
    if now.network.is_complete:
        return now.totals.accuracy
    (says, hears, pairs), links = now.transmission, now.network.incoming
    if says is None or hears is None:
        return math.nan
    heard = with_neighbors(hears, says, links, len(pairs)) / now.game.n_objects
    return float(np.average(heard, weights=now.network.strengths))


def neighbor_error(now: Snapshot) -> float:
    """1 - `neighbor_accuracy`."""
    return max(1 - neighbor_accuracy(now), 0.0)


def weighted_accuracy(now: Snapshot) -> float:
    """Accuracy with each object counted by its share of the topics."""
    game = now.game
    if len(game.meanings.need) == 0:
        return now.totals.accuracy
    says, hears, pairs = now.tabulator.weighted_by_need(game)
    if says is None or hears is None:
        return math.nan
    understood = with_all_others(hears, says, len(pairs))
    return float(understood.mean()) / (now.n_agents - 1) / game.n_objects


def success_rate(now: Snapshot) -> float:
    """The share of all guesses so far that were right. Hearers see the context."""
    guesses = n_guesses(now.game)
    return int(now.game.counters[SUCCESSES]) / guesses if guesses else math.nan


def intelligibility(now: Snapshot) -> Floats:
    """Speaker x hearer: the accuracy of every pair. The only measure that is quadratic in P."""
    (says, hears, pairs), n_agents = now.transmission, now.n_agents
    require_memory(
        24 * n_agents**2, "The intelligibility matrix", "use `groups` and their measures"
    )
    if says is None or hears is None:
        return np.full((n_agents, n_agents), np.nan)
    summed: Floats = (says.matrix(len(pairs)) @ hears.matrix(len(pairs)).T).toarray()
    if "partner" in now.tabulator.heeds:  # nobody is its own
        np.fill_diagonal(summed, np.nan)
    return summed / now.game.n_objects
