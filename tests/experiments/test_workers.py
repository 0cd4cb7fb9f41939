"""The same rows from any workers, whatever is killed. Everything runs on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib import import_module

import pandas as pd
import psutil
import pytest

from lexicon_abm import LexiconError, Study, load_results, summarize, sweep
from lexicon_abm.experiments import workers

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("workers"),  # groups start first, so these slow ones do
]

STUDY = """
samples = 150
measures = ["own.py:slowly"]
[model]
resolution = 50
[vary]
rule = ["supervised", "own.py:POINTING"]
"""
OWN_CODE = """
import os, time
from lexicon_abm import Rule, compilable
from lexicon_abm.rulekit import move, random_live_word

@compilable
def reinforce(game, agent, obj, word):
    move(game, agent, obj, random_live_word(game, agent, obj), word)

def learn(game, episode):
    reinforce(game, episode.hearer, episode.topic, episode.heard)

POINTING = Rule(name="pointing", learn_as_hearer=learn)

def slowly(now):
    time.sleep(float(os.environ.get("DAWDLE", 0)))
    return 1
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "own.py").write_text(OWN_CODE)
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


@pytest.fixture(scope="module")
def expected(study):
    sweep(study, study.parent / "one-job", jobs=1)
    results = load_results(study.parent / "one-job")
    assert set(results["stop_reason"]) == {"frozen"}
    return results


@contextmanager
def started(*arguments, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)], **quiet | options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_jobs_killed_and_resumed(study, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("DAWDLE", "0.1")
    with started("lexicon_abm", "sweep", study, "--out", tmp_path, "--jobs", 2) as process:
        wait_for(lambda: any(tmp_path.glob("runs/*.parquet")))
        children = psutil.Process(process.pid).children()
    assert 0 < len(load_results(tmp_path)) < 300
    wait_for(lambda: all(map(is_gone, children)))
    monkeypatch.delenv("DAWDLE")
    assert sweep(study, tmp_path, jobs=2).reused > 0
    pd.testing.assert_frame_equal(load_results(tmp_path), expected)


@pytest.mark.full
def test_a_setting_that_kills_its_worker_fails_and_the_rest_are_played(tmp_path):
    def deadly(now):
        if now.episodes == 2:
            os._exit(1)
        return 0

    study = Study(samples=9, vary={"max_episodes": [1, 2, 3]}, measures=[deadly])
    outcome = sweep(study, tmp_path, jobs=2)
    assert (outcome.played, outcome.failed) == (27, 9)
    assert "With max_episodes = 2, it killed its worker" in outcome.first_failure
    assert summarize(tmp_path)[["runs", "failed"]].to_numpy().tolist() == [[9, 0], [0, 9], [9, 0]]


def test_workers_get_helpers_from_files_that_they_cannot_import(tmp_path, monkeypatch):
    (tmp_path / "fleeting_helper.py").write_text("def seven(): return 7")
    (tmp_path / "fleeting.py").write_text(
        "import fleeting_helper\ndef mine(now): return fleeting_helper.seven()"
    )
    monkeypatch.syspath_prepend(tmp_path)
    study = Study(samples=2, model={"max_episodes": 1}, measures=[import_module("fleeting").mine])
    for file in tmp_path.glob("*.py"):
        file.unlink()
    sweep(study, tmp_path / "out", jobs=2)
    assert load_results(tmp_path / "out")["mine"].tolist() == [7, 7]


@pytest.mark.full
def test_dask_with_a_worker_killed(study, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("DAWDLE", "0.03")
    found, out = tmp_path / "scheduler.json", tmp_path / "out"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        stack.enter_context(
            started("dask", "scheduler", *local, "--port", 0, "--scheduler-file", found)
        )
        wait_for(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
        address = json.loads(found.read_text())["address"]
        worker = ("dask", "worker", address, *local, "--nthreads", 1, "--no-nanny")
        # Their folder has neither the study nor its code.
        doomed, _ = (stack.enter_context(started(*worker, cwd=tmp_path)) for _ in range(2))
        run = stack.enter_context(
            started("lexicon_abm", "sweep", study, "--out", out, "--cluster", address)
        )
        wait_for(lambda: any(out.glob("runs/*.parquet")) or run.poll() is not None)
        doomed.kill()
        assert len(load_results(out)) < 300
        assert run.wait(180) == 0
    pd.testing.assert_frame_equal(load_results(out), expected)


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_an_unreachable_cluster(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 1)
    sweep(Study(samples=2, model={"resolution": 9}), tmp_path, jobs=1)
    with socket.socket() as ours:  # bound, so that nobody else can be there, and not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(LexiconError, match="No Dask scheduler answers"):
            sweep(Study(samples=4, model={"resolution": 9}), tmp_path, cluster=address)
    assert len(load_results(tmp_path)) == 2
