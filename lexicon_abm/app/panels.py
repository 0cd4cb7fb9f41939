"""The four pictures of a population. Each takes a `LexiconModel`, or any subclass."""

from collections.abc import Callable
from typing import Any

import solara

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app import scenes
from lexicon_abm.app.charts import Data, card, chart, packed, stillness_of, use_look
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.style import PALETTE

_OVER_TIME = {"log": True, "titles": ["episodes", "accuracy"]}
_STACKED = {"log": True, "titles": ["episodes", "share of speakers"], "stacked": True}
_KEPT_COLOURS = PALETTE[2:7]

# Solara gives each browser tab its own.
_clicked = solara.reactive((None, 0))  # a model, and the index of one of its agents
_kept = solara.reactive(())  # the curves of earlier runs


def _chosen_agent(model: LexiconModel) -> int | None:
    of_model, index = _clicked.value
    return int(index) if of_model is model and index < model.n_agents else None


@solara.component
def _Choice(label: str, names: list[str], place: int, choose: Callable[[str], None]) -> Any:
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
    names = [instead, *(f"{each} {scenes.named('object', obj)}" for obj in model.object_labels)]
    place = names.index(chosen) if chosen in names else 0
    return place - 1 if place else None, _Choice(label, names, place, choose)


@solara.component
def _Agents(model: LexiconModel, obj: int | None) -> Any:
    chosen = _chosen_agent(model)

    def look() -> tuple[Data, Data]:
        edges = packed(scenes.edges_of(model.simulation.network))
        return scenes.scene_of(model).agents | {"edges": edges}, scenes.agents_frame(
            model, obj, chosen
        )

    fixed, frame = use_look(model, look, [obj, chosen]) or ({}, None)
    return chart("agents", fixed, frame, lambda index: _clicked.set((index >= 0 and model, index)))


@solara.component
def NetworkPanel(model: LexiconModel) -> Any:
    """The agents, coloured by dialect or by their word for a chosen object. Click one for more."""
    obj, choice = _use_object("Colour by", model, "by dialect", "by word for")
    title = "Agents (all can meet)" if model.simulation.network.is_complete else "The network"
    return card("lexicon-network", title, [choice], _Agents(model, obj))


@solara.component
def _Curves(model: LexiconModel, fixed: Data, look: Callable[..., Data], choice: Any) -> Any:
    frame = use_look(model, lambda: look(model, choice), [choice])
    return chart("curves", fixed, frame)


@solara.component
def AccuracyPanel(model: LexiconModel) -> Any:
    """Accuracy over episodes, with the optimum and the level of random assignment."""
    kept = _kept.value

    def keep() -> None:
        run = f"{len(kept) + 1}. {model.plan.name}, seed {model.seed}"
        with stillness_of(model):
            curves = scenes.accuracy_curves(model)
        look = {"name": run, "colour": _KEPT_COLOURS[len(kept)]}
        nearby = [
            one | look | {"name": f"{len(kept) + 1}. neighbours", "dashes": "dotted"}
            for one in curves[1:]
        ]
        _kept.set((*kept, [curves[0] | look, *nearby]))

    small = {"text": True, "small": True}
    controls = [solara.Button("Keep", keep, disabled=len(kept) == len(_KEPT_COLOURS), **small)]
    controls += [solara.Button("Forget", lambda: _kept.set(()), **small)] * bool(kept)
    body = _Curves(model, _OVER_TIME, scenes.accuracy_frame, [one for run in kept for one in run])
    return card("lexicon-accuracy", "How well they understand each other", controls, body)


@solara.component
def WordSharesPanel(model: LexiconModel) -> Any:
    """The share of speakers who use each word, over episodes."""
    obj, choice = _use_object("Words for", model, "for all objects", "for")
    body = _Curves(model, _STACKED, scenes.shares_frame, obj)
    return card("lexicon-shares", "Words in use", [choice], body)


@solara.component
def _Matrices(model: LexiconModel, agents: list[int]) -> Any:
    frames: Any = use_look(model, lambda: scenes.matrix_frames(model, agents), agents) or [
        None,
        None,
    ]
    return solara.Div([chart("cells", {}, frame) for frame in frames], classes=["lexicon-pair"])


@solara.component
def MatricesPanel(model: LexiconModel) -> Any:
    """The verbalization matrices of two agents. The left is the one who was clicked."""
    network = model.simulation.network
    (of_model, second), set_second = solara.use_state((None, 1))
    (mistyped_in, mistake), set_mistake = solara.use_state((None, ""))
    agents = [
        _chosen_agent(model) or 0,
        second if of_model is model and second < model.n_agents else 1,
    ]

    def field(label: str, agent: int, choose: Callable[[Any], None]) -> Any:
        def find(name: str) -> None:
            try:
                choose((model, network.index(name)))
                set_mistake((None, ""))
            except LexiconError:
                set_mistake((model, f"There is no agent {name!r}."))

        return solara.InputText(
            label, str(network.nodes[agent]), find, dense=True, hide_details=True
        )

    fields = [
        field("Left agent", agents[0], _clicked.set),
        field("Right agent", agents[1], set_second),
    ]
    body = _Matrices(model, agents)
    if mistyped_in is model:
        body = solara.Div([mistake], classes=["lexicon-problem"])
    return card("lexicon-matrices", "Matrices", fields, body)


POPULATION_PANELS = (NetworkPanel, AccuracyPanel, WordSharesPanel, MatricesPanel)
