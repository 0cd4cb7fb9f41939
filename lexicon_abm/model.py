"""The Mesa model."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from numbers import Integral
from pathlib import Path
from typing import Any, Self, cast

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lexicon_abm import checkpoints
from lexicon_abm._mesa import compat
from lexicon_abm._mesa.recording import (
    RecentSuccess,
    checked_reporters,
    collector_of,
    then_begin,
    watched_step,
)
from lexicon_abm._utils.checks import checked_list, checked_number
from lexicon_abm._utils.errors import LexiconError, UnusedSettingWarning
from lexicon_abm._utils.seeds import as_seed
from lexicon_abm.agents import TURN_METHODS, LexiconAgent
from lexicon_abm.features.edge_changes import EdgeChange, change_edges
from lexicon_abm.features.episode_log import episode_log
from lexicon_abm.game.rule import Turns
from lexicon_abm.game.state import CONDITION_MET, SUCCESSES, n_guesses
from lexicon_abm.measures import Measure, Measured
from lexicon_abm.measures.selection import listed, select
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.model_settings import (
    ModelKeywords,
    SettingsAsAttributes,
    require_no_other_values,
    takes_keywords_of,
)
from lexicon_abm.networks.files import write_graphml
from lexicon_abm.population import Population
from lexicon_abm.simulation import forks, membership
from lexicon_abm.simulation.annotation import annotated_graph, summary_html
from lexicon_abm.simulation.clock import ClockWatch
from lexicon_abm.simulation.endings import require_an_ending
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.run import Simulation
from lexicon_abm.simulation.settings import Settings

_PLAYED_IN_PYTHON = TURN_METHODS | {"next_pair"}


_SET_BY_ALL = {"rng", "random", "_agent_class", "episodes_per_step", "_standard_attributes"}


class LexiconModel(Measured, SettingsAsAttributes, compat.Model):
    """A population that plays the language game on a network.

    Settings and measures can be read as attributes: `model.n_words`, `model.accuracy`.

    Args:
        rng: The run's seed, or a NumPy generator to draw it from. It is kept as `seed`.
        episodes_per_step: By default, enough for a run of some hundreds or thousands of steps.
        agent_class: A subclass of `LexiconAgent`. For a mix of classes, override `create_agent`.
        measures: More measures to collect, as names or as functions of a `Snapshot`.
        model_reporters: More columns for the data collector, as in Mesa.
        agent_reporters: Columns to collect for each agent, as in Mesa. None by default.
        **kwargs: The fields of `Settings`, such as `rule`, `n_objects` and `graph`.

    Attributes:
        population: The agents in the order of the graph's nodes, so by their `index`.
    """

    n_agents: int
    n_objects: int
    n_words: int
    context_size: int
    resolution: int
    _agent_class: type[LexiconAgent]
    _own_space: tuple[Any, ...] = ()

    @takes_keywords_of(ModelKeywords)
    @then_begin
    def __init__(
        self,
        *,
        rng: Any = None,
        episodes_per_step: int | None = None,
        agent_class: type[LexiconAgent] = LexiconAgent,
        measures: Iterable[str | Measure] = (),
        model_reporters: Mapping[str, Any] | None = None,
        agent_reporters: Mapping[str, Any] | None = None,
        **kwargs: Any,  # Mesa 3.3's SolaraViz takes any other name for a missing parameter
    ) -> None:
        recording = {
            "measures": listed(measures),
            "model_reporters": checked_reporters("model_reporters", model_reporters),
            "agent_reporters": checked_reporters("agent_reporters", agent_reporters),
        }
        compat.require_seed_passed_on(rng)
        simulation = Simulation(resolve(Settings.of(kwargs)), as_seed(rng))
        self._set_up(simulation, episodes_per_step, agent_class, recording)

    def _set_up(
        self,
        simulation: Simulation,
        episodes_per_step: int | None,
        agent_class: type[LexiconAgent],
        recording: dict[str, Any],
        ids: Sequence[int] = (),
    ) -> None:
        """Wrap a run, which may be a checkpoint's, with its agents' `unique_id`s."""
        if not (isinstance(agent_class, type) and issubclass(agent_class, LexiconAgent)):
            raise LexiconError(f"`agent_class` must subclass LexiconAgent, unlike {agent_class!r}.")
        if vars(self).get("_agent_class", agent_class) is not agent_class:
            raise LexiconError("Assigning `agent_class` does nothing: pass it to LexiconModel.")
        users = set(vars(self))
        super().__init__(rng=simulation.seed)  # type: ignore[call-arg]
        self.simulation = simulation
        if episodes_per_step is None:
            episodes_per_step = simulation.plan.usual_step(is_ours=type(self).step is _OWN_STEP)
        self.episodes_per_step: int = checked_number("episodes_per_step", episodes_per_step, int, 1)
        self._agent_class, self.recording = agent_class, recording
        self._grid: Any = None
        self._held_snapshot: Snapshot | None = None
        self._recent, self._clock = RecentSuccess(), ClockWatch()
        self.datacollector = collector_of(select(recording["measures"]), recording)
        self.population = Population()
        self._standard_attributes = (vars(self).keys() - users) | _SET_BY_ALL
        nodes, agents = simulation.network.nodes, {}
        for index in np.argsort(ids).tolist() if len(ids) else range(len(nodes)):
            if len(ids):  # Mesa keeps agents in the order in which they came
                self.next_agent_id = int(ids[index])
            agents[index] = self.create_agent(nodes[index])
        for index in range(len(nodes)):
            self.population.admit(agents[index])

    def _begin(self) -> None:
        if type(self) is not LexiconModel:
            require_no_other_values(self)
        if "at_birth" in self._admit_overrides():
            for founder in self.population:
                founder.at_birth()
        if not any(self.datacollector.model_vars.values()):
            self.collect()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "__init__" in vars(cls):
            cls.__init__ = then_begin(cls.__init__)  # type: ignore[method-assign]
        if "step" in vars(cls):
            cls.step = watched_step(cls.step)  # type: ignore[method-assign]

    @property
    def seed(self) -> int:
        """The run's. `LexiconModel(..., rng=seed)` plays it again."""
        return self.simulation.seed

    @seed.setter
    def seed(self, seed: Any) -> None:
        """A subclass may keep what it was given, as is usual in Mesa."""
        if "simulation" in vars(self) and isinstance(seed, Integral) and seed != self.seed:
            raise LexiconError("Setting `seed` would not change the game: use reset_rng or `fork`.")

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
        if self.simulation.game.tally[CONDITION_MET] and callable(
            until := self.plan.settings.until
        ):
            self._admit_overrides()
            self.simulation.ask(until)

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
        self.simulation.welcome(agent.index, self.turns)
        self._reconsider_ending()
        return agent

    def reset_rng(self, rng: Any = None) -> None:
        """Draw from another seed from here on, in the game too; by default from the same anew."""
        self._reseed_game(rng)
        super().reset_rng(self.seed)

    def reset_randomizer(self, seed: int | None = None) -> None:
        """The same, for the game and `random`."""
        self._reseed_game(seed)
        super().reset_randomizer(self.seed)

    def _reseed_game(self, rng: Any) -> None:
        run = self.simulation
        run.seed = run.seed if rng is None else as_seed(rng)
        run.game.stream[0] = forks.stream_of(run.seed)

    @property
    def turns(self) -> Turns:
        return cast("Turns", self.population)

    def create_agent(self, node: Hashable) -> LexiconAgent:
        """The agent for a node of the graph."""
        return self.agent_class(self, node)

    def agent_at(self, node: Hashable) -> LexiconAgent:
        return self.population[self.simulation.network.index(node)]

    @property
    def plan(self) -> Plan:
        return self.simulation.plan

    @property
    def graph(self) -> nx.Graph:
        """The network, as a frozen networkx graph. `change_edges` changes it."""
        return self.simulation.network.shown(self.plan.settings.groups)

    @graph.setter
    def graph(self, graph: nx.Graph) -> None:
        if not ("simulation" in vars(self) and graph is self.graph):
            vars(SettingsAsAttributes)["graph"].__set__(self, graph)

    @property
    def grid(self) -> Any:
        """Mesa's network space with every agent in its cell, built when first read; or your own."""
        if self._own_space:
            return self._own_space[0]
        if self._grid is None or self._grid.G is not self.graph:
            self._grid = compat.network_space(self.graph, self.random)
            for agent in self.population:
                self._grid[agent.node].add_agent(agent)
        return self._grid

    @grid.setter
    def grid(self, space: Any) -> None:
        self._own_space = (space,)

    def __getstate__(self) -> dict[str, Any]:
        # Mesa's cells refer to each other too deeply for pickle. They are built again on demand.
        return {**vars(self), "_grid": None, "next_agent_id": self.next_agent_id}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "next_agent_id" in state:  # Mesa 3.3 counts outside the model
            self.next_agent_id = self.__dict__.pop("next_agent_id")

    @property
    def object_labels(self) -> Sequence[Hashable]:
        """The objects' names if `lexicons` gave any, and otherwise their numbers."""
        return self.simulation.labels.objects

    @property
    def word_labels(self) -> Sequence[Hashable]:
        """The words' names if `lexicons` gave any, and otherwise their numbers."""
        return self.simulation.labels.words

    def labelled(self, matrix: ArrayLike) -> pd.DataFrame:
        """An object x word matrix, such as `word_shares`, as a table with those labels."""
        return self.simulation.labels.table(matrix)

    def change_edges(
        self, *, add: Iterable[Sequence[Any]] = (), remove: Iterable[Sequence[Any]] = ()
    ) -> None:
        """Remove edges (a, b), then add edges (a, b) or (a, b, weight), from this episode on."""
        change_edges(self.simulation, EdgeChange(self.episodes, add, remove))
        self._reconsider_ending()

    def save(self, path: str | Path) -> None:
        """Write a checkpoint, from which `load` goes on exactly. It holds data and no code."""
        checkpoints.save(self, Path(path))

    @classmethod
    def load(cls, path: str | Path, *, code_has_changed: bool = False, **code: Any) -> Self:
        """Open a checkpoint. Give any code of your own that it used, such as `rule`, again.

        Code that differs from what was saved is refused, unless you say that it has changed.
        """
        return cast("Self", checkpoints.load(cls, Path(path), code, code_has_changed))

    def fork(self, *, rng: Any = None, **changes: Any) -> Self:
        """A copy that goes on from here, with other random numbers or settings if you give them."""
        simulation = forks.branch(self.simulation, None if rng is None else as_seed(rng), changes)
        twin = deepcopy(self, {id(self.simulation): simulation})
        for name in changes:  # a subclass's own copy of a setting
            twin.__dict__.pop(name, None)
        twin.running = True
        twin._admit_overrides()
        if rng is not None:
            twin.random.seed(twin.seed)
            twin.rng.bit_generator.state = np.random.default_rng(twin.seed).bit_generator.state
        if changes and twin.stop_reason:
            ended = f"The fork has ended already, as {twin.stop_reason}"
            warnings.warn(f"{ended}: change `until` or `max_episodes`.", UnusedSettingWarning, 2)
        return twin

    def write_graphml(self, path: str | Path) -> None:
        """Write the network with each agent's present state, for Gephi."""
        write_graphml(annotated_graph(self.snapshot(), self.simulation.labels), path)

    @property
    def episodes(self) -> int:
        """How many episodes have been played."""
        return self.simulation.episodes

    @property
    def stop_reason(self) -> str | None:
        """Why the run is over, such as "consensus" or "max-episodes". Else None."""
        return self.simulation.stop_reason

    def _note_rows(self) -> None:
        """Before any play: rows that were collected since the last are of the present moment."""
        self._recent.note(self.datacollector, *self._score)

    @property
    def _score(self) -> tuple[int, int]:
        return n_guesses(self.simulation.game), int(self.simulation.game.tally[SUCCESSES])

    @property
    def recent_success_rate(self) -> float:
        """The share of right guesses since data was last collected."""
        self._note_rows()
        return self._recent.rate(*self._score)

    @property
    def episode_log(self) -> pd.DataFrame:
        """Who said what to whom, under `log_episodes`: a row for each episode and hearer."""
        return episode_log(self.simulation)

    def snapshot(self) -> Snapshot:
        """The present state, as measures read it."""
        if self._held_snapshot is None:
            self._admit_overrides()
        return self._held_snapshot or self.simulation.snapshot()

    @property
    def running(self) -> bool:
        """False once the run has a `stop_reason`, or has been set so."""
        return self._allowed_to_run and self.stop_reason is None

    @running.setter
    def running(self, value: bool) -> None:
        self._allowed_to_run = value

    def collect(self) -> None:
        """Record the present state in the data collector."""
        self._held_snapshot = self.snapshot()
        try:
            self.datacollector.collect(self)
        finally:
            self._held_snapshot = None
        if not self.running:
            compat.expose_last_state(self)

    def _repr_html_(self) -> str:
        return summary_html(self.simulation, self.snapshot(), self.recording["measures"])

    def next_pair(self) -> tuple[LexiconAgent, LexiconAgent]:
        """The next speaker and hearer. Override it to schedule them in plain Python."""
        speaker, hearer = self.simulation.next_pair()
        return self.population[speaker], self.population[hearer]

    def overridden_methods(self) -> set[str]:
        """The methods of the agents, and the model's `next_pair`, that are a user's."""
        is_own = getattr(self.next_pair, "__func__", None) is _OWN_NEXT_PAIR
        return self.population.overridden_methods() | (set() if is_own else {"next_pair"})

    def _admit_overrides(self) -> set[str]:
        """Tell the simulation which turns are a user's, and return every overridden method."""
        overridden = self.overridden_methods()
        speakers = hearers = None
        if "speak" in overridden or "speak_chances" in overridden:
            speakers = self.population.overrides_of("speak")
        if "interpret" in overridden or "interpret_chances" in overridden:
            hearers = self.population.overrides_of("interpret")
        self.simulation.admit_overrides(_PLAYED_IN_PYTHON & overridden, speakers, hearers)
        return overridden

    def _require_all_called(self, overridden: set[str]) -> None:
        # A user's own turns may call the helpers, but nothing calls an agent's step.
        uncalled = overridden & {"step"} if overridden & _PLAYED_IN_PYTHON else overridden
        if uncalled and type(self).step is _OWN_STEP:
            raise LexiconError(
                f"The model would never call the agents' own {min(uncalled)}(): override "
                f"{', '.join(sorted(TURN_METHODS))}, or call it from the model's step."
            )

    def play(self, episodes: int) -> None:
        """Play so many episodes, or fewer if the run ends, and collect nothing.

        `play(0)` compiles the game now, rather than once it has proved long.
        """
        episodes = checked_number("episodes", episodes, int, 0)
        if len(self.agents) < len(self.population):
            raise LexiconError("An agent was taken out of `agents` alone: call its remove().")
        overridden = self._admit_overrides()
        self._require_all_called(overridden)
        self._note_rows()
        if overridden & _PLAYED_IN_PYTHON:
            for _ in range(episodes):
                if self.stop_reason:
                    break
                self.population.let_talk(*self.next_pair())
        elif episodes:
            self.simulation.advance(episodes)
        else:
            self.simulation.compile()

    def run_model(self) -> None:
        """Step until the run is over."""
        self._admit_overrides()
        require_an_ending(self.plan)
        super().run_model()

    def step(self) -> None:
        """Play `episodes_per_step` episodes and record the state."""
        self.play(self.episodes_per_step)
        self.collect()


_OWN_NEXT_PAIR, _OWN_STEP = LexiconModel.next_pair, LexiconModel.step
