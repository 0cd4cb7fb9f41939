"""What all figures share."""

import warnings
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

FILLS = (*PALETTE[:6], PALETTE[7], "#332288")
PALE = "#CCCCCC"
MARKERS = "os^Dv<>P"
GREY = "#666666"
PARTIAL_MEAN = "mean leaves out runs"


def axes(ax: Axes | None) -> Axes:
    """The given Axes or a new one, without the top and right of its frame."""
    ax = ax or plt.subplots(figsize=(6.4, 4.2), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def panels(rows: int, columns: int, **options: Any) -> tuple[Figure, list[Axes]]:
    """Make an empty figure, and return it with its Axes in reading order.

    Args:
        rows: The number of rows of panels.
        columns: The number of columns.
        **options: For Matplotlib's `subplots`, such as `sharey=True`.
    """
    size = (1.2 + 4.2 * columns, 0.3 + 3.7 * rows)
    figure = plt.figure(figsize=size, layout="constrained")
    return figure, [
        axes(ax) for ax in figure.subplots(rows, columns, squeeze=False, **options).flat
    ]


def ring_partial_means(ax: Axes, x: Any, y: Any, size: float = 170, **options: Any) -> None:
    """Mark the means that leave out some of their runs, with one entry in the legend."""
    if len(x):
        label = None if PARTIAL_MEAN in ax.get_legend_handles_labels()[1] else PARTIAL_MEAN
        ax.scatter(
            x, y, size, "none", edgecolors="black", linewidths=0.7, label=label, zorder=3, **options
        )


def warn_if_opposite(ax: Axes, measure: str) -> None:
    """Warn before errors are drawn on an axis of accuracy, or the reverse.

    Plots differ in their default measure, and either fits on the other's axis from 0 to 1.
    """
    if {ax.get_ylabel(), measure} == {"accuracy", "error"}:
        message = f"This draws {measure} on an axis of {ax.get_ylabel()}: choose one `measure`."
        warnings.warn(message, stacklevel=3)


def literal(label: object) -> str:
    """A label that Matplotlib draws as it is, not as mathtext."""
    return str(label).replace("$", r"\$")
