"""Games whose objects lie in a space: the data of their namings, and of the efficiency plane."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.app.charts import Data, float32_bytes
from lexicon_abm.app.population_charts import named, word_colour
from lexicon_abm.efficiency.color_survey import ColorSurvey, load_color_survey
from lexicon_abm.efficiency.plane import EfficiencyPlane
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.namings import chart_places, word_colours
from lexicon_abm.plots.style import FILLS
from lexicon_abm.simulation.plan import Plan

survey = cache(load_color_survey)
_OWN_MEASURES = ("complexity", "informativeness")


def survey_complexity(now: Snapshot) -> float:
    return survey().plane.score(now.word_shares).complexity


def survey_informativeness(now: Snapshot) -> float:
    return survey().plane.score(now.word_shares).informativeness


def distance_to_language(now: Snapshot) -> float:
    return survey().nearest(now.word_shares)[1]


SURVEY_MEASURES = (survey_complexity, survey_informativeness, distance_to_language)
"""Colour names are scored with the survey's need and similarity, as its languages are."""


def is_of_colours(plan: Plan) -> bool:
    return isinstance(plan.settings.space, str) and plan.settings.space == "colors"


def measures_of_namings(plan: Plan) -> tuple[Any, ...]:
    """Those that place a run on a plane. There are none unless every object always has a word."""
    if not isinstance(plan.settings.space, str) or plan.settings.topic is not None:
        return ()
    may_be_silent = any(rule.starts_empty and rule.keeps_counts for rule in plan.rules)
    if may_be_silent or plan.tabulator.unknown_speech:
        return ()
    return SURVEY_MEASURES if is_of_colours(plan) else _OWN_MEASURES


def path_on_plane(model: LexiconModel) -> list[list[float]]:
    """The complexities and the informativenesses so far, if the model collects them."""
    names = [getattr(one, "__name__", one) for one in measures_of_namings(model.plan)[:2]]
    collected = model.datacollector.model_vars
    return [collected[name] for name in names] if collected.keys() >= set(names) else []


@cache
def _languages_on_plane() -> Floats:
    return np.array([survey().plane.score(one)[:2] for one in survey().languages.values()])


def plane_data(model: LexiconModel) -> Data:
    """The frontier and, for colours, the languages: what does not change during a run."""
    plan = model.plan
    if is_of_colours(plan):
        plane, points, names = survey().plane, _languages_on_plane(), [*survey().names.values()]
    else:
        plane = plan.cached("plane", lambda: EfficiencyPlane(model.similarities, model.need))
        points, names = np.zeros((0, 2)), []
    most = max(np.log2(min(plan.n_words, plan.n_objects)), points[:, 0].max(initial=1))
    right = np.ceil(2 * most) / 2
    frontier = plane.frontier[list(_OWN_MEASURES)].sort_values("complexity").to_numpy()
    return {
        "frontier": float32_bytes(frontier),
        "languages": float32_bytes(points),
        "names": names,
        "ends": [right, np.ceil(2 * np.interp(right, *frontier.T)) / 2],
    }


def _cells_frame(shares: Floats, labels: Any, places: Any, colours: list[str]) -> Data:
    words = shares.argmax(axis=1)
    return {
        "cells": float32_bytes(np.column_stack([*places[::-1], words, shares.max(axis=1)])),
        "words": [named("word", label) for label in labels],
        "colours": colours,
    }


def chips_frame(shares: Floats, labels: Any, of: ColorSurvey) -> Data:
    """Each chip in the mean colour of what its likeliest word names."""
    colours = [to_hex(colour) for colour in word_colours(shares, of).tolist()]
    return _cells_frame(shares, labels, chart_places(of), colours) | {"chips": True}


def naming_frame(model: LexiconModel, shares: Floats) -> Data:
    """An object x word table: on the colour chart or a grid, or as a curve for each word."""
    if is_of_colours(model.plan):
        return chips_frame(shares, model.word_labels, survey())
    if model.plan.settings.space == "grid":
        places = np.divmod(np.arange(len(shares)), round(len(shares) ** 0.5))
        colours = [word_colour(word) for word in range(shares.shape[1])]
        return _cells_frame(shares, model.word_labels, places, colours)
    most_used = np.argsort(-shares.sum(axis=0), kind="stable")[: len(FILLS)]
    curves = [
        {"name": named("word", model.word_labels[word]), "colour": word_colour(word)}
        | {"x": list(range(len(shares))), "y": float32_bytes(shares[:, word])}
        for word in sorted(most_used.tolist())
    ]
    return {"from": 0, "to": len(shares) - 1, "curves": curves}
