"""Users' rules and schedulers in the compiled loop."""

import copy
from contextlib import nullcontext

import pytest
from helpers import InPython, all_counts, state_of

from lexicon_abm import LexiconAgent, LexiconError, LexiconModel, Rule, compilable
from lexicon_abm.rulekit import age, move, random_live_word, set_count, transfer

BALLS = 1


@compilable
def reinforce(game, agent, obj, word):
    move(game, agent, obj, random_live_word(game, agent, obj), word)


def shown_the_topic(game, episode):
    for _ in range(int(game.options[0])):
        reinforce(game, episode.hearer, episode.topic, episode.heard)


POINTING = Rule(name="pointing", learn_as_hearer=shown_the_topic, options={"repeats": 1})


def test_a_compiled_rule_equals_the_same_rule_as_an_override():
    class Shown(LexiconAgent):
        def learn_as_hearer(self, episode):
            for _ in range(3):
                self.move(episode.topic, self.random_live_word(episode.topic), episode.heard)

    settings = {"rule": POINTING, "rule_options": {"repeats": 3}}
    models = [
        LexiconModel(**more, resolution=30, rng=1)
        for more in (settings, settings | {"agent_class": InPython}, {"agent_class": Shown})
    ]
    for model in models:
        model.play(1500)
    assert state_of(models[0]) == state_of(models[1]) == state_of(models[2])


def test_an_own_scheduler_and_its_mistakes():
    def lecture(game, contacts):
        return 0, 2

    model = LexiconModel(n_agents=3, scheduler=lecture, rng=1)
    before = all_counts(model)
    model.play(100)
    assert (all_counts(model) != before).any(axis=(1, 2)).tolist() == [False, False, True]
    with pytest.raises(LexiconError, match=r"`scheduler` raised .*two different agents"):
        LexiconModel(n_agents=2, scheduler=lecture).play(1)


def test_compiled_mistakes_raise_instead_of_writing_out_of_bounds():
    def careless(game, episode):
        if game.options[0] == 0:
            move(game, episode.hearer, game.n_objects, 0, 1)
        elif game.options[0] == 1:
            move(game, episode.hearer, episode.context[7], 0, 1)
        else:
            set_count(game, episode.hearer, 0, 0, 1)

    rule = Rule(name="careless", learn_as_hearer=careless, options={"fault": 0})
    the_line = r"test_own_rules.py, line \d+ \(move.*context\[7\].*out of bounds"
    for fault, message in enumerate(["objects below", the_line, "freezes=False"]):
        with pytest.raises(LexiconError, match=message):
            LexiconModel(rule=rule, rule_options={"fault": fault}).play(1)


def gives(game, episode):
    transfer(game, episode.hearer, episode.topic, 0, 1, game.options.balls)


@pytest.mark.parametrize("balls", [-3, 2.5])
def test_only_whole_balls_are_transferred(balls):
    rule = Rule(name="giver", learn_as_hearer=gives, options={"balls": 1.0})
    LexiconModel(rule=rule).play(1)
    with pytest.raises(LexiconError, match="whole number of balls"):
        LexiconModel(rule=rule, rule_options={"balls": balls}).play(1)


def test_a_transfer_that_revives_a_word_is_refused_in_a_run_that_ends_when_frozen():
    game = dict(n_objects=1, n_words=3, context_size=1, resolution=4, engine="python")
    for freezes in (False, True):
        rule = Rule(name="giver", learn_as_hearer=gives, options={"balls": 1.0}, freezes=freezes)
        model = LexiconModel(rule=rule, **game)
        for agent in model.population:
            agent.counts = [[2, 0, 2]]
        with pytest.raises(LexiconError, match="freezes=False") if freezes else nullcontext():
            model.play(1)


@pytest.mark.compiled
def test_a_rule_that_cannot_compile_says_what_to_do():
    def chatty(game, episode):
        open(__file__).close()  # noqa: PTH123

    with pytest.raises(LexiconError, match=r"line \d+ \(open.*`engine` to python"):
        LexiconModel(rule=Rule(name="chatty", learn_as_hearer=chatty)).play(1)


def mistyped(game, episode):
    reinforce(game, episode.listener, episode.topic, episode.heard)


def changes_its_option(game, episode):
    game.options[0] *= 0.99


def changes_the_context(game, episode):
    episode.context[0] = episode.topic


@pytest.mark.parametrize(
    ("learn", "message"),
    [
        (mistyped, r"line \d+ .*no attribute 'listener'"),
        (changes_its_option, "does not support item assignment"),
        (changes_the_context, "read-only"),
    ],
)
def test_slips_and_hidden_state_are_refused_at_their_line(learn, message):
    model = LexiconModel(rule=Rule(name="slip", learn_as_hearer=learn, options={"rate": 1}))
    with pytest.raises(LexiconError, match=message):
        copy.deepcopy(model).play(1)


def test_a_rule_can_depend_on_age():
    def while_young(game, episode):
        if age(game, episode.hearer) < 40:
            reinforce(game, episode.hearer, episode.topic, episode.heard)

    settings = {"n_agents": 4, "turnover": 0.02, "resolution": 30, "rng": 1}
    own = LexiconModel(rule=Rule(name="young", learn_as_hearer=while_young), **settings)
    built_in = LexiconModel(rule=POINTING, learning_age=40, agent_class=InPython, **settings)
    for model in (own, built_in):
        model.play(500)
    assert state_of(own) == state_of(built_in)


def test_a_changed_global_is_not_silently_stale(monkeypatch):
    def learn(game, episode):
        for _ in range(BALLS):
            reinforce(game, episode.hearer, episode.topic, episode.heard)

    rule = Rule(name="global", learn_as_hearer=learn)
    LexiconModel(rule=rule).play(1)
    monkeypatch.setitem(globals(), "BALLS", 2)
    with pytest.raises(LexiconError, match="has changed since it was first played"):
        LexiconModel(rule=rule).play(1)
