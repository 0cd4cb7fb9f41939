"""Networks in files. Each format's reader makes a `Listing`, from which the graph is built."""

import re

import networkx as nx

from lexicon_abm._io.columns import Columns, Given, checked_columns, choice, only, refuse_other_keys
from lexicon_abm._io.file_errors import file_error
from lexicon_abm._io.table_files import FileOrFrame, Source, open_source, path_of
from lexicon_abm._io.text_files import format_of, tell
from lexicon_abm._utils.plurals import counted
from lexicon_abm.networks.formats.edge_tables import EDGES, NODES, parse_edges, read_node_table
from lexicon_abm.networks.formats.gml_files import parse_gml
from lexicon_abm.networks.formats.graphml_writer import write_graphml
from lexicon_abm.networks.formats.listing import COMBINATIONS, Listing, build_graph
from lexicon_abm.networks.formats.matrix_files import (
    MATRIX_MARKET,
    parse_matrix_market,
    parse_square_table,
)
from lexicon_abm.networks.formats.pajek_files import parse_pajek
from lexicon_abm.networks.formats.xml_files import read_xml

__all__ = ["read_network", "write_graphml"]

XML_SUFFIXES = (".graphml", ".gexf", ".xml")
_OPENING_CHARACTERS = 10_000
_UNSUPPORTED_FORMATS = (".json", ".dot", ".gv", ".dl", ".gdf", ".adjlist", ".lgl", ".tgf", ".vna")
_NODE_TABLE_KEYS = ("id", NODES.header_key, NODES.title_key)
_PAJEK_KEYS = ("relation", "network")
_COMMON_KEYS = ("weight", "ignore", "combine", "names", "decimal", *_NODE_TABLE_KEYS)
_KEYS = tuple(dict.fromkeys([*EDGES.keys, *_COMMON_KEYS, *_PAJEK_KEYS]))


def _read_listing(file: FileOrFrame, given: Given) -> Listing:
    path, keys = path_of(file), [*_COMMON_KEYS]
    suffix = format_of(path)
    source = Source(path, "<?xml") if suffix in XML_SUFFIXES else open_source(file)
    text = source.text
    if suffix in _UNSUPPORTED_FORMATS:
        cause = f"{suffix} files are not read: export GraphML, GEXF, GML, Pajek or CSV"
        raise file_error(path, None, cause)
    opening = re.sub(r"(?m)^[#%].*", "", text[:_OPENING_CHARACTERS]).lstrip()
    if re.match(r"<(\?xml|graphml|gexf)\b", opening):
        listing = read_xml(path, given)
    elif suffix == ".gml" or re.match(r'graph\s*\[|Creator "', opening):
        listing = parse_gml(path, text)
    elif suffix == ".paj" or re.match(r"(?i)\*(vertices|network)\b", opening):
        listing = parse_pajek(path, text, given)
        keys += _PAJEK_KEYS
    elif suffix == ".mtx" or MATRIX_MARKET.match(text):
        listing = parse_matrix_market(path, text)
    elif "source" not in given and (matrix := parse_square_table(source, given)):
        listing = matrix
    else:
        refuse_other_keys(path, given, [*keys, *EDGES.keys])
        return parse_edges(source, given)
    refuse_other_keys(path, given, keys)
    listing.find_weights(given)
    return listing


def _add_node_table(listing: Listing, table: Listing, given: Given) -> None:
    declared = listing.nodes
    listing.nodes = {node: declared.get(node, {}) | data for node, data in table.nodes.items()}
    listing.nodes_path = table.path
    listing.unify_names(given)
    listing.check_ends()
    for node, data in declared.items():
        listing.nodes.setdefault(node, data)


