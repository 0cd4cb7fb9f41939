"""Dialects: sets of agents who share most of their words with one typical lexicon."""

import math

import numpy as np

from lexicon_abm._jit.compiling import compilable, compiled_when_large
from lexicon_abm._utils.arrays import Bools, Int32s, Int64s
from lexicon_abm.game.state import IS_PLAYER, NONE
from lexicon_abm.measures.snapshot import Snapshot, cached, needs_speech

MAX_DIALECTS = 100  # what keeps the search linear in the population
_REFINEMENTS = 3


@compilable
def _in_common(lexicon: Int32s, typical: Int32s) -> int:
    common = 0
    for obj in range(len(typical)):
        common += (lexicon[obj] == typical[obj]) & (typical[obj] != NONE)
    return common


@compiled_when_large(lambda lexicons, agents, _: len(agents) * lexicons.shape[1] / 2)
def _near(lexicons: Int32s, agents: Int64s, typical: Int32s) -> Bools:
    """Which of the agents share more than half of their words with the typical lexicon."""
    near = np.empty(len(agents), np.bool_)
    for place, agent in enumerate(agents):
        near[place] = 2 * _in_common(lexicons[agent], typical) > len(typical)
    return near


@compiled_when_large(lambda lexicons, agents, _: len(agents) * lexicons.shape[1] / 2)
def _most_common(lexicons: Int32s, agents: Int64s, votes: Int64s) -> Int32s:
    """Each object's modal word, the lowest of tied ones. `votes` is zeroed working space."""
    typical = np.full(lexicons.shape[1], NONE, np.int32)
    for obj in range(len(typical)):
        for agent in agents:
            word, best = lexicons[agent, obj], typical[obj]
            votes[word] += 1
            if votes[word] > votes[best] or (votes[word] == votes[best] and word < best):
                typical[obj] = word
        for agent in agents:
            votes[lexicons[agent, obj]] = 0
    return typical


@compiled_when_large(lambda lexicons, typicals: lexicons.size * len(typicals) / 2)
def _nearest(lexicons: Int32s, typicals: Int32s) -> Int64s:
    labels = np.full(len(lexicons), NONE)
    for agent in range(len(lexicons)):
        best = lexicons.shape[1] // 2
        for label in range(len(typicals)):
            common = _in_common(lexicons[agent], typicals[label])
            if common > best:
                labels[agent], best = label, common
    return labels


def _typical_lexicons(lexicons: Int32s, plays: Bools) -> Int32s:
    """Greedy k-modes clustering.

    A cluster begins at the agent whose words are most widespread among those not yet in one, and
    its centre moves to its members' modal words while that loses no member.
    """
    spread, votes = np.zeros(len(lexicons)), np.zeros(lexicons.max(initial=0) + 2, np.int64)
    for words in lexicons.T:
        spread += np.bincount(words + 1, plays)[words + 1] * (words != NONE)
    has_enough = 2 * np.count_nonzero(lexicons != NONE, axis=1) > lexicons.shape[1]
    order = np.argsort(-spread, kind="stable")
    lexicons, found = lexicons[order[has_enough[order]]], []  # in order, for the processor's cache
    left = np.arange(len(lexicons))
    for _ in range(MAX_DIALECTS):
        if len(left) < 2:
            break
        near = _near(lexicons, left, typical := lexicons[left[0]])
        for _ in range(_REFINEMENTS if np.count_nonzero(near) > 1 else 0):
            candidate = _most_common(lexicons, left[near], votes)
            if candidate.tobytes() == typical.tobytes():
                break
            closer = _near(lexicons, left, candidate)
            if np.count_nonzero(closer) < np.count_nonzero(near):
                break
            typical, near = candidate, closer
        if np.count_nonzero(near) > 1:
            found.append(typical)
        left = left[~near]
    return np.array(found, np.int32).reshape(-1, lexicons.shape[1])


@cached
def find_dialects(now: Snapshot) -> tuple[Int64s, Int32s]:
    """Each agent's dialect, and each dialect's typical lexicon."""
    lexicons, plays = now.likeliest_words, now.game.agents.roles[now.members] & IS_PLAYER > 0
    typicals = _typical_lexicons(lexicons := np.ascontiguousarray(lexicons), plays)
    labels = _nearest(lexicons, typicals)
    sizes = np.bincount(labels[labels != NONE])
    by_size = np.argsort(-sizes, kind="stable")
    ranked = np.append(np.where(sizes > 1, np.argsort(by_size), NONE), NONE)[labels]
    return ranked, typicals[by_size[: np.count_nonzero(sizes > 1)]]


def dialect_labels(now: Snapshot) -> Int64s:
    """Each agent's dialect, numbered from the largest down; -1 for an agent in none.

    An agent belongs to the typical lexicon with which it shares most likeliest words, if that is
    more than half of them. A dialect has at least two speakers.
    """
    return find_dialects(now)[0].copy()


@needs_speech
def dialects(now: Snapshot) -> float:
    """The number of dialects, as `dialect_labels` finds them."""
    return int(dialect_labels(now).max()) + 1


def _pairs_together(*labels: Int64s) -> int:
    """The number of pairs of agents who have the same label in each of the partitions."""
    sizes = np.unique(np.column_stack(labels), axis=0, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def adjusted_rand_index(first: Int64s, second: Int64s) -> float:
    """Hubert and Arabie's index: 1 for the same partition, and 0 by chance."""
    in_first, in_second = _pairs_together(first), _pairs_together(second)
    by_chance = in_first * in_second / math.comb(len(first), 2)
    room = (in_first + in_second) / 2 - by_chance
    return (_pairs_together(first, second) - by_chance) / room if room else 1.0


@needs_speech
def dialect_match(now: Snapshot) -> float:
    """How well dialects match the groups or, where there are none, the network's communities."""
    communities = now.roster.groups if now.roster.has_groups else now.network.communities
    labels = dialect_labels(now)
    apart = np.where(labels == NONE, -1 - np.arange(len(labels)), labels)
    return adjusted_rand_index(apart, communities) if communities.any() else math.nan
