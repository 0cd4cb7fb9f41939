"""Several names in one cell, as programs write them and as people type them."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Sequence

from lexicon_abm._utils.errors import LexiconError

Cell = str | list[str]
"""Text to be split, or a list that already is."""

SEPARATOR = re.compile(r"[,;|\t\n\u060c\u3001\uff0c\uff1b]")
_VALUE = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?[0-9]+(?:\.[0-9]*)?|None|null|nan|NA"""
_MEMBER = re.compile(rf"np\.\w+\(({_VALUE})\)|({_VALUE})")
_LIST = re.compile(rf"(?:c\(|[\[({{])\s*(?:(?:{_MEMBER.pattern})(?:\s*,\s*|\s+|(?=.$)))*[\])}}]")


def _member(written: str) -> str:
    if written[0] not in "'\"":
        return "" if written.isalpha() else re.sub(r"\.0*$", "", written)
    if "\\" not in written:
        return written[1:-1]
    return str(json.loads(written) if written[0] == '"' else ast.literal_eval(written))


def literal_list(cell: str) -> list[str] | None:
    """The members of a list of texts or numbers as Python, NumPy, JSON or R prints it, or None."""
    if not (cell.endswith(("]", ")", "}")) and _LIST.fullmatch(cell)):
        return None
    try:
        members = [_member(wrapped or bare) for wrapped, bare in _MEMBER.findall(cell)]
    except (ValueError, SyntaxError):
        return None
    return [member for member in members if member]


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
    literals = {cell: literal_list(cell) for cell in {c for c in cells if isinstance(c, str)}}
    if lists := {cell: members for cell, members in literals.items() if members is not None}:
        cells = [lists.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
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
