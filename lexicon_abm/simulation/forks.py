"""A fork: a run that goes on from the state of another, perhaps under other settings."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.feature import Saved
from lexicon_abm.features.minorities import WHO_IS_COMMITTED
from lexicon_abm.features.structure import STRUCTURE
from lexicon_abm.simulation.kinds import what_agents_keep
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import report_unused, resolve
from lexicon_abm.simulation.run import Simulation
from lexicon_abm.simulation.settings import DECLARATIONS, Settings, without_brackets


def _what_agents_keep(plan: Plan) -> dict[str, Any]:
    """For each kind, by its group."""
    return {
        str(group): what_agents_keep(kind, plan.lengths)
        for group, kind in zip(plan.settings.kinds or [""], plan.kinds, strict=True)
    }


def _spelled(rule: Any) -> Any:
    return None if rule is None else DECLARATIONS["rule"].check("rule", rule)


def _with_other_options(old: Mapping[str, Any], new: Any) -> Any:
    """Settings that name some of a rule's options leave the rest as they were."""
    if not (isinstance(new, Mapping) and isinstance(new.get("rule_options"), Mapping)):
        return new
    if new.get("rule") is not None and _spelled(new["rule"]) != _spelled(old.get("rule")):
        return new
    return {**new, "rule_options": {**(old.get("rule_options") or {}), **new["rule_options"]}}


def _with_other_kinds(old: Mapping[Any, Any] | None, new: Any) -> Any:
    """Likewise for some of the groups. An entry that names no rule changes what it names."""
    before = {str(group): entry for group, entry in (old or {}).items()}
    if not (old and isinstance(new, Mapping) and new and before.keys() >= {*map(str, new)}):
        return new
    after = dict(before)
    for group, entry in new.items():
        was = before[str(group)]
        was = without_brackets(was if isinstance(was, Mapping) else {"rule": was})
        entry = without_brackets(entry if isinstance(entry, Mapping) else {"rule": entry})
        is_partial = isinstance(entry, Mapping) and entry and "rule" not in entry
        after[str(group)] = _with_other_options(was, {**was, **entry} if is_partial else entry)
    return dict(zip(old, after.values(), strict=True))


def _changed_plan(old: Plan, changes: Mapping[str, Any]) -> Plan:
    for name, declaration in DECLARATIONS.items():
        if declaration.fixed and name in changes:
            raise LexiconError(f"A fork keeps its agents and network, so `{name}` cannot change.")
    kept = old.given.as_chosen() | old.sizes
    is_listed = old.settings.contexts or changes.get("contexts") is not None
    kept |= {"context_size": None if is_listed else old.context_size, "resolution": old.resolution}
    kept |= {name: getattr(old.settings, name) for name in STRUCTURE}
    changes = _with_other_options(old.given.as_dict(), changes)
    if "kinds" in changes:
        changes = {**changes, "kinds": _with_other_kinds(old.given.kinds, changes["kinds"])}
        if not changes["kinds"]:  # the groups stay, though the kinds may have made them
            kept["groups"] = old.settings.groups
    plan = resolve(Settings.of(kept | dict(changes)), lenient=True)
    report_unused(plan, changes)
    if list(plan.labels.objects) != list(old.labels.objects):
        raise LexiconError(
            "A fork keeps its objects: index its tables by model.object_labels, in that order."
        )
    before, after = _what_agents_keep(old), _what_agents_keep(plan)
    each = [*before.values(), *after.values()]
    is_in_place = before == after and "groups" not in changes
    if plan.resolution != old.resolution or not (is_in_place or each.count(each[0]) == len(each)):
        raise LexiconError(f"The `rule` {plan.name} cannot go on from rows or state of {old.name}.")
    return plan


def stream_of(seed: int) -> int:
    """Where the stream of a run that is given another seed begins."""
    return derive_seed(seed, "fork", n_bytes=8)


def fork(run: Simulation, seed: int | None, changes: Mapping[str, Any]) -> Simulation:
    """The run's present state under changed settings, and with a new stream if a seed is given."""
    changes = without_brackets(changes)
    plan, values = _changed_plan(run.plan, changes) if changes else run.plan, run.save()
    if plan.settings.until == "settled" and (run.game.n_agents > 2 or run.roster.committed.any()):
        raise LexiconError(
            "`until` can be settled only for two agents who learn: set it to frozen."
        )
    if changes.keys() - {"max_episodes"}:
        values |= dict.fromkeys(("settled", "condition_met", "next_interlude"), np.array(0))
    if not plan.settings.turnover:
        values["begun"] = np.array(0)
    if "scheduler" in changes and plan.settings.scheduler != run.plan.settings.scheduler:
        values["turn"] = np.array(0)
    if "groups" in changes:
        del values["groups"]
    if changes.keys() & WHO_IS_COMMITTED:
        del values["committed"]
    if seed is not None:
        values["stream"] = np.array([stream_of(seed)], np.uint64)
    saved = Saved(run.network.for_a_fork(), run.episodes, values, run, frozenset(changes))
    return Simulation(plan, run.seed if seed is None else seed, saved)
