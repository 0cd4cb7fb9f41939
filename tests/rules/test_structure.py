"""Objects with features, words of symbols, and the rules `bayesian` and `components`."""

import copy
import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import structure_by_hand as by_hand
from helpers import SLOW_AND_COMPILED, as_python, assert_near, invoke, state_of
from hypothesis import given
from hypothesis import strategies as st

from lexicon_abm import (
    LexiconError,
    LexiconModel,
    Rule,
    State,
    check_rule,
    run_samples,
    score_language,
)
from lexicon_abm.rulekit import speak_by
from lexicon_abm.rules import BAYESIAN

SMALL = {"features": [2, 2], "symbols": 2, "length": 2}
HOLISTIC, COMPOSITIONAL = ["aa", "ab", "bb", "ba"], ["aa", "ab", "ba", "bb"]
CHAIN = {"lexicons": "random", "turnover": 1, "replaced": "oldest", "learning_age": 0}
SHARES = ["degenerate_share", "holistic_share", "compositional_share"]


@pytest.fixture(autouse=True)
def only_slow_tests_compile(request):
    with as_python(not request.node.get_closest_marker("slow")):
        yield


def test_names_count_with_the_last_place_fastest_and_reach_the_log():
    model = LexiconModel(features=[2, 3], symbols=3, length=2, log_episodes=True, rng=1)
    assert model.object_labels == ["02", "03", "04", "12", "13", "14"]
    assert model.word_labels == ["aa", "ab", "ac", "ba", "bb", "bc", "ca", "cb", "cc"]
    assert (model.n_objects, model.n_words) == (6, 9)
    model.play(20)
    assert set(model.episode_log["topic"]) <= set(model.object_labels)
    assert set(model.episode_log["word"]) <= set(model.word_labels)
    assert LexiconModel(features=[10, 2]).object_labels[:3] == ["0_10", "0_11", "1_10"]


def test_a_table_of_lexicons_uses_those_names_in_any_order():
    table = pd.DataFrame({"bb": [1, 0], "ab": [0, 1]}, ["13", "02"])
    model = LexiconModel(rule="observational", lexicons=table, **SMALL, rng=1)
    assert model.population[0].lexicon.tolist() == [1, -1, -1, 3]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"features": [2, 3], "n_objects": 5}, r"`features` \[2, 3\] make 6 objects"),
        ({"rule": "bayesian", "n_words": 5}, "make 4 words"),
        ({"features": [2, 3], "object_weights": [1, 2]}, "2 weights for 6 objects"),
        ({"features": [2, 1]}, "`features` must be a whole number"),
        ({"features": []}, "`features` is empty"),
        ({"features": [1000] * 50}, "more than the 1,000,000 objects"),
        ({"symbols": 3}, "give both"),
        ({"symbols": 26, "length": 100}, "more than the 1,000,000 words"),
        ({"features": [99, 99], "symbols": 9, "length": 6, "n_agents": 999}, "memory.*`length`"),
        ({"rule": "bayesian", "features": [3, 3, 3]}, r"make 4\^27"),
        ({"rule": "bayesian", "length": 3}, "set `length` to 2"),
        ({"rule": "components", "features": [2] * 9, "length": 8}, "every split"),
        ({"kinds": {"a": "bayesian", "b": "components"}}, "must share `features`"),
        ({"rule": replace(BAYESIAN, defaults={})}, "needs `features`"),
        (SMALL | {"lexicons": pd.DataFrame({"aa": [1]}, [2])}, "names 2, but"),
    ],
)
def test_what_is_refused(settings, cause):
    with pytest.raises(LexiconError, match=cause):
        LexiconModel(**settings)


def spelling_out(game, speaker, topic):
    chances = np.ones(game.n_words)
    for word in range(game.n_words):
        for place in range(game.structure.n_places):
            chances[word] *= (
                game.structure.symbols[word, place] == game.structure.features[topic, place]
            )
    return chances


