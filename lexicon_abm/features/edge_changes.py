"""Edges that come and go during a run, as planned or at a user's call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from lexicon_abm._utils.checks import checked_list, checked_number
from lexicon_abm._utils.errors import LexiconError, inside, require_known
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import AgentChange, Feature, Saved, Slot
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.links import degree, drop, insert, place_of
from lexicon_abm.game.schedulers import continue_round
from lexicon_abm.game.state import NEVER, NONE, Game

if TYPE_CHECKING:
    from lexicon_abm.networks.editable import EditableNetwork
    from lexicon_abm.networks.network import Network


@dataclass(frozen=True, kw_only=True)
class EdgeChangeSettings(Section):
    _title = "A network that changes"

    edge_changes: Sequence[Mapping[str, Any]] | None = setting(
        None,
        list,
        "Edge changes",
        'Edges to add or remove at given episodes, each change as {"at": 1000, "add": [[0, 5]]}.',
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if changes := _planned(draft["edge_changes"]):
            draft.turn_on(PlannedChanges, "edge_changes")
            if changes[-1].at > draft["max_episodes"]:
                late = f"`edge_changes` has one at {changes[-1].at:,}, past `max_episodes`"
                draft.note_unused("edge_changes", late, by=("max_episodes",))


class EdgeChange(NamedTuple):
    at: int
    add: Iterable[Sequence[Any]] = ()
    remove: Iterable[Sequence[Any]] = ()

    def listed(self) -> EdgeChange:
        return EdgeChange(
            self.at, checked_list("add", self.add), checked_list("remove", self.remove)
        )


def _ends(network: Network, edge: Sequence[Any], lengths: tuple[int, ...]) -> list[Any]:
    if not isinstance(edge, list | tuple) or len(edge) not in lengths:
        raise LexiconError(f"An edge is two nodes, and a weight if it is added; not {edge!r}.")
    return [network.nodes[network.index(node)] for node in edge[:2]]


def _changed(network: Network, change: EdgeChange) -> Network:
    """A new network. Edges are removed first, so a change can give one a new weight."""
    graph = network.graph.copy()
    for edge in change.remove:
        ends = _ends(network, edge, (2,))
        if not graph.has_edge(*ends):
            raise LexiconError(f"The edge {tuple(ends)} cannot be removed: it is not there.")
        while graph.has_edge(*ends):
            graph.remove_edge(*ends)
    for edge in change.add:
        ends = _ends(network, edge, (2, 3))
        if len(edge) == 2:
            graph.add_edge(*ends)
        elif network.weighted:
            checked_number("weight", edge[2], float, 0)
            graph.add_edge(*ends, weight=edge[2])
        else:
            raise LexiconError(f"The edge {tuple(ends)} is given a weight, but `weighted` is off.")
    return network.with_graph(graph)


def _planned(listed: Sequence[Any] | None) -> list[EdgeChange]:
    changes = []
    for entry in listed or ():
        if not isinstance(entry, Mapping) or "at" not in entry:
            raise LexiconError("Each of `edge_changes` is a table with at, and add or remove.")
        require_known("key of `edge_changes`", entry, EdgeChange._fields)
        at = checked_number("edge_changes", entry["at"], int, 1, 10**15)
        with inside("edge_changes", f", at {at:,}"):
            changes.append(EdgeChange(**{**entry, "at": at}).listed())
    return sorted(changes, key=lambda change: change.at)


def _change_in_place(game: Game, network: EditableNetwork, change: EdgeChange) -> bool:
    """Make the change without rebuilding the network, if it is valid and isolates nobody."""
    if any(
        not isinstance(edge, list | tuple) or len(edge) != 2
        for edge in (*change.add, *change.remove)
    ):
        return False
    add, remove = (
        [tuple(map(network.index, edge)) for edge in side] for side in (change.add, change.remove)
    )
    links = network.outgoing
    lost = Counter(agent for edge in remove for agent in edge)
    if (
        len({frozenset(edge) for edge in add + remove if edge[0] != edge[1]}) < len(add + remove)
        or any(place_of(links, *edge) != NONE for edge in add)
        or any(place_of(links, *edge) == NONE for edge in remove)
        or any(degree(links, agent) <= lost[agent] for edge in add + remove for agent in edge)
    ):
        return False
    for first, second in remove:
        drop(links, first, second)
        drop(links, second, first)
    for first, second in add:
        insert(game, network.outgoing, first, second)
        insert(game, network.outgoing, second, first)
        if any(
            network.outgoing.ends[end] == network.outgoing.limits[end] for end in (first, second)
        ):
            network.grow_buffers()
    network.n_edges += len(add) - len(remove)
    network.note_change()
    return True


def change_edges(run: Run, change: EdgeChange) -> None:
    from lexicon_abm.networks.editable import as_editable, is_editable

    settings = run.settings
    change = change.listed()
    if settings.until == "settled":
        raise LexiconError("Edges cannot change in a run whose `until` is settled.")
    if listed := run.plan.listed_network:
        raise LexiconError(f"Edges cannot change in a run that follows `{listed[0]}`.")
    if settings.scheduler != "random-edge" and is_editable(run.network):
        run.network = as_editable(run.network)
        is_made = _change_in_place(run.game, run.network, change)
        run.invalidate_loop_parts()  # afterwards, since the links may have moved to larger arrays
        if is_made:
            return
    network = _changed(run.network, change)
    continue_round(run.game, run.network.outgoing, network.outgoing, settings.scheduler)
    run.set_network(network)


class PlannedChanges(Feature):
    name = "edge_changes"
    allows_freezing = True
    fills = (Slot.EDGES,)

    def __init__(self, run: Run, saved: Saved | None) -> None:
        planned = _planned(run.settings.edge_changes)
        now = saved.episodes if saved else 0
        parent = saved.parent if saved else None
        made = _planned(parent.settings.edge_changes) if parent else planned
        first_to_come = now if saved and saved.of(self).get("awaits_births") else now + 1
        self._pending = [one for one in planned if one.at >= first_to_come or one not in made]
        if self._pending and self._pending[0].at < now:
            raise LexiconError(
                f"`edge_changes` has one at {self._pending[0].at:,}, but the fork begins at "
                f"episode {now:,}: count from the start of the run."
            )
        network = run.network
        for change in self._pending:  # tried out now, so that none fails late
            with inside("edge_changes", f", at {change.at:,}"):
                network = _changed(network, change)

    @property
    def delays_ending(self) -> bool:
        return bool(self._pending)

    def start(self, run: Run, saved: Saved | None) -> None:
        self.between_episodes(run)

    def before_agent_change(self, run: Run, change: AgentChange) -> None:
        if change.growth >= 0:
            return
        for planned in self._pending:
            named = [node for edge in (*planned.add, *planned.remove) for node in edge[:2]]
            if change.agent in map(run.network.index, named):
                raise LexiconError(
                    f"The node {run.network.nodes[change.agent]!r} is in one of `edge_changes`, at "
                    f"{planned.at:,}: remove it after that."
                )

    def next_pause(self, run: Run) -> int:
        return self._pending[0].at if self._pending else NEVER

    def between_episodes(self, run: Run) -> None:
        """A change comes after any births of the same moment, whose teachers it does not alter."""
        while self._pending and self._pending[0].at <= run.episodes and not run.births_are_due:
            change_edges(run, self._pending.pop(0))
            if not self._pending:  # only now may the run end
                run.set_network(run.network)

    def save(self, run: Run) -> dict[str, Any]:
        return {"awaits_births": self.next_pause(run) <= run.episodes}
