"""Objects as combinations of features, and words as strings of symbols."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, product
from string import ascii_lowercase
from typing import Any

import numpy as np

from lexicon_abm._utils.arrays import Int64s

Derive = Callable[[Int64s, Int64s], Mapping[str, Any]]
"""(object x feature, word x place) -> arrays and whole numbers that all agents share, by name."""

LETTERS = ascii_lowercase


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
