"""Lists and tables of edges and nodes, as Gephi, KONECT, SNAP, networkx and people write them."""

import ast
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from lexicon_abm._io.cells.dates import are_times
from lexicon_abm._io.cells.numbers import NUMBER, are_numbers
from lexicon_abm._io.columns import Given, Layout, only, plain
from lexicon_abm._io.file_errors import Answer, Doubts, answer, file_error
from lexicon_abm._io.headers import find_header, named_headings, told_header, uncommented
from lexicon_abm._io.rows import BLANKS, COMMENT, split_cells, top_lines
from lexicon_abm._io.table import Table
from lexicon_abm._io.table_files import Source, has_header, parse_table, use_format
from lexicon_abm._io.text_files import format_of
from lexicon_abm.networks.formats import link_lists
from lexicon_abm.networks.formats.contact_files import CONTACTS
from lexicon_abm.networks.formats.link_lists import SOURCES, TARGETS, TIMES
from lexicon_abm.networks.formats.listing import WEIGHTS, Attributes, Edge, Listing
from lexicon_abm.networks.formats.matrix_files import MATRIX_ADVICE

EDGES = Layout(
    {"source": SOURCES, "target": TARGETS},
    {"weight": WEIGHTS, **link_lists.DIRECTION_HEADINGS},
    ranked=WEIGHTS,
    is_list=True,
    formats={
        "edge-list": ["source target", "source target weight"],
        "konect": ["source target", "source target weight", "source target weight -"],
    },
)
_IDS = ("id", "node id", "node", "vertex")
NODES = Layout({"id": (*_IDS, "name", "index")}, ranked=_IDS, header_key="nodes_header")
_SHEETS = (".csv", ".tsv")
_AS_CONTACTS = Answer(
    "contacts",
    "yes",
    "give it as `contacts`, which read_contacts reads, to play it in order of time",
)
_UNIX_TIME = 10**8  # early in 1973
_NUMBERED_NAME = re.compile(r"\b(node|vertex|id|v)[_.#-]?[0-9]+\b", re.IGNORECASE)
_TAIL = re.compile(r"[ \t](?:(\{.*)|%(?:\s.*)?$|#.*)")
_BETWEEN_NAMES = re.compile(r"\D[,;|]|[,;|]\D")
_NUMPY_NUMBER = re.compile(r"\bnp\.(?:float|u?int)[0-9]+\(([^()]*)\)")


def _without_tails(path: Path, text: str) -> tuple[str, dict[int, Attributes]]:
    """A list without the comments and networkx's dictionaries that end lines; and those by line."""
    text = COMMENT.sub("", text)
    if not any(mark in text for mark in "{%#"):
        return text, {}
    lines = text.split("\n")
    data: dict[int, Attributes] = {}
    for line, content in enumerate(lines, 1):
        if (tail := _TAIL.search(content)) and not _BETWEEN_NAMES.search(content, 0, tail.start()):
            lines[line - 1] = content[: tail.start()]
            try:
                if written := _NUMPY_NUMBER.sub(r"\1", tail[1] or ""):
                    data[line] = {**ast.literal_eval(written)}
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                cause = "the edge's data must look like {'weight': 2.5}"
                raise file_error(path, line, cause) from None
    return "\n".join(lines), data


def _edge_table(source: Source, given: Given) -> tuple[Table, dict[int, Attributes]]:
    path, text, rows = source
    top = top_lines(text)
    # Among nodes called v1, v2 and v3, the line `v1 v2` is an edge.
    stems = Counter(stem.lower() for stem in _NUMBERED_NAME.findall("\n".join(top)))
    ends = {
        role: [name for name in names if stems[name[:-1]] <= 2]
        for role, names in EDGES.required.items()
    }
    is_sheet = format_of(path) in _SHEETS
    layout = replace(EDGES, required=ends, comments_with="" if is_sheet else "\t" + BLANKS)
    is_known = given.keys() & EDGES.required or has_header(source, layout, given)
    if not is_known and has_header(source, CONTACTS, {}):
        table = parse_table(source, CONTACTS, {}).require()
        i, j, time = map(table.names_of, ("i", "j", "time"))
        raise table.ask("it lists contacts", _AS_CONTACTS, answer(source=i, target=j, ignore=time))
    found = find_header(text, layout, given)
    is_comment = found and found[1].isspace() and COMMENT.match(top[found[0]])
    if rows is not None or (found and not is_comment) or told_header(layout, given) == "yes":
        return parse_table(source, layout, given), {}
    if found and (named_headings(layout, given) or not _is_usual(top[found[0]], found[1], text)):
        table = parse_table(source, layout, given)
        if table.unused == [2] and "weight" not in table.roles and are_numbers(table.cells[2]):
            name = table.name(2)
            if plain(name) not in map(plain, TIMES):  # which is asked about in its turn
                either = answer("if it holds them", weight=name), answer(ignore=name)
                raise table.ask(f"{name} stands where an edge list has its weights", *either)
        return table, {}
    text, data = _without_tails(path, text)
    of_table = only(given, [*EDGES.required, "header", "title", "decimal"]) if data else given
    return parse_table(Source(path, text), layout, of_table), data


