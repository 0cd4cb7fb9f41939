"""Whether two spellings are one name. This is decided here for all readers.

They are if they differ only in their Unicode form, or as 2 and 2.0 do. If they differ in letter
case, width, spacing or a final period, the user has to say.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from lexicon_abm._io.columns import Given, choice
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._utils.checks import look_of

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan"})
# As pandas saves a column with empty cells, and as R writes 100000. 2.000 may be two thousand.
_WHOLE_AS_A_FLOAT = re.compile(r"(-?[0-9]+)[.,]00?|[1-9](?:\.[0-9]{1,3})?e\+(?:0[5-9]|1[0-5])")
_FRACTION = re.compile(r"-?[0-9]+[.,]0*[1-9][0-9]*")
_MOST_LISTED = 10

Lines = Mapping[str, int]
"""Different spellings, each with a line on which it occurs."""


def first_lines(columns: Iterable[pd.Series]) -> dict[str, int]:
    if not (distinct := [column.drop_duplicates() for column in columns]):
        return {}
    cells = pd.concat(distinct).sort_index(kind="stable").drop_duplicates()
    return dict(zip(cells.tolist(), cells.index.tolist(), strict=True))


def without_point(name: str) -> str:
    whole = _WHOLE_AS_A_FLOAT.fullmatch(name)
    return whole[1] or f"{float(name):.0f}" if whole else name


def _look(name: str) -> str:
    look = look_of(name)
    return look if look.isalnum() else without_point(look)


def _corrected(spellings: Collection[str]) -> dict[str, str]:
    """The spellings that are surely others. Beside a name such as 1.5, 1.0 stays as it is."""
    names = {one: unicodedata.normalize("NFC", one) for one in spellings if not one.isascii()}
    with_marks = [one for one in spellings if one.isascii() and not one.isalnum()]
    if not any(map(_FRACTION.fullmatch, with_marks)):
        names |= {one: without_point(one) for one in with_marks}
    return {spelling: name for spelling, name in names.items() if name != spelling}


def same_names(
    path: Path, kinds: Sequence[Lines], given: Given, declared: Collection[str] = ()
) -> list[dict[str, str]]:
    """For each kind of name, such as players and words, the spellings to replace and by what.

    `declared` names come first among their kind, and are known to differ from each other.
    """
    told = choice(given, "names", ("same", "different"))
    replaced = [_corrected(lines.keys()) for lines in kinds]
    alike: dict[tuple[str, str], int] = {}
    for lines, names in zip(kinds, replaced, strict=True):
        first_as: dict[str, str] = {}
        known = {names.get(one, one) for one in declared}
        for spelling, line in lines.items() if told != "different" else ():
            name = names.get(spelling, spelling)
            first = first_as.setdefault(_look(name), name)
            if first != name and name not in known:
                names[spelling] = first
                alike.setdefault((first, name), line)
    if alike and not told:
        pairs = [f"{first!a} and {second!a}" for first, second in list(alike)[:_MOST_LISTED]]
        pairs += [f"{len(alike) - len(pairs):,} more pairs"] * (len(alike) > len(pairs))
        raise file_error(
            path,
            next(iter(alike.values())),
            f"{pairs[0]} look alike" + "".join(f", as do {pair}" for pair in pairs[1:]),
            answer("to read each pair as one name", names="same"),
            answer("to keep them apart", names="different"),
        )
    return replaced


def respelled(column: pd.Series, names: Mapping[str, str]) -> pd.Series:
    if not names:
        return column
    return pd.Series([names.get(cell, cell) for cell in column.tolist()], column.index, object)
