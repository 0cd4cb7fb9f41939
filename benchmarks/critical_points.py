"""The coverage, refusals, width and bias of `critical_point`, on curves whose crossing is known.

python benchmarks/critical_points.py [STUDIES]

Widths and errors are in steps of the grid. Coverage is among the studies that were not refused.
"""

import itertools
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from lexicon_abm import LexiconError, critical_point


def gompertz(z):
    return 0.5 ** np.exp(-2.9 * z)


SHAPES = {
    "logistic": lambda z: expit(4 * z),
    "Gompertz": gompertz,
    "kink": lambda z: np.maximum(0, 1 - 0.5 * np.exp(-2 * z)),
    "floor 0.3": lambda z: 0.3 + 0.7 * expit(4 * z),
    "ceiling 0.7": lambda z: 0.7 * gompertz(z),
    "jump": lambda z: 0.1 + 0.8 * expit(400 * z),
    "plateau": lambda z: 0.48 * expit(12 * z + 12) + 0.04 * expit(z) + 0.48 * expit(12 * z - 12),
}
SLOPES, VALUES, SAMPLES = (3, 20), (5, 9, 41), (20, 100, 4000)
OFFSETS = (0, 0.05, 0.5)  # of the crossing from the grid's middle value, in steps


def measure(rng, studies, shape, slope, n_values, samples, offset):
    """The studies are in turn rising and falling, and on a linear and a logarithmic grid."""
    steps, truth = np.arange(n_values), n_values // 2 - offset
    centre = brentq(lambda z: SHAPES[shape](z) - 0.5, -9, 9)
    chances = SHAPES[shape](centre + slope * (steps - truth) / steps[-1])
    found = []
    for study in range(studies):
        falls, is_log = study % 2 == 1, study % 4 > 1
        values = 300 ** (steps / steps[-1]) if is_log else steps
        outcomes = (np.arange(samples) < rng.binomial(samples, chances)[:, None]) != falls
        runs = pd.DataFrame({"x": values.repeat(samples), "finished": outcomes.ravel()})
        with suppress(LexiconError):
            point = critical_point(runs, "x")
            found.append(np.log(point) / np.log(values[1]) if is_log else point)
    point, low, high = np.reshape(found, (-1, 3)).T - truth
    return {
        "coverage": np.mean((low <= 1e-9) & (high >= -1e-9)),
        "refused": 1 - len(found) / studies,
        "width": np.mean(high - low),
        "bias": abs(np.mean(point)),
    }


def main(studies=100):
    rng, names = np.random.default_rng(1), ("shape", "slope", "values", "samples", "offset")
    cases = itertools.product(SHAPES, SLOPES, VALUES, SAMPLES, OFFSETS)
    table = pd.DataFrame(
        dict(zip(names, case, strict=True)) | measure(rng, studies, *case) for case in cases
    )
    for by in ("shape", ["values", "samples"]):
        summary = table.groupby(by, sort=False).agg(
            coverage=("coverage", "mean"),
            least_coverage=("coverage", "min"),
            refused=("refused", "mean"),
            most_refused=("refused", "max"),
            width=("width", "median"),
            bias=("bias", "median"),
            most_bias=("bias", "max"),
        )
        print(summary.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
