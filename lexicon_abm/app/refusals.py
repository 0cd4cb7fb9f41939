"""Turns an error into what the page shows: the field at fault, and fixes to click."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lexicon_abm._io.table_files import OpenRolesError
from lexicon_abm.app.fields import Upload, Value

_ADVICE = re.compile(r'`(\w+)` "([^"?]+)"')  # as `_io.columns.advice` writes it
_OTHER_ADVICE = {
    "set `directed` on": ("directed", "directed"),
    "give it as `contacts`": ("read_as", "contacts"),
}
_ROWS_SHOWN = 3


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


def _open_table(error: Exception, field: str) -> dict[str, Any] | None:
    """If the error asks for the roles of a file's columns, the table in which to choose them."""
    if not (isinstance(error, OpenRolesError) and (table := error.table)):
        return None
    settled = {place: role for role, places in table.roles.items() for place in places}
    rows = [table.headings] if table.headings else []
    rows += table.cells[:_ROWS_SHOWN].to_numpy().tolist()
    columns = [
        {"cells": [row[place][:30] for row in rows], "role": settled.get(place, "")}
        for place in table.cells
    ]
    return {
        "field": field,
        "columns": columns,
        "roles": list(table.layout.roles),
        "required": list(table.layout.required),
        "header_key": table.layout.header_key,
    }


def refusal_of(
    error: Exception, sentence: str, value: Value, edited: str, labels: Mapping[str, str]
) -> Refusal:
    """An error's `Refusal`. It goes beside the file that it is about, or a field that it names."""
    message = str(error)
    named = [name for name in re.findall(r"`(\w+)`", message) if name in labels]
    files = [
        name
        for name, entry in value.items()
        if isinstance(entry, Upload) and message.startswith(entry.name)
    ]
    suspects = files or named or [edited]
    advice = message.partition("Its columns begin:")[0]  # what follows is the file's own text
    answers = [(name, text) for name, text in _ADVICE.findall(advice) if name in labels]
    answers += [answer for words, answer in _OTHER_ADVICE.items() if words in advice]
    table = _open_table(error, next((name for name in named if name.endswith("columns")), ""))
    if table:
        sentence = sentence.partition(": add “")[0] + "."
    return Refusal(edited if edited in suspects else suspects[0], sentence, named, answers, table)


def with_answer(columns: str, answer: str) -> str:
    """Add an answer to a text such as "source=a, target=b". It replaces what it contradicts."""
    entries: dict[str, str] = {}
    for part in filter(str.strip, f"{columns},{answer}".split(",")):
        key, _, names = map(str.strip, part.partition("="))
        entries[key] = f"{entries[key]}+{names}" if key == "ignore" and key in entries else names
    return ", ".join(f"{key}={names}" for key, names in entries.items())
