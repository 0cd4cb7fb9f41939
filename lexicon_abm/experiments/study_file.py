"""Studies as TOML files."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import networkx as nx

from lexicon_abm._io.own_files import OwnFiles, names_code
from lexicon_abm._io.text_files import read_text
from lexicon_abm._utils.checks import checked_flag
from lexicon_abm._utils.errors import LexiconError, require_known, unknown
from lexicon_abm.experiments.times import linear_times, log_times
from lexicon_abm.features.meanings import TABLES, names_a_file
from lexicon_abm.networks.files import read_network
from lexicon_abm.networks.formats.contact_files import read_contacts
from lexicon_abm.networks.formats.meeting_files import read_meetings
from lexicon_abm.simulation.settings import DEFAULTS


def _times(table: Any, cap: int) -> Sequence[int]:
    """The file's `times` as episode counts. They run to `cap` unless it gives their `last`."""
    if isinstance(table, list):
        return table
    if not isinstance(table, dict):
        raise LexiconError("`times` is a list, or a table with `every` or `per_decade`.")
    require_known("key of `times`", table, ("every", "per_decade", "last"))
    if ("every" in table) == ("per_decade" in table):
        raise LexiconError("`times` takes either `every` or `per_decade`.")
    last = table.get("last", cap)
    if "every" in table:
        return linear_times(last, table["every"])
    return log_times(last, table["per_decade"])


def _lower_case_keys(value: Any, depth: int = 2) -> Any:
    """Lower the case of top-level keys, and of the settings' names one level down."""
    if isinstance(value, list):
        return [_lower_case_keys(member, depth) for member in value]
    if not isinstance(value, dict) or depth == 0:
        return value
    ours = {*DEFAULTS} if depth == 1 else {key.lower() for key in value}
    spelled = {
        key.lower() if key.lower() in ours else key: _lower_case_keys(member, depth - 1)
        for key, member in value.items()
    }
    if len(spelled) < len(value):
        raise LexiconError("The study has a key twice, in different letter case: keep one.")
    return spelled


def _how_to_read(file: dict[str, Any]) -> dict[str, Any]:
    directed = checked_flag("directed", file["directed"]) if "directed" in file else None
    return {"directed": directed, "columns": file.get("columns")}


def _graph(source: str | dict[str, Any], folder: Path) -> nx.Graph:
    files: dict[str, Any] = {"path": source} if isinstance(source, str) else source
    require_known("key of `graph`", files, ("path", "nodes", "directed", "columns"))
    if "path" not in files:
        raise LexiconError("A `graph` table needs path, the network's file.")
    for name in (files["path"], files.get("nodes", "")):
        if not (isinstance(name, str) and name.isprintable()):
            raise LexiconError(f"{name!r} is no file name: write it in quotes, with / for folders.")
    nodes = folder / files["nodes"] if "nodes" in files else None
    return read_network(folder / files["path"], nodes, **_how_to_read(files))


def _file_table(setting: str, source: str | dict[str, Any], *keys: str) -> dict[str, Any]:
    """A setting that names a file, as a table with its `path` and no other keys than these."""
    file: dict[str, Any] = {"path": source} if isinstance(source, str) else source
    if not (isinstance(file.get("path"), str) and file.keys() <= set(keys)):
        listed = f"{', '.join(keys[:-1])} and {keys[-1]}"
        raise LexiconError(f"`{setting}` is a file's name, or a table of {listed}.")
    return file


def _contacts(source: str | dict[str, Any], folder: Path) -> Any:
    file = _file_table("contacts", source, "path", "directed", "columns")
    return read_contacts(folder / file["path"], **_how_to_read(file))


def _meetings(source: str | dict[str, Any], folder: Path) -> list[list[str]]:
    file = _file_table("meetings", source, "path", "columns")
    return read_meetings(folder / file["path"], columns=file.get("columns"))


def read_study(path: Path, keys: Sequence[str]) -> dict[str, Any]:
    """The arguments of a `Study`, with each "file.py:name" replaced by what it names."""
    try:
        study = _lower_case_keys(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        cause = str(error)
        if "Unescaped" in cause or "hex value" in cause:
            cause += ": write paths with / instead of a backslash"
        raise LexiconError(f"{path} is not valid TOML: {cause}.") from None
    for key in study:
        if key in DEFAULTS:
            raise LexiconError(f"In {path}, {key} belongs under [model] or [vary].")
        if key not in keys:
            raise unknown("key of a study", key, keys)

    own_files = OwnFiles(path.parent)

    def loaded(value: Any, key: str = "") -> Any:
        if key == "graph" and isinstance(value, str | dict) and not names_code(value):
            return _graph(value, path.parent)
        if key == "contacts" and isinstance(value, str | dict) and not names_code(value):
            return _contacts(value, path.parent)
        if key == "meetings" and isinstance(value, str | dict) and not names_code(value):
            return _meetings(value, path.parent)
        if key in TABLES and names_a_file(value) and not names_code(value):
            return path.parent / value
        if isinstance(value, dict):
            return {name: loaded(member, name) for name, member in value.items()}
        if key == "meetings" and isinstance(value, list) and all(type(v) is list for v in value):
            return value  # whose texts are agents' names
        if isinstance(value, list):
            return [loaded(member, key) for member in value]
        return own_files.look_up(value)

    study = loaded(study)
    if "times" in study:
        shared = study.get("model", {})
        cap = shared.get("max_episodes") if isinstance(shared, dict) else None
        study["times"] = _times(study["times"], cap or DEFAULTS["max_episodes"])
    return dict(study)
