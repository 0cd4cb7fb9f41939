"""A user's code has one meaning: the settings choose its engine, and nothing else does."""

import functools
import json
import os
import subprocess
import sys
import warnings
from dataclasses import replace

import idioms
import numpy as np
import pandas as pd
import pytest
from helpers import as_python, state_of
from hypothesis import given, settings
from hypothesis import strategies as st
from idioms import N_IDIOMS, played, result_of, rows, settings_of

from lexicon_abm import (
    LexiconAgent,
    LexiconError,
    LexiconModel,
    Rule,
    State,
    Study,
    check_rule,
    fit_rule,
    load_results,
    parameter,
    read_games,
    run_samples,
    sweep,
)
from lexicon_abm._jit.compiling import STOCK_NUMBA, compiling_at_once
from lexicon_abm.rulekit import speak_by
from lexicon_abm.rules import SUPERVISED

pytestmark = pytest.mark.xdist_group("idioms")
EVERY_IDIOM = 2**N_IDIOMS - 1


@pytest.fixture(autouse=True)
def as_for_users():
    with compiling_at_once(False):
        yield


def in_python(chosen):
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of the overflow
        return result_of(played(chosen, 1, engine="python"))


@pytest.mark.slow
@pytest.mark.parametrize("idiom", range(N_IDIOMS))
def test_each_idiom_does_tell_the_engines_apart(idiom):
    assert in_python(0) == result_of(played(0, 1))
    assert in_python(1 << idiom) != result_of(played(1 << idiom, 1))


class PassingOn(LexiconAgent):
    """It makes the measures, too, ask each agent from Python."""

    def speak_chances(self, topic):
        return super().speak_chances(topic)

    def interpret_chances(self, word):
        return super().interpret_chances(word)


@pytest.mark.slow
@settings(max_examples=15)
@given(
    chosen=st.integers(1, EVERY_IDIOM),
    seed=st.integers(0, 2**40),
    steps=st.lists(st.integers(1, 25), min_size=1, max_size=6),
)
def test_one_result_however_the_run_is_played(chosen, seed, steps):
    expected = result_of(played(chosen, seed, sum(steps)))
    in_steps, by_talk, by_turns = (
        LexiconModel(**settings_of(chosen, sum(steps)), rng=seed) for _ in range(3)
    )
    for place, step in enumerate(steps):
        in_steps.play(step)
        for model in (by_talk, by_turns)[: 1 + place % 2]:
            for _ in range(step):
                LexiconAgent.talk_to(*model.next_pair())
        by_turns.play(0 if place % 2 else step)
    by_agents = played(chosen, seed, sum(steps), agent_class=PassingOn)
    for model in (in_steps, by_talk, by_turns):
        assert result_of(model) == expected
    assert result_of(by_agents) == [*expected[:2], pytest.approx(expected[2], abs=1e-12)]
    assert rows(chosen, jobs=2) == rows(chosen, jobs=1)


