"""What users do to a model from Python either takes effect or is refused."""

import copy
import unicodedata
from collections import Counter, defaultdict, deque, namedtuple

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import assert_near, state_of
from hypothesis import given
from hypothesis import strategies as st

from lexicon_abm import LexiconAgent, LexiconError, LexiconModel, Rule, run_samples
from lexicon_abm.learning.learners import Ibm1, Reference


def karate(**settings):
    return LexiconModel(graph=nx.karate_club_graph(), resolution=20, rng=1, **settings)


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: nx.set_edge_attributes(model.graph, 5, "weight"),
        lambda model: model.graph[0][1].update(weight=5),
        lambda model: nx.set_node_attributes(model.graph, "one", "club"),
        lambda model: model.random.shuffle(model.population),
        lambda model: model.population.pop(),
        lambda model: LexiconAgent(model, 0),
        lambda model: (model.agents.remove(model.population[0]), model.play(1)),
    ],
)
def test_edits_that_the_game_would_miss_are_refused(edit):
    with pytest.raises(LexiconError):
        edit(karate(groups="club"))


def test_other_attributes_and_copies_of_the_graph_are_the_users(tmp_path):
    model = karate()
    nx.set_edge_attributes(model.graph, "red", "color")
    nx.set_edge_attributes(model.graph.copy(), 5, "weight")
    model.save(tmp_path / "saved")
    assert LexiconModel.load(tmp_path / "saved").graph[0][1] == {"weight": 4, "color": "red"}


def test_a_reseeded_copy_is_a_fork():
    model = karate()
    twin, fork = copy.deepcopy(model), model.fork(rng=2)
    twin.reset_rng(2)
    for each in (model, twin, fork):
        each.play(500)
    assert state_of(twin) == state_of(fork) != state_of(model)


def test_edges_may_come_from_an_iterator():
    added = zip(range(3), range(3, 6), strict=True)
    model = LexiconModel(n_agents=6, topology="ring", edge_changes=[{"at": 5, "add": added}])
    model.play(5)
    assert model.graph.number_of_edges() == 9


@pytest.mark.parametrize("scheduler", ["round-robin", "shuffled"])
def test_a_round_goes_on_across_edge_changes(scheduler):
    model, speakers = LexiconModel(n_agents=12, topology="ring", scheduler=scheduler, rng=1), []
    for episode in range(24):
        speaker, hearer = model.next_pair()
        speakers.append(speaker.talk_to(hearer).speaker)
        if episode % 5 == 4:
            model.change_edges(add=[(0, 6, episode)])
    assert sorted(speakers[:12]) == sorted(speakers[12:]) == list(range(12))


def test_every_moment_that_is_collected_is_in_the_agent_table(tmp_path):
    model = LexiconModel(n_agents=4, agent_reporters={"age": "age"}, rng=1)
    for _ in range(3):
        model.play(100)
        model.collect()
        model.save(tmp_path / "saved")
        model = LexiconModel.load(tmp_path / "saved")
    table = model.datacollector.get_agent_vars_dataframe()
    assert table["age"].tolist() == table["episodes"].tolist() == sorted([0, 100, 200, 300] * 4)


def test_attributes_come_back_from_a_checkpoint_as_they_were(tmp_path):
    model, table = (
        karate(),
        pd.DataFrame({"small": np.arange(2, dtype=np.int8), "text": ["a", "b"]}),
    )
    kept = [Counter("aab"), defaultdict(list, a=[1]), deque([1], 3), frozenset([1]), np.float32(1)]
    model.kept, model.table, model.population[3].log = kept, table, kept
    model.save(tmp_path / "saved")
    loaded = LexiconModel.load(tmp_path / "saved")
    assert repr(loaded.kept) == repr(kept)
    assert loaded.population[3].log is loaded.kept
    pd.testing.assert_frame_equal(loaded.table, table)
    model.kept = namedtuple("Pair", "a b")(1, 2)
    with pytest.raises(LexiconError, match="kept holds a Pair"):
        model.save(tmp_path / "saved")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.npz"
    model = LexiconModel(n_agents=4, committed=0.25, turnover=0.1, resolution=9, rng=1)
    model.save(path)
    model.play(50)
    return path, state_of(model)


