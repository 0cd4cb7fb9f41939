"""Groups in contact, and committed minorities."""

import math

import numpy as np
import pandas as pd
from scipy import sparse

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.game.state import NONE, n_guesses
from lexicon_abm.measures.snapshot import Snapshot, cached, needs_speech


@cached
def _by_group(now: Snapshot) -> tuple[sparse.csr_array, sparse.csr_array, Floats] | None:
    """Each group's sums of S and of R, and the sum of S_i · R_i over its members i."""
    (says, hears, pairs), groups = now.transmission, now.roster.groups
    if says is None or hears is None:
        return None
    members = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    said, heard = says.matrix(len(pairs)).copy(), hears.matrix(len(pairs)).copy()
    return members @ said, members @ heard, members @ said.multiply(heard).sum(axis=1)


def _within(now: Snapshot) -> tuple[float, int]:
    """The summed accuracy of the ordered pairs within groups, and their number."""
    sizes, total = np.bincount(now.roster.groups), math.nan
    if sums := _by_group(now):
        said, heard, own = sums
        total = max(0.0, float(said.multiply(heard).sum() - own.sum())) / now.game.n_objects
    return total, int(sizes @ (sizes - 1))


def within_group_accuracy(now: Snapshot) -> float:
    """Accuracy over the pairs of agents in the same group; NaN if there is only one group."""
    total, pairs = _within(now)
    return total / pairs if pairs and now.roster.has_groups else math.nan


def between_group_accuracy(now: Snapshot) -> float:
    """Accuracy over the pairs of agents in different groups; NaN if there is only one group."""
    (total, pairs), all_pairs = _within(now), now.game.n_agents * (now.game.n_agents - 1)
    if pairs == all_pairs or math.isnan(total):
        return math.nan
    rest = max(0.0, now.totals.accuracy * all_pairs - total)
    return round(rest / (all_pairs - pairs), 12)  # a difference of sums leaves rounding error


def accuracy_by_group(now: Snapshot) -> pd.DataFrame:
    """The speakers' group x the hearers': the accuracy of the pairs of different agents."""
    sizes = np.bincount(now.roster.groups)
    names = now.roster.group_names[: len(sizes)]
    require_memory(40 * len(names) ** 2, "A table of all groups", "use within_group_accuracy")
    pairs = (np.outer(sizes, sizes) - np.diag(sizes)) * now.game.n_objects
    totals = np.full(pairs.shape, np.nan)
    if sums := _by_group(now):
        said, heard, own = sums
        totals = np.maximum(0, (said @ heard.T).toarray() - np.diag(own))
    speakers, hearers = (pd.Index(names, name=role) for role in ("speaker", "hearer"))
    table = pd.DataFrame(totals / np.where(pairs, pairs, np.nan), speakers, hearers)
    return table.loc[sizes > 0, sizes > 0]


@needs_speech
def conversion(now: Snapshot) -> float:
    """The share of the other agents' rows whose likeliest word is the committed agents'.

    An object for which they have no likeliest word in common is left out.
    """
    committed = now.roster.committed
    others = now.likeliest_words[~committed[now.members]]
    if not (committed.any() and others.size):
        return math.nan
    each = now.whole.likeliest_words[committed]
    theirs = each[0]
    has_one = (theirs != NONE) & (each == theirs).all(axis=0)
    return float((others == theirs)[:, has_one].mean()) if has_one.any() else math.nan


def committed_agents(now: Snapshot) -> float:
    """The number of agents who are committed."""
    return float(now.roster.committed[now.members].sum())


def group_size_played(now: Snapshot) -> float:
    """The mean number of agents in the episodes so far: the speaker and its hearers."""
    return 1 + n_guesses(now.game) / now.episodes if now.episodes else math.nan
