"""The population's network. A new topology is a function in `topologies.py` and a line here."""

from collections.abc import Callable
from typing import Any

from lexicon_abm._utils.catalog import Catalog

TOPOLOGIES: Catalog[Callable[..., Any]] = Catalog(
    "`topology`",
    __name__,
    {
        "complete": "topologies:complete",
        "ring": "topologies:ring",
        "lattice": "topologies:lattice",
        "small-world": "topologies:small_world",
        "scale-free": "topologies:scale_free",
        "random": "topologies:random",
        "communities": "topologies:communities",
    },
)
