"""Meetings in JSON: HIF, lists of lists, or a list on each line."""

import json
from typing import Any

import pandas as pd

from lexicon_abm._io.cells.lists import literal_list
from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.table_files import Source
from lexicon_abm._io.text_files import format_of

_FORMS = "write a list of lists of names, a list on each line, or HIF with its incidences"


def _are_names(values: Any) -> bool:
    return isinstance(values, list) and all(type(one) in (str, int, float) for one in values)


def _from_hif(source: Source, hif: dict[str, Any]) -> pd.DataFrame:
    incidences = hif["incidences"]
    if hif.get("network-type") == "directed":
        cause = "in a meeting anyone may speak: to play it so, make its network-type undirected"
        raise file_error(source.path, None, cause)
    for row, one in enumerate(incidences if isinstance(incidences, list) else [None], 1):
        if not (isinstance(one, dict) and _are_names([one.get("edge"), one.get("node")])):
            raise file_error(source.path, None, f"incidence {row:,} lacks its edge or its node")
    return pd.DataFrame(
        [(one["edge"], one["node"]) for one in incidences], None, ["edge", "node"], object
    )


def as_frame(source: Source) -> pd.DataFrame | None:
    """With a column `members`, or `edge` and `node`. None if the text is not meant as JSON."""
    path, text = source.path, source.text.strip()
    if not (text.startswith(("[", "{", "(")) or format_of(path) in (".json", ".jsonl", ".hif")):
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        lines = [line.strip().removesuffix(",") for line in text.split("\n") if line.strip()]
        value = [literal_list(line) for line in lines]
        if None in value:
            raise file_error(path, None, f"this is not valid JSON ({error}): {_FORMS}") from None
    if isinstance(value, dict) and "incidences" in value:
        return _from_hif(source, value)
    groups = list(value.values()) if isinstance(value, dict) else value
    groups = [groups] if _are_names(groups) else groups
    if not (isinstance(groups, list) and all(map(_are_names, groups))):
        raise file_error(path, None, f"these are no meetings: {_FORMS}")
    return pd.DataFrame({"members": groups})
