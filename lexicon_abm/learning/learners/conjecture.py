"""Our model of people's single choices: they keep their guesses, some people more than others."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.choices.arrays import NONE, Row
from lexicon_abm.learning.choices.compiled import Follower, parameter_values
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner

_LEVELS = ndtri([0.1, 0.3, 0.5, 0.7, 0.9])  # of attention, which are equally common
_MOST_EVIDENCE = 200.0  # against overflow on a long corpus
# The places of the parameters, in the order of the fields.
_COMMITMENT, _EXPOSURE, _COVERT, _RIVAL_KEPT, _ABSENT_KEPT = range(5)
_DECAY, _EXCLUSIVITY, _RECALL_ODDS, _LAPSE, _VARIABILITY = range(5, 10)


class _Memory(NamedTuple):
    parameters: Floats
    guesses: Floats  # G, word x object
    exposures: Floats  # C
    claims: Floats  # for each object, the sum of G over all words
    last_heard: Int64s  # for each word, a trial from 1; 0 if never
    last_chosen: Int64s  # for each object
    trial: Int64s
    odds: Floats  # for each level of attention
    lapses: Floats
    beliefs: Floats  # the probability of each level, given the person's choices so far
    strengths: Floats  # working space for the objects on display: m, and the fresh guess
    fresh: Floats


@compilable
def _by_level(parameters: Floats) -> tuple[Floats, Floats]:
    attention, lapse = np.exp(parameters[_VARIABILITY] * _LEVELS), parameters[_LAPSE]
    return parameters[_RECALL_ODDS] * attention, lapse / (lapse + (1 - lapse) * attention)


@compilable
def _begin(parameters: Floats, n_words: int, n_objects: int, stream: Int64s) -> _Memory:
    odds, lapses = _by_level(parameters)
    return _Memory(
        parameters,
        np.zeros((n_words, n_objects)),
        np.zeros((n_words, n_objects)),
        np.zeros(n_objects),
        np.zeros(n_words, np.int64),
        np.zeros(n_objects, np.int64),
        np.zeros(1, np.int64),
        odds,
        lapses,
        np.full(len(odds), 1 / len(odds)),
        np.empty(n_objects),
        np.empty(n_objects),
    )


@compilable
def _weigh_objects(memory: _Memory, word: int, objects: Int64s) -> float:
    """Fill `strengths` and `fresh`, and return the sum of the strengths."""
    parameters, trial, total, available = memory.parameters, memory.trial[0], 0.0, 0.0
    lag = trial - memory.last_heard[word] if memory.last_heard[word] else 1
    fading = lag ** -parameters[_DECAY] if lag > 1 else 1.0
    for place in range(len(objects)):
        obj = objects[place]
        claimed = memory.claims[obj] - memory.guesses[word, obj]
        free = (1 + claimed) ** -parameters[_EXCLUSIVITY] if claimed > 0 else 1.0
        free *= 1e-12 if memory.last_chosen[obj] == trial else 1.0  # not 0, since all may be taken
        evidence = parameters[_COMMITMENT] * memory.guesses[word, obj]
        evidence += parameters[_EXPOSURE] * memory.exposures[word, obj]
        strength = free * fading * math.expm1(min(evidence, _MOST_EVIDENCE)) if evidence else 0.0
        memory.strengths[place], memory.fresh[place] = strength, free
        total, available = total + strength, available + free
    for place in range(len(objects)):
        memory.fresh[place] /= available
    return total


@compilable
def _predict(memory: _Memory, word: int, objects: Int64s, chosen: int, chances: Floats) -> None:
    """Write the chances. If a choice is given, weigh the levels of attention by it."""
    total, n = _weigh_objects(memory, word, objects), len(objects)
    lapsing, guessing, recalling = 0.0, 0.0, 0.0
    for level in range(len(memory.odds)):
        belief, odds, lapse = memory.beliefs[level], memory.odds[level], memory.lapses[level]
        share = belief * (1 - lapse) / (1 + odds * total)
        lapsing += belief * lapse / n
        guessing += share
        recalling += share * odds
        if chosen != NONE:
            weight = memory.fresh[chosen] + odds * memory.strengths[chosen]
            memory.beliefs[level] = belief * lapse / n + share * weight
    for place in range(n):
        chances[place] = lapsing + guessing * memory.fresh[place]
        chances[place] += recalling * memory.strengths[place]
    for level in range(len(memory.odds) if chosen != NONE else 0):
        memory.beliefs[level] /= chances[chosen]


@compilable
def _expose(memory: _Memory, word: int, objects: Int64s) -> None:
    kept, place = memory.parameters[_ABSENT_KEPT], 0
    for obj in range(len(memory.claims) if memory.last_heard[word] else 0):
        if place < len(objects) and objects[place] == obj:
            place += 1
        elif memory.exposures[word, obj] or memory.guesses[word, obj]:
            memory.claims[obj] -= (1 - kept) * memory.guesses[word, obj]
            memory.guesses[word, obj] *= kept
            memory.exposures[word, obj] *= kept
    for place in range(len(objects)):
        memory.exposures[word, objects[place]] += 1 / len(objects)


@compilable
def _guess(memory: _Memory, word: int, obj: int, share: float, weight: float) -> None:
    """`share` is 1 for the object that was chosen, and 0 for its rivals."""
    lost = (1 - share) * (1 - memory.parameters[_RIVAL_KEPT]) * memory.guesses[word, obj]
    memory.guesses[word, obj] += weight * (share - lost)
    memory.claims[obj] += weight * (share - lost)


@compilable
def _watch(memory: _Memory, words: Int64s, objects: Int64s) -> None:
    """A passive trial: each word's guess is spread over the objects by their chances."""
    chances = np.empty((len(words), len(objects)))
    for place in range(len(words)):
        _predict(memory, words[place], objects, NONE, chances[place])
    for place in range(len(words)):
        word = words[place]
        _expose(memory, word, objects)
        for other in range(len(objects)):
            _guess(memory, word, objects[other], chances[place, other], memory.parameters[_COVERT])
        memory.last_heard[word] = memory.trial[0]


