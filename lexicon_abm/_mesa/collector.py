"""Mesa's data collector, made safe to watch, to interrupt and to resume."""

import math
from itertools import chain
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

import mesa
import numpy as np
import pandas as pd

from lexicon_abm._utils.errors import LexiconError

# Kept outside the collectors, since a lock cannot be pickled or copied.
_LOCKS: "WeakKeyDictionary[Collector, RLock]" = WeakKeyDictionary()


def _nothing(model: mesa.Model) -> float:
    return math.nan


class Collector(mesa.DataCollector):
    """Mesa fills a row a column at a time, and has no table while one is half full."""

    earlier_agent_vars: pd.DataFrame | None = None  # from a checkpoint

    def __init__(self, *reporters: Any) -> None:
        super().__init__(*reporters)
        # Mesa keeps one record of the agents for a step, though `play` can lead to many moments.
        self.agent_moments: list[tuple[float, int, int]] = []  # step, episodes, agents
        self._agent_rows: list[list[Any]] = []

    @property
    def _lock(self) -> RLock:
        """SolaraViz plays in one thread and draws in another."""
        return _LOCKS.setdefault(self, RLock())

    def add_column(self, name: str, reporter: Any = _nothing, earlier: Any = math.nan) -> None:
        """A column for the model, unless there is one. Rows so far get the value `earlier`."""
        with self._lock:
            n_rows = min(map(len, self.model_vars.values()), default=0)
            self.model_reporters.setdefault(name, reporter)
            self.model_vars.setdefault(name, [earlier] * n_rows)

    def collect(self, model: mesa.Model) -> None:
        with self._lock:
            lengths = [(column, len(column)) for column in self.model_vars.values()]
            try:
                super().collect(model)
            except BaseException as error:  # Ctrl-C too
                for column, length in lengths:
                    del column[length:]
                if type(error) is RuntimeError and isinstance(error.__cause__, LexiconError):
                    raise error.__cause__ from None  # Mesa 3.5 wraps it at the first collection
                raise
            if self.agent_reporters:
                self._keep_agent_rows(getattr(model, "episodes", 0))

    def _keep_agent_rows(self, episodes: int) -> None:
        step, rows = next(reversed(self._agent_records.items()))
        if self._agent_rows and self.agent_moments[-1][:2] == (step, episodes):
            del self.agent_moments[-1], self._agent_rows[-1]
        self.agent_moments.append((step, episodes, len(rows)))
        self._agent_rows.append(rows)

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        with self._lock:
            return super().get_model_vars_dataframe()

    def agent_table(self) -> pd.DataFrame:
        """Every moment at which the agents were recorded."""
        names, rows = ["Step", "AgentID"], list(chain.from_iterable(self._agent_rows))
        table = pd.DataFrame.from_records(rows, names, columns=[*names, *self.agent_reporters])
        if self.earlier_agent_vars is None:
            return table
        return (
            pd.concat([self.earlier_agent_vars, table])
            if len(table)
            else self.earlier_agent_vars.copy()
        )

    def get_agent_vars_dataframe(self) -> pd.DataFrame:
        """Where a step holds several moments, a column `episodes` tells them apart."""
        with self._lock:
            if not self.agent_moments:
                return super().get_agent_vars_dataframe()
            table, (steps, episodes, sizes) = (
                self.agent_table(),
                zip(*self.agent_moments, strict=True),
            )
        if len(set(steps)) < len(steps) and "episodes" not in table:
            table.insert(0, "episodes", np.repeat(episodes, sizes))
        return table
