"""Measured contacts: their files, their order and their end."""

import gzip
import json
from collections import Counter

import pytest
from helpers import InPython, invoke, state_of

from lexicon_abm import (
    LexiconError,
    LexiconModel,
    Study,
    load_results,
    read_contacts,
    read_network,
    sweep,
)

ROWS = [
    (20, "7", "8"),
    (20, "8", "9"),
    (40, "7", "8"),
    (60, "9", "007"),
    (80, "8", "7"),
    (80, "7", "9"),
]


def written(form, rows=ROWS):
    return "".join(form.format(t=t, i=i, j=j, unix=10**9 + t) + "\n" for t, i, j in rows)


FILES = {
    "plain.dat": written("{t}\t{i}\t{j}"),
    "roles.dat.gz": written("{t}\t{i}\t{j}\tMED\tADM"),
    "last.txt": "# Messages\n" + written("{i} {j} {t}"),
    "title.txt": "Contacts at a school\n\n" + written("{t} {i} {j}\n"),
    "commas.csv": written("{t},{i},{j}").replace("\n", "\r\n"),
    "header.csv": "A title\n\nI;J;Time\n" + written("{i};{j};{t}"),
    "comment.txt": "# t i j\n" + written("{t} {i} {j}"),
    "gephi.csv": "Source,Target,Timestamp,Room\n" + written("{i},{j},{t},A"),
}


def file_of(name, text, folder):
    (folder / name).write_bytes(
        gzip.compress(text.encode()) if name.endswith("gz") else text.encode()
    )
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_files_as_they_are_published_and_saved(name, tmp_path):
    layout = "format=snap" if name == "last.txt" else "format=sociopatterns"
    columns = None if name in ("header.csv", "comment.txt", "gephi.csv") else layout
    contacts = read_contacts(file_of(name, FILES[name], tmp_path), columns=columns)
    assert list(contacts.itertuples(index=False, name=None)) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILES["plain.dat"].replace("60", "6o"), "which column is time"),
        (FILES["plain.dat"] + "100\t7\n", "line 7: this row has 2 cells"),
        ("t i j\n" + FILES["plain.dat"].replace("60", "6o"), "line 5: the time is '6o'"),
        ("1 2 3\n3 1 2\n2 3 1\n", "which column is time"),
        ("a b\nb c\n", "which column is time"),
        ("t,i,j\n1,a,\n", "line 2: this contact lacks"),
    ],
)
def test_a_broken_file_gets_its_cause(text, message, tmp_path):
    with pytest.raises(LexiconError, match=message):
        read_contacts(file_of("broken.txt", text, tmp_path))


@pytest.mark.parametrize(
    "text", [FILES["plain.dat"], written("{i} {j} {unix}"), "time i j\n" + FILES["plain.dat"]]
)
def test_it_is_never_read_as_a_network(text, tmp_path):
    with pytest.raises(LexiconError, match="`contacts`"):
        read_network(file_of("contacts.txt", text, tmp_path))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("ht2009_contact_list.dat", (20_818, 113, 2196)),
        ("hospital_lyon_contacts.dat.gz", (32_424, 75, 1139)),
    ],
)
def test_real_lists(name, counts, real_data):
    path = real_data / "contacts" / name
    printed = json.loads(
        invoke(
            "run", "--contacts", path, "--columns", "format=sociopatterns", "--samples", 1, "--json"
        ).stdout
    )
    assert (printed["episodes"], printed["agents"], printed["edges"]) == counts
    assert "--contacts" in invoke("run", "--graph", path).stderr


def pairs_played(model):
    pairs = []
    while model.running:
        speaker, hearer = model.next_pair()
        speaker.talk_to(hearer)
        pairs.append(frozenset([speaker.node, hearer.node]))
    return pairs


def test_order_end_repeats_and_the_shuffled_control():
    in_order, unsorted = (
        [frozenset(row[1:]) for row in ROWS],
        [*ROWS[2:], (30, "7", "7"), *ROWS[:2]],
    )
    model = LexiconModel(contacts=unsorted, rng=1)
    assert (pairs_played(model), model.stop_reason) == (in_order, "end-of-contacts")
    assert (
        pairs_played(LexiconModel(contacts=ROWS, repeat_contacts=True, max_episodes=12))
        == in_order * 2
    )
    orders = [
        pairs_played(LexiconModel(contacts=ROWS, shuffle_contacts=True, rng=s)) for s in range(5)
    ]
    assert all(Counter(order) == Counter(in_order) for order in orders)
    assert len(set(map(tuple, orders))) > 1


def test_the_first_speaks_if_contacts_are_directed(tmp_path):
    model = LexiconModel(
        contacts=read_contacts(file_of("m.txt", FILES["comment.txt"], tmp_path), directed=True)
    )
    assert {model.next_pair()[0].node for _ in range(20)} == {"7"}


def test_contacts_go_through_checkpoints_forks_and_sweeps(tmp_path):
    settings = {"contacts": ROWS, "shuffle_contacts": True, "repeat_contacts": True, "rng": 1}
    whole, cut = LexiconModel(**settings, agent_class=InPython), LexiconModel(**settings)
    cut.play(9)
    cut.save(tmp_path / "saved")
    cut = LexiconModel.load(tmp_path / "saved").fork()
    for model in (whole, cut):
        model.play(40 - model.episodes)
    assert state_of(cut) == state_of(whole)
    file_of("c.dat", FILES["plain.dat"], tmp_path)
    study = "samples = 2\n[model]\ncontacts = { path = 'c.dat', columns = 'format=sociopatterns' }"
    study += "\n[vary]\nshuffle_contacts = [false, true]"
    sweep(Study.from_file(file_of("s.toml", study, tmp_path)), tmp_path / "out", jobs=1)
    assert load_results(tmp_path / "out")[["episodes", "edges"]].to_numpy().tolist() == [[6, 4]] * 4


def test_people_may_be_named_by_tuples():
    model = LexiconModel(contacts=[(1, (0, 1), (1, 1))], directed_contacts=True)
    assert list(model.graph.edges) == [((0, 1), (1, 1))]
