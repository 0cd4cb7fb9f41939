"""What Fontanari and Cangelosi state in their text."""

import pandas as pd
from matplotlib.axes import Axes

from lexicon_abm import theory
from lexicon_abm.plots import plot_summary
from lexicon_abm.plots.style import GREY, PALETTE, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, estimate
from lexicon_abm.reproductions.pairs import PAPER_RULES

Panel = tuple[pd.DataFrame, list[Comparison]]  # its data, and its rows of the comparison
LARGE_LEXICON = {"n_objects": 96, "n_words": 48, "until": "settled"}


def _frozen_pairs(runner: Runner, ax: Axes) -> Panel:
    # Played until frozen: a settled pair agrees by definition, which would prove nothing.
    model = {"n_objects": 16, "resolution": 1000, "until": "frozen"}
    summary = runner.run_study(
        "frozen", model=model, vary={"rule": PAPER_RULES, "n_words": [8, 16, 32]}
    )
    runs = runner.load_runs("frozen")
    share = runs["words_in_use"] / runs["n_objects"]
    identical = (runs["agreement"] == 1) & (runs["stop_reason"] == "frozen")
    exact = (runs["accuracy"] - share).abs() < 1e-12
    ax.axline((0.5, 0.5), slope=1, color=GREY, linestyle="--", linewidth=1)
    points = pd.concat([share, runs["accuracy"]], axis="columns").round(9).drop_duplicates()
    ax.plot(*points.to_numpy().T, "o", color=PALETTE[0], markerfacecolor="none")
    ax.set(xlabel="words in use / N", ylabel="accuracy", title="frozen pairs, N = 16")
    return summary, [
        Comparison("pairs that end identical", "all", f"{identical.sum():,} of {len(runs):,}"),
        Comparison("accuracy = words in use / N", "all", f"{exact.sum():,} of {len(runs):,}"),
    ]


def _errors_at_ends(summary: pd.DataFrame, name: str, symbol: str, offset: float = 0) -> str:
    """The error minus `offset`, at the first and last values of the setting `name`."""
    ends = summary.iloc[[0, -1]]
    return "; ".join(
        f"{estimate(row['error'] - offset, row['error_se'])} at {symbol} = {row[name]:,}"
        for _, row in ends.iterrows()
    )


def _context(runner: Runner, ax: Axes) -> Panel:
    model = LARGE_LEXICON | {"rule": "supervised", "resolution": 10_000}
    summary = runner.run_study("context", model=model, vary={"context_size": [2, 3, 4, 6]})
    plot_summary(summary, "context_size", ax=ax)
    ax.set(xlabel="C", xticks=[2, 3, 4, 6], ylim=(0.5, 0.6), title="supervised, N = 96, H = 48")
    measured = _errors_at_ends(summary, "context_size", "C")
    return summary, [Comparison("supervised error against C", "no effect", measured)]


def _resolution(runner: Runner, ax: Axes) -> Panel:
    # The claim is about large N: at N = 96 the finite size hides the effect.
    model = LARGE_LEXICON | {"n_objects": 384, "n_words": 192}
    resolutions = [1000, 3000, 10_000, 30_000, 100_000]
    summary = runner.run_study("resolution", model=model, vary={"resolution": resolutions})
    chance = theory.occupancy_error(384, 192)
    ax.axhline(chance, color=GREY, linestyle="--", linewidth=1, label="random assignment")
    plot_summary(summary, "resolution", ax=ax)
    ax.set(xlabel="M", xscale="log", title="unsupervised, N = 384, H = 192")
    measured = _errors_at_ends(summary, "resolution", "M", chance)
    return summary, [
        Comparison("unsupervised excess over random assignment", "falls with M", measured)
    ]


def run(runner: Runner) -> Result:
    figure, axes = panels(1, 3)
    drawn = [
        draw(runner, ax)
        for draw, ax in zip((_frozen_pairs, _context, _resolution), axes, strict=True)
    ]
    data = pd.concat([summary for summary, _ in drawn], ignore_index=True)
    return Result(figure, data, [line for _, lines in drawn for line in lines])


REPRODUCTION = Reproduction("Fontanari and Cangelosi: the claims in the text", 1000, run)
