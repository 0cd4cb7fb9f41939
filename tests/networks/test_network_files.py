import networkx as nx
import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.networks.files import read_network, write_graphml

GML = 'graph [\nnode [ id 0 label "a" ]\nnode [ id 1 label "b" ]\n{}\n]'
PAJEK = '*Vertices 2\n1 "a"\n2 "b"\n{}\n'
GRAPHML = (
    '<graphml><key id="w" for="edge" attr.name="Weight" attr.type="double"><default>4</default>'
    '</key>\n<graph edgedefault="undirected">\n<node id="a"/><node id="b"/>\n{}\n</graph></graphml>'
)
GEXF = (
    '<gexf xmlns="http://www.gexf.net/1.3"><graph defaultedgetype="directed">\n'
    '<nodes><node id="a"/><node id="b"/></nodes>\n<edges>{}</edges></graph></gexf>'
)
AB = '<edge source="a" target="b"'


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return save


def edges(graph):
    arrow, order = (">", list) if graph.is_directed() else ("-", sorted)
    return {arrow.join(order(ends)): weight for *ends, weight in graph.edges(data="weight")}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("e", "# note\n007 NA # why\r\né 語\r", {"007-NA": None, "é-語": None}),
        ("e", "a b\nb a\na b\n", {"a-b": None}),
        ("e", "a b 1\na b 2.5\n", {"a-b": 3.5}),
        ("e", "a b 2\nb a 2\n", {"a-b": 2}),
        ("e", "% sym\na b 2\nb a 3\n", {"a-b": 5}),
        ("e", "% asym posweighted\n% 2 2 2\n1 2 3 999\n2 1 4 999\n", {"1>2": 3, "2>1": 4}),
        ("e", "% sym positive\n1 2\n1 2\n", {"1-2": 2}),
        ("e", "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n", {"1>2": None}),
        ("e", "% source target\na b\n", {"a-b": None}),
        ("e", "a b {'weight': np.float64(2.5)}\nb c {}\n", {"a-b": 2.5, "b-c": None}),
        ("e", 'Ann Lee\tBo\n"C D" Bo\n', {"Ann Lee-Bo": None, "Bo-C D": None}),
        ("e", "v1 v2\nv2 v3\n", {"v1-v2": None, "v2-v3": None}),
        ("e.txt", "from to\n# note\na b\n", {"a-b": None}),
        ("e.csv", "Node1,Node2\na,b\n", {"a-b": None}),
        ("e.csv", "FROM;To;Weight\n007;NA;1,5\n", {"007-NA": 1.5}),
        ("e.tsv", "Target\tSource\tType\nb\ta\tDirected\n", {"a>b": None}),
        (
            "e.csv",
            "Source,Target,Type,Weight\na,b,Undirected,1\na,b,Directed,2\n",
            {"a>b": 3, "b>a": 1},
        ),
        ("e.gml", GML.format("edge [ source 0 target 1 ] " * 2), {"a-b": None}),
        ("e.gml", GML.format("directed 1 edge [ source 1 target 0 value 1e-05 ]"), {"b>a": 1e-5}),
        (
            "e.gml",
            "graph [ node [ id A-1 x -Inf ] node [ id 2b ] edge [ source A-1 target 2b ] ]",
            {"2b-A-1": None},
        ),
        ("e.csv", ",a,b\na,0,1\nb,1,0", {"a-b": None}),
        ("e.csv", ",b,a,\na,2,0,\nb,0,3,", {"a>b": 2, "b>a": 3}),
        ("e.csv", "Ties\n\nwho;a;b;c\na;;2,5;\nb;;-;1\nc;0;0;0\n", {"a>b": 2.5, "b>c": 1}),
        ("e.csv", ",from,to,a\nfrom,0,2,1\nto,2,0,0\na,1,0,0", {"from-to": 2, "a-from": 1}),
        ("e.txt", '"a" "b"\n"a" 0 3\n"b" 3 0\n', {"a-b": 3}),
        ("e.csv", "1;2;0,5\n;;\n2;3;4\n", {"1-2": 0.5, "2-3": 4}),
        ("e.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n3 1 2.5", {"1-3": 2.5}),
        ("e", "%MatrixMarket matrix coordinate pattern general\n3 3 1\n3 1\n", {"3>1": None}),
        ("e.net", PAJEK.format("*Arcs\n*Edges\n1 2 3"), {"a-b": 3}),
        ("e.net", PAJEK.format("*Arcs\n1 2 3\n*Edges\n1 2 1"), {"a>b": 4, "b>a": 1}),
        ("e.net", PAJEK.format("*Matrix\n0 0\n2 0"), {"b>a": 2}),
        ("e.net", "*Vertices 3\n*Edgeslist\n1 2 3", {"1-2": None, "1-3": None}),
        ("e.graphml", GRAPHML.format(f'{AB}/>{AB}><data key="w">1</data></edge>'), {"a-b": 5}),
        ("e.gexf", GEXF.format(f'{AB} id="0" weight="2"/>{AB} id="0"/>'), {"a>b": 3}),
    ],
)
def test_edges(save, name, content, expected):
    graph = read_network(save(name, content))
    assert edges(graph) == expected
    assert type(graph) in (nx.Graph, nx.DiGraph)
    assert graph.name == name


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e", "", "empty"),
        ("e", "# only a note", "no rows"),
        ("e", "a b 1\nb c -1", "line 2: weight"),
        ("e", "a b 1\nb c nan", "line 2: weight"),
        ("e", "a b 1\nb c 1e999", "line 2: weight"),
        ("e", "a b 1\nb c", "line 2: .*2 cells"),
        ("e", "a b 1 2", "which column is source or target"),
        ("e", "a b {'weight': 2", "line 1: .*data"),
        ("e", "a b 1\nb a 2", "line 2: .*`directed`"),
        ("e", "a, b\nb, c", "may be a header"),
        ("e", "a b\t2", "nodes, or weights"),
        ("e", "i j\n1 2", "which column is source or target"),
        ("e", "É a\né b", "line 2: .*look alike"),
        ("e", "0 1 0\n1 0 1\n0 1 0", "matrix"),
        ("e", "% bip unweighted\n1 1", "bipartite"),
        ("e", "% sym unweighted\n% 2 3 3\n1 2", "counts 2 edges.*whole"),
        ("e.csv", ",a,b\nb,0,1\nc,1,0", "which column is source"),
        ("e.csv", "1,2\n#REF!,3\n", "line 2: #REF!"),
        ("e.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3", "two-mode"),
        ("e.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 3", "not whole"),
        ("e.csv", "Ann,Bo\nBo,Cy\nAnn,Di", "header"),
        ("e.csv", "V1,V2,V3\n0,1,1\n1,0,1\n1,1,0", "matrix"),
        ("e.csv", "Source,Target,Weight\na,b,", "line 2: weight is empty"),
        ("e.csv", "Source,Target\na,", "line 2: .*lacks"),
        ("e.csv", "Source,Target,Type\na,b,Directed\nb,c,Direc", "line 3: type"),
        ("e", '"from" "to\nda" "Bru"\n', "which column is target"),
        ("e.xlsx", "PK", "save it as CSV"),
        ("e.gml", GML.format("edge [ source 0 target 2 ]"), "line 4: node 2"),
        ("e.gml", GML.format("node [ id 1 ]"), "line 4: .*twice"),
        ("e.gml", GML.format("edge [ source 0"), "line .*not whole"),
        ("e.net", PAJEK.format("*Edges\n1 3"), "line 5: node 3"),
        ("e.net", PAJEK.format("*Edges\n1"), "line 5: .*lacks"),
        ("e.net", "*Vertices 99999999999", "limit"),
        ("e.graphml", GRAPHML.format('<node id="a"/>'), "line 4: .*twice"),
        ("e.graphml", GRAPHML.format('<edge source="a" target="c"/>'), "line 4: node 'c'"),
        ("e.graphml", GRAPHML.format(f'{AB}><data key="w">x</data></edge>'), "line 4: .*'x'"),
        ("e.graphml", GRAPHML.format(f"{AB}/>")[:-5], "line 5: .*not whole"),
        ("e.gexf", GEXF.format(f'{AB} weight="NaN"/>'), "line 3: weight"),
    ],
)
def test_malformed_files(save, name, content, message):
    with pytest.raises(LexiconError, match=f"{name}[,:].*{message}"):
        read_network(save(name, content))


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(LexiconError, match="folder"):
        read_network(tmp_path)
    with pytest.raises(LexiconError, match="no such file"):
        read_network(tmp_path / "missing.gexf")


