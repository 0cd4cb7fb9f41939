"""The episode counts at which a trajectory is recorded, and trajectories made comparable."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lexicon_abm.errors import LexiconError
from lexicon_abm.settings import checked_number

MAX_TIMES = 100_000


def log_times(until: int, per_decade: int = 10) -> list[int]:
    """Zero, then evenly spaced on a logarithmic axis from 1 to `until`."""
    until = checked_number("until", until, int, 0)
    per_decade = checked_number("per_decade", per_decade, int, 1, 1000)
    exponents = np.arange(np.log10(max(until, 1)) * per_decade) / per_decade
    return sorted({0, until, *(min(until, round(10**exponent)) for exponent in exponents)})


def linear_times(until: int, every: int) -> list[int]:
    """Zero, then one every so many episodes up to `until`."""
    until, every = checked_number("until", until, int, 0), checked_number("every", every, int, 1)
    _check_count(until // every)
    return [*range(0, until, every), until]


def _check_count(n_times: int) -> None:
    if n_times > MAX_TIMES:
        raise LexiconError(
            f"A trajectory holds at most {MAX_TIMES:,} `times`, not {n_times:,}: space them wider."
        )


def checked_times(times: Sequence[int]) -> tuple[int, ...]:
    _check_count(len(times))
    return tuple(sorted({checked_number("times", moment, int, 0) for moment in times}))


def carry_forward(trajectories: pd.DataFrame, run: list[str]) -> pd.DataFrame:
    """Repeat each run's last state at later times, so that a mean is not one over survivors."""
    if trajectories.empty:
        return trajectories
    last = trajectories.sort_values("time").groupby(run, sort=False).tail(1)
    times = trajectories[[*run[:-1], "time"]].drop_duplicates()
    join = {"on": run[:-1]} if run[:-1] else {"how": "cross"}
    repeated = last.rename(columns={"time": "_ended"}).merge(times, **join)
    repeated = repeated[repeated["time"] > repeated["_ended"]][trajectories.columns]
    return pd.concat([trajectories, repeated]).sort_values([*run, "time"], ignore_index=True)
