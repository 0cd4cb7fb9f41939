"""Rational Speech Acts (Frank and Goodman 2012), with a lexicon that is learned and generalised.

An agent has a weight c(o, w) for each object and word. With o' over the objects in view:

    m(o, w)   = (c(o, w) + prior) / Σ_w' (c(o, w') + prior)
    L0(o | w) = m(o, w) / Σ_o' m(o', w)
    S(w | o)  ∝ m(o, w)^habit · (L0(o | w) · exp(-cost(w)))^rationality
    L(o | w)  ∝ S(w | o)

Both partners are then shown the topic, and strengthen its word for it and for objects like it.
"""

import math

import numpy as np

from lexicon_abm.rulekit import (
    Episode,
    Floats,
    Game,
    LexiconError,
    Rule,
    State,
    at,
    compilable,
    context_of,
    count,
    interpret_by,
    parameter,
    similarity,
    speak_by,
    utility,
    word_cost,
)

_FAINTEST = 1e-200  # a weight below this is forgotten, before arithmetic gets slow


@compilable
def _weight_with_priors(game: Game, weights: Floats) -> float:
    total = 0.0
    for word in range(game.n_words):
        total += weights[at(word)]
    return float(total + game.n_words * game.options.prior)


@compilable
def _log_penalties(game: Game, agent: int) -> Floats:
    """For each word, rationality · (log Σ_o' m(o', w) + cost(w))."""
    penalties = np.zeros(game.n_words)
    for obj in context_of(game):
        weights = game.state.weights[at(agent), at(obj)]
        scale = 1 / _weight_with_priors(game, weights)
        for word in range(game.n_words):
            penalties[at(word)] += (weights[at(word)] + game.options.prior) * scale
    for word in range(game.n_words):
        log_sum = math.log(penalties[at(word)])
        penalties[at(word)] = game.options.rationality * (log_sum + word_cost(game, word))
    return penalties


@compilable
def _write_speaker(game: Game, agent: int, obj: int, penalties: Floats, into: Floats) -> float:
    """Write weights ∝ S(· | obj), and return their sum. `into` may be `penalties` itself."""
    weights, options = game.state.weights[at(agent), at(obj)], game.options
    highest, total = -math.inf, 0.0
    for word in range(game.n_words):  # the divisor of m is the same for all words
        log_meaning = math.log(weights[at(word)] + options.prior)
        into[at(word)] = (options.habit + options.rationality) * log_meaning - penalties[at(word)]
        highest = max(highest, into[at(word)])
    for word in range(game.n_words):
        into[at(word)] = math.exp(into[at(word)] - highest)
        total += into[at(word)]
    return total


@compilable
def to_say(game: Game, speaker: int, topic: int) -> Floats:
    weights = _log_penalties(game, speaker)
    _write_speaker(game, speaker, topic, weights, weights)
    return weights


@compilable
def to_guess(game: Game, hearer: int, word: int) -> Floats:
    penalties, speech = _log_penalties(game, hearer), np.empty(game.n_words)
    weights = np.zeros(game.n_objects)
    for obj in context_of(game):
        total = _write_speaker(game, hearer, obj, penalties, speech)
        weights[at(obj)] = speech[word] / total
    return weights


@compilable
def _learn(game: Game, agent: int, word: int, episode: Episode) -> None:
    weights, options, topic = game.state.weights[at(agent)], game.options, episode.topic
    reward = episode.reward
    if math.isnan(reward):  # in an episode that a user's rule has made
        reward = utility(game, topic, episode.guess)
    if not 0 <= reward <= 1:
        raise LexiconError("rsa learns from rewards between 0 and 1: scale `utility` to that.")
    gain = reward + (1 - reward) * options.after_failure
    for other in range(game.n_words):
        kept = weights[at(topic), at(other)] * (1 - options.forgetting)
        weights[at(topic), at(other)] = kept if kept > _FAINTEST else 0.0
    own, spread = weights[at(topic), at(word)] + gain, gain * options.generalization
    if spread > 0:
        for obj in range(game.n_objects):
            weights[at(obj), at(word)] += spread * similarity(game, topic, obj)
    weights[at(topic), at(word)] = own


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    _learn(game, episode.speaker, episode.word, episode)


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    _learn(game, episode.hearer, episode.heard, episode)


@compilable
def adopt(game: Game, agent: int) -> None:
    """Given counts become the weights."""
    for obj in range(game.n_objects):
        for word in range(game.n_words):
            game.state.weights[agent, obj, word] = count(game, agent, obj, word)


RSA = Rule(
    name="rsa",
    speak=speak_by(to_say),
    interpret=interpret_by(to_guess),
    learn_as_speaker=learn_as_speaker,
    learn_as_hearer=learn_as_hearer,
    heeds=["context"],
    state={"weights": State(("n_objects", "n_words"))},
    adopt=adopt,
    keeps_counts=False,
    defaults={"until": "max-episodes"},
    needs_max_episodes=True,
    options={
        "prior": parameter(0.1, 1e-9, 1e9, fit=(0.01, 5.0)),
        "habit": parameter(1.0, 0, 100, fit=(0.0, 8.0)),
        "rationality": parameter(1.0, 0, 100, fit=(0.0, 8.0)),
        "forgetting": parameter(0.3, 0, 1, fit=True),
        "after_failure": parameter(0.5, 0, 1, fit=True),
        "generalization": parameter(0.2, 0, 1, fit=True),
    },
)
