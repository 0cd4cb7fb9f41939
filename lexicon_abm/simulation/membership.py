"""Agents who join a run, leave it, or change their group or their commitment.

Where the network can change in place, each takes the time of the agent's own rows and links.
"""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from lexicon_abm._utils.checks import checked_flag, look_alikes
from lexicon_abm._utils.errors import LexiconError, unknown
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.features.part import Move
from lexicon_abm.game import bookkeeping, state
from lexicon_abm.game.fresh_rows import renew_agent
from lexicon_abm.game.rule_state import named_arrays, named_tuple
from lexicon_abm.game.schedulers import Links, carry_round
from lexicon_abm.networks.joining import with_agent, without_agent
from lexicon_abm.networks.network import Network
from lexicon_abm.simulation.kinds import what_agents_keep
from lexicon_abm.simulation.world import World


def _require_unsettled(run: World) -> None:
    if run.plan.settings.until == "settled":
        raise LexiconError("Agents cannot change in a run whose `until` is settled.")


def _require_between_episodes(run: World) -> None:
    if run.is_in_episode:
        raise LexiconError(
            "Agents come, go and become committed between episodes: do it in a step, or in talk_to."
        )


def _require_open(run: World, move: Move) -> None:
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
    for part in run.parts:
        part.allow(run, move)


def _kind_of(run: World, group: Hashable) -> int:
    names = list(map(str, run.plan.settings.kinds or ()))
    if names and str(group) not in names:
        raise unknown("group in `kinds`", group, names)
    return names.index(str(group)) if names else 0


def _check_group(run: World, group: Any) -> None:
    names = run.roster.group_names
    if group is None or not isinstance(group, Hashable):
        raise LexiconError(f"Name the agent's group, such as {names[0]!r}, and not {group!r}.")
    if str(group) not in map(str, names) and (pair := look_alikes([*names, group], any_case=True)):
        raise LexiconError(f"There is a group {pair[0]!a}: spell {pair[1]!a} alike, or otherwise.")


def _put_in_group(run: World, agent: int, group: Hashable) -> None:
    roster, kind = run.roster, _kind_of(run, group)
    if str(group) not in map(str, roster.group_names):
        roster.group_names = [*roster.group_names, group]
    roster.groups[agent] = list(map(str, roster.group_names)).index(str(group))
    run.game.kinds[agent], roster.keeps_counts[agent] = kind, run.plan.keeps_counts[kind]


def _tell_parts(run: World, move: Move) -> None:
    for part in run.parts:
        part.follow(run, move)
    run.rewire()


def _follow(run: World, move: Move, network: Network, speakers: Links) -> None:
    """Bring every array with a cell for each agent into line with the new network."""
    game, roster = run.game, run.roster
    arrays: dict[str, Any] = {
        name: move.applied_to(getattr(game, name), fill) for name, fill in state.OF_AN_AGENT.items()
    }
    if len(game.first_led):
        arrays["first_led"] = move.applied_to(game.first_led, state.NONE)
    own = {name: move.applied_to(array, 0) for name, array in named_arrays(game).items()}
    game = game._replace(n_agents=network.n_agents, state=named_tuple(own), **arrays)
    for name in ("groups", "committed", "keeps_counts", "has_given_rows"):
        setattr(roster, name, move.applied_to(getattr(roster, name), 0))
    gone = move.agent if move.growth < 0 else state.NONE
    if move.growth > 0:
        game = game._replace(round_order=move.applied_to(game.round_order, 0))
    carry_round(game, speakers, network.outgoing, run.plan.settings.scheduler, gone)
    game.tally[state.DISSENTER] = 0
    run.network = network
    run.use(game._replace(round_order=game.round_order[: game.n_agents]))
    _tell_parts(run, move)


def _is_by_edge(run: World) -> bool:
    return run.plan.settings.scheduler == "random-edge"


def add(run: World, node: Hashable, neighbors: Iterable[Hashable] | None, group: Any) -> None:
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
    run.game.rows[move.agent, :, state.LEADER] = state.NONE
    run.game.born[move.agent] = run.episodes
    _put_in_group(run, move.agent, group)
    run.assign_roles(np.array([*(known or ()), move.agent]))
    renew_agent(run.game, move.agent)
    run.call(run.plan.turns.at_birth, np.array([move.agent]))
    run.make_room()


def remove(run: World, agent: int) -> None:
    """Take an agent away. The last one takes its index."""
    move, game, speakers = Move(agent, -1), run.game, run.network.outgoing
    _require_open(run, move)
    network, bereft = without_agent(run.network, agent, _is_by_edge(run))
    bookkeeping.recast(game, np.array([agent]), np.zeros(1, np.uint8))
    game.tally[state.WORDS_HELD] -= game.rows[agent, :, state.N_LIVE].sum()
    _follow(run, move, network, speakers)
    run.assign_roles(bereft)


def set_group(run: World, agent: int, group: Any) -> None:
    _check_group(run, group)
    old, new = (run.plan.kinds[kind] for kind in (run.game.kinds[agent], _kind_of(run, group)))
    if what_agents_keep(old, run.plan.lengths) != what_agents_keep(new, run.plan.lengths):
        raise LexiconError(
            f"The rule {new.rule.name} cannot go on from rows or state of {old.rule.name}: remove "
            "the agent, and add a newborn to that group."
        )
    _put_in_group(run, agent, group)
    run.move_on()


def set_committed(run: World, agent: int, committed: Any) -> None:
    """It keeps the lexicon that it has."""
    committed = checked_flag("committed", committed)
    _require_between_episodes(run)
    _require_unsettled(run)
    run.roster.committed[agent] = committed
    run.game.learns_until[agent] = 0 if committed else state.NEVER
    run.use(run.game._replace(anyone_stops_learning=True))
    run.assign_roles(np.array([agent]))
    _tell_parts(run, Move(agent, 0))
