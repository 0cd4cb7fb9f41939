"""The results of a recovery study."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm.plots.style import GREY, MARKERS, PALETTE, axes, literal

if TYPE_CHECKING:
    from lexicon_abm.recovery.study import Recovery


def _draw_wins(ax: Axes, study: "Recovery") -> list[Line2D]:
    if study.fits["fitted"].nunique() < 2:
        raise LexiconError("One model has no rival to win against: name a `parameter` to draw.")
    own = study.wins().query("truth == fitted")
    for place, (name, rows) in enumerate(own.groupby("truth", sort=False)):
        style: dict[str, Any] = {
            "c": PALETTE[place % len(PALETTE)],
            "marker": MARKERS[place % len(MARKERS)],
        }
        sizes, power = (
            rows["size"] * 1.03**place,
            rows["significant"],
        )  # apart, so that none is hidden
        errors = [power - rows["low"], rows["high"] - power]
        ax.errorbar(sizes, power, errors, elinewidth=0.8, label=fill(literal(name), 40), **style)
        ax.plot(sizes, rows["wins"], linestyle=":", markerfacecolor="none", **style)
    ax.set(ylim=(-0.02, 1.02), ylabel="share of studies that the true model wins")
    return [
        Line2D([], [], c=GREY, label="significantly, with 95% interval"),
        Line2D([], [], c=GREY, ls=":", label="at all"),
    ]


def _draw_estimates(ax: Axes, study: "Recovery", parameter: str) -> list[Line2D]:
    table = study.estimates()
    require_known("free `parameter`", [parameter], table["parameter"].unique().tolist())
    for place, (name, rows) in enumerate(
        table[table["parameter"] == parameter].groupby("truth", sort=False)
    ):
        style = {"c": PALETTE[place % len(PALETTE)], "marker": MARKERS[place % len(MARKERS)]}
        ax.errorbar(rows["size"], rows["mean"], rows["sd"], label=fill(literal(name), 40), **style)  # type: ignore[arg-type]
        ax.axhline(rows["true_value"].iloc[0], c=style["c"], linestyle=":")
    ax.set_ylabel(f"{literal(parameter)}: mean estimate ± SD")
    return [Line2D([], [], c=GREY, ls=":", label="truth")]


def plot_recovery(
    study: "Recovery", parameter: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw how often each true model wins, with 95% intervals, against the size of the study.

    Args:
        study: From `recovery_study`.
        parameter: Draw its estimates instead, beside the truth.
        ax: The Axes to draw on; a new figure by default.
    """
    ax = axes(ax)
    keys = _draw_estimates(ax, study, parameter) if parameter else _draw_wins(ax, study)
    sizes = study.fits["size"].unique()
    ax.set(xscale="log", xlabel="participants or groups")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.set_xticks([], minor=True)
    ax.legend(
        handles=[*ax.get_legend_handles_labels()[0], *keys],
        frameon=False,
        fontsize="small",
        loc="upper center",
        bbox_to_anchor=(0.5, -0.15),
        ncols=2,
    )
    return ax
