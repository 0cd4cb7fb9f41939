"""What an agent can know besides the topic or the word: context, partner, groups and neighbours.

A rule lists what it reads in `heeds`, and only that is kept up to date. Between episodes all
objects are in view, and nobody has a partner.
"""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, prefix, rarely
from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.checks import checked_list
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.links import Links
from lexicon_abm.game.state import NONE, UNHEEDED, Game, Situation

HEEDS = ("context", "partner", "groups", "neighbors")

# The first cells of `Situation.now`. All N objects follow, and then room for those in view.
_N_IN_VIEW = 0  # NONE if all are
_ONE, _OTHER = 1, 2  # the two who talk
_ROUND = 3  # of a tournament, by which measures give everybody a partner at once
_OBJECTS = 4


def checked_heeds(heeds: Any) -> tuple[str, ...]:
    listed = checked_list("heeds", [heeds] if isinstance(heeds, str) else heeds)
    named = {spell("entry of `heeds`", name, HEEDS) for name in listed}
    return tuple(name for name in HEEDS if name in named)


def group_numbers(names: Iterable[Hashable]) -> Int64s:
    """Each name's rank among the different ones: numbers by their value, and then texts."""

    def key(text: str) -> tuple[bool, float, str]:
        is_number = re.fullmatch(r"-?\d+(\.\d+)?", text)
        return not is_number, float(text) if is_number else 0, text

    texts = list(map(str, names))
    ranks = {text: rank for rank, text in enumerate(sorted({*texts}, key=key))}
    return np.array([ranks[text] for text in texts], np.int64)


def new_situation(
    heeds: Collection[str], n_objects: int, groups: Int64s, links: Links
) -> Situation:
    """It shares the arrays of links, and so follows their changes in place."""
    flags: dict[str, Any] = {f"heeds_{name}": True for name in heeds}
    situation = UNHEEDED._replace(**flags)
    if situation.heeds_context or situation.heeds_partner:
        now = np.r_[[NONE] * _OBJECTS, :n_objects, :n_objects].astype(np.int64)
        situation = situation._replace(now=now)
    if situation.heeds_groups:
        situation = situation._replace(groups=groups)
    if situation.heeds_neighbors:
        situation = situation._replace(
            link_starts=links.starts, link_ends=links.ends, neighbors=links.partners
        )
    return situation


# What rules read


@compilable
def _check_agent(game: Game, agent: int) -> None:
    if game.checked and rarely(not 0 <= agent < game.n_agents):
        raise IndexError("Agents are numbered from 0 to n_agents - 1.")


@compilable
def context_of(game: Game) -> Int64s:
    """The objects in view, in rising order and read-only. It needs `heeds=["context"]`.

    Measures such as `accuracy` put all objects in view.

    Args:
        game: The game being played.
    """
    if game.checked and rarely(not game.situation.heeds_context):
        raise LexiconError('To read the context, list "context" in `heeds`.')
    now = game.situation.now
    are_all = now[_N_IN_VIEW] == NONE
    first = _OBJECTS if are_all else _OBJECTS + game.n_objects
    context: Int64s = prefix(now[first:], game.n_objects if are_all else now[_N_IN_VIEW])
    return context


@compilable
def partner_in_round(n_agents: int, agent: int, number: int) -> int:
    """In P rounds each agent meets every other once. It sits out the round that gives itself."""
    return (number - agent) % n_agents


@compilable
def partner_if_any(game: Game, agent: int) -> int:
    now = game.situation.now
    if agent == now[_ONE] or agent == now[_OTHER]:
        return int(now[_ONE] + now[_OTHER] - agent)
    if now[_ROUND] == NONE:
        return NONE
    partner = partner_in_round(game.n_agents, agent, int(now[_ROUND]))
    return partner if partner != agent else (agent + 1) % game.n_agents


@compilable
def partner_of(game: Game, agent: int) -> int:
    """The agent's hearer if it speaks, and its speaker if it hears. It needs `heeds=["partner"]`.

    In a meeting the speaker addresses the first hearer, and the others listen in.

    Args:
        game: The game being played.
        agent: The agent's index.
    """
    if game.checked and rarely(not game.situation.heeds_partner):
        raise LexiconError('To read the partner, list "partner" in `heeds`.')
    _check_agent(game, agent)
    partner = partner_if_any(game, agent)
    if rarely(partner == NONE):
        raise LexiconError(
            "This agent is talking to nobody now. In Python, give it a partner by `with "
            "agent.in_situation(partner=other):`."
        )
    return partner


