import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import EVERY_RULE, FULL, all_counts, as_python, few_quick, state_of

from lexicon_abm import (
    CorrectedResultsWarning,
    LexiconAgent,
    LexiconError,
    LexiconModel,
    Rule,
    Study,
    load_results,
    load_trajectories,
    sweep,
)

EVENTFUL = {
    "graph": nx.relabel_nodes(nx.karate_club_graph(), lambda node: (node, "é")),
    "n_objects": 5,
    "n_words": 12,
    "scheduler": "shuffled",
    "context_size": 3,
    "noise": 0.1,
    "turnover": 0.03,
    "replaced": "oldest",
    "lessons": 5,
    "learning_age": 600,
    "committed": 0.1,
    "groups": "club",
    "lexicons": "settled",
    "edge_changes": [
        {"at": at, "add": [((0, "é"), (node, "é"))]} for at, node in ((100, 9), (900, 14))
    ],
    "measures": ["retention", "peak_words_held"],
    "model_reporters": {"word_shares": "word_shares"},
    "agent_reporters": {"age": "age", "matrix": "verbalization"},
    "episodes_per_step": 211,
    "max_episodes": 2000,
}
PLAIN = [
    {"until": "settled"},
    {"n_agents": 20, "topology": "random", "resolution": 50, "max_episodes": 9000},
]


def assert_same_run(first, second):
    np.testing.assert_equal(state_of(first), state_of(second))
    assert (first.steps, first.random.random(), first.rng.random()) == (
        second.steps,
        second.random.random(),
        second.rng.random(),
    )
    tables = ["get_model_vars_dataframe"] + ["get_agent_vars_dataframe"] * bool(
        first.datacollector.agent_reporters
    )
    for table in tables:
        pd.testing.assert_frame_equal(
            *(getattr(m.datacollector, table)() for m in (first, second)), check_exact=True
        )


@pytest.mark.parametrize(
    "settings",
    few_quick(PLAIN + [EVENTFUL | rule for rule in EVERY_RULE], len(PLAIN) + 1, FULL),
    ids=lambda s: s.get("rule", ""),
)
def test_a_run_saved_loaded_and_continued_is_the_uninterrupted_one(settings, tmp_path):
    whole, resumed = LexiconModel(**settings, rng=1), LexiconModel(**settings, rng=1)
    whole.run_model()
    for _ in range(2):
        resumed.step()
        resumed.save(tmp_path / "checkpoint")
        resumed = LexiconModel.load(tmp_path / "checkpoint")
    resumed.run_model()
    assert_same_run(resumed, whole)


class Counting(LexiconAgent):
    spoken, speak_chances = 0, LexiconAgent.speak_chances

    def speak(self, topic):
        self.spoken += 1
        return super().speak(topic)


class Village(LexiconModel):
    def __init__(self, rng):
        super().__init__(
            n_agents=4, agent_class=Counting, rule=Rule(name="mute"), episodes_per_step=9, rng=rng
        )
        self.draws = []

    def step(self):
        self.draws.append(self.random.random())
        super().step()


def test_own_code_is_asked_for_and_own_data_is_kept(tmp_path):
    model, path = Village(rng=1), tmp_path / "village"
    model.step()
    model.save(path)
    with pytest.raises(LexiconError, match="is of a Village"):
        LexiconModel.load(path)
    with pytest.raises(LexiconError, match=r"give load\(\) its `rule`, mute"):
        Village.load(path, agent_class=Counting)
    loaded = Village.load(path, agent_class=Counting, rule=Rule(name="mute"))
    for each in (model, loaded):
        each.step()
    assert loaded.draws == model.draws
    assert loaded.agents.get("spoken") == model.agents.get("spoken")
    with pytest.raises(LexiconError, match="`rule` is not what the checkpoint was saved with"):
        Village.load(path, agent_class=Counting, rule=Rule(name="mute", speak=lambda *_: 0))
    model.helper = object()
    with pytest.raises(LexiconError, match=r"Village\.helper"):
        model.save(path)


class Runs:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("fault", ["words", "n_live", "turns", "header", "format", "cut"])
def test_a_damaged_file_is_refused_and_runs_nothing(fault, tmp_path):
    path = tmp_path / "checkpoint.npz"
    LexiconModel(rng=1).save(path)
    with np.load(path) as file:
        arrays = dict(file)
    if fault == "cut":
        path.write_bytes(path.read_bytes()[:-40])
    else:
        arrays[fault] = (
            np.array(Runs(tmp_path / "ran")) if fault == "header" else arrays[fault] + 99
        )
        np.savez(path, **arrays)
    with pytest.raises(LexiconError, match="newer format" if fault == "format" else "damaged"):
        LexiconModel.load(path)
    assert not (tmp_path / "ran").exists()


