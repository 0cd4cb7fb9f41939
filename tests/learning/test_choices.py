"""Learners that are scored on each choice: their tables, probabilities and fits."""

import io
import json
import math
import runpy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import FULL, assert_near, invoke
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicon_abm import LexiconError, parameter, recovery_study
from lexicon_abm.learning import (
    Choices,
    Experiment,
    Trial,
    TrialLearner,
    compare,
    fit,
    load_choices,
    predict,
    read_experiment,
    simulate,
    trueswell,
    yurovsky_and_frank,
)
from lexicon_abm.learning.choices.data import Session
from lexicon_abm.learning.learners import LEARNERS, Conjecture, Kachergis, ProposeButVerify, Pursuit

PLAIN = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "plain_conjecture.py"))
PBV = "propose-but-verify(alpha=0.4, alpha_confirmed=0.8)"
EXACT = [PBV, "conjecture", "yurovsky-frank", "pairing", "kachergis", "fazly", "fazly-xsl"]
EXACT += ["rescorla-wagner", "cooc(lapse=0.1, exponent=2)", "pmi(lapse=0.1)"]
TABLE = """participant,trial,phase,words,objects,asked,chosen,answer
1,1,train,dax,cup;dog,,cup,
1,2,test,dax,cup;hat;key;pen,,cup,cup
1,3,train,dax;wug,cup;fan,dax,fan,cup
1,3,train,dax;wug,cup;fan,wug,,fan
1,4,train,dax;wug,cup;fan,,,
2,1,train,dax,cup;dog,,dog,
"""


def read(text, **options):
    return read_experiment(pd.read_csv(io.StringIO(text), dtype=str), **options)


def of_one(trials):
    return Choices([Session({"condition": "c", "participant": "p"}, trials)])


def chances(learner, choices):
    return predict(learner, choices)["chance"].dropna().tolist()


def random_trials(seed):
    rng, trials = np.random.default_rng(seed), []
    for _ in range(12):
        words = rng.choice([*"abcd"], rng.integers(1, 4), replace=False).tolist()
        objects = rng.choice([*"stuvwxyz"], rng.integers(2, 5), replace=False).tolist()
        kind = rng.integers(3) if trials else 1
        if kind == 0:
            trials.append(Trial(words, objects))
        for place, word in enumerate(words[: (0, 3, 1)[kind]]):
            chosen = str(rng.choice(objects)) if rng.random() < 0.9 or not trials else None
            trials.append(
                Trial(words, objects, word, None, kind == 2, {}, chosen, continues=place > 0)
            )
    return trials


# Tables


def test_a_table_has_guesses_new_objects_and_alternating_phases():
    first, second = read(TABLE).sessions
    assert [(t.asked, t.chosen, t.is_test, t.continues) for t in first.trials] == [
        ("dax", "cup", False, False),
        ("dax", "cup", True, False),
        ("dax", "fan", False, False),
        ("wug", None, False, True),
        (None, None, False, False),
    ]
    assert second.labels["participant"] == "2"


@given(seed=st.integers(0, 10**6))
@settings(max_examples=15)
def test_the_table_of_choices_reads_back(seed):
    choices = of_one(random_trials(seed))
    assert read_experiment(choices.table()).digest() == choices.digest()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",,dog,", ",,cat,", r"'cat' is not among the objects on display .* cup;dog \|  \| cat"),
        ("1,4,train", "1,2,train", r"trial 2 follows trial 3.*the row is 1 \| 2 \| train"),
        ("1,1,train", "1,5,train", "trial 2 follows trial 5"),
        ("1,3,train,dax;wug,cup;fan,dax", "1,2.5,,dax;wug,cup;fan,dax", "empty below a test"),
        ("1,4,train", "1,,train", "has no number"),
        ("dax,fan,cup", ",fan,cup", "which word was asked"),
        ("dax,fan,cup", "zup,fan,cup", "'zup', is not among its words"),
        ("dax,fan,cup", "dax,fan;cup,cup", "'fan;cup' is not among the objects"),
        ("cup;fan,wug", "cup;pen;fan,wug", "other objects"),
        ("cup;fan,wug", "cup;fan,dax", "asked twice"),
        (",cup,cup", ",cup,dog", "the answer 'dog' is not among"),
    ],
)
def test_a_faulty_row_is_shown(old, new, message):
    with pytest.raises(LexiconError, match=message):
        read(TABLE.replace(old, new))


