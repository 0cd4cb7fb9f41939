"""Who speaks to whom. A scheduler is a function (game, contacts) -> (speaker, hearer)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Bools, Floats, Int64s
from lexicon_abm.game import SCHEDULERS
from lexicon_abm.game.state import NONE, PLACE_IN_ROUND, Game
from lexicon_abm.game.stream import below, uniform, weighted


class Links(NamedTuple):
    """A network's edges in one direction, as compressed rows. A complete network stores none."""

    members: Int64s  # the agents with at least one link
    starts: Int64s  # where each agent's links begin in `partners`
    ends: Int64s
    limits: Int64s  # up to which they could grow
    partners: Int64s
    shares: Floats  # the running sum of each agent's weights; empty if all weights are equal
    strengths: Floats  # the running sum, over members, of their links' total weight


class Contacts(NamedTuple):
    """The network as the loop sees it, and the built-in scheduler's place in `SCHEDULERS`."""

    outgoing: Links
    incoming: Links
    scheduler: int
    data: Any  # of a feature's scheduler or meeting


Scheduler = Callable[[Game, Contacts], tuple[int, int]]


@compilable
def random_partner(game: Game, links: Links, agent: int) -> int:
    """One of the agent's neighbours, drawn in proportion to the weights of its links.

    Args:
        game: The game being played.
        links: The scheduler's `contacts.outgoing` for a hearer, `contacts.incoming` for a speaker.
        agent: The index of the agent who needs a partner.
    """
    if game.checked and not 0 <= agent < game.n_agents:
        raise IndexError("Agents are numbered from 0 to n_agents - 1.")
    if len(links.starts) == 0:
        other = below(game.stream, game.n_agents - 1) if game.n_agents > 2 else 0
        return other + int(other >= agent)
    low, high = int(links.starts[at(agent)]), int(links.ends[at(agent)])
    if high == low:
        raise IndexError("The agent has no neighbour in that direction.")
    if high == low + 1:
        return int(links.partners[low])
    if len(links.shares):
        return int(links.partners[weighted(game.stream, links.shares, low, high)])
    return int(links.partners[at(low + below(game.stream, high - low))])


@compilable
def n_partners(game: Game, links: Links, agent: int) -> int:
    if len(links.starts) == 0:
        return game.n_agents - 1
    return int(links.ends[at(agent)] - links.starts[at(agent)])


@compilable
def partner_at(links: Links, agent: int, place: int) -> int:
    if len(links.starts) == 0:
        return place + int(place >= agent)
    return int(links.partners[at(links.starts[at(agent)] + place)])


@compilable
def free_partner(game: Game, links: Links, agent: int, is_taken: Bools) -> int:
    """As `random_partner`, among those who are not taken; NONE if all are."""
    for _ in range(n_partners(game, links, agent)):  # until a search would have been quicker
        partner = random_partner(game, links, agent)
        if not is_taken[at(partner)]:
            return partner
    chosen, total, share_before = NONE, 0.0, 0.0
    for place in range(n_partners(game, links, agent)):
        share = links.shares[links.starts[agent] + place] if len(links.shares) else place + 1.0
        partner, weight, share_before = partner_at(links, agent, place), share - share_before, share
        if not is_taken[at(partner)]:
            total += weight
            if chosen == NONE or uniform(game.stream) * total < weight:
                chosen = partner
    return chosen


@compilable
def random_member(game: Game, links: Links) -> int:
    """A uniform draw from the agents that have a link, for use in a scheduler.

    Args:
        game: The game being played.
        links: The scheduler's `contacts.outgoing` for speakers, or `contacts.incoming` for hearers.
    """
    place = below(game.stream, len(links.members))
    return place if len(links.members) == game.n_agents else int(links.members[at(place)])


@compilable
def _next_place(game: Game, links: Links) -> int:
    place = int(game.counters[PLACE_IN_ROUND])
    game.counters[PLACE_IN_ROUND] = place + 1 if place + 1 < len(links.members) else 0
    return place


@compilable
def next_shuffled(game: Game, links: Links) -> int:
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