def test_forks():
    model = LexiconModel(n_agents=10, rng=1)
    model.step()
    before = all_counts(model)
    forks = [model.fork(), model.fork(rng=2), model.fork(rng=2), model.fork(speaker="exclusive")]
    assert all((all_counts(fork) == before).all() for fork in forks)
    for each in (*forks, model):
        each.step()
    assert [state_of(fork) == state_of(model) for fork in forks] == [True, False, False, False]
    assert state_of(forks[1]) == state_of(forks[2])
    with pytest.raises(LexiconError, match="`n_words` cannot change"):
        model.fork(n_words=3)


def test_a_finished_run_can_be_forked_into_new_events():
    model = LexiconModel(rule="naming-game", n_agents=20, rng=1)
    model.run_model()
    fork = model.fork(committed=0.3, committed_lexicon=[19], turnover=0.01, until="consensus")
    fork.run_model()
    assert (fork.conversion, model.running) == (1, False)
    assert fork.episodes > model.episodes


def test_files_of_format_1_still_open():
    stored = Path(__file__).parents[1] / "stored"
    with pytest.warns(CorrectedResultsWarning, match="saw newborns"):
        model = LexiconModel.load(stored / "checkpoint-1.npz")
    assert (model.episodes, model.steps, model.rule, len(model.agents)) == (200, 2, "supervised", 6)
    assert model.accuracy == model.datacollector.model_vars["accuracy"][-1]
    runs, trajectories = load_results(stored / "results-1"), load_trajectories(stored / "results-1")
    assert runs["n_words"].tolist() == [4, 4, 8, 8]
    assert (
        trajectories.groupby(["n_words", "sample"])["error"].last().tolist()
        == runs["error"].tolist()
    )


def test_a_study_of_format_1_goes_on(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/results-1", tmp_path / "stored")
    study = Study(
        samples=3, model={"resolution": 20}, vary={"n_words": [4, 8]}, times=[0, 100, 10**8]
    )
    outcome = sweep(study, folder, jobs=1)
    assert (outcome.reused, outcome.played) == (4, 2)
    sweep(study, tmp_path / "new", jobs=1)
    pd.testing.assert_frame_equal(load_results(folder), load_results(tmp_path / "new"))


def test_a_checkpoint_of_format_2_goes_on():
    """It has a rule's state, a moving network and generations, at episode 150 of this run."""
    births = {"turnover": 0.1, "replaced": "all", "lessons": 4}
    whole = LexiconModel(
        rule="best-response", n_agents=8, topology="ring", relinking=0.5, **births, rng=1
    )
    stored = LexiconModel.load(Path(__file__).parents[1] / "stored/checkpoint-2.npz")
    assert stored.episodes == 150
    for model in (whole, stored):
        model.play(400 - model.episodes)
    assert state_of(stored) == state_of(whole)


def with_comings_and_goings():
    """A run that uses all that format 3 added, at episode 30."""
    settings = {"n_agents": 5, "group_size": 3, "turnover": 0.1, "lessons": 2}
    model = LexiconModel(rule="naming-game", **settings, log_episodes=True, rng=1)
    model.play(15)
    model.add_agent("guest", group="abroad")
    model.population[0].remove()
    model.population[1].committed = True
    model.play(15)
    return model


def test_a_checkpoint_of_format_3_goes_on():
    with as_python():
        whole = with_comings_and_goings()
        with pytest.warns(CorrectedResultsWarning, match="saw newborns"):
            stored = LexiconModel.load(Path(__file__).parents[1] / "stored/checkpoint-3.npz")
        for model in (whole, stored):
            model.play(70)
    assert state_of(stored) == state_of(whole)
    pd.testing.assert_frame_equal(stored.episode_log, whole.episode_log)
    people = ["unique_id", "node", "group", "committed"]
    assert stored.agents.get(people) == whole.agents.get(people)


def with_births_due():
    """A run that uses all that format 4 added, at episode 55."""
    births = {"turnover": 0.1, "replaced": "all", "lessons": 2}
    changes = {"topology": "ring", "degree": 2, "edge_changes": [{"at": 55, "add": [(0, 2)]}]}
    window = {"burn_in": 20, "max_episodes": 200, "exchange": "simultaneous", "log_episodes": True}
    model = LexiconModel(rule="naming-game", n_agents=5, **births, **changes, **window, rng=1)
    model.play(25)
    model.add_agent(5, neighbors=[0, 1])
    model.play(30)
    return model


@pytest.mark.parametrize("version", [4, 5])
def test_a_checkpoint_of_a_later_format_goes_on(version):
    whole = with_births_due()
    stored = LexiconModel.load(Path(__file__).parents[1] / f"stored/checkpoint-{version}.npz")
    assert stored.simulation.births_are_due
    for model in (whole, stored):
        model.run_model()
    assert state_of(stored) == state_of(whole)
    assert stored.time_averages == pytest.approx(whole.time_averages)
    assert stored.graph.has_edge(0, 2)
    pd.testing.assert_frame_equal(stored.episode_log, whole.episode_log)
