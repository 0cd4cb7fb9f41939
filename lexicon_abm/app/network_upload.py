"""Reading an uploaded network, list of contacts or list of meetings."""

from contextvars import copy_context
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lexicon_abm._io.file_errors import Answer, FileError
from lexicon_abm._io.table_files import has_header, open_source
from lexicon_abm._io.text_files import format_of
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.app.fields import Upload
from lexicon_abm.networks.files import XML_SUFFIXES, read_network
from lexicon_abm.networks.formats.contact_files import CONTACTS, read_contacts
from lexicon_abm.networks.formats.edge_tables import EDGES
from lexicon_abm.networks.formats.listing import most_nodes as declared_limit
from lexicon_abm.networks.formats.meeting_files import read_meetings, says_it_lists_meetings

KINDS, DIRECTIONS = ("network", "contacts", "meetings"), ("directed", "undirected")
_NETWORK_SUFFIXES = (*XML_SUFFIXES, ".gml", ".net", ".paj", ".mtx")
_AS_CONTACTS = Answer("read_as", "contacts", "if each row is a time and two people: contacts")
_AS_MEETINGS = Answer("read_as", "meetings", "if it lists who met in groups: meetings")
# The readers' answers for settings that the page has under another name.
_ON_THE_PAGE = {
    "contacts": _AS_CONTACTS,
    "directed": Answer("directed", "directed", "to keep the two ways apart: directed"),
}


class Read(NamedTuple):
    """An upload as a keyword of the model, and a sentence on what was read."""

    setting: dict[str, Any]
    summary: str
    source: dict[str, Any]  # the same setting, as a study file gives it


def _read(upload: Upload, kind: str, how: dict[str, Any], most_nodes: int) -> Read:
    if kind == "meetings" and how.pop("directed") is not None:
        raise LexiconError("A list of meetings has no `directed`: empty it.")
    content: Any
    with upload.reading() as (path, said):
        if kind == "network":
            context = copy_context()
            context.run(declared_limit.set, most_nodes)  # before millions of nodes are made
            content = people = context.run(read_network, path, **how)
            content.name = upload.name
            if not any(source != target for source, target in content.edges()):
                raise LexiconError(f"{upload.name} has no edge between two different nodes.")
        elif kind == "contacts":
            content = read_contacts(path, **how)
            people = {*content.iloc[:, 1], *content.iloc[:, 2]}
        else:
            content = read_meetings(path, **how)
            people = {name for members in content for name in members}
    if len(people) > most_nodes:
        raise LexiconError(
            f"{upload.name} has {len(people):,} {'nodes' if kind == 'network' else 'people'}, and "
            f"the browser takes up to {most_nodes:,}: use a script for this run."
        )
    setting = "graph" if kind == "network" else kind
    return Read({setting: content}, said[0], {setting: {"path": upload.name, **how}})


def _stated_kind(upload: Upload, columns: str | None) -> str | None:
    """What the keys of `columns`, or else the file's format or headings, say that it is."""
    keys = {entry.partition("=")[0].strip().lower() for entry in (columns or "").split(",")}
    if keys & {"members", "meeting", "member"}:
        return "meetings"
    if keys & {"time", "i", "j", "dates", "nobody"}:
        return "contacts"
    if keys & {"source", "target"} or format_of(Path(upload.name)) in _NETWORK_SUFFIXES:
        return "network"
    with upload.on_disk() as path:
        source = open_source(path)
    if has_header(source, EDGES, {}):
        return "network"
    if has_header(source, CONTACTS, {}):
        return "contacts"
    return "meetings" if says_it_lists_meetings(source) else None


@lru_cache(maxsize=2)  # since every edit makes the run anew
def read_upload(
    upload: Upload, kind: str | None, direction: str | None, columns: str | None, most_nodes: int
) -> Read:
    """A file that does not say what it lists is a network. If that fails, the user is asked."""
    how = {"directed": direction == "directed" if direction else None, "columns": columns}
    kind = kind or _stated_kind(upload, columns)
    try:
        return _read(upload, kind or "network", how, most_nodes)
    except FileError as error:
        answers = [_ON_THE_PAGE.get(one.setting, one) for one in error.answers]
        if not (kind or columns):
            answers += [_AS_CONTACTS, _AS_MEETINGS]
            error.cause = f"read as a network, {error.cause}"
        error.answers = list(dict.fromkeys(answers))
        raise
