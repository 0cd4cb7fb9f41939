"""Settings that have been checked, and all that follows from them alone."""

import inspect
import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, TypeVar

import networkx as nx
import numpy as np

from lexicon_abm._utils.arrays import Bools
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.draft import Unused
from lexicon_abm.features.feature import Feature
from lexicon_abm.features.meanings import meanings_of
from lexicon_abm.features.structure import structure_of
from lexicon_abm.game.chances import Pattern
from lexicon_abm.game.declared_state import AgentHook, Layout, filling
from lexicon_abm.game.feature_state import DeclaredArrays, FeatureState
from lexicon_abm.game.mixing import Kind, by_kind, mixed
from lexicon_abm.game.options import OptionTypes
from lexicon_abm.game.rule import Rule, Turns
from lexicon_abm.game.state import MAX_COUNT, Meanings, bytes_needed
from lexicon_abm.game.structure import Labels
from lexicon_abm.measures.tabulator import Tabulator
from lexicon_abm.networks import TOPOLOGIES
from lexicon_abm.networks.network import BYTES_PER_EDGE, Network
from lexicon_abm.simulation.kinds import common_layout
from lexicon_abm.simulation.settings import Settings

Value = TypeVar("Value")

SHAPE_SETTINGS = ("degree", "rewiring", "n_communities", "mixing")
_MAX_USUAL_STEPS = 10_000
_BYTES_PER_AGENT = 1000  # a Mesa agent and its node
_BYTES_PER_CHANCE = 64  # in the measures' tables, where any word may be said or taken for anything


