"""The scheduler `rounds`, which pairs agents off so that nobody plays twice in a round."""

from __future__ import annotations

from dataclasses import dataclass

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Slot
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section
from lexicon_abm.game.declared_state import State
from lexicon_abm.game.links import free_partner
from lexicon_abm.game.schedulers import Contacts, next_shuffled
from lexicon_abm.game.state import NONE, PLACE_IN_ROUND, Game


@dataclass(frozen=True, kw_only=True)
class RoundSettings(Section):
    _title = "Who meets whom"

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["scheduler"] == "rounds":
            draft.turn_on(Rounds, "scheduler")


@compilable
def pair_off(game: Game, contacts: Contacts) -> tuple[int, int]:
    """In random order, each agent that is still free takes a free neighbour, or waits."""
    links, has_played = contacts.outgoing, contacts.scheduler_data.has_played
    while True:
        if game.counters[PLACE_IN_ROUND] == 0:
            for agent in range(game.n_agents):
                has_played[agent] = 0
        speaker, hearer = next_shuffled(game, links), NONE
        if len(links.starts) == 0:  # all who have yet to come are free
            hearer = next_shuffled(game, links) if game.counters[PLACE_IN_ROUND] else NONE
        elif not has_played[at(speaker)]:
            hearer = free_partner(game, links, speaker, has_played)
        if hearer != NONE:
            has_played[at(speaker)] = has_played[at(hearer)] = 1
            return speaker, hearer


class Rounds(Feature):
    name = "rounds"
    node_state = {"has_played": State(kind=int, fill=1)}  # a newcomer waits for the next round
    fills = (Slot.SCHEDULER,)
    needs_unfilled = (Slot.GROUP_SIZE,)
    allows_freezing = allows_settling = True

    def hooks(self, run: Run) -> Hooks:
        return Hooks(scheduler=pair_off)
