"""Means over a run, against the mean of every episode's value."""

import json

import numpy as np
import pytest
from helpers import InPython, assert_near, invoke, state_of

from lexicon_abm import (
    LexiconError,
    LexiconModel,
    Study,
    load_results,
    run_samples,
    summarize,
    sweep,
)

pytestmark = pytest.mark.usefixtures("in_python")

GAME = {"rule": "observational", "n_agents": 5, "n_objects": 2, "n_words": 3, "turnover": 0.1}


def youngest(now):
    return now.episodes - now.game.agents.born.max()


def test_a_short_window_is_measured_at_every_episode():
    model = LexiconModel(**GAME, burn_in=30, max_episodes=100, measures=[youngest], rng=1)
    by_hand = LexiconModel(**GAME, max_episodes=100, log_episodes=True, rng=1)
    by_hand.play(30)
    values = []
    while by_hand.running:
        by_hand.play(1)
        values.append([by_hand.accuracy, by_hand.agreement, youngest(by_hand.snapshot())])
    model.run_model()
    means = model.time_averages
    assert [means[n] for n in ("accuracy", "agreement", "youngest")] == pytest.approx(
        np.mean(values, axis=0)
    )
    assert means["success_rate"] == by_hand.episode_log["success"][30:].mean()
    assert state_of(model) == state_of(by_hand)
    collected = model.datacollector.get_model_vars_dataframe()["mean_accuracy"]
    assert np.isnan(collected.iloc[0])
    assert collected.iloc[-1] == means["accuracy"]


def test_the_moments_do_not_fall_in_step_with_births():
    """With 500 intervals, 5,000 episodes put one birth at the end of each."""
    runs = run_samples(8, **GAME, burn_in=0, max_episodes=5000, measures=[youngest], seed=1).runs
    assert_near(runs["mean_youngest"], np.mean(range(1, 11)))
    assert runs["mean_youngest"].std() < 0.25  # 0.13, by the variance of 1 to 10


LONG = GAME | {"burn_in": 100, "max_episodes": 1200, "rng": 1}


def test_the_same_means_however_the_run_is_played(tmp_path):
    (whole := LexiconModel(**LONG)).play(1200)
    (model := LexiconModel(**LONG, episodes_per_step=77)).play(450)
    model.save(tmp_path / "model.npz")
    loaded = LexiconModel.load(tmp_path / "model.npz")
    for other in (loaded, model.fork(), model, LexiconModel(**LONG, agent_class=InPython)):
        other.run_model()
        assert other.time_averages == pytest.approx(whole.time_averages, abs=1e-12)


def clock(now):
    return now.episodes


def test_a_fork_may_lengthen_the_window_or_begin_a_new_one(tmp_path):
    model = LexiconModel(**GAME, burn_in=10, max_episodes=50, measures=[clock], rng=1)
    model.run_model()
    for changes, first in (({}, 11), ({"burn_in": 70}, 71), ({"burn_in": 50}, 51)):
        (fork := model.fork(max_episodes=100, **changes)).run_model()
        assert fork.time_averages["clock"] == (first + 100) / 2
    with pytest.raises(LexiconError, match="fork begins at episode 50"):
        model.fork(max_episodes=100, burn_in=20)

    (midway := LexiconModel(**GAME, burn_in=10, max_episodes=50, measures=[clock])).play(30)
    (fork := midway.fork(max_episodes=100)).run_model()
    assert fork.time_averages["clock"] == (11 + 100) / 2
    with pytest.raises(LexiconError, match="fork begins at episode 30"):
        midway.fork(max_episodes=40)

    plain = model.fork(max_episodes=100, burn_in=None)
    plain.save(tmp_path / "plain.npz")
    (plain := LexiconModel.load(tmp_path / "plain.npz", measures=[clock])).run_model()
    assert np.isnan(plain.datacollector.get_model_vars_dataframe()["mean_clock"].iloc[-1])


def mean_accuracy(now):
    return 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "give `max_episodes`"),
        ({"max_episodes": 10}, "leaves none"),
        ({"max_episodes": 99, "until": "consensus"}, "leave `until` out"),
        ({"contacts": [(0, 1, 2)] * 5}, "leaves none"),
        ({"max_episodes": 99, "measures": [mean_accuracy]}, "rename it"),
    ],
)
def test_what_has_no_mean_is_refused(settings, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(burn_in=10, **settings)


class Village(LexiconModel):
    pass


@pytest.mark.parametrize("model_class", [None, Village])
def test_studies_store_and_summarise_them(model_class, tmp_path):
    study = Study(
        model=GAME | {"max_episodes": 40},
        settings=[{}, {"burn_in": 10}, {"burn_in": 30}],
        measures=[clock],
        times=[0, 20],
        samples=3,
        model_class=model_class,
    )
    sweep(study, tmp_path, jobs=1)
    runs, summary = load_results(tmp_path), summarize(tmp_path)
    assert runs["seed"].nunique() == 3
    assert summary["mean_clock"].tolist() == pytest.approx([np.nan, 25.5, 35.5], nan_ok=True)
    assert summary["mean_accuracy"][1] == pytest.approx(runs["mean_accuracy"][3:6].mean())
    assert 0 <= summary["mean_accuracy_low"][1] < summary["mean_accuracy_high"][1] <= 1
    assert sweep(study, tmp_path, jobs=1).reused == 9


def test_the_command_line_prints_them():
    flags = ("--agents", 5, "--objects", 2, "--words", 3, "--turnover", 0.1, "--samples", 3)
    flags += ("--rule", "observational", "--burn-in", 10, "--max-episodes", 40, "--seed", 1)
    expected = run_samples(3, **GAME, burn_in=10, max_episodes=40, seed=1).runs["mean_accuracy"]
    assert f"{expected.mean():.4f}" in invoke("run", *flags).stdout
    assert json.dumps(expected.mean()) in invoke("run", *flags, "--json").stdout
