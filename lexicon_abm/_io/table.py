"""A table of text whose columns have roles, the types of their cells, and questions about them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from lexicon_abm._io.cells.dates import DATE, parse_dates
from lexicon_abm._io.cells.lists import split_lists
from lexicon_abm._io.cells.names import MISSING, Lines, first_lines, respelled, same_names
from lexicon_abm._io.cells.numbers import TRUTH, are_numbers, parse_numbers
from lexicon_abm._io.columns import ALL_OTHERS, Given, Layout, plain
from lexicon_abm._io.file_errors import (
    Answer,
    Doubts,
    FileError,
    answer,
    file_error,
    name_columns,
    question,
)
from lexicon_abm._utils.checks import FULL_WIDTH

_CODE = re.compile(r"0[0-9]|\+?[0-9]{19}")
_ROWS_SHOWN, _CELLS_SHOWN, _HEADINGS_SHOWN = 3, 20, 500


@dataclass
class Table:
    """A file's or a DataFrame's cells as text.

    Attributes:
        given: The user's `columns`.
        headings: Empty if there is no header.
        cells: Indexed by line, with columns numbered from 0. Such a number is a column's *place*.
        roles: The places of the columns that have each role.
        rivals: For a role that is still open, the columns whose headings all claim it.
    """

    path: Path
    layout: Layout
    given: Given
    separator: str
    headings: tuple[str, ...]
    cells: pd.DataFrame
    is_text: bool = True  # and not a DataFrame
    roles: dict[str, list[int]] = field(default_factory=dict)
    rivals: dict[str, list[int]] = field(default_factory=dict)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> pd.Series:
        first, *others = (self.cells[place] for place in self.roles[role])
        return first.str.cat(others, sep=" ").str.strip() if others else first

    @property
    def unused(self) -> list[int]:
        taken = {at for places in (*self.roles.values(), *self.rivals.values()) for at in places}
        return [place for place in self.cells if place not in taken]

    def name(self, place: int) -> str:
        """The column's heading if that can be typed in `columns`, and else its number."""
        heading = self.headings[place] if self.headings else ""
        is_typable = plain(heading) and not re.search(r'[,+="`$\n]|^(\d+|\*)$', heading)
        return heading if is_typable else str(place + 1)

    def names_of(self, role: str) -> list[str]:
        return list(map(self.name, self.roles.get(role, ())))

    def describe(self) -> str:
        roles = (f"{r}={'+'.join(self.names_of(r))}" for r in self.layout.roles if r in self)
        unused = ", ".join(map(self.name, sorted(self.unused + self.roles.get("ignore", []))))
        return f"columns {', '.join(roles)}" + (f"; no role for {unused}" if unused else "")

    # Questions

    def shown_in(self, error: FileError) -> FileError:
        """The error, with this table's headings, first rows and roles."""
        error.headings, error.header_key = self.headings, self.layout.header_key
        error.rows = self.cells[:_ROWS_SHOWN].to_numpy().tolist()
        error.roles = {role: [at + 1 for at in places] for role, places in self.roles.items()}
        error.open_roles = [role for role in self.layout.roles if role not in self]
        error.needed_roles = [role for role in self.layout.required if role not in self]
        rows = [[cell[:30] for cell in row[:_CELLS_SHOWN]] for row in error.rows]
        if self.headings:
            rows.insert(0, list(map(self.name, self.cells.columns[:_HEADINGS_SHOWN])))
        error.args = (f"{error} Its columns begin: {' / '.join(map(' | '.join, rows))}",)
        return error

    def ask(self, cause: str, *answers: Answer, line: int | None = None) -> FileError:
        return self.shown_in(file_error(self.path, line, cause, *answers))

    def refuse(self, faulty: pd.Series, cause: str | Callable[[Any], str], *ways: Answer) -> None:
        """Raise at the first faulty row, if any. `cause` may be a function of its line."""
        if faulty.any():
            line = faulty.idxmax()
            with self._asking():
                raise file_error(
                    self.path, line, cause if isinstance(cause, str) else cause(line), *ways
                )

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except FileError as error:
            if error.answers:
                self.shown_in(error)
            raise

    def about_unknown(
        self, places: Sequence[int], *answers: Answer, are_all: bool = True
    ) -> Doubts:
        """The doubt about columns that could matter. `are_all` is False if there are others."""
        if not (names := list(map(self.name, places))):
            return {}
        roles = tuple(role for role in self.layout.roles if role not in self)
        advice = f"give `columns` one for each that matters ({', '.join(roles)})"
        ignored = ALL_OTHERS if are_all and names[1:] else names
        return {
            f"no role is known for {', '.join(names)}": [
                Answer("columns", None, advice, roles=roles),
                *answers,
                answer("to pass over what has no role", ignore=ignored),
            ]
        }

    def require(self, *doubts: Doubts, instead: Sequence[Answer] = ()) -> "Table":
        """Return the table, or raise one error for all its open roles and the other doubts.

        `instead` are further answers for a table that lacks a role.
        """
        asked: dict[str, Sequence[Answer]] = {}
        if missing := [r for r in self.layout.required if r not in self and r not in self.rivals]:
            how = "with its heading, or its number if it has none, for each ?"
            if self.headings and self.is_text:
                no_header = f"{self.layout.header_key}=no if that row is data"
                how = f"with its name as shown (or {no_header}) for each ?"
            if others := [role for role in self.layout.optional if role not in self]:
                how += f" (and likewise any column of {', '.join(others)})"
            cause = f"no known heading says which column is {' or '.join(missing)}"
            asked[cause] = [name_columns(how, *missing), *instead]
        for role, places in self.rivals.items():
            rivals = list(map(self.name, places))
            ways = [answer("for that alone", **{role: name}) for name in rivals]
            if role in self.layout.several:
                ways.insert(0, answer("for all together", **{role: rivals}))
            asked[f"{' and '.join(rivals)} could each be {role}"] = ways
        for doubt in doubts:
            asked |= doubt
        if asked:
            raise self.shown_in(question(self.path, None, asked))
        return self

    # The types of cells

    def numbers(self, what: str, cells: pd.Series, *, whole: bool = False) -> list[float]:
        # Where spreadsheets separate by semicolons, a point groups thousands.
        how = {"whole": whole, "trust_point": self.separator != ";"}
        lines = cells.index.tolist()
        with self._asking():
            return parse_numbers(self.path, what, cells.tolist(), lines, self.given, **how)

    def values(self, place: int) -> list[str | float]:
        """A column's numbers if it holds nothing else but gaps (which stay text), or its text."""
        cells = self.cells[place]
        filled = cells[~cells.isin(MISSING)]
        if not all(map(str.isascii, filled)):
            filled = filled.str.translate(FULL_WIDTH)
        # Between commas, a quoted "1,2" is as likely to be a list as a number.
        if not are_numbers(filled) or any(_CODE.match(c) or self.separator in c for c in filled):
            return list(cells)
        numbers = iter(self.numbers(self.name(place), filled))
        return [cell if cell in MISSING else next(numbers) for cell in cells]

    def times(self, role: str) -> pd.Series:
        """Numbers; or, for dates, seconds. If only some cells are dates, they are refused."""
        cells = self[role]
        if not DATE.fullmatch(cells.iloc[0]):
            return pd.Series(self.numbers(f"the {role}", cells), cells.index)
        with self._asking():
            return pd.Series(parse_dates(self.path, cells, self.given), cells.index)

    def flags(self, role: str) -> pd.Series:
        """True or False, and NaN for an empty cell."""
        cells = self[role]
        flags = cells.str.casefold().map(TRUTH)
        is_odd = flags.isna() & ~cells.isin(MISSING)
        self.refuse(is_odd, lambda at: f"{role} is {cells[at]!r}: write TRUE or FALSE")
        return flags

    def lists(self, role: str, name_of: Callable[[str], str] = str.strip) -> Iterator[list[str]]:
        """The parts of each cell in the role's columns, row by row."""
        lines, places = self.cells.index, self.roles.get(role, [])
        cells = self.cells[places].to_numpy().ravel().tolist()

        def error_at(index: int, cause: str) -> FileError:
            return file_error(self.path, lines[index // len(places)], cause)

        return split_lists(cells, error_at, name_of)

    def same_names(self, *kinds: Lines) -> list[dict[str, str]]:
        """For each kind of name, the spellings to replace and by what."""
        with self._asking():
            return same_names(self.path, kinds, self.given)

    def names(self, *roles: str) -> list[pd.Series]:
        """Columns that hold one kind of name, with one spelling for each."""
        columns = [self[role] for role in roles]
        (names,) = self.same_names(first_lines(columns))
        return [respelled(column, names) for column in columns]

    def missing(
        self, found: Lines, key: str, doubtful: Iterable[str] = (), sure: Collection[str] = MISSING
    ) -> set[str]:
        """The spellings that stand for no name. `key` is the entry by which the user says so.

        It asks about `doubtful` ones, and about those of `MISSING` that are not `sure`. In a file,
        nan is never sure. A DataFrame has other ways to leave a cell empty, so there nan is a name,
        and none of the others is sure.
        """
        told = self.given.get(key, [])
        named = {"" if name == "empty" else name for name in told if name != "none"}
        if absent := sorted(named - found.keys()):
            raise self.ask(f"no cell holds {absent[0]!r}: correct {key} in `columns`")
        missing = named | {""} | ({*sure} - {"nan"} if self.is_text else set())
        suspects = {*doubtful, *(MISSING if self.is_text else MISSING - {"nan"})}
        if (odd := sorted(suspects & found.keys() - missing)[:10]) and "none" not in told:
            raise self.ask(
                f"{', '.join(odd)} may stand for {key.replace('_', ' ')}",
                answer("if so", **{key: odd}),
                answer("to read such cells as names", **{key: "none"}),
                line=min(found[name] for name in odd),
            )
        return missing
