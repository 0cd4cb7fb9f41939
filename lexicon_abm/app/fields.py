"""A page's value, and the fields that show it. Entries are text, as typed or as in a link."""

import json
import re
import threading
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any, NamedTuple

import solara

from lexicon_abm._io.file_errors import FileError
from lexicon_abm._io.text_files import read_bytes, telling
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.seeds import as_seed

OPTION = "option."  # before the name of a rule's option, in the name of its field
MAX_UPLOAD_BYTES = 10_000_000
_LONGEST_ENTRY = 2000
_catching = threading.Lock()  # there is one filter of warnings for all threads


@dataclass(frozen=True)
class Upload:
    """A file from the browser. One over the limit comes without its content."""

    name: str
    content: bytes | None

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For our readers, whose messages then name the user's file."""
        if self.content is None or len(self.content) > MAX_UPLOAD_BYTES:
            raise LexiconError(
                f"{self.name} is over the browser's limit of {MAX_UPLOAD_BYTES // 10**6} MB: use "
                "the command line or a script."
            )
        with TemporaryDirectory() as folder:
            path = Path(folder, self._name_on_disk)
            path.write_bytes(self.content)
            try:
                read_bytes(path, most=MAX_UPLOAD_BYTES)  # which holds once it is unpacked, too
                yield path
            except LexiconError as error:
                error.args = (self.renamed(str(error)),)
                if isinstance(error, FileError) and error.path == path:
                    error.path = Path(self.name)
                raise

    @contextmanager
    def reading(self) -> Iterator[tuple[Path, list[str]]]:
        """Its path, and a list that gets the sentence on what was read."""
        said: list[str] = []
        with self.on_disk() as path, telling(lambda read: said.append(self.renamed(read))):
            yield path, said

    @property
    def _name_on_disk(self) -> str:
        return "upload-" + re.sub(r"[^A-Za-z0-9.]", "_", self.name[-60:])

    def renamed(self, sentence: str) -> str:
        """The sentence with the user's file name in place of the temporary path."""
        folder = re.escape(gettempdir()) + r"[/\\]\w+[/\\]"
        return re.sub(f"({folder})?{re.escape(self._name_on_disk)}", lambda _: self.name, sentence)


Value = Mapping[str, Any]
"""All that a page's run is made from: a text or an `Upload` by the name of its field."""


@contextmanager
def noting_warnings(value: Value) -> Iterator[list[str]]:
    """Catch warnings. After the block, the list that it yields holds their messages."""
    notes: list[str] = []
    with _catching, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield notes
    notes += [str(one.message) for one in caught if issubclass(one.category, UserWarning)]
    for upload in (entry for entry in value.values() if isinstance(entry, Upload)):
        notes[:] = map(upload.renamed, notes)


class Field(NamedTuple):
    """`kind` is text, select, check, file or heading. `hint` is shown in an empty one.

    Attributes:
        names: What the page calls those of the `choices` that do not speak for themselves.
        section: The title under which it is folded away, or "" if it is always in sight.
        gives: The settings that it stands for, besides its own name.
    """

    name: str
    label: str
    kind: str = "text"
    text: str = ""
    hint: str = ""
    choices: Sequence[str] = ()
    note: str = ""
    help: str = ""
    wide: bool = False
    disabled: bool = False
    names: Mapping[str, str] | None = None
    section: str = ""
    gives: Sequence[str] = ()


def file_field(name: str, label: str, value: Value, note: str = "") -> Field:
    text, hint = value[name].name if name in value else "", f"up to {MAX_UPLOAD_BYTES // 10**6} MB"
    return Field(name, label, "file", text, hint, note=note, wide=True)


def with_entry(value: Value, name: str, entry: Any) -> dict[str, Any]:
    """The value with one entry changed. An empty entry is removed, so the default applies."""
    entry = entry.strip() if isinstance(entry, str) else entry
    return {key: held for key, held in {**value, name: entry}.items() if held}


def without(value: Value, names: Collection[str]) -> dict[str, Any]:
    return {name: entry for name, entry in value.items() if name not in names}


def check_lengths(value: Value) -> None:
    for name, entry in value.items():
        if isinstance(entry, str) and len(entry) > _LONGEST_ENTRY:
            raise LexiconError(f"`{name}` takes up to {_LONGEST_ENTRY:,} characters.")


def parse_number(name: str, text: str, *, whole: bool) -> float:
    """A comma separates thousands in a whole number, and is the decimal mark in any other."""
    plain = text.strip()
    if not whole:
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", plain):
            clear = f"{plain.replace(',', '')} or {plain.replace(',', '.')}"
            raise LexiconError(f"`{name}` is ambiguous as {plain}: write {clear}.")
        plain = plain.replace(",", ".")
    elif re.fullmatch(r"[1-9]\d{0,2}([,. ]\d{3})+", plain):
        plain = re.sub(r"\D", "", plain)
    try:
        return int(plain) if plain.removeprefix("-").isdecimal() else float(plain)
    except ValueError:
        raise LexiconError(f"`{name}` must be a number, not {text!r}.") from None


def parse_json(name: str, text: str) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise LexiconError(f"`{name}` is not valid JSON: {error}.") from None


def parse_list(name: str, text: str) -> Any:
    """JSON; or members between the clearest separator, since a number may hold a comma."""
    if text.startswith(("[", "{")):
        return parse_json(name, text if text.startswith("[") else f"[{text}]")
    separator = next(one for one in (r";|,\s|,$", ",", r"\s|$") if re.search(one, text))
    members = filter(None, map(str.strip, re.split(separator, text)))
    return [int(one) if re.fullmatch(r"0|[1-9][0-9]*", one) else one for one in members]


def with_seed(value: Value) -> dict[str, Any]:
    """An empty seed is drawn now, so that the value holds all of the run."""
    given = parse_number("rng", value["rng"], whole=True) if "rng" in value else None
    return {**value, "rng": str(as_seed(given))}


def in_page_words(sentence: str, labels: Mapping[str, str]) -> str:
    """The message with each `setting` replaced by the label of its field."""
    return re.sub(r"`([\w.]+)`", lambda name: f"“{labels.get(name[1], name[1])}”", sentence)


@solara.component_vue("fields.vue")
def Fields(
    fields: list[dict[str, Any]],
    refusal: dict[str, Any] | None,
    answers: int,
    event_edit: Callable[..., None],
    event_typing: Callable[[bool], None],
    event_retry: Callable[..., None],
    most_bytes: int = MAX_UPLOAD_BYTES,
) -> None:
    """`answers` counts the edits that have been dealt with. `typing` says if any has yet to be."""
