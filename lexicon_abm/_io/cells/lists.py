"""Several names in one cell, as programs write them and as people type them."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Sequence

from lexicon_abm._utils.errors import LexiconError

Cell = str | list[str]
"""Text to be split, or a list that already is."""

SEPARATOR = re.compile(r"[,;|\t\n\u060c\u3001\uff0c\uff1b]")
_NUMBER = r"-?[0-9]+(?:\.[0-9]*)?(?:e[+-][0-9]{2})?"
_VALUE = rf"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|{_NUMBER}|None|null|nan|NA"""
_MEMBER = re.compile(rf"np\.\w+\(({_VALUE})\)|({_VALUE})")
_LIST = re.compile(
    rf"(?:(?:c|list|set)\(|frozenset\(\{{|[\[({{])\s*"
    rf"(?:(?:{_MEMBER.pattern})(?:\s*,\s*|\s+|(?=[\])}}])))*(?:\}}\)|[\])}}])"
)
_EMPTY_IN_R = ("character(0)", "integer(0)", "numeric(0)")
_RANGE_IN_R = re.compile(r"([0-9]{1,9}):([0-9]{1,9})")
_ENCLOSED = re.compile(r"\[([^\[\]]*)\]|\{([^{}]*)\}")


def _member(written: str) -> str:
    if written.isalpha():  # a missing value
        return ""
    if written[0] not in "'\"":
        return re.sub(r"\.0*$", "", str(float(written)) if "e" in written else written)
    if "\\" not in written:
        return written[1:-1]
    return str(json.loads(written) if written[0] == '"' else ast.literal_eval(written))


def literal_list(cell: str) -> list[str] | None:
    """The members of a list of texts or numbers as Python, NumPy, JSON or R prints it, or None."""
    if not (cell.endswith(("]", ")", "}")) and _LIST.fullmatch(cell)):
        return [] if cell in _EMPTY_IN_R else None
    try:
        members = [_member(wrapped or bare) for wrapped, bare in _MEMBER.findall(cell)]
    except (ValueError, SyntaxError):
        return None
    return [member for member in members if member]


def without_brackets(cell: str) -> str:
    """The inside of a typed list such as [dog, cup]."""
    enclosed = _ENCLOSED.fullmatch(cell)
    return enclosed[1] or enclosed[2] or "" if enclosed else cell


def _as_r_means_it(cell: str) -> list[str]:
    """Beside c(...), R writes a run of numbers as 2:4, and a single name as it is."""
    ends = [int(end) for end in run.groups()] if (run := _RANGE_IN_R.fullmatch(cell)) else []
    if not ends or abs(ends[1] - ends[0]) > 10_000:
        return [cell]
    step = 1 if ends[0] <= ends[1] else -1
    return list(map(str, range(ends[0], ends[1] + step, step)))


def _with_literal_lists(cells: Sequence[Cell]) -> Sequence[Cell]:
    texts = {cell for cell in cells if isinstance(cell, str)}
    read: dict[str, Cell] = {}
    for cell in (cell for cell in texts if cell.endswith(("]", ")", "}"))):
        members = literal_list(cell)
        read[cell] = without_brackets(cell) if members is None else members
    if any(cell.startswith("c(") and isinstance(read[cell], list) for cell in read):
        read |= {c: _as_r_means_it(c) for c in texts if not isinstance(read.get(c), list)}
    return (
        [read.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
        if read
        else cells
    )


def _has_separator(cell: Cell) -> bool:
    return isinstance(cell, str) and SEPARATOR.search(cell.strip()) is not None


def _doubtful_cell(cells: Sequence[Cell], name_of: Callable[[str], str]) -> str | None:
    """One whose words seem to be several names, though other cells have separators."""
    listed: set[str] = set()
    spaced: dict[str, str] = {}
    for cell in dict.fromkeys(cell for cell in cells if isinstance(cell, str)):
        if _has_separator(cell) or " " not in (name := name_of(cell)):
            listed.update(map(name_of, SEPARATOR.split(cell)))
        else:
            spaced.setdefault(name, cell)
    # A word that starts one cell and ends another is a name rather than part of one.
    first_words = {name.split()[0] for name in spaced}
    known = listed | (first_words & {name.split()[-1] for name in spaced})
    doubtful = (name for name in spaced if name not in listed and known.issuperset(name.split()))
    return next((spaced[name] for name in doubtful), None)


def split_lists(
    cells: Sequence[Cell],
    error_at: Callable[[int, str], LexiconError],
    name_of: Callable[[str], str] = str.strip,
) -> Iterator[list[str]]:
    """Each cell's parts. Spaces separate them, unless any cell has another separator.

    `error_at` makes the error for a cell's index and a cause.
    """
    cells = _with_literal_lists(cells)
    split: Callable[[str], list[str]] = str.split
    if example := next(filter(_has_separator, cells), None):
        if cell := _doubtful_cell(cells, name_of):
            raise error_at(
                cells.index(cell),
                f"{cell!r} could be one name or several, because others are separated as in "
                f"{example!r}: separate all in the same way, or end this with a semicolon if it is "
                "one name",
            )
        split = SEPARATOR.split
    return (split(cell) if isinstance(cell, str) else cell for cell in cells)
