"""Cross-validation folds and bootstrap intervals, over whole participants or populations."""

import math
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import stats

from lexicon_abm._utils.arrays import Bools, Floats, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.fitting.scores import Score


class Cases(NamedTuple):
    """The smallest parts of the data that can be left out: test items, or populations.

    Attributes:
        table: A case a row, with the columns by which folds can be made.
        unit: The column that names the independent units, such as participants. Each has one or
            more cases, which are held out or resampled together.
        has_data: Whether a case has data.
    """

    table: pd.DataFrame
    unit: str
    has_data: Bools

    @property
    def n_units(self) -> int:
        return int(self.table[self.unit][self.has_data].nunique())

    @property
    def weights(self) -> Floats:
        return self.has_data.astype(float)

    def counted_in(self, *scores: Score) -> Self:
        """The same cases, of which only those that enter one of the scores have data."""
        counted = np.concatenate([score.cases for score in scores])
        return self._replace(
            has_data=self.has_data & np.isin(np.arange(len(self.has_data)), counted)
        )

    def folds(self, folds: int | str) -> Int64s:
        """Each case's fold: the i-th unit's is i mod `folds`, or each value of a column is one."""
        if isinstance(folds, str):
            if folds not in self.table:
                raise unknown("column for `folds`", folds, self.table.columns)
            case_folds = pd.factorize(self.table[folds], use_na_sentinel=False)[0]
        else:
            units, names = pd.factorize(self.table[self.unit])
            if checked_number("folds", folds, int, 2, math.inf) > len(names):
                raise LexiconError(
                    f"`folds` is {folds}, but a fold is made of whole {self.unit}s, and there "
                    f"{'is only one' if len(names) == 1 else f'are only {len(names)}'}."
                )
            case_folds = units % int(folds)
        if len(set(case_folds[self.has_data])) < 2:
            raise LexiconError("`folds` needs people's data in at least two of them.")
        return np.asarray(case_folds, np.int64)

    def resampled(self, count: int, seed: int) -> Floats:
        """Bootstrap sample x case: how often its unit is among n draws from the n units."""
        units, names = pd.factorize(self.table[self.unit].where(self.has_data))
        rng = np.random.default_rng(derive_seed(seed, "resamples"))
        n_units = len(names)
        drawn = rng.multinomial(n_units, np.full(n_units, 1 / n_units), count)
        return np.asarray(drawn[:, units] * self.has_data, float)


def interval(estimate: Floats, resampled: Floats, n_units: int) -> Floats:
    """The lower and upper ends of 95% percentile intervals, widened for few units.

    With n units, each percentile's distance from the estimate is multiplied by
    sqrt(n / (n - 1)) t / z, where t and z are the 97.5% quantiles of Student's t with n - 1 degrees
    of freedom and of the normal. Without that, ten units would give intervals that miss one time in
    ten. An interval always contains the estimate.
    """
    widening = stats.t.ppf(0.975, n_units - 1) / stats.norm.ppf(0.975)
    widening *= math.sqrt(n_units / (n_units - 1))
    low, high = np.quantile(resampled, [0.025, 0.975], axis=0, method="weibull") - estimate
    return np.asarray(estimate + widening * np.array([np.minimum(low, 0), np.maximum(high, 0)]))