def test_a_test_trial_may_ask_for_a_word_twice():
    text = "participant,trial,phase,words,objects,chosen\n1,1,train,w,a;b,a\n"
    text += "1,2,test,w,a;c,a\n" * 2
    assert chances("cooc", read(text)) == pytest.approx([0.5, 1, 1])


def test_names_may_have_spaces_and_any_case():
    text = "participant,condition,words,objects,chosen\n1,Easy,w,red cup;dog,Red Cup\n"
    text += "1,easy,W,red cup;hat,red cup\n1,,w,red cup;hat,NA\n"
    assert chances(PBV, read(text)) == pytest.approx([0.5, 0.7])


def test_a_condition_that_only_labels_trials_does_not_erase_memory():
    text = "participant,condition,words,objects,chosen\n1,a,w,x;y,x\n1,b,w,x;z,x\n1,a,w,x;z,x\n"
    with pytest.raises(LexiconError, match=r"returns to a condition.*keep=condition"):
        read(text)
    assert chances(PBV, read(text, columns="keep=condition"))[:2] == pytest.approx([0.5, 0.7])


@pytest.mark.parametrize("columns", [None, "keep=lab"])
def test_one_number_in_two_laboratories_is_two_people(columns):
    text = "lab,participant,words,objects,chosen\nx,1,w,a;b,a\ny,1,w,a;b,a\n"
    assert repr(choices := read(text, columns=columns)) == "<Choices: 2 choices of 2 participants>"
    assert chances(PBV, choices) == [0.5, 0.5]


def test_an_accuracy_is_scored_where_the_choice_is_not_known():
    text = "participant,phase,words,objects,guess,answer,accuracy\n"
    text += "1,train,w,a;b,a,,\n1,test,w,a;c;d,,a,0\n2,train,w,a;b,a,,\n2,test,w,a;c;d,,a,1\n"
    assert chances(PBV, read(text)) == pytest.approx([0.5, 0.4, 0.5, 0.6])
    assert chances(PBV, read(text, columns="ignore=guess")) == pytest.approx([8 / 15, 7 / 15])
    assert isinstance(read(text.replace(";c;d", ";b"), columns="ignore=guess"), Experiment)


def test_a_label_of_some_trials_is_not_given_to_others():
    choices = simulate(PBV, yurovsky_and_frank(n_words=4), 3)
    again = read(choices.table().to_csv(index=False), columns="keep=kind")
    assert again.table()["kind"].value_counts().to_dict() == {"Same": 6, "Switch": 6}


@pytest.mark.parametrize("cell", ["", "2AFC"])
def test_a_column_that_holds_no_choices_changes_nothing(cell):
    text = (
        f"participant,words,objects,answer,accuracy,choice\n1,w,a;b,,,{cell}\n1,w,a;b,a,1,{cell}\n"
    )
    assert isinstance(read(text), Experiment)


def test_a_misspelt_answer_is_not_a_new_object():
    with pytest.raises(LexiconError, match="'cpu' was not shown above"):
        read("participant,words,objects,answer,accuracy\n1,w,cup;dog,,\n1,w,cpu;dog,cpu,1\n")


def test_one_laboratory_may_have_accuracies_where_another_has_choices():
    text = (
        "lab,participant,words,objects,chosen,answer,accuracy\nx,1,w,a;b,a,a,1\ny,1,w,a;b;c,,a,0\n"
    )
    assert chances(PBV, read(text)) == pytest.approx([1 / 2, 2 / 3])


# Probabilities


def test_propose_but_verify_by_hand():
    kept = 0.4 + 0.6 / 4
    recall = (0.8 * 0.4 + 0.4 * 0.15) / kept  # it was recalled, or drawn afresh
    assert chances(PBV, read(TABLE)) == pytest.approx([0.5, kept, (1 - recall) / 2, 0.5])


def test_yurovsky_and_frank_by_hand():
    first = Trial("w", [*"abcd"], "w", chosen="a")
    filler = Trial("v", [*"xy"])
    model = "yurovsky-frank(sigma=0.7, lambda_=1, gamma=1)"
    for old, strength in (("a", 0.7 / 2), ("b", 0.1 / 2)):
        second = Trial("w", [old, *"efg"], "w", chosen=old)
        assert chances(model, of_one([first, filler, second]))[1] == pytest.approx(
            strength + (1 - strength) / 4
        )


