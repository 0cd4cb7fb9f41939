"""Groups of agents, such as two communities, and the kind of agent that each consists of."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.checks import checked_number, in_any_case, look_alikes
from lexicon_abm._utils.errors import LexiconError, inside, require_known
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Saved
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting

if TYPE_CHECKING:
    from lexicon_abm.measures.snapshot import Roster
    from lexicon_abm.networks.network import Network


@dataclass(frozen=True, kw_only=True)
class GroupSettings(Section):
    _title = "Groups and minorities"

    groups: int | str | Mapping[Hashable, Hashable] | None = setting(
        None,
        str,
        "Groups",
        "Each agent's group: a node attribute, or a number of equal groups in node order.",
    )
    kinds: Mapping[Hashable, Any] | None = setting(
        None,
        Mapping,
        "Kinds",
        'Each group\'s own rule, speaker, hearer or rule_options: {"a": "supervised", "b": {}}.',
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if isinstance(draft["groups"], str) and draft["groups"].isdecimal():
            draft["groups"] = int(draft["groups"])
        if draft["topology"] == "communities":
            draft.default(groups="community")
        if draft["kinds"]:
            draft.default(groups=len(draft["kinds"]))
        if draft["groups"] is not None:
            draft.turn_on(Groups, "groups")
        elif heeding := [rule.name for rule in draft.rules if "groups" in rule.heeds]:
            raise LexiconError(f"The rule {heeding[0]} heeds groups: set `groups`.")


def _named_groups(groups: object, network: Network) -> list[Hashable]:
    if isinstance(groups, Mapping):
        with inside("groups"):
            named = {network.index(node): group for node, group in groups.items()}
    else:
        nodes = [] if network.is_complete else list(network.graph.nodes.values())
        attributes = {name for data in nodes for name in data}
        key = in_any_case(groups, attributes)
        if not attributes:
            raise LexiconError(
                f"`groups` names the attribute {groups!r}, but the nodes have none: read the "
                "network with its node table, or give a number of groups."
            )
        if key not in attributes:
            listed = ", ".join(sorted(map(str, attributes)))
            raise LexiconError(
                f"`groups` names the attribute {groups!r}, but nodes have: {listed}."
            )
        named = {agent: data[key] for agent, data in enumerate(nodes) if data.get(key) is not None}
    for agent, node in enumerate(network.nodes):
        if agent not in named:
            raise LexiconError(f"`groups` leaves out the node {node!r}: give every node a group.")
        if not isinstance(named[agent], Hashable):
            raise LexiconError(f"`groups` gives the node {node!r} several: give it one name.")
    return [named[agent] for agent in range(network.n_agents)]


def _assign(settings: GroupSettings, network: Network) -> tuple[Int64s, list[Hashable]]:
    """Each agent's group as a number, and the groups' names in order of first appearance."""
    groups = settings.groups
    if isinstance(groups, str | Mapping):
        places: dict[Hashable, int] = {}
        numbers = [places.setdefault(name, len(places)) for name in _named_groups(groups, network)]
        if pair := look_alikes(places):
            raise LexiconError(
                f"`groups` has both {pair[0]!a} and {pair[1]!a}: spell them alike, or rename one."
            )
        return np.array(numbers, np.int64), list(places)
    count = checked_number("groups", groups, int, 1, network.n_agents)
    names: list[Hashable] = list(settings.kinds or ())
    if len(names) != count or {*map(str, names)} == {*map(str, range(count))}:
        names = list(range(count))
    return np.arange(network.n_agents, dtype=np.int64) * count // network.n_agents, names


def _kinds_of(names: list[Hashable], kinds: Mapping[Hashable, Any]) -> Int64s:
    """For each group, the place of its kind in the plan."""
    texts = list(map(str, names))
    places = {str(name): kind for kind, name in enumerate(kinds)}
    require_known("group in `kinds`", places, texts)
    if missing := [text for text in texts if text not in places]:
        raise LexiconError(
            f"`kinds` leaves out the group {missing[0]}: give it {{}} for the common rule."
        )
    return np.array([places[text] for text in texts], np.int64)


def _suits(names: list[Hashable], kinds: Mapping[Hashable, Any] | None) -> bool:
    """Whether these saved groups stay. A fork whose `kinds` name none of them makes new ones."""
    of_kinds, saved = {*map(str, kinds or ())}, {*map(str, names)}
    return not of_kinds or of_kinds == saved or (len(saved) > 1 and bool(of_kinds & saved))


def _drop_empty_groups(roster: Roster, kinds: Mapping[Hashable, Any]) -> None:
    """Those that `kinds` does not name, since an empty group needs no kind."""
    names, wanted = roster.group_names, {*map(str, kinds)}
    kept = [g for g, name in enumerate(names) if str(name) in wanted or g in roster.groups]
    roster.group_names = [names[group] for group in kept]
    roster.groups = np.searchsorted(kept, roster.groups).astype(np.int64)


class Groups(Feature):
    name = "groups"
    allows_freezing = allows_settling = True

    def __init__(self, run: Run, saved: Saved | None) -> None:
        kinds, roster = run.settings.kinds, run.roster
        if not (saved and "groups" in saved.values and _suits(roster.group_names, kinds)):
            roster.groups, roster.group_names = _assign(run.settings, run.network)
        elif kinds:
            _drop_empty_groups(roster, kinds)
        if kinds:
            run.game.agents.kinds[:] = _kinds_of(roster.group_names, kinds)[roster.groups]
