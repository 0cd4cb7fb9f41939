"""Names, numbers and lists mean the same to every reader; and errors carry their question."""

# ruff: noqa: RUF001 (full-width letters are meant)

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from read_back import answers_to, chat, contacts, corpus, experiment, games, gold, network

from lexicon_abm import (
    FileError,
    LexiconError,
    LexiconModel,
    read_games,
    read_meetings,
    read_network,
    score_language,
)
from lexicon_abm._io.cells.lists import literal_list
from lexicon_abm._io.log_writer import write_log
from lexicon_abm.app.fields import Upload
from lexicon_abm.app.network_upload import read_upload
from lexicon_abm.learning import read_experiment

FAULTS = Path(__file__).with_name("faults")


def people_of(reader, first, second):
    """A reader's number of people in a table with these two spellings, and one other name."""
    ends = {"one": [first, "Zoe"], "other": ["Zoe", second]}
    frame = pd.DataFrame(ends)
    if reader == "network":
        frame, read = frame.set_axis(["source", "target"], axis=1), network
        return lambda **told: len({*"-".join(read(frame, **told)).split("-")})
    if reader == "contacts":
        frame = frame.set_axis(["i", "j"], axis=1).assign(t=1)
        return lambda **told: len({n for c in contacts(frame, **told) for n in c[2:].split("-")})
    if reader == "meetings":
        frame = frame.set_axis(["member1", "member2"], axis=1)
        return lambda **told: len({n for group in read_meetings(frame, **told) for n in group})
    if reader == "games":
        frame = frame.set_axis(["speaker", "hearer"], axis=1).assign(word="x", reply="x")
        return lambda **told: read_games(frame, **told).log[["speaker", "hearer"]].stack().nunique()
    frame = pd.DataFrame({"participant": [first, second, "Zoe"], "words": "a", "objects": "a"})
    return lambda **told: len(read_experiment(frame, **told).conditions)


READERS = ["network", "contacts", "meetings", "games", "experiment"]


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    "pair", [("2", "2.0"), ("2", "2,0"), ("100000", "1e+05"), ("José", "Jose\u0301")]
)
def test_two_spellings_that_are_one_name(reader, pair):
    assert people_of(reader, *pair)() == 2


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("second", ["ana lee", "Ana Lee.", "Ａｎａ Lee", "Ana  Lee"])
def test_two_spellings_that_may_be(reader, second):
    read = people_of(reader, "Ana Lee", second)
    assert answers_to(read) == {"names=same": 2, "names=different": 3}


def test_words_and_objects_are_folded_instead():
    frame = pd.DataFrame({"utterance": ["Dog.", "ｄｏｇ"], "objects": ["ＤＯＧ 2.0", "dog. 2"]})
    assert corpus(frame) == ["dog: dog 2"] * 2
    assert gold(pd.DataFrame({"word": ["Dog.", "ｄｏｇ"], "object": ["2.0", "2"]})) == ["dog: 2"]


@pytest.mark.parametrize("second", ["RED", "red.", "ｒｅｄ"])
def test_attributes_that_look_alike_make_no_groups(second):
    nodes = pd.DataFrame({"id": ["a", "b"], "team": ["red", second], "age": ["３１", "4"]})
    graph = read_network(pd.DataFrame([["a", "b"]]), nodes)
    assert dict(graph.nodes(data="age")) == {"a": 31, "b": 4}
    with pytest.raises(LexiconError, match="'red'"):
        LexiconModel(graph=graph, groups="team")


def test_a_point_stays_among_fractions():
    frame = pd.DataFrame({"source": ["1.0", "1.1"], "target": ["1.1", "2.0"]})
    assert list(network(frame)) == ["1.0-1.1", "1.1-2.0"]


def test_one_question_lists_the_names_of_every_kind():
    log = pd.DataFrame({"speaker": ["Al", "al"], "hearer": "b", "word": ["x", "X"], "reply": "x"})
    with pytest.raises(FileError, match="'Al' and 'al' look alike, as do 'x' and 'X'"):
        read_games(log)


def test_nodes_that_are_declared_differ_and_edges_take_their_spelling():
    def read(target, **told):
        edges = pd.DataFrame({"source": ["Ana"], "target": [target]})
        return network(edges, nodes=pd.DataFrame({"id": ["Ana", "ana", "Ben"]}), **told)

    assert read("ana") == {"Ana-ana": None, "Ben": None}
    assert read("ben", columns="names=same") == {"Ana-Ben": None, "ana": None}


