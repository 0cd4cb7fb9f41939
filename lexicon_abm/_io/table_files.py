"""The one reader of tables. A column's role comes from its heading, the format or `columns`."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from lexicon_abm._io.cells import MISSING, are_numbers, parse_numbers
from lexicon_abm._io.columns import Given, Layout, advice, plain
from lexicon_abm._io.headers import (
    find_header,
    is_header,
    refuse_commented_header,
    rows_from_header,
    told_header,
)
from lexicon_abm._io.rows import (
    COMMENT,
    Rows,
    rows_under_title,
)
from lexicon_abm._io.text_files import file_error
from lexicon_abm._utils.errors import LexiconError

_CODE = re.compile(r"0[0-9]|\+?[0-9]{19}")
_FURTHER = re.compile(r"(\d+|left|right|[a-z])$")  # as in object2 or object_b


class OpenRolesError(LexiconError):
    """A table lacks a role that it needs. The app lets the user give each column one."""

    def __init__(self, message: str, table: "Table | None" = None) -> None:
        super().__init__(message)
        self.table = table


@dataclass
class Table:
    """A file's cells as text, and the columns that fill each role of its `Layout`."""

    path: Path
    layout: Layout
    separator: str
    headings: tuple[str, ...]
    """Empty if there is no header."""
    cells: pd.DataFrame
    """Indexed by line number in the file, with columns numbered from 0."""
    roles: dict[str, list[int]] = field(default_factory=dict)

    def __getitem__(self, role: str) -> pd.Series:
        first, *others = (self.cells[place] for place in self.roles[role])
        return first.str.cat(others, sep=" ").str.strip() if others else first

    @property
    def unused(self) -> list[int]:
        taken = {place for places in self.roles.values() for place in places}
        return [place for place in self.cells if place not in taken]

    def name(self, place: int) -> str:
        """Return the column's heading if it can be typed in `columns`, and else its number."""
        heading = self.headings[place] if self.headings else ""
        is_typable = plain(heading) and not re.search(r'[,+="`$\n]|^\d+$', heading)
        return heading if is_typable else str(place + 1)

    def numbers(self, what: str, cells: pd.Series) -> list[float]:
        # Where spreadsheets separate by semicolons, a point groups thousands.
        is_point = self.separator != ";"
        lines = cells.index.tolist()
        return parse_numbers(self.path, what, cells.tolist(), lines, trust_point=is_point)

    def values(self, place: int) -> list[str | float]:
        """A column's numbers if it holds nothing else but gaps (which stay text), or its text."""
        cells = self.cells[place]
        filled = cells[~cells.isin(MISSING)]
        # Between commas, a quoted "1,2" is as likely to be a list as a number.
        if not are_numbers(filled) or any(_CODE.match(c) or self.separator in c for c in filled):
            return list(cells)
        numbers = iter(self.numbers(self.name(place), filled))
        return [cell if cell in MISSING else next(numbers) for cell in cells]

    def ask(self, cause: str, kind: type[LexiconError] = LexiconError) -> LexiconError:
        """Return an error that gives the cause, and shows the header and the first rows."""
        names = [self.name(place) for place in self.cells] if self.headings else []
        rows = [names, *self.cells[:3].to_numpy().tolist()]
        shown = " / ".join(" | ".join(cell[:30] for cell in row[:20]) for row in rows if row)
        return kind(f"{self.path}: {cause}. Its columns begin: {shown}")

    def require(self) -> "Table":
        """Return the table, or raise if a required role has no column."""
        if missing := [role for role in self.layout.required if role not in self.roles]:
            what = "its heading, or its number if it has none"
            if self.headings:
                what = f"its name as shown (or {self.layout.header_key}=no if that row is data)"
            others = ", ".join(role for role in self.layout.optional if role not in self.roles)
            error = self.ask(
                f"no known heading says which column is {' or '.join(missing)}: add "
                f"{advice(**dict.fromkeys(missing, '?'))}, with {what}, for each ?"
                + (f". Name any column of {others} in the same way" if others else "")
            )
            raise OpenRolesError(str(error), self)
        return self

    def describe(self) -> str:
        places = {role: self.roles[role] for role in self.layout.roles if role in self.roles}
        roles = ", ".join(f"{role}={'+'.join(map(self.name, at))}" for role, at in places.items())
        unused = ", ".join(map(self.name, sorted(self.unused + self.roles.get("ignore", []))))
        return f"columns {roles}" + (f"; no role for {unused}" if unused else "")


def _frame(path: Path, rows: Rows, headings: tuple[str, ...]) -> pd.DataFrame:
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


def _assign_roles(table: Table, given: Given) -> None:
    layout, headings = table.layout, [*map(plain, table.headings)]
    for role in [role for role in layout.column_keys if role in given]:
        table.roles[role] = [_place(table, name) for name in given[role]]
        if given[role][1:] and role not in (*layout.several, "ignore"):
            raise table.ask(f"{role} is one column: give `columns` only one for it")
    if len(table.unused) + sum(map(len, table.roles.values())) > table.cells.shape[1]:
        raise table.ask("`columns` names the same column twice: give each one role")
    for role, names in layout.roles.items():
        if role in given or not headings:
            continue
        free = table.unused
        found = [place for name in names for place in free if headings[place] == name]
        if found and headings[found[0]] in map(plain, layout.ranked):
            del found[1:]
        if role in layout.several:
            further = [at for at in free if _FURTHER.sub("", headings[at]) in names]
            found = sorted({*found, *(at for at in further if headings[at] not in names)})
        if found[1:]:
            rivals = [*map(table.name, found)]
            ways = [f"{advice(**{role: name})} for that alone" for name in rivals]
            if role in layout.several:
                ways.insert(0, f"{advice(**{role: rivals})} for all together")
            raise table.ask(
                f"{' and '.join(rivals)} could each be {role}: add {', or '.join(ways)}"
            )
        if found:
            table.roles[role] = found


def table_of(path: Path, rows: Rows, separator: str, layout: Layout, given: Given) -> Table:
    """Make a table with the roles that headings and `given` settle. Some may still be missing."""
    if not rows:
        raise file_error(path, None, "it has no rows")
    line = next(iter(rows))
    headings = rows.pop(line) if is_header(path, rows, layout, given) else ()
    if not rows:
        raise file_error(path, line, "there are no rows under this header")
    counts = Counter(plain(heading) or heading for heading in headings if heading)
    if twice := [name for name, count in counts.items() if count > 1]:
        raise file_error(path, line, f"two columns are called {twice[0]!r}: rename one")
    cells = _frame(path, rows, headings)
    table = Table(path, layout, separator, headings[: cells.shape[1]], cells)
    _assign_roles(table, given)
    return table


def parse_table(path: Path, text: str, layout: Layout, given: Given) -> Table:
    if found := find_header(text, layout, given):
        rows = rows_from_header(path, text, layout, *found)
        return table_of(path, rows, found[1], layout, given | {layout.header_key: ["yes"]})
    body = COMMENT.sub("", text) if layout.is_list else text
    table = table_of(path, *rows_under_title(path, body, layout.is_list), layout, given)
    if layout.is_list and told_header(layout, given) == "yes":
        refuse_commented_header(path, text, table.separator, len(table.headings))
    return table
