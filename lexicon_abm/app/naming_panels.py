"""Panels of how a population and one of its agents divide a space, and how efficiently."""

from typing import Any

import solara

from lexicon_abm.app import namings
from lexicon_abm.app.charts import Data, card, chart, float32_bytes, use_model_data
from lexicon_abm.app.panels import chosen_agent
from lexicon_abm.app.population_charts import speech_of
from lexicon_abm.model import LexiconModel

_ALONG_A_LINE = {"titles": ["object", "share of the word"], "ordinal": True}


def _naming_chart(model: LexiconModel, frame: Data | None) -> Any:
    is_a_line = model.plan.settings.space in ("line", "circle")
    drawn = chart("curves", _ALONG_A_LINE, frame) if is_a_line else chart("naming", {}, frame)
    return drawn.key(str(is_a_line))


def _nearest(model: LexiconModel) -> tuple[int, str]:
    """The nearest language's number, and a caption."""
    number, distance = namings.survey().nearest(model.word_shares)
    if distance > 1 - 1e-9:  # all are as far from words that say nothing of colour
        return 0, "No real language is nearer than another."
    return number, f"Nearest real language: {namings.survey().names[number]}, at {distance:.2f}"


def _language_frame(number: int) -> Data:
    if not number:
        return {"cells": b"", "words": [], "colours": []}
    language = namings.survey().languages[number]
    return namings.chips_frame(language.to_numpy(), language.columns, namings.survey())


@solara.component
def _Language(model: LexiconModel) -> Any:
    number, caption = use_model_data(model, lambda: _nearest(model)) or (0, "")
    frame = solara.use_memo(lambda: _language_frame(number), [number])
    return solara.Div(
        [solara.Div([caption], classes=["lexicon-story"]), chart("naming", {}, frame)]
    )


@solara.component
def _Naming(model: LexiconModel, agent: int | None) -> Any:
    def read() -> Data:
        shares = model.word_shares if agent is None else speech_of(model, agent)
        return namings.naming_frame(model, shares)

    frame = use_model_data(model, read, [agent])
    return _naming_chart(model, frame)


@solara.component
def NamingPanel(model: LexiconModel) -> Any:
    """The population's words for the objects and, for colours, those of the nearest language."""
    if not namings.is_of_colours(model.plan):
        return card("lexicon-naming", "The population's categories", [], _Naming(model, None))
    both = solara.Div([_Naming(model, None), _Language(model)], classes=["lexicon-stacked"])
    return card("lexicon-naming", "The population's colour names", [], both)


@solara.component
def AgentNamingPanel(model: LexiconModel) -> Any:
    """The same for the agent who was clicked."""
    agent = chosen_agent(model) or 0
    title = f"The words of agent {model.simulation.network.nodes[agent]}"
    hint = solara.Text("Click an agent to see its own.", classes=["lexicon-story"])
    return card("lexicon-agent", title, [hint], _Naming(model, agent))


@solara.component
def _Plane(model: LexiconModel) -> Any:
    def read() -> Data:
        return {"path": float32_bytes(list(zip(*namings.path_on_plane(model), strict=True)))}

    fixed = solara.use_memo(lambda: namings.plane_data(model), [model])
    frame = use_model_data(model, read)
    return chart("plane", fixed, frame)


@solara.component
def EfficiencyPanel(model: LexiconModel) -> Any:
    """The path of the population's naming on the plane of complexity and informativeness."""
    title = "Efficiency" + ", by the survey's standard" * namings.is_of_colours(model.plan)
    return card("lexicon-plane", title, [], _Plane(model))
