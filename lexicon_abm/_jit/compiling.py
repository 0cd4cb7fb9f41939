"""Deciding whether a function runs as machine code or as plain Python.

Our own functions are tested to give the same result either way. Each runs as Python until that has
taken about as long as a user would notice, so a short job never waits for Numba, or even imports
it. Users' functions have no such test, so whatever contains one always runs on the run's `engine`.
"""

import logging
import math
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

STOCK_NUMBA = "LEXICON_ABM_STOCK_NUMBA"  # the environment variable that turns off the shortcuts

# The seconds in Python after which a function is loaded from the disk cache, or else compiled.
_WORTH_LOADING = 0.01
_WORTH_COMPILING = 0.3
_SECONDS_PER_STEP = 2e-6  # in Python
_SECONDS_BETWEEN_NOTICES = 60
# A call that would take less than this many seconds in Python does not wait for the compiler.
_background_limit = ContextVar("background_limit", default=0.0)
_is_python_forced = ContextVar("is_python_forced", default=False)


class CompileError(Exception):
    """Numba cannot compile a function. The message is Numba's."""


class Wrapped:
    """A wrapper around `function`. Compiled code that calls it calls the function directly."""

    @property
    def function(self) -> Any:
        raise NotImplementedError

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def plain_function(function: Callable[..., Any]) -> FunctionType:
    """The Python function inside any wrappers, ours or Numba's."""
    while isinstance(function, Wrapped):
        function = function.function
    function = getattr(function, "py_func", function)  # what Numba's own decorator wraps
    if not isinstance(function, FunctionType):
        raise LexiconError(f"A rule or scheduler is made of plain functions, not of {function!r}.")
    return function


class _Failure(threading.local):
    """The file and line at which a user's compiled function raised. It has no traceback."""

    place = ""


failure = _Failure()


class _State:
    """What all compiled functions of this process share."""

    is_eager = False
    import_lock = threading.Lock()
    background = ThreadPoolExecutor(1)
    seconds = 0.0  # spent on loading and compiling
    last_notice = -math.inf


def is_ours(code: Any) -> bool:
    """Whether a function or class was written in this package."""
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


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "0") not in ("", "0")


def is_switched_off() -> bool:
    """Whether the environment says to compile nothing."""
    return _is_set("NUMBA_DISABLE_JIT")


def wants_stock_numba() -> bool:
    return _is_set(STOCK_NUMBA)


@contextmanager
def compiling_at_once(is_eager: bool = True) -> Iterator[None]:
    """Run none of our functions as Python first: for checks and benchmarks of the compiled code."""
    before, _State.is_eager = _State.is_eager, is_eager
    try:
        yield
    finally:
        _State.is_eager = before


@contextmanager
def forcing_python() -> Iterator[None]:
    """Run everything as Python, whatever its engine, to get Python's error for faulty code."""
    token = _is_python_forced.set(True)
    try:
        yield
    finally:
        _is_python_forced.reset(token)


def is_rehearsing() -> bool:
    """Whether we are inside `forcing_python`."""
    return _is_python_forced.get()


@contextmanager
def compiling_beside(seconds: float) -> Iterator[None]:
    """Compile in a background thread, and go on in Python meanwhile, so that the app responds.

    A call that would take at least this many seconds in Python still waits for the compiler.
    """
    token = _background_limit.set(seconds)
    try:
        yield
    finally:
        _background_limit.reset(token)


def compiler_seconds() -> float:
    """The time that this process has waited for machine code."""
    return _State.seconds


@contextmanager
def timing_the_compiler() -> Iterator[None]:
    """Add the time spent inside to `compiler_seconds`."""
    started = time.perf_counter()
    try:
        yield
    finally:
        _State.seconds += time.perf_counter() - started


def announce_compiling() -> None:
    """Tell the user why there is a wait, unless they have just been told."""
    if (now := time.perf_counter()) > _State.last_notice + _SECONDS_BETWEEN_NOTICES:
        _State.last_notice = now
        logging.getLogger("lexicon_abm").warning(
            "Compiling, for a few seconds. The next start will load the result."
        )


class Compiled(Wrapped):
    """A function that each call runs as Python or as machine code, which releases the GIL.

    Args:
        function: One of ours.
        cache_key: What tells this closure from others of the same function. With None, its machine
            code is not cached on disk.
        steps: From the arguments, about how many steps a call takes. Without it, every call is
            worth machine code.
        guard: Called before each call, to raise if `cache_key` no longer describes the function.
        engine: That of the users' functions in it. With None, the time spent in Python decides.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        cache_key: str | None = "",
        steps: Callable[..., float] | None = None,
        guard: Callable[[], None] = lambda: None,
        engine: Engine | None = None,
    ) -> None:
        self.engine = engine
        self._function, self._cache_key = function, cache_key
        self._steps, self._guard = steps, guard
        self._machine_code: Any = None
        self._seconds_in_python = 0.0
        self._is_queued = self._has_switched = False

    @property
    def function(self) -> Any:
        return self._function

    @property
    def _cache_name(self) -> str | None:
        return None if self._cache_key is None else cache.name_for(self.function, self._cache_key)

    def _is_worth_compiling(self, seconds_ahead: float) -> bool:
        seconds = self._seconds_in_python + seconds_ahead
        if seconds > _WORTH_COMPILING:
            return True
        if seconds < _WORTH_LOADING or wants_stock_numba():
            return False
        return bool((name := self._cache_name) and cache.holds(name))

    def runs_compiled(self, steps_ahead: float, *arguments: Any) -> bool:
        """Whether a call with these arguments should be `as_machine_code`.

        Inside `compiling_beside`, it may start to compile the function and answer False.
        """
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
        if self._has_switched or _State.is_eager:
            return True
        if not self._is_worth_compiling(seconds := steps_ahead * _SECONDS_PER_STEP):
            return False
        if seconds >= _background_limit.get():
            return True
        if not self._is_queued:
            self._is_queued = True
            _State.background.submit(self._compile_for, arguments)
        return False

    def is_worth_calling(self, seconds: float) -> bool:
        """For a function that only saves time: whether all that it could have saved is enough.

        If not, the caller does without it, and `seconds` is what that costs this time.
        """
        self._seconds_in_python += seconds
        is_wanted = self._has_switched or _State.is_eager or self._is_worth_compiling(0)
        return is_wanted and not is_switched_off()

    def _prepare(self) -> None:
        with _State.import_lock, timing_the_compiler():
            from lexicon_abm._jit.backend import COMPILER

            if self._machine_code is None:  # another thread may have been quicker
                self._machine_code = COMPILER.entry(self.function, self._cache_name)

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
        steps = self._steps(*arguments) if self._steps and not self._has_switched else math.inf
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
