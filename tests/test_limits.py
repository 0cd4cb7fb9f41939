"""A count that no machine could get through is refused at once, by its name."""

import pandas as pd
import pytest

from lexicon_abm import LexiconError, fit_rule, read_games, reproduce, score_language, theory
from lexicon_abm.learning.learners import LEARNERS

HUGE = 10**12


def test_shuffles():
    words = {"shape": [0, 0, 1, 1], "size": [0, 1, 0, 1], "word": ["ka", "ki", "ma", "mi"]}
    with pytest.raises(LexiconError, match=r"`shuffles` .* to 1,000,000"):
        score_language(pd.DataFrame(words), ["shape", "size"], shuffles=HUGE)


@pytest.mark.parametrize("name", ["beagle", "fdtri", "isa", "pursuit"])
def test_a_learners_runs(name):
    with pytest.raises(LexiconError, match=r"`runs` .* to 1,000,000"):
        LEARNERS[name](runs=HUGE)


@pytest.mark.parametrize("name", ["runs", "resamples", "folds"])
def test_the_counts_of_a_fit(name):
    log = {"group": [1, 1, 2, 2], "speaker": [*"abcd"], "hearer": [*"badc"]}
    log |= {"word": [*"xyxy"], "reply": "x"}
    with pytest.raises(LexiconError, match=f"`{name}`"):
        fit_rule("recency", read_games(pd.DataFrame(log)), **{name: HUGE})


def test_the_samples_of_a_reproduction(tmp_path):
    with pytest.raises(LexiconError, match=r"`samples` .* to 1,000,000"):
        reproduce("figure-1", tmp_path, samples=HUGE)


@pytest.mark.parametrize("law", [theory.unused_words_distribution, theory.poisson_unused_words])
def test_the_words_of_a_distribution(law):
    with pytest.raises(LexiconError, match="lower `n_words`"):
        law(2, HUGE)
