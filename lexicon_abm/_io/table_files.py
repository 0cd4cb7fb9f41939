"""The one reader of tables. A column's role comes from its heading, the format or `columns`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from lexicon_abm._io.cells import MISSING, are_numbers, are_times, parse_numbers
from lexicon_abm._io.cells import NUMBER as NUMBER
from lexicon_abm._io.columns import Given, advice, plain
from lexicon_abm._io.rows import (
    BLANKS,
    COMMENT,
    SEPARATORS,
    Rows,
    rows_under_title,
    split_cells,
    split_rows,
    stated_separator,
    top_lines,
)
from lexicon_abm._io.text_files import file_error
from lexicon_abm._utils.errors import LexiconError

_CODE = re.compile(r"0[0-9]|\+?[0-9]{19}")


@dataclass(frozen=True)
class Layout:
    """A kind of table: each role, with the headings that it goes by."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ranked: Collection[str] = ()
    """Headings that win over those listed after them. Other rivals for a role are asked about."""
    several: Collection[str] = ()
    """Roles that may have more than one column."""
    is_list: bool = False
    """Whether spaces may separate cells, and # or % start a comment where there is no header."""
    comments_with: str = ""
    """The separators with which they do so under a header. With others, #tag is data."""

    @property
    def roles(self) -> dict[str, list[str]]:
        return {r: [*map(plain, names)] for r, names in {**self.required, **self.optional}.items()}

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.required, *self.optional, "ignore")


@dataclass
class Table:
    path: Path
    layout: Layout
    separator: str
    headings: list[str]
    """Empty if there is no header."""
    cells: pd.DataFrame
    """Text, by line and by the column's place from 0."""
    roles: dict[str, list[int]] = field(default_factory=dict)

    def __getitem__(self, role: str) -> pd.Series:
        first, *others = (self.cells[place] for place in self.roles[role])
        return first.str.cat(others, sep=" ").str.strip() if others else first

    @property
    def unused(self) -> list[int]:
        taken = {place for places in self.roles.values() for place in places}
        return [place for place in self.cells if place not in taken]

    def name(self, place: int) -> str:
        """What `columns` can call a column."""
        heading = self.headings[place] if self.headings else ""
        is_typable = plain(heading) and not re.search(r'[,+="`$\n]|^\d+$', heading)
        return heading if is_typable else str(place + 1)

    def numbers(self, what: str, cells: pd.Series) -> list[float]:
        # Where spreadsheets separate by semicolons, a point groups thousands.
        is_point = self.separator != ";"
        return parse_numbers(self.path, what, [*cells], [*cells.index], trust_point=is_point)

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
        names = [self.name(place) for place in self.cells] if self.headings else []
        rows = [names, *self.cells[:3].to_numpy().tolist()]
        shown = " / ".join(" | ".join(cell[:30] for cell in row[:20]) for row in rows if row)
        return kind(f"{self.path}: {cause}. Its columns begin: {shown}")

    def require(self) -> "Table":
        if missing := [role for role in self.layout.required if role not in self.roles]:
            either = "its heading, or its number if it has none"
            what = "its name as shown" if self.headings else either
            others = ", ".join(role for role in self.layout.optional if role not in self.roles)
            raise self.ask(
                f"no known heading says which column is {' or '.join(missing)}: add "
                f"{advice(**dict.fromkeys(missing, '?'))}, with {what}, for each ?"
                + (f". Name any column of {others} in the same way" if others else "")
            )
        return self

    def describe(self) -> str:
        places = {role: self.roles[role] for role in self.layout.roles if role in self.roles}
        roles = ", ".join(f"{role}={'+'.join(map(self.name, at))}" for role, at in places.items())
        unused = ", ".join(map(self.name, sorted(self.unused + self.roles.get("ignore", []))))
        return f"columns {roles}" + (f"; no role for {unused}" if unused else "")


def _uncommented(header: str) -> str:
    """The headings `#` and `% correct` are no comments."""
    return header if re.match(r"(?i)[#%] *(correct|[,;|\t])", header) else header.lstrip("#% ")


def named_headings(layout: Layout, given: Given) -> list[str]:
    return [name for key in layout.keys for name in given.get(key, ()) if not name.isdecimal()]


def find_header(text: str, layout: Layout, given: Given) -> tuple[int, str] | None:
    """The number of lines above the first row with all headings needed, and its separator."""
    roles, top = layout.roles, top_lines(text)
    wanted = [{plain(name)} for name in named_headings(layout, given)]
    wanted += [{*roles[role]} for role in layout.required if role not in given]
    wanted = wanted or [{*roles[role]} for role in layout.required]
    stated = stated_separator(text)
    # Spaces come last, so that a title which mentions the headings is not taken for a header.
    for separators in [stated] if stated else [SEPARATORS, BLANKS if layout.is_list else ""]:
        for above, line in enumerate(top):
            for separator in separators:
                cells = split_cells(_uncommented(line), separator)
                if not all(names.intersection(map(plain, cells)) for names in wanted):
                    continue
                if separator != BLANKS and not COMMENT.match(line):
                    return above, separator
                if any(map(NUMBER.fullmatch, cells)):  # an edge between words, with its weight
                    continue
                below = (row for row in top[above + 1 :] if row.strip() and not COMMENT.match(row))
                row = split_cells(next(below, line), separator)
                if len(row) == len(cells) or (line.startswith('"') and len(row) == len(cells) + 1):
                    return above, separator
    return None