def _is_usual(comment: str, separator: str, text: str) -> bool:
    """Whether a comment names the columns as any edge list has them."""
    headings, roles = split_cells(uncommented(comment), separator), EDGES.roles
    headings = headings[:2] if "{" in text else headings  # networkx's dictionaries name their own
    usual = roles["source"], roles["target"], roles["weight"], ()
    return all(plain(heading) in names for heading, names in zip(headings, usual, strict=False))


def _jaccard(ones: set[str], others: set[str]) -> float:
    return len(ones & others) / len(ones | others)


def _may_be_times(values: set[str]) -> bool:
    if not are_numbers(values):
        return are_times(values)
    return min(float(value.replace(",", ".")) for value in values) >= _UNIX_TIME


def _check_third_is_weight(table: Table) -> None:
    """An edge list's third column has weights. Ask if the values suggest another kind of list."""
    cells = table.cells
    first, second, third = (set(cells[place].tolist()) for place in cells)
    are_pairs_repeated = len(cells.drop_duplicates()) > 2 * len(cells.drop_duplicates([0, 1]))
    # The columns of people share their values, as no column of times or row numbers does.
    are_people_last = _jaccard(second, third) > 2 * _jaccard(first, second) and (
        _jaccard(second, third) > 0.5 or len(first) > max(len(second), len(third))
    )
    are_people_last = are_people_last and (cells[1] != cells[2]).mean() > 0.9
    is_counting = len(first) == len(cells) and any(
        first == set(map(str, range(start, start + len(cells)))) for start in (0, 1)
    )
    is_numbered = is_counting and 2 * len(second) <= len(cells) and _jaccard(second, third)
    is_timed = _may_be_times(third) or (_may_be_times(first) and not _may_be_times(second))
    is_named_last = are_times(first) and not any(map(NUMBER.fullmatch, second | third))
    if is_timed or is_named_last or are_pairs_repeated or are_people_last or is_numbered:
        ways = [_AS_CONTACTS, answer("if it lists weighted edges", source=1, target=2, weight=3)]
        if is_counting:
            ways.append(answer("if its first column numbers the rows", source=2, target=3))
        raise table.ask("it may list contacts with their times", *ways)


def _check_is_edge_list(table: Table) -> None:
    """A list without a header is read as networkx reads it, unless there is reason to doubt."""
    cells, width = table.cells, table.cells.shape[1]
    if width == 3:
        _check_third_is_weight(table)
    is_sheet = table.separator != BLANKS or format_of(table.path) in _SHEETS
    is_text = not any(are_numbers([cell]) for cell in cells.iloc[0])
    if width == 2 and is_sheet and is_text and table.is_text and "header" not in table.given:
        heads = replace(table, headings=tuple(cells.iloc[0]))
        raise table.ask(
            "its first row may be a header",
            answer("if so", source=heads.name(0), target=heads.name(1)),
            answer("if it is an edge", source=1, target=2),
        )
    if width == 2 and are_numbers(cells[1]) and cells[0].str.fullmatch(r"\S+ \S+").all():
        raise table.ask(
            "its numbers may be nodes, or weights that need a tab between all cells",
            answer("if they are nodes", source=1, target=2),
        )


