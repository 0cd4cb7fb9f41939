"""Agents who join, leave, or change their group. `test_properties.py` tries every feature."""

import copy
import pickle
import random

import networkx as nx
import numpy as np
import pytest
from helpers import as_python

from lexicon_abm import LexiconAgent, LexiconError, LexiconModel, Rule, State
from lexicon_abm.measures import MEASURES

SMALL = {"n_objects": 3, "n_words": 4, "resolution": 8, "until": "max-episodes"}
OF_THE_PAST = {"success_rate", "retention", "young_accuracy", "old_accuracy", "group_size_played"}


@pytest.fixture(autouse=True)
def uncompiled(request):
    with as_python("compiled" not in request.node.name):
        yield


def change_at_random(model, graph, rng):
    """The same change in the model and in a plain graph."""
    if rng.random() < 0.5 and graph.number_of_edges() > 12:
        graph.remove_node(node := rng.choice(list(graph)))
        model.agent_at(node).remove()
        return
    node, group = next(n for n in range(999) if n not in graph), rng.choice("xy")
    is_complete = model.simulation.network.is_complete
    known = list(graph) if is_complete else rng.sample(list(graph), rng.randrange(4))
    graph.add_node(node, club=group)
    graph.add_edges_from(pair for other in known for pair in ((node, other), (other, node)))
    model.add_agent(node, neighbors=None if is_complete else known, group=group)


@pytest.mark.parametrize("way", ["python", pytest.param("compiled", marks=pytest.mark.compiled)])
@pytest.mark.parametrize("shape", ["complete", "plain", "weighted", "directed"])
def test_measures_are_those_of_a_model_built_with_the_same_agents_and_edges(shape, way):
    rng, graph = random.Random(1), nx.gnm_random_graph(8, 14, 1, directed=shape == "directed")
    graph = nx.complete_graph(8) if shape == "complete" else graph
    nx.set_node_attributes(graph, {node: "xy"[node % 2] for node in graph}, "club")
    if shape == "weighted":
        nx.set_edge_attributes(graph, {edge: rng.random() for edge in graph.edges}, "weight")
    network = {"n_agents": 8} if shape == "complete" else {"graph": graph}
    model = LexiconModel(**network, **SMALL, groups=dict(graph.nodes("club")), rng=1)
    for _ in range(60):
        change_at_random(model, graph, rng)
        model.play(rng.randrange(4))
    built = LexiconModel(graph=graph, groups="club", **SMALL)
    for agent in model.agents:
        built.agent_at(agent.node).counts = agent.counts
    assert [agent.node for agent in model.population] == list(model.graph)
    assert model.n_agents == len(model.agents) == len(graph)
    assert nx.utils.edges_equal(model.graph.edges, graph.edges)
    for name in MEASURES.keys() - OF_THE_PAST - {"dialects", "dialect_match"}:
        np.testing.assert_allclose(getattr(model, name), getattr(built, name), err_msg=name)
    for agent in model.agents:
        assert agent.accuracy == pytest.approx(built.agent_at(agent.node).accuracy)


def test_a_newcomer_is_a_newborn_and_undoes_a_consensus():
    model = LexiconModel(rule="naming-game", n_agents=3, agent_reporters={"age": "age"}, rng=1)
    model.run_model()
    child = model.add_agent("child")
    assert (child.age, child.counts.sum(), model.running) == (0, 0, True)
    assert model.accuracy == pytest.approx(6 / 12)
    model.collect()
    child.remove()
    child.remove()
    assert (model.stop_reason, model.accuracy) == ("consensus", 1)
    assert model.datacollector.get_agent_vars_dataframe().index[-1][1] == child.unique_id == 4
    with pytest.raises(LexiconError, match="'child' has been removed"):
        _ = child.counts


@pytest.mark.parametrize("how", [{}, {"learner": "cooc"}, {"replaced": "all"}])
def test_a_newcomer_gets_its_lessons_and_its_own_set_up(how):
    class Counting(LexiconAgent):
        def at_birth(self):
            self.births = 1

    settings = {"rule": "observational", "lexicons": "settled", "n_objects": 3, "context_size": 1}
    births = {"turnover": 1e-6, "lessons": 3, "lesson_topics": "each", **how}
    model = LexiconModel(**settings, **births, agent_class=Counting, rng=1)
    child = model.add_agent("child")
    assert (child.lexicon.tolist(), child.births, model.episodes) == ([0, 1, 2], 1, 0)


