"""Parsing numbers, dates and times from cells of text."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from pathlib import Path

import pandas as pd

from lexicon_abm._io.columns import Given, advice, choice
from lexicon_abm._io.text_files import file_error
from lexicon_abm._utils.errors import LexiconError

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"})
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
_ZONE = r" ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)"
_DAY_AND_MONTH = r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)"
_DATE_ORDERS = {"day-first": "%d-%m-%y", "month-first": "%m-%d-%y", "year-first": "%y-%m-%d"}
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    _DAY_AND_MONTH,
    r"\d\d?[- ][A-Za-z]{3,9}[- ]\d\d(?:\d\d)?|[A-Za-z]{3,9} \d\d?,? \d{4}",
)
_DATE_FORMS = [re.compile(rf"(?:{day})(?:(?:T|,? ){_CLOCK}(?:{_ZONE})?)?") for day in _DAYS]
_DATE_FORMS.append(re.compile(_CLOCK))
DATE = re.compile("|".join(form.pattern for form in _DATE_FORMS))


def are_numbers(cells: Iterable[str]) -> bool:
    return all(map(NUMBER.fullmatch, cells))


def are_times(cells: Iterable[str]) -> bool:
    return all(NUMBER.fullmatch(cell) or DATE.fullmatch(cell) for cell in cells)


def parse_numbers(
    path: Path, what: str, cells: Sequence[str], lines: Sequence[int], *, trust_point: bool = True
) -> list[float]:
    """Parse a column of numbers. Its other cells decide whether the mark in 1,234 is decimal."""

    def refusal(cell: str, cause: str) -> LexiconError:
        return file_error(path, lines[cells.index(cell)], f"{what} {cause}")

    if all(map(_INTEGER.fullmatch, cells)):
        return list(map(int, cells))
    odd = next(filterfalse(NUMBER.fullmatch, cells), None)
    if odd is not None:
        raise refusal(odd, f"is {repr(odd) if odd else 'empty'}: write a number, such as 2.5")
    clear = list(filterfalse(_MAYBE_THOUSANDS.fullmatch, cells))
    examples = {mark: cell for mark in ".," for cell in clear[::-1] if mark in cell}
    if len(examples) > 1:
        cell = max(examples.values(), key=cells.index)
        raise refusal(cell, f"{cell!r} has another decimal mark than the lines above: use only one")
    for cell in filter(_MAYBE_THOUSANDS.fullmatch, cells):
        # What writes 1.260 for a fraction would not write 20 without decimals.
        is_trusted = trust_point and not (clear and cell.endswith("0"))
        mark = cell[-4]
        is_decimal = mark in examples if examples else is_trusted and mark == "."
        if not is_decimal:
            whole, fraction = cell.replace(mark, ""), cell.replace(",", ".")
            raise refusal(cell, f"{cell!r} is ambiguous: write {whole} or {fraction}0")
    numbers = [int(c) if _INTEGER.fullmatch(c) else float(c.replace(",", ".")) for c in cells]
    for cell, number in zip(cells, numbers, strict=True):
        if math.isinf(number):
            raise refusal(cell, "is too large: write a smaller number")
    return numbers


def _with_year_first(path: Path, cells: pd.Series, given: Given) -> pd.Series:
    """Rewrite dates such as 3/4/21 as year-month-day, in the one order that fits all of them.

    pandas would choose the order of day and month cell by cell.
    """
    parts = cells.str.extract(f"{_DAY_AND_MONTH}(.*)")
    days = parts[0] + "-" + parts[1] + "-" + parts[2]
    is_short = parts[2].str.len() == 2
    orders = ["day-first", "month-first"]
    if is_short.all() and parts[2].nunique() > 1:  # what never changes is the year
        orders.append("year-first")
    if told := choice(given, "dates", _DATE_ORDERS):
        orders = [told]
    readings = {}
    for order in orders:
        forms = _DATE_ORDERS[order], _DATE_ORDERS[order].replace("y", "Y")
        short, long = (
            pd.to_datetime(days, format=form, errors="coerce").dt.strftime("%Y-%m-%d")
            for form in forms
        )
        readings[order] = short.where(is_short, long)
    best = max(readings.values(), key=pd.Series.count)
    fitting = {order: dates for order, dates in readings.items() if dates.notna().all()}
    for dates in fitting.values():
        if (differs := dates != best).any():
            either = " or ".join(advice(dates=order) for order in fitting)
            cause = f"{cells[differs.idxmax()]!r} could be more than one date: add {either}"
            raise file_error(path, differs.idxmax(), cause)
    return best.astype(object) + parts[3]


def parse_dates(path: Path, cells: pd.Series, given: Given) -> list[float]:
    """Seconds since 1970, or since midnight for times of day, from cells indexed by line."""
    form = max(_DATE_FORMS, key=lambda form: cells.str.fullmatch(form).sum())
    has_zone = cells.str.contains(f"{_CLOCK}{_ZONE}$")
    fits = cells.str.fullmatch(form) & (has_zone == has_zone.any())
    if fits.all():
        texts = _with_year_first(path, cells, given) if form is _DATE_FORMS[1] else cells
        texts = "1970-01-01 " + texts if form is _DATE_FORMS[-1] else texts
        dates = pd.to_datetime(texts, format="mixed", utc=True, errors="coerce")
        fits = dates.notna()
    if not fits.all():
        cause = f"the time is {cells[fits.idxmin()]!r}: write all alike, as in 2021-05-04 09:15"
        raise file_error(path, fits.idxmin(), cause)
    seconds = (dates - pd.Timestamp("1970-01-01", tz="UTC")).dt.total_seconds()
    return [int(second) if second.is_integer() else second for second in seconds]
