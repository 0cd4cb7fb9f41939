"""The study page's value: its fields, and the study that it makes of the population's settings."""

import itertools
import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from typing import Any

from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.fields import (
    OPTION,
    Field,
    Value,
    noting_warnings,
    parse_number,
    with_entry,
    without,
)
from lexicon_abm.app.namings import SURVEY_MEASURES
from lexicon_abm.app.population_form import NOT_VARIED, PopulationForm
from lexicon_abm.app.study_run import OUTCOMES, Axis, StudyRun
from lexicon_abm.experiments.study import Study
from lexicon_abm.measures import MEASURES
from lexicon_abm.measures.selection import listed
from lexicon_abm.model import LexiconModel
from lexicon_abm.simulation.endings import require_an_ending

MAX_POINTS, MAX_RUNS = 400, 20_000
_LABELS = {
    **{"x": "Vary", "x_values": "Its values", "y": "And vary", "y_values": "The second's values"},
    **{"measure": "Measure", "samples": "Runs a point", "seed": "The study's seed"},
}
_MEASURES = [*MEASURES, *OUTCOMES]
_NOT_IN_A_STUDY = (
    "preset",
    "rng",
    "log_episodes",
    "model_reporters",
    "agent_reporters",
    "measures",
)
_HOW_TO_LIST = "as in 2, 4, 8 or as in 0 to 1 by 0.25"


def _stepped(name: str, ends: Sequence[str], whole: bool) -> list[str]:
    first, last, step = (Decimal(repr(parse_number(name, end, whole=whole))) for end in ends)
    is_finite = all(number.is_finite() for number in (first, last, step))
    if not (is_finite and step > 0 and 0 <= (last - first) / step < MAX_POINTS):
        raise LexiconError(f"`{name}` must go upwards, in at most {MAX_POINTS} steps above 0.")
    return [f"{(first + n * step).normalize():f}" for n in range(1 + int((last - first) / step))]


def listed_values(name: str, text: str, *, whole: bool = False) -> list[str]:
    """The values in "2, 4, 8" or "0 to 1 by 0.25", each as it would be typed into its own field.

    A number may hold a comma or a space, so those separate values only if nothing clearer does.
    """
    if stepped := re.fullmatch(r"(.+?) +to +(.+?) +by +(.+)", text):
        return _stepped(name, stepped.groups(), whole)
    if " to " in text or not text.strip(",; "):
        raise LexiconError(f"Write `{name}` {_HOW_TO_LIST}.")
    members = [one.strip() for one in re.split(r";|,\s|,$", text) if one.strip()]
    if members[1:]:
        return members
    parts = members[0].split() if " " in members[0] else members[0].split(",")
    try:
        number = parse_number(name, members[0], whole=whole)
    except LexiconError:
        return list(filter(None, parts))
    if parts[1:]:
        raise LexiconError(f"`{name}` is ambiguous: write {number}, or else {', '.join(parts)}.")
    return members


