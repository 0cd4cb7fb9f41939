"""Matrices that users give to agents."""

import numpy as np
from numpy.typing import ArrayLike

from lexicon_abm.errors import LexiconError
from lexicon_abm.game.state import Int32s
from lexicon_abm.plan import Plan


def checked_counts(counts: ArrayLike, plan: Plan) -> Int32s:
    """An object x word matrix of counts that the rule can work with."""
    matrix, shape = np.asarray(counts), (plan.n_objects, plan.n_words)
    if matrix.shape != shape:
        raise LexiconError(f"Counts must be n_objects x n_words, {shape}, not {matrix.shape}.")
    if matrix.dtype.kind not in "biuf" or not np.all(
        (matrix >= 0) & (matrix <= plan.resolution) & (matrix == np.floor(matrix))
    ):
        raise LexiconError(f"Counts must be whole numbers from 0 to {plan.resolution:,}.")
    if not plan.rule.starts_empty and np.any(matrix.sum(axis=1) != plan.resolution):
        raise LexiconError(f"Each row of counts must sum to `resolution`, {plan.resolution:,}.")
    return np.ascontiguousarray(matrix, np.int32).copy()
