"""Word learners' predicted accuracy against people's, in experiments."""

import math
from collections.abc import Mapping
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm.plots.style import GREY, MARKERS, PALE, PALETTE, axes, literal, panels

if TYPE_CHECKING:
    from lexicon_abm.learning.people.fitting import Fit


def plot_fit(items: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a learner's predicted accuracy against people's, for items and conditions' means.

    Args:
        items: The `items` of a fit, or the table of `predict`. With folds, each item's prediction
            is that of the fit without it.
        ax: The Axes to draw on; a new figure by default.
    """
    column = "cv_predicted" if "cv_predicted" in items else "predicted"
    known = items.dropna(subset="accuracy")
    if known.empty:
        raise LexiconError("There is no accuracy of people to draw the predictions against.")
    ax, means = axes(ax), known.groupby("condition")[["accuracy", column]].mean()
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    alpha = 0.3 if len(known) > 100 else 0.7
    ax.scatter(known["accuracy"], known[column], 10, PALETTE[0], alpha=alpha, lw=0, label="items")
    ax.scatter(
        means["accuracy"],
        means[column],
        28,
        PALETTE[1],
        edgecolors="white",
        label="conditions' means",
    )
    predicted = "predicted, cross-validated" if column == "cv_predicted" else "predicted"
    edges = (-0.02, 1.02)
    ax.set(xlim=edges, ylim=edges, aspect=1, xlabel="people's accuracy", ylabel=predicted)
    ax.legend(framealpha=0.9, loc="upper left", handletextpad=0, borderaxespad=0)
    return ax


def plot_accuracy(
    items: Mapping[str, pd.DataFrame], by: str = "condition", *, ax: Axes | None = None
) -> Axes:
    """Draw people's mean accuracy as bars, and each learner's as a point.

    Args:
        items: By name, the `items` of fits to the same data, or tables of `predict`. With folds,
            the predictions are the held-out ones.
        by: The column whose values get a bar each.
        ax: The Axes to draw on; a new figure by default.
    """
    known = {name: table.dropna(subset="accuracy") for name, table in items.items()}
    first = next(iter(known.values()), pd.DataFrame())
    if first.empty:
        raise LexiconError("There is no accuracy of people to draw the predictions against.")
    require_known("column", [by], first.columns)
    ax, people = axes(ax), first.groupby(by, sort=False)["accuracy"].mean()
    places = np.arange(len(people))
    ax.barh(places, people, 0.8, color=PALE, label="people")
    for number, (name, table) in enumerate(known.items()):
        column = "cv_predicted" if "cv_predicted" in table else "predicted"
        means = table.groupby(by)[column].mean().reindex(people.index)
        color, marker = PALETTE[number % len(PALETTE)], MARKERS[number % len(MARKERS)]
        shift = 0.7 * ((number + 0.5) / len(known) - 0.5)
        ax.scatter(
            means, places + shift, 24, color, marker=marker, label=fill(literal(name), 30), zorder=3
        )
    ax.set_yticks(places, [literal(value) for value in people.index])
    ax.set(xlim=(0, 1), ylim=(len(people) - 0.5, -0.5), xlabel="accuracy", ylabel=literal(by))
    ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def _figure_of_choices(fits: Mapping[str, "Fit"]) -> Figure:
    """Single answers are 0 or 1, so only their means are drawn."""
    first = next(iter(fits.values())).items
    varying = [
        name for name in ("experiment", "kind") if name in first and first[name].nunique() > 1
    ]
    figure, (ax,) = panels(1, 1)
    figure.set_figwidth(8)
    plot_accuracy(
        {name: fit.items for name, fit in fits.items()}, [*varying, "condition"][0], ax=ax
    )
    return figure


def figure_of_fits(fits: Mapping[str, "Fit"]) -> Figure:
    """A panel for each learner, under its name and score."""
    if "sse" not in next(iter(fits.values())).scores:
        return _figure_of_choices(fits)
    columns = min(len(fits), 3 if len(fits) < 10 else 5)
    figure, all_axes = panels(math.ceil(len(fits) / columns), columns)
    for ax, (name, fit) in zip(all_axes, fits.items(), strict=False):
        plot_fit(fit.items, ax=ax)
        score = f"sse {fit.sse:.3g}" if fit.cv_sse is None else f"cv_sse {fit.cv_sse:.3g}"
        ax.set_title(f"{fill(literal(name), 45)}\n{score}", fontsize="medium")
    for ax in all_axes[len(fits) :]:
        ax.remove()
    return figure
