"""Lists of meetings, as they are published and typed."""

import pandas as pd
import pytest

from lexicon_abm import LexiconError, read_meetings


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3\n3 4\n",
        "\ufeff# groups\r\n1,2,3\r\n\r\n3,4,\r\n",
        "sep=;\n1; 2; 3\n3;4;\n;;\n",
        ",0,1,2\n0,1,2,3.0\n1,3,4,\n",
        "date,member1,member2,member3\n2024-03-01,1,2,3\n2024-03-02,3,4,\n",
        "# Who came\nedge node\na 1\na 2\nb 3\na 3\nb 4\nc 4\n",
        '{"day": 1, "members": [1, 2, 3]}\n{"day": 2, "members": ["3", 4.0]}',
        "1 2 3\n# members\n3 4\n",
        "# group member\n1 2 3\n3 4\n",
        'members\n1:3\n"c(3, 4)"\ninteger(0)\n',
        'members\n"{1,2,3}"\n"[3, 4]"\n',
        "(1, 2, 3)\n(3, 4)\n",
        "member1\tmember2\tmember3\n1\t2\t3.0\n3\t4\tNA\n",
    ],
)
def test_a_file_however_it_was_saved(text, tmp_path):
    (path := tmp_path / "groups.csv").write_text(text)
    assert read_meetings(path) == [["1", "2", "3"], ["3", "4"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Lab meetings\n1 2\n3 4\n", "line 1: .* a title"),
        ("when,who\na,x\na,y\n", "line 1: .* a header"),
        ("e1 a\ne1 b\ne2 b\ne2 c\n", '"meeting=1, member=2"'),
        ('1/3/24,"a, b"\n2/3/24,"c, d"\n', '"members=2"'),
        ("a,b,2024-03-01\nb,c,2024-03-02\n", '"ignore=3"'),
        ('[["2024-03-01", "a", "b"], ["2024-03-02", "b", "c"]]', '"ignore=1"'),
        ("host,member1,member2\na,b,c\nb,c,d\n", "members=[*]"),
        ("paper,by\np1,\"['a', 'b']\"\n", '"members=2"'),
        ("date,event,person\n1,tea,a\n1,tea,b\n2,tea,c\n2,tea,d\n", '"meeting=date.event"'),
        ('members\n"a, b; c"\n', "commas or semicolons"),
        ("[a b]\n[b c]\n", "one bracket"),
        ('{"source": ["a", "b"], "target": ["b", "c"]}', "no meetings"),
        ("a nan\na b\n", '"nobody=nan"'),
        ('{"network-type": "directed", "incidences": []}', "anyone may speak"),
        ('{"incidences": [{"edge": 1}]}', "incidence 1 lacks"),
        ('{"nodes": [{"id": 1}]}', "no meetings"),
        ("[[1, 2], [2, 3", "not valid JSON"),
        ("0,1,2\n1,2,3\n3,4,\n", "line 1: .* a header"),
        ("a b\nb b\n", "line 2: .* members once"),
        ("a\na\n", "no groups of two or more"),
        ("a,b;c\n", "separated by"),
        ("Ann bo\nann bo\n", "look alike"),
    ],
)
def test_an_unclear_file_is_asked_about(text, cause, tmp_path):
    (path := tmp_path / "groups.csv").write_text(text)
    with pytest.raises(LexiconError, match=cause):
        read_meetings(path)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('[["x", "a", "b"], ["y", "b", "c", "d"]]', "ignore=1"),
        ('[["x", "a"], ["x", "b"], ["y", "b"], ["y", "c"], ["y", "d"]]', "meeting=1, member=2"),
        ("date,members\n1,a,b\n2,b,c,d\n", "header=yes, ignore=date, members=*"),
        ("p1,p2,p3,minutes\na,b,,30\nb,c,d,45\n", "members=p1+p2+p3"),
        ("2024-01-01,a b\n2024-01-01,b c d\n", "members=2"),
    ],
)
def test_what_columns_say(text, columns, tmp_path):
    (path := tmp_path / "groups.txt").write_text(text)
    assert read_meetings(path, columns=columns) == [[*"ab"], [*"bcd"]]


def test_names_with_commas_and_spaces():
    typed = pd.DataFrame({"members": ["Lopez, Ana; Kim, Ben", "Kim, Ben"]})
    assert read_meetings(typed) == [["Lopez, Ana", "Kim, Ben"]]
    assert read_meetings(pd.DataFrame({"members": ['c("A L", "B K")', "C M"]})) == [["A L", "B K"]]


def test_a_data_frames_unknown_headings_are_asked_about():
    with pytest.raises(LexiconError, match="which columns have the members"):
        read_meetings(pd.DataFrame({"p1": ["a"], "p2": ["b"], "minutes": [30]}))