def test_pursuit_weighs_its_hidden_guess_by_the_choice():
    passive, asked = Trial("w", [*"ab"]), Trial("w", [*"ab"], "w", is_test=True, chosen="a")
    found = chances(Pursuit(gamma=0.6, lambda_=0.2, runs=4000), of_one([passive, asked, asked]))
    assert found == pytest.approx([0.5, (0.8**2 + 0.2**2) / 2 / 0.5], abs=0.015)  # 3 SE


@given(seed=st.integers(0, 10**6))
@settings(max_examples=25)
def test_conjecture_follows_its_formulas(seed):
    choices = of_one(random_trials(seed))
    assert chances("conjecture", choices) == pytest.approx(PLAIN["chances"](Conjecture(), choices))


@pytest.mark.parametrize("learner", EXACT)
@given(seed=st.integers(0, 10**6))
@settings(max_examples=4)
def test_names_order_and_later_trials_change_nothing(learner, seed):
    trials, rng = random_trials(seed), np.random.default_rng(seed)
    names = dict(zip("stuvwxyz", rng.permutation([*"klmnopqr"]).tolist(), strict=True))
    renamed = [
        replace(
            t,
            objects=[names[obj] for obj in rng.permutation(t.objects)],
            chosen=names.get(t.chosen),
        )
        for t in trials
    ]
    whole, earlier = chances(learner, of_one(trials)), chances(learner, of_one(trials[:7]))
    assert chances(learner, of_one(renamed)) == pytest.approx(whole)
    assert earlier == pytest.approx(whole[: len(earlier)])


@pytest.mark.parametrize("name", ["pairing", "kachergis", "fazly", "fazly-xsl", "rescorla-wagner"])
def test_a_compiled_score_gives_the_choices_of_recall(name):
    class Uncompiled(LEARNERS[name]):
        score_kernel = None

    choices = Choices(Session({"participant": str(n)}, random_trials(n)) for n in range(10))
    assert chances(name, choices) == pytest.approx(chances(Uncompiled(), choices))


@dataclass(frozen=True)
class Sticky(TrialLearner):
    """Holds one hidden guess, which is the last choice once there is one."""

    participants = 2000

    def update(self, memory, words, objects, rng):
        for word in words:
            if not memory[word].any():
                memory[word, rng.choice(objects)] = 1

    def observe(self, memory, choice, rng):
        if not choice.is_test:
            memory[choice.word] = np.arange(memory.shape[1]) == choice.chosen

    def choose(self, scores):
        return (3 * scores + 1) / (3 * scores + 1).sum(axis=1, keepdims=True)


def test_a_users_random_learner_is_conditioned_on_the_choices():
    test = Trial("w", [*"ab"], "w", is_test=True, chosen="a")
    trials = [Trial("w", [*"ab"]), test, test, replace(test, is_test=False, chosen="b"), test]
    found = chances(Sticky(), of_one(trials))
    assert found == pytest.approx([0.5, 0.68, 1 - 0.52 / 0.68, 0.2], abs=0.02)  # 3 SE


def test_a_learner_that_prefers_low_numbers_is_refused():
    @dataclass(frozen=True)
    class First(Sticky):
        is_random = False

        def update(self, memory, words, objects, rng):
            memory[words, objects[0]] += 1

    with pytest.raises(LexiconError, match="how objects are numbered"):
        predict(First(), of_one(random_trials(1)))


@pytest.mark.parametrize("chosen", "abc")
def test_a_random_learner_gains_nothing_from_the_order_in_a_cell(chosen):
    class First(Sticky):
        participants = 2

        def update(self, memory, words, objects, rng):
            memory[words, objects[0]] += 1

    trials = [Trial("w", [*"abc"]), Trial("w", [*"abc"], "w", chosen=chosen)]
    choices = Choices(Session({"participant": str(n)}, trials) for n in range(100))
    assert_near(chances(First(), choices), 1 / 3)


def test_each_particle_numbers_the_objects_in_its_own_way():
    class Greedy(TrialLearner):
        def update(self, memory, words, objects, rng):
            best = objects[memory[words[0], objects].argmax()]
            memory[words[0], best if rng.random() < 0.9 else rng.choice(objects)] += 1

    trials = [Trial("w", [*"abcd"]), Trial("w", [*"abcd"], "w", is_test=True, chosen="b")]
    choices = Choices(Session({"participant": str(n)}, trials) for n in range(8))
    assert chances(Greedy(), choices) == pytest.approx([1 / 4] * 8, abs=4 * np.sqrt(3 / 16 / 100))


