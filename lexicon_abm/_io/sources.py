"""A digest of a user's code, by which a store or checkpoint notices that the code was edited.

Digests are stored, so the same code must give the same one in every release and on every Python.
"""

import hashlib
import importlib.util
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cached_property, partial
from numbers import Number
from pathlib import PurePath
from types import FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace, UnionType
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from lexicon_abm._io.own_files import home_of, is_local
from lexicon_abm._io.syntax import MUTATING_METHODS, Place, syntax_of

_DIGESTED_BY_REPR = (Number, str, bytes, range, PurePath, type(None))
_ADDED_BY_PYTHON = ("_abc_impl", "_make", "_replace", "_asdict")  # to some kinds of class


def source_digest(*values: Any) -> str:
    """A digest of users' functions, classes and objects, and of the helpers and values they name.

    It does not depend on comments, layout or the version of Python, nor on a log or counter that
    the code itself modifies. Libraries, this one included, enter by name. Files that the code reads
    do not enter.
    """
    member_names: set[str] = set()
    modified: set[tuple[Place, str]] = set()
    while True:  # code that is reached late may name or modify what was reached early
        known = len(member_names), len(modified)
        digest = _Walk(member_names, modified).digest(values)
        if known == (len(member_names), len(modified)):
            return digest


def _public_name(code: FunctionType | type) -> str:
    """A name that stays when files move. Our rules have a file each, and like-named functions."""
    if code is UnionType:  # Python 3.14 renamed it
        return "types.UnionType"
    folder, _, file = home_of(code).rpartition(".")
    owner = file if folder == "lexicon_abm.rules" else home_of(code).partition(".")[0]
    return f"{owner.lstrip('_')}.{code.__name__}"  # _collections became collections


