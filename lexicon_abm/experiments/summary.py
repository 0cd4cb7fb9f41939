"""Each setting's means and confidence intervals, and its counts of incomplete runs."""

import warnings
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.experiments.corrected_rows import with_corrections
from lexicon_abm.experiments.intervals import mean_interval
from lexicon_abm.experiments.results import current_runs, settings_table
from lexicon_abm.experiments.runs import CUT_OFF, ENDING_TIMES, FAILED
from lexicon_abm.experiments.samples import Samples
from lexicon_abm.experiments.store import Store, optional_columns
from lexicon_abm.experiments.study import Study
from lexicon_abm.features.meanings import UTILITIES
from lexicon_abm.measures import UNBOUNDED, Range, range_of

_SURVIVAL = [f"episodes_{part}" for part in ("median", "median_low", "median_high", "censored")]


def _pooled(parts: list[pd.DataFrame], name: str) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Each setting's count n, mean m and standard error of a measure, over all parts.

    If part k has n_k values, with mean m_k and sample variance v_k, then

        n = sum_k n_k,    m = sum_k n_k m_k / n,
        SS = sum_k [(n_k - 1) v_k + n_k (m_k - m)^2],

    and the standard error is sqrt(SS / (n (n - 1))).
    """
    moments = pd.concat(part[name] for part in parts)
    counts, means = moments["count"], moments["mean"].where(moments["count"] > 0, 0)
    n, is_undefined = counts.groupby("setting").sum(), means.isna().groupby("setting").any()
    mean = ((counts * means).groupby("setting").sum() / n).mask(is_undefined)
    between = counts * (means - mean.reindex(moments.index)) ** 2
    squares = ((counts - 1) * moments["var"].fillna(0) + between).groupby("setting").sum()
    return n, mean, np.sqrt(squares / (n - 1).where((n > 1) & np.isfinite(mean)) / n)


def _durations(runs: pd.DataFrame) -> pd.DataFrame:
    """Each run's `episodes`, and whether it `ended` as asked. If not, its time is censored."""
    runs = runs[runs["stop_reason"] != FAILED].reindex(
        columns=["setting", "episodes", "finished", "stop_reason"]
    )
    ended = runs["finished"].eq(True) & ~runs["stop_reason"].isin(CUT_OFF)
    return runs[["setting", "episodes"]].assign(ended=ended)


def _survival(runs: pd.DataFrame) -> list[float]:
    """Kaplan and Meier's median time, its 95% interval, and the share of runs that did not end."""
    from scipy import stats  # slow to import

    times, ended = runs["episodes"].to_numpy(float), runs["ended"].to_numpy()
    times = np.where(ended, times, times.max())  # one that froze without the ending never ends
    survival = stats.ecdf(stats.CensoredData.right_censored(times, ~ended)).sf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # none where it is 0
        band = survival.confidence_interval(method="log-log")
    lowest = np.where(survival.probabilities == 0, 0, band.low.probabilities)
    curves = (survival.probabilities, lowest, band.high.probabilities)
    halved = (survival.quantiles[curve <= 0.5 + 1e-9] for curve in curves)
    return [*(next(iter(moments), np.nan) for moments in halved), 1 - ended.mean()]


def _range(moments: list[pd.DataFrame], name: str, settings: pd.DataFrame) -> Range:
    """The measure's possible values, or no bounds if some runs lie outside them.

    They can, since a user's function may have the name of a built-in measure. And a payoff is no
    share where it has costs or a table of utilities.
    """
    tables = settings.filter(["utility", "word_costs"]).stack().dropna()
    if name.partition(":")[0].removeprefix("mean_") == "payoff" and {*tables} - {*UTILITIES}:
        return UNBOUNDED
    within, extremes = range_of(name), pd.concat(part[name] for part in moments)
    is_outside = (extremes["min"] < within.low - 1e-6) | (extremes["max"] > within.high + 1e-6)
    return UNBOUNDED if is_outside.any() else within


def _statistics(
    moments: list[pd.DataFrame], name: str, counts: pd.DataFrame, within: Range
) -> pd.DataFrame:
    """The columns NAME, NAME_se, NAME_low, NAME_high and NAME_n."""
    n, mean, error = (part.reindex(counts.index) for part in _pooled(moments, name))
    if name in ENDING_TIMES:
        mean, error = mean.where(n == counts["runs"]), error.where(n == counts["runs"])
    if name == "episodes":
        error = error.where(counts["episodes_censored"] == 0)
    low, high = mean_interval(mean, error, n, within)
    parts = {"": mean, "_se": error, "_low": low, "_high": high}
    parts["_n"] = n.fillna(0).astype(int)
    return pd.DataFrame({name + suffix: values for suffix, values in parts.items()})


