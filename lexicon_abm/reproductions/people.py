"""Word learners against people: XSLmodels' conditions, and Yu and Smith's design."""

import pandas as pd

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.experiments.intervals import mean_interval
from lexicon_abm.learning.learners import DEFAULT_MODEL_OF_PEOPLE
from lexicon_abm.learning.people import xsl
from lexicon_abm.learning.people.designs import yu_and_smith
from lexicon_abm.learning.people.fitting import Fit, compare, fit
from lexicon_abm.learning.people.prediction import predict
from lexicon_abm.measures import SHARE
from lexicon_abm.plots.people import figure_of_fits
from lexicon_abm.plots.style import GREY, MARKERS, PALETTE, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, estimate

MODELS = (DEFAULT_MODEL_OF_PEOPLE, "kachergis", "propose-but-verify", "rescorla-wagner", "fazly")
ADULTS = {"2x2": 0.89, "3x3": 0.76, "4x4": 0.53}


def _fit(runner: Runner, names: tuple[str, ...], folds: int | None) -> dict[str, Fit]:
    if runner.cluster is not None:
        raise LexiconError("Learners are fitted on this machine: leave out `cluster`.")
    experiment = xsl.load_xsl()
    return {
        name: fit(name, experiment, folds=folds, seed=runner.seed, jobs=runner.jobs)
        for name in names
    }


def _compare_learners(runner: Runner) -> Result:
    """`samples` is the number of folds of the cross-validation."""
    fits = _fit(runner, (*MODELS, "cooc"), runner.samples)
    table = compare(fits)
    comparisons = [
        Comparison(row.learner, "", f"sse {row.sse:.2f}, cv_sse {row.cv_sse:.2f}, r {row.r:.3f}")
        for row in table.itertuples()
    ]
    figure = figure_of_fits({name: fits[name] for name in table["learner"]})
    return Result(figure, table, comparisons)


def _three_conditions(runner: Runner) -> Result:
    """Fit each learner to `xsl`, then predict Yu and Smith's design in `samples` trial orders."""
    orders = [yu_and_smith(runner.seed + order) for order in range(runner.samples)]
    means = {
        name: pd.DataFrame(
            predict(one.learner, order).groupby("condition")["predicted"].mean() for order in orders
        )
        .agg(["mean", "sem"])
        .T
        for name, one in _fit(runner, MODELS, None).items()
    }
    figure, (ax,) = panels(1, 1)
    figure.set_figwidth(7)
    ax.bar(list(ADULTS), list(ADULTS.values()), 0.5, color="#DDDDDD", label="adults")
    ax.axhline(0.25, color=GREY, linestyle=":", label="chance")
    for (name, mean), colour, marker in zip(means.items(), PALETTE, MARKERS, strict=False):
        low, high = mean_interval(mean["mean"], mean["sem"], runner.samples, SHARE)
        error_bars = [mean["mean"] - low, high - mean["mean"]]
        ax.errorbar(mean.index, mean["mean"], error_bars, c=colour, marker=marker, label=name)
    ax.set(ylim=(0, 1), xlabel="words x objects on a trial", ylabel="accuracy, of four offered")
    ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    comparisons = [
        Comparison(
            f"{name}, {design}",
            f"adults {adults}",
            estimate(mean["mean"][design], mean["sem"][design], 3),
        )
        for name, mean in means.items()
        for design, adults in ADULTS.items()
    ]
    data = pd.concat(means, names=["learner"]).reset_index()
    return Result(figure, data, comparisons)


LEARNERS = Reproduction("Learners fitted to 46 conditions; samples are folds", 5, _compare_learners)
YU_AND_SMITH = Reproduction("Yu and Smith: two, three or four pairs a trial", 20, _three_conditions)