def test_directed_is_never_ignored(save):
    path = save("e", "a b 1\nb a 2\n")
    assert edges(read_network(path, directed=True)) == {"a>b": 1, "b>a": 2}
    assert edges(read_network(path, directed=False)) == {"a-b": 3}
    with pytest.raises(LexiconError, match=r"says .* undirected"):
        read_network(save("e", "% sym\n1 2\n"), directed=True)


def test_node_table(save):
    path = save("e.csv", "Source,Target\n007,NA\n")
    graph = read_network(path, save("n.csv", "ID,Label,age\nNA,1,3\n007,2,\nlone,3,4.5\n"))
    assert list(graph.nodes(data=True)) == [
        ("NA", {"label": "1", "age": 3}),
        ("007", {"label": "2"}),
        ("lone", {"label": "3", "age": 4.5}),
    ]
    for table, message in [
        ("Id\n7\nNA\n", r"e\.csv, line 2: node '007'.*n\.csv"),
        ("Id\n007\nNA\nNA\n", r"n\.csv, line 4: .*twice"),
        ("Id,age\n007,1\nNA,2\nTotal,3\n", "line 4: .*totals"),
    ]:
        with pytest.raises(LexiconError, match=message):
            read_network(path, save("n.csv", table))


@pytest.mark.parametrize(
    "suffix", ["gml", "gexf", "graphml", "pajek", "edgelist", "weighted_edgelist"]
)
def test_what_networkx_writes(tmp_path, suffix):
    graph = nx.relabel_nodes(nx.karate_club_graph(), str)
    getattr(nx, f"write_{suffix}")(graph, tmp_path / "karate")
    assert edges(read_network(tmp_path / "karate")) == edges(graph)


