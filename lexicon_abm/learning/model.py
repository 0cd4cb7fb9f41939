"""A child who hears a corpus, as a Mesa model."""

import math
from typing import Any

import mesa

from lexicon_abm import mesa_compat
from lexicon_abm.learning.corpus import Corpus
from lexicon_abm.learning.learner import Learned, Learner
from lexicon_abm.learning.learners import DEFAULT_LEARNER
from lexicon_abm.learning.notation import parse_learner
from lexicon_abm.learning.scoring import Gold, check_gold, evaluate
from lexicon_abm.model import as_seed
from lexicon_abm.settings import checked_number

_SCORES = ("matches", "f_gold_words", "f_all_words")


class WordLearningModel(mesa.Model):
    """Each step the child hears more, and learns anew from all that it has heard.

    The data collector holds the learning curve: `situations`, `words_learned` (those that pass the
    learner's cut with a single best object) and, with a gold lexicon, the scores.

    Attributes:
        learned: What it has learned so far; None until it has met a word and an object.
    """

    def __init__(
        self,
        corpus: Corpus,
        gold: Gold | None = None,
        learner: Learner | str = DEFAULT_LEARNER,
        situations_per_step: int | None = None,
        rng: Any = None,
    ) -> None:
        self.seed = as_seed(rng)
        super().__init__(rng=self.seed)
        if gold is not None:
            check_gold(gold, corpus.words.names, corpus.objects.names)
        if situations_per_step is None:
            situations_per_step = math.ceil(len(corpus) / 40)
        self.situations_per_step = checked_number(
            "situations_per_step", situations_per_step, int, 1
        )
        self.corpus, self.gold = corpus, gold
        self.learner = parse_learner(learner) if isinstance(learner, str) else learner
        self.learned: Learned | None = None
        self.situations, self.matches, self.f_gold_words, self.f_all_words = 0, 0.0, 0.0, 0.0
        self.words_learned = 0
        columns = ("situations", "words_learned", *(() if gold is None else _SCORES))
        self.datacollector = mesa.DataCollector({name: name for name in columns})
        self.datacollector.collect(self)

    def step(self) -> None:
        self.situations = min(self.situations + self.situations_per_step, len(self.corpus))
        heard = self.corpus.head(self.situations)
        if len(heard.words) and len(heard.objects):
            self.learned = self.learner.learn(heard, self.seed)
            is_sure = self.learned.winners.sum(axis=1) == 1
            self.words_learned = int((self.learned.chosen & is_sure).sum())
            if self.gold is not None:
                scores = evaluate(self.learned, self.gold, check=False)
                self.matches, self.f_gold_words, self.f_all_words = scores[:3]
        self.datacollector.collect(self)
        self.running = self.situations < len(self.corpus)
        if not self.running:
            mesa_compat.expose_last_state(self)
