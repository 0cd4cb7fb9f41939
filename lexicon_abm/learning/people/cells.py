"""The cells of an experiment's table, whether it has accuracies or single choices."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from lexicon_abm._io.cells.names import without_point
from lexicon_abm._io.cells.numbers import TRUTH, parse_numbers
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._io.table import Table
from lexicon_abm.learning.corpora.text import NO_OBJECTS
from lexicon_abm.learning.people.experiment import ROUNDING

_TRAINING = ("train", "study", "learn", "expos")
_TEST = "test"


def _filled(table: Table, role: str) -> pd.Series:
    cells = table[role] if role in table else pd.Series([], dtype=object)
    return cells[(cells.str.strip("-") != "") & ~cells.isin(NO_OBJECTS)]


def numbers(table: Table, role: str, *, whole: bool = False) -> dict[int, float]:
    """The filled cells of a column, by line."""
    cells = _filled(table, role)
    return dict(zip(cells.index, table.numbers(role, cells, whole=whole), strict=True))


def _shares(table: Table, role: str) -> dict[int, float]:
    """Likewise, from 0 to 1. Three decimals, as in 0,125 or 1,000, group no thousands here."""
    cells = _filled(table, role)
    if role == "accuracy":
        cells = cells.map(
            lambda cell: f"{TRUTH[cell.lower()]:d}" if cell.lower() in TRUTH else cell
        )
    texts = [re.sub(r"^(\d*),", r"\1.", cell.removesuffix("%").strip()) for cell in cells]
    values = parse_numbers(table.path, role, texts, cells.index.tolist())
    return {
        line: number / 100 if cell.endswith("%") or role == "percent" else number
        for (line, cell), number in zip(cells.items(), values, strict=True)
    }


def accuracies(table: Table) -> dict[int, float]:
    percents, shares = _shares(table, "percent"), _shares(table, "accuracy")
    if any(abs(percents[line] - shares[line]) > ROUNDING for line in percents.keys() & shares):
        either = (answer(ignore=table.names_of(role)) for role in ("accuracy", "percent"))
        raise table.ask("two columns disagree on the accuracy", *either)
    return percents | shares


def is_test(path: Path, line: int, phase: str, has_result: bool = False) -> bool:
    if phase and not phase.casefold().startswith((*_TRAINING, _TEST)):
        raise file_error(path, line, f"the phase is {phase!r}: write train or test")
    if has_result and phase.casefold().startswith(_TRAINING):
        raise file_error(path, line, "a training trial has an answer or an accuracy: clear it")
    return has_result or phase.casefold().startswith(_TEST)


def kept_columns(table: Table, taken: Collection[str]) -> pd.DataFrame:
    """By line, with None for an empty cell."""
    cells = table.cells[table.roles.get("keep", [])].rename(columns=table.name)
    if clashes := [name for name in cells if name in taken]:
        raise table.ask(f"{clashes[0]} is the name of a role: rename the column to keep it")
    cells = cells.map(without_point)
    return cells.replace("", None)
