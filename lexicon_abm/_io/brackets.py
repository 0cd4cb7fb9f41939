"""Values in brackets after a name, as in "threshold(memory=12, lapse=0.2)"."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from lexicon_abm._utils.errors import LexiconError

_COMMA_OUTSIDE_ARRAYS = re.compile(r",(?![^=]*\])")  # inside one, ] comes before the next =


class Bracketed(NamedTuple):
    """What "file.py:NAME(key=value)" stands for."""

    named: Any
    values: dict[str, Any]


def listed_values(name: str, listed: str | None) -> dict[str, str]:
    values = {}
    for entry in filter(str.strip, _COMMA_OUTSIDE_ARRAYS.split(listed or "")):
        key, _, text = map(str.strip, entry.partition("="))
        if key in values:
            raise LexiconError(f"The parameter {key} of {name} is given twice.")
        values[key] = text
    return values


def option_value(text: str) -> Any:
    """A number, an array in square brackets, or else a name, with or without quotes."""
    with suppress(ValueError, RecursionError):
        if text.startswith("["):
            return json.loads(text)
        number = float(text)
        return int(number) if number.is_integer() else number
    return text.strip("'\"")


def split_brackets(what: str, text: str) -> tuple[str, dict[str, Any]]:
    """The name, and the values by their keys."""
    written = re.fullmatch(r"\s*(.*:\w+|[\w\- ]*\w)\s*(?:\(([^()]*)\))?\s*", text)
    if written is None:
        raise LexiconError(
            f"Cannot read the `{what}` {text!r}: write NAME or NAME(KEY=VALUE, ...)."
        )
    values = listed_values(written[1], written[2])
    return written[1], {key: option_value(value) for key, value in values.items()}
