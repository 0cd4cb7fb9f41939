"""Meetings, the hyperedges of a hypergraph of agents, and their projection to a network."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from os import PathLike
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.networks.network import BYTES_PER_EDGE

_COLUMNS = ["meeting", "member"]


def _is_a_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping | pd.DataFrame)


def _members(group: Any) -> list[Hashable]:
    if not _is_a_list(group):
        raise LexiconError(f"Each of `meetings` is a list of agents' names, unlike {group!r}.")
    # A set of texts has another order in every process, and so would the run.
    members = sorted(group, key=repr) if isinstance(group, set | frozenset) else list(group)
    if not all(isinstance(member, Hashable) for member in members):
        raise LexiconError(f"Each of `meetings` is a list of agents' names, unlike {group!r}.")
    return members


def as_table(meetings: Any) -> pd.DataFrame:
    """Return a checked table with a row for each `meeting`, numbered from 0, and `member`.

    `meetings` is a table with those columns, or a list of lists of agents' names.
    """
    if isinstance(meetings, str | PathLike):
        raise LexiconError(f"`meetings` is a list of groups: use read_meetings({str(meetings)!r}).")
    if isinstance(meetings, pd.DataFrame) and set(meetings) >= set(_COLUMNS):
        if meetings["meeting"].isna().any():
            raise LexiconError("A row of `meetings` names no meeting: fill that column in.")
        meetings = meetings.groupby("meeting", sort=False, observed=True)["member"].agg(list)
    if not (_is_a_list(meetings) and len(meetings)):
        raise LexiconError("`meetings` is a list of groups, such as [[0, 1, 2], [2, 3]].")
    groups = list(map(_members, meetings))
    if isinstance(meetings, set | frozenset):
        groups.sort(key=repr)
    for group in groups:
        has_repeats = len(set(group)) < len(group)
        if len(group) < 2 or has_repeats or pd.isna(pd.Series(group, dtype=object)).any():
            raise LexiconError(
                f"Each of `meetings` has two or more different agents, unlike {group}."
            )
    numbers = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    members = pd.Series([member for group in groups for member in group], dtype=object)
    return pd.DataFrame({"meeting": numbers, "member": members})


def members_of(table: Any) -> tuple[Int64s, Int64s]:
    """Return (starts, members): meeting m has `members[starts[m]:starts[m + 1]]`.

    Agents are numbered in order of first appearance.
    """
    starts = np.append(0, np.bincount(table["meeting"]).cumsum())
    return starts, pd.factorize(table["member"])[0].astype(np.int64)


def graph_of(table: pd.DataFrame) -> nx.Graph:
    """Return the unweighted network that links every two agents who share a meeting."""
    groups = table.groupby("meeting")["member"].agg(tuple).drop_duplicates()
    most_edges = min(sum(len(group) ** 2 for group in groups), table["member"].nunique() ** 2) // 2
    require_memory(most_edges * BYTES_PER_EDGE, "The pairs within `meetings`", "use smaller groups")
    graph = nx.empty_graph(list(dict.fromkeys(table["member"])))
    graph.add_edges_from(pair for group in groups for pair in combinations(group, 2))
    return graph
