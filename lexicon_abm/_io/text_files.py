"""Opening a user's file, and saying what was read or where something is wrong."""

import gzip
import logging
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from lexicon_abm._io.file_errors import DATA_FRAME, file_error
from lexicon_abm._utils.limits import require_memory

MAX_FILE_BYTES = 500_000_000
MEMORY_PER_BYTE = 80  # what a short line of an edge list grows to as an edge in a graph
_CHUNK = 2**24
_NOT_TEXT = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "a spreadsheet: save it as CSV UTF-8"),
    **dict.fromkeys([".zip", ".bz2", ".xz", ".tar", ".tgz"], "an archive: unpack it"),
    ".gephi": "a Gephi project: export it as GEXF",
}
_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=None)


@contextmanager
def telling(listener: Callable[[str], object]) -> Iterator[None]:
    """Within this context, call `listener` with a one-line summary of each file that is read."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tell(path: Path, counts: str, how: str) -> None:
    listener = _listener.get() or logging.getLogger("lexicon_abm.files").info
    listener(f"Read {counts} from {'a table' if path == DATA_FRAME else path}: {how}.")


def format_of(path: Path) -> str:
    """The extension in lower case; of a gzipped file, the one before."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, memory_per_byte: int = MEMORY_PER_BYTE, most: int = 0) -> bytes:
    """Return the file's bytes, decompressed if it is gzipped. Raises above `most` bytes."""
    most = most or MAX_FILE_BYTES
    if format_of(path) in _NOT_TEXT:
        raise file_error(path, None, f"this is {_NOT_TEXT[format_of(path)]}")
    too_large = file_error(
        path, None, f"the file is over the limit of {most // 10**6} MB: use a part of it"
    )
    try:
        if path.is_dir():
            raise file_error(path, None, "this is a folder: name a file in it")
        if path.stat().st_size > most:
            raise too_large
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = bytearray()
            while chunk := file.read(_CHUNK):
                content += chunk
                if len(content) > most:
                    raise too_large
                require_memory(
                    len(content) * memory_per_byte, f"Reading {path}", "use a part of it"
                )
    except FileNotFoundError:
        raise file_error(path, None, "there is no such file") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise file_error(path, None, f"the archive is damaged ({error})") from None
    except OSError as error:
        raise file_error(path, None, f"the file cannot be read ({error.strerror})") from None
    if not content.strip():
        raise file_error(path, None, "the file is empty")
    return bytes(content)


def read_text(path: Path, memory_per_byte: int = MEMORY_PER_BYTE) -> str:
    """The file's text, with every kind of line end as a line feed."""
    cause = "this is not UTF-8 text: save the file as UTF-8"
    try:
        text = read_bytes(path, memory_per_byte).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(re.findall(rb"\r\n?|\n", error.object[: error.start])) + 1
        raise file_error(path, line, cause) from None
    if "\0" in text:
        raise file_error(path, None, cause)
    return text.replace("\r\n", "\n").replace("\r", "\n")
