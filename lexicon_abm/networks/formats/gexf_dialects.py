"""GEXF as Gephi and others write it, brought to the part of the format that networkx reads."""

from pathlib import Path
from string import hexdigits
from xml.etree.ElementTree import Element

from lexicon_abm._io.cells.numbers import parse_numbers
from lexicon_abm._io.columns import Given, choice
from lexicon_abm._io.file_errors import answer, file_error
from lexicon_abm.networks.formats.listing import COMBINATIONS

_KNOWN_TYPES = ("integer", "long", "float", "double", "boolean", "string")
_OTHER_NUMBERS = {"byte": "long", "short": "long", "biginteger": "long", "bigdecimal": "double"}


def _merge_values(owner: Element) -> None:
    first, *others = owner.findall("attvalues") or [owner]
    for block in others:
        first.extend(block)
        owner.remove(block)


def _settle_weights(path: Path, graph: Element, lines: dict[Element, int], given: Given) -> None:
    """Gives each edge one weight, though it may change over time."""
    declared = graph.findall("attributes[@class='edge']/attribute")  # nodes have their own ids
    titles = {"weight": "weight"} | {a.get("id", ""): a.get("title", "").lower() for a in declared}
    combine = choice(given, "combine", COMBINATIONS)
    for edge in graph.iter("edge"):
        for block in edge.findall("attvalues"):
            values = [one for one in block if titles.get(one.get("for", "")) == "weight"]
            cells, where = [one.get("value", "") for one in values], [lines[v] for v in values]
            if values[1:] and not combine:
                cause = f"this edge's weight changes over time ({', '.join(cells[:5])})"
                raise file_error(
                    path, lines[edge], cause, *(answer(combine=c) for c in COMBINATIONS)
                )
            total = sum(parse_numbers(path, "weight", cells, where))
            if values[1:] or (values and "weight" not in edge.attrib):
                edge.set("weight", str(total / len(values) if combine == "mean" else total))
            block[:] = [one for one in block if one not in values]


def simplify(path: Path, graph: Element, lines: dict[Element, int], given: Given) -> None:
    for attribute in graph.iter("attribute"):
        if (kind := attribute.get("type", "string")) not in _KNOWN_TYPES:
            kind = _OTHER_NUMBERS.get(kind, "string")
        attribute.set("type", kind)
        attribute[:] = [part for part in attribute if (part.text or "").strip()]
    for owner in (*graph.iter("node"), *graph.iter("edge")):
        _merge_values(owner)
    _settle_weights(path, graph, lines, given)
    for colour in graph.iter("viz:color"):
        if (code := colour.get("hex", "").lstrip("#")) and set(code) <= set(hexdigits):
            colour.attrib |= {
                c: str(int(code[2 * n : 2 * n + 2] or "0", 16)) for n, c in enumerate("rgb")
            }
    dynamic = {
        a.get("id")
        for block in graph.iter("attributes")
        if block.get("mode") == "dynamic"
        for a in block
    }
    timed = [*graph.iter("spell"), *(v for v in graph.iter("attvalue") if v.get("for") in dynamic)]
    is_open = any(not {"start", "end"} <= one.attrib.keys() for one in timed)
    if is_open or graph.get("timeformat") not in _KNOWN_TYPES:  # times are then kept as text
        graph.set("timeformat", "string")
    for one in timed:
        one.attrib = dict.fromkeys(("start", "end"), one.get("timestamp", "")) | one.attrib
