"""Machine code keeps what a user's function reads from outside, so no change may go unseen."""

from types import ModuleType

import numpy as np
import pytest

from lexicon_abm import LexiconError, LexiconModel, Rule, State
from lexicon_abm._jit.dependencies import Dependencies

SOURCE = """
RATE, TABLE = 1.0, np.ones(2)

def helper(scale=1.0):
    return RATE * TABLE[0] * scale

def make():
    def learn(game, episode):
        game.state.x[episode.hearer] = helper()
    return learn
"""


def script(source=SOURCE):
    names = {"__name__": "__main__", "np": np}
    exec(source, names)
    return names


def model_of(learn):
    rule = Rule(name="reader", learn_as_hearer=learn, state={"x": State()})
    return LexiconModel(rule=rule, until="max-episodes", rng=1)


def test_a_new_function_does_not_get_a_stale_helper():
    names = script()
    model_of(names["make"]()).play(2)
    names["RATE"] = 2.0
    with pytest.raises(LexiconError, match="helper reads an outside value that has changed"):
        model_of(names["make"]()).play(2)


@pytest.mark.parametrize("change", ["RATE = 2.0", "TABLE[0] = 2", "helper = lambda: 2.0"])
def test_a_change_amid_a_run_is_refused(change):
    names = script()
    model = model_of(names["make"]())
    model.play(2)
    exec("RATE, TABLE = float('1'), TABLE.copy()", names)  # which changes no value
    model.play(2)
    exec(change, names)
    for episodes in (2, 0):  # compiling would file the new value under the old one's name
        with pytest.raises(LexiconError, match="has changed since it was first played"):
            model.play(episodes)
    with pytest.raises(LexiconError, match="has changed since it was first played"):
        model.population[0].talk_to(model.population[1])


def test_an_edited_default_is_compiled_anew():
    for scale in (1.0, 3.0):
        model = model_of(script(SOURCE.replace("scale=1.0", f"scale={scale}"))["make"]())
        model.play(2)
        assert model.population[0].rule_state.x == scale


def test_closures_of_one_name_are_told_apart():
    def constant(value):
        return lambda: value

    def of(first, second, third):
        return lambda: first() + second() + third()

    one, two = constant(1), constant(2)
    assert Dependencies(of(one, two, one)).digest != Dependencies(of(one, two, two)).digest


def reader_of(expression, rate=6.0):
    names = script(f"def read(module): return module.RATE\ndef value(): return {expression}")
    names["config"] = ModuleType("config")
    vars(names["config"]).update(RATE=rate, NAME="RATE", unrelated=1)
    return names


@pytest.mark.parametrize(
    ("expression", "is_kept"),
    [
        ("config.RATE * np.pi", True),
        ("read(config)", False),
        ("getattr(config, 'RATE')", False),
        ("getattr(config, config.NAME)", False),
        ("1 + (config if np.pi else np).RATE + 2 * np.e + 3 * np.e", False),
    ],
)
def test_a_modules_value_is_seen_however_it_is_read(expression, is_kept):
    names = reader_of(expression)
    found = Dependencies(names["value"])
    assert found.are_all_known == is_kept
    if is_kept:
        assert found.digest != Dependencies(reader_of(expression, 7.0)["value"]).digest
    names["config"].unrelated = 2
    assert found.are_unchanged
    names["config"].RATE = 7.0
    assert not found.are_unchanged


def test_a_helper_that_is_handed_a_module_is_not_stale():
    names = reader_of("read(config)")
    learn = "def learn(game, episode): game.state.x[episode.hearer] = read(config)"
    exec(learn, names)
    (model := model_of(names["learn"])).play(2)
    assert model.population[0].rule_state.x == 6
    names["config"].RATE = 7.0
    exec(learn, names)
    with pytest.raises(LexiconError, match=r"config\.RATE has changed"):
        model_of(names["learn"]).play(2)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(*, rate=1): return rate", "def f(*, rate=2): return rate"),
        ("def f(a): return 7 * a + 1", "def f(a): return 7 * a + 2"),  # no constant from 3.14
        ("def f(a): return a[1:, 0]", "def f(a): return a[2:, 0]"),
        ("K = 1\ndef f(a): return [K for _ in a]", "K = 2\ndef f(a): return [K for _ in a]"),
        ("K = 1\ndef f(a): return any(K for _ in a)", "K = 2\ndef f(a): return any(K for _ in a)"),
        ("def f(a): return any(x for x in a)", "def f(a): return all(x for x in a)"),
        ("def f(a, *, b): return a", "def f(a, b): return a"),
        ("def f(): return 1", "\ndef f(): return 1"),  # errors name the line
        ("K = np.float32(1)\ndef f(): return K", "K = 1.0\ndef f(): return K"),
    ],
)
def test_what_changes_machine_code_changes_its_digest(before, after):
    assert Dependencies(script(before)["f"]).digest != Dependencies(script(after)["f"]).digest


def test_only_real_draws_from_numpy_are_refused():
    Dependencies(script("def f(game): return np.exp(game.options.random)")["f"])
    for draw in ("np.random.rand()", "g(np)"):
        with pytest.raises(LexiconError, match="would not follow the run's seed"):
            Dependencies(script(f"def g(m): return m.random.rand()\ndef f(): return {draw}")["f"])
