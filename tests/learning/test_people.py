"""Experiments, their files and designs, and fitting."""

import json
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from helpers import assert_near, invoke
from hypothesis import assume, given
from hypothesis import strategies as st

from lexicon_abm import LexiconError
from lexicon_abm.learning import (
    Experiment,
    Hybrid,
    Learner,
    Space,
    TrialLearner,
    check_learner,
    fit,
    generate_condition,
    load_xsl,
    parameter,
    parse_learner,
    predict,
    read_experiment,
    yu_and_smith,
)
from lexicon_abm.learning.learners import Kachergis, ProposeButVerify

CLEAN = """condition,phase,words,objects,answer,accuracy
easy,train,bosa gasser,cup dog,,
easy,train,bosa,cup hat,,
easy,test,bosa,,cup,0.75
easy,test,gasser,dog hat,dog,0.5
hard,train,bosa,cup dog,,
hard,test,bosa,,cup,0.125
"""
BY_COUNTS = [2 / 4, 1, 1 / 2]


@pytest.fixture
def write(tmp_path):
    def write(text, name="lab.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def in_semicolons(text):
    return text.replace(",", ";").replace(".", ",")


LONG = """Condition,Trial,Word,Object,Target,Accuracy
easy,1,bosa,cup,,
,1,gasser,dog,,
,2,bosa,cup,,
,2,,hat,,
,3,bosa,,cup,75%
,4,gasser,dog hat,dog,50%
hard,1,bosa,cup dog,NA,NA
hard,2,bosa,,cup,12.5%
"""


@pytest.mark.parametrize(
    "text", [CLEAN, in_semicolons(CLEAN), f"Study 1\n\n{CLEAN.title()}\n,,,,,\n", LONG]
)
def test_a_table_as_people_save_it(write, text):
    table = predict("cooc", read_experiment(write(text)))
    assert table["condition"].str.lower().tolist() == ["easy", "easy", "hard"]
    assert table["alternatives"].tolist() == [3, 2, 2]
    assert table["accuracy"].tolist() == [0.75, 0.5, 0.125]
    assert table["predicted"].tolist() == BY_COUNTS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.75", "75", "line 4: the accuracy of 'bosa' is 75: write it from 0 to 1"),
        ("0.75", "high", "line 4: accuracy is 'high'"),
        ("test,gasser", "test,manu", "line 5: the word 'manu' is tested but was never trained"),
        ("dog hat,dog", "dog cow,dog", "'cow' is in the test of 'gasser' but was never trained"),
        ("dog hat,dog", "cup hat,dog", "'dog' is not among the objects offered"),
        ("dog hat,dog", "dog,dog", "one object is offered"),
        (",cup,0.75", ",,0.75", "no object is spelled 'bosa'"),
        ("easy,test,bosa", "easy,exam,bosa", "write train or test"),
        ("easy,test,bosa", "easy,train,bosa", "a training trial has an answer"),
        ("test,gasser", "test,bosa gasser", "one word, not 2"),
        ("hard,train", "easy,train", "line 6: training follows a test trial"),
        ("hard,test", "hrad,test", "'hard' tests nothing"),
        ("condition", "subject", "several participants"),
        ("objects", "things", "which column is objects"),
    ],
)
def test_a_malformed_table_says_why(write, old, new, cause):
    with pytest.raises(LexiconError, match=cause):
        read_experiment(write(CLEAN.replace(old, new)))


def test_a_bare_list(write):
    path = write("# order 1\n1\t2\n\n1, 3\n", "order.txt")
    assert predict("cooc", read_experiment(path))["predicted"].tolist() == [0.5] * 3
    result = invoke("fit", "--experiments", path, "--learner", "cooc", "--json")
    assert "nothing is fitted" in result.stderr
    printed = json.loads(result.stdout)
    assert (printed["items"], printed["sse"], printed["predicted"]) == (3, None, {"order": 0.5})
    with pytest.raises(LexiconError, match="no header or title"):
        read_experiment(write("Order one\n1 2\n1 3\n"))


