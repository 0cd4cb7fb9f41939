"""A store's manifest, which describes its study, and the check that a sweep may add to it."""

import platform
from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

from lexicon_abm._io.sources import source_digest
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.version import VERSION
from lexicon_abm.experiments.corrected_rows import refuse_if_corrected
from lexicon_abm.experiments.runs import Recipe
from lexicon_abm.experiments.store import Store
from lexicon_abm.experiments.study import Study
from lexicon_abm.game import GAME_VERSION
from lexicon_abm.measures.selection import select
from lexicon_abm.simulation.describing import describe, graph_aspects

_HINTS = {"times": " (in TOML they run to [model]'s max_episodes, unless you give their last)"}
_FIRST_WITH_SOURCES = 3  # earlier game versions' digests were of bytecode, and cannot be compared


def _code_digests(recipes: Sequence[Recipe]) -> dict[str, str]:
    """A digest of the user's source code, by key, for each setting that runs any."""
    by_code: dict[tuple[int, ...], str] = {}
    digests = {}
    for recipe in recipes:
        if code := recipe.code:
            same = tuple(map(id, code))
            if same not in by_code:
                by_code[same] = source_digest(*code)
            digests[recipe.key] = by_code[same]
    return digests


def manifest_of(study: Study, recipes: Sequence[Recipe]) -> dict[str, Any]:
    """The content of manifest.json for a study."""
    graphs = {r.columns["graph"]: r.arguments["graph"] for r in recipes if r.columns.get("graph")}
    return {
        "package_version": VERSION,
        "libraries": {
            "python": platform.python_version(),  # networkx draws with its `random`
            "networkx": nx.__version__,
            "numpy": np.__version__,
        },
        "study": {
            "game_version": GAME_VERSION,
            "seed": study.seed,
            "samples": study.samples,
            "model_class": describe(study.model_class),
            "measures": sorted(select(study.measures)),
            "times": list(study.times),
            "settings": {recipe.key: recipe.columns for recipe in recipes},
            "code": _code_digests(recipes),
            "graphs": {name: graph_aspects(graph) for name, graph in graphs.items()},
            "open_vocabularies": [recipe.key for recipe in recipes if recipe.words_never_run_out],
        },
    }


def _describe_missing_setting(
    stored: dict[str, Any], old: dict[str, Any], new: dict[str, Any]
) -> str:
    """For a refusal: how a stored setting differs from the nearest one in the new study."""

    def differing(other: dict[str, Any]) -> list[str]:
        return [name for name in stored | other if stored.get(name) != other.get(name)]

    nearest = min(new["settings"].values(), key=lambda other: len(differing(other)))
    if differing(nearest) != ["graph"]:
        cells = ", ".join(f"{name} = {stored.get(name)}" for name in differing(nearest))
        return f"with a setting that this one lacks ({cells})"
    was = old.get("graphs", {}).get(stored["graph"])
    now = new["graphs"].get(nearest["graph"])
    aspects = [name for name in was | now if was.get(name) != now.get(name)] if was and now else []
    what = f"it differs in {aspects[0]}" if aspects else "even a weight of 2.0 for 2 counts"
    return f"whose network has other nodes, edges or attributes ({what})"


def check_same_study(store: Store, manifest: dict[str, Any], last_samples: dict[str, int]) -> None:
    """Refuse, unless the new study asks for every run that is stored, played the same way.

    `last_samples` has the highest finished sample of each setting that has one.
    """
    old, new = store.manifest()["study"], manifest["study"]
    unlimited = set(new["open_vocabularies"])
    changed_limit = unlimited.symmetric_difference(old.get("open_vocabularies", unlimited))

    def refusal(what: str) -> LexiconError:
        return LexiconError(f"{store.folder} holds a study {what}: choose another folder.")

    if old["game_version"] > GAME_VERSION:
        raise refusal("from a later release")
    refuse_if_corrected(store)
    for name in ("seed", "model_class", "measures", "times"):
        if old[name] != new[name]:
            raise refusal(f"that differs in its `{name}`{_HINTS.get(name, '')}")
    has_sources = old["game_version"] >= _FIRST_WITH_SOURCES
    for key, last in last_samples.items():
        if key not in new["settings"]:
            raise refusal(_describe_missing_setting(old["settings"][key], old, new))
        if last >= new["samples"]:
            raise refusal(f"with more than {new['samples']:,} `samples`")
        if has_sources and old["code"].get(key) != new["code"].get(key):
            raise refusal("that ran other code of yours")
        if key in changed_limit:
            raise refusal("that differs in whether `n_words` is set, and so words can run out")


def changed_versions(stored: dict[str, Any], manifest: dict[str, Any]) -> list[str]:
    """The packages whose version has changed since the store was written, or was not recorded."""

    def versions(of: dict[str, Any]) -> dict[str, object]:
        ours = of["package_version"], of["study"]["game_version"]
        return {"lexicon_abm": ours, **of.get("libraries", {})}

    return [name for name, now in versions(manifest).items() if versions(stored).get(name) != now]
