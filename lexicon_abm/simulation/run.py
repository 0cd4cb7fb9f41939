"""Playing one run, without Mesa. The model wraps a `Simulation`, and batches use it directly."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game import state
from lexicon_abm.game.declared_state import named_arrays
from lexicon_abm.game.episode import births_await_episode, is_frozen, strongest_words_agree
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.situation import clear_situation
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.simulation import stuck
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.run_state import RunState

# A *chunk* is the episodes of one call of the loop. Between chunks, Python can answer Ctrl-C.
_CHUNK_SECONDS = 0.05
_FIRST_CHUNK, _CHUNK_IN_PYTHON = 2**18, 2**7  # in episodes with one object in view
_STEPS_AN_EPISODE = 10
_EPISODES_TO_FIND_AN_ERROR = 1000
_NO_PLAY = -1  # as the last episode
_MAY_UNSTICK = {"learn_as_speaker", "learn_as_hearer", "talk_to", "next_pair"}


def _until_interval(episodes: int) -> int:
    """A function given as `until` is called at multiples of this, which is under 1% of the run."""
    return 1 << max(episodes.bit_length() - 8, 0)


class Simulation(RunState):
    """A run that can be advanced in two ways: by the loop, or an episode at a time."""

    _chunk = 0

    # Endings

    @property
    def stop_reason(self) -> str | None:
        """Why the run is over, or None."""
        game, episodes = self.game, self.episodes
        if births_await_episode(game) and episodes < self.plan.last_episode:
            return None
        if game.config.stops_at_consensus and self._has_consensus():
            return "consensus"
        if game.counters[state.CONDITION_MET]:
            return "until"
        if is_frozen(game):
            return "frozen"
        if game.counters[state.SETTLED]:
            return "settled"
        if episodes.bit_count() == 1 and self._is_stuck():
            return "stuck"
        if episodes < self.plan.last_episode:
            return None
        return "max-episodes" if episodes >= self.settings.max_episodes else "end-of-contacts"

    def _has_consensus(self) -> bool:
        if self.tabulator.speech_is_strongest_word:
            return strongest_words_agree(self.game)
        return self.tabulator.sees_consensus(self.game)

    def next_stuck_test(self, earliest: int) -> int:
        """The first episode count from this one on at which the run is tested: a power of two."""
        can_unstick = self.may_be_changed or self.overridden & _MAY_UNSTICK
        if can_unstick or not self.game.config.stops_when_frozen:
            return state.NEVER
        first = self.plan.cached("first stuck test", lambda: stuck.first_test_of(self.plan))
        return max(first, 1 << (earliest - 1).bit_length())

    def _is_stuck(self) -> bool:
        if self.episodes != self.next_stuck_test(self.episodes) or self.tabulator.has_overrides:
            return False
        return stuck.is_stuck(self.snapshot(), self.plan)

    def test_until(self, until: Callable[[Snapshot], bool]) -> None:
        """Call the user's function, and end the run if it says so."""
        answer: Any = until(self.snapshot())
        if not isinstance(answer, bool | np.bool_):
            raise LexiconError(
                f"A function given as `until` returns True or False, not {answer!r}."
            )
        self.game.counters[state.CONDITION_MET] = answer

    # What Python does around episodes

    def _before_play(self) -> None:
        for feature in self.features:
            feature.before_play(self)

    def _next_pause(self, now: int) -> int:
        """The episode at which the loop must next return, for `_between_episodes`."""
        pause = self.next_stuck_test(now + 1)
        for feature in self.features:
            pause = min(pause, feature.next_pause(self))
        if callable(self.settings.until):
            interval = _until_interval(now)
            pause = min(pause, (now // interval + 1) * interval)
        return pause

    def _between_episodes(self) -> None:
        """What is due and cannot be compiled."""
        self.after_edit()
        for feature in self.features:
            feature.between_episodes(self)
        if callable(until := self.settings.until):
            now = self.episodes
            is_due = now % _until_interval(now) == 0 or now == self.plan.last_episode
            if now and is_due and not births_await_episode(self.game):
                self.test_until(until)

    # By the loop

    def advance(self, episodes: int, watch: Callable[[int], None] | None = None) -> None:
        """Play so many episodes in the loop, or fewer if the run ends.

        The loop returns several times a second, for Ctrl-C and to call `watch`. Neither that nor
        whether it is compiled yet has any effect on the run.
        """
        last = min(self.episodes + episodes, self.plan.last_episode)
        self.record_founding_words()
        committed_state = self._committed_state()
        while self.episodes < last and not self.stop_reason:
            self._play_a_chunk(last)
            self._between_episodes()
            if watch:
                watch(self.episodes)
        if committed_state and self._committed_state() != committed_state:
            raise LexiconError(
                f"The `rule` {self.plan.name} has changed a committed agent's state: let an agent "
                "write only its own, in learn_as_speaker and learn_as_hearer."
            )

    def compile(self) -> None:
        """Get the loop's machine code now, rather than once the run has proved long."""
        self._before_play()
        function, arguments = self.loop.function, self.loop.arguments
        if function.runs_compiled(float("inf"), *arguments, _NO_PLAY):
            self._call_loop(function.as_machine_code, _NO_PLAY)

    def _committed_state(self) -> list[bytes]:
        """What a user's rule must not change. Our own are tested for that."""
        if not (self.game.config.anyone_stops_learning and self.settings.engine):
            return []
        committed = self.roster.committed
        return [array[committed].tobytes() for array in named_arrays(self.game).values()]

    def _play_a_chunk(self, last: int) -> None:
        self._before_play()
        function, arguments = self.loop.function, self.loop.arguments
        now = self.episodes
        # Python may have work between the births and their episode, so the loop returns there.
        end = now if self.births_are_due else min(last, self._next_pause(now))
        cost = self.plan.context_size * (1 + sum([one.extra_cost for one in self.features]))
        is_sure_to_last = self.settings.until == "max-episodes"
        steps_ahead = _STEPS_AN_EPISODE * cost * (last - now) if is_sure_to_last else 0
        if not function.runs_compiled(steps_ahead, *arguments, end):
            self._call_loop(function.in_python, min(end, now + 1 + int(_CHUNK_IN_PYTHON / cost)))
            return
        self._chunk = self._chunk or 1 + int(_FIRST_CHUNK / cost)
        started = time.perf_counter()
        self._call_loop(function.as_machine_code, min(end, now + self._chunk))
        if self.episodes == now + self._chunk:
            growth = _CHUNK_SECONDS / max(time.perf_counter() - started, _CHUNK_SECONDS / 4)
            self._chunk = min(max(1, int(self._chunk * growth)), 2**23)

    def _call_loop(self, function: Callable[..., None], last: int) -> None:
        self.invalidate_snapshots()
        try:
            function(*self.loop.arguments, last)
        except Exception as error:
            clear_situation(self.game)
            if not self.loop.users_code:
                raise
            blame(self.loop.users_code, error, self._play_a_copy_in_python)

    def _play_a_copy_in_python(self) -> None:
        """Python says more plainly than the compiler what is wrong with a user's code."""
        spare = copy.deepcopy(self)
        for _ in range(_EPISODES_TO_FIND_AN_ERROR):
            spare.run_due_births(spare.loop_parts.turns)
            spare.play(*spare.next_pair(), spare.loop_parts.turns)

    # An episode at a time, with `turns` that may be agents' own methods

    def run_due_births(self, turns: Turns) -> bool:
        """Carry out the births that are due, before a pair is drawn. Return whether any were."""
        self._before_play()
        if not self.births_are_due:
            return False
        parts = self.loop_parts
        with self._in_episode():
            next_birth = parts.births(self.game, parts.contacts, turns, parts.data)
        self.game.counters[state.NEXT_BIRTH] = next_birth
        self._between_episodes()
        return True

    def next_pair(self) -> tuple[int, int]:
        """The scheduler's next speaker and hearer."""
        return self.loop_parts.scheduler(self.game, self.contacts)

    def play(self, speaker: int, hearer: int, turns: Turns) -> Episode:
        """Play one episode in Python, by the same functions that make up the loop."""
        self.record_founding_words()
        self._before_play()
        _, contacts, _, _, meet, after, event, data = self.loop_parts
        with self._in_episode():
            episode = meet(self.game, contacts, turns, after, data, speaker, hearer)
            if self.episodes >= self.game.counters[state.NEXT_EVENT]:
                self.game.counters[state.NEXT_EVENT] = event(self.game, contacts, turns, data)
        self._between_episodes()
        return episode

    def teach_added_agent(self, agent: int, turns: Turns) -> None:
        """Give an agent who has been added what any newborn gets."""
        with self._in_episode():
            for feature in self.features:
                feature.teach_added_agent(self, agent, turns)
        self.after_edit()

    @contextmanager
    def _in_episode(self) -> Iterator[None]:
        self.is_in_episode = True
        self.invalidate_snapshots()
        try:
            yield
        finally:
            self.is_in_episode = False
            clear_situation(self.game)
            self.invalidate_snapshots()


def check_population(plan: Plan) -> None:
    """Raise now for a network or features that no run could be set up with."""
    if plan.features:
        Simulation(plan, 0)
    else:
        plan.network(0)
