from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.hybrids import Hybrid
from lexicon_abm.learning.learner import Learned, Learner
from lexicon_abm.learning.learners.beagle import Beagle
from lexicon_abm.learning.learners.counting import Cooccurrence, Pmi
from lexicon_abm.learning.learners.esa import Esa
from lexicon_abm.learning.predication import Predication
from lexicon_abm.learning.scoring import credit, evaluate, precision_recall
from lexicon_abm.learning.tuning import pair_table, tune

SMALL = Corpus.of_tokens([["a"], ["b"]], [["X"], ["Y"]])


@dataclass(frozen=True)
class Given(Learner):
    matrix: list

    def score(self, corpus, rng):
        return np.array(self.matrix, float)


def noisy(seed):
    rng = np.random.default_rng(seed)
    objects = rng.integers(6, size=(25, 3))
    words = np.column_stack(
        [objects[:, 0] + 6 * rng.integers(2, size=25), rng.integers(16, size=25)]
    )
    corpus = Corpus.of_tokens(words.astype(str).tolist(), objects.astype(str).tolist())
    gold = {(word, str(int(word) % 6)) for word in corpus.words.names if int(word) < 12}
    return corpus, gold | {(corpus.words.names[0], "1")}


def test_hybrid_by_hand():
    first, second = Given([[1, -np.inf], [3, 4]]), Given([[1, 1], [-np.inf, -2]])
    assert_array_equal(Hybrid(first, second, 2).learn(SMALL).scores, [[3, -np.inf], [-np.inf, 0]])
    assert_array_equal(Hybrid(first, second, 0).learn(SMALL).scores, first.matrix)


def test_each_part_scores_as_it_would_alone():
    corpus, parts = noisy(0)[0], (Beagle(10, runs=1), Beagle(20, runs=2))
    first, second = (part.learn(corpus, 3).scores for part in parts)
    assert_array_equal(Hybrid(*parts, 2).learn(corpus, 3).scores, first + 2 * second)


@pytest.mark.parametrize("first", [None, Cooccurrence(), Pmi()])
def test_the_tuned_learner_repeats_its_scores_and_was_computed_once(first):
    calls = []

    class Counted(Beagle):
        def vectors(self, corpus, rng):
            calls.append(1)
            return super().vectors(corpus, rng)

    corpus, gold = noisy(0)
    tuned = tune(Counted(30, runs=2), corpus, gold, first=first, seed=4)
    assert len(calls) == 2
    assert_allclose(tuned.learner.learn(corpus, 4).scores, tuned.learned.scores)
    best = tuned.trials.sort_values(["matches", "f_gold_words"]).iloc[-1]
    assert tuned.scores[:2] == pytest.approx((best["matches"], best["f_gold_words"]))


@pytest.mark.parametrize("seed", range(4))
def test_cross_validation_against_brute_force(seed):
    corpus, gold = noisy(seed)
    sizes, weights = (1, 3, 8), (0, 0.01, 5)
    results = [
        Hybrid(Cooccurrence(), Predication(Esa(), n), c).learn(corpus)
        for n in sizes
        for c in weights
    ]
    totals = np.zeros(3)
    for word in {word for word, _ in gold}:
        others, row = {pair for pair in gold if pair[0] != word}, corpus.words.names.index(word)
        merits = [np.round(evaluate(result, others)[:2], 9).tolist() for result in results]
        outcomes = []
        for result, merit in zip(results, merits, strict=True):
            if merit == max(merits):
                curve = precision_recall(result, others, gold_words_only=True)
                passes = result.best[row] >= curve["score"][curve["f"].round(9).idxmax()] - 1e-10
                own = credit(result, gold)[0][row]
                outcomes.append([own, own * passes, passes])
        totals += np.mean(outcomes, axis=0)
    grid = {"n_neighbors": sizes, "powers": [1], "weights": weights}
    tuned = tune(Esa(), corpus, gold, first=Cooccurrence(), **grid)
    assert tuned.cv_matches == pytest.approx(totals[0])
    assert tuned.cv_f_gold_words == pytest.approx(2 * totals[1] / (totals[2] + len(gold)))
    expected = [evaluate(result, gold)[:2] for result in results]
    assert_allclose(tuned.trials[["matches", "f_gold_words"]], expected)


def test_cross_validation_exposes_a_weight_that_fits_only_the_gold():
    first, second = Given([[1, 0], [1, 0]]), Given([[0, 1], [0, 1]])
    tuned = tune(second, SMALL, {("a", "X"), ("b", "Y")}, first=first, weights=[0.5, 2])
    assert (tuned.scores.matches, tuned.cv_matches) == (1, 0)


def test_pair_table_agrees_with_tuning_each_pair():
    corpus, gold = noisy(1)
    learned = {"cooc": Cooccurrence().learn(corpus), "pmi": Pmi().learn(corpus)}
    tuned = tune(Pmi(), corpus, gold, first=Cooccurrence())
    table = pair_table(learned, gold)
    assert table.loc["cooc", "pmi"] == pytest.approx(tuned.scores.matches)
    assert table.loc["pmi", "pmi"] == pytest.approx(evaluate(learned["pmi"], gold).matches)
    for measure, value in {
        "weight": tuned.learner.weight,
        "cv_f_gold_words": tuned.cv_f_gold_words,
    }.items():
        assert pair_table(learned, gold, measure=measure).loc["cooc", "pmi"] == value


GOLD = {("a", "X"), ("b", "Y")}
REORDERED = Learned(["b", "a"], ["X", "Y"], np.eye(2))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Hybrid(Esa(), Esa(), -1), "`weight`"),
        (lambda: Hybrid("esa", Esa()), "two learners"),
        (lambda: Hybrid(Esa(), Given([1, 2])).learn(SMALL), "shapes"),
        (lambda: tune(Pmi(), SMALL, GOLD), "nothing to tune"),
        (lambda: tune(Esa(), SMALL, GOLD, powers=[]), "`powers` is empty"),
        (lambda: tune(Esa(), SMALL, {("a", "X")}), "two gold words"),
        (lambda: pair_table({"a": Esa().learn(SMALL), "b": REORDERED}, GOLD), "same corpus"),
        (lambda: pair_table({"b": REORDERED}, GOLD, measure="match"), "matches"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(LexiconError, match=message):
        attempt()


@pytest.mark.slow
def test_the_tuned_hybrid_on_rollins(rollins):
    corpus, gold = rollins
    results = [tune(Beagle(), corpus, gold, first=Cooccurrence(), seed=seed) for seed in range(3)]
    assert np.mean([tuned.scores.matches for tuned in results]) >= 29
    assert np.mean([tuned.scores.f_gold_words for tuned in results]) >= 0.8
