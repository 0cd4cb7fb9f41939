"""One pass over the conditions of `xsl`, beside the same model in NumPy, and whole fits.

python benchmarks/fitting.py
"""

import json
from statistics import median

import numpy as np
from common import command, report, seconds
from scipy.stats import entropy

from lexicon_abm.learning import TrialLearner, load_xsl, parse_learner
from lexicon_abm.learning.people.prediction import chances


class PlainKachergis(TrialLearner):
    is_random = False

    def update(self, memory, words, objects, rng):
        rows, columns = memory.any(axis=1), memory.any(axis=0)
        rows[words] = columns[objects] = True
        memory[np.outer(rows, columns) & (memory == 0)] = 0.01
        bits = entropy(memory[words], base=2, axis=1)[:, None] + entropy(memory[:, objects], base=2)
        attention = memory[np.ix_(words, objects)] * np.exp(0.98 * bits)
        memory[np.ix_(words, objects)] += 0.1 * attention / attention.sum()


def one_pass(experiment):
    plain = PlainKachergis()
    ours = {name: parse_learner(name) for name in ("kachergis", "pairing")}
    np.testing.assert_allclose(*(chances(x, experiment, 0) for x in (plain, ours["kachergis"])))
    baseline, *times = (
        1000 * median(seconds(lambda one=one: chances(one, experiment, 0)) for _ in range(15))
        for one in (plain, *ours.values())
    )
    for name, spent in zip(ours, times, strict=True):
        measured = f"{spent:.1f} ms, NumPy's kachergis {baseline:.0f} ms: {baseline / spent:.0f}x"
        report(f"one pass, {name}", measured, "5 ms", spent <= 5)


def whole_fit(name):
    printed = []
    flags = ("fit", "--experiments", "xsl", "--learner", name, "--folds", 5, "--json")
    spent = seconds(lambda: printed.append(json.loads(command(*flags))))
    measured = f"{spent:.0f} s: sse {printed[0]['sse']:.2f}, cv_sse {printed[0]['cv_sse']:.2f}"
    report(f"fit {name}, five folds, with imports", measured, "60 s", spent < 60)


if __name__ == "__main__":
    one_pass(load_xsl())
    whole_fit("kachergis")
    whole_fit("pairing")
