"""The base class of word learners, and `Learned`, the word x object scores that they return."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lexicon_abm._io.notebooks import as_html
from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import check_parameters, checked_number
from lexicon_abm._utils.checks import parameter as parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.learning.corpora.corpus import Corpus

TIE = 1e-10
"""Scores this close, relative to their size, are equal."""


def choose_best(scores: Floats) -> Floats:
    """Return choice probabilities of 1 for the highest score in each row, split equally in a tie.

    Args:
        scores: The scores of the objects offered, with a row for each test trial.
    """
    best = scores.max(axis=1, keepdims=True)
    winners = scores >= best - TIE * np.abs(best)
    return np.asarray(winners / winners.sum(axis=1, keepdims=True))


class Learner(ABC):
    """A model of cross-situational word learning, which scores every word against every object.

    Implement `score`. Ours are frozen dataclasses whose fields are their parameters.

    Attributes:
        threshold: The score above which a pair is in its lexicon, or None if it only ranks pairs.
        reads_order: Whether the order of the tokens in a situation matters to it.
        searches: Whether it searches for one best lexicon, and so breaks even ties at random.
        is_random: Whether its scores can depend on `rng`. If not, one participant stands for all.
        participants: How many participants are simulated in an experiment, if it is random.

    Example:
        >>> from lexicon_abm.learning import Learner, corpus_from_lists
        >>> class Together(Learner):
        ...     def score(self, corpus, rng):
        ...         return (corpus.words.presence().T @ corpus.objects.presence()).toarray()
        >>> corpus = corpus_from_lists(["dax", "dax", "wug"], ["cup dog", "cup hat", "dog"])
        >>> Together().learn(corpus).table()[["word", "object", "score"]]
          word object  score
        0  dax    cup    2.0
        1  wug    dog    1.0
    """

    threshold: ClassVar[float | None] = None
    reads_order: ClassVar[bool] = False
    searches: ClassVar[bool] = False
    is_random: ClassVar[bool] = True
    participants: ClassVar[int] = 100

    def __post_init__(self) -> None:
        check_parameters(self)

    @abstractmethod
    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        """A word x object matrix, higher for likelier pairs. All randomness comes from `rng`."""

    def choose(self, scores: Floats) -> Floats:
        """The probability of picking each object offered, from scores with a row for each trial.

        The default is Luce's choice rule, score / sum of scores, which suits strengths and
        probabilities. A row of zeros gives a uniform choice.
        """
        if scores.min() < 0:
            raise LexiconError(
                f"{type(self).__name__} has negative scores, so it cannot choose in proportion to "
                "them: give it a method choose(self, scores), which may return choose_best(scores)."
            )
        is_all_zero = ~scores.any(axis=1, keepdims=True)
        weights = scores + is_all_zero
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def learn(self, corpus: Corpus, seed: int = 0) -> "Learned":
        """Learn from a whole corpus. The seed fixes the result of a random learner."""
        require_memory_for_scores(corpus)
        scores = self.score(corpus, np.random.default_rng(checked_number("seed", seed, int, 0)))
        scores = checked_scores(scores, corpus, f"{type(self).__name__}.score")
        return Learned(corpus.words.names, corpus.objects.names, scores, self.threshold)


class ChoosesBest(Learner):
    """A learner that picks its highest score at test, as suits cosines and logarithms."""

    def choose(self, scores: Floats) -> Floats:
        return choose_best(scores)


def n_simulated(learner: Learner) -> int:
    return checked_number("participants", learner.participants, int, 1) if learner.is_random else 1


def check_is_random_as_declared(learner: Learner, corpus: Corpus) -> None:
    """Raise if `is_random` is False although two seeds give different scores.

    A subclass that adds randomness to one of our learners inherits that declaration.
    """
    if learner.is_random:
        return
    first = learner.learn(corpus, 1).scores.copy()
    if not np.allclose(first, learner.learn(corpus, 2).scores, rtol=1e-7, atol=1e-12):
        raise LexiconError(
            f"The scores of {type(learner).__name__} depend on `rng`, so one participant cannot "
            "stand for all: declare is_random = True in the class that draws."
        )


def require_memory_for_scores(corpus: Corpus) -> None:
    shape = (len(corpus.words), len(corpus.objects))
    require_memory(
        32 * shape[0] * shape[1], f"{shape[0]:,} x {shape[1]:,} scores", "drop rare words"
    )


def checked_scores(given: Any, corpus: Corpus, source: str) -> Floats:
    shape = (len(corpus.words), len(corpus.objects))
    with suppress(TypeError, ValueError):
        scores = np.asarray(given, float)
        if scores.shape == shape and (scores < np.inf).all():
            return scores
    raise LexiconError(
        f"{source} must return {shape[0]} words x {shape[1]} objects, with no NaN or +inf."
    )


def _shares_by_rank(scores: Floats, threshold: float, n_ranks: int) -> Floats:
    """Return one object's row of `Learned.verbalization`, from its score for each word."""
    shares = np.zeros(len(scores))
    unranked = scores > threshold
    n_ranked = 0
    while n_ranked < n_ranks and unranked.any():
        best = scores[unranked].max()
        tied = unranked & (scores >= best - TIE * abs(best))
        n_tied = tied.sum()
        if n_ranked and n_ranked + n_tied == len(scores):  # words tied for last are not names
            break
        ranks = np.arange(n_ranked, min(n_ranks, n_ranked + n_tied)) + 1
        shares[tied] = (1 / ranks).sum() / n_tied
        unranked &= ~tied
        n_ranked += n_tied
    return shares / (shares.sum() or 1)


