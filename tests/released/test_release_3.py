"""What the third release did, and every later one must. Its files are never written again."""

import json
import shutil

import pandas as pd
import pytest
from helpers import SLOW_AND_COMPILED, few_quick
from release_2 import outcome
from release_3 import (
    CASES,
    CHECKPOINTS,
    MIDDLE,
    SEEDS,
    STORED,
    study_of_births,
    study_with_own_rule,
)

from lexicon_abm import (
    CorrectedResultsWarning,
    LexiconError,
    LexiconModel,
    load_results,
    sweep,
)

pytestmark = pytest.mark.xdist_group("released")  # so that each loop is compiled once

RUNS = json.loads((STORED / "runs.json").read_text())


@pytest.mark.parametrize("case", few_quick(CASES, 3, SLOW_AND_COMPILED))
def test_a_seed_gives_the_same_run(case):
    assert [outcome(LexiconModel(**CASES[case], rng=seed)) for seed in SEEDS] == RUNS[case]


@pytest.mark.filterwarnings("ignore::lexicon_abm.CorrectedResultsWarning")
@pytest.mark.parametrize("case", few_quick(CHECKPOINTS, 3))
def test_a_checkpoint_plays_on_to_the_same_end(case):
    code = {"rule": CASES[case]["rule"]} if case.startswith("own-") else {}
    model = LexiconModel.load(STORED / f"{case}.npz", **code)
    assert model.episodes == MIDDLE
    assert outcome(model) == RUNS[case][0]


def test_a_checkpoints_corrected_rows_are_marked_and_stay_so(tmp_path):
    with pytest.warns(CorrectedResultsWarning, match="saw newborns"):
        model = LexiconModel.load(STORED / "generations.npz")
    model.step()
    model.save(tmp_path / "again.npz")
    with pytest.warns(CorrectedResultsWarning, match="saw newborns"):
        model = LexiconModel.load(tmp_path / "again.npz")
    model.step()
    collector = model.datacollector
    is_marked = collector.get_model_vars_dataframe()["correction"].notna()
    assert is_marked.tolist() == [True] * 3 + [False] * 2
    assert collector.get_agent_vars_dataframe()["correction"].count() == 3 * model.n_agents


def test_accuracies_of_two_definitions_are_told_apart():
    with pytest.warns(CorrectedResultsWarning, match="left out the `noise`"):
        model = LexiconModel.load(STORED.parent / "release-1/naming-game-noise.npz")
    model.collect()
    before, after = model.datacollector.get_model_vars_dataframe().tail(2).itertuples()
    assert before.episodes == after.episodes
    assert before.accuracy != pytest.approx(after.accuracy)
    assert "noise" in before.correction
    assert pd.isna(after.correction)


def test_a_checkpoint_that_nothing_corrects_is_not_marked():
    assert "correction" not in LexiconModel.load(STORED / "groups.npz").datacollector.model_vars


@pytest.mark.parametrize(
    ("name", "column", "marked"),
    [("births", "max_episodes", 200), ("own-rule", "rule", "pointing")],
)
def test_results_open_whole_with_their_marks(name, column, marked):
    with pytest.warns(CorrectedResultsWarning):
        runs = load_results(STORED / name)
    recorded = pd.read_parquet(STORED / f"{name}.parquet")
    pd.testing.assert_frame_equal(runs.drop(columns="correction"), recorded, check_dtype=False)
    assert runs["correction"].notna().equals(runs[column] == marked)


def test_results_that_saw_newborns_are_not_extended(tmp_path):
    folder = shutil.copytree(STORED / "births", tmp_path / "stored")
    with pytest.raises(LexiconError, match="saw newborns"):
        sweep(study_of_births(5), folder, jobs=1)


def test_results_of_a_users_rule_resume_once_they_replay(tmp_path):
    folder = shutil.copytree(STORED / "own-rule", tmp_path / "stored")
    assert sweep(study_with_own_rule(5), folder, jobs=1).played == 4
    sweep(study_with_own_rule(5), tmp_path / "anew", jobs=1)
    resumed, anew = (
        load_results(one).drop(columns="committed_agents") for one in (folder, tmp_path / "anew")
    )
    pd.testing.assert_frame_equal(resumed, anew)
    assert study_with_own_rule(5).replay(load_results(folder).iloc[0]).committed_agents == 1
