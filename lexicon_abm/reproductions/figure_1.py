"""Fontanari and Cangelosi's Figure 1: error against alpha under both rules."""

from lexicon_abm import theory
from lexicon_abm.plots import plot_bounds, plot_summary
from lexicon_abm.plots.style import panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner
from lexicon_abm.reproductions.pairs import PAPER_RULES, by_size, excess_over_equation_3, sizes


def run(runner: Runner) -> Result:
    summary = runner.run_study(
        "errors",
        model={"context_size": 2, "resolution": 10_000, "until": "settled"},
        settings=sizes((16, 24, 96), (0.25, 0.5, 0.75, 1, 1.5, 2, 2.5)),
        vary={"rule": PAPER_RULES},
    )
    figure, axes = panels(1, 2, sharey=True)
    comparisons = []
    for ax, rule, trend in zip(axes, PAPER_RULES, ("falls", "rises"), strict=True):
        points = summary[summary["rule"] == rule]
        plot_summary(points, "alpha", by="n_objects", label="N = {}", joined=False, ax=ax)
        plot_bounds(2.6, ax=ax).set_title(f"{rule}; C = 2, M = 10,000")
        errors = points[points["alpha"] == 1].set_index("n_objects")["error"]
        distances = excess_over_equation_3(points).abs().groupby(points["n_objects"]).mean()
        comparisons += [
            Comparison(f"{rule}: error at alpha = 1", f"{trend} with N", by_size(errors)),
            Comparison(f"{rule}: mean distance from Eq. 3", "tends to 0", by_size(distances)),
        ]
    smallest = summary[summary["alpha"] == 0.25]
    excess = (smallest["error"] - theory.optimal_error(0.25)).max()
    comparisons.append(
        Comparison("excess over the optimum at alpha = 1/4", "hardly any", f"at most {excess:.4f}")
    )
    return Result(figure, summary, comparisons)


REPRODUCTION = Reproduction("Fontanari and Cangelosi: error against alpha, both rules", 1000, run)
