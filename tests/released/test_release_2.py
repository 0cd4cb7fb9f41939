"""What the second release did, and every later one must. Its files are never written again."""

import json
import shutil

import own_code_2
import pandas as pd
import pytest
from helpers import SLOW_AND_COMPILED, few_quick, invoke
from release_2 import (
    CASES,
    CHECKPOINTS,
    MIDDLE,
    SEEDS,
    STORED,
    measures_of,
    outcome,
    study_with_own_code,
    study_with_turnover,
)

from lexicon_abm import (
    CorrectedResultsWarning,
    LexiconError,
    LexiconModel,
    load_results,
    load_trajectories,
    summarize,
    sweep,
)

pytestmark = pytest.mark.xdist_group("released")  # so that each loop is compiled once

RUNS, MEASURED = (json.loads((STORED / f"{n}.json").read_text()) for n in ("runs", "measures"))
# The release counted words of negligible probability as in use, and all topics alike in `payoff`.
CORRECTED = {"roth-erev-forgetting": ("words_in_use", "synonymy"), "zipf": ("payoff",)}


@pytest.mark.parametrize("case", few_quick(CASES, 2, SLOW_AND_COMPILED))
def test_a_seed_gives_the_same_run(case):
    assert [outcome(LexiconModel(**CASES[case], rng=seed)) for seed in SEEDS] == RUNS[case]


@pytest.mark.parametrize("case", few_quick(CASES, 2))
def test_the_same_run_has_the_same_measures(case):
    measured, released = (
        measures_of(LexiconModel(**CASES[case], rng=SEEDS[0])),
        dict(MEASURED[case]),
    )
    for name in CORRECTED.get(case, ()):
        del measured[name], released[name]
    assert measured == pytest.approx(released, abs=1e-11, nan_ok=True)


@pytest.mark.filterwarnings("ignore::lexicon_abm.CorrectedResultsWarning")
@pytest.mark.parametrize("case", few_quick(CHECKPOINTS, 2))
def test_a_checkpoint_plays_on_to_the_same_end(case):
    code = {"rule": CASES[case]["rule"]} if case.startswith("own-") else {}
    model = LexiconModel.load(STORED / f"{case}.npz", **code)
    assert model.episodes == MIDDLE
    assert outcome(model) == RUNS[case][0]


@pytest.mark.parametrize("name", ["turnover", "own-code"])
def test_results_open_whole(name):
    with pytest.warns(CorrectedResultsWarning):
        runs = load_results(STORED / name)
    recorded = pd.read_parquet(STORED / f"{name}.parquet")
    pd.testing.assert_frame_equal(runs.drop(columns="correction"), recorded, check_dtype=False)


@pytest.mark.parametrize("load", [load_results, load_trajectories, summarize])
def test_whoever_reads_rows_with_turnover_is_told_to_play_them_again(load):
    with pytest.warns(CorrectedResultsWarning, match=r"(?s)turnover = 0\.3.*into a new folder"):
        table = load(STORED / "turnover")
    assert table["correction"].notna().tolist() == (table["turnover"] > 0).tolist()


@pytest.mark.filterwarnings("default")
def test_the_command_line_tells_it_too(tmp_path):
    result = invoke("export", STORED / "turnover", tmp_path / "runs.csv")
    assert "into a new folder" in result.stderr
    assert pd.read_csv(tmp_path / "runs.csv")["correction"].count() == 12


def test_results_with_turnover_are_not_extended(tmp_path):
    folder = shutil.copytree(STORED / "turnover", tmp_path / "stored")
    with pytest.raises(LexiconError, match="first one's deaths and lessons"):
        sweep(study_with_turnover(20), folder, jobs=1)
    assert (folder / "manifest.json").read_text() == (STORED / "turnover/manifest.json").read_text()


def test_results_with_a_users_code_resume_only_if_they_replay(tmp_path, monkeypatch):
    folder = shutil.copytree(STORED / "own-code", tmp_path / "stored")
    with monkeypatch.context() as edited:
        edited.setattr(own_code_2, "SCALE", 4)
        with pytest.raises(LexiconError, match="scaled_error is"):
            sweep(study_with_own_code(5), folder, jobs=1)
    assert sweep(study_with_own_code(3), folder, jobs=1).played == 0
    assert "correction" not in load_results(folder)
    assert sweep(study_with_own_code(5), folder, jobs=1).played == 4
    sweep(study_with_own_code(5), tmp_path / "anew", jobs=1)
    for table in (load_results, load_trajectories):
        pd.testing.assert_frame_equal(table(folder), table(tmp_path / "anew"))
