"""A run is stuck just if brute force finds no episode that changes it."""

import itertools
import random

import networkx as nx
import numpy as np
from helpers import InPython, all_counts, state_of

from lexicon_abm import LexiconAgent, LexiconModel, run_samples
from lexicon_abm.simulation.stuck import is_stuck

TINY = {"n_objects": 4, "n_words": 4, "resolution": 10}
NETWORKS = [
    {"n_agents": 2},
    {"graph": nx.path_graph(3)},
    {"graph": nx.DiGraph([(0, 1)])},
    {"graph": nx.DiGraph([(0, 2), (1, 2), (2, 3)])},
    {"n_agents": 2, "committed_nodes": [0]},
]
OTHERS = [
    {},
    {},
    {"noise": 0.3},
    {"object_weights": [1, 0, 1]},
    {"topic": "least-known"},
    {"exchange": "simultaneous"},
    {"hearer": "matching"},
    {"speaker": "exclusive"},
]


def nearly_frozen(seed):
    rng = random.Random(seed)
    settings = rng.choice(NETWORKS) | rng.choice(OTHERS)
    sizes = {"n_objects": 3, "n_words": 5, "context_size": rng.choice([1, 2, 3]), "resolution": 3}
    model = LexiconModel(
        rule=rng.choice(["unsupervised", "supervised"]), **sizes, **settings, rng=1
    )
    for agent in model.population:
        agent.counts = 3 * np.eye(5, dtype=int)[rng.choices(range(5), k=3)]
    agent = rng.choice([one for one in model.population if not one.committed])
    counts = agent.counts.copy()
    counts[rng.randrange(3)] = rng.sample([2, 1, 0, 0, 0], 5)
    agent.counts = counts
    return model


def changes_in_play(model):
    """Any episode here has a probability above 1 / 100."""
    before, twin = all_counts(model), model.fork(until="max-episodes")
    for step in itertools.chain([1] * 20, [20] * 50):
        twin.play(step)
        if (all_counts(twin) != before).any():
            return True
    return False


def test_stuck_just_where_play_changes_nothing():
    models = [nearly_frozen(seed) for seed in range(120)]
    verdicts = [is_stuck(model.snapshot(), model.plan) for model in models]
    assert verdicts == [not changes_in_play(model) for model in models]
    assert 20 < sum(verdicts) < 100


def test_no_tiny_pair_plays_on_to_the_cap():
    runs = run_samples(150, **TINY, seed=1, jobs=1).runs
    stuck = runs[runs["stop_reason"] != "frozen"]
    assert len(stuck) > 3
    assert set(zip(stuck["stop_reason"], stuck["episodes"], stuck["finished"], strict=True)) == {
        ("stuck", 4096, False)
    }
    assert stuck["freezing_time"].isna().all()

    seed = stuck["seed"].iloc[0]
    model, by_agents = (
        LexiconModel(**TINY, agent_class=kind, episodes_per_step=333, rng=seed)
        for kind in (LexiconAgent, InPython)
    )
    for one in (model, by_agents):
        one.run_model()
    assert state_of(model) == state_of(by_agents)
    assert (model.episodes, model.stop_reason) == (4096, "stuck")
    assert model.fork(noise=0.1).stop_reason is None
    model.add_agent("newcomer")
    assert model.running


class Restless(LexiconAgent):
    def learn_as_hearer(self, episode):
        if self.age > 5000:
            for obj in range(4):
                self.move(obj, self.random_live_word(obj), self.random_live_word(obj))


def test_nothing_is_presumed_of_a_users_learning():
    model = LexiconModel(**TINY, agent_class=Restless, rng=1)
    model.run_model()
    assert (model.stop_reason, model.episodes > 5000) == ("frozen", True)


class Introducing(LexiconModel):
    def step(self):
        if self.episodes == 6000:
            self.change_edges(add=[(0, 2)])
        self.play(100)


def test_a_step_of_the_users_may_yet_change_a_stuck_run():
    rows = {0: [[2, 0, 0]], 1: [[0, 0, 2]], 2: [[1, 1, 0]]}
    settings = {"graph": nx.path_graph(3), "groups": 3, "lexicons": rows, "resolution": 2}
    settings |= {"n_objects": 1, "n_words": 3, "rng": 1}
    plain, introducing = LexiconModel(**settings), Introducing(**settings)
    for model in (plain, introducing):
        model.run_model()
    assert (plain.stop_reason, introducing.stop_reason) == ("stuck", "frozen")