@pytest.mark.parametrize("how", ["in Python", pytest.param("compiled", marks=SLOW_AND_COMPILED)])
def test_a_users_rule_reads_features_and_symbols(how):
    rule = Rule(
        name="spelling",
        speak=speak_by(spelling_out),
        derive=lambda features, symbols: {"n_places": features.shape[1]},
        state={"unused": State("n_places")},
    )
    model = LexiconModel(rule=rule, features=[2, 3], symbols=3, length=2, rng=1)
    assert model.population[0].language["word"].tolist() == ["aa", "ab", "ac", "ba", "bb", "bc"]
    assert model.population[0].rule_state.unused.shape == (2,)
    for one in (model, copy.deepcopy(model)):
        with pytest.raises(ValueError, match="read-only"):
            one.simulation.game.structure.features[0] = 1


@pytest.mark.parametrize("rule", ["unsupervised", "naming-game", "roth-erev", "bayesian"])
def test_compositionality_is_the_mean_over_agents_that_have_one(rule):
    lexicons = {0: HOLISTIC, 1: COMPOSITIONAL, 2: COMPOSITIONAL, 3: ["ab"] * 4}
    model = LexiconModel(rule=rule, n_agents=4, groups=4, lexicons=lexicons, **SMALL, rng=1)
    assert model.compositionality == pytest.approx((-0.5 + 1 + 1) / 3)
    each = [model.snapshot().group(group).compositionality for group in range(4)]
    assert each == pytest.approx([-0.5, 1, 1, math.nan], nan_ok=True)


def test_ties_are_drawn_so_that_gaps_do_not_flatter():
    table = pd.DataFrame(np.eye(3), ["02", "03", "12"], ["aa", "ab", "ba"])
    model = LexiconModel(rule="observational", n_agents=400, lexicons=table, **SMALL, rng=1)
    stream = model.simulation.game.stream.copy()
    each = [by_hand.compositionality(by_hand.OBJECTS, [*table, last]) for last in by_hand.WORDS]
    assert abs(model.compositionality - np.mean(each)) < 4 * np.std(each) / math.sqrt(400)
    assert model.simulation.game.stream == stream


def test_measures_that_do_not_apply_are_absent():
    model = LexiconModel(features=[2, 2], rng=1)
    assert np.isnan([getattr(model, name) for name in ("compositionality", *SHARES)]).all()
    assert math.isnan(LexiconModel(rule="naming-game", **SMALL).compositionality)  # no words yet
    mixed = LexiconModel(
        kinds={"a": "observational", "b": "bayesian"}, resolution=5, context_size=2
    )
    assert math.isnan(mixed.holistic_share)
    assert mixed.snapshot().group("b").degenerate_share > 0.99  # the prior


def test_transmission_error_is_between_a_child_and_its_unchanged_parent():
    settings = {"rule": "components", "features": [2, 3], "symbols": 2, "length": 3, "lessons": 3}
    chain, errors, child = LexiconModel(**settings, **CHAIN, rng=1), [], None
    chain.play(1)  # which the founders play
    assert math.isnan(chain.transmission_error)
    for _ in range(6):
        chain.play(1)
        last, (child, parent) = child, sorted(chain.population, key=lambda agent: agent.age)
        assert last in (parent, None)
        both = child.language["word"], parent.language["word"]
        errors.append(np.mean(list(map(by_hand.edit_distance, *both))) / 3)
        assert chain.transmission_error == pytest.approx(errors[-1])
        scores = [score_language(one.language, shuffles=2)[0] for one in (child, parent)]
        assert chain.compositionality == pytest.approx(np.nanmean(scores))
    assert max(errors) > 0
    for other in ({"learning_age": None}, {"n_agents": 3}, {"replaced": "all"}):
        model = LexiconModel(**settings, **CHAIN | other, rng=1)
        model.play(4)
        assert math.isnan(model.transmission_error)


def test_random_lexicons_are_even_and_one_for_each_group():
    model = LexiconModel(n_agents=4, groups=2, n_objects=400, n_words=4, lexicons="random", rng=1)
    first, twin, other, _ = (agent.lexicon for agent in model.population)
    assert (first == twin).all()
    for chance_event in (first == other, first == 0, first == 3):
        assert_near(chance_event, 1 / 4)


