"""The log of who said what to whom: a row for each episode and hearer."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._io.log_sizes import LogSizes
from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import AgentChange, Feature, Hooks, Saved
from lexicon_abm.features.log_limits import UNLOGGED, UNREPEATABLE, Limits, tables_in_use
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.declared_state import State
from lexicon_abm.game.rule import Episode, Turns
from lexicon_abm.game.saving import checked
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import EPISODES, LAST_HEARD_BACK, NONE, Game

if TYPE_CHECKING:
    import pandas as pd


# The cells of a row. The first is 1 where an episode begins, and else 0. The answer is the word
# heard, or the reply where both speak at once. Such rows end, after the context, with the word and
# the reply as they were heard.
_BEGINS, _SPEAKER, _HEARER, _TOPIC, _WORD, _ANSWER, _GUESS, _CONTEXT = range(8)
_N_ROWS, _LAST_EPISODE = range(2)  # the cells of the buffer's cursor
_BUFFER_CELLS = 2**18  # written again and again, since fresh memory is slow
_BYTES_A_ROW, _BYTES_AN_OBJECT = 200, 40  # at most, while the table is made
_MEND = "lower `max_episodes`, or turn `log_episodes` off"


@dataclass(frozen=True, kw_only=True)
class LogSettings(Section):
    _title = "Meetings"

    log_episodes: bool = setting(
        False, bool, "Log episodes", "Keep a log of every episode.", flag="--log"
    )

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["log_episodes"]:
            draft.turn_on(Log, "log_episodes")


@compilable
def _write(game: Game, contacts: Contacts, episode: Episode, own: Any) -> None:
    """Add a row to the buffer."""
    row, now = own.buffer[at(own.cursor[_N_ROWS])], game.counters[EPISODES]
    row[_BEGINS] = now != own.cursor[_LAST_EPISODE]
    own.cursor[_N_ROWS] += 1
    own.cursor[_LAST_EPISODE] = now
    row[_SPEAKER], row[_HEARER] = own.person[at(episode.speaker)], own.person[at(episode.hearer)]
    row[_TOPIC], row[_WORD], row[_GUESS] = episode.topic, episode.word, episode.guess
    row[_ANSWER] = episode.heard if episode.reply == NONE else episode.reply
    for place in range(game.context_size):
        row[at(_CONTEXT + place)] = episode.context[place] if place < len(episode.context) else NONE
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
    tuples = [tuple(names[obj] for obj in context if obj != NONE) for context in distinct]
    return pd.Series(tuples, dtype=object).to_numpy()[places]


def _text_from(episodes: Int64s, first: int, text: str) -> Any:
    """A column that is empty before an episode, and has the text from then on."""
    import pandas as pd

    texts = list(dict.fromkeys(["", text]))
    return pd.Categorical.from_codes(((episodes >= first) & bool(text)).astype(np.int8), texts)


def _sizes(run: Run) -> LogSizes:
    plan, rule = run.plan, run.plan.rules[0]
    invents = rule.makes_up_words and (rule.speak.invents or rule.speak.chances is None)
    n_words = None if invents and plan.words_never_run_out else run.game.n_words
    return LogSizes(run.settings.n_agents, run.game.n_objects, n_words, invents)


class Log(Feature):
    """The loop writes into a buffer of fixed size, which Python empties whenever it is full."""

    name = "log"
    node_state = {"person": State(kind=int)}  # the agent's place in `_names`
    allows_freezing = allows_settling = True

    def __init__(self, run: Run, saved: Saved | None) -> None:
        self._is_simultaneous = run.settings.exchange == "simultaneous"
        self._context = slice(_CONTEXT, _CONTEXT + run.game.context_size)
        self._width = self._context.stop + 2 * self._is_simultaneous
        self._names = list(run.network.nodes)  # of all who have ever been in the run
        self._earlier: list[Any] = []  # the rows that have left the buffer
        self._n_earlier = self._n_allowed = 0
        self._tables = tables_in_use(run)  # of the first episodes, which alone can be fitted
        if saved and saved.episodes:
            self._tables = saved.of(self).get("tables", self._tables)
        if saved and saved.of(self):
            self._restore(run, saved)
        else:
            run.state_of(self).person[:] = np.arange(run.game.n_agents)

    def _restore(self, run: Run, saved: Saved) -> None:
        own = saved.of(self)
        rows = own["rows"]
        if self._is_simultaneous and "limits" not in own:
            # Format 3 did not keep what was heard. Under noise that is lost.
            lost = np.full((len(rows), 2), NONE, rows.dtype)
            rows = np.hstack([rows, lost])
        if rows.shape[1] != self._width or "exchange" in saved.changes:
            raise LexiconError(
                "One log has one `context_size` and `exchange`: fork with `log_episodes` off, and "
                "fork that again for a new log."
            )
        self._names = list(own["names"])
        checked(own, "state.person", (run.game.n_agents,), len(self._names) - 1)
        self._earlier, self._n_earlier = [rows], len(rows)

    def start(self, run: Run, saved: Saved | None) -> None:
        self._hearers = max(feature.most_hearers for feature in run.features)
        n_rows = max(_BUFFER_CELLS // self._width, self._hearers)
        self._buffer = np.zeros((n_rows, self._width), np.int32)
        self._cursor = np.zeros(2, np.int64)
        self._limits = Limits(run, self._names)
        self._limits.check_start(run, saved, saved.of(self) if saved else {})
        if run.settings.until == "max-episodes" and run.plan.is_given("max_episodes"):
            self._require_memory(run.plan.last_episode - run.episodes)

    def _require_memory(self, more_rows: int) -> None:
        n_rows = self._n_earlier + more_rows
        each = _BYTES_A_ROW + _BYTES_AN_OBJECT * (self._context.stop - _CONTEXT)
        require_memory(n_rows * each, f"A log of {n_rows:,} rows", _MEND)
        self._n_allowed = n_rows

    def _buffered(self, run: Run) -> Any:
        """In the smallest type, since most of a log's time goes to getting memory."""
        highest = max(len(self._names), run.game.n_objects, run.game.n_words)
        return self._buffer[: self._cursor[_N_ROWS]].astype(np.min_scalar_type(-highest))

    def hooks(self, run: Run) -> Hooks:
        return Hooks(after=_write, data={"buffer": self._buffer, "cursor": self._cursor})

    def next_pause(self, run: Run) -> int:
        return run.episodes + int(len(self._buffer) - self._cursor[_N_ROWS]) // self._hearers

    def before_play(self, run: Run) -> None:
        self._limits.check(run)
        if self.next_pause(run) == run.episodes:
            if self._n_earlier + 2 * len(self._buffer) > self._n_allowed:
                self._require_memory(2 * len(self._buffer) + self._n_earlier // 4)
            self._earlier.append(self._buffered(run))
            self._n_earlier += int(self._cursor[_N_ROWS])
            self._cursor[_N_ROWS] = 0

    def between_episodes(self, run: Run) -> None:
        self._limits.accept_state(run)

    def before_agent_change(self, run: Run, change: AgentChange) -> None:
        self._limits.check(run)

    def after_agent_change(self, run: Run, change: AgentChange) -> None:
        if change.growth == 0:
            self._limits.check_commitment(run, run.episodes + 1)
            return
        self._limits.check_change_of_size(run)
        self._limits.accept_words(run)
        if change.growth > 0:
            run.state_of(self).person[change.agent] = len(self._names)
            self._names.append(run.network.nodes[change.agent])
            self._limits.check_newcomer(run, self._names[-1])

    def teach_added_agent(self, run: Run, agent: int, turns: Turns) -> None:
        self._limits.accept_words(run)

    def _all_rows(self, run: Run) -> Any:
        return np.concatenate([*self._earlier, self._buffered(run)])

    def save(self, run: Run) -> dict[str, Any]:
        self._limits.check(run)
        rows, limits = self._all_rows(run), self._limits.found
        return {"rows": rows, "names": self._names, "limits": limits, "tables": self._tables}

    def table(self, run: Run, stop_reason: str | None) -> pd.DataFrame:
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
        limits = self._limits.at_the_end(stop_reason)
        for limit in (UNLOGGED, UNREPEATABLE):
            columns[limit] = _text_from(episodes, *limits.get(limit, (1, "")))
        if self._tables:
            columns["tables"] = _text_from(episodes, 1, " ".join(self._tables))
        return pd.DataFrame(columns, copy=False)


def episode_log(run: Run, stop_reason: str | None) -> pd.DataFrame:
    for feature in run.features:
        if isinstance(feature, Log):
            return feature.table(run, stop_reason)
    raise LexiconError("No log has been kept: give `log_episodes`=True, to a model or a fork.")
