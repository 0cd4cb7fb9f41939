"""Setting up, playing and measuring many short runs in one compiled call.

Otherwise Python would take several times as long as their episodes. The results are those of
`Simulation` and the standard measures, to the last digit, so either way may play any run.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import Compiled, compilable
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._jit.user_code import assemble
from lexicon_abm._utils.arrays import Floats
from lexicon_abm.game.declared_state import AgentHook
from lexicon_abm.game.episode import is_frozen
from lexicon_abm.game.fresh_rows import reset_row
from lexicon_abm.game.loop import ConsensusTest
from lexicon_abm.game.state import EPISODES, N_LIVE, NEEDS_RESIZE, NONE, SETTLED, SUCCESSES, Game
from lexicon_abm.measures.behaviour import population_sums
from lexicon_abm.measures.tabulating import Tabulate
from lexicon_abm.simulation.restarting import RestartableSimulation
from lexicon_abm.simulation.run_state import stream_of

_MOST_EPISODES = 2**14  # Python goes on from there, and so can answer Ctrl-C
_SECONDS_SAVED_A_RUN = 2e-4

# The columns of the table that compiled code fills, with a row for each run.
_REASON, _EPISODES, _SUCCESSES, _ACCURACY_SUM, _AGREEMENT_SUM, _WORDS_SAID, _FROZEN_ROWS = range(7)
_REASONS = ("", "consensus", "frozen", "settled", "max-episodes")


class ShortRun(NamedTuple):
    """How a run ended, and its standard measures by name."""

    episodes: int
    stop_reason: str
    measures: dict[str, float]


@compilable
def _reason(game: Game, agrees: bool, cap: int) -> int:
    """`Simulation.stop_reason` as a place in `_REASONS`, with 0 if Python has to go on."""
    if agrees:
        return 1
    if is_frozen(game):
        return 2
    if game.counters[SETTLED]:
        return 3
    return 4 if game.counters[EPISODES] == cap else 0


def _playing_all(
    at_birth: AgentHook, loop: Callable[..., None], agrees: ConsensusTest, tabulate: Tabulate
) -> Callable[..., int]:
    @compilable
    def measure(game: Game, row: Floats) -> None:
        for is_noisy in range(2 if game.config.noise else 1):
            says, hears, pairs = tabulate(game, is_noisy * game.config.noise)
            _, _, row[_ACCURACY_SUM], alike, said = population_sums(
                says, hears, pairs, game.n_words
            )
            if not is_noisy:
                row[_AGREEMENT_SUM], row[_WORDS_SAID] = alike, said
        for agent in range(game.n_agents):
            for obj in range(game.n_objects):
                row[_FROZEN_ROWS] += game.lexicons.rows[agent, obj, N_LIVE] == 1

    def play_all(
        of_the_loop: Any, arrays: Any, at_first: Any, streams: Any, last: int, cap: int, table: Any
    ) -> int:
        """Returns how many runs are over. The game is then in the middle of the next."""
        game, contacts, data, buffer = of_the_loop
        game, contacts = borrowed(game), borrowed(contacts)
        data, buffer = borrowed(data), borrowed(buffer)
        for run in range(len(streams)):
            for place in range(len(arrays)):
                array, content = arrays[place], at_first[place]
                for byte in range(len(array)):
                    array[byte] = content[byte]
            game.stream[0], row = streams[run], table[run]
            if not game.config.starts_empty:
                for index in range(game.n_agents * game.n_objects):
                    reset_row(game, index // game.n_objects, index % game.n_objects)
            for agent in range(game.n_agents):
                at_birth(game, agent)
            loop(game, contacts, data, buffer, last)
            row[_EPISODES], row[_SUCCESSES] = game.counters[EPISODES], game.counters[SUCCESSES]
            if not game.counters[NEEDS_RESIZE]:
                row[_REASON] = _reason(game, agrees(game, buffer, NONE, NONE), cap)
            if not row[_REASON]:
                return run
            measure(game, row)
        return len(streams)

    return play_all


def _short_run(simulation: RestartableSimulation, row: list[float]) -> ShortRun:
    n_agents, n_objects = simulation.game.n_agents, simulation.game.n_objects
    episodes = row[_EPISODES]
    n_terms = n_agents * (n_agents - 1) * n_objects  # a speaker, another agent and an object
    accuracy, n_rows = row[_ACCURACY_SUM] / n_terms, n_agents * n_objects
    measures = {
        "accuracy": accuracy,
        "error": max(1 - accuracy, 0.0),
        "neighbor_accuracy": accuracy,
        "neighbor_error": max(1 - accuracy, 0.0),
        "success_rate": row[_SUCCESSES] / episodes if episodes else math.nan,
        "agreement": row[_AGREEMENT_SUM] / n_terms,
        "words_in_use": row[_WORDS_SAID],
        "frozen_share": row[_FROZEN_ROWS] / n_rows if simulation.plan.keeps_counts[0] else math.nan,
    }
    return ShortRun(int(episodes), _REASONS[int(row[_REASON])], measures)


def _play_all_of(simulation: RestartableSimulation) -> Compiled:
    simulation.use_first_arrays()
    plan, loop = simulation.plan, simulation.loop
    parts = plan.turns.at_birth, loop.function, loop.consensus_test, simulation.tabulator.tabulate
    return assemble(_playing_all, *parts)


def suits(simulation: RestartableSimulation, n_runs: int) -> bool:
    """Whether to use `play_short_runs`: not for users' code, on networks, or for a few runs."""
    settings = simulation.settings
    if settings.engine or callable(settings.until) or not simulation.network.is_complete:
        return False
    if "partner" in simulation.tabulator.heeds:
        return False
    return _play_all_of(simulation).is_worth_calling(_SECONDS_SAVED_A_RUN * n_runs)


def play_short_runs(
    simulation: RestartableSimulation, seeds: Sequence[int]
) -> Iterator[ShortRun | None]:
    """For each seed its run, or None if that is long or needs Python on the way.

    After None, `simulation` is in the middle of that run, and the caller finishes it.
    """
    play_all, cap = _play_all_of(simulation), simulation.plan.last_episode
    last = min(cap, simulation.next_stuck_test(1) - 1, _MOST_EPISODES)
    arguments = simulation.loop.arguments, *simulation.as_bytes()
    streams = np.array([stream_of(seed) for seed in seeds], np.uint64)
    table = np.zeros((len(seeds), _FROZEN_ROWS + 1))
    first = 0
    while first < len(seeds):
        simulation.use_first_arrays()
        end = first + play_all(*arguments, streams[first:], last, cap, table[first:])
        yield from (_short_run(simulation, row) for row in table[first:end].tolist())
        if end < len(seeds):
            simulation.seed = seeds[end]
            simulation.after_edit()
            yield None
        first = end + 1
