"""Logs with a row for each player and round give the games of their tidy form."""

import random

import pandas as pd
import pytest
from helpers import invoke

from lexicon_abm import FileError, read_games

N_PLAYERS, N_ROUNDS = 6, 8


def tidy(seed):
    """Two sessions, which use the same ids. The lower id is listed first."""
    rng, rows = random.Random(seed), []
    for session in ("x7", "b2"):
        for number in range(1, N_ROUNDS + 1):
            ids = rng.sample(range(1, N_PLAYERS + 1), N_PLAYERS)
            for pair in sorted(sorted(ids[at : at + 2]) for at in range(0, N_PLAYERS, 2)):
                rows.append([session, number, *pair, *rng.choices(["ada", "bea", "cleo", ""], k=2)])
    return pd.DataFrame(rows, columns=["group", "round", "speaker", "hearer", "word", "reply"])


def by_player(log):
    """In the order of sessions, rounds and players."""
    log = log.assign(pair=N_PLAYERS // 2 - log.groupby(["group", "round"]).cumcount())
    first = log.rename(columns={"speaker": "player", "hearer": "partner"})
    second = {"hearer": "player", "speaker": "partner", "word": "reply", "reply": "word"}
    rows = pd.concat([first, log.rename(columns=second)])
    return rows.sort_values(["group", "round", "player"], ascending=[False, True, True])


def otree(rows):
    return pd.DataFrame(
        {
            "participant.id_in_session": rows["player"],
            "participant.code": rows["group"] + rows["player"].astype(str),
            "participant._is_bot": 0,
            "player.id_in_group": 1 + (rows["player"] > rows["partner"]),
            "player.role": "",
            "player.payoff": 0.5,
            "player.name": rows["word"],
            "player.other": rows["partner"].astype(float),
            "group.id_in_subsession": rows["pair"],
            "subsession.round_number": rows["round"],
            "session.code": rows["group"],
        }
    )


BY_NUMBER = "player=participant.id_in_session, word=player.name, ignore=*"


@pytest.mark.parametrize("order", [None, ["participant.id_in_session"]])
@pytest.mark.parametrize("partner", ["", ", partner=player.other"])
def test_an_export_of_otree(tmp_path, partner, order):
    export = otree(by_player(log := tidy(1)))
    export = export.sort_values(order, kind="stable") if order else export
    export.to_csv(path := tmp_path / "otree.csv", index=False)
    games = read_games(path, columns=BY_NUMBER + partner)
    assert games.digest == read_games(log).digest
    assert repr(games).startswith("<Games: 48 meetings of 12 players in 2 populations; both name")


def test_otrees_own_headings_are_known_and_the_command_counts(tmp_path):
    otree(by_player(tidy(2))).to_csv(path := tmp_path / "otree.csv", index=False)
    flags = ["--columns", "word=player.name, ignore=*", "--folds", 3]  # refused after reading
    said = invoke("fit", "--games", path, "--rule", "recency", *flags).stderr
    assert "Read 48 meetings of 12 players in 2 populations" in said
    assert "pair=group.id_in_subsession, group=session.code, round=subsession.round_number" in said


def test_an_export_of_empirica():
    rows = by_player(log := tidy(3))
    ids = {number: f"01H{ord('z') - number:c}" for number in range(1, N_ROUNDS + 1)}
    names = {"player": "playerID", "group": "gameID", "round": "roundID", "word": "value"}
    export = rows.assign(round=rows["round"].map(ids)).rename(columns=names).drop(columns="pair")
    with pytest.raises(FileError, match='"rounds=named"'):
        read_games(export, columns="word=value")
    assert read_games(export, columns="word=value, rounds=named").digest == read_games(log).digest
    unordered = pd.concat([export[export["playerID"] != 6], export[export["playerID"] == 6][::-1]])
    with pytest.raises(FileError, match="not in playing order"):
        read_games(unordered, columns="word=value, rounds=named")


def test_without_rounds_the_rows_are_in_playing_order():
    rows = by_player(log := tidy(4)).drop(columns=["round", "pair"])
    assert read_games(rows).digest == read_games(log).digest
    with pytest.raises(FileError, match="not in playing order"):
        read_games(rows.sort_values("player", kind="stable"))


def table(text):
    header, *rows = (line.split(",") for line in text.split())
    return pd.DataFrame(rows, columns=header)


def test_a_speaker_with_one_hearer_or_several():
    rows = table("""
        player,round,pair,role,context,topic,word,guess
        b,1,1,Matcher,cup;dog,,,dog
        a,1,1,Director,dog;cup,dog,wug,
        a,2,1,Matcher,,cup,dax,dog
        b,2,1,Director,cup;dog,cup,dax,
        c,2,1,Matcher,,cup,dax,cup
    """)
    expected = table("""
        episode,round,speaker,hearer,context,topic,word,guess
        1,1,a,b,cup;dog,dog,wug,dog
        2,2,b,a,cup;dog,cup,dax,dog
        2,2,b,c,cup;dog,cup,dax,cup
    """)
    assert read_games(rows).digest == read_games(expected).digest
    numbered = rows.replace({"Director": 2.0, "Matcher": 1.0})
    with pytest.raises(FileError, match=r'"speaker_is=1".*"speaker_is=2"'):
        read_games(numbered)
    assert read_games(numbered, columns="speaker_is=2").digest == read_games(expected).digest


@pytest.mark.parametrize(
    ("answer", "last"),
    [("skip", ["b", "y", False]), ("keep", ["bot", "z", False]), ("scripted", ["bot", "z", True])],
)
def test_a_partner_without_a_row(answer, last):
    rows = table(
        "player,round,partner,word,reply a,1,b,x, b,1,a,x, a,2,b,x,y b,2,a,, a,3,bot,x,z b,3,,,"
    )
    with pytest.raises(FileError, match=f'row 5: .* 1 of 6 rows.*"unpaired={answer}"'):
        read_games(rows)
    log = read_games(rows, columns=f"unpaired={answer}").log
    assert log[["hearer", "reply", "hearer_scripted"]].iloc[-1].tolist() == last


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("player,round,partner,word a,1,b,x b,1,c,x c,1,b,x", "row 1: .* whose row .* has c"),
        ("player,round,partner,word a,1,2,x b,1,1,x", "no two rows are of one meeting"),
        ("player,round,pair,word a,1,1,x b,1,1,x a,1,2,x", "row 3: .*several sessions"),
        ("player,round,pair,word a,1,1,x b,1,1,x c,1,1,x", "row 1: this pair has 3 players"),
        ("player,partner,word a,b,x b,a,x a,b,y a,b,z b,a,z", "different numbers of rows"),
        ("player,partner,role,word,success a,b,sender,,1 b,a,receiver,x,1", "the hearer has the"),
        ("player,partner,word" + " a,b,x b,a," * 5, "only one player spoke"),
        ("player,partner,word" + " a,b,x b,a,x a,b,y b,a,y" * 3, "only one player spoke"),
        ("player,pair,word a,1,x b,1,x", "needs its round"),
        ("player,round,word a,1,x b,1,x", '"partner=\\?".*"pair=\\?"'),
        ("player,partner,word,reply a,b,x,y b,a,z,x", "the reply is 'y' here, but 'z'"),
        ("player,partner,word,topic a,b,x,dog b,a,x,cup", "the topic is 'dog' here, but 'cup'"),
        ("player,partner,word,topic,guess a,b,x,dog, b,a,,,dog", "which player spoke"),
        ("player,partner,role,word,success a,b,sender,x,1 b,a,sender,x,1", "has 2 speakers"),
        ("player,partner,word,success a,b,x,1 b,a,y,1", "success is TRUE, which"),
    ],
)
def test_rows_that_do_not_fit_together(text, cause):
    with pytest.raises(FileError, match=cause):
        read_games(table(text))


