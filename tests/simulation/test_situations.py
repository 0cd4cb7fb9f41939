"""Agents who heed their context, partner, groups and neighbours: in play, measures and fits."""

import itertools
import math
import pickle
from collections import Counter
from dataclasses import replace

import brute_force
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from combinations import UNTIDY
from helpers import EVERY_RULE, FULL, InPython, as_python, assert_near
from situated import SITUATED, Situated, say_by_hand, values_by_hand

from lexicon_abm import (
    LexiconAgent,
    LexiconError,
    LexiconModel,
    Rule,
    State,
    UnknownBehaviourWarning,
    check_rule,
    fit_rule,
    read_games,
    rulekit,
    rules,
    run_samples,
)

SMALL = {"n_objects": 4, "n_words": 3, "groups": 2, "max_episodes": 80}
RICH = {"space": "line", "width": 1.5, "utility": "similarity", "word_costs": [0, 0.02, 0.05]}
CASES = [
    {"n_agents": 4, "noise": 0.2, "zipf": 1, "context_size": 3} | RICH,
    {"graph": UNTIDY, "scheduler": "random-hearer", "contexts": [[0, 2], [3], [1, 2, 3]]},
    {"n_agents": 2},
    {"graph": UNTIDY, "scheduler": "random-edge", "object_weights": [1, 0, 2, 5]} | RICH,
    {"n_agents": 7, "topology": "ring", "degree": 2, "relinking": 0.5, "swapping": 0.3},
    {"n_agents": 5, "turnover": 0.2, "lessons": 3, "selection": "payoff"} | RICH,
    {"n_agents": 5, "turnover": 0.3, "lessons": 4, "replaced": "all", "lesson_topics": "each"}
    | {"contexts": [[0, 2], [1, 2, 3]]},
    {"n_agents": 5, "group_size": 3, "committed": 0.2},
    {"n_agents": 5, "exchange": "simultaneous", "lexicons": "settled"},
]


def weights_of(agent):
    return agent.weights if isinstance(agent, Situated) else agent.rule_state.weights


def pair_tables(model, context):
    """Speaker x hearer x object in view x word: S and R, from the weights alone."""
    alike, costs, agents = (
        brute_force.similarities(model),
        brute_force.costs(model),
        model.population,
    )
    says = np.zeros((len(agents), len(agents), len(context), model.n_words))
    hears = says.copy()
    for one, other in itertools.permutations(agents, 2):
        values = values_by_hand(weights_of(one), one, other)
        own = np.array([say_by_hand(values, topic, context, alike, costs) for topic in context])
        says[one.index, other.index] = own / own.sum(1, keepdims=True)
        own = values[context] ** len(context)
        hears[other.index, one.index] = own / own.sum(0)
    return says, hears


def by_brute_force(model):
    says, hears = pair_tables(model, list(range(model.n_objects)))
    arrives, need = brute_force.arriving(model, says), brute_force.need(model)
    by_object, apart = (arrives * hears).sum(3), ~np.eye(len(says), dtype=bool)
    pairs, rates = by_object.mean(2), brute_force.meeting_rates(model)
    rewards = np.einsum("o,show,shgw,og->sh", need, arrives, hears, brute_force.utilities(model))
    rewards -= np.einsum("o,show,w->sh", need, says, brute_force.costs(model))
    groups, speech = np.array([a.group for a in model.population]), says.sum(1) / (len(says) - 1)
    drawn, right = brute_force.drawn_pairs(model), 0
    for context, shares in brute_force.situations(model):
        said, heard = pair_tables(model, context)
        right += np.einsum("o,show,show->sh", shares, brute_force.arriving(model, said), heard)
    is_known = drawn is not None and model.group_size == 2
    return {
        "accuracy": pairs[apart].mean(),
        "neighbor_accuracy": np.average(pairs, weights=rates),
        "weighted_accuracy": (by_object @ need)[apart].mean(),
        "between_group_accuracy": pairs[groups[:, None] != groups].mean(),
        "intelligibility": np.where(apart, pairs, math.nan),
        "payoffs": brute_force.payoffs_of(rewards, rates),
        "word_shares": speech.mean(0),
        "agreement": np.einsum("sow,how->sh", speech, speech)[apart].mean() / model.n_objects,
        "context_accuracy": np.average(right, weights=drawn) if is_known else math.nan,
        **brute_force.efficiency(model, speech.mean(0)),
    }


def check_measures(model):
    for name, expected in by_brute_force(model).items():
        np.testing.assert_allclose(getattr(model, name), expected, atol=1e-9, err_msg=name)


