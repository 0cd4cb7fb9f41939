"""Where the probability of a yes-or-no outcome crosses one half, by isotonic regression.

At the setting's i-th value, in ascending order, `hits[i]` of `runs[i]` runs have the outcome, and
`fit[i]` is its estimated probability.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import interpolate, optimize, special

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.errors import LexiconError, unknown

_TAIL = 0.025  # on each side of the interval
_MOST_BINS, _SIGNIFICANCE = 12, 1e-3  # for the test of monotonicity
_MOST_DEGREES = 40  # of freedom; higher ones have negligible weight in the chi-bar-squared mixture


class CriticalPoint(NamedTuple):
    """What `critical_point` returns.

    Attributes:
        value: The setting's value at which the outcome's probability is estimated to be 1/2.
        low: The lower end of its 95% confidence interval, which is a value that was tried.
        high: The upper end, likewise.
    """

    value: float
    low: float
    high: float


def _require_one_series(results: pd.DataFrame, setting: str) -> None:
    """Refuse a sweep's rows unless they are independent runs along one curve.

    Other parameters must be fixed, or monotonic in `setting`. They are the columns between
    "setting" and "sample".
    """
    if (results.groupby(setting)["setting"].nunique() > 1).any():
        raise LexiconError(f"Several settings share a value of {setting}: select one of each.")
    if "seed" in results and results["seed"].duplicated().any():
        raise LexiconError(
            "Some of these rows are one run, since they share a seed, as settings do that differ "
            "only in when they stop. For the time by which half have ended, see `episodes_median`."
        )
    if "sample" in results:
        series = results.drop_duplicates(setting).sort_values(setting).loc[:, "setting":"sample"]
        for name in series.columns[1:-1]:
            values = series[name].dropna()  # empty where the setting does not apply
            is_monotonic = pd.api.types.is_numeric_dtype(values) and (
                values.is_monotonic_increasing or values.is_monotonic_decreasing
            )
            if values.nunique() > 1 and not is_monotonic:
                raise LexiconError(f"{name} varies too: select the runs with one value of it.")


def _counts(results: pd.DataFrame, setting: str, outcome: str) -> pd.DataFrame:
    """For each value of the setting, the runs with the outcome (`sum`) and all runs (`count`)."""
    for name in (setting, outcome):
        if name not in results:
            raise unknown("column", name, map(str, results.columns))
    values = results[setting]
    if not pd.api.types.is_numeric_dtype(values) or values.isna().any() or np.isinf(values).any():
        raise LexiconError(f"{setting} must be a number in every run: select those that have one.")
    if not results[outcome].isin([True, False]).all():
        raise LexiconError(
            f"{outcome} must be True or False in every run, as `finished` is unless a run failed: "
            "give a row a run, as load_results does."
        )
    if "setting" in results:
        _require_one_series(results, setting)
    return results.astype({outcome: int}).groupby(setting)[outcome].agg(["sum", "count"])


def _isotonic_fit(hits: Floats, runs: Floats) -> Floats:
    """The maximum-likelihood probabilities that never fall. Rounded, so that 1/2 is exact."""
    return np.asarray(optimize.isotonic_regression(hits / runs, weights=runs).x).round(12)


def _deviances(hits: Floats, runs: Floats) -> Floats:
    """Each value's term in the binomial deviance of the isotonic fit.

    With k hits in n runs and the fitted probability p, it is
    2 [k ln(k / (n p)) + (n - k) ln((n - k) / (n (1 - p)))].
    """
    expected = runs * _isotonic_fit(hits, runs)
    halves = special.rel_entr(hits, expected) + special.rel_entr(runs - hits, runs - expected)
    return np.asarray(2 * np.maximum(halves, 0))  # rounding can leave a perfect fit below 0


def _could_be_rising(hits: Floats, runs: Floats) -> bool:
    """The deviance test, in bins, since the chi-squared approximation needs several runs in each.

    Each bin that the fit pools with its neighbour is a degree of freedom.
    """
    bins = np.array_split(np.arange(len(runs)), min(len(runs), _MOST_BINS))
    hits, runs = (np.add.reduceat(counts, [one[0] for one in bins]) for counts in (hits, runs))
    fit = _isotonic_fit(hits, runs)
    uncertain = fit[(fit > 0) & (fit < 1)]
    degrees = len(uncertain) - len(np.unique(uncertain))
    return not degrees or special.chdtrc(degrees, _deviances(hits, runs).sum()) > _SIGNIFICANCE


@cache
def _chi_bar_squared_quantile(n_values: int) -> float:
    """What the statistic of `_n_values_below_half` exceeds with probability `_TAIL` at most.

    The least favourable curve is 1/2 everywhere. The statistic is then a mixture of chi-squared
    variables, with a degree of freedom for each level of the fit below 1/2. For equal samples,
    that number of levels has the generating function prod_i (1 - 1/(2i) + s/(2i)), i = 1 ... n.
    """
    weights = np.ones(1)
    for i in range(1, n_values + 1):
        weights = np.convolve(weights, [1 - 0.5 / i, 0.5 / i])[: _MOST_DEGREES + 1]
    degrees = np.arange(1, len(weights))
    return float(optimize.brentq(lambda x: weights[1:] @ special.chdtrc(degrees, x) - _TAIL, 1, 99))


def _n_values_below_half(fit: Floats, runs: Floats) -> int:
    """At how many of the first values a rising probability is significantly below 1/2.

    If p_j >= 1/2, so is every later p_i. The evidence against that is the sum over i >= j of
    z_i^2, where z_i = max(0, 1/2 - fit_i) / sqrt(1 / (4 runs_i)).
    """
    squares = 4 * runs * np.maximum(0.5 - fit, 0) ** 2
    statistics = np.cumsum(squares[::-1])
    return int(np.count_nonzero(statistics > _chi_bar_squared_quantile(len(fit))))


def _crossing(values: Floats, fit: Floats, runs: Floats) -> float:
    """Where a monotone cubic through the log-odds of a rising fit is zero."""
    if len(at_half := values[fit == 0.5]):
        return float(at_half[0] + at_half[-1]) / 2
    above = int(np.searchsorted(fit, 0.5))
    left, right = values[above - 1], values[above]
    if fit[above] - fit[above - 1] == 1:
        return float(left + right) / 2
    half_a_run = 0.5 / (runs.sum() / len(runs) + 1)  # keeps the log-odds of 0 and 1 finite
    log_odds = special.logit(fit.clip(half_a_run, 1 - half_a_run))
    curve = interpolate.PchipInterpolator(values, log_odds)
    return float(optimize.brentq(curve, left, right, xtol=1e-9 * (right - left)))


def critical_point(results: pd.DataFrame, setting: str, outcome: str = "finished") -> CriticalPoint:
    """Where the share of runs with an outcome crosses one half, and its 95% interval.

    It assumes only that the probability rises, or falls, with the setting, and fits it by isotonic
    regression. The point is interpolated in that fit's log-odds. Where the outcome jumps from never
    to always between two values, it lies midway.

    The interval ends at the nearest values tried at which the probability is significantly below
    and above one half (one-sided chi-bar-squared tests, 2.5% each). Runs cannot show where a curve
    crosses between two values, so to narrow the interval, try more values inside it.

    It refuses if either end is lacking, or if the shares both rise and fall (deviance test,
    p < 0.001).

    Args:
        results: A row for each run, as from `load_results`, in which other settings are fixed,
            or rise or fall with this one.
        setting: The column of the number that was varied.
        outcome: A column of True and False.

    Example:
        >>> import pandas as pd
        >>> from lexicon_abm import critical_point
        >>> shares = [0.1] * 10 + [0.2] * 10 + [0.3] * 10
        >>> runs = pd.DataFrame({"committed": shares, "finished": [False] * 15 + [True] * 15})
        >>> [round(share, 3) for share in critical_point(runs, "committed")]
        [0.2, 0.1, 0.3]
    """
    counts = _counts(results, setting, outcome)
    values, yes, runs = (
        column.to_numpy(float) for column in (counts.index, counts["sum"], counts["count"])
    )
    unbracketed = LexiconError(
        f"These runs do not show on both sides where {outcome} crosses one half: widen the range "
        f"of {setting}, or raise `samples`."
    )
    if not ((2 * yes > runs).any() and (2 * yes < runs).any()):
        raise unbracketed
    # Where the outcome becomes rarer, its absence rises, and crosses one half at the same point.
    hits = min(yes, runs - yes, key=lambda hits: _deviances(hits, runs).sum())
    if not _could_be_rising(hits, runs):
        worst = _deviances(hits, runs).argmax()
        raise LexiconError(
            f"The share of {outcome} both rises and falls. One step fits least where {setting} is "
            f"{values[worst]:g} ({yes[worst]:.0f} of {runs[worst]:.0f} runs): select a narrower "
            "range around one crossing."
        )
    fit = _isotonic_fit(hits, runs)
    n_below = _n_values_below_half(fit, runs)
    n_above = _n_values_below_half(1 - fit[::-1], runs[::-1])
    if not (n_below and n_above):
        raise unbracketed
    low, high = float(values[n_below - 1]), float(values[-n_above])
    return CriticalPoint(_crossing(values, fit, runs), low, high)
