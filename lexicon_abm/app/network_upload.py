"""Reading an uploaded network, list of contacts or list of meetings."""

from contextvars import copy_context
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lexicon_abm._io.table_files import has_header, open_source
from lexicon_abm._io.text_files import format_of
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.fields import Upload
from lexicon_abm.networks.files import XML_SUFFIXES, read_network
from lexicon_abm.networks.formats.contact_files import CONTACTS, read_contacts
from lexicon_abm.networks.formats.edge_tables import EDGES
from lexicon_abm.networks.formats.listing import most_nodes as declared_limit
from lexicon_abm.networks.formats.meeting_files import read_meetings

KINDS, DIRECTIONS = ("network", "contacts", "meetings"), ("directed", "undirected")


class Read(NamedTuple):
    """An upload as a keyword of the model, and a sentence on what was read."""

    setting: dict[str, Any]
    summary: str
    source: dict[str, Any]  # the same setting, as a study file gives it


def _graph(upload: Upload, most_nodes: int, how: dict[str, Any]) -> Read:
    with upload.reading() as (path, said):
        context = copy_context()
        context.run(declared_limit.set, most_nodes)  # before millions of isolated nodes are made
        graph = context.run(read_network, path, **how)
    graph.name = upload.name
    if not any(source != target for source, target in graph.edges()):
        raise LexiconError(f"{upload.name} has no edge between two different nodes.")
    if len(graph) > most_nodes:
        raise LexiconError(
            f"{upload.name} has {len(graph):,} nodes, and the browser takes up to {most_nodes:,}: "
            "use a script for this run."
        )
    return Read({"graph": graph}, said[0], {"graph": {"path": upload.name, **how}})


def _meetings(upload: Upload, how: dict[str, Any]) -> Read:
    if how.pop("directed") is not None:
        raise LexiconError("A list of meetings has no `directed`: empty it.")
    with upload.reading() as (path, said):
        meetings = read_meetings(path, **how)
    return Read({"meetings": meetings}, said[0], {"meetings": {"path": upload.name, **how}})


def _contacts(upload: Upload, how: dict[str, Any]) -> Read:
    with upload.reading() as (path, said):
        contacts = read_contacts(path, **how)
    return Read({"contacts": contacts}, said[0], {"contacts": {"path": upload.name, **how}})


def _apparent_kind(upload: Upload, columns: str | None) -> str:
    """What the keys of `columns`, or else the file's headings, say that it is."""
    keys = {entry.partition("=")[0].strip().lower() for entry in (columns or "").split(",")}
    if keys & {"members", "meeting", "member"}:
        return "meetings"
    if keys & {"time", "i", "j", "dates", "nobody"}:
        return "contacts"
    if keys & {"source", "target"} or format_of(Path(upload.name)) in XML_SUFFIXES:
        return "network"
    with upload.on_disk() as path:
        source = open_source(path)
    is_contacts = has_header(source, CONTACTS, {}) and not has_header(source, EDGES, {})
    return "contacts" if is_contacts else "network"


@lru_cache(maxsize=2)  # since every edit makes the run anew
def read_upload(
    upload: Upload, kind: str | None, direction: str | None, columns: str | None, most_nodes: int
) -> Read:
    how: dict[str, Any] = {
        "directed": direction == "directed" if direction else None,
        "columns": columns,
    }
    kind = kind or _apparent_kind(upload, columns)
    if kind == "network":
        return _graph(upload, most_nodes, how)
    return _meetings(upload, how) if kind == "meetings" else _contacts(upload, how)
