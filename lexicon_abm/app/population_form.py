"""The population page's value: its fields, and the run that it means."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.fields import Field, Value, file_field, parse_number, with_entry, with_seed
from lexicon_abm.app.network_upload import DIRECTIONS, KINDS, Read, read_upload
from lexicon_abm.app.presets import PRESETS
from lexicon_abm.app.watched import Watched
from lexicon_abm.game.rule import Rule
from lexicon_abm.learning.learners import LEARNERS
from lexicon_abm.measures.selection import listed
from lexicon_abm.model import LexiconModel
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.settings import DECLARATIONS, DEFAULTS, GROUPS, Settings

LABELS = {
    **{"rule": "Rule", "n_objects": "Objects N", "n_words": "Words H"},
    **{"context_size": "Context C", "resolution": "Resolution M", "rng": "Seed"},
    **{"speaker": "Speaker", "hearer": "Hearer", "relearning": "Relearning", "noise": "Noise"},
    **{"features": "Features' values", "symbols": "Symbols", "length": "Word length"},
    **{"zipf": "Zipf exponent", "topic": "Topic", "n_agents": "Agents P", "topology": "Network"},
    **{"degree": "Degree", "rewiring": "Shortcuts", "n_communities": "Communities"},
    **{"mixing": "Mixing", "weighted": "Use weights", "scheduler": "Scheduler"},
    **{"repeat_contacts": "Repeat contacts", "shuffle_contacts": "Shuffle times"},
    **{"group_size": "Group size", "exchange": "Exchange"},
    **{"relinking": "Relinking", "swapping": "Swapping", "turnover": "Turnover"},
    **{"replaced": "Replaced", "lessons": "Lessons", "teachers": "Teachers"},
    **{"selection": "Selection", "lesson_topics": "Lesson topics", "learner": "Newborns' learner"},
    **{"learning_age": "Learning age", "lexicons": "Lexicons at the start", "groups": "Groups"},
    **{"committed": "Committed share", "committed_by": "Committed by"},
    **{"until": "Until", "max_episodes": "Cap on episodes"},
    **{"read_as": "Read the file as", "directed": "Its direction", "columns": "Its columns"},
}
OWN_NETWORK, UPLOADED, OPTION = "your network", "your file", "option."
LIMITS = {"n_agents": 50_000, "n_objects": 100, "n_words": 10_000, "resolution": 10**6}
MAX_CELLS, MAX_CELLS_AN_AGENT, MAX_EDGES = 50_000_000, 50_000, 500_000
MAX_INVENTED, MAX_LESSONS = 1_000_000, 10_000_000
_FILE = "Your network or contacts"
_OF_A_FILE = {"read_as": KINDS, "directed": DIRECTIONS, "columns": ()}


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, list | tuple) and all(isinstance(one, int) for one in value):
        return " ".join(map(str, value))
    if isinstance(value, float | str | None):
        return "" if value is None else str(value).removesuffix(".0")
    return str(value.name if isinstance(value, Rule) else getattr(value, "__name__", "your own"))


def _texts(arguments: Mapping[str, Any]) -> dict[str, str]:
    options = (arguments.get("rule_options") or {}).items()
    texts = {name: _as_text(value) for name, value in arguments.items() if name in LABELS}
    texts |= {OPTION + name: _as_text(float(number)) for name, number in options}
    return {name: text for name, text in texts.items() if text}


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
    for what, size, limit in (
        ("`n_agents`", plan.n_agents, LIMITS["n_agents"]),
        ("`n_objects`", plan.n_objects if settings.features else 0, LIMITS["n_objects"]),
        *of_rows,
        ("`n_agents` x `degree` / 2", plan.n_agents * (settings.degree or 0) // 2, MAX_EDGES),
        ("`turnover` x `lessons`", int(settings.turnover * settings.lessons), MAX_LESSONS),
    ):
        if size > limit:
            raise LexiconError(
                f"{what} is {size:,}, and the browser takes up to {limit:,}: lower it, or use a "
                "script for this run."
            )


class PopulationForm:
    """The fields of one model class, which an app gives its own rules and first arguments."""

    labels: Mapping[str, str] = LABELS | {"graph": _FILE, "contacts": "Read the file as: contacts"}

    def __init__(
        self, model_class: type[LexiconModel], rules: Sequence[Rule], arguments: Mapping[str, Any]
    ) -> None:
        if model_class is LexiconModel and not arguments:
            arguments = next(iter(PRESETS.values())).settings
        self._model_class, self._parameters = model_class, inspect.signature(model_class).parameters
        self._fixed = {n: v for n, v in arguments.items() if n not in (*LABELS, "rule_options")}
        self._own_network = {n: self._fixed.pop(n) for n in ("graph", "contacts") if n in arguments}
        self._own = {("rule", rule.name): rule for rule in rules}
        self._own |= {
            (name, _as_text(value)): value
            for name, value in arguments.items()
            if name in LABELS and not isinstance(value, str | int | float | None)
        }
        self.typed_names = [name for name in LABELS if self.offers(name)]
        self.first: Value = _texts({"rng": 1, **arguments} if self.offers("rng") else arguments)
        if self._own_network:
            self.first = {**self.first, "topology": OWN_NETWORK}
            self.typed_names.append("topology")

    def offers(self, name: str) -> bool:
        takes_all = any(one.kind is one.VAR_KEYWORD for one in self._parameters.values())
        return takes_all or ("graph" if name in _OF_A_FILE else name) in self._parameters

    def _choices(self, name: str) -> list[str]:
        declared = DECLARATIONS[name].choices if name in DECLARATIONS else _OF_A_FILE.get(name, ())
        own = [text for field, text in self._own if field == name]
        own += [OWN_NETWORK] * (name == "topology" and bool(self._own_network))
        return list(dict.fromkeys([*(LEARNERS if name == "learner" else declared), *own]))

    def edited(self, value: Value, name: str, entry: Any) -> Value:
        if name == "preset":
            return {**_texts(PRESETS[entry].settings), "rng": "1"}
        if (name, entry) == ("topology", UPLOADED):
            return value
        ended = {"topology": ("file",), "rule": (OPTION,)}.get(name, ())  # with the former choice
        kept = {key: held for key, held in value.items() if not key.startswith(ended)}
        return with_entry(kept, name, entry)

    def _parsed(self, name: str, text: str) -> Any:
        if (name, text) in self._own:
            return self._own[name, text]
        if name.startswith(OPTION):
            return parse_number(name.removeprefix(OPTION), text, whole=False)
        kind = DECLARATIONS[name].kind if name in DECLARATIONS else int
        if name in ("groups", "columns"):
            return text
        if choices := self._choices(name):
            return text if text in choices else spell(f"`{name}`", text, choices)
        if kind is list:
            return [parse_number(name, one, whole=True) for one in text.replace(",", " ").split()]
        if kind is bool:
            return spell(f"`{name}`", text, ("yes", "no")) == "yes"
        number = parse_number(name, text, whole=kind is int)
        if name in LIMITS:
            return checked_number(name, number, int, DECLARATIONS[name].low, LIMITS[name])
        return number

    def _arguments(self, value: Value) -> tuple[dict[str, Any], Read | None]:
        given = {name: self._parsed(name, text) for name, text in value.items() if name != "file"}
        options = {n.removeprefix(OPTION): given.pop(n) for n in value if n.startswith(OPTION)}
        how, read = [given.pop(name, None) for name in _OF_A_FILE], None
        if "file" in value:
            read = read_upload(value["file"], *how, LIMITS["n_agents"])
        if read or given.get("topology") == OWN_NETWORK:
            given = {n: v for n, v in given.items() if n not in ("topology", "n_agents")}
            given |= read.setting if read else self._own_network
        given |= self._fixed | ({"rule_options": options} if options else {})
        if self._model_class.__init__ is LexiconModel.__init__:
            measures = listed(given.get("measures", ()))
            given["measures"] = measures + ["dialects"] * ("dialects" not in measures)
        return given, read

    def start(self, value: Value) -> Watched:
        value = with_seed(value) if self.offers("rng") else value
        arguments, read = self._arguments(value)
        notes = []
        if self._model_class.__init__ is LexiconModel.__init__:  # or else only it knows its plan
            settings = {name: given for name, given in arguments.items() if name in DECLARATIONS}
            _check_limits(plan := resolve(Settings.of(settings), lenient=True))
            for name in plan.unused.keys() & value.keys():
                notes.append(f"{plan.unused[name].why}. It is cleared.")
                value = with_entry(value, name, "")
                del arguments[name]
        return Watched(self._model_class, arguments, value, notes, read.summary if read else "")

    def _field(self, name: str, value: Value, run: Watched | None) -> Field:
        declared = DECLARATIONS.get(name)
        chosen = getattr(run.model.plan.settings, name, None) if run else None
        field = Field(name, LABELS[name], "text", value.get(name, ""), _as_text(chosen) or "none")
        field = field._replace(help=declared.help if declared else "")
        has_network = "file" in value or value.get("topology") == OWN_NETWORK
        if declared and declared.kind is bool:
            return field._replace(kind="check", text=field.text or _as_text(DEFAULTS[name]))
        if name == "topology" and "file" in value:
            choices = [UPLOADED, *self._choices(name)]
            return field._replace(kind="select", text=UPLOADED, choices=choices)
        if name in ("topic", "lexicons") and chosen is None:
            field = field._replace(hint=self._choices(name)[0])
        elif name in _OF_A_FILE:
            field = field._replace(hint="as it appears")
        elif name == "n_words" and run and run.model.plan.words_never_run_out:
            field = field._replace(hint="no limit")
        elif name == "n_agents" and has_network:
            field = field._replace(text="", disabled=True)
        choices = [] if name == "groups" else self._choices(name)
        return field._replace(kind="select", choices=["", *choices]) if choices else field

    def _fields_for(self, name: str, value: Value, run: Watched | None) -> Iterator[Field]:
        plan = run and run.model.plan
        if not self.offers(name) or (plan and name in plan.idle and name not in value):
            return
        if name in LABELS:
            yield self._field(name, value, run)
        elif name == "rule_options" and plan:
            for option, number in (plan.settings.rule_options or {}).items():
                key = OPTION + option
                yield Field(key, option, "text", value.get(key, ""), _as_text(float(number)))
        elif name == "graph":
            yield file_field("file", _FILE, value, run.summary if run else "")
            yield from (self._field(detail, value, run) for detail in _OF_A_FILE)

    def _preset(self, value: Value) -> Field:
        unseeded = {name: entry for name, entry in value.items() if name != "rng"}
        name = next((n for n, one in PRESETS.items() if _texts(one.settings) == unseeded), "")
        story = PRESETS[name].story if name else ""
        hint = "your own settings"
        return Field("preset", "Preset", "select", name, hint, list(PRESETS), story, wide=True)

    def fields(self, value: Value, run: Watched | None) -> list[Field]:
        fields = [self._preset(value)] if all(map(self.offers, LABELS)) else []
        for place, (title, names) in enumerate(GROUPS.items()):
            listed_here = (*names, "rng") if place == 0 else names
            if own := [one for name in listed_here for one in self._fields_for(name, value, run)]:
                fields += [Field(title, title, "heading"), *own][place == 0 :]
        return fields
