"""Finding a table's header, and telling it from a title, a comment or data."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from lexicon_abm._io.cells.dates import are_times
from lexicon_abm._io.cells.names import MISSING
from lexicon_abm._io.cells.numbers import NUMBER
from lexicon_abm._io.columns import ALL_OTHERS, Given, Layout, choice, plain
from lexicon_abm._io.file_errors import FileError, answer, file_error
from lexicon_abm._io.rows import (
    BLANKS,
    COMMENT,
    SEPARATORS,
    Rows,
    split_cells,
    split_rows,
    stated_separator,
    top_lines,
)

_TAGGED = re.compile(r"^[#%][^\W\d].*", re.MULTILINE)


def uncommented(header: str) -> str:
    """Strip a header's leading comment marks, except from the headings `#` and `% correct`."""
    return header if re.match(r"(?i)[#%] *(correct|[,;|\t])", header) else header.lstrip("#% ")


def named_headings(layout: Layout, given: Given) -> list[str]:
    names = (name for key in layout.column_keys for name in given.get(key, ()))
    return [name for name in names if not name.isdecimal() and name != ALL_OTHERS]


def told_header(layout: Layout, given: Given) -> str | None:
    return choice(given, layout.header_key, ("yes", "no"))


def _wanted(layout: Layout, given: Given) -> list[set[str]]:
    """A header has one heading out of each of these sets."""
    roles = layout.roles
    wanted = [{plain(name)} for name in named_headings(layout, given)]
    wanted += [{*roles[role]} for role in layout.required if role not in given]
    return wanted or [{*roles[role]} for role in layout.required]


def has_headings(headings: Iterable[str], layout: Layout, given: Given) -> bool:
    present = set(map(plain, headings))
    return all(names & present for names in _wanted(layout, given))


def find_header(text: str, layout: Layout, given: Given) -> tuple[int, str] | None:
    """The number of lines above the first row with all headings needed, and its separator."""
    if told_header(layout, given) == "no":
        return None
    wanted, top, stated = _wanted(layout, given), top_lines(text), stated_separator(text)
    # Spaces come last, so that a title which mentions the headings is not taken for a header.
    for separators in [stated] if stated else [SEPARATORS, BLANKS if layout.is_list else ""]:
        for above, line in enumerate(top):
            for separator in separators:
                cells = split_cells(uncommented(line), separator)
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


def _refuse_doubtful_comments(
    path: Path, header: str, body: str, above: int, separator: str
) -> None:
    n_cells = len(split_cells(header, separator))
    for tag in _TAGGED.finditer(body):
        if len(split_cells(tag[0], separator)) == n_cells:
            line = above + 2 + body.count("\n", 0, tag.start())
            cause = "this may be a comment: remove it, or quote its first cell if it is data"
            raise file_error(path, line, cause)


def rows_from_header(path: Path, text: str, layout: Layout, above: int, separator: str) -> Rows:
    *title, header, body = (text + "\n").split("\n", above + 1)
    if separator in layout.comments_with:
        if separator != BLANKS:
            _refuse_doubtful_comments(path, header, body, above, separator)
        body = COMMENT.sub("", body)
    rows = split_rows(path, "\n".join([*title, uncommented(header), body]), above, separator)
    headings, *others = rows.values()
    last = split_cells(title[-1], separator) if title and not COMMENT.match(title[-1]) else []
    if len(last) == len(headings) and sum(map(bool, last)) > 1:  # as when a sheet has been sorted
        cause = "this looks like data above the header: move it below, or add an empty line after"
        raise file_error(path, above, f"{cause} a title")
    # R's write.table starts each row with its number, and the header with no cell.
    if re.match(r'\s*"[0-9]+"', body) and all(len(row) == len(headings) + 1 for row in others):
        rows[above + 1] = ("", *headings)
    return rows


def is_header(path: Path, rows: Rows, layout: Layout, given: Given) -> bool:
    """Whether the first row is a header. Raises if that is unclear, and `columns` does not say."""
    if told := told_header(layout, given):
        return told == "yes"
    line, *next_lines = islice(rows, 3)
    first, *others = rows.values()

    def doubt(what: str, key: str = layout.header_key) -> FileError:
        answers = (
            answer("if it is", **{key: "yes"}),
            answer("if it is data", **{layout.header_key: "no"}),
        )
        return file_error(path, line, f"{' | '.join(first)[:80]!r} {what}", *answers)

    counting = tuple(map(str, range(len(first))))
    if first == ("", *counting[:-1]) and first[2:]:  # as pandas heads columns without names
        return True
    ends = {"1", "2"} if first[2:] else {"0", "1"}  # which would come again if they were people
    if first == counting and others and all(map(ends.isdisjoint, others)):
        raise doubt("may be the header that pandas makes up")
    if any(are_times([cell]) for cell in first):
        return False
    names = set(first) - MISSING
    columns = zip(*others, strict=False)
    if any(cell in names and are_times(below) for cell, below in zip(first, columns, strict=False)):
        is_repeated = first[0] in first[1:] or not all(map(names.isdisjoint, others))
        if first[0] and is_repeated:
            raise doubt("looks like a heading")
        return True
    # Only the first row has a gap below it.
    stands_apart = len(next_lines) == 2 and line + 1 < next_lines[0] == next_lines[1] - 1
    if layout.is_list and stands_apart:
        raise doubt("may be a title", layout.title_key)
    known = [cell for cell in first if any(plain(cell) in names for names in layout.roles.values())]
    if len(known) == 1 and given.keys() >= layout.required.keys():
        raise doubt("looks like a heading")
    return bool(known) and len({*known}) == len(known)  # a gold lexicon may begin `label label`


def refuse_commented_header(path: Path, text: str, separator: str, width: int) -> None:
    """Raise if a comment could be the header, since `header=yes` would take the row below it."""
    comment = COMMENT.search(text)
    if comment and len(split_cells(uncommented(comment[0]), separator)) == width:
        cause = f"{comment[0][:80]!r} may be the header: remove its mark if it is, or else the line"
        raise file_error(path, None, cause)
