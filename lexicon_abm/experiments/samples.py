"""Many runs of one setting, on threads, kept in memory."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from lexicon_abm._io.notebooks import as_html
from lexicon_abm._jit.compiling import compiler_seconds
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.limits import require_memory
from lexicon_abm._utils.processes import count_workers
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm._utils.seeds import as_seed
from lexicon_abm.experiments.dispatch import dispatch, update_progress
from lexicon_abm.experiments.identity import SettingIdentity
from lexicon_abm.experiments.runs import CUT_OFF, ENDING_TIMES, Recipe, Row
from lexicon_abm.experiments.times import carry_forward, checked_times
from lexicon_abm.experiments.workers import threads
from lexicon_abm.measures import Measure
from lexicon_abm.measures.selection import listed, select
from lexicon_abm.simulation.describing import Cell, columns_of
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.settings import Settings, without_brackets

_BYTES_PER_ROW = 1500
_UNLOGGED = {"log_episodes": False}  # a log changes no seed


@dataclass(frozen=True)
class Samples:
    """What `run_samples` returns. `summarize` gives its means and confidence intervals.

    Attributes:
        plan: What all runs share. `plan.settings` are their `Settings`, with defaults filled in.
        seed: The seed from which each run's own is derived. Give it again to repeat them all.
        runs: A row a run. `LexiconModel(..., rng=seed)` replays any of them. With functions of
            your own, a column `engine` says how they ran.
        trajectories: A row for each run and `time`. A run that has ended keeps its last state.
        seconds: The time that the games took, without compilation.
        episode_log: Under `log_episodes`, all runs' logs, with the sample as `group`.
        parameters: The settings as a summary's columns show them.
        measures: The names of the measures among the columns of `runs`.
    """

    plan: Plan
    seed: int
    runs: pd.DataFrame
    trajectories: pd.DataFrame
    seconds: float
    episode_log: pd.DataFrame | None = None
    parameters: dict[str, Cell] = field(default_factory=dict, repr=False)
    measures: tuple[str, ...] = field(default=(), repr=False)

    def _repr_html_(self) -> str:
        measures = self.runs.select_dtypes("number").drop(columns=["sample", "seed"])
        table = measures.agg(["mean", "sem", "count"]).T
        for name in ENDING_TIMES:  # a mean over the quick runs would mislead
            if self.runs[name].isna().any():
                table.loc[name, ["mean", "sem"]] = math.nan
        if (self.runs["stop_reason"].isin(CUT_OFF) | ~self.runs["finished"]).any():
            table.loc["episodes", "sem"] = math.nan
        table = table.reset_index(names="measure")
        endings = self.runs["stop_reason"].value_counts().items()
        ended = ", ".join(f"{reason} {count:,}" for reason, count in endings)
        return as_html(f"Runs of {self.plan.name} from seed {self.seed}: {ended}.", table)


def _joined(logs: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """All runs' episode logs in one table, with the sample number in the column `group`."""
    n_bytes = sum(log.memory_usage().sum() for log in logs.values())
    require_memory(2 * n_bytes, "The logs of all runs", "lower `samples` or `max_episodes`")
    table = pd.concat(dict(sorted(logs.items())), names=["group"]).reset_index("group")
    return table.reset_index(drop=True)


def run_samples(
    samples: int = 100,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    times: Sequence[int] = (),
    measures: Sequence[str | Measure] = (),
    agent_class: type | None = None,
    progress: bool = True,
    **settings: Any,
) -> Samples:
    """Play independent runs of one setting to their end.

    Args:
        samples: How many runs.
        seed: Every run's seed derives from it. A fresh one by default.
        jobs: Threads; one a core by default. The results do not depend on it.
        times: Episode counts at which to record trajectories.
        measures: Measures to record besides the standard ones.
        agent_class: A subclass of `LexiconAgent`. Threads do not speed up its Python; `sweep` does.
        progress: Whether to show a progress bar.
        **settings: The fields of `Settings`.

    Example:
        >>> from lexicon_abm import run_samples
        >>> samples = run_samples(5, seed=1, rule="naming-game", n_agents=10)
        >>> samples.runs["episodes"].tolist()
        [64, 52, 81, 241, 146]
    """
    settings = without_brackets(settings)
    plan = resolve(Settings.of(settings))
    samples = checked_number("samples", samples, int, 1)
    seed = as_seed(seed, "seed")
    times = checked_times(times)
    require_memory(samples * (1 + len(times)) * _BYTES_PER_ROW, "The results", "lower `samples`")
    n_workers = count_workers(jobs, plan.n_bytes)
    agents = {"agent_class": agent_class} if agent_class else {}
    # Those that were given come first, as in a sweep's tables.
    parameters = columns_of(settings | agents | plan.settings.as_dict() | _UNLOGGED)
    recipe = Recipe(SettingIdentity(seed, parameters), plan, measures=listed(measures), times=times)
    if agent_class:
        from lexicon_abm.model import LexiconModel  # bare runs start faster without Mesa

        arguments = {name: getattr(plan.given, name) for name in settings} | agents
        recipe = replace(recipe, plan=None, model_class=LexiconModel, arguments=arguments)

    runs: list[Row] = []
    trajectories: list[Row] = []
    logs: dict[int, pd.DataFrame] = {}
    started = time.perf_counter() - compiler_seconds()
    with (
        threads([recipe], n_workers) as workers,
        progress_bar(samples, "run", shown=progress) as bar,
    ):
        for batch in dispatch([range(samples)], workers):
            if batch:
                runs.extend(batch.runs)
                trajectories.extend(batch.trajectories)
                logs |= batch.logs
            update_progress(bar, batch, workers)
    seconds = time.perf_counter() - compiler_seconds() - started
    table = pd.DataFrame(runs).sort_values("sample", ignore_index=True)
    if plan.settings.engine:
        table["engine"] = plan.settings.engine
    over_time = carry_forward(pd.DataFrame(trajectories), table)
    log = _joined(logs) if logs else None
    names = tuple(sorted(select(recipe.measures)))
    return Samples(plan, seed, table, over_time, seconds, log, parameters, names)
