"""Keeping two sweeps from writing to one folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lexicon_abm._utils.errors import LexiconError


def _can_be_locked(path: Path) -> bool:
    """Clusters' file systems may have no locks, which filelock can take for a busy one."""
    if sys.platform == "win32":
        return True
    import fcntl

    with path.open("a+") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return True


@contextmanager
def _marked(marker: Path) -> Iterator[None]:
    try:
        marker.touch(exist_ok=False)
    except FileExistsError:
        raise LexiconError(
            f"Another sweep is writing to {marker.parent}, or was killed: its file system has no "
            f"locks to tell which. If none is running, delete {marker}."
        ) from None
    try:
        yield
    finally:
        marker.unlink(missing_ok=True)


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """A lock goes with its process, even if that is killed. Without locks, a file stands in."""
    path = folder / ".lock"
    try:
        with FileLock(path, timeout=0) if _can_be_locked(path) else _marked(folder / ".locked"):
            yield
    except Timeout:
        raise LexiconError(f"Another sweep is writing to {folder}: let it end.") from None
