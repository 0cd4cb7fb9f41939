"""Fontanari and Cangelosi's Figure 3: the unsupervised rule with four objects in view."""

from lexicon_abm.plots import plot_bounds, plot_summary
from lexicon_abm.plots.style import panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner
from lexicon_abm.reproductions.pairs import by_size, excess_over_equation_3, sizes


def run(runner: Runner) -> Result:
    summary = runner.run_study(
        "errors",
        model={"rule": "unsupervised", "context_size": 4, "resolution": 10_000, "until": "settled"},
        settings=sizes((24, 36, 48, 96), (0.25, 0.5, 0.75, 1, 1.5, 2, 2.5)),
    )
    figure, (ax,) = panels(1, 1)
    plot_summary(summary, "alpha", by="n_objects", label="N = {}", joined=False, ax=ax)
    plot_bounds(2.6, ax=ax).set_title("unsupervised; C = 4, M = 10,000")
    excess = excess_over_equation_3(summary).set_axis(summary["n_objects"])
    comparisons = [
        Comparison(
            f"excess over Eq. 3 at alpha = {alpha}",
            published,
            by_size(excess[(summary["alpha"] == alpha).to_numpy()]),
        )
        for alpha, published in ((0.5, "large at small N, tends to 0"), (2, "tends to 0"))
    ]
    return Result(figure, summary, comparisons)


REPRODUCTION = Reproduction("Fontanari and Cangelosi: a context of four, unsupervised", 800, run)
