"""The posterior of a lexicon in the model of Frank, Goodman and Tenenbaum. `Frank` has the symbols.

Dividing each word's probability by P_NR(w) splits the log posterior into a non-referential part,
which needs only word frequencies, and a referential term for each situation:

    log P(L) = -alpha |L| + sum over word tokens of log P_NR(w)
               + sum over situations of log mean over intentions I of product over words of f(w, I)
    f(w, I) = 1 - gamma named(I) / |I| + sum over o in I of ratio(o, w) / |I|
    ratio(o, w) = gamma P_R(w | o) / P_NR(w), or 0 if (w, o) is not in L

named(I) counts the objects of I that have a word in L, and f is 1 for the empty intention. An
object in view is *mentioned* if one of its words is in the utterance, *unmentioned* if it has words
but none is, and *unnamed* if it has none.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb

from lexicon_abm._jit.compiling import compiled
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus

Pair = tuple[int, int]
"""The ids of a word and of an object."""

MOST_IN_VIEW = 100
MOST_MENTIONED = 12
_LONGEST_DIRECT_PRODUCT = 20  # in words; longer products are taken in logs, against overflow


@compiled
def _sum_over_intentions(
    ratios: Floats,
    n_words: int,
    n_unmentioned: int,
    n_unnamed: int,
    gamma: float,
    binomials: Floats,
    summed: Floats,
) -> tuple[float, float]:
    """Return log(sum over I of product of f(w, I)), and the expected number of referring words.

    `ratios` has a row for each mentioned object, and a column for each word that names one. Subsets
    of those objects are enumerated. Of the others only the number in I matters, so each number is
    weighted by its binomial coefficient. `summed` is working space.
    """
    n_mentioned, n_naming = ratios.shape
    total, referring, log_scale = 1.0, 0.0, 0.0  # the empty intention
    for subset in range(1 << n_mentioned):
        summed[:n_naming] = 0.0
        n_chosen = 0
        for obj in range(n_mentioned):
            if subset >> obj & 1:
                n_chosen += 1
                for word in range(n_naming):
                    summed[word] += ratios[obj, word]
        for named in range(n_chosen, n_chosen + n_unmentioned + 1):
            for size in range(max(named, 1), named + n_unnamed + 1):
                share = 1.0 / size
                baseline = 1.0 - gamma * named * share
                if n_words <= _LONGEST_DIRECT_PRODUCT:
                    term = baseline ** (n_words - n_naming)
                    for word in range(n_naming):
                        term *= baseline + summed[word] * share
                else:
                    log_term = (n_words - n_naming) * math.log(baseline)
                    for word in range(n_naming):
                        log_term += math.log(baseline + summed[word] * share)
                    if log_term > log_scale:
                        shrink = math.exp(log_scale - log_term)
                        total, referring, log_scale = total * shrink, referring * shrink, log_term
                    term = math.exp(log_term - log_scale)
                term *= (
                    binomials[n_unmentioned, named - n_chosen] * binomials[n_unnamed, size - named]
                )
                total += term
                for word in range(n_naming):
                    referring += term * summed[word] / (baseline * size + summed[word])
    return log_scale + math.log(total), referring / total


@compiled
def _situation_terms(
    situations: Int64s,
    tokens: tuple[Int64s, Int64s, Int64s, Int64s],
    lexicon: tuple[NDArray[np.bool_], Int64s, Int64s],
    gamma: float,
    ratio_scale: float,
    binomials: Floats,
    longest_utterance: int,
    terms: Floats,
) -> bool:
    """Fill `terms` for `Posterior.referential_terms`. Return False if too many are mentioned."""
    words, word_starts, objects, object_starts = tokens
    in_lexicon, n_meanings, n_names = lexicon
    ratios, summed = np.empty((MOST_MENTIONED, longest_utterance)), np.empty(longest_utterance)
    naming = np.empty(longest_utterance, np.int64)
    for row, situation in enumerate(situations):
        said = words[word_starts[situation] : word_starts[situation + 1]]
        in_view = objects[object_starts[situation] : object_starts[situation + 1]]
        n_naming = n_mentioned = n_unnamed = 0
        for word in said:
            if n_meanings[word]:
                for obj in in_view:
                    if in_lexicon[word, obj]:
                        naming[n_naming] = word
                        n_naming += 1
                        break
        for obj in in_view:
            n_unnamed += n_names[obj] == 0
            is_mentioned = False
            for index in range(n_naming):
                is_mentioned |= in_lexicon[naming[index], obj]
            if is_mentioned:
                if n_mentioned == MOST_MENTIONED:
                    return False
                for index in range(n_naming):
                    ratios[n_mentioned, index] = (
                        in_lexicon[naming[index], obj] * ratio_scale / n_names[obj]
                    )
                n_mentioned += 1
        n_unmentioned = len(in_view) - n_mentioned - n_unnamed
        log_sum, terms[1, row] = _sum_over_intentions(
            ratios[:n_mentioned, :n_naming],
            len(said),
            n_unmentioned,
            n_unnamed,
            gamma,
            binomials,
            summed,
        )
        terms[0, row] = log_sum - len(in_view) * math.log(2)
    return True


class Posterior:
    """A lexicon, empty at first, and the parts of its log posterior.

    Situations without objects are left out, as are the words heard only there.
    """

    def __init__(self, corpus: Corpus, alpha: float, gamma: float, kappa: float) -> None:
        self.alpha, self.gamma, self.kappa = alpha, gamma, kappa
        in_view = corpus.objects.presence()
        n_in_view = np.diff(in_view.indptr)
        most = int(n_in_view.max(initial=0))
        if most > MOST_IN_VIEW:
            raise LexiconError(
                f"A situation has {most:,} objects in view, and Frank's model takes at most "
                f"{MOST_IN_VIEW}: list fewer, or choose another `learner`."
            )
        self.situations = np.flatnonzero(n_in_view)
        self.in_lexicon = np.zeros((len(corpus.words), len(corpus.objects)), bool)
        self._n_meanings = np.zeros(len(corpus.words), np.int64)
        self._n_names = np.zeros(len(corpus.objects), np.int64)
        self._tokens = (
            corpus.words.ids,
            corpus.words.starts,
            in_view.indices.astype(np.int64),
            in_view.indptr.astype(np.int64),
        )
        self._binomials = comb(*np.ogrid[: most + 1, : most + 1])
        self._longest_utterance = int(np.diff(corpus.words.starts).max(initial=0))
        self._frequency = corpus.words.counts()[self.situations].sum(axis=0).astype(int).tolist()
        self._n_tokens: int = sum(self._frequency)
        self._n_words = int(np.count_nonzero(self._frequency))
        self._n_pairs = self._n_lexicon_words = self._n_lexicon_tokens = 0

    def toggle(self, pair: Pair) -> None:
        """Add the pair, or delete it if it is in the lexicon."""
        word, obj = pair
        change = -1 if self.in_lexicon[pair] else 1
        self.in_lexicon[pair] = change > 0
        self._n_pairs += change
        self._n_names[obj] += change
        self._n_meanings[word] += change
        word_enters_or_leaves = self._n_meanings[word] == (1 if change > 0 else 0)
        if word_enters_or_leaves and self._frequency[word]:
            self._n_lexicon_words += change
            self._n_lexicon_tokens += change * self._frequency[word]

    @property
    def normaliser(self) -> float:
        """Z, where P_NR is kappa / Z for the lexicon's words and 1 / Z for the rest."""
        return max(self._n_words, 1) - (1 - self.kappa) * self._n_lexicon_words

    def nonreferential_part(self) -> float:
        """The log prior, plus the log likelihood if every word came from P_NR."""
        return (
            self._n_lexicon_tokens * math.log(self.kappa)
            - self._n_tokens * math.log(self.normaliser)
            - self.alpha * self._n_pairs
        )

    def referential_terms(self, situations: Int64s, normaliser: float) -> Floats:
        """Return two rows: each situation's referential term, and its derivative by log Z."""
        terms = np.empty((2, len(situations)))
        lexicon = self.in_lexicon, self._n_meanings, self._n_names
        ratio_scale = self.gamma * normaliser / self.kappa
        if not _situation_terms(
            situations,
            self._tokens,
            lexicon,
            self.gamma,
            ratio_scale,
            self._binomials,
            self._longest_utterance,
            terms,
        ):
            raise LexiconError(
                f"Under this lexicon one utterance names more than {MOST_MENTIONED} objects in "
                "view, too many for Frank's model: split long utterances, raise `alpha`, or "
                "choose another `learner`."
            )
        return terms

    def log_posterior(self) -> float:
        terms, _ = self.referential_terms(self.situations, self.normaliser)
        return self.nonreferential_part() + float(terms.sum())
