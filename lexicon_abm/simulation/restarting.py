"""Playing many small runs of one plan in the same arrays, since making those takes the longest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.run import Simulation

_MOST_BYTES = 10**6


def can_restart(plan: Plan) -> bool:
    """Whether all runs are alike until their rows are filled, and small enough to keep a copy."""
    return not (plan.features or plan.draws_network) and plan.n_bytes < _MOST_BYTES


def _writable_arrays(value: Any) -> Iterator[NDArray[Any]]:
    if isinstance(value, tuple):
        for member in value:
            yield from _writable_arrays(member)
    elif isinstance(value, np.ndarray) and value.flags.writeable and value.size:
        yield value


class RestartableSimulation(Simulation):
    """It keeps a copy of its game from before the founders were created."""

    def _create_founders(self) -> None:
        self._empty_game = self.game
        # What lies in the pool means nothing while all rows are empty.
        arrays = (a for a in _writable_arrays(self.game) if a is not self.game.lexicons.pool)
        self._contents = [(array, array.copy()) for array in arrays]
        super()._create_founders()

    def use_first_arrays(self) -> None:
        """Go back to them, since a run may have replaced some by larger ones."""
        self.roster.founding = None
        self.set_game(self._empty_game)

    def restart(self, seed: int) -> None:
        """Become what `Simulation(plan, seed)` would be."""
        self.seed = seed
        self.use_first_arrays()
        for array, content in self._contents:
            array[...] = content
        super()._create_founders()

    def as_bytes(self) -> tuple[tuple[NDArray[np.uint8], ...], ...]:
        """Views of the arrays that a run changes, and their first contents, all of one type."""
        sides = zip(*self._contents, strict=True)
        return tuple(tuple(array.reshape(-1).view(np.uint8) for array in side) for side in sides)