@dataclass(frozen=True)
class Plan:
    """What all runs of one setting share. `settings` is `given` with no choice left open."""

    given: Settings
    settings: Settings
    kinds: tuple[Kind, ...]  # one, or one for each group in `settings.kinds`
    n_agents: int
    n_objects: int
    n_words: int
    context_size: int
    resolution: int
    words_never_run_out: bool  # then `n_words` is only their number at the start
    features: tuple[type[Feature], ...]
    labels: Labels
    listed_network: tuple[str, Callable[[], nx.Graph]] | None  # the setting, and its graph
    last_episode: int  # the cap, or the end of that list
    unused: Mapping[str, Unused]
    idle: set[str]  # the settings that would have no effect, given or not
    can_freeze: bool
    may_revive: bool = False  # whether agents' own learning may bring words back to life
    lacks_ending: str = ""  # why the usual one does not serve
    is_consensus_unseen: bool = False  # whether the cap stands in for it

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, which holds closures."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def cached(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What `make` returns, which all runs share, and so must never change."""
        made: dict[Hashable, Value] = vars(self).setdefault("_made", {})
        if key not in made:
            made[key] = make()
        return made[key]

    def is_given(self, name: str) -> bool:
        """Whether the user chose this setting, rather than leave it to its default."""
        return name in self.cached("given", self.given.as_chosen)

    @cached_property
    def rules(self) -> list[Rule]:
        return [kind.rule for kind in self.kinds]

    @property
    def name(self) -> str:
        return " + ".join(dict.fromkeys(rule.name for rule in self.rules))

    @cached_property
    def starts_empty(self) -> bool:
        """Whether all agents are born without words."""
        return all(rule.starts_empty for rule in self.rules)

    @cached_property
    def is_sparse(self) -> bool:
        return all(rule.makes_up_words for rule in self.rules)

    @property
    def max_count(self) -> int:
        return self.resolution if self.is_sparse else MAX_COUNT

    @cached_property
    def keeps_counts(self) -> Bools:
        return np.array([rule.keeps_counts for rule in self.rules])

    @property
    def _options(self) -> tuple[OptionTypes, ...]:
        return tuple(kind.option_types for kind in self.kinds)

    @cached_property
    def turns(self) -> Turns:
        """One function for each turn, whatever the agent's kind. A birth fills its state."""
        places, each = list(self.layout), []
        for rule in self.rules:
            birth = rule.turns.at_birth
            for name, array in rule.state.items():
                birth = filling(places.index(name), array.fill, birth)
            each.append(rule.turns._replace(at_birth=birth))
        return mixed(each, self._options)

    @cached_property
    def adopt(self) -> AgentHook:
        return by_kind(tuple(rule.adopt for rule in self.rules), self._options)

    @cached_property
    def tabulator(self) -> Tabulator:
        return Tabulator(self.rules, self._options, self.max_count)

    @property
    def sizes(self) -> dict[str, int]:
        sizes = {"n_agents": self.n_agents, "n_objects": self.n_objects}
        return sizes if self.words_never_run_out else sizes | {"n_words": self.n_words}

    @cached_property
    def structure(self) -> dict[str, Any]:
        return structure_of(self.settings, self.rules)

    @cached_property
    def meanings(self) -> Meanings:
        return meanings_of(self.settings, self.labels)

    @property
    def lengths(self) -> dict[str, int]:
        """The numbers, by name, on which the shape of a rule's state may depend."""
        derived = self.structure.items()
        return {name: one for name, one in derived if not isinstance(one, np.ndarray)} | self.sizes

    @cached_property
    def layout(self) -> Layout:
        return common_layout(self.kinds, self.lengths)

    @cached_property
    def feature_state(self) -> FeatureState:
        declared = {one.name: DeclaredArrays(one.state, one.node_state) for one in self.features}
        known = [one.name for one in Feature.__subclasses__()]
        if len(declared) < len(self.features):
            raise TypeError("Two features have the same `name`.")
        whole = {name: v for name, v in self.settings.as_dict().items() if type(v) is int}
        if self.words_never_run_out:
            del whole["n_words"]
        return FeatureState(declared, whole | self.lengths, [*known, *declared])

    @cached_property
    def n_bytes(self) -> int:
        """About what one run takes in memory."""
        edges = self.n_agents * (self.settings.degree or 4) // 2
        drawn = edges * BYTES_PER_EDGE if self.settings.topology not in (None, "complete") else 0
        arrays = bytes_needed(self.n_agents, self.n_objects, self.n_words, sparse=self.is_sparse)
        n_cells = sum(math.prod(shape) for shape, _ in self.layout.values())
        per_agent = _BYTES_PER_AGENT + 8 * (n_cells + len(self.feature_state.of_a_newcomer))
        is_plain = all(
            rule.speak.chances is rule.interpret.chances is Pattern.STRONGEST
            and not rule.starts_empty
            for rule in self.rules
        )
        if not (self.is_sparse or is_plain):
            per_agent += _BYTES_PER_CHANCE * self.n_objects * self.n_words
        return arrays + drawn + self.n_agents * per_agent

    def usual_step(self, *, is_ours: bool) -> int:
        """The episodes in a Mesa step. A step of a user's own may count on its usual length."""
        starts_empty = any(rule.starts_empty for rule in self.rules)
        step = (
            self.n_agents * self.n_objects * (1 if starts_empty else max(5, self.resolution // 100))
        )
        if self.last_episode < self.settings.max_episodes:
            return min(step, 1 + self.last_episode // 200)
        if self.settings.until == "max-episodes" and is_ours:
            return max(step, self.settings.max_episodes // _MAX_USUAL_STEPS)
        return step

    @cached_property
    def draws_network(self) -> bool:
        name = self.settings.topology
        return name is not None and "seed" in inspect.signature(TOPOLOGIES[name]).parameters

    @cached_property
    def _fixed_network(self) -> Network:
        if self.listed_network:
            graph = self.listed_network[1]()
        else:
            graph = self._generate() if self.settings.graph is None else self.settings.graph.copy()
        return Network(self.n_agents, graph, weighted=self.settings.weighted)

    def _generate(self, *seed: int) -> Any:
        shape = {name: getattr(self.settings, name) for name in SHAPE_SETTINGS}
        used = {name: value for name, value in shape.items() if value is not None}
        return TOPOLOGIES[str(self.settings.topology)](self.n_agents, *seed, **used)

    def network(self, seed: int) -> Network:
        """The network of the run with this seed; the same object for all, unless it is random."""
        if self.draws_network:
            return Network(self.n_agents, self._generate(derive_seed(seed, "network")))
        return self._fixed_network