def _check_not_matrix(table: Table) -> None:
    """Nodes can be called `from` and `to`, or `V1` and `V2` as R names a matrix's columns."""
    n_rows, width = table.cells.shape
    if n_rows > 2 and width in (n_rows, n_rows + 1):
        square = table.cells.iloc[:, -n_rows:]
        is_hollow = all(re.fullmatch(r"(0[.0e+]*)?", cell) for cell in square.to_numpy().diagonal())
        is_binary = square.isin(["0", "1"]).all(axis=None)
        if is_binary or (is_hollow and are_numbers(square.iloc[0, 1:])):
            raise table.ask(f"this does not look like a list of edges. {MATRIX_ADVICE}")


def _attributes(table: Table) -> list[Attributes]:
    rows: list[Attributes] = [{} for _ in range(len(table.cells))]
    weights = table.roles.get("weight", [])
    for place in sorted(weights + table.unused) if table.headings else weights:
        name = "weight" if place in weights else table.headings[place]
        if place in weights:
            values: list[str | float] = [*table.numbers(name, table.cells[place])]
        elif plain(name) == "label":
            name, values = "label", list(table.cells[place])
        else:
            values = table.values(place)
            if "source" in table.roles and plain(name) in table.layout.optional:
                name = "weight (unused)" if plain(name) == "weight" else plain(name)
        for row, value in zip(rows, values, strict=True):
            if name and value != "":
                row[name] = value
    return rows


def _ids(table: Table, role: str) -> list[str]:
    ids: list[str] = table[role].tolist()
    if "\n" in "".join(ids):
        line = table[role].str.contains("\n").idxmax()
        raise file_error(table.path, line, f"the {role} spans lines: check its quotation marks")
    return ids


def _about_times(table: Table) -> Doubts:
    times = [
        table.name(place)
        for place in (table.unused if table.headings else ())
        if plain(table.headings[place]) in map(plain, TIMES) and any(table.cells[place])
    ]
    ways = _AS_CONTACTS, answer("for a network without times", ignore=times)
    return {f"it has times, under {' and '.join(times)}": ways} if times else {}


def parse_edges(source: Source, given: Given) -> Listing:
    path, preamble = source.path, link_lists.read_preamble(source)
    table, data = _edge_table(source, given)
    link_lists.check_whole(table, preamble)
    if not given.keys() & {*EDGES.required, "format"}:
        _check_not_matrix(table)
    if not (table.headings or table.roles):
        if preamble.konect is None:
            _check_is_edge_list(table)
        use_format(table, "edge-list" if preamble.konect is None else "konect")
    table.require(_about_times(table), instead=[] if table.headings else [_AS_CONTACTS])
    directions = link_lists.directions(table)
    attributes = _attributes(table)
    if data:
        for line, own in zip(table.cells.index, attributes, strict=True):
            for name, value in data.get(line, {}).items():
                own.setdefault(name, value)
    if preamble.konect == "positive":  # its word for: every repeat is an edge of its own
        for own in attributes:
            own.setdefault("weight", 1)
    ends = _ids(table, "source"), _ids(table, "target")
    edges = list(map(Edge, table.cells.index.tolist(), *ends, attributes, directions))
    listing = Listing(path, preamble.directed, edges=edges, notes=[table.describe()])
    if data:
        listing.find_weights(given)
    if not table.headings:
        listing.notes.append(f"no header, so the first edge is {ends[0][0]} - {ends[1][0]}")
    if preamble.n_nodes and len({*ends[0], *ends[1]}) < preamble.n_nodes:
        met = listing.nodes = {end: {} for pair in zip(*ends, strict=True) for end in pair}
        is_from_1 = preamble.konect is not None or ("0" not in met and str(preamble.n_nodes) in met)
        listing.add_isolated(0, preamble.n_nodes, first=int(is_from_1))
    return listing


def read_node_table(source: Source, given: Given) -> Listing:
    start = source.text or next(iter((source.rows or {}).values()), [""])[0]
    by_format = {"id": ["index"]} if re.match(r'"?# index\b', start) else {}  # Netzschleuder's
    path, table = source.path, parse_table(source, NODES, by_format | given).require()
    listing = Listing(path, notes=[table.describe().replace("no role for", "attributes")])
    for row in zip(table.cells.index, _ids(table, "id"), _attributes(table), strict=True):
        listing.add_node(*row)
    last = table["id"].iloc[-1]
    if last.lower().rstrip(":") in ("total", "totals", "grand total", "sum"):
        cause = f"{last!r} looks like a row of totals: remove it, or move it up if it is a node"
        raise file_error(path, table.cells.index[-1], cause)
    return listing
