"""Functions that only run inside others. Ours are kept on disk, as LLVM's bitcode.

Numba would type each again in every process, optimise it fully, and make machine code that nobody
calls. That is most of the time that a loop takes to compile.
"""

import inspect
import pickle
import threading
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import compiler, types
from numba.core.errors import TypingError
from numba.core.registry import cpu_target
from numba.core.typing import fold_arguments, signature
from numba.extending import models, register_model, typeof_impl

from lexicon_abm._jit import cache as disk
from lexicon_abm._jit.backend.pipeline import Library, Pipeline
from lexicon_abm._jit.backend.references import Reference
from lexicon_abm._jit.compiling import Wrapped, is_compilable, is_ours, plain_function

_INLINED = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_CHECKED = {"boundscheck": True, "error_model": "python"}  # or it would take its caller's model


class _Fragment(Library):
    """A library for others to link, which is never loaded itself."""

    _final_module: Any
    is_kept = False  # if not, optimising it is left to the whole

    def _optimize_final_module(self) -> None:
        if not self.is_kept:
            return
        passes, builder = self._codegen._module_pass_manager(
            loop_vectorize=False, slp_vectorize=False, opt=1, cost="cheap"
        )
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True


def variant_for(arguments: Any) -> str:
    """What, besides its source, a function's code depends on."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    return repr((arguments, processor, numba.__version__, np.__version__))


def _holds_a_function(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_holds_a_function, kind))
    return isinstance(kind, types.Callable)


def _is_kept(function: FunctionType, arguments: Any) -> bool:
    """Whether it is ours, and calls nothing that it is given."""
    return is_ours(function) and not (
        function.__closure__ or any(map(_holds_a_function, arguments))
    )


def _general(function: FunctionType, arguments: Any) -> Any:
    """Types that other callers have too, so that they share one compiled version."""
    arguments = tuple(map(types.unliteral, arguments))
    if not _is_kept(function, arguments):
        return arguments
    general, of_a_rule = [], function.__module__.startswith("lexicon_abm.rules.")
    for name, kind in zip(inspect.signature(function).parameters, arguments, strict=True):
        if isinstance(kind, Reference) and not of_a_rule:
            kind = kind.without_rule()
        elif isinstance(kind, types.Integer) and function.__annotations__[name] in (int, "int"):
            kind = types.int64
        general.append(kind)
    return tuple(general)


def _bare(function: FunctionType) -> FunctionType:
    """A copy without what `functools.wraps` adds, which Numba would take for its own signature."""
    parts = function.__code__, function.__globals__, None, function.__defaults__
    copy = FunctionType(*parts, function.__closure__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _compile(function: FunctionType, arguments: Any, library: _Fragment) -> Any:
    care = {"error_model": "numpy"} if is_ours(function) else _CHECKED
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {"nopython": True, **_INLINED, **care})
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(
        *contexts, _bare(function), arguments, None, flags, {}, library, pipeline_class=Pipeline
    )


@cache
def _fragment(function: FunctionType, arguments: Any) -> tuple[Any, Any]:
    """The function's description for its callers, and its environment, which must stay alive."""
    if not threading.main_thread().is_alive():  # after Ctrl-C, Python waits for this thread
        raise KeyboardInterrupt
    context, environment = cpu_target.target_context, None
    library = _Fragment(context.codegen(), function.__name__)
    name = disk.name_for(function, "fragment") if _is_kept(function, arguments) else None
    library.is_kept, variant = name is not None, variant_for(arguments)
    if name and (kept := disk.load(name, variant)):
        description, bitcode = pickle.loads(kept)
        library._shared_module, library._finalized = llvm.parse_bitcode(bitcode), True
    else:
        result = _compile(function, arguments, library)
        description, environment = result.fndesc, result.environment
        description.typemap = description.calltypes = None
        if name:
            bitcode = library._get_module_for_linking().as_bitcode()
            disk.save(name, variant, pickle.dumps((description, bitcode)))
    context.insert_user_function(description, description, [library])
    return description, environment


def _without_keyword_only(
    function: FunctionType, arguments: Any, keywords: Any
) -> inspect.Signature:
    """Its signature. Numba would fill keyword-only parameters from the last positional values."""
    declared = inspect.signature(function, follow_wrapped=False)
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
        arguments, self._is_being_typed = _general(self.function, arguments), True
        try:
            returned = _fragment(self.function, arguments)[0].restype
        finally:
            self._is_being_typed = False
        return signature(returned, *arguments).replace(pysig=declared)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, called: Any) -> Any:
        return _fragment(self.function, called.args)[0]


register_model(_Helper)(models.OpaqueModel)
_typeof_other: Callable[..., Any] = typeof_impl.dispatch(FunctionType)


@typeof_impl.register(FunctionType)  # type: ignore[untyped-decorator]
def _typeof_function(function: FunctionType, context: Any) -> Any:
    return _Helper(function) if is_compilable(function) else _typeof_other(function, context)


@typeof_impl.register(Wrapped)  # type: ignore[untyped-decorator]
def _typeof_wrapped(value: Wrapped, context: Any) -> Any:
    return _Helper(plain_function(value))
