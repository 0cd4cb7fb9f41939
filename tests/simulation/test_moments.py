"""When births, endings and measures take place."""

import copy

import networkx as nx
import pytest
from helpers import InPython, state_of
from hypothesis import given
from hypothesis import strategies as st

from lexicon_abm import LexiconModel, run_samples

pytestmark = pytest.mark.usefixtures("in_python")

VILLAGE = {"rule": "observational", "speaker": "obverter", "n_agents": 10, "n_objects": 5}
VILLAGE |= {"n_words": 5, "context_size": 5}


@pytest.mark.parametrize("replaced", ["oldest", "all"])
def test_a_cap_on_a_birth_measures_those_who_played(replaced):
    first_birth = 200 if replaced == "oldest" else 2000
    sizes = VILLAGE | {"max_episodes": first_birth, "until": "max-episodes", "rng": 1}
    with_births = LexiconModel(**sizes, turnover=0.005, replaced=replaced)
    without = LexiconModel(**sizes)
    for model in (with_births, without):
        model.play(first_birth)
    assert with_births.accuracy == without.accuracy > 0.5
    assert state_of(with_births) == state_of(without)
    longer = with_births.fork(max_episodes=10**4)
    longer.play(1)
    assert sum(agent.age == 1 for agent in longer.population) == (1 if replaced == "oldest" else 10)


def test_a_consensus_is_not_undone_by_the_births_that_are_due():
    game = {"rule": "naming-game", "n_agents": 5, "until": "consensus", "rng": 1}
    (without := LexiconModel(**game)).run_model()
    model = LexiconModel(**game, turnover=1 / without.episodes)
    model.run_model()
    assert (model.episodes, model.stop_reason) == (without.episodes, "consensus")


@pytest.mark.parametrize("seed", range(5))
def test_a_consensus_that_a_birth_brings_is_seen_after_the_next_episode(seed):
    """Only births change anybody, and a child of one lesson copies its teacher."""
    voters = {"rule": "observational", "speaker": "matching", "n_objects": 1, "n_words": 2}
    births = {"turnover": 0.1, "lessons": 1, "learning_age": 0, "until": "consensus"}
    start = {"n_agents": 6, "groups": 2, "lexicons": "settled"}
    model = LexiconModel(**voters, **births, **start, rng=seed)
    model.play(10**5)
    assert (model.stop_reason, model.episodes % 10) == ("consensus", 1)


BIRTHS = [
    {"turnover": 0.2, "lessons": 3},
    {"turnover": 2.5, "lessons": 1, "replaced": "oldest", "until": "consensus"},
    {"turnover": 1.2, "lessons": 4, "replaced": "all", "until": "consensus"},
    {"turnover": 0.2, "lessons": 3, "learner": "cooc"},
    {"turnover": 0.2, "lessons": 3, "edge_changes": [{"at": 10, "remove": [(0, 1), (2, 3)]}]},
]


@given(st.sampled_from(BIRTHS), st.sampled_from([5, 9, 10, 11]), st.integers(0, 99))
def test_due_births_outlast_steps_forks_and_checkpoints(tmp_path_factory, births, middle, seed):
    settings = {"rule": "naming-game", "graph": nx.cycle_graph(6), "max_episodes": 40} | births
    (whole := LexiconModel(**settings, rng=seed)).play(40)
    (model := LexiconModel(**settings, rng=seed)).play(middle)
    model.save(path := tmp_path_factory.mktemp("births") / "model.npz")
    by_agents = LexiconModel(**settings, agent_class=InPython, rng=seed)
    for other in (LexiconModel.load(path), model.fork(), copy.deepcopy(model), by_agents, model):
        other.play(40)
        assert state_of(other) == state_of(whole)
        assert set(map(frozenset, other.graph.edges)) == set(map(frozenset, whole.graph.edges))


def generations_until(model, last):
    """The episodes after which a generation was born."""
    born = set()
    while model.episodes < last:
        model.play(1)
        born.add(model.episodes - model.population[0].age)
    return sorted(born)


@pytest.mark.parametrize(
    ("now", "change", "expected"),
    [
        (101, "add", [100, 210, 320]),
        (100, "add", [100, 210, 320]),
        (150, "remove", [100, 195, 285]),
        (150, "both", [100, 200, 300]),
        (150, "slower", [100, 250]),
    ],
)
def test_a_generation_keeps_the_share_of_its_life_that_is_left(now, change, expected, tmp_path):
    model = LexiconModel(rule="observational", n_agents=10, turnover=0.1, replaced="all", rng=1)
    model.play(now)
    if change in ("add", "both"):
        model.add_agent("x")
    if change in ("remove", "both"):
        model.population[3].remove()
    model = model.fork(turnover=0.05) if change == "slower" else model
    model.save(tmp_path / "model.npz")
    for one in (model, LexiconModel.load(tmp_path / "model.npz")):
        assert generations_until(one, 330) == expected


def ten_words(now):
    return now.words_invented >= 10


def test_a_function_ends_a_large_run_at_once():
    game = {"rule": "naming-game", "n_agents": 1100, "rng": 1}
    model, by_hand = LexiconModel(**game, until=ten_words), LexiconModel(**game)
    model.run_model()
    while not ten_words(by_hand.snapshot()):
        by_hand.play(1)
    assert model.episodes == by_hand.episodes


@pytest.mark.parametrize("ending", [{"max_episodes": 1001}, {"contacts": [(0, 1, 2)] * 1001}])
def test_a_function_is_asked_at_the_last_episode(ending):
    runs = run_samples(2, **ending, until=lambda now: now.episodes > 1000, seed=1, jobs=1).runs
    assert (
        runs[["episodes", "stop_reason", "finished"]].to_numpy().tolist()
        == [[1001, "until", True]] * 2
    )
