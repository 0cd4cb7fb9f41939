"""From settings as users give them to a plan, with every choice made."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from lexicon_abm._jit.compiling import is_switched_off
from lexicon_abm._jit.user_code import is_all_ours
from lexicon_abm._utils.errors import LexiconError, UnusedSettingWarning
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Slot
from lexicon_abm.game.engine import is_users, rule_on_engine
from lexicon_abm.game.mixing import Kind
from lexicon_abm.game.rule import Rule
from lexicon_abm.game.structure import Labels
from lexicon_abm.networks import TOPOLOGIES
from lexicon_abm.networks.network import check_graph
from lexicon_abm.simulation.endings import resolve_ending, with_observable_ending
from lexicon_abm.simulation.kinds import OF_A_KIND, check_they_can_talk, resolve_kinds
from lexicon_abm.simulation.plan import SHAPE_SETTINGS, Plan
from lexicon_abm.simulation.settings import DEFAULTS, SECTIONS, USUAL, Settings

_SIZES = ("n_agents", "n_objects", "n_words", "context_size", "resolution")
_SLOTS = {"topology": Slot.NETWORK, "graph": Slot.NETWORK, "scheduler": Slot.SCHEDULER}


def report_unused(plan: Plan, among: Collection[str] | None = None) -> None:
    """A setting with no effect is a mistake, unless the user chose the value that makes it idle.

    That happens in a grid over topologies or rules, where a warning is enough.
    """
    given = plan.given.as_chosen()
    for name, (why, by) in plan.unused.items():
        if among is not None and name.partition(".")[0] not in among:
            continue
        if not given.keys() & by:
            raise LexiconError(f"{why}: set `{by[0]}`, or leave it out.")
        warnings.warn(f"{why}.", UnusedSettingWarning, stacklevel=3)


def _require_enough_agents(plan: Plan) -> None:
    for rule, settings in plan.kinds:
        if plan.n_agents < rule.fewest_agents and (settings["rule_options"] or {}) == rule.options:
            raise LexiconError(
                f"The rule {rule.name} loses its lexicon among fewer than {rule.fewest_agents} "
                f"agents with its usual options: raise `n_agents`, or change one of `rule_options` "
                f"({', '.join(rule.options)})."
            )


def resolve(settings: Settings, *, lenient: bool = False) -> Plan:
    """Check the settings against each other, and make the choices that they leave open.

    `lenient` lets pass what is idle or unwise, for settings that are stored or still being edited.
    """
    draft = Draft(settings.as_dict(), DEFAULTS)
    kinds = _resolve_engine(draft, _resolve_kinds(draft))
    for name, slot in _SLOTS.items():
        if draft[name] is not None:
            draft.claim(name, [slot])
    for section in SECTIONS:
        section._prepare(draft)
    check_they_can_talk(draft.rules, draft["n_words"])
    words_never_run_out = draft["n_words"] is None and all(map(_invents_without_end, draft.rules))
    _resolve_network(draft)
    _resolve_sizes(draft, draft.rules)
    for section in SECTIONS:
        section._resolve(draft)
    can_freeze, cap = resolve_ending(draft), draft["max_episodes"]
    if draft["engine"] == "python":  # the environment may have chosen it, but copies must keep it
        settings = Settings.of(settings.as_chosen() | {"engine": "python"})
    plan = Plan(
        settings,
        replace(settings, **draft),
        kinds,
        **{name: draft[name] for name in _SIZES},
        words_never_run_out=words_never_run_out,
        features=tuple(draft.features),
        labels=Labels(
            draft.named_objects or range(draft["n_objects"]),
            draft.named_words or range(draft["n_words"]),
        ),
        listed_network=draft.listed_network,
        last_episode=min(cap, draft.last_listed or cap),
        unused=draft.unused,
        idle=draft.idle,
        can_freeze=can_freeze,
    )
    if not lenient:
        report_unused(plan)
        _require_enough_agents(plan)
    require_memory(
        plan.n_bytes,
        f"{plan.n_agents:,} agents with {plan.n_objects:,} x {plan.n_words:,} matrices",
        f"lower `n_agents`, `{'features' if draft['features'] else 'n_objects'}` or "
        f"`{'length' if draft['length'] else 'n_words'}`"
        + (", or `degree`" if draft["degree"] else ""),
    )
    return with_observable_ending(plan, plan.tabulator)


def _invents_without_end(rule: Rule) -> bool:
    return rule.makes_up_words and "n_words" not in rule.defaults


def _resolve_kinds(draft: Draft) -> tuple[Kind, ...]:
    kinds, unused = resolve_kinds(draft)
    draft.unused |= unused
    draft.rules = [kind.rule for kind in kinds]
    if draft["kinds"] is None:
        draft |= kinds[0].settings
        draft.idle |= {name for name in OF_A_KIND if draft[name] is None}
    else:
        draft["kinds"] = {g: kind.settings for g, kind in zip(draft["kinds"], kinds, strict=True)}
        draft |= dict.fromkeys(OF_A_KIND)
    if not any(kind.rule.freezes for kind in kinds):
        name = kinds[0].rule.name
        draft.drop(
            "relearning",
            f"on the rule {name}, under which zero does not absorb",
            by=("rule", "kinds"),
        )
    if draft["relearning"]:
        draft.keeps_changing.append("relearning")
    return tuple(kinds)


def _resolve_engine(draft: Draft, kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
    """Choose `engine`, and put the rules' functions on it."""
    others = filter(callable, (draft["scheduler"], draft["topic"]))
    if not any(map(is_users, draft.rules)) and all(map(is_all_ours, others)):
        by = ("rule", "kinds", "scheduler", "topic")
        draft.drop("engine", "without a rule, scheduler or topic of your own", by)
        return kinds
    draft.default(engine="python" if is_switched_off() else "compiled")
    draft.rules = [rule_on_engine(rule, draft["engine"]) for rule in draft.rules]
    return tuple(kind._replace(rule=rule) for kind, rule in zip(kinds, draft.rules, strict=True))


