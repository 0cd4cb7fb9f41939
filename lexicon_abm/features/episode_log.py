"""The log of who said what to whom: a row for each episode and hearer."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at
from lexicon_abm._utils.arrays import Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.features.choices import Choices
from lexicon_abm.features.part import Move, Part, Saved, Wiring
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.rule import Episode
from lexicon_abm.game.schedulers import Contacts
from lexicon_abm.game.state import EPISODES, NONE, Game

if TYPE_CHECKING:
    import pandas as pd

    from lexicon_abm.simulation.world import World

# The cells of a row. The answer is the word heard, or the reply where both speak at once.
_EPISODE, _SPEAKER, _HEARER, _TOPIC, _WORD, _ANSWER, _GUESS, _CONTEXT = range(8)
_FIRST_PAGE, _LARGEST_PAGE = 2**14, 2**23  # in cells
_BYTES_A_ROW, _BYTES_AN_OBJECT = 200, 40  # at most, while the table is made
_MEND = "lower `max_episodes`, or turn `log_episodes` off"


@dataclass(frozen=True, kw_only=True)
class LogSettings(Section):
    _title = "Meetings"

    log_episodes: bool = setting(False, bool, "Keep a log of every episode.", flag="--log")

    @staticmethod
    def _resolve(chosen: Choices) -> None:
        if chosen["log_episodes"]:
            chosen.parts.append(Log)


class _Page(NamedTuple):
    rows: Int32s
    used: Int64s  # how many are written
    after: int  # the episode from which theirs are counted
    people: Int32s  # each agent's place among all who have ever been in the run


@compilable
def _write(game: Game, contacts: Contacts, episode: Episode, page: _Page) -> None:
    row = page.rows[at(page.used[0])]
    page.used[0] += 1
    row[_EPISODE] = game.tally[EPISODES] - page.after
    row[_SPEAKER], row[_HEARER] = page.people[at(episode.speaker)], page.people[at(episode.hearer)]
    row[_TOPIC], row[_WORD], row[_GUESS] = episode.topic, episode.word, episode.guess
    row[_ANSWER] = episode.heard if episode.reply == NONE else episode.reply
    for place in range(len(episode.context)):
        row[at(_CONTEXT + place)] = episode.context[place]


def _named(numbers: Int32s, names: Sequence[Hashable], *, may_lack: bool = False) -> Any:
    import pandas as pd

    if isinstance(names, range):
        numbers = numbers.astype(np.int64)
        return pd.arrays.IntegerArray(numbers, numbers == NONE) if may_lack else numbers
    labels = pd.Series(names, dtype=object).infer_objects()
    return (
        labels.convert_dtypes().array.take(numbers, allow_fill=True)
        if may_lack
        else labels.array[numbers]
    )


def _contexts(numbers: Int32s, names: Sequence[Hashable]) -> Any:
    """A tuple of names for each row. Rows with the same context share one."""
    import pandas as pd

    places, distinct = pd.MultiIndex.from_arrays(list(numbers.T)).factorize()
    tuples = [tuple(names[obj] for obj in context) for context in distinct]
    return pd.Series(tuples, dtype=object).to_numpy()[places]


class Log(Part):
    disturbs = False

    def __init__(self, run: World, saved: Saved | None) -> None:
        self._width, self._names = _CONTEXT + run.game.context_size, list(run.network.nodes)
        self._people = np.arange(run.game.n_agents, dtype=np.int32)
        self._full: list[tuple[Int32s, Any]] = []  # rows, and what to add to their episodes
        if saved and "log" in saved.values:
            self._restore(saved)

    def _restore(self, saved: Saved) -> None:
        rows, episodes = saved.values["log"], saved.values["log_episodes"]
        if rows.shape[1] != self._width or "exchange" in saved.changes:
            raise LexiconError(
                "One log has one `context_size` and `exchange`: fork with `log_episodes` off, and "
                "fork that again for a new log."
            )
        self._names = list(saved.values["log_names"])
        self._people[:] = saved.whole("log_people", self._people.shape, len(self._names) - 1)
        self._full.append((rows, episodes - rows[:, _EPISODE]))

    def start(self, run: World, saved: Saved | None) -> None:
        self._hearers = max(part.hearers for part in run.parts)
        self._begin_page(run, _FIRST_PAGE)
        plan = run.plan
        if plan.settings.until == "max-episodes" and "max_episodes" in plan.given.as_chosen():
            self._require_room(plan.last_episode - run.episodes)

    def _require_room(self, more: int) -> None:
        n_rows = more + sum(len(rows) for rows, _ in self._full)
        each = _BYTES_A_ROW + _BYTES_AN_OBJECT * (self._width - _CONTEXT)
        require_memory(n_rows * each, f"A log of {n_rows:,} rows", _MEND)

    def _begin_page(self, run: World, n_cells: int) -> None:
        rows = np.zeros((max(n_cells // self._width, 2 * self._hearers), self._width), np.int32)
        self._page = _Page(rows, np.zeros(1, np.int64), run.episodes, self._people)

    @property
    def _written(self) -> tuple[Int32s, int]:
        return self._page.rows[: self._page.used[0]], self._page.after

    def wiring(self, run: World) -> Wiring:
        return Wiring(after=_write, data=self._page._replace(people=self._people))

    def next_pause(self, run: World) -> int:
        return run.episodes + int(len(self._page.rows) - self._page.used[0]) // self._hearers

    def before_play(self, run: World) -> None:
        if self.next_pause(run) == run.episodes:
            n_cells, written = min(4 * self._page.rows.size, _LARGEST_PAGE), self._written
            self._require_room(len(written[0]) + n_cells // self._width)
            self._full.append(written)
            self._begin_page(run, n_cells)
            run.rewire()

    def follow(self, run: World, move: Move) -> None:
        self._people = move.applied_to(self._people, len(self._names))
        if move.growth > 0:
            self._names.append(run.network.nodes[move.agent])

    def _rows(self) -> tuple[Int32s, Int64s]:
        pages = [*self._full, self._written]
        episodes = [rows[:, _EPISODE].astype(np.int64) + after for rows, after in pages]
        return np.concatenate([rows for rows, _ in pages]), np.concatenate(episodes)

    def save(self, run: World) -> dict[str, Any]:
        rows, episodes = self._rows()
        people = {"log_names": self._names, "log_people": self._people}
        return {"log": rows, "log_episodes": episodes, **people}

    def table(self, run: World) -> pd.DataFrame:
        import pandas as pd

        (rows, episodes), (objects, words) = self._rows(), run.labels
        columns = {
            "episode": episodes,
            "speaker": _named(rows[:, _SPEAKER], self._names),
            "hearer": _named(rows[:, _HEARER], self._names),
            "context": _contexts(rows[:, _CONTEXT:], objects),
            "topic": _named(rows[:, _TOPIC], objects),
            "word": _named(rows[:, _WORD], words),
        }
        if run.plan.settings.exchange == "simultaneous":
            columns["reply"] = _named(rows[:, _ANSWER], words)
        else:
            columns["heard"] = _named(rows[:, _ANSWER], words)
            columns["guess"] = _named(rows[:, _GUESS], objects, may_lack=True)
        return pd.DataFrame(columns | {"success": rows[:, _GUESS] == rows[:, _TOPIC]}, copy=False)


def episode_log(run: World) -> pd.DataFrame:
    for part in run.parts:
        if isinstance(part, Log):
            return part.table(run)
    raise LexiconError("No log has been kept: give `log_episodes`=True, to a model or a fork.")
