"""Summaries of sweeps as points or a heat map, and the theory's curves against alpha."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from lexicon_abm import theory
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm.measures.selection import INCOMPLETE_RUNS
from lexicon_abm.plots.style import (
    GREY,
    MARKERS,
    PALETTE,
    PARTIAL_MEAN,
    axes,
    literal,
    ring_partial_means,
    warn_if_opposite,
)

_INCOMPLETE, _UNKNOWN = "not all runs finished", "no value"
_MARKS = (_INCOMPLETE, PARTIAL_MEAN, _UNKNOWN)
_MOST_TICKS = 12


def _in_words(column: str) -> str:
    return literal(column.removeprefix("rule_options.").replace("_", " "))


def _as_tick(value: object) -> str:
    return (
        "none" if pd.isna(value) else literal(f"{value:g}" if isinstance(value, float) else value)
    )


def _require_columns(summary: pd.DataFrame, *names: str) -> None:
    for name in names:
        if name not in summary:
            raise unknown("column", name, map(str, summary.columns))


def _is_incomplete(points: pd.DataFrame) -> pd.Series:
    return points.reindex(columns=INCOMPLETE_RUNS).sum(axis="columns") > 0


def _is_partial(points: pd.DataFrame, measure: str) -> pd.Series:
    """Whether a mean leaves out runs, because they failed or their value is NaN."""
    counts = points.reindex(columns=["runs", "failed", f"{measure}_n"])
    leaves_out = (counts[f"{measure}_n"] < counts["runs"]) | (counts["failed"] > 0)
    return leaves_out & points[measure].notna()


def _draw_open_ends(ax: Axes, points: pd.DataFrame, x: str, measure: str, colour: str) -> None:
    """An arrow to the edge of the axes, wherever an interval has no bound."""
    for bound, edge in (("low", 0), ("high", 1)):
        is_open = np.isfinite(points[measure]) & ~np.isfinite(points[f"{measure}_{bound}"])
        for place, value in zip(points[x][is_open], points[measure][is_open], strict=True):
            ax.annotate(
                "",
                xy=(place, edge),
                xycoords=("data", "axes fraction"),
                xytext=(place, value),
                textcoords="data",
                arrowprops={"arrowstyle": "->", "linestyle": ":", "color": colour, "shrinkB": 0},
            )


def _cross_out_incomplete(ax: Axes, points: pd.DataFrame, x: str, measure: str) -> None:
    incomplete = points[_is_incomplete(points) & points[measure].notna()]
    if len(incomplete):
        label = None if _INCOMPLETE in ax.get_legend_handles_labels()[1] else _INCOMPLETE
        ax.scatter(
            incomplete[x], incomplete[measure], 70, "black", marker="x", linewidths=0.7, label=label
        )


def _draw_without_a_point(
    ax: Axes, points: pd.DataFrame, x: str, measure: str, colour: str
) -> None:
    """Settings that have no value of the measure, or none of x."""
    if len(unknown_at := points[x][points[measure].isna()].dropna()):
        label = None if _UNKNOWN in ax.get_legend_handles_labels()[1] else _UNKNOWN
        top, edge = np.ones(len(unknown_at)), ax.get_xaxis_transform()
        ax.plot(unknown_at, top, "X", color=colour, transform=edge, clip_on=False, label=label)
    levels = points[points[x].isna() & points[measure].notna()]
    marks = zip(_is_incomplete(levels), _is_partial(levels, measure), strict=True)
    for (_, row), (is_incomplete, is_partial) in zip(levels.iterrows(), marks, strict=True):
        ax.axhline(row[measure], color=colour, linewidth=1, linestyle="--")
        if np.isfinite(bounds := row[[f"{measure}_low", f"{measure}_high"]].astype(float)).all():
            ax.axhspan(*bounds, color=colour, alpha=0.15, linewidth=0)
        edge = ax.get_yaxis_transform()
        if is_incomplete:
            ax.plot(1, row[measure], "x", color="black", transform=edge, clip_on=False)
        if is_partial:
            ring_partial_means(ax, [1], [row[measure]], transform=edge, clip_on=False)


def _series_name(label: str, values: tuple[object, ...]) -> str:
    if label.count("{") == 1 and len(values) != 1:
        return label.format(", ".join(map(str, values)))
    return label.format(*values)


def plot_summary(
    summary: pd.DataFrame,
    x: str,
    measure: str = "error",
    *,
    by: str | Sequence[str] | None = None,
    label: str = "{}",
    joined: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a measure's means and 95% intervals against a parameter.

    An interval with no bound has a dotted arrow. A cross marks a point with unfinished, failed or
    missing runs, and one on the top edge a setting with no value. A ring marks a mean that leaves
    out runs, which failed or have no value. A setting to which x does not apply is a dashed line.

    Args:
        summary: What `summarize` returns.
        x: The parameter on the horizontal axis.
        measure: The measure on the vertical one.
        by: A parameter, or several, for each of whose values there is a series.
        label: A series' name, with {} for that value, or one for each.
        joined: Whether lines join the points.
        ax: Where to draw.
    """
    by = [by] if isinstance(by, str) else list(by or ())
    _require_columns(summary, x, measure, *by)
    low, high = f"{measure}_low", f"{measure}_high"
    if low not in summary or high not in summary or summary[measure].isna().all():
        raise LexiconError(f"The summary has no means of {measure}: see its unfinished runs.")
    ax = axes(ax)
    warn_if_opposite(ax, measure)
    series = summary.groupby(by, sort=False, dropna=False) if by else [((), summary)]
    for values, points in series:
        if points[x].duplicated().any():
            raise LexiconError(f"Several settings share a value of {x}: select some, or give `by`.")
        points, drawn = points.sort_values(x), len(ax.containers)
        reaches = np.array([points[measure] - points[low], points[high] - points[measure]], float)
        colour = PALETTE[drawn % len(PALETTE)]
        ax.errorbar(
            points[x],
            points[measure],
            np.where(np.isfinite(reaches), reaches, 0),
            color=colour,
            marker=MARKERS[drawn % len(MARKERS)],
            markerfacecolor="none",
            linestyle="-" if joined else "none",
            linewidth=1,
            label=literal(_series_name(label, values)) if by or label != "{}" else None,
        )
        _draw_open_ends(ax, points, x, measure, colour)
        _cross_out_incomplete(ax, points, x, measure)
        partial = points[_is_partial(points, measure) & points[x].notna()]
        ring_partial_means(ax, partial[x], partial[measure])
        _draw_without_a_point(ax, points, x, measure, colour)
    ax.set(xlabel=_in_words(x), ylabel=_in_words(measure))
    entries = zip(*ax.get_legend_handles_labels(), strict=True)
    if series_first := sorted(entries, key=lambda entry: entry[1] in _MARKS):
        title = ", ".join(map(_in_words, by)) if label == "{}" else None
        ax.legend(*zip(*series_first, strict=True), frameon=False, title=title)
    return ax


