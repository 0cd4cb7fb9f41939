"""The network, coloured by dialect or by word."""

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from lexicon_abm.errors import LexiconError
from lexicon_abm.game.state import Floats
from lexicon_abm.networks.layout import positions
from lexicon_abm.plots.style import FILLS, GREY, MARKERS, PALE, axes, literal

_MAX_EDGES_DRAWN = 5000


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
    graph: nx.Graph, labels: ArrayLike, *, name: str = "dialect", ax: Axes | None = None
) -> Axes:
    """Draw each node in its label's colour and shape. Over 5,000 edges are left out.

    Args:
        graph: The network, such as `model.graph`.
        labels: A number for each node, such as `model.dialect_labels`; -1 for none.
        name: What the labels are, for the legend.
        ax: Where to draw.
    """
    numbers = np.asarray(labels)
    if numbers.shape != (len(graph),):
        raise LexiconError(f"The graph needs a label for each of its {len(graph)} nodes.")
    ax, places = axes(ax), positions(graph)
    if 0 < graph.number_of_edges() <= _MAX_EDGES_DRAWN:
        _draw_edges(graph, places, ax)
    x, y = places.T
    size = float(np.clip(9000 / len(graph), 3, 90))
    commonest = np.argsort(-np.bincount(numbers + 1)[1:], kind="stable")[: len(FILLS)]
    if (numbers < 0).any():
        ax.scatter(
            x[numbers < 0], y[numbers < 0], s=size / 2, color=PALE, linewidths=0, label="none"
        )
    for label in np.unique(numbers[numbers >= 0]):
        ax.scatter(
            x[numbers == label],
            y[numbers == label],
            s=size,
            color=FILLS[label % len(FILLS)],
            marker=MARKERS[(label + label // len(FILLS)) % len(MARKERS)],
            linewidths=0,
            label=f"{literal(name)} {label}" if label in commonest else None,
        )
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.legend(
        frameon=False,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        handletextpad=0.1,
        markerscale=(50 / size) ** 0.5,
    )
    return ax
