"""The field's other games beside benchmarks/canon.c: their results, and their speed on one core.

python benchmarks/canon.py [results] [speed]
"""

import math
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import command, python, report, run_c, seconds

from lexicon_abm import LexiconModel, run_samples

ROUNDS = 7
PEAK = """
import resource, sys
from lexicon_abm import LexiconModel
agents, objects = map(int, sys.argv[1:])
model = LexiconModel(rule="naming-game", n_agents=agents, n_objects=objects, rng=1)
while model.running:
    model.play(10 * model.episodes_per_step)
    model.collect()
print(model.stop_reason, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""
OWN_RULE = """
from lexicon_abm import Rule
from lexicon_abm.rulekit import move, random_live_word

def learn(game, episode):
    for obj in episode.context:
        move(game, episode.hearer, obj, random_live_word(game, episode.hearer, obj), episode.heard)

MINE = Rule(name="mine", learn_as_hearer=learn)
"""


def first_game(now):
    return now.intelligibility[0, 1]


def settings_of(game, *arguments):
    """Ours for a command of canon.c."""
    if game == "roth-erev":
        size, plays, forgetting = arguments
        settings = {"n_objects": size, "max_episodes": 2 * plays, "measures": [first_game]}
        settings["rule_options"] = {"forgetting": forgetting}
    elif game == "best-response":
        size, memory, committed, episodes = arguments
        settings = {"n_agents": size, "n_words": 2, "lexicons": "settled", "until": "max-episodes"}
        settings |= {"committed": committed / size, "max_episodes": episodes}
        settings |= {"rule_options": {"memory": memory}, "measures": ["conversion"]}
    else:
        size, beta, cap = arguments
        settings = {"n_agents": size, "max_episodes": cap, "rule_options": {"beta": beta}}
        settings["measures"] = ["peak_words_held"]
    return settings | {"rule": game}


def play(game, size, *more, samples):
    """Our runs, with the measures of canon.c as columns."""
    runs = run_samples(samples, seed=1, progress=False, **settings_of(game, size, *more)).runs
    runs = runs.assign(agreed=runs["stop_reason"] == "consensus")
    if game == "roth-erev":
        runs = runs.assign(accuracy=runs["first_game"], failed=runs["first_game"] < 1 - 0.5 / size)
    if game == "best-response":
        runs = runs.assign(tipped=runs["conversion"] > 0.5)
    return runs


def results():
    for *case, samples in (
        *(("roth-erev", n, 1e6, 0, s) for n, s in ((2, 300), (3, 1000), (4, 1000), (8, 600))),
        ("roth-erev", 8, 1e5, 0.01, 1000),
        ("roth-erev", 5, 3e4, 0, 1000),
        ("roth-erev", 3, 2e3, 0.1, 1000),
        *(("best-response", 1000, 12, committed, 1e6, 200) for committed in (220, 240, 260)),
        ("best-response", 200, 5, 36, 3e4, 500),
        ("best-response", 400, 20, 110, 1e5, 500),
        *(("naming-game", 1000, beta, 5e6, 500) for beta in (1, 0.5, 0.4)),
        ("naming-game", 1000, 0.3, 2e6, 50),
        ("naming-game", 150, 0.33, 1e5, 1000),
        ("naming-game", 3000, 0.75, 5e6, 200),
    ):
        runs, theirs = play(*case, samples=samples), run_c("canon", *case, samples, 1)
        for name in (name for name in theirs if f"{name}_se" in theirs):
            ours, error = runs[name].mean(), math.hypot(runs[name].sem(), theirs[f"{name}_se"])
            apart = abs(ours - theirs[name]) / (error or 1e-9)
            measured = f"{name} {ours:.5g}, C {theirs[name]:.5g}: {apart:.1f} SE"
            report(
                " ".join(f"{part:g}" for part in case[1:]) + f" {case[0]}",
                measured,
                "<= 4",
                apart <= 4,
            )


def nanoseconds(case, samples, seed):
    """The time an episode takes in LexiconModel.play."""
    spent = played = 0
    for sample in range(samples):
        model = LexiconModel(**settings_of(*case), rng=1000 * seed + sample)
        model.play(0)  # loads the loop
        spent += seconds(lambda model=model: model.play(model.max_episodes))
        played += model.episodes
    return 1e9 * spent / played


def against_c():
    for *case, samples, rounds, target in (
        ("naming-game", 1000, 1, 1e9, 100, ROUNDS, 1),
        ("naming-game", 10**4, 1, 1e9, 10, ROUNDS, 1),
        ("naming-game", 10**5, 1, 1e9, 1, 3, 1),
        ("roth-erev", 8, 1e6, 0, 5, ROUNDS, 1),
        ("best-response", 1000, 12, 240, 1e6, 20, ROUNDS, 0.7),
    ):
        times = []
        for seed in range(1, rounds + 1):
            ours = nanoseconds(case, samples, seed)
            theirs = run_c("canon", *case, samples, seed)["ns_per_episode"]
            times.append((ours, theirs))
        (ours, theirs), ratio = (
            map(median, zip(*times, strict=True)),
            median(c / t for t, c in times),
        )
        measured = f"{ours:.1f} ns, C {theirs:.1f} ns: {ratio:.2f}x"
        report(f"{case[0]}, size {case[1]:,}", measured, f">= {target}x", ratio >= target)


def memory():
    for agents, objects in ((10**5, 1), (1000, 100)):
        reason, megabytes = python(PEAK, agents, objects).split()
        what, measured = (
            f"naming game, P={agents:,} N={objects}",
            f"{reason}, {float(megabytes):.0f} MB",
        )
        report(what, measured, "<= 1000", float(megabytes) <= 1000)


def second_start():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.py").write_text(OWN_RULE)
        small = ("run", "--samples", 10, "--resolution", 1000, "--seed", 1, "--rule")
        rounds = [
            [
                seconds(lambda r=rule: command(*small, r, cwd=folder))
                for rule in ("mine.py:MINE", "unsupervised")
            ]
            for _ in range(1 + ROUNDS)
        ]
    own, ours = map(median, zip(*rounds[1:], strict=True))
    measured = f"{own:.2f} s, built-in {ours:.2f} s: {own / ours:.2f}x"
    report("a small run with a user's rule", measured, "<= 1.5x", own <= 1.5 * ours)


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["results", "speed"]
    if "speed" in wanted:
        memory()  # first, since a child process starts with its parent's peak memory
        against_c()
        second_start()
    if "results" in wanted:
        results()
