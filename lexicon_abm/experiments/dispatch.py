"""Distributing runs over workers in batches, and recovering when a worker dies."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from numpy.typing import NDArray

from lexicon_abm.experiments.runs import Batch, failed_batch
from lexicon_abm.experiments.workers import Workers

_BATCH_SECONDS = 0.25  # how long a batch should take
_MAX_BATCH = 2000
_MAX_CRASHES = 3

SampleNumbers = Sequence[int] | NDArray[Any]
Batches = Iterator[Batch | None]


class _Dispatcher:
    """Submits batches and collects their results. An `index` is into `workers.recipes`."""

    def __init__(self, workers: Workers, has_played: Collection[str]) -> None:
        self._workers, self._has_played = workers, set(has_played)
        self._pending: dict[Future[Batch], tuple[int, list[int]]] = {}
        self._lost: list[tuple[int, list[int]]] = []  # batches whose worker died
        self._seconds_per_run: dict[int, float] = {}
        self._crashes: Counter[int] = Counter()

    def play(self, index: int, samples: SampleNumbers) -> Batches:
        """Submit one recipe's samples, with at most two batches pending for each worker.

        The first batch is one run. Later ones grow up to eightfold each, until they take
        `_BATCH_SECONDS`, and shrink near the end so that the workers finish together.
        """
        first = size = 0
        while first < len(samples):
            while len(self._pending) >= (in_flight := 2 * max(1, self._workers.count())):
                yield from self._collect()
            if self._lost:
                yield from self.finish()
            seconds_per_run = self._seconds_per_run.get(index, _BATCH_SECONDS / 4)
            within_time = int(_BATCH_SECONDS / max(seconds_per_run, 1e-9))
            fair_share = (len(samples) - first) // in_flight + 1
            size = max(1, min(within_time, 8 * size, fair_share, _MAX_BATCH))
            if self._always_crashes(index):
                size = _MAX_BATCH
            yield from self._submit(index, [int(one) for one in samples[first : first + size]])
            first += size

    def finish(self) -> Batches:
        """Wait for all batches. Retry lost runs one at a time, to find which kills its worker."""
        while self._pending:
            yield from self._collect()
        suspects, self._lost = self._lost, []
        for index, samples in suspects:
            for sample in samples:
                yield from self._submit(index, [sample])
                while self._pending:
                    yield from self._collect()
                if self._lost:
                    self._lost.clear()
                    self._crashes[index] += 1
                    yield self._failed(index, [sample], "it killed its worker")

    def _always_crashes(self, index: int) -> bool:
        """Whether `_MAX_CRASHES` runs of this setting have killed a worker, and none returned."""
        has_played = self._workers.recipes[index].key in self._has_played
        return self._crashes[index] >= _MAX_CRASHES and not has_played

    def _failed(self, index: int, samples: list[int], what: str) -> Batch:
        recipe = self._workers.recipes[index]
        failure = f"With {recipe.name}, {what}, by a crash or for lack of memory."
        return failed_batch(recipe, samples, failure)

    def _submit(self, index: int, samples: list[int]) -> Batches:
        if self._always_crashes(index):
            yield self._failed(index, samples, "it was not tried: every run killed its worker")
        else:
            self._pending[self._workers.submit(index, samples)] = index, samples

    def _collect(self) -> Batches:
        """Yield the batches that finish within 0.2 seconds, or None if none does."""
        finished = wait(self._pending, timeout=0.2, return_when=FIRST_COMPLETED).done
        if not finished:
            yield None
        for future in finished:
            index, samples = self._pending.pop(future)
            try:
                batch = future.result()
            except self._workers.crash_errors:
                self._lost.append((index, samples))
                continue
            self._seconds_per_run[index] = batch.seconds / len(batch.runs)
            self._has_played.add(batch.key)
            yield batch


def dispatch(
    work: Iterable[SampleNumbers], workers: Workers, has_played: Collection[str] = ()
) -> Batches:
    """Play samples on the workers. Yields batches as they finish, and None while waiting.

    A run that kills its worker is returned as failed. After three such runs of a setting that has
    never returned a result, its other runs fail untried.

    Args:
        work: The sample numbers to play, for each of `workers.recipes` in order.
        workers: Where to play them.
        has_played: The keys of settings that returned results in an earlier sweep.
    """
    dispatcher = _Dispatcher(workers, has_played)
    for index, samples in enumerate(work):
        yield from dispatcher.play(index, samples)
    yield from dispatcher.finish()


def update_progress(bar: Any, batch: Batch | None, workers: Workers) -> None:
    """Advance the progress bar by a batch or, without one, show the workers' status on it."""
    bar.set_postfix_str("" if batch else workers.status(), refresh=False)
    bar.update(len(batch.runs) if batch else 0)
