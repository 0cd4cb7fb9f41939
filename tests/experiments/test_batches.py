"""A row of a batch is its seed played alone."""

import pytest

from lexicon_abm import LexiconModel, run_samples

SMALL = {"n_agents": 6, "n_objects": 4, "n_words": 4, "resolution": 20, "max_episodes": 200}


def test_every_run_of_a_batch_has_its_own_deaths():
    settings = SMALL | {"turnover": 0.3, "lessons": 4}
    runs = run_samples(12, seed=1, jobs=1, progress=False, **settings).runs
    for row in runs.itertuples():
        alone = LexiconModel(rng=row.seed, **settings)
        alone.play(200)
        assert (alone.accuracy, alone.success_rate) == (row.accuracy, row.success_rate)


def test_every_run_of_a_batch_teaches_its_newborns():
    births = {"turnover": 0.1, "lessons": 200, "learner": "cooc", "learning_age": 0}
    settings = SMALL | births | {"lexicons": "settled", "measures": ["retention"]}
    runs = run_samples(12, seed=1, jobs=1, progress=False, **settings).runs
    assert runs["retention"].tolist() == pytest.approx([1] * 12)
