"""Tables of numbers with a row for each object: coordinates, similarities and utilities.

They become DataFrames of floats, whose index names the objects or else only counts them.
"""

import re
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lexicon_abm._io import frames
from lexicon_abm._io.cells.numbers import are_numbers, parse_numbers
from lexicon_abm._io.columns import Layout, plain
from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.rows import Rows, rows_under_title
from lexicon_abm._io.text_files import format_of, read_text, tell
from lexicon_abm._utils.errors import LexiconError

MOST_OBJECTS = 5000
_NAME_HEADING = re.compile(r"|unnamed:0|(object|name|label|id|item|stimulus|chip)s?")
_AXIS_HEADING = re.compile(r"[xyzl]\*?|(x|v|pc|dim|dimension)?[01]")
_INTEGER = re.compile(r"0|[1-9]\d*")


def _as_names(cells: list[str]) -> list[Any]:
    return list(map(int, cells)) if all(map(_INTEGER.fullmatch, cells)) else cells


def _has_header(path: Path, rows: Rows, width: int, is_square: bool) -> bool:
    """Headings may be numbers. A square table's shape then tells, and else the corner does."""
    corner, *others = first = rows[min(rows)][:width]
    if _NAME_HEADING.fullmatch(plain(corner)) or not are_numbers(others or first):
        return True
    if is_square:
        return len(rows) == width + are_numbers([corner])
    if first == tuple(map(str, range(width))):
        cause = "this may be the header that pandas makes up: give the columns names, such as x"
        raise file_error(path, min(rows), cause)
    return False


def _read(path: Path, is_square: bool) -> pd.DataFrame:
    """The file's cells, with numbers in each column but a first one of names."""
    rows, separator = rows_under_title(path, read_text(path), Layout({}), {})
    if not rows:
        raise file_error(path, None, "it has no rows")
    width = max(max(at for at, cell in enumerate(row, 1) if cell) for row in rows.values())
    headings: list[str] = []
    if _has_header(path, rows, width, is_square):
        first = [*rows.pop(min(rows))[:width]]
        headings = [""] * (width - len(first)) + first  # R leaves out the corner
    for line, row in rows.items():
        if len(row) < width or not all(row[:width]):
            raise file_error(path, line, f"this row needs {width} cells, and none empty")
    if not rows:
        raise file_error(path, None, "there are no rows under its header")
    firsts = [row[0] for row in rows.values()]
    has_names = bool(headings and _NAME_HEADING.fullmatch(plain(headings[0])))
    has_names |= not any(are_numbers([cell]) for cell in firsts)
    has_names |= bool(headings) and is_square and width == len(rows) + 1
    cells = [cell for row in rows.values() for cell in row[has_names:width]]
    lines = [line for line in rows for _ in range(has_names, width)]
    numbers = parse_numbers(path, "a cell", cells, lines, trust_point=separator != ";")
    table = pd.DataFrame(np.reshape(numbers, (len(rows), width - has_names)))
    if headings:
        table.columns = _as_names(headings[has_names:])
    return table.set_axis(_as_names(firsts)) if has_names else table


def is_labelled(labels: pd.Index) -> bool:
    return not labels.equals(pd.RangeIndex(len(labels)))


def _frame_of(name: str, given: Any, is_square: bool) -> pd.DataFrame:
    if isinstance(given, str | PathLike):
        path = Path(given)
        is_parquet = format_of(path) == ".parquet"
        read = frames.read_parquet(path) if is_parquet else _read(path, is_square)
        table = _frame_of(name, read, is_square)
        columns = ", ".join(map(str, table.columns[:8])) + ", ..." * (table.shape[1] > 8)
        tell(path, f"{len(table):,} objects", f"columns {columns}")
        return table
    try:
        table = pd.DataFrame(np.array(given, float) if isinstance(given, list | tuple) else given)
    except (TypeError, ValueError):
        raise LexiconError(
            f"`{name}` must be a table of numbers, with rows of one length."
        ) from None
    if table.shape[1] > 1 and isinstance(heading := table.columns[0], str):
        is_text = not pd.api.types.is_numeric_dtype(table.iloc[:, 0])
        if is_text or (_NAME_HEADING.fullmatch(plain(heading)) and heading != table.index[0]):
            table = table.set_index(heading)
    return table


def _checked(name: str, table: pd.DataFrame) -> pd.DataFrame:
    if len(table) > MOST_OBJECTS:
        raise LexiconError(f"`{name}` has {len(table):,} objects, and may have {MOST_OBJECTS:,}.")
    try:
        numbers = table.to_numpy(float, copy=True)
    except (TypeError, ValueError):
        raise LexiconError(f"`{name}` must hold only numbers, in rows of one length.") from None
    if not (numbers.size and (abs(numbers) < 1e100).all()):
        raise LexiconError(f"`{name}` must have a finite number in every cell, and some cells.")
    if len(twice := table.index[table.index.duplicated()]):
        raise LexiconError(f"`{name}` has two rows for the object {twice[0]}: keep one.")
    return pd.DataFrame(numbers, table.index.tolist(), table.columns.tolist())


def coordinates(name: str, given: Any) -> pd.DataFrame:
    """Object x dimension, from a table or a file. A first column may name the objects."""
    table = _checked(name, _frame_of(name, given, is_square=False))
    first, heading = table.iloc[:, 0], table.columns[0]
    is_of_a_file = isinstance(given, str | PathLike)
    is_named = isinstance(heading, str) and _AXIS_HEADING.fullmatch(plain(heading))
    could_number = table.shape[1] > 1 and first.is_unique and not (first % 1).any()
    is_doubtful = (is_of_a_file or isinstance(heading, str)) and not is_named
    if could_number and is_doubtful and not is_labelled(table.index):
        raise LexiconError(
            f"The first column of `{name}` may number the objects: give it the heading object if "
            "it does, or x if it is a coordinate."
        )
    return table


def square_table(name: str, given: Any) -> pd.DataFrame:
    """Object x object, from a table or a file. Named columns are put in the order of the rows."""
    table = _checked(name, _frame_of(name, given, is_square=True))
    if table.shape[0] != table.shape[1]:
        raise LexiconError(
            f"`{name}` needs a row and a column for each object, and is {table.shape[0]:,} x "
            f"{table.shape[1]:,}."
        )
    rows, columns = (side.astype(str) for side in table.axes)
    if set(rows) == set(columns):
        table = table.iloc[:, columns.get_indexer(rows)]
    elif not is_labelled(table.index):
        table.index = table.columns
    elif is_labelled(table.columns):
        lacking = rows[~rows.isin(columns)][0]
        raise LexiconError(f"`{name}` has a row {lacking}, but no column of that name.")
    return _checked(name, table.set_axis(table.index, axis=1))
