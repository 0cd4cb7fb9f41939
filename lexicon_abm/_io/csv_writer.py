"""Writing CSV that spreadsheets, R and pandas all read correctly."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd

# With any apostrophes, so that a text which begins with one of its own is read back whole.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _as_text(cell: object) -> object:
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()  # the one spelling that R, pandas and spreadsheets all read
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescaped(cell: str) -> str:
    """The text for which `csv_bytes` wrote this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV in which text is quoted, and never becomes a formula when a spreadsheet opens it."""
    safe = table.copy(deep=False)
    for column in table.select_dtypes(exclude="number"):
        safe[column] = table[column].astype(object).map(_as_text)
    text: str = safe.rename(columns=_as_text).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
    return text.encode("utf-8-sig")  # without a byte order mark, Excel garbles what is not ASCII


def write_csv(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(csv_bytes(table))
