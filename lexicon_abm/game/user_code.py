"""Users' own functions: getting them ready to compile, and telling when they have changed."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import register_jitable

from lexicon_abm.errors import LexiconError

_prepared: dict[Any, str] = {}


def is_ours(code: Any) -> bool:
    return str(getattr(code, "__module__", "")).startswith("lexicon_abm.")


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
    if isinstance(value, bool | int | float | str | np.number):
        yield value
    elif isinstance(value, np.ndarray):
        yield value.tobytes()
    elif isinstance(value, tuple):
        for member in value:
            yield from _parts(member, seen)
    elif isinstance(value, FunctionType) and not is_ours(value) and id(value) not in seen:
        seen.add(id(value))
        yield from _code_parts(value.__code__)
        yield from _parts(value.__defaults__, seen)
        outside = inspect.getclosurevars(value)
        for _, read in sorted({**outside.nonlocals, **outside.globals}.items()):
            if isinstance(read, ModuleType):
                members = (vars(read).get(name) for name in value.__code__.co_names)
                read = tuple(member for member in members if not callable(member))
            if not isinstance(read, FunctionType) or _is_helper(read, value):
                yield from _parts(read, seen)
    elif isinstance(value, FunctionType):
        yield value.__name__


def _is_helper(function: FunctionType, caller: FunctionType) -> bool:
    """Whether it is the user's or ours, rather than a library's, whose insides are its own."""
    return function.__module__ == caller.__module__ or hasattr(function, "compilable")


def fingerprint(*values: Any) -> str:
    """A digest that changes when these functions' code, or a number that they read, does."""
    return hashlib.blake2b(repr(list(_parts(values, set()))).encode(), digest_size=8).hexdigest()


def prepare(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a user's function callable from the loop, with its own array indexing checked."""
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        raise LexiconError(f"A rule or scheduler is made of plain functions, not of {function!r}.")
    current = fingerprint(function)
    if function not in _prepared:
        _prepared[function] = current
        if not hasattr(function, "compilable"):
            register_jitable(forceinline=True, boundscheck=True)(function)
    if _prepared[function] != current:
        raise LexiconError(
            f"{function.__name__} reads an outside value that has changed since it was compiled, "
            "and compiled code would keep the old one: declare it in the rule's options, or "
            "define the function again."
        )
    return function