def check_rule_and_class(settings, engine):
    settings = SMALL | settings | {"rng": 3}
    by_rule = LexiconModel(rule=SITUATED, engine=engine, **settings)
    by_class = LexiconModel(
        rule="observational",
        agent_class=Situated,
        **{"context_size": by_rule.context_size} | settings,
    )
    unwatched = LexiconModel(rule=SITUATED, engine=engine, **settings)
    unwatched.play(80)
    for model in (by_rule, by_class):
        for _ in range(2):
            model.play(40)
            check_measures(model)
        np.testing.assert_allclose(
            [weights_of(agent) for agent in model.population],
            unwatched.snapshot().rule_state.weights,
        )
        naming = np.mean([agent.verbalization for agent in model.population], axis=0)
        np.testing.assert_allclose(naming, model.word_shares)


@pytest.mark.parametrize("settings", CASES)
def test_a_rule_and_a_class_play_alike_and_are_measured_as_by_brute_force(settings):
    with as_python():
        check_rule_and_class(settings, "python")


@pytest.mark.slow
@pytest.mark.compiled
@pytest.mark.parametrize("case", [0, 1, *(pytest.param(n, marks=FULL) for n in range(4, 9))])
def test_and_so_they_are_when_compiled(case):
    check_rule_and_class(CASES[case], "compiled")


@pytest.mark.usefixtures("in_python")
def test_the_situation_follows_agents_who_come_go_regroup_and_are_copied(tmp_path):
    model = LexiconModel(rule=SITUATED, topology="ring", n_agents=6, rng=1, **SMALL)
    model.play(20)
    model.population[1].remove()
    model.add_agent("new", neighbors=[0, 3], group=0)
    model.population[0].group = 1
    model.change_edges(add=[(2, 5)])
    model.save(tmp_path / "model")
    loaded = LexiconModel.load(tmp_path / "model", rule=SITUATED)
    for one in (model.fork(), pickle.loads(pickle.dumps(model)), loaded, model):
        one.population[2].group = 1
        one.play(20)
        check_measures(one)
        assert one.accuracy == pytest.approx(loaded.accuracy) or one is not model


@pytest.mark.usefixtures("in_python")
def test_a_script_asks_an_agent_in_a_situation():
    model = LexiconModel(rule=SITUATED, n_agents=4, rng=1, **SMALL)
    model.play(30)
    agent, _, _, other = model.population
    with agent.in_situation(context=[3, 1], partner=other):
        says = pair_tables(model, [1, 3])[0][0, 3]
        np.testing.assert_allclose([agent.speak_chances(1), agent.speak_chances(3)], says)
        check_measures(model)  # which are the same inside
    with pytest.raises(LexiconError, match="in_situation"):
        agent.speak(0)
    for wrong in ({"context": [1, 1]}, {"context": [4]}, {"context": []}, {"partner": agent}):
        with pytest.raises(LexiconError), agent.in_situation(**wrong):
            pass


@pytest.mark.parametrize("name", ["context", "partner", "groups", "neighbors"])
@pytest.mark.usefixtures("in_python")
def test_what_is_read_must_be_declared(name):
    rule = replace(SITUATED, heeds={*SITUATED.heeds} - {name})
    with pytest.raises(LexiconError, match=f'list "{name}" in `heeds`'):
        LexiconModel(rule=rule, **SMALL)


@pytest.mark.usefixtures("in_python")
def test_what_cannot_be_played_or_measured_is_refused():
    class Undeclared(Situated):
        heeds = ("partner",)

    with pytest.raises(LexiconError, match=r'heeds = ."context"'):
        LexiconModel(agent_class=Undeclared, **SMALL)
    with pytest.raises(LexiconError, match="partner"):
        replace(SITUATED, heeds=["partnr"])
    with pytest.raises(LexiconError, match="set `groups`"):
        LexiconModel(rule=SITUATED)
    with pytest.raises(LexiconError, match="from the start"):
        LexiconModel(rule=SITUATED, **SMALL).population[0].group = 5
    with pytest.raises(LexiconError, match="up to 2,000"):
        LexiconModel(rule=SITUATED, n_agents=2001, **SMALL)
    remembering = replace(SITUATED, state={**SITUATED.state, "met": State("n_agents")})
    with pytest.raises(LexiconError, match="take a newborn for"):
        LexiconModel(rule=remembering, turnover=0.1, **SMALL)
    with pytest.raises(LexiconError, match="up to 1,000,000"):
        _ = LexiconModel(n_objects=40, n_words=2, context_size=20, resolution=2).context_accuracy
    check_rule(remembering)


def _word_of_the_partner(game, speaker, topic):
    weights = np.zeros(game.n_words)
    weights[game.options.by_partner * (rulekit.partner_of(game, speaker) == 2)] = 1
    return weights


