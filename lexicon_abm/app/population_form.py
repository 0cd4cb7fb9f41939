"""The population page's value: its fields, and the run that it means."""

import inspect
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.fields import (
    OPTION,
    Field,
    Value,
    file_field,
    parse_json,
    parse_list,
    parse_number,
    with_entry,
    with_seed,
    without,
)
from lexicon_abm.app.namings import measures_of_namings
from lexicon_abm.app.network_upload import DIRECTIONS, KINDS, Read, read_upload
from lexicon_abm.app.population_run import PopulationRun
from lexicon_abm.app.presets import PRESETS
from lexicon_abm.app.structure_panels import is_structured
from lexicon_abm.game.options import ChoiceOption
from lexicon_abm.game.rule import Rule
from lexicon_abm.learning.learners import LEARNERS
from lexicon_abm.measures.selection import listed
from lexicon_abm.model import LexiconModel
from lexicon_abm.model.keywords import ModelKeywords
from lexicon_abm.rules import RULES
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.settings import (
    DECLARATIONS,
    DEFAULTS,
    GROUPS,
    Settings,
    without_brackets,
)

LABELS = {
    # The others come from a file, or have a field for each entry.
    **{name: one.label for name, one in DECLARATIONS.items() if one.kind not in (object, dict)},
    "rng": "Seed",
    "read_as": "Read the file as",
    "directed": "Its direction",
    "columns": "Its columns",
}
OWN_NETWORK, UPLOADED = "your network", "your file"
LIMITS = {"n_agents": 50_000, "n_objects": 100, "n_words": 10_000, "resolution": 10**6}
MAX_CELLS, MAX_CELLS_AN_AGENT, MAX_EDGES = 50_000_000, 50_000, 500_000
MAX_INVENTED, MAX_LESSONS, MAX_LOGGED = 1_000_000, 10_000_000, 1_000_000
_FILE = "Your network, contacts or meetings"
_OPTIONS = DECLARATIONS["rule_options"].label
_USUALLY_SHOWN = ("rule", "n_agents", "n_objects", "n_words")
_OF_A_FILE = {"read_as": KINDS, "directed": DIRECTIONS, "columns": ()}
NOT_VARIED = ("preset", "rng", "log_episodes", *_OF_A_FILE)
_FROM_A_FILE = ("graph", "contacts", "meetings")
_EXAMPLES = {
    "contexts": "[[0, 1], [1, 2, 3]]",
    "similarity": "[[1, 0.5], [0.5, 1]]",
    "edge_changes": '{"at": 1000, "add": [[0, 5]]}',
    "kinds": '{"a": "supervised", "b": {}}',
}


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list | tuple) and all(isinstance(one, int) for one in value):
        return " ".join(map(str, value))
    if isinstance(value, float | str | None):
        return "" if value is None else str(value).removesuffix(".0")
    if isinstance(value, list | tuple | dict):
        with suppress(TypeError):  # unless it holds the user's own objects
            return json.dumps(value, ensure_ascii=False)
    return str(value.name if isinstance(value, Rule) else getattr(value, "__name__", "your own"))


def _option_as_text(value: Any) -> str:
    if np.ndim(value):
        return json.dumps(np.asarray(value).tolist())
    return value if isinstance(value, str) else _as_text(float(value))


def _texts(arguments: Mapping[str, Any], names: Collection[str] = LABELS) -> dict[str, str]:
    options = (arguments.get("rule_options") or {}).items()
    texts = {name: _as_text(value) for name, value in arguments.items() if name in names}
    texts |= {OPTION + name: _option_as_text(value) for name, value in options}
    return {name: text for name, text in texts.items() if text}


def _value_of(preset: str) -> dict[str, str]:
    return {"preset": preset, **_texts(PRESETS[preset].settings), "rng": str(PRESETS[preset].seed)}


def _has_network(value: Value) -> bool:
    return "file" in value or value.get("topology") == OWN_NETWORK


