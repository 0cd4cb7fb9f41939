"""When a function runs as machine code, and when as the plain Python that it is.

Our own functions are tested to give the same result either way. They stay Python until that has
cost about as much as a user would notice, so a short job never waits for the compiler, or even
imports it. A user's have no such test, so whatever contains one always runs on its `engine`.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from types import FunctionType
from typing import Any, Literal, TypeVar, cast

from lexicon_abm._io.own_files import home_of
from lexicon_abm._jit import cache
from lexicon_abm._utils.errors import LexiconError

Function = TypeVar("Function", bound=Callable[..., Any])
Engine = Literal["compiled", "python"]

_WORTH_LOADING = 0.01  # seconds in Python
_WORTH_COMPILING = 0.3
_SECONDS_A_STEP = 2e-6
_SECONDS_BETWEEN_NOTICES = 60
_patience = ContextVar("patience", default=0.0)
_is_rehearsing = ContextVar("is_rehearsing", default=False)


class CompileError(Exception):
    """Numba cannot compile a function. The message is its own account."""


class Wrapped:
    """A value that Python and compiled code can both call, as they would its `function`."""

    @property
    def function(self) -> Any:
        raise NotImplementedError

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def plain_function(function: Callable[..., Any]) -> FunctionType:
    while isinstance(function, Wrapped):
        function = function.function
    function = getattr(function, "py_func", function)  # what Numba's own decorator wraps
    if not isinstance(function, FunctionType):
        raise LexiconError(f"A rule or scheduler is made of plain functions, not of {function!r}.")
    return function


class _Failure(threading.local):
    """Machine code has no traceback, so a user's function writes its line here as it fails."""

    place = ""


failure = _Failure()


class _Compiler:
    is_eager = False
    importing = threading.Lock()
    beside = ThreadPoolExecutor(1)
    seconds = 0.0  # spent on loading and compiling
    last_notice = -float("inf")


def is_ours(code: Any) -> bool:
    return home_of(code).startswith("lexicon_abm.")


def compilable(function: Function) -> Function:
    """Let compiled code call this function. Called from Python, it stays plain Python.

    Args:
        function: A helper from an installed package. Those in your own files need no mark.
    """
    function.compilable = True  # type: ignore[attr-defined]
    return function


def is_compilable(function: Any) -> bool:
    return hasattr(function, "compilable")


def is_switched_off() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


@contextmanager
def compiling_at_once(is_eager: bool = True) -> Iterator[None]:
    """Run none of our functions as Python first: for checks and benchmarks of the compiled code."""
    before, _Compiler.is_eager = _Compiler.is_eager, is_eager
    try:
        yield
    finally:
        _Compiler.is_eager = before


@contextmanager
def rehearsing() -> Iterator[None]:
    """Run everything as Python, on a copy, for its account of code that cannot be compiled."""
    token = _is_rehearsing.set(True)
    try:
        yield
    finally:
        _is_rehearsing.reset(token)


def is_rehearsing() -> bool:
    return _is_rehearsing.get()


@contextmanager
def compiling_beside(seconds: float) -> Iterator[None]:
    """Wait for the compiler only if a call would take this long in Python.

    Others go on in Python while another thread compiles them, for a run that somebody watches.
    """
    token = _patience.set(seconds)
    try:
        yield
    finally:
        _patience.reset(token)


def compiler_seconds() -> float:
    """The time that this process has waited for machine code."""
    return _Compiler.seconds


@contextmanager
def compiler_at_work() -> Iterator[Callable[[], None]]:
    """Count the time. It yields a function that tells the user why there is a wait."""

    def announce() -> None:
        if started > _Compiler.last_notice + _SECONDS_BETWEEN_NOTICES:
            _Compiler.last_notice = started
            logging.getLogger("lexicon_abm").warning(
                "Compiling, for a few seconds. The next start will load the result."
            )

    started = time.perf_counter()
    try:
        yield announce
    finally:
        _Compiler.seconds += time.perf_counter() - started