@pytest.mark.parametrize(("by_partner", "ending"), [(0, "consensus"), (1, "max-episodes")])
@pytest.mark.usefixtures("in_python")
def test_consensus_needs_one_word_for_all_partners(by_partner, ending):
    speak, options = rulekit.speak_by(_word_of_the_partner), {"by_partner": rulekit.parameter(0)}
    rule = Rule(name="own", speak=speak, heeds="partner", options=options)
    given = {"rule_options": {"by_partner": by_partner}, "until": "consensus"}
    model = LexiconModel(rule=rule, n_agents=3, **given, **SMALL)
    model.run_model()
    assert model.stop_reason == ending


def _best_of_all(game, hearer, word):
    weights = np.zeros(game.n_objects)
    weights[0] = 1
    return weights


@rulekit.with_chances(_best_of_all)
def _lowest_in_view(game, hearer, word, context):
    return context.min()


@pytest.mark.usefixtures("in_python")
def test_a_draw_that_has_declared_nothing_of_contexts_is_not_guessed_at():
    class Lowest(LexiconAgent):
        def interpret(self, word, context):
            return min(context)

        def interpret_chances(self, word):
            return np.eye(self.model.n_objects)[0]

    rule = Rule(name="lowest", interpret=_lowest_in_view)
    for own in ({"rule": rule}, {"agent_class": Lowest}):
        model = LexiconModel(**own, **SMALL)
        assert model.accuracy == pytest.approx(1 / 4)
        with pytest.warns(UnknownBehaviourWarning, match='list "context"'):
            assert math.isnan(model.context_accuracy)
    with pytest.raises(LexiconError, match=r"\[1, 2\] in view"):
        check_rule(replace(rule, heeds=["context"]), resolution=9)


STRUCTURED = [
    {"rule": "bayesian"},
    {"rule": "components", "features": [2, 2], "symbols": 2, "length": 2},
]


@pytest.mark.slow
@pytest.mark.parametrize("settings", EVERY_RULE + STRUCTURED)
def test_success_converges_to_context_accuracy_once_learning_stops(settings):
    sizes = {} if settings in STRUCTURED else {"n_objects": 4, "n_words": 5, "resolution": 8}
    if settings["rule"] in ("naming-game", "best-response", "threshold"):
        del sizes["resolution"]
    star = nx.star_graph(3)
    star.add_edge(1, 2, weight=3)
    common = {"graph": star, "zipf": 1, "noise": 0.1, "until": "max-episodes", "context_size": 2}
    with as_python():
        model = LexiconModel(**settings, **sizes, **common, agent_class=InPython, rng=2)
        model.play(30)
        for agent in model.population:
            agent.learn_as_speaker = agent.learn_as_hearer = lambda episode: None
        model.play(300)  # those who invent have then done so
        expected, episodes = model.context_accuracy, []
        for _ in range(4000):
            episodes.append(LexiconAgent.talk_to(*model.next_pair()))
    assert_near([episode.guess == episode.topic for episode in episodes], expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, (0.7588, 0.8547, 0.9008)),
        ({"rule_options": {"rationality": 0}}, (0.4597, 0.3368, 0.4923)),
        ({"rule_options": {"rationality": 3}}, (0.8602, 0.9603, 0.9796)),
        ({"word_costs": 0.3 * np.arange(6)}, (0.6959, 0.6558, 0.8027)),
    ],
)
def test_rsa_gives_the_values_of_an_independent_program(changes, expected):
    sizes = {"n_agents": 6, "n_objects": 5, "n_words": 6, "context_size": 3, "max_episodes": 400}
    how = {"seed": 1, "jobs": 1, "progress": False, "measures": ["context_accuracy"]}
    runs = run_samples(1000, rule="rsa", **sizes, **changes, **how).runs
    for name, value in zip(("success_rate", "accuracy", "context_accuracy"), expected, strict=True):
        assert abs(runs[name].mean() - value) < 3 * math.sqrt(2) * runs[name].sem(), name


@pytest.mark.usefixtures("in_python")
def test_rsa_learns_as_worked_by_hand():
    alike, rewards = [[1, 0.5, 0], [0.25, 1, 0], [0, 0, 1]], np.full((3, 3), 0.4)
    model = LexiconModel(rule="rsa", similarity=alike, utility=rewards, n_words=1, contexts=[[0]])
    model.play(2)
    gain = 0.4 + 0.6 * 0.5
    expected = [[gain * 0.7 + gain], [2 * gain * 0.2 * 0.5], [0]]
    np.testing.assert_allclose(model.snapshot().rule_state.weights, [expected] * 2)


