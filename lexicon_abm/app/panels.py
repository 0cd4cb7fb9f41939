"""The four standard panels of a population. Each takes a `LexiconModel`, or any subclass."""

from collections.abc import Callable
from typing import Any

import solara

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app import population_charts
from lexicon_abm.app.accuracy_chart import KEPT_COLOURS, KeptRun, accuracy_frame
from lexicon_abm.app.charts import Data, card, chart, float32_bytes, lock_of, use_model_data
from lexicon_abm.model import LexiconModel

_OVER_TIME = {"log": True, "titles": ["episodes", "accuracy"]}
_STACKED = {"log": True, "titles": ["episodes", "share of speakers"], "stacked": True}

# Solara gives each browser tab its own.
_clicked = solara.reactive((None, 0))  # a model, and the index of one of its agents
_kept = solara.reactive(())  # the curves of earlier runs


def chosen_agent(model: LexiconModel) -> int | None:
    of_model, index = _clicked.value
    return int(index) if of_model is model and index < model.n_agents else None


@solara.component
def Choice(label: str, names: list[str], place: int, choose: Callable[[str], None]) -> Any:
    return solara.v.Select(
        items=names,
        v_model=names[place],
        on_v_model=choose,
        dense=True,
        hide_details=True,
        attributes={"aria-label": label},
    )


def _use_object(label: str, model: LexiconModel, instead: str, each: str) -> tuple[int | None, Any]:
    """An object or None, and the control that chooses it."""
    chosen, choose = solara.use_state(instead)
    names = [
        instead,
        *(f"{each} {population_charts.named('object', obj)}" for obj in model.object_labels),
    ]
    place = names.index(chosen) if chosen in names else 0
    return place - 1 if place else None, Choice(label, names, place, choose)


@solara.component
def _Agents(model: LexiconModel, obj: int | None) -> Any:
    chosen = chosen_agent(model)

    def read() -> tuple[Data, Data]:
        edges = float32_bytes(population_charts.edges_of(model.simulation.network))
        return population_charts.history_of(model).agents | {
            "edges": edges
        }, population_charts.agents_frame(model, obj, chosen)

    fixed, frame = use_model_data(model, read, [obj, chosen]) or ({}, None)
    return chart("agents", fixed, frame, lambda index: _clicked.set((index >= 0 and model, index)))


@solara.component
def NetworkPanel(model: LexiconModel) -> Any:
    """The agents, coloured by dialect or by their word for a chosen object. Click one for more.

    Args:
        model: The population to draw.
    """
    obj, choice = _use_object("Colour by", model, "by dialect", "by word for")
    title = "Agents (all can meet)" if model.simulation.network.is_complete else "The network"
    return card("lexicon-network", title, [choice], _Agents(model, obj))


@solara.component
def _Curves(model: LexiconModel, fixed: Data, read: Callable[..., Data], choice: Any) -> Any:
    frame = use_model_data(model, lambda: read(model, choice), [choice])
    return chart("curves", fixed, frame)


@solara.component
def AccuracyPanel(model: LexiconModel) -> Any:
    """Accuracy over episodes, with the optimum and the level of random assignment.

    Args:
        model: The population to draw.
    """
    kept = _kept.value

    def keep() -> None:
        with lock_of(model):
            run = KeptRun.of(model)
        _kept.set((*kept, run))

    small, is_full = {"text": True, "small": True}, len(kept) == len(KEPT_COLOURS)
    controls = [solara.Button("Keep", keep, disabled=is_full, classes=["lexicon-saves"], **small)]
    if kept:
        controls.append(solara.Button("Forget", lambda: _kept.set(()), **small))
    body = _Curves(model, _OVER_TIME, accuracy_frame, kept)
    return card("lexicon-accuracy", "Understanding", controls, body)


@solara.component
def WordSharesPanel(model: LexiconModel) -> Any:
    """The share of speakers who use each word, over episodes.

    Args:
        model: The population to draw.
    """
    obj, choice = _use_object("Words for", model, "for all objects", "for")
    body = _Curves(model, _STACKED, population_charts.shares_frame, obj)
    return card("lexicon-shares", "Words in use", [choice], body)


@solara.component
def _Matrices(model: LexiconModel, agents: list[int]) -> Any:
    frames = use_model_data(model, lambda: population_charts.matrix_frames(model, agents), agents)
    charts = [chart("cells", {}, frame) for frame in frames or (None, None)]
    return solara.Div(charts, classes=["lexicon-pair"])


@solara.component
def _SingleRows(model: LexiconModel, first: int) -> Any:
    frame = use_model_data(model, lambda: population_charts.rows_frame(model, first), [first])
    return chart("cells", {}, frame)


@solara.component
def MatricesPanel(model: LexiconModel) -> Any:
    """The verbalization matrices of two agents. The left is the one who was clicked.

    With a single object a matrix is one row, and it shows the rows of that agent and the next ones.

    Args:
        model: The population to draw.
    """
    network = model.simulation.network
    (of_model, second), set_second = solara.use_state((None, 1))
    first = chosen_agent(model) or 0
    agents = [first, second if of_model is model and second < model.n_agents else int(first != 1)]
    # A mistyped name stays in its field until that gets another agent or model.
    mistyped, set_mistyped = solara.use_state([(None, 0, "")] * 2)
    wrong = [
        name if (typed_in, beside) == (model, agent) else None
        for (typed_in, beside, name), agent in zip(mistyped, agents, strict=True)
    ]

    def field(side: int, label: str, choose: Callable[[Any], None]) -> Any:
        def find(name: str) -> None:
            mistakes = list(mistyped)
            try:
                choose((model, network.index(name)))
                mistakes[side] = None, 0, ""
            except LexiconError:
                mistakes[side] = model, agents[side], name
            set_mistyped(mistakes)

        text = str(network.nodes[agents[side]]) if wrong[side] is None else wrong[side]
        return solara.InputText(label, text, find, dense=True, hide_details=True)

    has_rows = model.n_objects == 1 and model.n_agents > 2
    fields = [field(0, "From agent" if has_rows else "Left agent", _clicked.set)]
    fields += [] if has_rows else [field(1, "Right agent", set_second)]
    body = _SingleRows(model, first) if has_rows else _Matrices(model, agents)
    if mistakes := [f"There is no agent {name!r}. " for name in wrong if name is not None]:
        body = solara.Div(mistakes, classes=["lexicon-problem"])
    return card("lexicon-matrices", "Matrices", fields, body)


POPULATION_PANELS = (NetworkPanel, AccuracyPanel, WordSharesPanel, MatricesPanel)