@pytest.mark.slow
def test_one_result_on_a_cold_cache_and_a_warm_one(tmp_path):
    choices = [1, 6, 24, EVERY_IDIOM]
    line = [sys.executable, idioms.__file__, *map(str, choices)]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), STOCK_NUMBA: "0"}
    cold, warm = (
        subprocess.run(line, env=environment, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert ("Compiling" in cold.stderr, "Compiling" in warm.stderr) == (True, False)
    expected = [result_of(played(chosen, 1, 20_000)) for chosen in choices]
    assert json.loads(cold.stdout) == json.loads(warm.stdout) == expected


@pytest.mark.slow
def test_one_result_in_two_processes(tmp_path):
    study = Study(model=settings_of(EVERY_IDIOM), samples=8)
    for jobs in (1, 2):
        sweep(study, tmp_path / str(jobs), jobs=jobs, progress=False)
    pd.testing.assert_frame_equal(load_results(tmp_path / "1"), load_results(tmp_path / "2"))
    assert set(load_results(tmp_path / "2")["stop_reason"]) == {"max-episodes"}


def remember(game, episode):
    game.state.x[episode.hearer] += game.options.rate


REMEMBERING = Rule(name="r", learn_as_hearer=remember, state={"x": State()}, options={"rate": 0.1})
TINY = {"rule": REMEMBERING, "n_objects": 2, "n_words": 2, "resolution": 9, "max_episodes": 10}


@pytest.mark.parametrize("by", ["setting", "environment"])
def test_python_is_a_choice_that_results_record(by, tmp_path):
    chosen = TINY | ({"engine": "python"} if by == "setting" else {})
    with as_python(by == "environment"):
        model = LexiconModel(**chosen)
        samples = run_samples(2, **chosen, seed=0, jobs=1)
        sweep(Study(model=chosen, samples=2), tmp_path / "store", jobs=1)
    model.save(tmp_path / "model.npz")
    loaded = LexiconModel.load(tmp_path / "model.npz", rule=REMEMBERING)
    assert {one.engine for one in (model, loaded, model.fork(noise=0.1, until="max-episodes"))} == {
        "python"
    }
    stored = load_results(tmp_path / "store")
    assert [*samples.runs["engine"], *stored["engine"]] == ["python"] * 4

    compiled = Study(model=TINY, samples=2)
    assert compiled.recipes()[0].columns["engine"] == LexiconModel(**TINY).engine == "compiled"
    assert compiled.recipes()[0].identity.seed(1) == stored["seed"][1]
    with pytest.raises(LexiconError, match="engine = python"):
        sweep(compiled, tmp_path / "store", jobs=1)


def test_the_engine_is_never_ignored():
    assert LexiconModel().engine is None
    with pytest.raises(LexiconError, match="`engine` has no effect"):
        LexiconModel(engine="python")
    with as_python(), pytest.raises(LexiconError, match="NUMBA_DISABLE_JIT is set"):
        LexiconModel(**TINY, engine="compiled", until="max-episodes").play(1)


def test_a_scripts_variable_may_have_the_name_of_an_option(monkeypatch):
    for rate in (0.1, 0.2):
        monkeypatch.setitem(globals(), "rate", rate)
        model = LexiconModel(**TINY, rule_options={"rate": rate}, until="max-episodes")
        model.play(10)
        assert model.population[0].rule_state.x == pytest.approx(5 * rate)


def test_each_kind_keeps_its_options_through_talk_to():
    kinds = {"slow": {}, "quick": {"rule_options": {"rate": 3}}}
    model = LexiconModel(**TINY, kinds=kinds)
    first, second = model.population
    first.talk_to(second)
    second.talk_to(first)
    assert model.snapshot().rule_state.x.tolist() == [0.1, 3]


def strength(base, bonus=0, *, scale=1, offset):
    return (base + bonus) * scale + offset


def call_by_keyword(game, episode):
    x = game.state.x[episode.hearer]
    x[0], x[1] = strength(1, 3, scale=2, offset=0), strength(1, offset=10)
    x[2] = strength(offset=100, scale=5, base=2)


def test_keyword_only_arguments_reach_their_parameters():
    rule = Rule(name="keywords", learn_as_hearer=call_by_keyword, state={"x": State(3)})
    model = LexiconModel(rule=rule, until="max-episodes")
    model.play(2)
    assert model.population[0].rule_state.x.tolist() == [8, 11, 110]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_an_annotation_may_name_what_was_not_imported():
    def learn(game: Game, episode: Episode):  # noqa: F821
        game.state.x[episode.hearer] = 4

    model = LexiconModel(rule=replace(REMEMBERING, learn_as_hearer=learn), until="max-episodes")
    model.play(2)
    assert model.population[0].rule_state.x == 4


def unstable(game, episode):
    weights = game.state.w[episode.hearer, episode.topic]
    weights[episode.heard] += 1
    for word in np.argsort(weights)[:-3]:
        weights[word] = 0


def overlapping(game, episode):
    trace = game.state.w[episode.hearer, episode.topic]
    trace[1:] += trace[:-1]


@pytest.mark.slow
@pytest.mark.parametrize("learn", [unstable, overlapping])
def test_check_rule_reports_where_the_engines_differ(learn):
    state = {"w": State(("n_objects", "n_words"), fill=1)}
    with pytest.raises(
        LexiconError, match="compiled run and the one in Python differ in the state"
    ):
        check_rule(Rule(name="differs", learn_as_hearer=learn, state=state))


@pytest.mark.slow
def test_a_fit_scores_a_rule_on_its_engine():
    log = pd.DataFrame({"speaker": [*"abab"], "hearer": [*"baba"], "word": [*"xyxx"]})
    games = read_games(log.assign(reply=[*"yyxy"]), words=2)
    rule = replace(idioms.RULE, options={"chosen": parameter(2, 0, 2)})
    compiled, python = (
        fit_rule(rule, games, fixed={"lapse": 0, **engine}, runs=1, jobs=1)
        for engine in ({}, {"engine": "python"})
    )
    assert python.parameters["engine"] == "python"
    assert compiled.log_loss != pytest.approx(python.log_loss)
    with as_python():
        assert fit_rule(rule, games, fixed={"lapse": 0}, runs=1, jobs=1).log_loss == python.log_loss


def test_a_wrapper_of_one_of_our_functions_is_the_users():
    ours = SUPERVISED.learn_as_speaker

    def never_or_always(share):
        @functools.wraps(ours)
        def sometimes(game, e):
            if share:
                ours(game, e)

        return replace(SUPERVISED, learn_as_speaker=sometimes)

    rules = SUPERVISED, never_or_always(1), never_or_always(0)
    models = [LexiconModel(rule=rule, resolution=50, rng=1) for rule in rules]
    for model in models:
        model.play(100)
    assert [model.engine for model in models] == [None, "compiled", "compiled"]
    assert state_of(models[0]) == state_of(models[1]) != state_of(models[2])


def greedy(game, speaker, topic):
    values = game.state.x[speaker]
    return values == values.max()


def test_truth_values_will_do_as_weights():
    rule = Rule(name="greedy", speak=speak_by(greedy), state={"x": State("n_words")})
    model = LexiconModel(rule=rule, n_words=4, until="max-episodes", rng=1)
    model.play(10)
    assert model.agreement == pytest.approx(1 / 4)
