"""Options that are arrays or named choices, and options in brackets after a rule's name."""

import json

import numpy as np
import pytest
from helpers import SLOW_AND_COMPILED, invoke, state_of

from lexicon_abm import (
    LexiconError,
    LexiconModel,
    Rule,
    State,
    Study,
    check_rule,
    load_results,
    parameter,
    run_samples,
    sweep,
)
from lexicon_abm.app.population_form import PopulationForm
from lexicon_abm.fitting.problem import with_fixed
from lexicon_abm.rulekit import speak_by


def earn(game, episode):
    pay = game.options.payoffs[episode.topic % 2, 1] * game.options.factor
    game.state.earned[episode.speaker] += -pay if game.options.sign == "minus" else pay


def misspelled(game, episode):
    game.state.earned[episode.speaker] += game.options.sign == "minsu"


def beyond_the_array(game, episode):
    game.state.earned[episode.speaker] += game.options.payoffs[episode.topic, 2]


def paying(learn=earn):
    options = {
        "payoffs": parameter([[0, 1], [0, 10]], 0, 1000),
        "sign": parameter("plus", choices=("plus", "minus")),
        "factor": 1.0,
    }
    return Rule(name="paying", learn_as_speaker=learn, state={"earned": State()}, options=options)


GAME = {"n_objects": 2, "n_words": 2, "until": "max-episodes", "max_episodes": 40}
ENGINES = ["python", pytest.param("compiled", marks=SLOW_AND_COMPILED)]


def earned_and_topics(**settings):
    """For each agent, what it has earned and how often it has named each object."""
    model = LexiconModel(**GAME, **settings, log_episodes=True, rng=1)
    model.run_model()
    log = model.episode_log
    return model.snapshot().rule_state.earned, log.groupby(["speaker", "topic"]).size().unstack()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rule_reads_the_array_and_the_choice_that_it_is_given(engine):
    earned, topics = earned_and_topics(rule=paying(), engine=engine)
    assert earned.tolist() == (topics @ [1, 10]).tolist()
    options = {"payoffs": np.array([[5, 3], [5, 700]]), "sign": "Minus", "factor": 2}
    earned, topics = earned_and_topics(rule=paying(), rule_options=options, engine=engine)
    assert earned.tolist() == (topics @ [-6, -1400]).tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_each_kind_has_its_own_even_of_another_shape(engine):
    wide = {"payoffs": [[9, 2, 9], [9, 30, 9], [9, 9, 9]], "sign": "minus", "factor": 0.5}
    settings = {"kinds": {"a": {}, "b": {"rule_options": wide}}, "groups": {0: "a", 1: "b"}}
    earned, topics = earned_and_topics(rule=paying(), **settings, engine=engine)
    assert earned.tolist() == [topics.loc[0] @ [1, 10], topics.loc[1] @ [-1, -15]]


def favourite(game, speaker, topic):
    weights = np.zeros(game.n_words)
    weights[1 if "last" == game.options.word else 0] = 1  # noqa: SIM300
    return weights


def gift(game, agent):
    game.state.earned[agent] = game.options.gifts[1] if game.options.word != "first" else -1


@pytest.mark.parametrize("engine", ENGINES)
def test_births_measures_and_agents_methods_read_them_too(engine):
    options = {"word": parameter("first", choices=("first", "last")), "gifts": [1, 2]}
    speak, state = speak_by(favourite), {"earned": State()}
    rule = Rule(name="fond", speak=speak, at_birth=gift, state=state, options=options)
    kinds = {"a": {}, "b": {"rule_options": {"word": "last", "gifts": [3, 4, 5]}}}
    model = LexiconModel(**GAME, rule=rule, kinds=kinds, groups={0: "a", 1: "b"}, engine=engine)
    assert model.snapshot().rule_state.earned.tolist() == [-1, 4]
    assert model.snapshot().likeliest_words.tolist() == [[0, 0], [1, 1]]
    assert [agent.speak(0) for agent in model.population] == [0, 1]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("learn", "cause"), [(misspelled, "minsu"), (beyond_the_array, "bounds")])
def test_a_rules_mistake_is_an_error(learn, cause, engine):
    with pytest.raises(LexiconError, match=cause):
        earned_and_topics(rule=paying(learn), engine=engine)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sign": "times"}, "plus"),
        ({"sign": 1}, "sign"),
        ({"payoffs": [1, 2]}, "array such as"),
        ({"payoffs": [[1, 2], [3]]}, "rows of one length"),
        ({"payoffs": [[1, -2]]}, "payoffs"),
        ({"payoffs": [[1, np.nan]]}, "payoffs"),
        ({"factor": [1, 2]}, "factor"),
    ],
)
def test_a_bad_value_is_refused(options, cause):
    with pytest.raises(LexiconError, match=cause):
        LexiconModel(rule=paying(), rule_options=options, engine="python")


