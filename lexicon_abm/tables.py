"""Tables written for people."""

from pathlib import Path
from typing import TextIO

import pandas as pd

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_A_FORMULA) else cell


def write_csv(table: pd.DataFrame, path: str | Path | TextIO) -> None:
    """Write a CSV file in which no text becomes a formula when a spreadsheet opens it."""
    safe = table.copy(deep=False)
    for column in table.select_dtypes(exclude=["number", "bool"]):
        safe[column] = table[column].astype(object).map(_as_text)
    safe.rename(columns=_as_text).to_csv(path, index=False)