def _summary_table(
    settings: pd.DataFrame, parts: Iterable[pd.DataFrame], measures: Sequence[str], samples: int
) -> pd.DataFrame:
    """The summary, indexed by each setting's key.

    Args:
        settings: A row for each setting, with its key as `setting` and its parameters.
        parts: Tables of runs. They are read one at a time, since all may not fit in memory.
        measures: The measures that every run records.
        samples: How many runs each setting should have.
    """
    summary = settings.set_index("setting")
    names = [*measures, "episodes", *ENDING_TIMES, "finished"]
    optional = [name for name in optional_columns(measures) if name not in names]
    present: set[str] = set()
    moments, durations = [], []
    counts = pd.DataFrame(0, summary.index, ["runs", "unfinished", "failed"])
    for runs in parts:
        values = runs.reindex(columns=[*names, *optional]).astype(float).groupby(runs["setting"])
        moments.append(values.agg(["count", "mean", "var", "min", "max"]))
        present |= set(runs.columns)
        durations.append(_durations(runs))
        failed = runs["stop_reason"] == FAILED
        unfinished = runs.reindex(columns=["finished"])["finished"].eq(False)
        kinds = pd.DataFrame({"runs": ~failed, "unfinished": unfinished, "failed": failed})
        counts += kinds.groupby(runs["setting"]).sum().reindex(summary.index, fill_value=0)
    counts["missing"] = samples - counts["runs"] - counts["failed"]
    summary = summary.join(counts)
    if not moments:
        return summary
    names += [name for name in optional if name in present]
    medians = {key: _survival(runs) for key, runs in pd.concat(durations).groupby("setting")}
    counts = counts.join(pd.DataFrame(list(medians.values()), list(medians), _SURVIVAL, float))
    statistics = [
        _statistics(moments, name, counts, _range(moments, name, summary)) for name in names
    ]
    return pd.concat([summary, *statistics, counts[_SURVIVAL]], axis="columns")


def _summarize_samples(samples: Samples) -> pd.DataFrame:
    runs = samples.runs
    settings = settings_table({runs["setting"].iloc[0]: samples.parameters})
    if taken := set(samples.measures) & set(settings):
        raise LexiconError(f"One of `measures` is called {min(taken)}, as a setting is: rename it.")
    return _summary_table(settings, [runs], samples.measures, len(runs)).reset_index()


def summarize(folder: str | Path | Samples, study: Study | None = None) -> pd.DataFrame:
    """A table with a row for each setting: its parameters, counts of runs, and statistics.

    `NAME` is the mean of the `NAME_n` values of a measure that are not NaN, `NAME_se` its standard
    error, and `NAME_low` to `NAME_high` its 95% interval. That stays within a built-in measure's
    range: it is a beta interval for a share or a correlation, and a gamma interval for a count or a
    time. Your own measures have Student's.

    `runs` were played to their end. Among them, `unfinished` runs reached `max_episodes` or froze
    without the ending that was asked for, and are in the means as they stood. `failed` runs raised
    and `missing` ones have not been played; neither has values. `finished` is the share of `runs`
    that reached the ending, with its exact binomial (Clopper-Pearson) interval.

    `freezing_time` and `consensus_time` are given only if every run got there, since a mean over
    the quick ones would mislead. `episodes_censored` is the share that did not reach the ending; if
    there are any, `episodes` has no interval. `episodes_median` is the Kaplan-Meier median, with
    its 95% interval, and is empty unless half the runs ended.

    Args:
        folder: The folder of a sweep, or the result of `run_samples`, which gives one row.
        study: With a folder, makes the rows the settings in the study's order, repeats included.

    Example:
        >>> from lexicon_abm import Study, summarize, sweep
        >>> game, sizes = {"rule": "naming-game"}, {"n_agents": [5, 20]}
        >>> outcome = sweep(Study(model=game, vary=sizes, samples=5), "sizes", jobs=1)
        >>> summarize("sizes")[["n_agents", "runs", "episodes", "episodes_se"]].round(1)
           n_agents  runs  episodes  episodes_se
        0         5     5      24.8          1.8
        1        20     5     235.4         32.6
    """
    if isinstance(folder, Samples):
        if study is not None:
            raise LexiconError("`study` orders the settings of a sweep's folder: leave it out.")
        return _summarize_samples(folder)
    if not isinstance(folder, str | PathLike):
        raise LexiconError(
            "summarize takes the folder that was given to `sweep`, or the whole result of "
            f"`run_samples`, not this {type(folder).__name__}."
        )
    store = Store(folder)
    stored = store.manifest()["study"]
    settings = settings_table(stored["settings"])
    summary = _summary_table(settings, current_runs(store), stored["measures"], stored["samples"])
    if study is not None:
        keys = [recipe.key for recipe in study.listed_recipes()]
        if not set(keys) <= set(summary.index):
            raise LexiconError(f"{folder} lacks some of the study's settings: sweep it first.")
        if (study.seed, study.samples) != (stored["seed"], stored["samples"]):
            raise LexiconError(f"{folder} was swept with another `seed` or number of `samples`.")
        summary = summary.loc[keys]
    return with_corrections(store, summary.reset_index())
