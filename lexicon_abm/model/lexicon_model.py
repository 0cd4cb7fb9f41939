"""The Mesa model."""

from __future__ import annotations

import math
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Self, cast

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lexicon_abm._mesa import compat
from lexicon_abm._mesa.collector import Collector
from lexicon_abm._mesa.recording import (
    RecentSuccess,
    checked_reporters,
    collector_of,
    then_begin,
    watched_step,
)
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, UnusedSettingWarning
from lexicon_abm._utils.limits import require_memory
from lexicon_abm._utils.seeds import as_seed
from lexicon_abm.features.edge_changes import EdgeChange, change_edges
from lexicon_abm.features.episode_log import episode_log
from lexicon_abm.features.time_averages import time_averages
from lexicon_abm.game.state import guesses_and_successes
from lexicon_abm.measures import Measure, Measured
from lexicon_abm.measures.selection import listed, mean_column, select
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.model import checkpoints, overrides
from lexicon_abm.model.agent import LexiconAgent
from lexicon_abm.model.clock import ClockWatch
from lexicon_abm.model.export import annotated_graph, summary_html
from lexicon_abm.model.keywords import (
    ModelKeywords,
    SettingsAsAttributes,
    require_no_other_values,
    takes_keywords_of,
)
from lexicon_abm.model.population import Population
from lexicon_abm.model.with_agents import ModelWithAgents
from lexicon_abm.networks.files import write_graphml
from lexicon_abm.simulation import forks
from lexicon_abm.simulation.endings import require_an_ending
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.run import Simulation
from lexicon_abm.simulation.settings import Settings

_SET_BY_ALL = {"rng", "random", "_agent_class", "episodes_per_step", "_standard_attributes"}


def _time_average(name: str, model: LexiconModel) -> float:
    return time_averages(model.simulation).get(name, math.nan)


