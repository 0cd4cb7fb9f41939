"""Meetings in JSON: HIF, or a list of lists or of objects, whole or with one on each line."""

import json
from typing import Any

import pandas as pd

from lexicon_abm._io.cells.lists import literal_list
from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.frames import rows_of
from lexicon_abm._io.table_files import Source
from lexicon_abm._io.text_files import format_of

_FORMS = "write a list of lists of names, a list on each line, or HIF with its incidences"


def _are_names(values: Any) -> bool:
    return isinstance(values, list) and all(type(one) in (str, int, float) for one in values)


def _incidences(source: Source, hif: dict[str, Any]) -> Any:
    incidences = hif["incidences"]
    if hif.get("network-type") == "directed":
        cause = "in a meeting anyone may speak: to play it so, make its network-type undirected"
        raise file_error(source.path, None, cause)
    for row, one in enumerate(incidences if isinstance(incidences, list) else [None], 1):
        if not (isinstance(one, dict) and _are_names([one.get("edge"), one.get("node")])):
            raise file_error(source.path, None, f"incidence {row:,} lacks its edge or its node")
    return incidences


def _parsed(source: Source) -> Any:
    try:
        return json.loads(source.text)
    except (ValueError, RecursionError) as error:
        fault = error
    lines = [line.strip().removesuffix(",") for line in source.text.split("\n") if line.strip()]
    if None not in (lists := list(map(literal_list, lines))):  # as Python prints them, too
        return lists
    try:
        return list(map(json.loads, lines))
    except (ValueError, RecursionError):
        raise file_error(source.path, None, f"this is not valid JSON ({fault}): {_FORMS}") from None


def is_json(source: Source) -> bool:
    first = source.text.lstrip().partition("\n")[0].strip().removesuffix(",")
    return (
        format_of(source.path) in (".json", ".jsonl", ".hif")
        or first in ("[", "{")
        or first.startswith(("[[", '{"', "[{"))
        or literal_list(first) is not None
    )


def from_json(source: Source) -> Source:
    """The source as rows if its text is meant as JSON, and otherwise as it is."""
    if not is_json(source):
        return source
    value = _parsed(source)
    if isinstance(value, dict):
        value = _incidences(source, value) if "incidences" in value else None
    groups = [value] if _are_names(value) else value
    if isinstance(groups, list) and all(map(_are_names, groups)):
        rows = enumerate((tuple(str(name).strip() for name in group) for group in groups), 1)
        return Source(source.path, rows={number: row for number, row in rows if any(row)})
    if isinstance(groups, list) and all(isinstance(one, dict) for one in groups):
        return Source(source.path, rows=rows_of(pd.DataFrame(groups, dtype=object)))
    raise file_error(source.path, None, f"these are no meetings: {_FORMS}")
