"""Numbers and truth values in cells of text."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from pathlib import Path

from lexicon_abm._io.columns import Given, choice
from lexicon_abm._io.file_errors import Answer, FileError, answer, file_error

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "1", "1.0"], True),
    **dict.fromkeys(["false", "f", "no", "0", "0.0"], False),
}
_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # before decimals, and between thousands


def are_numbers(cells: Iterable[str]) -> bool:
    return all(map(NUMBER.fullmatch, cells))


def _ungrouped(cell: str, decimal: str) -> str:
    """The cell without its marks between thousands, if it has them in their places."""
    point, between = _MARKS[decimal]
    is_grouped = re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(\{between}\d{{3}})+(\{point}\d*)?", cell)
    return cell.replace(between, "") if is_grouped else cell


def _readings(cell: str) -> list[Answer]:
    """The values of `decimal` under which the cell is a number."""
    texts = {decimal: _ungrouped(cell, decimal) for decimal in _MARKS}
    return [
        answer(f"if it is {float(text.replace(',', '.')):.15g}", decimal=decimal)
        for decimal, text in texts.items()
        if NUMBER.fullmatch(text) and _MARKS[decimal][1] not in text
    ]


def parse_numbers(
    path: Path,
    what: str,
    cells: Sequence[str],
    lines: Sequence[int],
    given: Given | None = None,
    *,
    whole: bool = False,
    trust_point: bool = True,
) -> list[float]:
    """Parse a column of numbers. `decimal`, or its other cells, say what the mark in 1,234 is.

    `given` is None for a format that takes no such key.
    """

    def refusal(cell: str, cause: str, *, is_a_doubt: bool = False) -> FileError:
        answers = _readings(cell) if is_a_doubt and given is not None and not decimal else []
        return file_error(path, lines[cells.index(cell)], f"{what} {cause}", *answers)

    if decimal := choice(given or {}, "decimal", _MARKS):
        cells = [_ungrouped(cell, decimal) for cell in cells]
    if all(map(_INTEGER.fullmatch, cells)):
        return list(map(int, cells))
    wanted = "a whole number, such as 3" if whole else "a number, such as 2.5"
    if (odd := next(filterfalse(NUMBER.fullmatch, cells), None)) is not None:
        raise refusal(odd, f"is {repr(odd) if odd else 'empty'}: write {wanted}", is_a_doubt=True)
    if decimal:
        if odd := next((cell for cell in cells if _MARKS[decimal][1] in cell), None):
            raise refusal(
                odd, f"is {odd!r}, but `columns` says that the decimal mark is a {decimal}"
            )
    else:
        clear = list(filterfalse(_MAYBE_THOUSANDS.fullmatch, cells))
        examples = {mark: cell for mark in ".," for cell in clear[::-1] if mark in cell}
        if len(examples) > 1:
            cell = max(examples.values(), key=cells.index)
            raise refusal(cell, f"{cell!r} has another decimal mark than the lines above: use one")
        for cell in filter(_MAYBE_THOUSANDS.fullmatch, cells):
            # What writes 1.260 for a fraction would not write 20 without decimals.
            is_trusted = trust_point and not whole and not (clear and cell.endswith("0"))
            if not (cell[-4] in examples if examples else is_trusted and cell[-4] == "."):
                either = f"{cell.replace(cell[-4], '')} or {cell.replace(',', '.')}0"
                raise refusal(cell, f"{cell!r} is ambiguous (write {either})", is_a_doubt=True)
    numbers = [int(c) if _INTEGER.fullmatch(c) else float(c.replace(",", ".")) for c in cells]
    for cell, number in zip(cells, numbers, strict=True):
        if math.isinf(number):
            raise refusal(cell, "is too large: write a smaller number")
        if whole and number % 1:
            raise refusal(cell, f"is {cell!r}: write {wanted}")
    return list(map(int, numbers)) if whole else numbers
