"""What players know that a log does not show: similarities, rewards, costs, groups, neighbours.

It is given by name, and each population numbers its players, objects and words in its own way.
"""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.by_label import numbers_of
from lexicon_abm.features.meanings import checked_similarity, checked_utility, new_meanings
from lexicon_abm.game.links import Links
from lexicon_abm.game.situation import group_numbers, new_situation
from lexicon_abm.game.state import Meanings, situating
from lexicon_abm.networks.network import Network, check_graph
from lexicon_abm.replay.episode_arrays import Numbering, Sizes

_GIVEN_AS = {"groups": "groups", "neighbors": "graph"}  # what a rule heeds, and its argument


def _places(numbers: dict[str, int], size: int, names: Collection[Any], of: str) -> Int64s:
    """For each number, the place of its name. Those that the log never shows take spare names."""
    places = {str(name): place for place, name in enumerate(names)}
    if lacking := [name for name in numbers if name not in places]:
        raise LexiconError(
            f"The log has {lacking[0]!r}, which `{of}` lacks: name them alike, as "
            f"{next(iter(places))!r} is there."
        )
    by_number = {number: places[name] for name, number in numbers.items()}
    spare = [place for name, place in places.items() if name not in numbers]
    unnamed = [number for number in range(size) if number not in by_number]
    if len(spare) < len(unnamed):
        raise LexiconError(f"`{of}` has {len(places):,} entries, and these games need {size:,}.")
    by_number |= zip(unnamed, spare, strict=False)
    return np.array([by_number[number] for number in range(size)], np.int64)


@dataclass(frozen=True)
class Background:
    """The arguments of `read_games` of these names, checked."""

    similarity: pd.DataFrame | None = None
    utility: Any = None
    word_costs: Mapping[Hashable, float] | None = None
    groups: Mapping[Hashable, Hashable] | None = None
    graph: nx.Graph | None = None

    @classmethod
    def of(cls, similarity: Any, utility: Any, costs: Any, groups: Any, graph: Any) -> "Background":
        similarity = None if similarity is None else checked_similarity("similarity", similarity)
        utility = None if utility is None else checked_utility("utility", utility)
        if isinstance(utility, str) and utility == "similarity" and similarity is None:
            raise LexiconError("That `utility` needs a table as `similarity`.")
        if costs is not None and isinstance(costs := numbers_of("word_costs", costs), list):
            costs = dict(enumerate(costs))
        if not isinstance(groups, Mapping | pd.Series | None):
            raise LexiconError("`groups` maps each player's name to their group.")
        if graph is not None:
            check_graph(graph)
        groups, graph = None if groups is None else dict(groups), graph and graph.copy()
        return cls(similarity, utility, costs, groups, graph)

    @property
    def given(self) -> set[str]:
        return {name for name, value in vars(self).items() if value is not None}

    def require(self, heeds: Collection[str], rule_name: str) -> None:
        for heeded, argument in _GIVEN_AS.items():
            if heeded in heeds and argument not in self.given:
                raise LexiconError(
                    f"The rule {rule_name} heeds {heeded}, which a log does not show: give "
                    f"read_games `{argument}`."
                )

    def meanings(self, numbering: Numbering, n_objects: int, n_words: int) -> Meanings:
        tables = {"similarity": self.similarity, "utility": self.utility}
        for name, table in tables.items():
            if isinstance(table, pd.DataFrame):
                order = _places(numbering.objects, n_objects, table.index, name)
                tables[name] = table.to_numpy()[np.ix_(order, order)]
        costs = None
        if self.word_costs is not None:
            order = _places(numbering.words, n_words, self.word_costs, "word_costs")
            costs = np.array([*self.word_costs.values()])[order]
        return new_meanings(**tables, word_costs=costs)

    def _groups(self, numbering: Numbering, n_agents: int) -> Int64s:
        if self.groups is None:
            return np.zeros(n_agents, np.int64)
        numbers = group_numbers(self.groups.values())
        return np.asarray(numbers[_places(numbering.agents, n_agents, self.groups, "groups")])

    def _links(self, numbering: Numbering, n_agents: int) -> Links:
        if self.graph is None:
            return Network(n_agents).outgoing
        nodes = list(self.graph)
        own = [nodes[place] for place in _places(numbering.agents, n_agents, nodes, "graph")]
        if edges := list(nx.edge_boundary(self.graph, own)):
            raise LexiconError(
                f"In `graph`, {edges[0][0]} has the neighbour {edges[0][1]}, who never plays in "
                "that population: remove the node."
            )
        ordered = type(self.graph)()
        ordered.add_nodes_from(own)
        ordered.add_edges_from(self.graph.subgraph(own).edges(data=True))
        return Network(n_agents, ordered).outgoing

    def in_game(self, sizes: Sizes, numbering: Numbering, heeds: Collection[str]) -> dict[str, Any]:
        """The fields of the game as one population has them."""
        groups = self._groups(numbering, sizes.n_agents)
        links = self._links(numbering, sizes.n_agents)
        return situating(
            self.meanings(numbering, sizes.n_objects, sizes.n_words),
            new_situation(heeds, sizes.n_objects, groups, links),
        )
