import pandas as pd
import pytest

from lexicon_abm._io import text_files
from lexicon_abm._io.columns import Layout
from lexicon_abm._io.csv_writer import csv_bytes
from lexicon_abm._io.table_files import open_source, parse_table
from lexicon_abm._utils.errors import LexiconError

WANTED = Layout({"utterance": ["utterance", "words"], "objects": ["objects"]})


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return parse_table(open_source(path), WANTED, {}).require()

    return read


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("utterance,objects\né,NA\n007,\n", [2, 3]),
        ("\ufeff Utterance ;OBJECTS\r\né;NA\r\n007;", [2, 3]),
        ("objects\twords\rNA\té\r\r\t007\r", [2, 4]),
        ("sep=;\nutterance;objects;\né;NA;\n;;\n007;;\n", [3, 5]),
        ('Play, week 1\n\n"utterance","objects"\n"é", "NA"\n007,\n', [4, 5]),
        (",utterance,objects\n0,é,NA\n1,007,\n", [2, 3]),
    ],
)
def test_ways_to_save_one_table(read, content, lines):
    table = read(content)
    assert {role: list(table[role]) for role in table.roles} == {
        "utterance": ["é", "007"],
        "objects": ["NA", ""],
    }
    assert list(table.cells.index) == lines


def test_lines_are_counted_through_quoted_breaks(read):
    assert list(read('utterance,objects\n"a\nb",c\nd,e\n').cells.index) == [2, 4]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "1e-3", "2.5"], [1.234, 0.001, 2.5]),
        (["007", "8"], ["007", "8"]),
        (["NA", "8"], ["NA", 8]),
        (["1_000", "8"], ["1_000", "8"]),
    ],
)
def test_numbers(read, cells, values):
    table = read("utterance;objects\n" + "".join(f"a;{cell}\n" for cell in cells))
    assert table.values(1) == values


@pytest.mark.parametrize("cells", [("1", "1,234"), ("1", "1.234"), ("1.5", "1,5"), ("1", "nan")])
def test_unclear_numbers_are_refused(read, cells):
    table = read("utterance;objects\na;{}\nb;{}\n".format(*cells))
    with pytest.raises(LexiconError, match="line 3"):
        table.numbers("objects", table["objects"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no known heading"),
        ("utterance,objects\n", "no rows"),
        ("utterance,objects\na\n", "line 2: this row has 1"),
        ("utterance,objects\na,b,c\n", "line 2: this row has 3"),
        ('utterance,objects\na,"b\nc,d\n', "line 2: .*quotation"),
        ("utterance,objects,Objects\na,b,c\n", "two columns"),
        ("utterance,objects\na,b\nutterance,objects\n", "line 3: .*repeated"),
        ("a,b\nutterance,objects\nx,y\n", "line 1: .*above the header"),
        ("utterance,objects\ré,b".encode("cp1252"), "line 2: .*as UTF-8"),
        ("utterance,objects\na,b".encode("utf-16-le"), "as UTF-8"),
    ],
)
def test_malformed_tables(read, content, message):
    with pytest.raises(LexiconError, match=rf"t\.csv.*{message}"):
        read(content)


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", 10)
    with pytest.raises(LexiconError, match="over the limit"):
        read("utterance,objects\na,b\n")


@pytest.mark.parametrize("word", ["dog", "犬"])
def test_writing_uses_one_encoding(word):
    assert csv_bytes(pd.DataFrame({"w": [word]})).split() == [
        b'\xef\xbb\xbf"w"',
        f'"{word}"'.encode(),
    ]
