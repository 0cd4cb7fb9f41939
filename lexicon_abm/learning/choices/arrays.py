"""People's trials as arrays of numbers, which are all that a learner gets to see.

A *row* is a passive trial or one question. A *cell* is one object on display in one row, and a
learner's predictions are a probability for each cell.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.seeds import shuffled

if TYPE_CHECKING:
    from lexicon_abm.learning.choices.data import Trial

NONE = -1
ASKED, CHOSEN, IS_TEST, CONTINUES = range(4)  # the columns of `facts`


class Row(NamedTuple):
    """Words and objects are sorted. `asked` is a word, and `chosen` a place in `objects`."""

    words: Int64s
    objects: Int64s
    asked: int
    chosen: int
    is_test: bool
    continues: bool


class Numbered(NamedTuple):
    """One session's rows, as lists that can grow."""

    words: list[int]
    n_words: list[int]  # in each row
    objects: list[int]
    n_objects: list[int]
    facts: list[tuple[int, int, bool, bool]]
    answers: list[int]  # as places


class ChoiceArrays(NamedTuple):
    """Several sessions. Row r has `words[word_starts[r]:word_starts[r + 1]]`, and so on."""

    starts: Int64s  # each session's first row, and then the number of rows
    words: Int64s
    word_starts: Int64s
    objects: Int64s
    object_starts: Int64s
    facts: Int64s
    answers: Int64s


@cache
def _order(n_names: int, row: int) -> list[int]:
    return [int(place) for place in shuffled(n_names, row, "names")]


class Encoder:
    """Numbers words and objects as they first appear, so that no number tells of later trials.

    Those that first appear together are shuffled, since files often list the answer first.
    """

    def __init__(self) -> None:
        self._words: dict[str, int] = {}
        self._objects: dict[str, int] = {}
        self._last_shown: tuple[set[str], set[str], bool] | None = None
        self._asked: set[str | None] = set()  # in the present trial
        self.numbered = Numbered([], [], [], [], [], [])

    def _numbers(self, known: dict[str, int], names: Sequence[str]) -> list[int]:
        new = [name for name in dict.fromkeys(names) if name not in known]
        for place in _order(len(new), len(self.numbered.facts)):
            known[new[place]] = len(known)
        return sorted({known[name] for name in names})

    def add(self, trial: Trial) -> list[str]:
        """Add a row, and return its objects' names in the order of its cells."""
        own, shown = self.numbered, ({*trial.words}, {*trial.objects}, trial.is_test)
        if trial.continues and shown != self._last_shown:
            raise LexiconError(
                f"{trial} continues a trial, so it needs the words, objects and phase of the row "
                "before: list all of a trial's words in each of its rows."
            )
        if trial.continues and not trial.is_test and trial.asked in self._asked:
            raise LexiconError(f"{trial} asks for a word twice in one trial: remove a row.")
        self._last_shown = shown
        self._asked = {trial.asked, *(self._asked if trial.continues else ())}
        words = self._numbers(self._words, trial.words)
        objects = self._numbers(self._objects, trial.objects)
        names = sorted(trial.objects, key=self._objects.__getitem__)
        chosen, answer = (
            NONE if n is None else names.index(n) for n in (trial.chosen, trial.answer)
        )
        asked = NONE if trial.asked is None else self._words[trial.asked]
        own.words.extend(words)
        own.n_words.append(len(words))
        own.objects.extend(objects)
        own.n_objects.append(len(objects))
        own.facts.append((asked, chosen, trial.is_test, trial.continues))
        own.answers.append(answer)
        return names

    def choose(self, place: int) -> None:
        """Fill in the choice of the last row."""
        asked, _, *rest = self.numbered.facts[-1]
        self.numbered.facts[-1] = (asked, place, *rest)  # type: ignore[assignment]


def joined(sessions: Sequence[Numbered]) -> ChoiceArrays:
    words, n_words, objects, n_objects, facts, answers = (
        np.array([value for of_a_session in part for value in of_a_session], np.int64)
        for part in zip(*sessions, strict=True)
    )
    starts, word_starts, object_starts = (
        np.append(0, np.cumsum(sizes, dtype=np.int64))
        for sizes in ([len(session.facts) for session in sessions], n_words, n_objects)
    )
    return ChoiceArrays(starts, words, word_starts, objects, object_starts, facts, answers)


