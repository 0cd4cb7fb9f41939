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


def _index_columns(frame: pd.DataFrame) -> list[tuple[Any, pd.Series]]:
    """An index counts if it has names, as after `groupby`; or if it is an adjacency matrix's."""
    index = frame.index
    is_a_side = index.equals(frame.columns) and not isinstance(index, pd.RangeIndex)
    return [
        (name, index.get_level_values(level).to_series())
        for level, name in enumerate(index.names)
        if is_a_side or (name is not None and name not in frame)
    ]


def rows_of(frame: pd.DataFrame) -> Rows:
    """Those that are not empty, numbered from 1. Row 0 has the headings.

    There are none if the columns only have the numbers that pandas makes up.
    """
    columns = [*_index_columns(frame), *frame.items()]
    names = [_text(name) for name, _ in columns]
    headings = tuple("" if _NO_HEADING.fullmatch(name) else name for name in names)
    if names == list(map(str, range(len(names)))):
        headings = ()
    rows = enumerate([headings, *zip(*(_texts(column) for _, column in columns), strict=True)])
    return {number: row for number, row in rows if any(row)}
