"""Mixed populations, and rules with a state of their own."""

import json
import pickle
from dataclasses import replace

import numba
import numpy as np
import pytest
from helpers import InPython, all_counts, invoke, state_of

from lexicon_abm import (
    LexiconError,
    LexiconModel,
    Rule,
    State,
    Study,
    UnusedSettingWarning,
    check_rule,
    load_results,
    sweep,
)
from lexicon_abm.rulekit import (
    known_object,
    move,
    random_live_word,
    speak_by,
    strongest_word,
    with_chances,
)
from lexicon_abm.rules import BEST_RESPONSE, SUPERVISED


def count_heard(game, episode):
    game.state.heard[episode.hearer, episode.topic, episode.heard] += game.options[0]
    game.state.lessons[episode.hearer] += 1


def by_habit(game, speaker, topic):
    return game.state.heard[speaker, topic]


HABIT = Rule(
    name="habit",
    speak=speak_by(by_habit),
    learn_as_hearer=count_heard,
    state={"heard": State(("n_objects", "n_words"), fill=0.5), "lessons": State(kind=int)},
    options={"weight": 1},
)
MIXED = {
    "kinds": {"slow": HABIT, "quick": {"rule": HABIT, "rule_options": {"weight": 3}}, "old": {}},
    "rule": "supervised",
    **{"n_agents": 6, "n_objects": 3, "n_words": 4, "resolution": 9, "until": "max-episodes"},
}


def test_each_kind_plays_by_its_own_rule_and_options(tmp_path):
    compiled, by_agents = (
        LexiconModel(**MIXED, turnover=0.01, rng=1, **more)
        for more in ({}, {"agent_class": InPython})
    )
    compiled.play(200)
    compiled.save(tmp_path / "saved")
    loaded = LexiconModel.load(tmp_path / "saved", kinds=MIXED["kinds"])
    models = [compiled, by_agents, loaded, compiled.fork(), pickle.loads(pickle.dumps(compiled))]
    for model in models:
        model.play(500 - model.episodes)
        assert state_of(model) == state_of(models[0])
    for agent in compiled.population[:4]:
        own, weight = agent.rule_state, {"slow": 1, "quick": 3}[agent.group]
        assert own.heard.sum() == 6 + weight * own.lessons
        assert own.lessons <= agent.age
    assert not compiled.snapshot().rule_state.lessons[4:].any()

    pairs = compiled.intelligibility
    by_group = compiled.accuracy_by_group
    assert by_group.loc["slow", "old"] == pytest.approx(pairs[:2, 4:].mean())
    within = (pairs[2, 3] + pairs[3, 2]) / 2
    assert by_group.loc["quick", "quick"] == pytest.approx(within)
    assert compiled.snapshot().group("quick").accuracy == pytest.approx(within)


@pytest.mark.full
def test_a_mixed_population_goes_through_a_sweep_on_two_processes(tmp_path):
    model = MIXED | {"turnover": 0.01, "max_episodes": 300}
    study = Study(samples=4, model=model, measures=["agreement:old"])
    assert sweep(study, tmp_path, jobs=2).failed == 0
    row = load_results(tmp_path).iloc[3]
    replayed = study.replay(row)
    replayed.run_model()
    assert replayed.snapshot().group("old").agreement == row["agreement:old"]


def test_kinds_from_the_command_line():
    kinds = '{"few": {"rule_options": {"memory": 2}}, "many": {}}'
    arguments = ("--rule", "best-response", "--agents", 8, "--kinds", kinds, "--samples", 3)
    printed = json.loads(invoke("run", *arguments, "--measure", "agreement:few", "--json").stdout)
    assert (printed["agreement:few"], printed["stop_reasons"]) == (1, {"consensus": 3})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kinds": {0: "naming-game", 1: "supervised"}}, "cannot talk.*invents"),
        ({"kinds": {0: "naming-game", 1: "roth-erev"}, "n_words": 4}, "cannot talk.*keeps none"),
        ({"kinds": {0: BEST_RESPONSE, 1: SUPERVISED}}, "must share `n_objects`"),
        ({"kinds": {0: {"noise": 1}}}, "Unknown setting of the group 0"),
        ({"kinds": {0: {}}, "groups": 2}, "leaves out the group 1"),
        ({"kinds": {0: HABIT, 1: BEST_RESPONSE}, "n_objects": 2}, "different states as heard"),
        ({"rule": replace(HABIT, state={"a": State("n_object")})}, "did you mean 'n_objects'"),
        ({"rule": replace(HABIT, state={"a": State((10**6, 10**6))})}, "GB of memory"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(LexiconError, match=message):
        LexiconModel(**settings)


def test_settings_that_a_kind_ignores_and_forks_that_would_lose_state():
    with pytest.warns(UnusedSettingWarning, match="`hearer` has no effect on the rule roth-erev"):
        LexiconModel(rule="roth-erev", hearer="matching")
    with pytest.raises(LexiconError, match="cannot go on"):
        LexiconModel(rule="best-response").fork(rule_options={"memory": 3})


def teach_the_speaker(game, episode):
    other = random_live_word(game, episode.speaker, episode.topic)
    move(game, episode.speaker, episode.topic, other, episode.topic)


def test_no_rule_changes_a_committed_agents_rows():
    rule = Rule(name="rude", learn_as_hearer=teach_the_speaker)
    settings = {"n_agents": 3, "n_objects": 2, "committed_nodes": [0], "committed_lexicon": [5, 6]}
    model = LexiconModel(rule=rule, **settings, relearning=True, rng=1)
    before = all_counts(model)
    model.play(100)
    assert (all_counts(model) != before).any(axis=(1, 2)).tolist() == [False, True, True]


@with_chances(lambda game, speaker, topic: np.ones(game.n_words))
def boasting(game, speaker, topic):
    return strongest_word(game, speaker, topic)


def count_guess(game, episode):
    game.state.heard[episode.speaker, episode.guess, 0] += 1


@numba.njit
def noisy_helper():
    return np.random.randint(2)  # noqa: NPY002


@with_chances(random_live_word)
def unseeded(game, speaker, topic):
    return noisy_helper()


@pytest.mark.full
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Rule(name="boasting", speak=boasting), "make the two agree"),
        (
            Rule(name="first", interpret=lambda game, hearer, word, context: context[0]),
            "interpret_by",
        ),
        (Rule(name="unseeded", speak=unseeded), "run's seed"),
        (
            replace(
                HABIT,
                name="careless",
                keeps_counts=False,
                interpret=known_object,
                learn_as_speaker=count_guess,
            ),
            "test for that before indexing",
        ),
        (HABIT, "write the rule's `adopt"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_check_rule_says_what_to_mend(rule, message):
    with pytest.raises(LexiconError, match=message):
        check_rule(rule)


def test_a_turn_is_a_function():
    with pytest.raises(LexiconError, match="a function as `adopt`"):
        replace(HABIT, adopt=None)
