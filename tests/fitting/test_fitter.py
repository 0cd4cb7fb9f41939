"""Likelihoods, marks and intervals, on learners whose best parameters are known."""

import json
import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from helpers import invoke
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lexicon_abm import LexiconError, compare, differences
from lexicon_abm.fitting import local_search
from lexicon_abm.fitting.resampling import interval
from lexicon_abm.learning import (
    Experiment,
    Item,
    TrialLearner,
    fit,
    generate_condition,
    parameter,
    read_experiment,
)


@dataclass(frozen=True)
class Level(TrialLearner):
    """Right with one chance on every item."""

    level: float = parameter(0.5, 0, 1, fit=True)
    is_random = False

    def chance(self):
        return self.level

    def update(self, memory, words, objects, rng):
        memory[words, objects] = 1

    def choose(self, scores):
        return np.where(scores, self.chance(), 1 - self.chance())


@dataclass(frozen=True)
class Idle(Level):
    idle: float = parameter(0.5, 0, 1, fit=True)


@dataclass(frozen=True)
class Product(Idle):
    def chance(self):
        return self.level * self.idle


@dataclass(frozen=True)
class Narrow(Level):
    level: float = parameter(0.2, 0, 1, fit=(0.1, 0.3))


@dataclass(frozen=True)
class Tenths(Level):
    level: int = parameter(1, 0, 10, fit=(0, 10))

    def chance(self):
        return self.level / 10


@dataclass(frozen=True)
class Steps(Level):
    def chance(self):
        return round(self.level * 50) / 50


DESIGN = generate_condition(2, 1, 1)


def people(*rights, n=10):
    """Each is asked about two words, n times."""
    conditions = [
        replace(DESIGN, participant=f"p{who}", items=[Item(w, w, (), right / n, n) for w in "12"])
        for who, right in enumerate(rights)
    ]
    return Experiment(conditions)


def test_a_likelihood_by_hand():
    found = fit(Level, people(9, 6, 6), jobs=1)
    log_loss = -(0.7 * math.log(0.7) + 0.3 * math.log(0.3))
    assert (found.objective, found.marks) == ("likelihood", {})
    assert found.parameters["level"] == pytest.approx(0.7, abs=1e-5)
    assert (found.log_loss, found.aic, found.bic) == pytest.approx(
        (log_loss, 120 * log_loss + 2, 120 * log_loss + math.log(60))
    )
    assert found.baseline == pytest.approx({"sse": 2 * 0.18, "log_loss": math.log(2)})
    assert fit(Level, people(9, 6, 6), objective="squares", jobs=1).aic is None


@pytest.mark.parametrize("objective", ["likelihood", "squares"])
@pytest.mark.parametrize(
    ("learner", "rights", "marks"),
    [
        (Level, (10, 10), {"level": ["at a bound"]}),
        (Narrow, (6, 8), {"level": ["at a bound of the search"]}),
        (Idle, (6, 8), {"idle": ["not identified"]}),
        (Product, (3, 5), {"level": ["not identified"], "idle": ["not identified"]}),
    ],
)
def test_a_doubtful_estimate_is_marked(learner, rights, marks, objective):
    found = fit(learner, people(*rights), objective=objective, jobs=1)
    assert found.marks == marks
    assert marks["idle" if learner is Idle else "level"][0] in compare({"": found})["fitted"][0]


def test_a_search_that_is_cut_short_is_marked(monkeypatch):
    monkeypatch.setattr(local_search, "_MAX_CALLS_PER_PARAMETER", 2)
    assert "not converged" in fit(Level, people(6, 8), jobs=1).marks["level"]


def test_whole_numbers_and_steps_are_searched():
    assert fit(Tenths, people(6, 8), jobs=1).parameters == {"level": 7}
    assert fit(Steps, people(6, 8), jobs=1).learner.chance() == 0.7


@pytest.mark.full
def test_an_interval_follows_participants_and_not_answers():
    rights = [2, 3, 4, 5, 5, 6, 6, 7, 8, 9] * 2
    found = fit(Level, people(*rights), resamples=200, jobs=1)
    expected = stats.t.interval(0.95, 19, 0.55, stats.sem(rights) / 10)
    # A 2.5th percentile of 200 has a standard error of a tenth of its distance from the mean.
    assert found.intervals == {"level": pytest.approx(expected, abs=0.3 * (expected[1] - 0.55))}


def test_what_is_not_identified_has_no_interval():
    assert list(fit(Idle, people(4, 5, 6), resamples=40, jobs=1).intervals) == ["level"]


