"""From the settings to the kinds of agent, and whether those can play together."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from lexicon_abm._utils.errors import LexiconError, inside, require_known, unknown
from lexicon_abm.features.draft import Unused
from lexicon_abm.game import HEARERS, SPEAKERS
from lexicon_abm.game.by_counts import any_object, known_object, strongest_object, strongest_word
from lexicon_abm.game.declared_state import Layout
from lexicon_abm.game.mixing import Kind
from lexicon_abm.game.rule import Rule
from lexicon_abm.rules import RULES
from lexicon_abm.simulation.settings import DECLARATIONS, without_brackets

OF_A_KIND = ("rule", "speaker", "hearer", "rule_options")
_DEPENDS_ON = ("rule", "kinds")


def _as_rule(rule: Any) -> Rule:
    if inspect.isfunction(rule):
        name = rule.__name__
        raise LexiconError(
            f"`rule` is a function: give it a turn, as Rule(name={name!r}, learn_as_hearer={name})."
        )
    if not isinstance(rule, Rule | str):
        raise LexiconError(f"`rule` must be a rule's name or a Rule, not {rule!r}.")
    return RULES[rule] if isinstance(rule, str) else rule


def _kind(given: Mapping[str, Any]) -> Kind:
    rule, speaker, hearer = _as_rule(given["rule"]), None, None
    if rule.keeps_counts and rule.speak == strongest_word and not rule.makes_up_words:
        rule = SPEAKERS[speaker := given["speaker"] or "strongest"](rule)
    if rule.keeps_counts and rule.interpret in (strongest_object, known_object):
        rule = HEARERS[hearer := given["hearer"] or "strongest"](rule)
    if not rule.keeps_counts and rule.interpret == strongest_object:
        rule = replace(rule, interpret=any_object)
    values = given["rule_options"] or {}
    if not isinstance(values, Mapping):
        raise LexiconError(f"`rule_options` must map names to values, not be {values!r}.")
    options = {
        name: rule.option(name).stored(name, values.get(name, default))
        for name, default in rule.options.items()
    }
    chosen = (given["rule"], speaker, hearer, options or None)
    return Kind(rule, dict(zip(OF_A_KIND, chosen, strict=True)))


def _unused(given: Mapping[str, Any], kinds: Sequence[Kind]) -> dict[str, Unused]:
    """For each of these settings that means nothing to any of the kinds, a sentence on why."""
    rules = " and ".join(dict.fromkeys(f"the rule {kind.rule.name}" for kind in kinds))
    unused = {
        name: Unused(f"`{name}` has no effect on {rules}, which has its own", _DEPENDS_ON)
        for name in ("speaker", "hearer")
        if given.get(name) and kinds and not any(kind.settings[name] for kind in kinds)
    }
    known = [name for kind in kinds for name in kind.options]
    for name in given.get("rule_options") or ():
        if name not in known and get_close_matches(str(name).lower(), known):
            raise unknown(f"option of {rules}", name, known)
        if name not in known:  # it may be that of another rule in the same study
            has = f", whose options are {', '.join(known)}" if known else ""
            unused["rule_options"] = Unused(
                f"`rule_options` {name} has no effect on {rules}{has}", _DEPENDS_ON
            )
    return unused


def _own_settings(group: object, entry: Any) -> dict[str, Any]:
    own = without_brackets(entry if isinstance(entry, Mapping) else {"rule": entry})
    require_known(f"setting of the group {group!r} in `kinds`", own, OF_A_KIND)
    if not isinstance(own.get("rule_options") or {}, Mapping):
        raise LexiconError(f"`rule_options` of the group {group!r} must map names to values.")
    return {name: DECLARATIONS[name].check(name, v) for name, v in own.items() if v is not None}


def resolve_kinds(chosen: Mapping[str, Any]) -> tuple[list[Kind], dict[str, Unused]]:
    """The one kind, or one for each group in `kinds`; and sentences on what has no effect."""
    common = {name: chosen[name] for name in OF_A_KIND}
    if chosen["kinds"] is None:
        return [kind := _kind(common)], _unused(common, [kind])
    if not (isinstance(chosen["kinds"], Mapping) and chosen["kinds"]):
        raise LexiconError('`kinds` maps groups to their settings: {"a": {"rule": "supervised"}}.')
    _kind(common)
    entries, kinds, unused = [], [], dict[str, Unused]()
    for group, entry in chosen["kinds"].items():
        with inside("kinds", f", for the group {group!r}"):
            entries.append(own := _own_settings(group, entry))
            options = {**(common["rule_options"] or {}), **own.get("rule_options", {})}
            kinds.append(_kind(common | own | {"rule_options": options}))
            unused |= {f"kinds.{name}": why for name, why in _unused(own, kinds[-1:]).items()}
    unused |= _unused(common, kinds)
    for name in ("rule", "speaker", "hearer"):
        if common[name] not in (None, "unsupervised") and all(name in own for own in entries):
            unused[name] = Unused(
                f"`{name}` has no effect, since each of `kinds` has its own", _DEPENDS_ON
            )
    return kinds, unused


def check_they_can_talk(rules: Sequence[Rule], n_words: int | None) -> None:
    inventors = [rule.name for rule in rules if rule.makes_up_words]
    if not inventors:
        return
    for rule in rules:
        if not rule.keeps_counts:
            raise LexiconError(
                f"The `kinds` cannot talk: {inventors[0]} takes a word to be known if the hearer "
                f"has a count for it, and {rule.name} keeps none."
            )
        if not rule.makes_up_words and n_words is None:
            raise LexiconError(
                f"The `kinds` cannot talk: {inventors[0]} invents words without end, and "
                f"{rule.name} has a place for only so many. Set `n_words`."
            )


def layout_of(kind: Kind, sizes: Mapping[str, int]) -> Layout:
    named = {**kind.options, **sizes}
    return {name: (state.lengths(named), state.kind) for name, state in kind.rule.state.items()}


def what_agents_keep(kind: Kind, sizes: Mapping[str, int]) -> tuple[Any, ...]:
    """What its rows and state look like. An agent can change to a kind that has the same."""
    return kind.rule.starts_empty, kind.rule.makes_up_words, layout_of(kind, sizes)


def common_layout(kinds: Sequence[Kind], sizes: Mapping[str, int]) -> Layout:
    """Every kind's arrays. Like-named ones are one array, as long as the longest."""
    layout: Layout = {}
    for kind in kinds:
        for name, (shape, number) in layout_of(kind, sizes).items():
            known, known_number = layout.setdefault(name, (shape, number))
            if (len(known), known_number) != (len(shape), number):
                raise LexiconError(f"Two `kinds` declare different states as {name}: rename one.")
            layout[name] = tuple(map(max, known, shape)), number
    return layout
