"""From text to rows of cells. pandas' parser hides short rows and line numbers, so csv splits."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from lexicon_abm._io.cells.dates import DATE
from lexicon_abm._io.cells.numbers import NUMBER, are_numbers
from lexicon_abm._io.columns import Given, Layout, choice
from lexicon_abm._io.file_errors import answer, file_error

SEPARATORS = ",;\t|"
BLANKS = " "
"""As a separator: any run of spaces or tabs."""
COMMENT = re.compile(r"^[ \t]*[#%].*", re.MULTILINE)
MAX_HEADER_LINE = 100
_MAX_TITLE_LINES = 5
_SPACE = re.compile(r"[^\S\t\n]")
_FIELD = re.compile(rf'"[^"]*"(?!\S)|(?:{DATE.pattern})(?!\S)|\S+')

Rows = dict[int, tuple[str, ...]]
"""Each row's cells, by the number of its first line. Tuples spare the garbage collector."""


def split_fields(text: str) -> list[str]:
    """Fields between whitespace. Dates, and those in quotation marks, keep their spaces."""
    if '"' not in text and ":" not in text:
        return text.split()
    fields = (found[0] for found in _FIELD.finditer(text))
    return [f[1:-1] if f[0] == f[-1] == '"' and f[1:] else f for f in fields]


def split_cells(line: str, separator: str) -> list[str]:
    if separator == BLANKS:
        fields = split_fields(line)
        if "\t" in line.strip() and '"' not in line and not are_numbers(fields):
            return [cell.strip() for cell in line.split("\t") if cell.strip()]
        return fields
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def split_rows(path: Path, text: str, above: int, separator: str) -> Rows:
    """The rows that are not empty, from below the first `above` lines."""
    body = text.split("\n", above)[-1]
    if separator == BLANKS:
        lines = body.split("\n")
        has_spaced_cells = '"' in body or ":" in body or ("\t" in body and _SPACE.search(body))
        split = (split_cells(line, BLANKS) if has_spaced_cells else line.split() for line in lines)
        return {line: tuple(cells) for line, cells in enumerate(split, above + 1) if cells}
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = {}, above + 1
    try:
        for row in reader:
            if any(cells := tuple(map(str.strip, row))):
                rows[line] = cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        cause = f"this row cannot be split into cells ({error}): check its quotation marks"
        raise file_error(path, line, cause) from None
    return rows


def top_lines(text: str) -> list[str]:
    return text.split("\n", MAX_HEADER_LINE)[:MAX_HEADER_LINE]


def stated_separator(text: str) -> str | None:
    """Return the delimiter that a first line such as `sep=;` declares, as in Excel."""
    stated = re.match(r'"?sep=(.)"?[,; \t]*\n', text, re.IGNORECASE)
    return stated[1] if stated else None


def _separator(path: Path, text: str, is_list: bool) -> str:
    """Guess the delimiter: the one that splits the most lines into the same number of cells."""
    unquoted = (re.sub(r'"[^"]*"', "text", line) for line in top_lines(text))
    lines = [line for line in unquoted if line.strip(SEPARATORS + BLANKS)]
    marks = SEPARATORS
    if not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines) and any(
        all(len(split_cells(line, mark)) > 2 for line in lines) for mark in "; |"
    ):
        marks = marks.replace(",", "")  # they are decimal
    widths = {mark: Counter(len(split_cells(line, mark)) for line in lines) for mark in marks}
    alike = {mark: max([0] + [n for w, n in widths[mark].items() if w > 1]) for mark in marks}
    best = [mark for mark in marks if alike[mark] == max(alike.values())]
    if 2 * alike[best[0]] < len(lines) or not lines or "\t" in best:
        is_wide = min(widths["\t"], default=0) > 4  # no list of edges, so cells may be empty
        return BLANKS if is_list and not is_wide else "\t"
    if best[1:]:
        either = " or ".join(map(repr, best))
        raise file_error(path, None, f"its columns could be separated by {either}: add a header")
    return best[0]


def _title_lines(rows: Rows) -> tuple[list[int], int]:
    """The first rows' lines, and the first of them that has an empty line below it, or 0."""
    lines = list(islice(rows, _MAX_TITLE_LINES + 1))
    return lines, next((line for line in lines[:-2] if line + 1 not in rows), 0)


def drop_told_title(rows: Rows, layout: Layout, given: Given) -> bool:
    """Under title=yes, delete the rows down to the first gap, or else the first row."""
    if rows and choice(given, layout.title_key, ["yes"]):
        lines, gap = _title_lines(rows)
        for line in [line for line in lines if line <= gap] or lines[:1]:
            del rows[line]
    return layout.title_key in given


def _drop_title(path: Path, rows: Rows, layout: Layout) -> None:
    """Delete leading rows that are set apart, and have neither the table's width nor its cells."""
    width = Counter(map(len, reversed(rows.values()))).most_common(1)[0][0]
    lines, gap = _title_lines(rows)
    is_numbered = are_numbers(rows[lines[-1]][:1])
    for line in lines[:-1]:
        first, *others = cells = rows[line]
        is_padded = layout.is_list and not any(others)  # as a spreadsheet saves a title
        is_set_apart = line <= gap or is_numbered
        if NUMBER.fullmatch(first) or not is_set_apart or (len(cells) == width and not is_padded):
            return
        ends = set(filter(None, cells[:2]))  # if it were an edge
        if any(not ends.isdisjoint(row) for at, row in rows.items() if at > max(line, gap)):
            return
        if layout.is_list and len(ends) == 2 and are_numbers(cells[2:]) and not is_numbered:
            cause = (
                f"{' '.join(cells)[:80]!r} may be a title, or data that needs {width} cells as the "
                "other rows have"
            )
            raise file_error(
                path, line, cause, answer("if it is a title", **{layout.title_key: "yes"})
            )
        del rows[line]


def rows_under_title(path: Path, text: str, layout: Layout, given: Given) -> tuple[Rows, str]:
    """The rows and the separator, where no known header shows where the table begins."""
    stated = stated_separator(text)
    separator = stated or _separator(path, text, layout.is_list)
    rows = split_rows(path, text, 1 if stated else 0, separator)
    if rows and not drop_told_title(rows, layout, given):
        _drop_title(path, rows, layout)
    return rows, separator