@given(st.integers(2, 9), st.integers(1, 5), st.integers(1, 4), st.integers(0, 2), st.integers(0))
def test_a_design_shows_each_pair_as_often_as_asked(half, times, per_trial, distractors, seed):
    showings = [times] * half + [2 * times] * half
    assume(sum(showings) % per_trial == 0 and per_trial + distractors <= half)
    made = generate_condition(
        2 * half, (times, 2 * times), per_trial, distractors=distractors, alternatives=3, seed=seed
    )
    said, seen = (
        [{side.names[token] for token in trial} for trial in side.by_situation()]
        for side in (made.training.words, made.training.objects)
    )
    shown = Counter(word for trial in said for word in trial)
    assert [shown[str(pair + 1)] for pair in range(2 * half)] == showings
    for words, objects in zip(said, seen, strict=True):
        assert (len(words), len(objects), words <= objects) == (
            per_trial,
            per_trial + distractors,
            1,
        )
    assert {len(item.offered) for item in made.items} == {3}


def test_yu_and_smiths_design():
    assert [len(condition.training) for condition in yu_and_smith().conditions] == [54, 36, 27]
    assert set(yu_and_smith().table()["alternatives"]) == {4}


class Lottery(Learner):
    def score(self, corpus, rng):
        return 1.0 * (rng.random((len(corpus.words), len(corpus.objects))) < 0.3)


class OneGuess(TrialLearner):
    def update(self, memory, words, objects, rng):
        memory[words, rng.choice(objects, len(words))] = 1


@pytest.mark.parametrize(("learner", "chance"), [(Lottery, 1 / 12), (OneGuess, 1 / 3)])
def test_a_random_learner_is_a_mean_over_participants(learner, chance):
    predicted = predict(learner, Experiment([generate_condition(12, 1, 3)]))["predicted"]
    assert_near(predicted, chance)
    assert abs(predicted - chance).max() < 4 * 0.5 / 100**0.5


class Wrapped(OneGuess):
    def score(self, corpus, rng):
        return super().score(corpus, rng)


class BestOfLottery(Space):
    def vectors(self, corpus, rng):
        return rng.random((len(corpus.words) + len(corpus.objects), 50))


@pytest.mark.parametrize(
    ("learner", "chance"),
    [
        (Wrapped(), 1 / 3),
        (Hybrid(OneGuess(), OneGuess(), 0.0), 1 / 3),
        (Hybrid(OneGuess(), parse_learner("pmi"), 0.0), 1 / 3),
        (Hybrid(Lottery(), parse_learner("pmi"), 0.0), 1 / 12),
        (BestOfLottery(), 1 / 12),
    ],
)
def test_one_random_participant_never_stands_for_all(learner, chance):
    predicted = predict(learner, Experiment([generate_condition(12, 1, 3)]))["predicted"]
    assert abs(predicted - chance).max() < 4 * 0.5 / 100**0.5
    assert predicted.min() > 0


def test_a_false_declaration_is_refused():
    class Noisy(type(parse_learner("pmi"))):
        def score(self, corpus, rng):
            return super().score(corpus, rng) + rng.random(len(corpus.objects))

    with pytest.raises(LexiconError, match="declare is_random = True"):
        check_learner(Noisy())
    with pytest.raises(LexiconError, match="declare is_random = True"):
        predict(Noisy(), yu_and_smith())


def simulated(learner, participants, seed):
    designs = [generate_condition(12, (2, 4, 6), n, seed=n) for n in (1, 2, 3, 4)]
    chances = predict(learner, Experiment(designs))["predicted"]
    right = np.random.default_rng(seed).binomial(participants, chances)
    return Experiment(designs).with_accuracy(right / participants)


def test_known_parameters_are_recovered():
    truth = ProposeButVerify(alpha=0.4, alpha_confirmed=0.85)
    found = [fit(ProposeButVerify, simulated(truth, 200, seed), jobs=1) for seed in range(8)]
    for name, value in vars(truth).items():
        values = [one.parameters[name] for one in found]
        assert_near(values, value)
        assert np.std(values) < 0.05


@dataclass(frozen=True)
class Constant(TrialLearner):
    """Right with one chance on every item of a design whose trials have one pair."""

    level: float = parameter(0.5, 0, 1, fit=True)
    unused: float = parameter(0.5, 0, 1)

    def update(self, memory, words, objects, rng):
        memory[words, objects] = 1

    def choose(self, scores):
        return np.where(scores, self.level, 1 - self.level)


