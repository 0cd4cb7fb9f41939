"""A network as arrays: drawing agents and their partners, and changing links in place."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.game.state import NEEDS_RESIZE, NONE, Game
from lexicon_abm.game.stream import below, uniform, weighted


class Links(NamedTuple):
    """A network's edges in one direction, as adjacency lists. A complete network has none."""

    members: Int64s  # the agents with at least one link
    starts: Int64s  # where each agent's links begin in `partners`
    ends: Int64s
    limits: Int64s  # where the room for each agent's links ends
    partners: Int64s
    shares: Floats  # the cumulative sum of each agent's weights; empty if all are equal
    strengths: Floats  # the cumulative sum, over members, of their links' total weight


@compilable
def degree(links: Links, agent: int) -> int:
    return int(links.ends[at(agent)] - links.starts[at(agent)])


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
    return degree(links, agent)


@compilable
def partner_at(links: Links, agent: int, place: int) -> int:
    if len(links.starts) == 0:
        return place + int(place >= agent)
    return int(links.partners[at(links.starts[at(agent)] + place)])


@compilable
def free_partner(game: Game, links: Links, agent: int, is_taken: NDArray[Any]) -> int:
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


# The rest is for undirected networks without weights. Each agent's partners stay sorted, so the
# arrays are those that its graph would give anew.


@compilable
def place_of(links: Links, agent: int, partner: int) -> int:
    """The link's index in `partners`, or NONE."""
    for place in range(links.starts[at(agent)], links.ends[at(agent)]):
        if links.partners[at(place)] == partner:
            return place
    return NONE


@compilable
def drop(links: Links, agent: int, partner: int) -> None:
    found = place_of(links, agent, partner)
    links.ends[at(agent)] -= 1
    for place in range(found, links.ends[at(agent)]):
        links.partners[at(place)] = links.partners[at(place + 1)]


@compilable
def insert(game: Game, links: Links, agent: int, partner: int) -> None:
    """Add a link. If that fills the agent's room, Python enlarges it before the next episode."""
    place = int(links.ends[at(agent)])
    while place > links.starts[at(agent)] and links.partners[at(place - 1)] > partner:
        links.partners[at(place)] = links.partners[at(place - 1)]
        place -= 1
    links.partners[at(place)] = partner
    links.ends[at(agent)] += 1
    game.counters[NEEDS_RESIZE] |= links.ends[at(agent)] == links.limits[at(agent)]
