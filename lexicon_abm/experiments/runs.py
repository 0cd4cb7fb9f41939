"""Playing runs of one setting to their end. This is what a worker does."""

import math
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import is_ours
from lexicon_abm.experiments.identity import SettingIdentity
from lexicon_abm.features.episode_log import episode_log
from lexicon_abm.features.time_averages import time_averages
from lexicon_abm.game.rule import Rule
from lexicon_abm.learning.learner import Learner
from lexicon_abm.measures import STANDARD_MEASURES, Measure
from lexicon_abm.measures.selection import as_number, mean_column, select
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.simulation import short_runs
from lexicon_abm.simulation.describing import Cell
from lexicon_abm.simulation.endings import require_an_ending
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.restarting import RestartableSimulation, can_restart
from lexicon_abm.simulation.run import Simulation

Row = dict[str, Any]
Watch = Callable[[int], None]
FAILED = "failed"
CUT_OFF = ("max-episodes", "end-of-contacts")
"""The stop reasons of runs that could have gone on."""
ENDING_TIMES = ["freezing_time", "consensus_time"]
REPORTS = ("committed_agents", "group_size_played")
"""The features' `reports`. Rows of other settings, or of game versions before 4, lack them."""


def _code_in(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, Mapping | list | tuple):
            yield from _code_in(value.values() if isinstance(value, Mapping) else value)
        elif isinstance(value, Rule | Learner) or (callable(value) and not is_ours(value)):
            yield value


