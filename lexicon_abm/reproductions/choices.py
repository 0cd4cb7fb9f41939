"""Word learners on each choice of people in three laboratories."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.choices import published
from lexicon_abm.learning.people.fitting import compare, fit
from lexicon_abm.plots.people import plot_accuracy
from lexicon_abm.plots.style import panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner

TOLD = ("conjecture", "propose-but-verify", "yurovsky-frank", "pursuit")
ASSOCIATIVE = ("pairing", "kachergis", "fazly-xsl", "rescorla-wagner")


def _same_and_switch(fits: Mapping[str, Any]) -> Figure:
    """Yurovsky and Frank's first experiment, as predicted from the other two laboratories."""
    figure, all_axes = panels(1, 2, sharey=True)
    for ax, kind in zip(all_axes, ("Same", "Switch"), strict=True):
        shown = {}
        for name, one in fits.items():
            rows = one.items[
                (one.items["experiment"] == "yurovsky-frank-1") & (one.items["kind"] == kind)
            ]
            shown[name] = rows.assign(objects=rows["objects"].str.count(";") + 1).sort_values(
                "objects"
            )
        plot_accuracy(shown, "objects", ax=ax)
        ax.set(title=kind, xlabel="share who choose the old object")
    all_axes[0].legend().remove()
    return figure


def _by_laboratory(runner: Runner) -> Result:
    if runner.cluster is not None:
        raise LexiconError("Learners are fitted on this machine: leave out `cluster`.")
    choices = published.load_choices()
    fits: dict[str, Any] = {
        name: fit(name, choices, folds="lab", seed=runner.seed, jobs=runner.jobs)
        for name in (*TOLD, *ASSOCIATIVE)
    }
    unseen = pd.DataFrame(
        {name: one.scores_by("lab")["cv_log_loss"] for name, one in fits.items()}
    ).T
    comparisons = [
        Comparison(
            f"{name}, unseen",
            "",
            ", ".join(f"{lab} {loss:.3f}" for lab, loss in [*row.items(), ("mean", row.mean())]),
        )
        for name, row in unseen.iterrows()
    ]
    drawn = {name: fits[name] for name in (*TOLD, *ASSOCIATIVE[:1])}
    return Result(_same_and_switch(drawn), compare(fits).join(unseen, on="learner"), comparisons)


REPRODUCTION = Reproduction(
    "Learners on single choices in unseen laboratories; takes no samples", 2, _by_laboratory
)
