"""The one way in for tables: a text file, a Parquet file or a DataFrame becomes a `Table`.

A column's role comes from its heading, from a named format or from `columns`, and never from its
values.
"""

import re
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from lexicon_abm._io import frames
from lexicon_abm._io.columns import ALL_OTHERS, Given, Layout, choice, plain
from lexicon_abm._io.file_errors import DATA_FRAME, Answer, answer, file_error
from lexicon_abm._io.headers import (
    find_header,
    has_headings,
    is_header,
    refuse_commented_header,
    rows_from_header,
    told_header,
)
from lexicon_abm._io.rows import COMMENT, Rows, rows_under_title
from lexicon_abm._io.table import Table
from lexicon_abm._io.text_files import MEMORY_PER_BYTE, format_of, read_text
from lexicon_abm._utils.errors import LexiconError

FileOrFrame: TypeAlias = str | Path | pd.DataFrame
_FURTHER = re.compile(r"(\d+|left|right|[a-z])$")  # as in object2 or object_b


class Source(NamedTuple):
    """What a reader was given: a text, or else rows as `frames.rows_of` makes them."""

    path: Path
    text: str = ""
    rows: Rows | None = None


def path_of(source: FileOrFrame) -> Path:
    if not isinstance(source, str | PathLike | pd.DataFrame):
        raise LexiconError(f"Give a file's name or a DataFrame, not a {type(source).__name__}.")
    return DATA_FRAME if isinstance(source, pd.DataFrame) else Path(source)


def open_source(source: FileOrFrame, memory_per_byte: int = MEMORY_PER_BYTE) -> Source:
    path = path_of(source)
    if isinstance(source, pd.DataFrame):
        return Source(path, rows=frames.rows_of(source))
    if format_of(path) == ".parquet":
        return Source(path, rows=frames.rows_of(frames.read_parquet(path)))
    return Source(path, read_text(path, memory_per_byte))


def has_header(source: Source, layout: Layout, given: Given) -> bool:
    """Whether it has headings for all that the layout requires."""
    if source.rows is not None:
        return has_headings(source.rows.get(0, ()), layout, given)
    return find_header(source.text, layout, given) is not None


def _cells(path: Path, rows: Rows, headings: tuple[str, ...]) -> pd.DataFrame:
    filled = [headings] if headings else rows.values()
    width = len(next(iter(filled)))
    while width > 1 and not any("".join(row[width - 1 : width]) for row in filled):
        width -= 1  # spreadsheets save empty columns too
    for line, row in rows.items():
        if row == headings:
            raise file_error(path, line, "the header is repeated here: remove this row")
        if len(row) != width:
            if len(row) < width or any(row[width:]):
                cause = f"this row has {len(row)} cells and the first has {width}"
                raise file_error(path, line, f"{cause}: check its separators and quotation marks")
            rows[line] = row[:width]
    grid = np.array(list(rows.values()), dtype=object)
    cells = pd.DataFrame(grid, np.fromiter(rows, int), dtype=object)
    # pandas and R write row numbers in a first column that has no heading.
    unnamed = [place for place, heading in enumerate(headings[:width]) if place and not heading]
    if (is_stray := (cells[unnamed] != "").any(axis=1)).any():
        cause = "this row has a cell under no heading: name its column"
        raise file_error(path, is_stray.idxmax(), cause)
    return cells


def _place(table: Table, name: str) -> int:
    headings = [*map(plain, table.headings)]
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= table.cells.shape[1]:
        return int(name) - 1
    if not name.isdecimal() and plain(name) in headings:
        return headings.index(plain(name))
    raise table.ask(f"it has no column {name!r}: give `columns` a heading, or a number from 1")


def _assign_given_roles(table: Table) -> None:
    layout, role_of = table.layout, dict[int, str]()
    for role in [role for role in layout.column_keys if role in table.given]:
        names = table.given[role]
        if (names[1:] or ALL_OTHERS in names) and role not in (*layout.several, "ignore"):
            raise table.ask(f"{role} is one column: give `columns` only one for it")
        for place in [_place(table, name) for name in names if name != ALL_OTHERS]:
            if place in role_of:
                cause = f"`columns` names the same column twice, as {role_of[place]} and as {role}"
                raise table.ask(f"{cause}: keep one")
            role_of[place] = role
            table.roles.setdefault(role, []).append(place)


