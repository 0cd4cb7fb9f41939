"""Files as other programs save them, whole and damaged."""

import gzip
from contextlib import suppress
from functools import partial
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicon_abm import LexiconError, read_contacts, read_games, read_meetings, read_network
from lexicon_abm._io import text_files
from lexicon_abm.learning import read_corpus, read_experiment, read_gold

SAMPLES = Path(__file__).with_name("samples")
NETWORKS = {  # nodes, edges or arcs, and their summed weight
    "commas.edges": (4, 4, 4),
    "dynamic_weight_last.gexf": (3, 2, 91),
    "empty_default.gexf": (3, 2, 32),
    "mixed_default.gexf": (3, 3, 13),
    "mixed_edges.gml": (3, 3, 3),
    "nan_attribute.gml": (3, 2, 2),
    "out.isolates": (5, 2, 2),
    "r_write_table.txt": (3, 2, 2),
    "spaces_no_header.csv": (4, 4, 4),
    "timestamp_spells.gexf": (3, 2, 2),
    "two_attvalues_blocks.gexf": (3, 2, 32),
    "two_relations.net": (3, 2, 3),
    "weight_under_another_name.gexf": (3, 2, 41),
    "with_partition.paj": (3, 2, 2),
}
COLUMNS = {"dynamic_weight_last.gexf": "combine=sum", "two_relations.net": "relation=1+2"}
REFUSED = {
    "contacts_tij.dat": "give it as `contacts`",
    "messages_timestamps.txt": "give it as `contacts`",
    "igraph_weighted.lgl": "not read",
    "two_mode_matrix.net": "two-mode",
}


@pytest.fixture(params=["plain", "gzipped"])
def sample(request, tmp_path):
    def packed(name):
        (path := tmp_path / f"{name}.gz").write_bytes(gzip.compress((SAMPLES / name).read_bytes()))
        return path

    return SAMPLES.joinpath if request.param == "plain" else packed


@pytest.mark.parametrize("name", NETWORKS)
def test_networks(name, sample):
    graph = read_network(sample(name), columns=COLUMNS.get(name))
    assert (len(graph), graph.size(), graph.size("weight")) == NETWORKS[name]
    assert graph.is_directed() == name.startswith(("mixed", "two_relations"))


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(name, sample):
    with pytest.raises(LexiconError, match=REFUSED[name]):
        read_network(sample(name))


@pytest.mark.parametrize(
    ("name", "layout"), [("contacts_tij.dat", "sociopatterns"), ("messages_timestamps.txt", "snap")]
)
def test_contacts(name, layout, sample):
    graph = nx.from_pandas_edgelist(
        read_contacts(sample(name), columns={"format": layout}), "i", "j"
    )
    assert (len(graph), graph.size()) == (4, 4)


@pytest.mark.parametrize("first", ["time,i,j\n#N/A,1,2\n", "\t1\t2\n", "#DIV/0!\t1\t2\n"])
def test_a_damaged_first_contact_is_no_title_and_no_comment(tmp_path, first):
    rest = "20\t1\t2\n40\t2\t3\n".replace("\t", "," if "," in first else "\t")
    (path := tmp_path / "contacts.txt").write_text(first + rest)
    with pytest.raises(LexiconError, match=r"line [12]:"):
        read_contacts(path, columns="time=1, i=2, j=3")


def test_corpora(sample):
    order = read_corpus(sample("trial_order.txt"), sample("trial_order.txt"))
    assert (len(order), len(order.words), len(order.objects)) == (6, 4, 4)
    with pytest.raises(LexiconError, match="put spaces between the words"):
        read_corpus(sample("unspaced_chinese.csv"))


def test_a_project_gives_a_network_with_its_partitions(tmp_path):
    other = "*Network other\n*Vertices 2\n*Edges\n1 2\n*Vector size.vec\n*Vertices 2\n0.5\n1\n"
    (path := tmp_path / "two.paj").write_text((SAMPLES / "with_partition.paj").read_text() + other)
    graph = read_network(path, columns="network=1")
    assert dict(graph.nodes(data="side")) == {"Ada": 1, "Bru": 1, "Cy": 2}
    assert "size" not in graph.nodes["Ada"]


@pytest.mark.parametrize("suffix", ["gml", "gexf", "graphml", "edgelist"])
def test_numbers_on_edges_are_weights_by_name_or_as_told(tmp_path, suffix):
    path, write = tmp_path / "ties", getattr(nx, f"write_{suffix}")
    write(nx.Graph([("a", "b", {"Count": 7})]), path)
    assert read_network(path).size("weight") == 7
    write(nx.Graph([("a", "b", {"calls": 7})]), path)
    assert read_network(path).size("weight") == 1
    assert read_network(path, columns="weight=calls").size("weight") == 7