@compilable
def row_at(data: ChoiceArrays, row: int) -> Row:
    words = data.words[data.word_starts[row] : data.word_starts[row + 1]]
    objects = data.objects[data.object_starts[row] : data.object_starts[row + 1]]
    facts = data.facts[row]
    return Row(
        words, objects, facts[ASKED], facts[CHOSEN], facts[IS_TEST] > 0, facts[CONTINUES] > 0
    )


@compilable
def ends_training_trial(data: ChoiceArrays, row: int) -> bool:
    goes_on = row + 1 < len(data.facts) and data.facts[row + 1, CONTINUES] > 0
    return not (goes_on or data.facts[row, IS_TEST] > 0)


@compilable
def sizes_of(data: ChoiceArrays, session: int) -> tuple[int, int]:
    """Its numbers of words and of objects."""
    first, end = data.starts[session], data.starts[session + 1]
    words = data.words[data.word_starts[first] : data.word_starts[end]]
    objects = data.objects[data.object_starts[first] : data.object_starts[end]]
    return int(words.max()) + 1, int(objects.max()) + 1


def _ranges(starts: Int64s, ends: Int64s) -> Int64s:
    """All numbers from each start up to its end."""
    sizes = ends - starts
    return np.asarray(np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum()))


def subset(data: ChoiceArrays, firsts: Int64s, ends: Int64s) -> tuple[ChoiceArrays, Int64s]:
    """Sessions that consist of these stretches of rows, and where their cells come from."""
    rows = _ranges(firsts, ends)
    of_words, cells = (_ranges(s[firsts], s[ends]) for s in (data.word_starts, data.object_starts))
    starts, word_starts, object_starts = (
        np.append(0, sizes.cumsum())
        for sizes in (
            ends - firsts,
            np.diff(data.word_starts)[rows],
            np.diff(data.object_starts)[rows],
        )
    )
    parts = data.words[of_words], word_starts, data.objects[cells], object_starts
    return ChoiceArrays(starts, *parts, data.facts[rows], data.answers[rows]), cells


def without_repeats(data: ChoiceArrays, *, with_choices: bool) -> tuple[ChoiceArrays, Int64s]:
    """Each different session once, and for each of the original cells its place there."""
    facts = data.facts if with_choices else np.delete(data.facts, CHOSEN, axis=1)
    seen: dict[bytes, int] = {}
    alike = []
    for first, end in zip(data.starts[:-1], data.starts[1:], strict=True):
        parts = [facts[first:end]]
        for ids, starts in ((data.words, data.word_starts), (data.objects, data.object_starts)):
            parts += [np.diff(starts[first : end + 1]), ids[starts[first] : starts[end]]]
        alike.append(seen.setdefault(b"|".join(part.tobytes() for part in parts), len(seen)))
    kept = np.unique(alike, return_index=True)[1]
    distinct, _ = subset(data, data.starts[kept], data.starts[kept + 1])
    first_cells = distinct.object_starts[distinct.starts]
    return distinct, _ranges(first_cells[alike], first_cells[np.add(alike, 1)])


def renumbered(
    data: ChoiceArrays, reorder: Callable[[Int64s], Int64s]
) -> tuple[ChoiceArrays, Int64s]:
    """With what first appears together numbered in another order; and the cells' origins."""
    words, objects, facts = data.words.copy(), data.objects.copy(), data.facts.copy()
    cells = np.arange(len(objects))
    for first, end in pairwise(data.starts):
        of_words: list[int] = []
        of_objects: list[int] = []
        for number in range(first, end):
            row, own = row_at(data, number), slice(*data.object_starts[number : number + 2])
            for numbers, ids in ((of_words, row.words), (of_objects, row.objects)):
                numbers.extend(reorder(np.arange(len(numbers), ids[-1] + 1)))
            said = slice(*data.word_starts[number : number + 2])
            words[said] = np.sort(np.take(of_words, row.words))
            order = np.argsort(new := np.take(of_objects, row.objects))
            objects[own], cells[own] = new[order], cells[own][order]
            if row.asked != NONE:
                facts[number, ASKED] = of_words[row.asked]
            if row.chosen != NONE:
                facts[number, CHOSEN] = np.argsort(order)[row.chosen]
    return data._replace(words=words, objects=objects, facts=facts), cells
