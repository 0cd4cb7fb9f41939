"""Numbers and times, as cells of text spell them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from lexicon_abm._io.columns import Given, advice, choice
from lexicon_abm._io.text_files import file_error

NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"})
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
_ZONE = r" ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)"
_DAY_AND_MONTH = r"(\d\d?)[-/.](\d\d?)[-/.]\d\d(?:\d\d)?"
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
    """A column of numbers. Its clear cells settle whether a mark as in 1,234 is decimal."""
    marks: set[str] = set()
    for cell, line in zip(cells, lines, strict=True):
        if not NUMBER.fullmatch(cell):
            found = repr(cell) if cell else "empty"
            raise file_error(path, line, f"{what} is {found}: write a plain number, such as 2.5")
        if not _MAYBE_THOUSANDS.fullmatch(cell):
            marks.update(mark for mark in ".," if mark in cell)
        if len(marks) > 1:
            cause = f"{what} {cell!r} has another decimal mark than the lines above: use only one"
            raise file_error(path, line, cause)
    decimal = marks or ({"."} if trust_point else set())
    for cell, line in zip(cells, lines, strict=True):
        if _MAYBE_THOUSANDS.fullmatch(cell) and cell[-4] not in decimal:
            whole = cell.replace(cell[-4], "")
            cause = f"{what} {cell!r} is ambiguous: write {whole} or {cell.replace(',', '.')}0"
            raise file_error(path, line, cause)
    return [
        int(cell) if _INTEGER.fullmatch(cell) else float(cell.replace(",", ".")) for cell in cells
    ]


def _with_year_first(path: Path, cells: pd.Series, given: Given) -> pd.Series:
    """pandas would swap day and month in just the cells that do not fit the order it is given."""
    first, second = (part for _, part in cells.str.extract(_DAY_AND_MONTH).astype(int).items())
    order = choice(given, "dates", ("day-first", "month-first"))
    if order is None and max(first.max(), second.max()) <= 12 and (first != second).any():
        line = (first != second).idxmax()
        cause = f"{cells[line]!r} could have the day or the month first"
        either = f"{advice(dates='day-first')} or {advice(dates='month-first')}"
        raise file_error(path, line, f"{cause}: add {either}")
    is_day_first = order == "day-first" if order else first.max() > 12
    day, month = (first, second) if is_day_first else (second, first)
    year, clock = (part for _, part in cells.str.extract(r"\d+\D\d+\D(\d+)(.*)").items())
    year = year.map(lambda text: text if text[2:] else ("19" if text > "68" else "20") + text)
    return year + month.map("-{:02}".format) + day.map("-{:02}".format) + clock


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
    seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return [int(second) if second.is_integer() else second for second in seconds]
