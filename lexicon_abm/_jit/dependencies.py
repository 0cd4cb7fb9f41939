"""All that goes into a function's machine code: its bytecode, its helpers and the values it reads.

Stores are guarded by `_io/sources.py` instead. Its digests are part of a stored format, and ignore
what machine code depends on: the loaded bytecode, line numbers, and installed packages.
"""

import dis
import hashlib
import random
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._io.own_files import home_of, is_local
from lexicon_abm._jit.compiling import (
    Engine,
    Wrapped,
    compilable,
    is_compilable,
    is_ours,
    plain_function,
)
from lexicon_abm._utils.errors import LexiconError

_NUMBERS_AND_TEXT = (bool, int, float, complex, str, bytes, type(None), np.generic, np.dtype)
# Their code changes only with a version that the cache knows.
_KNOWN_PACKAGES = {"builtins", "math", "cmath", "_operator", "_heapq", "numpy", "lexicon_abm"}


class _Read(NamedTuple):
    """A variable from outside a function, and the attributes taken from it at once: np.pi."""

    is_global: bool
    variable: str
    attributes: list[str]


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested_code(constant)


@lru_cache(maxsize=1024)
def _reads_in(code: CodeType) -> list[_Read]:
    """The globals and closure variables that its bytecode loads."""
    reads: list[_Read] = []
    follows_a_read = False
    for instruction in dis.get_instructions(code):
        follows_a_read &= not instruction.is_jump_target  # as in (a if c else b).rate
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            reads.append(_Read(instruction.opname == "LOAD_GLOBAL", instruction.argval, []))
            follows_a_read = True
        elif follows_a_read and instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            reads[-1].attributes.append(instruction.argval)
        elif instruction.opname != "EXTENDED_ARG":
            follows_a_read = False
    return reads


