"""Turns an error into what the page shows: the field at fault, and fixes to click."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lexicon_abm._io.file_errors import Answer, FileError
from lexicon_abm._utils.errors import DownloadError, LexiconError
from lexicon_abm.app.fields import Field, Upload, Value, in_page_words

_ROWS_QUOTED, _CELLS_QUOTED, _LONGEST_CELL = 3, 8, 30


class Refusal(NamedTuple):
    """Why a value cannot run.

    Attributes:
        field: The field beside which it is shown.
        named: All settings that it is about.
        answers: Entries that would mend it, each a field's name, a text and a button's label.
        table: A file's columns, if the user is asked for their roles.
        can_retry: Whether the same value may run another time.
    """

    field: str
    sentence: str
    named: Sequence[str] = ()
    answers: Sequence[tuple[str, str, str]] = ()
    table: dict[str, Any] | None = None
    can_retry: bool = False

    @property
    def is_question(self) -> bool:
        return bool(self.answers or self.table)


def _first_rows(error: FileError) -> list[list[str]]:
    rows = [error.headings, *error.rows] if error.headings else error.rows
    return [[cell[:_LONGEST_CELL] for cell in row] for row in rows]


def _open_table(error: FileError) -> dict[str, Any] | None:
    """If the error asks for the roles of a file's columns, the table in which to choose them."""
    if not (asking := [one for one in error.answers if one.roles]):
        return None
    settled = {number: role for role, numbers in error.roles.items() for number in numbers}
    asked = [role for one in asking for role in one.roles]
    has_other_layout = not {*error.roles, *error.open_roles}.issuperset(asked)
    return {
        "field": asking[0].setting,
        "columns": [
            {"cells": cells, "role": settled.get(number, "")}
            for number, cells in enumerate(zip(*_first_rows(error), strict=True), 1)
        ],
        "roles": list(dict.fromkeys([*asked, *error.open_roles])),
        "required": [] if has_other_layout else list(error.needed_roles),
        "header_key": error.header_key,
    }


def _button(answer: Answer, labels: Mapping[str, str]) -> tuple[str, str, str]:
    label = in_page_words(answer.advice, labels)
    if answer.setting.endswith("columns"):
        label = f"{answer.when}: {answer.value}" if answer.when else str(answer.value)
    return answer.setting, str(answer.value), label


def _question(error: FileError, labels: Mapping[str, str]) -> Refusal:
    """Its message lists the answers as a script would give them. Here they are buttons."""
    table = _open_table(error)
    by_hand = [one.advice for one in error.answers if not (one.value or one.roles)]
    where = f"{error.path}, line {error.line}" if error.line else error.path
    sentence = in_page_words(f"{where}: {': '.join([error.cause, *by_hand])}.", labels)
    if error.rows and not table:
        rows = (" | ".join(row[:_CELLS_QUOTED]) for row in _first_rows(error)[:_ROWS_QUOTED])
        sentence += f" It begins: {' / '.join(rows)}"
    buttons = [_button(one, labels) for one in error.answers if one.value]
    return Refusal("", sentence, error.settings, buttons, table)


def refusal_of(
    error: LexiconError,
    value: Value,
    edited: str,
    fields: Sequence[Field],
    labels: Mapping[str, str],
) -> Refusal:
    """An error's `Refusal`. It goes beside the file that it is about, or one of its settings."""
    labels = {**labels, **{field.name: field.label for field in fields}}
    sentence = in_page_words(str(error), labels)
    refusal = Refusal("", sentence, error.settings, can_retry=isinstance(error, DownloadError))
    suspects = [
        field.name
        for setting in error.settings
        for field in fields
        if setting in (field.name, *field.gives) and not field.disabled
    ]
    if isinstance(error, FileError):
        uploads = {name: entry for name, entry in value.items() if isinstance(entry, Upload)}
        files = [name for name, upload in uploads.items() if Path(upload.name) == error.path]
        suspects = files or suspects
        refusal = _question(error, labels) if error.answers else refusal
    likeliest = min(suspects, key=lambda name: (name != edited, name not in value), default=edited)
    return refusal._replace(field=likeliest)


def with_answer(columns: str, answer: str) -> str:
    """Add an answer to a text such as "source=a, target=b". It replaces what it contradicts."""
    entries: dict[str, str] = {}
    for part in filter(str.strip, f"{columns},{answer}".split(",")):
        key, _, names = map(str.strip, part.partition("="))
        entries[key] = f"{entries[key]}+{names}" if key == "ignore" and key in entries else names
    return ", ".join(f"{key}={names}" for key, names in entries.items())
