"""A learner's probability of each object in each question, given the session's earlier rows.

A learner is trained on a trial once it has been asked all of that trial's questions.
"""

import copy
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.choices import compiled
from lexicon_abm.learning.choices.arrays import (
    ASKED,
    NONE,
    ChoiceArrays,
    Row,
    ends_training_trial,
    renumbered,
    row_at,
    sizes_of,
    subset,
    without_repeats,
)
from lexicon_abm.learning.choices.choice_rule import ChoiceRule, Model
from lexicon_abm.learning.choices.data import Choices, Session, Trial
from lexicon_abm.learning.corpora.corpus import Corpus, Tokens
from lexicon_abm.learning.incremental import goes_trial_by_trial
from lexicon_abm.learning.learner import (
    Learner,
    check_is_random_as_declared,
    checked_choice,
    checked_scores,
)

_SESSIONS_TESTED = 5
_PROBES, _STANDARD_ERRORS = 8, 6  # so that chance refuses about one sound learner in 10,000


class Choice(NamedTuple):
    """What a learner's `observe` is told, once the choice has been scored.

    Attributes:
        word: The word that was asked.
        objects: The objects on display.
        chosen: The one that the person chose.
        is_test: Whether it was a test trial, for which `update` is not called.
    """

    word: int
    objects: Int64s
    chosen: int
    is_test: bool


def _tokens(lists: list[Int64s], size: int) -> Tokens:
    ids = np.concatenate([np.zeros(0, np.int64), *lists])
    return Tokens([f"#{n}" for n in range(size)], ids, np.cumsum([0, *map(len, lists)]))


def _training(rows: list[Row], sizes: tuple[int, int]) -> Corpus:
    trials = [row for row in rows if not (row.is_test or row.continues)]
    words, objects = [row.words for row in trials], [row.objects for row in trials]
    return Corpus(_tokens(words, sizes[0]), _tokens(objects, sizes[1]))


def _trained_only(rows: list[Row]) -> tuple[Corpus, Any]:
    """A corpus with no other words and objects than these rows', and where its pairs belong."""
    tokens, used = [], []
    for lists in ([row.words for row in rows], [row.objects for row in rows]):
        used.append(np.unique(np.concatenate(lists)))
        tokens.append(_tokens([used[-1].searchsorted(ids) for ids in lists], len(used[-1])))
    return Corpus(*tokens), np.ix_(*used)


class _Sessions:
    """Some sessions, and what every learner needs of them."""

    def __init__(self, data: ChoiceArrays) -> None:
        self.data = data

    @cached_property
    def corpora(self) -> list[Corpus]:
        return [_training(self.rows(n), sizes_of(self.data, n)) for n in range(len(self))]

    @cached_property
    def questions(self) -> list[Int64s]:
        """Question x cell, for each number of objects on display."""
        firsts, sizes = self.data.object_starts[:-1], np.diff(self.data.object_starts)
        is_asked = self.data.facts[:, ASKED] != NONE
        return [firsts[is_asked & (sizes == n), None] + np.arange(n) for n in {*sizes[is_asked]}]

    def __len__(self) -> int:
        return len(self.data.starts) - 1

    def rows(self, session: int) -> list[Row]:
        return [row_at(self.data, row) for row in range(*self.data.starts[session : session + 2])]

    def with_cells(self, session: int) -> Iterator[tuple[Row, slice, bool]]:
        """Each row, its cells, and whether to train on it afterwards."""
        first = self.data.starts[session]
        for number, row in enumerate(self.rows(session), first):
            cells = slice(*self.data.object_starts[number : number + 2])
            yield row, cells, ends_training_trial(self.data, number)


def _updated(memory: Any, new: Any) -> Any:
    return memory if new is None else new


def _trained(learner: Any, memory: Any, row: Row, rng: Any) -> Any:
    return _updated(memory, learner.update(memory, row.words.copy(), row.objects.copy(), rng))


def _recalled(learner: Any, memory: Any, corpus: Corpus, row: Row) -> Floats:
    scores = checked_scores(learner.recall(memory), corpus, f"{type(learner).__name__}.recall")
    return np.asarray(scores[row.asked, row.objects])


def _score_by_trial(learner: Any, sessions: _Sessions, n: int, rng: Any, scores: Floats) -> None:
    memory = learner.start(corpus := sessions.corpora[n], rng)
    if kernel := compiled.shortcut_of(learner, "score_kernel"):
        compiled.scoring_loop(type(learner).kernel, kernel)(memory, sessions.data, n, scores)
        return
    for row, cells, trains in sessions.with_cells(n):
        if row.asked != NONE:
            scores[cells] = _recalled(learner, memory, corpus, row)
        if trains:
            memory = _trained(learner, memory, row, rng)


