"""The side of the model that keeps Mesa's agents and space in line with the run."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from lexicon_abm._mesa import compat
from lexicon_abm._utils.checks import checked_list
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.state import CONDITION_MET
from lexicon_abm.model import overrides
from lexicon_abm.model.agent import LexiconAgent
from lexicon_abm.model.population import Population
from lexicon_abm.simulation import membership
from lexicon_abm.simulation.run import Simulation

if TYPE_CHECKING:
    from lexicon_abm.model import LexiconModel


class ModelWithAgents(compat.Model):
    """A base class of `LexiconModel`, which has to set the attributes below."""

    simulation: Simulation
    population: Population
    _agent_class: type[LexiconAgent]
    _founders: list[LexiconAgent]  # the agents made with the model, until its __init__ is done
    _grid: Any
    _users_space: tuple[Any, ...] = ()

    def _populate(self, ids: Sequence[int]) -> None:
        """Make an agent for each node, with these `unique_id`s if there are any."""
        nodes, agents = self.simulation.network.nodes, {}
        for index in np.argsort(ids).tolist() if len(ids) else range(len(nodes)):
            if len(ids):  # Mesa keeps agents in the order in which they came
                self.next_agent_id = int(ids[index])
            agents[index] = self.create_agent(nodes[index])
        for index in range(len(nodes)):
            self.population.admit(agents[index])
        if not len(ids):
            self._founders = list(self.population)

    def _call_at_birth_on_founders(self) -> None:
        """Those whom a subclass's __init__ has added had `at_birth` called by `add_agent`."""
        founders, self._founders = self._founders, []
        if "at_birth" in self._register_overrides():
            for founder in founders:
                if not founder.is_removed:
                    founder.at_birth()
        self._adopt_assigned_counts()

    @property
    def agent_class(self) -> type[LexiconAgent]:
        return self._agent_class

    @agent_class.setter
    def agent_class(self, kind: type[LexiconAgent]) -> None:
        if self.__dict__.setdefault("_agent_class", kind) is not kind:
            raise LexiconError(
                "The agents have been made already: pass `agent_class` to the model."
            )

    def register_agent(self, agent: Any) -> None:
        if (
            isinstance(agent, LexiconAgent)
            and len(self.population) == self.simulation.game.n_agents
        ):
            raise LexiconError("A new agent needs rows and a node: use the model's add_agent.")
        super().register_agent(agent)

    def deregister_agent(self, agent: Any) -> None:
        if isinstance(agent, LexiconAgent):
            membership.remove(self.simulation, agent.index)
            self.population.release(agent)
            if agent._own_cell is not None:
                agent._own_cell.remove_agent(agent)
                agent._own_cell = None
        super().deregister_agent(agent)
        self._reconsider_ending()

    def _reconsider_ending(self) -> None:
        """A function given as `until` may no longer hold, now that the population has changed."""
        until = self.simulation.plan.settings.until
        if self.simulation.game.counters[CONDITION_MET] and callable(until):
            self._register_overrides()
            self.simulation.test_until(until)

    def add_agent(
        self, node: Hashable, *, neighbors: Iterable[Any] | None = None, group: Hashable = None
    ) -> LexiconAgent:
        """Add a newborn, and return it. Under `turnover` it gets the `lessons` of any newborn.

        Args:
            node: Its name in the graph.
            neighbors: The nodes or agents that it knows. By default everybody on a complete
                network, and nobody on any other.
            group: Its group, which is needed if there are several.
        """
        if neighbors is not None:
            known = checked_list("neighbors", neighbors)
            neighbors = [one.node if isinstance(one, LexiconAgent) else one for one in known]
        membership.add(self.simulation, node, neighbors, group)
        try:
            agent = self.create_agent(node)
        except BaseException:
            membership.remove(self.simulation, len(self.population))
            for stray in {*self.agents} - {*self.population}:
                if isinstance(stray, LexiconAgent):
                    super().deregister_agent(stray)
            raise
        self.population.admit(agent)
        agent.at_birth()
        self.simulation.teach_added_agent(agent.index, self.turns)
        self._adopt_assigned_counts()
        self._reconsider_ending()
        return agent

    @property
    def turns(self) -> Turns:
        """`Population` has the same methods as `Turns`, and passes each on to the agent."""
        return cast("Turns", vars(self).get("_stand_in", self.population))

    @contextmanager
    def _taking_turns_by(self, stand_in: Any) -> Iterator[None]:
        """Within `with`, episodes played in Python call this in place of `turns`."""
        self._stand_in = stand_in
        try:
            yield
        finally:
            del self._stand_in

    def create_agent(self, node: Hashable) -> LexiconAgent:
        """Make the agent for a node of the graph. Override it for a mix of classes."""
        return self.agent_class(cast("LexiconModel", self), node)

    def agent_at(self, node: Hashable) -> LexiconAgent:
        """The agent on a node of the graph."""
        return self.population[self.simulation.network.index(node)]

    @property
    def grid(self) -> Any:
        """Mesa's network space with every agent in its cell, built when first read; or your own."""
        if self._users_space:
            return self._users_space[0]
        if self._grid is None or self._grid.G is not self.graph:
            self._grid = compat.network_space(self.graph, self.random)
            for agent in self.population:
                self._grid[agent.node].add_agent(agent)
        return self._grid

    @grid.setter
    def grid(self, space: Any) -> None:
        self._users_space = (space,)

    def __getstate__(self) -> dict[str, Any]:
        # Mesa's cells refer to each other too deeply for pickle. They are built again on demand.
        return {**vars(self), "_grid": None, "next_agent_id": self.next_agent_id}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "next_agent_id" in state:  # Mesa 3.3 counts outside the model
            self.next_agent_id = self.__dict__.pop("next_agent_id")

    def _run_due_births(self) -> None:
        """Call it before the next speaker is drawn."""
        if self.simulation.plan.settings.turnover and self.simulation.run_due_births(self.turns):
            self._adopt_assigned_counts()

    def _adopt_assigned_counts(self) -> None:
        """Call `adopt_counts` on agents who have just been given a lexicon."""
        has_given_rows = self.simulation.roster.has_given_rows
        given = np.flatnonzero(has_given_rows)
        has_given_rows[given] = False
        if len(given) and self.overridden_methods() & {"speak_chances", "adopt_counts"}:
            for index in given.tolist():
                overrides.pass_on_counts(self.population[index])

    def next_pair(self) -> tuple[LexiconAgent, LexiconAgent]:
        """The next speaker and hearer. Override it to schedule them in plain Python."""
        self._run_due_births()
        speaker, hearer = self.simulation.next_pair()
        return self.population[speaker], self.population[hearer]

    def overridden_methods(self) -> set[str]:
        """The methods of the agents, and the model's `next_pair`, that are a user's."""
        overridden = overrides.methods_in(self.population)
        if getattr(self.next_pair, "__func__", None) is not _DEFAULT_NEXT_PAIR:
            overridden.add("next_pair")
        return overridden

    def _register_overrides(self) -> set[str]:
        """Tell the simulation which turns are a user's, and return every overridden method."""
        overridden = self.overridden_methods()
        if overridden or self.simulation.overridden:
            overrides.admit(overridden, self.population, self.simulation)
        return overridden


_DEFAULT_NEXT_PAIR = ModelWithAgents.next_pair
