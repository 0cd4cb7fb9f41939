"""The data of the accuracy chart: the present run, and earlier ones kept for comparison."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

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
_MOST_NAMED, _LONGEST_VALUE = 2, 20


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


def _columns(settings: Mapping[str, Any]) -> dict[str, Cell]:
    """The settings as result columns, without users' objects that have no such form."""
    columns: dict[str, Cell] = {}
    for name, value in settings.items():
        with suppress(LexiconError):
            columns |= columns_of({name: value})
    return columns | ({"rule": "mixed"} if settings.get("kinds") else {})


def theory_levels(plan: Plan) -> dict[str, float]:
    """The theory's accuracies, which are drawn as horizontal lines. It knows nothing of noise."""
    if plan.settings.noise:
        return {}
    levels = {"optimum": 1 - theory.optimal_error(plan.n_words / plan.n_objects)}
    if plan.n_objects > 1 and not plan.words_never_run_out:
        levels["random assignment"] = 1 - theory.occupancy_error(plan.n_objects, plan.n_words)
    return levels


class KeptRun(NamedTuple):
    """A run's accuracy, to be compared with later ones."""

    curves: list[Data]
    given: dict[str, Cell]  # the settings that the others follow from, and the seed
    chosen: dict[str, Cell]  # what the model made of all
    levels: dict[str, float]

    @classmethod
    def of(cls, model: LexiconModel) -> "KeptRun":
        plan, own = model.plan, history_of(model).arguments
        own = {name: value for name, value in own.items() if name not in (*DECLARATIONS, "rng")}
        given, chosen = plan.cached(
            "columns", lambda: (_columns(plan.given.as_chosen()), _columns(plan.settings.as_dict()))
        )
        given = given | own | {"seed": model.seed}
        return cls(accuracy_curves(model), given, chosen, theory_levels(plan))


class Name(NamedTuple):
    short: str
    whole: str


def _label(column: str) -> str:
    return DECLARATIONS[column].label if column in DECLARATIONS else column.rpartition(".")[2]


def _shortened(texts: list[str]) -> list[str]:
    """A long value, such as a table, goes by a letter."""
    long = [*dict.fromkeys(text for text in texts if len(text) > _LONGEST_VALUE)]
    return [chr(ord("A") + long.index(text)) if text in long else text for text in texts]


def names_of(runs: Sequence[KeptRun]) -> list[Name]:
    """Each run's name, from the settings in which the runs differ.

    A short name has the first of them, any more that tell runs apart, and … for the rest.
    """
    names = dict.fromkeys(["rule", *(name for run in runs for name in run.given)])
    values = {
        name: [str(run.given.get(name, run.chosen.get(name))).removesuffix(".0") for run in runs]
        for name in sorted(names, key=lambda name: name == "seed")
    }
    differing = [name for name, texts in values.items() if len(set(texts)) > 1] or ["rule", "seed"]

    def n_told_apart(by: list[str]) -> int:
        return len(set(zip(*(values[name] for name in by), strict=True)))

    few = differing[:_MOST_NAMED]
    for name in differing:
        if n_told_apart([*few, name]) > n_told_apart(few):
            few.append(name)

    def joined(by: list[str], run: int, written: Any) -> str:
        texts = ((_label(name), written(values[name])[run]) for name in by)
        return ", ".join(
            f"no {label}" if text == "None" else f"{label} {text}" for label, text in texts
        )

    more = ", …" * (len(few) < len(differing))
    return [
        Name(joined(few, run, _shortened) + more, joined(differing, run, list))
        for run in range(len(runs))
    ]


def accuracy_frame(model: LexiconModel, kept: Sequence[KeptRun]) -> Data:
    curves = accuracy_curves(model)
    levels = [(name, level, GREY) for name, level in theory_levels(model.plan).items()]
    if kept:
        now = KeptRun.of(model)
        *names, present = names_of([*kept, now])
        curves[0] |= {"name": f"now: {present.short}", "about": present.whole}
        for number, (run, name) in enumerate(zip(kept, names, strict=True), 1):
            colour = KEPT_COLOURS[number - 1]
            overall, *nearby = (curve | {"colour": colour} for curve in run.curves)
            curves.append(overall | {"name": f"{number}. {name.short}", "about": name.whole})
            curves += [
                one | {"name": f"{number}. neighbours", "dashes": "dotted"} for one in nearby
            ]
            if run.levels and run.levels["optimum"] != now.levels.get("optimum"):
                levels.append((f"{number}. optimum", run.levels["optimum"], colour))
        if any(run.levels != now.levels for run in kept):
            levels = [(f"{n}, now" if c == GREY else n, level, c) for n, level, c in levels]
    frame = time_axis(model, max(one["x"][-1] for one in curves))
    for label, level, colour in levels:
        line = {"x": [0, frame["to"]], "y": float32_bytes([level] * 2), "level": True}
        dashes = "dashed" if "optimum" in label else "dotted"
        curves.append({"name": label, "colour": colour, "dashes": dashes, **line})
    return frame | {"curves": curves}
