"""Logs as people type them and as we write them, and the command that fits them."""

import json

import pandas as pd
import pytest
from helpers import as_python, invoke

from lexicon_abm import LexiconError, compare, differences, fit_rule, read_games

TYPED = """group,round,speaker,hearer,context,topic,word,guess,success
one,1,Ana,Ben,cup dog,cup,bosa,dog,FALSE
one,2,Ben,Ana,dog hat,dog,manu,dog,TRUE
one,3,Ana,Ben,hat cup,cup,,,FALSE
two,1,Ana,Cai,cup dog,dog,bosa,dog,TRUE
"""


@pytest.fixture(autouse=True)
def in_python():
    with as_python():
        yield


@pytest.fixture
def write(tmp_path):
    def write(text, name="log.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        TYPED.replace(",", ";").replace("group;round", "Group; Round"),
        "Study 1\n\n" + TYPED.replace("FALSE", "0").replace("TRUE", "yes") + "\n,,,,,,,,\n",
        TYPED.replace("cup dog", '"cup, dog"')
        .replace("dog hat", "dog; hat")
        .replace(",,,", ",NA,NA,"),
    ],
)
def test_a_log_as_people_save_it(write, text):
    games = read_games(write(text))
    assert games.digest == read_games(write(TYPED)).digest
    assert games.outcomes.tolist() == [[2, 2], [2, 2], [0, 0], [2, 2]]
    assert games.log["context"][1] == ("dog", "hat")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("success", "mood", "no role is known for mood.*keep=mood"),
        ("bosa,dog,FALSE", "bosa,hat,FALSE", "line 2: the guess 'hat' is not in the context"),
        ("hat,dog,manu", "hat,cup,manu", "line 3: the topic 'cup' is not in the context"),
        ("Ben,Ana", "Ana,Ana", "line 3: Ana meets themselves"),
        ("Ben,Ana", "Ben,ana", "line 3: 'Ana' and 'ana' look alike"),
        ("manu", "Bosa", "line 3: 'bosa' and 'Bosa' look alike"),
        ("manu", "-", "line 3: - may stand for no answer"),
        ("manu", "na", "line 3: na may stand for no answer"),
        ("Ana,Cai", "Ana,", "line 5: the hearer is empty"),
        ("dog hat", "dog dog", "line 3: an object is in view twice"),
        ("dog,FALSE", "dog,TRUE", "line 2: success is TRUE, which the topic and the guess"),
        ("dog,FALSE", "dog,maybe", "line 2: success is 'maybe'"),
        ("cup,,,", "cup,,hat,", "line 4: the hearer answers, but there is no word"),
        ("two,1", "one,1", "line 5: player Ana has a later round above"),
        ("one,2", "one,second", "line 3: round is 'second'"),
        ("one,2", "one,1.5", "line 3: round is '1.5': write a whole number"),
        ("group,round", "episode,group", "episode is 'one'"),
        ("success", "reply", "keep one"),
        ("word", "label", "which column is word"),
    ],
)
def test_a_malformed_log_says_where_and_why(write, old, new, cause):
    with pytest.raises(LexiconError, match=cause):
        read_games(write(TYPED.replace(old, new, 1)))


def test_an_episode_has_one_speaker(write):
    with pytest.raises(LexiconError, match="line 3: this episode has a row above"):
        read_games(write(TYPED.replace("one,2", "one,1").replace("round", "episode")))


def test_without_rounds_each_speakers_episodes_are_counted():
    log = pd.DataFrame({"speaker": list("acab"), "hearer": list("bacd"), "word": "x", "reply": "x"})
    assert read_games(log).log["round"].tolist() == [1, 1, 3, 2]


@pytest.mark.parametrize("exchange", [[], ["--exchange", "simultaneous"]])
def test_our_own_logs_are_read(tmp_path, exchange):
    flags = ["run", "--rule", "observational", "--agents", 4, "--objects", 3, "--samples", 2]
    flags += ["--max-episodes", 30, "--seed", 1, "--jobs", 1, *exchange]
    paths = [tmp_path / "log.csv", tmp_path / "log.parquet"]
    for path in paths:
        assert invoke(*flags, "--log", path).exit_code == 0
    first, second = map(read_games, paths)
    assert first.digest == second.digest
    assert first.log["success"].tolist() == pd.read_parquet(paths[1])["success"].tolist()
    # Whatever the rule did has a chance under it.
    assert fit_rule("observational(lapse=0)", first, runs=1).log_loss < 2


def named(*pairs, lab):
    rows = [f"{lab},{lab}1,a,b,{word},{reply}\n" for word, reply in pairs]
    return "".join(rows)


