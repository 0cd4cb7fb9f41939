"""A run's state for other programs: on the nodes of its network, and for a notebook."""

from collections.abc import Iterable

import networkx as nx
import numpy as np
import pandas as pd

from lexicon_abm._io.notebooks import as_html
from lexicon_abm.game.state import NONE
from lexicon_abm.game.structure import Labels
from lexicon_abm.measures import Measure
from lexicon_abm.measures.dialects import dialect_labels
from lexicon_abm.measures.generations import ages
from lexicon_abm.measures.selection import select
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.simulation.run import Simulation


def annotated_graph(now: Snapshot, labels: Labels) -> nx.Graph:
    """A copy whose nodes have attributes that begin with "abm_", beside the user's own."""
    roster, graph = now.roster, now.network.graph.copy()
    none = NONE if isinstance(labels.words, range) else ""
    said = np.array([*labels.words, none], object)[now.likeliest_words]
    columns = {
        "dialect": dialect_labels(now).tolist(),
        "accuracy": now.totals.understood.tolist(),
        "group": [str(roster.group_names[group]) for group in roster.groups],
        "committed": roster.committed.tolist(),
        "age": ages(now).tolist(),
        **{f"word_{name}": said[:, obj].tolist() for obj, name in enumerate(labels.objects)},
    }
    for name, values in columns.items():
        nx.set_node_attributes(graph, dict(zip(graph, values, strict=True)), f"abm_{name}")
    return graph


def summary_html(run: Simulation, now: Snapshot, measures: Iterable[str | Measure]) -> str:
    ending = f", stopped: {run.stop_reason}" if run.stop_reason else ""
    caption = (
        f"{run.plan.name} with {now.n_agents:,} agents and {run.plan.n_objects:,} objects, seed "
        f"{run.seed}. Episode {run.episodes:,}{ending}."
    )
    values = [(name, measure(now)) for name, measure in select(measures).items()]
    return as_html(caption, pd.DataFrame(values, columns=["measure", "value"]))