@given(st.integers(2, 200), st.integers(0))
def test_widened_percentiles_are_students_interval_for_a_mean(n, seed):
    rng = np.random.default_rng(seed)
    sample = rng.normal(size=n)
    means = rng.normal(sample.mean(), sample.std() / math.sqrt(n), 20_000)
    ends = interval(sample.mean(), means, n) - sample.mean()
    assert ends == pytest.approx(stats.t.interval(0.95, n - 1, 0, stats.sem(sample)), rel=0.04)


def test_a_difference_is_paired_by_participant():
    rights = np.array([5, 6, 7, 8, 9, 7] * 5)
    fits = {level: fit(Level, people(*rights), fixed={"level": level}) for level in (0.5, 0.7)}
    each = math.log(2) + (rights * math.log(0.7) + (10 - rights) * math.log(0.3)) / 10
    row = differences(fits).set_index("score").loc["log_loss"]
    assert (row["learner"], row["minus"]) == (0.5, 0.7)
    assert row["difference"] == pytest.approx(each.mean())
    low, high = stats.t.interval(0.95, 29, each.mean(), stats.sem(each))
    assert (row["low"], row["high"]) == pytest.approx((low, high), abs=0.15 * (high - each.mean()))
    with pytest.raises(LexiconError, match="different data"):
        compare(fits | {"other": fit(Level, people(*rights[::-1]), fixed={"level": 0.5})})


class Hunch(TrialLearner):
    participants = 20

    def update(self, memory, words, objects, rng):
        memory[words, rng.integers(2)] = 1


def test_a_random_learners_likelihood_has_its_error():
    found = [fit(Hunch, people(9, 9), seed=10 * seed) for seed in range(12)]
    spread, told = np.std([one.log_loss for one in found]), [one.log_loss_se for one in found]
    assert 0.5 < np.mean(told) / spread < 2


TRIALS = """participant,lab,words,objects,answer,accuracy
s1,north,bosa manu,dog key,,
s1,north,bosa tiv,dog cup,,
s1,north,bosa,,dog,TRUE
s2,south,bosa manu tiv,dog key cup,,
s2,south,bosa,,dog,0
s2,south,manu,key cup,key,1
"""


def test_a_row_for_each_participants_trial(tmp_path):
    (path := tmp_path / "trials.csv").write_text(TRIALS)
    flags = ["fit", "--experiments", path, "--learner", "cooc", "--folds", "lab", "--json"]
    printed = json.loads(invoke(*flags).stdout)
    assert (printed["conditions"], printed["participants"], printed["items"]) == (1, 2, 3)
    assert printed["cv_log_loss"] == pytest.approx(-math.log(2 / 4 * 2 / 3 * 1 / 2) / 3)
    assert printed["baseline"]["log_loss"] == pytest.approx(-math.log(1 / 3 * 2 / 3 * 1 / 2) / 3)
    averaged = read_experiment(path, columns="condition=participant, ignore=lab")
    with pytest.raises(LexiconError, match="how many answers"):
        fit("cooc", averaged, objective="likelihood")


def test_folds_by_a_column_by_hand():
    found = fit(Level, people(2, 9, 4).with_accuracy([0.2, 0.6] * 3), folds="word", jobs=1)
    assert found.items["cv_predicted"].tolist() == pytest.approx([0.6, 0.2] * 3, abs=1e-5)


@pytest.mark.parametrize(
    ("n", "cause"), [("", "n is empty"), ("2.5", "n is '2.5'"), ("3", "out of n = 3")]
)
def test_counts_that_cannot_be(tmp_path, n, cause):
    (path := tmp_path / "x.csv").write_text(f"words,objects,accuracy,n\na b,a b,,\na,,0.5,{n}\n")
    with pytest.raises(LexiconError, match=f"line 3: .*{cause}"):
        read_experiment(path)


def test_fits_with_different_folds_are_not_compared():
    fits = {k: fit(Level, people(2, 9, 4), fixed={"level": 0.5}, folds=k) for k in (2, 3)}
    with pytest.raises(LexiconError, match="the same `folds`"):
        differences(fits)


@dataclass(frozen=True)
class Lucky(TrialLearner):
    """It only guesses, and its parameter only changes its luck."""

    luck: float = parameter(0.5, 0, 1, fit=True)
    participants = 4

    def update(self, memory, words, objects, rng):
        memory[words, hash((self.luck, rng.random())) % 2] = 1


def test_a_likelihood_is_not_of_the_luck_that_the_search_found():
    found = [fit(Lucky, people(10), seed=seed, jobs=1) for seed in range(4)]
    assert np.mean([one.log_loss for one in found]) > 0.5  # guessing has ln 2


def test_arguments_of_the_wrong_kind():
    with pytest.raises(LexiconError, match="read_experiment"):
        fit(Level, people(5), test="study.csv")
    with pytest.raises(LexiconError, match="by name"):
        compare([fit("cooc", people(5))])
