"""Namings on the efficiency plane, and over their objects: a line, a grid or the colour chart."""

import math
from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.efficiency.color_survey import ColorSurvey
from lexicon_abm.efficiency.plane import EfficiencyPlane, naming_of
from lexicon_abm.plots.style import FILLS, GREY, MARKERS, PALE, PALETTE, axes, literal

# From CIE XYZ to linear sRGB, and the white of daylight (D65), as IEC 61966-2-1 gives them.
_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.204, 1.057]])
_WHITE = np.array([0.9505, 1, 1.089])


def plot_efficiency(
    plane: EfficiencyPlane, namings: Mapping[str, Iterable[ArrayLike]], *, ax: Axes | None = None
) -> Axes:
    """Draw namings by their complexity and informativeness, under the plane's frontier.

    Args:
        plane: Such as the colour survey's.
        namings: Several for each label, as in {"languages": survey.languages.values()}.
        ax: Where to draw.
    """
    if not isinstance(namings, Mapping):
        raise LexiconError('Give `namings` by their labels, as in {"agents": [model.word_shares]}.')
    ax, frontier = axes(ax), plane.frontier
    ax.plot(frontier["complexity"], frontier["informativeness"], "k", lw=1.2, label="frontier")
    right = 0.0
    for (label, several), colour, marker in zip(namings.items(), cycle(PALETTE), cycle(MARKERS)):
        if getattr(several, "ndim", None) == 2:
            raise LexiconError(f"Give a list of namings for {label!r}, even if it is one.")
        x, y, _ = np.array([plane.score(naming) for naming in several]).reshape(-1, 3).T
        ax.scatter(
            x, y, 18, colour, marker=marker, alpha=0.7, lw=0, clip_on=False, label=literal(label)
        )
        right = max(right, 1.25 * x.max(initial=0))
    right = max(right, 0.5)
    top = max(1.05 * np.interp(right, frontier["complexity"], frontier["informativeness"]), 0.01)
    ax.set(xlim=(0, right), ylim=(0, top))
    ax.set(xlabel="complexity (bits)", ylabel="informativeness (bits)")
    ax.legend(frameon=False, loc="lower right")
    return ax


def srgb_of(lab: Floats) -> Floats:
    """Colours in CIELAB as a screen shows them, or the nearest that it can."""
    y = (lab[:, 0] + 16) / 116
    roots = np.column_stack([y + lab[:, 1] / 500, y, y - lab[:, 2] / 200])
    xyz = _WHITE * np.where(roots > 6 / 29, roots**3, 3 * (6 / 29) ** 2 * (roots - 4 / 29))
    linear = np.clip(xyz @ _TO_RGB.T, 0, 1)
    curved = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    return np.asarray(curved)


def _draw_cells(ax: Axes, rows: Int64s, columns: Int64s, words: Int64s, colours: Floats) -> None:
    """A square for each object, with a line between neighbours whose likeliest words differ."""
    image = np.zeros((rows.max() + 1, columns.max() + 1, 4))
    named = np.full(image.shape[:2], -1)
    image[rows, columns], named[rows, columns] = colours, words
    ax.imshow(image, interpolation="nearest")
    borders = []
    for down, across in ((0, 1), (1, 0)):
        one, other = named[: len(named) - down, : named.shape[1] - across], named[down:, across:]
        for row, column in np.argwhere((one != other) & (one >= 0) & (other >= 0)):
            x, y = column + 0.5, row + 0.5
            borders.append([(x, y), (x - down, y - across)])
    ax.add_collection(LineCollection(borders, colors="k", linewidths=0.7))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def word_colours(shares: Floats, survey: ColorSurvey) -> Floats:
    """For each word, the mean colour of the chips that it names, in sRGB."""
    use = np.maximum(shares.sum(axis=0), 1e-300)[:, None]
    return srgb_of(shares.T @ survey.positions.to_numpy() / use)


def chart_places(survey: ColorSurvey) -> tuple[Int64s, Int64s]:
    """Each chip's row and column as it is drawn. The greys stand apart."""
    columns = survey.chart["column"].to_numpy()
    return pd.factorize(survey.chart["row"], sort=True)[0], columns + (columns > 0)


def _draw_chart(ax: Axes, shares: Floats, survey: ColorSurvey) -> Floats:
    centroids, words = to_rgba_array(word_colours(shares, survey)), shares.argmax(axis=1)
    _draw_cells(ax, *chart_places(survey), words, centroids[words])
    letters = sorted(set(survey.chart["row"]))
    ax.set_yticks(range(len(letters)), letters, fontsize=7)
    ax.set_xticks([0, *range(6, 42, 5)], map(str, range(0, 41, 5)), fontsize=7)
    return centroids


def plot_naming(
    naming: ArrayLike, space: str | ColorSurvey = "line", *, ax: Axes | None = None
) -> Axes:
    """Draw which words a naming has for which objects.

    On a line, each word is a curve of its shares. On a grid, an object has its likeliest word's
    colour, and is paler the lower that word's share. On the colour chart, a chip has the mean
    colour of what its likeliest word names. The legend has the eight most used of those words.

    Args:
        naming: An object x word table of counts or shares, such as a model's `word_shares`. A
            DataFrame's rows are sorted if their labels are numbers.
        space: "line", "grid" for a square number of objects row by row, or the colour survey.
        ax: Where to draw.
    """
    table: Any = naming if isinstance(naming, pd.DataFrame) else None
    if isinstance(space, ColorSurvey):
        shares = naming_of(naming, space.positions.index)
    else:
        if table is not None and pd.api.types.is_numeric_dtype(table.index):
            naming = table = table.sort_index()
        space, shares = spell("`space`", space, ("line", "grid")), naming_of(naming)
    labels = range(shares.shape[1]) if table is None else table.columns
    words, side = shares.argmax(axis=1), math.isqrt(len(shares))
    if space == "grid" and side**2 != len(shares):
        raise LexiconError(f"A grid has a square number of objects, not {len(shares):,}.")
    by_use = np.argsort(-shares.sum(axis=0), kind="stable")
    drawn = np.flatnonzero(shares.sum(axis=0)) if space == "line" else words
    listed = np.sort(by_use[np.isin(by_use, drawn)][: len(FILLS)])
    colours = to_rgba_array([PALE] * len(labels))
    colours[listed] = to_rgba_array(FILLS[: len(listed)])

    ax = axes(ax)
    if isinstance(space, ColorSurvey):
        colours = _draw_chart(ax, shares, space)
    elif space == "grid":
        rows, columns = np.divmod(np.arange(len(shares)), side)
        _draw_cells(ax, rows, columns, words, np.c_[colours[words, :3], shares.max(axis=1)])
        ax.set(xticks=[], yticks=[])
    else:
        places: Any = range(len(shares)) if table is None else table.index
        if table is not None and not pd.api.types.is_numeric_dtype(places):
            places = list(map(literal, places))
        elif pd.Index(places).dtype.kind == "i":
            ax.locator_params(axis="x", integer=True)
        for word in by_use[: len(drawn)][::-1]:
            ax.plot(places, shares[:, word], color=colours[word], marker=".", markersize=4)
        ax.set(xlabel="object", ylabel="share of the word", ylim=(-0.02, 1.02))
    names = [labels[w] if isinstance(labels[w], str) else f"word {labels[w]}" for w in listed]
    patches = [Patch(facecolor=colours[word], edgecolor=GREY, lw=0.5) for word in listed]
    place: Any = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "fontsize": 8}
    ax.legend(patches, map(literal, names), frameon=False, **place)
    return ax
