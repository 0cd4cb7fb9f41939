"""Meetings as rows of any lengths, in which every cell is a member unless the user says not."""

import re
from itertools import islice
from pathlib import Path

from lexicon_abm._io.cells.dates import DATE
from lexicon_abm._io.cells.lists import SEPARATOR, literal_list
from lexicon_abm._io.cells.names import MISSING
from lexicon_abm._io.cells.numbers import are_numbers
from lexicon_abm._io.columns import ALL_OTHERS, Given, Layout, plain
from lexicon_abm._io.file_errors import FileError, answer, file_error, name_columns
from lexicon_abm._io.headers import told_header
from lexicon_abm._io.rows import (
    BLANKS,
    SEPARATORS,
    Rows,
    drop_told_title,
    split_rows,
    stated_separator,
)
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import Source, table_of
from lexicon_abm.networks.formats.link_lists import TIMES

WHEN = (*map(plain, TIMES), "day", "weekday", "week", "month", "year", "session")
_LABELS = ("", "id", "label", "meeting", *WHEN)
_NUMBERED_HEADING = re.compile(r"(?i)(member|person|agent|node|participant|name|column)[ _.]?\d+")
_WEEKDAY = re.compile(r"(?i)(mon|tues|wednes|thurs|fri|satur|sun)day")
_ROWS_CHECKED = 100


def _separator(path: Path, text: str) -> str:
    if _NUMBERED_HEADING.search(first := text.lstrip().partition("\n")[0]):
        text = first
    bare = "\n".join(line.strip(" \t") for line in re.sub(r'"[^"]*"', "name", text).split("\n"))
    marks = [mark for mark in SEPARATORS if mark in bare]
    if len(marks) > 1:
        either = " or ".join(map(repr, marks))
        cause = f"names could be separated by {either}: use one, and quote names that hold another"
        raise file_error(path, None, cause)
    return marks[0] if marks else BLANKS


def _has_header(path: Path, rows: Rows) -> bool:
    """Raises if the first row has none of the names below, though those repeat or are numbers."""
    (line, first), *others = rows.items()
    counting = tuple(map(str, range(len(first))))
    is_pandas = first[1:] and first == ("", *counting[:-1])
    if is_pandas or any(map(_NUMBERED_HEADING.fullmatch, first)):
        return True
    names = [cell for cell in first if cell not in MISSING]
    below = [cell for _, row in others for cell in row if cell not in MISSING]
    stands_out = len(set(below)) < len(below) or are_numbers(below) != are_numbers(names)
    is_padded = any(row[-1] in MISSING or row[-1].endswith(".0") for row in rows.values())
    is_apart = below and stands_out and set(names).isdisjoint(below)
    if is_apart or not first[0] or (is_padded and first == counting):
        raise file_error(
            path,
            line,
            f"{' '.join(first)[:200]!r} could be a header, a title or a group",
            answer("if it is a header, and all below are people", header="yes", members=ALL_OTHERS),
            answer("if it is another header", header="yes"),
            answer("if it is a title", title="yes"),
            answer("if it is a group", header="no"),
        )
    return False


def _doubt(top: Table, place: int) -> FileError:
    """The question whether this column holds people."""
    name, others = top.name(place), [top.name(at) for at in top.unused if at != place]
    ways = [answer("to leave it out", ignore=name)]
    if len(others) == 1:
        ways = [
            answer(f"if {member} has one member in each row", meeting=meeting, member=member)
            for meeting, member in ((name, *others), (*others, name))
        ]
        if top.cells[top.unused].map(lambda cell: " " in cell or "," in cell).any(axis=None):
            ways.append(answer("if each of its cells lists members", members=others))
    ways.append(answer("if all are people", members=ALL_OTHERS))
    return top.ask(f"the column {name} may hold labels of meetings, and not people", *ways)


def _require_people(top: Table, rows: Rows) -> None:
    """Ask about a column of dates, and about a first one that shares no name with the others."""
    place = top.unused[0]
    firsts = [row[place] for row in rows.values() if row[place:]]
    rest = (cell for row in rows.values() for cell in row[place + 1 :] if cell not in MISSING)
    parts = [part.strip() for part in SEPARATOR.split(",".join(rest))]
    is_repeated = len({*firsts, *parts}) < len(firsts) + len(parts)
    is_apart = len(rows) > 2 and len({*firsts}) > 1 and is_repeated and {*firsts}.isdisjoint(parts)
    if is_apart or all(map(_WEEKDAY.fullmatch, firsts)):
        raise _doubt(top, place)
    for place in top.unused:
        if any(map(DATE.fullmatch, top.cells[place])):
            raise _doubt(top, place)


def _require_known_headings(top: Table) -> None:
    """Members' headings are numbered. Beside them, those of labels are passed over."""
    headings = {place: top.headings[place] for place in top.unused}
    labels = [place for place, heading in headings.items() if plain(heading) in _LABELS]
    top.roles.setdefault("ignore", []).extend(labels)
    if not all(
        headings[at].isdecimal() or _NUMBERED_HEADING.fullmatch(headings[at]) for at in top.unused
    ):
        raise top.ask(
            "no known heading says which columns have the members",
            name_columns("for a column of lists, or several of names", "members"),
            name_columns("for a row for each member", "meeting", "member"),
            answer("if all that are not ignored are people", members=ALL_OTHERS),
        )


def _rows(source: Source, layout: Layout, given: Given) -> tuple[Rows, bool]:
    """With whether the first is a header."""
    path, text, rows = source
    if rows is not None:
        return dict(rows), 0 in rows
    stated = stated_separator(text)
    rows = split_rows(path, text, 1 if stated else 0, stated or _separator(path, text))
    drop_told_title(rows, layout, given)
    told = told_header(layout, given)
    return rows, told == "yes" if told else bool(rows) and _has_header(path, rows)


def members_by_line(source: Source, layout: Layout, given: Given) -> tuple[Rows, Table]:
    """Each line's members; and the first lines as a table, with which to ask questions."""
    rows, is_headed = _rows(source, layout, given)
    first_rows = dict(islice(rows.items(), _ROWS_CHECKED))
    width = max(map(len, first_rows.values()), default=0)
    padded = {line: row + ("",) * (width - len(row)) for line, row in first_rows.items()}
    if rows and is_headed:  # whose last columns may lack headings
        line = next(iter(rows))
        headings = rows.pop(line)
        padded[line] = (*headings, *(f"column {at + 1}" for at in range(len(headings), width)))
    settled = {"header": ["yes" if is_headed else "no"], "members": []}
    top = table_of(source, padded, ",", layout, given | settled)
    if top.headings[:1] == ("",) and 0 in top.unused:  # the row numbers of pandas and R
        top.roles.setdefault("ignore", []).append(0)
    for place in top.unused:
        if any(literal_list(cell) is not None for cell in top.cells[place]):
            lists = answer("if they are the members", members=top.name(place))
            raise top.ask(f"the column {top.name(place)} holds lists", lists)
    if top.unused and "members" not in given:
        if is_headed:
            _require_known_headings(top)
        else:
            _require_people(top, rows)
    if ignored := top.roles.get("ignore"):
        rows = {
            line: tuple(cell for at, cell in enumerate(row) if at not in ignored)
            for line, row in rows.items()
        }
    return rows, top