def test_the_order_of_a_trials_words_is_refused_or_averaged_out():
    class OneByOne(TrialLearner):
        participants = 400

        def update(self, memory, words, objects, rng):
            memory[words[0], objects] += memory[:, objects].sum(axis=0) == 0

    class WithoutDraws(OneByOne):
        is_random = False

    test = Trial("u", [*"ab"], "u", is_test=True, chosen="b")
    person = of_one([Trial("x", "a"), Trial([*"uv"], [*"ab"]), test])
    # Half of the time u comes first and takes b. Otherwise the choice is a guess.
    assert chances(OneByOne(), person) == pytest.approx([0.75], abs=3 * 0.25 / 20)
    with pytest.raises(LexiconError, match="treat a trial's words alike"):
        predict(WithoutDraws(), person)


def test_resampled_particles_do_not_share_the_draws_of_a_stored_generator():
    class Storing(TrialLearner):
        participants = 400

        def start(self, corpus, rng):
            return super().start(corpus, rng), rng

        def update(self, memory, words, objects, rng):
            memory[0][words, memory[1].choice(objects)] = 1

        def recall(self, memory):
            return memory[0]

    def learned(word, objects):
        return [Trial(word, objects), Trial(word, objects, word, is_test=True, chosen="a")]

    found = chances(
        Storing(), of_one([Trial("x", "a"), *learned("v", [*"abcd"]), *learned("w", [*"ab"])])
    )
    assert found[1] == pytest.approx(1 / 2, abs=3 * 0.5 / 20)


class Familiar(TrialLearner):
    """Starts from how often the corpus shows each object."""

    def start(self, corpus, rng):
        counts = np.bincount(corpus.objects.ids, minlength=len(corpus.objects))
        return super().start(corpus, rng) + counts

    def update(self, memory, words, objects, rng):
        memory[np.ix_(words, objects)] += 1


class ToldPursuit(Pursuit):
    def observe(self, memory, choice, rng):
        pass


@pytest.mark.parametrize("kind", [Familiar, ToldPursuit])
def test_a_random_learner_whose_start_reads_the_trials_is_refused(kind):
    with pytest.raises(LexiconError, match="start reads the trials"):
        predict(kind(), of_one(random_trials(1)))
    with pytest.raises(LexiconError, match="start reads the trials"):
        simulate(kind(), trueswell(4, 2, 2), 2)


def test_a_simulated_learner_does_not_start_from_the_trial_that_it_is_asked():
    class WithoutDraws(Familiar):
        is_random = False

    def design(rng):
        yield Trial("w", [*"ab"], "w")
        yield Trial("w", [*"acde"], "w", answer="a")

    assert simulate(WithoutDraws(), design, 20).table()["accuracy"].mean() == 1


class Peeking(Sticky):
    participants = 5

    def start(self, corpus, rng):
        return super().start(corpus, rng) + len(corpus)

    def update(self, memory, words, objects, rng):
        memory[np.ix_(words, objects)] += 1


class PeekingWithoutDraws(Peeking):
    is_random = False


class RandomStart(TrialLearner):
    participants = 5

    def start(self, corpus, rng):
        return rng.dirichlet(np.ones(len(corpus.objects)), len(corpus.words))

    def update(self, memory, words, objects, rng):
        memory[np.ix_(words, objects)] += 0.4 / (len(objects) - 1)


class ExcludingBySize(TrialLearner):
    """Only its scores for a word that it has never heard depend on the number of objects."""

    participants = 5

    def update(self, memory, words, objects, rng):
        memory[words, rng.choice(objects)] = 1

    def recall(self, memory):
        unheard = np.where(memory.any(axis=0), 1 / memory.shape[1], 1.0)
        return np.where(memory.any(axis=1, keepdims=True), memory, unheard)


@pytest.mark.parametrize("kind", [Peeking, PeekingWithoutDraws, RandomStart, ExcludingBySize])
@given(seed=st.integers(0, 10**6), n_kept=st.integers(3, 11))
@settings(max_examples=5)
def test_later_trials_reach_no_learner_that_would_read_them(kind, seed, n_kept):
    trials = random_trials(seed)
    earlier = chances(kind(), of_one(trials[:n_kept]))
    whole = chances(kind(), of_one([*trials, Trial("new", [*map(str, range(9))])]))
    assert earlier == pytest.approx(whole[: len(earlier)])


