"""Pajek networks. networkx's reader mistakes their direction and skips lines that it cannot use."""

import re
from collections.abc import Iterator
from pathlib import Path

from lexicon_abm._io.cells.numbers import NUMBER, parse_numbers
from lexicon_abm._io.columns import Given
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm._io.rows import split_fields
from lexicon_abm.networks.formats.listing import Attributes, Edge, Listing

_OF_A_NETWORK = ("*vertices", "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")
_OF_A_PROJECT = ("*network", "*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_SECTIONS = (*_OF_A_PROJECT, *_OF_A_NETWORK)
_INDEX = re.compile(r"[0-9]{1,18}")

Rows = list[tuple[int, list[str]]]


def _sections(path: Path, text: str) -> Iterator[Rows]:
    """Each section's rows, the first of which is its heading."""
    rows: Rows = []
    for line, content in enumerate(map(str.strip, text.split("\n")), 1):
        if not content or content.startswith(("%", "#")):
            continue
        fields = split_fields(content)
        if content.count('"') % 2 and not content.startswith("*"):
            raise file_error(path, line, "a quotation mark is not closed")
        if content.startswith("*") or not rows:
            if fields[0].lower() not in _SECTIONS:
                cause = f"expected a Pajek section ({', '.join(_SECTIONS)}), found {fields[0]!r}"
                raise file_error(path, line, cause)
            if rows:
                yield rows
            rows = []
        rows.append((line, fields))
    if rows:
        yield rows


def _index(path: Path, line: int, field: str) -> int:
    if not _INDEX.fullmatch(field):
        raise file_error(path, line, f"expected a vertex number, found {field!r}")
    return int(field)


def _vertex_attributes(fields: list[str]) -> Attributes:
    attributes: Attributes = {"label": fields[0]} if fields else {}
    rest = fields[1:]
    for axis in "xyz":
        if rest and NUMBER.fullmatch(rest[0]):
            attributes[axis] = float(rest.pop(0).replace(",", "."))
    if len(rest) % 2:
        attributes["shape"] = rest.pop(0)
    return dict(zip(rest[::2], rest[1::2], strict=True)) | attributes


def _add_vertices(listing: Listing, line: int, heading: list[str], rows: Rows) -> None:
    path = listing.path
    if listing.nodes:
        raise file_error(path, line, "a second network starts here: head it *Network, or remove it")
    count = _index(path, line, heading[1] if heading[1:] else "")
    listing.check_size(line, count)
    for line, fields in rows:
        if not 1 <= (vertex := _index(path, line, fields[0])) <= count:
            raise file_error(path, line, f"vertex {vertex} is not among the {count} declared")
        listing.add_node(line, vertex, _vertex_attributes(fields[1:]))
    listing.nodes = {vertex: listing.nodes.get(vertex, {}) for vertex in range(1, count + 1)}


def _edges(path: Path, section: str, line: int, fields: list[str]) -> list[Edge]:
    source, directed = _index(path, line, fields[0]), section.startswith("*arcs")
    if section.endswith("list"):
        return [Edge(line, source, _index(path, line, end), {}, directed) for end in fields[1:]]
    if len(fields) < 2:
        raise file_error(path, line, "this edge lacks a source or a target")
    attributes = dict(zip(fields[3::2], fields[4::2], strict=False))
    if fields[2:]:
        attributes["weight"] = fields[2]
    return [Edge(line, source, _index(path, line, fields[1]), attributes, directed)]


def _matrix_edges(path: Path, line: int, size: int, rows: Rows) -> Iterator[Edge]:
    if len(rows) != size or any(len(fields) != size for _, fields in rows):
        raise file_error(path, line, f"the matrix must have {size} rows of {size} numbers")
    for source, (line, fields) in enumerate(rows, 1):
        for target, weight in enumerate(fields, 1):
            if not re.fullmatch(r"0+(?:\.0*)?", weight):
                yield Edge(line, source, target, {"weight": weight}, True)


def _chosen(path: Path, key: str, titles: dict[str, str], given: Given) -> list[str]:
    """Of the networks or the relations, whose titles are given by number."""
    asked = {name.lower() for name in given.get(key, ())}
    chosen = [number for number, title in titles.items() if asked & {number, title.lower()}]
    if not asked and len(titles) < 2:
        return list(titles)
    if asked and len(chosen) == len(asked) and (key == "relation" or len(chosen) == 1):
        return chosen
    ways = [answer(f"for {title or 'one'}", **{key: number}) for number, title in titles.items()]
    if key == "relation":
        ways.append(answer("for their sum", relation=titles))
    raise file_error(path, None, f"it has {len(titles)} {key}s", *ways)


def _network(path: Path, sections: list[Rows], given: Given) -> Listing:
    listing = Listing(path, nodes_path=path)
    is_two_mode = False
    edges: list[tuple[str, Edge]] = []
    titles: dict[str, str] = {}
    for (line, heading), *rows in sections:
        section = heading[0].lower()
        stated = re.match(r"\S+ :([0-9]+) ?(.*)", " ".join(heading))
        relation, title = stated.groups() if stated else ("0", "those without a number")
        titles[relation] = title or titles.get(relation, "")
        if section == "*vertices":
            _add_vertices(listing, line, heading, rows)
            is_two_mode = len(heading) > 2
        elif section == "*matrix" and is_two_mode:
            cause = "this is a two-mode matrix: list its edges, or project it onto one mode"
            raise file_error(path, line, cause)
        elif section == "*matrix":
            edges += ((relation, e) for e in _matrix_edges(path, line, len(listing.nodes), rows))
        elif section != "*network":
            for line, fields in rows:
                own = fields.pop(0)[:-1] if fields[1:] and fields[0].endswith(":") else relation
                edges += ((own, edge) for edge in _edges(path, section, line, fields))
        elif rows:
            raise file_error(path, rows[0][0], "expected *Vertices")
    chosen = _chosen(path, "relation", {n: titles.get(n, "") for n, _ in edges}, given)
    listing.edges = [edge for relation, edge in edges if relation in chosen]
    return listing


def _add_attribute(listing: Listing, name: str, rows: Rows) -> None:
    """A partition or a vector. One of another length belongs to another network."""
    if len(rows) == len(listing.nodes):
        lines, cells = [line for line, _ in rows], [fields[0] for _, fields in rows]
        values = parse_numbers(listing.path, name, cells, lines)
        for attributes, value in zip(listing.nodes.values(), values, strict=True):
            attributes.setdefault(name, value)


def parse_pajek(path: Path, text: str, given: Given) -> Listing:
    """A network, or one of a project's, with its partitions and vectors as attributes."""
    parts: list[tuple[str, str, list[Rows]]] = []
    for section in _sections(path, text):
        kind, *words = section[0][1]
        if kind.lower() in _OF_A_PROJECT:
            parts.append((kind.lower(), " ".join(words), []))
        elif not parts:
            parts.append(("*network", "", []))
        parts[-1][2].append(section)
    networks = [(title, sections) for kind, title, sections in parts if kind == "*network"]
    titles = {str(number): title for number, (title, _) in enumerate(networks, 1)}
    chosen = _chosen(path, "network", titles, given)
    listing = _network(path, networks[int(chosen[0]) - 1][1] if chosen else [], given)
    for kind, title, sections in parts:
        if kind in ("*partition", "*vector"):
            name = re.sub(r"(?i)\.(clu|vec)\b.*", "", title) or kind[1:]
            _add_attribute(listing, name, sections[-1][1:])
    listing.name_nodes_by_label()
    return listing