def _scores_after(learner: Any, rows: list[Row], sizes: tuple[int, int], rng: Any) -> Floats:
    """A trial learner's `start` says what an untrained pair scores. Otherwise it is at most 0."""
    source = f"{type(learner).__name__}.score"
    if not rows:
        return np.zeros(sizes)
    if goes_trial_by_trial(learner):
        corpus = _training([row._replace(continues=False) for row in rows], sizes)
        return checked_scores(learner.score(corpus, rng), corpus, source)
    corpus, pairs = _trained_only(rows)
    own = checked_scores(learner.score(corpus, rng), corpus, source)
    scores = np.full(sizes, min(own.min(), 0.0))
    scores[pairs] = own
    return scores


def _score_afresh(learner: Any, sessions: _Sessions, n: int, rng: Any, scores: Floats) -> None:
    """For each question, from a corpus of only the training, words and objects so far."""
    rows: list[Row] = []
    learned, sizes = np.zeros((0, 0)), (0, 0)
    for row, cells, trains in sessions.with_cells(n):
        sizes = max(sizes[0], row.words[-1] + 1), max(sizes[1], row.objects[-1] + 1)
        if row.asked != NONE:
            if learned.shape != sizes:
                learned = _scores_after(learner, rows, sizes, rng)
            scores[cells] = learned[row.asked, row.objects]
        if trains:
            rows.append(row)
            learned = np.zeros((0, 0))


def _resampled(memories: list[Any], weights: Floats, rng: Any) -> tuple[list[Any], Floats]:
    """Systematic resampling, once under half of the particles count."""
    n = len(weights)
    if (weights @ weights) * n <= 2:
        return memories, weights
    drawn = np.minimum(weights.cumsum().searchsorted((rng.random() + np.arange(n)) / n), n - 1)
    return [copy.deepcopy(memories[place]) for place in drawn], np.full(n, 1 / n)


def _follow_in_python(
    rule: ChoiceRule, learner: Any, sessions: _Sessions, n: int, rng: Any, chances: Floats
) -> None:
    """A particle filter, with one particle for a learner that is not random."""
    corpus = sessions.corpora[n]
    memories = [learner.start(corpus, rng) for _ in range(_n_runs(learner))]
    weights = np.full(len(memories), 1 / len(memories))
    for row, cells, trains in sessions.with_cells(n):
        if row.asked != NONE:
            scores = np.array([_recalled(learner, one, corpus, row) for one in memories])
            each = rule.applied_to(checked_choice(learner, scores))
            chances[cells] = weights @ each
        if row.chosen != NONE:
            if likelihood := weights @ each[:, row.chosen]:
                weights = weights * each[:, row.chosen] / likelihood
            memories, weights = _resampled(memories, weights, rng)
        if row.chosen != NONE and is_told(learner):
            told = Choice(row.asked, row.objects.copy(), row.objects[row.chosen], bool(row.is_test))
            memories = [_updated(one, learner.observe(one, told, rng)) for one in memories]
        if trains:
            memories = [_trained(learner, one, row, rng) for one in memories]


def _n_runs(learner: Learner) -> int:
    return checked_number("participants", learner.participants, int, 1) if learner.is_random else 1


def is_told(learner: Learner) -> bool:
    return bool(compiled.shortcut_of(learner, "follower")) or hasattr(learner, "observe")


def _chances(
    learner: Any, rule: ChoiceRule, sessions: _Sessions, seed: int, *, afresh: bool, shown: bool
) -> Floats:
    chances = np.zeros(len(sessions.data.objects))
    if follower := compiled.shortcut_of(learner, "follower"):
        streams = np.random.default_rng(seed).integers(2**64, size=len(sessions), dtype=np.uint64)
        parameters = compiled.parameter_values(learner)
        compiled.following_loop(follower)(parameters, sessions.data, streams, chances)
        return chances
    is_filtered = is_told(learner) or (learner.is_random and not afresh)
    score = _score_afresh if afresh else _score_by_trial
    fill = partial(_follow_in_python, rule) if is_filtered else score
    n_runs, label = 1 if is_filtered else _n_runs(learner), type(learner).__name__
    with progress_bar(n_runs * len(sessions), "session", shown=shown, label=label) as bar:
        for run in range(n_runs):
            own, origins = sessions, np.arange(len(chances))
            if learner.is_random:  # it cannot be tested for a bias to some numbers, so shuffle them
                data, origins = renumbered(
                    sessions.data, np.random.default_rng([seed, run]).permutation
                )
                own = _Sessions(data)
            values, rng = np.zeros(len(chances)), np.random.default_rng(seed)
            for n in range(len(own)):
                rng = np.random.default_rng([seed, run, n + 1]) if learner.is_random else rng
                fill(learner, own, n, rng, values)
                bar.update()
            for cells in own.questions:
                found = values[cells]
                if not is_filtered:
                    found = rule.applied_to(checked_choice(learner, found))
                chances[origins[cells]] += found / n_runs
    return chances


