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
    """Clopper and Pearson's, for the number of trials at which a binomial share has this error.

    No values from 0 to 1 vary more than yes-or-no outcomes do, so there are at least n trials.
    Such outcomes therefore get the exact binomial interval, as do values that are all 0 or all 1.
    """
    share = np.where(np.minimum(share, 1 - share) < _ROUNDING, share.round(), share)
    trials = np.where(share % 1 == 0, n, np.fmax(n, share * (1 - share) / error**2))
    yes, no = share * trials, (1 - share) * trials
    low = np.where(share == 0, 0, special.betaincinv(yes, no + 1, _TAIL))
    return low, np.where(share == 1, 1, special.betaincinv(yes + 1, no, 1 - _TAIL))


def _gamma_interval(mean: Floats, error: Floats) -> tuple[Floats, Floats]:
    """The limit of the beta interval as the range's upper end grows: that of a Poisson count.

    No values from 0 up vary more than if one of them held the whole sum, which is a count of 1.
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
    reach = special.stdtrit(n - 1, 1 - _TAIL) * error
    if math.isinf(within.low):
        return mean - reach, mean + reach
    error = reach / special.ndtri(1 - _TAIL)  # widened, since it is itself an estimate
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