def test_turnover_takes_the_oldest_of_those_who_are_there():
    model = LexiconModel(**SMALL, n_agents=3, turnover=0.1, replaced="oldest", rng=1)
    model.play(5)
    child = model.add_agent("child")
    model.population[0].remove()
    model.play(24)
    assert sorted(model.agents.get("age")) == [9, 19, 24]
    model.play(2)
    assert child.age == 1


def test_a_group_and_a_commitment_can_be_assigned():
    kinds = {"deaf": Rule(name="deaf"), "keen": "unsupervised"}
    model = LexiconModel(**SMALL, n_agents=4, kinds=kinds, rng=1)
    first, second, third, fourth = model.population
    first.group, third.group, fourth.committed = "keen", "deaf", True
    before = model.snapshot().counts
    model.play(200)
    assert (model.snapshot().counts == before).all(axis=(1, 2)).tolist() == [0, 1, 1, 1]
    fourth.committed, second.group, third.group = False, "keen", "keen"
    model.play(200)
    assert (fourth.counts != before[3]).any()
    assert np.isnan([model.snapshot().group("deaf").accuracy, model.within_group_accuracy]).all()
    assert list(model.accuracy_by_group) == ["keen"]


def test_an_agent_can_become_committed_after_play_has_begun():
    model = LexiconModel(**SMALL, rng=1)
    model.play(1)
    model.population[0].committed, before = True, model.population[0].counts
    model.play(50)
    assert (model.population[0].counts == before).all()


def test_agents_may_leave_while_all_are_stepping():
    class Leaving(LexiconAgent):
        def talk_to(self, hearer):
            episode = super().talk_to(hearer)
            if self.model.n_agents > 2:
                self.model.gone.append(hearer)
                hearer.remove()
            return episode

    model = LexiconModel(**SMALL, n_agents=9, agent_class=Leaving, rng=1)
    model.gone = []
    for _ in range(3):
        model.agents.shuffle_do("step")
    assert (model.n_agents, len(model.gone)) == (2, 7)


WITH_PARTNERS = Rule(name="partners", state={"met": State("n_agents")})


@pytest.mark.parametrize(
    ("settings", "change", "cause"),
    [
        ({}, lambda m: m.population[0].remove(), "no two agents could talk"),
        ({}, lambda m: m.add_agent(1), "has a node 1 already"),
        ({}, lambda m: m.add_agent(2, neighbors=[7]), "no node 7"),
        ({}, lambda m: LexiconAgent(m, 0), "use the model's add_agent"),
        ({"groups": 2}, lambda m: m.add_agent(2), "Name the agent's group"),
        ({"groups": {0: "a", 1: "b"}}, lambda m: m.add_agent(2, group="A"), "spell 'A' alike"),
        ({"kinds": {"a": {}}}, lambda m: m.add_agent(2, group="b"), "group in `kinds`"),
        ({"contacts": [(1, 0, 1)]}, lambda m: m.add_agent(2), "follows `contacts`"),
        ({"until": "settled"}, lambda m: m.add_agent(2), "settled"),
        ({"rule": WITH_PARTNERS}, lambda m: m.add_agent(2), "a cell for each agent"),
        (
            {"kinds": {"a": "supervised", "b": "observational"}},
            lambda m: setattr(m.population[0], "group", "b"),
            "cannot go on from",
        ),
        (
            {"n_agents": 3, "edge_changes": [{"at": 9, "remove": [(0, 1)]}]},
            lambda m: m.population[1].remove(),
            "one of `edge_changes`",
        ),
    ],
)
def test_what_cannot_be_is_refused_and_changes_nothing(settings, change, cause):
    model, twin = (LexiconModel(**SMALL | settings, rng=1) for _ in range(2))
    with pytest.raises(LexiconError, match=cause):
        change(model)
    for one in (model, twin):
        one.play(20)
    assert (model.snapshot().counts == twin.snapshot().counts).all()


