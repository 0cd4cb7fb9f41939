"""What agents would do outside any context, as two tables, and the sums that measures take of them.

For an object o and a word w, S is an agent's chance of saying w for o, and R that of taking w for
o. A speaker's accuracy with a hearer is the sum of S x R over N. So sums over the population give
every mean without visiting pairs. Noise adds a cell for each object, and changes nothing else.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexicon_abm._jit.compiling import compilable, compiled_when_large
from lexicon_abm._jit.intrinsics import at, borrowed
from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm.game.schedulers import Links
from lexicon_abm.game.state import NONE

_TIE = 1 - 1e-12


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
def _spread(table: Table, agent: int, sheet: Floats, times: float) -> None:
    for entry in range(table.starts[agent], table.starts[agent + 1]):
        sheet[at(table.cells[at(entry)])] = times * table.chances[at(entry)]


@compilable
def _product(table: Table, agent: int, sheet: Floats) -> float:
    total = 0.0
    for entry in range(table.starts[agent], table.starts[agent + 1]):
        total += table.chances[at(entry)] * sheet[at(table.cells[at(entry)])]
    return total


@compiled_when_large(_steps_over)
def with_all_others(own: Table, theirs: Table, n_cells: int) -> Floats:
    """For each agent, the sum of S x R between one of its tables and all others' other table."""
    own, theirs = borrowed(own), borrowed(theirs)
    totals, sheet = np.empty(len(own.starts) - 1), np.zeros(n_cells)
    their_sum = np.zeros(n_cells)
    for entry in range(len(theirs.cells)):
        their_sum[at(theirs.cells[entry])] += theirs.chances[entry]
    for agent in range(len(totals)):
        _spread(theirs, agent, sheet, 1.0)
        totals[agent] = max(0.0, _product(own, agent, their_sum) - _product(own, agent, sheet))
        _spread(theirs, agent, sheet, 0.0)
    return totals


@compiled_when_large(
    lambda own, theirs, links, _: len(links.partners) * _steps_over(theirs) / len(own.starts) / 4
)
def with_neighbors(own: Table, theirs: Table, links: Links, n_cells: int) -> Floats:
    """For each of the links' members, the mean of that sum over its links, by their weights."""
    own, theirs = borrowed(own), borrowed(theirs)
    means, sheet = np.zeros(len(links.members)), np.zeros(n_cells)
    for member, agent in enumerate(links.members):
        _spread(own, agent, sheet, 1.0)
        low, high, before = links.starts[agent], links.ends[agent], 0.0
        for link in range(low, high):
            share = links.shares[link] if len(links.shares) else (link + 1 - low) / (high - low)
            means[member] += (share - before) * _product(theirs, links.partners[link], sheet)
            before = share
        means[member] /= before
        _spread(own, agent, sheet, 0.0)
    return means


def likeliest(
    says: Table,
    objects: Int64s,
    words: Int64s,
    n_objects: int,
    rng: np.random.Generator | None = None,
) -> Int32s:
    """Agent x object, given each cell's object and word. A tie is NONE, or drawn by `rng`."""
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
