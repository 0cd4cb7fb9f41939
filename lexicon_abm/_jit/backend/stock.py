"""Compiling with `numba.jit` as it comes. That takes several times as long, and caches nothing."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from weakref import WeakSet

import numba
from numba.core import config, event

from lexicon_abm._jit.backend.interface import (
    COMPILE_ERRORS,
    ENTRY_OPTIONS,
    CompiledHelper,
    Entry,
    HelperRequest,
)
from lexicon_abm._jit.compiling import CompileError, timing_the_compiler

_NOTICE = (
    "Compiling with stock Numba, which gives the same results, but is slower and has to be done "
    "again at each start. %s."
)


class _StockEntry:
    def __init__(self, function: Callable[..., Any]) -> None:
        config.reload_config()  # NUMBA_DISABLE_JIT may have been unset since Numba was imported
        self.dispatcher = numba.jit(function, **ENTRY_OPTIONS)

    def __call__(self, *values: Any) -> Any:
        try:
            return self.dispatcher(*values)
        except COMPILE_ERRORS as error:
            raise CompileError(str(error)) from error

    def compile_for(self, values: tuple[Any, ...]) -> None:
        self.dispatcher.compile(tuple(map(numba.typeof, values)))


class _Listener(event.Listener):  # type: ignore[misc]
    """Tells the user of the first compilation of an entry, and counts the time of all."""

    def __init__(self, reason: str) -> None:
        self.entries: WeakSet[Any] = WeakSet()
        self._reason, self._has_told = reason, False
        self._timing = ExitStack()  # Numba compiles in one thread at a time

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] in self.entries:
            self._timing.enter_context(timing_the_compiler())
            if not self._has_told:
                self._has_told = True
                logging.getLogger("lexicon_abm").warning(_NOTICE, self._reason)

    def on_end(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] in self.entries:
            self._timing.close()


class StockCompiler:
    def __init__(self, reason: str) -> None:
        """`reason` tells the user why the shortcuts are not taken."""
        self._helpers: list[Any] = []  # Numba forgets their code if they are collected
        self._listener = _Listener(reason)
        event.register("numba:compile", self._listener)

    def entry(self, function: Callable[..., Any], cache_name: str | None) -> Entry:
        entry = _StockEntry(function)
        self._listener.entries.add(entry.dispatcher)
        return entry

    def helper(self, request: HelperRequest) -> CompiledHelper:
        dispatcher = numba.jit(request.function, pipeline_class=request.pipeline, **request.options)
        self._helpers.append(dispatcher)
        key = dispatcher.compile(request.arguments)
        result = dispatcher.overloads[request.arguments]
        return CompiledHelper(result.signature.return_type, key, result)
