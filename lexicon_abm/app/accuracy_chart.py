"""The data of the accuracy chart: the present run, and earlier ones kept for comparison."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lexicon_abm import theory
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.charts import Data, float32_bytes
from lexicon_abm.app.population_charts import history_of, time_axis
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.style import GREY, PALETTE
from lexicon_abm.simulation.describing import Cell, columns_of
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.settings import DECLARATIONS

KEPT_COLOURS = PALETTE[2:7]


def accuracy_curves(model: LexiconModel) -> list[Data]:
    times, overall, nearby = list(zip(*history_of(model).moments, strict=True))[:3]
    curves = [
        {
            "name": "any two agents",
            "colour": PALETTE[0],
            "x": list(times),
            "y": float32_bytes(overall),
        },
        {"name": "neighbours", "colour": PALETTE[1], "x": list(times), "y": float32_bytes(nearby)},
    ]
    return curves[: 1 if model.simulation.network.is_complete else 2]


def _columns(plan: Plan) -> dict[str, Cell]:
    """The settings as result columns, without users' objects that have no such form."""
    columns: dict[str, Cell] = {}
    for name, value in plan.settings.as_dict().items():
        with suppress(LexiconError):
            columns |= columns_of({name: value})
    return columns


def _levels(plan: Plan) -> dict[str, float]:
    """The theory's accuracies, which are drawn as horizontal lines."""
    levels = {"optimum": 1 - theory.optimal_error(plan.n_words / plan.n_objects)}
    if plan.n_objects > 1 and not plan.words_never_run_out:
        levels["random assignment"] = 1 - theory.occupancy_error(plan.n_objects, plan.n_words)
    return levels


class KeptRun(NamedTuple):
    """A run's accuracy, to be compared with later ones."""

    curves: list[Data]
    settings: dict[str, Cell]
    given: set[str]  # the settings that the others follow from
    levels: dict[str, float]

    @classmethod
    def of(cls, model: LexiconModel) -> "KeptRun":
        plan, own = model.plan, history_of(model).arguments
        own = {name: value for name, value in own.items() if name not in (*DECLARATIONS, "rng")}
        settings = plan.cached("columns", lambda: _columns(plan))
        given = {"rule", *plan.given.as_chosen(), *own, "seed"}
        return cls(
            accuracy_curves(model), settings | own | {"seed": model.seed}, given, _levels(plan)
        )


def names_of(runs: Sequence[KeptRun]) -> list[str]:
    """A name for each run in the legend, made of the settings in which the runs differ."""
    given = set().union(*(run.given for run in runs))
    differing = [
        name
        for name in dict.fromkeys(name for run in runs for name in run.settings)
        if name.partition(".")[0] in given and len({run.settings.get(name) for run in runs}) > 1
    ]
    return [
        ", ".join(
            f"{name.rpartition('.')[2]} {str(run.settings[name])[:60]}"
            for name in differing or ["rule", "seed"]
            if run.settings.get(name) is not None
        )
        for run in runs
    ]


def accuracy_frame(model: LexiconModel, kept: Sequence[KeptRun]) -> Data:
    curves = accuracy_curves(model)
    levels = [(name, level, GREY) for name, level in _levels(model.plan).items()]
    if kept:
        now = KeptRun.of(model)
        *names, present = names_of([*kept, now])
        curves[0]["name"] = f"now: {present}"
        for number, (run, name) in enumerate(zip(kept, names, strict=True), 1):
            colour = KEPT_COLOURS[number - 1]
            overall, *nearby = (curve | {"colour": colour} for curve in run.curves)
            curves.append(overall | {"name": f"{number}. {name}"})
            curves += [
                one | {"name": f"{number}. neighbours", "dashes": "dotted"} for one in nearby
            ]
            if run.levels["optimum"] != now.levels["optimum"]:
                levels.append((f"{number}. optimum", run.levels["optimum"], colour))
        if any(run.levels != now.levels for run in kept):
            levels = [(f"{n}, now" if c == GREY else n, level, c) for n, level, c in levels]
    frame = time_axis(model, max(one["x"][-1] for one in curves))
    for name, level, colour in levels:
        line = {"x": [0, frame["to"]], "y": float32_bytes([level] * 2), "level": True}
        dashes = "dashed" if "optimum" in name else "dotted"
        curves.append({"name": name, "colour": colour, "dashes": dashes, **line})
    return frame | {"curves": curves}
