"""A model's own log gives the true rule its true likelihood and success, or is refused."""

import math
import random

import networkx as nx
import numpy as np
import pytest
from combinations import CHANGES, CONTACTS, UNTIDY
from helpers import as_python, assert_near

from lexicon_abm import LexiconError, LexiconModel, fit_rule, read_games, run_samples
from lexicon_abm._io.log_writer import write_log
from lexicon_abm.model.population import Population
from lexicon_abm.replay.rule_replay import RuleReplay

RULES = [
    {"rule": "naming-game"},
    {"rule": "naming-game", "n_words": None},
    {"rule": "lateral-inhibition", "n_words": None},
    {"rule": "lateral-inhibition", "rule_options": {"reward": 0.3, "penalty": 0.5}},
    {"rule": "observational"},
    {"rule": "observational", "speaker": "matching", "hearer": "matching"},
    {"rule": "observational", "speaker": "obverter"},
    {"rule": "observational", "speaker": "exclusive"},
    {"rule": "roth-erev", "rule_options": {"forgetting": 0.1}},
    {"rule": "best-response", "rule_options": {"memory": 3}},
    {"rule": "threshold", "rule_options": {"memory": 6}},
    {"rule": "recency"},
    {"rule": "supervised", "resolution": 4},
]
SIZES = [
    {"n_objects": 1, "n_words": 3, "context_size": 1},
    {"n_objects": 3, "n_words": 5, "context_size": 2},
    {"n_objects": 3, "n_words": 2, "context_size": 3},
    {"n_objects": 4, "n_words": 36, "context_size": 1},  # not all words will be said
    {"n_objects": 16, "n_words": 4, "context_size": 2, "zipf": 2},  # nor all objects seen
    {"features": [2, 2], "symbols": 2, "length": 3},
]
MEETINGS = [
    {"n_agents": 2},
    {"n_agents": 5, "group_size": 3},
    {"n_agents": 6, "exchange": "simultaneous", "scheduler": "rounds"},
    {"graph": nx.cycle_graph(["Ana", "Ben Lee", "=Cai"]), "exchange": "simultaneous"},
    {"n_agents": 7, "topology": "ring", "swapping": 0.3, "groups": 2},
    {"n_agents": 10, "topology": "ring", "edge_changes": CHANGES[:1]},
    {"graph": UNTIDY},
    {"meetings": [[0, 1, 2], [2, 3], [3, 4, 5, 1]]},
    {"contacts": CONTACTS},
    {"n_agents": 7, "topology": "ring", "relinking": 0.5},
]
NOISE = [{}, {"noise": 0.3}]
UNLOGGED = [{"turnover": 0.2, "lessons": 2}, {"committed": 0.5}, {"lexicons": "random"}]
EPISODES = 24


def settings_of(seed):
    """Every rule in turn. A fifth have something that no log shows."""
    rng = random.Random(seed)
    settings = rng.choice(SIZES) | RULES[seed % len(RULES)] | rng.choice(MEETINGS)
    settings |= rng.choice(NOISE) | (UNLOGGED[seed // 5 % 3] if seed % 5 == 4 else {})
    settings |= {"until": "max-episodes", "max_episodes": EPISODES, "log_episodes": True}
    return {name: value for name, value in settings.items() if value is not None}


def play_and_note_chances(model, monkeypatch):
    """The probability of each choice as it is drawn. A subclass of agents would mark the log."""
    drawn = []

    def speak(population, game, speaker, topic):
        chances = population[speaker].speak_chances(topic)
        word = population[speaker].speak(topic)
        drawn.append(chances[word] if chances.any() else 1)  # or it had to invent
        return word

    def interpret(population, game, hearer, word, context, choose=Population.interpret):
        agent = population[hearer]
        if model.plan.settings.hearer == "strongest":  # its chances depend on what is in view
            counts = agent.counts[context, word] if word < game.n_words else 0 * context
            weights = (counts == counts.max()) & (counts > 0)
        else:
            weights = agent.interpret_chances(word)[context]
        guess = choose(population, game, hearer, word, context)
        if weights.any():
            drawn.append(weights[list(context).index(guess)] / weights.sum())
        else:
            drawn.append(1 if guess == -1 else 1 / len(context))
        return guess

    with monkeypatch.context() as patch:
        patch.setattr(Population, "speak", speak)
        patch.setattr(Population, "interpret", interpret)
        for _ in range(EPISODES):
            speaker, hearer = model.next_pair()
            speaker.talk_to(hearer)
    return drawn


def true_rule(settings):
    names = ["speaker", "resolution"] + ["hearer"] * ("exchange" not in settings)
    fixed = {name: settings[name] for name in names if name in settings}
    options = LexiconModel(**settings).plan.kinds[0].options
    return {"rule": settings["rule"], "fixed": {**fixed, **options, "lapse": 0}}


def through(log, suffix, folder):
    if suffix is None:
        return log
    write_log(log, folder / f"log.{suffix}")
    return folder / f"log.{suffix}"


def is_unrepeatable(settings):
    is_unlimited = not settings.keys() & {"n_words", "symbols"}
    return "relinking" in settings or ("noise" in settings and is_unlimited)


@pytest.mark.parametrize("seed", range(3 * len(RULES)))
@as_python()
def test_the_true_rule_has_the_likelihood_of_the_draws(seed, tmp_path, monkeypatch):
    settings = settings_of(seed)
    model = LexiconModel(**settings, rng=seed)
    drawn = play_and_note_chances(model, monkeypatch)
    log = model.episode_log
    source = through(log, [None, "csv", "parquet"][seed % 3], tmp_path)
    if hidden := settings.keys() & {"turnover", "committed", "lexicons"}:
        with pytest.raises(LexiconError, match=f"effect of `{min(hidden)}`.*log a run without"):
            read_games(source)
        return
    found = fit_rule(games=read_games(source), **true_rule(settings), runs=1)
    if is_unrepeatable(settings):
        assert "cannot replay them" in found.absent["match_rmse"]
    else:
        curves = found.curves()
        assert curves["rows"].sum() == len(log)
        assert np.average(curves["people"], weights=curves["rows"]) == pytest.approx(
            model.success_rate
        )
    if settings["rule"] == "supervised":  # its starting counts and its learning are random
        assert "draws random numbers" in found.absent["log_loss"]
        return
    of_the_draws = -sum(map(math.log, drawn))
    assert found.log_loss * found.sizes()["choices"] == pytest.approx(of_the_draws, abs=1e-9)


def gaps_in_success(settings, samples, seed):
    """For each run, its success less that of the true rule when it replays the run's meetings."""
    log = run_samples(samples, **settings, seed=seed, jobs=1, progress=False).episode_log
    simulated = RuleReplay(**true_rule(settings), games=read_games(log)).simulate({}, seed, 2)[0]
    return (log["success"] - simulated).groupby(log["group"]).mean()


@pytest.mark.parametrize(
    "settings",
    [
        {"rule": "naming-game", "n_agents": 3, "n_objects": 3},
        {"rule": "observational", "n_agents": 4, "n_objects": 5, "n_words": 9},
        {"rule": "observational", "n_objects": 1, "n_words": 2, "noise": 0.2}
        | {"exchange": "simultaneous"},
    ],
)
@as_python()
def test_left_to_run_it_has_the_success_of_the_log(settings):
    ending = {"until": "max-episodes", "max_episodes": EPISODES, "log_episodes": True}
    assert_near(gaps_in_success(settings | ending, 20, seed=1), 0)
