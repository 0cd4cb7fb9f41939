"""The population's naming on the plane of `EfficiencyPlane`."""

import math

import numpy as np

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.efficiency.information import mutual_information
from lexicon_abm.measures.snapshot import Snapshot, cached

_ROUNDING = 1e-7


def need(now: Snapshot) -> Floats:
    """Each object's share of the topics; NaN where speakers choose them."""
    game = now.game
    if len(game.meanings.need):
        return game.meanings.need
    return np.full(game.n_objects, 1 / game.n_objects if now.draws.has_random_topics else math.nan)


@cached
def _joint(now: Snapshot) -> Floats | None:
    """P(object, word), for the words that are said. None if somebody would invent one."""
    objects, words = now.cells
    said, columns = np.unique(words, return_inverse=True)
    require_memory(24 * now.game.n_objects * len(said), "A table of all words", "set `n_words`")
    joint = np.zeros((now.game.n_objects, len(said)))
    joint[objects, columns] = need(now)[objects] * now.totals.speech / now.n_agents
    return joint / joint.sum() if joint.sum() > 1 - _ROUNDING else None


def complexity(now: Snapshot) -> float:
    """I(O; W) in bits, where O is drawn by its need and W by `word_shares`."""
    return math.nan if (joint := _joint(now)) is None else mutual_information(joint)


def informativeness(now: Snapshot) -> float:
    """I(W; U) in bits, where U is drawn by O's row of the similarities."""
    joint, alike = _joint(now), now.game.meanings.similarity
    if joint is None or len(alike) == 0:
        return complexity(now)
    return mutual_information((joint / alike.sum(axis=1, keepdims=True)).T @ alike)
