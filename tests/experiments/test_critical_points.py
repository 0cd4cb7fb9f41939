"""Critical points, on curves whose crossing is known."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import isotonic_regression
from scipy.special import expit

from lexicon_abm import LexiconError, Study, critical_point, load_results, run_samples, sweep
from lexicon_abm.experiments.critical import _chi_bar_squared_quantile


def runs_of(values, outcomes):
    rows = [(x, one) for x, some in zip(values, outcomes, strict=True) for one in some]
    return pd.DataFrame(rows, columns=["x", "finished"]).astype({"finished": bool})


@pytest.mark.parametrize("rises", [True, False])
def test_a_critical_point_by_hand(rises):
    def found(values, shares):
        outcomes = [(np.arange(100) < share) == rises for share in shares]
        return critical_point(runs_of(values, outcomes), "x")

    assert found([1, 2, 4, 8], [0, 0, 100, 100]) == pytest.approx((3, 2, 4), abs=1e-3)
    # Two values fix the curve: its odds are 1 to 4 at 0, and 9 to 1 at 1.
    point, low, high = found([0, 1], [20, 90])
    assert point == pytest.approx(math.log(4) / math.log(36), abs=1e-3)
    assert (low, high) == (0, 1)  # a curve could jump anywhere between them
    # 45 of 100 is one standard error from a half, and 30 is four. Ties are no sign of a fall.
    assert found(range(7), [0, 7, 30, 45, 73, 95, 95])[1:] == (2, 4)
    assert found(range(4), [0, 50, 50, 100]) == (1.5, 0, 3)


def test_single_runs_at_many_values_are_pooled():
    values = np.linspace(0, 1, 2000)
    outcomes = np.random.default_rng(1).random((2000, 1)) < expit(20 * (values[:, None] - 0.3))
    point, low, high = critical_point(runs_of(values, outcomes), "x")
    assert 0.2 < low < min(point, 0.3) <= max(point, 0.3) < high < 0.4  # shares of .12 and .88


def test_the_chi_bar_squared_quantile_against_simulation():
    assert _chi_bar_squared_quantile(1) == pytest.approx(1.96**2, abs=1e-3)
    draws = np.random.default_rng(1).normal(size=(5000, 9))
    fits = np.array([isotonic_regression(draw).x for draw in draws])
    exceeded = (np.minimum(fits, 0) ** 2).sum(axis=1) > _chi_bar_squared_quantile(9)
    assert exceeded.mean() == pytest.approx(0.025, abs=3 * math.sqrt(0.025 * 0.975 / 5000))


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        (runs_of([1, 2], [[0, 0, 0], [0, 0, 1]]), "widen the range"),
        (runs_of([1, 2], [[0, 0, 1], [0, 1, 1]]), "raise `samples`"),
        (pd.DataFrame({"x": [1, 2], "finished": [0.2, 0.9]}), "True or False"),
        (runs_of([1, 1], [[0], [1]]).assign(setting=["a", "b"]), "select one"),
        (runs_of(range(9), [[x == 0 or x > 4] * 20 for x in range(9)]), "x is 0 .20 of 20"),
        (runs_of(range(3), [[x == 1] * 20 for x in range(3)]), "both rises and falls"),
        (runs_of([1, math.inf], [[0] * 9, [1] * 9]), "must be a number"),
        (runs_of([1, 2], [[0], [1]]).assign(setting=["a", "b"], seed=7), "share a seed"),
        (
            runs_of([1, 2, 3], [[0], [0], [1]]).assign(setting=[*"abc"], beta=[1, 3, 2], sample=0),
            "beta varies too",
        ),
    ],
)
def test_what_shows_no_crossing_is_refused(runs, cause):
    with pytest.raises(LexiconError, match=cause):
        critical_point(runs, "x")


def estimates(studies, setting):
    """A row for each study that is not refused: the point, and the interval's ends."""
    found = []
    for study in studies:
        with suppress(LexiconError):
            found.append(critical_point(study, setting))
    return np.array(found)


def gompertz(x):
    return 0.5 ** np.exp(-9 * (x - 0.4))


