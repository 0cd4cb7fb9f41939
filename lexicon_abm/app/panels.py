"""The four pictures of a population. Each takes a `LexiconModel`, or any subclass."""

from functools import partial
from typing import Any

import solara

from lexicon_abm.app.canvas import Picture, card, use_history
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots import frames

_SteadyPicture = partial(Picture, steady=True)
_BESIDE_A_LEGEND = [(0.1, 0.18, 0.61, 0.79)]
_TWO_AND_A_SCALE = [(0.09, 0.18, 0.34, 0.72), (0.5, 0.18, 0.34, 0.72), (0.87, 0.18, 0.02, 0.72)]


def _use_choice(label: str, names: list[str], first: int = 0) -> tuple[int, Any]:
    """A place in a list that may change with the model, and the control that chooses it."""
    chosen, choose = solara.use_state(None)
    place = names.index(chosen) if chosen in names else first
    control = solara.v.Autocomplete(
        items=names,
        v_model=names[place],
        on_v_model=choose,
        dense=True,
        hide_details=True,
        auto_select_first=True,
        attributes={"aria-label": label},
    )
    return place, control


def _use_object(label: str, model: LexiconModel, instead: str, each: str) -> tuple[int | None, Any]:
    names = [instead, *(f"{each} {obj}" for obj in range(model.plan.n_objects))]
    place, control = _use_choice(label, names)
    return place - 1 if place else None, control


@solara.component
def NetworkPanel(model: LexiconModel) -> Any:
    """The agents, coloured by dialect or by their word for a chosen object."""
    history = use_history(model)
    obj, choice = _use_object("Colour by", model, "by dialect", "by word for object")
    draw = partial(frames.draw_network, history, obj)
    title = "Agents (all can meet)" if history.is_complete else "The network"
    picture = _SteadyPicture(draw, [model, obj], [(0.02, 0.01, 0.72, 0.98)])
    return card("lexicon-network", title, [choice], picture)


@solara.component
def AccuracyPanel(model: LexiconModel) -> Any:
    """Accuracy over episodes, with the optimum and the level of random assignment."""
    draw = partial(frames.draw_accuracy, use_history(model))
    picture = _SteadyPicture(draw, [model], _BESIDE_A_LEGEND)
    return card("lexicon-accuracy", "How well they understand each other", [], picture)


@solara.component
def WordSharesPanel(model: LexiconModel) -> Any:
    """The share of speakers who use each word, over episodes."""
    history = use_history(model)
    obj, choice = _use_object("Words for", model, "for all objects", "for object")
    picture = _SteadyPicture(
        partial(frames.draw_word_shares, history, obj), [model, obj], _BESIDE_A_LEGEND
    )
    return card("lexicon-shares", "Words in use", [choice], picture)


@solara.component
def MatricesPanel(model: LexiconModel) -> Any:
    """The verbalization matrices of two chosen agents."""
    names = solara.use_memo(lambda: [str(agent.node) for agent in model.population], [model])
    left, choose_left = _use_choice("Left agent", names, 0)
    right, choose_right = _use_choice("Right agent", names, 1)

    def draw(*panes: Any) -> None:
        shown = [(names[agent], model.population[agent].verbalization) for agent in (left, right)]
        frames.draw_matrices(shown, *panes)

    picture = _SteadyPicture(draw, [model, left, right], _TWO_AND_A_SCALE)
    return card("lexicon-matrices", "Matrices of agents", [choose_left, choose_right], picture)


POPULATION_PANELS = (NetworkPanel, AccuracyPanel, WordSharesPanel, MatricesPanel)
