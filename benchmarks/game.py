"""The speed, scale and start-up of the game, each beside its baseline.

python benchmarks/game.py
"""

from statistics import median

from common import command, python, report, run_baseline, seconds
from plain_mesa import PlainModel

from lexicon_abm import LexiconModel, run_samples

RULES = ("unsupervised", "supervised")
ROUNDS = 5  # ours and the baseline take turns, so that a busy moment slows both

BUILD = """
import resource, time
started = time.perf_counter()
from lexicon_abm import LexiconModel
LexiconModel(n_agents=100_000, topology="small-world", n_objects=16, n_words=8, rng=1)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""


def nanoseconds(rule, agents, objects, words, resolution, samples, seed, cap):
    """The time an episode takes in LexiconModel.play, which like the baseline's omits dealing."""
    spent = played = 0
    for sample in range(samples):
        sizes = {"n_agents": agents, "n_objects": objects, "n_words": words}
        model = LexiconModel(rule=rule, resolution=resolution, rng=1000 * seed + sample, **sizes)
        model.play(0)  # loads the loop
        spent += seconds(lambda model=model: model.play(cap))
        played += model.episodes
    return 1e9 * spent / played


def against_c():
    for *case, cap in (
        (2, 16, 8, 10**4, 30, 10**9),
        (2, 96, 48, 30_000, 3, 10**9),
        (10**5, 16, 8, 1000, 1, 5 * 10**6),
    ):
        for rule in RULES:
            rounds = [
                (
                    nanoseconds(rule, *case, seed, cap),
                    run_baseline(rule, *case, seed, cap)["ns_per_episode"],
                )
                for seed in range(ROUNDS)
            ]
            ours, theirs = map(median, zip(*rounds, strict=True))
            what = f"{rule}, P={case[0]:,} N={case[1]} H={case[2]}"
            measured = f"{ours:.1f} ns, C {theirs:.1f} ns: {theirs / ours:.2f}x"
            report(what, measured, ">= 1.0x", theirs >= ours)


def against_plain_mesa():
    for rule in RULES:
        plain, episodes = PlainModel(rule, 16, 8, 10**4, rng=1), 100_000
        theirs = 1e9 * seconds(lambda m=plain, n=episodes: [m.step() for _ in range(n)]) / episodes
        ours = nanoseconds(rule, 2, 16, 8, 10**4, 30, 1, 10**9)
        measured = f"{ours:.1f} ns, plain Mesa {theirs:,.0f} ns: {theirs / ours:.0f}x"
        report(f"{rule}, P=2 N=16 H=8", measured, ">= 300x", theirs >= 300 * ours)


def two_jobs():
    rounds = [
        [run_samples(200, seed=1, jobs=jobs, progress=False).seconds for jobs in (1, 2)]
        for _ in range(ROUNDS)
    ]
    one, two = map(median, zip(*rounds, strict=True))
    measured = f"{two:.2f} s, one job {one:.2f} s: {one / two:.2f}x"
    report("200 runs on two jobs", measured, ">= 1.7x", one >= 1.7 * two)


def large_population():
    for _ in range(2):  # the first time may compile
        spent, megabytes = map(float, python(BUILD).split())
    what = "100,000 agents, small world, with imports"
    report(
        what, f"{spent:.1f} s, {megabytes:.0f} MB", "10 s, 700", spent <= 10 and megabytes <= 700
    )


def start_up():
    small = ("run", "--samples", 10, "--resolution", 1000, "--seed", 1, "--json")
    command(*small)  # may compile
    for what, arguments, limit in (("a small run", small, 4), ("--help", ["--help"], 0.5)):
        spent = median(seconds(lambda a=arguments: command(*a)) for _ in range(ROUNDS))
        report(what, f"{spent:.2f} s", f"<= {limit} s", spent <= limit)


if __name__ == "__main__":
    large_population()  # first, since a child process starts with its parent's peak memory
    against_c()
    against_plain_mesa()
    two_jobs()
    start_up()
