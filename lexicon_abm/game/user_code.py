"""Users' own functions: getting them ready to compile, and telling when they have changed."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from itertools import takewhile
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lexicon_abm.errors import LexiconError
from lexicon_abm.game.jit import compilable, is_ours

_prepared: dict[Any, str] = {}
_visited: set[Any] = set()


def _code_parts(code: CodeType) -> Iterator[object]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_parts(constant)
        else:
            yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant


def _parts(value: Any, seen: set[int]) -> Iterator[object]:
    """The code of a function or class, and the plain values and helpers that it reads."""
    value = getattr(value, "py_func", value)  # what a Numba dispatcher wraps
    if isinstance(value, FunctionType):
        value = inspect.unwrap(value)
    if isinstance(value, bool | int | float | str | np.number):
        yield value
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif isinstance(value, tuple | list):
        for member in value:
            yield from _parts(member, seen)
    elif isinstance(value, dict):
        yield from _parts(list(value.items()), seen)
    elif isinstance(value, type) and id(value) not in seen:
        seen.add(id(value))
        for kind in takewhile(lambda base: not is_ours(base), value.__mro__[:-1]):
            members = {k: v for k, v in vars(kind).items() if k == "__init__" or k[:2] != "__"}
            yield from _parts(sorted(members.items()), seen)
    elif isinstance(value, property | staticmethod | classmethod):
        yield from _parts(value.fget if isinstance(value, property) else value.__func__, seen)
    elif isinstance(value, FunctionType) and not is_ours(value) and id(value) not in seen:
        seen.add(id(value))
        yield from _code_parts(value.__code__)
        yield from _parts((value.__defaults__, value.__kwdefaults__), seen)
        outside = inspect.getclosurevars(value)
        for _, read in sorted({**outside.nonlocals, **outside.globals}.items()):
            if isinstance(read, ModuleType):
                used = (vars(read).get(name) for name in value.__code__.co_names)
                read = tuple(m for m in used if not callable(m) or hasattr(m, "compilable"))
            if not isinstance(read, FunctionType | type) or _is_helper(read, value):
                yield from _parts(read, seen)
    elif isinstance(value, FunctionType):
        yield value.__name__


def _is_helper(function: FunctionType | type, caller: FunctionType) -> bool:
    """Whether it is the user's or ours, rather than a library's, whose insides are its own."""
    return function.__module__ == caller.__module__ or hasattr(function, "compilable")


def fingerprint(*values: Any) -> str:
    """A digest that changes when these functions' code, or a number that they read, does."""
    return hashlib.blake2b(repr(list(_parts(values, set()))).encode(), digest_size=8).hexdigest()


def _register(function: FunctionType) -> None:
    """Tell Numba of the function and its helpers; a worker gets copies that it has never seen."""
    if is_ours(function) or function in _visited:
        return
    _visited.add(function)
    compilable(function)
    outside = inspect.getclosurevars(function)
    for read in (*outside.nonlocals.values(), *outside.globals.values()):
        if isinstance(read, FunctionType) and hasattr(read, "compilable"):
            _register(read)


def prepare(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a user's function callable from the loop, with its own array indexing checked."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        raise LexiconError(f"A rule or scheduler is made of plain functions, not of {function!r}.")
    _register(function)
    current = fingerprint(function)
    if _prepared.setdefault(function, current) != current:
        raise LexiconError(
            f"{function.__name__} reads an outside value that has changed since it was compiled, "
            "and compiled code would keep the old one: declare it in the rule's options, or "
            "define the function again."
        )
    return function
