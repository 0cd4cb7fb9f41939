"""Our own model of people in name games: they say what they know well, and have lately used.

A row counts how often the agent has said or heard each word. Two traces fade: one of hearing the
word, and a habit of saying it. The defaults are the fit to `centola-2015` by both scores.
"""

import math

import numpy as np

from lexicon_abm.rulekit import (
    Episode,
    Floats,
    Game,
    Rule,
    State,
    compilable,
    count,
    live_word,
    n_live,
    parameter,
    set_count,
    speak_by,
)

_FAINTEST = 1e-30  # fading stops here, before arithmetic gets slow


@compilable
def to_say(game: Game, speaker: int, topic: int) -> Floats:
    options, n_known = game.options, n_live(game, speaker, topic)
    for_each_new = options.novelty / max(1, game.n_words - n_known) if n_known else 0.0
    weights = np.full(game.n_words, for_each_new)
    for place in range(n_known):
        word = live_word(game, speaker, topic, place)
        weights[word] = math.exp(
            options.familiarity * math.log(count(game, speaker, topic, word))
            + options.conformity * math.log(1 + game.state.echo[speaker, topic, word])
            + game.state.habit[speaker, topic, word]
        )
    return weights


@compilable
def _meet(game: Game, agent: int, obj: int, word: int, trace: Floats, kept: float) -> None:
    """Count the word, and let one trace of all words fade."""
    set_count(game, agent, obj, word, min(count(game, agent, obj, word) + 1, game.max_count))
    for place in range(n_live(game, agent, obj)):
        known = live_word(game, agent, obj, place)
        trace[known] = max(trace[known] * kept, _FAINTEST)


@compilable
def learn_as_speaker(game: Game, episode: Episode) -> None:
    options, habit = game.options, game.state.habit[episode.speaker, episode.topic]
    _meet(game, episode.speaker, episode.topic, episode.word, habit, options.habit_kept)
    is_success = episode.guess == episode.topic
    habit[episode.word] += options.after_success if is_success else options.after_failure


@compilable
def learn_as_hearer(game: Game, episode: Episode) -> None:
    echo = game.state.echo[episode.hearer, episode.topic]
    _meet(game, episode.hearer, episode.topic, episode.heard, echo, game.options.echo_kept)
    echo[episode.heard] += 1


@compilable
def adopt(game: Game, agent: int) -> None:
    """The traces are those of long and successful use, in proportion to the counts."""
    options = game.options
    for obj in range(game.n_objects):
        total = 0
        for word in range(game.n_words):
            total += count(game, agent, obj, word)
        for word in range(game.n_words):
            share = count(game, agent, obj, word) / max(1, total)
            game.state.echo[agent, obj, word] = share / (1 - options.echo_kept)
            habit = options.after_success / (1 - options.habit_kept)
            game.state.habit[agent, obj, word] = share * habit


RECENCY = Rule(
    name="recency",
    speak=speak_by(to_say),
    learn_as_speaker=learn_as_speaker,
    learn_as_hearer=learn_as_hearer,
    state={"echo": State(("n_objects", "n_words")), "habit": State(("n_objects", "n_words"))},
    adopt=adopt,
    starts_empty=True,
    invents=False,
    defaults={"n_objects": 1, "resolution": 100, "until": "max-episodes"},
    options={
        "familiarity": parameter(0.834, 0, 4, fit=True),
        "conformity": parameter(3.801, 0, 8, fit=True),
        "echo_kept": parameter(0.436, 0, 0.99, fit=True),
        "after_success": parameter(0.988, 0, 4, fit=True),
        "after_failure": parameter(1.553, 0, 4, fit=True),
        "habit_kept": parameter(0.478, 0, 0.99, fit=True),
        "novelty": parameter(6.47, 0, 10_000, fit=(0.1, 100)),
    },
)
