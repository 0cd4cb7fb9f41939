"""Studies as TOML files."""

import runpy
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import networkx as nx

from lexicon_abm.errors import LexiconError, unknown
from lexicon_abm.experiments.times import linear_times, log_times
from lexicon_abm.networks.files import read_network
from lexicon_abm.settings import DEFAULTS


def _times(table: Any, cap: int) -> Sequence[int]:
    if isinstance(table, list):
        return table
    if not isinstance(table, dict):
        raise LexiconError("`times` is a list, or a table with `every` or `per_decade`.")
    for key in table.keys() - {"every", "per_decade", "until"}:
        raise unknown("key of `times`", key, ("every", "per_decade", "until"))
    if ("every" in table) == ("per_decade" in table):
        raise LexiconError("`times` takes either `every` or `per_decade`.")
    return (linear_times if "every" in table else log_times)(**{"until": cap, **table})


def _lower_case_keys(value: Any, depth: int = 2) -> Any:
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


def _graph(source: str | dict[str, Any], folder: Path) -> nx.Graph:
    files: dict[str, Any] = {"edges": source} if isinstance(source, str) else source
    for key in files.keys() - {"edges", "nodes", "directed"}:
        raise unknown("key of `graph`", key, ("edges", "nodes", "directed"))
    if "edges" not in files:
        raise LexiconError("A `graph` table needs edges, the network's file.")
    nodes = folder / files["nodes"] if "nodes" in files else None
    return read_network(folder / files["edges"], nodes, directed=files.get("directed"))


def read_study(path: Path, keys: Sequence[str]) -> dict[str, Any]:
    """The arguments of a `Study`, with each "file.py:name" replaced by what it names."""
    try:
        study = _lower_case_keys(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise LexiconError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise LexiconError(f"{path} is not valid TOML: {error}.") from None
    for key in study:
        if key in DEFAULTS:
            raise LexiconError(f"In {path}, {key} belongs under [model] or [vary].")
        if key not in keys:
            raise unknown("key of a study", key, keys)

    @cache
    def names_in(file: str) -> dict[str, Any]:
        if not (path.parent / file).is_file():
            raise LexiconError(f"{path} names {file}, which is not beside it.")
        return runpy.run_path(str(path.parent / file), run_name=f"study_code_{Path(file).stem}")

    def loaded(value: Any, key: str = "") -> Any:
        if key == "graph" and isinstance(value, str | dict) and ".py:" not in value:
            return _graph(value, path.parent)
        if isinstance(value, dict):
            return {name: loaded(member, name) for name, member in value.items()}
        if isinstance(value, list):
            return [loaded(member, key) for member in value]
        if isinstance(value, str) and ".py:" in value:
            file, name = value.rsplit(":", 1)
            if name not in names_in(file):
                raise unknown(f"member of {file}", name, (n for n in names_in(file) if n[0] != "_"))
            return names_in(file)[name]
        return value

    study = loaded(study)
    if "times" in study:
        shared = study.get("model", {})
        cap = shared.get("max_episodes") if isinstance(shared, dict) else None
        study["times"] = _times(study["times"], cap or DEFAULTS["max_episodes"])
    return dict(study)
