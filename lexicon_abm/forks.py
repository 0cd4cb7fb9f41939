"""A run that branches off another."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lexicon_abm.errors import LexiconError
from lexicon_abm.game.stream import derive_seed
from lexicon_abm.plan import resolve
from lexicon_abm.settings import Settings
from lexicon_abm.simulation import Saved, Simulation

_FIXED = (
    *("n_agents", "n_objects", "n_words", "resolution", "lexicons"),
    *("graph", "weighted", "topology", "degree", "rewiring", "n_communities", "mixing"),
)
_COMMITMENT = ("committed", "committed_by", "committed_nodes", "committed_lexicon")


def branch(run: Simulation, seed: int | None, changes: Mapping[str, Any]) -> Simulation:
    """The run's present state under changed settings, and with a new stream if a seed is given."""
    for name in _FIXED:
        if name in changes:
            raise LexiconError(f"A fork keeps its agents and network, so `{name}` cannot change.")
    old, (network, arrays) = run.plan, run.save()
    sizes = {name: getattr(old, name) for name in ("n_objects", "n_words", "resolution")}
    plan = (
        resolve(
            Settings.of(
                old.given.as_dict() | {"context_size": old.context_size} | sizes | dict(changes)
            )
        )
        if changes
        else old
    )
    if (plan.rule.starts_empty, plan.resolution) != (old.rule.starts_empty, old.resolution):
        raise LexiconError(
            f"The `rule` {plan.rule.name} cannot go on from rows of {old.rule.name}."
        )
    if changes:
        arrays["settled"] = arrays["next_interlude"] = np.array(0)
    if "scheduler" in changes:
        arrays["turn"] = np.array(0)
    if not changes.keys().isdisjoint(_COMMITMENT):
        del arrays["committed"]
    if seed is not None:
        arrays["stream"] = np.array([derive_seed(seed, "fork", n_bytes=8)], np.uint64)
    return Simulation(plan, run.seed if seed is None else seed, Saved(network, arrays))