@dataclass(frozen=True, eq=False)
class Learned:
    """A learner's scores for every word and object.

    Attributes:
        words: The words' names.
        objects: The objects' names.
        scores: A word x object matrix, higher for likelier pairs. -inf rules a pair out.
        threshold: The score above which a pair is in the learner's lexicon, if it has one.
    """

    words: list[str]
    objects: list[str]
    scores: Floats
    threshold: float | None = None

    @cached_property
    def best(self) -> Floats:
        """Each word's highest score."""
        best: Floats = self.scores.max(axis=1)
        return best

    @cached_property
    def winners(self) -> NDArray[np.bool_]:
        """A word x object mask of each word's highest-scoring objects. Ties are never broken."""
        return self.scores >= (self.best - TIE * np.abs(self.best))[:, None]

    @property
    def chosen(self) -> NDArray[np.bool_]:
        """A mask of the words whose best score is above the threshold, or above -inf if none."""
        return self.best > (-np.inf if self.threshold is None else self.threshold)

    def verbalization(self, synonyms: int = 1) -> pd.DataFrame:
        """An object x word table whose rows sum to 1, for a population's `lexicons`.

        An object gets its best `synonyms` words above the threshold, in proportion to 1 / rank,
        since learners score on different scales. Words that tie share their ranks' weights equally.
        An object with no word has a row of zeros, and a word that no object gets is left out.
        """
        synonyms = checked_number("synonyms", synonyms, int, 1)
        threshold = -np.inf if self.threshold is None else self.threshold
        shares = np.array(
            [_shares_by_rank(scores, threshold, synonyms) for scores in self.scores.T]
        )
        objects, words = pd.Index(self.objects, name="object"), pd.Index(self.words, name="word")
        return pd.DataFrame(shares, objects, words).loc[:, shares.any(axis=0)]

    def table(self) -> pd.DataFrame:
        """Each word's winners, best first: `word`, `object`, `score`, `ties` and `chosen`.

        A word that ties over all of several objects gets a single row, with no object.
        """
        ties = self.winners.sum(axis=1)
        is_undecided = (ties == len(self.objects)) & (ties > 1)
        words, objects = np.nonzero(self.winners & ~is_undecided[:, None])
        words = np.append(words, np.flatnonzero(is_undecided))
        table = pd.DataFrame(
            {
                "word": [self.words[word] for word in words],
                "object": [self.objects[obj] for obj in objects] + [None] * int(is_undecided.sum()),
                "score": self.best[words],
                "ties": ties[words],
                "chosen": self.chosen[words],
            }
        )
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def _repr_html_(self) -> str:
        sizes = f"{len(self.words):,} words and {len(self.objects):,} objects"
        return as_html(f"A lexicon learned from {sizes}, best first.", self.table())


def checked_choice(learner: Learner, offered: Floats) -> Floats:
    """Return `learner.choose(offered)`, or raise unless each row is a probability distribution."""
    chances = np.asarray(learner.choose(offered), float)
    if not (
        chances.shape == offered.shape
        and chances.min() >= 0
        and np.abs(chances.sum(axis=1) - 1).max() < 1e-6
    ):
        has_zeros = not offered.any(axis=1).all()
        raise LexiconError(
            f"{type(learner).__name__}.choose must return a chance for each score that it gets, "
            "and those in a row must sum to 1" + (", even if all are 0." if has_zeros else ".")
        )
    return chances