@pytest.mark.parametrize(
    ("cell", "members"),
    [
        ("['dog', \"cat's\"]", ["dog", "cat's"]),
        ("['toy car' 'a, b']", ["toy car", "a, b"]),
        ("[ 1 12]", ["1", "12"]),
        ("[1. 2.5]", ["1", "2.5"]),
        ("(np.int64(1), np.str_('a'))", ["1", "a"]),
        ('c("a", NA)', ["a"]),
        ('["caf\\u00e9", null]', ["café"]),
        ("('a',)", ["a"]),
        ("[]", []),
        ("character(0)", []),
        ("frozenset({1, 2})", ["1", "2"]),
        ("[1.e+00 2.e+03]", ["1", "2000"]),
        ("[dog]", None),
        ("[1] [2]", None),
        ("[" + "1" * 100_000 + "x]", None),
    ],
    ids=lambda one: str(one)[:20],
)
def test_lists_as_programs_print_them(cell, members):
    assert literal_list(cell) == members


def test_nan_is_a_word_in_a_data_frame_and_a_question_in_a_file(tmp_path):
    log = pd.DataFrame({"speaker": "a", "hearer": "b", "word": ["nan", "x"], "reply": ["x", None]})
    assert games(log) == ["a-b nan-x", "a-b x-"]
    log.to_csv(path := tmp_path / "log.csv")
    assert answers_to(games, path) == {
        "no_answer=nan": ["a-b -x", "a-b x-"],
        "no_answer=none": games(log),
    }
    both = answers_to(games, log.replace("nan", "NA"))
    assert both == {"no_answer=NA": ["a-b -x", "a-b x-"], "no_answer=none": ["a-b NA-x", "a-b x-"]}


def test_names_that_look_like_formulas_come_back_from_a_log(tmp_path):
    names = ["'=x", "=x", "''+y", "'z"]
    model = LexiconModel(meetings=[names], log_episodes=True, max_episodes=5, rng=1)
    model.run_model()
    write_log(model.episode_log, path := tmp_path / "log.csv")
    assert games(path) == games(model.episode_log)
    assert set(read_games(path).log[["speaker", "hearer"]].stack()) == set(names)


def test_a_language_of_lists(tmp_path):
    language = pd.read_csv(FAULTS / "language_lists.csv")
    arrays = language.assign(word=[np.array(word) for word in [[1, 12], [1, 3], [14, 12], [14, 3]]])
    arrays.to_csv(path := tmp_path / "arrays.csv")
    for table in (language, arrays, pd.read_csv(path)):
        assert score_language(table, ["shape", "size"]).compositionality == pytest.approx(1)


def sizes(path, **told):
    return [item.n for item in read_experiment(path, **told).conditions[0].items]


def people(path, **told):
    log = read_games(path, **told).log
    return len(log), len(log.melt("group", ["speaker", "hearer"]).groupby(["group", "value"]))


NUMBERED = [["1", "2", "3"], ["2", "4"], ["3", "4", "5"]]
NAMED = [["ana", "ben", "cai"], ["ben", "dee"], ["cai", "dee", "eve", "fay"]]
CONTEXTS = ["Ana>Ben wug: cup for dog of dog/cup", "Ben>Ana dax: cup for cup of cup/key"]
TIMED = ["50 eve>ana", "10 ana>ben", "30 cai>dee", "20 ben>cai", "40 dee>eve", "45 dee>dee"]


