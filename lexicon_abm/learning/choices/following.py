"""A learner's probability of each object in each question, given the session's earlier rows.

A learner is trained on a trial once it has been asked all of that trial's questions.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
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
from lexicon_abm.learning.choices.particles import Step, follow, recalled
from lexicon_abm.learning.corpora.corpus import Corpus, Tokens
from lexicon_abm.learning.incremental import LearnerRun, goes_trial_by_trial, updated
from lexicon_abm.learning.learner import (
    Learner,
    check_is_random_as_declared,
    checked_choice,
    checked_scores,
    n_simulated,
)

_SESSIONS_TESTED = 5
_ADDED = 20  # words and objects, in a later trial that is made up to test a learner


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

    def steps(self, session: int) -> list[Step]:
        starts = self.data.object_starts
        return [
            Step(row, slice(*starts[number : number + 2]), ends_training_trial(self.data, number))
            for number, row in enumerate(self.rows(session), self.data.starts[session])
        ]


class _WithLaterTrial(_Sessions):
    """As if each ended in a passive trial with all its words and objects, and many new ones."""

    @cached_property
    def corpora(self) -> list[Corpus]:
        corpora = []
        for n in range(len(self)):
            words, objects = (np.arange(size + _ADDED) for size in sizes_of(self.data, n))
            later = Row(words, objects, NONE, NONE, is_test=False, continues=False)
            corpora.append(_training([*self.rows(n), later], (len(words), len(objects))))
        return corpora


class _Stage(NamedTuple):
    """Questions between which nothing is trained or new, and all that is known by then."""

    questions: list[int]
    trained: list[Row]
    sizes: tuple[int, int]

    @property
    def corpus(self) -> Corpus:
        return _training([row._replace(continues=False) for row in self.trained], self.sizes)


def _stages(steps: list[Step]) -> list[_Stage]:
    stages: dict[object, _Stage] = {}
    trained: list[Row] = []
    sizes = (0, 0)
    for number, (row, _, trains) in enumerate(steps):
        sizes = max(sizes[0], row.words[-1] + 1), max(sizes[1], row.objects[-1] + 1)
        if row.asked != NONE:
            stage = stages.setdefault((len(trained), sizes), _Stage([], [*trained], sizes))
            stage.questions.append(number)
        if trains:
            trained.append(row)
    return [*stages.values()]


def _score_by_trial(learner: Any, sessions: _Sessions, n: int, rng: Any, scores: Floats) -> None:
    memory = learner.start(corpus := sessions.corpora[n], rng)
    if kernel := compiled.shortcut_of(learner, "score_kernel"):
        compiled.scoring_loop(type(learner).kernel, kernel)(memory, sessions.data, n, scores)
        return
    for row, cells, trains in sessions.steps(n):
        if row.asked != NONE:
            scores[cells] = recalled(learner, memory, corpus)[row.asked, row.objects]
        if trains:
            new = learner.update(memory, row.words.copy(), row.objects.copy(), rng)
            memory = updated(memory, new)


def _scores_at(learner: Any, stage: _Stage, rng: Any) -> Floats:
    """A trial learner says what an untrained pair scores. Otherwise it is at most 0."""
    if not stage.trained:
        return np.ones(stage.sizes)  # any tie would do, but `choose` may divide by the sum
    if goes_trial_by_trial(learner):
        run = LearnerRun(learner, stage.corpus, rng)
        run.learn_until(len(run.corpus))
        return recalled(learner, run.memory, run.corpus)
    corpus, pairs = _trained_only(stage.trained)
    own = checked_scores(learner.score(corpus, rng), corpus, f"{type(learner).__name__}.score")
    scores = np.full(stage.sizes, min(own.min(), 0.0))
    scores[pairs] = own
    return scores


def _score_afresh(
    learner: Any, sessions: _Sessions, n: int, rng: Any, scores: Floats, *, only_last: bool
) -> None:
    """For each question, from a corpus of only the training, words and objects so far."""
    steps = sessions.steps(n)
    for stage in _stages(steps)[-1 if only_last else 0 :]:
        learned = _scores_at(learner, stage, rng)
        for row, cells, _ in (steps[number] for number in stage.questions):
            scores[cells] = learned[row.asked, row.objects]


def is_told(learner: Learner) -> bool:
    return bool(compiled.shortcut_of(learner, "follower")) or hasattr(learner, "observe")


def _compiled_chances(learner: Any, follower: Any, sessions: _Sessions, seed: int) -> Floats:
    chances = np.zeros(len(sessions.data.objects))
    streams = np.random.default_rng(seed).integers(2**64, size=len(sessions), dtype=np.uint64)
    parameters = compiled.parameter_values(learner)
    compiled.following_loop(follower)(parameters, sessions.data, streams, chances)
    return chances


def _parts_afresh(steps: list[Step]) -> Iterator[tuple[Corpus, list[Step]]]:
    """For each stage, the steps up to its end. The longest come first, to be overwritten."""
    for stage in reversed(_stages(steps)):
        *earlier, last = steps[: stage.questions[-1] + 1]
        yield stage.corpus, [*earlier, last._replace(trains=False)]


def _filtered_chances(
    model: Model, sessions: _Sessions, seed: int, *, afresh: bool, shown: bool, only_last: bool
) -> Floats:
    chances = np.zeros(len(sessions.data.objects))
    label = type(model.learner).__name__
    with progress_bar(len(sessions), "session", shown=shown, label=label) as bar:
        for n in range(len(sessions)):
            steps = sessions.steps(n)
            parts = _parts_afresh(steps) if afresh else [(sessions.corpora[n], steps)]
            for corpus, part in islice(parts, 1 if only_last else None):
                follow(*model, corpus, part, np.random.default_rng([seed, n]), chances)
            bar.update()
    return chances


def _chances_from_scores(
    model: Model, sessions: _Sessions, seed: int, *, afresh: bool, shown: bool, only_last: bool
) -> Floats:
    """For a learner whose memory is the same whatever the person chose."""
    (learner, rule), chances = model, np.zeros(len(sessions.data.objects))
    score = partial(_score_afresh, only_last=only_last) if afresh else _score_by_trial
    n_runs, label = n_simulated(learner), type(learner).__name__
    with progress_bar(n_runs * len(sessions), "session", shown=shown, label=label) as bar:
        for run in range(n_runs):
            own, origins = sessions, np.arange(len(chances))
            if learner.is_random:  # it cannot be tested for a bias to some numbers, so shuffle them
                data, origins = renumbered(
                    sessions.data, np.random.default_rng([seed, run]).permutation
                )
                own = _Sessions(data)
            scores, rng = np.ones(len(chances)), np.random.default_rng(seed)
            for n in range(len(own)):
                rng = np.random.default_rng([seed, run, n + 1]) if learner.is_random else rng
                score(learner, own, n, rng, scores)
                bar.update()
            for cells in own.questions:
                found = rule.applied_to(checked_choice(learner, scores[cells]))
                chances[origins[cells]] += found / n_runs
    return chances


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

    def chances(
        self, model: Model, seed: int, shown: bool = False, *, only_last: bool = False
    ) -> Floats:
        """For each cell, or at least those of each session's last row. Passive rows' are void."""
        return np.asarray(self._chances(model, self._sessions, seed, shown, only_last)[self._cells])

    def _chances(
        self, model: Model, sessions: _Sessions, seed: int, shown: bool, only_last: bool
    ) -> Floats:
        learner = model.learner
        if follower := compiled.shortcut_of(learner, "follower"):
            return _compiled_chances(learner, follower, sessions, seed)
        is_filtered = is_told(learner) or (learner.is_random and goes_trial_by_trial(learner))
        # One question costs no more afresh, and so needs no test on rows that are yet to come.
        afresh = self._afresh or (only_last and not compiled.shortcut_of(learner, "score_kernel"))
        find = _filtered_chances if is_filtered else _chances_from_scores
        return find(model, sessions, seed, afresh=afresh, shown=shown, only_last=only_last)

    def _check(self, data: ChoiceArrays, learner: Learner) -> None:
        """On a few sessions, test what it makes of later trials and of the numbering."""
        chosen = np.unique(np.linspace(0, len(data.starts) - 2, _SESSIONS_TESTED).astype(int))
        firsts, ends = data.starts[chosen], data.starts[chosen + 1]
        whole, _ = subset(data, firsts, ends)
        check_is_random_as_declared(learner, _trained_only(_Sessions(whole).rows(0))[0])

        def predict(some: ChoiceArrays, kind: type[_Sessions] = _Sessions) -> Floats:
            return self._chances(Model(learner, ChoiceRule()), kind(some), 0, False, False)

        if not self._afresh:  # from one seed, a random learner must agree exactly too
            expected = predict(whole)
            cut, cells = subset(
                whole, whole.starts[:-1], (whole.starts[:-1] + whole.starts[1:] + 1) // 2
            )
            self._afresh = not (
                np.allclose(predict(cut), expected[cells])
                and np.allclose(predict(whole, _WithLaterTrial), expected)
            )
        if learner.is_random or learner.searches:
            return
        if self._afresh:
            expected = predict(whole)
        mirrored, cells = renumbered(whole, np.flip)
        name = type(learner).__name__
        if not np.allclose(predict(mirrored), expected[cells]):
            raise LexiconError(
                f"What {name} predicts depends on how objects are numbered, or words: share a tie, "
                "rather than take the first as argmax does, and treat a trial's words alike."
            )
