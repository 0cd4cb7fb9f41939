"""Letting compiled code call plain Python functions, which are compiled when Numba meets a call.

A function is a helper if it is marked `compilable`. `dependencies.py` marks those of a user.
"""

import inspect
import threading
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numba
from numba.core import config, types
from numba.core.errors import TypingError
from numba.core.typing import fold_arguments, signature
from numba.extending import models, register_model, typeof_impl

from lexicon_abm._jit import cache as disk
from lexicon_abm._jit.backend.choice import COMPILER
from lexicon_abm._jit.backend.interface import CompiledHelper, HelperRequest
from lexicon_abm._jit.backend.private_api import TESTED_VERSIONS
from lexicon_abm._jit.backend.references import Reference
from lexicon_abm._jit.compiling import Wrapped, is_compilable, is_ours, plain_function
from lexicon_abm._utils.errors import LexiconError

_INLINED = {
    "nopython": True,
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
# Each names its error model, or it would take its caller's. Python's raises on division by zero.
_OUR_OPTIONS = {**_INLINED, "error_model": "numpy"}
_USERS_OPTIONS = {**_INLINED, "error_model": "python", "boundscheck": True}


def _holds_a_function(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_holds_a_function, kind))
    return isinstance(kind, types.Callable)


def _is_self_contained(function: FunctionType, arguments: Any) -> bool:
    """Whether it is ours and calls no function that it is given, so that all runs can share it."""
    return is_ours(function) and not (
        function.__closure__ or any(map(_holds_a_function, arguments))
    )


def _common_types(function: FunctionType, arguments: Any) -> Any:
    """Types that other callers have too, so that they share one compiled version."""
    arguments = tuple(map(types.unliteral, arguments))
    if not _is_self_contained(function, arguments):
        return arguments
    common, of_a_rule = [], function.__module__.startswith("lexicon_abm.rules.")
    for name, kind in zip(inspect.signature(function).parameters, arguments, strict=True):
        if isinstance(kind, Reference) and not of_a_rule:
            kind = kind.without_rule()
        elif isinstance(kind, types.Integer) and function.__annotations__[name] in (int, "int"):
            kind = types.int64
        common.append(kind)
    return tuple(common)


def _bare_copy(function: FunctionType) -> FunctionType:
    """A copy without annotations, or what `functools.wraps` adds.

    Numba would take the wrapped function's signature for its own. From Python 3.14, reading a
    signature also evaluates the annotations, which may name what was never imported.
    """
    parts = function.__code__, function.__globals__, None, function.__defaults__
    copy = FunctionType(*parts, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _compile_with_checks(function: FunctionType, arguments: Any) -> CompiledHelper:
    """Compile a user's function, or refuse to if Numba would leave out a check."""

    def refusal(reason: object) -> LexiconError:
        return LexiconError(
            f"{function.__name__} cannot be compiled with the checks that stop a wrong index or "
            f"number ({reason}): set `engine` to python, or install '{TESTED_VERSIONS}'."
        )

    if config.BOUNDSCHECK == 0:  # it overrules the option
        raise LexiconError(
            f"NUMBA_BOUNDSCHECK is 0, so a wrong index in {function.__name__} would go unnoticed: "
            "unset it, or set `engine` to python."
        )
    try:
        from lexicon_abm._jit.backend.checked_lowering import CheckedPipeline, was_checked
    except (ImportError, AttributeError) as error:
        raise refusal(error) from error
    copy = _bare_copy(function)
    helper = COMPILER.helper(HelperRequest(copy, arguments, _USERS_OPTIONS, CheckedPipeline, None))
    if not was_checked(helper.result):
        raise refusal(f"Numba {numba.__version__} did not apply them")
    return helper


@cache
def _compile(function: FunctionType, arguments: Any) -> CompiledHelper:
    if not threading.main_thread().is_alive():  # after Ctrl-C, Python waits for this thread
        raise KeyboardInterrupt
    if not is_ours(function):
        return _compile_with_checks(function, arguments)
    name = disk.name_for(function, "helper") if _is_self_contained(function, arguments) else None
    return COMPILER.helper(HelperRequest(_bare_copy(function), arguments, _OUR_OPTIONS, None, name))


def _without_keyword_only(
    function: FunctionType, arguments: Any, keywords: Any
) -> inspect.Signature:
    """Its signature, with keyword-only parameters made ordinary ones.

    Numba would fill them from the last positional values. It gets a signature that has none, so
    nothing depends on how it treats them.
    """
    declared = inspect.signature(_bare_copy(function))
    parameters = declared.parameters.values()
    if not function.__code__.co_kwonlyargcount:
        return declared
    if any(one.kind is one.VAR_POSITIONAL for one in parameters):
        raise TypingError(f"{function.__name__} has keyword-only arguments after *arguments")
    try:
        declared.bind(*arguments, **dict(keywords))
    except TypeError as error:
        raise TypingError(f"{function.__name__}: {error}") from None
    positional = [one.replace(kind=one.POSITIONAL_OR_KEYWORD) for one in parameters]
    # One without a default may now follow one that has a default.
    return inspect.Signature(positional, __validate_parameters__=False)


class _Helper(types.Callable, types.Dummy):  # type: ignore[misc]
    """The type of a function that compiled code may call."""

    def __init__(self, function: FunctionType) -> None:
        self.function, self._is_being_typed = function, False
        super().__init__(f"function {function.__name__}")

    @property
    def key(self) -> Any:
        return self.function

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        if self._is_being_typed:
            raise TypingError(f"{self.function.__name__} calls itself")
        declared = _without_keyword_only(self.function, arguments, keywords)
        arguments = fold_arguments(
            declared,
            arguments,
            keywords,
            lambda place, parameter, given: given,
            lambda place, parameter, default: types.Omitted(default),
            lambda place, parameter, rest: types.StarArgTuple(rest),
        )
        arguments, self._is_being_typed = _common_types(self.function, arguments), True
        try:
            returned = _compile(self.function, arguments).return_type
        finally:
            self._is_being_typed = False
        return signature(returned, *arguments).replace(pysig=declared)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, called: Any) -> Any:
        return _compile(self.function, called.args).key


register_model(_Helper)(models.OpaqueModel)
_typeof_other: Callable[..., Any] = typeof_impl.dispatch(FunctionType)


@typeof_impl.register(FunctionType)  # type: ignore[untyped-decorator]
def _typeof_function(function: FunctionType, context: Any) -> Any:
    return _Helper(function) if is_compilable(function) else _typeof_other(function, context)


@typeof_impl.register(Wrapped)  # type: ignore[untyped-decorator]
def _typeof_wrapped(value: Wrapped, context: Any) -> Any:
    return _Helper(plain_function(value))
