"""Agents who join a run, leave it, or change their group or their commitment.

Where the network can change in place, each takes the time of the agent's own rows and links.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from lexicon_abm._utils.checks import checked_flag, look_alikes
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm._utils.limits import require_memory
from lexicon_abm._utils.named_tuples import named_tuple
from lexicon_abm.features.feature import AgentChange
from lexicon_abm.game import bookkeeping, state
from lexicon_abm.game.declared_state import named_arrays
from lexicon_abm.game.fresh_rows import reset_rows_of
from lexicon_abm.game.links import Links
from lexicon_abm.game.schedulers import continue_round
from lexicon_abm.measures.pairwise import require_few_pairs
from lexicon_abm.networks.joining import with_agent, without_agent
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation.kinds import what_agents_keep
from lexicon_abm.simulation.run_state import RunState


def _require_unsettled(run: RunState) -> None:
    if run.settings.until == "settled":
        raise LexiconError("Agents cannot change in a run whose `until` is settled.")


def _require_between_episodes(run: RunState) -> None:
    if run.is_in_episode:
        raise LexiconError(
            "Agents come, go and become committed between episodes: do it in a step, or in talk_to."
        )


def _before_change(run: RunState, change: AgentChange) -> None:
    for feature in run.features:
        feature.before_agent_change(run, change)


def _before_change_of_size(run: RunState, change: AgentChange) -> None:
    _require_unsettled(run)
    _require_between_episodes(run)
    if listed := run.plan.listed_network:
        raise LexiconError(f"Agents cannot come or go in a run that follows `{listed[0]}`.")
    states = {f"the rule {rule.name}": {**rule.state} for rule in run.plan.rules}
    states |= {f"the feature {one.name}": {**one.state, **one.node_state} for one in run.features}
    for owner, arrays in states.items():
        if any("n_agents" in array.dimensions for array in arrays.values()):
            raise LexiconError(
                f"Agents cannot come or go under {owner}, whose state has a cell for each agent."
            )
    _before_change(run, change)


def _kind_of(run: RunState, group: Hashable) -> int:
    names = list(map(str, run.settings.kinds or ()))
    if names and str(group) not in names:
        raise unknown("group in `kinds`", group, names)
    return names.index(str(group)) if names else 0


def _check_group(run: RunState, group: Any) -> None:
    names = run.roster.group_names
    if group is None or not isinstance(group, Hashable):
        raise LexiconError(f"Name the agent's group, such as {names[0]!r}, and not {group!r}.")
    if str(group) not in map(str, names) and (pair := look_alikes([*names, group])):
        raise LexiconError(f"There is a group {pair[0]!a}: spell {pair[1]!a} alike, or otherwise.")
    if str(group) not in map(str, names) and any("groups" in r.heeds for r in run.plan.rules):
        raise LexiconError(
            f"The rule knows groups by their numbers, which a new group {group!r} would change: "
            "name it in `groups` from the start."
        )


def _put_in_group(run: RunState, agent: int, group: Hashable) -> None:
    roster, kind = run.roster, _kind_of(run, group)
    if str(group) not in map(str, roster.group_names):
        roster.group_names = [*roster.group_names, group]
    roster.groups[agent] = list(map(str, roster.group_names)).index(str(group))
    run.game.agents.kinds[agent], roster.keeps_counts[agent] = kind, run.plan.keeps_counts[kind]
    if run.game.situation.heeds_groups:
        run.invalidate_loop_parts()


def _after_change(run: RunState, change: AgentChange) -> None:
    for feature in run.features:
        feature.after_agent_change(run, change)
    run.invalidate_loop_parts()


def _resize_arrays(run: RunState, change: AgentChange, network: Network, speakers: Links) -> None:
    """Bring every array with a cell for each agent into line with the new network."""
    game, roster = run.game, run.roster
    agents, lexicons = game.agents, game.lexicons
    agents = agents._replace(
        roles=change.applied_to(agents.roles, 0),
        kinds=change.applied_to(agents.kinds, 0),
        born=change.applied_to(agents.born, run.episodes),
        learns_until=change.applied_to(agents.learns_until, state.NEVER),
        feature_cells=change.applied_to(agents.feature_cells, run.plan.feature_state.of_a_newcomer),
    )
    lexicons = lexicons._replace(rows=change.applied_to(lexicons.rows, 0))
    if len(lexicons.first_owned):
        lexicons = lexicons._replace(
            first_owned=change.applied_to(lexicons.first_owned, state.NONE)
        )
    own = {name: change.applied_to(array, 0) for name, array in named_arrays(game).items()}
    game = game._replace(
        n_agents=network.n_agents, agents=agents, lexicons=lexicons, state=named_tuple(own)
    )
    for name in ("groups", "committed", "keeps_counts", "has_given_rows"):
        setattr(roster, name, change.applied_to(getattr(roster, name), 0))
    gone = change.agent if change.growth < 0 else state.NONE
    if change.growth > 0:
        game = game._replace(round_order=change.applied_to(game.round_order, 0))
    continue_round(game, speakers, network.outgoing, run.settings.scheduler, gone)
    game.counters[state.DISAGREEING_AGENT] = 0
    run.network = network
    run.set_game(game._replace(round_order=game.round_order[: game.n_agents]))
    _after_change(run, change)


def _draws_edges(run: RunState) -> bool:
    return run.settings.scheduler == "random-edge"


def add(run: RunState, node: Hashable, neighbors: Iterable[Hashable] | None, group: Any) -> None:
    """Add a newborn at a new node. It takes the last index."""
    change = AgentChange(run.game.n_agents, 1)
    names, speakers = run.roster.group_names, run.network.outgoing
    _before_change_of_size(run, change)
    group = names[0] if group is None and len(names) == 1 else group
    _check_group(run, group)
    _kind_of(run, group)
    if "partner" in run.tabulator.heeds:
        require_few_pairs(change.agent + 1)
    if change.agent % 1024 == 0:  # arrays double as they grow
        each = run.plan.n_bytes / run.plan.n_agents
        require_memory(2 * each * (change.agent + 1024), "Room for more agents", "add fewer")
    known = None if neighbors is None else sorted(set(map(run.network.index, neighbors)))
    _resize_arrays(run, change, with_agent(run.network, node, known, _draws_edges(run)), speakers)
    run.game.lexicons.rows[change.agent, :, state.STRONGEST] = state.NONE
    _put_in_group(run, change.agent, group)
    run.assign_roles(np.array([*(known or ()), change.agent]))
    reset_rows_of(run.game, change.agent)
    run.set_up_agents(run.plan.turns.at_birth, np.array([change.agent]))
    run.grow_buffers()


def remove(run: RunState, agent: int) -> None:
    """Take an agent away. The last one takes its index."""
    change, game, speakers = AgentChange(agent, -1), run.game, run.network.outgoing
    _before_change_of_size(run, change)
    network, former_neighbors = without_agent(run.network, agent, _draws_edges(run))
    bookkeeping.set_roles(game, np.array([agent]), np.zeros(1, np.uint8))
    game.counters[state.WORDS_HELD] -= game.lexicons.rows[agent, :, state.N_LIVE].sum()
    _resize_arrays(run, change, network, speakers)
    run.assign_roles(former_neighbors)


def set_group(run: RunState, agent: int, group: Any) -> None:
    _check_group(run, group)
    old, new = (
        run.plan.kinds[kind] for kind in (run.game.agents.kinds[agent], _kind_of(run, group))
    )
    if what_agents_keep(old, run.plan.lengths) != what_agents_keep(new, run.plan.lengths):
        raise LexiconError(
            f"The rule {new.rule.name} cannot go on from rows or state of {old.rule.name}: remove "
            "the agent, and add a newborn to that group."
        )
    _put_in_group(run, agent, group)
    run.invalidate_snapshots()


def set_committed(run: RunState, agent: int, committed: Any) -> None:
    """It keeps the lexicon that it has."""
    committed = checked_flag("committed", committed)
    _require_between_episodes(run)
    _require_unsettled(run)
    _before_change(run, AgentChange(agent, 0))
    run.roster.committed[agent] = committed
    run.game.agents.learns_until[agent] = 0 if committed else state.NEVER
    run.configure(anyone_stops_learning=True)
    run.assign_roles(np.array([agent]))
    _after_change(run, AgentChange(agent, 0))
