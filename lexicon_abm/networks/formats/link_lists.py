"""What lists of edges and of contacts share: their headings, and what their formats define."""

import re
from typing import NamedTuple

from lexicon_abm._io.cells.numbers import TRUTH
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._io.rows import top_lines
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import Source
from lexicon_abm.networks.formats.listing import DIRECTIONS

END_HEADINGS = [
    ("source", "target"),
    ("source id", "target id"),
    ("source node", "target node"),
    ("from", "to"),
    ("from id", "to id"),
    ("from node", "to node"),
    ("src", "dst"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("speaker", "hearer"),
    ("caller", "callee"),
    ("ego", "alter"),
    ("node a", "node b"),
    ("user a", "user b"),
    ("node1", "node2"),
    ("vertex1", "vertex2"),
    ("id1", "id2"),
    ("v1", "v2"),
]
SOURCES, TARGETS = (list(dict.fromkeys(names)) for names in zip(*END_HEADINGS, strict=True))
TIMES = ("time", "timestamp", "contact time", "unix time", "unixts", "ts", "date", "t", "datetime")
DIRECTION_HEADINGS = {"type": ["type"], "directed": ["directed"]}
_TRUTHS = TRUTH | {"directed": True, "undirected": False}


class Preamble(NamedTuple):
    """What KONECT and SNAP say in comments above a list."""

    konect: str | None
    """KONECT's word for the weights. Its columns are source, target, weight and time."""
    directed: bool | None
    n_edges: int | None
    n_nodes: int


def read_preamble(source: Source) -> Preamble:
    path, text, _ = source
    if error := re.search(r"^#(N/A|[A-Z/0]{3,6}[!?])(?=[,;|\t])", text, re.MULTILINE):
        line = text.count("\n", 0, error.start()) + 1  # the row would pass for a comment
        raise file_error(path, line, f"{error[0]} is a spreadsheet's error: mend that cell")
    top = "\n".join(map(str.strip, top_lines(text))).lower()
    if konect := re.search(r"(?m)^% *(sym|asym|bip)\b[ \t]*(\w*)", top):
        if konect[1] == "bip":
            cause = "a bipartite file gives the same ids to both its sides: make them distinct"
            raise file_error(path, None, f"{cause}, and change 'bip' to 'sym'")
        counts = re.search(r"(?m)^% *(\d{1,18})[ \t]+(\d{1,18})[ \t]+\d+$", top)
        n_edges, n_nodes = map(int, counts.groups()) if counts else (None, 0)
        return Preamble(konect[2], konect[1] == "asym", n_edges, n_nodes or 0)
    snap = re.search(r"(?m)^# *(un)?directed (?:graph|network)", top)
    counts = re.search(r"(?m)^# *nodes: (\d{1,18})(?:\s+edges: (\d{1,18}))?", top)
    n_nodes, n_edges = map(int, counts.groups("0")) if counts else (0, None)
    return Preamble(None, not snap[1] if snap else None, n_edges, n_nodes or 0)


def check_whole(table: Table, preamble: Preamble) -> None:
    """Raise if the file has fewer edges than its header says, or for KONECT more.

    SNAP may list more, since it counts some edges once that it lists both ways.
    """
    stated, listed = preamble.n_edges, len(table.cells)
    if stated and (listed < stated or (listed > stated and preamble.konect is not None)):
        cause = f"the header counts {stated:,} edges and the file lists {listed:,}"
        raise file_error(table.path, None, f"{cause}: check that it is whole")


def directions(table: Table) -> list[bool | None]:
    """Return whether each row is directed. A column `Type` with kinds of tie loses its role."""
    said: list[bool | None] = [None] * len(table.cells)
    for role, words in ("type", DIRECTIONS), ("directed", _TRUTHS):
        if role not in table:
            continue
        cells = table[role].str.lower()
        is_known = cells.isin(words)
        if not (is_known.any() if role == "type" else cells.any()):
            del table.roles[role]
            continue
        if not is_known.all():
            cause = f"{role} is {table[role][is_known.idxmin()]!r}: write one of {', '.join(words)}"
            raise file_error(table.path, is_known.idxmin(), cause)
        before, said = said, cells.map(words).tolist()
        if None not in before and before != said:
            either = (answer(ignore=table.names_of(one)) for one in DIRECTION_HEADINGS)
            raise table.ask("two columns disagree on the direction", *either)
    return said
