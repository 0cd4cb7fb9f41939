"""Namings on the plane of complexity and informativeness (Zaslavsky et al. 2018)."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lexicon_abm._utils.arrays import Floats, read_only
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.efficiency.information import (
    BETAS,
    anneal,
    complexity_and_informativeness,
    mutual_information,
)

MOST_OBJECTS = 1000  # a frontier's time grows with their cube


class Efficiency(NamedTuple):
    """A naming's place on an `EfficiencyPlane`, in bits.

    Attributes:
        complexity: I(O; W), where the object O is drawn by its need, and W is its word.
        informativeness: I(W; U), where U is drawn by the similarities of O.
        inefficiency: The least, over β, of (F - the frontier's F) / β, where F = complexity - β ·
            informativeness. That is how much more informative a naming of this complexity could be.
    """

    complexity: float
    informativeness: float
    inefficiency: float


def _numbers(name: str, table: Any, n_dimensions: int) -> Floats:
    try:
        numbers = np.array(table, float)
    except (TypeError, ValueError):
        raise LexiconError(f"`{name}` must hold only numbers, in rows of one length.") from None
    if numbers.ndim != n_dimensions or not numbers.size:
        kind = "a table, with a row" if n_dimensions == 2 else "a list, with a number"
        raise LexiconError(f"`{name}` must be {kind} for each object.")
    if not (np.isfinite(numbers).all() and (numbers >= 0).all()):
        raise LexiconError(f"`{name}` must hold finite numbers of at least 0, and no empty cell.")
    return numbers


def _shares(name: str, weights: Floats, objects: pd.Index) -> Floats:
    """Each row, scaled to sum to 1."""
    if not (tops := weights.max(axis=1, keepdims=True)).all():
        raise LexiconError(f"`{name}` has only zeros for the object {objects[tops.argmin()]}.")
    weights = weights / tops  # so that the sums are finite
    return read_only(weights / weights.sum(axis=1, keepdims=True))


def _in_order(name: str, table: Any, objects: pd.Index) -> Any:
    """The rows of a DataFrame or a Series by their labels, unless pandas has made those up."""
    if not isinstance(table, pd.DataFrame | pd.Series):
        return table
    labels = table.index
    if labels.is_unique and set(labels) == set(objects):
        return table.loc[objects]
    is_unlabelled = labels.equals(pd.RangeIndex(len(labels)))
    if len(labels) == len(objects) and not is_unlabelled:
        odd = next(iter(labels[~labels.isin(objects) | labels.duplicated()].tolist()))
        raise LexiconError(
            f"`{name}` has a row {odd!r} that is repeated or is no object's label, as "
            f"{objects.tolist()[0]!r} is: name them alike, with numbers as numbers and not as text."
        )
    return table


def naming_of(naming: ArrayLike, objects: pd.Index | None = None) -> Floats:
    """A user's object x word table of counts or shares, as P(word | object)."""
    for heading in naming.columns if isinstance(naming, pd.DataFrame) else ():
        if heading in ("object", "chip", "index", "Unnamed: 0", getattr(objects, "name", "")):
            raise LexiconError(
                f"`naming` has a column {heading!r}: make that its index, or rename it if it is a "
                "word."
            )
    if objects is None:
        weights = _numbers("naming", naming, 2)
        return _shares("naming", weights, pd.RangeIndex(len(weights)))
    weights = _numbers("naming", _in_order("naming", naming, objects), 2)
    if len(weights) != len(objects):
        raise LexiconError(
            f"`naming` has {len(weights):,} rows, but needs one for each of the {len(objects):,} "
            "objects, with a column for each word."
        )
    return _shares("naming", weights, objects)


class EfficiencyPlane:
    """The trade-off between a naming's complexity and its informativeness, for one set of objects.

    A *naming* is an object x word table of counts or shares, such as a model's `word_shares`. If
    `similarity` is a DataFrame, other DataFrames' rows are matched to its rows by their labels.

    Args:
        similarity: Object x object, from 0 to 1. A row, scaled to sum to 1, is what a speaker may
            have in mind when it names that object.
        need: How often each object is talked about, in any unit. By default all are alike.

    Attributes:
        objects: Their labels.
        need: Their shares.

    Example:
        >>> siblings = [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]
        >>> score = EfficiencyPlane(siblings).score([[1, 0], [1, 0], [0, 1], [0, 1]])
        >>> [round(bits, 6) for bits in score]
        [1.0, 1.0, 0.0]
    """

    def __init__(self, similarity: ArrayLike, need: ArrayLike | None = None) -> None:
        labelled: Any = similarity if isinstance(similarity, pd.DataFrame) else None
        alike = _numbers("similarity", similarity, 2)
        if len(alike) > MOST_OBJECTS:
            raise LexiconError(
                f"`similarity` has {len(alike):,} objects, and a frontier can be found for up to "
                f"{MOST_OBJECTS:,}: merge or sample them."
            )
        if alike.shape[0] != alike.shape[1]:
            raise LexiconError(f"`similarity` must be square, not {len(alike)} x {alike.shape[1]}.")
        if alike.max() > 1 + 1e-6:  # cosines may be rounded up
            raise LexiconError(f"`similarity` must be from 0 to 1, but holds {alike.max():.7g}.")
        if not alike.diagonal().any():
            raise LexiconError(
                "`similarity` has a diagonal of zeros, as distances do: give exp(-d² / (2 width²))."
            )
        self.objects = pd.RangeIndex(len(alike)) if labelled is None else labelled.index
        if not self.objects.is_unique:
            raise LexiconError(
                "`similarity` has two rows with one label: keep one for each object."
            )
        self._meanings = _shares("similarity", alike, self.objects)
        weights = np.ones(len(alike))
        if need is not None:
            weights = _numbers("need", _in_order("need", need, self.objects), 1)
        if len(weights) != len(alike) or not weights.any():
            raise LexiconError(f"`need` must have {len(alike):,} numbers, and one above 0.")
        self.need: Floats = _shares("need", weights[None], self.objects)[0]

    @cached_property
    def _frontier(self) -> Floats:
        points = []
        with progress_bar(len(BETAS), "β", shown=True, label="Frontier") as bar:
            for naming in anneal(self.need, self._meanings):
                points.append(complexity_and_informativeness(self.need, self._meanings, naming))
                bar.update()
        return np.array(points)

    @cached_property
    def _whole_frontier(self) -> Floats:
        """By rising complexity, up to the naming that has a word for each object."""
        finest = complexity_and_informativeness(self.need, self._meanings, np.eye(len(self.need)))
        points = np.vstack([self._frontier, finest])
        return points[points[:, 0].argsort()]

    @property
    def frontier(self) -> pd.DataFrame:
        """The `complexity` and `informativeness` of the best naming for each `beta`, from 1 up.

        It is found on first use, by annealing from the largest β down.
        """
        columns = {"complexity": self._frontier[:, 0], "informativeness": self._frontier[:, 1]}
        return pd.DataFrame({"beta": BETAS, **columns})[::-1].reset_index(drop=True)

    def score(self, naming: ArrayLike) -> Efficiency:
        """The naming's complexity, informativeness and inefficiency.

        Args:
            naming: Object x word.
        """
        shares = naming_of(naming, self.objects)
        point = complexity_and_informativeness(self.need, self._meanings, shares)
        # The frontier is concave, so the least over β is how far the naming lies below it.
        best = np.interp(point[0], *self._whole_frontier.T)
        inefficiency = max(float(best - point[1]), 0.0)  # a naming may beat a local optimum
        return Efficiency(float(point[0]), float(point[1]), inefficiency)

    def distance(self, a: ArrayLike, b: ArrayLike) -> float:
        """The gNID of two namings, 1 - I(W; V) / max(I(W; W'), I(V; V')). It is 0 for equal ones.

        W and W' are independent words for one object under the first naming, and V and V' under
        the second. It is NaN if neither says anything about the object, and can be negative for two
        that say little.

        Args:
            a: Object x word.
            b: The same, with words of its own.
        """
        first, second = (naming_of(naming, self.objects) for naming in (a, b))
        shared, *own = (
            mutual_information((self.need[:, None] * one).T @ other)
            for one, other in ((first, second), (first, first), (second, second))
        )
        return 1 - shared / max(own) if max(own) > 1e-12 else np.nan
