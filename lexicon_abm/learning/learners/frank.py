"""The Bayesian model of Frank, Goodman and Tenenbaum (2007)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learner import Learner
from lexicon_abm.learning.learners.frank_posterior import Posterior
from lexicon_abm.learning.learners.frank_search import Search


@dataclass(frozen=True)
class Frank(Learner):
    """The most probable lexicon in the Bayesian model of Frank, Goodman and Tenenbaum (2007).

    The speaker intends a subset I of the objects in view, each subset being equally likely:

        log P(L) = -alpha |L| + sum over situations of log mean over I of product over words of
                   [gamma mean over o in I of P_R(w | o) + (1 - gamma) P_NR(w)]

    P_R is uniform over the object's words in the lexicon L. P_NR is proportional to `kappa` for the
    words of L and to 1 for the rest; an object without a name and the empty intention use it too.
    Situations without objects are left out, with the words heard only there.

    The search is simulated annealing, whose moves add, delete or swap pairs that occur together.
    From the best lexicon met, it then hill-climbs over each object's ten likeliest words, for at
    most 20 passes. A move's effect on the normaliser of P_NR is approximated to first order, and
    all situations are rescored when that has changed by 1%.

    - Pairs of that lexicon score 1 and all others 0. Words outside it tie over all objects and earn
      credit by chance in `matches`, so report the precision, recall and F of its own threshold.
    - It is not a proven optimum, so compare `log_posterior` over seeds. On Rollins ten of ten seeds
      reach -14897.07 with 24 pairs, though not the same 24. On 5,000 generated utterances two seeds
      ended 337 apart, and 3,636 with `kappa=1`.
    - `alpha` must exceed the tokens per word type, or rare words that name nothing are collected.
      With 20 tokens per type and 150 true pairs, 7 gave over 900 pairs and 25 exactly the 150.
    - It refuses over 100 objects in a situation, or a lexicon under which an utterance names over
      12 of them, also during the search. Each one named doubles that situation's cost.

    Attributes:
        alpha: What each pair costs in log prior.
        gamma: The probability that a word refers.
        kappa: The relative probability of a word of the lexicon, when it is used without referring.
        steps: The moves proposed while annealing.
        first_temperature: The temperature at which annealing starts.
        last_temperature: The temperature at which it ends.
    """

    alpha: float = parameter(7.0)
    gamma: float = parameter(0.1, 0, 0.999)
    kappa: float = parameter(0.05, 1e-6, 1)
    steps: int = parameter(50_000, 1)
    first_temperature: float = parameter(3.0, 1e-6)
    last_temperature: float = parameter(0.1, 1e-6, "first_temperature")
    searches = True

    threshold: ClassVar[float | None] = 0.5

    def log_posterior(self, corpus: Corpus, lexicon: Iterable[tuple[str, str]]) -> float:
        """The exact, unnormalised natural log posterior of these (word, object) pairs."""
        words = {word: index for index, word in enumerate(corpus.words.names)}
        objects = {obj: index for index, obj in enumerate(corpus.objects.names)}
        posterior = Posterior(corpus, self.alpha, float(self.gamma), self.kappa)
        for word, obj in dict.fromkeys(lexicon):
            if word not in words or obj not in objects:
                absent = f"object {obj!r}" if word in words else f"word {word!r}"
                raise LexiconError(f"The {absent} never occurs in the corpus: leave its pair out.")
            posterior.toggle((words[word], objects[obj]))
        return posterior.log_posterior()

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        posterior = Posterior(corpus, self.alpha, float(self.gamma), self.kappa)
        if posterior.in_lexicon.size:
            search = Search(corpus, posterior, rng)
            search.anneal(int(self.steps), self.first_temperature, self.last_temperature)
            search.hill_climb()
        return posterior.in_lexicon.astype(float)
