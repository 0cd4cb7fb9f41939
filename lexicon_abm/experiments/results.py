"""A store's results as tidy tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.experiments.corrected_rows import with_corrections
from lexicon_abm.experiments.runs import FAILED
from lexicon_abm.experiments.store import Store
from lexicon_abm.experiments.times import carry_forward
from lexicon_abm.simulation.describing import Cell

_RUN = ["setting", "sample"]


def settings_table(settings: Mapping[str, Mapping[str, Cell]]) -> pd.DataFrame:
    """A row for each setting, from its parameters by its key. Those that none uses are left out."""
    table = pd.DataFrame([{"setting": key, **columns} for key, columns in settings.items()])
    return table.dropna(axis="columns", how="all")


def current_parts(store: Store) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each part's file name and its runs, without duplicates.

    A run counts once even if a part was copied. A failed run is left out once a retry has finished.
    """
    study = store.manifest()["study"]
    finished = {key: np.zeros(study["samples"], bool) for key in study["settings"]}
    seen = {key: np.zeros(study["samples"], bool) for key in study["settings"]}
    for key, samples in store.finished():
        if key in finished:
            finished[key][[sample for sample in samples if sample < study["samples"]]] = True
    for name, runs in store.parts():
        runs = runs[runs["setting"].isin(seen) & (runs["sample"] < study["samples"])]
        numbers = runs["sample"].to_numpy()
        failed = (runs["stop_reason"] == FAILED).to_numpy()
        is_current = np.zeros(len(runs), bool)
        for key, rows in runs.groupby("setting").indices.items():
            is_superseded = failed[rows] & finished[key][numbers[rows]]
            current = rows[~seen[key][numbers[rows]] & ~is_superseded]
            seen[key][numbers[current]] = True
            is_current[current] = True
        if is_current.any():
            yield name, runs[is_current]


def current_runs(store: Store) -> Iterator[pd.DataFrame]:
    return (runs for _, runs in current_parts(store))


def _with_settings(store: Store, rows: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """Join the rows to their settings' parameters. Without rows, it has these `columns`."""
    rows = [part for part in rows if len(part)] or [pd.DataFrame(columns=[*_RUN, "seed", *columns])]
    ordered = pd.concat(rows).sort_values("sample", kind="stable")
    return settings_table(store.manifest()["study"]["settings"]).merge(ordered, on="setting")


def load_results(folder: str | Path) -> pd.DataFrame:
    """A table with a row for each run: `setting`, parameters, `sample`, `seed` and measures.

    A run that raised has the `stop_reason` "failed", its message in `failure`, and no measures. If
    a later release corrects some of the rows, a column `correction` says what was wrong.

    Args:
        folder: The folder of a sweep.
    """
    store = Store(folder)
    results = [*store.manifest()["study"]["measures"], "episodes", "stop_reason", "finished"]
    runs = _with_settings(store, list(current_runs(store)), results)
    absent = [name for name in results if name not in runs]
    return with_corrections(store, runs.reindex(columns=[*runs.columns, *absent]))


def load_trajectories(folder: str | Path) -> pd.DataFrame:
    """A table with a row for each run and `time`.

    A run that has ended keeps its last state at later times. A setting whose runs were cut off, by
    `max_episodes` or the end of the contacts, has that episode as its last `time`. A run that
    failed has a row without measures at each of its setting's times.

    Args:
        folder: The folder of a sweep whose study has `times`.
    """
    store = Store(folder)
    study = store.manifest()["study"]
    if not study["times"]:
        raise LexiconError(f"The study in {folder} recorded no trajectories: give it `times`.")
    parts, endings, failed = [], [], []
    for name, runs in current_parts(store):
        played = runs[runs["stop_reason"] != FAILED]
        failed.append(runs.loc[runs["stop_reason"] == FAILED, [*_RUN, "seed"]])
        if len(played):
            parts.append(store.trajectories(name).merge(played[_RUN], on=_RUN))
            endings.append(played[["setting", "episodes", "stop_reason"]])
    if parts:
        parts = [carry_forward(pd.concat(parts, ignore_index=True), pd.concat(endings))]
        parts.append(pd.concat(failed).merge(parts[0][["setting", "time"]].drop_duplicates()))
    table = _with_settings(store, parts, ["time", "episodes", *study["measures"]])
    return with_corrections(store, table)
