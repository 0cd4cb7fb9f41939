"""Dates and times of day in cells of text."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from lexicon_abm._io.cells.numbers import NUMBER
from lexicon_abm._io.columns import Given, choice
from lexicon_abm._io.file_errors import answer, file_error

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


def are_times(cells: Iterable[str]) -> bool:
    return all(NUMBER.fullmatch(cell) or DATE.fullmatch(cell) for cell in cells)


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
            cause = f"{cells[differs.idxmax()]!r} could be more than one date"
            raise file_error(path, differs.idxmax(), cause, *(answer(dates=one) for one in fitting))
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
