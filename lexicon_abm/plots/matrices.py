"""Matrices as heat maps."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from lexicon_abm.plots.style import axes


def heat_map(matrix: ArrayLike, scale: str | None, ax: Axes | None, **options: Any) -> Axes:
    """A matrix from 0 upwards, with a colour bar if the scale has a name."""
    ax = axes(ax)
    options = {
        "cmap": "cividis",
        "vmin": 0,
        "aspect": "auto",
        "interpolation": "nearest",
        **options,
    }
    image = ax.imshow(matrix, **options)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    if scale:
        ax.figure.colorbar(image, ax=ax, label=scale)
    return ax


def plot_verbalization(matrix: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw an agent's `verbalization`."""
    ax = heat_map(matrix, "share of the row", ax)
    ax.set(xlabel="word", ylabel="object")
    return ax


def plot_intelligibility(
    matrix: ArrayLike, groups: ArrayLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw `model.intelligibility`, with the agents sorted by their groups if those are given."""
    matrix = np.asarray(matrix)
    order = np.arange(len(matrix)) if groups is None else np.argsort(groups, kind="stable")
    ax = heat_map(matrix[np.ix_(order, order)], "accuracy", ax, aspect="equal")
    ax.set(xlabel="hearer", ylabel="speaker")
    return ax
