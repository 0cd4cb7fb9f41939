"""A user's arithmetic gives Python's number once it is compiled, or an error."""

from dataclasses import replace

import numpy as np
import pytest

from lexicon_abm import LexiconError, LexiconModel, Rule, State, UnknownBehaviourWarning, parameter

pytestmark = pytest.mark.compiled


def calculate(game, episode):
    way, a, b = game.options.way, game.options.a, game.options.b
    if way == 0:
        result = a**b
    elif way == 1:
        result = a * b * b
    elif way == 2:
        result = a << b
    elif way == 3:
        result = a // b
    elif way == 4:
        result = (a > 0) + (b > 0)
    elif way == 5:
        result = a**5
    elif way == 6:
        result = a
        for _ in range(b):
            result += result
    elif way == 7:
        result = int(~(a > b))
    elif way == 8:
        result = pow(a, b)
    elif way == 9:
        result = int(a * 10.0**b)
    elif way == 10:
        result = a >> b
    else:
        game.state.whole[episode.hearer] = a * 10.0**b
        result = game.state.whole[episode.hearer] ** 6
    game.state.result[episode.hearer] = result


CALCULATOR = Rule(
    name="calculator",
    learn_as_hearer=calculate,
    state={"result": State(), "whole": State((), int)},
    options={name: parameter(0, -(10**9), 10**9) for name in ("way", "a", "b")},
)


def result_of(way, a, b):
    options = {"way": way, "a": a, "b": b}
    model = LexiconModel(rule=CALCULATOR, rule_options=options, until="max-episodes", rng=1)
    model.play(2)
    return model.population[0].rule_state.result


@pytest.mark.parametrize(
    ("way", "a", "b", "expected"),
    [
        (0, -3, 39, (-3) ** 39),
        (0, 0, 0, 1),
        (1, -9, 10**9, -9 * 10**18),
        (2, -1, 63, -(2**63)),
        (3, -7, 2, -4),
        (4, 1, 0, 1),
        (5, 6000, 0, 6000**5),
        (6, 1, 62, 2**62),
        (8, 3, 4, 81),
        (9, -25, -1, -2),
        (10, -8, 63, -1),
        (11, 15, 1, 150**6),
    ],
)
def test_what_fits_is_right(way, a, b, expected):
    assert result_of(way, a, b) == float(expected)


@pytest.mark.parametrize(
    ("way", "a", "b", "message"),
    [
        (0, 5000, 6, r"test_arithmetic.py, line 16 .*outgrows 64 bits"),
        (0, 2, -1, "negative power"),
        (1, 10, 10**9, "outgrows 64 bits"),
        (2, 1, 63, "outgrows 64 bits"),
        (2, 1, 64, "outgrows 64 bits"),
        (3, 1, 0, r"ZeroDivisionError at test_arithmetic.py, line 22 \(result = a // b\)"),
        (4, 1, 1, r"True \+ True"),
        (5, 10_000, 0, "outgrows 64 bits"),
        (6, 1, 63, "outgrows 64 bits"),
        (7, 1, 0, "write `not`"),
        (8, 2, -1, "negative power"),
        (9, 1, 30, "cannot become a whole number"),
        (10, 1, 64, "0 to 63 bits"),
        (11, 175, 1, "outgrows 64 bits"),
        (11, 1, 30, "cannot become a whole number"),
    ],
)
def test_what_would_differ_is_refused(way, a, b, message):
    with pytest.raises(LexiconError, match=message):
        result_of(way, a, b)


def reward_only_at_first(game, episode):
    for place in range(game.options.rounds):
        last = place
    if game.options.sets:
        reward = 2.5
        doubles = [2 * n for n in range(3)]
    else:
        doubles = [3 * n for n in range(3)]
    game.state.result[episode.hearer] = reward + last + doubles[2]


@pytest.mark.parametrize(
    ("sets", "rounds", "unset"), [(1, 4, ""), (0, 4, "reward"), (1, 0, "last")]
)
def test_a_variable_with_no_value_is_refused(sets, rounds, unset):
    options = {"sets": parameter(sets, 0, 1), "rounds": parameter(rounds, 0, 9)}
    rule = replace(CALCULATOR, learn_as_hearer=reward_only_at_first, options=options)
    model = LexiconModel(rule=rule, until="max-episodes", rng=1)
    if unset:
        with pytest.raises(LexiconError, match=unset):
            model.play(2)
    else:
        model.play(2)
        assert model.population[0].rule_state.result == 2.5 + 3 + 4


def share_of(seen, word):
    return seen[word] / seen.sum()


def divides_by_nothing(game, episode):
    game.state.result[episode.hearer] = share_of(np.zeros(game.n_words), episode.heard)


@pytest.mark.parametrize("way", ["play", "play again", "talk_to"])
def test_an_error_of_machine_code_alone_names_its_innermost_line(way):
    model = LexiconModel(rule=replace(CALCULATOR, learn_as_hearer=divides_by_nothing), rng=1)
    first, second = model.population
    with pytest.raises(LexiconError, match=r"ZeroDivisionError .*\(return seen\[word\] / seen"):
        first.talk_to(second) if way == "talk_to" else model.play(1)


def test_a_fraction_is_no_word():
    rule = Rule(name="half", speak=lambda game, speaker, topic: 0.5 + topic)
    with pytest.warns(UnknownBehaviourWarning):
        model = LexiconModel(rule=rule, n_objects=2)
    with pytest.raises(LexiconError, match="one whole number"):
        model.play(1)
