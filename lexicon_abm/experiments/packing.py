"""Recipes packed for another process or machine, with the user's own code inside."""

import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import cloudpickle
import networkx as nx

from lexicon_abm._io.own_files import is_local
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.version import VERSION
from lexicon_abm.experiments.runs import Batch, Recipe, play_samples

_VERSIONS = f"lexicon_abm {VERSION} and networkx {nx.__version__}"  # which draws the networks


def pickled_with_code(value: Any) -> bytes:
    """Code from modules that are not installed goes by value, since others cannot import it."""
    by_value_already = cloudpickle.list_registry_pickle_by_value()
    local = [
        module
        for name, module in list(sys.modules.items())
        if getattr(module, "__name__", None) == name
        and str(vars(module).get("__file__")).endswith(".py")
        and is_local(name)
        and name not in by_value_already
    ]
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)


def pack(recipes: Sequence[Recipe]) -> bytes:
    try:
        return pickle.dumps((_VERSIONS, pickled_with_code(recipes)))
    except (TypeError, pickle.PicklingError) as error:
        raise LexiconError(
            f"The study cannot be sent to workers ({error}): set `jobs` to 1."
        ) from error


def keeping_few(recipes: Sequence[Recipe]) -> Callable[[int], Recipe]:
    """Recipes by place, as copies: a plan holds on to its network, and a study can have many."""

    @lru_cache(maxsize=2)
    def recipe_at(index: int) -> Recipe:
        recipe = recipes[index]
        return replace(recipe, plan=recipe.plan and replace(recipe.plan))

    return recipe_at


@lru_cache(maxsize=2)  # unpacked once, so that users' rules are compiled once
def _unpack(parcel: bytes) -> Callable[[int], Recipe]:
    versions, recipes = pickle.loads(parcel)
    if versions != _VERSIONS:
        raise LexiconError(f"A worker has {_VERSIONS}, not {versions}: install the same.")
    return keeping_few(pickle.loads(recipes))


def play(parcel: bytes, index: int, samples: Sequence[int]) -> Batch:
    return play_samples(_unpack(parcel)(index), samples)