def test_the_limit_holds_for_what_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", 10**6)
    (path := tmp_path / "edges.txt.gz").write_bytes(gzip.compress(b"1 2\n" * 10**6))
    with pytest.raises(LexiconError, match="over the limit of 1 MB"):
        read_network(path)


WHOLE = [
    (partial(read_network, columns=COLUMNS.get(name)), name, (SAMPLES / name).read_bytes())
    for name in NETWORKS
] + [
    (reader, name, text.encode())
    for reader, name, text in (
        (read_network, "e.csv", 'Source;Target;Weight;Type\na;"b c";1,5;Directed\nb;a;2;Mutual\n'),
        (read_network, "e.txt", "# Nodes: 3\na b {'weight': 2}\nb c {}\n"),
        (read_network, "m.csv", ",a,b,c\na,0,2,1\nb,2,0,0\nc,1,0,0\n"),
        (
            read_network,
            "m.mtx",
            "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 2.5\n3 1 1\n",
        ),
        (read_network, "m.net", "*Vertices 2\n1 a 0.1 0.2 ic Red\n*Matrix\n0 1\n2 0\n"),
        (
            read_network,
            "g.graphml",
            "".join(nx.generate_graphml(nx.Graph([(1, 2, {"weight": 2})]))),
        ),
        (
            partial(read_contacts, columns="format=sociopatterns"),
            "c.dat",
            "20 1 2 A\n40 2 3 B\n60 1 2 A\n",
        ),
        (read_contacts, "c.csv", "i,j,time\na,b,1.5\nb,c,2\n"),
        (read_contacts, "d.csv", "t,i,j\n14/05/2021 09:15,a,b\n02/06/21,b,c\n"),
        (
            partial(read_contacts, columns="format=snap"),
            "e.csv",
            "a,b,2021-05-04T09:15+02:00\nb,c,2021-05-04 10:00Z\n",
        ),
        (read_corpus, "c.csv", 'utterance,objects\n"a, dog",dog; toy car\nhi,NA\n'),
        (read_meetings, "m.csv", "date,members\n2024-03-01,a b c\n2024-03-02,\"['b', 'd']\"\n"),
        (read_meetings, "m.txt", "member1 member2\na b c\nb d\nc\n"),
        (
            read_meetings,
            "m.json",
            '{"incidences": [{"edge": 1, "node": 2}, {"edge": 1, "node": 3}]}',
        ),
        (read_meetings, "m.jsonl", '[1, 2, 3]\n[2, "a"]\n'),
        (read_games, "l.csv", "round,speaker,hearer,word,reply\n1,a,b,x,y\n2,a,b,x,x\n"),
        (read_games, "p.csv", "round,player,partner,word\n1,a,b,x\n1,b,a,y\n2,a,b,x\n2,b,a,x\n"),
        (
            read_games,
            "r.csv",
            "round,player,pair,role,context,topic,word,guess\n"
            "1,a,1,sender,c d,c,x,\n1,b,1,receiver,,,,d\n",
        ),
        (read_gold, "g.txt", "word,object\ndog,dog\ncar,toy car\n"),
        (
            read_experiment,
            "x.csv",
            "trial,words,objects,answer,accuracy\n1,a b,A B,,\n2,a,A B,A,80%\n",
        ),
        (read_experiment, "x.txt", "1 2\n1 3\n2 3\n"),
        (
            lambda path: read_corpus(path, objects_tier="obj"),
            "t.cha",
            "@Begin\n@Participants:\tMOT Mother\n*MOT:\ta <big> [/] dog .\n%obj:\tdog\n@End\n",
        ),
    )
]
WHOLE.append((read_network, "e.txt.gz", gzip.compress(b"1 2\n2 3\n", mtime=0)))
NOISE = [
    *(bytes([byte]) for byte in b' \n\t,;"[]<>*#%-.:=09e\0\xff'),
    b"",
    b"9" * 25,
    b"nan",
    b"1e999",
]
DAMAGE = st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 8, 1000]), st.sampled_from(NOISE))


@pytest.mark.parametrize(("reader", "name", "content"), WHOLE, ids=[one[1] for one in WHOLE])
@settings(max_examples=60)
@given(damage=st.lists(DAMAGE, min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, reader, name, content, damage):
    for share, length, noise in damage:
        at = int(share * len(content))
        content = content[:at] + noise + content[at + length :]
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(content)
    with suppress(LexiconError):
        if isinstance(result := reader(path), nx.Graph):
            assert all(0 <= w < float("inf") for *_, w in result.edges(data="weight", default=1))
