"""A measure against episodes."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lexicon_abm import theory
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm.plots.style import (
    FILLS,
    GREY,
    PALE,
    PALETTE,
    axes,
    literal,
    ring_partial_means,
    warn_if_opposite,
)

_LINE_STYLES = ("-", "--", "-.", ":")
_HATCHES = ("", "//", "..", "\\\\", "xx")


def plot_over_time(
    data: pd.DataFrame,
    measure: str = "accuracy",
    *,
    label: str | None = None,
    by: str | None = None,
    log_time: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw one run, or the mean of many with a band that holds the middle 80% of them.

    Rings mark the times at which the mean leaves out runs, which failed or have no value there.

    Args:
        data: A data collector's model table, or the trajectories of one setting.
        measure: The column to draw.
        label: The curve's name in the legend.
        by: A column, such as a setting that varies, for each of whose values to draw a curve.
        log_time: Whether the time axis is logarithmic, which leaves out episode 0.
        ax: Where to draw.

    Example:
        >>> from lexicon_abm import log_times, plots, run_samples
        >>> samples = run_samples(5, seed=1, times=log_times(1000), rule="naming-game", n_agents=10)
        >>> ax = plots.plot_over_time(samples.trajectories, "accuracy")
        >>> ax.figure.savefig("accuracy.png")
    """
    for column in filter(None, (measure, by)):
        if column not in data:
            raise unknown("column", column, map(str, data.columns))
    if by:
        ax = axes(ax)
        for value, part in data.groupby(by, dropna=False):
            name = f"{label or by} = {value}"
            plot_over_time(part, measure, label=name, log_time=log_time, ax=ax)
        return ax
    if "setting" in data and data["setting"].nunique() > 1:
        raise LexiconError("These runs have different settings: draw one at a time, or give `by`.")
    ax = axes(ax)
    warn_if_opposite(ax, measure)
    clock = "time" if "time" in data else "episodes"
    earliest = 1 if log_time else 0
    at_each_time = data[data[clock] >= earliest].groupby(clock)[measure]
    drawn = sum(line.get_gid() == "measure" for line in ax.lines)
    colour = PALETTE[drawn % len(PALETTE)]
    means, n_rows = at_each_time.mean(), at_each_time.size()
    ax.plot(
        means,
        color=colour,
        linestyle=_LINE_STYLES[drawn // 3 % len(_LINE_STYLES)],
        label=label and literal(label),
        gid="measure",
    )
    if n_rows.max() > 1:
        low, high = at_each_time.quantile(0.1), at_each_time.quantile(0.9)
        ax.fill_between(low.index, low, high, color=colour, alpha=0.15, linewidth=0)
    # Every run has a row at the first time, even one whose rows stop early.
    n_runs = n_rows.clip(lower=n_rows.head(1).sum())
    partial = means[at_each_time.count() < n_runs].dropna()
    ring_partial_means(ax, partial.index, partial, size=30)
    ax.set(xlabel="episodes", ylabel=literal(measure.replace("_", " ")))
    ax.set_xscale("log" if log_time else "linear")
    if label or len(partial):
        ax.legend(frameon=False)
    return ax


def plot_theory(
    n_objects: int, n_words: int, measure: str = "accuracy", *, ax: Axes | None = None
) -> Axes:
    """Draw the optimum and the level of random assignment as horizontal lines.

    Args:
        n_objects: The number of objects, N.
        n_words: The number of words, H.
        measure: "accuracy" or "error".
        ax: The Axes to draw on; a new figure by default.
    """
    if measure not in ("accuracy", "error"):
        raise unknown("measure with a theory", measure, ("accuracy", "error"))
    ax = axes(ax)
    warn_if_opposite(ax, measure)
    for name, error, style in (
        ("optimum", theory.optimal_error(n_words / n_objects), "--"),
        ("random assignment", theory.occupancy_error(n_objects, n_words), ":"),
    ):
        level = error if measure == "error" else 1 - error
        ax.axhline(level, color=GREY, linestyle=style, linewidth=1.2, label=name)
    ax.legend(frameon=False)
    return ax


def plot_word_shares(data: pd.DataFrame, obj: Hashable = None, *, ax: Axes | None = None) -> Axes:
    """Stack the shares of the words over episodes, for one object or over all.

    Args:
        data: The model table of a run with `model_reporters={"word_shares": "word_shares"}`.
            A reporter that gives `model.labelled(model.word_shares)` names the words.
        obj: The object, or None for the mean over all.
        ax: Where to draw.
    """
    if "word_shares" not in data:
        raise LexiconError('Collect them first: model_reporters={"word_shares": "word_shares"}.')
    first = pd.DataFrame(data["word_shares"].iloc[-1])  # which has the most words, if they grow
    shares = np.zeros((len(data), *first.shape))
    for moment, table in zip(shares, data["word_shares"], strict=True):
        moment[:, : table.shape[1]] = table
    if obj is not None and obj not in first.index:
        raise unknown("object", obj, map(str, first.index))
    shares = shares.mean(axis=1) if obj is None else shares[:, first.index.get_loc(obj)]
    by_size = np.argsort(-shares.sum(axis=0), kind="stable")[: np.count_nonzero(shares.any(axis=0))]
    words = np.sort(by_size[: len(FILLS)])
    layers = [shares[:, word] for word in words]
    labels = [literal(w) if isinstance(w, str) else f"word {w}" for w in first.columns[words]]
    # A word looks the same in every figure and frame, so two may differ only in their hatching.
    colours = [FILLS[word % len(FILLS)] for word in words]
    hatches = [_HATCHES[word // len(FILLS) % len(_HATCHES)] for word in words] + [""]
    if len(by_size) > len(words):
        layers.append(shares.sum(axis=1) - sum(layers))
        labels, colours = [*labels, "others"], [*colours, PALE]
    ax = axes(ax)
    if layers:
        ax.stackplot(
            data["episodes"],
            layers,
            labels=labels,
            colors=colours,
            hatch=hatches,
            edgecolor="white",
            linewidth=0.4,
        )
        ax.legend(
            frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), reverse=True, handlelength=1
        )
    of_what = "all objects" if obj is None else f"object {literal(obj)}"
    ax.set(xlabel="episodes", ylabel=f"share of speakers, {of_what}", ylim=(0, 1), xmargin=0)
    return ax
