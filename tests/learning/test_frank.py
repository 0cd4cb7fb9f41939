import math
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learners.frank import Frank
from lexicon_abm.learning.learners.frank_posterior import Posterior
from lexicon_abm.learning.scoring import evaluate


def corpus_of(situations):
    return Corpus.of_tokens(*zip(*situations, strict=True))


def subsets(items):
    return [subset for size in range(len(items) + 1) for subset in combinations(items, size)]


def lexicon_of(learned):
    held = np.argwhere(learned.scores > learned.threshold)
    return {(learned.words[word], learned.objects[obj]) for word, obj in held}


def brute_force(model, situations, lexicon):
    situations = [(words, set(objects)) for words, objects in situations if objects]
    held = {word for word, _ in lexicon}
    weights = {w: model.kappa if w in held else 1 for words, _ in situations for w in words}

    def from_object(word, obj):
        names = [name for name, named in lexicon if named == obj]
        return (word in names) / len(names) if names else weights[word] / sum(weights.values())

    def chance(word, intention):
        idle = from_object(word, None)
        referring = np.mean([from_object(word, obj) for obj in intention]) if intention else idle
        return model.gamma * referring + (1 - model.gamma) * idle

    return -model.alpha * len(lexicon) + sum(
        math.log(np.mean([math.prod(chance(w, meant) for w in words) for meant in subsets(seen)]))
        for words, seen in situations
    )


def test_by_hand():
    # P_NR is 1/3 for a and 2/3 for b. Meaning X makes them 2/3 and 1/3; Y has no name.
    corpus = corpus_of([("aab", "X"), ("b", "Y"), ("c", "")])
    value = Frank(alpha=2, gamma=0.5, kappa=0.5).log_posterior(corpus, [("a", "X")] * 2)
    assert value == pytest.approx(-2 + math.log((2 / 27 + 4 / 27) / 2 * 2 / 3))


@given(
    st.lists(
        st.tuples(st.text("abcde", max_size=5), st.text("UVWXYZ", max_size=7), st.booleans()),
        max_size=5,
    ),
    st.sets(st.tuples(st.sampled_from("abcde"), st.sampled_from("UVWXYZ")), max_size=9),
    st.floats(0, 0.999),
    st.floats(0.001, 1),
)
def test_the_posterior_equals_the_sum_over_all_intentions(drawn, lexicon, gamma, kappa):
    situations = [(words * (8 if long else 1), objects) for words, objects, long in drawn]
    situations += [("abcde", ""), ("", "UVWXYZ")]
    model = Frank(gamma=gamma, kappa=kappa)
    assert model.log_posterior(corpus_of(situations), lexicon) == pytest.approx(
        brute_force(model, situations, lexicon), rel=1e-10, abs=1e-10
    )


def test_a_very_long_utterance_does_not_overflow():
    value = Frank(gamma=0.5, kappa=0.5).log_posterior(
        corpus_of([("a" * 5000, "X"), ("b", "Y")]), [("a", "X")]
    )
    assert value == pytest.approx(-7 + 5001 * math.log(2 / 3) - math.log(2))


def test_the_slope_is_the_derivative_in_log_z():
    posterior = Posterior(corpus_of([("aabc", "XYZ"), ("abc" * 9, "XY")]), 7, 0.1, 0.05)
    for pair in (0, 0), (1, 0), (1, 1):
        posterior.toggle(pair)
    here, near = (
        posterior.referential_terms(posterior.situations, z) for z in (2.0, 2 * math.exp(1e-7))
    )
    np.testing.assert_allclose((near[0] - here[0]) / 1e-7, here[1], rtol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_best_of_all_lexicons(seed):
    rng = np.random.default_rng(seed)
    seen = [rng.choice(3, 2, replace=False) for _ in range(30)]
    corpus = corpus_of(
        [(["abc"[ids[0]], rng.choice(list("abc"))], ["XYZ"[i] for i in ids]) for ids in seen]
    )
    model = Frank(alpha=0.5, gamma=0.5, kappa=0.5, steps=2000)
    best = max(model.log_posterior(corpus, pairs) for pairs in subsets([*product("abc", "XYZ")]))
    assert model.log_posterior(corpus, lexicon_of(model.learn(corpus, seed))) == pytest.approx(best)


def test_chance_decides_between_objects_that_are_always_together():
    corpus = corpus_of([("a", "XY")] * 8 + [([f"word{index}"], "Z") for index in range(300)])
    model = Frank(alpha=12, gamma=0.5, steps=300)
    found = {frozenset(lexicon_of(model.learn(corpus, seed))) for seed in range(10)}
    assert found == {frozenset({("a", "X")}), frozenset({("a", "Y")})}


def test_many_objects_in_view():
    objects = [str(index) for index in range(100)]
    corpus = corpus_of([(objects[:3], objects)])
    assert Frank().log_posterior(corpus, []) == pytest.approx(3 * math.log(1 / 3))


def test_limits_and_unknown_names_are_refused():
    names = [str(index) for index in range(101)]
    with pytest.raises(LexiconError, match="at most 100"):
        Frank().learn(corpus_of([("a", names)]))
    with pytest.raises(LexiconError, match="more than 12 objects"):
        Frank().log_posterior(corpus_of([("a", names[:13])]), product("a", names[:13]))
    with pytest.raises(LexiconError, match="object 'Y' never occurs"):
        Frank().log_posterior(corpus_of([("a", "X")]), [("a", "Y")])


@pytest.mark.parametrize("seed", range(2))
def test_rollins(rollins, seed):
    corpus, gold = rollins
    learned = Frank().learn(corpus, seed)
    lexicon = lexicon_of(learned)
    assert len(lexicon) == 24
    assert Frank().log_posterior(corpus, lexicon) == pytest.approx(-14897.07, abs=0.005)
    assert 0.49 < evaluate(learned, gold, check=False).f < 0.525
