"""What the core does for a feature that it has never seen."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from lexicon_abm import Settings, State
from lexicon_abm.features.episode_log import episode_log
from lexicon_abm.features.feature import Feature, Hooks
from lexicon_abm.game.episode import is_first_hearer
from lexicon_abm.game.schedulers import alternate
from lexicon_abm.simulation.resolving import resolve
from lexicon_abm.simulation.run import Simulation


def run_with(feature, **settings):
    plan = resolve(Settings(**settings, until="max-episodes", max_episodes=100))
    return Simulation(replace(plan, features=(*plan.features, feature)), seed=1)


def count_turns(game, contacts, episode, own):
    own.heard[episode.hearer] += 1
    if is_first_hearer(game):
        own.spoken[episode.speaker, episode.topic] += own.step


class Counting(Feature):
    name = "counting"
    state = {"spoken": State("n_objects", fill=0.5)}
    node_state = {"heard": State(kind=int)}

    def hooks(self, run):
        return Hooks(after=count_turns, data={"step": 2})


@pytest.mark.slow
def test_a_hook_can_count_speakers_in_groups_of_any_size():
    meetings = [[0, 1], [0, 1, 2], [0, 1, 2, 3]]
    run = run_with(Counting, meetings=meetings, n_objects=3, log_episodes=True)
    run.advance(100)
    log, own = episode_log(run, None), run.snapshot().feature_state("counting")
    turns = log.drop_duplicates("episode").groupby(["speaker", "topic"]).size().unstack()
    assert len(log) > 150
    assert own.spoken.tolist() == (0.5 + 2 * turns.fillna(0)).to_numpy().tolist()
    assert own.heard.tolist() == np.bincount(log["hearer"]).tolist()


@pytest.mark.slow
def test_a_newborn_takes_over_only_the_nodes_state():
    run = run_with(Counting, graph=nx.path_graph(4), turnover=4, replaced="all", lessons=0)
    run.advance(20)
    own = run.snapshot().feature_state("counting")
    assert ((own.spoken - 0.5).sum(), own.heard.sum()) == (2, 20)


@pytest.mark.parametrize(
    ("hooks", "cause"),
    [(Hooks(data={"spoken": 1}), "as state and as data"), (Hooks(scheduler=alternate), "`fills`")],
)
def test_a_mistaken_declaration_is_named(hooks, cause):
    mistaken = type("Mistaken", (Counting,), {"hooks": lambda *_: hooks})
    with pytest.raises(TypeError, match=cause):
        run_with(mistaken)
