"""A rule in which every function of a user's goes through idioms that Numba and Python differ on.

The bits of its option choose among them, so that one compiled rule stands for many.
As a script, it prints the results of some of those.
"""

import json
import sys

import numpy as np

from lexicon_abm import LexiconModel, Rule, State, parameter, run_samples
from lexicon_abm.rulekit import below, interpret_by, speak_by

N_IDIOMS = 5
SMALL = np.array([200, 100], np.uint8)


def idioms(game):
    """A whole number that each chosen idiom makes another in Python than compiled."""
    chosen, total = game.options.chosen, 0
    if chosen & 1:  # the order of ties
        ties = np.zeros(40)
        ties[3] = 1
        total += np.argsort(ties)[1]
    if chosen & 2:  # slices that overlap
        trace = np.ones(4)
        trace[1:] += trace[:-1]
        total += int(trace[3])
    if chosen & 4:  # decimal rounding
        total += int(1000 * round(2.675 + 0 * chosen, 2) + 0.5) // 10 * 7
    if chosen & 8:  # small integers
        total += int(SMALL[0] + SMALL[1])
    if chosen & 16:  # single precision beside a Python float
        total += 11 * int(np.float32(2**24) + 1.0 > 2**24)
    return int(total)


def to_say(game, speaker, topic):
    return game.state.weights[speaker, topic] + idioms(game) % 13


def to_guess(game, hearer, word):
    return game.state.weights[hearer, :, word] + idioms(game) % 13


def speaker_learns(game, episode):
    game.state.weights[episode.speaker, episode.topic, episode.word] += idioms(game) % 17


def hearer_learns(game, episode):
    game.state.weights[episode.hearer, episode.topic, episode.heard] += idioms(game) % 19


def at_birth(game, agent):
    game.state.weights[agent, 0, 0] = 1 + idioms(game) % 23


def scheduler(game, contacts):
    speaker = (below(game.stream, game.n_agents) + idioms(game)) % game.n_agents
    return speaker, (speaker + 1) % game.n_agents


def topic(game, speaker):
    return (below(game.stream, 2) + idioms(game)) % game.n_objects


RULE = Rule(
    name="idioms",
    speak=speak_by(to_say),
    interpret=interpret_by(to_guess),
    learn_as_speaker=speaker_learns,
    learn_as_hearer=hearer_learns,
    at_birth=at_birth,
    state={"weights": State(("n_objects", "n_words"), fill=1)},
    keeps_counts=False,
    options={"chosen": parameter(1, 0, 2**N_IDIOMS - 1)},
)


def settings_of(chosen, episodes=60):
    sizes = {"n_agents": 5, "n_objects": 3, "n_words": 4, "max_episodes": episodes}
    own = {"rule": RULE, "rule_options": {"chosen": chosen}, "scheduler": scheduler, "topic": topic}
    return sizes | own | {"turnover": 0.1, "lessons": 2}


def result_of(model):
    return [model.snapshot().rule_state.weights.tolist(), model.success_rate, model.accuracy]


def played(chosen, seed, episodes=60, **more):
    model = LexiconModel(**settings_of(chosen, episodes), **more, rng=seed)
    model.play(episodes)
    return model


def rows(chosen, jobs):
    runs = run_samples(6, **settings_of(chosen), seed=1, jobs=jobs, progress=False).runs
    return runs[["accuracy", "success_rate"]].to_numpy().tolist()


if __name__ == "__main__":
    print(json.dumps([result_of(played(int(one), 1, 20_000)) for one in sys.argv[1:]]))
