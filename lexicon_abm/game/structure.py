"""What objects and words are: labels, combinations of features, and strings of symbols."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import accumulate, product
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexicon_abm._utils.arrays import Int64s

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

Derive = Callable[[Int64s, Int64s], Mapping[str, Any]]
"""(object x feature, word x place) -> arrays and whole numbers that all agents share, by name."""

LETTERS = ascii_lowercase


class Labels(NamedTuple):
    """The names of the objects and of the words; ranges, if they are only numbered."""

    objects: Sequence[Hashable]
    words: Sequence[Hashable]

    def table(self, matrix: ArrayLike) -> pd.DataFrame:
        import pandas as pd

        rows, columns = pd.Index(self.objects, name="object"), pd.Index(self.words, name="word")
        return pd.DataFrame(np.array(matrix), rows, columns)


def combinations_of(sizes: Sequence[int]) -> Int64s:
    """Combination x place, with the last place counting fastest."""
    return np.stack(np.unravel_index(np.arange(np.prod(sizes)), sizes), axis=1)


def value_names(features: Sequence[int]) -> list[list[str]]:
    """Values are numbered on from one feature to the next, so that no two have one name."""
    ends = zip(features, accumulate(features), strict=True)
    return [list(map(str, range(end - size, end))) for size, end in ends]


def object_names(features: Sequence[int]) -> list[str]:
    joint = "" if sum(features) <= 10 else "_"
    return list(map(joint.join, product(*value_names(features))))


def spelled(symbols: Int64s) -> list[str]:
    """The words of a table of word x place."""
    letters = np.array(list(LETTERS))[symbols]
    words: list[str] = letters.view(f"U{symbols.shape[1]}").ravel().tolist()
    return words
