"""Where runs are played: on threads, in local processes, or on a Dask cluster."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from loky.process_executor import TerminatedWorkerError

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.processes import pool_sharing
from lexicon_abm.experiments import packing
from lexicon_abm.experiments.runs import Batch, Recipe, play_samples

_CONNECT_SECONDS = 10
_HOW_TO_RESUME = "What has finished is stored: run the same command again to go on."


@dataclass(frozen=True)
class Workers:
    """A pool of threads, processes or machines, as `dispatch` uses it.

    Attributes:
        recipes: What the workers can play.
        submit: Starts some samples of the recipe at an index.
        count: Gives the present number of workers.
        status: Gives a text for the progress bar, while no batch finishes.
        crash_errors: What a future raises if its worker has died.
    """

    recipes: Sequence[Recipe]
    submit: Callable[[int, Sequence[int]], Future[Batch]]
    count: Callable[[], int]
    status: Callable[[], str] = lambda: ""
    crash_errors: tuple[type[Exception], ...] = ()


@contextmanager
def threads(recipes: Sequence[Recipe], count: int) -> Iterator[Workers]:
    """Threads of this process. They start at once, and the compiled loop releases the GIL."""
    abandoned = threading.Event()
    recipe_at = packing.cached_copies(recipes)
    latest = 0

    def watch(episodes: int) -> None:
        nonlocal latest
        latest = episodes
        if abandoned.is_set():
            raise CancelledError

    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(
            recipes,
            lambda index, samples: pool.submit(play_samples, recipe_at(index), samples, watch),
            lambda: count,
            lambda: f"episode {latest:,}" if latest else "",
        )
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def processes(recipes: Sequence[Recipe], count: int) -> Iterator[Workers]:
    """Local processes, which also parallelise Python: tiny runs, graphs, users' classes."""
    payload = packing.pack(recipes)
    with ExitStack() as stack:
        send = stack.enter_context(pool_sharing(count, payload))

        def submit(index: int, samples: Sequence[int]) -> Future[Batch]:
            nonlocal send
            try:
                return send(packing.play, index, samples)
            except TerminatedWorkerError:  # one death ends the whole pool
                stack.close()
                send = stack.enter_context(pool_sharing(count, payload))
                return send(packing.play, index, samples)

        try:
            yield Workers(recipes, submit, lambda: count, crash_errors=(TerminatedWorkerError,))
        except BrokenExecutor as error:
            raise LexiconError(
                f"The worker processes failed ({error}). {_HOW_TO_RESUME}"
            ) from error


@contextmanager
def dask_cluster(recipes: Sequence[Recipe], address: str) -> Iterator[Workers]:
    """A Dask cluster. Recipes and results pass through its scheduler, so it needs no files."""
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LexiconError(f"No Dask scheduler answers at {address}: {error}.") from error
    asked_at = 0.0
    n_threads = 0

    def count() -> int:
        nonlocal asked_at, n_threads
        if client.status != "running":
            raise CancelledError
        if time.monotonic() > asked_at + 2:
            asked_at = time.monotonic()
            n_threads = sum(client.nthreads().values())
        return n_threads

    with client:
        # A task rather than scattered data, so that it is made again if its worker dies.
        payload = client.submit(bytes, packing.pack(recipes), pure=False)
        pool = client.get_executor(pure=False)
        try:
            yield Workers(
                recipes,
                lambda *task: pool.submit(packing.play, payload, *task),
                count,
                lambda: "" if count() else "waiting for a worker",
                crash_errors=(distributed.KilledWorker,),
            )
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise LexiconError(
                f"The cluster at {address} was lost or gave up. {_HOW_TO_RESUME}"
            ) from error
        except ImportError as error:
            raise LexiconError(
                f"The cluster lacks a package ({error}): install it there."
            ) from error
