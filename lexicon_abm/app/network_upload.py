"""Reading an uploaded network, list of contacts or list of meetings."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.fields import Upload
from lexicon_abm.networks.files import read_network
from lexicon_abm.networks.formats.contact_files import read_contacts
from lexicon_abm.networks.formats.edge_tables import ContactsError
from lexicon_abm.networks.formats.meeting_files import read_meetings

KINDS, DIRECTIONS = ("network", "contacts", "meetings"), ("directed", "undirected")
_OF_CONTACTS = re.compile(r"(?i)(^|,)\s*(time|i|j|dates|nobody)\s*=")


class Read(NamedTuple):
    """An upload as a keyword of the model, and a sentence on what was read."""

    setting: dict[str, Any]
    summary: str
    source: dict[str, Any]  # the same setting, as a study file gives it


def _graph(upload: Upload, most_nodes: int, how: dict[str, Any]) -> Read:
    with upload.reading() as (path, said):
        graph = read_network(path, **how)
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
    if any(entry is not None for entry in how.values()):
        raise LexiconError("A list of meetings has no `directed` and no `columns`: empty them.")
    with upload.reading() as (path, said):
        meetings = read_meetings(path)
    return Read({"meetings": meetings}, said[0], {"meetings": upload.name})


@lru_cache(maxsize=2)  # since every edit makes the run anew
def read_upload(
    upload: Upload, kind: str | None, direction: str | None, columns: str | None, most_nodes: int
) -> Read:
    how: dict[str, Any] = {
        "directed": direction == "directed" if direction else None,
        "columns": columns,
    }
    if kind == "meetings":
        return _meetings(upload, how)
    try:
        if kind == "network" or not (kind or _OF_CONTACTS.search(columns or "")):
            return _graph(upload, most_nodes, how)
    except ContactsError:
        if kind:
            raise
    with upload.reading() as (path, said):
        contacts = read_contacts(path, **how)
    return Read({"contacts": contacts}, said[0], {"contacts": {"path": upload.name, **how}})
