import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from helpers import invoke

from lexicon_abm import LexiconError, LexiconModel


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"context_size": 17}, r"`context_size` \(17\) cannot exceed `n_objects` \(16\)"),
        ({"n_words": 0}, "`n_words` must be a whole number from 1"),
        ({"n_words": 2.5}, "`n_words` must be a whole number"),
        ({"n_words": True}, "`n_words` must be a whole number"),
        ({"n_words": "8"}, "`n_words` must be a whole number"),
        ({"n_agents": 1}, "`n_agents` must be a whole number from 2"),
        ({"rule": "supervized"}, "did you mean 'supervised'"),
        ({"rule": 3}, "`rule` must be"),
        ({"rule": invoke}, "learn_as_hearer=invoke"),
        ({"rule": "mine.py"}, "write mine.py:NAME"),
        ({"graph": "ties.csv"}, r"read_network\('ties.csv'\)"),
        ({"groups": {0: "South", 1: "south "}}, "both 'South' and 'south '"),
        ({"n_word": 3}, "did you mean 'n_words'"),
        ({"resolution": 2**31}, "`resolution` must be a whole number from 1 to 1,000,000,000"),
        ({"max_episodes": float("inf")}, "`max_episodes`"),
        ({"max_episodes": float("nan")}, "`max_episodes`"),
        ({"until": 500}, "`until`"),
        ({"n_agents": 10**7, "n_objects": 1000, "n_words": 1000}, "GB of memory.*lower `n_agents`"),
        ({"n_agents": 10**6, "topology": "random", "degree": 10**5}, "GB of memory.*`degree`"),
        ({"graph": nx.Graph()}, "`graph` has no edge"),
        ({"graph": nx.Graph([(1, 1)])}, "`graph` has no edge"),
        ({"graph": 0}, "`graph` must be a networkx graph"),
        ({"graph": nx.Graph([(1, 2, {"weight": -1})])}, "from 1 to 2 .* weight -1"),
        ({"graph": nx.Graph([(1, 2, {"weight": "3"})])}, "weight '3'"),
        ({"graph": nx.Graph([(1, 2, {"weight": 0})])}, "no edge with a weight above 0"),
        ({"graph": nx.path_graph(3), "n_agents": 4}, "`graph` has 3 nodes"),
        ({"graph": nx.path_graph(3), "topology": "ring"}, "give only one"),
        ({"topology": "lattice", "n_agents": 97}, "try 100"),
        ({"topology": "small-world", "n_agents": 9, "degree": 3}, "even `degree`"),
        ({"topology": "small-world"}, "must be below `n_agents`"),
        ({"topology": "communities", "n_agents": 12}, "cannot hold"),
        ({"scheduler": "alphabetical"}, "Unknown `scheduler`"),
        ({"rng": -1}, "`rng`"),
        ({"seed": 1}, "write rng="),
        ({"episodes_per_step": 0}, "`episodes_per_step`"),
        ({"agent_class": int}, "`agent_class`"),
        ({"measures": ["acuracy"]}, "did you mean 'accuracy'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(settings, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(**settings)


def test_values_as_people_type_them():
    model = LexiconModel(
        rule="Supervised", topology="Small_World", n_agents=np.int32(9), resolution=1e3
    )
    assert (model.rule, model.topology, model.n_agents, model.resolution) == (
        "supervised",
        "small-world",
        9,
        1000,
    )


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([[1, 1]], "n_objects x n_words"),
        ([[3, -1], [1, 1]], "whole"),
        ([[1.5, 0.5], [1, 1]], "whole"),
        ([[1, 0], [1, 1]], "sum"),
    ],
)
def test_counts_are_checked(counts, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(n_objects=2, n_words=2, resolution=2).population[0].counts = counts


@pytest.mark.skipif(sys.platform != "linux", reason="sets a Linux memory cap")
def test_a_memory_cap_is_respected_before_anything_is_allocated():
    command = f"ulimit -v 3000000; exec '{sys.executable}' -m lexicon_abm run --agents 2000000"
    ended = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    assert ended.returncode == 2
    assert "would take 5.9 GB of memory" in ended.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("run --trajectories runs.xlsx", "cannot write .xlsx"),
        ("run --graph in.csv --trajectories in.csv", "would overwrite"),
        ("learn --corpus in.csv --out in.csv", "would overwrite"),
    ],
)
def test_outputs_are_checked_before_any_work(flags, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("source,target\na,b\n")
    assert cause in invoke(*flags.split()).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["source,target\na,b\n"]
