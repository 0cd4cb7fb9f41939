"""An agent's payoff: its mean over its neighbours, as speaker and as hearer.

Both of a pair get the expected reward less the word's cost; see `rewards.py`.
"""

from functools import lru_cache

import numpy as np

from lexicon_abm._jit.compiling import compilable, compiled_when_large
from lexicon_abm._jit.intrinsics import with_n_words
from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game.births import SumPayoffs
from lexicon_abm.game.links import Links
from lexicon_abm.game.rows import words_so_far
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.speech import NEGLIGIBLE
from lexicon_abm.game.state import Game
from lexicon_abm.measures.behaviour import ROUNDING, Table, with_all_others, with_neighbors
from lexicon_abm.measures.rewards import is_accuracy
from lexicon_abm.measures.snapshot import Snapshot, cached
from lexicon_abm.measures.tabulating import Tabulate


@compilable
def _add_role(
    own: Table, theirs: Table, links: Links, n_cells: int, totals: Floats, roles: Floats
) -> None:
    """Add N times the payoff as speaker, or as hearer, of each agent who has that role."""
    if len(links.starts):
        means, others = with_neighbors(own, theirs, links, n_cells), 1
    else:
        means, others = with_all_others(own, theirs, n_cells), len(totals) - 1
    for member in range(len(links.members)):
        totals[links.members[member]] += means[member] / others
        roles[links.members[member]] += 1


@compiled_when_large(lambda says, *_: len(says.starts))
def _summed_payoffs(
    says: Table, hears: Table, outgoing: Links, incoming: Links, n_cells: int
) -> Floats:
    """N times each agent's payoff; NaN for one with no neighbour."""
    totals, roles = np.zeros(len(says.starts) - 1), np.zeros(len(says.starts) - 1)
    _add_role(says, hears, outgoing, n_cells, totals, roles)
    _add_role(hears, says, incoming, n_cells, totals, roles)
    for agent in range(len(totals)):
        totals[agent] = totals[agent] / roles[agent] if roles[agent] else np.nan
    return totals


@compilable
def _write_cumulative_sum(summed: Floats, cumulative: Floats) -> None:
    total = 0.0
    for agent in range(len(cumulative)):
        if summed[agent] < -ROUNDING:
            raise LexiconError(
                "`selection` draws teachers in proportion to their payoff, and one is negative: "
                "lower `word_costs`, or add a constant to a table of `utility`."
            )
        total += summed[agent] if summed[agent] > NEGLIGIBLE else 0.0  # not NaN, or rounding error
        cumulative[agent] = total


@lru_cache(maxsize=16)
def by_payoff(tabulate: Tabulate) -> SumPayoffs:
    """The compiled function by which births find the agents' payoffs."""

    @compilable
    def sum_payoffs(game: Game, contacts: Contacts, cumulative: Floats) -> None:
        says, hears, pairs = tabulate(with_n_words(game, words_so_far(game)), game.config.noise)
        summed = _summed_payoffs(says, hears, contacts.outgoing, contacts.incoming, len(pairs))
        _write_cumulative_sum(summed, cumulative)

    return sum_payoffs


@cached
def _payoffs(now: Snapshot) -> Floats:
    game, network = now.game, now.network
    is_plain = is_accuracy(game.meanings)
    says, hears, pairs = now.transmission if is_plain else now.tabulator.payoffs(game)
    if says is None or hears is None:
        return np.full(now.n_agents, np.nan)
    summed = _summed_payoffs(says, hears, network.outgoing, network.incoming, len(pairs))
    return summed / now.game.n_objects


def payoffs(now: Snapshot) -> Floats:
    """Each agent's expected reward less the word's cost, over its neighbours and both roles."""
    return _payoffs(now).copy()


def payoff(now: Snapshot) -> float:
    """The mean of `payoffs` over the agents who have a neighbour."""
    everyone = _payoffs(now.whole)[now.members]
    known = everyone[~np.isnan(everyone)]
    return float(known.mean()) if known.size else np.nan
