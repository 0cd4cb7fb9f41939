"""Colour names that `rsa` agents invent, beside those of the World Color Survey."""

from collections.abc import Iterable
from functools import cache
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.efficiency.color_survey import ColorSurvey, load_color_survey
from lexicon_abm.efficiency.plane import EfficiencyPlane
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.namings import plot_efficiency, plot_naming
from lexicon_abm.plots.style import GREY, PALETTE, panels
from lexicon_abm.reproductions.bench import Comparison, Reproduction, Result, Runner, mean_of

EPISODES_PER_AGENT = 6000
COLOR_GAME = {"rule": "rsa(after_failure=0, generalization=1)", "space": "colors"}
USUAL = {"width": 14, "n_words": 8, "n_agents": 10}
SYSTEMS: dict[str, dict[str, Any]] = {
    "3 words": {"n_words": 3},
    "5 words": {"n_words": 5},
    "8 words": {},
    "8 words, equal needs": {"object_weights": None},
    "8 words, width 8": {"width": 8},
}
POPULATIONS: dict[str, dict[str, Any]] = {
    "10 agents": {},
    "2 agents": {"n_agents": 2},
    "25 agents": {"n_agents": 25},
    "100 agents": {"n_agents": 100},
    "25 on a lattice": {"n_agents": 25, "topology": "lattice"},
    "25 in a small world": {"n_agents": 25, "topology": "small-world"},
    "25 on a ring": {"n_agents": 25, "topology": "ring"},
    "noise 0.1": {"noise": 0.1},
    "noise 0.3": {"noise": 0.3},
    "turnover 0.001": {"turnover": 0.001},
    "turnover 0.002": {"turnover": 0.002},
    "turnover 0.001, 300 lessons": {"turnover": 0.001, "lessons": 300},
    "25 agents, turnover 0.001": {"n_agents": 25, "turnover": 0.001},
    "25 agents, turnover 0.001, noise 0.2": {"n_agents": 25, "turnover": 0.001, "noise": 0.2},
}
_DRAWN = ("3 words", "5 words", "8 words")
_MOST_DRAWN = 20  # runs of each
_INFORMANTS = 25  # for a language of the survey, as a rule


@cache
def _survey(part: str = "all") -> ColorSurvey:
    """All languages, or those of "odd" or "even" number. Each part has a need of its own."""
    if part == "all":
        return load_color_survey()
    whole, remainder = _survey(), ("even", "odd").index(part)
    languages = {number: one for number, one in whole.languages.items() if number % 2 == remainder}
    return ColorSurvey(languages, whole.names, whole.positions, whole.chart)


@cache
def _namings(part: str) -> dict[int, Floats]:
    return {number: table.to_numpy() for number, table in _survey(part).languages.items()}


def _nearest(plane: EfficiencyPlane, naming: Floats, part: str) -> tuple[float, int]:
    """The distance to the nearest other language of that part, and its number."""
    others = ((number, one) for number, one in _namings(part).items() if one is not naming)
    return min((plane.distance(naming, one), number) for number, one in others)


def _settings(changes: dict[str, Any], need: pd.Series) -> dict[str, Any]:
    # Rounded, since the need's last digits depend on the processor, and would enter the seeds.
    own: dict[str, Any] = USUAL | {"object_weights": need.round(8).tolist()} | changes
    return COLOR_GAME | own | {"max_episodes": EPISODES_PER_AGENT * own["n_agents"]}


def _summaries(
    runner: Runner, cases: dict[str, dict[str, Any]], need: pd.Series, measures: Iterable[Any]
) -> pd.DataFrame:
    each = {
        name: runner.run_study(_folder(name), model=_settings(changes, need), measures=[*measures])
        for name, changes in cases.items()
    }
    summary = pd.concat(each, names=["case"]).reset_index("case").reset_index(drop=True)
    return summary.drop(columns="object_weights", errors="ignore")


def _folder(case: str) -> str:
    return case.replace(",", "").replace(" ", "-")


# All languages, on the survey's plane


def survey_complexity(now: Snapshot) -> float:
    return _survey().plane.score(now.word_shares).complexity


def survey_informativeness(now: Snapshot) -> float:
    return _survey().plane.score(now.word_shares).informativeness


def inefficiency(now: Snapshot) -> float:
    return _survey().plane.score(now.word_shares).inefficiency


def distance_to_language(now: Snapshot) -> float:
    return _nearest(_survey().plane, now.word_shares, "all")[0]


def _played_again(runner: Runner, case: str) -> list[Floats]:
    """The namings of a case's first runs."""
    namings = []
    for run in runner.load_runs(_folder(case))[:_MOST_DRAWN].to_dict("records"):
        model = LexiconModel(**_settings(SYSTEMS[case], _survey().need), rng=int(run["seed"]))
        model.play(int(run["episodes"]))
        namings.append(model.word_shares)
    return namings


