"""Sharing samples out over workers, in batches sized by how long they turn out to take."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from numpy.typing import NDArray

from lexicon_abm.experiments.runs import Batch, failed_batch
from lexicon_abm.experiments.workers import Workers

_BATCH_SECONDS = 0.25
_MAX_BATCH = 2000
_DEATHS_TO_GIVE_UP = 3

Samples = Sequence[int] | NDArray[Any]
Batches = Iterator[Batch | None]


class _Dispatcher:
    """Recipes are known by their places in the workers' list."""

    def __init__(self, workers: Workers, has_played: Collection[str]) -> None:
        self._workers, self._has_played = workers, set(has_played)
        self._pending: dict[Future[Batch], tuple[int, list[int]]] = {}
        self._lost: list[tuple[int, list[int]]] = []
        self._seconds_a_run: dict[int, float] = {}
        self._deaths: Counter[int] = Counter()

    def play(self, index: int, samples: Samples) -> Batches:
        first = size = 0
        while first < len(samples):
            while len(self._pending) >= (in_flight := 2 * max(1, self._workers.count())):
                yield from self._collect()
            if self._lost:
                yield from self.finish()
            pace = self._seconds_a_run.get(index, _BATCH_SECONDS / 4)
            fitting = int(_BATCH_SECONDS / max(pace, 1e-9))
            fair_share = (len(samples) - first) // in_flight + 1
            size = max(1, min(fitting, 8 * size, fair_share, _MAX_BATCH))
            if self._is_hopeless(index):
                size = _MAX_BATCH
            yield from self._submit(index, [int(one) for one in samples[first : first + size]])
            first += size

    def finish(self) -> Batches:
        """Wait for all work. What was lost with a worker is played alone, to find the cause."""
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
                    self._deaths[index] += 1
                    yield self._failed(index, [sample], "it killed its worker")

    def _is_hopeless(self, index: int) -> bool:
        has_played = self._workers.recipes[index].key in self._has_played
        return self._deaths[index] >= _DEATHS_TO_GIVE_UP and not has_played

    def _failed(self, index: int, samples: list[int], what: str) -> Batch:
        recipe = self._workers.recipes[index]
        failure = f"With {recipe.name}, {what}, by a crash or for lack of memory."
        return failed_batch(recipe, samples, failure)

    def _submit(self, index: int, samples: list[int]) -> Batches:
        if self._is_hopeless(index):
            yield self._failed(index, samples, "it was not tried: every run killed its worker")
        else:
            self._pending[self._workers.submit(index, samples)] = index, samples

    def _collect(self) -> Batches:
        finished = wait(self._pending, timeout=0.2, return_when=FIRST_COMPLETED).done
        if not finished:
            yield None
        for future in finished:
            index, samples = self._pending.pop(future)
            try:
                batch = future.result()
            except self._workers.deaths:
                self._lost.append((index, samples))
                continue
            self._seconds_a_run[index] = batch.seconds / len(batch.runs)
            self._has_played.add(batch.key)
            yield batch


def dispatch(
    work: Iterable[Samples], workers: Workers, has_played: Collection[str] = ()
) -> Batches:
    """Play each recipe's samples. Yields batches as they finish, and None while none does.

    A run that kills its worker has failed. So have all of a setting whose first few do, unless
    its key is in `has_played`.
    """
    dispatcher = _Dispatcher(workers, has_played)
    for index, samples in enumerate(work):
        yield from dispatcher.play(index, samples)
    yield from dispatcher.finish()


def show(bar: Any, batch: Batch | None, workers: Workers) -> None:
    """Move the progress bar on, or say on it why it stands still."""
    bar.set_postfix_str("" if batch else workers.status(), refresh=False)
    bar.update(len(batch.runs) if batch else 0)
