"""A language of one's own: its score, its Mantel test and its picture."""

import math
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
import structure_by_hand
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text

from lexicon_abm import LexiconError, plots, score_language

FEATURES = ["shape", "size"]


def language(words, sizes=(2, 2)):
    return pd.DataFrame(product(*map(range, sizes)), columns=FEATURES).assign(word=words)


def test_a_language_by_hand():
    # The six pairs differ in 1, 1, 2, 2, 1, 1 features, and their words by 1/2, 1/2, 1, 1, 1, 2/3.
    # About the means, the products sum to 4/9, and the squares to 4/3 and 17/54.
    score = score_language(language(["ka", "ki", "ma", "mou"]), FEATURES, shuffles=2)
    assert score.compositionality == pytest.approx(4 / 9 / math.sqrt(4 / 3 * 17 / 54))


@given(st.lists(st.text("abc", min_size=1, max_size=5), min_size=6, max_size=6))
def test_any_language_scores_as_defined_in_any_order(words):
    table = language(words, (2, 3))
    expected = structure_by_hand.compositionality(list(product(range(2), range(3))), words)
    as_lists = table.assign(word=[[ord(letter) for letter in word] for word in words])
    for one, features in ((table[::-1], FEATURES), (as_lists.set_index(FEATURES), None)):
        score = score_language(one, features, shuffles=2).compositionality
        assert score == pytest.approx(expected, nan_ok=True)


def test_the_mantel_test_against_every_shuffle():
    words, meanings = ["ka", "ki", "kop", "ma", "mi", "tu"], list(product(range(2), range(3)))
    every = np.array([structure_by_hand.compositionality(meanings, w) for w in permutations(words)])
    z, p, shuffles = (every[0] - every.mean()) / every.std(), np.mean(every > every[0] - 1e-9), 2000
    score = score_language(language(words, (2, 3)), FEATURES, shuffles=shuffles)
    assert abs(score.z - z) < 4 * math.sqrt((1 + z**2 / 2) / shuffles)
    assert abs(score.p - p) < 4 * math.sqrt(p * (1 - p) / shuffles)
    again = [
        score_language(language(words, (2, 3)), FEATURES, shuffles=9, seed=s) for s in (1, 1, 2)
    ]
    assert again[0] == again[1] != again[2]


def test_one_word_for_all_has_no_score():
    assert np.isnan(score_language(language(["a"] * 4), FEATURES)).all()


def test_the_ten_published_scores(real_data):
    def distance(first, second):
        angle = abs(first["Angle"] - second["Angle"])
        return (first["Shape"] != second["Shape"]) + min(angle, 360 - angle) / 180

    table = pd.read_csv(real_data / "languages" / "input_languages.csv")
    scores = [
        score_language(one, ["Shape", "Angle"], "Word", distance=distance, shuffles=2)[0]
        for _, one in table.groupby("InputCondition")
    ]
    published = [0.073, 0.349, 0.582, 0.694, 0.846, 0.090, 0.252, 0.595, 0.786, 0.839]
    assert np.round(scores, 3).tolist() == published


@pytest.mark.parametrize(
    ("words", "arguments", "cause"),
    [
        (list("abcd"), {"features": None}, "Give `features`"),
        (list("abcd"), {"features": ["shap"]}, "did you mean 'shape'"),
        (list("abcd"), {"features": ["shape"]}, "several rows"),
        (list("abcd"), {"features": [*FEATURES, "word"]}, "no other"),
        (list("abcd"), {"word": "Word"}, "did you mean 'word'"),
        (list("abcd"), {"distance": lambda first, second: math.nan}, "`distance`"),
        (list("abcd"), {"distance": lambda first, second: first["size"]}, "same both ways"),
        (list("abcd"), {"shuffles": 1}, "`shuffles`"),
        (["a", "b", "c", None], {}, "empty cell"),
        (["a", "b", "c", ""], {}, "empty cell"),
        (["a", "b", "c", "d "], {}, "strip"),
        (list("abcd"), {"word": ["word"]}, "one column"),
        ([1, 2, 3, 4], {}, "must be text"),
    ],
)
def test_what_cannot_be_scored(words, arguments, cause):
    with pytest.raises(LexiconError, match=cause):
        score_language(language(words), **{"features": FEATURES} | arguments)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table: table[[*table, "size"]], "columns of one name"),
        (lambda table: table[[*table, "word"]], "columns of one name"),
        (lambda table: table.assign(size=["big", "small", "big", ""]), "empty cell"),
        (lambda table: table.assign(size=[[0], [1], [0], [1]]), "one value in a cell"),
    ],
)
def test_tables_that_cannot_be_scored(spoil, cause):
    with pytest.raises(LexiconError, match=cause):
        score_language(spoil(language(list("abcd"))), FEATURES)


def test_features_may_be_in_the_index_too():
    table = language(list("abcd")).set_index(FEATURES, drop=False)
    assert len(plots.plot_language(table, FEATURES).artists) == 4


def test_the_picture_puts_each_word_at_its_features():
    ax = plots.plot_language(language(["ka", "ki", "ko", "ma", None, "mo"], (2, 3))[::-1], FEATURES)
    drawn = {box.xy: "".join(text.get_text() for text in box.findobj(Text)) for box in ax.artists}
    assert drawn == {(0, 0): "ka", (1, 0): "ki", (2, 0): "ko", (0, 1): "ma", (2, 1): "mo"}
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("shape", "size")
