"""Agents who join a run, leave it, or change their group or their commitment.

Where the network can change in place, each takes the time of the agent's own rows and links.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from lexicon_abm._utils.checks import checked_flag, look_alikes
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.features.feature import Move
from lexicon_abm.game import bookkeeping, state
from lexicon_abm.game.fresh_rows import reset_rows_of
from lexicon_abm.game.rule_state import named_arrays, named_tuple
from lexicon_abm.game.schedulers import Links, continue_round
from lexicon_abm.networks.joining import with_agent, without_agent
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation.kinds import what_agents_keep
from lexicon_abm.simulation.run_state import RunState


def _require_unsettled(run: RunState) -> None:
    if run.plan.settings.until == "settled":
        raise LexiconError("Agents cannot change in a run whose `until` is settled.")


def _require_between_episodes(run: RunState) -> None:
    if run.is_in_episode:
        raise LexiconError(
            "Agents come, go and become committed between episodes: do it in a step, or in talk_to."
        )


def _require_open(run: RunState, move: Move) -> None:
    _require_unsettled(run)
    _require_between_episodes(run)
    if listed := run.plan.listed_network:
        raise LexiconError(f"Agents cannot come or go in a run that follows `{listed[0]}`.")
    for rule in run.plan.rules:
        if any("n_agents" in np.atleast_1d(array.shape).tolist() for array in rule.state.values()):
            raise LexiconError(
                f"Agents cannot come or go under the rule {rule.name}, whose state has a cell for "
                "each agent."
            )
    for part in run.features:
        part.allow(run, move)


def _kind_of(run: RunState, group: Hashable) -> int:
    names = list(map(str, run.plan.settings.kinds or ()))
    if names and str(group) not in names:
        raise unknown("group in `kinds`", group, names)
    return names.index(str(group)) if names else 0


def _check_group(run: RunState, group: Any) -> None:
    names = run.roster.group_names
    if group is None or not isinstance(group, Hashable):
        raise LexiconError(f"Name the agent's group, such as {names[0]!r}, and not {group!r}.")
    if str(group) not in map(str, names) and (pair := look_alikes([*names, group], any_case=True)):
        raise LexiconError(f"There is a group {pair[0]!a}: spell {pair[1]!a} alike, or otherwise.")


def _put_in_group(run: RunState, agent: int, group: Hashable) -> None:
    roster, kind = run.roster, _kind_of(run, group)
    if str(group) not in map(str, roster.group_names):
        roster.group_names = [*roster.group_names, group]
    roster.groups[agent] = list(map(str, roster.group_names)).index(str(group))
    run.game.agents.kinds[agent], roster.keeps_counts[agent] = kind, run.plan.keeps_counts[kind]


def _tell_parts(run: RunState, move: Move) -> None:
    for part in run.features:
        part.follow(run, move)
    run.invalidate_loop_parts()


def _follow(run: RunState, move: Move, network: Network, speakers: Links) -> None:
    """Bring every array with a cell for each agent into line with the new network."""
    game, roster = run.game, run.roster
    agents, lexicons = game.agents, game.lexicons
    agents = agents._replace(
        roles=move.applied_to(agents.roles, 0),
        kinds=move.applied_to(agents.kinds, 0),
        born=move.applied_to(agents.born, run.episodes),
        learns_until=move.applied_to(agents.learns_until, state.NEVER),
        feature_cells=move.applied_to(agents.feature_cells, 0),
    )
    lexicons = lexicons._replace(rows=move.applied_to(lexicons.rows, 0))
    if len(lexicons.first_owned):
        lexicons = lexicons._replace(first_owned=move.applied_to(lexicons.first_owned, state.NONE))
    own = {name: move.applied_to(array, 0) for name, array in named_arrays(game).items()}
    game = game._replace(
        n_agents=network.n_agents, agents=agents, lexicons=lexicons, state=named_tuple(own)
    )
    for name in ("groups", "committed", "keeps_counts", "has_given_rows"):
        setattr(roster, name, move.applied_to(getattr(roster, name), 0))
    gone = move.agent if move.growth < 0 else state.NONE
    if move.growth > 0:
        game = game._replace(round_order=move.applied_to(game.round_order, 0))
    continue_round(game, speakers, network.outgoing, run.plan.settings.scheduler, gone)
    game.counters[state.DISAGREEING_AGENT] = 0
    run.network = network
    run.set_game(game._replace(round_order=game.round_order[: game.n_agents]))
    _tell_parts(run, move)


def _is_by_edge(run: RunState) -> bool:
    return run.plan.settings.scheduler == "random-edge"


def add(run: RunState, node: Hashable, neighbors: Iterable[Hashable] | None, group: Any) -> None:
    """Bear an agent at a new node. It takes the last index."""
    move, names, speakers = Move(run.game.n_agents, 1), run.roster.group_names, run.network.outgoing
    _require_open(run, move)
    group = names[0] if group is None and len(names) == 1 else group
    _check_group(run, group)
    _kind_of(run, group)
    if move.agent % 1024 == 0:  # arrays double as they grow
        each = run.plan.n_bytes / run.plan.n_agents
        require_memory(2 * each * (move.agent + 1024), "Room for more agents", "add fewer")
    known = None if neighbors is None else sorted(set(map(run.network.index, neighbors)))
    _follow(run, move, with_agent(run.network, node, known, _is_by_edge(run)), speakers)
    run.game.lexicons.rows[move.agent, :, state.STRONGEST] = state.NONE
    _put_in_group(run, move.agent, group)
    run.assign_roles(np.array([*(known or ()), move.agent]))
    reset_rows_of(run.game, move.agent)
    run.call(run.plan.turns.at_birth, np.array([move.agent]))
    run.grow_buffers()


def remove(run: RunState, agent: int) -> None:
    """Take an agent away. The last one takes its index."""
    move, game, speakers = Move(agent, -1), run.game, run.network.outgoing
    _require_open(run, move)
    network, former_neighbors = without_agent(run.network, agent, _is_by_edge(run))
    bookkeeping.set_roles(game, np.array([agent]), np.zeros(1, np.uint8))
    game.counters[state.WORDS_HELD] -= game.lexicons.rows[agent, :, state.N_LIVE].sum()
    _follow(run, move, network, speakers)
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
    run.roster.committed[agent] = committed
    run.game.agents.learns_until[agent] = 0 if committed else state.NEVER
    run.set_game(state.configured(run.game, anyone_stops_learning=True))
    run.assign_roles(np.array([agent]))
    _tell_parts(run, Move(agent, 0))
