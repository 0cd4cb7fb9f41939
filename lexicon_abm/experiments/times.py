"""The episode counts at which trajectories are recorded, and padding runs that end early."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lexicon_abm._utils.checks import checked_list, checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.experiments.runs import CUT_OFF

MAX_TIMES = 100_000


def log_times(last: int, per_decade: int = 10) -> list[int]:
    """Episode counts for trajectories: zero, then evenly spaced on a logarithmic axis.

    Args:
        last: The last count.
        per_decade: The number of counts for each factor of ten.

    Example:
        >>> from lexicon_abm import log_times
        >>> log_times(1000, per_decade=2)
        [0, 1, 3, 10, 32, 100, 316, 1000]
    """
    last = checked_number("last", last, int, 0)
    per_decade = checked_number("per_decade", per_decade, int, 1, 1000)
    exponents = np.arange(np.log10(max(last, 1)) * per_decade) / per_decade
    return sorted({0, last, *(min(last, round(10**exponent)) for exponent in exponents)})


def linear_times(last: int, every: int) -> list[int]:
    """Episode counts for trajectories, evenly spaced from zero.

    Args:
        last: The last count.
        every: The episodes between two counts.
    """
    last, every = checked_number("last", last, int, 0), checked_number("every", every, int, 1)
    _check_count(last // every)
    return [*range(0, last, every), last]


def _check_count(n_times: int) -> None:
    if n_times > MAX_TIMES:
        raise LexiconError(
            f"A trajectory holds at most {MAX_TIMES:,} `times`, not {n_times:,}: space them wider."
        )


def checked_times(times: Sequence[int]) -> tuple[int, ...]:
    times = times if isinstance(times, range) else checked_list("times", times)
    _check_count(len(times))
    return tuple(sorted({checked_number("times", moment, int, 0) for moment in times}))


def carry_forward(trajectories: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Repeat each run's last state at later times, so that a mean is not one over survivors.

    Those are the times that any run reached. But nothing is known beyond the episode at which a
    setting's `runs` were cut off, so that is its last time.
    """
    if trajectories.empty:
        return trajectories
    run = ["setting", "sample"]
    last = trajectories.sort_values("time").groupby(run, sort=False).tail(1)
    times = trajectories[["time"]].drop_duplicates()
    repeated = last.rename(columns={"time": "_ended"}).merge(times, how="cross")
    repeated = repeated.loc[repeated["time"] > repeated["_ended"], trajectories.columns]
    rows = pd.concat([trajectories, repeated]).sort_values([*run, "time"], ignore_index=True)
    cut_at = runs[runs["stop_reason"].isin(CUT_OFF)].groupby("setting")["episodes"].max()
    rows["time"] = np.fmin(rows["time"], rows["setting"].map(cut_at).astype(float)).astype(int)
    return rows.drop_duplicates([*run, "time"], ignore_index=True)
