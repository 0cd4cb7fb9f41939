import itertools

import networkx as nx
import numpy as np
import pytest
from helpers import all_counts, invoke, pair_accuracy
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgba

from lexicon_abm import LexiconModel, Study, read_network
from lexicon_abm.measures.dialects import adjusted_rand_index
from lexicon_abm.plots import (
    plot_intelligibility,
    plot_network,
    plot_verbalization,
    plot_word_shares,
)


def speaking(lexicons, n_words=9, **settings):
    model = LexiconModel(
        n_agents=len(lexicons),
        n_objects=len(lexicons[0]),
        n_words=n_words,
        resolution=1,
        rng=1,
        **settings,
    )
    for agent, words in zip(model.population, lexicons, strict=True):
        agent.counts = np.eye(n_words)[words]
    return model


@given(seed=st.integers(0, 10**6), episodes=st.integers(0, 80), empty=st.booleans())
def test_group_measures_equal_brute_force(seed, episodes, empty):
    rule = {"rule": "naming-game"} if empty else {"resolution": 4, "n_words": 4}
    model = LexiconModel(n_agents=5, n_objects=3, groups=dict(enumerate("abbab")), rng=seed, **rule)
    model.play(episodes)
    counts = all_counts(model)
    matrix = np.array([[pair_accuracy(speaker, hearer) for hearer in counts] for speaker in counts])
    together = {(a, b): "abbab"[a] == "abbab"[b] for a, b in itertools.permutations(range(5), 2)}
    assert model.intelligibility == pytest.approx(matrix)
    assert model.within_group_accuracy == pytest.approx(
        np.mean([matrix[p] for p in together if together[p]])
    )
    assert model.between_group_accuracy == pytest.approx(
        np.mean([matrix[p] for p in together if not together[p]])
    )


def test_group_measures_do_not_apply_without_groups():
    model = LexiconModel(n_agents=4, rng=1)
    assert np.isnan([model.within_group_accuracy, model.between_group_accuracy]).all()


def test_vocabulary_by_hand():
    model = speaking([[0, 0, 1], [0, 2, 1]], n_words=3)
    assert (model.homonymy, model.synonymy) == pytest.approx((2 / 6, 4 / 3))
    assert model.word_shares.tolist() == [[1, 0, 0], [0.5, 0, 0.5], [0, 1, 0]]
    assert model.retention == pytest.approx((1 + 0.5 + 1) / 3)


def test_dialects_by_hand():
    lexicons = [[4, 5, 6], [4, 5, 7], [0, 1, 2], [0, 1, 3], [0, 8, 2], [8, 7, 3]]
    model = speaking(lexicons, groups=dict(enumerate("aabbbc")))
    assert model.dialect_labels.tolist() == [1, 1, 0, 0, 0, -1]
    assert (model.dialects, model.dialect_match) == (2, 1)
    assert LexiconModel(n_agents=50, rng=1).dialects == 0


def test_dialects_match_communities_that_are_found_in_the_graph():
    model = speaking([[0, 1]] * 5 + [[2, 3]] * 5, graph=nx.barbell_graph(5, 0))
    assert model.dialect_match == 1


def test_the_adjusted_rand_index_by_hand():
    # Two pairs together in both; 6 and 3 of 15 in each: (2 - 1.2) / (4.5 - 1.2).
    index = adjusted_rand_index(np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 2, 2]))
    assert index == pytest.approx(0.8 / 3.3)


def test_the_old_understand_more_than_the_young():
    model = LexiconModel(
        n_agents=200, n_objects=8, lexicons="settled", turnover=0.002, resolution=3000, rng=1
    )
    model.play(100_000)
    by_age = model.accuracy_by_age
    assert by_age["agents"].sum() == 200
    assert np.average(by_age["accuracy"], weights=by_age["agents"]) == pytest.approx(model.accuracy)
    assert by_age["accuracy"].iloc[0] < model.young_accuracy < model.old_accuracy


def test_plots_show_the_data():
    model = speaking([[0, 1], [0, 1], [2, 3]], model_reporters={"word_shares": "word_shares"})
    model.step()
    drawn = plot_network(model.graph, model.dialect_labels)
    assert [entry.get_text() for entry in drawn.get_legend().texts] == ["none", "dialect 0"]
    none, first = (to_rgba(entry.get_color()) for entry in drawn.get_legend().legend_handles)
    assert list(map(tuple, drawn.collections[-1].get_facecolor())) == [first, first, none]
    assert plot_intelligibility(model.intelligibility, [1, 1, 0]).images[
        0
    ].get_array().tolist() == [[1, 0, 0], [0, 1, 1], [0, 1, 1]]
    assert plot_verbalization(model.population[2].verbalization).images[0].get_array()[1, 3] == 1
    stacked = plot_word_shares(model.datacollector.get_model_vars_dataframe().iloc[1:], 0)
    assert [layer.get_label() for layer in stacked.collections] == ["word 0", "word 2"]


def test_a_network_file_from_the_command_line_to_gephi(tmp_path):
    (tmp_path / "e.csv").write_text("Source,Target\n007,NA\nNA,Zoë\n")
    (tmp_path / "n.csv").write_text("Id,side\n007,x\nNA,x\nZoë,y\n")
    result = invoke(
        *("run", "--graph", tmp_path / "e.csv", "--nodes", tmp_path / "n.csv", "--groups", "side"),
        *("--rule", "naming-game", "--committed-nodes", "007", "--committed-lexicon", 2),
        *("--edge-changes", '{"at": 3, "add": [["007", "Zoë"]]}', "--measure", "conversion"),
        *("--samples", 2, "--graphml", tmp_path / "final.graphml"),
    )
    assert "Read 3 nodes and 2 edges" in result.stderr
    final = read_network(tmp_path / "final.graphml")
    assert final.number_of_edges() == 3
    assert dict(final.nodes(data="abm_word_0")) == {"007": 2, "NA": 2, "Zoë": 2}
    assert (final.nodes["Zoë"]["side"], final.nodes["007"]["abm_committed"]) == ("y", True)

    (tmp_path / "s.toml").write_text(
        '[vary]\ngraph = ["e.csv", { path = "e.csv", nodes = "n.csv" }]'
    )
    graphs = [
        recipe.plan.settings.graph for recipe in Study.from_file(tmp_path / "s.toml").recipes()
    ]
    assert [graph.nodes["NA"] for graph in graphs] == [{}, {"side": "x"}]
