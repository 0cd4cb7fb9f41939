"""A table means the same as a DataFrame, as CSV from pandas or a spreadsheet, and as Parquet."""

import csv
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from read_back import contacts, corpus, experiment, games, gold, network

from lexicon_abm import read_meetings, read_network

ODD_NAMES = ["Ana Lee", "José", "O'Neil", 'the "boss"', "a,b", "x;y", "李明", "007", "'=x"]
NAMES = st.one_of(
    st.permutations(ODD_NAMES),
    st.permutations([3, 12, 45, 7, 2000, 19]),
    st.permutations([3.0, 12.0, 45.0, 7.0, 2000.0, 19.0]),  # as after a merge with gaps
)
WORDS = st.permutations(["wug", "dax", "fep", "nil", "blicket", "ñu"])
WEIGHTS = st.lists(st.sampled_from([0.5, 2.0, 12.25, 1e-7, 1500.0]), min_size=3, max_size=3)


def text(name):
    return f"{name:.0f}" if isinstance(name, float) else str(name)


def edges(names, words, weights):
    frame = pd.DataFrame({"Source": names[:3], "Target": names[1:4], "weight": weights})
    pairs = (f"{text(a)}>{text(b)}" for a, b in pairwise(names[:4]))
    return network, frame.assign(directed=True), dict(zip(pairs, weights, strict=True))


def nodes(names, words, weights):
    def read(source):
        pair = pd.DataFrame({"source": names[:1], "target": names[1:2]})
        return dict(read_network(pair, source).nodes(data="age"))

    ages = [*weights[:2], None]
    expected = dict(zip(map(text, names), ages, strict=False))
    return read, pd.DataFrame({"id": names[:3], "age": ages}), expected


def timed_contacts(names, words, weights):
    times = pd.to_datetime([60, 86_400, 90_000], unit="s")
    frame = pd.DataFrame({"i": names[:3], "j": names[1:4], "time": times})
    rows = zip([60, 86_400, 90_000], names, names[1:], strict=False)
    return contacts, frame, [f"{time} {text(i)}-{text(j)}" for time, i, j in rows]


def groups_of(names):
    groups = [names[:3], names[2:4], names[1:5]]
    return groups, [list(map(text, group)) for group in groups]


def meetings_by_member(names, words, weights):
    groups, expected = groups_of(names)
    rows = [(number, member) for number, group in enumerate(groups) for member in group]
    return read_meetings, pd.DataFrame(rows, columns=["meeting", "member"]), expected


def meetings_in_lists(names, words, weights):
    groups, expected = groups_of(names)
    return read_meetings, pd.DataFrame({"day": words[:3], "members": groups}), expected


def meetings_in_columns(names, words, weights):
    groups, expected = groups_of(names)
    return (
        read_meetings,
        pd.DataFrame(map(dict, map(enumerate, groups))).add_prefix("member"),
        expected,
    )


def situations(names, words, weights):
    said, seen = [f'"{words[0]}", {words[1]}!', words[2]], [[words[3], "toy car"], ["toy car"]]
    expected = [f"{words[0]} {words[1]}: {words[3]} toy car", f"{words[2]}: toy car"]
    return corpus, pd.DataFrame({"utterance": said, "objects": seen}), expected


def gold_pairs(names, words, weights):
    frame = pd.DataFrame({"object": [1.0, 2.0], "word": words[:2]})
    return gold, frame, sorted([f"{words[0]}: 1", f"{words[1]}: 2"])


def trials(names, words, weights):
    a, b = words[:2]
    frame = pd.DataFrame(
        {
            "words": [[a, b], [a], [a], [b]],
            "objects": [[1, 2], [1], [1, 2], []],
            "answer": [None, None, 1, 2],
            "accuracy": [None, None, 0.125, 1],
            "n": [None, None, 2000, 8],
        }
    )
    return (
        experiment,
        frame,
        [[f"{a} {b}: 1 2", f"{a}: 1", f"{a}? 1 of 1/2 0.125", f"{b}? 2 of  1"]],
    )


def _with_whole_accuracies(read):
    return lambda source: [[line.removesuffix(".0") for line in one] for one in read(source)]


