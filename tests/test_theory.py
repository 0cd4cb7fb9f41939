import itertools
from fractions import Fraction
from math import comb

import numpy as np
import pytest

from lexicon_abm import LexiconError, theory


def test_against_every_assignment():
    unused = [3 - len(set(words)) for words in itertools.product(range(3), repeat=5)]
    assert theory.unused_words_distribution(5, 3) == pytest.approx(
        np.bincount(unused, minlength=4) / 3**5
    )
    assert theory.occupancy_error(5, 3) == pytest.approx(1 - (3 - np.mean(unused)) / 5)
    assert theory.occupancy_error(5, 1) == pytest.approx(0.8)


@pytest.mark.parametrize("m", [0, 40, 68, 100])
def test_equation_1_in_whole_numbers_at_a_thousand_objects(m):
    n, h = 1000, 500
    terms = (comb(h - m, v) * (-1) ** v * (h - m - v) ** n for v in range(h - m + 1))
    exact = float(Fraction(comb(h, m) * sum(terms), h**n))
    assert theory.unused_words_distribution(n, h)[m] == pytest.approx(exact, rel=1e-9, abs=0)


def test_equation_2_is_the_limit():
    exact, limit = (
        theory.unused_words_distribution(8000, 1000),
        theory.poisson_unused_words(8000, 1000),
    )
    assert np.abs(exact - limit).max() < 0.002


def test_published_levels():
    assert theory.limiting_occupancy_error(0.5) == pytest.approx(0.5677, abs=5e-5)
    assert theory.occupancy_error(10**6, 10**6 // 2) == pytest.approx(0.5677, abs=5e-5)
    assert [theory.optimal_error(alpha) for alpha in (0.25, 1, 3)] == [0.75, 0, 0]
    with pytest.raises(LexiconError, match="n_words"):
        theory.occupancy_error(4, 0)
