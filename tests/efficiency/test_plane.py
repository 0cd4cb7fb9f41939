"""The efficiency plane against hand-worked cases, theory and brute force."""

import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

from lexicon_abm import EfficiencyPlane, LexiconError, plots
from lexicon_abm.efficiency.information import least_informative_prior
from lexicon_abm.plots.namings import srgb_of


def entropy(p):
    return -sum(q * math.log2(q) for q in (p, 1 - p) if q)


def information(triples):
    """Between the first two members of each (x, y, probability), term by term."""
    joint, xs, ys = Counter(), Counter(), Counter()
    for x, y, p in triples:
        joint[x, y], xs[x], ys[y] = joint[x, y] + p, xs[x] + p, ys[y] + p
    return sum(p * math.log2(p / xs[x] / ys[y]) for (x, y), p in joint.items() if p)


def random_case(seed, n_objects=4):
    rng = np.random.default_rng(seed)
    similarity = np.maximum(rng.random((n_objects, n_objects)) ** 4, np.eye(n_objects))
    need = rng.integers(4, size=n_objects) + (np.arange(n_objects) == 0)  # some are never named
    return similarity, need, rng.dirichlet([0.5] * 3, n_objects), rng.dirichlet([1] * 2, n_objects)


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_scores_and_distances_term_by_term(seed):
    similarity, need, a, b = random_case(seed)
    plane, p, mind = EfficiencyPlane(similarity, need), need / need.sum(), similarity.copy()
    mind /= mind.sum(axis=1, keepdims=True)

    def shared(one, other):
        cells = itertools.product(range(4), range(one.shape[1]), range(other.shape[1]))
        return information((w, v, p[o] * one[o, w] * other[o, v]) for o, w, v in cells)

    assert plane.score(7 * a)[:2] == pytest.approx(
        (shared(a, np.eye(4)), shared(a, mind)), abs=1e-9
    )
    if np.count_nonzero(need) > 1:
        assert plane.distance(a, b) == pytest.approx(
            1 - shared(a, b) / max(shared(a, a), shared(b, b))
        )
        assert plane.distance(a, a[:, ::-1]) == pytest.approx(0, abs=1e-9)


def test_the_frontier_of_a_binary_symmetric_channel():
    """By Wyner and Ziv's lemma it is 1 - h(q) against 1 - h(q (1 - e) + e (1 - q))."""
    e, plane = 0.1, EfficiencyPlane([[0.9, 0.1], [0.1, 0.9]])

    def objective(q, beta):
        return 1 - entropy(q) - beta * (1 - entropy(q * (1 - e) + e * (1 - q)))

    for beta, complexity, informativeness in plane.frontier.itertuples(index=False):
        best = minimize_scalar(objective, bounds=(0, 0.5), args=(beta,), options={"xatol": 1e-12})
        assert (complexity - beta * informativeness) / beta == pytest.approx(
            best.fun / beta, abs=1e-3
        )
    for q in (0, 0.02, 0.1, 0.3, 0.5):
        assert plane.score([[1 - q, q], [q, 1 - q]]).inefficiency < 0.002


@pytest.mark.parametrize("seed", range(4))
def test_no_partition_beats_the_frontier(seed):
    plane = EfficiencyPlane(*random_case(seed, 5)[:2])
    beta, complexity, informativeness = plane.frontier.to_numpy().T
    for words in itertools.product(range(1), range(2), range(3), range(4), range(5)):
        score = plane.score(np.eye(5)[list(words)])
        gaps = (score.complexity - complexity) / beta - (score.informativeness - informativeness)
        assert gaps.min() > -0.005


