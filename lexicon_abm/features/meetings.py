"""Meetings of more than two: a speaker with some of its neighbours, or groups from a list."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import as_guess, at
from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Saved, Slot, is_new
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.contexts import draw_context, drawn_context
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
from lexicon_abm.game.links import free_partner, n_partners, partner_at
from lexicon_abm.game.meanings import utility
from lexicon_abm.game.rows import count, needs_no_search
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.situation import clear_situation, set_context, set_partners
from lexicon_abm.game.state import FURTHER_HEARERS, HEARER_PLACE, NONE, Game
from lexicon_abm.game.stream import below

if TYPE_CHECKING:
    from lexicon_abm.networks.network import Network

# During an episode, each hearer has a row of these cells. The last is 1 if it lacks the word.
_WHO, _HEARD, _GUESS, _LACKS = range(4)


@dataclass(frozen=True, kw_only=True)
class MeetingSettings(Section):
    _title = "Meetings"

    group_size: int = setting(
        2,
        int,
        "Group size",
        "The number of agents in an episode: a speaker and its hearers.",
        low=2,
        high=1e6,
    )
    meetings: Sequence[Sequence[Hashable]] | None = setting(
        None,
        object,
        "Meetings",
        "A list of meetings, each with those who attend, instead of a network.",
        fixed=True,
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if draft["meetings"] is None:
            return
        from lexicon_abm.networks.meetings import as_table, graph_of

        draft.turn_on(ListedGroups, "meetings")
        draft.idle |= {"scheduler", "relinking", "swapping", "group_size"}
        draft.drop("weighted", "on `meetings`", by=("meetings",))
        draft["meetings"] = table = as_table(draft["meetings"])
        draft.list_network("meetings", table["member"].nunique(), partial(graph_of, table))

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["group_size"] > 2:
            draft.turn_on(GroupsOfNeighbours, "group_size")


@compilable
def _episode_of(game: Game, first: Episode, hearer: Int64s, n_lacking: int) -> Episode:
    """The episode as one hearer had it."""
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
        utility(game, first.topic, int(hearer[_GUESS])),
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
    hearers, n_lacking, n_right = contacts.meeting_data.hearers, 0, 0
    topic = draw_context(game, turns.choose_topic(game, speaker))
    context = drawn_context(game)
    set_context(game, context)
    set_partners(game, speaker, int(hearers[0, _WHO]))
    word = say(game, turns, speaker, topic)
    for place in range(n):
        hearer, heard = int(hearers[at(place), _WHO]), hear(game, word)
        set_partners(game, speaker, hearer)
        guess = guess_of(game, turns, hearer, heard, context)
        lacks = guess != topic if needs_no_search(game) else count(game, hearer, topic, heard) == 0
        hearers[at(place), _HEARD], hearers[at(place), _GUESS] = heard, guess
        hearers[at(place), _LACKS] = lacks
        n_lacking, n_right = n_lacking + lacks, n_right + (guess == topic)
    shared = Episode(speaker, NONE, context, topic, word, word, NONE, NONE, True, 0.0)
    for place in range(n):
        set_partners(game, speaker, int(hearers[at(place), _WHO]))
        learn(game, turns, _episode_of(game, shared, hearers[at(place)], n_lacking))
    clear_situation(game)
    count_episode(game, n_right)
    game.counters[FURTHER_HEARERS] += n - 1
    for place in range(n):
        game.counters[HEARER_PLACE] = place
        after(game, contacts, _episode_of(game, shared, hearers[at(place)], n_lacking), data)
    game.counters[HEARER_PLACE] = 0
    return _episode_of(game, shared, hearers[0], n_lacking)


@compilable
def _gather_neighbours(game: Game, contacts: Contacts, speaker: int, first: int) -> int:
    """List the hearers, and return how many they are."""
    links, own = contacts.outgoing, contacts.meeting_data
    hearers, is_present = own.hearers, own.is_present
    hearers[0, _WHO], is_present[at(first)], found = first, True, 1
    n_known = n_partners(game, links, speaker)
    takes_all = n_known < len(hearers)
    for place in range(n_known if takes_all else len(hearers) - 1):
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
def _draw_listed(game: Game, contacts: Contacts) -> tuple[int, int]:
    """The scheduler: a random member of a random meeting, and the next one in it."""
    own = contacts.scheduler_data
    own.drawn[0] = meeting = below(game.stream, len(own.starts) - 1)
    start, size = int(own.starts[meeting]), int(own.starts[meeting + 1] - own.starts[meeting])
    place = below(game.stream, size)
    return int(own.members[start + place]), int(own.members[start + (place + 1) % size])


@compilable
def _gather_listed(game: Game, contacts: Contacts, speaker: int, first: int) -> int:
    """The drawn meeting, if both are in it. Two whom a user has brought together are alone."""
    own = contacts.meeting_data
    meeting, own.drawn[0] = int(own.drawn[0]), NONE
    own.hearers[0, _WHO], found = first, 1
    if meeting == NONE:
        return 1
    for place in range(own.starts[meeting], own.starts[meeting + 1]):
        if own.members[place] != speaker and own.members[place] != first:
            own.hearers[at(found), _WHO] = own.members[place]
            found += 1
    return found if found + 1 == own.starts[meeting + 1] - own.starts[meeting] else 1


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


def _require_neighbours(size: int, network: Network) -> None:
    """A `group_size` of all agents asks for all of the speaker's neighbours, however few."""
    links = network.outgoing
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
    name = "group_size"
    allows_freezing = True
    fills = (Slot.GROUP_SIZE, Slot.MEETING)
    reports = ("group_size_played",)

    def __init__(self, run: Run, saved: Saved | None) -> None:
        size, plan = run.settings.group_size, run.plan
        if is_new(saved, "group_size") and size > run.game.n_agents:
            raise LexiconError(f"A `group_size` of {size:,} needs as many: raise `n_agents`.")
        if saved is None:  # on one network, so that all seeds are played or none
            plan.cached("group_size", lambda: _require_neighbours(size, plan.network(0)))
        elif is_new(saved, "group_size"):
            _require_neighbours(size, run.network)
        self.most_hearers = self.words_at_once = size - 1
        self.extra_cost = self.most_hearers - 1

    def hooks(self, run: Run) -> Hooks:
        working_space = {
            "hearers": np.zeros((self.most_hearers, 4), np.int64),
            "is_present": np.zeros(run.game.n_agents, bool),
        }
        return Hooks(meet=meet_neighbours, data=working_space)


class ListedGroups(Feature):
    name = "meetings"
    allows_freezing = True
    fills = (Slot.SCHEDULER, Slot.NETWORK, Slot.EDGES, Slot.GROUP_SIZE, Slot.MEETING)
    reports = ("group_size_played",)

    def __init__(self, run: Run, saved: Saved | None) -> None:
        from lexicon_abm.networks.meetings import members_of

        starts, members = run.plan.cached("meetings", lambda: members_of(run.settings.meetings))
        self.most_hearers = self.words_at_once = int(np.diff(starts).max()) - 1
        self.extra_cost = len(members) / (len(starts) - 1) - 2
        self._data = {
            "members": members,
            "starts": starts,  # where each meeting begins in `members`
            "drawn": np.full(1, NONE),  # the one that the scheduler has just drawn
            "hearers": np.zeros((self.most_hearers + 2, 4), np.int64),  # for two outsiders, too
        }

    def hooks(self, run: Run) -> Hooks:
        return Hooks(scheduler=_draw_listed, meet=meet_listed, data=self._data)