def _assign_roles_by_heading(table: Table) -> None:
    layout, headings = table.layout, [*map(plain, table.headings)]
    for role, names in layout.roles.items():
        if role in table.given:
            continue
        free = table.unused
        found = [place for name in names for place in free if headings[place] == name]
        if found and headings[found[0]] in map(plain, layout.ranked):
            del found[1:]
        if role in layout.several:
            further = [at for at in free if _FURTHER.sub("", headings[at]) in names]
            found = sorted({*found, *(at for at in further if headings[at] not in names)})
        if found:
            (table.rivals if found[1:] else table.roles)[role] = found


def _assign_all_others(table: Table) -> None:
    roles = [role for role in table.layout.column_keys if ALL_OTHERS in table.given.get(role, ())]
    if roles[1:]:
        raise table.ask(f"`columns` gives all other columns to {' and '.join(roles)}: keep one")
    for role in roles:
        others = [at for at in table.unused if not table.headings or table.headings[at]]
        if places := table.roles.get(role, []) + others:
            table.roles[role] = places


def use_format(table: Table, name: str) -> bool:
    """Give a table without a header the roles of a published format, if it has its width."""
    for roles in map(str.split, table.layout.formats[name]):
        if len(roles) == table.cells.shape[1]:
            table.roles = {role: [place] for place, role in enumerate(roles) if role != "-"}
            return True
    return False


def fitting_formats(table: Table) -> list[Answer]:
    """The named formats that a table without a header could have."""
    return [
        answer(f"if its columns are {roles.replace(' -', '')}", format=name)
        for name, orders in table.layout.formats.items()
        for roles in orders
        if len(roles.split()) == table.cells.shape[1] and not (table.headings or table.roles)
    ]


def table_of(source: Source, rows: Rows, separator: str, layout: Layout, given: Given) -> Table:
    """Make a table with the roles that headings and `given` settle. Some may still be open."""
    path = source.path
    if not rows:
        raise file_error(path, None, "it has no rows")
    line, is_text = next(iter(rows)), source.rows is None
    if not is_text and line == 0 and told_header(layout, given) == "no":
        cause = f"its columns have names: leave {layout.header_key}=no out of `columns`"
        raise file_error(path, None, cause)
    is_headed = is_header(path, rows, layout, given) if is_text else line == 0
    headings = rows.pop(line) if is_headed else ()
    if not rows:
        raise file_error(path, line, "there are no rows under this header")
    counts = Counter(plain(heading) or heading for heading in headings if heading)
    if twice := [name for name, count in counts.items() if count > 1]:
        raise file_error(path, line, f"two columns are called {twice[0]!r}: rename one")
    cells = _cells(path, rows, headings)
    table = Table(path, layout, given, separator, headings[: cells.shape[1]], cells, is_text)
    _assign_given_roles(table)
    if named := choice(given, "format", layout.formats):
        if table.headings or table.roles or not use_format(table, named):
            columns = layout.formats[named][0]
            cause = f"the format {named} has no header, and the columns {columns}"
            raise table.ask(f"{cause}: leave it out of `columns`, and name each column")
    elif table.headings:
        _assign_roles_by_heading(table)
    _assign_all_others(table)
    return table


def parse_table(source: Source, layout: Layout, given: Given) -> Table:
    path, text, rows = source
    if rows is not None:
        return table_of(source, dict(rows), ",", layout, given)
    if found := find_header(text, layout, given):
        rows = rows_from_header(path, text, layout, *found)
        return table_of(source, rows, found[1], layout, given | {layout.header_key: ["yes"]})
    body = COMMENT.sub("", text) if layout.is_list else text
    table = table_of(source, *rows_under_title(path, body, layout, given), layout, given)
    if layout.is_list and told_header(layout, given) == "yes":
        refuse_commented_header(path, text, table.separator, len(table.headings))
    return table
