"""Tables of numbers with a row for each object: coordinates, similarities and utilities.

They become DataFrames of floats, whose index names the objects or else only counts them.
"""

import re
from collections.abc import Mapping
from itertools import dropwhile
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
_NAME_HEADING = re.compile(r"|unnamed:0|(object|name|word|label|id|item|stimulus|chip)s?")
_OF_PANDAS = re.compile(r"|unnamed:0|index")
_AXIS_HEADING = re.compile(r"[xyzl]\*?|(x|v|pc|dim|dimension)?[01]")
_INTEGER = re.compile(r"0|[1-9]\d*")


def _as_names(cells: list[str]) -> list[Any]:
    return list(map(int, cells)) if all(map(_INTEGER.fullmatch, cells)) else cells


def _has_header(path: Path, rows: Rows, width: int, is_square: bool) -> bool:
    """Headings may be numbers. A square table's shape then tells, and else the corner does."""
    corner, *others = first = rows[min(rows)]
    if _NAME_HEADING.fullmatch(plain(corner)) or not are_numbers(others or first):
        return True
    if is_square:
        return len(rows) == width + are_numbers([corner])
    counting = [*map(str, range(width))]
    if [*first] == counting or (others == counting[:-1] and not are_numbers([corner])):
        cause = "this may be the header that pandas makes up: give it a header, such as object,x,y"
        raise file_error(path, min(rows), cause)
    return False


def _table_rows(rows: Rows, is_square: bool) -> Rows:
    """Without empty columns, or a title above, and with any column of names first."""
    filled = {line: [at for at, cell in enumerate(row) if cell] for line, row in rows.items()}
    is_wide = len(filled[max(rows)]) > 2 or all(len(filled[line]) > 1 for line in [*rows][-2:])
    lines = [*dropwhile(lambda line: is_wide and filled[line] == [0], rows)]
    places = sorted({at for line in lines for at in filled[line]})
    top = rows[lines[0]]
    if len(top) > places[-1] and not (is_square and len(places) != len(lines)):
        places.sort(key=lambda at: not _NAME_HEADING.fullmatch(plain(top[at])))
    return {n: tuple(rows[n][at] for at in places if at < len(rows[n])) for n in lines}


def _read(path: Path, is_square: bool) -> pd.DataFrame:
    """The file's cells, with numbers in each column but a first one of names."""
    rows, separator = rows_under_title(path, read_text(path), Layout({}, is_list=True), {})
    if not rows:
        raise file_error(path, None, "it has no rows")
    rows = _table_rows(rows, is_square)
    width = max(map(len, rows.values()))
    headings: list[str] = []
    if _has_header(path, rows, width, is_square):
        first = [*rows.pop(min(rows))]
        headings = [""] * (width - len(first)) + first  # R leaves out the corner
    for line, row in rows.items():
        if len(row) < width or not all(row):
            raise file_error(path, line, f"this row needs {width} cells, and none empty")
    if not rows:
        raise file_error(path, None, "there are no rows under its header")
    firsts = [row[0] for row in rows.values()]
    has_names = bool(headings and _NAME_HEADING.fullmatch(plain(headings[0])))
    has_names |= not any(are_numbers([cell]) for cell in firsts)
    has_names |= bool(headings) and is_square and width == len(rows) + 1
    cells = [cell for row in rows.values() for cell in row[has_names:]]
    lines = [line for line in rows for _ in range(has_names, width)]
    numbers = parse_numbers(path, "a cell", cells, lines, trust_point=separator != ";")
    table = pd.DataFrame(np.reshape(numbers, (len(rows), width - has_names)))
    if headings:
        table.columns = _as_names(headings[has_names:])
    return table.set_axis(pd.Index(_as_names(firsts), name="object")) if has_names else table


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
    if isinstance(given, Mapping):
        raise LexiconError(
            f"A mapping could hold the rows of `{name}` or its columns: give a DataFrame."
        )
    try:
        table = pd.DataFrame(np.array(given, float) if isinstance(given, list | tuple) else given)
    except (TypeError, ValueError):
        raise LexiconError(
            f"`{name}` must be a table of numbers, with rows of one length."
        ) from None
    return _with_names_as_index(name, table, is_square)