def test_the_prior():
    sizes, bits = (
        {name: summary(by_hand.BITS[name == by_hand.CLASSES]) for name in set(by_hand.CLASSES)}
        for summary in (len, lambda bits: sorted(set(bits.round(2))))
    )
    assert sizes == {"degenerate": 4, "compositional": 8, "holistic": 16, "other": 228}
    assert bits.pop("other")[0] == 52.73
    assert bits == {"degenerate": [38.55, 40.55], "compositional": [59.2], "holistic": [67.29]}
    prior = LexiconModel(rule="bayesian").plan.structure["prior"]
    np.testing.assert_allclose(prior, by_hand.posterior(0, 0.05))


def test_the_classes_of_a_larger_space():
    # Either feature may come first, and each takes two of three letters in order: 2 x 6 x 6.
    classes = LexiconModel(rule="bayesian", symbols=3).plan.structure["classes"]
    assert np.bincount(classes)[1:4].tolist() == [9, 9 * 8 * 7 * 6 - 72, 72]


@given(
    counts=st.lists(st.sampled_from([0, 0, 1, 2, 3, 5000, 5001]), min_size=16, max_size=16),
    pragmatic=st.integers(0, 1),
    slips=st.sampled_from([0.05, 0.3]),
)
def test_a_bayesian_agents_chances(counts, pragmatic, slips):
    counts, options = np.reshape(counts, (4, 4)), {"pragmatic": pragmatic, "slips": slips}
    model = LexiconModel(rule="bayesian", rule_options=options, lexicons=counts)
    agent, posterior = model.population[0], by_hand.posterior(counts, slips)
    says, hears = (list(map(f, range(4))) for f in (agent.speak_chances, agent.interpret_chances))
    np.testing.assert_allclose(says, by_hand.bayesian_speech(counts, **options), atol=1e-9)
    np.testing.assert_allclose(hears, by_hand.bayesian_hearing(counts, slips).T, atol=1e-9)
    for name in SHARES:
        expected = posterior[name.removesuffix("_share") == by_hand.CLASSES].sum()
        assert getattr(model, name) == pytest.approx(expected, abs=1e-9)


def test_a_given_lexicon_has_been_heard_five_times():
    counts = LexiconModel(rule="bayesian", lexicons=HOLISTIC).population[0].counts
    np.testing.assert_equal(counts, 5 * np.eye(4)[[0, 1, 3, 2]])


def test_component_scores_by_hand():
    # Hearing ab for 02 gives 1 to pairs of their parts, and -1 to pairs with just one such part.
    # 02 with ab scores 1 + 1 by halves. With aa, its a* gives 1 and its *a gives -1.
    # 03 with aa has 0* with a* at 1, and *3 with *a at 0. 13 shares no part: bb takes 0 as a whole.
    scores = by_hand.component_scores(by_hand.OBJECTS, by_hand.WORDS, [("02", "ab")])
    assert scores.tolist() == [[0, 2, -2, 0], [1, 0, 0, 1], [1, 0, 0, 1], [0, -2, 0, 0]]


@pytest.mark.parametrize(
    ("features", "length", "lexicon"),
    [
        ([2, 2, 2], 3, None),
        ([2, 3], 4, None),
        ([2, 2, 2], 2, None),
        ([2, 3], 2, ["aa", "aa", "bb", "aa", "ab", "ba"]),
    ],
)
def test_a_components_agents_chances(features, length, lexicon):
    sizes = {"features": features, "symbols": 2, "length": length, "lexicons": lexicon}
    model = LexiconModel(
        rule="components", **sizes, noise=0.3, until="max-episodes", log_episodes=True, rng=1
    )
    model.play(14)
    heard = model.episode_log.query("hearer == 0")[["topic", "heard"]].to_numpy()
    given = list(zip(model.object_labels, lexicon, strict=True)) if lexicon else []
    scores = by_hand.component_scores(model.object_labels, model.word_labels, heard, given)
    agent = model.population[0]
    for chances, rows in ((agent.speak_chances, scores), (agent.interpret_chances, scores.T)):
        for place, row in enumerate(rows):
            np.testing.assert_allclose(chances(place), (row == row.max()) / sum(row == row.max()))
    for word, column in enumerate(scores.T):
        assert column[agent.interpret(word, [1, 2, 4])] == column[[1, 2, 4]].max()


