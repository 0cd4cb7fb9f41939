"""Checking that stored runs can be reproduced, before a sweep adds to them.

A run that comes out differently shows that code, data or libraries have changed.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.experiments.dispatch import dispatch, update_progress
from lexicon_abm.experiments.results import current_parts
from lexicon_abm.experiments.runs import FAILED, Batch, Row, differences
from lexicon_abm.experiments.store import Store
from lexicon_abm.experiments.workers import Workers

_RUNS_PER_SETTING = 8
_SECONDS = 10.0


class _StoredRun(NamedTuple):
    row: Row
    part: str


def _some_runs(store: Store) -> dict[str, dict[int, _StoredRun]]:
    """A few finished runs of each setting by their samples, the shortest first."""
    found: dict[str, list[_StoredRun]] = defaultdict(list)
    for part, runs in current_parts(store):
        finished = runs[runs["stop_reason"] != FAILED].groupby("setting").head(_RUNS_PER_SETTING)
        for row in finished.to_dict("records"):
            if len(found[row["setting"]]) < _RUNS_PER_SETTING:
                found[row["setting"]].append(_StoredRun(row, part))
    for runs in found.values():
        runs.sort(key=lambda run: run.row["episodes"])
    return {key: {run.row["sample"]: run for run in runs} for key, runs in found.items()}


def _differences(store: Store, stored: _StoredRun, again: Row, batch: Batch) -> str:
    """How a repeated run differs from the stored one, at its end or over time. Empty if not."""
    if again["stop_reason"] == FAILED:
        return f"it fails with {again['failure']}"
    if changed := differences(stored.row, again):
        return changed
    trajectory = [row for row in batch.trajectories if row["sample"] == again["sample"]]
    if trajectory:
        rows = store.trajectories(stored.part)
        rows = rows[(rows["setting"] == batch.key) & (rows["sample"] == again["sample"])]
        for before, now in zip(rows.to_dict("records"), trajectory, strict=False):
            if changed := differences(before, now):
                return f"at time {before['time']:,}, {changed}"
    return ""


def check_stored_runs(
    store: Store, workers: Workers, must_check: Collection[str], causes: str, *, progress: bool
) -> None:
    """Play some stored runs again, and raise unless their results are the same.

    Args:
        store: Where the runs are.
        workers: Where to play them.
        must_check: The keys of settings of which one run is played, however long it takes. Other
            runs are started only for `_SECONDS`.
        causes: A sentence for the error, on what may have changed.
        progress: Whether to show a progress bar.
    """
    stored = _some_runs(store)
    samples = [list(stored.get(recipe.key, ())) for recipe in workers.recipes]
    n_required = [int(recipe.key in must_check) for recipe in workers.recipes]
    required = [some[:n] for some, n in zip(samples, n_required, strict=True)]
    optional = [some[n:] for some, n in zip(samples, n_required, strict=True)]

    def batches() -> Iterator[Batch | None]:
        deadline = time.monotonic() + _SECONDS

        def while_there_is_time(turn: int) -> Iterator[list[int]]:
            for some in optional:
                yield some[turn : turn + 1] if time.monotonic() < deadline else []

        yield from dispatch(required, workers)
        for turn in range(_RUNS_PER_SETTING):
            yield from dispatch(while_there_is_time(turn), workers)

    total = sum(map(len, samples))
    with progress_bar(total, "run", shown=progress, label="Checking stored runs") as bar:
        for batch in batches():
            update_progress(bar, batch, workers)
            if batch is None:
                continue
            for again in batch.runs:
                changed = _differences(store, stored[batch.key][again["sample"]], again, batch)
                if changed:
                    raise LexiconError(
                        f"{store.folder} holds runs that no longer come out the same (in sample "
                        f"{again['sample']} of the setting {batch.key}, {changed}). {causes} "
                        "Restore what has changed, or choose another folder."
                    )
        bar.total = bar.n  # time may have run out first
