import errno
import json
import os
from dataclasses import replace

import networkx as nx
import pandas as pd
import pytest
from helpers import InPython, invoke, share_interval
from scipy import stats

from lexicon_abm import (
    LexiconError,
    LexiconModel,
    Study,
    load_results,
    load_trajectories,
    run_samples,
    summarize,
    sweep,
)
from lexicon_abm.experiments import sweeps
from lexicon_abm.experiments.store import Store

STUDY = Study(samples=12, seed=1, model={"resolution": 50}, vary={"n_words": [4, 8]})
TOML = "samples = 12\nseed = 1\n[model]\nresolution = 50\n[vary]\nn_words = [4, 8]\n"


def results_of(study, folder):
    sweep(study, folder, jobs=1)
    return load_results(folder)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.name != ".lock"}


def test_rows_are_those_of_run_samples_and_replay_alone(tmp_path):
    results = results_of(STUDY, tmp_path)
    assert results["n_words"].tolist() == [4] * 12 + [8] * 12
    assert results["seed"].nunique() == 24
    alone = run_samples(12, seed=1, resolution=50, n_words=8).runs
    pd.testing.assert_frame_equal(results[alone.columns][12:].reset_index(drop=True), alone)
    row = results.iloc[5]
    for model in (STUDY.replay(row), LexiconModel(resolution=50, n_words=4, rng=row.seed)):
        model.run_model()
        assert (model.error, model.episodes) == (row.error, row.episodes)


def test_stored_seeds_keep_giving_the_same_runs():
    # If this fails, stores would mix two kinds of run: undo the change, or raise GAME_VERSION.
    runs = run_samples(2, seed=1, resolution=50).runs
    assert runs[["seed", "episodes"]].to_numpy().tolist() == [
        [257167782493427, 2971],
        [279526415116710, 3086],
    ]


def test_only_what_is_new_is_played(tmp_path):
    sweep(STUDY, tmp_path / "grown", jobs=1)
    larger = replace(
        STUDY,
        samples=20,
        model={"n_objects": 16},
        vary={"n_words": [2, 8, 4], "resolution": [50.0]},
    )
    outcome = sweep(larger, tmp_path / "grown", jobs=1)
    assert (outcome.played, outcome.reused) == (36, 24)
    assert sweep(larger, tmp_path / "grown").played == 0
    pd.testing.assert_frame_equal(
        load_results(tmp_path / "grown"), results_of(larger, tmp_path / "new")
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "`seed`"),
        ({"samples": 5}, "more than 5 `samples`"),
        ({"times": [0, 10]}, "`times`"),
        ({"model": {"resolution": 60}}, r"lacks \(resolution = 50\)"),
    ],
)
def test_another_study_is_refused_and_nothing_changes(tmp_path, change, message):
    sweep(STUDY, tmp_path, jobs=1)
    before = contents(tmp_path)
    with pytest.raises(LexiconError, match=message):
        sweep(replace(STUDY, **change), tmp_path, jobs=1)
    assert contents(tmp_path) == before


def test_a_changed_network_and_other_slips_are_named(tmp_path):
    before, after = (
        Study(samples=2, model={"graph": nx.Graph([(0, 1, {"weight": weight})]), "resolution": 5})
        for weight in (1, 2)
    )
    runs = results_of(before, tmp_path)
    with pytest.raises(LexiconError, match="network has other nodes, edges or attributes"):
        sweep(after, tmp_path)
    with pytest.raises(LexiconError, match="its network has changed"):
        after.replay(runs.iloc[0])
    for not_a_run in (runs, summarize(tmp_path).iloc[0]):
        with pytest.raises(LexiconError, match="one row of load_results"):
            before.replay(not_a_run)
    with pytest.raises(LexiconError, match=r"write rule_options\.reward"):
        sweep(Study(model={"rule": "lateral-inhibition"}, vary={"reward": [0.1]}), tmp_path / "x")


def test_a_folder_in_use_is_refused(tmp_path):
    with Store(tmp_path / "busy").locked(), pytest.raises(LexiconError, match="Another sweep"):
        sweep(STUDY, tmp_path / "busy")
    with pytest.raises(LexiconError, match="holds other files"):
        sweep(STUDY, tmp_path)


