"""Entries whose machine code is cached on disk.

Numba's own cache cannot hold closures, and does not notice an edit to a helper in another file.
"""

import gc
import pickle
from collections.abc import Callable
from typing import Any

from numba.core import serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target

from lexicon_abm._jit import cache as disk
from lexicon_abm._jit.backend.interface import COMPILE_ERRORS, ENTRY_OPTIONS
from lexicon_abm._jit.backend.private_api import require
from lexicon_abm._jit.backend.shortcuts.pipeline import Pipeline
from lexicon_abm._jit.backend.shortcuts.variants import variant_for
from lexicon_abm._jit.compiling import CompileError, announce_compiling, timing_the_compiler

_example = CPUDispatcher(lambda: None, targetoptions=ENTRY_OPTIONS)
require(_example, "compile(arguments)", "add_overload(result)", "typeof_pyval(value)", "_compiler")
require(_example._compiler, "compile(arguments, returned)")
require(CompileResult, "_reduce(self)", "_rebuild", "_find_referenced_environments(self)")
require(cpu_target.target_context.codegen(), "set_env(name, environment)")
require(JITCodeLibrary, "has_dynamic_globals")
require(serialize, "dumps(value)")


class CachedEntry(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], cache_name: str | None) -> None:
        super().__init__(function, targetoptions=ENTRY_OPTIONS, pipeline_class=Pipeline)
        self.cache_name = cache_name

    def _load(self, arguments: Any) -> Any:
        cached = self.cache_name and disk.load(self.cache_name, variant_for(arguments))
        if not cached:
            return None
        self.targetctx.refresh()
        try:
            return CompileResult._rebuild(self.targetctx, *pickle.loads(cached))
        except ImportError:  # it was compiled from a module of the user's that has moved
            return None

    def _compile_and_save(self, arguments: Any) -> Any:
        announce_compiling()
        try:
            result = self._compiler.compile(arguments, None)
        except COMPILE_ERRORS as error:
            raise CompileError(str(error)) from error
        for environment in result._find_referenced_environments():  # the helpers', for `print`
            result.codegen.set_env(environment.env_name, environment)
        if self.cache_name and not result.library.has_dynamic_globals:
            disk.save(self.cache_name, variant_for(arguments), serialize.dumps(result._reduce()))
        disk.trim()
        return result

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, arguments: Any) -> Any:
        """Numba calls this when it meets new types of arguments."""
        if arguments not in self.overloads:
            collects = gc.isenabled()
            gc.disable()  # it would search the compiler's many objects again and again
            try:
                with timing_the_compiler():
                    result = self._load(arguments) or self._compile_and_save(arguments)
            finally:
                if collects:
                    gc.enable()
            self.add_overload(result)
        return self.overloads[arguments].entry_point

    def compile_for(self, values: tuple[Any, ...]) -> None:
        self.compile(tuple(map(self.typeof_pyval, values)))
