"""What a start costs: a command's CPU time, over that of the same command with everything cached.

python benchmarks/start.py
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from common import report

ROUNDS = 3
NAMING_GAME = """
from lexicon_abm import LexiconModel
LexiconModel(rule="naming-game", n_agents=30, rng=1).run_model()
"""
OWN_RULE = """
import sys
from lexicon_abm import LexiconModel, Rule
from lexicon_abm.rulekit import move, random_live_word, uniform

def learn(game, episode):
    if uniform(game.stream) < 0.{digit}:
        other = random_live_word(game, episode.hearer, episode.topic)
        move(game, episode.hearer, episode.topic, other, episode.heard)

model = LexiconModel(rule=Rule(name="mine", learn_as_hearer=learn), until="max-episodes", rng=1)
model.play(int(sys.argv[1]))
print(model.accuracy)
"""
RUN = ("-m", "lexicon_abm", "run", "--seed", 1)
ANOTHER = ("--rule", "supervised", "--agents", 100, "--topology", "small-world", "--samples", 1)
WITH_TURNOVER = ("--turnover", 0.001, "--lessons", 20, "--max-episodes", 3 * 10**6)


def cpu_seconds(folder, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"NUMBA_CACHE_DIR": folder},
        check=True,
        capture_output=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def twice(folder, *arguments):
    return cpu_seconds(folder, *arguments), cpu_seconds(folder, *arguments)


def after_an_edit(folder, episodes, digit):
    Path(folder, "mine.py").write_text(OWN_RULE.format(digit=digit))
    return twice(folder, "mine.py", episodes)


def one_round():
    with tempfile.TemporaryDirectory() as folder:
        yield ("empty cache: a naming game of 30 agents", 2), twice(folder, "-c", NAMING_GAME)
    with tempfile.TemporaryDirectory() as folder:
        yield ("empty cache: run --samples 20", 4), twice(folder, *RUN, "--samples", 20)
        another = twice(folder, *RUN, *ANOTHER, *WITH_TURNOVER)
        yield ("then another rule, a network and turnover", 3), another
        after_an_edit(folder, 10**7, 5)  # the rule as it was before
        yield ("an edited rule, 1,000 episodes", 2), after_an_edit(folder, 1000, 6)
        yield ("an edited rule, 10 million episodes", 2), after_an_edit(folder, 10**7, 7)


if __name__ == "__main__":
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for case, pair in one_round():
            times[case].append(pair)
    for (what, limit), pairs in times.items():
        first, again = map(median, zip(*pairs, strict=True))
        measured = f"{first:.1f} s, again {again:.1f} s: {first / again:.2f}x"
        report(what, measured, f"<= {limit}x", first <= limit * again)
