"""Learners that count how often a word and an object occur together."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import xlogy

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner
from lexicon_abm.learning.learner import ChoosesBest

_WORDS_AT_ONCE = 1000


@compilable
def _count(counts: Floats, words: Int64s, objects: Int64s) -> None:
    for word in words:
        for obj in objects:
            counts[word, obj] += 1


def _situations_with(corpus: Corpus) -> tuple[Floats, Floats, Floats]:
    """Return n(w, o), n(w) as a column, and n(o): the numbers of situations that contain them."""
    words, objects = corpus.words.presence(), corpus.objects.presence()
    return (words.T @ objects).toarray(), words.sum(axis=0)[:, None], objects.sum(axis=0)


@dataclass(frozen=True)
class Cooccurrence(CompiledLearner):
    """The co-occurrence matrix: each situation adds count(word) x count(object) to a pair."""

    repeats: ClassVar[tuple[str, ...]] = ("words", "objects")

    kernel = _count
    is_random = False


@dataclass(frozen=True)
class Pmi(ChoosesBest):
    """Pointwise mutual information (Church and Hanks 1989).

        PMI(w, o) = log2(N n(w, o) / (n(w) n(o)))

    Of the N situations, n(w) contain the word, n(o) the object, and n(w, o) both.
    """

    is_random = False

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        both, with_word, with_object = _situations_with(corpus)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log2(both * len(corpus) / (with_word * with_object)))


@dataclass(frozen=True)
class G2(ChoosesBest):
    """The log-likelihood ratio test statistic (Dunning 1993).

        G2 = 2 sum over cells of observed x ln(observed / expected)

    The four cells count the situations with and without the word and the object. The score is
    negative if the two occur together less often than expected under independence.
    """

    is_random = False

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        # To save memory, the scores overwrite the co-occurrence counts block by block.
        scores, with_each_word, with_object = _situations_with(corpus)
        total = len(corpus)
        without_object = total - with_object
        for first in range(0, len(scores), _WORDS_AT_ONCE):
            block = slice(first, first + _WORDS_AT_ONCE)
            both, with_word = scores[block], with_each_word[block]
            without_word = total - with_word
            cells = (  # the observed count, and the product of its margins
                (both, with_word * with_object),
                (with_word - both, with_word * without_object),
                (with_object - both, without_word * with_object),
                (without_word - with_object + both, without_word * without_object),
            )
            log_ratio = sum(
                xlogy(observed, observed * total / np.maximum(margins, 1))
                for observed, margins in cells
            )
            scores[block] = 2 * log_ratio * np.sign(both * total - with_word * with_object)
        return scores
