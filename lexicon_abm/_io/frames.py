"""A DataFrame as rows of text, from where it takes the same path as a file."""

import io
import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.rows import Rows
from lexicon_abm._io.text_files import read_bytes

_NO_HEADING = re.compile(r"Unnamed: \d+")  # as pandas.read_csv calls a column without one


def read_parquet(path: Path) -> pd.DataFrame:
    content = io.BytesIO(read_bytes(path))
    try:  # as floats, long ids beside an empty cell would lose digits
        return pd.read_parquet(content, dtype_backend="numpy_nullable")
    except (ValueError, OSError):
        raise file_error(path, None, "this is not a Parquet file") from None


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if pd.api.types.is_list_like(cell):
        # A set's order changes from one process to the next.
        members = sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
        return json.dumps(list(map(_text, members)), ensure_ascii=False)
    return "" if pd.isna(cell) else str(cell)


def _texts(column: pd.Series) -> list[str]:
    if column.dtype.kind in "iufb":
        return list(column.astype(str).mask(column.isna(), "").tolist())
    return list(map(_text, column.tolist()))


def _index_levels(frame: pd.DataFrame) -> list[Any]:
    """An index counts as columns if it has names, as after `set_index` or `groupby`."""
    return [name for name in frame.index.names if name is not None and name not in frame]


def headings_of(frame: pd.DataFrame) -> tuple[str, ...]:
    """There are none if the columns only have the numbers that pandas makes up."""
    names = [_text(name) for name in (*_index_levels(frame), *frame.columns)]
    if names == list(map(str, range(len(names)))):
        return ()
    return tuple("" if _NO_HEADING.fullmatch(name) else name for name in names)


def rows_of(frame: pd.DataFrame) -> Rows:
    """Those that are not empty, numbered from 1. Row 0 has the headings, if there are any."""
    levels = [frame.index.get_level_values(name).to_series() for name in _index_levels(frame)]
    columns = map(_texts, [*levels, *(column for _, column in frame.items())])
    rows = enumerate([headings_of(frame), *zip(*columns, strict=True)])
    return {number: row for number, row in rows if any(row)}
