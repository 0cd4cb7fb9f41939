"""Pages' values as the query of a URL, and back. A link can hold only text, and no upload."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode

from lexicon_abm.app.fields import Upload, Value, without
from lexicon_abm.app.player import Player

POPULATION, WORDS, STUDY = "", "words.", "study."
"""Before the names of each page's fields."""

_UPLOADS = "uploads"


def query_of(page: str, values: Mapping[str, Value]) -> str:
    """The query for these values, which are keyed by their prefixes. Uploads are only counted."""
    entries = {"page": page}
    for prefix, value in values.items():
        texts = {name: entry for name, entry in value.items() if not isinstance(entry, Upload)}
        texts |= {_UPLOADS: str(len(value) - len(texts))} if len(texts) < len(value) else {}
        entries |= {prefix + name: text for name, text in texts.items()}
    return urlencode(entries)


def read_query(query: str | None) -> tuple[str, dict[str, dict[str, str]]]:
    """The page, and the entries under each prefix."""
    entries = dict(parse_qsl(query or ""))
    page, values = entries.pop("page", ""), {}
    for prefix in (WORDS, STUDY, POPULATION):
        names = [name for name in entries if name.startswith(prefix)]
        values[prefix] = {name.removeprefix(prefix): entries.pop(name).strip() for name in names}
    return page, values


def value_of(entries: Mapping[str, str], names: list[str]) -> tuple[Value, str]:
    """The entries that are fields, and a remark on the rest. Mail programs add their own."""
    value = {n: text for n, text in entries.items() if n in names or n.startswith("option.")}
    remarks = []
    if others := [name for name in entries if name not in (*value, _UPLOADS)]:
        remarks.append(f"Left out of the link, as no setting: {', '.join(others)}.")
    if _UPLOADS in entries:
        remarks.append(
            "The link's run used an upload, which a link cannot hold, so this is another run: "
            "choose the file again."
        )
    return value, " ".join(remarks)


def linked_value(player: Player) -> Value:
    """Its run's value, without what says how to read an upload, which would reach the next one."""
    form, value = player.form, player.run.value
    details = [name for names in form.of_a_file.values() for name in names]
    return without(value, [name for name in details if name not in form.of_a_file])


def follow(player: Player, entries: Mapping[str, str]) -> None:
    """Start a player from a link's entries."""
    value, remark = value_of(entries, player.form.typed_names)
    player.enter(value or player.form.first, remark=remark)