def test_summary_against_scipy_over_many_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(sweeps, "_ROWS_PER_PART", 1)
    results = results_of(
        replace(STUDY, samples=40, model={"resolution": 50, "max_episodes": 3000}), tmp_path
    )
    assert len(list(tmp_path.glob("runs/*"))) > 4
    for row in summarize(tmp_path).itertuples():
        runs = results[results["setting"] == row.setting]
        assert row.error_se == pytest.approx(stats.sem(runs["error"]))
        assert (row.error_low, row.error_high) == pytest.approx(share_interval(runs["error"]))
        assert (row.runs, row.failed, row.missing) == (40, 0, 0)
        assert row.unfinished == (runs["stop_reason"] == "max-episodes").sum()
        assert pd.isna(row.freezing_time) == (row.unfinished > 0)
    assert 0 < row.unfinished < 40


def test_trajectories_keep_runs_that_have_ended(tmp_path):
    results = results_of(replace(STUDY, times=range(0, 10**5, 500)), tmp_path)
    trajectories = load_trajectories(tmp_path)
    assert set(trajectories.groupby(["setting", "time"]).size()) == {12}
    last = trajectories.groupby(["n_words", "sample"]).last()
    assert last["episodes"].tolist() == results["episodes"].tolist()
    model = STUDY.replay(results.iloc[0])
    model.play(500)
    assert trajectories.iloc[1][["time", "accuracy"]].tolist() == [500, model.accuracy]


def test_graphs_agent_classes_and_own_measures(tmp_path):
    def degree_of_first(now):
        return now.network.degree(0)

    study = Study(
        samples=2,
        model={"resolution": 5, "max_episodes": 200},
        settings=[
            {"graph": nx.star_graph(3)},
            {"graph": nx.path_graph(4), "agent_class": InPython},
        ],
        measures=[degree_of_first],
    )
    results = results_of(study, tmp_path)
    assert results["degree_of_first"].tolist() == [3, 3, 1, 1]
    assert results["graph"].nunique() == 2


OWN_CODE = """
import os
from lexicon_abm import LexiconModel

class Fragile(LexiconModel):
    def __init__(self, brittle, **settings):
        if brittle and "MENDED" not in os.environ:
            raise RuntimeError("it broke")
        super().__init__(resolution=20, **settings)

    def step(self):
        super().step()
        self.running = self.steps < 2
"""


def test_a_run_that_raises_is_recorded_and_tried_again(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text(OWN_CODE)
    (tmp_path / "s.toml").write_text(
        'samples = 3\nmodel_class = "own.py:Fragile"\nvary.brittle = [true, false]'
    )
    arguments = ("sweep", tmp_path / "s.toml", "--out", tmp_path / "out", "--jobs", 1)
    result = invoke(*arguments)
    assert result.exit_code == 1
    assert "3 runs failed, such as: RuntimeError: it broke" in result.stderr
    results = load_results(tmp_path / "out")
    assert results["stop_reason"].tolist() == ["failed"] * 3 + ["stopped"] * 3
    assert results["failure"][0] == "RuntimeError: it broke"
    assert summarize(tmp_path / "out")[["runs", "failed"]].to_numpy().tolist() == [[0, 3], [3, 0]]

    monkeypatch.setenv("MENDED", "1")
    assert invoke(*arguments).exit_code == 0
    assert load_results(tmp_path / "out")["episodes"].tolist() == [320] * 6

    (tmp_path / "own.py").write_text(OWN_CODE.replace("< 2", "< 3"))
    assert "other code of yours" in invoke(*arguments).stderr


def test_a_full_disk_leaves_what_was_stored(tmp_path, monkeypatch):
    before = results_of(STUDY, tmp_path)
    calls = []

    def fills_up(descriptor):
        calls.append(descriptor)
        if len(calls) > 1:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fills_up)
    with pytest.raises(LexiconError, match="No space left"):
        sweep(replace(STUDY, samples=20), tmp_path, jobs=1)
    pd.testing.assert_frame_equal(load_results(tmp_path), before)
    assert summarize(tmp_path)["missing"].tolist() == [8, 8]


def test_damaged_and_newer_stores_say_so(tmp_path):
    before = results_of(STUDY, tmp_path)
    part = min(tmp_path.glob("runs/*"))
    part.write_bytes(part.read_bytes()[:100])
    with pytest.raises(LexiconError, match=f"delete .*{part.name}"):
        load_results(tmp_path)
    part.unlink()
    pd.testing.assert_frame_equal(results_of(STUDY, tmp_path), before)
    for manifest, message in ((json.dumps({"format": 99}), "newer format"), ("{", "damaged")):
        (tmp_path / "manifest.json").write_text(manifest)
        with pytest.raises(LexiconError, match=message):
            load_results(tmp_path)


