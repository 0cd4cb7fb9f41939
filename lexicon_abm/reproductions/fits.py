"""Straight lines through measured points."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Line(NamedTuple):
    slope: float
    intercept: float
    slope_se: float
    intercept_se: float


def fit_line(x: pd.Series, y: pd.Series, standard_errors: pd.Series) -> Line:
    """Ordinary least squares. With coefficients W y, their variances are W² standard_errors²."""
    weights = np.linalg.pinv(np.vander(x, 2))
    errors = np.linalg.norm(weights * standard_errors.to_numpy(), axis=1)
    return Line(*(weights @ y.to_numpy()), *errors)
