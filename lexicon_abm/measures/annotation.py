"""The network with the population's state on its nodes."""

import networkx as nx

from lexicon_abm.game.state import EPISODES, LEADER
from lexicon_abm.measures.dialects import dialect_labels
from lexicon_abm.measures.snapshot import Snapshot


def annotated_graph(now: Snapshot) -> nx.Graph:
    """A copy whose nodes have attributes that begin with "abm_", beside the user's own."""
    game, roster, graph = now.game, now.roster, now.network.graph.copy()
    leaders = game.rows[:, :, LEADER]
    columns = {
        "dialect": dialect_labels(now).tolist(),
        "accuracy": now.census.understood.tolist(),
        "group": [str(roster.group_names[group]) for group in roster.groups],
        "committed": roster.committed.tolist(),
        "age": (game.tally[EPISODES] - game.born).tolist(),
        **{f"word_{obj}": leaders[:, obj].tolist() for obj in range(game.n_objects)},
    }
    for name, values in columns.items():
        nx.set_node_attributes(graph, dict(zip(graph, values, strict=True)), f"abm_{name}")
    return graph
