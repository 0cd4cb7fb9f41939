"""One run of the game, without Mesa. The model wraps one, and batch runs use it bare."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lexicon_abm._jit.compile_errors import blame
from lexicon_abm._jit.compiling import Compiled
from lexicon_abm._jit.user_code import is_all_ours
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.game import state
from lexicon_abm.game.declared_state import named_arrays
from lexicon_abm.game.episode import has_begun, is_frozen, strongest_words_agree
from lexicon_abm.game.loop import Ending, by_speech, by_strongest_words, loop_for, special_cases_of
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.speech import new_distribution
from lexicon_abm.measures.snapshot import Snapshot
from lexicon_abm.simulation import stuck
from lexicon_abm.simulation.plan import Plan
from lexicon_abm.simulation.run_state import RunState

_BURST_SECONDS = 0.05
_FIRST_BURST, _BURST_IN_PYTHON = 2**18, 2**7  # in episodes with one object in view
_STEPS_AN_EPISODE = 10
_REHEARSALS = 1000
_NO_PLAY = -1  # as the last episode
_MAY_UNSTICK = {"learn_as_speaker", "learn_as_hearer", "talk_to", "next_pair"}
_NO_SPACE = new_distribution(0)


def _between_tests(episodes: int) -> int:
    """A function given as `until` is asked at multiples of this, which is under 1% of the run."""
    return 1 << max(episodes.bit_length() - 8, 0)


def _is_met(until: Callable[[Snapshot], bool], now: Snapshot) -> bool:
    answer: Any = until(now)
    if not isinstance(answer, bool | np.bool_):
        raise LexiconError(f"A function given as `until` returns True or False, not {answer!r}.")
    return bool(answer)


class Simulation(RunState):
    """The two ways to advance a run: by the loop, or an episode at a time."""

    _burst = 0

    def _next_pause(self) -> int:
        """The episode at which the loop must next hand over to `_between_episodes`."""
        pauses = [feature.next_pause(self) for feature in self.features]
        if callable(self.settings.until):
            gap = _between_tests(self.episodes)
            pauses.append((self.episodes // gap + 1) * gap)
        return min([*pauses, self._next_test_for_change(self.episodes + 1)])

    def _next_test_for_change(self, earliest: int) -> int:
        """The first episode count from this one on at which the run is tested for being stuck."""
        plan = self.plan
        if (
            not self.game.config.stops_when_frozen
            or self.may_be_changed
            or self.overridden & _MAY_UNSTICK
        ):
            return state.NEVER
        if not plan.cached("can be stuck", lambda: stuck.can_be_told(plan)):
            return state.NEVER
        first = stuck.first_test(plan.n_agents * plan.n_objects * plan.resolution)
        return max(first, 1 << (earliest - 1).bit_length())

    def _is_stuck(self) -> bool:
        now = self.episodes
        if now.bit_count() != 1 or now != self._next_test_for_change(now):
            return False
        return not self.tabulator.has_overrides and stuck.is_stuck(self.snapshot(), self.plan)

    def _before_play(self) -> None:
        for feature in self.features:
            feature.before_play(self)

    def _between_episodes(self) -> None:
        """What is due and cannot be compiled."""
        self.after_edit()
        for feature in self.features:
            feature.between_episodes(self)
        until, now = self.settings.until, self.episodes
        is_due = now % _between_tests(now) == 0 or now == self.plan.last_episode
        if callable(until) and now and is_due and not has_begun(self.game):
            self.ask(until)

    def ask(self, until: Callable[[Snapshot], bool]) -> None:
        self.game.counters[state.CONDITION_MET] = _is_met(until, self.snapshot())

    @property
    def stop_reason(self) -> str | None:
        """Why the run is over, or None."""
        game, tabulator = self.game, self.tabulator
        if has_begun(game) and self.episodes < self.plan.last_episode:
            return None
        if game.config.stops_at_consensus and (
            strongest_words_agree(game)
            if tabulator.speech_is_strongest_word
            else tabulator.sees_consensus(game)
        ):
            return "consensus"
        if game.counters[state.CONDITION_MET]:
            return "until"
        if is_frozen(game):
            return "frozen"
        if game.counters[state.SETTLED]:
            return "settled"
        if self._is_stuck():
            return "stuck"
        if self.episodes >= self.settings.max_episodes:
            return "max-episodes"
        return "end-of-contacts" if self.episodes >= self.plan.last_episode else None

    def _own_code(self) -> str:
        """The settings that hold functions of a user's, in words."""
        turns, scheduler = self.loop_parts.turns, self.loop_parts.scheduler
        functions = {
            f"`rule` {self.plan.name}": turns[:-1],
            "`topic`": turns[-1:],
            "`scheduler`": [scheduler],
        }
        own = (name for name, parts in functions.items() if not all(map(is_all_ours, parts)))
        return " or the ".join(own)

    def _loop(self) -> tuple[Compiled, tuple[Any, ...]]:
        """The loop, and its arguments but the last."""
        turns, contacts, *parts, data = self.loop_parts
        ending: Ending = by_strongest_words
        space = _NO_SPACE
        if self.game.config.stops_at_consensus and not self.tabulator.speech_is_strongest_word:
            ending, space = (
                by_speech(self.tabulator.production),
                new_distribution(self.game.n_words),
            )
        parts += [ending, *turns]
        game = self.game._replace(
            checked=state.static_flag(bool(self.plan.cached("own", self._own_code)))
        )
        loop = self.plan.cached((*parts, special_cases_of(game)), lambda: loop_for(game, *parts))
        return loop, (game, contacts, data, space)

    def _run(self, loop: Callable[..., None], arguments: tuple[Any, ...], last: int) -> None:
        self.invalidate_snapshots()
        try:
            loop(*arguments, last)
        except Exception as error:
            if not self._own_code():
                raise
            blame(self._own_code(), error, self._rehearse)

    def _rehearse(self) -> None:
        spare = copy.deepcopy(self)
        for _ in range(_REHEARSALS):
            spare.bring_births(spare.loop_parts.turns)
            spare.play(*spare.next_pair(), spare.loop_parts.turns)

    def compile(self) -> None:
        """Get the loop's machine code now, rather than once the run has proved long."""
        self._before_play()
        loop, arguments = self._loop()
        if loop.runs_compiled(float("inf"), *arguments, _NO_PLAY):
            self._run(loop.as_machine_code, arguments, _NO_PLAY)

    def _play_a_burst(self, last: int) -> None:
        self._before_play()
        loop, arguments = self._loop()
        # Python may have work between the births and their episode, so the loop returns there.
        now = self.episodes
        end = now if self.births_are_due else min(last, self._next_pause())
        work = self.plan.context_size * (1 + sum(feature.extra_cost for feature in self.features))
        is_sure_to_last = self.settings.until == "max-episodes"
        steps_ahead = _STEPS_AN_EPISODE * work * (last - now) if is_sure_to_last else 0
        if not loop.runs_compiled(steps_ahead, *arguments, end):
            self._run(loop.in_python, arguments, min(end, now + 1 + int(_BURST_IN_PYTHON / work)))
            return
        self._burst = self._burst or 1 + int(_FIRST_BURST / work)
        started = time.perf_counter()
        self._run(loop.as_machine_code, arguments, min(end, now + self._burst))
        if self.episodes == now + self._burst:
            pace = _BURST_SECONDS / max(time.perf_counter() - started, _BURST_SECONDS / 4)
            self._burst = min(max(1, int(self._burst * pace)), 2**23)

    def _committed_state(self) -> list[bytes]:
        if not self.plan.cached("own", self._own_code):
            return []
        return [
            array[self.roster.committed].tobytes() for array in named_arrays(self.game).values()
        ]

    def advance(self, episodes: int, watch: Callable[[int], None] | None = None) -> None:
        """Play so many episodes in the loop, or fewer if the run ends.

        The loop returns several times a second, for Ctrl-C and to call `watch`. Neither that nor
        whether it is compiled yet has any effect on the run.
        """
        last = min(self.episodes + episodes, self.plan.last_episode)
        self.record_founding_words()
        committed_state = self._committed_state()
        while self.episodes < last and not self.stop_reason:
            self._play_a_burst(last)
            self._between_episodes()
            if watch:
                watch(self.episodes)
        if self._committed_state() != committed_state:
            raise LexiconError(
                f"The `rule` {self.plan.name} has changed a committed agent's state: let an agent "
                "write only its own, in learn_as_speaker and learn_as_hearer."
            )

    def bring_births(self, turns: Turns) -> bool:
        """Those that are due, in Python, before a pair is drawn. Return whether there were any."""
        self._before_play()
        if not self.births_are_due:
            return False
        loop_parts = self.loop_parts
        with self._in_episode():
            next_birth = loop_parts.births(self.game, loop_parts.contacts, turns, loop_parts.data)
        self.game.counters[state.NEXT_BIRTH] = next_birth
        self._between_episodes()
        return True

    def next_pair(self) -> tuple[int, int]:
        """The scheduler's next speaker and hearer."""
        return self.loop_parts.scheduler(self.game, self.loop_parts.contacts)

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
            self.invalidate_snapshots()


def check_population(plan: Plan) -> None:
    """Raise now for a network or features that no run could be set up with."""
    if plan.features:
        Simulation(plan, 0)
    else:
        plan.network(0)