@compilable
def _step(memory: _Memory, row: Row, chances: Floats) -> None:
    memory, word, objects = borrowed(memory), row.asked, row.objects
    memory.trial[0] += not row.continues
    if word == NONE:
        _watch(memory, row.words, objects)
        return
    _predict(memory, word, objects, row.chosen, chances)
    if not row.is_test:
        _expose(memory, word, objects)
    if row.chosen != NONE:
        memory.last_chosen[objects[row.chosen]] = memory.trial[0]
        for place in range(len(objects)):
            _guess(memory, word, objects[place], 1.0 * (place == row.chosen), 1.0)
    memory.last_heard[word] = memory.trial[0]


@compilable
def _update(memory: _Memory, words: Int64s, objects: Int64s) -> None:
    memory.trial[0] += 1
    if len(objects):
        _watch(borrowed(memory), words, objects)


@dataclass(frozen=True)
class Conjecture(CompiledLearner):
    """Our model of people's single choices: a guess is kept, the more the more often it was made.

    For each word and object it has a trace G of guesses and a trace C of seeing them together. Of
    the n objects on display, one that other words have claimed is less free to be chosen:

        free(o) = (1 + sum of G(v, o) over other words v) ** -exclusivity
        m(o)    = free(o) (exp(commitment G(w, o) + exposure C(w, o)) - 1) lag ** -decay
        P(o)    = l / n + (1 - l) (free(o) / sum of free + s m(o)) / (1 + s sum of m)

    `lag` is the trials since the word was last heard, and an object that was chosen for another
    word on this trial is not free. People differ in attention a = exp(variability z), with z at the
    10th, 30th, ... 90th percentile of the normal. Their odds of recall s are `recall_odds` times a,
    and their odds of a lapse l those of `lapse` over a. A person's a is inferred from their choices
    so far, by Bayes' rule.

    In training, C grows by 1 / n for the objects on display, and both traces of the others are
    multiplied by `absent_kept`. A choice, also at test, adds 1 to its G, and multiplies that of the
    other objects on display by `rival_kept`. On a passive trial, and so on a corpus, it makes its
    own guess for each word: that is spread over the objects by P, and has the weight `covert`.

    Its scores are m. Where tests are not in a sequence, as in `xsl`, a fresh guess is uniform. The
    defaults are its fit to the data set `choices`.

    Attributes:
        commitment: How much a guess adds to the evidence for a pair.
        exposure: How much it adds to hear the word with only that object in view.
        covert: The weight of a guess that nobody asked for.
        rival_kept: The share of a guess that survives the choice of another object beside it.
        absent_kept: The share of a pair's traces that survives hearing the word without the object.
        decay: The exponent of forgetting.
        exclusivity: How strongly an object that has a name is avoided.
        recall_odds: The median person's odds of recall over a fresh guess, where the sum of m is 1.
        lapse: The median person's share of random choices.
        variability: The standard deviation of log attention between people.
    """

    commitment: float = parameter(0.54, 0, 100, fit=(0, 3))
    exposure: float = parameter(0.075, 0, 100, fit=(0.001, 3))
    covert: float = parameter(0.17, 0, 1, fit=True)
    rival_kept: float = parameter(0.41, 0, 1, fit=True)
    absent_kept: float = parameter(0.65, 0, 1, fit=True)
    decay: float = parameter(0.89, 0, 10, fit=(0, 2))
    exclusivity: float = parameter(1.26, 0, 10, fit=(0, 4))
    recall_odds: float = parameter(14.5, 0, 10**6, fit=(0.1, 1000))
    lapse: float = parameter(0.046, 1e-9, 1, fit=(0.001, 1))
    variability: float = parameter(2.44, 0, 10, fit=(0, 5))

    kernel = _update
    follower = Follower(_begin, _step)
    is_random = False

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        sizes = len(corpus.words), len(corpus.objects)
        return _begin(parameter_values(self), *sizes, np.zeros(0, np.int64))

    def recall(self, memory: _Memory) -> Floats:
        free = (1 + np.maximum(memory.claims - memory.guesses, 0)) ** -self.exclusivity
        evidence = self.commitment * memory.guesses + self.exposure * memory.exposures
        lags = (1.0 + memory.trial[0] - memory.last_heard)[:, None]
        return np.asarray(free * np.expm1(np.minimum(evidence, _MOST_EVIDENCE)) * lags**-self.decay)

    def choose(self, scores: Floats) -> Floats:
        odds, lapses = (one[:, None, None] for one in _by_level(parameter_values(self)))
        weights = 1 / scores.shape[1] + odds * scores
        attending = weights / weights.sum(axis=2, keepdims=True)
        return np.asarray(np.mean(lapses / scores.shape[1] + (1 - lapses) * attending, axis=0))