@given(bits=st.lists(st.floats(0, 1, exclude_max=True), min_size=8, max_size=8))
def test_a_flipped_bit_is_refused_or_harmless(saved, bits):
    path, expected = saved
    for bit in bits:
        content = bytearray(path.read_bytes())
        byte, place = divmod(int(bit * 8 * len(content)), 8)
        content[byte] ^= 1 << place
        path.with_name("flipped").write_bytes(content)
        try:
            model = LexiconModel.load(path.with_name("flipped"))
        except LexiconError:
            continue
        model.play(50)
        assert state_of(model) == expected


def test_a_talk_to_that_plays_no_episode_is_told():
    class Mute(LexiconAgent):
        def talk_to(self, hearer):
            pass

    with pytest.raises(LexiconError, match=r"call super\(\).talk_to"):
        LexiconModel(agent_class=Mute, max_episodes=500).run_model()


def test_a_run_to_a_far_cap_takes_at_most_ten_thousand_steps():
    model = LexiconModel(rule="naming-game", n_agents=20, turnover=0.01)
    assert model.max_episodes / model.episodes_per_step == 10_000


def test_numbers_that_name_words_are_names():
    table = pd.DataFrame([[1, 0, 0], [0, 1, 0]], index=["dog", "cat"], columns=[1, 2, 3])
    model = LexiconModel(n_agents=4, lexicons=table, committed_nodes=[0], committed_lexicon=[2, 1])
    assert model.labelled(model.population[0].counts).idxmax(axis=1).tolist() == [2, 1]


def test_retention_counts_isolated_founders():
    graph = nx.disjoint_union(nx.complete_graph(6), nx.empty_graph(4))
    groups = {node: node > 5 for node in graph}
    model = LexiconModel(graph=graph, groups=groups, lexicons="settled", until="max-episodes")
    model.play(10)
    assert model.retention == pytest.approx(0.6**2 + 0.4**2)


def test_rows_with_no_fixed_sum_can_be_assigned():
    agent = LexiconModel(rule=Rule(name="free", freezes=False), n_objects=1, n_words=2).population[
        0
    ]
    agent.counts = [[3, 20_000]]
    assert agent.counts.tolist() == [[3, 20_000]]


def test_large_communities_have_the_degree_and_mixing_that_were_asked_for():
    graph = LexiconModel(
        n_agents=4000, topology="communities", mixing=0.2, n_objects=1, rng=1
    ).graph
    labels = nx.get_node_attributes(graph, "community")
    assert_near([labels[a] != labels[b] for a, b in graph.edges], 0.2)
    assert abs(graph.number_of_edges() - 16_000) < 4 * 16_000**0.5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"measures": 3}, "`measures` must be a list"),
        ({"weighted": pd.NA}, "true or false"),
        ({"degree": 10**400}, "300 digits"),
        ({"edge_changes": [{"at": 1, "add": None}]}, "add must be a list"),
        ({"committed_nodes": [[0, 0]]}, "no node"),
        ({"model_reporters": ["age"]}, "must map"),
        ({"groups": {0: "São", 1: unicodedata.normalize("NFD", "São")}}, "spell them alike"),
        ({"groups": {0: "a b", 1: "a\xa0b"}}, "spell them alike"),
        ({"graph": nx.Graph([(0, 1, {"weight": 1e-320}), (1, 2, {"weight": 1e10})])}, "too wide"),
    ],
)
def test_odd_settings_get_a_sentence(settings, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(**settings)


def test_a_measure_that_returns_an_array_gets_a_sentence():
    def shares(now):
        return now.word_shares

    with pytest.raises(LexiconError, match="shares gave ndarray"):
        run_samples(1, measures=[shares])


def test_learners_parameters_are_checked_alike():
    assert repr(Ibm1(rounds=5.0)) == "Ibm1(rounds=5)"
    with pytest.raises(LexiconError, match="`stems` must be true or false"):
        Reference(stems=3)
