"""Writing a file so that it is either whole or not there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

UNFINISHED = ".unfinished"


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file for writing, and rename it to `path` once it is complete."""
    draft = path.with_name(path.name + UNFINISHED)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