def _resolve_network(draft: Draft) -> None:
    graph, used = draft["graph"], {}
    if draft.listed_network:
        source = draft.listed_network[0]
        for name in SHAPE_SETTINGS:
            draft.drop(name, f"on `{source}`", by=(source,))
        return
    if graph is None:
        draft.drop("weighted", "without a `graph`", by=("graph", "topology"))
        draft.default(topology="complete", n_agents=USUAL["n_agents"])
        used = TOPOLOGIES[draft["topology"]].__kwdefaults__ or {}
    else:
        check_graph(graph)
        if draft["n_agents"] not in (None, len(graph)):
            raise LexiconError(
                f"`n_agents` is {draft['n_agents']} but `graph` has {len(graph)} nodes: leave "
                "`n_agents` out."
            )
        draft["n_agents"] = len(graph)
    draft.default(**used)
    for name in SHAPE_SETTINGS:
        if name not in used:
            draft.drop(
                name,
                f"on the network {draft['topology'] or 'in `graph`'}",
                by=("topology", "graph"),
            )
    draft.default(scheduler="round-robin" if draft["n_agents"] == 2 else "random-speaker")
    if not (isinstance(draft["scheduler"], str) or callable(draft["scheduler"])):
        raise LexiconError("`scheduler` must be a scheduler's name or a function.")


def _default_of(rule: Rule, name: str, draft: Draft) -> Any:
    usual = dict(USUAL)
    if name in ("n_words", "context_size"):
        usual["context_size"] = min(USUAL["context_size"], draft["n_objects"])
        if rule.makes_up_words:
            usual["n_words"] = min(draft["n_agents"] * draft["n_objects"], 10**6)
    default = rule.defaults.get(name, usual[name])
    return draft["n_objects"] if default == "n_objects" else default


def _resolve_sizes(draft: Draft, rules: list[Rule]) -> None:
    draft.default(**{n: v for n, v in rules[0].defaults.items() if n not in (*_SIZES, "until")})
    for name in _SIZES[1:]:
        heeding = [rule for rule in rules if name not in rule.ignores]
        defaults = {_default_of(rule, name, draft): rule.name for rule in heeding or rules}
        if not heeding:
            draft.idle.add(name)
        if not heeding and draft[name] != max(defaults):
            draft.drop(name, f"on the rule {rules[0].name}", by=("rule", "kinds"))
        elif draft[name] is None and len(defaults) > 1:
            each = " and ".join(f"{value:,} under {rule}" for value, rule in defaults.items())
            raise LexiconError(f"The `kinds` must share `{name}`, by default {each}: set it.")
        draft.default(**{name: max(defaults)})
    if draft["noise"] and draft["n_words"] < 2:
        raise LexiconError("`noise` turns a word into another: raise `n_words` to 2 or more.")
    if draft["context_size"] > draft["n_objects"]:
        raise LexiconError(
            f"`context_size` ({draft['context_size']}) cannot exceed `n_objects` "
            f"({draft['n_objects']}): lower `context_size` or raise `n_objects`."
        )