def test_where_the_frontier_jumps():
    """The values are from an independent search, over 4,000 values of β."""
    plane = EfficiencyPlane(0.98 * np.eye(40) + 0.02)
    assert plane.score(0.5 * np.eye(40) + 0.5 / 40).inefficiency < 0.005
    assert plane.score(np.eye(2)[np.arange(40) // 20]).inefficiency == pytest.approx(
        0.179, abs=0.005
    )


def test_words_that_cut_across_siblings_say_nothing():
    plane = EfficiencyPlane(np.kron(np.eye(2), np.ones((2, 2))))
    assert plane.score(np.eye(2)[[0, 0, 1, 1]]) == pytest.approx((1, 1, 0), abs=1e-9)
    assert plane.score(np.eye(2)[[0, 1, 0, 1]]) == pytest.approx((1, 0, 1), abs=1e-9)
    assert math.isnan(plane.distance(np.ones((4, 1)), np.ones((4, 2))))


def test_the_prior_that_reaches_a_z_channels_capacity():
    assert least_informative_prior(np.array([[1, 0], [0.5, 0.5]])) == pytest.approx([0.6, 0.4])


def test_rows_are_matched_by_their_labels():
    similarity, need, a, _ = random_case(1)
    names = list("wxyz")
    plane = EfficiencyPlane(pd.DataFrame(similarity, names), pd.Series(need, names)[::-1])
    expected = EfficiencyPlane(similarity, need).score(a)
    assert plane.score(pd.DataFrame(a, names)[::-1]) == plane.score(a) == expected
    with pytest.raises(LexiconError, match="name them alike"):
        plane.score(pd.DataFrame(a, list("abcd")))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([np.ones((2, 3))], "square, not 2 x 3"),
        ([[[1, 2], [0, 1]]], "from 0 to 1, but holds 2"),
        ([[[1, -1], [0, 1]]], "at least 0"),
        ([[[1, 0], [0, 0]]], "only zeros for the object 1"),
        ([[[1, 0], [0]]], "rows of one length"),
        ([1 - np.eye(2)], "as distances do"),
        ([np.eye(1001)], "up to 1,000"),
        ([np.eye(2), [1, 2, 3]], "`need` must have 2 numbers"),
        ([np.eye(2), [0, 0]], "one above 0"),
    ],
)
def test_a_plane_that_cannot_be(arguments, cause):
    with pytest.raises(LexiconError, match=cause):
        EfficiencyPlane(*arguments)


@pytest.mark.parametrize(
    ("naming", "cause"),
    [
        (np.ones((3, 2)), "has 3 rows"),
        ([0, 1], "a table"),
        ([[1], [np.nan]], "no empty cell"),
        ([[1], [0]], "only zeros"),
    ],
)
def test_a_naming_that_cannot_be(naming, cause):
    with pytest.raises(LexiconError, match=cause):
        EfficiencyPlane(np.eye(2)).score(naming)


def test_what_the_plots_draw():
    naming = np.array([[3, 1], [1, 0], [0, 1], [1, 3]])
    lines = plots.plot_naming(naming).lines
    assert sorted(line.get_ydata().tolist() for line in lines) == [
        [0.25, 0, 1, 0.75],
        [0.75, 1, 0, 0.25],
    ]
    shuffled = plots.plot_naming(pd.DataFrame(naming, [10, 20, 30, 40])[::-1]).lines[0]
    assert shuffled.get_xydata().tolist() == np.c_[[10, 20, 30, 40], lines[0].get_ydata()].tolist()
    ax = plots.plot_naming(naming, "grid")
    assert ax.images[0].get_array()[..., 3].tolist() == [[0.75, 1], [1, 0.75]]
    assert [border[0, 1] for border in ax.collections[0].get_segments()] == [0.5, 0.5]
    plane = EfficiencyPlane(np.eye(4))
    points = plots.plot_efficiency(plane, {"own": [naming]}).collections[0].get_offsets()
    assert points.tolist() == [pytest.approx([1 - entropy(0.25) / 2] * 2)]
    with pytest.raises(LexiconError, match="square number"):
        plots.plot_naming(naming[:3], "grid")


def test_the_primaries_of_srgb():
    lab = [[53.24, 80.09, 67.2], [87.73, -86.18, 83.18], [32.3, 79.19, -107.86], [100, 0, 0]]
    assert srgb_of(np.array(lab)) == pytest.approx(np.r_[np.eye(3), [[1, 1, 1]]], abs=0.01)
