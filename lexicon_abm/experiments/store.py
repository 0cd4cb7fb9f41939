"""A sweep's folder: a JSON manifest, and runs in Parquet files (parts) that are only added."""

import json
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from lexicon_abm._io.atomic import UNFINISHED, atomic
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.experiments.runs import ENDING_TIMES, FAILED, REPORTS, Row
from lexicon_abm.measures.selection import mean_column

FORMAT = 1
_MANIFEST = "manifest.json"
_ID_COLUMNS = {"setting", "sample", "seed"}
_FAILURE_COLUMNS = {"stop_reason", "failure"}
_ENDING_COLUMNS = {"episodes", "stop_reason", "finished", "edges", *ENDING_TIMES}
_TYPES = {
    **dict.fromkeys(("setting", "stop_reason", "failure"), pa.string()),
    **dict.fromkeys(("sample", "seed", "time", "episodes", "edges"), pa.int64()),
    "finished": pa.bool_(),
}


def optional_columns(measures: Sequence[str]) -> list[str]:
    """The result columns that only some settings have: features' reports, and time averages."""
    return [*REPORTS, *map(mean_column, measures)]


def _is_bookkeeping(path: Path) -> bool:
    """Whether it is our lock, or a file that macOS or Windows leaves in any folder."""
    is_system_file = path.name in (".DS_Store", "Thumbs.db", "desktop.ini")
    return is_system_file or path.name.startswith(("._", ".lock"))


def _can_be_locked(path: Path) -> bool:
    """Whether the file system has locks. A cluster's may not, which filelock can take for busy."""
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
def _marker_file(marker: Path) -> Iterator[None]:
    """A lock for file systems that have none: a file that exists while the sweep writes."""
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
def _write_lock(folder: Path) -> Iterator[None]:
    """Keep other sweeps out of the folder. The system frees a killed process's lock."""
    path = folder / ".lock"
    try:
        with (
            FileLock(path, timeout=0) if _can_be_locked(path) else _marker_file(folder / ".locked")
        ):
            yield
    except Timeout:
        raise LexiconError(f"Another sweep is writing to {folder}: let it end.") from None


class Store:
    """Reads and writes a sweep's folder. docs/reference.md describes the format."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    def exists(self) -> bool:
        return (self.folder / _MANIFEST).exists()

    def manifest(self) -> dict[str, Any]:
        path = self.folder / _MANIFEST
        if not self.exists():
            raise LexiconError(f"{self.folder} holds no results: it has no {_MANIFEST}.")
        try:
            manifest: dict[str, Any] = json.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise LexiconError(f"{path} has a newer format: upgrade lexicon_abm to open it.")
            manifest["study"]["settings"].keys()  # raises unless it has this shape
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, AttributeError):
            raise LexiconError(f"{path} is damaged, or is not lexicon_abm's.") from None
        return manifest

    def _part_paths(self) -> list[Path]:
        return [path for path in self.folder.glob("runs/*.parquet") if not _is_bookkeeping(path)]

    def parts(self, columns: Sequence[str] | None = None) -> Iterator[tuple[str, pd.DataFrame]]:
        """The runs, a part at a time with its name, newest first."""
        measures = self.manifest()["study"]["measures"]
        whole = {*_ID_COLUMNS, *measures, *_ENDING_COLUMNS}
        # A part has finished runs, both finished and failed ones, or only failed ones.
        column_sets = [whole, whole | _FAILURE_COLUMNS, _ID_COLUMNS | _FAILURE_COLUMNS]
        optional = set(optional_columns(measures)) - whole
        for path in sorted(self._part_paths(), reverse=True):
            yield path.name, self._read(path, column_sets, optional, columns)

    def trajectories(self, part: str) -> pd.DataFrame:
        whole = {*_ID_COLUMNS, *self.manifest()["study"]["measures"], "time", "episodes"}
        return self._read(self.folder / "trajectories" / part, [whole])

    def _read(
        self,
        path: Path,
        column_sets: list[set[str]],
        optional: Collection[str] = (),
        columns: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Read a part, or refuse it as damaged unless it has one of the `column_sets`."""
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                # Checksums cover the values, but not the footer that names and counts them.
                names = set(file.schema.names).difference(optional)
                odd = min((expected ^ names for expected in column_sets), key=len)
                if odd:
                    raise ValueError(f"its columns differ in {', '.join(sorted(odd))}")
                table = file.read(columns)
                if table.num_rows != file.metadata.num_rows:
                    raise ValueError("it lacks some of its rows")
            return table.to_pandas()
        except (pa.ArrowException, OSError, ValueError) as error:
            raise LexiconError(
                f"{path} cannot be read ({error}): delete {self.folder / 'runs' / path.name} and "
                "run the sweep again, which plays its runs anew."
            ) from None

    def finished(self) -> Iterator[tuple[str, list[int]]]:
        """Pairs of a setting's key and sample numbers that did not fail. A key can recur."""
        for _, runs in self.parts(["setting", "sample", "stop_reason"]):
            for key, samples in runs[runs["stop_reason"] != FAILED].groupby("setting")["sample"]:
                yield key, samples.tolist()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Create the folder if need be, and hold its write lock."""
        self.folder.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in self.folder.iterdir() if not _is_bookkeeping(path)}
        if not self.exists() and names - {_MANIFEST + UNFINISHED}:
            raise LexiconError(f"{self.folder} holds other files: choose a new or empty folder.")
        with _write_lock(self.folder):
            yield

    @contextmanager
    def _writing(self, path: Path) -> Iterator[Any]:
        try:
            path.parent.mkdir(exist_ok=True)
            with atomic(path) as file:
                yield file
        except OSError as error:
            raise LexiconError(
                f"Cannot write to {self.folder}: {error.strerror or error}. What was stored is "
                "whole: mend that, and run the same command again to go on."
            ) from error

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        with self._writing(self.folder / _MANIFEST) as file:
            file.write(json.dumps({"format": FORMAT, **manifest}, indent=1).encode())

    def append(self, runs: Sequence[Row], trajectories: Sequence[Row] | None) -> None:
        """Add a part. Its trajectories go first, so that no stored run can be without its own."""
        number = max(
            (int(path.stem) for path in self._part_paths() if path.stem.isdigit()), default=0
        )
        for kind, rows in (("trajectories", trajectories), ("runs", runs)):
            if rows is not None:
                names = dict.fromkeys(chain.from_iterable(rows))
                schema = pa.schema((name, _TYPES.get(name, pa.float64())) for name in names)
                with self._writing(self.folder / kind / f"{number + 1:08}.parquet") as file:
                    table = pa.Table.from_pylist(rows, schema)
                    pq.write_table(table, file, write_page_checksum=True)