def _check_limits(plan: Plan) -> None:
    settings, per_agent = plan.settings, plan.n_objects * plan.n_words
    cells = "`n_objects` x `n_words`"
    of_rows = [
        (cells, per_agent, MAX_CELLS_AN_AGENT),
        (f"`n_agents` x {cells}", plan.n_agents * per_agent, MAX_CELLS),
    ]
    if plan.is_sparse:
        invented = "`n_agents` x `n_objects` x `n_objects`" if plan.words_never_run_out else cells
        of_rows = [(invented, per_agent, MAX_INVENTED)]
    logged = plan.last_episode if settings.log_episodes else 0
    for what, size, limit in (
        ("`n_agents`", plan.n_agents, LIMITS["n_agents"]),
        ("`n_objects`", plan.n_objects if settings.features else 0, LIMITS["n_objects"]),
        *of_rows,
        ("`n_agents` x `degree` / 2", plan.n_agents * (settings.degree or 0) // 2, MAX_EDGES),
        ("`turnover` x `lessons`", int(settings.turnover * settings.lessons), MAX_LESSONS),
        ("With `log_episodes`, `max_episodes`", logged, MAX_LOGGED),
    ):
        if size > limit:
            raise LexiconError(
                f"{what} is {size:,}, and the browser takes up to {limit:,}: lower it, or use a "
                "script for this run."
            )


def _shown_measures(plan: Plan, arguments: Mapping[str, Any]) -> list[Any]:
    """Those that the page shows of this game, and that a model does not collect by default."""
    has_minority = plan.settings.committed or plan.settings.committed_nodes
    return [
        "dialects",
        *(["conversion"] if has_minority else []),
        *(["compositionality"] if is_structured(plan) else []),
        *(() if "agent_class" in arguments else measures_of_namings(plan)),
    ]


def _own_parameters(model_class: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a subclass that can be typed, each with its first value."""
    own: dict[str, Any] = {}
    for base in model_class.__mro__[: model_class.__mro__.index(LexiconModel)]:
        if "__init__" not in vars(base):
            continue
        _, *parameters = inspect.signature(vars(base)["__init__"]).parameters.values()
        for one in parameters:
            if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL):
                default = None if one.default is one.empty else one.default
                own.setdefault(one.name, arguments.get(one.name, default))
        if all(one.kind is not one.VAR_KEYWORD for one in parameters):
            break
    own = without(own, [*ModelKeywords.__dataclass_fields__, *LABELS])
    return {name: one for name, one in own.items() if isinstance(one, str | int | float | None)}


class PopulationForm:
    """The fields of one model class, which an app gives its own rules and first arguments."""

    def __init__(
        self, model_class: type[LexiconModel], rules: Sequence[Rule], arguments: Mapping[str, Any]
    ) -> None:
        is_plain = model_class is LexiconModel and not arguments
        arguments = without_brackets(arguments)
        self.model_class, self._parameters = model_class, inspect.signature(model_class).parameters
        self._of_the_class = _own_parameters(model_class, arguments)
        self.labels: Mapping[str, str] = LABELS | {
            **dict.fromkeys(_FROM_A_FILE, _FILE),
            "rule_options": _OPTIONS,
            **{name: name for name in self._of_the_class},
        }
        self.of_a_file: Mapping[str, Sequence[str]] = {"file": list(_OF_A_FILE)}
        offered = filter(self.offers, without(LABELS, _OF_A_FILE))
        self.typed_names = ["preset", *offered, *self._of_the_class]
        typed = [*LABELS, *self._of_the_class]
        self._fixed = without(arguments, [*typed, "rule_options", *_FROM_A_FILE])
        self._own_network = {name: arguments[name] for name in _FROM_A_FILE if name in arguments}
        self._own = {("rule", rule.name): rule for rule in rules}
        self._own |= {
            (name, _as_text(value)): value
            for name, value in arguments.items()
            if name in LABELS and not isinstance(value, str | int | float | None)
        }
        seeded = {"rng": 1, **arguments} if self.offers("rng") else arguments
        self.first: Value = _value_of(next(iter(PRESETS))) if is_plain else _texts(seeded, typed)
        if self._own_network:
            self.first = {**self.first, "topology": OWN_NETWORK}
            self.typed_names.append("topology")

    def offers(self, name: str) -> bool:
        takes_all = any(one.kind is one.VAR_KEYWORD for one in self._parameters.values())
        return takes_all or ("graph" if name in _OF_A_FILE else name) in self._parameters

    def _choices(self, name: str) -> list[str]:
        declared = DECLARATIONS[name].choices if name in DECLARATIONS else _OF_A_FILE.get(name, ())
        if not (known := [*(LEARNERS if name == "learner" else declared)]):
            return []
        own = [text for field, text in self._own if field == name]
        if name == "topology" and self._own_network:
            own.append(OWN_NETWORK)
        return list(dict.fromkeys([*known, *own]))

    def kind_of(self, name: str) -> type:
        """Of the value that a field's text stands for."""
        if name in self._of_the_class:
            return type(self._of_the_class[name])
        if name in DECLARATIONS:
            return DECLARATIONS[name].kind
        return str if name in _OF_A_FILE else int if name == "rng" else float

    def edited(self, value: Value, name: str, entry: Any) -> Value:
        if name == "preset":
            own = {key: held for key, held in value.items() if key in self._of_the_class}
            return _value_of(entry) | own
        if (name, entry) == ("topology", UPLOADED):
            return value
        if name == "topology":
            value = without(value, ["file", *_OF_A_FILE])
        if name == "read_as":  # each kind of file has columns of its own
            value = without(value, _OF_A_FILE)
        if name == "rule":
            value = without(value, [key for key in value if key.startswith(OPTION)])
        return with_entry(value, name, entry)

    def parsed(self, name: str, text: str) -> Any:
        kind = self.kind_of(name)
        if (name, text) in self._own:
            return self._own[name, text]
        if choices := self._choices(name):
            return text if text in choices else spell(f"`{name}`", text, choices)
        if kind is bool:
            return spell(f"`{name}`", text, ("yes", "no")) == "yes"
        if kind is list:
            return parse_list(name, text)
        if name.startswith(OPTION) and text[0] not in "+-.0123456789":
            return parse_json(name.removeprefix(OPTION), text) if text[0] == "[" else text
        if kind is Mapping or (name == "groups" and text.startswith("{")):
            return parse_json(name, text)
        if kind is str or (kind is type(None) and text[0] not in "+-.0123456789"):
            return text
        number = parse_number(name.removeprefix(OPTION), text, whole=kind is int)
        if name in LIMITS:
            return checked_number(name, number, int, DECLARATIONS[name].low, LIMITS[name])
        return number

    def arguments(self, value: Value) -> tuple[dict[str, Any], Read | None]:
        """The model's, and what was read from an upload."""
        has_network = _has_network(value)
        typed = without(value, ["preset", *(["file", "topology", "n_agents"] * has_network)])
        given = {name: self.parsed(name, text) for name, text in typed.items()}
        options = {n.removeprefix(OPTION): given.pop(n) for n in value if n.startswith(OPTION)}
        how, read = [given.pop(name, None) for name in _OF_A_FILE], None
        if "file" in value:
            read = read_upload(value["file"], *how, LIMITS["n_agents"])
        if has_network:
            given |= read.setting if read else self._own_network
        return given | self._fixed | ({"rule_options": options} if options else {}), read

    def plan(self, arguments: Mapping[str, Any]) -> Plan | None:
        """Within the browser's limits. Only a subclass itself knows its plan."""
        if self.model_class.__init__ is not LexiconModel.__init__:
            return None
        settings = {name: given for name, given in arguments.items() if name in DECLARATIONS}
        _check_limits(plan := resolve(Settings.of(settings), lenient=True))
        return plan

    def start(self, value: Value) -> PopulationRun:
        value = with_seed(value) if self.offers("rng") else value
        arguments, read = self.arguments(value)
        notes = []
        if plan := self.plan(arguments):
            for name in plan.unused.keys() & value.keys():
                notes.append(f"{plan.unused[name].why}. It is cleared.")
                value = without(value, [name])
                del arguments[name]
            own, shown = listed(arguments.get("measures", ())), _shown_measures(plan, arguments)
            arguments["measures"] = own + [one for one in shown if one not in own]
        return PopulationRun(
            self.model_class, arguments, value, notes, read.summary if read else ""
        )

    def _field(self, name: str, value: Value, plan: Plan | None) -> Field:
        """An empty one shows what the model chose, if the value has a `plan`."""
        declared, kind = DECLARATIONS.get(name), self.kind_of(name)
        chosen = self._of_the_class.get(name, getattr(plan and plan.settings, name, None))
        hint = _as_text(chosen) or _EXAMPLES.get(name, "none" if plan else "default")
        field = Field(name, self.labels[name], "text", value.get(name, ""), hint)
        field = field._replace(help=declared.help if declared else "", wide=name in _EXAMPLES)
        if kind is bool:
            default = self._of_the_class.get(name, DEFAULTS.get(name))
            return field._replace(kind="check", text=field.text or _as_text(default))
        if name == "topology" and "file" in value:
            choices = [UPLOADED, *self._choices(name)]
            return field._replace(kind="select", text=UPLOADED, choices=choices)
        if name in ("topic", "lexicons") and chosen is None:
            field = field._replace(hint=self._choices(name)[0])
        elif name in _OF_A_FILE:
            field = field._replace(hint="as it appears", wide=name == "columns")
        elif name == "n_words" and plan and plan.words_never_run_out:
            field = field._replace(hint="no limit")
        elif name == "n_agents" and _has_network(value):
            field = field._replace(label="Agents in your network", text="", disabled=True)
        choices = self._choices(name)
        return field._replace(kind="select", choices=["", *choices]) if choices else field

    def _option_fields(self, value: Value, plan: Plan | None) -> Iterator[Field]:
        named = self._own.get(("rule", value.get("rule", ""))) or value.get("rule")
        rule = RULES[named] if named in list(RULES) else named
        options = (plan.settings.rule_options or {}) if plan else getattr(rule, "options", {})
        hints = {OPTION + option: _option_as_text(one) for option, one in options.items()}
        for key in dict.fromkeys([*hints, *(name for name in value if name.startswith(OPTION))]):
            option = key.removeprefix(OPTION)
            field = Field(key, option, "text", value.get(key, ""), hints.get(key, ""))
            field = field._replace(section=_OPTIONS, gives=[option, "rule_options"])
            declared = rule.option(option) if isinstance(rule, Rule) else None
            if isinstance(declared, ChoiceOption):
                field = field._replace(kind="select", choices=["", *declared.names])
            yield field

    def _fields_for(self, name: str, value: Value, run: PopulationRun | None) -> Iterator[Field]:
        plan = run.model.plan if run and run.value == value else None
        if name in self.typed_names:
            yield self._field(name, value, plan)
        elif name == "rule_options" and self.offers(name):
            yield from self._option_fields(value, plan)
        elif name == "graph" and self.offers(name):
            file = file_field("file", _FILE, value, run.summary if run and plan else "")
            yield file._replace(gives=[*_FROM_A_FILE, "n_agents"] if "file" in value else [])
            if "file" in value:
                yield from (self._field(detail, value, plan) for detail in _OF_A_FILE)

    def _preset(self, value: Value) -> Field:
        """It keeps its story while the user tries other settings."""
        field = Field(
            "preset", "Preset", "select", "", "your own settings", list(PRESETS), wide=True
        )
        if (name := value.get("preset")) not in PRESETS:
            return field
        free = ["rng", *self._of_the_class]
        is_changed = without(value, free) != without(_value_of(name), free)
        text, hint = ("", f"{name}, changed") if is_changed else (name, "")
        return field._replace(text=text, hint=hint, note=PRESETS[name].story)

    def fields(
        self, value: Value, run: PopulationRun | None, named: Collection[str] = ()
    ) -> list[Field]:
        """Without those that do not apply, unless they are filled in or `named` in a refusal."""
        idle = run.model.plan.idle - {*value, *named} if run else set()
        folded = {
            field.name: field._replace(section=field.section or title)
            for title, names in {"": [*self._of_the_class, "rng"], **GROUPS}.items()
            for name in names
            if name not in idle
            for field in self._fields_for(name, value, run)
        }
        preset = PRESETS.get(value.get("preset", ""))
        first = [*self._of_the_class, *(preset.shown if preset else _USUALLY_SHOWN), "rng"]
        in_sight = [folded.pop(name)._replace(section="") for name in first if name in folded]
        has_presets = all(map(self.offers, LABELS))
        return [*[self._preset(value)] * has_presets, *in_sight, *folded.values()]
