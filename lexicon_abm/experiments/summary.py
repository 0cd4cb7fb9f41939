"""Means with confidence intervals, and a count of every run that is not an ordinary one."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lexicon_abm.experiments.results import current_runs, settings_table
from lexicon_abm.experiments.runs import FAILED
from lexicon_abm.experiments.store import Store

_ENDING_TIMES = ["freezing_time", "consensus_time"]
COUNTS = ["runs", "unfinished", "failed", "missing"]


def _pooled(parts: list[pd.DataFrame], name: str) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Each setting's count, mean and standard error, from those of the store's parts."""
    moments = pd.concat(part[name] for part in parts).fillna(0)
    n = moments["count"].groupby("setting").sum()
    mean = (moments["count"] * moments["mean"]).groupby("setting").sum() / n
    between = moments["count"] * (moments["mean"] - mean.reindex(moments.index)) ** 2
    squares = ((moments["count"] - 1) * moments["var"] + between).groupby("setting").sum()
    return n, mean, np.sqrt(squares / (n - 1).where(n > 1) / n)


def summarize(folder: str | Path) -> pd.DataFrame:
    """A row a setting: its parameters, counts of runs, and statistics of each measure.

    `NAME` is the mean, `NAME_se` its standard error, and `NAME_low` to `NAME_high` its 95%
    Student interval. `unfinished` runs reached `max_episodes` or froze without the ending that
    was asked for, and are in the means as they stood. `failed` and `missing` ones have no values.
    A time to an ending is given only if every run reached it.
    """
    store = Store(folder)
    study, summary = store.manifest()["study"], settings_table(store).set_index("setting")
    names = [*study["measures"], "episodes", *_ENDING_TIMES]
    moments, counts = [], pd.DataFrame(0, summary.index, COUNTS[:3])
    for runs in current_runs(store):
        values = runs.reindex(columns=["setting", *names]).groupby("setting")
        moments.append(values.agg(["count", "mean", "var"]))
        failed = runs["stop_reason"] == FAILED
        unfinished = runs.reindex(columns=["finished"])["finished"].eq(False)
        kinds = pd.DataFrame({"runs": ~failed, "unfinished": unfinished, "failed": failed})
        counts += kinds.groupby(runs["setting"]).sum().reindex(summary.index, fill_value=0)
    columns = dict(counts.items()) | {
        "missing": study["samples"] - counts["runs"] - counts["failed"]
    }
    for name in names if moments else []:
        n, mean, error = (part.reindex(summary.index) for part in _pooled(moments, name))
        if name in _ENDING_TIMES:
            mean, error = mean.where(n == columns["runs"]), error.where(n == columns["runs"])
        reach = stdtrit(n - 1, 0.975) * error
        columns |= {name: mean, f"{name}_se": error}
        columns |= {f"{name}_low": mean - reach, f"{name}_high": mean + reach}
    return summary.join(pd.DataFrame(columns)).reset_index()