def _enclosed(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            values[name] = cell.cell_contents
    return values


def _own_modules(name: str, package: str | None) -> Iterator[ModuleType]:
    """What importing this name gives, unless it is a library."""
    with suppress(ImportError, ValueError):
        name = importlib.util.resolve_name(name, package)
        top = name.partition(".")[0]
        spec = importlib.util.find_spec(top)
        if spec and "-packages" not in str(spec.origin) and top not in sys.stdlib_module_names:
            yield from (importlib.import_module(top), importlib.import_module(name))


def _is_written_by_user(member: Any) -> bool:
    """Not the methods of a dataclass, nor the function that holds annotations from Python 3.14."""
    return (
        isinstance(member, FunctionType)
        and is_local(home_of(member))
        and member.__code__.co_filename != "<string>"
        and member.__code__.co_name != "__annotate__"
    )


class _Walk:
    """One pass over all that some values refer to.

    It adds to the two sets that it is given: the names that code looks up in modules, and the
    variables and attributes that code modifies as it runs, which are left out of the digest.
    """

    def __init__(self, member_names: set[str], modified: set[tuple[Place, str]]) -> None:
        self._member_names, self._modified = member_names, modified
        self._seen: dict[int, tuple[Any, str]] = {}  # holds each value, so that its id stays

    def digest(self, value: Any) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, _DIGESTED_BY_REPR) and not isinstance(value, Enum):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            parts = repr([self.digest(part) for part in self._parts(value)])
            self._seen[id(value)] = (
                value,
                hashlib.blake2b(parts.encode(), digest_size=8).hexdigest(),
            )
        return self._seen[id(value)][1]

    def _unmodified(self, members: Mapping[str, Any], *places: Place) -> list[tuple[str, Any]]:
        return [
            (name, members[name])
            for name in sorted(members)
            if not any((place, name) in self._modified for place in places)
        ]

    def _parts(self, value: Any) -> list[Any]:
        match value:
            case FunctionType():
                return self._of_function(value)
            case type():
                return self._of_class(value)
            case ModuleType() if is_local(value.__name__):
                named = {name: v for name, v in vars(value).items() if name in self._member_names}
                return self._unmodified(named, "variable", "attribute")
            case ModuleType():
                return [value.__name__]
            case Enum():
                return [value.name, value.value]
            case list() | tuple() | deque():
                return [type(value), *value]
            case dict():
                return ["dict", *value.items()]
            case set() | frozenset():
                return ["set", *sorted(map(self.digest, value))]
            case np.ndarray():
                content = value.tolist() if value.dtype.hasobject else value.tobytes()
                return [value.dtype.str, value.shape, content]
            case pd.DataFrame() | pd.Series() | pd.Index():
                return [pd.DataFrame(value).to_dict("split")]
            case nx.Graph():
                return [type(value), list(value.nodes.data()), list(value.edges.data())]
            case UnionType():
                return [UnionType]
            case re.Pattern():
                return [value.pattern, value.flags]
            case partial():
                return [value.func, value.args, value.keywords]
            case property():
                return [value.fget, value.fset]
            case cached_property():
                return [value.func]
        return self._of_object(value)

    def _of_function(self, function: FunctionType) -> list[Any]:
        outside = _enclosed(function)
        if not is_local(home_of(function)):  # it may have been put together from a user's
            return [_public_name(function), *outside.values()]
        syntax, module = syntax_of(function.__code__), function.__globals__
        self._member_names |= syntax.member_names
        self._modified |= syntax.modified
        outside |= {name: module[name] for name in syntax.global_names if name in module}
        outside.pop("__file__", None)  # a script may move
        attributes = {name: v for name, v in vars(function).items() if name != "compilable"}
        package = module.get("__package__")
        return [
            syntax.tree,
            function.__defaults__,
            function.__kwdefaults__,
            self._unmodified(outside, "variable"),
            self._unmodified(attributes, "attribute"),
            [found for name in syntax.imports for found in _own_modules(name, package)],
        ]

    def _of_class(self, kind: type) -> list[Any]:
        if not is_local(home_of(kind)):
            return [_public_name(kind)]
        members = {
            name: member
            for name, member in vars(kind).items()
            if _is_written_by_user(member)
            or not (name in _ADDED_BY_PYTHON or name[0] == name[-1] == "_")
        }
        return [kind.__bases__, self._unmodified(members, "attribute")]

    def _of_object(self, value: Any) -> list[Any]:
        kind = type(value)
        if is_dataclass(value):
            members = self._nondefault_fields(value)
        elif is_local(home_of(kind)) or kind is SimpleNamespace:
            slots = [n for n in dir(kind) if isinstance(getattr(kind, n, 0), MemberDescriptorType)]
            members = {name: getattr(value, name, None) for name in slots if name[:2] != "__"}
            members |= getattr(value, "__dict__", {})
        elif isinstance(value, Mapping):
            return ["dict", *value.items()]
        else:
            return self._of_library_object(value)
        if is_dataclass(value) and not is_local(home_of(kind)):
            return [kind, members]
        return [kind, self._unmodified(members, "attribute", "attribute of self")]

    def _nondefault_fields(self, value: Any) -> dict[str, Any]:
        """Without a library's fields at their defaults, so that a new one changes no digest.

        Nor those of ours that are not compared, which change no result.
        """
        base = next(kind for kind in type(value).__mro__ if not is_local(home_of(kind)))
        members = {field.name: getattr(value, field.name, None) for field in fields(value)}
        for field in fields(base) if is_dataclass(base) else ():
            default = field.default if field.default_factory is MISSING else field.default_factory()
            is_idle = not field.compare and home_of(base).startswith("lexicon_abm.")
            if is_idle or self.digest(members[field.name]) == self.digest(default):
                del members[field.name]
        return members

    def _of_library_object(self, value: Any) -> list[Any]:
        for wrapped in ("py_func", "__wrapped__"):  # compiled, cached, or a static or class method
            if wrapped in dir(value):
                return [getattr(value, wrapped)]
        name = getattr(value, "__name__", None)
        if name is None or name in MUTATING_METHODS:
            return [type(value)]
        return [name, getattr(value, "__func__", None), getattr(value, "__self__", None)]
