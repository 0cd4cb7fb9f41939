"""Compositionality and the two rules for structured meanings, straight from their definitions."""

import math
import statistics
from collections import Counter
from functools import cache
from itertools import combinations, permutations, product

import numpy as np


@cache
def edit_distance(first, second):
    if not (first and second):
        return len(first or second)
    return min(
        edit_distance(first[1:], second) + 1,
        edit_distance(first, second[1:]) + 1,
        edit_distance(first[1:], second[1:]) + (first[0] != second[0]),
    )


def compositionality(meanings, words):
    apart = [sum(a != b for a, b in zip(*two, strict=True)) for two in combinations(meanings, 2)]
    edits = [edit_distance(*two) / max(map(len, two)) for two in combinations(words, 2)]
    return statistics.correlation(apart, edits) if len(set(edits)) > 1 else math.nan


OBJECTS, WORDS = ("02", "03", "12", "13"), ("aa", "ab", "ba", "bb")
LANGUAGES = np.array(list(product(range(4), repeat=4)))


def _class_and_string(language):
    words = [WORDS[word] for word in language]
    named = {word: [o for o, w in zip(OBJECTS, words, strict=True) if w == word] for word in words}
    string = ".".join(f"S{','.join(objects)}{word}" for word, objects in named.items())
    if len(named) < 4:
        return "degenerate" if len(named) == 1 else "other", string
    if math.isclose(compositionality(OBJECTS, words), 1):
        return "compositional", "SAB.A0a.A1b.B2a.B3b"
    return "holistic", string


CLASSES, _STRINGS = np.array([_class_and_string(language) for language in LANGUAGES]).T
BITS = np.array([sum(-math.log2(s.count(c) / len(s)) for c in s) for s in _STRINGS])
_HAS = LANGUAGES[:, :, None] == np.arange(4)  # language x object x word


def posterior(counts, slips):
    logs = (np.log2(np.where(_HAS, 1 - slips, slips / 3)) * counts).sum((1, 2)) - BITS
    weights = 2 ** (logs - logs.max())
    return weights / weights.sum()


def bayesian_speech(counts, pragmatic, slips):
    kept = (_HAS / np.maximum(_HAS.sum(1, keepdims=True), 1)).sum(2, keepdims=True) ** pragmatic
    slipping = np.where(np.eye(4), 1 - slips, slips / 3)
    return np.tensordot(posterior(counts, slips), _HAS * kept + (1 - kept) / 4, 1) @ slipping


def bayesian_hearing(counts, slips, in_view=slice(None)):
    has = _HAS[:, in_view]
    candidates = has | ~has.any(1, keepdims=True)
    return np.tensordot(posterior(counts, slips), candidates / candidates.sum(1, keepdims=True), 1)


def _blanked(text, kept):
    return "".join(symbol if place in kept else "*" for place, symbol in enumerate(text))


@cache
def _components(text):
    sizes, places = range(1, len(text) + 1), range(len(text))
    return {_blanked(text, kept) for size in sizes for kept in combinations(places, size)}


def _partitions(places):
    if not places:
        yield []
        return
    for sets in _partitions(places[1:]):
        yield [[places[0]], *sets]
        for one in sets:
            yield [[places[0], *other] if other is one else other for other in sets]


@cache
def _splits(meaning, word):
    """Each is a list of (component of the meaning, component of the word, features in it)."""
    return [
        [
            (_blanked(meaning, one), _blanked(word, stretch), len(one))
            for one, stretch in zip(sets, stretches, strict=True)
        ]
        for sets in _partitions(range(len(meaning)))
        for cuts in combinations(range(1, len(word)), len(sets) - 1)
        for stretches in permutations(map(range, (0, *cuts), (*cuts, len(word))))
    ]


def component_scores(meanings, words, heard, given=()):
    """Meaning x word: the best split's score, times the number of features to keep ties exact.

    The agent was `given` a starting lexicon, and has since `heard` more. Both are lists of
    (meaning, word), with a pair repeated as often as it counts.
    """
    weights, everything = Counter(), [set().union(*map(_components, s)) for s in (meanings, words)]

    def hear(pairs):
        for (meaning, word), times in Counter(map(tuple, pairs)).items():
            for own, said in product(*everything):
                observed = (own in _components(meaning)) + (said in _components(word))
                weights[own, said] += times * (0, -1, 1)[observed]

    def score(meaning, word):
        return max(
            sum(weights[own, said] * size for own, said, size in split)
            for split in _splits(meaning, word)
        )

    hear(given)
    for meaning in meanings:  # a whole pair's weight is raised until the agent says its given word
        for word in _single(statistics.multimode(w for m, w in given if m == meaning)):
            while any(score(meaning, w) >= score(meaning, word) for w in words if w != word):
                weights[meaning, word] += 1
    hear(heard)
    return np.array([[score(meaning, word) for word in words] for meaning in meanings])


def _single(values):
    return values if len(values) == 1 else []
