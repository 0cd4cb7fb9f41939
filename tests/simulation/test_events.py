"""Each population event, by its effect."""

import networkx as nx
import numpy as np
import pytest
from helpers import InPython, all_counts, assert_near

from lexicon_abm import LexiconError, LexiconModel, run_samples

SMALL = {"n_objects": 4, "n_words": 8, "resolution": 20, "rng": 1}


def ages(model):
    return sorted(agent.age for agent in model.agents)


def test_noise_changes_that_share_of_words_into_any_other():
    speaker, hearer = LexiconModel(n_words=3, noise=0.3, rng=1).population
    shifts = np.array(
        [(e.heard - e.word) % 3 for e in (speaker.talk_to(hearer) for _ in range(2000))]
    )
    assert_near(shifts == 1, 0.15)
    assert_near(shifts == 2, 0.15)


def test_oldest_first_replaces_everyone_in_turn():
    model = LexiconModel(n_agents=5, turnover=0.1, replaced="oldest", **SMALL)
    model.play(1003)
    assert ages(model) == [3, 13, 23, 33, 43]


def test_random_replacement_gives_geometric_ages():
    model = LexiconModel(n_agents=500, turnover=1, **SMALL)
    model.play(20_000)
    assert_near(ages(model), 499)
    assert_near(np.array(ages(model)) >= 500, (1 - 1 / 500) ** 500)


def test_newborns_are_blank_unless_a_parent_teaches_them():
    def newborns_accuracy(lessons):
        model = LexiconModel(
            n_agents=50,
            lexicons="settled",
            turnover=1,
            lessons=lessons,
            **SMALL | {"resolution": 200},
        )
        model.play(2)
        (newborn,) = (agent for agent in model.agents if agent.age == 1)
        assert model.episodes == 2
        return newborn.accuracy

    assert newborns_accuracy(0) <= 0.5
    assert newborns_accuracy(1000) == pytest.approx(1)


def test_turnover_erodes_the_founding_lexicon():
    settings = {
        "n_agents": 10,
        "lexicons": "settled",
        "until": "max-episodes",
        "max_episodes": 5000,
    }
    kept, eroded = (
        run_samples(30, seed=1, measures=["retention"], turnover=rate, **settings).runs["retention"]
        for rate in (0, 0.5)
    )
    assert (kept == 1).all()
    assert_near(eroded, 1 / 8)


def test_learning_stops_at_the_set_age():
    model = LexiconModel(
        n_agents=4, turnover=0.001, learning_age=100, **SMALL | {"resolution": 1000}
    )
    model.play(1001)
    before, young = all_counts(model), [agent.age == 1 for agent in model.population]
    model.play(99)
    grown = all_counts(model)
    model.play(800)
    assert (grown != before).any(axis=(1, 2)).tolist() == young
    assert (all_counts(model) == grown).all()


@pytest.mark.parametrize(
    ("choice", "nodes"),
    [
        ({"committed": 2 / 34, "committed_by": "degree"}, {0, 33}),
        ({"committed_nodes": [5, "7"], "turnover": 0.1}, {5, 7}),
    ],
)
def test_committed_agents_keep_their_lexicon(choice, nodes):
    model = LexiconModel(
        graph=nx.karate_club_graph(),
        committed_lexicon=[7, 6, 5, 4],
        **choice,
        **SMALL,
        relearning=True,
    )
    model.play(5000)
    assert {agent.node for agent in model.agents if agent.committed} == nodes
    for node in nodes:
        assert (model.agent_at(node).verbalization == np.eye(8)[[7, 6, 5, 4]]).all()


@pytest.mark.parametrize(("share", "wins"), [(0.07, False), (0.12, True)])
def test_a_minority_wins_only_above_the_threshold(share, wins):
    settings = {"rule": "naming-game", "n_agents": 2000, "n_words": 2, "lexicons": "settled"}
    runs = run_samples(
        4, seed=1, committed=share, max_episodes=500_000, measures=["conversion"], **settings
    ).runs
    assert ((runs["conversion"] == 1) if wins else (runs["conversion"] < 0.1)).all()


def test_groups_start_with_their_own_lexicons():
    model = LexiconModel(
        graph=nx.karate_club_graph(), groups="Club", lexicons={"Officer": [3, 2, 1, 0]}, **SMALL
    )
    for agent in model.agents:
        assert agent.group == model.graph.nodes[agent.node]["club"]
        assert (agent.counts.max() == 20) == (agent.group == "Officer")
    model = LexiconModel(n_agents=6, groups=2, lexicons="settled", **SMALL)
    assert (model.within_group_accuracy, model.between_group_accuracy, model.words_in_use) == (
        1,
        0,
        8,
    )


def test_contact_needs_relearning():
    settings = {"n_agents": 6, "groups": 2, "lexicons": "settled", "rule": "supervised", **SMALL}
    stuck, learning = LexiconModel(**settings), LexiconModel(**settings, relearning=True)
    learning.play(10**6)
    assert (stuck.stop_reason, stuck.between_group_accuracy) == ("frozen", 0)
    assert (learning.stop_reason, learning.agreement) == ("consensus", 1)


@pytest.mark.parametrize("more", [{}, {"agent_class": InPython}])
def test_edges_change_on_time_and_a_run_waits_for_them(more):
    graph = nx.Graph(["ab"])
    graph.add_node("c")
    changes = [{"at": 500, "add": [("b", "c")], "remove": [("a", "b")]}]
    model = LexiconModel(graph=graph, rule="naming-game", edge_changes=changes, rng=1, **more)
    assert model.agent_at("c").cell.neighborhood.cells == []
    model.play(500)
    assert (model.episodes, model.agent_at("c").counts.sum(), model.running) == (500, 0, True)
    model.play(100)
    assert (model.stop_reason, list(model.graph.edges)) == ("consensus", [("b", "c")])
    assert list(model.agent_at("c").cell.neighborhood.agents) == [model.agent_at("b")]
    model.change_edges(add=[("a", "c", 2.5)])
    assert [other.node for other in model.agent_at("a").neighbors] == ["c"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"turnover": 0.1, "until": "frozen"}, "With `turnover` a game never freezes"),
        ({"rule": "naming-game", "until": "settled"}, "never freezes"),
        ({"noise": 0.1, "until": "settled"}, "undisturbed"),
        ({"noise": 0.1, "n_words": 1}, "raise `n_words`"),
        ({"committed": 0.1}, "nobody among 2"),
        ({"committed": 1, "turnover": 0.1}, "nobody to replace"),
        ({"committed_nodes": ["x"]}, "no node 'x'"),
        ({"committed_nodes": "x"}, "must be a list"),
        ({"committed": 0.5, "committed_lexicon": [9] * 16}, "from 0 to 7"),
        ({"groups": "club"}, "nodes have none"),
        ({"groups": {0: "a"}}, "leaves out the node 1"),
        ({"lexicons": {"x": [0] * 16}}, "Unknown group"),
        ({"lexicons": {0: [0]}}, "each of the 16 objects"),
        ({"edge_changes": [{"at": 5, "remove": [(0, 1)]}]}, "no edge"),
        ({"edge_changes": [{"at": 5, "ad": []}]}, "did you mean 'add'"),
        ({"rule": "lateral-inhibition", "rule_options": {"rewad": 1}}, "did you mean 'reward'"),
        ({"rule": "lateral-inhibition", "rule_options": {"reward": 2}}, "from 0 to 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(settings, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(**settings)
