"""Each learner's time and memory at scale, beside the plain count `cooc`.

python benchmarks/learners.py
"""

import tempfile
from pathlib import Path

from common import command, python, report, seconds

from lexicon_abm.learning.learners import DEFAULT_LEARNER, LEARNERS

COUNTING = ("cooc", "pmi", "g2", DEFAULT_LEARNER)
GENERATE = """
import pickle, sys
from lexicon_abm.learning import generate_corpus
corpus, _ = generate_corpus(int(sys.argv[2]), n_words=20_000, n_objects=1000)
pickle.dump(corpus, open(sys.argv[1], "wb"))
"""
LEARN = """
import pickle, resource, sys, time
from lexicon_abm import LexiconError
from lexicon_abm.learning import parse_learner
corpus, learner = pickle.load(open(sys.argv[1], "rb")), parse_learner(sys.argv[2])
started, outcome = time.perf_counter(), "learned"
try:
    learner.learn(corpus)
except LexiconError:
    outcome = "refused"
memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
print(outcome, time.perf_counter() - started, memory)
"""


def at_scale(n_utterances, names, limit):
    with tempfile.TemporaryDirectory() as folder:
        corpus, baseline = Path(folder) / "corpus", None
        python(GENERATE, corpus, n_utterances)
        for name in names:
            outcome, *numbers = python(LEARN, corpus, name).split()
            spent, gigabytes = map(float, numbers)
            baseline = baseline or spent
            measured = f"{outcome} in {spent:.1f} s ({spent / baseline:.0f}x), {gigabytes:.2f} GB"
            met = spent <= limit and gigabytes <= 2
            report(f"{name}, {n_utterances:,} utterances", measured, f"{limit} s, 2 GB", met)


if __name__ == "__main__":
    spent = seconds(lambda: command("learn", "--corpus", "rollins", "--learner", "all"))
    report("every learner on Rollins", f"{spent:.0f} s", "120 s", spent <= 120)
    at_scale(1_000_000, COUNTING, 60)
    others = [name for name in LEARNERS if name not in COUNTING]
    at_scale(100_000, ["cooc", *others, "beagle(n_neighbors=50)"], 120)