@compilable
def group_of(game: Game, agent: int) -> int:
    """The agent's group, as a number. It needs `heeds=["groups"]`.

    Groups are numbered from 0 in the sorted order of their names.

    Args:
        game: The game being played.
        agent: The agent's index.
    """
    if game.checked and rarely(not game.situation.heeds_groups):
        raise LexiconError('To read groups, list "groups" in `heeds`.')
    _check_agent(game, agent)
    return int(game.situation.groups[at(agent)])


@compilable
def n_neighbors(game: Game, agent: int) -> int:
    """The number of agents to whom this one can speak now. It needs `heeds=["neighbors"]`.

    Args:
        game: The game being played.
        agent: The agent's index.
    """
    situation = game.situation
    if game.checked and rarely(not situation.heeds_neighbors):
        raise LexiconError('To read neighbours, list "neighbors" in `heeds`.')
    _check_agent(game, agent)
    if len(situation.link_starts) == 0:
        return game.n_agents - 1
    return int(situation.link_ends[at(agent)] - situation.link_starts[at(agent)])


@compilable
def neighbor(game: Game, agent: int, place: int) -> int:
    """One of the agents to whom this one can speak now. It needs `heeds=["neighbors"]`.

    Args:
        game: The game being played.
        agent: The agent's index.
        place: From 0 to `n_neighbors` - 1.
    """
    if game.checked and rarely(not 0 <= place < n_neighbors(game, agent)):
        raise IndexError("Neighbours are numbered from 0 to n_neighbors - 1.")
    situation = game.situation
    if len(situation.link_starts) == 0:
        return int(place) + int(place >= agent)
    return int(situation.neighbors[at(situation.link_starts[at(agent)] + place)])


# What play, measures and fits set


@compilable
def _write_sorted(context: Int64s, in_view: Int64s) -> None:
    """An insertion sort. Measures go through sets of objects, so a rule must see no order."""
    for place in range(len(context)):
        obj = context[place]
        while place > 0 and in_view[at(place - 1)] > obj:
            in_view[at(place)] = in_view[at(place - 1)]
            place -= 1
        in_view[at(place)] = obj


@compilable
def set_context(game: Game, context: Int64s) -> None:
    if game.situated and game.situation.heeds_context:
        now = game.situation.now
        now[_N_IN_VIEW] = NONE
        if len(context) < game.n_objects:
            now[_N_IN_VIEW] = len(context)
            _write_sorted(context, now[_OBJECTS + game.n_objects :])


@compilable
def clear_context(game: Game) -> None:
    if game.situation.heeds_context:
        game.situation.now[_N_IN_VIEW] = NONE


@compilable
def set_partners(game: Game, one: int, other: int) -> None:
    if game.situated and game.situation.heeds_partner:
        game.situation.now[_ONE], game.situation.now[_OTHER] = one, other


@compilable
def set_round(game: Game, number: int) -> None:
    game.situation.now[_ROUND] = number


@compilable
def clear_situation(game: Game) -> None:
    if game.situated and len(game.situation.now):
        for cell in range(_OBJECTS):
            game.situation.now[cell] = NONE


@contextmanager
def restoring_situation(game: Game) -> Iterator[None]:
    """For Python that changes the situation, perhaps in the middle of an episode."""
    now = game.situation.now
    before = now.copy()
    try:
        yield
    finally:
        now[:] = before


def checked_context(game: Game, objects: Iterable[int]) -> Int64s:
    """A user's own list of objects, as `set_context` needs it."""
    context = np.array(listed := list(objects))
    is_valid = context.ndim == 1 and context.dtype.kind in "iu" and len({*listed}) == len(listed)
    if not (is_valid and 0 <= context.min() <= context.max() < game.n_objects):
        raise LexiconError(
            f"A context has different objects from 0 to {game.n_objects - 1}, unlike {listed}."
        )
    return context.astype(np.int64)
