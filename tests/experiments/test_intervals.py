"""Intervals of means stay within a measure's range, and cover the truth."""

import math

import numpy as np
import pytest
from scipy import stats

from lexicon_abm import Study, load_results, summarize, sweep
from lexicon_abm.experiments.intervals import mean_interval
from lexicon_abm.measures import CORRELATION, MEASURES, NON_NEGATIVE, SHARE, UNBOUNDED, range_of


def interval(values, within):
    values = np.asarray(values, float)
    return mean_interval(values.mean(-1), stats.sem(values, axis=-1), values.shape[-1], within)


@pytest.mark.parametrize(("yes", "n"), [(0, 2), (1, 2), (0, 20), (1, 20), (13, 20), (400, 400)])
def test_yes_or_no_outcomes_have_the_exact_binomial_interval(yes, n):
    exact, outcomes = np.array(stats.binomtest(yes, n).proportion_ci()), np.arange(n) < yes
    assert interval(outcomes, SHARE) == pytest.approx(exact)
    assert interval(outcomes * (1 + 1e-15), SHARE) == pytest.approx(exact)
    assert interval(2 * outcomes - 1, CORRELATION) == pytest.approx(2 * exact - 1)


@pytest.mark.parametrize("within", [SHARE, CORRELATION, NON_NEGATIVE, UNBOUNDED])
def test_far_from_the_ends_of_the_range_it_is_students(within):
    values = np.random.default_rng(1).normal(0.4, 0.001, 8)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert interval(values, within) == pytest.approx(student, abs=0.005 * np.ptp(student))
    assert interval([0.25] * 3, within) == (0.25, 0.25)
    assert np.isnan(mean_interval(math.nan, math.nan, 0, within)).all()


@pytest.mark.parametrize("n", [2, 5, 20, 100])
@pytest.mark.parametrize(
    ("law", "within"),
    [
        (stats.bernoulli(0.03), SHARE),
        (stats.beta(20, 2), SHARE),
        (stats.beta(4, 2, loc=-1, scale=2), CORRELATION),
        (stats.gamma(3), NON_NEGATIVE),
    ],
)
def test_it_stays_in_range_and_covers_the_mean(law, within, n):
    tries = 4000
    low, high = interval(law.rvs((tries, n), random_state=1), within)
    assert (within.low <= low).all()
    assert (high <= within.high).all()
    covered = (low <= law.mean()) & (law.mean() <= high)
    assert covered.mean() > 0.95 - 3 * math.sqrt(0.95 * 0.05 / tries)


@pytest.mark.parametrize("n", [2, 5, 20])
def test_values_near_both_ends_are_covered_more_often_than_by_students_interval(n):
    """A few runs may all lie near one end, and then nothing shows that the other can occur."""
    law, tries = stats.beta(0.1, 0.3), 4000
    values = law.rvs((tries, n), random_state=1)
    ends = (interval(values, within) for within in (SHARE, UNBOUNDED))
    ours, students = (np.mean((low <= law.mean()) & (law.mean() <= high)) for low, high in ends)
    assert ours > students + 3 * math.sqrt(students * (1 - students) / tries)
    assert n < 20 or ours > 0.95 - 3 * math.sqrt(0.95 * 0.05 / tries)


def test_a_range_is_found_by_the_name_of_a_column():
    assert range_of("accuracy:north") == range_of("finished") == (0, 1)
    assert range_of("consensus_time") == range_of("dialects") == (0, math.inf)
    assert range_of("my_accuracy") == (-math.inf, math.inf)
    assert all(math.isfinite(range_of(name).low) for name in MEASURES)


def own(now):
    return now.accuracy


def payoff(now):
    return now.accuracy - 0.9


def test_a_summary_knows_the_ranges_of_built_in_measures_only(tmp_path):
    game = {"rule": "naming-game", "n_agents": 4, "max_episodes": 8}
    sweep(Study(samples=4, seed=1, model=game, measures=[own, payoff]), tmp_path, jobs=1)
    runs, row = load_results(tmp_path), summarize(tmp_path).iloc[0]
    assert 0 < row.accuracy_low < row.accuracy < row.accuracy_high <= 1 < row.own_high
    for name in ("own", "payoff"):
        student = stats.ttest_1samp(runs[name], 0).confidence_interval()
        assert (row[f"{name}_low"], row[f"{name}_high"]) == pytest.approx(student)
    exact = stats.binomtest(int(runs["finished"].sum()), 4)
    assert row.finished == exact.statistic
    assert (row.finished_low, row.finished_high) == pytest.approx(tuple(exact.proportion_ci()))