class LexiconModel(Measured, SettingsAsAttributes, ModelWithAgents):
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
        datacollector: Mesa's data collector, with a row for the start and for each step.

    Example:
        >>> from lexicon_abm import LexiconModel
        >>> model = LexiconModel(rule="naming-game", n_agents=10, rng=1)
        >>> model.run_model()
        >>> print(model.stop_reason, model.episodes, model.accuracy)
        consensus 57 1.0
    """

    n_agents: int
    n_objects: int
    n_words: int
    context_size: int
    resolution: int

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
        self._held_snapshot: Snapshot | None = None
        self._recent, self._clock = RecentSuccess(), ClockWatch()
        simulation.measures = select(recording["measures"])
        self.datacollector = collector_of(simulation.measures, recording)
        self._collect_time_averages()
        self.population, self._grid, self._founders = Population(), None, []
        self._standard_attributes = (vars(self).keys() - users) | _SET_BY_ALL
        self._populate(ids)

    def _collect_time_averages(self) -> None:
        if isinstance(self.datacollector, Collector):
            for name in time_averages(self.simulation):
                self.datacollector.add_column(mean_column(name), partial(_time_average, name))

    def _register_overrides(self) -> set[str]:
        self.simulation.may_be_changed = type(self).step is not _OWN_STEP or self.has_own_events()
        return super()._register_overrides()

    def _begin(self) -> None:
        if type(self) is not LexiconModel:
            require_no_other_values(self)
        self._call_at_birth_on_founders()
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
        """The run's seed. `LexiconModel(..., rng=seed)` plays it again."""
        return self.simulation.seed

    @seed.setter
    def seed(self, seed: Any) -> None:
        """A subclass may keep what it was given, as is usual in Mesa."""
        if "simulation" in vars(self) and isinstance(seed, Integral) and seed != self.seed:
            raise LexiconError("Setting `seed` would not change the game: use reset_rng or `fork`.")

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
    def object_labels(self) -> Sequence[Hashable]:
        """The objects' names if a setting gave any, and otherwise their numbers."""
        return self.simulation.labels.objects

    @property
    def word_labels(self) -> Sequence[Hashable]:
        """The words' names if a setting gave any, and otherwise their numbers."""
        return self.simulation.labels.words

    def labelled(self, matrix: ArrayLike) -> pd.DataFrame:
        """An object x word matrix, such as `word_shares`, as a table with those labels."""
        return self.simulation.labels.table(matrix)

    @property
    def similarities(self) -> pd.DataFrame:
        """Object x object, by `space` or `similarity`; without those, the identity."""
        table, labels = self.plan.meanings.similarity, self.object_labels
        require_memory(8 * len(labels) ** 2, "A table of all similarities", "lower `n_objects`")
        return pd.DataFrame(np.array(table) if len(table) else np.eye(len(labels)), labels, labels)

    def change_edges(
        self, *, add: Iterable[Sequence[Any]] = (), remove: Iterable[Sequence[Any]] = ()
    ) -> None:
        """Change the network from this episode on.

        Args:
            add: Edges (a, b) or (a, b, weight), which are added after the removals.
            remove: Edges (a, b).
        """
        change_edges(self.simulation, EdgeChange(self.episodes, add, remove))
        self._reconsider_ending()

    def save(self, path: str | Path) -> None:
        """Write a checkpoint, from which `load` goes on exactly. It holds data and no code.

        Args:
            path: The file, by custom with the ending .npz.
        """
        checkpoints.save(self, Path(path))

    @classmethod
    def load(cls, path: str | Path, *, code_has_changed: bool = False, **code: Any) -> Self:
        """Open a checkpoint.

        Args:
            path: A file that `save` wrote.
            code_has_changed: Go on although the code differs from what the model was saved with.
            **code: Any code of your own that the model used, such as `rule` or `agent_class`.
        """
        return cast("Self", checkpoints.load(cls, Path(path), code, code_has_changed))

    def fork(self, *, rng: Any = None, **changes: Any) -> Self:
        """A copy that goes on from here.

        Args:
            rng: Another seed. Without one, the copy draws what the original would.
            **changes: Settings to change from this episode on.

        Example:
            >>> from lexicon_abm import LexiconModel
            >>> model = LexiconModel(rule="naming-game", n_agents=10, rng=1)
            >>> model.play(20)
            >>> twin = model.fork(noise=0.2)
            >>> twin.play(10)
            >>> print(model.episodes, twin.episodes, twin.noise)
            20 30 0.2
        """
        simulation = forks.fork(self.simulation, None if rng is None else as_seed(rng), changes)
        twin = deepcopy(self, {id(self.simulation): simulation})
        for name in changes:  # a subclass's own copy of a setting
            twin.__dict__.pop(name, None)
        twin.running = True
        twin._register_overrides()
        twin._adopt_assigned_counts()
        twin._collect_time_averages()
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
        self._recent.note(self.datacollector, *guesses_and_successes(self.simulation.game))

    @property
    def recent_success_rate(self) -> float:
        """The share of right guesses since data was last collected."""
        self._note_rows()
        return self._recent.rate(*guesses_and_successes(self.simulation.game))

    @property
    def time_averages(self) -> dict[str, float]:
        """Each recorded measure's mean over the episodes since `burn_in`, by the measure's name."""
        if self.plan.settings.burn_in is None:
            raise LexiconError("No means are kept: give `burn_in`, to a model or a fork.")
        return time_averages(self.simulation)

    @property
    def episode_log(self) -> pd.DataFrame:
        """Who said what to whom, under `log_episodes`: a row for each episode and hearer."""
        return episode_log(self.simulation, self.stop_reason)

    def snapshot(self) -> Snapshot:
        """The present state, as measures read it."""
        if self._held_snapshot is None:
            self._register_overrides()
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

    def play(self, episodes: int) -> None:
        """Play so many episodes, or fewer if the run ends, and collect nothing.

        `play(0)` compiles the game now, rather than once it has proved long.
        """
        episodes = checked_number("episodes", episodes, int, 0)
        if len(self.agents) < len(self.population):
            raise LexiconError("An agent was taken out of `agents` alone: call its remove().")
        overridden = self._register_overrides()
        if type(self).step is _OWN_STEP:
            overrides.require_all_called(overridden)
        self._note_rows()
        if overridden & overrides.PLAYED_IN_PYTHON:
            for _ in range(episodes):
                if self.stop_reason:
                    break
                self._run_due_births()
                self.population.let_talk(*self.next_pair())
        elif episodes:
            self.simulation.advance(episodes)
        else:
            self.simulation.compile()

    def run_model(self) -> None:
        """Step until the run is over."""
        self._register_overrides()
        require_an_ending(self.plan)
        super().run_model()

    def step(self) -> None:
        """Play `episodes_per_step` episodes and record the state."""
        self.play(self.episodes_per_step)
        self.collect()


_OWN_STEP = LexiconModel.step
