"""The model as a Mesa user meets it. Warnings are errors throughout the tests."""

import inspect
import pickle

import mesa
import networkx as nx
import numpy as np
import pytest
from helpers import all_counts

from lexicon_abm import LexiconAgent, LexiconError, LexiconModel


def test_data_runs_from_the_first_state_to_the_last():
    model = LexiconModel(resolution=200, rng=1, agent_reporters={"matrix": "verbalization"})
    first = model.population[0].verbalization
    model.run_model()
    data = model.datacollector.get_model_vars_dataframe()
    assert len(data) == model.steps + 1
    assert data["episodes"].iloc[[0, 1, -1]].tolist() == [
        0,
        model.episodes_per_step,
        model.episodes,
    ]
    assert data.iloc[-1][["error", "stop_reason"]].tolist() == [model.error, "frozen"]
    matrices = model.datacollector.get_agent_vars_dataframe()["matrix"]
    assert len(matrices) == 2 * len(data)
    assert (matrices.iloc[0] == first).all()
    assert set(matrices.iloc[-1].flat) == {0, 1}
    assert first.sum(axis=1) == pytest.approx(np.ones(16))


def test_batch_run_reports_the_final_state():
    parameters = {"n_words": [4, 8], "resolution": 100, "graph": [nx.path_graph(2)]}
    if "rng" in inspect.signature(mesa.batch_run).parameters:
        rows = mesa.batch_run(LexiconModel, parameters, rng=[1, 2], display_progress=False)
    else:
        rows = mesa.batch_run(LexiconModel, parameters | {"rng": [1, 2]}, display_progress=False)
    assert len(rows) == 4
    for row in rows:
        model = LexiconModel(n_words=row["n_words"], resolution=100, rng=row["rng"])
        model.run_model()
        assert (row["episodes"], row["error"], row["stop_reason"]) == (
            model.episodes,
            model.error,
            "frozen",
        )


def test_a_subclass_is_set_up_before_the_first_record():
    class Study(LexiconModel):
        def __init__(self, n_words=3, rng=None):
            super().__init__(
                n_words=n_words,
                n_objects=3,
                resolution=1,
                rng=rng,
                model_reporters={"note": "note"},
            )
            self.n_words, self.note = n_words, "ready"
            self.agents.do(lambda agent: setattr(agent, "counts", np.eye(3)))

    data = Study(rng=1).datacollector.get_model_vars_dataframe()
    assert data[["accuracy", "note"]].values.tolist() == [[1.0, "ready"]]


def test_a_subclass_with_its_own_collector_and_step():
    class Study(LexiconModel):
        def __init__(self):
            super().__init__(n_agents=5, max_episodes=12, rng=1)
            self.datacollector = mesa.DataCollector({"episodes": "episodes", "error": "error"})

        def step(self):
            self.agents.shuffle_do("step")
            self.datacollector.collect(self)

    model = Study()
    model.run_model()
    assert model.datacollector.model_vars["episodes"] == [0, 5, 10, 12]


class Deaf(LexiconAgent):
    def learn_as_hearer(self, episode):
        pass


def test_overrides_are_honoured_for_some_agents_only():
    class Mixed(LexiconModel):
        def create_agent(self, node):
            return (Deaf if node == 0 else LexiconAgent)(self, node)

    model = Mixed(n_agents=3, rng=1)
    model.population[1].learn_as_hearer = lambda episode: None
    before = all_counts(model)
    model.play(100)
    assert (all_counts(model) != before).any(axis=(1, 2)).tolist() == [False, False, True]
    assert len(model.agents_by_type[Deaf]) == 1


def test_the_schedule_can_be_overridden():
    class Lecture(LexiconModel):
        def next_pair(self):
            return self.population[0], self.population[2]

    model = Lecture(n_agents=3, rng=1)
    before = all_counts(model)
    model.play(100)
    assert (all_counts(model) != before).any(axis=(1, 2)).tolist() == [False, False, True]


def test_the_network_space_and_pickling_after_its_use():
    graph = nx.relabel_nodes(nx.cycle_graph(500), lambda node: ("node", node))
    model = LexiconModel(graph=graph, rng=1, agent_reporters={"node": "node"})
    agent = model.agent_at(("node", 7))
    assert set(agent.cell.neighborhood.agents) == set(agent.neighbors)
    assert {other.node for other in agent.neighbors} == {("node", 6), ("node", 8)}
    twin = pickle.loads(pickle.dumps(model))
    assert twin.grid[("node", 7)].agents == [twin.agent_at(("node", 7))]


@pytest.mark.parametrize("rng", [None, np.int64(3), np.random.default_rng(3)])
def test_any_run_can_be_replayed_from_its_seed(rng):
    model = LexiconModel(rng=rng)
    assert (all_counts(LexiconModel(rng=model.seed)) == all_counts(model)).all()


def test_every_way_to_end():
    capped = LexiconModel(max_episodes=1e3, rng=1)
    agreed = LexiconModel(until="consensus", rng=1)
    stopped = LexiconModel(rng=1)
    stopped.running = False
    for model in (capped, agreed, stopped):
        model.run_model()
    assert (capped.stop_reason, capped.episodes, stopped.episodes) == ("max-episodes", 1000, 0)
    assert (agreed.stop_reason, agreed.agreement) == ("consensus", 1)
    assert LexiconModel(n_words=1).stop_reason == "frozen"


def test_changes_that_would_be_lost_are_refused():
    model = LexiconModel(rng=1)
    with pytest.raises(LexiconError, match="n_words"):
        model.n_words = 3
    with pytest.raises(ValueError, match="read-only"):
        model.population[0].counts[0, 0] = 3
    with pytest.raises(LexiconError, match="no two agents could talk"):
        model.population[0].remove()


def test_a_run_goes_on_after_ctrl_c():
    class Interrupted(LexiconModel):
        def step(self):
            if self.steps == 2:
                raise KeyboardInterrupt
            super().step()

    model, undisturbed = Interrupted(resolution=100, rng=1), LexiconModel(resolution=100, rng=1)
    undisturbed.run_model()
    with pytest.raises(KeyboardInterrupt):
        model.run_model()
    for _ in range(undisturbed.steps - 1):  # not run_model, which would hang if steps did nothing
        model.step()
    assert (model.stop_reason, model.episodes) == ("frozen", undisturbed.episodes)
