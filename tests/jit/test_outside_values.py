"""Machine code keeps what a user's function reads from outside, so no change may go unseen."""

import numpy as np
import pytest

from lexicon_abm import LexiconError, LexiconModel, Rule, State
from lexicon_abm._jit.compiling import compiling_at_once
from lexicon_abm._jit.user_code import _Contents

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


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize("change", ["RATE = 2.0", "TABLE[0] = 2", "helper = lambda: 2.0"])
def test_a_change_amid_a_run_is_refused(change, is_compiled):
    names = script()
    model = model_of(names["make"]())
    with compiling_at_once(is_compiled):
        model.play(2)
        exec("RATE, TABLE = float('1'), TABLE.copy()", names)  # which changes no value
        model.play(2)
        exec(change, names)
        for episodes in (2, 0):  # compiling would file the new value under the old one's name
            with pytest.raises(LexiconError, match="has changed since it was first played"):
                model.play(episodes)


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
    assert _Contents(of(one, two, one)).digest != _Contents(of(one, two, two)).digest
