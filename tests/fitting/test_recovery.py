"""Simulating from designs and from fits, and recovery studies."""

import numpy as np
import pandas as pd
import pytest
from helpers import FULL, assert_near

from lexicon_abm import LexiconError, Recovery, fit_rule, read_games, recovery_study
from lexicon_abm.learning import (
    Condition,
    Experiment,
    Trial,
    fit,
    generate_condition,
    simulate,
    trueswell,
    yurovsky_and_frank,
)
from lexicon_abm.plots import plot_recovery

PBV = "propose-but-verify(alpha=0.4, alpha_confirmed=0.8)"


def accuracy_by_kind(choices):
    table = choices.table().dropna(subset="accuracy")
    return table.groupby(["participant", "kind"])["accuracy"].mean().unstack()


def meetings(n_groups=4, n_rounds=30, **columns):
    rng = np.random.default_rng(0)
    rows = [
        {
            "group": group,
            "speaker": "ab"[n % 2],
            "hearer": "ba"[n % 2],
            "word": rng.choice([*"uvw"]),
        }
        | {name: rng.choice([*values]) for name, values in columns.items()}
        for group in range(n_groups)
        for n in range(n_rounds)
    ]
    return read_games(pd.DataFrame(rows))


def test_same_and_switch_trials_follow_the_guess():
    choices = simulate(PBV, yurovsky_and_frank(4, interval=1), 150)
    means = accuracy_by_kind(choices)
    assert_near(means["Same"], 0.4 + 0.6 / 4)
    assert_near(means["Switch"], 1 / 4)
    trials = choices.sessions[0].trials
    for first, second in ((trials[n], trials[n + 2]) for n in (0, 1, 4, 5)):
        assert {*first.objects} & {*second.objects} == {second.answer}
        assert (first.chosen == second.answer) == (second.labels["kind"] == "Same")


def test_after_a_wrong_guess_propose_but_verify_is_at_chance():
    table = simulate(PBV, trueswell(blocks=2), 100).table()
    assert_near(table.query("kind == 'After wrong'")["accuracy"], 1 / 5)
    assert_near(table.query("kind == 'After right'")["accuracy"], 0.4 + 0.6 / 5)


def test_a_simulation_depends_on_its_seed_alone():
    first, again, other = (
        simulate("pursuit", trueswell(3, 3, 2), 4, s).digest() for s in (1, 1, 2)
    )
    assert first == again != other


def test_a_fit_to_choices_simulates_with_its_lapse():
    def design(rng):
        yield Trial("w", "a")
        yield Trial("w", ["a", "b"], "w", "a", is_test=True)

    people = simulate("cooc", design, 400)
    assert people.table()["accuracy"].mean() == 1
    again = fit("cooc(lapse=0.5, exponent=1)", people).simulate(seed=1)
    assert_near(again.table()["accuracy"].dropna(), 0.75)


def test_a_fit_keeps_the_first_guesses_on_which_displays_depend():
    people = simulate("propose-but-verify(alpha=0)", yurovsky_and_frank(), 100)
    assert_near(accuracy_by_kind(fit(PBV, people).simulate())["Same"], 0.55)


def test_a_fit_to_accuracies_simulates_so_many_answers():
    design = generate_condition(60, 2, 3)
    items = [item._replace(accuracy=0.5, n=40) for item in design.items]
    found = fit("cooc", Experiment([Condition("c", design.training, items)]))
    table = found.simulate().table()
    assert_near(table["accuracy"] - found.items["predicted"], 0)
    with pytest.raises(LexiconError, match="add a column n"):
        fit("cooc", Experiment([design]).with_accuracy([0.5] * 60)).simulate()


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (trueswell, "takes a random generator"),
        (lambda rng: (t for t in [Trial("w", "a")]), "asks for no choice"),
        (lambda rng: (t for t in [Trial("w", [None, "a"], "w")]), "are text"),
        (lambda rng: (t for t in [Trial("w", "a", "v")]), "'v'"),
    ],
)
def test_a_faulty_design_is_named(design, message):
    with pytest.raises(LexiconError, match=message):
        simulate(PBV, design, 2)