def _rows_from_header(path: Path, text: str, layout: Layout, above: int, separator: str) -> Rows:
    *title, header, body = (text + "\n").split("\n", above + 1)
    if separator in layout.comments_with:
        body = COMMENT.sub("", body)
    rows = dict(split_rows(path, "\n".join([*title, _uncommented(header), body]), above, separator))
    headings, *others = rows.values()
    last = split_cells(title[-1], separator) if title and not COMMENT.match(title[-1]) else []
    if len(last) == len(headings) and sum(map(bool, last)) > 1:  # as when a sheet has been sorted
        cause = "this looks like data above the header: move it below, or add an empty line after"
        raise file_error(path, above, f"{cause} a title")
    # R's write.table starts each row with its number, and the header with no cell.
    if re.match(r'\s*"[0-9]+"', body) and all(len(row) == len(headings) + 1 for row in others):
        headings.insert(0, "")
    return rows


def _is_header(path: Path, rows: Rows, layout: Layout, given: Given) -> bool:
    """Of a first row that lacks some known headings."""
    (line, first), *others = rows.items()
    counting = [str(number) for number in range(len(first))]
    if first == ["", *counting[:-1]] and first[2:]:  # as pandas heads columns without names
        return True
    ends = {"1", "2"} if first[2:] else {"0", "1"}  # which would come again if they were people
    if first == counting and others and all(ends.isdisjoint(row) for _, row in others):
        cause = "this may be the header that pandas makes up: replace it by one with names"
        raise file_error(path, line, f"{cause}, or add such a header above it if it is data")
    if any(are_times([cell]) for cell in first):
        return False
    columns = zip(*(row for _, row in others), strict=False)
    if any(cell and are_times(below) for cell, below in zip(first, columns, strict=False)):
        return True
    next_lines = [number for number, _ in others[:2]]
    if layout.is_list and others[1:] and line + 1 < next_lines[0] == next_lines[1] - 1:
        cause = "this may be a title: remove it, or the empty line below it if it is data"
        raise file_error(path, line, cause)
    known = [cell for cell in first if any(plain(cell) in names for names in layout.roles.values())]
    if len(known) == 1 and given.keys() >= layout.required.keys():
        cause = f"{known[0]!r} looks like a heading: give `columns` headings instead of numbers"
        raise file_error(path, line, f"{cause}, or add a header above it if it is data")
    return bool(known)


def _frame(path: Path, rows: Rows, headings: list[str]) -> pd.DataFrame:
    first = headings or next(iter(rows.values()))
    filled = [headings] if headings else rows.values()
    width = max(at + 1 for row in filled for at, cell in enumerate(row[: len(first)]) if cell)
    for line, cells in rows.items():
        if cells == headings:
            raise file_error(path, line, "the header is repeated here: remove this row")
        if len(cells) < width or any(cells[width:]):
            cause = f"this row has {len(cells)} cells and the first has {width}"
            raise file_error(path, line, f"{cause}: check its separators and quotation marks")
        del cells[width:]
        # pandas and R write row numbers in a first column that has no heading.
        if "" in headings[1:width] and any(cells[at] for at in range(1, width) if not headings[at]):
            raise file_error(path, line, "this row has a cell under no heading: name its column")
    return pd.DataFrame(list(rows.values()), list(rows), dtype=object)


def _place(table: Table, name: str) -> int:
    headings = [*map(plain, table.headings)]
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= table.cells.shape[1]:
        return int(name) - 1
    if not name.isdecimal() and plain(name) in headings:
        return headings.index(plain(name))
    raise table.ask(f"it has no column {name!r}: give `columns` a heading, or a number from 1")


def _assign_roles(table: Table, given: Given) -> None:
    layout, headings = table.layout, [*map(plain, table.headings)]
    for role in [role for role in layout.keys if role in given]:
        table.roles[role] = [_place(table, name) for name in given[role]]
        if given[role][1:] and role not in (*layout.several, "ignore"):
            raise table.ask(f"{role} is one column: give `columns` only one for it")
    if len(table.unused) + sum(map(len, table.roles.values())) > table.cells.shape[1]:
        raise table.ask("`columns` names the same column twice: give each one role")
    for role, names in layout.roles.items():
        free = table.unused if headings and role not in given else []
        found = [place for name in names for place in free if headings[place] == name]
        if found and headings[found[0]] in map(plain, layout.ranked):
            del found[1:]
        if role in layout.several:  # as in object, object2
            numbered = [at for at in free if re.sub(r"\d+$", "", headings[at]) in names]
            found = sorted({*found, *(at for at in numbered if headings[at] not in names)})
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


def parse_table(path: Path, text: str, layout: Layout, given: Given) -> Table:
    """With the roles that headings and `given` settle. `Table.require` asks for any others."""
    if found := find_header(text, layout, given):
        rows, separator = _rows_from_header(path, text, layout, *found), found[1]
    else:
        text = COMMENT.sub("", text) if layout.is_list else text
        rows, separator = rows_under_title(path, text, layout.is_list)
    if not rows:
        raise file_error(path, None, "it has no rows")
    line = next(iter(rows))
    headings = rows.pop(line) if found or _is_header(path, rows, layout, given) else []
    if not rows:
        raise file_error(path, line, "there are no rows under this header")
    names = pd.Series([plain(heading) or heading for heading in headings if heading], dtype=object)
    if names.duplicated().any():
        cause = f"two columns are called {names[names.duplicated().idxmax()]!r}: rename one"
        raise file_error(path, line, cause)
    cells = _frame(path, rows, headings)
    table = Table(path, layout, separator, headings[: cells.shape[1]], cells)
    _assign_roles(table, given)
    return table