def _sees_later_trials(name: str) -> LexiconError:
    return LexiconError(
        f"What {name} predicts changes if later trials are cut off: use the corpus that `start` "
        "gets only for the size of its memory, let no value depend on that size, and count as "
        "words come."
    )


def _start_reads_trials(learner: Any, sessions: _Sessions) -> bool:
    def start(corpus: Corpus) -> Any:
        return cloudpickle.dumps(learner.start(corpus, np.random.default_rng(0)))

    return any(
        start(corpus) != start(_training([], sizes_of(sessions.data, n)))
        for n, corpus in enumerate(sessions.corpora)
    )


def _probed(learner: Learner) -> list[Floats]:
    """Seed x cell: the chances at a made-up test, without and with many new things after it."""
    test = Trial("w", ["a", "b", "d"], "w", is_test=True)
    trials, new = [Trial("w", "a"), Trial("w", ["a", "b"]), test], [*map(str, range(20))]
    found = []
    for later in ([], [Trial(new, new)]):
        data = Choices([Session({"participant": "1"}, trials + later)]).arrays
        cells, sessions = slice(*data.object_starts[2:4]), _Sessions(data)
        runs = (
            _chances(learner, ChoiceRule(), sessions, seed, afresh=False, shown=False)[cells]
            for seed in range(_PROBES)
        )
        found.append(np.array(list(runs)))
    return found


class Following:
    """Predictions for some sessions by one kind of learner, whatever its parameters."""

    def __init__(self, data: ChoiceArrays, example: Learner) -> None:
        if hasattr(example, "follower") and not is_told(example):
            raise LexiconError(
                f"{type(example).__name__} changes a method of a compiled learner, so it would not "
                "be told the choices: define `observe`."
            )
        self._example = example
        self._afresh = not goes_trial_by_trial(example) and not is_told(example)
        if not (
            compiled.shortcut_of(example, "follower")
            or compiled.shortcut_of(example, "score_kernel")
        ):
            self._check(data, example)
        self.turn_to(data)

    def turn_to(self, data: ChoiceArrays) -> None:
        self._cells: Any = slice(None)
        if not self._example.is_random:
            data, self._cells = without_repeats(data, with_choices=is_told(self._example))
        self._sessions = _Sessions(data)

    def chances(self, model: Model, seed: int, shown: bool = False) -> Floats:
        """For each cell. Those of passive rows mean nothing."""
        found = _chances(*model, self._sessions, seed, afresh=self._afresh, shown=shown)
        return np.asarray(found[self._cells])

    def _check(self, data: ChoiceArrays, learner: Learner) -> None:
        """On a few sessions, test that it makes nothing of later trials or of objects' numbers."""
        chosen = np.unique(np.linspace(0, len(data.starts) - 2, _SESSIONS_TESTED).astype(int))
        firsts, ends = data.starts[chosen], data.starts[chosen + 1]
        whole, _ = subset(data, firsts, ends)
        name = type(learner).__name__
        check_is_random_as_declared(learner, _trained_only(_Sessions(whole).rows(0))[0])

        def predict(some: ChoiceArrays) -> Floats:
            return _chances(
                learner, ChoiceRule(), _Sessions(some), 0, afresh=self._afresh, shown=False
            )

        if learner.is_random:  # its draws may depend on the sizes, which tells nothing of people
            if self._afresh:
                return
            short, long = _probed(learner)
            error = np.hypot(short.std(axis=0), long.std(axis=0)) / np.sqrt(len(short) - 1)
            moves = abs(short.mean(axis=0) - long.mean(axis=0)) > _STANDARD_ERRORS * error + 1e-9
            self._afresh = moves.any() or _start_reads_trials(learner, _Sessions(whole))
            if self._afresh and (is_told(learner) or error.max() > 1e-9):  # it needs the filter
                raise _sees_later_trials(name)
            return
        expected = predict(whole)
        cut, cells = subset(
            whole, whole.starts[:-1], (whole.starts[:-1] + whole.starts[1:] + 1) // 2
        )
        if not (self._afresh or np.allclose(predict(cut), expected[cells])):
            if is_told(learner):
                raise _sees_later_trials(name)
            self._afresh = True
            expected = predict(whole)
        mirrored, cells = renumbered(whole, np.flip)
        if not learner.searches and not np.allclose(predict(mirrored), expected[cells]):
            raise LexiconError(
                f"What {name} predicts depends on how objects are numbered: share a tie, rather "
                "than take the first, as argmax does."
            )
