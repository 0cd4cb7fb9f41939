"""The situation as agents' own methods read it, and as Python sets it for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game import situation
from lexicon_abm.game.state import NONE, Game

if TYPE_CHECKING:
    from lexicon_abm.model.agent import LexiconAgent


class AgentSituation:
    """What one agent knows of the present episode."""

    def __init__(self, agent: LexiconAgent) -> None:
        self._agent = agent

    def _game_that_heeds(self, name: str) -> Game:
        agent = self._agent
        if name not in agent.heeds:
            raise LexiconError(
                f'To read its {name}, give {type(agent).__name__} heeds = ["{name}"].'
            )
        if name not in agent.model.simulation.tabulator.heeds:  # its class has yet to play
            agent.model._register_overrides()
        return agent._game

    @property
    def context(self) -> Int64s:
        """The objects in view, in rising order. Outside an episode, all of them."""
        return situation.context_of(self._game_that_heeds("context"))

    @property
    def partner(self) -> LexiconAgent:
        """The hearer if this agent speaks, and the speaker if it hears."""
        agent, game = self._agent, self._game_that_heeds("partner")
        return agent.model.population[situation.partner_of(game, agent.index)]


class SituationAttribute:
    """Unlike a property, it gives way to a subclass's own attribute of its name."""

    def __get__(self, agent: Any, kind: type | None = None) -> AgentSituation:
        return self if agent is None else AgentSituation(agent)  # type: ignore[return-value]


@contextmanager
def situated(
    game: Game, context: Iterable[int], pair: tuple[int, int] | None = None
) -> Iterator[None]:
    """With these objects in view and, if they are given, these two as partners."""
    if len(game.situation.now) == 0:
        yield
        return
    with situation.restoring_situation(game):
        if game.situation.heeds_context:
            situation.set_context(game, situation.checked_context(game, context))
        if pair:
            situation.set_partners(game, *pair)
        yield


def over_partners(game: Game, agent: int, chances: Callable[[], Floats]) -> Floats:
    """The chances with the agent's partner. If it heeds one and has none, their mean over all."""
    if not game.situation.heeds_partner or situation.partner_if_any(game, agent) != NONE:
        return chances()
    each = []
    with situation.restoring_situation(game):
        for other in np.delete(np.arange(game.n_agents), agent).tolist():
            situation.set_partners(game, agent, other)
            each.append(chances())
    return np.asarray(np.mean(each, axis=0))
