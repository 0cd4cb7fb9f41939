"""Who speaks to whom. A scheduler is a function (game, contacts) -> (speaker, hearer)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm.game import SCHEDULERS
from lexicon_abm.game.links import Links, random_member, random_partner
from lexicon_abm.game.state import NONE, PLACE_IN_ROUND, Game
from lexicon_abm.game.stream import below, weighted


class Contacts(NamedTuple):
    """The network as the loop sees it, and the built-in scheduler's place in `SCHEDULERS`."""

    outgoing: Links
    incoming: Links
    scheduler: int
    scheduler_data: Any  # of the feature that supplies the scheduler, if one does
    meeting_data: Any  # likewise for the meeting


Scheduler = Callable[[Game, Contacts], tuple[int, int]]


@compilable
def _next_place(game: Game, links: Links) -> int:
    """The place in the round, which then moves on by one."""
    place = int(game.counters[PLACE_IN_ROUND])
    game.counters[PLACE_IN_ROUND] = place + 1 if place + 1 < len(links.members) else 0
    return place


@compilable
def next_shuffled(game: Game, links: Links) -> int:
    """The next speaker of a round in random order: one step of a Fisher-Yates shuffle."""
    place, n_speakers = _next_place(game, links), len(links.members)
    if place == 0:
        for member in range(n_speakers):
            game.round_order[member] = links.members[member]
    pick = place + below(game.stream, n_speakers - place)
    speaker = int(game.round_order[pick])
    game.round_order[pick] = game.round_order[place]
    return speaker


_ROUND_ROBIN = SCHEDULERS.index("round-robin")
_RANDOM_SPEAKER = SCHEDULERS.index("random-speaker")
_RANDOM_HEARER = SCHEDULERS.index("random-hearer")
_RANDOM_EDGE = SCHEDULERS.index("random-edge")


@compilable
def built_in(game: Game, contacts: Contacts) -> tuple[int, int]:
    """Our plain schedulers in one function, so that a rule is compiled once for them all."""
    links = contacts.outgoing
    if (contacts.scheduler == _RANDOM_SPEAKER) & (len(links.starts) == 0) & (game.n_agents > 2):
        speaker = below(game.stream, game.n_agents)  # as below, with nothing to look up
        other = below(game.stream, game.n_agents - 1)
        return speaker, other + int(other >= speaker)
    if contacts.scheduler == _ROUND_ROBIN:
        speaker = int(links.members[at(_next_place(game, links))])
    elif contacts.scheduler == _RANDOM_SPEAKER:
        speaker = random_member(game, links)
    elif contacts.scheduler == _RANDOM_HEARER:
        hearer = random_member(game, contacts.incoming)
        return random_partner(game, contacts.incoming, hearer), hearer
    elif contacts.scheduler == _RANDOM_EDGE:
        speaker = int(links.members[weighted(game.stream, links.strengths, 0, len(links.members))])
    else:
        speaker = next_shuffled(game, links)
    return speaker, random_partner(game, links, speaker)


@compilable
def alternate(game: Game, contacts: Contacts) -> tuple[int, int]:
    """Round-robin for a pair, with nothing to look up."""
    speaker = int(game.counters[PLACE_IN_ROUND])
    game.counters[PLACE_IN_ROUND] = 1 - speaker
    return speaker, 1 - speaker


def continue_round(
    game: Game, before: Links, after: Links, scheduler: object, gone: int = NONE
) -> None:
    """Go on with the round where it was, among those who can speak after a change.

    If an agent has `gone`, the one who was last has taken its index.
    """
    place, n_speakers = int(game.counters[PLACE_IN_ROUND]), len(after.members)
    if scheduler in ("shuffled", "rounds") and place:
        waiting = game.round_order[place : len(before.members)]
        waiting = np.where(waiting == game.n_agents, gone, waiting)[waiting != gone]
        waiting = waiting[np.isin(waiting, after.members)]
        place = n_speakers - len(waiting)
        game.round_order[place:n_speakers] = waiting
    elif place:
        place = int(np.searchsorted(after.members, before.members[place]))
    game.counters[PLACE_IN_ROUND] = place % n_speakers
