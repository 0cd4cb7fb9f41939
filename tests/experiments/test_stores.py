"""A store never mixes runs of different code, data or libraries, wherever it is kept."""

import errno
import json
import linecache
from dataclasses import replace

import networkx as nx
import pytest

from lexicon_abm import LexiconError, Study, load_results, sweep
from lexicon_abm._utils import limits
from lexicon_abm.experiments import reproducibility
from lexicon_abm.experiments.store import Store

STUDY = Study(samples=2, model={"resolution": 50})


def test_an_edit_is_refused_though_the_stored_runs_do_not_show_it(tmp_path):
    def study(limit):
        def is_long(now):
            return now.episodes > limit

        return replace(STUDY, measures=[is_long])

    sweep(study(10**6), tmp_path, jobs=1)
    with pytest.raises(LexiconError, match="other code of yours"):
        sweep(study(10**7), tmp_path, jobs=1)


@pytest.mark.parametrize("samples", [2, 4])
def test_a_changed_data_file_is_refused(samples, tmp_path, monkeypatch):
    monkeypatch.setattr(reproducibility, "_SECONDS", 0)  # one run is played even so
    data, out = tmp_path / "k.txt", tmp_path / "out"

    def scaled(now):
        linecache.clearcache()
        return float(linecache.getline(str(data), 1))

    data.write_text("1")
    sweep(replace(STUDY, measures=[scaled]), out, jobs=1)
    manifest = (out / "manifest.json").read_text()
    data.write_text("100")
    with pytest.raises(LexiconError, match=r"scaled is 100\.0 for 1\.0"):
        sweep(replace(STUDY, measures=[scaled], samples=samples), out, jobs=1)
    assert (out / "manifest.json").read_text() == manifest
    assert load_results(out)["scaled"].tolist() == [1, 1]


def test_a_change_that_shows_only_on_the_way_is_refused(tmp_path):
    def at_first(now):
        return 0 if now.episodes else int((tmp_path / "k.txt").read_text())

    study = replace(STUDY, measures=[at_first], times=[0, 10])
    (tmp_path / "k.txt").write_text("1")
    sweep(study, tmp_path / "out", jobs=1)
    (tmp_path / "k.txt").write_text("2")
    with pytest.raises(LexiconError, match="at time 0, at_first is 2"):
        sweep(replace(study, samples=3), tmp_path / "out", jobs=1)


def test_a_log_that_the_code_fills_does_not_make_it_other_code(tmp_path):
    log = []

    def noted(now):
        log.append(now.episodes)
        return 0

    sweep(replace(STUDY, measures=[noted]), tmp_path, jobs=1)
    assert sweep(replace(STUDY, measures=[noted], samples=3), tmp_path, jobs=1).played == 1


def test_networks_that_are_drawn_otherwise_are_not_mixed(tmp_path, monkeypatch):
    model = {"n_agents": 12, "topology": "small-world", "resolution": 50, "max_episodes": 300}
    sweep(Study(samples=2, model=model), tmp_path, jobs=1)
    libraries = json.loads((tmp_path / "manifest.json").read_text())["libraries"]
    assert libraries["networkx"] == nx.__version__
    draw = nx.watts_strogatz_graph
    monkeypatch.setattr(nx, "__version__", "99")
    monkeypatch.setattr(nx, "watts_strogatz_graph", lambda *shape, seed: draw(*shape, seed + 1))
    with pytest.raises(LexiconError, match="the version of networkx"):
        sweep(Study(samples=3, model=model), tmp_path, jobs=1)
    monkeypatch.setattr(nx, "watts_strogatz_graph", draw)
    assert sweep(Study(samples=3, model=model), tmp_path, jobs=1).played == 1


def test_files_that_macos_leaves_are_ignored(tmp_path):
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    sweep(STUDY, tmp_path, jobs=1)
    for name in ("runs/._00000001.parquet", "runs/.DS_Store", "._manifest.json"):
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    assert sweep(replace(STUDY, samples=3), tmp_path, jobs=1).reused == 2
    assert len(load_results(tmp_path)) == 3


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks(number, tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(number, "no locks")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    with Store(tmp_path).locked(), pytest.raises(LexiconError, match=r"delete .*\.locked"):
        sweep(STUDY, tmp_path, jobs=1)
    assert sweep(STUDY, tmp_path, jobs=1).played == 2


@pytest.mark.skipif(limits.sys.platform != "linux", reason="control groups are Linux's")
@pytest.mark.parametrize(
    ("line", "capped"),
    [
        ("0::/slurm/job/step", "slurm/job/step/memory.max"),
        ("0::/slurm/job/step", "slurm/job/memory.max"),
        ("3:cpu:/a\n2:memory:/slurm/job", "memory/slurm/job/memory.limit_in_bytes"),
    ],
)
def test_the_memory_limit_is_that_of_the_processs_own_group(line, capped, tmp_path, monkeypatch):
    (tmp_path / "own").write_text(line)
    (tmp_path / "memory.max").write_text("max\n")
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    assert limits.available_memory() > 1000
    (tmp_path / capped).parent.mkdir(parents=True)
    (tmp_path / capped).write_text("1000\n")
    assert limits.available_memory() < 1000