def _content(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return None


def enclosed(function: FunctionType) -> Iterator[Any]:
    """The values in its closure."""
    return map(_content, function.__closure__ or ())


def _is_unseeded_randomness(value: Any) -> bool:
    generators = (random.Random, np.random.RandomState, np.random.Generator)
    owner = getattr(value, "__self__", value)
    return value is np.random or isinstance(owner, generators) or value is np.random.default_rng


def _is_of_a_known_package(value: Any) -> bool:
    if isinstance(value, np.ufunc):
        return getattr(np, value.__name__, None) is value
    return home_of(value).partition(".")[0] in _KNOWN_PACKAGES


def _digest(parts: Iterator[Any]) -> str:
    return hashlib.blake2b(repr(list(parts)).encode(), digest_size=16).hexdigest()


class Dependencies:
    """What one function's machine code depends on. It also marks the helpers as compilable.

    Attributes:
        digest: Changes when the function, a helper or a value that they read changes.
        are_all_known: Whether the digest covers them all, so that machine code may be cached.
        engine: That of the user's functions among them, or None if there are none.
        users_functions: Those functions, helpers before their callers.
        read_indirectly: Digests of what may be read from modules that are passed on as values.
    """

    def __init__(self, function: Any) -> None:
        self.are_all_known = True
        self.engine: Engine | None = None
        self.users_functions: list[FunctionType] = []
        self.read_indirectly: dict[tuple[ModuleType, str], str] = {}
        self._seen: dict[FunctionType, int] = {}
        self._reads: list[tuple[Callable[[], Any], Any]] = []
        self._arrays: list[tuple[Any, bytes]] = []
        self._names: set[str] = set()  # of any attribute, and any text that getattr might be given
        self._passed_modules: list[ModuleType] = []
        first = compilable(plain_function(function))
        self.digest = _digest(self._of_value(function, first))
        self._read_passed_modules(first)
        if self.users_functions and self.engine is None:
            self.engine = "compiled"

    @property
    def are_unchanged(self) -> bool:
        """Whether each value read is still the same object, with the same content.

        This is much quicker than a new digest, which may be the same even if this is False.
        """
        return all(read() is value for read, value in self._reads) and all(
            array.tobytes() == content for array, content in self._arrays
        )

    def _read(self, how: Callable[..., Any], *where: Any) -> Any:
        """Return `how(*where)`, and remember it for `are_unchanged`."""
        self._reads.append((partial(how, *where), value := how(*where)))
        return value

    def _read_passed_modules(self, reader: FunctionType) -> None:
        """We cannot tell what is read from such a module, so take every name that the code has."""
        while unread := [
            (module, name)
            for module in self._passed_modules
            for name in sorted(self._names & vars(module).keys())
            if (module, name) not in self.read_indirectly
        ]:
            for module, name in unread:
                value = self._read(vars(module).get, name)
                parts = list(self._of_value(value, reader))
                is_function = isinstance(value, FunctionType)  # its parts may say only "again"
                self.read_indirectly[module, name] = _digest(
                    iter([value.__code__] if is_function else parts)
                )

    def _outside_values(self, function: FunctionType, code: CodeType) -> Iterator[Any]:
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        for is_global, variable, attributes in _reads_in(code):
            if is_global:
                value = self._read(function.__globals__.get, variable)  # None for a built-in
            elif variable in cells:
                value = self._read(_content, cells[variable])
            else:
                continue
            for attribute in attributes:
                if isinstance(value, ModuleType) and value is not np.random:
                    value = self._read(getattr, value, attribute, None)
            yield value

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        if function in self._seen:
            yield "again", self._seen[function]  # not its name, which closures and lambdas share
            return
        self._seen[function] = len(self._seen)
        if is_ours(function):
            yield function.__module__, function.__code__.co_qualname
            for value in enclosed(function):
                yield from self._of_value(value, function)
            return
        values = [self._read(getattr, function, "__defaults__")]
        keyword_defaults = self._read(getattr, function, "__kwdefaults__") or {}
        values += [(name, self._read(keyword_defaults.get, name)) for name in keyword_defaults]
        for code in _nested_code(self._read(getattr, function, "__code__")):
            constants = [value for value in code.co_consts if not isinstance(value, CodeType)]
            yield code.co_code, code.co_exceptiontable, code.co_names, constants
            yield code.co_varnames, code.co_argcount, code.co_kwonlyargcount, code.co_flags
            yield code.co_filename, [line for *_, line in code.co_lines()]  # for error messages
            self._names.update(code.co_names, (text for text in constants if isinstance(text, str)))
            values += self._outside_values(function, code)
        for value in values:
            yield from self._of_value(value, function)
        self.users_functions.append(function)

    def _of_value(self, value: Any, reader: FunctionType) -> Iterator[Any]:
        if _is_unseeded_randomness(value):
            raise LexiconError(
                f"{reader.__name__} draws random numbers that would not follow the run's seed: "
                "use rulekit's uniform(game.stream) or below(game.stream, n)."
            )
        if isinstance(value, _NUMBERS_AND_TEXT):
            self._names.update([value] if isinstance(value, str) else [])
            yield value
        elif isinstance(value, np.ndarray):
            self._arrays.append((value, content := value.tobytes()))
            yield value.dtype, value.shape, hashlib.blake2b(content).digest()
        elif isinstance(value, tuple):
            yield len(value), getattr(value, "_fields", ())
            for member in value:
                yield from self._of_value(member, reader)
        elif isinstance(value, ModuleType):
            self.are_all_known = False
            self._passed_modules.append(value)
            yield value.__name__
        elif isinstance(value, Wrapped):
            self.engine = self.engine or getattr(value, "engine", None)
            yield from self._of_value(value.function, compilable(plain_function(value)))
        elif hasattr(value, "py_func"):
            self.are_all_known = False  # Numba may have compiled it earlier, with other values
            yield from self._of_function(plain_function(value))
        elif isinstance(value, FunctionType) and (
            is_compilable(value) or _is_helper(value, reader)
        ):
            yield from self._of_function(compilable(value))
        elif callable(value) and _is_of_a_known_package(value):
            yield getattr(value, "__module__", None), getattr(value, "__name__", None)
        else:  # such as a class of the user's, or a list that only Python could fill
            self.are_all_known = False


def _is_helper(function: FunctionType, reader: FunctionType) -> bool:
    """Whether it is a helper to compile, unlike a library's function that Numba knows."""
    return is_ours(reader) or is_local(home_of(function))
