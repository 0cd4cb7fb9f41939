"""The network, coloured by dialect or by word."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from numpy.typing import ArrayLike

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.networks.layout import has_coordinates, positions
from lexicon_abm.plots.style import FILLS, GREY, MARKERS, PALE, axes, literal

_MAX_EDGES_DRAWN = 5000
_SHAPES = {
    marker: MarkerStyle(marker).get_path().transformed(MarkerStyle(marker).get_transform())
    for marker in (*MARKERS, ".")
}


def _colour_and_marker(label: int) -> tuple[str, str]:
    """A label's colour and shape. They repeat after 64 labels."""
    if label < 0:
        return PALE, "."
    return FILLS[label % len(FILLS)], MARKERS[(label + label // len(FILLS)) % len(MARKERS)]


def _diameter(graph: nx.Graph, ax: Axes) -> float:
    """In points. Nodes that are spread evenly can be larger than those that cluster."""
    pixels = np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size)
    room = pixels.min() * 72 / ax.figure.dpi
    even = has_coordinates(graph) or nx.is_empty(graph)
    return float(np.clip((0.72 if even else 0.4) * room / len(graph) ** 0.5, 1.5, 12))


def _draw_legend(numbers: Int64s, name: str, texts: Sequence[Any], ax: Axes) -> None:
    labels, sizes = np.unique(numbers, return_counts=True)
    listed = np.sort(labels[np.argsort(-sizes, kind="stable")[: len(FILLS)]])
    n_listed, n_labels = (np.count_nonzero(some >= 0) for some in (listed, labels))
    handles = [
        Line2D([], [], linestyle="", color=colour, marker=marker, markersize=7)
        for colour, marker in map(_colour_and_marker, listed)
    ]
    ax.legend(
        handles,
        ["none" if n < 0 else literal(texts[n] if texts else f"{name} {n}") for n in listed],
        title=f"largest {n_listed} of {n_labels}" if n_labels > n_listed else None,
        frameon=False,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        handletextpad=0.1,
    )


def _draw_edges(graph: nx.Graph, places: Floats, ax: Axes) -> None:
    index = {node: number for number, node in enumerate(graph)}
    ends = places[[(index[source], index[target]) for source, target in graph.edges()]]
    lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    # Long edges are faint, or those that wrap a torus would hide it.
    opacity = 0.5 * np.clip(np.median(lengths) / np.maximum(lengths, 1e-9), 0.15, 1)
    ax.add_collection(
        LineCollection(list(ends), color=GREY, alpha=opacity, linewidth=0.5, zorder=0)
    )


def plot_network(
    graph: nx.Graph,
    labels: ArrayLike | Mapping[Hashable, Any],
    *,
    name: str = "dialect",
    ax: Axes | None = None,
) -> Axes:
    """Draw each node in its label's colour and shape. Over 5,000 edges are left out.

    Args:
        graph: The network, such as `model.graph`.
        labels: For each node, in order or as a mapping: a name, or a number with -1 for none.
        name: What the numbers are, for the legend.
        ax: Where to draw.
    """
    numbers = np.asarray(list(map(labels.get, graph)) if isinstance(labels, Mapping) else labels)
    if numbers.shape != (len(graph),):
        raise LexiconError(f"The graph needs a label for each of its {len(graph)} nodes.")
    texts: Sequence[Any] = ()
    if numbers.dtype.kind not in "iu":
        numbers, texts = pd.factorize(numbers, sort=True)
    ax, places = axes(ax), positions(graph)
    if 0 < graph.number_of_edges() <= _MAX_EDGES_DRAWN:
        _draw_edges(graph, places, ax)
    labelled, of_node = np.unique(numbers, return_inverse=True)
    colours, markers = zip(*map(_colour_and_marker, labelled), strict=True)
    size, fills = _diameter(graph, ax) ** 2, to_rgba_array(colours)[of_node]
    nodes = ax.scatter(places[:, 0], places[:, 1], s=size, c=fills, linewidths=0)
    nodes.set_paths([_SHAPES[markers[place]] for place in of_node])
    ax.margins(max(0.05, 1 / len(graph)))
    ax.set_aspect("equal")
    ax.set_axis_off()
    _draw_legend(numbers, name, list(texts), ax)
    return ax
