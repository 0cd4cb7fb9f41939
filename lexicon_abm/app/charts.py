"""What all panels are built from: charts, cards, and reading a model after each step."""

import threading
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import solara
import solara.settings
from matplotlib.axes import Axes
from mesa.visualization.utils import update_counter
from numpy.typing import ArrayLike
from reacton.core import Element, get_render_context

from lexicon_abm._jit.compiling import is_ours
from lexicon_abm.plots.renderer import FrameRenderer

Data = dict[str, Any]
Result = TypeVar("Result")

STYLE = (Path(__file__).parent / "style.css").read_text()
_locks: WeakKeyDictionary[Any, threading.Lock] = WeakKeyDictionary()


def float32_bytes(numbers: ArrayLike) -> bytes:
    """Numbers as chart.vue reads them: little-endian 32-bit floats."""
    return np.asarray(numbers, "<f4").tobytes()


def lock_of(model: Any) -> threading.Lock:
    """The model's lock. Hold it to step the model or to read it."""
    return _locks.setdefault(model, threading.Lock())


def use_model_data(
    model: Any, read: Callable[[], Result], dependencies: Sequence[Any] = ()
) -> Result | None:
    """A Solara hook that calls `read` after each step, or when a dependency changes.

    It does not wait for a step in progress, but returns the last result, or None if there is none.
    """
    last, wanted = solara.use_ref((None, None)), [model, update_counter.value, *dependencies]
    if last.current[0] != wanted and (lock := lock_of(model)).acquire(blocking=False):
        try:
            last.current = wanted, read()
        finally:
            lock.release()
    is_this_model = last.current[0] and last.current[0][0] is model
    return last.current[1] if is_this_model else None


@solara.component_vue("chart.vue")
def _Chart(
    kind: str,
    fixed: Data,
    frame: Data | None,
    event_pick: Callable[[int], None] | None,
    cdn: str = solara.settings.assets.cdn,
) -> None:
    """`cdn` serves ECharts where neither Solara nor Jupyter does."""


def chart(
    kind: str, fixed: Data, frame: Data | None, pick: Callable[[int], None] | None = None
) -> Any:
    """A chart of one of the kinds in chart.vue.

    `fixed` is data that seldom changes, and `frame` the present data. Each is sent to the browser
    only when it changes. `pick` is called with the index of what the user clicks.
    """
    return _Chart(kind=kind, fixed=fixed, frame=frame, event_pick=pick)


@solara.component
def _Heading(title: str, controls: Sequence[Any]) -> Any:
    return solara.Div(
        [solara.Style(STYLE), solara.Text(title), *controls], classes=["lexicon-heading"]
    )


def card(name: str, title: str, controls: Sequence[Any], body: Any) -> Any:
    """A titled panel with its own small controls. `name` is its CSS class."""
    return solara.Div([_Heading(title, controls), body], classes=["lexicon-panel", name])


def figure_panel(title: str, draw: Callable[[Any, Axes], object]) -> Any:
    """Make a panel from a function that draws with Matplotlib.

    Args:
        title: The panel's heading.
        draw: It is called as `draw(model, ax)`, with empty Axes, after every step.
    """

    @solara.component
    def Panel(model: Any) -> Any:
        screen = solara.use_memo(
            lambda: FrameRenderer((6, 2.7), [(0.12, 0.18, 0.84, 0.78)], 120), []
        )

        def png() -> bytes:
            screen.frame(lambda ax: draw(model, ax)).save(
                file := BytesIO(), "png", compress_level=1
            )
            return file.getvalue()

        picture = use_model_data(model, png)
        return card(
            "lexicon-own", title, [], solara.Image(picture, width="100%") if picture else ""
        )

    return Panel


def _redraw_parts(component: Any) -> None:
    """Solara would skip the components inside it, since their model is still the same object."""
    for part in component.children.values():
        part.needs_render = part.needs_render_descendant = True
        _redraw_parts(part)


@solara.component
def _CallPanel(panel: Any, model: Any) -> Any:
    """Render a panel. Ours subscribe to the model's steps; a user's is subscribed here."""
    draw: Any = panel[0] if isinstance(panel, tuple) else panel  # Mesa's come with a page's number
    draw = getattr(draw, "f", draw)  # Solara would skip a component whose model is the same object
    if not is_ours(draw):
        update_counter.get()
        _redraw_parts(get_render_context().context)
    drawn = draw(model)
    return drawn if isinstance(drawn, Element | None) else solara.Text(str(drawn))


@solara.component
def ErrorBoundary(panel: Any, model: Any) -> Any:
    """Render a panel or, if it raises, its error until the next run. Other panels go on."""
    error, forget = solara.use_exception()
    failed_on = solara.use_ref(None)
    solara.use_effect(lambda: forget() if failed_on.current else None, [model])
    if error is None:
        return _CallPanel(panel, model).key(
            "drawn"
        )  # or its hooks would be expected of what follows
    failed_on.current = True
    sentence = f"This panel failed with {type(error).__name__}: {error}"
    return solara.Div([sentence], classes=["lexicon-panel", "lexicon-problem"]).key("failed")
