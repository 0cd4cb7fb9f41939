"""This code's CPU time beside that of an earlier revision, on the same games.

python benchmarks/revisions.py tiny 46fad0b
python benchmarks/revisions.py long bf6414e [a part of a game's name ...]

Each has a process of its own, and they take turns. The best times are compared, since a shared
machine slows either for seconds at a time. Tiny runs are timed whole, in `run_samples`.
Long ones are timed in `LexiconModel.play`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import report

ROOT = Path(__file__).parents[1]
ROUNDS = 11
TO_THE_CAP = {"until": "max-episodes"}
SHORT = {"max_episodes": 100}
NAMING = {"rule": "naming-game"}
SMALL = {"n_objects": 4, "n_words": 4, "resolution": 20}
TINY = {
    "a pair, 100 episodes": SHORT | TO_THE_CAP,
    "a pair until frozen, M=100": {"n_objects": 8, "n_words": 4, "resolution": 100},
    "naming-game, P=24": NAMING | SHORT | {"n_agents": 24},
    "roth-erev, N=3": {"rule": "roth-erev", "n_objects": 3} | SHORT,
    "best-response, a ring of 24": {"rule": "best-response", "n_agents": 24, "topology": "ring"}
    | SHORT
    | TO_THE_CAP,
    "committed agents, P=24": NAMING | SHORT | {"n_agents": 24, "committed": 0.25},
    "turnover, P=6": SMALL | SHORT | {"n_agents": 6, "turnover": 0.05, "lessons": 4},
}
CROWD = {"n_agents": 100_000, "resolution": 1000}
LONG = {  # settings, and episodes
    "unsupervised pair": ({}, 10**7),
    "supervised pair": ({"rule": "supervised"}, 10**7),
    "unsupervised, P=100,000": (CROWD, 10**6),
    "supervised, P=100,000": (CROWD | {"rule": "supervised"}, 10**6),
    "naming-game, P=10,000": (NAMING | {"n_agents": 10_000}, 2 * 10**6),
    "naming-game, P=100,000": (NAMING | {"n_agents": 100_000}, 2 * 10**6),
    "roth-erev, N=8": ({"rule": "roth-erev", "n_objects": 8}, 4 * 10**6),
    "best-response, P=1,000": ({"rule": "best-response", "n_agents": 1000, "n_words": 2}, 10**7),
    "best-response, P=24": ({"rule": "best-response", "n_agents": 24}, 10**7),
    "bayesian": ({"rule": "bayesian"}, 10**5),
    "components": ({"rule": "components"}, 10**4),
    "groups of 5": ({"n_agents": 100, "group_size": 5}, 10**6),
    "rounds on a ring": ({"n_agents": 100, "topology": "ring", "scheduler": "rounds"}, 2 * 10**6),
    "a log": ({"n_agents": 100, "log_episodes": True}, 2 * 10**6),
    "turnover with lessons": (SMALL | {"n_agents": 100, "turnover": 0.1, "lessons": 10}, 10**6),
    "relinking": ({"n_agents": 1000, "topology": "ring", "degree": 4, "relinking": 1}, 10**6),
}
WORKER = """
import json, sys, time
import lexicon_abm
from lexicon_abm import LexiconModel, run_samples
for line in sys.stdin:
    if isinstance(case := json.loads(line), str):  # a call, which is timed whole
        started = time.process_time()
        exec(case)
        print(time.process_time() - started, flush=True)
        continue
    settings, episodes = case
    if episodes:
        model = LexiconModel(**settings, until="max-episodes", max_episodes=episodes, rng=1)
        model.play(0)
    started = time.process_time()
    if episodes:
        model.play(episodes)
    else:
        run_samples(2000, seed=1, jobs=1, progress=False, **settings)
    print((time.process_time() - started) / (episodes or 2000), flush=True)
"""


def worker(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.Popen([sys.executable, "-c", WORKER], cwd=folder, env=environment, **pipes)


def timed(process, case):
    print(json.dumps(case), file=process.stdin, flush=True)
    return float(process.stdout.readline())


def compare(cases, revision, limit, unit, per_second, rounds=ROUNDS):
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", revision, "lexicon_abm"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for what, case in cases.items():
            with worker(ROOT) as ours, worker(earlier) as theirs:
                times = [(timed(ours, case), timed(theirs, case)) for _ in range(2 + rounds)]
                del times[:2]  # which may compile
                now, then = (per_second * min(side) for side in zip(*times, strict=True))
                ratio = now / then
                measured = f"{now:.1f} {unit}, {revision} {then:.1f} {unit}: {ratio:.2f}x"
                report(what, measured, f"<= {limit}x", ratio <= limit)


if __name__ == "__main__":
    size, revision, *parts = sys.argv[1:]
    cases = {what: (one, 0) for what, one in TINY.items()} if size == "tiny" else LONG
    chosen = {what: cases[what] for what in cases if any(part in what for part in parts or [""])}
    compare(chosen, revision, *((1.0, "µs", 1e6) if size == "tiny" else (1.05, "ns", 1e9)))
