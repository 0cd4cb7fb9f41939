"""Matplotlib pictures on the page, drawn anew whenever Mesa says that the model has stepped."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import solara
from matplotlib.axes import Axes
from mesa.visualization.utils import update_counter

from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.history import History
from lexicon_abm.plots.screen import Place, Screen

STYLE = (Path(__file__).parent / "style.css").read_text()
WIDE = (6.0, 2.7)
_histories: WeakKeyDictionary[LexiconModel, History] = WeakKeyDictionary()


def history_of(model: LexiconModel) -> History:
    """What all panels of this model share."""
    if model not in _histories:
        _histories[model] = History(model)
    return _histories[model]


def forget(model: LexiconModel) -> None:
    _histories.pop(model, None)


def use_history(model: LexiconModel) -> History:
    history = history_of(model)
    solara.use_memo(lambda: history.note(model), [model, update_counter.value])
    return history


@solara.component
def Picture(
    draw: Callable[..., object],
    shown: Sequence[Any],
    places: Sequence[Place],
    size: tuple[float, float] = WIDE,
    steady: bool = False,
) -> None:
    """Call `draw` with an Axes for each place, whenever `shown` or the model changes."""
    screen = solara.use_memo(lambda: Screen(size, places, 120, steady), [])
    png = solara.use_memo(lambda: screen.png(draw), [update_counter.value, *shown])
    solara.Image(png, width="100%")


def card(name: str, title: str, controls: Sequence[Any], body: Any) -> Any:
    """A titled panel with its own small controls. `name` is its CSS class."""
    heading = solara.Div([solara.Text(title), *controls], classes=["lexicon-heading"])
    return solara.Div([solara.Style(STYLE), heading, body], classes=["lexicon-panel", name])


def figure_panel(title: str, draw: Callable[[Any, Axes], object]) -> Any:
    """A panel of your own: `draw(model, ax)` is called with empty Axes after every step."""

    @solara.component
    def Panel(model: Any) -> Any:
        picture = Picture(lambda ax: draw(model, ax), [model], [(0.12, 0.18, 0.84, 0.78)])
        return card("lexicon-own", title, [], picture)

    return Panel