def test_a_learner_that_is_started_afresh_is_told_the_choices_again():
    guess = Trial("w", [*"ab"], "w", chosen="a")
    # It starts at 1, for the one trial so far. The choice makes that 1 and 0; training, 2 and 1.
    assert chances(Peeking(), of_one([guess, guess])) == pytest.approx([1 / 2, 7 / 11])


def test_a_learner_that_is_started_afresh_is_simulated_as_it_is_scored():
    def design(rng):
        yield Trial("w", [*"ab"], "w", chosen="a")
        yield Trial("w", [*"ac"], "w", answer="a")

    people = simulate(PeekingWithoutDraws(), design, 1500)
    assert_near(people.table()["accuracy"].dropna(), 7 / 8)


def test_a_changed_compiled_learner_is_not_silently_left_untold():
    class Changed(ProposeButVerify):
        def recall(self, memory):
            return super().recall(memory) ** 2

    with pytest.raises(LexiconError, match="define `observe`"):
        predict(Changed(), read(TABLE))


# Fits


@pytest.fixture(scope="module")
def two_labs():
    truths = {"big": (PBV, 12), "small": ("propose-but-verify(alpha=0.8)", 4)}
    tables = [
        simulate(name, trueswell(4, 6, 3), n).table().assign(lab=lab)
        for lab, (name, n) in truths.items()
    ]
    return pd.concat(tables).drop(columns=["kind", "block"])


def test_a_laboratory_is_scored_by_a_fit_to_the_others(two_labs):
    choices, name = read_experiment(two_labs), "propose-but-verify(alpha_confirmed=0.8)"
    found = fit(name, choices, folds="lab", jobs=1)
    alone = fit(name, choices.where(lab="big"), test=choices.where(lab="small"), jobs=1)
    by_lab = found.scores_by("lab")
    assert by_lab.loc["small", "cv_log_loss"] == pytest.approx(alone.test.log_loss, abs=1e-4)
    assert found.cv_log_loss == pytest.approx(by_lab["cv_log_loss"].mean())
    assert found.aic is None
    assert alone.aic == pytest.approx(2 - 2 * np.log(alone.items["chance"]).sum())
    assert alone.baseline["log_loss"] == pytest.approx(math.log(4))


def test_a_learner_that_ignores_choices_gets_a_choice_rule():
    trials = [Trial("w", "a"), *(Trial("w", [*"ab"], "w", None, True, chosen=o) for o in "aaab")]
    found = fit("cooc(exponent=1)", of_one(trials), jobs=1)
    assert found.parameters["lapse"] == pytest.approx(0.5, abs=1e-3)
    with pytest.raises(LexiconError, match="exponent"):
        fit("conjecture(exponent=1)", of_one(trials), jobs=1)


def test_fits_that_weigh_choices_differently_are_not_compared(two_labs):
    choices = read_experiment(two_labs)
    with pytest.raises(LexiconError, match="different data"):
        compare({"a": fit(PBV, choices, folds="lab"), "b": fit(PBV, choices)})


def test_the_command_reports_each_laboratory(two_labs, tmp_path):
    two_labs.to_csv(path := tmp_path / "labs.csv", index=False)
    flags = ["fit", "--experiments", path, "--folds", "lab", "--jobs", 1, "--learner", PBV]
    flags += ["--learner", "pmi(lapse=0.5)"]
    said = invoke(*flags, "--plot", tmp_path / "fit.png", "--out", tmp_path / "rows.csv")
    assert "(mean)" in said.stdout
    first = json.loads(invoke(*flags, "--test", path, "--json").stdout)["learners"][0]
    rows = pd.read_csv(tmp_path / "rows.csv").query("learner == @PBV")
    assert first["folds"]["small"]["cv_log_loss"] == pytest.approx(
        -np.log(rows.query("lab == 'small'")["chance"]).mean()
    )
    assert first["test"]["log_loss"] == pytest.approx(-np.log(rows["chance"]).mean())


# The data set


@pytest.fixture(scope="module")
def published(real_data):
    return load_choices()


