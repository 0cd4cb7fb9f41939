"""Pursuit given a person's guesses. Those that it makes on passive trials are particles.

Each word weighs the particles by the choices for that word alone. Words affect each other only
through their first guess, so little is lost, and the weights stay even enough without resampling.
"""

from typing import NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.stream import Stream, below
from lexicon_abm.learning.choices.arrays import NONE, Row
from lexicon_abm.learning.choices.compiled import Follower

_GAMMA, _LAMBDA, _RUNS = range(3)  # in the order of the fields


class _Particles(NamedTuple):
    parameters: Floats
    associations: Floats  # particle x word x object
    weights: Floats  # word x particle
    is_known: Int64s  # for each word
    n_live: Int64s  # 1 until the first random draw, since all are alike till then
    stream: Stream


@compilable
def _begin(parameters: Floats, n_words: int, n_objects: int, stream: Stream) -> _Particles:
    n = int(parameters[_RUNS])
    associations = np.empty((n, n_words, n_objects))
    associations[0] = 0.0
    is_known, n_live = np.zeros(n_words, np.int64), np.ones(1, np.int64)
    return _Particles(parameters, associations, np.ones((n_words, n)), is_known, n_live, stream)


@compilable
def _branch(state: _Particles) -> None:
    associations = state.associations.reshape(len(state.associations), -1)
    for particle in range(state.n_live[0], len(associations)):
        for pair in range(associations.shape[1]):
            associations[particle, pair] = associations[0, pair]
    state.n_live[0] = len(associations)


@compilable
def _strongest(own: Floats, stream: Stream) -> tuple[int, int]:
    """An object with the highest association, and how many have that."""
    best, ties = 0, 0
    for obj in range(len(own)):
        if own[obj] >= own[best] and own[obj] > 0:
            ties = ties + 1 if own[obj] == own[best] else 1
            best = obj if ties == 1 or below(stream, ties) == 0 else best
    return best, ties


@compilable
def _least_associated(associations: Floats, objects: Int64s, stream: Stream) -> int:
    best, lowest, ties = NONE, np.inf, 0
    for obj in objects:
        strength = 0.0
        for word in range(len(associations)):
            strength = max(strength, associations[word, obj])
        if strength <= lowest:
            lowest, ties = strength, ties + 1 if strength == lowest else 1
            best = obj if below(stream, ties) == 0 else best
    return best


@compilable
def _learn(state: _Particles, word: int, objects: Int64s, chosen: int) -> None:
    """As on a corpus, but the object that is rewarded is the person's choice, if there is one."""
    gamma, stream = state.parameters[_GAMMA], state.stream
    if chosen == NONE or _strongest(state.associations[0, word], stream)[1] > 1:
        _branch(state)
    for particle in range(state.n_live[0]):
        own = state.associations[particle, word]
        if state.is_known[word]:
            guess = _strongest(own, stream)[0]
            if guess not in objects:
                own[guess] *= 1 - gamma
                guess = objects[below(stream, len(objects))]
        else:
            guess = _least_associated(state.associations[particle], objects, stream)
        guess = guess if chosen == NONE else objects[chosen]
        own[guess] += gamma * (1 - own[guess])
    state.is_known[word] = 1


@compilable
def _predict(state: _Particles, word: int, objects: Int64s, chosen: int, chances: Floats) -> None:
    smoothing, weights, n_live = state.parameters[_LAMBDA], state.weights[word], state.n_live[0]
    chances[:], all_weights = 0.0, weights[:n_live].sum()
    for particle in range(n_live):
        own, total = state.associations[particle, word], len(objects) * smoothing
        for obj in objects:
            total += own[obj]
        share = weights[particle] / all_weights / total
        for place in range(len(objects)):
            chances[place] += share * (own[objects[place]] + smoothing)
        if chosen != NONE and n_live > 1:
            weights[particle] = share * (own[objects[chosen]] + smoothing)


@compilable
def _step(state: _Particles, row: Row, chances: Floats) -> None:
    state = borrowed(state)
    if row.asked != NONE:
        _predict(state, row.asked, row.objects, row.chosen, chances)
    for word in row.words:
        if row.asked in (NONE, word) and not row.is_test:
            _learn(state, word, row.objects, row.chosen)


FOLLOWER = Follower(_begin, _step)