def at_levels(*levels):
    designs = [generate_condition(2, 1, 1, name=str(place)) for place in range(len(levels))]
    return Experiment(designs).with_accuracy(np.repeat(levels, 2))


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.full
def test_cross_validation_by_hand(jobs):
    # The first and third conditions are one fold, with a mean of .3, and the second the other.
    found = fit(Constant, at_levels(0.2, 0.9, 0.4), folds=2, jobs=jobs)
    assert (found.free, found.r) == (("level",), None)
    assert found.parameters == pytest.approx({"level": 0.5, "unused": 0.5}, abs=1e-5)
    assert found.items["cv_predicted"][::2].tolist() == pytest.approx([0.9, 0.3, 0.9], abs=1e-5)
    assert (found.sse, found.cv_sse) == pytest.approx((0.52, 2 * (0.49 + 0.36 + 0.25)), abs=1e-4)


def test_a_folds_prediction_owes_nothing_to_its_own_accuracy():
    experiment = simulated(Kachergis(0.2, 3, 0.95), 30, 1)
    table = experiment.table()
    held_out = table["condition"].isin(["1x1", "3x3"])
    altered = experiment.with_accuracy(table["accuracy"].mask(held_out, 0.05))
    first, second = (
        fit("kachergis(alpha=1)", one, folds=2, jobs=1).items for one in (experiment, altered)
    )
    assert first["cv_predicted"][held_out].equals(second["cv_predicted"][held_out])
    assert not np.allclose(first["predicted"], second["predicted"])


@pytest.mark.parametrize(
    ("learner", "options", "cause"),
    [
        (Constant, {"folds": 3}, "there are only 2"),
        (Constant, {"folds": 1}, "at least 2"),
        (Constant, {"fixed": {"levl": 1}}, "did you mean 'level'"),
        (Constant(), {}, "fit its class"),
        ("pairing", {}, "5 free parameters cannot be fitted"),
    ],
)
def test_what_cannot_be_fitted_says_why(learner, options, cause):
    with pytest.raises(LexiconError, match=cause):
        fit(learner, at_levels(0.2, 0.4), **options)


def test_the_command_compares_ours_with_ones_own(write, tmp_path):
    own = write(
        "from lexicon_abm.learning.learners import ProposeButVerify\n"
        "class Mine(ProposeButVerify): pass\n",
        "mine.py",
    )
    flags = ["fit", "--experiments", write(CLEAN), "--jobs", 1, "--folds", 2, "--learner", "cooc"]
    flags += ["--learner", f"{own}:Mine(alpha=0.5)"]
    outputs = ["--out", tmp_path / "items.csv", "--plot", tmp_path / "fit.png"]
    printed = json.loads(invoke(*flags, *outputs, "--json").stdout)
    counts, mine = printed["learners"]
    assert (printed["conditions"], printed["items"]) == (2, 3)
    assert counts["sse"] == counts["cv_sse"] == 0.25**2 + 0.5**2 + 0.375**2
    assert (mine["free"], mine["parameters"]["alpha"]) == (["alpha_confirmed"], 0.5)
    assert pd.read_csv(tmp_path / "items.csv")["predicted"][:3].tolist() == BY_COUNTS
    assert (tmp_path / "fit.png").stat().st_size > 10_000
    assert re.search(r"alpha_confirmed +1 +at a bound", invoke(*flags).stdout)


@pytest.fixture(scope="module")
def xsl(real_data):
    return load_xsl()


@pytest.mark.parametrize(
    ("learner", "sse", "r"),
    [
        ("kachergis(chi=0.1, lambda_=0.98, alpha=1)", 26.0870, 0.6559),
        ("kachergis(chi=0.3, lambda_=2, alpha=0.97)", 65.4749, 0.5944),
    ],
)
def test_xsl_against_an_independent_implementation(xsl, learner, sse, r):
    found = fit(learner, xsl)
    assert (len(xsl.conditions), len(found.items)) == (46, 762)
    assert (round(found.sse, 4), round(found.r, 4)) == (sse, r)


@pytest.mark.full
def test_fits_to_xsl(xsl):
    assert len(load_xsl(group_means=True).conditions) == 53
    assert fit("kachergis", xsl).sse <= 21.1
    assert fit("pairing", xsl, folds=5).cv_sse <= 18.5


def test_percentages_by_their_heading_and_columns_that_are_not_read(write):
    rows = "\na b,A B,,\na,A B,A,78\n"
    assert (
        read_experiment(write("words,objects,answer,Accuracy (%)" + rows)).table().accuracy[0]
        == 0.78
    )
    with pytest.raises(LexiconError, match="accuracy=score"):
        read_experiment(write("words,objects,answer,score" + rows))
