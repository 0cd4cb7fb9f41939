"""One sentence on where a user's code went wrong. Numba's message runs to hundreds of lines."""

import linecache
import re
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from lexicon_abm._jit.compiling import CompileError, forcing_python
from lexicon_abm._jit.intrinsics import NO_GUESS, NO_INDEX
from lexicon_abm._utils.errors import LexiconError

_PACKAGE = Path(__file__).resolve().parent.parent


def _first_users_line(places: Iterable[tuple[str, int]]) -> str:
    """The first of the places that is in a user's file, as words for the message."""
    for file, line in places:
        path = Path(file).resolve()
        if not path.is_relative_to(_PACKAGE) and "site-packages" not in path.parts:
            source = linecache.getline(file, line).strip()
            return f" at {path.name}, line {line}" + (f" ({source})" if source else "")
    return ""


def _line_in_traceback(error: Exception) -> str:
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return _first_users_line((frame.filename, frame.lineno or 0) for frame in frames)


def _describe_exception(error: Exception) -> str:
    where = _line_named_in("".join(getattr(error, "__notes__", ()))) or _line_in_traceback(error)
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    has_no_guess = "guess" in where or any(value is NO_GUESS for value in frame.f_locals.values())
    is_of_guess = has_no_guess and "integer" in str(error) and "indices" in str(error)
    return f"raised {type(error).__name__}{where}: {NO_INDEX if is_of_guess else error}"


def _line_named_in(text: str) -> str:
    places = re.findall(r'File "(.+?)", line (\d+)', text)
    return _first_users_line((file, int(line)) for file, line in places)


def _why_it_does_not_compile(error: CompileError, in_python: Callable[[], object]) -> str:
    try:
        with forcing_python():
            in_python()  # most mistakes show here too, in plainer words
    except LexiconError as again:
        raise again from None
    except Exception as again:
        return _describe_exception(again)
    return (
        f"cannot be compiled{_line_named_in(str(error))}: keep to numbers, arrays and plain "
        "functions, or set `engine` to python."
    )


def blame(owner: str, error: Exception, in_python: Callable[[], object]) -> NoReturn:
    """Raise an error of a user's code as one sentence, with its frames if Python ran it.

    Args:
        owner: What the sentence is about, such as "function learn".
        error: What the code, or the compiler, raised.
        in_python: Repeats the call on a copy of the state. It is run if the code did not compile.
    """
    if isinstance(error, LexiconError):
        raise error
    if isinstance(error, CompileError):
        raise LexiconError(f"The {owner} {_why_it_does_not_compile(error, in_python)}") from None
    has_frames = _line_in_traceback(error)
    raise LexiconError(f"The {owner} {_describe_exception(error)}") from (
        error if has_frames else None
    )
