"""Children who hear a corpus, as a Mesa model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import partial
from operator import attrgetter
from statistics import fmean
from typing import Any

import mesa
import numpy as np

from lexicon_abm._mesa import compat
from lexicon_abm._mesa.collector import Collector
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm._utils.seeds import as_seed, derive_seed
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import (
    LearnerRun,
    goes_trial_by_trial,
    mean_scores,
    start_runs,
)
from lexicon_abm.learning.learner import Learned, Learner
from lexicon_abm.learning.learners import DEFAULT_LEARNER
from lexicon_abm.learning.notation import as_learner
from lexicon_abm.learning.scoring import Gold, as_pairs, check_gold, evaluate

Learners = Learner | str | Iterable[Learner | str] | Mapping[str, Learner | str]
_SCORES = ("matches", "f_gold_words", "f_all_words")


class Child(mesa.Agent):
    """One learner. If it goes trial by trial, it hears each situation once.

    Any other learns anew at each step, from all that it has heard.

    Attributes:
        learned: What it has learned so far; None until it has met a word and an object.
        words_learned: The number of words above its learner's threshold with a single best object.
        seed: `learner.learn(corpus, seed)` gives what it ends with.
    """

    model: WordLearningModel

    def __init__(self, model: WordLearningModel, name: str, learner: Learner, seed: int) -> None:
        super().__init__(model)
        self.name, self.learner, self.seed = name, learner, seed
        self.learned: Learned | None = None
        self._runs: list[LearnerRun] = []
        self._runs_started_with: object = None
        self.words_learned = 0
        self.matches = self.f_gold_words = self.f_all_words = 0.0

    def _learn(self, corpus: Corpus) -> Learned:
        learner, whole = self.learner, self.model.corpus
        if not (
            goes_trial_by_trial(learner)
            and whole.words.begins_with(corpus.words)
            and whole.objects.begins_with(corpus.objects)
        ):
            return learner.learn(corpus, self.seed)
        # A user may have changed any of these since the last step, or gone back in the corpus.
        inputs = (learner, whole, self.seed)
        if inputs != self._runs_started_with or len(corpus) < self._runs[0].n_heard:
            self._runs = start_runs(learner, whole, self.seed)
            self._runs_started_with = inputs
        words, objects = corpus.words.names, corpus.objects.names
        met = np.s_[: len(words), : len(objects)]
        unheard = sum(len(corpus) - run.n_heard for run in self._runs)
        with progress_bar(unheard, "situation", shown=True, label=self.name) as bar:
            scores = mean_scores(
                run.learn_until(len(corpus), bar.update)[met] for run in self._runs
            )
        return Learned(words, objects, scores, learner.threshold)

    def hear(self, corpus: Corpus) -> None:
        """Catch up with the corpus, which is all that has been said so far."""
        self.learned = learned = self._learn(corpus)
        self.words_learned = int((learned.chosen & (learned.winners.sum(axis=1) == 1)).sum())
        if self.model.gold is not None:
            scores = evaluate(learned, self.model.gold, check=False)
            self.matches, self.f_gold_words, self.f_all_words = scores[:3]


def _named(learners: Learners) -> list[tuple[str, Learner | str]]:
    if isinstance(learners, Mapping):
        return list(learners.items())
    if isinstance(learners, str) or not isinstance(learners, Iterable):
        learners = [learners]
    return [
        (one if isinstance(one, str) else type(as_learner(one)).__name__, one) for one in learners
    ]


def _mean_over_children(name: str, model: WordLearningModel) -> float:
    return fmean(model.agents.get(name))


class WordLearningModel(compat.Model):
    """Each step the children hear more of the corpus, and the collector records their curves.

    Its agent table has each child's `name`, `situations`, `words_learned` and, with a gold lexicon,
    the scores. Its model table has their means.

    Args:
        corpus: What all children hear, in order.
        gold: The right (word, object) pairs, if they are known.
        learners: One for each child: a learner, a list of them, or a mapping from names to them.
        situations_per_step: By default a fortieth of the corpus.
        rng: The run's seed. Each child's derives from it.

    Attributes:
        children: The agents, in the order of `learners`.
    """

    def __init__(
        self,
        corpus: Corpus,
        gold: Gold | None = None,
        learners: Learners = DEFAULT_LEARNER,
        situations_per_step: int | None = None,
        rng: Any = None,
    ) -> None:
        self.seed = as_seed(rng)
        super().__init__(rng=self.seed)
        if gold is not None:
            gold = as_pairs(gold)
            check_gold(gold, corpus.words.names, corpus.objects.names)
        if situations_per_step is None:
            situations_per_step = math.ceil(len(corpus) / 40)
        self.situations_per_step = checked_number(
            "situations_per_step", situations_per_step, int, 1
        )
        self.corpus, self.gold, self.situations = corpus, gold, 0
        self.children = [
            Child(self, name, as_learner(learner), derive_seed(self.seed, "child", place))
            for place, (name, learner) in enumerate(_named(learners))
        ]
        if not self.children:
            raise LexiconError("`learners` is empty: give at least one.")
        scores = ("words_learned", *(() if gold is None else _SCORES))
        self.datacollector = Collector(
            {"situations": "situations"}
            | {name: partial(_mean_over_children, name) for name in scores},
            {"situations": attrgetter("model.situations")}
            | {name: attrgetter(name) for name in ("name", *scores)},
        )
        self.datacollector.collect(self)

    def step(self) -> None:
        """Let the children hear `situations_per_step` more situations, and record their state."""
        self.situations = min(self.situations + self.situations_per_step, len(self.corpus))
        heard = self.corpus.head(self.situations)
        if len(heard.words) and len(heard.objects):
            self.agents.do("hear", heard)
        self.datacollector.collect(self)
        self.running = self.situations < len(self.corpus)
        if not self.running:
            compat.expose_last_state(self)
