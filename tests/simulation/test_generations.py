"""Generations, teachers, selection, and what is talked about."""

import json

import networkx as nx
import numpy as np
import pytest
from helpers import InPython, all_counts, assert_near, invoke, state_of

from lexicon_abm import LexiconAgent, LexiconError, LexiconModel

OBSERVERS = {"rule": "observational", "learning_age": 0, "rng": 1}


def test_all_learn_from_the_old_generation_in_equal_shares():
    # On a directed ring each agent has one possible teacher, so the lexicons move on by one.
    ring = {"graph": nx.cycle_graph(4, nx.DiGraph), "groups": 4, "lexicons": "settled"}
    births = {"turnover": 2, "replaced": "all", "lessons": 6, "lesson_topics": "each"}
    model = LexiconModel(**OBSERVERS, **ring, **births, n_objects=2)
    before = model.snapshot().strongest_words
    model.play(2)
    assert model.agents.get("age") == [2] * 4
    model.play(1)
    assert (model.snapshot().strongest_words == np.roll(before, 1, axis=0)).all()
    assert (all_counts(model).sum(axis=2) == 3).all()


def test_teachers_take_consecutive_shares():
    class Pupil(LexiconAgent):
        def learn_as_hearer(self, episode):
            heard.append(episode.speaker)

    heard, births = [], {"turnover": 1, "lessons": 12, "teachers": 3}
    LexiconModel(**OBSERVERS, **births, n_agents=50, agent_class=Pupil).play(21)
    shares = np.reshape(heard, (20, 3, 4))
    assert (shares == shares[:, :, :1]).all()
    assert (shares[:, 0, 0] != shares[:, 1, 0]).any()


@pytest.mark.parametrize(
    "network", [{"n_agents": 5}, {"graph": nx.DiGraph(nx.karate_club_graph().subgraph(range(5)))}]
)
def test_teachers_are_drawn_by_their_payoffs(network):
    lexicons = {0: [0, 1], 1: [0, 1], 2: [0, 2], 3: [3, 1], 4: [4, 5]}
    births = {"turnover": 5, "replaced": "all", "lessons": 1, "selection": "payoff"}
    settings = {"groups": 5, "lexicons": lexicons, "n_objects": 2, "agent_class": Taught}
    model = LexiconModel(**OBSERVERS, **network, **births, **settings)
    rates, pairs = nx.to_numpy_array(model.graph), model.intelligibility
    payoffs = ((pairs * rates).sum(1) / rates.sum(1) + (pairs * rates).sum(0) / rates.sum(0)) / 2
    np.testing.assert_allclose(model.payoffs, payoffs, atol=1e-12)
    teachers = []
    for seed in range(300):
        (fork := model.fork(rng=seed)).play(2)
        teachers.append(fork.population[1].teacher)
    for teacher, chance in enumerate(payoffs * rates[:, 1] / (payoffs @ rates[:, 1])):
        assert_near(np.equal(teachers, teacher), chance)


class Taught(LexiconAgent):
    def at_birth(self):
        self.teacher = None

    def learn_as_hearer(self, episode):
        self.teacher = episode.speaker


@pytest.mark.full
@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--lessons 20 --teachers 4 --selection payoff", (0.9735, 0.00689)),
        ("--lessons 5", (0.662909, 0.0144)),
    ],
)
def test_nowaks_model_against_the_c_program(flags, expected):
    common = (
        "run --rule observational --speaker matching --hearer matching --agents 100 --objects 5 "
        "--words 5 --turnover 100 --replaced all --lesson-topics each --learning-age 0 "
        "--max-episodes 500 --samples 40 --seed 1 --json"
    )
    printed = json.loads(invoke(*common.split(), *flags.split()).stdout)
    assert abs(printed["accuracy"] - expected[0]) <= 4 * np.hypot(
        printed["accuracy_se"], expected[1]
    )


def test_a_learner_can_raise_a_whole_generation():
    births = {"turnover": 4, "replaced": "all", "lessons": 60, "learner": "cooc", "context_size": 1}
    model = LexiconModel(n_agents=4, n_objects=3, lexicons="settled", **births, rng=1)
    model.play(4)
    assert (model.retention, model.agents.get("age")) == (1, [1] * 4)


@pytest.mark.parametrize("context_size", [1, 2, 3])
@pytest.mark.parametrize(
    ("weights", "shares"),
    [
        ({"object_weights": [3, 0, 1, 4]}, [3 / 8, 0, 1 / 8, 1 / 2]),
        ({"zipf": 1}, [0.48, 0.24, 0.16, 0.12]),
    ],
)
def test_topics_follow_their_weights_in_a_context_that_hides_them(weights, shares, context_size):
    model = LexiconModel(n_objects=4, context_size=context_size, **weights, rng=1)
    episodes = [model.population[0].talk_to(model.population[1]) for _ in range(800)]
    for obj, share in enumerate(shares):
        assert_near([episode.topic == obj for episode in episodes], share)
        in_view = share + (1 - share) * (context_size - 1) / 3
        assert_near([obj in episode.context for episode in episodes], in_view)
    assert all(len({*e.context}) == context_size and e.topic in e.context for e in episodes)
    assert_near([episode.context[0] == episode.topic for episode in episodes], 1 / context_size)


def test_weighted_accuracy_by_hand():
    lexicons = {"groups": 2, "lexicons": {0: [0, 1], 1: [0, 2]}}
    model = LexiconModel(object_weights=[3, 1], **lexicons)
    assert (model.accuracy, model.weighted_accuracy) == (0.5, 0.75)


def test_a_speaker_may_choose_the_topic_that_it_knows_least():
    settings = {"n_objects": 3, "n_words": 2, "resolution": 10, "topic": "least-known", "rng": 1}
    compiled, by_agents = (
        LexiconModel(**settings, **more) for more in ({}, {"agent_class": InPython})
    )
    for model in (compiled, by_agents):
        model.play(20)
    assert state_of(compiled) == state_of(by_agents)
    speaker, hearer = compiled.population
    speaker.counts = [[9, 1], [4, 6], [0, 10]]
    assert {speaker.talk_to(hearer).topic for _ in range(9)} == {1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"turnover": 3}, "at most `n_agents`"),
        ({"turnover": 1, "lessons": 5, "teachers": 2}, "cannot share"),
        ({"turnover": 2, "lessons": 5, "learner": "cooc"}, "one birth an episode"),
        ({"object_weights": [1, 2], "n_objects": 3}, "2 weights for 3 objects"),
        ({"object_weights": [1, -2]}, "at least 0"),
        ({"object_weights": [0, 0]}, "above 0"),
        ({"object_weights": [1, 2], "zipf": 1}, "give only one"),
        ({"topic": "least-known", "rule": "roth-erev"}, "keeps none"),
        ({"zipf": 1, "until": "settled"}, "undisturbed"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(**settings)
