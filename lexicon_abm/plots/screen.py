"""A figure that is drawn again and again, quickly."""

import io
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from lexicon_abm.plots.style import PALETTE, axes

Place = tuple[float, float, float, float]
"""Left, bottom, width and height, as shares of the figure."""

_drawing = threading.Lock()  # Matplotlib's figures share their fonts


def _data(ax: Axes) -> list[Artist]:
    return [*ax.lines, *ax.collections, *ax.images, *ax.patches, *ax.texts]


def _lettering(ax: Axes) -> list[object]:
    """All that decides the text around the data."""
    legend = ax.get_legend()
    entries = [legend.get_title(), *legend.get_texts()] if legend else []
    scales = [
        (axis.get_label_text(), axis.major.formatter.format_ticks(list(axis.get_majorticklocs())))
        for axis in (ax.xaxis, ax.yaxis)
        if axis.major.formatter
    ]
    return [ax.axis(), ax.get_title(), scales, [text.get_text() for text in entries]]


class Screen:
    """Keeps its Axes and ticks between frames: making those takes half the time.

    Args:
        size: In inches.
        places: One for each Axes.
        dpi: Dots an inch.
        steady: Text takes most of the other half. This keeps its pixels while it reads the same,
            which is right only if each legend is beside the data and its keys keep their looks.
    """

    def __init__(
        self, size: tuple[float, float], places: Sequence[Place], dpi: int, steady: bool = False
    ) -> None:
        self._canvas: Any = FigureCanvasAgg(Figure(size, dpi))
        self._axes = [axes(self._canvas.figure.add_axes(place)) for place in places]
        self._paint = self._paint_data if steady else self._canvas.draw
        self._lettering: list[list[object]] = []
        self._background = None

    def frame(self, draw: Callable[..., object]) -> Image.Image:
        """Wipe the Axes, hand them to `draw`, and take a picture."""
        with _drawing:
            for ax in self._axes:
                for artist in filter(None, (*_data(ax), ax.get_legend())):
                    artist.remove()
                ax.set_prop_cycle(color=PALETTE)
                ax.relim()
                ax.set_autoscale_on(True)
            draw(*self._axes)
            self._paint()
            return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")

    def _paint_data(self) -> None:
        figure, lettering = self._canvas.figure, list(map(_lettering, self._axes))
        data = [artist for ax in self._axes for artist in _data(ax)]
        data += [spine for ax in self._axes if ax.axison for spine in ax.spines.values()]
        data = sorted(filter(Artist.get_visible, data), key=Artist.get_zorder)
        if lettering != self._lettering:
            for artist in data:
                artist.set_visible(False)
            self._canvas.draw()
            self._lettering, self._background = lettering, self._canvas.copy_from_bbox(figure.bbox)
        self._canvas.restore_region(self._background)
        for artist in data:
            artist.set_visible(True)
            figure.draw_artist(artist)

    def png(self, draw: Callable[..., object]) -> bytes:
        file = io.BytesIO()
        self.frame(draw).save(file, "png", compress_level=1)
        return file.getvalue()
