"""What the population's lexicon looks like."""

import math

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int32s
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.game.state import N_LIVE, NONE, PEAK_WORDS_HELD, WORDS_INVENTED
from lexicon_abm.measures.snapshot import Snapshot, needs_speech


def _n_live(now: Snapshot) -> Int32s:
    """Agent x object; empty if some agent knows its words by other means than counts."""
    live: Int32s = now.game.lexicons.rows[now.members, :, N_LIVE]
    keeps_counts = now.roster.keeps_counts[now.members]
    return live if np.count_nonzero(keeps_counts) == len(keeps_counts) else live[:0]


def agreement(now: Snapshot) -> float:
    """The chance that two different agents say the same word for an object."""
    return now.totals.agreement


def words_in_use(now: Snapshot) -> float:
    """How many words somebody would say for something."""
    return now.totals.words_in_use


def frozen_share(now: Snapshot) -> float:
    """The share of rows with a single live word."""
    return np.count_nonzero(live == 1) / live.size if (live := _n_live(now)).size else math.nan


@needs_speech
def homonymy(now: Snapshot) -> float:
    """The share of likeliest words that are also the same agent's for another object."""
    words = np.sort(now.likeliest_words, axis=1)
    repeats = np.pad(words[:, 1:] == words[:, :-1], ((0, 0), (1, 1)))
    shared = (repeats[:, 1:] | repeats[:, :-1])[words != NONE]
    return float(shared.mean()) if shared.size else math.nan


@needs_speech
def synonymy(now: Snapshot) -> float:
    """How many different words somebody would say for an object, on average."""
    return int(np.count_nonzero(now.totals.speech)) / now.game.n_objects


def words_held(now: Snapshot) -> float:
    """Live words, summed over all agents and objects."""
    return int(live.sum()) if (live := _n_live(now)).size else math.nan


def peak_words_held(now: Snapshot) -> float:
    """The highest `words_held` so far, under a rule whose rows start empty."""
    return (
        max(int(now.game.counters[PEAK_WORDS_HELD]), words_held(now))
        if now.game.config.starts_empty and now.roster.keeps_counts.all()
        else math.nan
    )


def words_invented(now: Snapshot) -> float:
    """How many new words agents have made up so far."""
    return int(now.game.counters[WORDS_INVENTED])


def word_shares(now: Snapshot) -> Floats:
    """Object x word: the share of the agents who would say it."""
    game, is_known = now.game, now.behaviour.says is not None
    require_memory(8 * game.n_objects * game.n_words, "A table of all words", "set `n_words`")
    shares = np.full((game.n_objects, game.n_words), 0.0 if is_known else math.nan)
    shares[now.cells] = now.totals.speech / now.n_agents
    return shares
