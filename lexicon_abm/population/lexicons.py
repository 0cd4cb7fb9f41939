"""Lexicons that agents are given rather than learn."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from lexicon_abm.errors import LexiconError, unknown
from lexicon_abm.game.books import overwrite
from lexicon_abm.game.state import Game, Int32s
from lexicon_abm.measures.snapshot import Roster
from lexicon_abm.plan import Plan
from lexicon_abm.settings import checked_number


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


def _counts_of(lexicon: ArrayLike, plan: Plan, setting: str) -> Int32s:
    """Counts from a word for each object, or from a matrix of counts."""
    words = np.asarray(lexicon, object)
    if words.ndim == 2:
        return checked_counts(lexicon, plan)
    if words.shape != (plan.n_objects,):
        raise LexiconError(f"`{setting}` needs a word for each of the {plan.n_objects} objects.")
    counts = np.zeros((plan.n_objects, plan.n_words), np.int32)
    for obj, word in enumerate(words):
        counts[obj, checked_number(setting, word, int, 0, plan.n_words - 1)] = plan.resolution
    return counts


def _own_lexicon(place: int, n_lexicons: int, plan: Plan) -> Int32s:
    """One of several lexicons that differ for every object, and share no word if there is room."""
    if n_lexicons > plan.n_words:
        raise LexiconError(f"{n_lexicons} different lexicons need as many words: raise `n_words`.")
    stride = plan.n_objects if n_lexicons * plan.n_objects <= plan.n_words else 1
    return _counts_of((np.arange(plan.n_objects) + place * stride) % plan.n_words, plan, "lexicons")


def _n_lexicons(plan: Plan, roster: Roster) -> int:
    settled = len(roster.group_names) if plan.settings.lexicons == "settled" else 0
    return settled + bool(roster.committed.any() and plan.settings.committed_lexicon is None)


def give_group_lexicons(game: Game, plan: Plan, roster: Roster) -> None:
    lexicons, names = plan.settings.lexicons, [str(name) for name in roster.group_names]
    if lexicons == "settled":
        given = {g: _own_lexicon(g, _n_lexicons(plan, roster), plan) for g in range(len(names))}
    elif isinstance(lexicons, Mapping):
        for name in lexicons:
            if str(name) not in names:
                raise unknown("group in `lexicons`", name, names)
        given = {
            names.index(str(g)): _counts_of(own, plan, "lexicons") for g, own in lexicons.items()
        }
    else:
        raise LexiconError("`lexicons` must be fresh, settled, or a mapping from group to lexicon.")
    for agent, group in enumerate(roster.groups.tolist()):
        if group in given:
            overwrite(game, agent, given[group])


def give_committed_lexicon(game: Game, plan: Plan, roster: Roster) -> None:
    lexicon, count = plan.settings.committed_lexicon, _n_lexicons(plan, roster)
    if lexicon is None:
        counts = _own_lexicon(count - 1, count, plan)
    else:
        counts = _counts_of(lexicon, plan, "committed_lexicon")
    for agent in np.flatnonzero(roster.committed).tolist():
        overwrite(game, agent, counts)