def log_by_meeting(names, words, weights):
    frame = pd.DataFrame(
        {
            "speaker": names[:3],
            "hearer": names[1:4],
            "context": [names[4:6], names[3:6], names[4:6]],
            "topic": [names[4], names[5], names[5]],
            "word": [words[0], words[1], None],
            "guess": [names[4], names[3], None],
            "speaker_scripted": [False, True, None],
        }
    )
    a, b, c, d, e, f = map(text, names[:6])
    expected = [f"{a}>{b} {words[0]}: {e} for {e} of {e}/{f}"]
    expected += [
        f"{b}>{c} {words[1]}: {d} for {f} of {d}/{e}/{f}",
        f"{c}>{d} :  for {f} of {e}/{f}",
    ]
    return games, frame, expected


def log_by_player(names, words, weights):
    a, b, c = names[:3]
    frame = pd.DataFrame(
        {
            "player": [a, b, c, a, b, c],
            "round": [1, 1, 1, 2, 2, 2],
            "partner": [b, a, None, c, None, a],
            "word": [words[0], words[1], None, words[1], None, words[2]],
        }
    )
    a, b, c = map(text, names[:3])
    return games, frame, [f"{a}-{b} {words[0]}-{words[1]}", f"{a}-{c} {words[1]}-{words[2]}"]


def as_a_spreadsheet_saves_it(frame, path, separator):
    """With a byte order mark, TRUE, whole numbers without a point, and an empty row and column."""

    def cell(value):
        if isinstance(value, list):
            return str(value)
        if isinstance(value, float) and not np.isnan(value):
            return f"{value:.15G}".replace(".", "," if separator == ";" else ".")
        return "" if pd.isna(value) else str(value).upper() if isinstance(value, bool) else value

    rows = [list(frame), *([*map(cell, row)] for row in frame.astype(object).to_numpy().tolist())]
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerows([*row, ""] for row in [*rows, [""] * len(rows[0])])


TABLES = [
    *(edges, nodes, timed_contacts, meetings_by_member, meetings_in_lists, meetings_in_columns),
    *(situations, gold_pairs, trials, log_by_meeting, log_by_player),
]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.__name__)
@settings(max_examples=12)
@given(names=NAMES, words=WORDS, weights=WEIGHTS, rng=st.randoms())
def test_a_table_in_every_form(tmp_path_factory, table, names, words, weights, rng):
    read, frame, expected = table(names, words, weights)
    read = _with_whole_accuracies(read) if table is trials else read
    if table is not meetings_in_columns:
        frame = frame[rng.sample(list(frame), frame.shape[1])]
    folder = tmp_path_factory.getbasetemp()
    text_file, parquet = folder / "form.csv", folder / "form.parquet"
    assert read(frame) == expected
    for with_index in (False, True):
        frame.to_csv(text_file, index=with_index)
        assert read(text_file) == expected
    assert read(pd.read_csv(text_file, dtype=str, keep_default_na=False)) == expected
    for separator in ",;":
        as_a_spreadsheet_saves_it(frame, text_file, separator)
        assert read(text_file) == expected
    frame.to_parquet(parquet)
    arrays = pd.read_parquet(parquet)
    assert read(parquet) == read(arrays) == expected
    arrays.to_csv(text_file, index=False)  # whose lists NumPy prints, without commas
    assert read(text_file) == expected


def test_a_named_index_is_a_column_and_unnamed_columns_have_no_header():
    frame = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "weight": [2, 3]})
    expected = {"a-b": 2, "b-c": 3}
    assert network(frame.set_index(["source", "target"])) == expected
    assert network(pd.DataFrame(frame.to_numpy())) == expected


def test_an_adjacency_matrix(tmp_path):
    graph = nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 3})])
    nx.to_pandas_adjacency(graph).to_csv(path := tmp_path / "matrix.csv")
    for source in (nx.to_pandas_adjacency(graph), path, pd.read_csv(path)):
        assert network(source) == {"a-b": 2, "b-c": 3}


def test_long_ids_beside_an_empty_cell_keep_their_digits(tmp_path):
    first = 2**60 + 1
    frame = pd.DataFrame({"t": [1, 2], "i": first, "j": pd.array([first + 1, None], "Int64")})
    frame.to_parquet(path := tmp_path / "c.parquet")
    assert contacts(path, columns="nobody=empty") == [f"1 {first}-{first + 1}"]