@pytest.mark.slow
@pytest.mark.compiled
def test_the_published_choices_against_an_independent_program(published):
    expected = {
        "yurovsky-frank-1": (1196, 9568, 1.3078, 1.0183),
        "yurovsky-frank-2": (803, 6424, 1.3051, 1.0318),
        "zettersten-2018": (203, 9744, 1.3863, 1.2423),
        "benitez-adults": (90, 720, 0.6931, 0.6041),
        "benitez-children": (125, 1000, 0.6931, 0.6850),
        "zettersten-saffran": (93, 1240, 2.0794, 1.1369),
        "kachergis-yu-responses": (42, 4482, 1.6400, 1.4891),
        "kachergis-yu-passive": (42, 756, 2.8904, 2.6286),
    }
    found = fit("propose-but-verify(alpha=0.45, alpha_confirmed=0.8)", published)
    scores = found.scores_by("experiment")
    scores["people"] = found.items.groupby("experiment")["participant"].nunique()
    for name, row in scores[["people", "choices", "baseline_log_loss", "log_loss"]].iterrows():
        assert row.tolist() == pytest.approx(expected.pop(name), abs=1e-4)
    assert not expected
    pairing = predict("pairing", published).dropna(subset="chance")
    losses = -np.log(pairing["chance"]).groupby(pairing["lab"]).mean()
    assert losses.tolist() == pytest.approx([1.668, 1.256, 1.235], abs=0.001)
    theirs = fit("yurovsky-frank(lapse=0)", published.where(experiment="yurovsky-frank-1"), jobs=1)
    assert [*theirs.estimates.values.values()] == pytest.approx([0.567, 0.168, 1.62], rel=0.01)


@FULL
@pytest.mark.compiled
def test_conjecture_leads_in_every_unseen_laboratory(published):
    ours, rival = (fit(name, published, folds="lab") for name in ("conjecture", ProposeButVerify))
    assert rival.scores_by("lab")["cv_log_loss"].tolist() == pytest.approx(
        [1.120, 1.165, 1.700], abs=0.002
    )
    assert ours.cv_log_loss <= 1.18
    assert (ours.scores_by("lab")["cv_log_loss"] < rival.scores_by("lab")["cv_log_loss"]).all()
    assert ours.scores_by("experiment").eval("cv_log_loss < baseline_log_loss").all()


class FromOne(TrialLearner):
    """Counts that start at 1. It does not say that it is not random."""

    participants = 2

    def start(self, corpus, rng):
        return np.ones((len(corpus.words), len(corpus.objects)))

    def update(self, memory, words, objects, rng):
        memory[np.ix_(words, objects)] += 1


def test_a_simulated_learner_is_not_asked_to_choose_among_zeros_that_are_not_its_own():
    class Dividing(FromOne):
        is_random = False

        def choose(self, scores):
            return scores / scores.sum(axis=1, keepdims=True)

    def design(rng):
        yield Trial("w", [*"ab"], "w")
        yield Trial("w", [*"ac"], "w", answer="a")

    assert_near(simulate(Dividing(), design, 300).table()["accuracy"].dropna(), 2 / 3)


class FromAShare(FromOne):
    def start(self, corpus, rng):
        return super().start(corpus, rng) / len(corpus.objects)


def one_person(*trials):
    return Choices([Session({"condition": "all", "participant": "1"}, trials)])


@pytest.mark.parametrize(
    ("learner", "expected"), [(FromOne(), 2 / 4), (FromAShare(), (1 + 1 / 4) / (1 + 3 / 4))]
)
def test_a_new_object_has_the_learners_starting_value(learner, expected):
    person = one_person(
        Trial("dax", ["cup", "dog"]),
        Trial("dax", ["cup", "hat", "key"], "dax", chosen="cup"),
        Trial("wug", ["bed", "car", "fan"]),
    )
    assert predict(learner, person)["chance"][1] == pytest.approx(expected)


@pytest.mark.parametrize("by_size", [False, True])
def test_a_hidden_guess_is_inferred_from_the_choices_without_observe(by_size):
    class Stubborn(TrialLearner):
        participants = 400

        def start(self, corpus, rng):
            return super().start(corpus, rng) + by_size * 0.04 / len(corpus.objects)

        def update(self, memory, words, objects, rng):
            memory[words[0], rng.choice(objects)] = 1

    shown = ["cup", "dog", "hat", "key"]
    test = Trial("dax", shown, "dax", is_test=True, chosen="dog")
    _, first, second = predict(Stubborn(), one_person(Trial("dax", shown), test, test))["chance"]
    assert first == pytest.approx(1 / 4, abs=3 * np.sqrt(3 / 16 / 400))
    # With 0.01 for the others, the chance is the sum of the squares of (1, .01, .01, .01) / 1.03.
    assert second == (pytest.approx(1.0003 / 1.03**2, abs=0.01) if by_size else pytest.approx(1))


