"""The two scores, by hand and by brute force."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import as_python, assert_near
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lexicon_abm import LexiconError, LexiconModel, fit_rule, load_games, read_games
from lexicon_abm.replay.episode_arrays import REPLY, WORD
from lexicon_abm.replay.rule_replay import RuleReplay
from lexicon_abm.reproductions.people_in_games import has_tipped
from lexicon_abm.rulekit import Rule, random_live_word, speak_by
from lexicon_abm.rules import BEST_RESPONSE, RULES


@pytest.fixture(autouse=True)
def in_python(request):
    with as_python("slow" not in request.keywords):
        yield


def at_once(*rows, **columns):
    cells = [row.split(",") for row in rows]
    return pd.DataFrame(cells, columns=["speaker", "hearer", "word", "reply"]).assign(**columns)


def chances(rule, games, **fixed):
    return RuleReplay(rule, fixed, games).likelihoods({}, 0).tolist()


def test_best_response_by_hand():
    log = at_once("a,b,x,y", "a,c,y,", "c,b,z,x", "a,c,x,x", "b,a,x,y")
    # a says y, which it has heard. c heard y though it was silent, and says a new name; b says the
    # x that it heard. a says x against its y; c says x, of y and x. b has x and z; a has y and x.
    by_rule, outcomes = np.array([1, 0, 1, 0, 0.5, 0.5, 0.5]), np.array([3, 2, 3, 3, 4, 4, 3])
    found = fit_rule("best-response(memory=2, lapse=0.3)", read_games(log))
    expected = 0.7 * by_rule + 0.3 / outcomes
    assert found.episodes[["speaker_chance", "hearer_chance"]].stack().dropna().tolist() == (
        pytest.approx(expected)
    )
    assert found.log_loss == pytest.approx(-np.log(expected).mean())
    assert found.baseline == {"log_loss": pytest.approx(np.log(outcomes).mean())}
    assert (found.match_rmse, found.sizes()["choices"]) == (None, 7)
    assert "no block of rounds has 20 rows" in found.notes()[0]


def test_nothing_to_go_on_and_an_impossible_choice():
    games = read_games(at_once("a,b,x,", "a,b,x,y"))
    assert chances("best-response", games, lapse=0) == [0.5, 0]
    found = fit_rule("best-response(memory=1, lapse=0)", games)
    assert found.log_loss == math.inf
    assert "infinite" in found.notes()[-1]


def test_the_naming_game_holds_the_name_that_its_person_brought():
    games = read_games(at_once("a,b,x,y", "a,b,x,x", "a,b,x,y"))
    assert chances("naming-game", games, beta=1, lapse=0) == [0.5, 0.5, 1, 0]


def test_roth_erev_by_hand():
    log = pd.DataFrame({"speaker": "a", "hearer": "b", "word": ["x", "x", "y"], "topic": "cup"})
    log = log.assign(context=["cup dog", "cup dog hat", "hat cup"], guess=["cup", "dog", ""])
    found = chances("roth-erev", read_games(log, words=4), forgetting=0, lapse=0)
    assert found == pytest.approx([1 / 4, 1 / 2, 2 / 5, 1 / 4, 1 / 5])


def test_a_speaker_to_several_hearers_is_scored_once():
    log = pd.DataFrame({"episode": [1, 1, 2], "speaker": list("aab"), "hearer": list("bcc")})
    games = read_games(log.assign(word="x", success=False), words=3)
    assert chances("best-response", games, lapse=0) == pytest.approx([1 / 3, 1])


def random_log(seed):
    rng, rows = random.Random(seed), []
    for _ in range(60):
        pair, names = (
            rng.sample("abcd", 2),
            rng.choices(["", *"uvwxyz"], [2, 9, 3, 1, 1, 1, 1], k=2),
        )
        rows.append([rng.choice("gh"), *pair, *names, *(one == "d" for one in pair)])
    sides = ["speaker", "hearer", "word", "reply", "speaker_scripted", "hearer_scripted"]
    return pd.DataFrame(rows, columns=["group", *sides])


def by_brute_force(log, rule, size, lapse):
    known, heard, found = defaultdict(set), defaultdict(list), []
    for group, a, b, word, reply, a_scripted, b_scripted in log.itertuples(index=False):
        for who, said, other, is_scripted in (
            ((group, a), word, reply, a_scripted),
            ((group, b), reply, word, b_scripted),
        ):
            if said and known[who] and not is_scripted:
                counts, even = Counter(heard[who][-size:]), 1 / (len(known[who]) + 1)
                top = max(counts.values(), default=0)
                if rule == "best-response" or top >= size - size / math.log(size):
                    counts = Counter(name for name in counts if counts[name] == top)
                own = counts[said] / counts.total() if counts else even
                found.append((1 - lapse) * own + lapse * even)
            known[who] |= {said, other} - {""}
            heard[who] += [other] * bool(other)
    return found


@settings(max_examples=12)
@given(st.integers(0), st.sampled_from(["best-response", "threshold"]), st.integers(2, 9))
def test_chances_against_brute_force(seed, rule, size):
    log = random_log(seed)
    found = chances(rule, read_games(log), memory=size, lapse=0.2)
    assert found == pytest.approx(by_brute_force(log, rule, size, 0.2))


def test_recency_by_hand():
    options = {"familiarity": 1, "conformity": 2, "echo_kept": 0.5, "habit_kept": 0.5, "novelty": 3}
    options |= {"after_success": math.log(3), "after_failure": math.log(4), "lapse": 0}
    games = read_games(at_once("a,b,x,y", "a,c,x,x", "a,d,z,y"))
    # At first x has 1 * 1 * 4, and y 1 * 2 ** 2. Then x has 3 * 2 ** 2 * (2 * 3), and y 1.5 ** 2.
    assert chances("recency", games, **options) == pytest.approx([4 / 11, 3 / (72 + 2.25 + 3)])


def test_a_group_tips_when_most_of_the_others_end_on_the_confederates_name():
    for converts, tips in ((26, True), (25, False)):
        log = at_once(*["z,a,x,x"] * 99, *["z,a,y,x"] * 50, *["z,a,y,y"] * converts, "z,a,y,")
        (batch,) = read_games(log.assign(speaker_scripted=log["speaker"] == "z")).batches
        assert has_tipped(batch.data, slice(None), batch.data.moves) is tips


@settings(max_examples=5)
@given(st.integers(0))
def test_left_to_run_agents_keep_to_what_was_given(seed):
    games = read_games(random_log(seed))
    replay = RuleReplay("best-response", {"lapse": 0.5}, games)
    moves = replay.simulate({}, seed, 1)[1][:, [WORD, REPLY]]
    assert np.array_equal(moves, replay.simulate({}, seed, 1)[1][:, [WORD, REPLY]])
    for batch in games.batches:
        people, own = batch.data.moves[:, [WORD, REPLY]], moves[batch.rows]
        is_given = batch.data.n_outcomes == 0
        assert np.array_equal(own == -1, people == -1)
        assert np.array_equal(own[is_given], people[is_given])


def test_new_names_are_drawn_as_often_as_people_brought_them_in():
    # a knows only x. Half the time it says a new name: y three times as often as z, and never w.
    rows = ["a,b,x,", "c,d,y,y", "e,f,y,z", "g,h,w,w", "a,i,x,y"]
    flags = [False, False, False, True, False]
    games = read_games(at_once(*rows, speaker_scripted=flags, hearer_scripted=[*flags[:4], True]))
    share = RuleReplay("best-response", {"lapse": 1}, games).simulate({}, 1, 1000)[0][-1]
    assert abs(share - 3 / 8) < 4 * math.sqrt(3 / 8 * 5 / 8 / 1000)


def test_match_rmse_by_hand():
    # With a memory of one, two agents swap their first names for ever, unless those were the same.
    swapping = at_once("a,b,x,y", *["a,b,x,x"] * 39, group="g")
    agreeing = at_once(*["a,b,x,x"] * 15, *["a,b,x,y"] * 5, *["a,b,x,"] * 20, group="h")
    games = read_games(pd.concat([swapping, agreeing]))
    found = fit_rule("best-response(memory=1, lapse=0)", games, runs=2)
    assert (games.block, found.sizes()["cells"]) == (20, 3)
    assert found.match_rmse == pytest.approx(math.sqrt((0.95**2 + 1 + 0.25**2) / 3))
    assert found.curves(group="h").to_dict("list") == {
        "round": [10.5],
        "people": [0.75],
        "simulated": [1],
        "rows": [20],
    }
    pooled = read_games(pd.concat([swapping, agreeing]).assign(condition="c"), block=20)
    found = fit_rule("best-response(memory=1, lapse=0)", pooled, runs=2)
    assert found.match_rmse == pytest.approx(math.sqrt(((0.85 - 0.5) ** 2 + 1) / 2))


def simulated_log(groups, episodes, **setting):
    logs = []
    for group in range(groups):
        model = LexiconModel(**setting, until="max-episodes", log_episodes=True, rng=group)
        model.play(episodes)
        logs.append(model.episode_log.assign(group=group))
    return pd.concat(logs)


@pytest.mark.slow
@pytest.mark.parametrize("group_size", [2, 3])
@as_python()
def test_left_to_run_a_rule_does_as_it_does_in_a_model(group_size):
    sizes = {"n_agents": 3, "n_objects": 3, "n_words": 3, "context_size": 2, "resolution": 4}
    log = simulated_log(60, 30, rule="supervised", **sizes, group_size=group_size)
    replay = RuleReplay("supervised", {"resolution": 4, "lapse": 0}, read_games(log, words=3))
    gaps = log["success"] - replay.simulate({}, 1, 2)[0]
    assert_near(gaps.groupby(log["group"]).mean(), 0)
    assert log["success"].mean() > 0.6  # so that guessing would not pass


def undeclared(game, speaker, topic):
    return random_live_word(game, speaker, topic)


@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("supervised(resolution=9)", "draws random numbers"),
        ("naming-game(beta=0.5)", "draws random numbers"),
        (replace(RULES["supervised"], speak=undeclared), "does not declare the chances"),
    ],
)
def test_a_likelihood_is_exact_or_absent(rule, why):
    games = read_games(at_once(*["a,b,x,y", "a,b,y,y"] * 10))
    found = fit_rule(
        rule, games, fixed={"lapse": 0.1, "resolution": 9 if "sup" in str(rule) else 1}, runs=2
    )
    assert (found.objective, found.log_loss, found.aic) == ("curves", None, None)
    assert found.match_rmse < 0.5
    assert why in found.absent["log_loss"]
    with pytest.raises(LexiconError, match=why):
        fit_rule(rule, games, objective="both")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("threshold(memroy=3)", "did you mean 'memory'"),
        ("threshold(memory=2.5)", "whole number"),
        ("threshold(memory=many)", "whole number"),
        ("threshold(lapse=2)", "from 0 to 1"),
        ("threshold(memory=3", "Cannot read"),
        ("threshold(speaker=matching)", "has no effect"),
        ("best-response(resolution=5)", "has no effect"),
        (replace(BEST_RESPONSE, options={"memory": 3, "lapse": 0.1}), "its own lapse"),
        ("bayesian", "needs objects with features"),
        ("components", "needs objects with features"),
    ],
)
def test_bad_brackets_say_why(rule, cause):
    with pytest.raises(LexiconError, match=cause):
        fit_rule(rule, read_games(random_log(1)))


@pytest.mark.parametrize("name", [name for name in RULES if name not in ("bayesian", "components")])
def test_every_rule_can_be_left_to_run_in_both_games(name):
    guessing = pd.DataFrame({"speaker": "a", "hearer": "b", "word": list("xyx"), "guess": "cup"})
    for log in (random_log(1), guessing.assign(topic=["cup", "dog", "cup"])):
        success = RuleReplay(name, {"lapse": 0.1}, read_games(log)).simulate({}, 0, 3)[0]
        assert 0 < success.mean() < 1


@pytest.mark.slow
@pytest.mark.compiled
def test_compiled_and_in_python_are_the_same():
    replay = RuleReplay("threshold", {"memory": 4, "lapse": 0.2}, read_games(random_log(2)))
    compiled = replay.likelihoods({}, 0), *replay.simulate({}, 0, 5)
    with as_python():
        np.testing.assert_equal((replay.likelihoods({}, 0), *replay.simulate({}, 0, 5)), compiled)


@pytest.mark.full
def test_known_options_are_recovered():
    setting = {"n_agents": 12, "n_words": 30, "exchange": "simultaneous", "scheduler": "rounds"}
    log = simulated_log(8, 150, rule="threshold", rule_options={"memory": 9}, **setting)
    found = fit_rule("threshold", read_games(log), jobs=1, runs=4)
    assert found.parameters == {"memory": 9, "lapse": pytest.approx(0, abs=1e-6)}
    assert found.marks == {"lapse": ["at a bound"]}


@pytest.mark.full
def test_the_defaults_own_options_are_recovered():
    setting = {"n_agents": 24, "n_words": 200, "exchange": "simultaneous", "scheduler": "rounds"}
    games = read_games(simulated_log(12, 240, rule="recency", **setting))
    truth = RULES["recency"].options
    found = fit_rule("recency(lapse=0)", games, jobs=1, runs=1)
    true_loss = fit_rule("recency(lapse=0)", games, fixed=truth, runs=1).log_loss
    # By Wilks's theorem, twice the gain in log likelihood over the truth is chi-squared.
    gain = 2 * found.sizes()["choices"] * (true_loss - found.log_loss)
    assert 0 < gain < stats.chi2.ppf(0.999, len(truth))
    assert found.marks == {}


@pytest.mark.full
def test_intervals_cover_the_truth():
    """Of 100 small studies, with six pairs each."""
    setting = {"n_objects": 3, "n_words": 3, "rule_options": {"forgetting": 0.15}}
    log, fits = simulated_log(600, 60, rule="roth-erev", **setting), []
    for seed, study in log.groupby(log["group"] // 6):
        games = read_games(study, words=3)
        fits.append(fit_rule("roth-erev(lapse=0)", games, resamples=40, runs=1, seed=seed, jobs=1))
    covered = sum(low <= 0.15 <= high for one in fits for low, high in one.intervals.values())
    assert 95 - 3 * math.sqrt(95 * 0.05) <= covered < 100
    assert_near([one.parameters["forgetting"] for one in fits], 0.15)


@pytest.fixture(scope="module")
def centola(real_data):
    return load_games("centola-2015"), load_games("centola-2018")


def test_the_name_games_load_whole(centola):
    assert [len(games.groups) for games in centola] == [11, 10]
    assert [np.count_nonzero(games.outcomes) for games in centola] == [11_507, 11_385]


@pytest.mark.full
@pytest.mark.parametrize(
    ("rule", "log_losses", "rmses"),
    [
        ("best-response(memory=12, lapse=0.3)", (1.0911, 0.8107), (0.231, 0.177)),
        ("best-response(memory=12, lapse=0.02)", (1.5344, 0.9795), (0.115, 0.127)),
        ("threshold(memory=12, lapse=0.18)", (1.1307, 0.7502), (0.442, 0.270)),
    ],
)
def test_name_games_against_independent_programs(centola, rule, log_losses, rmses):
    first = fit_rule(rule, centola[0], test=centola[1])
    both = first, first.test
    assert [[*one.sizes().values()][:3] for one in both] == [[11, 6355, 11507], [10, 7673, 11385]]
    assert [one.baseline["log_loss"] for one in both] == pytest.approx([2.0252, 2.0990], abs=1e-4)
    assert [one.log_loss for one in both] == pytest.approx(log_losses, abs=1e-4)
    assert [one.match_rmse for one in both] == pytest.approx(rmses, abs=0.02)


@pytest.mark.full
def test_the_default_wins_both_tests_on_games_that_it_has_not_seen(centola):
    found = fit_rule("recency", centola[1], fixed={**RULES["recency"].options, "lapse": 0})
    assert found.log_loss <= 0.40
    assert found.match_rmse <= 0.125


@pytest.mark.full
def test_hawkins_against_an_independent_program(real_data):
    games = load_games("hawkins")
    quarters = games.log.groupby((games.log["round"] - 1) // 24)["success"].mean()
    assert quarters.round(4).tolist() == [0.4642, 0.6617, 0.7723, 0.8337]
    for forgetting, expected in ((0, [2.2640, 1.0637]), (0.2, [2.0914, 0.9788])):
        found = fit_rule("roth-erev", games, fixed={"forgetting": forgetting, "lapse": 0}, runs=1)
        sides = -np.log(found.episodes[["speaker_chance", "hearer_chance"]]).mean()
        assert sides.tolist() == pytest.approx(expected, abs=1e-4)
    assert found.sizes() == {"groups": 127, "rows": 12192, "choices": 24384, "cells": 24}


def only_word_0(game, speaker, topic):
    return (np.arange(game.n_words) == 0) * 1.0


def test_a_words_number_does_not_tell_which_is_said_first():
    log = pd.DataFrame({"group": range(100), "speaker": "a", "hearer": "b", "word": "x"})
    rule = Rule(name="first", speak=speak_by(only_word_0))
    assert_near(chances(rule, read_games(log.assign(success=True), words=4), lapse=0), 1 / 4)


def test_two_values_for_one_option_are_refused():
    with pytest.raises(LexiconError, match="memory has one value in brackets"):
        fit_rule("threshold(memory=3)", read_games(at_once(*["a,b,x,y"] * 2)), fixed={"memory": 4})
