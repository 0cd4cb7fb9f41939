"""A population on the page, which remembers how it was stepped so that a script can repeat it."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from lexicon_abm._io.csv_writer import csv_bytes
from lexicon_abm._io.log_writer import with_text_contexts
from lexicon_abm._jit.compiling import compiling_beside
from lexicon_abm._mesa import compat
from lexicon_abm._utils.progress import watched_by
from lexicon_abm.app.charts import lock_of
from lexicon_abm.app.episode import STAGES
from lexicon_abm.app.episode_record import EpisodeRecord, play_slowly
from lexicon_abm.app.fields import Value
from lexicon_abm.app.population_charts import history_of
from lexicon_abm.app.status import describe
from lexicon_abm.model import LexiconModel

_WORTH_WAITING_SECONDS = 2  # in Python, for one call
_LONGEST_STEP_SECONDS = 0.05
_SAFE_EPISODES = 2000  # a tenth of a second in Python, while the loop is compiled
_MARKS_APART = 0.15


class PopulationRun:
    """Steps grow with the episodes played, since a lexicon changes ever more slowly.

    Attributes:
        summary: Of an uploaded file.
        steps: The episodes asked of each step so far.
        last_episode: The last step, if it was a single episode played slowly.
        stage: How far that has been told.
        state_before: The status line from before that episode.
    """

    @compiling_beside(_WORTH_WAITING_SECONDS)
    def __init__(
        self,
        model_class: type[LexiconModel],
        arguments: Mapping[str, Any],
        value: Value,
        notes: Sequence[str] = (),
        summary: str = "",
    ) -> None:
        self.model = model = model_class(**arguments)
        self.arguments, self.value, self.summary = arguments, value, summary
        self.steps: list[int] = []
        self.last_episode: EpisodeRecord | None = None
        self.stage, self._quickest = 0, math.inf
        self.state_before = ""
        self._history = history_of(model)
        self._history.arguments = {n: v for n, v in arguments.items() if n in value}
        plan = model.plan
        absent = filter(None, [model.simulation.tabulator.absent_measures])
        self.notes = [*notes, *(f"{unused.why}." for unused in plan.unused.values()), *absent]
        self._start = max(4, min(12 * plan.n_agents * plan.n_objects, plan.last_episode / 30))
        self._set_next_mark()
        work = 1 + sum(feature.extra_cost for feature in model.simulation.features)
        if any(rule.state for rule in plan.rules):  # which may go over all objects or words
            work *= 1 + plan.n_objects / 10
        self._affordable = self._safe = _SAFE_EPISODES / work

    @property
    def has_own_step(self) -> bool:
        return type(self.model).step is not LexiconModel.step

    @property
    def least_growth(self) -> float:
        """That of one episode. Play waits for it, so that a short run can be watched too."""
        return 1 / max(self.model.episodes, self._start)

    @compiling_beside(_WORTH_WAITING_SECONDS)
    def step(self, growth: float) -> None:
        if not (model := self.model).running:
            return
        wanted = growth * max(model.episodes, self._start)
        episodes = round(min(wanted, self._affordable)) or 1
        started = time.perf_counter()
        with lock_of(model), watched_by(None):  # half a step could not be repeated
            goal = model.episodes + episodes
            while model.running and model.episodes < goal:
                model.episodes_per_step = min(goal, self._history.next_mark) - model.episodes
                model.step()
                self._record(model.episodes_per_step, None)
                if self.has_own_step:  # which may play any number of episodes
                    break
        # Collecting data takes its own time, which the quickest step shows.
        self._quickest = min(self._quickest, spent := time.perf_counter() - started)
        allowed = max(_LONGEST_STEP_SECONDS, 1.5 * self._quickest)
        self._affordable = max(self._safe, episodes * allowed / spent)

    def next_stage(self) -> None:
        if self.last_episode and self.stage < len(STAGES) - 1:
            self.stage += 1
        else:
            self.step_slowly()

    def step_slowly(self, stage: int = 0) -> None:
        if not self.model.running:
            return
        with lock_of(self.model), watched_by(None):
            self.state_before = describe(self.model)[0]
            record, self.stage = play_slowly(self.model), stage
            self.model.collect()
            self._record(1, record)

    def _record(self, episodes: int, record: EpisodeRecord | None) -> None:
        self.steps.append(episodes)
        self.last_episode = record
        if self.model.episodes >= self._history.next_mark:
            history_of(self.model)
            self._set_next_mark()

    def _set_next_mark(self) -> None:
        """A run is looked at after the same episodes at any speed, and maybe between them."""
        played = self.model.episodes
        self._history.next_mark = played + math.ceil(_MARKS_APART * max(played, self._start))

    def data(self) -> str:
        return csv_bytes(self.model.datacollector.get_model_vars_dataframe()).decode()

    def log(self) -> str:
        return csv_bytes(with_text_contexts(self.model.episode_log)).decode()

    def close(self) -> None:
        compat.release(self.model)
