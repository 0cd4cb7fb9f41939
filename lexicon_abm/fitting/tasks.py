"""Running a fit's tasks, in this process or in several, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.processes import count_workers, pool_sharing
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.fitting.problem import Problem

Tasks = Sequence[tuple[Any, ...]]
RunTasks = Callable[[Callable[..., Any], Tasks], list[Any]]
"""(function, tasks) -> `function(problem, *task)` for each task."""

_BYTES_PER_PROCESS = 400_000_000


def _run_here(problem: Problem, bar: Any, function: Callable[..., Any], tasks: Tasks) -> list[Any]:
    def predict_and_redraw(predict: Callable[..., Any], *arguments: Any) -> Any:
        bar.update(0)  # so that a long search shows that it is working
        return predict(*arguments)

    terms = [t._replace(predict=partial(predict_and_redraw, t.predict)) for t in problem.terms]
    results = []
    for task in tasks:
        results.append(function(replace(problem, terms=terms), *task))
        bar.update()
    return results


def _run_in_pool(submit: Any, bar: Any, function: Callable[..., Any], tasks: Tasks) -> list[Any]:
    futures = [submit(function, *task) for task in tasks]
    results = []
    for future in futures:
        while not wait([future], timeout=1).done:
            bar.update(0)
        results.append(future.result())
        bar.update()
    return results


@contextmanager
def task_runner(problem: Problem, jobs: int | None, n_tasks: int, label: str) -> Iterator[RunTasks]:
    count = count_workers(jobs, _BYTES_PER_PROCESS)
    with progress_bar(n_tasks, "search", shown=True, label=label) as bar:
        if count == 1:
            yield partial(_run_here, problem, bar)
            return
        try:
            with pool_sharing(count, problem) as submit:
                yield partial(_run_in_pool, submit, bar)
        except BrokenExecutor as error:
            raise LexiconError("A worker process died: try again with `jobs` at 1.") from error
