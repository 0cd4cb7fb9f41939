"""A panel that compares agents with the people in Centola and Baronchelli's name game."""

from functools import cache
from typing import Any

import pandas as pd
import solara

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.charts import Data, card, chart, float32_bytes, use_model_data
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.style import PALETTE
from lexicon_abm.replay.published import load_games
from lexicon_abm.simulation.plan import Plan

_BY_ROUND = {"titles": ["rounds", "share of names that match"]}
_ROUNDS_A_POINT = 5
_NETWORKS = {"mixed": "all can meet", "ring": "ring", "random": "random"}
_ABOUT_AS_LARGE = 0.1


def is_name_game(plan: Plan) -> bool:
    return plan.settings.exchange == "simultaneous" and plan.settings.log_episodes


@cache
def _people() -> pd.DataFrame:
    games = load_games("centola-2015")
    rows = games.log[games.both_answered]
    sizes = rows.groupby("group").apply(lambda own: len({*own["speaker"], *own["hearer"]}))
    return rows.assign(size=rows["group"].map(sizes))


def _curve(rows: pd.DataFrame, **look: str) -> Data:
    means = rows.groupby((rows["round"] - 1) // _ROUNDS_A_POINT)[["round", "success"]].mean()
    return look | {"x": means["round"].round(1).tolist(), "y": float32_bytes(means["success"])}


def peoples_curves(n_agents: int) -> list[Data]:
    """People's success on each network, in the populations nearest in size to `n_agents`."""
    rows = _people()
    nearest = min(rows["size"].unique(), key=lambda size: abs(size - n_agents))
    rows, curves = rows[(rows["size"] / nearest - 1).abs() <= _ABOUT_AS_LARGE], []
    for (network, words), colour in zip(_NETWORKS.items(), PALETTE[1:], strict=False):
        if len(own := rows[rows["network"] == network]):
            sizes = " and ".join(map(str, own.groupby("group")["size"].first()))
            name = f"{sizes} people, {words}"
            curves.append(_curve(own, name=name, colour=colour, dashes="dashed"))
    return curves


def agents_curves(model: LexiconModel) -> list[Data]:
    """A row's round is how many episodes its speaker has been in, as it is for people."""
    if (log := model.episode_log).empty:
        return []
    players = pd.Series(log[["speaker", "hearer"]].to_numpy().ravel())
    rounds = players.groupby(players, sort=False).cumcount().to_numpy()[::2] + 1
    return [_curve(log.assign(round=rounds), name="these agents", colour=PALETTE[0])]


@solara.component
def PeoplePanel(model: LexiconModel) -> Any:
    """Success over the rounds, with that in Centola and Baronchelli's (2015) experiment."""

    def fetch() -> tuple[list[Data], str]:
        try:
            return peoples_curves(model.n_agents), ""
        except LexiconError as error:
            return [], str(error)

    fetched = solara.use_thread(fetch, [model], intrusive_cancel=False)
    curves = use_model_data(model, lambda: agents_curves(model)) or []
    if fetched.error:
        raise fetched.error
    state: list[Any] = ["Fetching people's games."]
    if fetched.state == solara.ResultState.FINISHED:
        of_people, why_not = fetched.value
        curves, state = [*curves, *of_people], ["People: Centola and Baronchelli (2015)."]
        if why_not:
            again = solara.Button("Try again", fetched.retry, text=True, small=True)
            state = [f"People's curves are missing. {why_not}", again]
    frame = {"from": 0, "to": max([25, *(int(one["x"][-1]) + 2 for one in curves)])}
    body = chart("curves", _BY_ROUND, frame | {"curves": curves})
    parts = solara.Div([body, solara.Div(state, classes=["lexicon-story"])])
    return card("lexicon-people", "Agents beside people", [], parts)
