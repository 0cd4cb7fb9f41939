"""The exclusive speaker's cost and result, and the naming game's speed.

python benchmarks/rules.py
"""

import random
from statistics import median

from common import report, seconds

from lexicon_abm import run_samples, theory


def nanoseconds(samples, seed, **settings):
    result = run_samples(samples, seed=seed, jobs=1, progress=False, **settings)
    return 1e9 * result.seconds / result.runs["episodes"].sum()


def exclusive_speaker():
    for n_objects, samples in ((16, 100), (64, 20), (256, 4)):
        for alpha in (0.5, 1, 2):
            game = {"n_objects": n_objects, "n_words": int(alpha * n_objects), "resolution": 3000}
            runs = run_samples(samples, seed=1, progress=False, speaker="exclusive", **game).runs
            excess = runs["error"].mean() - theory.optimal_error(alpha)
            frozen = runs["freezing_time"].count()
            measured = f"{excess:.4f} above the optimum; {frozen} of {samples} frozen"
            report(f"exclusive, N={n_objects} alpha={alpha}", measured, "<= 0.01", excess <= 0.01)
    for n_words in (32, 64, 128):
        game = {"n_objects": 64, "n_words": n_words, "resolution": 3000}
        rounds = [
            [
                nanoseconds(5, seed, speaker=speaker, **game)
                for speaker in ("exclusive", "strongest")
            ]
            for seed in range(3)
        ]
        ours, theirs = map(median, zip(*rounds, strict=True))
        measured = f"{ours:.1f} ns, strongest {theirs:.1f} ns: {ours / theirs:.1f}x"
        report(f"exclusive, N=64 H={n_words}", measured, "<= 5x", ours <= 5 * theirs)


def bare_python_naming_game(n_agents, episodes):
    rng, inventories = random.Random(1), [[] for _ in range(n_agents)]
    for episode in range(episodes):
        speaker, other = rng.randrange(n_agents), rng.randrange(n_agents - 1)
        hearer = other + (other >= speaker)
        inventories[speaker] = inventories[speaker] or [episode]
        word = rng.choice(inventories[speaker])
        if word in inventories[hearer]:
            inventories[speaker], inventories[hearer] = [word], [word]
        else:
            inventories[hearer].append(word)


def naming_game():
    ours = 1000 / median(
        nanoseconds(100, seed, rule="naming-game", n_agents=1000) for seed in range(3)
    )
    theirs = 0.05 / median(seconds(lambda: bare_python_naming_game(1000, 50_000)) for _ in range(3))
    measured = f"{ours:.1f} million a second, bare Python {theirs:.1f}"
    report("naming game, P=1,000", measured, ">= 10", ours >= 10)


if __name__ == "__main__":
    exclusive_speaker()
    naming_game()