def _holds_names(table: pd.DataFrame, place: int, is_square: bool) -> bool:
    heading, cells = table.columns[place], table.iloc[:, place]
    if not isinstance(heading, str) or heading in table.index or table.shape[1] == 1:
        return False
    is_text = not pd.api.types.is_numeric_dtype(cells)
    names_a_column = is_square and len(table) == table.shape[1]
    is_so_headed = not names_a_column and any(
        one.fullmatch(plain(heading)) for one in (_NAME_HEADING, _OF_PANDAS)
    )
    return (is_so_headed or place == 0) if is_text else (is_so_headed and not (cells % 1).any())


def _with_names_as_index(name: str, table: pd.DataFrame, is_square: bool) -> pd.DataFrame:
    """No column of names or ids may stay among the numbers."""
    headings = [h for place, h in enumerate(table.columns) if _holds_names(table, place, is_square)]
    has_row_numbers = bool(headings[1:]) and pd.api.types.is_numeric_dtype(table[headings[0]])
    if has_row_numbers and _OF_PANDAS.fullmatch(plain(headings[0])):  # as reset_index() leaves them
        table, headings = table.drop(columns=headings[0]), headings[1:]
    if is_square and headings:  # any other is an object's
        headings = [h for h in headings if h not in table[headings[0]].tolist()]
    if not headings:
        return table
    has_names = table.index.name or not pd.api.types.is_numeric_dtype(table.index)
    if headings[1:] or has_names:
        raise LexiconError(
            f"`{name}` has a second column of names or ids, {headings[-1]!r}: remove one of the "
            "two, or rename it if it holds the table's numbers."
        )
    return table.set_index(headings[0]).rename_axis("object")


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
    if str(table.index[-1]).casefold() in ("total", "sum", "mean", "average"):
        raise LexiconError(f"The last row of `{name}` is {table.index[-1]}: remove or rename it.")
    objects = pd.Index(table.index.tolist(), name=table.index.name and "object")
    return pd.DataFrame(numbers, objects, table.columns.tolist())


def _by_number(table: pd.DataFrame) -> pd.DataFrame:
    """Rows that are labelled 0 to N - 1 in any order are those objects, and need no names."""
    are_numbered = is_labelled(table.index) and {*table.index} == {*range(len(table))}
    return table.sort_index().rename_axis("object") if are_numbered else table


def coordinates(name: str, given: Any) -> pd.DataFrame:
    """Object x dimension, from a table or a file. A first column may name the objects."""
    as_given = _checked(name, _frame_of(name, given, is_square=False))
    table = _by_number(as_given)
    if table is not as_given and not as_given.index.name:
        raise LexiconError(
            f"The rows of `{name}` are not in the order of their index: use sort_index() if that "
            "numbers the objects, or else reset_index(drop=True)."
        )
    first, heading = table.iloc[:, 0], table.columns[0]
    is_of_a_file = isinstance(given, str | PathLike)
    is_named = isinstance(heading, str) and _AXIS_HEADING.fullmatch(plain(heading))
    could_number = table.shape[1] > 1 and first.is_unique and not (first % 1).any()
    is_doubtful = (is_of_a_file or isinstance(heading, str)) and not is_named
    if could_number and is_doubtful and not (table.index.name or is_labelled(table.index)):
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
    if set(rows) != set(columns) and rows.str.casefold().is_unique:
        rows, columns = rows.str.casefold(), columns.str.casefold()
    if set(rows) == set(columns):
        table = table.iloc[:, columns.get_indexer(rows)]
    elif not is_labelled(table.index):
        table.index = table.columns
    elif is_labelled(table.columns):
        lacking = rows[~rows.isin(columns)][0]
        raise LexiconError(f"`{name}` has a row {lacking}, but no column of that name.")
    table = _by_number(_checked(name, table.set_axis(table.index, axis=1)))
    return table[table.index.tolist()]