NINE = np.linspace(0, 1, 9)
CURVES = {  # the values, the samples at each, and probabilities that cross one half at 0.4
    "symmetric": (NINE, 20, lambda x: expit(12 * (x - 0.4))),
    "skewed": (NINE, 100, gompertz),
    "skewed, falling": (NINE, 4000, lambda x: 1 - gompertz(x)),
    "fine, on a value": (np.linspace(0, 1, 41), 20, gompertz),
    "logarithmic": (np.geomspace(0.01, 10, 9), 100, lambda x: x**2 / (x**2 + 0.16)),
    "floor and ceiling": (NINE, 100, lambda x: 0.3 + 0.4 * gompertz(x)),
    "jump": (NINE, 1000, lambda x: np.where(x < 0.4, 0.1, 0.7)),
    "plateau": (NINE, 100, lambda x: np.interp(x, [0, 0.1, 0.7, 0.8], [0, 0.49, 0.51, 1])),
}


@pytest.mark.parametrize("curve", CURVES)
def test_its_interval_covers_a_known_truth(curve):
    (values, samples, chance), rng, tries = CURVES[curve], np.random.default_rng(1), 60
    x = values.repeat(samples)
    studies = (
        pd.DataFrame({"x": x, "finished": rng.random(len(x)) < chance(x)}) for _ in range(tries)
    )
    point, low, high = estimates(studies, "x").T
    assert len(point) >= tries - 1  # monotonicity is rejected once in a thousand
    assert np.mean((low <= 0.4) & (high >= 0.4)) > 0.95 - 2 * math.sqrt(0.95 * 0.05 / tries)
    # An end lies no further out than the first value four standard errors from one half.
    is_plain = abs(chance(values) - 0.5) >= 4 * 0.5 / math.sqrt(samples) - 1e-9
    if is_plain[values < 0.4].any():
        assert np.median(low) >= values[is_plain & (values < 0.4)].max()
    assert np.median(high) <= values[is_plain & (values > 0.4)].min(initial=values[-1])
    if curve != "jump":  # whose place between two values no data show
        step = np.diff(values)[np.searchsorted(values, 0.4) - 1]
        assert abs(point.mean() - 0.4) < 0.05 * step + 3 * point.std() / math.sqrt(tries)


@pytest.mark.full
def test_its_interval_covers_the_crossing_of_a_real_game():
    def finished(beta, samples, seed):
        game = dict(rule="naming-game", n_agents=50, max_episodes=1500, rule_options={"beta": beta})
        return run_samples(samples, **game, seed=seed, jobs=1, progress=False).runs["finished"]

    below, above = (finished(beta, 10_000, 7).mean() for beta in (0.595, 0.625))
    truth = 0.595 + 0.03 * (0.5 - below) / (above - below)  # to about 0.0015
    betas = [tenths / 10 for tenths in range(2, 11)]
    runs = pd.concat(pd.DataFrame({"beta": b, "finished": finished(b, 4000, 8)}) for b in betas)
    point, low, high = estimates((one for _, one in runs.groupby(runs.index // 100)), "beta").T
    assert len(point) == 40
    assert np.count_nonzero((low <= truth) & (truth <= high)) >= 36
    assert abs(point.mean() - truth) < 3 * math.hypot(0.0015, point.std() / math.sqrt(40))


@pytest.mark.slow
def test_the_naming_game_tips_near_the_mean_field_value(tmp_path):
    game = {"rule": "naming-game", "n_agents": 1000, "n_words": 2, "lexicons": "settled"}
    shares = {"committed": [share / 1000 for share in range(88, 106, 2)]}
    study = Study(model=game | {"max_episodes": 200_000}, vary=shares, samples=40, seed=1)
    sweep(study, tmp_path, jobs=1, progress=False)
    point, low, high = critical_point(load_results(tmp_path), "committed")
    assert point == pytest.approx(0.0979, abs=0.003)  # a finite population tips a little sooner
    assert 0 < round((high - low) / 0.002) <= 2  # steps of the grid
