"""Putting compiled functions together from parts, some of which may be a user's."""

import hashlib
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from types import CodeType, FunctionType, ModuleType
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


def _enclosed(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            yield cell.cell_contents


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
    """All that goes into a function's machine code. Its helpers are made compilable on the way."""

    def __init__(self, function: FunctionType) -> None:
        self.is_whole, self._met = True, set[Any]()
        parts = list(self._of_function(function))
        self.digest = hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        yield function.__module__ if is_ours(function) else "", function.__code__.co_qualname
        if function in self._met:
            return
        self._met.add(function)
        values, names = list(_enclosed(function)), list[str]()
        if not is_ours(function):
            for code in _codes(function.__code__):
                constants = [value for value in code.co_consts if not isinstance(value, CodeType)]
                yield code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants
                names += code.co_names
            values += [function.__defaults__]
            values += [function.__globals__[name] for name in names if name in function.__globals__]
        for value in values:
            yield from self._of_value(value, names, function)

    def _of_value(self, value: Any, names: list[str], reader: FunctionType) -> Iterator[Any]:
        if _is_other_randomness(value):
            raise LexiconError(
                f"{reader.__name__} draws random numbers that would not follow the run's seed: "
                "use rulekit's uniform(game.stream) or below(game.stream, n)."
            )
        if isinstance(value, _NUMBERS_AND_TEXT):
            yield value
        elif isinstance(value, np.ndarray):
            yield value.dtype, value.shape, hashlib.blake2b(value.tobytes()).digest()
        elif isinstance(value, tuple):
            yield len(value), getattr(value, "_fields", ())
            for member in value:
                yield from self._of_value(member, names, reader)
        elif isinstance(value, ModuleType):
            yield value.__name__
            if (value, reader) not in self._met:
                self._met.add((value, reader))
                for name in filter(vars(value).__contains__, names):
                    yield from self._of_value(vars(value)[name], names, reader)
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


def _checked_digest(function: FunctionType) -> str | None:
    contents = _Contents(compilable(function))
    if (
        _first_digests.setdefault(function, contents.digest) != contents.digest
        and not is_switched_off()
    ):
        raise LexiconError(
            f"{function.__name__} reads an outside value that has changed since it was first "
            "played, and compiled code would keep the old one: declare it in the rule's options, "
            "or define the function again."
        )
    return contents.digest if contents.is_whole else None


_digest_of_ours = cache(_checked_digest)  # they never change


@lru_cache(maxsize=256)
def _build(make: Any, facts: Any, functions: Any, digests: Any, steps: Any) -> Compiled:
    parts = None if None in digests else repr((facts, digests))
    return Compiled(make(*functions) if facts is None else make(facts, *functions), parts, steps)


def assemble(make: Any, *parts: Any, facts: Any = None, steps: Any = None) -> Compiled:
    """The closure `make(*parts)`, or `make(facts, *parts)`, ready to be compiled."""
    functions = tuple(map(plain_function, parts))
    if "numba" in sys.modules:  # a user's own Numba function may call ours before we compile any
        import lexicon_abm._jit.backend  # noqa: F401
    with _building:
        digests = [(_digest_of_ours if is_all_ours(f) else _checked_digest)(f) for f in functions]
        return _build(make, facts, functions, tuple(digests), steps)
