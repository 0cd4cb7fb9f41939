"""The log of episodes."""

import networkx as nx
import pandas as pd
import pytest
from helpers import SLOW_AND_COMPILED, InPython, as_python, invoke, state_of

from lexicon_abm import LexiconError, LexiconModel, Study, run_samples, sweep
from lexicon_abm._utils import limits
from lexicon_abm.features import episode_log

GAME = {"rule": "naming-game", "n_agents": 9, "n_objects": 3, "until": "max-episodes", "rng": 1}


@pytest.mark.parametrize(
    ("meeting", "hearers"),
    [
        ({}, 1),
        pytest.param({"group_size": 4, "noise": 0.1}, 3, marks=SLOW_AND_COMPILED),
        pytest.param(
            {"exchange": "simultaneous", "scheduler": "rounds"}, 1, marks=SLOW_AND_COMPILED
        ),
        pytest.param({"turnover": 0.1, "lessons": 5}, 1, marks=SLOW_AND_COMPILED),
    ],
)
def test_it_changes_no_run_and_is_the_same_compiled_or_not(meeting, hearers):
    model, by_agents = (
        LexiconModel(**GAME, **meeting, **more, log_episodes=True)
        for more in ({}, {"agent_class": InPython})
    )
    with as_python():
        (unlogged := LexiconModel(**GAME, **meeting)).play(2000)
        by_agents.play(2000)
    model.play(2000)
    log = model.episode_log
    # Only the mark differs: a fit cannot know that the agents' own method changes nothing.
    own = by_agents.episode_log
    pd.testing.assert_frame_equal(log.drop(columns="unlogged"), own.drop(columns="unlogged"))
    assert set(own["unlogged"]) == {
        "`turnover`" if "turnover" in meeting else "agents' own speak()"
    }
    assert state_of(model) == state_of(unlogged)
    assert log["episode"].tolist() == sorted(list(range(1, 2001)) * hearers)
    assert log["success"].mean() == model.success_rate
    assert all(row.topic in row.context for row in log.itertuples())


def test_it_goes_on_over_pages_forks_and_words_beyond_a_byte(monkeypatch):
    def log_of(model):
        model.play(300)
        twin = model.fork()
        twin.play(300)
        return twin.episode_log

    settings = GAME | {"group_size": 3, "turnover": 1, "log_episodes": True}
    with as_python():
        whole = log_of(LexiconModel(**settings))
        monkeypatch.setattr(episode_log, "_BUFFER_CELLS", 50)
        pd.testing.assert_frame_equal(log_of(LexiconModel(**settings)), whole)
        (late := LexiconModel(**GAME)).play(5)
        assert log_of(late.fork(log_episodes=True))["episode"].tolist() == list(range(6, 606))
    assert (whole["word"].min(), whole["word"].max() > 128) == (0, True)


def test_it_has_names_and_keeps_those_of_agents_who_have_gone():
    lexicon = pd.DataFrame([[1, 0], [0, 1]], ["big dog", "cup"], ["wau", "kap"])
    settings = {"rule": "observational", "lexicons": lexicon, "until": "max-episodes"}
    with as_python():
        model = LexiconModel(graph=nx.path_graph("abc"), **settings, log_episodes=True, rng=1)
        model.agent_at("a").talk_to(model.agent_at("b"))
        model.agent_at("a").remove()
        model.agent_at("c").talk_to(model.add_agent("d", neighbors=["c"]))
    log = model.episode_log
    assert log[["speaker", "hearer"]].to_numpy().tolist() == [["a", "b"], ["c", "d"]]
    assert log["word"].tolist() == lexicon.idxmax(axis=1)[log["topic"]].tolist()
    assert (log["guess"][0], log["guess"].isna()[1]) == (log["topic"][0], True)
    assert set(log["context"][0]) == {"big dog", "cup"}


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_command_writes_every_run(suffix, tmp_path):
    path, settings = tmp_path / f"log.{suffix}", {"rule": "naming-game", "n_objects": 2}
    with as_python():
        flags = "--rule naming-game --objects 2 --samples 3 --seed 1"
        assert invoke("run", *flags.split(), "--log", path).exit_code == 0
        runs = run_samples(3, seed=1, **settings).runs
    log = pd.read_csv(path) if suffix == "csv" else pd.read_parquet(path)
    assert log.groupby("group")["success"].mean().tolist() == runs["success_rate"].tolist()
    assert log.groupby("group").size().tolist() == runs["episodes"].tolist()
    contexts = log["context"] if suffix == "csv" else log["context"].map("{0[0]} {0[1]}".format)
    assert set(contexts) == {"0 1", "1 0"}


def test_it_is_refused_before_it_outgrows_memory_and_stays_whole(monkeypatch):
    with pytest.raises(LexiconError, match="A log of 10,000,000,000,000 rows"):
        LexiconModel(**GAME, max_episodes=10**13, log_episodes=True)
    model = LexiconModel(**GAME, log_episodes=True)
    monkeypatch.setattr(limits, "available_memory", lambda: 10**8)
    with pytest.raises(LexiconError, match=r"A log of .* turn `log_episodes` off"):
        model.play(10**8)
    assert 0 < len(model.episode_log) == model.episodes
    model.fork(log_episodes=False).play(10)


def test_nobody_waits_in_vain_for_a_log(tmp_path):
    with pytest.raises(LexiconError, match="No log has been kept"):
        _ = LexiconModel(**GAME).episode_log
    with pytest.raises(LexiconError, match="A sweep stores no log"):
        sweep(Study(model={"log_episodes": True}), tmp_path)
    with pytest.raises(LexiconError, match="One log has one"):
        LexiconModel(**GAME, log_episodes=True).fork(exchange="simultaneous")
