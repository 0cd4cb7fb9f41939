"""Turns an error into what the page shows: the field at fault, and fixes to click."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lexicon_abm._io.file_errors import FileError
from lexicon_abm.app.fields import Upload, Value, in_page_words

# The page's entry for an answer whose setting has no field of its own.
_ENTRIES = {"directed": ("directed", "directed"), "contacts": ("read_as", "contacts")}


class Refusal(NamedTuple):
    """Why a value cannot run.

    Attributes:
        field: The field beside which it is shown.
        named: All fields that it names.
        answers: Entries that would mend it, each a field's name and a text.
        table: A file's columns, if the user is asked for their roles.
    """

    field: str
    sentence: str
    named: list[str]
    answers: list[tuple[str, str]]
    table: dict[str, Any] | None


def _open_table(error: FileError) -> dict[str, Any] | None:
    """If the error asks for the roles of a file's columns, the table in which to choose them."""
    if not (error.needed_roles and any(one.value is None for one in error.answers)):
        return None
    settled = {number: role for role, numbers in error.roles.items() for number in numbers}
    rows = [error.headings, *error.rows] if error.headings else error.rows
    return {
        "field": error.setting,
        "columns": [
            {"cells": [cell[:30] for cell in cells], "role": settled.get(number, "")}
            for number, cells in enumerate(zip(*rows, strict=True), 1)
        ],
        "roles": list(error.open_roles),
        "required": list(error.needed_roles),
        "header_key": error.header_key,
    }


def refusal_of(
    error: Exception, sentence: str, value: Value, edited: str, labels: Mapping[str, str]
) -> Refusal:
    """An error's `Refusal`. It goes beside the file that it is about, or a field that it names."""
    named = [name for name in re.findall(r"`(\w+)`", str(error)) if name in labels]
    files, answers, table = [], [], None
    if isinstance(error, FileError):
        uploads = {name: entry for name, entry in value.items() if isinstance(entry, Upload)}
        files = [name for name, upload in uploads.items() if Path(upload.name) == error.path]
        answers = [
            _ENTRIES.get(one.setting, (one.setting, one.value))
            for one in error.answers
            if one.value
        ]
        if table := _open_table(error):
            sentence = in_page_words(f"{error.path}: {error.cause}.", labels)
    suspects = files or named or [edited]
    return Refusal(edited if edited in suspects else suspects[0], sentence, named, answers, table)


def with_answer(columns: str, answer: str) -> str:
    """Add an answer to a text such as "source=a, target=b". It replaces what it contradicts."""
    entries: dict[str, str] = {}
    for part in filter(str.strip, f"{columns},{answer}".split(",")):
        key, _, names = map(str.strip, part.partition("="))
        entries[key] = f"{entries[key]}+{names}" if key == "ignore" and key in entries else names
    return ", ".join(f"{key}={names}" for key, names in entries.items())
