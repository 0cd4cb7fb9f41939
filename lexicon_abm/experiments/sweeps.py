"""`sweep`: play a study's runs and store them, resuming from what the folder already holds."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lexicon_abm._utils.arrays import Bools
from lexicon_abm._utils.errors import LexiconError, import_extra
from lexicon_abm._utils.processes import count_workers
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.experiments.dispatch import dispatch, update_progress
from lexicon_abm.experiments.manifest import changed_versions, check_same_study, manifest_of
from lexicon_abm.experiments.reproducibility import check_stored_runs
from lexicon_abm.experiments.runs import FAILED, Batch, Recipe, Row
from lexicon_abm.experiments.store import Store
from lexicon_abm.experiments.study import Study
from lexicon_abm.experiments.workers import dask_cluster, processes, threads

_ROWS_PER_PART = 5000
_BYTES_PER_PROCESS = 200_000_000


@dataclass
class Outcome:
    """What one call of `sweep` did. The results are in its folder, for `load_results`.

    Attributes:
        played: Runs played now, the failed ones included.
        reused: Runs that were already stored.
        failed: Runs that raised, or killed their worker. Another call tries them again.
        first_failure: The error of one of those.
        game_seconds: The time inside runs, summed over the workers.
    """

    played: int = 0
    reused: int = 0
    failed: int = 0
    first_failure: str | None = None
    game_seconds: float = 0.0

    def add(self, batch: Batch) -> None:
        failures = [run["failure"] for run in batch.runs if run["stop_reason"] == FAILED]
        self.played += len(batch.runs)
        self.failed += len(failures)
        self.first_failure = self.first_failure or next(iter(failures), None)
        self.game_seconds += batch.seconds


class _Buffer:
    """Collects rows, and writes them to the store as a part.

    It writes at `_ROWS_PER_PART` rows, or after max(1 second, 1% of the time so far). That bounds
    the finished work that is lost if the process is killed.
    """

    def __init__(self, store: Store, has_trajectories: bool) -> None:
        self._store, self._has_trajectories = store, has_trajectories
        self._runs: list[Row] = []
        self._trajectories: list[Row] = []
        self._started = self._written = time.monotonic()

    def add(self, batch: Batch | None) -> None:
        if batch:
            self._runs += batch.runs
            self._trajectories += batch.trajectories
        now = time.monotonic()
        is_due = now - self._written > max(1, (now - self._started) / 100)
        if is_due or len(self._runs) + len(self._trajectories) >= _ROWS_PER_PART:
            self.write()

    def write(self) -> None:
        runs, trajectories = self._runs, self._trajectories
        self._runs, self._trajectories = [], []  # first, so that an interrupt stores none twice
        if runs:
            self._store.append(runs, trajectories if self._has_trajectories else None)
            self._written = time.monotonic()


def _unplayed(
    study: Study, recipes: list[Recipe], store: Store
) -> tuple[list[Bools], dict[str, int]]:
    """For each recipe, a mask of the samples to play; and by key, the highest one stored."""
    unplayed = {recipe.key: np.ones(study.samples, bool) for recipe in recipes}
    last_samples: dict[str, int] = {}
    if store.exists():
        for key, samples in store.finished():
            last_samples[key] = max(last_samples.get(key, 0), *samples)
            if key in unplayed and last_samples[key] < study.samples:
                unplayed[key][samples] = False
    return list(unplayed.values()), last_samples


def _possible_causes(changed: list[str]) -> str:
    versions = f", or the version of {' or '.join(changed)}" if changed else ""
    return (
        f"Your code may have changed, or a file or library that it uses{versions}; or it draws "
        "random numbers that do not follow the run's seed."
    )


def sweep(
    study: Study | str | Path,
    out: str | Path,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
) -> Outcome:
    """Play the runs of a study that a folder does not hold yet, and store them there.

    Impossible settings are refused before anything runs. A run that raises or kills its worker is
    stored as "failed", and the next sweep tries it again. If three of a setting's runs kill their
    workers and none has finished, the rest fail untried.

    Two guards keep runs of different code or data out of one folder:

    - A digest of your source notices edits of your rules, learners, functions and classes, of the
      helpers that they name, and of the numbers, text, containers and arrays that they read. It
      ignores comments, layout, installed libraries, and any dict or list that your code also writes
      to, so keep parameters out of those. Of code without source it has only the names and
      constants.
    - Up to eight stored runs of each setting are played again, for about ten seconds in all, and
      must come out the same. One of each is played however long it takes if the setting runs your
      code, or if the version of lexicon_abm, Python, networkx or NumPy has changed. This misses a
      change that shows in none of those runs, and a folder whose measures do not follow from the
      seed cannot grow.

    Args:
        study: A `Study`, or the path of a TOML one.
        out: The folder: a new one, or one with part of this study.
        jobs: Local processes; one for each core by default. With 1, runs are played in this
            process, which a crash then ends.
        cluster: The address of a Dask scheduler, to run there instead.
        progress: Whether to show a progress bar.

    Example:
        >>> from lexicon_abm import Study, sweep
        >>> game = {"rule": "naming-game", "n_agents": 10}
        >>> sweep(Study(model=game, samples=3), "naming", jobs=1).played
        3
        >>> more = sweep(Study(model=game, samples=5), "naming", jobs=1)
        >>> more.played, more.reused
        (2, 3)
    """
    study = study if isinstance(study, Study) else Study.from_file(study)
    if cluster is not None and jobs is not None:
        raise LexiconError("`jobs` counts local processes, which `cluster` does not use: give one.")
    recipes = study.recipes()
    store = Store(out)
    if cluster is None:
        largest = max(recipe.plan.n_bytes if recipe.plan else 0 for recipe in recipes)
        count = count_workers(jobs, largest + _BYTES_PER_PROCESS)
        pool = threads(recipes, 1) if count == 1 else processes(recipes, count)
    else:
        import_extra("distributed", "dask", "`cluster`")  # before anything is written
        pool = dask_cluster(recipes, cluster)

    with store.locked():
        manifest = manifest_of(study, recipes)
        total = len(recipes) * study.samples
        unplayed, last_samples = _unplayed(study, recipes, store)
        outcome = Outcome(reused=total - sum(int(mask.sum()) for mask in unplayed))
        changed: list[str] = []
        if last_samples:
            check_same_study(store, manifest, last_samples)
            changed = changed_versions(store.manifest(), manifest)
        must_check = {recipe.key for recipe in recipes if changed or recipe.code}
        if outcome.reused == total and not must_check:
            store.write_manifest(manifest)
            return outcome
        with pool as workers:
            if last_samples:
                check_stored_runs(
                    store, workers, must_check, _possible_causes(changed), progress=progress
                )
            store.write_manifest(manifest)
            buffer = _Buffer(store, bool(study.times))
            try:
                with progress_bar(total, "run", shown=progress, done=outcome.reused) as bar:
                    for batch in dispatch(map(np.flatnonzero, unplayed), workers, last_samples):
                        buffer.add(batch)
                        update_progress(bar, batch, workers)
                        if batch:
                            outcome.add(batch)
            finally:
                buffer.write()
    return outcome