class StudyForm:
    """The study page's `Form`. `current` gives the population page's value and fields."""

    def __init__(
        self, population: PopulationForm, current: Callable[[], tuple[Value, list[Field]]]
    ) -> None:
        self._population, self._current = population, current
        self.first: Value = {"measure": "accuracy", "samples": "10", "seed": "1"}
        self.labels: Mapping[str, str] = {**population.labels, **_LABELS}
        self.typed_names = list(_LABELS)
        self.of_a_file: Mapping[str, Sequence[str]] = {}

    def edited(self, value: Value, name: str, entry: str) -> Value:
        if name in ("x", "y") and entry != value.get(name):
            value = without(value, [f"{name}_values"])
        return with_entry(value, name, entry)

    def _can_vary(self) -> dict[str, Field]:
        held, fields = self._current()
        kind_of = self._population.kind_of
        return {
            field.name: field
            for field in fields
            if field.kind in ("text", "select", "check")
            and not (field.disabled or field.name in NOT_VARIED)
            and not (field.name == "topology" and "file" in held)
            and kind_of(field.name) not in (list, Mapping)
        }

    def _axis(self, side: str, value: Value) -> Axis:
        can_vary, name = self._can_vary(), value.get(side)
        if name not in can_vary:
            raise LexiconError(f"`{side}` needs one of the settings on the page Population.")
        listed_in, whole = f"{side}_values", self._population.kind_of(name) is int
        texts = listed_values(listed_in, value.get(listed_in, ""), whole=whole)
        try:
            values = [self._population.parsed(name, text) for text in texts]
        except LexiconError as error:
            error.settings = [listed_in]
            raise
        if any(one in values[:place] for place, one in enumerate(values)):
            raise LexiconError(f"`{side}_values` has a value twice.")
        axis = Axis(name, can_vary[name].label, texts, values)
        if axis.is_numeric:
            texts.sort(key=dict(zip(texts, values, strict=True)).__getitem__)
            values.sort()
        return axis

    def _describe(self, held: Value) -> str:
        entries = (
            f"{self.labels.get(name, name.removeprefix(OPTION))} {getattr(entry, 'name', entry)}"
            for name, entry in held.items()
        )
        return "; ".join(entries) or "the model's defaults"

    def _held(self, varied: Collection[object]) -> Value:
        """The population page's entries that the study holds fixed."""
        held = without(self._current()[0], [*_NOT_IN_A_STUDY, *map(str, varied)])
        return without(held, ["topology", "n_agents"]) if "file" in held else held

    def _measures(self) -> dict[str, Any]:
        of_survey = SURVEY_MEASURES if self._current()[0].get("space") == "colors" else ()
        return {one.__name__: one for one in of_survey} | {name: name for name in _MEASURES}

    def is_outdated(self, run: StudyRun) -> bool:
        return self._held([axis.name for axis in run.axes]) != run.held

    def start(self, value: Value) -> StudyRun:
        form, given = self._population, {**self.first, **value}
        samples, seed = (parse_number(n, given[n], whole=True) for n in ("samples", "seed"))
        samples = checked_number("samples", samples, int, 1)
        sides = ["x", "y"] if value.keys() & {"y", "y_values"} else ["x"]
        axes = [self._axis(side, value) for side in sides]
        if len({axis.name for axis in axes}) < len(axes):
            raise LexiconError("`y` needs another setting than `x`.")
        n_points = math.prod(len(axis.texts) for axis in axes)
        if n_points > MAX_POINTS or n_points * samples > MAX_RUNS:
            raise LexiconError(
                f"This is {n_points:,} points and {n_points * samples:,} runs, and the browser "
                f"takes up to {MAX_POINTS} and {MAX_RUNS:,}: lower `samples` or give fewer values. "
                "A larger study can be made from a smaller one's file."
            )
        held = self._held([axis.name for axis in axes])
        for point in itertools.product(*([(a.name, text) for text in a.texts] for a in axes)):
            if plan := form.plan(form.arguments({**held, **dict(point)})[0]):
                require_an_ending(plan)
        arguments, read = form.arguments(held)
        offered = self._measures()
        measure = spell("`measure`", given["measure"], list(offered))
        measures = listed(arguments.get("measures", ()))
        is_recorded = offered[measure] in (*OUTCOMES, *measures)
        study = Study(
            samples=samples,
            seed=int(checked_number("seed", seed, int, 0)),
            model=without(arguments, _NOT_IN_A_STUDY),
            vary={axis.name.replace(OPTION, "rule_options."): axis.values for axis in axes},
            model_class=None if form.model_class is LexiconModel else form.model_class,
            measures=measures if is_recorded else [*measures, offered[measure]],
        )
        with noting_warnings(held) as notes:
            keys = [recipe.key for recipe in study.listed_recipes()]
        if f"survey_{measure}" in offered:
            notes.append(
                f"This {measure} uses each game's own similarity and need. For that of the "
                f"plane with the languages, choose survey_{measure}."
            )
        about = self._describe(held)
        return StudyRun(study, axes, keys, measure, value, held, about, read, notes)

    def fields(
        self, value: Value, run: StudyRun | None, named: Collection[str] = ()
    ) -> list[Field]:
        can_vary = self._can_vary()
        names = {"": "(nothing)"} | {name: field.label for name, field in can_vary.items()}

        def field(name: str, **more: Any) -> Field:
            plain = Field(name, _LABELS[name], "text", value.get(name, ""))
            return plain._replace(**{"hint": self.first.get(name, ""), **more})

        fields = []
        for side in ("x", "y"):
            chosen = can_vary.get(value.get(side, ""), Field("", ""))
            known = ("no", "yes") if chosen.kind == "check" else filter(None, chosen.choices)
            hint = ", ".join(known) or _HOW_TO_LIST
            choices = list(dict.fromkeys([*names, value.get(side, "")]))
            fields += [
                field(side, kind="select", choices=choices, names=names, hint="nothing", wide=True),
                field(f"{side}_values", hint=hint, wide=True),
            ]
        held = self._describe(self._held([value.get("x"), value.get("y")]))
        limits = f"A study here has up to {MAX_POINTS} points and {MAX_RUNS:,} runs."
        return [
            *fields,
            field("measure", kind="select", choices=list(self._measures()), wide=True),
            field("samples"),
            field("seed"),
            Field("held", "All else is as on the page Population", "heading", note=f"{held}."),
            Field(
                "limits",
                "Limits",
                "heading",
                note=f"{limits} Closing or reloading this tab ends it.",
            ),
        ]