def _charts(namings: dict[str, list[Floats]]) -> Figure:
    """The first run of each case, which is not picked, beside its nearest language."""
    survey = _survey()
    figure, axes = plt.subplots(len(namings), 2, figsize=(12, 5.4), layout="constrained")
    for (left, right), (case, (naming, *_)) in zip(axes, namings.items(), strict=True):
        distance, number = _nearest(survey.plane, naming, "all")
        plot_naming(naming, survey, ax=left).set_title(f"agents with {case}")
        plot_naming(survey.languages[number], survey, ax=right)
        right.set_title(f"{survey.names[number]}, at a distance of {distance:.2f}")
    return figure


def color_names(runner: Runner) -> Result:
    survey = _survey()
    measures = (survey_complexity, survey_informativeness, inefficiency, distance_to_language)
    summary = _summaries(runner, SYSTEMS, survey.need, measures)
    of_languages = np.mean(
        [
            (*survey.plane.score(one), _nearest(survey.plane, one, "all")[0])
            for one in _namings("all").values()
        ],
        axis=0,
    )
    comparisons = [
        Comparison(f"{name}, {row.case}", f"{people:.3f} in languages", mean_of(row, name, 3))
        for name, people in zip((one.__name__ for one in measures), of_languages, strict=True)
        for row in summary.itertuples()
    ]
    namings = {case: _played_again(runner, case) for case in _DRAWN}
    figure, (ax,) = panels(1, 1)
    agents = {f"agents with {case}": several for case, several in namings.items()}
    plot_efficiency(survey.plane, {"languages": survey.languages.values(), **agents}, ax=ax)
    return Result(figure, summary, comparisons, {"charts": _charts(namings)})


# Chosen on the odd-numbered languages and reported on the even-numbered, with the odd ones' need


def nearest_odd(now: Snapshot) -> float:
    return _nearest(_survey("odd").plane, now.word_shares, "odd")[0]


def nearest_even(now: Snapshot) -> float:
    return _nearest(_survey("odd").plane, now.word_shares, "even")[0]


def exact_inefficiency(now: Snapshot) -> float:
    return _survey("odd").plane.score(now.word_shares).inefficiency


def surveyed_inefficiency(now: Snapshot) -> float:
    """Of a naming that is known as a language is, from a few answers for each chip."""
    answers = np.random.default_rng(now.game.stream[0]).multinomial(_INFORMANTS, now.word_shares)
    return _survey("odd").plane.score(answers).inefficiency


def color_populations(runner: Runner) -> Result:
    odd, even = _survey("odd"), _namings("even").values()
    measures = (nearest_odd, nearest_even, exact_inefficiency, surveyed_inefficiency)
    summary = _summaries(runner, POPULATIONS, odd.need, measures)
    chosen = cast("str", summary.set_index("case")["nearest_odd"].idxmin())
    distance = np.mean([_nearest(odd.plane, one, "even")[0] for one in _namings("odd").values()])
    of_languages = distance, np.mean([odd.plane.score(one).inefficiency for one in even])

    figure, axes = panels(1, 2, sharey=True)
    figure.set_size_inches(10, 4.6)
    cases = [f"{case} (chosen)" if case == chosen else case for case in summary["case"]]
    for ax, name, label, colour in (
        (axes[0], "nearest_even", None, PALETTE[0]),
        (axes[1], "exact_inefficiency", "exact", PALETTE[0]),
        (axes[1], "surveyed_inefficiency", f"from {_INFORMANTS} answers", PALETTE[1]),
    ):
        errors = [summary[name] - summary[f"{name}_low"], summary[f"{name}_high"] - summary[name]]
        ax.errorbar(summary[name], cases, xerr=errors, fmt="o", ms=4, color=colour, label=label)
    labels = "distance to the nearest even-numbered language", "inefficiency (bits)"
    for ax, people, label in zip(axes, of_languages, labels, strict=True):
        ax.axvline(float(people), color=GREY, linestyle="--", label="languages")
        ax.set(xlabel=label, xlim=(0, None))
        ax.locator_params(axis="x", nbins=5)
    axes[0].invert_yaxis()
    figure.legend(
        *axes[1].get_legend_handles_labels(), loc="outside upper right", ncols=3, frameon=False
    )

    published = {"nearest_even": of_languages[0], "surveyed_inefficiency": of_languages[1]}
    comparisons = [
        Comparison(f"{name}, {case}", f"{people:.3f} in languages", mean_of(row, name, 3))
        for name, people in published.items()
        for case, row in zip(cases, summary.itertuples(), strict=True)
    ]
    return Result(figure, summary.assign(chosen=summary["case"] == chosen), comparisons)


COLOR_NAMES = Reproduction("Agents' colour names beside 102 languages", 20, color_names)
COLOR_POPULATIONS = Reproduction(
    "Colour names by population size, network, noise and turnover", 20, color_populations
)
