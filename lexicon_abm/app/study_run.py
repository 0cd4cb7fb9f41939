"""The study page's sweep. Its results are in a temporary folder until the study is replaced."""

import itertools
import time
from collections import Counter
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd

from lexicon_abm._io.csv_writer import csv_bytes
from lexicon_abm.app.fields import Value
from lexicon_abm.app.network_upload import Read
from lexicon_abm.experiments.results import load_results
from lexicon_abm.experiments.store import Store
from lexicon_abm.experiments.study import Study
from lexicon_abm.experiments.summary import summarize
from lexicon_abm.experiments.sweeps import sweep

OUTCOMES = {"finished": "share of runs that finished", "episodes_median": "median episodes"}
"""What can be drawn besides the measures."""

_PLAY_TO_SUMMARY_RATIO = 5  # so that summaries take a small share of the time


class Axis(NamedTuple):
    """A field that is varied, with its values as they were typed and as the model takes them."""

    name: str
    label: str
    texts: list[str]
    values: list[Any]

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)


class StudyRun:
    """A study, and what has been played of it.

    Attributes:
        points: For each setting, in the study's order, its place on each axis.
        keys: Each point's `setting` in the results. Points that are the same game share one.
        held: The population page's entries that are held fixed; `about` says them in words.
        summary: A row for each of `points`, as last refreshed; None before any run.
        clicks: How many runs of each point have been asked for.
        view: What the user has chosen in the chart's menus, by their labels.
    """

    def __init__(
        self,
        study: Study,
        axes: Sequence[Axis],
        keys: Sequence[str],
        measure: str,
        value: Value,
        held: Value,
        about: str,
        read: Read | None,
        notes: Sequence[str],
    ) -> None:
        self.study, self.axes, self.measure, self.read = study, axes, measure, read
        self.value, self.held, self.about = value, held, about
        self.notes = list(dict.fromkeys(notes))
        self.points = list(itertools.product(*(range(len(axis.texts)) for axis in axes)))
        self.summary: pd.DataFrame | None = None
        self.clicks = Counter[int]()
        self.view: dict[str, str] = {}
        self.keys, self._folder, self._next_refresh = list(keys), TemporaryDirectory(), 0.0

    def play(self) -> None:
        """Play the runs that are still to come."""
        try:
            outcome = sweep(self.study, self._folder.name, jobs=1)
            if outcome.failed:
                self.notes.append(f"{outcome.failed:,} runs failed: {outcome.first_failure}")
        finally:
            self._next_refresh = 0
            self.refresh_summary()

    def refresh_summary(self) -> None:
        """Summarise what is stored, unless that was done a moment ago."""
        if (started := time.monotonic()) < self._next_refresh or not Store(
            self._folder.name
        ).exists():
            return
        summary = summarize(self._folder.name).set_index("setting").loc[self.keys]
        self.summary = summary if summary[["runs", "failed"]].any(axis=None) else None
        self._next_refresh = time.monotonic() + _PLAY_TO_SUMMARY_RATIO * (
            time.monotonic() - started
        )

    def entries(self, point: int) -> dict[str, str]:
        """What sets a point apart, as it is typed into the population's fields."""
        places = zip(self.axes, self.points[point], strict=True)
        return {axis.name: axis.texts[place] for axis, place in places}

    def name(self, point: int) -> str:
        texts = zip(self.axes, self.entries(point).values(), strict=True)
        return ", ".join(f"{axis.label} {text}" for axis, text in texts)

    def runs(self, point: int) -> pd.DataFrame:
        runs = load_results(self._folder.name)
        return runs[runs["setting"] == self.keys[point]]

    def rows(self) -> str:
        return csv_bytes(load_results(self._folder.name)).decode()

    def close(self) -> None:
        self._folder.cleanup()