class Compiled(Wrapped):
    """A function that runs without the GIL once it is compiled.

    Args:
        function: One of ours.
        parts: What tells a closure from its siblings; None if nothing does, so that it is not kept.
        steps: From the arguments, about how many steps a call takes. Without it, every call is
            worth machine code.
        guard: Raises, before any call, if `parts` no longer describes the function.
        engine: That of the user's functions in it. With None, time decides.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        parts: str | None = "",
        steps: Callable[..., float] | None = None,
        guard: Callable[[], None] = lambda: None,
        engine: Engine | None = None,
    ) -> None:
        self.engine = engine
        self._function, self._parts, self._steps, self._guard = function, parts, steps, guard
        self._machine_code: Any = None
        self._seconds_in_python = 0.0
        self._is_ordered = self._has_switched = False

    @property
    def function(self) -> Any:
        return self._function

    @property
    def _kept_as(self) -> str | None:
        return None if self._parts is None else cache.name_for(self.function, self._parts)

    def _is_worth_compiling(self, seconds_ahead: float) -> bool:
        seconds = self._seconds_in_python + seconds_ahead
        if seconds > _WORTH_COMPILING:
            return True
        if seconds < _WORTH_LOADING:
            return False
        return bool((name := self._kept_as) and cache.holds(name))

    def runs_compiled(self, steps_ahead: float, *arguments: Any) -> bool:
        """Whether a call with these arguments should be `as_machine_code`."""
        if self.engine == "python" or is_rehearsing():
            return False
        if self.engine == "compiled":
            if is_switched_off():
                raise LexiconError(
                    "NUMBA_DISABLE_JIT is set, but this run's `engine` is compiled: unset it, or "
                    "choose python."
                )
            return True
        if is_switched_off():
            return False
        if self._has_switched or _Compiler.is_eager:
            return True
        if not self._is_worth_compiling(seconds := steps_ahead * _SECONDS_A_STEP):
            return False
        if seconds >= _patience.get():
            return True
        if not self._is_ordered:
            self._is_ordered = True
            _Compiler.beside.submit(self._compile_for, arguments)
        return False

    def _prepare(self) -> None:
        with _Compiler.importing, compiler_at_work():
            from lexicon_abm._jit.backend import machine_code_of

            if self._machine_code is None:  # another thread may have been quicker
                self._machine_code = machine_code_of(self.function, self._kept_as)

    def _compile_for(self, arguments: tuple[Any, ...]) -> None:
        try:
            self._prepare()
            self._machine_code.compile_for(arguments)
        finally:  # if that failed, the next call fails too, where the error can be seen
            self._has_switched = True

    def in_python(self, *arguments: Any) -> Any:
        self._guard()
        started = time.thread_time()
        try:
            return self.function(*arguments)
        finally:
            self._seconds_in_python += time.thread_time() - started

    def as_machine_code(self, *arguments: Any) -> Any:
        self._guard()
        if not self._has_switched:
            self._prepare()
            self._has_switched = True
        failure.place = ""
        try:
            return self._machine_code(*arguments)
        except Exception as error:
            if failure.place:
                error.add_note(failure.place)
            raise

    def __call__(self, *arguments: Any) -> Any:
        steps = self._steps(*arguments) if self._steps else float("inf")
        run = self.as_machine_code if self.runs_compiled(steps, *arguments) else self.in_python
        return run(*arguments)


def compiled(function: Function) -> Function:
    """Compile it when Python first calls it."""
    return cast("Function", Compiled(function))


def compiled_when_large(steps: Callable[..., float]) -> Callable[[Function], Function]:
    """Compile it once that pays. `steps` tells from the arguments about how long a call is."""

    def mark(function: Function) -> Function:
        return cast("Function", Compiled(function, steps=steps))

    return mark