def plot_heatmap(
    summary: pd.DataFrame, x: str, y: str, measure: str = "error", *, ax: Axes | None = None
) -> Axes:
    """Draw a measure's means over two parameters, with a cell for each pair of their values.

    A cross marks a cell with unfinished, failed or missing runs, and a ring one whose mean leaves
    out runs, which failed or have no value. One without a mean is blank.

    Args:
        summary: What `summarize` returns.
        x: The parameter on the horizontal axis.
        y: The parameter on the vertical one.
        measure: The column that gives the colour.
        ax: Where to draw.
    """
    _require_columns(summary, x, y, measure)
    if x == y or summary.duplicated([x, y]).any():
        raise LexiconError(f"Several settings share a value of {x} and of {y}: select some.")
    if summary[measure].isna().all():
        raise LexiconError(f"The summary has no means of {measure}: see its unfinished runs.")
    (across, columns), (up, rows) = (
        pd.factorize(summary[name], sort=True, use_na_sentinel=False) for name in (x, y)
    )
    means = np.full((len(rows), len(columns)), np.nan)
    means[up, across] = summary[measure]
    ax = axes(ax)
    image = ax.imshow(means, origin="lower", aspect="auto", cmap="viridis")
    ax.figure.colorbar(image, ax=ax, label=_in_words(measure))
    for axis, values in ((ax.xaxis, columns), (ax.yaxis, rows)):
        shown = range(0, len(values), 1 + len(values) // _MOST_TICKS)
        axis.set_ticks(shown, [_as_tick(values[place]) for place in shown])
    _cross_out_incomplete(ax, summary.assign(across=across, up=up), "across", "up")
    is_partial = _is_partial(summary, measure).to_numpy()
    ring_partial_means(ax, across[is_partial], up[is_partial])
    for marks in ax.collections:
        marks.set_path_effects([withStroke(linewidth=2.5, foreground="white")])
    if ax.collections:
        ax.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    ax.set(xlabel=_in_words(x), ylabel=_in_words(y))
    return ax


def plot_bounds(highest_alpha: float, *, ax: Axes | None = None) -> Axes:
    """Draw the optimal error and that of random assignment for large N, against H / N.

    Args:
        highest_alpha: The value of H / N at which the curves end.
        ax: The Axes to draw on; a new figure by default.
    """
    ax, alphas = axes(ax), np.linspace(0, highest_alpha, 301)
    warn_if_opposite(ax, "error")
    random = [theory.limiting_occupancy_error(alpha) for alpha in alphas]
    ax.plot(alphas, random, color="black", linewidth=1, label="random assignment")
    optimal = [theory.optimal_error(alpha) for alpha in alphas]
    ax.plot(alphas, optimal, color=GREY, linestyle="--", linewidth=1, label="optimum")
    ax.set(xlabel=r"$\alpha = H/N$", ylabel="error", xlim=(0, highest_alpha), ylim=(-0.02, 1.02))
    ax.legend(frameon=False)
    return ax