@pytest.mark.usefixtures("in_python")
def test_listed_contexts_are_drawn_uniformly_in_any_order_and_topics_by_weight():
    settings = {"contexts": [[0, 1], [2, 1, 3]], "object_weights": [3, 1, 0, 1]}
    model = LexiconModel(
        **settings, log_episodes=True, until="max-episodes", max_episodes=3000, rng=1
    )
    model.run_model()
    log = model.episode_log
    assert len(Counter(log["context"])) == 2 + 6
    np.testing.assert_allclose(model.need, [3 / 8, 1 / 8 + 1 / 4, 0, 1 / 4])
    for obj, share in enumerate(model.need):
        assert_near(log["topic"] == obj, share)
    assert_near([context[0] == 1 for context in log["context"][log["topic"] == 1]], 7 / 18)


def _chances_in_play(model, episodes):
    """Of each word and guess, by hand, with the model's log."""
    chances = []
    for _ in range(episodes):
        speaker, hearer = model.next_pair()
        before = [
            values_by_hand(weights_of(a), a, b) for a, b in ((speaker, hearer), (hearer, speaker))
        ]
        episode = speaker.talk_to(hearer)
        context, costs = episode.context.tolist(), brute_force.costs(model)
        words = say_by_hand(before[0], episode.topic, context, model.similarities.to_numpy(), costs)
        objects = before[1][:, episode.heard] ** len(context)
        chances.append(
            [words[episode.word] / words.sum(), objects[episode.guess] / objects[context].sum()]
        )
    return chances


@pytest.mark.parametrize("engine", ["python", pytest.param("compiled", marks=pytest.mark.slow)])
def test_a_fit_gives_each_choice_its_chance_in_the_true_situation(engine):
    graph, names = nx.path_graph(4), ["w", "x", "y", "z"]
    alike = pd.DataFrame(np.eye(4) + np.triu(np.arange(16).reshape(4, 4), 1) / 16, names, names)
    tables = {"similarity": alike, "utility": "similarity", "word_costs": [0, 0.5, 2]}
    settings = SMALL | tables | {"graph": graph, "log_episodes": True, "engine": "python"}
    settings["groups"] = {2: 0, 0: 1, 1: 0, 3: 1}  # in no order, of the nodes or of itself
    logs, expected = [], []
    for seed in (1, 2):
        model = LexiconModel(
            rule=SITUATED, contexts=[["x", "w"], ["z", "x", "y"]], rng=seed, **settings
        )
        expected += _chances_in_play(model, 80)
        logs.append(model.episode_log.assign(group=seed))
    log, groups = pd.concat(logs), settings["groups"]
    games = read_games(log, **tables, groups=groups, graph=graph)
    fit = fit_rule(SITUATED, games, fixed={"lapse": 0, "engine": engine}, runs=2, jobs=1)
    np.testing.assert_allclose(fit.episodes[["speaker_chance", "hearer_chance"]], expected)
    with pytest.raises(LexiconError, match="with `similarity`"):
        read_games(log)
    with pytest.raises(LexiconError, match="give read_games `graph`"):
        fit_rule(SITUATED, read_games(log, **tables, groups=groups))
    with pytest.raises(LexiconError, match="'w', which `similarity` lacks"):
        read_games(
            log, **tables | {"similarity": alike.rename(index={"w": "v"}, columns={"w": "v"})}
        )


@pytest.mark.parametrize("change", ["group", "edges", "fork"])
@pytest.mark.usefixtures("in_python")
def test_a_log_is_not_fitted_past_a_change_to_what_the_rule_heeds(change):
    model = LexiconModel(rule=SITUATED, n_agents=6, topology="ring", log_episodes=True, **SMALL)
    model.play(10)
    if change == "group":
        model.population[0].group = 1
    elif change == "edges":
        model.change_edges(add=[(0, 3)])
    else:
        model = model.fork(space="line")
    model.play(10)
    assert (model.episode_log["unlogged"] != "").tolist() == [False] * 10 + [True] * 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("generalization", "loss", "rmse"), [(0.2, 1.0630, 0.091), (0, 1.1230, 0.147)]
)
@pytest.mark.usefixtures("real_data")
def test_rsa_scores_on_hawkins_as_in_an_independent_program(generalization, loss, rmse):
    from lexicon_abm import load_games

    fixed = {**rules.RSA.options, "generalization": generalization, "lapse": 0}
    fit = fit_rule("rsa", load_games("hawkins"), fixed=fixed, runs=100, jobs=1)
    assert fit.log_loss == pytest.approx(loss, abs=0.0001)
    assert fit.match_rmse == pytest.approx(rmse, abs=0.003)
