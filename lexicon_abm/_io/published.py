"""Other people's data, which is fetched on first use because it is not ours to ship."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pooch

from lexicon_abm._io.file_errors import file_error
from lexicon_abm._utils.errors import DownloadError

XSLMODELS = (
    "https://raw.githubusercontent.com/kachergis/XSLmodels/"
    "79f7fdbdc3786fdfd6cc5ff36d87098cf4bd9e1d/"
)
_DATA_VARIABLE = "LEXICON_ABM_DATA"
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Published:
    """A published data set. `sha256` maps the path of each file under `url` to its hash.

    All files are kept in one folder.
    """

    title: str
    folder_name: str
    url: str
    sha256: dict[str, str]
    credit: str

    def folder(self) -> Path:
        """Fetch any missing files, check their hashes, print the credit, and return the folder."""
        if data := os.environ.get(_DATA_VARIABLE):
            folder = Path(data).expanduser() / self.folder_name
            self._check(folder)
        else:
            folder = Path(pooch.os_cache("lexicon_abm")) / self.folder_name
            self._fetch(folder)
        print(self.credit, file=sys.stderr)
        return folder

    def _by_hand(self, folder: Path) -> str:
        return f"download {', '.join(self.sha256)} from {self.url}, unchanged, into {folder}"

    def _check(self, folder: Path) -> None:
        for path, expected in self.sha256.items():
            name = Path(path).name
            try:
                if pooch.file_hash(str(folder / name)) == expected:
                    continue
                cause = "this is not the published file (its SHA-256 hash differs)"
            except OSError as error:
                cause = f"the file cannot be read ({error.strerror})"
            fix = f"unset {_DATA_VARIABLE}, or {self._by_hand(folder)}"
            raise file_error(folder / name, None, f"{cause}: {fix}")

    def _fetch(self, folder: Path) -> None:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        for path, expected in self.sha256.items():
            name = Path(path).name
            try:
                pooch.retrieve(
                    self.url + path, f"sha256:{expected}", name, folder, downloader=downloader
                )
            except (OSError, ValueError) as error:
                cause = (
                    f"could not be downloaded ({type(error).__name__})"
                    if isinstance(error, OSError)
                    else "arrived with the wrong SHA-256 hash"
                )
                raise DownloadError(
                    f"{self.title}'s {name} {cause}: {self._by_hand(folder)} (or into a folder "
                    f"{self.folder_name!r} inside the one that {_DATA_VARIABLE} names)."
                ) from error
