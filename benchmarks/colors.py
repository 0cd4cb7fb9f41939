"""The colour game and the survey's plane beside plain_colors.py, and a thousand agents' memory.

python benchmarks/colors.py
"""

import os
import statistics
import tempfile
import time
import warnings

import numpy as np
import plain_colors as plain
from common import python, report, seconds

from lexicon_abm import LexiconModel, load_color_survey
from lexicon_abm.efficiency.color_survey import SURVEY

GAME = dict(rule="rsa(after_failure=0, generalization=1)", space="colors", width=14, n_words=8)
EPISODES, ROUNDS = 60_000, 15
CROWD = f"""
import resource, time
from lexicon_abm import LexiconModel, load_color_survey
model = LexiconModel(**{GAME}, object_weights=load_color_survey().need, n_agents=1024,
                     topology="lattice", max_episodes=6000 * 1024, rng=1)
started = time.perf_counter()
model.run_model()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3, time.perf_counter() - started)
"""


def episodes():
    need = load_color_survey().need.to_numpy()
    options, exact = plain.options(after_failure=0, generalization=1), np.eye(len(need))
    ours, theirs = [], []
    for seed in range(1 + ROUNDS):  # the first compiles
        model = LexiconModel(**GAME, n_agents=10, object_weights=need, rng=seed)
        model.play(0)
        tables = need, np.asarray(model.similarities), exact, np.zeros(8), options
        started = time.process_time()
        model.play(EPISODES)
        between = time.process_time()
        plain.play(10, 2, EPISODES, *tables, seed)
        ours.append(between - started)
        theirs.append(time.process_time() - between)
    our, their = (1e9 * statistics.median(times[1:]) / EPISODES for times in (ours, theirs))
    times = f"{our:,.0f} ns against {their:,.0f}, x {our / their:.2f}"
    report("an episode of the colour game", times, "<= 0.5", our / their <= 0.5)


def plain_plane():
    with warnings.catch_warnings(action="ignore"):
        squared, languages = plain.survey(SURVEY.folder().parent)
    need = np.mean([plain.least_informative(naming) for naming in languages.values()], 0)
    plain.Plane(need, np.exp(-squared / (2 * 8**2)))


def plane():
    os.environ["LEXICON_ABM_DATA"] = str(SURVEY.folder().parent)
    theirs = seconds(plain_plane)
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        for when in ("on first use", "from then on"):
            ours = seconds(lambda: load_color_survey().plane.frontier)
            times = f"{ours:.1f} s against {theirs:.1f}, x {ours / theirs:.2f}"
            report(f"the survey's plane, {when}", times, "<= 0.5", ours / theirs <= 0.5)


def crowd():
    megabytes, taken = map(float, python(CROWD).split())
    measured = f"{megabytes:,.0f} MB, {taken:.0f} s"
    report("1,024 agents on a lattice, 6,000 episodes each", measured, "<= 1 GB", megabytes <= 1000)


if __name__ == "__main__":
    crowd()
    episodes()
    plane()
