"""Tasks on one problem, over all cores and with progress."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.processes import count_workers, process_pool
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.fitting.problem import Problem

Each = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], list[Any]]
"""(work, tasks) -> `work(problem, *task)` for each task."""

_BYTES_A_PROCESS = 400_000_000
_held: list[Problem] = []  # a worker gets it once, and so keeps its machine code


def _hold(problem: Problem) -> None:
    _held.append(problem)


def _on_held(work: Callable[..., Any], *task: Any) -> Any:
    return work(_held[0], *task)


@contextmanager
def working_on(problem: Problem, jobs: int | None, n_tasks: int, label: str) -> Iterator[Each]:
    count = count_workers(jobs, _BYTES_A_PROCESS)
    with progress_bar(n_tasks, "search", shown=True, label=label) as bar:

        def ticking(predict: Callable[..., Any], *arguments: Any) -> Any:
            bar.update(0)  # a long search shows that it is working
            return predict(*arguments)

        def here(work: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[Any]:
            terms = [t._replace(predict=partial(ticking, t.predict)) for t in problem.terms]
            results = []
            for task in tasks:
                results.append(work(replace(problem, terms=terms), *task))
                bar.update()
            return results

        def in_pool(work: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[Any]:
            futures = [pool.submit(_on_held, work, *task) for task in tasks]
            for future in futures:
                while not wait([future], timeout=1).done:
                    bar.update(0)
                future.result()  # an error is not kept waiting for the other tasks
                bar.update()
            return [future.result() for future in futures]

        if count == 1:
            yield here
            return
        try:
            with process_pool(count, partial(_hold, problem)) as pool:
                yield in_pool
        except BrokenExecutor as error:
            raise LexiconError("A worker process died: try again with `jobs` at 1.") from error