def read_network(
    path: FileOrFrame,
    nodes: FileOrFrame | None = None,
    *,
    directed: bool | None = None,
    columns: Columns = None,
) -> nx.Graph:
    """Read a networkx Graph or DiGraph, whose node ids are strings, from a file or a table.

    The format is told from the extension or the opening lines:

    - Edge list: two nodes, and a weight as a third field or as `{'weight': 2}`. Names with spaces
      need tabs or quotes. `#` and `%` start comments, and one with known headings is a header.
      KONECT's and SNAP's headers give the direction and the number of nodes; isolated ones get the
      lowest free numbers. KONECT's column of times is dropped. Three columns that look like
      contacts are asked about.
    - CSV, Parquet or DataFrame: `Source` and `Target`, or from/to, src/dst, sender/receiver or
      recipient, speaker/hearer, caller/callee, ego/alter, user_a/user_b or node1/node2. `Type`
      (Directed, Undirected, Mutual) or `directed` (true, false) gives each edge's direction. Other
      columns become attributes, as numbers if they hold only numbers. A column of times needs
      `ignore=time`, or the file is for `read_contacts`.
    - Matrix Market, or a square table with the same names along its top and side: directed from row
      to column unless symmetric, and weighted unless all cells are 0 or 1.
    - GraphML and GEXF. Times do not affect the game, and a weight that changes over time needs
      `combine=sum` or `combine=mean`.
    - GML and Pajek: nodes go by their labels if each has its own. Several Pajek networks or
      relations need `network=2`, `relation=likes` or, for a sum, `relation=1+2`. Partitions and
      vectors become node attributes.

    The weight is the first there is of `weight`, `weights`, `edge weight`, `value`, `strength`,
    `count` and `frequency`, in any letter case; `ignore=value` passes one over. Weights are finite
    and at least 0. Among directed edges, an undirected one goes both ways.

    Repeated edges count once without weights, and add up with weights (1 where missing, and for
    each line under KONECT's `positive`). Undirected weights count once if every edge is listed both
    ways at one weight. If only some are, `combine=sum` or `combine=mean` must decide. If the two
    ways differ they add up, unless `combine=mean`, and the direction must be stated.

    Refused are matrices without names, two-mode matrices, bipartite KONECT files, LGL,
    spreadsheets, archives other than gzip, hyperedges and nested graphs.

    Args:
        path: The network's file, or a DataFrame.
        nodes: A table of nodes and their attributes, with a column `Id`, `node`, `vertex`, `name`
            or Netzschleuder's `# index`. It sets the nodes' order, and must hold both ends of every
            edge. Its other nodes are isolated.
        directed: For a file that does not say, which is otherwise undirected. A value that
            contradicts the file is an error.
        columns: What the files do not say, as in "source=1, target=2, weight=minutes, id=name". The
            keys are `source`, `target`, `weight`, `type`, `directed`, `id`, `combine`, `relation`,
            `network`, `format` (edge-list or konect), `nodes_header`, `nodes_title`, and those of
            all readers.

    Example:
        >>> import pandas as pd
        >>> from lexicon_abm import read_network
        >>> calls = pd.DataFrame({"from": ["a", "b"], "to": ["b", "c"], "minutes": [5, 2]})
        >>> graph = read_network(calls, directed=False, columns="weight=minutes")
        >>> list(graph.edges(data="weight"))
        [('a', 'b', 5), ('b', 'c', 2)]
    """
    given = checked_columns(columns, _KEYS)
    combine = choice(given, "combine", COMBINATIONS)
    listing = _read_listing(path, given)
    if nodes is not None:
        table = read_node_table(open_source(nodes), only(given, [*_NODE_TABLE_KEYS, "decimal"]))
        tell(table.path, f"{len(table.nodes):,} nodes", "; ".join(table.notes))
        _add_node_table(listing, table, given)
    elif keys := " and ".join(only(given, _NODE_TABLE_KEYS)):
        cause = f"{keys} in `columns` is for a table of `nodes`: give one"
        raise file_error(listing.path, None, cause)
    elif listing.nodes_path is None:  # or else the file declares each node's one spelling
        listing.unify_names(given)
    graph = build_graph(listing, directed, combine)
    is_weighted = any(weight is not None for *_, weight in graph.edges(data="weight"))
    direction = "directed" if graph.is_directed() else "undirected"
    kind = f"{direction}, {'weighted' if is_weighted else 'unweighted'}"
    counts = f"{len(graph):,} nodes and {counted(graph.number_of_edges(), 'edge')} ({kind})"
    tell(listing.path, counts, "; ".join(listing.notes) or "its edges have no attributes")
    return graph
