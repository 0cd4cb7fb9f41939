"""No consensus below beta = 1/3 (Baronchelli, Dall'Asta, Barrat and Loreto 2007)."""

import numpy as np

from lexicon_abm.plots.style import GREY, PALETTE, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner

AGENTS, ROUNDS = (300, 1000), 2000
BETAS = (0.28, 0.3, 0.31, 0.32, 0.33, 0.34, 0.36, 0.4, 0.5, 0.7, 1.0)


def run(runner: Runner) -> Result:
    summary = runner.run_study(
        "betas",
        model={"rule": "naming-game"},
        settings=[{"n_agents": size, "max_episodes": ROUNDS * size} for size in AGENTS],
        vary={"rule_options.beta": BETAS},
    )
    summary["agreed"] = 1 - summary.pop("unfinished") / summary["runs"]
    figure, (left, right) = panels(1, 2)
    comparisons = []
    for color, (size, points) in zip(PALETTE, summary.groupby("n_agents"), strict=False):
        betas, label = points["rule_options.beta"], f"P = {size:,}"
        left.plot(betas, points["agreed"], "o-", linewidth=1, color=color, label=label)
        right.plot(
            betas, points["episodes_median"] / size, "o-", linewidth=1, color=color, label=label
        )
        threshold = np.interp(0.5, points["agreed"].cummax(), betas)
        quantity = f"beta at which half the runs agree in {ROUNDS:,} P episodes, P = {size:,}"
        comparisons.append(Comparison(quantity, "1/3, for large P", f"{threshold:.3f}"))
    for ax in (left, right):
        ax.axvline(1 / 3, color=GREY, linestyle="--", linewidth=1, label="1/3")
        ax.set(xlabel="beta")
    left.set(xlim=(0.27, 0.41), ylabel=f"share of runs that agree in {ROUNDS:,} P episodes")
    right.set(yscale="log", ylabel="median episodes to consensus / P")
    right.legend()
    return Result(figure, summary, comparisons)


REPRODUCTION = Reproduction("Baronchelli et al.: the transition at beta = 1/3", 50, run)
