"""The scheduler `rounds`, which pairs agents off so that nobody plays twice in a round."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Move, Saved
from lexicon_abm.features.section import Section
from lexicon_abm.game.schedulers import Contacts, free_partner, next_shuffled
from lexicon_abm.game.state import NONE, PLACE_IN_ROUND, Game

if TYPE_CHECKING:
    from lexicon_abm.simulation.run_state import RunState


@dataclass(frozen=True, kw_only=True)
class RoundSettings(Section):
    _title = "Who meets whom"

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["scheduler"] == "rounds":
            why = "do not combine, since rounds are of pairs"
            draft.refuse_together("scheduler", ("group_size",), why)
            draft.features.append(Rounds)


@compilable
def pair_off(game: Game, contacts: Contacts) -> tuple[int, int]:
    """In random order, each agent that is still free takes a free neighbour, or waits."""
    links, has_played = contacts.outgoing, contacts.data
    while True:
        if game.counters[PLACE_IN_ROUND] == 0:
            for agent in range(game.n_agents):
                has_played[agent] = False
        speaker, hearer = next_shuffled(game, links), NONE
        if len(links.starts) == 0:  # all who have yet to come are free
            hearer = next_shuffled(game, links) if game.counters[PLACE_IN_ROUND] else NONE
        elif not has_played[at(speaker)]:
            hearer = free_partner(game, links, speaker, has_played)
        if hearer != NONE:
            has_played[at(speaker)] = has_played[at(hearer)] = True
            return speaker, hearer


class Rounds(Feature):
    disturbs = False

    def __init__(self, run: RunState, saved: Saved | None) -> None:
        self._has_played = np.zeros(run.game.n_agents, bool)
        if saved and "has_played" in saved.values:
            self._has_played[:] = saved.whole("has_played", self._has_played.shape, 1)

    def hooks(self, run: RunState) -> Hooks:
        return Hooks(scheduler=pair_off, contact_data=self._has_played)

    def follow(self, run: RunState, move: Move) -> None:
        self._has_played = move.applied_to(self._has_played, True)

    def save(self, run: RunState) -> dict[str, Any]:
        return {"has_played": self._has_played}
