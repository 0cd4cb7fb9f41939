"""Building a compiled closure, such as the loop, from functions of which some may be a user's.

Numba makes constants of the globals that a function reads. So we refuse to go on if one of them
changes after the function was first compiled.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from functools import cache, lru_cache
from typing import Any

from lexicon_abm._jit.compiling import Compiled, Engine, is_ours, plain_function
from lexicon_abm._jit.dependencies import Dependencies, enclosed
from lexicon_abm._utils.errors import LexiconError

_first_digests: dict[Hashable, str] = {}
_building = threading.Lock()


@lru_cache(maxsize=4096)
def is_all_ours(function: Any) -> bool:
    """Whether neither the function nor any that it was put together from is a user's."""
    function = plain_function(function)
    parts = filter(callable, enclosed(function))
    return is_ours(function) and all(map(is_all_ours, parts))


def _require_unchanged(key: Hashable, digest: str, what: str, or_else: str = "") -> None:
    if _first_digests.setdefault(key, digest) != digest:
        raise LexiconError(
            f"{what} has changed since it was first played, and compiled code would keep the old "
            f"one: declare it in the rule's options{or_else}."
        )


def _checked_dependencies(function: Any) -> Dependencies:
    """Its dependencies. Raises if any has changed since this process first saw it.

    Each helper is checked too: a process compiles it once, whichever function calls it.
    """
    found = Dependencies(function)
    if found.engine == "compiled":
        for own in found.users_functions:
            what = f"{own.__name__} reads an outside value that"
            _require_unchanged(
                own, Dependencies(own).digest, what, ", or define the function again"
            )
        for (module, name), digest in found.read_indirectly.items():
            _require_unchanged((module, name), digest, f"The value {module.__name__}.{name}")
    return found


def _guard(functions: Iterable[Any]) -> Callable[[], None]:
    """A check that raises if a value that the functions read has changed since the last call."""
    known = {f: _checked_dependencies(f) for f in functions if not is_all_ours(f)}

    def require_no_change() -> None:
        for function, dependencies in known.items():
            if not dependencies.are_unchanged:
                known[function] = _checked_dependencies(function)

    return require_no_change


def _identity(function: Any) -> tuple[Engine | None, str | None]:
    """Its engine, and a digest of all that it depends on, or None if that is not fully known."""
    found = _checked_dependencies(function)
    return found.engine, found.digest if found.are_all_known else None


_identity_of_ours = cache(_identity)  # they never change


@lru_cache(maxsize=256)
def _build(make: Any, facts: Any, functions: Any, identities: Any, steps: Any) -> Compiled:
    engines, digests = zip(*identities, strict=True)
    cache_key = None if None in digests else repr((facts, digests))
    whole = make(*functions) if facts is None else make(facts, *functions)
    return Compiled(whole, cache_key, steps, _guard(functions), next(filter(None, engines), None))


def assemble(make: Any, *parts: Any, facts: Any = None, steps: Any = None) -> Compiled:
    """The closure `make(*parts)`, or `make(facts, *parts)`, on the engine of any user's part.

    Args:
        make: Returns the closure.
        parts: The functions that the closure calls.
        facts: Hashable constants that it is specialised for. Each value is compiled separately.
        steps: As for `Compiled`.
    """
    if "numba" in sys.modules:  # a user's own Numba function may call ours before we compile any
        import lexicon_abm._jit.backend  # noqa: F401
    with _building:
        identities = [(_identity_of_ours if is_all_ours(f) else _identity)(f) for f in parts]
        return _build(make, facts, parts, tuple(identities), steps)
