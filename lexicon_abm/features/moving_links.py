"""Links that move with play: after a failure, or as two who have talked swap places."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import out_of_line
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Slot
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.links import Links, degree, drop, insert, place_of, random_member
from lexicon_abm.game.rule import Episode
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import LINK_CHANGES, NONE, Game
from lexicon_abm.game.stream import uniform

if TYPE_CHECKING:
    from lexicon_abm.networks.network import Network


@dataclass(frozen=True, kw_only=True)
class MovingSettings(Section):
    _title = "A network that changes"

    relinking: float = setting(
        0.0,
        float,
        "Relinking",
        "The probability that a speaker who is misunderstood moves that edge to a random stranger.",
        high=1,
    )
    swapping: float = setting(
        0.0,
        float,
        "Swapping",
        "The probability that speaker and hearer swap places in the network after an episode.",
        high=1,
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        moves = [name for name in ("relinking", "swapping") if draft[name]]
        if moves and all(rule.freezes for rule in draft.rules) and not draft.keeps_changing:
            draft.usual_ending = "max-episodes"  # rather than a consensus before the rows freeze
        for name in moves:
            draft.turn_on(MovingLinks, name)
            if draft["scheduler"] == "random-edge":
                raise LexiconError(f"`{name}` does not work with the `scheduler` random-edge.")


@compilable
def _relink(game: Game, links: Links, speaker: int, hearer: int) -> None:
    """Move the speaker's edge to a stranger, unless there is none or the hearer has no other."""
    if degree(links, hearer) == 1 or degree(links, speaker) == len(links.members) - 1:
        return
    if place_of(links, speaker, hearer) == NONE:  # a user's scheduler brought them together
        return
    stranger = speaker
    while stranger == speaker or place_of(links, speaker, stranger) != NONE:
        stranger = random_member(game, links)
    drop(links, speaker, hearer)
    drop(links, hearer, speaker)
    insert(game, links, speaker, stranger)
    insert(game, links, stranger, speaker)
    game.counters[LINK_CHANGES] += 1


@compilable
def _exchange(game: Game, links: Links, agent: int, first: int, second: int) -> None:
    """Let an agent that knows just one of the two know the other instead."""
    knows_first = place_of(links, agent, first) != NONE
    if knows_first != (place_of(links, agent, second) != NONE):
        drop(links, agent, first if knows_first else second)
        insert(game, links, agent, second if knows_first else first)


@compilable
def _swap(game: Game, links: Links, first: int, second: int) -> None:
    out_of_line()
    if degree(links, first) == 0 or degree(links, second) == 0:
        return
    for agent in (first, second):
        for place in range(links.starts[agent], links.ends[agent]):
            if links.partners[place] != first and links.partners[place] != second:
                _exchange(game, links, int(links.partners[place]), first, second)
    for agent in (first, second):
        _exchange(game, links, agent, first, second)
    for bounds in (links.starts, links.ends, links.limits):
        bounds[first], bounds[second] = bounds[second], bounds[first]
    game.counters[LINK_CHANGES] += 1


@compilable
def move_links(game: Game, contacts: Contacts, episode: Episode, own: Any) -> None:
    """Rewire after a failure, or else perhaps let the two swap places."""
    if episode.guess != episode.topic and uniform(game.stream) < own.relinking:
        _relink(game, contacts.outgoing, episode.speaker, episode.hearer)
    elif own.swapping > 0 and uniform(game.stream) < own.swapping:
        _swap(game, contacts.outgoing, episode.speaker, episode.hearer)


class MovingLinks(Feature):
    name = "moving_links"
    needs_unfilled = (Slot.EDGES, Slot.GROUP_SIZE)

    def adapt(self, network: Network) -> Network:
        from lexicon_abm.networks.editable import as_editable, is_editable

        if not is_editable(network):
            raise LexiconError(
                "`relinking` and `swapping` need a network that is undirected, unweighted and not "
                "complete: choose a `topology`, or turn `weighted` off."
            )
        return as_editable(network)

    def hooks(self, run: Run) -> Hooks:
        rates = {"relinking": run.settings.relinking, "swapping": run.settings.swapping}
        return Hooks(after=move_links, data=rates)
