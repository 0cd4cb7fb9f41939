"""Meetings of more than two: a speaker with some of its neighbours, or groups from a list."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess, at, prefix
from lexicon_abm._utils.arrays import Bools, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Saved, is_new
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.contexts import draw_context
from lexicon_abm.game.episode import (
    AfterEpisode,
    Meet,
    check_pair,
    count_episode,
    guess_of,
    hear,
    learn,
    say,
)
from lexicon_abm.game.rows import count, needs_no_search
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.schedulers import Contacts, free_partner, n_partners, partner_at
from lexicon_abm.game.state import FURTHER_HEARERS, NONE, Game
from lexicon_abm.game.stream import below

if TYPE_CHECKING:
    from lexicon_abm.networks.network import Network
    from lexicon_abm.simulation.plan import Plan
    from lexicon_abm.simulation.run_state import RunState

_WHO, _HEARD, _GUESS, _LACKS = range(4)  # the cells of a hearer
_FOR_PAIRS = ("contacts", "relinking", "swapping")


@dataclass(frozen=True, kw_only=True)
class MeetingSettings(Section):
    _title = "Meetings"

    group_size: int = setting(
        2, int, "The number of agents in an episode: a speaker and its hearers.", low=2, high=1e6
    )
    meetings: Sequence[Sequence[Hashable]] | None = setting(
        None, object, "A list of the groups that meet, instead of a network.", fixed=True
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if draft["meetings"] is None:
            return
        from lexicon_abm.networks.meetings import as_table, graph_of

        others = ("graph", "topology", "scheduler", "edge_changes", "group_size", *_FOR_PAIRS)
        draft.refuse_together("meetings", others, "both say who meets whom")
        draft.idle |= {"scheduler", "relinking", "swapping", "group_size"}
        draft.drop("weighted", "on `meetings`", by=("meetings",))
        draft["meetings"] = table = as_table(draft["meetings"])
        draft.list_network("meetings", table["member"].nunique(), partial(graph_of, table))
        draft.features.append(ListedGroups)

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["group_size"] == 2:
            return
        draft.refuse_together("group_size", _FOR_PAIRS, "do not combine, since that is for pairs")
        draft.features.append(GroupsOfNeighbours)


class _Party(NamedTuple):
    """Working space. Nothing in it outlasts an episode."""

    hearers: Int64s  # hearer x cell
    is_present: Bools  # for each agent
    starts: Int64s  # where each listed group begins in `members`
    members: Int64s
    called: Int64s  # the one that the scheduler has just drawn, or NONE


@compilable
def _episode_of(game: Game, first: Episode, hearer: Int64s, n_lacking: int) -> Episode:
    return Episode(
        first.speaker,
        int(hearer[_WHO]),
        first.context,
        first.topic,
        first.word,
        int(hearer[_HEARD]),
        as_guess(int(hearer[_GUESS])),
        NONE,
        bool(n_lacking == hearer[_LACKS]),
    )


@compilable
def _address(
    game: Game,
    contacts: Contacts,
    turns: Turns,
    after: AfterEpisode,
    data: Any,
    speaker: int,
    n: int,
) -> Episode:
    """The speaker names a topic once, and all n hearers guess before anybody learns."""
    hearers, n_lacking, n_right = contacts.data.hearers, 0, 0
    topic = draw_context(game, turns.choose_topic(game, speaker))
    context, word = prefix(game.object_order, game.context_size), say(game, turns, speaker, topic)
    for place in range(n):
        hearer, heard = int(hearers[at(place), _WHO]), hear(game, word)
        guess = guess_of(game, turns, hearer, heard, context)
        lacks = guess != topic if needs_no_search(game) else count(game, hearer, topic, heard) == 0
        hearers[at(place), _HEARD], hearers[at(place), _GUESS] = heard, guess
        hearers[at(place), _LACKS] = lacks
        n_lacking, n_right = n_lacking + lacks, n_right + (guess == topic)
    shared = Episode(speaker, NONE, context, topic, word, word, NONE, NONE, True)
    for place in range(n):
        learn(game, turns, _episode_of(game, shared, hearers[at(place)], n_lacking))
    count_episode(game, n_right)
    game.counters[FURTHER_HEARERS] += n - 1
    for place in range(n):
        after(game, contacts, _episode_of(game, shared, hearers[at(place)], n_lacking), data)
    return _episode_of(game, shared, hearers[0], n_lacking)


@compilable
def _gather_neighbours(game: Game, contacts: Contacts, speaker: int, first: int) -> int:
    """List the hearers, and return how many they are."""
    links, hearers, is_present = contacts.outgoing, contacts.data.hearers, contacts.data.is_present
    hearers[0, _WHO], is_present[at(first)], found = first, True, 1
    known = n_partners(game, links, speaker)
    takes_all = known < len(hearers)
    for place in range(known if takes_all else len(hearers) - 1):
        if takes_all:
            other = partner_at(links, speaker, place)
        else:
            other = free_partner(game, links, speaker, is_present)
        if other != NONE and other != first:
            hearers[at(found), _WHO], is_present[at(other)] = other, True
            found += 1
    for place in range(found):
        is_present[at(hearers[at(place), _WHO])] = False
    return found


@compilable
def _call_a_group(game: Game, contacts: Contacts) -> tuple[int, int]:
    """A random member of a random group, and the next one in it."""
    party = contacts.data
    party.called[0] = group = below(game.stream, len(party.starts) - 1)
    start, size = int(party.starts[group]), int(party.starts[group + 1] - party.starts[group])
    place = below(game.stream, size)
    return int(party.members[start + place]), int(party.members[start + (place + 1) % size])


@compilable
def _gather_listed(game: Game, contacts: Contacts, speaker: int, first: int) -> int:
    """The called group, if both are in it. Two whom a user has brought together are alone."""
    party = contacts.data
    group, party.called[0], party.hearers[0, _WHO] = int(party.called[0]), NONE, first
    if group == NONE:
        return 1
    found = 1
    for place in range(party.starts[group], party.starts[group + 1]):
        if party.members[place] != speaker and party.members[place] != first:
            party.hearers[at(found), _WHO] = party.members[place]
            found += 1
    return found if found + 1 == party.starts[group + 1] - party.starts[group] else 1


def _meeting(gather: Callable[[Game, Contacts, int, int], int]) -> Meet:
    @compilable
    def meet_as_a_group(
        game: Game,
        contacts: Contacts,
        turns: Turns,
        after: AfterEpisode,
        data: Any,
        speaker: int,
        hearer: int,
    ) -> Episode:
        check_pair(game, speaker, hearer)
        n_hearers = gather(game, contacts, speaker, hearer)
        return _address(game, contacts, turns, after, data, speaker, n_hearers)

    return meet_as_a_group


meet_neighbours, meet_listed = _meeting(_gather_neighbours), _meeting(_gather_listed)


def _require_neighbours(plan: Plan, network: Network) -> None:
    """A `group_size` of all agents asks for all of the speaker's neighbours, however few."""
    size, links = plan.settings.group_size, network.outgoing
    if network.is_complete or size == network.n_agents:
        return
    degrees = np.sort((links.ends - links.starts)[links.members])
    if size > (largest := 1 + degrees[len(degrees) // 2]):
        raise LexiconError(
            f"Most speakers have too few neighbours for a `group_size` of {size:,}: lower it to "
            f"{largest:,}, or choose a denser network. For a speaker who addresses all its "
            f"neighbours, set it to the number of agents, {network.n_agents:,}."
        )


class GroupsOfNeighbours(Feature):
    reports = ("group_size_played",)

    def __init__(self, run: RunState, saved: Saved | None) -> None:
        size = run.plan.settings.group_size
        if is_new(saved, "group_size") and size > run.game.n_agents:
            raise LexiconError(f"A `group_size` of {size:,} needs as many: raise `n_agents`.")
        if saved is None:  # on one network, so that all seeds are played or none
            run.plan.cached(
                "group_size", lambda: _require_neighbours(run.plan, run.plan.network(0))
            )
        elif is_new(saved, "group_size"):
            _require_neighbours(run.plan, run.network)
        self.hearers = self.words_at_once = size - 1
        self.work = self.hearers - 1

    def hooks(self, run: RunState) -> Hooks:
        hearers, none = np.zeros((self.hearers, 4), np.int64), np.zeros(0, np.int64)
        party = _Party(hearers, np.zeros(run.game.n_agents, bool), none, none, none)
        return Hooks(meet=meet_neighbours, contact_data=party)


class ListedGroups(Feature):
    reports = ("group_size_played",)

    def __init__(self, run: RunState, saved: Saved | None) -> None:
        from lexicon_abm.networks.meetings import members_of

        starts, members = run.plan.cached(
            "meetings", lambda: members_of(run.plan.settings.meetings)
        )
        self.hearers = self.words_at_once = int(np.diff(starts).max()) - 1
        self.work = len(members) / (len(starts) - 1) - 2
        hearers = np.zeros((self.hearers + 2, 4), np.int64)  # for two outsiders, too
        self._party = _Party(hearers, np.zeros(0, bool), starts, members, np.full(1, NONE))

    def hooks(self, run: RunState) -> Hooks:
        return Hooks(scheduler=_call_a_group, meet=meet_listed, contact_data=self._party)
