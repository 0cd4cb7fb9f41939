"""Many runs of one setting, on threads, kept in memory."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from lexicon_abm.experiments.dispatch import count_workers, dispatch
from lexicon_abm.experiments.identity import Seeds, describe, setting_key
from lexicon_abm.experiments.runs import Recipe, Row, play_samples
from lexicon_abm.experiments.times import carry_forward, checked_times
from lexicon_abm.limits import require_memory
from lexicon_abm.measures import Measure
from lexicon_abm.plan import Plan, resolve
from lexicon_abm.progress import progress_bar
from lexicon_abm.settings import Settings, checked_number
from lexicon_abm.simulation import fresh_seed

_BYTES_PER_ROW = 1500


@dataclass(frozen=True)
class Samples:
    """What `run_samples` returns.

    Attributes:
        runs: A row a run. `LexiconModel(..., rng=seed)` replays any of them.
        trajectories: A row for each run and `time`. A run that has ended keeps its last state.
        seconds: The time that the games took, without compilation.
    """

    plan: Plan
    seed: int
    runs: pd.DataFrame
    trajectories: pd.DataFrame
    seconds: float


def _warm_up(recipe: Recipe, plan: Plan) -> None:
    """Compile everything that the runs need, on a game that ends before it starts."""
    unplayed = replace(plan, settings=replace(plan.settings, max_episodes=0))
    play_samples(replace(recipe, plan=unplayed), [0])


def run_samples(
    samples: int = 100,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    times: Sequence[int] = (),
    measures: Sequence[str | Measure] = (),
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
        progress: Whether to show a progress bar.
        **settings: The fields of `Settings`.
    """
    plan = resolve(Settings.of(settings))
    samples = checked_number("samples", samples, int, 1)
    seed = fresh_seed() if seed is None else int(checked_number("seed", seed, int, 0))
    times = checked_times(times)
    require_memory(samples * (1 + len(times)) * _BYTES_PER_ROW, "The results", "lower `samples`")
    n_workers = count_workers(jobs, plan.n_bytes)
    columns = {name: describe(value) for name, value in plan.settings.as_dict().items()}
    recipe = Recipe(
        setting_key(columns), Seeds(seed, columns), plan, measures=measures, times=times
    )
    _warm_up(recipe, plan)

    started = time.perf_counter()
    runs, trajectories = _play_on_threads(recipe, samples, n_workers, progress)
    seconds = time.perf_counter() - started
    return Samples(
        plan,
        seed,
        pd.DataFrame(runs).sort_values("sample", ignore_index=True),
        carry_forward(pd.DataFrame(trajectories), ["sample"]),
        seconds,
    )


def _play_on_threads(
    recipe: Recipe, samples: int, n_workers: int, progress: bool
) -> tuple[list[Row], list[Row]]:
    runs: list[Row] = []
    trajectories: list[Row] = []
    abandoned = threading.Event()
    latest = [0]

    def watch(episodes: int) -> None:
        latest[0] = episodes
        if abandoned.is_set():
            raise CancelledError

    pool = ThreadPoolExecutor(n_workers)
    try:
        with progress_bar(samples, "run", shown=progress) as bar:
            for batch in dispatch(
                [(recipe, range(samples))],
                lambda recipe, some: pool.submit(play_samples, recipe, some, watch),
                lambda: n_workers,
            ):
                if batch:
                    runs.extend(batch.runs)
                    trajectories.extend(batch.trajectories)
                bar.set_postfix_str("" if batch else f"episode {latest[0]:,}", refresh=False)
                bar.update(len(batch.runs) if batch else 0)
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)
    return runs, trajectories
