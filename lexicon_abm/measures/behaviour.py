"""The population's production and comprehension, as two sparse tables, and sums over them.

S_i(o, w) is the probability that agent i says word w for object o, and R_j(o, w) that agent j takes
w for o outside any context. The accuracy of speaker i with hearer j is

    A(i, j) = (1 / N) Σ_o Σ_w S_i(o, w) R_j(o, w).

That is linear in S, so a mean over speakers needs only the sum of their tables, and no measure has
to visit all pairs of agents. A *cell* is a pair (o, w) that somebody says.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexicon_abm._jit.compiling import compilable, compiled_when_large
from lexicon_abm._jit.intrinsics import at, borrowed
from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm.game.links import Links
from lexicon_abm.game.state import NONE

_TIE = 1 - 1e-12
ROUNDING = 1e-9


class Table(NamedTuple):
    """S or R in compressed rows: for each agent, the cells in which its chance is above zero."""

    starts: Int64s
    cells: Int64s
    chances: Floats

    def matrix(self, n_cells: int) -> sparse.csr_array:
        shape = len(self.starts) - 1, n_cells
        return sparse.csr_array((self.chances, self.cells, self.starts), shape)

    def of(self, agents: Int64s) -> "Table":
        sizes = np.diff(self.starts)[agents]
        starts = np.append(0, sizes.cumsum())
        entries = np.repeat(self.starts[agents] - starts[:-1], sizes) + np.arange(starts[-1])
        return Table(starts, self.cells[entries], self.chances[entries])


class Behaviour(NamedTuple):
    """A table is None if some agent's part in it cannot be known."""

    says: Table | None
    hears: Table | None
    pairs: Int64s  # each cell's object x (H + 1) + word. Only what somebody says has a cell.


def _steps_over(table: Table, *_: object) -> int:
    return 2 * len(table.cells) + len(table.starts)


@compilable
def write_dense(table: Table, agent: int, dense: Floats, times: float) -> None:
    for entry in range(table.starts[agent], table.starts[agent + 1]):
        dense[at(table.cells[at(entry)])] = times * table.chances[at(entry)]


@compilable
def dot(table: Table, agent: int, dense: Floats) -> float:
    total = 0.0
    for entry in range(table.starts[agent], table.starts[agent + 1]):
        total += table.chances[at(entry)] * dense[at(table.cells[at(entry)])]
    return total


@compiled_when_large(_steps_over)
def with_all_others(own: Table, theirs: Table, n_cells: int) -> Floats:
    """For each agent i, the sum over all j ≠ i of own_i · theirs_j. One is S and the other R."""
    own, theirs = borrowed(own), borrowed(theirs)
    totals, dense = np.empty(len(own.starts) - 1), np.zeros(n_cells)
    their_sum = np.zeros(n_cells)
    for entry in range(len(theirs.cells)):
        their_sum[at(theirs.cells[entry])] += theirs.chances[entry]
    for agent in range(len(totals)):
        write_dense(theirs, agent, dense, 1.0)
        total = dot(own, agent, their_sum) - dot(own, agent, dense)
        totals[agent] = 0.0 if -ROUNDING < total < 0 else total  # only a payoff can be negative
        write_dense(theirs, agent, dense, 0.0)
    return totals


@compiled_when_large(_steps_over)
def population_sums(
    says: Table, hears: Table, pairs: Int64s, n_words: int
) -> tuple[Floats, Floats, float, float, int]:
    """The sums behind the standard measures, in one call, since small runs are mostly calls.

    They are T = Σ_i S_i for each cell; U_j = Σ_{i ≠ j} S_i · R_j for each agent; Σ_j U_j;
    Σ_i S_i · (T - S_i); and the number of words that are said.
    """
    understood, all_understood = with_all_others(hears, says, len(pairs)), 0.0
    for agent in range(len(understood)):
        all_understood += understood[agent]
    speech, matches = np.zeros(len(pairs)), 0.0
    for entry in range(len(says.cells)):
        speech[at(says.cells[entry])] += says.chances[entry]
    for entry in range(len(says.cells)):
        matches += says.chances[entry] * (speech[at(says.cells[entry])] - says.chances[entry])
    is_said, n_said = np.zeros(n_words + 1, np.bool_), 0
    for cell in range(len(pairs)):
        word = pairs[cell] % (n_words + 1)
        if speech[cell] > 0 and not is_said[word]:
            is_said[word] = True
            n_said += 1
    return speech, understood, all_understood, matches, n_said


@compiled_when_large(
    lambda own, theirs, links, _: len(links.partners) * _steps_over(theirs) / len(own.starts) / 4
)
def with_neighbors(own: Table, theirs: Table, links: Links, n_cells: int) -> Floats:
    """For each agent i with a link, the mean of own_i · theirs_j over its links, by weight."""
    own, theirs = borrowed(own), borrowed(theirs)
    means, dense = np.zeros(len(links.members)), np.zeros(n_cells)
    for member, agent in enumerate(links.members):
        write_dense(own, agent, dense, 1.0)
        low, high, before = links.starts[agent], links.ends[agent], 0.0
        for link in range(low, high):
            share = links.shares[link] if len(links.shares) else (link + 1 - low) / (high - low)
            means[member] += (share - before) * dot(theirs, links.partners[link], dense)
            before = share
        means[member] /= before
        write_dense(own, agent, dense, 0.0)
    return means


def likeliest(
    says: Table,
    objects: Int64s,
    words: Int64s,
    n_objects: int,
    rng: np.random.Generator | None = None,
) -> Int32s:
    """Agent x object: argmax_w S, given each cell's object and word. Ties are NONE, or drawn."""
    n_agents = len(says.starts) - 1
    rows = np.repeat(np.arange(n_agents) * n_objects, np.diff(says.starts)) + objects[says.cells]
    top, found = np.zeros(n_agents * n_objects), np.full(n_agents * n_objects, NONE, np.int32)
    np.maximum.at(top, rows, says.chances)
    is_top = says.chances >= top[rows] * _TIE
    if rng:
        tops = rng.permutation(np.flatnonzero(is_top))
        is_top[:] = False
        is_top[tops[np.unique(rows[tops], return_index=True)[1]]] = True
    found[rows[is_top]] = words[says.cells[is_top]]
    found[np.bincount(rows[is_top], minlength=len(found)) > 1] = NONE
    return found.reshape(n_agents, n_objects)
