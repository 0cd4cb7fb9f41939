"""What `stock.py` and `shortcuts/` both provide, and the options that both compile with."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple, Protocol

from numba.core.errors import NumbaError, UnsupportedBytecodeError

ENTRY_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
COMPILE_ERRORS = (NumbaError, UnsupportedBytecodeError)


class Entry(Protocol):
    """A function that is compiled for each type of arguments, when it is first called with it."""

    def __call__(self, *values: Any) -> Any: ...

    def compile_for(self, values: tuple[Any, ...]) -> None:
        """Compile it for arguments like these, without calling it."""


class HelperRequest(NamedTuple):
    """A helper to compile.

    Attributes:
        arguments: Numba's types of its arguments.
        options: Keywords of `numba.jit`.
        pipeline: Numba's `pipeline_class` for a user's function; None for ours.
        cache_name: Its folder in the disk cache; None if it may not be cached.
    """

    function: FunctionType
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    pipeline: type | None
    cache_name: str | None


class CompiledHelper(NamedTuple):
    """A helper that other compiled code can now call.

    Attributes:
        key: By which Numba looks up its code.
        result: Numba's `CompileResult`, which must stay alive; None if it came from the disk cache.
    """

    return_type: Any
    key: Any
    result: Any


class Compiler(Protocol):
    def entry(self, function: Callable[..., Any], cache_name: str | None) -> Entry: ...

    def helper(self, request: HelperRequest) -> CompiledHelper: ...
