"""Precision, recall and F against a gold lexicon, the set of correct word-object pairs.

Each word proposes its best object. If several tie, it earns the fraction of them that are correct.
For a set of words, with `hits` the sum of what they earn:

    precision = hits / words,  recall = hits / gold pairs,  F = 2 hits / (words + gold pairs)
"""

import warnings
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.learner import TIE, Learned

Gold = Collection[tuple[str, str]]
"""(word, object) pairs."""


class UnmatchedGoldWarning(UserWarning):
    """Part of a gold lexicon does not occur in the corpus, and counts as missed."""


class Scores(NamedTuple):
    """How well a learner's scores agree with a gold lexicon.

    Attributes:
        matches: The number of words whose best object is correct. Ties earn a fraction.
        f_gold_words: The best F over all thresholds, when only the gold words are ranked.
        f_all_words: The best F over all thresholds, when the whole vocabulary is ranked.
        precision: The precision at the learner's own threshold, or None if it has none.
        recall: The recall at that threshold, or None.
        f: The harmonic mean of those two, or None.
    """

    matches: float
    f_gold_words: float
    f_all_words: float
    precision: float | None
    recall: float | None
    f: float | None


def as_pairs(gold: Gold) -> set[tuple[str, str]]:
    """The distinct pairs. A mapping is from each word to its object."""
    return set(gold.items() if isinstance(gold, Mapping) else map(tuple, gold))


def check_gold(gold: Gold, words: Collection[str], objects: Collection[str]) -> None:
    """Warn of gold words and objects that never occur; refuse a gold of which no pair does."""
    gold, words, objects = as_pairs(gold), set(words), set(objects)
    if not any(word in words and obj in objects for word, obj in gold):
        raise LexiconError(
            "No pair of the gold lexicon occurs in the corpus: each pair is a word and then its "
            "object, spelled as in the corpus."
        )
    absent_words = sorted({word for word, _ in gold} - words)
    absent_objects = sorted({obj for _, obj in gold} - objects)
    for kind, absent in (("words", absent_words), ("objects", absent_objects)):
        if absent:
            some = ", ".join(absent[:5])
            if len(absent) > 5:
                some += f" and {len(absent) - 5} more"
            message = f"Gold {kind} that never occur in the corpus count as missed: {some}."
            warnings.warn(message, UnmatchedGoldWarning, stacklevel=2)


def credit(learned: Learned, gold: Gold) -> tuple[Floats, NDArray[np.bool_]]:
    """For each word: the share of its tied winners that are gold, and whether it is a gold word."""
    words = {word: index for index, word in enumerate(learned.words)}
    objects = {obj: index for index, obj in enumerate(learned.objects)}
    earned, is_gold = np.zeros(len(words)), np.zeros(len(words), bool)
    for word, obj in as_pairs(gold):
        if word in words:
            is_gold[words[word]] = True
            earned[words[word]] += obj in objects and learned.winners[words[word], objects[obj]]
    return earned / learned.winners.sum(axis=1), is_gold


def _curve(best: Floats, earned: Floats, n_pairs: int) -> pd.DataFrame:
    order = np.argsort(-best, kind="stable")
    ranked = best[order]
    ends_a_tie = np.ones(len(ranked), bool)
    ends_a_tie[:-1] = ranked[1:] < ranked[:-1] - TIE * np.abs(ranked[:-1])
    kept = np.flatnonzero(ends_a_tie) + 1
    hits = earned[order].cumsum()[ends_a_tie]
    columns = {"precision": hits / kept, "recall": hits / n_pairs, "f": 2 * hits / (kept + n_pairs)}
    return pd.DataFrame({"words": kept, "score": ranked[ends_a_tie], **columns})


def _best_f(best: Floats, earned: Floats, n_pairs: int) -> float:
    return float(_curve(best, earned, n_pairs)["f"].to_numpy().max(initial=0))


def precision_recall(
    learned: Learned, gold: Gold, *, gold_words_only: bool = False
) -> pd.DataFrame:
    """A table of precision, recall and F at each threshold on the words' best scores.

    A threshold falls only between different scores, so words that tie are kept together.

    Args:
        learned: What a learner returned.
        gold: The correct (word, object) pairs.
        gold_words_only: Whether to rank only the gold words, rather than the whole vocabulary.
    """
    earned, is_gold = credit(learned, gold)
    ranked = is_gold if gold_words_only else slice(None)
    return _curve(learned.best[ranked], earned[ranked], len(as_pairs(gold)))


def evaluate(learned: Learned, gold: Gold, *, check: bool = True) -> Scores:
    """Score what was learned against a gold lexicon.

    Args:
        learned: What a learner returned.
        gold: The correct (word, object) pairs.
        check: Whether to report gold pairs that do not occur in the corpus.

    Returns:
        `matches`, `f_gold_words`, `f_all_words`, and the `precision`, `recall` and `f` of the
        learner's own threshold, which are None if it has none.

    Example:
        >>> from lexicon_abm.learning import corpus_from_lists, evaluate, parse_learner
        >>> corpus = corpus_from_lists(["dax", "dax", "wug"], ["cup dog", "cup hat", "dog hat"])
        >>> learned = parse_learner("cooc").learn(corpus)
        >>> evaluate(learned, {("dax", "cup"), ("wug", "dog")}).matches  # "wug" is a tie
        1.5
    """
    if check:
        check_gold(gold, learned.words, learned.objects)
    earned, is_gold = credit(learned, gold)
    n_pairs = len(as_pairs(gold))
    f_gold = _best_f(learned.best[is_gold], earned[is_gold], n_pairs)
    f_all = _best_f(learned.best, earned, n_pairs)
    if learned.threshold is None:
        return Scores(float(earned.sum()), f_gold, f_all, None, None, None)
    hits, kept = float(earned[learned.chosen].sum()), int(learned.chosen.sum())
    precision, recall, f = hits / max(kept, 1), hits / n_pairs, 2 * hits / (kept + n_pairs)
    return Scores(float(earned.sum()), f_gold, f_all, precision, recall, f)