def test_choices_must_differ_in_more_than_case():
    with pytest.raises(LexiconError, match="'Q' and 'q' are one"):
        LexiconModel(rule=Rule(name="x", options={"c": parameter("q", choices=("Q", "q"))}))


def by_its_text(game, episode):
    sign = game.options.sign
    game.state.earned[episode.speaker] += int(str(sign) == "minus") + (f"{sign}!" == "minus!")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_choice_as_text_is_its_name(engine):
    rule = paying(by_its_text)
    earned, _ = earned_and_topics(rule=rule, rule_options={"sign": "minus"}, engine=engine)
    assert earned.sum() == 80


def test_a_fit_takes_an_array_as_fixed():
    assert with_fixed({"a": [1, 2]}, {"a": np.array([1, 2]), "b": np.ones(2)}).keys() == {"a", "b"}


@pytest.mark.slow
def test_such_a_rule_passes_the_check():
    check_rule(paying())


def total_earned(now):
    return float(now.rule_state.earned.sum())


def test_they_are_varied_stored_and_saved(tmp_path):
    arrays = [[[0, 1], [0, 1]], [[0, 2], [0, 2]]]
    vary = {"rule_options.payoffs": arrays, "rule_options.sign": ["plus", "minus"]}
    fixed = GAME | {"rule": paying(), "engine": "python"}
    study = Study(model=fixed, vary=vary, samples=1, measures=[total_earned])
    sweep(study, tmp_path / "out", jobs=1, progress=False)
    assert sorted(load_results(tmp_path / "out")["total_earned"]) == [-80, -40, 40, 80]
    model = LexiconModel(**fixed, rule_options={"payoffs": arrays[1], "sign": "minus"}, rng=1)
    model.play(10)
    model.save(tmp_path / "run.npz")
    loaded = LexiconModel.load(tmp_path / "run.npz", rule=paying())
    loaded.play(5)
    assert total_earned(loaded.snapshot()) == -30


def test_the_app_has_a_field_for_each():
    form = PopulationForm(LexiconModel, [rule := paying()], {"rule": rule, "engine": "python"})
    fields = {field.label: field for field in form.fields(form.first, None)}
    assert fields["sign"].choices == ["", "plus", "minus"]
    run = form.start({**form.first, "option.sign": "minus", "option.payoffs": "[[0, 4], [0, 4]]"})
    run.model.play(3)
    assert total_earned(run.model.snapshot()) == -12


SHORT = {"n_agents": 6, "until": "max-episodes", "max_episodes": 90}
IN_BRACKETS = "best-response(memory=2)"
BESIDE = {"rule": "best-response", "rule_options": {"memory": 2}}


def played(**settings):
    model = LexiconModel(**SHORT, **settings, rng=1)
    model.run_model()
    return state_of(model)


def test_brackets_in_a_model_and_a_kind():
    assert played(rule=IN_BRACKETS) == played(**BESIDE) != played(rule="best-response")
    usual = {"rule": "best-response"}
    assert played(**usual, kinds={"a": {}, "b": IN_BRACKETS}) == played(
        **usual, kinds={"a": {}, "b": BESIDE}
    )


def test_brackets_in_samples_studies_and_on_the_command_line(tmp_path):
    expected = run_samples(5, seed=1, jobs=1, **BESIDE, **SHORT).runs["success_rate"].tolist()
    samples = run_samples(5, seed=1, jobs=1, rule=IN_BRACKETS, **SHORT)
    assert samples.runs["success_rate"].tolist() == expected
    sweep(Study(model=SHORT, vary={"rule": [IN_BRACKETS]}, samples=5, seed=1), tmp_path, jobs=1)
    results = load_results(tmp_path)
    assert results["success_rate"].tolist() == expected
    assert set(results["rule_options.memory"]) == {2}
    flags = "--agents 6 --until max-episodes --max-episodes 90 --samples 5 --seed 1 --jobs 1 --json"
    printed = json.loads(invoke("run", "--rule", IN_BRACKETS, *flags.split()).stdout)
    assert printed["success_rate"] == pytest.approx(np.mean(expected))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rule": "best-response(memroy=2)"}, "memory"),
        ({"rule": "best-response(memory=2, memory=3)"}, "twice"),
        ({"rule": "best-response(memory=2"}, "Cannot read"),
        ({"rule": "best-response(memory=)"}, "memory"),
        ({"rule": IN_BRACKETS, "rule_options": {"memory": 3}}, "beside them too"),
        ({"rule": IN_BRACKETS, "kinds": {"a": {}, "b": "threshold"}}, "other rules in `kinds`"),
    ],
)
def test_unclear_brackets_are_refused(settings, cause):
    with pytest.raises(LexiconError, match=cause):
        LexiconModel(**settings)