def test_the_command_with_folds_by_a_column_by_hand(write, tmp_path):
    # Both know only x, so a new name has a chance of lapse / 2. It is one of the eight choices.
    south, north = named("xx", "xx", "xx", lab="south"), named("xx", "xx", "xy", lab="north")
    log = write("lab,group,speaker,hearer,word,reply\n" + south + north)
    flags = ["fit", "--games", log, "--rule", "best-response(memory=1)", "--jobs", 1]
    outputs = ["--out", tmp_path / "rows.csv", "--plot", tmp_path / "fit.png"]
    flags += ["--folds", "lab", "--test", log, "--columns", "keep=lab"]
    printed = json.loads(invoke(*flags, *outputs, "--json").stdout)
    assert (printed["groups"], printed["choices"], printed["match_rmse"]) == (2, 8, None)
    assert printed["parameters"] == {"memory": 1, "lapse": pytest.approx(1 / 4, abs=1e-5)}
    assert printed["log_loss"] == printed["test"]["log_loss"] == pytest.approx(0.37677, abs=1e-5)
    assert printed["aic"] == pytest.approx(16 * printed["log_loss"] + 2)
    assert printed["bic"] == pytest.approx(16 * printed["log_loss"] + 2.07944, abs=1e-5)
    assert printed["cv_log_loss"] is None
    assert "cv_log_loss is infinite" in printed["notes"][-1]
    assert pd.read_csv(tmp_path / "rows.csv")["hearer_chance"][5] == pytest.approx(1 / 8, abs=1e-5)
    assert (tmp_path / "fit.png").stat().st_size > 10_000
    assert "(guessing)" in invoke(*flags, "--rule", "threshold(memory=2)").stdout


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "either --games"),
        (["--games", "hawkins", "--words", 3], "--words describes a file"),
        (["--games", "LOG", "--learner", "cooc"], "--learner goes with --experiments"),
        (["--experiments", "xsl", "--rule", "threshold"], "--rule goes with --games"),
        (["--games", "LOG", "--words", 1], "one group has used 2"),
        (["--games", "LOG", "--folds", 3], "whole groups, and there are only 2"),
        (["--games", "LOG", "--folds", "lab"], "no column 'lab'"),
        (["--games", "LOG", "--objective", "curves"], "needs match_rmse"),
        (["--games", "LOG", "--objective", "squares"], "choose from likelihood"),
        (["--games", "LOG", "--resamples", 5], "from 40"),
    ],
)
def test_flags_that_cannot_be_heeded(write, flags, cause):
    result = invoke("fit", *(write(TYPED) if flag == "LOG" else flag for flag in flags))
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr


def test_fits_to_different_games_are_not_compared(write):
    fits = {
        words: fit_rule("roth-erev(forgetting=0, lapse=0)", read_games(write(TYPED), words=words))
        for words in (2, 3)
    }
    with pytest.raises(LexiconError, match="different data"):
        compare(fits)


def test_groups_without_cells_give_no_confidence_in_curves(write):
    rows = named(*["xx", "xy"] * 10, lab="large") + named("xx", "xx", lab="small")
    games = read_games(write("lab,group,speaker,hearer,word,reply\n" + rows), columns="ignore=lab")
    with pytest.raises(LexiconError, match="only one is scored"):
        fit_rule("best-response(memory=1)", games, objective="curves", resamples=40, jobs=1)
    fits = {p: fit_rule(f"best-response(memory=1, lapse={p})", games, runs=1) for p in (0.2, 0.9)}
    has_interval = differences(fits).set_index("score")["low"].notna()
    assert has_interval.to_dict() == {"log_loss": True, "match_rmse": False}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,a,b,x,y 2,a,c,x,x 1,c,d,x,z 2,d,b,z,y", "line 4: the rows are sorted by speaker"),
        ("1,a,b,x,y 1,b,a,y,x 2,a,b,x,x 2,b,a,x,x", "line 2: this meeting also has a row"),
    ],
)
def test_a_sheet_that_goes_player_by_player(write, rows, cause):
    with pytest.raises(LexiconError, match=cause):
        read_games(write("round,speaker,hearer,word,reply\n" + rows.replace(" ", "\n")))


def test_an_outcome_that_was_not_noted_is_no_failure(write):
    with pytest.raises(LexiconError, match="line 4: success is empty"):
        read_games(write("speaker,hearer,word,success\na,b,x,1\na,b,,\nb,a,x,\n"))


def test_arguments_that_cannot_be_heeded():
    log = pd.DataFrame({"speaker": "a", "hearer": "b", "word": list("xy"), "reply": "x"})
    with pytest.raises(LexiconError, match="`hearer` has no effect"):
        fit_rule("observational(hearer=matching)", read_games(log))
    with pytest.raises(LexiconError, match="from `read_games`"):
        fit_rule("threshold", read_games(log), test=log)
