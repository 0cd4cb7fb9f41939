"""Abstentions, changes that a log does not show, noise at once, and meetings written twice."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import InPython, as_python, invoke

from lexicon_abm import LexiconError, LexiconModel, fit_rule, read_games, run_samples
from lexicon_abm.features.episode_log import Log
from lexicon_abm.replay.rule_replay import RuleReplay
from lexicon_abm.rulekit import Rule, speak_by
from lexicon_abm.rules import BEST_RESPONSE

LOGGED = {"until": "max-episodes", "log_episodes": True}
GAME = {"rule": "best-response", "n_agents": 6, "n_words": 6, **LOGGED, "rng": 1}


@pytest.fixture(autouse=True)
def in_python():
    with as_python():
        yield


def played(episodes=20, **changes):
    model = LexiconModel(**GAME | changes)
    model.play(episodes)
    return model


def true_loss(log, rule="best-response(memory=12, lapse=0)"):
    return fit_rule(rule, read_games(log), runs=1).log_loss


def guessing(**columns):
    log = pd.DataFrame({"speaker": "a", "hearer": "b", "word": list("xxxy"), "topic": "cup"})
    return log.assign(context="cup dog", guess=["", "cup", "", "dog"], **columns)


def test_no_guess_is_a_choice_and_a_time_out_is_not():
    games = read_games(guessing(abstained=[True, False, False, False]), words=2)
    found = fit_rule("observational(lapse=0.3)", games, runs=1)
    # b abstains from a word that it does not know. A lapse has three outcomes.
    assert found.episodes["hearer_chance"].tolist() == pytest.approx(
        [0.8, 0.8, np.nan, 0.1], nan_ok=True
    )
    assert found.curves()[["people", "rows"]].to_numpy().tolist() == [[1 / 3, 3]]
    # This rule guesses even where it has nothing to go on.
    found = fit_rule("roth-erev(forgetting=0, lapse=0.3)", games, runs=1)
    assert found.episodes["hearer_chance"][0] == pytest.approx(0.1)


def test_a_hearer_who_lapses_abstains_as_often_as_it_picks_each_object():
    games = read_games(guessing(abstained=[True, False, False, False]))
    share = RuleReplay("observational", {"lapse": 1}, games).simulate({}, 1, 400)[0][1]
    assert abs(share - 1 / 3) < 4 * np.sqrt(2 / 9 / 400)


def test_a_failure_without_a_guess_must_say_which_it_is():
    success = [False, True, False, False]
    with pytest.raises(LexiconError, match=r"row 1: a failure with no guess.*column abstained"):
        read_games(guessing(success=success))
    for log in (guessing(), guessing(success=success, abstained=False)):
        assert read_games(log).outcomes[:, 1].tolist() == [0, 2, 0, 2]
    with pytest.raises(LexiconError, match="row 2: abstained is TRUE, but there is a guess"):
        read_games(guessing(abstained=True))


def test_the_curve_of_success_counts_hearers_who_made_no_guess():
    settings = {"rule": "naming-game", "n_agents": 12, "n_objects": 3, "max_episodes": 100}
    log = run_samples(1, **settings, **LOGGED, seed=1, jobs=1, progress=False).episode_log
    games = read_games(log, words="free")
    curves = fit_rule("naming-game(beta=1, lapse=0)", games, runs=1).curves()
    in_the_log = log["success"].groupby((games.log["round"] - 1) // games.block).mean()
    assert curves["people"].tolist() == pytest.approx(in_the_log.tolist())
    assert curves["people"][0] < 0.2


def test_a_true_lapse_of_0_is_fitted_as_0():
    found = fit_rule("best-response(memory=12)", read_games(played(60).episode_log), runs=1, jobs=1)
    assert found.parameters["lapse"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"turnover": 0.05}, "`turnover`"),
        ({"turnover": 0.001, "learning_age": 3}, "`turnover`"),
        ({"lexicons": "random", "groups": 6}, "`lexicons`"),
        ({"committed": 0.34}, "`committed`"),
        ({"committed_nodes": [1]}, "`committed_nodes`"),
        ({"kinds": {"a": {}, "b": {"rule_options": {"memory": 2}}}}, "`kinds`"),
        ({"rule": "supervised", "resolution": 4, "relearning": True}, "`relearning`"),
        ({"agent_class": InPython}, r"agents' own speak\(\)"),
    ],
)
def test_settings_whose_effect_is_not_logged(changes, cause):
    with pytest.raises(LexiconError, match=f"row 1: .* {cause} on the agents.*without that.$"):
        read_games(played(**changes).episode_log)


def assign(model):
    model.population[0].counts = np.eye(1, 6, 5, dtype=int) * model.resolution


def teach(model):
    first, second = model.fork().population[:2]
    model.population[1].learn_as_hearer(first.talk_to(second))


def commit(model):
    model.population[0].committed = True


def come_back(model):
    model.population[0].remove()
    model.add_agent(0)


def assign_and_remove_another(model):
    assign(model)
    model.population[1].remove()


CHANGES = [
    (assign, "changes to agents outside episodes"),
    (teach, "changes to agents outside episodes"),
    (assign_and_remove_another, "changes to agents outside episodes"),
    (commit, "committed agents"),
    (come_back, "an earlier one's name"),
    (lambda model: model.fork(rule_options={"memory": 12}, rule="threshold"), "another rule"),
    (lambda model: model.fork(turnover=0.5), "`turnover`"),
]


@pytest.mark.parametrize(("change", "cause"), CHANGES)
def test_after_a_change_only_the_earlier_rows_are_read(change, cause, tmp_path):
    model = played()
    before = true_loss(model.episode_log)
    (change(model) or model).save(tmp_path / "model.npz")
    model = LexiconModel.load(tmp_path / "model.npz").fork(turnover=0)
    model.play(5)
    log = model.episode_log
    with pytest.raises(LexiconError, match=f"row 21: .*{cause}.*in which unlogged is empty"):
        read_games(log)
    assert true_loss(log[log["unlogged"] == ""]) == before
    assert len(read_games(log, columns="ignore=unlogged").log) == 25


def test_a_word_that_was_invented_outside_an_episode():
    model = played(0, rule="naming-game")
    model.population[0].speak(0)
    model.play(5)
    with pytest.raises(LexiconError, match="outside episodes"):
        read_games(model.episode_log)


def test_agents_may_come_and_go_under_our_rules():
    def with_a_guest(rule):
        model = played(rule=rule)
        model.population[2].remove()
        model.add_agent("guest")
        model.population[0].group = "other"
        (model := model.fork(rng=2, noise=0.1)).play(30)
        return model.episode_log

    log = with_a_guest("best-response")
    assert "guest" in set(log["speaker"])
    assert np.isfinite(true_loss(log))  # one choice against the rule would make it infinite
    with pytest.raises(LexiconError, match="come or go under a rule of your own"):
        read_games(with_a_guest(replace(BEST_RESPONSE, name="own")))


@pytest.mark.parametrize("rule", [{}, {"rule": "supervised", "resolution": 9, "n_objects": 1}])
def test_a_log_has_to_begin_with_the_run(rule):
    def log_of_a_fork(model):
        (twin := model.fork(log_episodes=True, rng=2)).play(20)
        return twin.episode_log

    log = log_of_a_fork(unplayed := played(0, **rule, log_episodes=False))
    assert len(read_games(log).log) == 20
    for rows in (log[5:], log.drop(index=5)):
        with pytest.raises(LexiconError, match="episodes of the model are missing"):
            read_games(rows)
    with pytest.raises(LexiconError, match="before the log began"):
        read_games(log_of_a_fork(played(**rule, log_episodes=False)))
    assign(unplayed)
    with pytest.raises(LexiconError, match="outside episodes"):
        read_games(log_of_a_fork(unplayed))


@pytest.mark.parametrize("exchange", ["speaker-hearer", "simultaneous"])
def test_a_checkpoint_of_format_3_kept_no_record(exchange, tmp_path, monkeypatch):
    def as_in_format_3(log, run, save=Log.save):
        values = save(log, run)
        del values["limits"]
        return values | {"rows": values["rows"][:, :8]}

    monkeypatch.setattr(Log, "save", as_in_format_3)
    (model := played(exchange=exchange)).save(tmp_path / "model.npz")
    loaded = LexiconModel.load(tmp_path / "model.npz")
    for one in (model, loaded):
        one.play(5)
    with pytest.raises(LexiconError, match="a checkpoint from an earlier release"):
        read_games(loaded.episode_log)
    vouched_for = read_games(loaded.episode_log.assign(unlogged=""))
    assert vouched_for.digest == read_games(model.episode_log).digest


def test_the_command_refuses_what_it_wrote_under_turnover(tmp_path):
    flags = ["run", "--rule", "best-response", "--agents", 4, "--samples", 2, "--jobs", 1]
    flags += ["--max-episodes", 20, "--until", "max-episodes", "--log", tmp_path / "log.csv"]
    fit = ["fit", "--games", tmp_path / "log.csv", "--rule", "best-response(memory=12, lapse=0)"]
    assert invoke(*flags, "--turnover", 0.1).exit_code == 0
    refused = invoke(*fit)
    assert (refused.exit_code, "turnover" in refused.stderr) == (2, True)
    assert invoke(*flags, "--objects", 2, "--topic", "least-known").exit_code == 0
    assert "match_rmse is absent, since under" in invoke(*fit).stdout
    assert "no curves to draw" in invoke(*fit, "--plot", tmp_path / "fit.png").stderr


def test_a_run_that_stopped_at_consensus_has_no_curves():
    model = played(1000, rule="naming-game", until="consensus")
    found = fit_rule("naming-game(beta=1, lapse=0)", read_games(model.episode_log), runs=1)
    assert (np.isfinite(found.log_loss), found.match_rmse) == (True, None)
    with pytest.raises(LexiconError, match="an `until` other than max-episodes"):
        found.curves()
    assert read_games(model.fork(until="max-episodes").episode_log).unrepeatable is None


def test_a_models_sizes_are_not_overruled():
    log = played().episode_log
    with pytest.raises(LexiconError, match="6 given words: leave it out"):
        read_games(log, words=7)
    for sizes, cause in (
        ("large", "no model wrote"),
        ("6 agents; 1 objects; 1 given words", "more words"),
    ):
        with pytest.raises(LexiconError, match=cause):
            read_games(log.assign(sizes=sizes))


def own_number(game, speaker, topic):
    return (np.arange(game.n_words) == (speaker + 2 * topic) % game.n_words) * 1.0


BY_NUMBERS = Rule(name="numbers", speak=speak_by(own_number), starts_empty=True, invents=False)


def test_a_rule_finds_the_models_own_numbers():
    games = read_games(played(rule=BY_NUMBERS, n_objects=3).episode_log)
    found = fit_rule(BY_NUMBERS, games, fixed={"lapse": 0}, runs=1)
    assert (found.episodes["speaker_chance"] == 1).all()


def test_under_noise_two_who_name_at_once_succeed_by_what_they_hear():
    log = played(100, n_agents=8, n_words=3, exchange="simultaneous", noise=0.1).episode_log
    assert ((log["word"] == log["reply"]) & ~log["success"]).any()
    assert read_games(log).log["success"].tolist() == log["success"].tolist()
    assert np.isfinite(true_loss(log))


@pytest.mark.parametrize("kept", [[], ["round"]])
def test_a_row_for_each_player_is_refused(kept):
    at_once = played(60, rule="recency", n_agents=8, exchange="simultaneous", scheduler="rounds")
    log = at_once.episode_log.assign(round=np.arange(60) // 4 + 1)
    log = log[["speaker", "hearer", "word", "reply", *kept]]
    sides = {"speaker": "hearer", "hearer": "speaker", "word": "reply", "reply": "word"}
    in_turns = played(60, rule="roth-erev", n_objects=3).episode_log.assign(round=range(60))
    in_turns = in_turns[["speaker", "hearer", "topic", "word", "guess", *kept]]
    for once, again in ((log, log.rename(columns=sides)), (in_turns, in_turns)):
        assert len(read_games(once).log) == 60
        with pytest.raises(LexiconError, match="row 1: this meeting also has a row"):
            read_games(pd.concat([once, again]).sort_index(kind="stable"))


def test_a_models_pair_may_mirror_itself():
    model = played(rule=BY_NUMBERS, n_agents=2, n_objects=1, exchange="simultaneous")
    assert not read_games(model.episode_log).log["success"].any()


def test_threshold_is_searched_just_where_it_is_not_best_response():
    def remembering(heard):
        log = pd.DataFrame({"speaker": "a", "hearer": "b", "word": "x", "reply": [*heard, "x"]})
        return read_games(log)

    def differs(memory):
        """The commonest word of an unequal memory is weakest where it fills two places."""
        games = remembering(["x", "x", *(f"w{n}" for n in range(memory - 2))])
        own, best = (
            RuleReplay(rule, {"memory": memory, "lapse": 0}, games).likelihoods({}, 0)
            for rule in ("threshold", "best-response")
        )
        return not np.array_equal(own, best)

    lowest = RuleReplay("threshold", {}, remembering("xx")).ranges["memory"].low
    assert [memory for memory in range(2, 9) if differs(memory)] == list(range(int(lowest), 9))
