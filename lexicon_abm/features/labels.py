"""Names for a game's objects and words, taken from lexicons that are given as tables."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexicon_abm._utils.errors import LexiconError

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike


class Labels(NamedTuple):
    objects: Sequence[Hashable]
    words: Sequence[Hashable]

    def table(self, matrix: ArrayLike) -> pd.DataFrame:
        import pandas as pd

        rows, columns = pd.Index(self.objects, name="object"), pd.Index(self.words, name="word")
        return pd.DataFrame(np.array(matrix), rows, columns)


def is_table(lexicon: Any) -> bool:
    import pandas as pd

    return isinstance(lexicon, pd.DataFrame)


def _check(table: pd.DataFrame) -> None:
    if table.empty or not (table.index.is_unique and table.columns.is_unique):
        raise LexiconError(
            "A table in `lexicons` has one row for each object and one column for each word."
        )
    weights = table.to_numpy()
    if weights.dtype.kind not in "biuf" or not np.all((weights >= 0) & np.isfinite(weights)):
        raise LexiconError(
            "A table in `lexicons` holds numbers of at least 0, with its objects as the index."
        )


def labels_of(lexicons: Any) -> Labels | None:
    """All the tables' objects and words, in order of appearance. None if there is no table."""
    each = lexicons.values() if isinstance(lexicons, Mapping) else [lexicons]
    tables = list(filter(is_table, each))
    for table in tables:
        _check(table)
    objects = dict.fromkeys(name for table in tables for name in table.index)
    words = dict.fromkeys(name for table in tables for name in table.columns)
    return Labels(list(objects), list(words)) if tables else None
