"""Fontanari and Cangelosi ask for a rule that beats random assignment. Here is every rule."""

import pandas as pd

from lexicon_abm import theory
from lexicon_abm.plots import plot_bounds, plot_summary
from lexicon_abm.plots.style import GREY, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, mean_of
from lexicon_abm.reproductions.pairs import PAPER_RULES, sizes

ALPHAS = (0.25, 0.5, 0.75, 1, 1.5, 2)
EXCLUSIVE = {"speaker": "exclusive", "n_objects": 16, "n_words": 16, "resolution": 3000}


def _every_rule(runner: Runner) -> pd.DataFrame:
    paper_rules = runner.run_study(
        "paper-rules",
        model={"resolution": 3000, "max_episodes": 10**6},
        settings=sizes([32], ALPHAS),
        vary={"rule": PAPER_RULES, "speaker": ["strongest", "exclusive"]},
    )
    others = runner.run_study(
        "other-rules",
        model={"max_episodes": 20_000},
        settings=sizes([32], ALPHAS),
        vary={"rule": ["naming-game", "lateral-inhibition"]},
    )
    summary = pd.concat([paper_rules, others], ignore_index=True)
    exclusive = (summary["speaker"] == "exclusive").map({True: ", exclusive", False: ""})
    return summary.assign(series=summary["rule"] + exclusive)


def run(runner: Runner) -> Result:
    figure, (ax, *exclusive_axes) = panels(1, 3, width_ratios=(3, 2, 2))
    summary = _every_rule(runner)
    plot_summary(summary, "alpha", by="series", ax=ax)
    plot_bounds(2.1, ax=ax).set_title("a pair; N = 32, C = 2")
    chance = theory.occupancy_error(32, 32)
    comparisons = [
        Comparison(
            f"{row.series}: error at alpha = 1",
            f"optimum 0, random {chance:.3f}",
            mean_of(row, "error"),
        )
        for row in summary[summary["alpha"] == 1].itertuples()
    ]
    tables = [summary]
    for ax, (name, symbol, values) in zip(
        exclusive_axes,
        (("context_size", "C", [2, 3, 4, 6, 8]), ("n_agents", "P", [2, 5, 10, 20, 40])),
        strict=True,
    ):
        table = runner.run_study(
            name, model=EXCLUSIVE | {"max_episodes": 5 * 10**6}, vary={name: values}
        )
        ax.axhline(
            theory.occupancy_error(16, 16), color=GREY, linewidth=1, label="random assignment"
        )
        plot_summary(table, name, ax=ax)
        ax.set(
            xlabel=symbol,
            xticks=values,
            ylim=(-0.02, 1.02),
            title="unsupervised, exclusive; N = H = 16",
        )
        errors = ", ".join(
            f"{error:.3f} ({symbol}={value})"
            for value, error in zip(values, table["error"], strict=True)
        )
        comparisons.append(Comparison(f"exclusive speaker against {symbol}", "", errors))
        tables.append(table)
    return Result(figure, pd.concat(tables, ignore_index=True), comparisons)


REPRODUCTION = Reproduction("The paper's open problem: every rule against both bounds", 40, run)
