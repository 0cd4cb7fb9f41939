"""Incremental learners, which update a memory after each trial (a situation of the corpus)."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, ClassVar

import numpy as np

from lexicon_abm._jit.compiling import Compiled
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.limits import require_memory
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learner import Learner, checked_scores, require_memory_for_scores

Kernel = Callable[[Any, Int64s, Int64s], None]
_TRIALS_AT_ONCE = 2000


class TrialLearner(Learner):
    """A learner that updates a memory after each trial, which is one situation of a corpus.

    Implement `update`, and if the defaults do not suit, `start`, `recall` and `choose`. To be told
    people's choices, define `observe(memory, choice, rng)`, which gets each `Choice` once it has
    been scored, and changes the memory or returns a new one.

    Attributes:
        repeats: Which of "words" and "objects" reach `update` as listed, in order and with any
            repeats. Otherwise it gets each id once, sorted.
        runs: The independent learners whose scores for a corpus are averaged.
    """

    repeats: ClassVar[tuple[str, ...]] = ()
    runs: int = 1

    def start(self, corpus: Corpus, rng: np.random.Generator) -> Any:
        """Return the initial memory, sized for the corpus. By default: word x object zeros."""
        return np.zeros((len(corpus.words), len(corpus.objects)))

    @abstractmethod
    def update(self, memory: Any, words: Int64s, objects: Int64s, rng: np.random.Generator) -> Any:
        """Learn from one trial's ids: change the memory, or return a new one."""

    def recall(self, memory: Any) -> Floats:
        """Return the word x object scores, without changing the memory. By default: the memory."""
        return memory  # type: ignore[no-any-return]

    def _with_new_objects(self, memory: Any) -> Any:
        """The memory to recall from at a question, which may offer objects that it has not met."""
        return memory

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        total, name = self.runs * len(corpus), type(self).__name__
        with progress_bar(total, "situation", shown=True, label=name) as bar:
            runs = (LearnerRun(self, corpus, rng) for _ in range(self.runs))
            return mean_scores(run.learn_until(len(corpus), bar.update) for run in runs)


class CompiledLearner(TrialLearner):
    """A trial learner whose update is the compilable function `kernel(memory, words, objects)`.

    The kernel changes the memory in place, and is compiled into a loop over many trials. For
    people's choices, ours have a `follower` too, or a `score_kernel(memory, word, obj)`.
    """

    kernel: ClassVar[Kernel]

    def update(self, memory: Any, words: Int64s, objects: Int64s, rng: np.random.Generator) -> Any:
        trial = []  # the ids and starts of a corpus with only this trial
        for side, given in (("words", words), ("objects", objects)):
            ids = np.array(given if side in self.repeats else np.unique(given), np.int64)
            trial += [ids, np.array([0, len(ids)])]
        _loop_over(type(self).kernel)(memory, *trial, 0, 1)


@cache
def _loop_over(kernel: Kernel) -> Callable[..., None]:
    def hear_trials(
        memory: Any,
        words: Int64s,
        word_starts: Int64s,
        objects: Int64s,
        object_starts: Int64s,
        low: int,
        high: int,
    ) -> None:
        for trial in range(low, high):
            said = words[word_starts[trial] : word_starts[trial + 1]]
            in_view = objects[object_starts[trial] : object_starts[trial + 1]]
            kernel(memory, said, in_view)

    return Compiled(hear_trials, f"{kernel.__module__}.{kernel.__qualname__}")


def goes_trial_by_trial(learner: Learner) -> bool:
    """Whether this is a `TrialLearner` that overrides neither `score` nor `learn`."""
    return type(learner).score is TrialLearner.score and type(learner).learn is Learner.learn


def updated(memory: Any, new: Any) -> Any:
    return memory if new is None else new


class LearnerRun:
    """One run of a trial learner through a corpus: its memory, and how far it has got."""

    def __init__(self, learner: Any, corpus: Corpus, rng: np.random.Generator) -> None:
        self.learner, self.corpus = learner, corpus
        self.n_heard = 0
        self.memory = learner.start(corpus, rng)
        self._is_compiled = type(learner).update is CompiledLearner.update
        # Its own generator, so that results do not depend on how runs are interleaved.
        self.rng = rng if self._is_compiled else rng.spawn(1)[0]
        words = corpus.words if "words" in learner.repeats else corpus.words.distinct
        objects = corpus.objects if "objects" in learner.repeats else corpus.objects.distinct
        self._trials = words.ids, words.starts, objects.ids, objects.starts

    def learn_until(self, until: int, report: Callable[[int], object] | None = None) -> Floats:
        """Learn from the remaining situations before number `until`, and return the scores."""
        words, word_starts, objects, object_starts = self._trials
        for low in range(self.n_heard, until, _TRIALS_AT_ONCE):
            high = min(low + _TRIALS_AT_ONCE, until)
            if self._is_compiled:
                _loop_over(type(self.learner).kernel)(self.memory, *self._trials, low, high)
            else:
                for trial in range(low, high):
                    said = words[word_starts[trial] : word_starts[trial + 1]].copy()
                    in_view = objects[object_starts[trial] : object_starts[trial + 1]].copy()
                    new_memory = self.learner.update(self.memory, said, in_view, self.rng)
                    self.memory = updated(self.memory, new_memory)
            self.n_heard = high
            if report:
                report(high - low)
        source = f"{type(self.learner).__name__}.recall"
        return checked_scores(self.learner.recall(self.memory), self.corpus, source)


def mean_scores(of_runs: Iterable[Floats]) -> Floats:
    total: Any = 0.0
    n_runs = 0
    for scores in of_runs:
        total += scores
        n_runs += 1
    total /= n_runs
    return total  # type: ignore[no-any-return]


def start_runs(learner: Any, corpus: Corpus, seed: int) -> list[LearnerRun]:
    """Start all of a learner's runs. Their final mean equals `learner.learn(corpus, seed)`."""
    require_memory_for_scores(corpus)
    rng = np.random.default_rng(seed)
    first = LearnerRun(learner, corpus, rng)
    parts = first.memory if isinstance(first.memory, tuple) else [first.memory]
    n_bytes = (learner.runs - 1) * sum(getattr(part, "nbytes", 0) for part in parts)
    require_memory(n_bytes, f"{learner.runs:,} runs at once", "lower `runs`")
    return [first, *(LearnerRun(learner, corpus, rng) for _ in range(learner.runs - 1))]
