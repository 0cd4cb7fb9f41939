"""Sharing samples out over workers, in batches sized by how long they turn out to take."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from numpy.typing import NDArray

from lexicon_abm.experiments.runs import Batch
from lexicon_abm.experiments.workers import Workers

_BATCH_SECONDS = 0.25
_MAX_BATCH = 2000


def dispatch(work: Iterable[range | NDArray[Any]], workers: Workers) -> Iterator[Batch | None]:
    """Play each recipe's samples. Yields batches as they finish, and None while none does."""
    pending: dict[Future[Batch], int] = {}
    pace: dict[int, float] = {}

    def collect() -> Iterator[Batch | None]:
        finished = wait(pending, timeout=0.2, return_when=FIRST_COMPLETED).done
        for future in finished:
            batch = future.result()
            pace[pending.pop(future)] = batch.seconds / len(batch.runs)
            yield batch
        if not finished:
            yield None

    for recipe, samples in enumerate(work):
        first = size = 0
        while first < len(samples):
            while len(pending) >= (in_flight := 2 * max(1, workers.count())):
                yield from collect()
            fitting = _BATCH_SECONDS / max(pace.get(recipe, _BATCH_SECONDS / 4), 1e-9)
            fair_share = (len(samples) - first) // in_flight + 1
            size = max(1, min(int(fitting), 8 * size, fair_share, _MAX_BATCH))
            some = [int(sample) for sample in samples[first : first + size]]
            pending[workers.submit(recipe, some)] = recipe
            first += size
    while pending:
        yield from collect()


def show(bar: Any, batch: Batch | None, workers: Workers) -> None:
    """Move the progress bar on, or say on it why it stands still."""
    bar.set_postfix_str("" if batch else workers.status(), refresh=False)
    bar.update(len(batch.runs) if batch else 0)
