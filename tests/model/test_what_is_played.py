"""Settings reach the agents, and results say what was really played."""

import networkx as nx
import numpy as np
import pytest

from lexicon_abm import (
    LexiconAgent,
    LexiconError,
    LexiconModel,
    Rule,
    State,
    Study,
    check_rule,
    load_results,
    run_samples,
    summarize,
    sweep,
)
from lexicon_abm.rulekit import count, speak_by

SIZES = {"n_agents": 4, "n_objects": 3, "n_words": 3, "resolution": 12, "rng": 1}
SIZES |= {"until": "max-episodes", "log_episodes": True}


class OwnWeights(LexiconAgent):
    def at_birth(self):
        self.weights = np.tile([0.0, 0.0, 2.0], (3, 1))

    def speak_chances(self, topic):
        return self.weights[topic]


class Adopting(OwnWeights):
    def adopt_counts(self):
        self.weights = self.counts.astype(float)


def said_by(model, speaker):
    model.play(100)
    log = model.episode_log.tail(100).query("speaker == @speaker")
    return [set(words) for _, words in log.groupby("topic")["word"]]


def test_an_agents_lexicon_is_what_it_says():
    model = LexiconModel(agent_class=OwnWeights, **SIZES)
    assert said_by(model, 0) == [{2}] * 3
    assert model.population[0].lexicon.tolist() == [2, 2, 2]
    assert model.population[0].verbalization.tolist() == [[0, 0, 1]] * 3


GIVEN = [{"lexicons": [0, 1, 0]}, {"committed_nodes": [0], "committed_lexicon": [0, 1, 0]}]


@pytest.mark.parametrize("given", GIVEN)
def test_a_given_lexicon_is_spoken_or_refused(given):
    with pytest.raises(LexiconError, match="define adopt_counts"):
        LexiconModel(agent_class=OwnWeights, **SIZES, **given)
    model = LexiconModel(agent_class=Adopting, **SIZES, **given)
    assert model.population[0].lexicon.tolist() == [0, 1, 0]
    assert said_by(model, 0) == [{0}, {1}, {0}]


def test_so_is_one_from_a_fork_an_assignment_or_a_learner():
    with pytest.raises(LexiconError, match="define adopt_counts"):
        LexiconModel(agent_class=OwnWeights, **SIZES).fork(**GIVEN[1])
    model = LexiconModel(agent_class=Adopting, **SIZES)
    model.play(1)
    rivals = model.fork(committed_nodes=[0])
    assert 2 not in rivals.population[0].lexicon
    assert rivals.conversion == 0
    model.population[0].counts = 12 * np.eye(3, dtype=int)
    assert said_by(model, 0) == [{0}, {1}, {2}]

    lessons = {"turnover": 0.1, "lessons": 30, "learner": "cooc", "context_size": 1}
    model = LexiconModel(agent_class=Adopting, **SIZES, **lessons, lexicons=[1, 0, 1])
    model.play(200)
    assert [agent.lexicon.tolist() for agent in model.population] == [[1, 0, 1]] * 4


class Sharpening(LexiconAgent):
    def speak_chances(self, topic):
        return self.verbalization[topic] ** 2


class Conforming(LexiconAgent):
    def speak_chances(self, topic):
        return sum(other.verbalization[topic] for other in self.neighbors)


@pytest.mark.parametrize("kind", [Sharpening, Conforming])
def test_chances_may_be_made_from_verbalizations(kind):
    model = LexiconModel(agent_class=kind, **SIZES)
    first, *others = model.population
    expected = (first.counts[0] / 12) ** 2
    if kind is Conforming:
        expected = sum(other.counts[0] / 12 for other in others)
    assert first.speak_chances(0) == pytest.approx(expected)
    assert first.verbalization == pytest.approx(first.counts / 12)
    assert LexiconModel(agent_class=kind, **SIZES, lexicons=[0, 1, 2]).agreement == 1


def one_of_two(game, speaker, topic):
    first = game.state.x[speaker]
    return np.array([first, 1 - first])


def copy_the_word(game, episode):
    game.state.x[episode.hearer] = episode.heard == 0


def adopt(game, agent):
    game.state.x[agent] = count(game, agent, 0, 0) / game.resolution


VOTER = Rule(
    name="voter",
    speak=speak_by(one_of_two),
    learn_as_hearer=copy_the_word,
    adopt=adopt,
    state={"x": State(fill=0.5)},
    keeps_counts=False,
    defaults={"n_objects": 1, "n_words": 2, "context_size": 1},
)


@pytest.mark.parametrize("n_objects", [1, 4])
def test_a_hearer_with_no_counts_is_measured_as_guessing(n_objects):
    sizes = {"n_objects": n_objects, "context_size": n_objects, "n_agents": 5}
    model = LexiconModel(rule=VOTER, **sizes, until="max-episodes", engine="python", rng=1)
    model.play(1000)
    chance = 1 / n_objects
    assert model.accuracy == pytest.approx(chance)
    assert abs(model.success_rate - chance) <= 4 * np.sqrt(chance * (1 - chance) / 1000)


@pytest.mark.slow
def test_check_rule_plays_at_the_rules_own_sizes():
    check_rule(VOTER)


NAMES = {"rule": "naming-game", "n_agents": 50, "max_episodes": 30}


def test_results_say_how_many_were_committed(tmp_path):
    sweep(
        Study(model=NAMES, vary={"committed": [0, 0.07, 0.09, 0.11]}, samples=2), tmp_path, jobs=1
    )
    expected = pytest.approx([np.nan, 4, 4, 6], nan_ok=True)
    assert summarize(tmp_path)["committed_agents"].tolist() == expected
    assert load_results(tmp_path)["committed_agents"].tolist()[::2] == expected


def test_groups_that_the_network_cannot_form_are_refused():
    with pytest.raises(LexiconError, match=r"too few neighbours.*lower it to 5"):
        LexiconModel(**NAMES, topology="small-world", group_size=10)
    with pytest.raises(LexiconError, match="too few neighbours"):
        LexiconModel(**NAMES, topology="small-world").fork(group_size=10)


@pytest.mark.parametrize(
    "groups",
    [
        {"topology": "small-world", "group_size": 5},
        {"graph": nx.star_graph(49), "group_size": 50},
        {"meetings": [range(48), [0, 48, 49]]},
    ],
)
def test_results_give_the_group_size_that_was_played(groups):
    samples = run_samples(3, **NAMES, **groups, log_episodes=True, seed=1, jobs=1)
    hearers = samples.episode_log.groupby("group").size() / samples.runs["episodes"]
    assert samples.runs["group_size_played"].tolist() == pytest.approx((1 + hearers).tolist())
