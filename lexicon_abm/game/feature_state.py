"""The arrays that features declare, as columns of one table with a row for each agent.

That table is `Agents.feature_cells`. So a birth, or an agent who comes or goes, needs to know no
feature. Its cells are 64 bits wide, and an array of floats reads the same bits as floats.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm.game.declared_state import State


class DeclaredArrays(NamedTuple):
    """A feature's arrays by name: those that a birth resets, and those that it does not."""

    state: Mapping[str, State]
    node_state: Mapping[str, State]


def saved_name(feature: str, key: str) -> str:
    """Where a checkpoint has one of a feature's values."""
    return f"features.{feature}.{key}"


class _Columns(NamedTuple):
    """Where one array lies in the table."""

    first: int
    shape: tuple[int, ...]  # for one agent
    kind: type

    def view(self, cells: Int64s) -> NDArray[Any]:
        columns = cells[:, self.first : self.first + math.prod(self.shape)]
        return columns.view(self.kind).reshape(len(cells), *self.shape)


class FeatureState:
    """The layout of that table.

    Attributes:
        of_a_newcomer: The row of a founder, or of an agent who is added.
        of_a_newborn: Its beginning, which a birth resets. The rest is `node_state`.
    """

    def __init__(
        self, features: Mapping[str, DeclaredArrays], lengths: Mapping[str, int], known: list[str]
    ) -> None:
        """`features` are those that are on, and `known` the names of all."""
        self._known = known
        self._columns: dict[str, dict[str, _Columns]] = {feature: {} for feature in features}
        self.of_a_newcomer: Int64s = np.zeros(0, np.int64)
        for feature, declared in features.items():
            self._append(feature, declared.state, lengths)
        self.of_a_newborn = self.of_a_newcomer
        for feature, declared in features.items():
            self._append(feature, declared.node_state, lengths)

    def _append(
        self, feature: str, arrays: Mapping[str, State], lengths: Mapping[str, int]
    ) -> None:
        for name, array in arrays.items():
            shape = array.lengths(lengths)
            self._columns[feature][name] = _Columns(len(self.of_a_newcomer), shape, array.kind)
            cells: Int64s = np.full(math.prod(shape), array.fill, array.kind).view(np.int64)
            self.of_a_newcomer = np.append(self.of_a_newcomer, cells)

    def is_on(self, feature: str) -> bool:
        require_known("feature", [feature], self._known)
        return feature in self._columns

    def arrays(self, cells: Int64s, feature: str) -> dict[str, NDArray[Any]]:
        """Views of a feature's arrays by name."""
        return {name: columns.view(cells) for name, columns in self._columns[feature].items()}

    def saved(self, cells: Int64s) -> dict[str, NDArray[Any]]:
        """Views of all arrays, by their names in a checkpoint."""
        return {
            saved_name(feature, f"state.{name}"): columns.view(cells)
            for feature, own in self._columns.items()
            for name, columns in own.items()
        }

    def restore(self, cells: Int64s, values: Mapping[str, Any]) -> None:
        """An array that was not saved, as when a fork turns its feature on, stays as it is."""
        for name, array in self.saved(cells).items():
            saved = values.get(name, array)
            if (saved.shape, saved.dtype) != (array.shape, array.dtype):
                raise LexiconError(
                    f"The run cannot go on from {name}, which was {saved.dtype} {saved.shape} and "
                    f"would be {array.dtype} {array.shape}: keep the settings that it depends on."
                )
            array[:] = saved