def test_what_an_export_leaves_empty():
    rows = table("player,round,partner,word a,1,b,x b,1,,y a,2,,x b,2,a,y")
    assert read_games(rows).log["reply"].tolist() == ["y", "y"]
    header = "player,round,pair,role,topic,word,guess "
    played = "a,1,1,sender,cup,x, b,1,1,receiver,,,cup a,2,1,sender,dog,y, b,2,1,receiver,,,cup"
    unplayed = " a,3,1,sender,,, b,3,1,receiver,,, a,4,1,,,, b,4,1,,,,"
    assert (
        read_games(table(header + played + unplayed)).digest
        == read_games(table(header + played)).digest
    )


def test_rounds_that_start_again_in_each_block():
    rows = by_player(log := tidy(6)).drop(columns="pair")
    rows = rows.assign(block=(rows["round"] > 2), round=rows["round"] - 2 * (rows["round"] > 2))
    with pytest.raises(FileError, match=r"round=block\+round"):
        read_games(rows, columns="ignore=block")
    assert (
        read_games(rows, columns="round=block+round, rounds=named").digest == read_games(log).digest
    )


@pytest.mark.parametrize("dropped", [[], ["round"]])
def test_a_pairs_number_is_not_taken_for_a_population(dropped):
    log = tidy(5).rename(columns={"group": "session"})
    log = log.assign(Group=log.groupby(["session", "round"]).cumcount()).drop(columns=dropped)
    with pytest.raises(FileError, match=r"changes session\+Group.*take it out of group"):
        read_games(log, columns="group=session+Group")
    assert len(read_games(log, columns="group=session, ignore=Group").groups) == 2
    with pytest.raises(FileError, match='"ignore=Group"'):
        read_games(log[log["session"] == "x7"].drop(columns="session"))
