"""Time is counted in episodes, so a game that is played without any would report false times."""

from collections.abc import Callable
from typing import Any

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.simulation.run import Simulation

_PATIENCE = 10  # a model may well set its agents up in its first steps


class ClockWatch:
    def __init__(self) -> None:
        self._idle_calls = 0

    def call(self, run: Simulation, owner: object, method: str, act: Callable[[], Any]) -> Any:
        """Refuse a user's method that changes lexicons while the clock has never moved."""
        if run.episodes > 0 or run.stop_reason:
            return act()
        edits, result = run.edits, act()
        if run.episodes == 0 and run.edits > edits:
            self._idle_calls += 1
            if self._idle_calls >= _PATIENCE or run.stop_reason:
                raise LexiconError(
                    f"{type(owner).__name__}.{method} changes lexicons but plays no episode, so "
                    "the run's time stands at 0: let agents meet through LexiconAgent.talk_to, or "
                    "call the model's play."
                )
        return result
