"""What test_extending.py runs, where the package has the feature `patience`."""

import math

import numpy as np
import pytest

from lexicon_abm import LexiconError, LexiconModel, run_samples
from lexicon_abm._jit.compiling import compiling_at_once
from lexicon_abm.app.population_form import PopulationForm

GAME = {"n_agents": 6, "n_objects": 3, "n_words": 3, "context_size": 3, "resolution": 20}
GAME |= {"until": "max-episodes", "max_episodes": 1000, "patience": 50}


def failures(model):
    return model.snapshot().feature_state("giving_up").failures.tolist()


def counts_as_the_log_says_and_resets_at_birth():
    model = LexiconModel(**GAME, turnover=0.25, lessons=0, log_episodes=True, rng=1)
    model.play(59)
    born = [model.episodes - agent.age for agent in model.population]
    with_births, without_births = [0] * 6, [0] * 6
    for episode, row in enumerate(model.episode_log.itertuples()):
        without_births[row.hearer] = 0 if row.success else without_births[row.hearer] + 1
        if episode >= born[row.hearer]:
            with_births[row.hearer] = 0 if row.success else with_births[row.hearer] + 1
    assert failures(model) == with_births != without_births
    assert model.failures_in_a_row == np.mean(with_births) > 0


def is_saved_forked_and_resized():
    model = LexiconModel(**GAME, rng=2)
    model.play(30)
    before = failures(model)
    assert len(set(before)) > 1
    model.save("run.npz")
    loaded, fork = LexiconModel.load("run.npz"), model.fork()
    assert failures(loaded) == failures(fork) == before
    loaded.play(40)
    model.play(40)
    assert failures(loaded) == failures(model) != before == failures(fork)
    fork.add_agent("new")
    assert failures(fork) == [*before, 0]
    fork.population[0].remove()
    assert sorted(failures(fork)) == sorted([*before[1:], 0])


def is_off_by_default_and_checked():
    assert math.isnan(LexiconModel(rng=1).failures_in_a_row)
    with pytest.raises(LexiconError, match="patience"):
        LexiconModel(patience=0)
    with pytest.raises(LexiconError, match="never freezes"):
        LexiconModel(patience=3, until="frozen")
    with pytest.raises(LexiconError, match="did you mean 'giving_up'"):
        LexiconModel().snapshot().feature_state("givingup")


def is_in_results_and_the_app():
    runs = run_samples(2, seed=1, jobs=1, measures=["failures_in_a_row"], **GAME).runs
    model = LexiconModel(**GAME, rng=int(runs["seed"][1]))
    model.run_model()
    assert runs["failures_in_a_row"][1] == model.failures_in_a_row
    form = PopulationForm(LexiconModel, [], {})
    assert "Patience" in [field.label for field in form.fields(form.first, None)]
    assert form.start({**form.first, "patience": "3"}).model.plan.settings.patience == 3


with compiling_at_once(True):
    counts_as_the_log_says_and_resets_at_birth()
    is_saved_forked_and_resized()
    is_off_by_default_and_checked()
    is_in_results_and_the_app()
