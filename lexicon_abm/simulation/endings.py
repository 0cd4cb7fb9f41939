"""How a run ends. An ending that cannot be detected reliably is replaced, or refused if given."""

from dataclasses import replace
from typing import Any

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.draft import Draft
from lexicon_abm.measures.tabulator import Tabulator
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.settling import SETTLING


def resolve_ending(draft: Draft) -> bool:
    """Choose `until`, and return whether the run can freeze."""
    until, rules = draft["until"], draft.rules
    if not (until is None or isinstance(until, str) or callable(until)):
        raise LexiconError("`until` must be an ending's name or a function of the snapshot.")
    causes = [f"the rule {rule.name}" for rule in rules if not rule.freezes]
    causes += [f"`{name}`" for name in draft.keeps_changing]
    for rule in rules:
        draft.default(until=rule.defaults.get("until"))
    draft.default(until=draft.usual_ending if causes else "frozen")
    if draft["until"] in ("frozen", "settled") and causes:
        raise LexiconError(
            f"With {' and '.join(causes)} a game never freezes: set `until` to consensus or "
            "max-episodes."
        )
    if draft["until"] == "settled" and not _can_settle(draft):
        raise LexiconError(
            "`until` can be settled only for two agents who speak to each other under the paper's "
            "rules, unchanged and undisturbed: set `until` to frozen."
        )
    return not causes


def _can_settle(draft: Draft) -> bool:
    is_pair = draft["n_agents"] == 2 and isinstance(draft["scheduler"], str)
    is_directed = draft["graph"] is not None and draft["graph"].is_directed()
    features_allow = all(feature.allows_settling for feature in draft.features)
    is_disturbed = draft["noise"] or draft["kinds"] or not features_allow
    return is_pair and not (is_directed or is_disturbed) and draft.rules[0].turns in SETTLING


def _ending_at(plan: Plan, until: Any, **changes: Any) -> Plan:
    return replace(plan, settings=replace(plan.settings, until=until), **changes)


def with_observable_ending(plan: Plan, tabulator: Tabulator) -> Plan:
    """Consensus can be detected only from declared chances. By default the cap takes its place."""
    if plan.is_consensus_unseen:  # the agents whose chances were unknown may have gone
        plan = _ending_at(plan, "consensus", lacks_ending="", is_consensus_unseen=False)
    if plan.settings.until != "consensus" or not tabulator.unknown_speech:
        return plan
    why = f"No consensus can be seen, since {tabulator.unknown_speech}"
    if plan.given.until is not None:
        raise LexiconError(f"{why} Or set `until` to max-episodes.")
    return _ending_at(plan, "max-episodes", lacks_ending=why, is_consensus_unseen=True)


def with_assigned_counts(plan: Plan, *, revives: bool) -> Plan:
    """Rows that an agent's own learning assigns are not frozen by having one live word.

    A user who asks for that ending is believed, until a word is seen to come back to life.
    """
    if not plan.can_freeze or (plan.given.until == "frozen" and not revives):
        return plan
    if plan.given.until == "frozen":
        raise LexiconError(
            "An agent has revived a word by assigning `counts`, so the game never freezes: set "
            "`until` to consensus or max-episodes."
        )
    until = "consensus" if plan.settings.until == "frozen" else plan.settings.until
    return _ending_at(plan, until, can_freeze=False, may_revive=True)


def frozen_before_any_learning(plan: Plan) -> Plan:
    """The rows start frozen, and it is not yet known whether a user's methods can revive words."""
    if plan.given.until == "frozen" or not plan.can_freeze:
        return plan
    if plan.settings.until != "frozen":
        return replace(plan, can_freeze=False, may_revive=True)
    why = "The rows start frozen, but the agents' own learning may revive words."
    return _ending_at(plan, "consensus", can_freeze=False, may_revive=True, lacks_ending=why)


def require_an_ending(plan: Plan) -> None:
    """Before playing a run to its end, which could otherwise take hours and mean nothing."""
    endless = [rule.name for rule in plan.rules if rule.needs_max_episodes]
    if not (endless or plan.lacks_ending) or plan.is_given("max_episodes"):
        return
    if plan.lacks_ending:
        raise LexiconError(
            f"{plan.lacks_ending} Or say when to stop, by `until` or `max_episodes`."
        )
    is_cut_short = callable(plan.settings.until) or plan.last_episode < plan.settings.max_episodes
    if not is_cut_short:
        raise LexiconError(f"A run of the rule {endless[0]} has no end: give `max_episodes`.")
