"""A measure against episodes."""

import pandas as pd
from matplotlib.axes import Axes

from lexicon_abm import theory
from lexicon_abm.errors import LexiconError, unknown
from lexicon_abm.plots.style import GREY, PALETTE, axes, literal

_LINE_STYLES = ("-", "--", "-.", ":")


def plot_over_time(
    data: pd.DataFrame,
    measure: str = "accuracy",
    *,
    label: str | None = None,
    log_time: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw one run, or the mean of many with a band that holds the middle 80% of them.

    Args:
        data: A data collector's model table, or the trajectories of one setting.
        measure: The column to draw.
        label: The curve's name in the legend.
        log_time: Whether the time axis is logarithmic, which leaves out episode 0.
        ax: Where to draw.
    """
    if measure not in data:
        raise unknown("column", measure, map(str, data.columns))
    if "setting" in data and data["setting"].nunique() > 1:
        raise LexiconError("These runs have different settings: draw one setting at a time.")
    ax, clock = axes(ax), "time" if "time" in data else "episodes"
    at_each_time = data[data[clock] >= log_time].groupby(clock)[measure]
    drawn = sum(line.get_gid() == "measure" for line in ax.lines)
    colour = PALETTE[drawn % len(PALETTE)]
    ax.plot(
        at_each_time.mean(),
        color=colour,
        linestyle=_LINE_STYLES[drawn // 3 % len(_LINE_STYLES)],
        label=label and literal(label),
        gid="measure",
    )
    if at_each_time.size().max() > 1:
        low, high = at_each_time.quantile(0.1), at_each_time.quantile(0.9)
        ax.fill_between(low.index, low, high, color=colour, alpha=0.15, linewidth=0)
    ax.set(xlabel="episodes", ylabel=literal(measure.replace("_", " ")))
    ax.set_xscale("log" if log_time else "linear")
    if label:
        ax.legend(frameon=False)
    return ax


def plot_theory(
    n_objects: int, n_words: int, measure: str = "accuracy", *, ax: Axes | None = None
) -> Axes:
    """Draw the optimum and the level of random assignment, as accuracy or as error."""
    if measure not in ("accuracy", "error"):
        raise unknown("measure with a theory", measure, ("accuracy", "error"))
    ax = axes(ax)
    for name, error, style in (
        ("optimum", theory.optimal_error(n_words / n_objects), "--"),
        ("random assignment", theory.occupancy_error(n_objects, n_words), ":"),
    ):
        level = error if measure == "error" else 1 - error
        ax.axhline(level, color=GREY, linestyle=style, linewidth=1.2, label=name)
    ax.legend(frameon=False)
    return ax
