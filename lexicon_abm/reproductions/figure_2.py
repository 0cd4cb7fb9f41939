"""Fontanari and Cangelosi's Figure 2: error against 1/N at alpha = 1/2, and its limit."""

import numpy as np
import pandas as pd

from lexicon_abm import theory
from lexicon_abm.experiments.intervals import mean_interval
from lexicon_abm.measures import range_of
from lexicon_abm.plots import plot_summary
from lexicon_abm.plots.style import GREY, PALETTE, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, estimate
from lexicon_abm.reproductions.fits import fit_line
from lexicon_abm.reproductions.pairs import PAPER_RULES, sizes

OBJECTS = (16, 24, 32, 48, 96, 192, 288, 480)
PUBLISHED = {"unsupervised": (0.5690, 0.0003), "supervised": (0.5677, 0.0004)}
FITTED_FROM = {"unsupervised": 96, "supervised": 192}  # where the curves have become straight


def _random_assignment(n_objects: int, samples: int, rng: np.random.Generator) -> dict[str, object]:
    """A summary row for N objects that each get one of N / 2 words at random."""
    words = (rng.integers(n_objects // 2, size=n_objects) for _ in range(samples))
    errors = pd.Series([1 - np.count_nonzero(np.bincount(used)) / n_objects for used in words])
    low, high = mean_interval(errors.mean(), errors.sem(), samples, range_of("error"))
    return {
        "rule": "random assignment",
        "n_objects": n_objects,
        "n_words": n_objects // 2,
        "error": errors.mean(),
        "error_se": errors.sem(),
        "error_low": float(low),
        "error_high": float(high),
    }


def run(runner: Runner) -> Result:
    games = runner.run_study(
        "errors",
        model={"context_size": 2, "resolution": 30_000, "until": "settled"},
        settings=sizes(OBJECTS, [0.5]),
        vary={"rule": PAPER_RULES},
    )
    rng = np.random.default_rng(runner.seed)
    chance = pd.DataFrame(_random_assignment(n, runner.samples, rng) for n in OBJECTS)
    data = pd.concat([games, chance], ignore_index=True)
    data["1/N"] = 1 / data["n_objects"]

    figure, (ax,) = panels(1, 1)
    plot_summary(data, "1/N", by="rule", joined=False, ax=ax)
    comparisons = []
    for rule, colour in zip(PAPER_RULES, PALETTE, strict=False):
        fitted = data[(data["rule"] == rule) & (data["n_objects"] >= FITTED_FROM[rule])]
        slope, intercept, _, error = fit_line(fitted["1/N"], fitted["error"], fitted["error_se"])
        x = np.array([0, 1.5 / FITTED_FROM[rule]])
        ax.plot(x, intercept + slope * x, color=colour, linewidth=1)
        quantity = f"{rule}: intercept, N from {FITTED_FROM[rule]} to {OBJECTS[-1]}"
        comparisons.append(
            Comparison(quantity, estimate(*PUBLISHED[rule]), estimate(intercept, error))
        )
    limit = theory.limiting_occupancy_error(0.5)
    largest = chance.iloc[-1]
    ax.axhline(limit, color=GREY, linestyle="--", linewidth=1, label="Eq. 3")
    ax.set(xlim=(0, None), title=r"$\alpha$ = 0.5, C = 2, M = 30,000")
    ax.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.3))
    measured = estimate(largest["error"], largest["error_se"])
    comparisons.append(
        Comparison(f"random assignment at N = {OBJECTS[-1]}", "tends to 0.5677", measured)
    )
    return Result(figure, data, comparisons)


REPRODUCTION = Reproduction("Fontanari and Cangelosi: error against 1/N, and its limit", 400, run)
