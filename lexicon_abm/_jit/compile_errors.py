"""Where a user's code went wrong, in a sentence. Numba's own account runs to hundreds of lines."""

import linecache
import re
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from lexicon_abm._jit.compiling import CompileError, is_switched_off
from lexicon_abm._jit.intrinsics import NO_GUESS, NO_INDEX
from lexicon_abm._utils.errors import LexiconError

_PACKAGE = Path(__file__).resolve().parent.parent


def _first_of_the_users(places: Iterable[tuple[str, int]]) -> str:
    for file, line in places:
        path = Path(file).resolve()
        if not path.is_relative_to(_PACKAGE) and "site-packages" not in path.parts:
            source = linecache.getline(file, line).strip()
            return f" at {path.name}, line {line}" + (f" ({source})" if source else "")
    return ""


def _raised(error: Exception) -> str:
    frames = reversed(traceback.extract_tb(error.__traceback__))
    where = _first_of_the_users((frame.filename, frame.lineno or 0) for frame in frames)
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    has_no_guess = "guess" in where or any(value is NO_GUESS for value in frame.f_locals.values())
    is_of_guess = has_no_guess and "integer" in str(error) and "indices" in str(error)
    return f"raised {type(error).__name__}{where}: {NO_INDEX if is_of_guess else error}"


def _cause(error: Exception, in_python: Callable[[], object]) -> str:
    if isinstance(error, CompileError):
        named = re.findall(r'File "(.+?)", line (\d+)', str(error))
        where = _first_of_the_users((file, int(line)) for file, line in named)
    elif _first_of_the_users((f.filename, 0) for f in traceback.extract_tb(error.__traceback__)):
        return _raised(error)
    try:
        in_python()  # machine code has no lines, but most mistakes show again here
    except Exception as again:
        return _raised(again)
    if not isinstance(error, CompileError):
        return _raised(error)
    return (
        f"cannot be compiled{where}: keep to numbers, arrays and plain functions, or set "
        "NUMBA_DISABLE_JIT=1 to run it as Python."
    )


def blame(owner: str, error: Exception, in_python: Callable[[], object]) -> NoReturn:
    """Raise an error of a user's code as one sentence; with its frames only for a debugger."""
    if isinstance(error, LexiconError):
        raise error
    cause = error if is_switched_off() else None
    raise LexiconError(f"The {owner} {_cause(error, in_python)}") from cause
