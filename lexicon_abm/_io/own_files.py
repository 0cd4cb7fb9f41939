"""Users' own Python files, named as "file.py:NAME" in a study or on the command line."""

import runpy
import sys
import sysconfig
import traceback
from pathlib import Path
from types import FunctionType
from typing import Any

from lexicon_abm._io.brackets import Bracketed, split_brackets
from lexicon_abm._utils.errors import LexiconError, unknown


def names_code(value: object) -> bool:
    """Whether it has the form "file.py:NAME"."""
    return isinstance(value, str) and ".py:" in value


def home_of(code: Any) -> str:
    """The module in which it was written. A wrapper's `__module__` is that of what it wraps."""
    if isinstance(code, FunctionType):
        return str(code.__globals__.get("__name__"))
    return str(getattr(code, "__module__", None))


def is_local(module: str | None) -> bool:
    """Whether a module is among a user's own files, rather than installed."""
    if module is None or module.partition(".")[0] == "lexicon_abm":
        return False
    if module == "__main__" or module not in sys.modules:
        return True
    file = getattr(sys.modules[module], "__file__", None)
    return file is not None and not (
        Path(file).is_relative_to(sysconfig.get_path("stdlib"))
        or {"site-packages", "dist-packages"}.intersection(Path(file).parts)
    )


def _run(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise LexiconError(f"There is no file {path}.")
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # it may import the files beside it, as a script can
    try:
        return runpy.run_path(str(path), run_name=f"own_file_{path.stem}")
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        where = f"{path}{lines[-1] if lines else ''}"
        raise LexiconError(f"{where} raised {type(error).__name__}: {error}") from error


class OwnFiles:
    """The files in one folder. Each is run once, when a name in it is first asked for."""

    def __init__(self, folder: Path = Path()) -> None:
        self._folder = folder
        self._members: dict[str, dict[str, Any]] = {}

    def look_up(self, value: Any) -> Any:
        """What "file.py:NAME" names. Any other value stands for itself."""
        if isinstance(value, dict):
            return {key: self.look_up(member) for key, member in value.items()}
        if not names_code(value):
            return value
        if value.rstrip().endswith(")"):
            name, values = split_brackets("rule", value)
            return Bracketed(self.look_up(name), values)
        file, name = value.rsplit(":", 1)
        if file not in self._members:
            self._members[file] = _run(self._folder / file)
        members = self._members[file]
        if name not in members:
            raise unknown(f"member of {file}", name, (n for n in members if n[0] != "_"))
        return members[name]
