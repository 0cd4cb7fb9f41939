"""GraphML and GEXF. networkx decodes the attributes; it checks too little to be left the rest."""

import io
import warnings
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

import networkx as nx

from lexicon_abm._io.columns import Given
from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.text_files import read_bytes
from lexicon_abm.networks.formats.gexf_dialects import simplify
from lexicon_abm.networks.formats.listing import DIRECTIONS, Attributes, Edge, Listing

_DIRECTIONS = {**DIRECTIONS, "true": True, "1": True, "false": False, "0": False, "mixed": None}
_DIRECTION_KEYS = {"graphml": ("edgedefault", "directed"), "gexf": ("defaultedgetype", "type")}


def _parse(path: Path) -> tuple[Element, dict[Element, int]]:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    lines = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    content = read_bytes(path)
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        cause = f"this is not whole, valid XML in UTF-8 ({str(error).partition(':')[0]})"
        raise file_error(path, parser.CurrentLineNumber, cause) from None
    return builder.close(), lines


def _direction(path: Path, line: int, word: str | None) -> bool | None:
    if word is not None and word.lower() not in _DIRECTIONS:
        raise file_error(path, line, f"{word!r} is not a direction: write directed or undirected")
    return None if word is None else _DIRECTIONS[word.lower()]


def _undecodable_line(root: Element, lines: dict[Element, int], error: Exception) -> int | None:
    """The line of the number that networkx quotes in its complaint."""
    numeric = {
        key.get("id")
        for key in (*root.iter("key"), *root.iter("attribute"))
        if key.get("attr.type", key.get("type", "string")) != "string"
    }
    for element, line in lines.items():
        typed = element.get("key", element.get("for", "")) in numeric
        value = element.get("value", element.text) if typed else element.get("weight")
        if value is not None and str(error).endswith(repr(value)):
            return line
    return None


def _decode(path: Path, root: Element, lines: dict[Element, int]) -> nx.Graph:
    if root.tag == "graphml":
        root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
        for key in root.iter("key"):
            key.attrib.setdefault("attr.name", key.get("id", ""))
    else:
        # Gephi has written several namespaces that networkx does not know.
        root.set("xmlns", "http://www.gexf.net/1.2draft")
        root.set("xmlns:viz", "http://www.gexf.net/1.2draft/viz")
    try:
        # Carriage returns in text come from character references, and must go back as such.
        document = io.BytesIO(tostring(root).replace(b"\r", b"&#13;"))
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if root.tag == "graphml":
                return nx.read_graphml(document, force_multigraph=True)
            return nx.read_gexf(document)
    except Exception as error:  # networkx lets through whatever its conversions raise
        cause = f"an attribute does not fit its declaration ({error})"
        raise file_error(path, _undecodable_line(root, lines, error), cause) from None


def _defaults(root: Element, decoded: nx.Graph, kind: str) -> Attributes:
    defaults: Attributes = decoded.graph.pop(f"{kind}_default", {})
    for key in root.iter("key"):
        if key.get("for", "all") == "all" and (value := key.findtext("default")):
            defaults.setdefault(key.attrib["attr.name"], value)
    return defaults


def read_xml(path: Path, given: Given) -> Listing:
    root, lines = _parse(path)
    graphs = list(root.iter("graph"))
    if root.tag not in _DIRECTION_KEYS or not graphs:
        raise file_error(path, lines[root], "expected a <graph> in <graphml> or <gexf>")
    if extra := [*graphs[1:], *root.iter("hyperedge")]:
        cause = "hyperedges and nested or further graphs are not read: keep one flat graph"
        raise file_error(path, lines[extra[0]], cause)
    graph = graphs[0]
    graph_key, edge_key = _DIRECTION_KEYS[root.tag]
    listing = Listing(path, _direction(path, lines[graph], graph.get(graph_key)), nodes_path=path)
    listing.may_lack_edges = True
    for node in graph.iter("node"):
        listing.add_node(lines[node], node.get("id"), {})
    # networkx is shown numbered arcs, so that it neither merges nor refuses any.
    graph.set(graph_key, "directed")
    for index, edge in enumerate(graph.iter("edge")):
        directed = _direction(path, lines[edge], edge.attrib.pop(edge_key, None))
        listing.edges.append(
            Edge(lines[edge], edge.get("source"), edge.get("target"), {}, directed)
        )
        edge.set("id", str(index))
    listing.check_ends()

    if root.tag == "gexf":
        simplify(path, graph, lines, given)
    decoded = _decode(path, root, lines)
    if (len(decoded), decoded.number_of_edges()) != (len(listing.nodes), len(listing.edges)):
        raise file_error(path, None, "some nodes or edges are out of place: export the file again")
    node_defaults, edge_defaults = (_defaults(root, decoded, kind) for kind in ("node", "edge"))
    for name, data in decoded.nodes(data=True):
        listing.nodes[name] = node_defaults | {k: v for k, v in data.items() if v is not None}
    if root.tag == "graphml":
        numbered = ((index, data) for _, _, index, data in decoded.edges(keys=True, data=True))
    else:
        numbered = ((int(data.pop("id")), data) for _, _, data in decoded.edges(data=True))
    for index, data in numbered:
        listing.edges[index].attributes.update(edge_defaults | data)
    listing.attributes = decoded.graph
    return listing
