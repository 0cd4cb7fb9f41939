"""A language of features and strings, and how regular it has become."""

from html import escape
from typing import Any

import pandas as pd
import solara

from lexicon_abm.app.charts import Data, card, chart, float32_bytes, use_model_data
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.style import PALETTE
from lexicon_abm.simulation.plan import Plan

_OVER_TIME = {"titles": ["episodes", "compositionality"]}


def is_structured(plan: Plan) -> bool:
    return bool(plan.settings.features and plan.settings.length)


def _coloured(word: Any) -> str:
    if not isinstance(word, str):
        return "?"
    return "".join(
        f"<span style='background: {PALETTE[ord(letter) % 6]}55'>{escape(letter)}</span>"
        for letter in word
    )


def language_table(language: pd.DataFrame) -> str:
    """The first feature goes across, and the others down. A letter keeps its colour."""
    words = language["word"].to_numpy().reshape(language.index.levshape[0], -1)
    firsts = language.index.get_level_values(0).unique()
    others = [", ".join(map(str, meaning[1:])) for meaning in language.index[: words.shape[1]]]
    rows = ["<th></th>" + "".join(f"<th>{first}</th>" for first in firsts)]
    for other, row in zip(others, words.T, strict=True):
        rows.append(f"<th>{other}</th>" + "".join(f"<td>{_coloured(word)}</td>" for word in row))
    return "".join(f"<tr>{row}</tr>" for row in rows)


@solara.component
def LanguagePanel(model: LexiconModel) -> Any:
    """The youngest agent's word for each meaning."""

    def read() -> str:
        return language_table(min(model.population, key=lambda agent: agent.age).language)

    table = solara.HTML("table", use_model_data(model, read) or "")
    key = solara.Div(["A column is a value of the first feature, and a row is the others' values."])
    body = solara.Div([table, key], classes=["lexicon-words"])
    return card("lexicon-language", "The youngest agent's language", [], body)


def _curve(model: LexiconModel) -> Data:
    data = model.datacollector.model_vars
    values = data["compositionality"]
    curve: Data = {"name": "mean of the agents", "colour": PALETTE[0]}
    curve |= {"x": list(data["episodes"]), "y": float32_bytes(values)}
    return {"from": 0, "to": max(10, model.episodes), "curves": [curve]}


@solara.component
def CompositionalityPanel(model: LexiconModel) -> Any:
    """The measure `compositionality`, which the model has to collect, over episodes."""
    body = chart("curves", _OVER_TIME, use_model_data(model, lambda: _curve(model)))
    return card("lexicon-structure", "How regular it is", [], body)
