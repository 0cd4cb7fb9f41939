"""Temporal networks: tables of who met whom at what time."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Int32s
from lexicon_abm._utils.errors import LexiconError

UNDIRECTED, DIRECTED = ["time", "i", "j"], ["time", "speaker", "hearer"]


def _is_a_triple(row: Any) -> bool:
    return isinstance(row, list | tuple | np.ndarray | pd.Series) and len(row) == 3


def as_table(contacts: Any, is_directed: bool = False) -> pd.DataFrame:
    """Return a checked table of contacts, sorted by time and without contacts with oneself.

    `contacts` is a table as from `read_contacts`, or a list of (time, i, j). The result has the
    columns `DIRECTED` if it had them or `is_directed` is set, and otherwise `UNDIRECTED`.
    """
    if isinstance(contacts, list | tuple) and all(map(_is_a_triple, contacts)):
        contacts = pd.DataFrame(list(contacts), columns=UNDIRECTED)
    given = set(contacts.columns) if isinstance(contacts, pd.DataFrame) else set()
    columns = next((names for names in (DIRECTED, UNDIRECTED) if given >= set(names)), None)
    if columns is None:
        raise LexiconError(
            "`contacts` is a list of (time, i, j), or a table with those columns: for a file, use "
            "read_contacts(path)."
        )
    table = contacts[columns]
    if table["time"].dtype.kind == "M":  # datetimes
        table = table.assign(time=(table["time"] - table["time"].min()).dt.total_seconds())
    if table.isna().any(axis=None) or (len(table) and table["time"].dtype.kind not in "iuf"):
        raise LexiconError("Each of `contacts` needs a number as its time, and two people.")
    table = table[table[columns[1]].astype(object) != table[columns[2]].astype(object)]
    if table.empty:
        raise LexiconError("`contacts` has no contact between two different people.")
    table = table.set_axis(DIRECTED, axis=1) if is_directed else table
    return table.sort_values("time", kind="stable", ignore_index=True)


def pairs_of(table: pd.DataFrame) -> tuple[Int32s, Any]:
    """Return each contact's two indices into `people`, and `people` in order of appearance."""
    numbers, people = pd.factorize(table.iloc[:, 1:].to_numpy(object).ravel())
    return numbers.reshape(-1, 2).astype(np.int32), people


def graph_of(table: pd.DataFrame) -> nx.Graph:
    """Return the aggregated network, in which an edge's weight is the pair's number of contacts."""
    pairs, people = pairs_of(table)
    is_directed = list(table) == DIRECTED
    edges, counts = np.unique(pairs if is_directed else np.sort(pairs), axis=0, return_counts=True)
    graph = nx.DiGraph() if is_directed else nx.Graph()
    graph.add_nodes_from(people)
    graph.add_weighted_edges_from(zip(*people[edges].T, counts.tolist(), strict=True))
    return graph
