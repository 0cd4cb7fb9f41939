"""The share at which a committed minority overturns a convention (Xie et al. 2011)."""

import numpy as np

from lexicon_abm.plots import plot_summary
from lexicon_abm.plots.style import GREY, panels
from lexicon_abm.reproductions.bench import Bench, Comparison, Findings, Reproduction

AGENTS, ROUNDS = 2000, 500
SHARES = (0.04, 0.06, 0.08, 0.085, 0.09, 0.095, 0.1, 0.105, 0.11, 0.12, 0.14)
MEAN_FIELD = 0.0979


def find(bench: Bench) -> Findings:
    model = {"rule": "naming-game", "n_agents": AGENTS, "n_words": 2, "lexicons": "settled"}
    summary = bench.summary(
        "shares",
        model=model | {"max_episodes": ROUNDS * AGENTS},
        vary={"committed": SHARES},
        measures=["conversion"],
    )
    summary["overturned"] = 1 - summary.pop("unfinished") / summary["runs"]
    threshold = np.interp(0.5, summary["overturned"].cummax(), summary["committed"])
    figure, (ax,) = panels(1, 1)
    ax.axvline(MEAN_FIELD, color=GREY, linestyle="--", linewidth=1, label="mean field")
    plot_summary(summary, "committed", "conversion", ax=ax)
    ax.set(xlabel="committed share", ylabel="share of the others converted")
    ax.set_title(f"naming game, P = {AGENTS:,}, after {ROUNDS} P episodes")
    quantity = f"share at which half the runs are overturned in {ROUNDS} P episodes"
    return Findings(figure, summary, [Comparison(quantity, f"{MEAN_FIELD}", f"{threshold:.4f}")])


REPRODUCTION = Reproduction("Xie et al.: the tipping point of a committed minority", 200, find)
