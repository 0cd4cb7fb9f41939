"""Lateral inhibition, after Steels and Kaplan: success strengthens a pair and weakens its rivals.

A score is a count over the resolution, from 0 to 1.
"""

import math

from lexicon_abm.rulekit import (
    Episode,
    Game,
    Rule,
    compilable,
    count,
    invent,
    known_object,
    live_word,
    n_live,
    parameter,
    set_count,
    strongest_word,
    with_chances,
)


@compilable
def _balls(game: Game, score: float) -> int:
    """The score in counts, rounded up so that a coarse resolution does not switch it off."""
    return math.ceil(score * game.resolution - 1e-6)


@compilable
def _add(game: Game, agent: int, obj: int, word: int, balls: int) -> None:
    total = count(game, agent, obj, word) + balls
    set_count(game, agent, obj, word, min(max(total, 0), game.resolution))


@compilable
def _succeed(game: Game, agent: int, topic: int, word: int) -> None:
    _add(game, agent, topic, word, _balls(game, game.options.reward))
    inhibition = _balls(game, game.options.inhibition)
    for place in range(n_live(game, agent, topic) - 1, -1, -1):  # backwards, since words may die
        synonym = live_word(game, agent, topic, place)
        if synonym != word:
            _add(game, agent, topic, synonym, -inhibition)
    for homonym in range(game.n_objects):
        if homonym != topic:
            _add(game, agent, homonym, word, -inhibition)


@with_chances(strongest_word, invents=True)
def speak(game: Game, speaker: int, topic: int) -> int:
    if n_live(game, speaker, topic) == 0:
        return invent(game, speaker, topic, _balls(game, game.options.initial))
    return int(strongest_word(game, speaker, topic))


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    if episode.guess == episode.topic:
        _succeed(game, episode.speaker, episode.topic, episode.word)
    else:
        _add(
            game, episode.speaker, episode.topic, episode.word, -_balls(game, game.options.penalty)
        )


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    hearer, topic, word = episode.hearer, episode.topic, episode.heard
    if episode.guess == topic:
        _succeed(game, hearer, topic, word)
        return
    if episode.guess >= 0:
        _add(game, hearer, episode.guess, word, -_balls(game, game.options.penalty))
    if count(game, hearer, topic, word) == 0:  # the speaker points, and the hearer adopts the word
        set_count(game, hearer, topic, word, _balls(game, game.options.initial))


LATERAL_INHIBITION = Rule(
    name="lateral-inhibition",
    speak=speak,
    interpret=known_object,
    learn_as_speaker=learn_as_speaker,
    learn_as_hearer=learn_as_hearer,
    starts_empty=True,
    options={
        "initial": parameter(0.5, 0, 1, fit=(0.02, 1)),
        "reward": parameter(0.1, 0, 1, fit=True),
        "inhibition": parameter(0.1, 0, 1, fit=True),
        "penalty": parameter(0.1, 0, 1, fit=True),
    },
)
