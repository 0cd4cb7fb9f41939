"""From a plan to an empty game, and to the functions that play it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from lexicon_abm._jit.compiling import Engine
from lexicon_abm.features.feature import Hooks
from lexicon_abm.game import SCHEDULERS, state
from lexicon_abm.game.engine import on_engine
from lexicon_abm.game.episode import AfterEpisode, Event, Meet, meet_as_a_pair
from lexicon_abm.game.loop import no_event, nothing_after, then_after, then_event
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.rule_state import allocate_state, named_tuple
from lexicon_abm.game.schedulers import Contacts, Scheduler, alternate, built_in
from lexicon_abm.game.state import Config, Game
from lexicon_abm.rules.settling import SETTLING
from lexicon_abm.simulation.plan import Plan

if TYPE_CHECKING:
    from lexicon_abm.simulation.run_state import RunState

_NO_WEIGHTS = np.zeros(0)
_PLACES = {name: place for place, name in enumerate(SCHEDULERS)}


class LoopParts(NamedTuple):
    """What plays a run, compiled or not."""

    turns: Turns
    contacts: Contacts
    births: Event
    scheduler: Scheduler
    meet: Meet
    after: AfterEpisode
    event: Event
    data: Any


def _constants(plan: Plan) -> dict[str, Any]:
    settings, rules = plan.settings, plan.rules
    options = np.zeros((len(rules), max(len(rule.options) for rule in rules)))
    for row, kind in zip(options, plan.kinds, strict=True):
        row[: len(kind.options)] = list(kind.options.values())
    return {
        "context_size": plan.context_size,
        "resolution": plan.resolution,
        "options": named_tuple(plan.kinds[0].options),
        "structure": named_tuple(plan.structure),
        "options_by_kind": options,
        "checked": True,
        "max_count": plan.max_count,
        "config": Config(
            words_run_out=not plan.words_never_run_out,
            words_are_strings=settings.symbols is not None,
            starts_empty=any(rule.starts_empty for rule in rules),
            shuffles_context=plan.context_size < plan.n_objects
            or not all(rule.interpret.takes_any_order for rule in rules),
            relearning=settings.relearning,
            noise=settings.noise,
            object_shares=_NO_WEIGHTS,
            anyone_stops_learning=False,
            stops_when_frozen=False,
            stops_at_consensus=False,
            is_setting_up=False,
        ),
    }


def empty_game(plan: Plan, n_agents: int) -> Game:
    owners = any(rule.speak.tracks_owners for rule in plan.rules) and not plan.is_sparse
    sizes = n_agents, plan.n_objects, plan.n_words
    return Game(
        **state.allocate(*sizes, sparse=plan.is_sparse, owners=owners),
        **plan.cached("constants", lambda: _constants(plan)),
        state=allocate_state(n_agents, plan.layout),
    )


def _scheduler_of(run: RunState) -> Scheduler:
    plan, chosen = run.plan, run.plan.settings.scheduler
    is_pair = run.game.n_agents == len(run.network.outgoing.members) == 2
    if chosen == "round-robin" and is_pair and plan.n_objects > 1 and not plan.is_sparse:
        return alternate
    return chosen if callable(chosen) else built_in


def wire(run: RunState) -> LoopParts:
    """Put the plan's functions together with those of the run's features."""
    plan, wirings = run.plan, [part.hooks(run) for part in run.features]
    if plan.settings.until == "settled":
        wirings.append(Hooks(event=SETTLING[plan.rules[0].turns]))
    turns, scheduler, contact_data = plan.turns, _scheduler_of(run), 0
    meet: Meet = meet_as_a_pair
    after: AfterEpisode = nothing_after
    births: Event = no_event
    event: Event = no_event
    data: dict[str, Any] = {}
    for own in wirings:
        if own.choose_topic:
            turns = turns._replace(choose_topic=own.choose_topic)
        scheduler, meet = own.scheduler or scheduler, own.meet or meet
        if own.contact_data is not None:
            contact_data = own.contact_data
        if own.births:
            births = then_event(births, own.births, len(data))
        if own.after:
            after = then_after(after, own.after, len(data))
        if own.event:
            event = then_event(event, own.event, len(data))
        if own.births or own.after or own.event:
            data[f"hook{len(data)}"] = own.data
    if engine := cast("Engine | None", plan.settings.engine):
        scheduler = on_engine(scheduler, engine)
        turns = turns._replace(choose_topic=on_engine(turns.choose_topic, engine))
    named = _PLACES[plan.settings.scheduler] if isinstance(plan.settings.scheduler, str) else 0
    contacts = Contacts(run.network.outgoing, run.network.incoming, named, contact_data)
    return LoopParts(turns, contacts, births, scheduler, meet, after, event, named_tuple(data))
