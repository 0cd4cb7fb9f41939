"""What the first release did, and every later one must. Its files are never written again."""

import json
import shutil

import networkx as nx
import pandas as pd
import pytest
from helpers import SLOW_AND_COMPILED, few_quick
from release_1 import (
    CASES,
    MEASURED_CASES,
    MIDDLE,
    SEEDS,
    STORED,
    code_of,
    measures_of,
    outcome,
    study,
)

from lexicon_abm import LexiconModel, load_results, load_trajectories, summarize, sweep

pytestmark = pytest.mark.xdist_group("released")  # so that each loop is compiled once

RUNS, MEASURED = (json.loads((STORED / f"{n}.json").read_text()) for n in ("runs", "measures"))
FRESH_RUNS = RUNS
if tuple(map(int, nx.__version__.split(".")[:2])) >= (3, 7):  # which draws communities otherwise
    _recorded = json.loads((STORED / "communities-networkx-3.7.json").read_text())
    FRESH_RUNS = RUNS | {"communities": _recorded["runs"]}
    MEASURED["communities"] = _recorded["measures"]


@pytest.mark.parametrize("case", few_quick(CASES, 8, SLOW_AND_COMPILED))
def test_a_seed_gives_the_same_run(case):
    assert [outcome(LexiconModel(**CASES[case], rng=seed)) for seed in SEEDS] == FRESH_RUNS[case]


@pytest.mark.parametrize("case", few_quick(MEASURED_CASES, 8))
def test_the_same_run_has_the_same_measures(case):
    measured = measures_of(LexiconModel(**CASES[case], rng=SEEDS[0]))
    assert measured == pytest.approx(MEASURED[case], abs=1e-11, nan_ok=True)


@pytest.mark.filterwarnings("ignore::lexicon_abm.CorrectedResultsWarning")
@pytest.mark.parametrize("case", few_quick(CASES, 8))
def test_a_checkpoint_plays_on_to_the_same_end(case):
    code = code_of(CASES[case])
    model = LexiconModel.load((STORED / "python3.11" if code else STORED) / f"{case}.npz", **code)
    assert (model.episodes, model.steps, model.running) == (MIDDLE, 3, True)
    assert model.datacollector.model_vars["episodes"] == [0, 111, 222, MIDDLE]
    assert outcome(model) == RUNS[case][0]


@pytest.mark.filterwarnings("ignore:(?s).*may be affected")  # until its own rule is played again
def test_results_open_whole():
    folder = STORED / "python3.11" / "results"
    for table, name in ((load_results, "results"), (load_trajectories, "trajectories")):
        recorded = pd.read_parquet(STORED / f"{name}.parquet")
        pd.testing.assert_frame_equal(table(folder)[recorded.columns], recorded, check_dtype=False)
    means = load_results(folder).groupby("setting", sort=False)["scaled_error"].mean()
    assert summarize(folder)["scaled_error"].tolist() == pytest.approx(means.tolist())


@pytest.mark.parametrize(("python", "stored"), [("python3.11", 12), ("python3.13", 6)])
def test_results_with_a_users_rule_and_measure_resume_on_any_python(python, stored, tmp_path):
    folder = shutil.copytree(STORED / python / "results", tmp_path / "stored")
    resumed = sweep(study(5), folder, jobs=1)
    assert (resumed.reused, resumed.played) == (stored, 20 - stored)
    assert sweep(study(5), folder, jobs=1).played == 0
    sweep(study(5), tmp_path / "anew", jobs=1)
    for table in (load_results, load_trajectories):
        pd.testing.assert_frame_equal(table(folder), table(tmp_path / "anew"))