@pytest.mark.parametrize(
    ("rule", "columns"),
    [
        ("roth-erev(forgetting=0.9", {"topic": "xy", "guess": "xy"}),
        ("best-response(memory=3", {"reply": "uvw"}),
    ],
)
@pytest.mark.slow
@pytest.mark.compiled
def test_a_rules_lapse_is_recovered_from_its_own_simulation(rule, columns):
    truth = fit_rule(f"{rule}, lapse=0.3)", meetings(8, **columns), runs=1)
    logs = [truth.simulate(seed) for seed in range(6)]
    assert_near(
        [fit_rule(f"{rule})", log, runs=1, jobs=1).parameters["lapse"] for log in logs], 0.3
    )
    log = logs[0].log
    assert (
        log["success"]
        == (log["guess"] == log["topic"] if "guess" in columns else log["word"] == log["reply"])
    ).all()


def test_a_study_tells_learners_apart_and_finds_the_truth():
    models = ["propose-but-verify(alpha=0.7)", "cooc"]
    fixed = {"alpha_confirmed": 0.8, "exponent": 8}
    study = recovery_study(models, yurovsky_and_frank(), [30], repeats=5, fixed=fixed, jobs=1)
    assert study.wins().query("truth == fitted")["wins"].tolist() == [1, 1]
    assert study.size_for(0.8) == 30
    assert study.wins()["low"].max() == pytest.approx(0.025 ** (1 / 5))
    assert_near(study.recovered.query("parameter == 'alpha'")["estimate"], 0.7)
    assert [*study.estimates()["parameter"]] == ["alpha", "lapse"]
    assert plot_recovery(study).lines[0].get_ydata().tolist() == [1]
    assert "alpha" in plot_recovery(study, "alpha").get_ylabel()


def test_one_model_under_two_names_never_wins_significantly():
    study = recovery_study(
        {"a": PBV, "b": PBV},
        yurovsky_and_frank(),
        [5],
        repeats=2,
        fixed={"alpha_confirmed": 0.8},
        jobs=1,
    )
    assert (study.fits["wins"] == 0.5).all()
    assert study.size_for() is None


def test_a_special_case_wins_by_aic_but_never_significantly():
    fixed = {"alpha_confirmed": 0.8, "lambda_": 0, "lapse": 0}
    study = recovery_study(
        [PBV, "yurovsky-frank"], yurovsky_and_frank(), [6], repeats=4, fixed=fixed, jobs=1
    )
    of_the_simpler = study.fits.query("fitted == @PBV")
    assert of_the_simpler["wins"].any()
    assert not of_the_simpler["significant"].any()


def test_a_study_of_rules_counts_groups():
    games = meetings(2, topic="xy", guess="xy")
    study = recovery_study(
        ["roth-erev(lapse=0.2)"], games, [6], repeats=6, fixed={"forgetting": 0.9}, jobs=1
    )
    assert_near(study.recovered["estimate"], 0.2)


def test_the_size_for_a_power_is_not_a_lucky_small_one():
    rows = [
        {
            "truth": name,
            "fitted": name,
            "size": size,
            "wins": 1,
            "significant": size != 20 or name == "a",
        }
        for name in "ab"
        for size in (10, 20, 40)
    ]
    assert Recovery(pd.DataFrame(rows), pd.DataFrame()).size_for(0.8) == 40


@FULL
@pytest.mark.compiled
def test_intervals_cover_the_true_recall():
    covered = 0
    for seed in range(100):
        people = simulate(PBV, yurovsky_and_frank(), 60, seed)
        found = fit(
            "propose-but-verify(alpha_confirmed=0.8)", people, resamples=100, seed=seed, jobs=1
        )
        covered += found.intervals["alpha"][0] <= 0.4 <= found.intervals["alpha"][1]
    print(f"{covered} of 100 cover")
    assert covered >= 90