@pytest.mark.parametrize(
    ("read", "name", "expected"),
    [
        (people, "games_ids_with_point.csv", (6, 4)),
        (games, "games_context_list.csv", [*CONTEXTS, "Ana>Ben wug: dog for dog of key/dog"]),
        (read_meetings, "meetings_incidence.csv", [["Ana", "Ben", "Cai"], ["Cai", "Dev"]]),
        (read_meetings, "meetings_dated.csv", NAMED),
        (read_meetings, "meetings_lines.jsonl", [*NUMBERED, ["1", "5"]]),
        (read_meetings, "meetings_nested.json", NUMBERED),
        (read_meetings, "meetings_hif.json", [["a", "b", "c"], ["c", "d"]]),
        (read_meetings, "meetings_loner.txt", NUMBERED),
        (contacts, "contacts_speaker_hearer.csv", TIMED),
        (chat, "chat_underlined.cha", ["the banana: banana"]),
    ],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_what_was_once_misread(read, name, expected):
    assert read(FAULTS / name) == expected


WEEKDAYS = [
    [day, *group] for day, group in zip(["Monday", "Tuesday", "Wednesday"], NAMED, strict=True)
]
HEADINGS = ["host", "guest", "second guest", "third guest"]
FIVE_MEETINGS = ["red-blue", "blue-red", "red-green", "green-green", "green-green"]


@pytest.mark.parametrize(
    ("read", "name", "readings"),
    [
        (
            network,
            "network_case.csv",
            {
                "names=same": dict.fromkeys(["Ana-Ben", "Ben-Cai", "Ana-Cai"]),
                "names=different": dict.fromkeys(["Ana-Ben", "Ben-Cai", "Cai-ana"]),
            },
        ),
        (
            sizes,
            "experiment_thousands.csv",
            {"decimal=point": [2000, 4000], "decimal=comma": [2, 4]},
        ),
        (people, "games_pair_number.csv", {"ignore=Group": (6, 4), "players=per-group": (6, 7)}),
        (
            games,
            "games_both_sides.csv",
            {"player=speaker, partner=hearer": [f"Ana-Ben {words}" for words in FIVE_MEETINGS]},
        ),
        (people, "games_many_columns.csv", {"ignore=*": (3, 2)}),
        (read_meetings, "meetings_labelled.csv", {"ignore=1": NAMED, "members=*": WEEKDAYS}),
        (
            read_meetings,
            "meetings_own_headings.csv",
            {
                "header=yes, members=*": [*NAMED, ["ana", "fay"]],
                "header=yes": "a further question",
                "title=yes": [*NAMED, ["ana", "fay"]],
                "header=no": [HEADINGS, *NAMED, ["ana", "fay"]],
            },
        ),
        (
            network,
            "network_first_edge.txt",
            {"title=yes": dict.fromkeys(["cai-dan", "dan-eve", "cai-eve"])},
        ),
        (
            contacts,
            "contacts_or_weights.txt",
            {
                "format=sociopatterns": ["1 2-20", "2 3-40", "3 1-60"],
                "format=snap": ["20 1-2", "40 2-3", "60 3-1"],
            },
        ),
    ],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_each_answer_reads_the_file_as_it_says(read, name, readings):
    assert answers_to(read, FAULTS / name) == readings


@pytest.mark.parametrize("twenty", ["20", "21"])
def test_multiples_of_twenty_decide_nothing(twenty, tmp_path):
    text = (FAULTS / "contacts_or_weights.txt").read_text().replace("20", twenty)
    (path := tmp_path / "list.txt").write_text(text)
    assert network(path) == {"1-2": int(twenty), "2-3": 40, "1-3": 60}
    assert list(answers_to(contacts, path)) == ["format=sociopatterns", "format=snap"]


def test_an_object_that_is_never_a_topic_needs_a_context():
    with pytest.raises(FileError, match=r"line 2: the guess 'key'.*add a column context"):
        games(FAULTS / "games_hidden_object.csv")


def test_one_refusal_has_all_that_is_open():
    path = FAULTS / "experiment_export.csv"
    with pytest.raises(FileError) as raised:
        experiment(path, columns="phase=Screen Kind")
    error, headings = pickle.loads(pickle.dumps(raised.value)), path.read_text().split("\n")[0]
    assert (error.path, error.setting, list(error.headings)) == (
        path,
        "columns",
        headings.split(","),
    )
    assert (error.needed_roles, error.roles) == (["words", "objects"], {"phase": [5]})
    assert {"accuracy", "words"} <= set(error.open_roles) - {"phase"}
    assert headings.replace(",", " | ") in str(error)
    assert "no role is known for Row Number, Recorded At, Sound Played" in error.cause
    assert [one.value for one in error.answers if one.value] == ["ignore=*"]
    told = "phase=5, words=Sound Played, objects=7+8, accuracy=Was Correct, ignore=*"
    with pytest.raises(FileError, match="name its own in a column 'answer'"):
        experiment(path, columns=told)


def test_whole_numbers_are_asked_for_as_such():
    frame = pd.DataFrame({"words": "a", "objects": "a", "accuracy": [None, 1], "n": [None, "many"]})
    with pytest.raises(FileError, match="row 2: n is 'many': write a whole number, such as 3"):
        experiment(frame)


def test_numbers_with_marks_between_thousands():
    frame = pd.DataFrame({"from": ["a", "b"], "to": "c", "weight": ["1.234,5", "2.000"]})
    assert answers_to(network, frame) == {"decimal=comma": {"a-c": 1234.5, "b-c": 2000}}
    with pytest.raises(FileError, match="the decimal mark is a comma"):
        network(frame.replace("2.000", "2.5"), columns="decimal=comma")


def test_the_app_refuses_many_declared_nodes_before_it_makes_them():
    upload = Upload("big.net", b"*Vertices 2000000\n*Edges\n1 2\n")
    with pytest.raises(FileError, match="2,000,000 nodes are over the limit of 50,000"):
        read_upload(upload, None, None, None, 50_000)