@pytest.mark.parametrize(
    "text",
    [TOML, "\ufeff" + TOML.replace("\n", "\r\n\r\n"), TOML.replace("\n", "\r"), TOML.upper()],
)
def test_the_commands_with_a_study_as_people_save_it(tmp_path, text):
    (tmp_path / "s.toml").write_bytes(text.encode())
    result = invoke("sweep", tmp_path / "s.toml", "--out", tmp_path / "out", "--jobs", 1)
    assert "Played 24 runs" in result.stdout
    invoke("export", tmp_path / "out", tmp_path / "runs.csv")
    expected = results_of(STUDY, tmp_path / "python")
    assert pd.read_csv(tmp_path / "runs.csv")[["seed", "episodes"]].equals(
        expected[["seed", "episodes"]]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sampels = 3", "'sampels': did you mean 'samples'"),
        ("[modle]", "did you mean 'model'"),
        ("[model]\nn_object = 3", "'n_object': did you mean 'n_objects'"),
        ("[vary]\nresolutoin = [3]", "did you mean 'resolution'"),
        ("[[settings]]\nrul = 'supervised'", "did you mean 'rule'"),
        ("[times]\nevry = 3", "did you mean 'every'"),
        ("n_words = 3", "belongs under [model]"),
        ("[model]\nsamples = 3", "give the study its `samples`"),
        ("[vary]\nn_words = 3", "a list of values for n_words"),
        ("[vary]\ncontext_size = [2, 99]", "With context_size = 99: `context_size` (99) cannot"),
        ("[model]\ntopology = 'lattice'\nn_agents = 7", "try 9"),
        ("[model]\nrule = 'none.py:RULE'", "There is no file"),
        ("samples = 1e12", "at most"),
        ("samples = ", "not valid TOML"),
        ("", "the file is empty"),
    ],
)
def test_mistakes_in_a_study_are_named_before_anything_is_written(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    result = invoke("sweep", tmp_path / "s.toml", "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "out").exists()


def test_freezing_without_the_consensus_that_was_asked_for_is_unfinished(tmp_path):
    model = {"n_agents": 4, "resolution": 1, "until": "consensus"}  # frozen from the start
    runs = results_of(Study(samples=3, model=model), tmp_path)
    assert runs[["stop_reason", "finished"]].to_numpy().tolist() == [["frozen", False]] * 3
    assert summarize(tmp_path)[["runs", "unfinished"]].to_numpy().tolist() == [[3, 3]]


def test_a_quick_setting_has_rows_at_the_times_that_a_slow_one_reached(tmp_path):
    study = Study(samples=2, vary={"resolution": [2, 500]}, times=[0, 5000, 10_000])
    runs, over_time = results_of(study, tmp_path), load_trajectories(tmp_path)
    assert runs["episodes"][:2].max() < 5000
    assert over_time.query("time == 10_000")["error"][:2].tolist() == runs["error"][:2].tolist()
    assert over_time.groupby("time").size().tolist() == [4, 4, 4]


def test_the_same_game_spelled_otherwise_is_the_same_setting(tmp_path):
    def study(name, committed):
        graph = nx.path_graph(4)
        graph.name = name
        model = {"graph": graph, "committed_nodes": committed, "max_episodes": 10}
        return Study(samples=2, model=model)

    sweep(study("a.csv", [0, 3]), tmp_path, jobs=1)
    assert sweep(study("renamed.csv", ["3", "0"]), tmp_path, jobs=1).played == 0


def test_the_command_prints_the_measures_that_a_study_adds(tmp_path):
    model = "[model]\nn_objects = 3\nn_words = 2\nlexicons = 'settled'"
    (tmp_path / "s.toml").write_text(f"samples = 2\nmeasures = ['words_held']\n{model}")
    printed = invoke("sweep", tmp_path / "s.toml", "--out", tmp_path / "out", "--jobs", 1).output
    headings, _, row = printed.strip().splitlines()[:3]
    assert dict(zip(headings.split(), row.split(), strict=False))["words_held"].startswith("6")
