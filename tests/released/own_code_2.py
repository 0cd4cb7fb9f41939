"""A user's code, as the second release's files knew it. Any edit here makes it other code."""

import numpy as np

from lexicon_abm import Rule, State
from lexicon_abm.rulekit import count, interpret_by, move, random_live_word, speak_by

RATE, TEMPERATURE, SCALE = 0.2, 0.25, 3


def to_say(game, speaker, topic):
    return np.exp(game.state.send[speaker, topic] / TEMPERATURE)


def to_guess(game, hearer, word):
    return np.exp(game.state.receive[hearer, word] / TEMPERATURE)


def speaker_learns(game, episode):
    values = game.state.send[episode.speaker, episode.topic]
    values[episode.word] += RATE * ((episode.guess == episode.topic) - values[episode.word])


def hearer_learns(game, episode):
    values = game.state.receive[episode.hearer, episode.heard]
    values[episode.guess] += RATE * ((episode.guess == episode.topic) - values[episode.guess])


def adopt(game, agent):
    for obj in range(game.n_objects):
        for word in range(game.n_words):
            value = count(game, agent, obj, word) / game.resolution
            game.state.send[agent, obj, word] = game.state.receive[agent, word, obj] = value


Q_LEARNING = Rule(
    name="q-learning",
    speak=speak_by(to_say),
    interpret=interpret_by(to_guess),
    learn_as_speaker=speaker_learns,
    learn_as_hearer=hearer_learns,
    state={"send": State(("n_objects", "n_words")), "receive": State(("n_words", "n_objects"))},
    adopt=adopt,
    keeps_counts=False,
    defaults={"until": "max-episodes"},
)


def shown_the_topic(game, episode):
    source = random_live_word(game, episode.hearer, episode.topic)
    move(game, episode.hearer, episode.topic, source, episode.heard)


POINTING = Rule(name="pointing", learn_as_hearer=shown_the_topic)


def scaled_error(now):
    return SCALE * now.error
