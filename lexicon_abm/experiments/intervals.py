"""The 95% confidence interval of a mean, within the range that its values can have."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.measures import Range

_TAIL = 0.025
_ROUNDING = 1e-9  # a measure this near an end of its range is at that end


def _beta_interval(share: Floats, error: Floats, n: Floats) -> tuple[Floats, Floats]:
    """The Clopper-Pearson interval for a mean m of n values from 0 to 1, with standard error s.

    The effective number of trials is T = max(n, m (1 - m) / s^2), or n if m is 0 or 1. With
    k = m T, the ends are the 2.5% quantile of Beta(k, T - k + 1) and the 97.5% quantile of
    Beta(k + 1, T - k).

    T is at least n because no such values vary more than yes-or-no outcomes do. Those therefore get
    the exact binomial interval.
    """
    share = np.where(np.minimum(share, 1 - share) < _ROUNDING, share.round(), share)
    trials = np.where(share % 1 == 0, n, np.fmax(n, share * (1 - share) / error**2))
    yes, no = share * trials, (1 - share) * trials
    low = np.where(share == 0, 0, special.betaincinv(yes, no + 1, _TAIL))
    return low, np.where(share == 1, 1, special.betaincinv(yes + 1, no, 1 - _TAIL))


def _gamma_interval(mean: Floats, error: Floats) -> tuple[Floats, Floats]:
    """The exact Poisson interval, rescaled to a mean m of values from 0 up with standard error s.

    The effective count is c = max(1, m^2 / s^2). The ends are m / c times the 2.5% quantile of
    Gamma(c) and the 97.5% quantile of Gamma(c + 1). This is the limit of the beta interval as the
    range's upper end grows.

    c is at least 1 because such values vary most when one of them holds the whole sum.
    """
    count = np.maximum(1, (mean / error) ** 2)
    low, high = special.gammaincinv(count, _TAIL), special.gammaincinv(count + 1, 1 - _TAIL)
    return mean * low / count, mean * high / count


def mean_interval(
    mean: ArrayLike, standard_error: ArrayLike, n: ArrayLike, within: Range
) -> tuple[Floats, Floats]:
    """The lower and upper ends for each mean of n independent values; NaN where there are none.

    It is a beta interval with an effective sample size where the range has two ends, a gamma
    interval where it has only a lower one, and otherwise Student's. The first two approach
    Student's as the standard error becomes small beside the distance from the range's ends.
    """
    mean, error, n = (np.asarray(one, float) for one in (mean, standard_error, n))
    half_width = special.stdtrit(n - 1, 1 - _TAIL) * error
    if math.isinf(within.low):
        return mean - half_width, mean + half_width
    error = half_width / special.ndtri(1 - _TAIL)  # widened, since it is itself an estimate
    excess, span = mean - within.low, within.high - within.low
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if math.isinf(span):
            low, high = _gamma_interval(excess, error)
            is_constant = error <= _ROUNDING * excess
        else:
            low, high = (span * end for end in _beta_interval(excess / span, error / span, n))
            is_inside = np.minimum(excess, span - excess) >= _ROUNDING * span
            is_constant = is_inside & (error <= _ROUNDING * span)
    # The ends take in the mean, which rounding may have put just outside the range.
    return (
        np.where(is_constant, mean, np.minimum(within.low + low, mean)),
        np.where(is_constant, mean, np.maximum(within.low + high, mean)),
    )
