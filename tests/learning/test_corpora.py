import csv
import hashlib
import socket
import threading
import unicodedata
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora import rollins as source
from lexicon_abm.learning.corpora.corpus_files import read_corpus
from lexicon_abm.learning.corpora.gold_files import read_gold
from lexicon_abm.learning.corpora.text import corpus_from_lists, tokenise

HEADER = "utterance,objects\n"
TWO = [(["a", "dog"], ["dog", "ball"]), (["hi"], [])]
NUMBERED = {"columns": "utterance=1, objects=2"}
MADE_UP = {"words.txt": b"a dog\nhi\n", "objects.txt": b"dog ball\nNA\n", "gold.txt": b"dog dog\n"}


def spelled(tokens):
    return [[tokens.names[index] for index in ids] for ids in tokens.by_situation()]


def situations(corpus):
    return list(zip(spelled(corpus.words), spelled(corpus.objects), strict=True))


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """Downloads go to a loopback port on which nothing listens, and to an empty cache."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        monkeypatch.setattr(source, "ROLLINS", replace(source.ROLLINS, url=url))
        monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def write(tmp_path):
    def write(text, name="corpus.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('Dog, "dog" DOG! dog...dog', "dog dog dog dog dog"),
        ("Don't don\u2019t \u2018no\u2019", "don't don't no"),
        ("Café " + unicodedata.normalize("NFD", "café"), "café café"),
        ("कुत्ता देखो। كَلْب", "कुत्ता देखो كَلْب"),
        ("peek-a-boo -- well\u2014no,yes 3.5 toy_1", "peek-a-boo well no yes 3.5 toy_1"),
        ("a👩\u200d🔧✅", "a 👩\u200d🔧 ✅"),
        ("NA na null", "na na null"),
        ("İki ra\u00adbbit\u00a0hole", "iki rabbit hole"),
    ],
)
def test_words(text, words):
    assert tokenise(text) == words.split()


@pytest.mark.parametrize(
    ("cells", "objects"),
    [
        (["Dog ball", "007 toy_1 DOG"], [["dog", "ball"], ["007", "toy_1", "dog"]]),
        (["teddy bear; ball", "Teddy  Bear"], [["teddy bear", "ball"], ["teddy bear"]]),
        (["car|ball", "toy car"], [["car", "ball"], ["toy car"]]),
        (["toy,car", "toy car;", "toy car"], [["toy", "car"], ["toy car"], ["toy car"]]),
        (["['a b', 'c']", "[]", "-"], [["a b", "c"], [], []]),
        ([["Teddy bear", 7], None, "NA", ["NA"], float("nan")], [["teddy bear", "7"], *[[]] * 4]),
    ],
)
def test_objects(cells, objects):
    assert spelled(corpus_from_lists(["hi"] * len(cells), cells).objects) == objects


def test_lists_of_words_and_series():
    corpus = corpus_from_lists(pd.Series([["A", "dog,", "!"], "Hi"]), pd.Series(["dog ball", None]))
    assert situations(corpus) == TWO


@pytest.mark.parametrize(
    ("utterances", "objects", "message"),
    [
        ("ab", "cd", "must be a list"),
        (["a", float("nan")], ["a", "b"], "Situation 2 has nan"),
        (["a", "b"], ["a"], "2 utterances but 1"),
    ],
)
def test_bad_lists(utterances, objects, message):
    with pytest.raises(LexiconError, match=message):
        corpus_from_lists(utterances, objects)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (HEADER + '"A, dog",dog ball\nhi,\n', {}),
        ("\ufeffMy corpus\r\n\r\nObjects;Utterance\r\ndog, ball;a dog\r\n;\r\nNA;hi", {}),
        ("id\tsaid\tobjects\n1\ta dog\tdog|ball\n2\thi\t\n", {"utterance_column": "Said"}),
        ("utterance,gloss,objects\nx,a dog,dog ball\ny,hi,\n", {"utterance_column": "gloss"}),
        (HEADER + '"a,\ndog",dog ball\nhi,\n', {}),
        ("dog ball ,a dog\r,hi", {"utterance_column": "2", "objects_column": "1"}),
        ("a, dog\tdog,ball\nhi,\t\n", NUMBERED),
        (HEADER + "a dog,dog ball\nhi,\n", NUMBERED),
        ("objects,words\ndog ball,a dog\n,hi\n", {"columns": "utterance=2, objects=1"}),
    ],
)
def test_tables(write, text, columns):
    assert situations(read_corpus(write(text), **columns)) == TWO


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("utterance;toys\na;b\n", {}, r"which column is objects.*utterance \| toys"),
        (HEADER + "\x1b[32mdog,dog\n", {}, "line 2: terminal colour codes"),
        ("a,b\n", {}, "csv: no known heading"),
        (HEADER, {}, "csv, line 1: there are no rows"),
        (HEADER + "hi,NA\n", {}, "csv: the corpus is empty: it has no objects"),
        (HEADER + "a,b\nlook, a dog,dog\n", {}, "line 3: this row has 3 cells"),
        (
            HEADER + 'a,dog ball\nb,"dog, ball"\n',
            {},
            "line 2: 'dog ball' could be one.*'dog, ball'",
        ),
        (HEADER + "a,dog ball\nb,ball dog\nc,cup;\n", {}, "line 2: 'dog ball' could be one"),
        (HEADER + '"a,dog\nb",dog\nc,dog\n', {}, "line 2: a quotation mark"),
        (HEADER + "a,b\n", {"utterance_column": "objects", "objects_column": 2}, "same column"),
        ("a,b\nc,d,e\n", NUMBERED, "line 2: this row has 3 cells"),
        ("a,b;c\n", NUMBERED, "could be separated by"),
        ("said,objects\na,b\n", NUMBERED, "looks like a heading"),
        ("a,b\n", {"columns": "utterance=1, objects=3"}, "no column '3'"),
        ("a,b\n", {"utterance_column": 1, "objects_column": 0}, "a number from 1"),
        ("a,b\n", {"objects_column": 1}, "which column is utterance"),
    ],
)
def test_bad_tables(write, text, columns, message):
    with pytest.raises(LexiconError, match=message):
        read_corpus(write(text), **columns)


@pytest.mark.parametrize(
    ("said", "seen"),
    [
        ("a dog\t\t\nhi", "dog ball\t\n\n"),
        ("a dog\r\n\r\nhi\r\n\r\n\r\n", "dog;ball\n\nNA"),
        ("words\na\u2028dog\nhi\n", "objects\ndog\tball\nNA\n"),
    ],
)
def test_parallel_files(write, said, seen):
    assert situations(read_corpus(write(said, "w.txt"), write(seen, "o.txt"))) == TWO


def test_parallel_files_of_unequal_length(write):
    with pytest.raises(LexiconError, match=r"w\.txt has 3 lines but .*o\.txt has 2"):
        read_corpus(write("a\n\nb\n", "w.txt"), write("a\nb\n", "o.txt"))


@pytest.mark.parametrize(
    "text",
    [
        "Don\u2019t  007\n\nNA Ball\nna ball",
        '# pairs\ndon\'t,007,\n,,\n"na", ball\n',
        "word object\ndon't 007\nna ball\n",
        "Each word and object\n\nObject;Word;note\n007;don't;\nball;na;rare\n",
        "don't\t007\t\nna\tball\n",
    ],
)
def test_gold(write, text):
    assert read_gold(write(text)) == {("don't", "007"), ("na", "ball")}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Wort,Objekt\nthe,dog\n", "word=1, object=2"),
        ("Objekt;Wort\ndog;the\n", "word=2, object=1"),
    ],
)
def test_a_golds_first_row_that_is_not_in_the_corpus_is_asked_about(write, text, columns):
    corpus = corpus_from_lists([["the", "cat"]], [["dog"]])
    with pytest.raises(LexiconError, match="may be headings") as question:
        read_gold(write(text), corpus=corpus)
    answer = f"{columns}, gold_header=yes"
    assert answer in [one.value for one in question.value.answers]
    assert read_gold(write(text), columns=answer, corpus=corpus) == {("the", "dog")}
    assert len(read_gold(write("cat,ball\nthe,dog\n"), corpus=corpus)) == 2


@pytest.mark.parametrize("line", ["dog", "a teddy bear", "a dog,dog", "dog,", "dog NA", "a;b,c"])
def test_malformed_gold(write, line):
    with pytest.raises(LexiconError, match=r"gold\.txt, line 2: "):
        read_gold(write(f"teddy, teddy bear\n{line}\n", "gold.txt"))


NAMES = st.lists(st.text("abéñжक01", min_size=1, max_size=4), min_size=1, max_size=4)


@seed(1)
@given(
    rows=st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
    between=st.sampled_from([" ", ", ", ";", "|"]),
    form=st.sampled_from(["NFC", "NFD"]),
)
def test_round_trip(tmp_path_factory, rows, separator, between, form):
    path = tmp_path_factory.mktemp("corpus") / "corpus.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(["utterance", "objects"])
        for words, objects in rows:
            cells = '"' + ", ".join(words) + '!"', between.join(objects)
            writer.writerow(unicodedata.normalize(form, cell.upper()) for cell in cells)
    assert situations(read_corpus(path)) == rows


def test_rollins(rollins, capsys):
    corpus, gold = source.load_rollins()
    assert (len(corpus), len(corpus.words), len(corpus.objects), len(gold)) == (624, 419, 22, 37)
    assert (situations(corpus), gold) == (situations(rollins[0]), rollins[1])
    assert capsys.readouterr() == ("", source.ROLLINS.credit + "\n")


def test_franks_own_gold(rollins):
    his = source.load_rollins("Frank")[1]
    assert rollins[1] - his == {("oink", "pig"), ("meow", "kitty"), ("hiphop", "bunny")}
    assert len(his) == 34


def test_rollins_without_a_header(real_data, rollins):
    path = real_data / "rollins" / "dmww-corpus.csv"
    corpus = read_corpus(path, columns="utterance=2, objects=1")
    assert situations(corpus)[:-1] == situations(rollins[0])
    with pytest.raises(LexiconError, match="its number if it has none"):
        read_corpus(path)


@pytest.fixture
def made_up(monkeypatch):
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in MADE_UP.items()}
    monkeypatch.setattr(source, "ROLLINS", replace(source.ROLLINS, sha256=hashes))
    monkeypatch.delenv("LEXICON_ABM_DATA", raising=False)


@pytest.fixture
def served(offline, made_up, monkeypatch):
    """The files that a loopback server has left to give: each goes once."""
    files = dict(MADE_UP)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = files.pop(self.path[1:], b"")
            self.send_response(200 if content else 404)
            self.end_headers()
            self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setattr(source, "ROLLINS", replace(source.ROLLINS, url=url))
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield files
        server.shutdown()
        thread.join()


def test_download_is_cached(served):
    for _ in range(2):
        corpus, gold = source.load_rollins()
        assert (situations(corpus), gold, served) == (TWO, {("dog", "dog")}, {})


def test_download_with_the_wrong_hash(served, tmp_path):
    served["gold.txt"] = b"dog ball\n"
    with pytest.raises(LexiconError, match=r"gold\.txt arrived with the wrong SHA-256"):
        source.load_rollins()
    assert not (tmp_path / "cache" / "rollins" / "gold.txt").exists()


def test_offline_advice_works(made_up, tmp_path):
    folder = tmp_path / "cache" / "rollins"
    with pytest.raises(LexiconError, match="could not be downloaded") as raised:
        source.load_rollins()
    assert all(part in str(raised.value) for part in (source.ROLLINS.url, str(folder), *MADE_UP))
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in MADE_UP.items():
        (folder / name).write_bytes(content)
    assert situations(source.load_rollins()[0]) == TWO


def test_own_copy_is_checked(made_up, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICON_ABM_DATA", str(tmp_path))
    with pytest.raises(LexiconError, match=r"words\.txt: the file cannot be read"):
        source.load_rollins()
    (tmp_path / "rollins").mkdir()
    (tmp_path / "rollins" / "words.txt").write_text("edited")
    with pytest.raises(LexiconError, match="hash differs"):
        source.load_rollins()
