"""Putting compiled functions together from parts, some of which may be a user's."""

import hashlib
import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lexicon_abm._io.own_files import is_local
from lexicon_abm._jit.compiling import (
    Compiled,
    Wrapped,
    compilable,
    is_compilable,
    is_ours,
    is_switched_off,
)
from lexicon_abm._utils.errors import LexiconError

_NUMBERS_AND_TEXT = (bool, int, float, complex, str, bytes, type(None), np.generic, np.dtype)
_first_digests: dict[FunctionType, str] = {}
_building = threading.Lock()


def plain_function(function: Callable[..., Any]) -> FunctionType:
    function = function.function if isinstance(function, Wrapped) else function
    function = getattr(function, "py_func", function)  # what Numba's own decorator wraps
    if not isinstance(function, FunctionType):
        raise LexiconError(f"A rule or scheduler is made of plain functions, not of {function!r}.")
    return function


def _content(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return None


def _enclosed(function: FunctionType) -> Iterator[Any]:
    return map(_content, function.__closure__ or ())


@lru_cache(maxsize=4096)
def is_all_ours(function: Any) -> bool:
    """Whether neither the function nor any that it was put together from is a user's."""
    function = plain_function(function)
    parts = filter(callable, _enclosed(function))
    return is_ours(function) and all(map(is_all_ours, parts))


def _codes(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _is_other_randomness(value: Any) -> bool:
    generators = (random.Random, np.random.RandomState, np.random.Generator)
    owner = getattr(value, "__self__", value)
    return value is np.random or isinstance(owner, generators) or value is np.random.default_rng


class _Contents:
    """All that goes into a function's machine code. Its helpers are made compilable on the way.

    Attributes:
        users: The user's functions among them, helpers before those that call them.
    """

    def __init__(self, function: FunctionType) -> None:
        self.is_whole, self.users = True, list[FunctionType]()
        self._met: dict[Any, int] = {}
        self._reads: list[tuple[Callable[[], Any], Any]] = []
        self._arrays: list[tuple[Any, bytes]] = []
        parts = list(self._of_function(function))
        self.digest = hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()

    @property
    def is_untouched(self) -> bool:
        """Much quicker to tell than the digest, which may be the same even if this is False."""
        return all(read() is value for read, value in self._reads) and all(
            array.tobytes() == content for array, content in self._arrays
        )

    def _read(self, how: Callable[..., Any], *where: Any) -> Any:
        self._reads.append((partial(how, *where), value := how(*where)))
        return value

    def _named(self, members: dict[str, Any], names: Iterable[str]) -> list[Any]:
        return [self._read(members.get, name) for name in names if name in members]

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        if function in self._met:
            yield "again", self._met[function]  # not its name, which closures and lambdas share
            return
        yield function.__module__ if is_ours(function) else "", function.__code__.co_qualname
        self._met[function] = len(self._met)
        values, names = list(_enclosed(function)), list[str]()
        if not is_ours(function):
            values = [self._read(_content, cell) for cell in function.__closure__ or ()]
            for code in _codes(self._read(getattr, function, "__code__")):
                constants = [value for value in code.co_consts if not isinstance(value, CodeType)]
                yield code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants
                names += code.co_names
            values += [self._read(getattr, function, "__defaults__")]
            values += self._named(function.__globals__, names)
        for value in values:
            yield from self._of_value(value, names, function)
        if not is_ours(function):
            self.users.append(function)

    def _of_value(self, value: Any, names: list[str], reader: FunctionType) -> Iterator[Any]:
        if _is_other_randomness(value):
            raise LexiconError(
                f"{reader.__name__} draws random numbers that would not follow the run's seed: "
                "use rulekit's uniform(game.stream) or below(game.stream, n)."
            )
        if isinstance(value, _NUMBERS_AND_TEXT):
            yield value
        elif isinstance(value, np.ndarray):
            self._arrays.append((value, content := value.tobytes()))
            yield value.dtype, value.shape, hashlib.blake2b(content).digest()
        elif isinstance(value, tuple):
            yield len(value), getattr(value, "_fields", ())
            for member in value:
                yield from self._of_value(member, names, reader)
        elif isinstance(value, ModuleType):
            yield value.__name__
            if (value, reader) not in self._met:
                self._met[value, reader] = len(self._met)
                for member in self._named(vars(value), names):
                    yield from self._of_value(member, names, reader)
        elif isinstance(value, Wrapped) or hasattr(value, "py_func"):
            yield getattr(value, "targetoptions", {}).get("fastmath")
            yield from self._of_function(plain_function(value))
        elif isinstance(value, FunctionType) and (is_compilable(value) or _is_own(value, reader)):
            yield from self._of_function(compilable(value))
        elif callable(value) and not is_local(getattr(value, "__module__", None)):
            yield getattr(value, "__module__", None), getattr(value, "__name__", None)
        else:  # such as a class of the user's, or a list that only Python could fill
            self.is_whole = False


def _is_own(function: FunctionType, reader: FunctionType) -> bool:
    """Whether it is a helper to compile, unlike a library's function that Numba knows."""
    return is_ours(reader) or is_local(function.__module__)


def _checked_contents(function: FunctionType) -> _Contents:
    """Each helper is checked too: it is compiled once, whichever function calls it."""
    contents = _Contents(compilable(function))
    for own in () if is_switched_off() else contents.users:
        digest = (contents if own is function else _Contents(own)).digest
        if _first_digests.setdefault(own, digest) != digest:
            raise LexiconError(
                f"{own.__name__} reads an outside value that has changed since it was first "
                "played, and compiled code would keep the old one: declare it in the rule's "
                "options, or define the function again."
            )
    return contents


def _checked_digest(function: FunctionType) -> str | None:
    contents = _checked_contents(function)
    return contents.digest if contents.is_whole else None


def _guard(functions: Iterable[FunctionType]) -> Callable[[], None]:
    """What refuses a change between two calls, which Python would heed and machine code not."""
    known = {f: _checked_contents(f) for f in functions if not is_all_ours(f)}

    def require_no_change() -> None:
        for function, contents in known.items():
            if not contents.is_untouched:
                known[function] = _checked_contents(function)

    return require_no_change


_digest_of_ours = cache(_checked_digest)  # they never change


@lru_cache(maxsize=256)
def _build(make: Any, facts: Any, functions: Any, digests: Any, steps: Any) -> Compiled:
    parts = None if None in digests else repr((facts, digests))
    whole = make(*functions) if facts is None else make(facts, *functions)
    return Compiled(whole, parts, steps, _guard(functions))


def assemble(make: Any, *parts: Any, facts: Any = None, steps: Any = None) -> Compiled:
    """The closure `make(*parts)`, or `make(facts, *parts)`, ready to be compiled."""
    functions = tuple(map(plain_function, parts))
    if "numba" in sys.modules:  # a user's own Numba function may call ours before we compile any
        import lexicon_abm._jit.backend  # noqa: F401
    with _building:
        digests = [(_digest_of_ours if is_all_ours(f) else _checked_digest)(f) for f in functions]
        return _build(make, facts, functions, tuple(digests), steps)
