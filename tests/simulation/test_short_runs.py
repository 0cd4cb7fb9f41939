"""Runs that are played many at once, or in reused arrays, are the runs of their seeds."""

import numpy as np
import pandas as pd
import pytest
from helpers import FULL, as_python, few_quick

from lexicon_abm import LexiconModel, run_samples
from lexicon_abm._jit.compiling import Compiled
from lexicon_abm.measures import STANDARD_MEASURES
from lexicon_abm.simulation import short_runs

SMALL = {"n_objects": 3, "n_words": 3, "resolution": 4, "max_episodes": 60}
NAMING = {"rule": "naming-game", "max_episodes": 60}
GAMES = [  # and how their runs end, with None for those that Python has to finish
    (SMALL, {"frozen", "max-episodes"}),
    (NAMING | {"n_agents": 7}, {"consensus", "max-episodes"}),
    (SMALL | {"noise": 0.2, "n_agents": 9, "until": "max-episodes"}, {"max-episodes"}),
    (SMALL | {"resolution": 1}, {"frozen"}),
    (SMALL | {"resolution": 40, "until": "settled", "max_episodes": 1000}, {"settled"}),
    (NAMING | {"n_agents": 3, "noise": 0.5, "until": "max-episodes"}, {"max-episodes"}),
    ({"n_objects": 4, "n_words": 3, "resolution": 20}, {None, "frozen"}),  # tested for being stuck
    ({"rule": "roth-erev", "n_objects": 3, "max_episodes": 30}, {"max-episodes"}),
    ({"rule": "threshold", "n_agents": 3, "n_words": 2, "max_episodes": 12}, {"consensus"}),
    (SMALL | {"speaker": "exclusive", "scheduler": "shuffled", "n_agents": 3}, {"max-episodes"}),
]


def check(settings, reasons, monkeypatch):
    ended = set()

    def noted(simulation, seeds, play=short_runs.play_short_runs):
        for run in play(simulation, seeds):
            ended.add(run and run.stop_reason)
            yield run

    monkeypatch.setattr(short_runs, "play_short_runs", noted)
    found = run_samples(24, seed=2, jobs=1, progress=False, **settings).runs
    assert ended >= reasons
    columns, expected = [*STANDARD_MEASURES, "episodes", "stop_reason"], []
    for seed in found["seed"]:
        model = LexiconModel(**settings, rng=int(seed))
        model.run_model()
        expected.append([getattr(model, name) for name in columns])
    expected = pd.DataFrame(expected, columns=columns)
    pd.testing.assert_frame_equal(found[columns], expected, check_exact=True, check_dtype=False)
    np.testing.assert_equal(found["freezing_time"].notna().values, found["stop_reason"] == "frozen")


@pytest.mark.parametrize("game", few_quick(GAMES, 5), ids=lambda game: str(game[0]))
def test_in_python(game, monkeypatch):
    monkeypatch.setattr(Compiled, "is_worth_calling", lambda *_: True)
    with as_python():
        check(*game, monkeypatch)


@pytest.mark.slow
@pytest.mark.compiled
@pytest.mark.parametrize("game", few_quick(GAMES, 2, FULL), ids=lambda game: str(game[0]))
def test_compiled(game, monkeypatch):
    check(*game, monkeypatch)
