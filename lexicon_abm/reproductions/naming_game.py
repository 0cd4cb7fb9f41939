"""How the minimal naming game scales (Baronchelli et al. 2006)."""

import numpy as np

from lexicon_abm.plots import plot_summary
from lexicon_abm.plots.style import GREY, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, estimate
from lexicon_abm.reproductions.fits import fit_line

AGENTS = (100, 300, 1000, 3000, 5000)


def run(runner: Runner) -> Result:
    summary = runner.run_study(
        "scaling",
        model={"rule": "naming-game"},
        vary={"n_agents": AGENTS},
        measures=["peak_words_held", "words_invented"],
    )
    figure, axes = panels(1, 2)
    agents, comparisons = summary["n_agents"], []
    published = {"peak_words_held": "1.5", "consensus_time": "1.5, for large P"}
    for ax, (measure, exponent) in zip(axes, published.items(), strict=True):
        means, name = summary[measure], measure.replace("_", " ")
        line = fit_line(np.log(agents), np.log(means), summary[f"{measure}_se"] / means)
        guide = means.iloc[-1] * (agents / AGENTS[-1]) ** 1.5
        ax.plot(agents, guide, "--", color=GREY, linewidth=1, label="$P^{1.5}$")
        plot_summary(summary, "n_agents", measure, joined=False, ax=ax)
        ax.set(xscale="log", yscale="log", xlabel="P")
        quantity = f"{name}: exponent, P from {AGENTS[0]} to {AGENTS[-1]:,}"
        comparisons.append(Comparison(quantity, exponent, estimate(line.slope, line.slope_se, 3)))
    invented = summary.iloc[-1][["words_invented", "words_invented_se"]] / AGENTS[-1]
    comparisons.append(Comparison("words invented, per agent", "1/2", estimate(*invented)))
    return Result(figure, summary, comparisons)


REPRODUCTION = Reproduction("Baronchelli et al.: the naming game's scaling", 200, run)
