"""The share at which a committed minority overturns a convention.

Xie et al. (2011) found it for the naming game, and Centola et al. (2018) for best response.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lexicon_abm.plots import plot_summary
from lexicon_abm.plots.style import GREY, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner


def run(
    runner: Runner,
    *,
    rule: str,
    agents: int,
    rounds: int,
    shares: Sequence[float],
    published: float,
) -> Result:
    """A run is overturned if it reaches consensus within `rounds` x `agents` episodes."""
    model = {"rule": rule, "n_agents": agents, "n_words": 2, "lexicons": "settled"}
    summary = runner.run_study(
        "shares",
        model=model | {"max_episodes": rounds * agents},
        vary={"committed": shares},
        measures=["conversion"],
    )
    summary["overturned"] = 1 - summary.pop("unfinished") / summary["runs"]
    threshold = np.interp(0.5, summary["overturned"].cummax(), summary["committed"])
    figure, (ax,) = panels(1, 1)
    ax.axvline(published, color=GREY, linestyle="--", linewidth=1, label="published")
    plot_summary(summary, "committed", "conversion", ax=ax)
    ax.set(xlabel="committed share", ylabel="share of the others converted")
    ax.set_title(f"{rule}, P = {agents:,}, after {rounds:,} P episodes")
    quantity = f"share at which half the runs are overturned in {rounds:,} P episodes"
    return Result(figure, summary, [Comparison(quantity, f"{published}", f"{threshold:.4f}")])


_NEAR_A_TENTH = (0.04, 0.06, 0.08, 0.085, 0.09, 0.095, 0.1, 0.105, 0.11, 0.12, 0.14)
_NEAR_A_QUARTER = (0.15, 0.18, 0.2, 0.22, 0.23, 0.235, 0.24, 0.245, 0.25, 0.26, 0.28, 0.3)

REPRODUCTION = Reproduction(
    "Xie et al.: the tipping point of a committed minority",
    200,
    partial(
        run, rule="naming-game", agents=2000, rounds=500, shares=_NEAR_A_TENTH, published=0.0979
    ),
)
TIPPING_POINT = Reproduction(
    "Centola et al.: the tipping point under best response",
    100,
    partial(
        run, rule="best-response", agents=1000, rounds=1000, shares=_NEAR_A_QUARTER, published=0.25
    ),
)
