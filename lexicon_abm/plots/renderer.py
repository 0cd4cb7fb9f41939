"""Rendering one Matplotlib figure to many images, for GIFs and the app."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from lexicon_abm.plots.style import PALETTE, axes

Rectangle = tuple[float, float, float, float]
"""Left, bottom, width and height, as shares of the figure."""

_drawing = threading.Lock()  # Matplotlib's figures share their fonts


class FrameRenderer:
    """An off-screen figure of `size` inches, with an Axes in each rectangle."""

    def __init__(
        self, size: tuple[float, float], rectangles: Sequence[Rectangle], dpi: int
    ) -> None:
        self._canvas: Any = FigureCanvasAgg(Figure(size, dpi))
        self._rectangles = rectangles

    def frame(self, draw: Callable[..., object]) -> Image.Image:
        """Clear the figure, call `draw` with its empty Axes, and return the image."""
        with _drawing:
            figure = self._canvas.figure
            figure.clear()
            empty = [axes(figure.add_axes(rectangle)) for rectangle in self._rectangles]
            for ax in empty:
                ax.set_prop_cycle(color=PALETTE)
            draw(*empty)
            self._canvas.draw()
            return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
