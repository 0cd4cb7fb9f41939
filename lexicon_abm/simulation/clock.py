"""Time is counted in episodes, so a game that is played without any would report false times."""

from collections.abc import Iterator
from contextlib import contextmanager

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.simulation.run import Simulation

_PATIENCE = 10  # a model may well set its agents up in its first steps


class ClockWatch:
    def __init__(self) -> None:
        self._idle_calls = 0

    @contextmanager
    def watching(self, run: Simulation, method: str) -> Iterator[None]:
        """Refuse a user's method that changes lexicons while the clock has never moved."""
        edits, is_exempt = run.edits, run.episodes > 0 or run.stop_reason
        yield
        if not is_exempt and run.episodes == 0 and run.edits > edits:
            self._idle_calls += 1
            if self._idle_calls >= _PATIENCE or run.stop_reason:
                raise LexiconError(
                    f"{method} changes lexicons but plays no episode, so the run's time stands at "
                    "0: let agents meet through LexiconAgent.talk_to, or call the model's play."
                )
