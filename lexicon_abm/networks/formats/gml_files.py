"""GML, parsed by networkx but not built by it, since it refuses repeated edges."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from lexicon_abm._io.file_errors import file_error
from lexicon_abm.networks.formats.listing import Attributes, Edge, Listing

_TOKEN = re.compile(r'"[^"]*"|#.*|[\[\]\n]|[^\s\[\]"]+')
_NUMBER = re.compile(r"([+-]?[0-9]*)\.?([0-9]*)([eE][+-]?[0-9]+)?")
_UNDERSCORE = "leading_underscore_"  # graph-tool starts keys with one, and networkx refuses them
_NOT_FINITE = {"nan": "NAN", "inf": "INF", "+inf": "INF", "-inf": "-INF"}


def _value(token: str) -> str:
    """As networkx takes it. It would read 1e-05 as the number 1 and a key called e."""
    if (number := _NUMBER.fullmatch(token)) and any(map(str.isdigit, number[1] + number[2])):
        return f"{number[1]}.{number[2] or 0}{number[3]}" if number[3] else token
    return _NOT_FINITE.get(token.lower()) or (token if token[0] in '"[]' else f'"{token}"')


def _disguise(text: str) -> tuple[str, dict[str, list[int]]]:
    """Renames the graph's parts, so networkx returns them as written, and notes their lines."""
    lines: dict[str, list[int]] = {"node": [], "edge": [], "directed": []}
    line, depth, follows_key = 1, 0, False

    def rewrite(match: re.Match[str]) -> str:
        nonlocal line, depth, follows_key
        token = match[0]
        line += token.count("\n")
        depth += (token == "[") - (token == "]")
        if token[0] in "#\n":
            return token[0].strip("#")
        is_value = follows_key
        follows_key = not is_value and token not in "[]"
        if not is_value and depth == 1 and token in lines:
            lines[token].append(line)
            return f"listed_{token}"
        return _value(token) if is_value else re.sub("^_", _UNDERSCORE, token)

    return _TOKEN.sub(rewrite, text), lines


def _direction(path: Path, line: int, directed: object) -> bool | None:
    if directed not in (None, 0, 1):
        raise file_error(path, line, f"directed is {directed!r}: write 0 or 1")
    return None if directed is None else bool(directed)


def _as_written(record: Attributes) -> Attributes:
    return {key.replace(_UNDERSCORE, "_"): value for key, value in record.items()}


def _records(path: Path, found: object, lines: list[int]) -> list[tuple[int, Attributes]]:
    records: list[Any] = found if isinstance(found, list) else [found]
    if len(records) != len(lines):
        raise file_error(path, None, "some nodes or edges are outside the graph: check brackets")
    for line, record in zip(lines, records, strict=True):
        if not isinstance(record, dict) or any(
            isinstance(record.get(key), list | dict) for key in ("id", "source", "target")
        ):
            raise file_error(path, line, "expected [ ... ] with one id, or one source and target")
    return list(zip(lines, map(_as_written, records), strict=True))


def parse_gml(path: Path, text: str) -> Listing:
    disguised, lines = _disguise(text)
    try:
        content = nx.parse_gml(disguised.split("\n")).graph
    except (nx.NetworkXError, ValueError, LookupError, AttributeError, RecursionError) as error:
        cause, _, place = str(error).replace("listed_", "").partition(" at (")
        line = re.match(r"[0-9]+", place)
        cause = f"this is not whole, valid GML ({cause[:100]})"
        raise file_error(path, int(line[0]) if line else None, cause) from None
    directed = _direction(path, sum(lines["directed"][:1]), content.pop("listed_directed", None))
    listing = Listing(path, directed, nodes_path=path)
    for number, node in _records(path, content.pop("listed_node", []), lines["node"]):
        listing.add_node(number, node.pop("id", None), node)
    for number, edge in _records(path, content.pop("listed_edge", []), lines["edge"]):
        ends = edge.pop("source", None), edge.pop("target", None)
        directed = _direction(path, number, edge.pop("directed", None))
        listing.edges.append(Edge(number, *ends, edge, directed))
    listing.attributes = _as_written(content)
    listing.name_nodes_by_label()
    return listing
