"""A thousand Bayesian chains of 100 generations, beside the same model in NumPy, chain by chain.

python benchmarks/structure.py [CHAINS IN NUMPY]
"""

import sys
import time

import numpy as np
from common import report

from lexicon_abm import LexiconModel, run_samples

CHAINS, GENERATIONS, LESSONS, EPISODES, TURNS = 1000, 100, 20, 20, 10
START = [0, 1, 3, 2]
SETTINGS = dict(rule="bayesian", lexicons=START, replaced="all", lessons=LESSONS)
SETTINGS |= dict(turnover=2 / EPISODES, max_episodes=GENERATIONS * EPISODES)

# Only the prior and the classes are the package's, and they are not timed.
TABLES = LexiconModel(rule="bayesian").plan.structure
PRIOR, LANGUAGES = TABLES["prior"], np.indices((4,) * 4).reshape(4, -1).T
IS_COMPOSITIONAL = np.isclose(PRIOR, PRIOR[0b00_01_10_11])  # as likely as aa, ab, ba, bb
LIKELIHOOD = np.where(LANGUAGES.T[:, None] == np.arange(4)[:, None], 0.95, 0.05 / 3)


def draw_language(posterior, rng):
    running = posterior.cumsum()  # which is quicker than rng.choice
    return LANGUAGES[running.searchsorted(rng.random() * running[-1])]


def speak(posterior, topic, rng):
    language = draw_language(posterior, rng)
    word = language[topic]
    if rng.random() >= 1 / np.count_nonzero(language == word):
        word = rng.integers(4)
    return (word + rng.integers(1, 4)) % 4 if rng.random() < 0.05 else word


def guess(posterior, word, rng):
    named = np.flatnonzero(draw_language(posterior, rng) == word)
    return named[rng.integers(len(named))] if len(named) else rng.integers(4)


def learn(posterior, topic, word):
    weights = posterior * LIKELIHOOD[topic, word]
    return weights / weights.sum()


def taught_by(teacher, rng):
    child = PRIOR
    for topic in rng.integers(4, size=LESSONS):
        child = learn(child, topic, speak(teacher, topic, rng))
    return child


def plain_chain(rng):
    founder = PRIOR
    for topic, word in 5 * list(enumerate(START)):
        founder = learn(founder, topic, word)
    pair = [founder, founder]
    for _ in range(GENERATIONS):
        for episode, topic in enumerate(rng.integers(4, size=EPISODES)):
            word, hearer = speak(pair[episode % 2], topic, rng), 1 - episode % 2
            guess(pair[hearer], word, rng)
            pair[hearer] = learn(pair[hearer], topic, word)
        pair = [taught_by(teacher, rng) for teacher in pair[::-1]]
    return np.mean(pair, axis=0)[IS_COMPOSITIONAL].sum()


def our_chains(n_chains, seed):
    how = dict(seed=seed, jobs=1, progress=False, measures=["compositional_share"])
    return list(run_samples(n_chains, **how, **SETTINGS).runs["compositional_share"])


def main(n_plain):
    our_chains(300, 0)  # which compiles
    ours, plain, rng = [], [], np.random.default_rng(1)
    our_seconds = plain_seconds = 0
    for turn in range(TURNS):
        started = time.process_time()
        ours += our_chains(CHAINS // TURNS, 1 + turn)
        between = time.process_time()
        plain += [plain_chain(rng) for _ in range(n_plain // TURNS)]
        our_seconds += between - started
        plain_seconds += time.process_time() - between
    plain_seconds *= CHAINS / len(plain)
    ratio = our_seconds / plain_seconds
    times = f"{our_seconds:.1f} s against {plain_seconds:.0f} s, x {ratio:.3f}"
    report(f"{CHAINS:,} chains against NumPy ({len(plain):,} timed)", times, "<= 0.2", ratio <= 0.2)
    means = [np.mean(one) for one in (ours, plain)]
    errors = [np.std(one, ddof=1) / np.sqrt(len(one)) for one in (ours, plain)]
    shares = " against ".join(f"{m:.3f} ± {e:.3f}" for m, e in zip(means, errors, strict=True))
    report("their compositional share", shares, "4 s.e.", np.ptp(means) <= 4 * np.hypot(*errors))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
