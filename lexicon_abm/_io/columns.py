"""The roles of columns, and the argument by which users give those that a file leaves open."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexicon_abm._io.file_errors import file_error
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.errors import LexiconError

Columns = str | Mapping[str, str | int | Sequence[str | int]] | None
"""As in "time=3, i=caller, ignore=a+b", or {"time": 3, "i": "caller", "ignore": ["a", "b"]}."""
Given = dict[str, list[str]]
"""A parsed `Columns`, from each key to its values. A whole number is a position from 1."""
ALL_OTHERS = "*"


@dataclass(frozen=True)
class Layout:
    """The schema of a kind of table.

    A *role* is what a column means, such as "source" or "weight". `required` and `optional` map
    each role to the headings that are recognised for it.
    """

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    ranked: Collection[str] = ()
    """Headings that win over those listed after them. Otherwise two for one role are an error."""
    several: Collection[str] = ()
    """Roles that may have more than one column."""
    is_list: bool = False
    """Whether spaces may separate cells, and # or % start a comment where there is no header."""
    comments_with: str = ""
    """The separators with which # or % also start a comment below a header."""
    header_key: str = "header"
    """The key of `columns` that says whether there is a header. Two files need different keys."""
    formats: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Published layouts without a header, by name: the roles in order, with - for none."""
    options: Sequence[str] = ()
    """Further keys of `columns`, which name no column."""

    @property
    def roles(self) -> dict[str, list[str]]:
        return {r: [*map(plain, names)] for r, names in {**self.required, **self.optional}.items()}

    @property
    def column_keys(self) -> tuple[str, ...]:
        return (*self.required, *self.optional, "ignore")

    @property
    def title_key(self) -> str:
        return self.header_key.replace("header", "title")

    @property
    def keys(self) -> tuple[str, ...]:
        formats = ["format"] if self.formats else []
        return (*self.column_keys, self.header_key, self.title_key, *formats, *self.options)


def checked_columns(columns: Columns, keys: Iterable[str]) -> Given:
    entries: Iterable[tuple[str, object]]
    if isinstance(columns, str):
        parts = [part.partition("=") for part in columns.split(",") if part.strip()]
        entries = [(key, value.split("+")) for key, _, value in parts]
    elif isinstance(columns, Mapping | None):
        entries = (columns or {}).items()
    else:
        raise LexiconError(f'`columns` is text such as "ignore=notes" or a table, not {columns!r}.')
    given: Given = {}
    for key, value in entries:
        key = spell("key of `columns`", key, keys)
        members = value if isinstance(value, list | tuple) else [value]
        names = ["" if member is None else str(member).strip() for member in members]
        if not (names and all(names)):
            raise LexiconError(f'`columns` has nothing for {key}: write it as in "{key}=2".')
        given[key] = list(dict.fromkeys([*given.get(key, []), *names]))
    return given


def only(given: Given, keys: Collection[str]) -> Given:
    return {key: names for key, names in given.items() if key in keys}


def refuse_other_keys(path: Path, given: Given, keys: Collection[str]) -> None:
    if others := [key for key in given if key not in keys]:
        raise file_error(path, None, f"{others[0]} in `columns` does not apply here: leave it out")


def choice(given: Given, key: str, choices: Iterable[str]) -> str | None:
    return spell(f"{key} in `columns`", "+".join(given[key]), choices) if key in given else None


def plain(heading: str) -> str:
    """Normalise a heading: lower case, without whitespace or any of `_.#-`."""
    return re.sub(r"[\s_.#-]", "", heading).casefold()