@given(st.lists(st.integers(0, 3), min_size=6, max_size=6))
def test_a_components_agent_says_the_lexicon_that_it_is_given(words):
    model = LexiconModel(rule="components", **SMALL | {"features": [2, 3]}, lexicons=words)
    assert model.population[0].lexicon.tolist() == words


@pytest.mark.parametrize("rule", ["bayesian", "components"])
def test_a_pickle_goes_on_as_the_original_does(rule):
    model = LexiconModel(rule=rule, **SMALL, until="max-episodes", rng=1)
    twin = pickle.loads(pickle.dumps(model))
    for one in (model, twin):
        one.play(20)
    assert state_of(twin) == state_of(model)


def test_a_fork_keeps_the_structure_that_its_rule_brought():
    model = LexiconModel(rule="bayesian", lexicons=COMPOSITIONAL, until="max-episodes")
    twin = model.fork(rule="observational")
    assert twin.compositionality == pytest.approx(1)


def test_the_flags():
    flags = "--features 2 --features 3 --symbols 2 --length 3 --max-episodes 0 --samples 2 --json"
    printed = invoke("run", *flags.split(), "--measure", "compositionality").stdout
    settings = json.loads(printed)["settings"]
    assert (settings["n_objects"], settings["n_words"]) == (6, 8)


@pytest.mark.full
@pytest.mark.parametrize("rule", ["bayesian", "components"])
def test_the_public_contract(rule):
    check_rule(
        rule, **{"features": [2, 3], "symbols": 3, "length": 2} if rule != "bayesian" else {}
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("regime", "expected"),
    [  # means and standard errors of an independent program, which gave three decimals
        (
            {
                "turnover": 2,
                "learning_age": 0,
                "max_episodes": 100,
                "rule_options": {"pragmatic": 0},
            },
            [(0.869, 0.006), (0, 0.0001), (0.007, 0.001)],
        ),
        ({"replaced": None, "lessons": 0}, [(0, 0.0001), (1, 0.0001), (0, 0.0001)]),
        ({"turnover": 0.1}, [(0.034, 0.003), (0.148, 0.009), (0.675, 0.012)]),
    ],
    ids=["learning", "use", "both"],
)
def test_the_three_regimes(regime, expected):
    settings = {"lexicons": HOLISTIC, "replaced": "all", "lessons": 20, "max_episodes": 2000}
    runs = run_samples(300, seed=1, measures=SHARES, rule="bayesian", **settings | regime).runs
    for name, reference in zip(SHARES, expected, strict=True):
        assert_near(runs[name], *reference)


@pytest.mark.slow
@pytest.mark.parametrize("lessons", [14, 27])
def test_a_bottleneck_makes_a_random_language_compositional(lessons):
    settings = {"rule": "components", "lessons": lessons, "max_episodes": 100, **CHAIN}
    chains = run_samples(40, seed=1, times=[0], measures=["compositionality"], **settings)
    assert_near(chains.trajectories["compositionality"], 0)
    assert chains.runs["compositionality"].mean() >= 0.95


@pytest.mark.parametrize("way", ["python", pytest.param("compiled", marks=SLOW_AND_COMPILED)])
def test_invented_strings_are_drawn_evenly_and_so_fake_no_structure(way):
    settings = {"rule": "naming-game", "features": [3, 3], "symbols": 4, "length": 3}
    with as_python(way == "python"):
        models = [LexiconModel(**settings, rng=seed) for seed in range(60)]
        for model in models:
            model.play(1)
    assert_near([model.snapshot().counts.sum((0, 1)).argmax() for model in models], 63 / 2)


def test_a_series_of_words_is_read_by_its_objects():
    words = pd.Series(HOLISTIC, ["02", "03", "12", "13"])
    with as_python():
        model = LexiconModel(**SMALL, rule="observational", lexicons=words[::-1])
    assert model.population[0].language["word"].tolist() == HOLISTIC


def test_a_run_that_would_take_hours_to_no_purpose_is_refused():
    with pytest.raises(LexiconError, match="has no end: give `max_episodes`"):
        run_samples(1, rule="bayesian")
