"""Progress on standard error, or to whoever watches this thread's work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm.auto import tqdm

Watcher = Callable[[float | None], None]
"""Is told the share that is done, if that is known. It may raise, to end the work."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


class _Reported(tqdm):  # type: ignore[misc]
    """A bar that tells the watcher instead of drawing itself."""

    def update(self, n: Any = 1) -> None:
        self.n += n
        if watcher := _watcher.get():
            watcher(self.n / self.total if self.total else None)


def progress_bar(total: int, unit: str, *, shown: bool, done: int = 0, label: str = "") -> tqdm:
    """A tqdm bar that appears once work has lasted a moment, in the terminal or in the app.

    Args:
        total: The number of steps.
        unit: What a step is called.
        shown: False hides it from the terminal. A log file gets it only now and then.
        done: The steps that are done already.
        label: What stands before the bar.
    """
    if _watcher.get():
        return _Reported(total=total, initial=done, disable=True)
    return tqdm(
        desc=label or None,
        total=total,
        initial=done,
        unit=unit,
        disable=not shown,
        delay=0.3,
        miniters=0,
        mininterval=0.1 if sys.stderr.isatty() else 5,
    )