def test_checkpoints_and_forks_keep_mesas_ids_and_order(tmp_path):
    model = LexiconModel(**SMALL, n_agents=3, rng=1)
    model.add_agent("a")
    model.add_agent("b").remove()
    model.agent_at(0).remove()
    model.save(tmp_path / "saved")
    for one in (LexiconModel.load(tmp_path / "saved"), model.fork(), model):
        one.add_agent("c")
        assert one.agents.get(["unique_id", "node"]) == [[2, 1], [3, 2], [4, "a"], [6, "c"]]
        assert [agent.node for agent in one.population] == ["a", 1, 2, "c"]


def test_a_newcomer_to_a_copy_gets_an_id_of_its_own():
    model = LexiconModel(**SMALL, n_agents=3)
    model.population[2].remove()
    for one in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model), model.fork(), model):
        assert one.add_agent("child").unique_id == 4


def test_a_fork_gives_kinds_to_the_groups_that_were_assigned():
    model, kinds = LexiconModel(**SMALL, n_agents=4), {"a": "supervised", "b": "unsupervised"}
    for agent, group in zip(model.population, "baba", strict=True):
        agent.group = group
    assert model.fork(kinds=kinds).agents.get("group") == list("baba")
    model.population[0].group = "c"
    with pytest.raises(LexiconError, match="leaves out the group c"):
        model.fork(kinds=kinds)


def test_an_ending_of_ones_own_is_asked_again_after_a_change():
    model = LexiconModel(rule="naming-game", n_agents=4, until=lambda now: now.accuracy == 1, rng=1)
    model.run_model()
    model.population[0].remove()
    assert model.stop_reason == "until"
    model.add_agent("child")
    assert model.running
    model.run_model()
    assert (model.stop_reason, model.accuracy) == ("until", 1)


def test_a_forks_settings_must_suit_the_agents_who_are_there(tmp_path):
    grown, shrunk = LexiconModel(**SMALL), LexiconModel(**SMALL, n_agents=12, group_size=9)
    for node in range(2, 10):
        grown.add_agent(node)
        shrunk.agent_at(node).remove()
    grown.fork(group_size=5, committed=0.1, turnover=3).save(tmp_path / "fork")
    assert sum(LexiconModel.load(tmp_path / "fork").agents.get("committed")) == 1
    shrunk.fork(noise=0.1).play(1)
    with pytest.raises(LexiconError, match="nobody among 4"):
        shrunk.fork(committed=0.1)
    with pytest.raises(LexiconError, match="only for two"):
        grown.fork(until="settled")


def test_a_checkpoint_outweighs_what_agents_set_when_they_are_made(tmp_path):
    class Founder(LexiconAgent):
        def __init__(self, model, node):
            super().__init__(model, node)
            self.counts, self.group, self.committed = np.full((3, 4), 2), "old", node == 0

    model = LexiconModel(**SMALL, n_agents=3, agent_class=Founder, rng=1)
    model.population[0].committed, model.population[1].group = False, "new"
    model.play(30)
    model.save(tmp_path / "run")
    loaded = LexiconModel.load(tmp_path / "run", agent_class=Founder)
    assert loaded.agents.get(["group", "committed"]) == model.agents.get(["group", "committed"])
    assert (loaded.snapshot().counts == model.snapshot().counts).all()


def test_a_newcomer_that_cannot_be_made_leaves_no_trace():
    class Numbered(LexiconAgent):
        def __init__(self, model, node):
            super().__init__(model, node)
            self.number = int(node)

    model = LexiconModel(**SMALL, agent_class=Numbered)
    with pytest.raises(ValueError, match="child"):
        model.add_agent("child")
    assert list(model.agents) == model.population


def test_an_agent_added_while_the_model_is_built_is_born_once():
    class Counting(LexiconAgent):
        births = 0

        def at_birth(self):
            self.births += 1

    class Village(LexiconModel):
        def __init__(self):
            super().__init__(n_agents=3, agent_class=Counting, rng=1)
            self.add_agent("stranger")

    assert [agent.births for agent in Village().population] == [1, 1, 1, 1]


def test_a_run_ends_at_consensus_again_once_an_unknown_speaker_has_gone():
    plain, model = (LexiconModel(rule="naming-game", n_agents=6, rng=1) for _ in range(2))
    agent = model.population[0]
    agent.speak = lambda topic: LexiconAgent.speak(agent, topic)
    with pytest.warns(match="does not declare"):
        model.play(3)
    del agent.speak
    model.run_model()
    plain.run_model()
    assert (model.stop_reason, model.episodes) == ("consensus", plain.episodes)
