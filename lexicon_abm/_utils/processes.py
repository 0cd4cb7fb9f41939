"""Worker processes that end with their parent."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

import loky
import psutil

from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.limits import available_memory, require_memory


def count_workers(jobs: int | None, bytes_each: int) -> int:
    """The workers asked for; by default one for each core that we may use and have memory for."""
    if jobs is not None:
        jobs = int(checked_number("jobs", jobs, int, 1, 1024))
        require_memory(jobs * bytes_each, f"{jobs} runs at once", "lower `jobs`")
        return jobs
    return max(1, min(int(loky.cpu_count()), available_memory() // max(1, bytes_each)))


def _watch_parent(parent_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


_shared: Any = None  # set only in a worker


def _start(parent_id: int, shared: Any) -> None:
    global _shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_watch_parent, args=[parent_id], daemon=True).start()
    _shared = shared


def _call_with_shared(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(_shared, *arguments)


@contextmanager
def pool_sharing(count: int, shared: Any) -> Iterator[Callable[..., Future[Any]]]:
    """Yields `submit(function, *arguments)`, which has a worker call `function(shared, ...)`.

    Each worker receives `shared` only once, and so keeps whatever it compiles or caches for it.
    """
    pool = loky.ProcessPoolExecutor(count, initializer=_start, initargs=(os.getpid(), shared))
    try:
        yield lambda *task: pool.submit(_call_with_shared, *task)
    finally:
        pool.shutdown(kill_workers=True)
