"""Agents who heed their partner, whom no single pair of tables S and R describes.

Their accuracy is found pair by pair, in the P rounds of a tournament. It is then written as two
tables with a cell for each hearer, whose product is what that of S and R would be. So the measures
need not know.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import compilable, compiled_when_large
from lexicon_abm._jit.intrinsics import at, borrowed
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.situation import partner_in_round, set_partners, set_round
from lexicon_abm.game.speech import Distribution, Production
from lexicon_abm.game.state import NONE, Game
from lexicon_abm.measures.behaviour import Table, dot, write_dense

MOST_AGENTS = 2000

Tables = Callable[[Game, Any], tuple[Table, Table, Int64s]]


def require_few_pairs(n_agents: int) -> None:
    if n_agents > MOST_AGENTS:
        raise LexiconError(
            f"Agents who heed their partner are measured pair by pair, for up to {MOST_AGENTS:,}: "
            'lower `n_agents`, or take "partner" out of `heeds`. A rule needs none to learn by '
            "`episode.speaker`."
        )


@compiled_when_large(lambda says, hears, *_: 2 * len(says.cells) + len(hears.cells))
def _score_round(says: Table, hears: Table, n_cells: int, number: int, scores: Floats) -> None:
    says, hears = borrowed(says), borrowed(hears)
    n_agents, dense = len(says.starts) - 1, np.zeros(n_cells)
    for speaker in range(n_agents):
        hearer = partner_in_round(n_agents, speaker, number)
        if hearer != speaker:
            write_dense(says, speaker, dense, 1.0)
            scores[speaker * n_agents + hearer] = dot(hears, hearer, dense)
            write_dense(says, speaker, dense, 0.0)


@compiled_when_large(lambda scores, _: len(scores))
def _as_tables(scores: Floats, n_agents: int) -> tuple[Table, Table, Int64s]:
    hearers, starts = np.empty(len(scores), np.int64), np.arange(n_agents + 1)
    for pair in range(len(scores)):
        hearers[pair] = pair % n_agents
    says = Table(starts * n_agents, hearers, scores)
    return says, Table(starts, np.arange(n_agents), np.ones(n_agents)), np.arange(n_agents)


@lru_cache(maxsize=16)
def pair_by_pair(tabulate: Tables) -> Tables:
    """Measures run its rounds in Python, which answers Ctrl-C. Only births compile them."""

    @compilable
    def tabulate_pairs(game: Game, argument: Any) -> tuple[Table, Table, Int64s]:
        game, scores = borrowed(game), np.zeros(game.n_agents**2)
        for number in range(game.n_agents):
            set_round(game, number)
            says, hears, cells = tabulate(game, argument)
            _score_round(says, hears, len(cells), number, scores)
        set_round(game, NONE)
        return _as_tables(scores, game.n_agents)

    return tabulate_pairs


@cache
def averaged_over_partners(production: Production) -> Production:
    """P(word | topic) towards another agent who is drawn uniformly."""

    @compilable
    def mean_production(game: Game, agent: int, topic: int, into: Distribution) -> int:
        sums, found = np.zeros(game.n_words), 0
        for other in range(game.n_agents - 1):
            set_partners(game, agent, other + int(other >= agent))
            for place in range(production(game, agent, topic, into)):
                sums[at(into.items[place])] += into.chances[place]
        set_partners(game, NONE, NONE)
        for word in range(game.n_words):
            if sums[word]:
                into.items[found], into.chances[found] = word, sums[word] / (game.n_agents - 1)
                found += 1
        return found

    return mean_production


@cache
def sure_with_all_partners(production: Production) -> Production:
    """For the test of consensus: the one word that it says to everybody, or else none."""

    @compilable
    def sure_production(game: Game, agent: int, topic: int, into: Distribution) -> int:
        word, is_sure, other = NONE, True, 0
        while is_sure and other < game.n_agents - 1:
            set_partners(game, agent, other + int(other >= agent))
            is_sure = production(game, agent, topic, into) == 1 and word in (NONE, into.items[0])
            word, other = into.items[0], other + 1
        set_partners(game, NONE, NONE)
        return int(is_sure)

    return sure_production
