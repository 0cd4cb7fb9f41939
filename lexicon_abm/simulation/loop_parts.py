"""The functions that play a run: the rule's, the scheduler, and the features' hooks."""

from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from lexicon_abm._jit.compiling import Compiled, Engine
from lexicon_abm._jit.user_code import is_all_ours
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm.features.feature import Feature, Hooks, Slot
from lexicon_abm.game import SCHEDULERS
from lexicon_abm.game.engine import on_engine
from lexicon_abm.game.episode import AfterEpisode, Event, Meet, meet_as_a_pair
from lexicon_abm.game.loop import (
    ConsensusTest,
    chain_after_hooks,
    chain_events,
    consensus_by_speech,
    consensus_by_strongest_words,
    loop_for,
    no_event,
    nothing_after,
    special_cases_of,
)
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.schedulers import Contacts, Scheduler, alternate, built_in
from lexicon_abm.game.speech import new_distribution
from lexicon_abm.game.state import Game, static_flag
from lexicon_abm.measures.tabulator import Tabulator
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.settling import SETTLING

_NO_BUFFER = new_distribution(0)
_PLACES = {name: place for place, name in enumerate(SCHEDULERS)}
_SLOTS = {"scheduler": Slot.SCHEDULER, "meet": Slot.MEETING, "choose_topic": Slot.TOPIC}


class LoopParts(NamedTuple):
    """What `game/loop.py` is put together from. Episodes that are played in Python use the same."""

    turns: Turns
    contacts: Contacts
    births: Event
    scheduler: Scheduler
    meet: Meet
    after: AfterEpisode
    event: Event
    data: Any  # for each feature with a `births`, `after` or `event`, its state and data


def require_declared_slots(feature: Feature, hooks: Hooks) -> None:
    """Unless it lists the slot in `fills`, a feature could replace another's hook in silence."""
    for name, slot in _SLOTS.items():
        if getattr(hooks, name) and slot not in feature.fills:
            raise TypeError(f"{type(feature).__name__} gives a {name}: put {slot} in its `fills`.")


def _basic_scheduler(plan: Plan, network: Network) -> Scheduler:
    chosen = plan.settings.scheduler
    is_pair = network.n_agents == len(network.outgoing.members) == 2
    if chosen == "round-robin" and is_pair and plan.n_objects > 1 and not plan.is_sparse:
        return alternate
    return chosen if callable(chosen) else built_in


def loop_parts(plan: Plan, network: Network, of_features: Iterable[Hooks]) -> LoopParts:
    all_hooks = list(of_features)
    if plan.settings.until == "settled":
        all_hooks.append(Hooks(event=SETTLING[plan.rules[0].turns]))
    choose_topic, scheduler = plan.turns.choose_topic, _basic_scheduler(plan, network)
    meet: Meet = meet_as_a_pair
    after: AfterEpisode = nothing_after
    births: Event = no_event
    event: Event = no_event
    scheduler_data = meeting_data = ()
    data: dict[str, Any] = {}
    for hooks in all_hooks:
        own = named_tuple(hooks.data)
        choose_topic = hooks.choose_topic or choose_topic
        if hooks.scheduler:
            scheduler, scheduler_data = hooks.scheduler, own
        if hooks.meet:
            meet, meeting_data = hooks.meet, own
        if hooks.births:
            births = chain_events(births, hooks.births, len(data))
        if hooks.after:
            after = chain_after_hooks(after, hooks.after, len(data))
        if hooks.event:
            event = chain_events(event, hooks.event, len(data))
        if hooks.births or hooks.after or hooks.event:
            data[f"feature{len(data)}"] = own
    if engine := cast("Engine | None", plan.settings.engine):
        scheduler, choose_topic = on_engine(scheduler, engine), on_engine(choose_topic, engine)
    named = _PLACES[plan.settings.scheduler] if isinstance(plan.settings.scheduler, str) else 0
    contacts = Contacts(network.outgoing, network.incoming, named, scheduler_data, meeting_data)
    turns = plan.turns._replace(choose_topic=choose_topic)
    return LoopParts(turns, contacts, births, scheduler, meet, after, event, named_tuple(data))


class Loop(NamedTuple):
    """The loop of one run: `function(*arguments, last)` plays up to that episode.

    Attributes:
        users_code: The settings that hold a user's functions, in words. Empty if there are none.
    """

    function: Compiled
    arguments: tuple[Any, ...]
    users_code: str
    consensus_test: ConsensusTest


def _users_code(plan: Plan, parts: LoopParts) -> str:
    functions = {
        f"`rule` {plan.name}": parts.turns[:-1],
        "`topic`": [parts.turns.choose_topic],
        "`scheduler`": [parts.scheduler],
    }
    return " or the ".join(name for name, of in functions.items() if not all(map(is_all_ours, of)))


def loop_of(plan: Plan, game: Game, parts: LoopParts, tabulator: Tabulator) -> Loop:
    consensus_test: ConsensusTest = consensus_by_strongest_words
    buffer = _NO_BUFFER
    if game.config.stops_at_consensus and not tabulator.speech_is_strongest_word:
        consensus_test, buffer = (
            consensus_by_speech(tabulator.sure_production),
            new_distribution(game.n_words),
        )
    users_code = plan.cached("user's code", lambda: _users_code(plan, parts))
    game = game._replace(checked=static_flag(bool(users_code)))
    functions = (
        parts.births,
        parts.scheduler,
        parts.meet,
        parts.after,
        parts.event,
        consensus_test,
    )
    key = (*functions, *parts.turns, special_cases_of(game))
    function = plan.cached(key, lambda: loop_for(game, *functions, *parts.turns))
    return Loop(function, (game, parts.contacts, parts.data, buffer), users_code, consensus_test)
