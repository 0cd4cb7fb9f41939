import json
import signal
import subprocess
import sys

import pandas as pd
import pytest
from helpers import invoke

from lexicon_abm import LexiconModel, run_samples
from lexicon_abm._io.csv_writer import write_csv

SMALL = ("run", "--resolution", "2e2", "--samples", 30, "--seed", 1)


def test_json_holds_the_means_of_the_runs():
    summary = json.loads(invoke(*SMALL, "--json").stdout)
    runs = run_samples(30, seed=1, resolution=200).runs
    assert (summary["agents"], summary["edges"], summary["samples"]) == (2, 1, 30)
    assert summary["stop_reasons"] == {"frozen": 30}
    for name in ("error", "episodes"):
        assert summary[name] == pytest.approx(runs[name].sum() / 30)
        assert summary[f"{name}_se"] == pytest.approx(runs[name].std() / 30**0.5)


def test_one_sample_has_no_standard_error():
    assert json.loads(invoke("run", "--samples", 1, "--json").stdout)["error_se"] is None


@pytest.mark.parametrize(
    "network",
    [{}, {"n_agents": 12, "topology": "random", "scheduler": "shuffled", "context_size": 3}],
)
def test_runs_depend_on_neither_jobs_nor_recording_and_replay_in_mesa(network):
    settings = {"resolution": 50, "max_episodes": 20_000, **network}
    runs = run_samples(20, seed=1, jobs=1, **settings).runs
    pd.testing.assert_frame_equal(
        run_samples(20, seed=1, jobs=3, times=[0, 9, 500], **settings).runs, runs
    )
    for run in runs.iloc[[0, 13, 19]].itertuples():
        model = LexiconModel(**settings, rng=run.seed)
        model.run_model()
        assert (model.error, model.episodes, model.success_rate) == (
            run.error,
            run.episodes,
            run.success_rate,
        )


def test_table_plot_and_trajectory(tmp_path):
    files = ("--plot", tmp_path / "a.png", "--trajectories", tmp_path / "t.csv")
    result = invoke(*SMALL, "--rule", "supervised", "--rule", "unsupervised", *files)
    assert "30 frozen" in result.stdout
    assert "0.5590" in result.stdout
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    rows = pd.read_csv(tmp_path / "t.csv").query("rule == 'supervised'")
    assert set(rows.groupby("time").size()) == {30}
    final = run_samples(30, seed=1, resolution=200, rule="supervised").runs
    assert rows.groupby("sample").last()["episodes"].tolist() == final["episodes"].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--context", 20], "--context (20) cannot exceed --objects (16)"),
        (["--rule", "supervized"], "did you mean 'supervised'"),
        (["--samples", 0], "--samples must be"),
        (["--jobs", 0], "--jobs must be"),
        (["--words", 1.5], "--words must be a whole number"),
        (["--plot", "no/such/folder.png"], "does not exist"),
        (["--plot", "figure.doc"], "Unknown file type for --plot"),
        (["--rule-option", "fast"], "NAME=VALUE"),
    ],
)
def test_bad_input_gets_one_line(arguments, message):
    result = invoke("run", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_help_loads_nothing_heavy():
    code = "import sys; from lexicon_abm.cli import app; app(['--help'], standalone_mode=False); "
    code += "print({'numpy', 'mesa'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


@pytest.mark.slow
def test_ctrl_c_ends_a_run_that_would_take_days():
    endless = ["run", "--until", "max-episodes", "--max-episodes", "1e14", "--samples", "2"]
    with subprocess.Popen(
        [sys.executable, "-m", "lexicon_abm", *endless],
        stderr=subprocess.PIPE,
        # As in a terminal: a shell's background job would pass on that Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stderr.read(1)  # the progress bar: the games are under way
            process.send_signal(signal.SIGINT)
            _, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    assert b"Traceback" not in said


def test_exported_text_stays_text(tmp_path):
    write_csv(pd.DataFrame({"=name": ["=1+1", "plain"], "number": [-1, 2]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").split() == [
        '''"'=name","number"''',
        """"'=1+1",-1""",
        '"plain",2',
    ]
