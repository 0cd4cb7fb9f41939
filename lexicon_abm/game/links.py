"""Changing an undirected network of equal weights in place, in the time of an agent's degree.

Each agent's partners stay sorted, so the arrays are those that its graph would give anew.
"""

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm.game.schedulers import Links
from lexicon_abm.game.state import NEEDS_RESIZE, NONE, Game


@compilable
def degree(links: Links, agent: int) -> int:
    return int(links.ends[at(agent)] - links.starts[at(agent)])


@compilable
def place_of(links: Links, agent: int, partner: int) -> int:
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
    """There is always room for one more: Python makes it, before the next episode."""
    place = int(links.ends[at(agent)])
    while place > links.starts[at(agent)] and links.partners[at(place - 1)] > partner:
        links.partners[at(place)] = links.partners[at(place - 1)]
        place -= 1
    links.partners[at(place)] = partner
    links.ends[at(agent)] += 1
    game.counters[NEEDS_RESIZE] |= links.ends[at(agent)] == links.limits[at(agent)]
