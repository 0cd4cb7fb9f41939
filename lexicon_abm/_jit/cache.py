"""Compiled code on disk. A cache that is damaged, or cannot be written, only costs time.

Each piece of code is one file, named after all that its code depends on, the processor included.
It is written atomically, so processes and different machines can share the folder without a lock.
"""

import hashlib
import os
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

MAX_BYTES = 200_000_000
_PACKAGE = Path(__file__).parents[1]
_WITHOUT_COMPILED_CODE = {"app", "cli", "experiments", "model", "plots", "reproductions"}
_CHECKSUM_BYTES = 16


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=_CHECKSUM_BYTES).digest()


@cache
def _our_sources() -> bytes:
    folders = (one for one in _PACKAGE.iterdir() if one.name not in _WITHOUT_COMPILED_CODE)
    files = [*_PACKAGE.glob("*.py"), *(file for one in folders for file in one.glob("**/*.py"))]
    return _digest(b"".join(file.read_bytes() for file in sorted(files)))


def folder() -> Path:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen, "lexicon-abm")  # a name that could never be imported for ours
    return platformdirs.user_cache_path("lexicon_abm") / "compiled"


def name_for(function: Callable[..., Any], key: str = "") -> str:
    """The subfolder of a function of ours. `key` tells the closures of one function apart."""
    identity = (function.__module__, function.__code__.co_qualname, key, sys.version)
    return f"{function.__name__}-{_digest(repr(identity).encode() + _our_sources()).hex()}"


def _path(name: str, variant: str) -> Path:
    return folder() / name / _digest(variant.encode()).hex()


def holds(name: str) -> bool:
    return os.path.isdir(folder() / name)  # noqa: PTH112 (Path.is_dir raises if it may not look)


def load(name: str, variant: str) -> bytes | None:
    """What `save` stored, unless it is missing or damaged. A variant is one compiled version."""
    path = _path(name, variant)
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)  # for `trim`
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _digest(content) else None


def save(name: str, variant: str, content: bytes) -> None:
    path = _path(name, variant)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(uuid.uuid4().hex)
        draft.write_bytes(_digest(content) + content)
        draft.replace(path)


def trim() -> None:
    """Delete the least recently used files, down to `MAX_BYTES`."""
    files, total = {}, 0
    with suppress(OSError):  # as when another process is trimming
        files = {path: path.stat() for path in folder().glob("*/*")}
    for path in sorted(files, key=lambda path: -files[path].st_mtime):
        total += files[path].st_size
        if total > MAX_BYTES:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()