def differences(stored: Mapping[str, Any], again: Mapping[str, Any]) -> str:
    """The results in which a run, played again, is not what was stored. Empty if none."""

    def is_same(first: Any, second: Any) -> bool:
        if isinstance(second, float):
            return bool(np.isclose(first, second, rtol=1e-9, atol=1e-12, equal_nan=True))
        return bool(first == second)

    # A part that also holds other settings' runs has NaN for a report that this run lacked.
    lacked = [name for name in REPORTS if name in stored and math.isnan(stored[name])]
    shared = [name for name in again if name in stored and name not in lacked]
    changed = [name for name in shared if not is_same(stored[name], again[name])]
    return ", ".join(f"{name} is {again[name]} for {stored[name]}" for name in changed[:3])


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs to play any sample of one setting.

    Runs use a bare `Simulation` of the plan, unless there is a model class to build with
    `arguments`.
    """

    identity: SettingIdentity
    plan: Plan | None
    model_class: Any = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    measures: Sequence[str | Measure] = ()
    times: Sequence[int] = ()
    records_failures: bool = False
    columns: Mapping[str, Cell] = field(default_factory=dict)  # the setting, as results show it
    words_never_run_out: bool = False  # which the columns do not show
    name: str = ""  # for messages

    @property
    def key(self) -> str:
        return self.identity.key

    @property
    def code(self) -> list[Any]:
        """The rules, learners, functions and classes of which results show only the name."""
        arguments = [self.arguments[name] for name in sorted(self.arguments)]
        return list(_code_in([self.model_class, *arguments, *self.measures]))


@dataclass
class Batch:
    """The rows of some runs of one setting, and the time that their games took."""

    key: str
    runs: list[Row] = field(default_factory=list)
    trajectories: list[Row] = field(default_factory=list)
    logs: dict[int, Any] = field(default_factory=dict)  # by sample
    seconds: float = 0.0


class _BareRun:
    """Runs of a plan, one after another, without Mesa."""

    def __init__(self, plan: Plan, watch: Watch | None) -> None:
        self._plan, self._watch = plan, watch
        self.simulation: Simulation
        self._restartable: RestartableSimulation | None = None

    def begin(self, seed: int) -> None:
        if self._restartable:
            self._restartable.restart(seed)
        elif can_restart(self._plan):
            self.simulation = self._restartable = RestartableSimulation(self._plan, seed)
        else:
            self.simulation = Simulation(self._plan, seed)

    def play_at_once(self, seeds: Sequence[int]) -> Iterator[short_runs.ShortRun | None] | None:
        """See `play_short_runs`. None if these runs are better played one by one."""
        if seeds and self._restartable and short_runs.suits(self._restartable, len(seeds)):
            return short_runs.play_short_runs(self._restartable, seeds)
        return None

    def play_until(self, episodes: int) -> str | None:
        self.simulation.advance(episodes - self.simulation.episodes, self._watch)
        return self.simulation.stop_reason


class _ModelRun:
    """Runs of a Mesa model class, one after another."""

    def __init__(self, model_class: Any, arguments: Mapping[str, Any], watch: Watch | None):
        self._model_class, self._arguments, self._watch = model_class, arguments, watch
        self._model: Any = None

    def begin(self, seed: int) -> None:
        from lexicon_abm._mesa.compat import release

        if self._model is not None:
            release(self._model)
        self._model = None
        self._model = self._model_class(**self._arguments, rng=seed)
        self.simulation: Simulation = self._model.simulation

    def play_until(self, episodes: int) -> str | None:
        from lexicon_abm.model import LexiconModel  # bare runs start faster without Mesa

        model = self._model
        while model.running and model.episodes < episodes:
            if type(model).step is LexiconModel.step:
                model.play(min(episodes - model.episodes, model.episodes_per_step))
            else:
                model.step()  # the user's own, which may not be cut short
            if self._watch:
                self._watch(model.episodes)
        return None if model.running else str(model.stop_reason or "stopped")


def _is_as_asked(reason: str | None, until: object) -> bool:
    """Whether a run that ended for this reason counts as finished."""
    stands_in = (reason, until) in (("frozen", "settled"), ("end-of-contacts", "max-episodes"))
    return stands_in or reason in (until, "until", "stopped")


def _ending(simulation: Simulation, episodes: int, reason: str | None) -> Row:
    return {
        "episodes": episodes,
        "stop_reason": reason,
        "finished": _is_as_asked(reason, simulation.settings.until),
        "freezing_time": float(episodes) if reason == "frozen" else math.nan,
        "consensus_time": float(episodes) if reason == "consensus" else math.nan,
        "edges": simulation.network.n_edges,
    }


def _measured(now: Snapshot, measures: Mapping[str, Measure]) -> Row:
    return {name: as_number(name, measure, now) for name, measure in measures.items()}


def _play(
    run: _BareRun | _ModelRun, measures: Mapping[str, Measure], times: Sequence[int]
) -> tuple[list[Row], Row]:
    """The state at each of the times until the run has ended, and its final state."""
    simulation = run.simulation
    simulation.measures = {**simulation.measures, **measures}
    if isinstance(run, _BareRun):
        is_standard = len(measures) == len(STANDARD_MEASURES)
        simulation.needs_founding_words = not is_standard or callable(simulation.settings.until)
    require_an_ending(simulation.plan)
    trajectory, reason = [], None
    for moment in times:
        reason = run.play_until(moment)
        state = _measured(simulation.snapshot(), measures)
        trajectory.append({"time": moment, "episodes": simulation.episodes, **state})
        if reason:
            break
    reason = reason or run.play_until(simulation.settings.max_episodes)
    now = simulation.snapshot()
    final = {name: getattr(now, name) for one in simulation.features for name in one.reports}
    final |= _measured(now, measures)
    if simulation.settings.burn_in is not None:
        means = time_averages(simulation)
        final |= {mean_column(name): means[name] for name in measures}
    return trajectory, final | _ending(simulation, simulation.episodes, reason)


def _run_of(recipe: Recipe, watch: Watch | None) -> _BareRun | _ModelRun:
    if recipe.plan:
        return _BareRun(recipe.plan, watch)
    return _ModelRun(recipe.model_class, recipe.arguments, watch)


def _name_of(recipe: Recipe, sample: int) -> Row:
    return {"setting": recipe.key, "sample": sample, "seed": recipe.identity.seed(sample)}


def failed_batch(recipe: Recipe, samples: Sequence[int], failure: str) -> Batch:
    failed = {"stop_reason": FAILED, "failure": failure}
    return Batch(recipe.key, [_name_of(recipe, sample) | failed for sample in samples])


def play_seed(recipe: Recipe, seed: int) -> Row:
    """The final state of one run."""
    run = _run_of(recipe, None)
    run.begin(seed)
    return _play(run, select(recipe.measures), recipe.times)[1]


def _add_run(
    batch: Batch,
    recipe: Recipe,
    run: _BareRun | _ModelRun,
    name: Row,
    measures: Mapping[str, Measure],
    has_begun: bool = False,
) -> None:
    try:
        if not has_begun:
            run.begin(name["seed"])
        trajectory, final = _play(run, measures, recipe.times)
        if run.simulation.plan.settings.log_episodes and not recipe.records_failures:
            batch.logs[name["sample"]] = episode_log(run.simulation, run.simulation.stop_reason)
    except Exception as error:
        if not recipe.records_failures or isinstance(error, CancelledError):
            raise
        failure = "".join(traceback.format_exception_only(error)).strip()
        trajectory, final = [], {"stop_reason": FAILED, "failure": failure}
    batch.runs.append(name | final)
    batch.trajectories += [name | row for row in trajectory]


def play_samples(recipe: Recipe, samples: Sequence[int], watch: Watch | None = None) -> Batch:
    """Play these samples. `watch` gets the episode count now and then, and may raise to stop."""
    batch, started = Batch(recipe.key), time.perf_counter()
    measures, run = select(recipe.measures), _run_of(recipe, watch)
    names = [_name_of(recipe, sample) for sample in samples]
    is_plain = len(measures) == len(STANDARD_MEASURES) and not recipe.times
    at_once = None
    for place, name in enumerate(names):
        if watch:
            watch(0)
        if at_once and (short := next(at_once)):
            ending = _ending(run.simulation, short.episodes, short.stop_reason)
            batch.runs.append(name | short.measures | ending)
        else:
            _add_run(batch, recipe, run, name, measures, has_begun=at_once is not None)
        if place == 0 and is_plain and isinstance(run, _BareRun):  # the first has made the arrays
            at_once = run.play_at_once([later["seed"] for later in names[1:]])
    batch.seconds = time.perf_counter() - started
    return batch
