"""The log of who said what to whom: a row for each episode and hearer."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexicon_abm._io.log_sizes import LogSizes
from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Move, Saved
from lexicon_abm.features.log_limits import UNLOGGED, UNREPEATABLE, Limits
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import EPISODES, LAST_HEARD_BACK, NONE, Game

if TYPE_CHECKING:
    import pandas as pd

    from lexicon_abm.simulation.run import Simulation
    from lexicon_abm.simulation.run_state import RunState

# The cells of a row. The first is 1 where an episode begins, and else 0. The answer is the word
# heard, or the reply where both speak at once. Such rows end, after the context, with the word and
# the reply as they were heard.
_BEGINS, _SPEAKER, _HEARER, _TOPIC, _WORD, _ANSWER, _GUESS, _CONTEXT = range(8)
_CELLS_A_PAGE = 2**18  # written again and again, since fresh memory is slow
_BYTES_A_ROW, _BYTES_AN_OBJECT = 200, 40  # at most, while the table is made
_MEND = "lower `max_episodes`, or turn `log_episodes` off"


@dataclass(frozen=True, kw_only=True)
class LogSettings(Section):
    _title = "Meetings"

    log_episodes: bool = setting(False, bool, "Keep a log of every episode.", flag="--log")

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["log_episodes"]:
            draft.features.append(Log)


class _Page(NamedTuple):
    rows: Int32s
    marks: Int64s  # how many rows are written, and the last one's episode
    people: Int32s  # each agent's place among all who have ever been in the run


@compilable
def _write(game: Game, contacts: Contacts, episode: Episode, page: _Page) -> None:
    row, now = page.rows[at(page.marks[0])], game.counters[EPISODES]
    row[_BEGINS], page.marks[0], page.marks[1] = now != page.marks[1], page.marks[0] + 1, now
    row[_SPEAKER], row[_HEARER] = page.people[at(episode.speaker)], page.people[at(episode.hearer)]
    row[_TOPIC], row[_WORD], row[_GUESS] = episode.topic, episode.word, episode.guess
    row[_ANSWER] = episode.heard if episode.reply == NONE else episode.reply
    for place in range(len(episode.context)):
        row[at(_CONTEXT + place)] = episode.context[place]
    if episode.reply != NONE:
        row[at(len(row) - 2)], row[at(len(row) - 1)] = episode.heard, game.counters[LAST_HEARD_BACK]


def _named(numbers: Int32s, names: Sequence[Hashable], *, may_lack: bool = False) -> Any:
    import pandas as pd

    if isinstance(names, range):
        numbers = numbers.astype(np.int64)
        return pd.arrays.IntegerArray(numbers, numbers == NONE) if may_lack else numbers
    labels = pd.Series(names, dtype=object).infer_objects()
    if may_lack:
        return labels.convert_dtypes().array.take(numbers, allow_fill=True)
    return labels.array[numbers]


def _contexts(numbers: Int32s, names: Sequence[Hashable]) -> Any:
    """A tuple of names for each row. Rows with the same context share one."""
    import pandas as pd

    places, distinct = pd.MultiIndex.from_arrays(list(numbers.T)).factorize()
    tuples = [tuple(names[obj] for obj in context) for context in distinct]
    return pd.Series(tuples, dtype=object).to_numpy()[places]


def _text_from(episodes: Int64s, first: int, text: str) -> Any:
    """A column that is empty before an episode, and has the text from then on."""
    import pandas as pd

    texts = list(dict.fromkeys(["", text]))
    return pd.Categorical.from_codes(((episodes >= first) & bool(text)).astype(np.int8), texts)


def _sizes(run: RunState) -> LogSizes:
    plan, rule = run.plan, run.plan.rules[0]
    invents = rule.makes_up_words and (rule.speak.invents or rule.speak.chances is None)
    n_words = None if invents and plan.words_never_run_out else run.game.n_words
    return LogSizes(plan.n_agents, plan.n_objects, n_words, invents)


class Log(Feature):
    disturbs = False

    def __init__(self, run: RunState, saved: Saved | None) -> None:
        self._is_simultaneous = run.plan.settings.exchange == "simultaneous"
        self._context = slice(_CONTEXT, _CONTEXT + run.game.context_size)
        self._width = self._context.stop + 2 * self._is_simultaneous
        self._names = list(run.network.nodes)
        self._people = np.arange(run.game.n_agents, dtype=np.int32)
        self._kept: list[Any] = []  # the rows of earlier pages
        self._n_kept = self._n_allowed = 0
        if saved and "log" in saved.values:
            self._restore(saved)

    def _restore(self, saved: Saved) -> None:
        rows = saved.values["log"]
        if self._is_simultaneous and "log_limits" not in saved.values:
            # Format 3 did not keep what was heard. Under noise that is lost.
            lost = np.full((len(rows), 2), NONE, rows.dtype)
            rows = np.hstack([rows, lost])
        if rows.shape[1] != self._width or "exchange" in saved.changes:
            raise LexiconError(
                "One log has one `context_size` and `exchange`: fork with `log_episodes` off, and "
                "fork that again for a new log."
            )
        self._names = list(saved.values["log_names"])
        self._people[:] = saved.whole("log_people", self._people.shape, len(self._names) - 1)
        self._kept, self._n_kept = [rows], len(rows)

    def start(self, run: RunState, saved: Saved | None) -> None:
        self._hearers = max(part.hearers for part in run.features)
        n_rows = max(_CELLS_A_PAGE // self._width, self._hearers)
        self._rows = np.zeros((n_rows, self._width), np.int32)
        self._marks = np.zeros(2, np.int64)
        self._limits = Limits(run, saved, self._names)
        plan = run.plan
        if plan.settings.until == "max-episodes" and "max_episodes" in plan.given.as_chosen():
            self._require_room(plan.last_episode - run.episodes)

    def _require_room(self, more: int) -> None:
        n_rows = self._n_kept + more
        each = _BYTES_A_ROW + _BYTES_AN_OBJECT * (self._context.stop - _CONTEXT)
        require_memory(n_rows * each, f"A log of {n_rows:,} rows", _MEND)
        self._n_allowed = n_rows

    def _written(self, run: RunState) -> Any:
        """In the smallest type, since most of a log's time goes to getting memory."""
        highest = max(len(self._names), run.game.n_objects, run.game.n_words)
        return self._rows[: self._marks[0]].astype(np.min_scalar_type(-highest))

    def hooks(self, run: RunState) -> Hooks:
        return Hooks(after=_write, data=_Page(self._rows, self._marks, self._people))

    def next_pause(self, run: RunState) -> int:
        return run.episodes + int(len(self._rows) - self._marks[0]) // self._hearers

    def before_play(self, run: RunState) -> None:
        self._limits.check(run)
        if self.next_pause(run) == run.episodes:
            if self._n_kept + 2 * len(self._rows) > self._n_allowed:
                self._require_room(2 * len(self._rows) + self._n_kept // 4)
            self._kept.append(self._written(run))
            self._n_kept += int(self._marks[0])
            self._marks[0] = 0

    def between_episodes(self, run: RunState) -> None:
        self._limits.accept_state(run)

    def allow(self, run: RunState, move: Move) -> None:
        self._limits.check(run)

    def follow(self, run: RunState, move: Move) -> None:
        self._people = move.applied_to(self._people, len(self._names))
        if move.growth == 0:
            self._limits.check_commitment(run, run.episodes + 1)
            return
        self._limits.check_change_of_size(run)
        self._limits.accept_words(run)
        if move.growth > 0:
            self._names.append(run.network.nodes[move.agent])
            self._limits.check_newcomer(run, self._names[-1])

    def welcome(self, run: RunState, agent: int, turns: Turns) -> None:
        self._limits.accept_words(run)

    def _all_rows(self, run: RunState) -> Any:
        return np.concatenate([*self._kept, self._written(run)])

    def save(self, run: RunState) -> dict[str, Any]:
        self._limits.check(run)
        return {
            "log": self._all_rows(run),
            "log_names": self._names,
            "log_people": self._people,
            "log_limits": self._limits.found,
        }

    def table(self, run: Simulation) -> pd.DataFrame:
        import pandas as pd

        rows = self._all_rows(run)
        objects, words = run.labels
        begun = rows[:, _BEGINS].cumsum(dtype=np.int64)
        episodes = begun + (run.episodes - np.count_nonzero(rows[:, _BEGINS]))
        columns = {
            "episode": episodes,
            "speaker": _named(rows[:, _SPEAKER], self._names),
            "hearer": _named(rows[:, _HEARER], self._names),
            "context": _contexts(rows[:, self._context], objects),
            "topic": _named(rows[:, _TOPIC], objects),
            "word": _named(rows[:, _WORD], words),
        }
        if self._is_simultaneous:
            columns["reply"] = _named(rows[:, _ANSWER], words)
            columns["heard"] = _named(rows[:, -2], words, may_lack=True)
            columns["heard_back"] = _named(rows[:, -1], words, may_lack=True)
        else:
            columns["heard"] = _named(rows[:, _ANSWER], words)
            columns["guess"] = _named(rows[:, _GUESS], objects, may_lack=True)
            columns["abstained"] = rows[:, _GUESS] == NONE
        columns["success"] = rows[:, _GUESS] == rows[:, _TOPIC]
        columns["sizes"] = _text_from(episodes, 1, str(_sizes(run)))
        limits = self._limits.at_the_end(run)
        for limit in (UNLOGGED, UNREPEATABLE):
            columns[limit] = _text_from(episodes, *limits.get(limit, (1, "")))
        return pd.DataFrame(columns, copy=False)


def episode_log(run: Simulation) -> pd.DataFrame:
    for part in run.features:
        if isinstance(part, Log):
            return part.table(run)
    raise LexiconError("No log has been kept: give `log_episodes`=True, to a model or a fork.")