def test_any_graph_can_be_written(tmp_path):
    graph = nx.MultiGraph([((0, 1), 2), ((0, 1), 2, {"weight": np.float32(0.5)})], id=[1])
    graph.add_node(2, none=None, words=np.arange(2), mixed=1, table={(1, 2): np.True_})
    graph.add_node(3, mixed="x", flag=np.False_)
    write_graphml(nx.freeze(graph), tmp_path / "g.graphml")
    copy = read_network(tmp_path / "g.graphml")
    assert edges(copy) == {"(0, 1)-2": 1.5}
    assert copy.nodes["2"] == {"words": "[0, 1]", "mixed": "1", "table": '{"(1, 2)": true}'}
    assert copy.nodes["3"] == {"mixed": "x", "flag": False}
    assert graph.graph == {"id": [1]}


def test_ids_that_would_merge_are_not_written(tmp_path):
    with pytest.raises(LexiconError, match="same id"):
        write_graphml(nx.Graph([(1, "1")]), tmp_path / "g.graphml")
    assert list(tmp_path.iterdir()) == []


NAMES = st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1, max_size=4)


@seed(1)
@given(st.lists(st.tuples(NAMES, NAMES, st.floats(0, 1e300))), st.booleans())
def test_round_trip(tmp_path_factory, weighted_edges, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from(weighted_edges)
    path = tmp_path_factory.getbasetemp() / "round-trip.graphml"
    write_graphml(graph, path)
    copy = read_network(path)
    assert (type(copy), list(copy), copy.adj) == (type(graph), list(graph), graph.adj)


@pytest.mark.parametrize(
    ("names", "counts"),
    [
        (["out.dolphins"], (62, 159)),
        (["asoiaf-book1-edges.csv"], (187, 684)),
        (["asoiaf-book1-edges.csv", "asoiaf-book1-nodes.csv"], (187, 684)),
        (["football.gml"], (115, 613)),
        (["Sawmill.net"], (36, 62)),
    ],
)
def test_real_files(real_data, names, counts):
    graph = read_network(*(real_data / "graphs" / name for name in names))
    assert (type(graph), len(graph), graph.number_of_edges()) == (nx.Graph, *counts)


def test_a_node_table_that_composes_accents_otherwise(save):
    graph = read_network(save("e.csv", "source,target\né,a"), save("n.csv", "id\ne\u0301\na"))
    assert list(graph.edges) == [("é", "a")]
