"""Sharing samples out over workers, in batches sized by how long they turn out to take."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

import psutil

from lexicon_abm.experiments.runs import Batch, Recipe
from lexicon_abm.limits import available_memory, require_memory
from lexicon_abm.settings import checked_number

Submit = Callable[[Recipe, Sequence[int]], Future[Batch]]
Work = Iterable[tuple[Recipe, Sequence[int]]]

_BATCH_SECONDS = 0.25
_MAX_BATCH = 2000


def count_workers(jobs: int | None, bytes_each: int) -> int:
    """The workers asked for; by default one for each core that we may use and have memory for."""
    if jobs is not None:
        jobs = int(checked_number("jobs", jobs, int, 1, 1024))
        require_memory(jobs * bytes_each, f"{jobs} runs at once", "lower `jobs`")
        return jobs
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    return max(1, min(cores, available_memory() // max(1, bytes_each)))


def dispatch(work: Work, submit: Submit, n_workers: Callable[[], int]) -> Iterator[Batch | None]:
    """Batches as they finish, and None a few times a second while none does."""
    pending: set[Future[Batch]] = set()
    pace: dict[str, float] = {}

    def collect() -> Iterator[Batch | None]:
        finished = wait(pending, timeout=0.2, return_when=FIRST_COMPLETED).done
        pending.difference_update(finished)
        for future in finished:
            batch = future.result()
            pace[batch.key] = batch.seconds / len(batch.runs)
            yield batch
        if not finished:
            yield None

    for recipe, samples in work:
        first = size = 0
        while first < len(samples):
            while len(pending) >= 2 * n_workers():
                yield from collect()
            fitting = _BATCH_SECONDS / max(pace.get(recipe.key, _BATCH_SECONDS / 8), 1e-9)
            fair_share = (len(samples) - first) // (2 * n_workers())
            size = max(1, min(int(fitting), 8 * size, fair_share + 1, _MAX_BATCH))
            pending.add(submit(recipe, samples[first : first + size]))
            first += size
    while pending:
        yield from collect()
