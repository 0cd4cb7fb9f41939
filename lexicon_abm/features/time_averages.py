"""Each measure's mean over the episodes after a burn-in, by stratified sampling.

Those episodes are cut into equal intervals, and the population is measured after one random
episode in each. Evenly spaced moments could fall in step with births; these are unbiased for any
cycle. They are drawn apart from the game's stream, so the run is the same without them.
"""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Saved
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.state import NEVER, guesses_and_successes
from lexicon_abm.measures.selection import as_number, mean_column

INTERVALS = 500


@dataclass(frozen=True, kw_only=True)
class AverageSettings(Section):
    _title = "The end of a run"

    burn_in: int | None = setting(
        None,
        int,
        "Burn-in",
        "Also record each measure's mean over the run after so many episodes, as mean_NAME.",
        high=10**15,
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["burn_in"] is None:
            return
        draft.default(until="max-episodes")
        if draft["until"] != "max-episodes":
            raise LexiconError(
                "`burn_in` needs runs of one length, or the means would depend on when each ends: "
                "leave `until` out."
            )
        draft.turn_on(TimeAverages, "burn_in")


def _moments(run: Run, start: int) -> list[tuple[int, int]]:
    """(episode at which to measure, the interval's length) from `start` on, in reverse order."""
    length = max(0, run.plan.last_episode - start)
    n_intervals = min(INTERVALS, length)
    bounds = start + np.arange(n_intervals + 1) * length // max(1, n_intervals)
    rng = np.random.default_rng(derive_seed(run.seed, "moments", start))
    episodes = 1 + rng.integers(bounds[:-1], bounds[1:])
    return list(zip(episodes.tolist(), np.diff(bounds).tolist(), strict=True))[::-1]


def _check_burn_in_fits_run(run: Run, burn_in: int, now: int) -> None:
    plan = run.plan
    is_cut_short = plan.last_episode < run.settings.max_episodes
    if not (is_cut_short or plan.is_given("max_episodes")):
        raise LexiconError("`burn_in` needs the length of the run: give `max_episodes`.")
    if burn_in >= plan.last_episode:
        raise LexiconError(
            f"A `burn_in` of {burn_in:,} leaves none of the run's {plan.last_episode:,} episodes: "
            "lower it, or raise `max_episodes`."
        )
    if burn_in < now:
        raise LexiconError(
            f"The fork begins at episode {now:,}, and has no mean of those before for this "
            "`burn_in` and `max_episodes`: raise `burn_in` to that."
        )


@dataclass
class _Progress:
    burn_in: int
    moments: list[tuple[int, int]]  # those to come
    weight: int = 0  # the length of the intervals that have been measured
    sums: dict[str, float] = field(default_factory=dict)  # of value x length
    first_score: tuple[int, int] = (0, 0)  # guesses and successes, at the burn-in
    last_score: tuple[int, int] = (0, 0)


class TimeAverages(Feature):
    name = "time_averages"
    allows_freezing = allows_settling = True

    def __init__(self, run: Run, saved: Saved | None) -> None:
        burn_in, now = run.settings.burn_in or 0, saved.episodes if saved else 0
        earlier = saved.of(self).get("progress") if saved else None
        if not (earlier and earlier["burn_in"] == burn_in):
            _check_burn_in_fits_run(run, burn_in, now)
            self._progress = _Progress(burn_in, _moments(run, burn_in))
            return
        self._progress = _Progress(**copy.deepcopy(earlier))
        if saved and saved.parent and saved.parent.plan.last_episode != run.plan.last_episode:
            self._move_the_end(run, saved.parent.plan.last_episode, now)

    def _move_the_end(self, run: Run, old_end: int, now: int) -> None:
        """A fork has changed the end. If it is later and averaging has begun, append intervals.

        Otherwise draw all anew, which needs now <= burn_in.
        """
        progress = self._progress
        if run.plan.last_episode > old_end and now > progress.burn_in:
            progress.moments = _moments(run, max(old_end, now)) + progress.moments
        else:
            _check_burn_in_fits_run(run, progress.burn_in, now)
            progress.moments = _moments(run, progress.burn_in)

    def start(self, run: Run, saved: Saved | None) -> None:
        self.between_episodes(run)

    def next_pause(self, run: Run) -> int:
        progress = self._progress
        if run.episodes < progress.burn_in:
            return progress.burn_in
        return progress.moments[-1][0] if progress.moments else NEVER

    def between_episodes(self, run: Run) -> None:
        progress = self._progress
        if run.episodes == progress.burn_in:
            progress.first_score = guesses_and_successes(run.game)
        if progress.burn_in <= run.episodes <= run.plan.last_episode:
            progress.last_score = guesses_and_successes(run.game)
        if progress.moments and progress.moments[-1][0] <= run.episodes:
            (_, length), now = progress.moments.pop(), run.snapshot()
            missed = math.nan if progress.weight else 0.0  # a measure that was added late gets NaN
            progress.sums = {
                name: progress.sums.get(name, missed) + length * as_number(name, measure, now)
                for name, measure in run.measures.items()
            }
            progress.weight += length

    def means(self, run: Run) -> dict[str, float]:
        """Σ length · value / Σ length so far. `success_rate` is counted since the burn-in."""
        if taken := run.measures.keys() & map(mean_column, run.measures):
            raise LexiconError(
                f"One of `measures` is called {min(taken)}, as a mean is: rename it."
            )
        progress = self._progress
        weight = progress.weight or math.nan
        means = {name: progress.sums.get(name, math.nan) / weight for name in run.measures}
        guesses, successes = np.subtract(progress.last_score, progress.first_score).tolist()
        return means | {"success_rate": successes / guesses if guesses else math.nan}

    def save(self, run: Run) -> dict[str, Any]:
        return {"progress": vars(self._progress)}


def time_averages(run: Run) -> dict[str, float]:
    """By measure. There are none without `burn_in`."""
    return next((one.means(run) for one in run.features if isinstance(one, TimeAverages)), {})
