"""Pickling recipes for worker processes or a cluster, together with the user's own code."""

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
    """Pickle a value. Modules that are not installed go by value: others cannot import them."""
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
    """The payload for workers: the pickled recipes, and the versions that a worker must have."""
    try:
        return pickle.dumps((_VERSIONS, pickled_with_code(recipes)))
    except (TypeError, pickle.PicklingError) as error:
        raise LexiconError(
            f"The study cannot be sent to workers ({error}): set `jobs` to 1."
        ) from error


def cached_copies(recipes: Sequence[Recipe]) -> Callable[[int], Recipe]:
    """A function from an index to a copy of that recipe, which keeps only the last two copies.

    A plan caches its network once it is played. Playing the originals would therefore keep every
    setting's network in memory.
    """

    @lru_cache(maxsize=2)
    def recipe_at(index: int) -> Recipe:
        recipe = recipes[index]
        return replace(recipe, plan=recipe.plan and replace(recipe.plan))

    return recipe_at


@lru_cache(maxsize=2)  # unpacked once, so that users' rules are compiled once
def _unpack(payload: bytes) -> Callable[[int], Recipe]:
    versions, recipes = pickle.loads(payload)
    if versions != _VERSIONS:
        raise LexiconError(f"A worker has {_VERSIONS}, not {versions}: install the same.")
    return cached_copies(pickle.loads(recipes))


def play(payload: bytes, index: int, samples: Sequence[int]) -> Batch:
    """What a worker runs: play these samples of the payload's recipe at `index`."""
    return play_samples(_unpack(payload)(index), samples)