@pytest.mark.parametrize("learner", ["conjecture", "yurovsky-frank", "pursuit"])
def test_a_word_that_is_heard_but_not_asked_is_learned(learner):
    training = [
        Trial(["dax", f"w{n}"], ["cup", f"o{n}"], f"w{n}", chosen=f"o{n}") for n in range(6)
    ]
    test = Trial("dax", ["cup", "hat", "key", "pen"], "dax", is_test=True, chosen="cup")
    assert predict(learner, one_person(*training, test))["chance"].iloc[-1] > 0.6


class OwnChoice(Kachergis):
    def choose(self, scores):
        return super().choose(scores)


@pytest.mark.parametrize("kind", [Kachergis, OwnChoice])
def test_kachergis_gives_a_new_object_its_initial_association(kind):
    test = Trial("dax", ["cup", "hat"], "dax", is_test=True, chosen="hat")
    person = one_person(Trial("dax", ["cup"]), test)
    chance = predict(kind(chi=0.5, alpha=0.8), person)["chance"][1]
    assert chance == pytest.approx(0.01 / (0.01 + 0.8 * 0.01 + 0.5))


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (Trial("wug", ["cup", "dog"], "wug", continues=True), "list all of a trial's words"),
        (Trial("dax", ["cup", "dog"], "dax", continues=True), "a word twice"),
        (Trial("dax", ["cup", "dog"], "dax", "cup", chosen="dog", is_right=False), "has both"),
    ],
)
def test_a_designs_row_that_would_be_misread_is_refused(second, cause):
    def design(rng):
        yield Trial("dax", ["cup", "dog"], "dax")
        yield second

    with pytest.raises(LexiconError, match=cause):
        simulate("cooc", design, 1)


def test_a_participant_does_not_inherit_the_condition_of_another():
    rows = {"participant": [1, 1, 2], "words": "dax", "objects": "cup;dog", "chosen": "cup"}
    filled = read_experiment(pd.DataFrame(rows | {"condition": ["drug", None, "none"]}))
    assert filled.people["condition"].tolist() == ["drug", "none"]
    with pytest.raises(LexiconError, match="first row has no condition"):
        read_experiment(pd.DataFrame(rows | {"condition": ["drug", "drug", None]}))


def test_a_recovery_study_keeps_the_values_of_a_plain_instance():
    class Keeping(TrialLearner):
        is_random = False

        def __init__(self, bonus=0.0):
            self.bonus = bonus

        def update(self, memory, words, objects, rng):
            memory[np.ix_(words, objects)] += 1

        def observe(self, memory, choice, rng):
            memory[choice.word, choice.chosen] += self.bonus

        def choose(self, scores):
            return (scores + 1) / (scores + 1).sum(axis=1, keepdims=True)

    models = {"keeps": Keeping(20.0), "counts": Keeping(0.0)}
    study = recovery_study(models, trueswell(n_words=4), [15], repeats=2, jobs=1)
    assert study.wins()["significant"].max() == 1


def test_a_recovery_study_takes_a_subclass_that_adds_no_fields():
    models = {"own": OwnChoice(chi=0.5), "pbv": "propose-but-verify"}
    fixed = {"alpha": 0.9, "lambda_": 1, "lapse": 0.1, "alpha_confirmed": 0.8}
    study = recovery_study(models, trueswell(4, 2, 2), [2], repeats=2, fixed=fixed, jobs=1)
    assert study.estimates().query("parameter == 'chi'")["true_value"].tolist() == [0.5]


def test_a_fit_checks_a_learner_away_from_its_default():
    @dataclass(frozen=True)
    class WithPrior(FromOne):
        prior: float = parameter(0.0, 0, 9, fit=True)
        is_random = False

        def start(self, corpus, rng):
            return super().start(corpus, rng) * self.prior / len(corpus.objects)

    people = simulate("cooc(lapse=0.5)", yurovsky_and_frank(n_words=2), 6)
    result = fit(WithPrior, people, fixed={"lapse": 0, "exponent": 1}, jobs=1)
    assert result.parameters["prior"] > 0
    again = predict(result.learner, people).query("scored")["chance"]
    np.testing.assert_allclose(result.items["chance"], again)
