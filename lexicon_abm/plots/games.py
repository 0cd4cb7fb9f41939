"""Success over the rounds of people's games, beside that of fitted rules."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.fitting.results import require_same_data
from lexicon_abm.plots.style import FILLS, axes, literal, panels

if TYPE_CHECKING:
    from lexicon_abm.replay.rule_fits import RuleFit

_MOST_PANELS, _COLUMNS = 12, 3


def plot_rounds(fits: Mapping[str, "RuleFit"], *, ax: Axes | None = None, **where: str) -> Axes:
    """Draw success over the rounds: people's, and that of each rule in simulated games.

    Later blocks of rounds have only the groups that played that long.

    Args:
        fits: Results of `fit_rule` by name, all to the same games.
        ax: The Axes to draw on; a new figure by default.
        **where: Draw only the populations with these values, as in `network="ring"`.
    """
    require_same_data(fits)
    curves = {name: one.curves(**where) for name, one in fits.items()}
    ax, people = axes(ax), next(iter(curves.values()))
    if people.empty:
        raise LexiconError("There is no row in which both answered, so there is nothing to draw.")
    ax.plot(people["round"], people["people"], "o-", color="black", label="people", zorder=3)
    for place, ((name, own), colour) in enumerate(zip(curves.items(), cycle(FILLS))):
        style = "-" if place < len(FILLS) else "--"
        ax.plot(
            own["round"], own["simulated"], style, marker=".", color=colour, label=literal(name)
        )
    title = ", ".join(f"{column}: {literal(value)}" for column, value in where.items())
    ax.set(xlabel="round", ylabel="success", ylim=(0, 1.02), xlim=(0, None), title=title)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    ax.legend(frameon=False)
    return ax


def figure_of_rules(fits: Mapping[str, "RuleFit"]) -> Figure:
    """A panel for each value of the first column that describes populations, if any does."""
    populations = next(iter(fits.values())).cases.table
    columns = [
        name for name in populations.columns[1:] if 1 < populations[name].nunique() <= _MOST_PANELS
    ]
    parts = [{columns[0]: value} for value in populations[columns[0]].unique()] if columns else [{}]
    figure, all_axes = panels(math.ceil(len(parts) / _COLUMNS), min(len(parts), _COLUMNS))
    for ax, where in zip(all_axes, parts, strict=False):
        plot_rounds(fits, ax=ax, **where).legend().remove()
    for ax in all_axes[len(parts) :]:
        ax.remove()
    lines, names = all_axes[0].get_legend_handles_labels()
    per_row = max(1, int(10 * figure.get_figwidth()) // (max(map(len, names)) + 6))
    figure.legend(lines, names, loc="outside lower center", ncols=per_row, frameon=False)
    return figure
