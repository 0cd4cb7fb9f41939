"""In any order and with a further column, a table gives the same data or an error."""

import csv
import random
from collections import Counter
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from read_back import contacts, corpus, experiment, gold, network

from lexicon_abm import LexiconError, read_contacts, read_network

PEOPLE = st.sampled_from(
    [["ana", "ben", "cai", "dev"], ["1", "2", "3", "4"], ["101", "20", "40", "7"]]
)
FIRST_TIMES = st.sampled_from([(0, 1), (20, 20), (5000, 37), (1_300_000_000, 7)])
FURTHER = [
    "",
    "id",
    "notes",
    "room",
    "duration",
    "date",
    "ts",
    "sender",
    "object2",
    "subj",
    "score",
]


@st.composite
def meetings(draw):
    people, (start, step) = draw(PEOPLE), draw(FIRST_TIMES)
    pairs = draw(st.lists(st.permutations(people), min_size=2, max_size=12))
    return [[str(start + step * n), i, j] for n, (i, j, *_) in enumerate(pairs)]


def nodes(path):
    edges = path.with_name("edges.csv")
    edges.write_text("source,target\nana,ana\n")
    return dict(read_network(edges, path).nodes(data="age"))


def by_pair(rows):
    return {"-".join(sorted(row[1:])): row for row in rows}


# Each gives a reader, a header, rows, and the data that these mean.
KINDS = {
    "contacts": lambda rows: (
        contacts,
        ["timestamp", "caller", "callee"],
        rows,
        [f"{t} {i}-{j}" for t, i, j in rows],
    ),
    "network": lambda rows: (
        network,
        ["Weight", "from", "to"],
        [*by_pair(rows).values()],
        {pair: int(row[0]) for pair, row in by_pair(rows).items()},
    ),
    "nodes": lambda rows: (
        nodes,
        ["age", "Id"],
        [["3", "ana"], *([t, f"n{t}"] for t, *_ in rows)],
        {"ana": 3} | {f"n{t}": int(t) for t, *_ in rows},
    ),
    "corpus": lambda rows: (
        corpus,
        ["utterance", "objects"],
        [[f"{t} {i}", j] for t, i, j in rows],
        [f"{t} {i}: {j}" for t, i, j in rows],
    ),
    "gold": lambda rows: (
        gold,
        ["word", "object"],
        [row[1:] for row in rows],
        list({f"{i}: {j}" for _, i, j in rows}),
    ),
    # The order of trials is part of an experiment, so here each is a condition of its own.
    "experiment": lambda rows: (
        experiment,
        ["condition", "words", "objects"],
        [[t, i, f"{i} {j}"] for t, i, j in rows],
        [[f"{i}: {i} {j}", f"{i}? {i} of  None"] for _, i, j in rows],
    ),
}


def unordered(data):
    return data if isinstance(data, dict) else Counter(map(str, data))


def save(folder, rows, separator):
    with (folder / "table.txt").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return folder / "table.txt"


def with_a_column(rows, rng):
    pool = rng.choice([["x"], ["hall", "yard"], ["1", "2", "3"], [row[-1] for row in rows], None])
    return [[*row, rng.choice(pool) if pool else str(n)] for n, row in enumerate(rows)]


@pytest.mark.parametrize("kind", KINDS)
@given(
    rows=meetings(),
    rng=st.randoms(),
    heading=st.sampled_from(FURTHER),
    separator=st.sampled_from(",;\t|"),
)
def test_under_a_header(tmp_path_factory, kind, rows, rng, heading, separator):
    read, header, rows, expected = KINDS[kind](rows)
    folder = tmp_path_factory.getbasetemp()

    def shuffled(header, rows):
        order = rng.sample(range(len(header)), len(header))
        table = [[row[at] for at in order] for row in [header, *rng.sample(rows, len(rows))]]
        return unordered(read(save(folder, table, separator)))

    assert shuffled(header, rows) == unordered(expected)
    with suppress(LexiconError):
        assert shuffled([*header, heading], with_a_column(rows, rng)) == unordered(expected)


@given(rows=meetings(), rng=st.randoms(), separator=st.sampled_from(" ,\t"))
def test_contacts_without_a_header_are_never_guessed(tmp_path_factory, rows, rng, separator):
    order = rng.sample(range(3), 3)
    table = [[row[at] for at in order] for row in rows]
    path = save(tmp_path_factory.getbasetemp(), table, separator)
    with pytest.raises(LexiconError):
        contacts(path)
    told = {role: order.index(at) + 1 for at, role in enumerate(["time", "i", "j"])}
    assert contacts(path, columns=told | {"header": "no"}) == [f"{t} {i}-{j}" for t, i, j in rows]


@given(rows=meetings(), rng=st.randoms())
def test_edges_without_a_header(tmp_path_factory, rows, rng):
    folder, table = (
        tmp_path_factory.getbasetemp(),
        [[i, j, t] for t, i, j in by_pair(rows).values()],
    )

    def outcome(table):
        with suppress(LexiconError):
            return network(save(folder, table, " "))

    assert outcome(table) in (None, {pair: int(row[0]) for pair, row in by_pair(rows).items()})
    assert outcome(rng.sample(table, len(table))) in (
        None,
        outcome(table) or KINDS["network"](rows)[3],
    )


def counts(table):
    pairs = {frozenset(pair) for pair in zip(table["i"], table["j"], strict=True)}
    return len(table), len(set().union(*pairs)), len(pairs)


HT2009 = (20_818, 113, 2196)


@pytest.mark.parametrize("order", ["by person", "reversed", "shuffled"])
def test_a_real_list_in_another_order(real_data, tmp_path, order):
    lines = (real_data / "contacts/ht2009_contact_list.dat").read_text().splitlines()
    orders = {
        "by person": sorted(lines, key=lambda line: line.split()[1:]),
        "reversed": lines[::-1],
        "shuffled": random.Random(1).sample(lines, len(lines)),
    }
    (path := tmp_path / "ht.dat").write_text("\n".join(orders[order]))
    assert counts(read_contacts(path, columns="format=sociopatterns")) == HT2009
    with pytest.raises(LexiconError, match="`contacts`"):
        read_network(path)


@pytest.mark.parametrize("header", [["time", "i", "j"], True, False])
def test_a_real_list_saved_by_pandas(real_data, tmp_path, header):
    table = pd.read_csv(real_data / "contacts/ht2009_contact_list.dat", sep="\t", header=None)
    table.to_csv(path := tmp_path / "ht.csv", header=header)
    columns = None if isinstance(header, list) else "time=2, i=3, j=4"
    if columns:
        with pytest.raises(LexiconError, match=r"time=\?, i=\?, j=\?"):
            read_contacts(path)
    assert counts(read_contacts(path, columns=columns)) == HT2009
    with pytest.raises(LexiconError):
        read_network(path)


def test_a_table_of_games_is_asked_about(real_data):
    path = real_data / "games/NameGame-2015-2018-all.tsv"
    with pytest.raises(LexiconError, match=r"time=\?, i=\?, j=\?.*LocalRowNum \| ExpID"):
        read_contacts(path)
    told = "time=LocalRowNum, i=Agent_A_id, j=Agent_B_id, nobody=empty"
    table = pd.read_csv(path, sep="\t", dtype=str)[["Agent_A_id", "Agent_B_id"]].dropna()
    assert (
        read_contacts(path, columns=told)[["i", "j"]].to_numpy().tolist()
        == table.to_numpy().tolist()
    )
