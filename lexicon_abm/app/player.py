"""A page's run, and all work on it. That is done in one thread, in the order of asking."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol

import solara
from mesa.visualization.utils import force_update, update_counter
from reacton.core import get_render_context
from solara.server import kernel_context

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import watched_by
from lexicon_abm.app.fields import Field, Value, in_page_words

SPEEDS = (0.05, 0.12, 0.3, 1, 4)
"""By how much of the time played so far a run goes on in a second."""

_SHORTEST_FRAME, _LONGEST_FRAME, _STEP = 1 / 32, 2.0, 0.3  # in seconds
_PATIENCE_SECONDS = 10
_SETTING_UP = "Setting up. The first long run of a rule compiles for a few seconds."


class Run(Protocol):
    value: Value
    model: Any
    notes: list[str]

    def step(self, growth: float) -> None: ...

    def close(self) -> None: ...


class Form(Protocol):
    """What a page's value means."""

    first: Value
    labels: Mapping[str, str]
    typed_names: list[str]  # of the fields that a link may fill

    def edited(self, value: Value, name: str, entry: Any) -> Value: ...

    def start(self, value: Value) -> Any: ...

    def fields(self, value: Value, run: Any) -> list[Field]: ...


class Shown(NamedTuple):
    """The run, which holds the value that it was made from, and the answer to the last edit."""

    run: Any = None
    refusal: tuple[str, ...] = ()  # a field's name, and a sentence
    answers: int = 0


class _Cancelled(BaseException):
    """No `except Exception` in a model may stop it."""


def _is_connected() -> bool:
    if not kernel_context.has_current_context():  # in a notebook
        return True
    pages = kernel_context.get_current_context().page_status
    return kernel_context.PageStatus.CONNECTED in pages.values()


class Player:
    """One run in one browser tab.

    Attributes:
        problem: Why a step failed.
        work: What the page is waiting for, if anything, and the share of it that is done.
    """

    def __init__(self, form: Form) -> None:
        self.form, self.shown = form, solara.reactive(Shown())
        self.playing, self.speed = solara.reactive(False), solara.reactive(3)
        self.problem, self.work = solara.reactive(""), solara.reactive(())
        self._page, self._worker = get_render_context(), ThreadPoolExecutor(1)
        self._news, self._drawn = threading.Condition(), 0
        # Work is wanted while the number that it was asked under stands.
        self._turns = {"set-up": 0, "step": 0}
        self._edits, self._doing = 0, ""
        self._discarded: Run | None = None

    @property
    def run(self) -> Any:
        return self.shown.value.run

    @property
    def value(self) -> Value:
        value: Value = self.run.value if self.run else self.form.first
        return value

    def _sentence(self, error: Exception) -> str:
        if isinstance(error, LexiconError):
            return in_page_words(str(error), self.form.labels)
        logging.getLogger(__name__).error("The model failed", exc_info=error)
        return f"The model failed with {type(error).__name__}: {error}"

    def _submit(self, kind: str, job: Callable[[Callable[[], None]], None], text: str) -> None:
        """`job` is given a function that ends it if it is no longer wanted."""
        turn, worker = self._turns[kind], self._worker

        def check() -> None:
            if turn != self._turns[kind] or not _is_connected():
                raise _Cancelled

        def do() -> None:
            told = time.perf_counter()

            def report(share: float | None) -> None:
                nonlocal told
                check()
                if time.perf_counter() > told + _STEP:
                    self.work.set((text or "Playing.", share))
                    told = time.perf_counter()

            try:
                check()
                self._doing = kind
                self.work.set((text, None) if text else ())
                with watched_by(report):
                    job(check)
            except _Cancelled:
                if worker is self._worker and not _is_connected():
                    self.cancel()  # so that a page which comes back shows what is so
            except Exception as error:
                if worker is self._worker:
                    self.pause()
                    self.problem.set(self._sentence(error))
            if worker is self._worker:  # or else the page has gone on without it
                self._doing = ""
                self.work.set(())

        worker.submit(do)

    def load(
        self,
        change: Callable[[Value], Value | None],
        name: str = "",
        *,
        keeps_refusal: bool = False,
    ) -> None:
        """Start the run of the changed value. If that is refused, all stays as it was."""
        self.pause()
        answers = self._edits

        def replace(check: Callable[[], None]) -> None:
            run, refusal = self.run, self.shown.value.refusal if keeps_refusal else ()
            try:
                if (value := change(self.value)) is not None:
                    run = self.form.start(value)
            except Exception as error:
                refusal = name or blamed(error, self.form), self._sentence(error)
            with self._page:
                check()
                if run is not self.run:
                    self.pause()
                    self.problem.set("")
                    if self._discarded:  # one run late, since the page may still be drawing it
                        self._discarded.close()
                    self._discarded = self.run
                self.shown.set(Shown(run, refusal, answers))

        self._submit("set-up", replace, _SETTING_UP)

    def edit(self, name: str, entry: Any) -> None:
        def change(value: Value) -> Value | None:
            edited = self.form.edited(value, name, entry)
            return None if self.run and edited == value else edited

        self._edits += 1
        self.load(change, name)

    def reset(self) -> None:
        self.load(lambda value: value)

    def cancel(self) -> None:
        self._turns["set-up"] += 1
        self.pause()
        if self._doing == "set-up":  # compiling cannot be broken off, so it is left to itself
            self._worker.shutdown(wait=False)
            self._worker, self._doing = ThreadPoolExecutor(1), ""
            self.work.set(())
        self.shown.set(self.shown.value._replace(answers=self._edits))

    def _advance(self, how: Callable[[Any], object]) -> None:
        how(self.run)
        with self._page:  # one pass over the page, rather than one for each part that listens
            force_update()

    def advance(self, how: Callable[[Any], object]) -> None:
        self._submit("step", lambda _: self._advance(how), "Taking a step.")

    def _step(self, seconds: float) -> Callable[[Run], None]:
        return lambda run: run.step(SPEEDS[self.speed.value - 1] * seconds)

    def step(self) -> None:
        self.advance(self._step(_STEP))

    def pause(self) -> None:
        with self._news:
            self._turns["step"] += 1
            self._news.notify()
        self.playing.set(False)

    def play(self) -> None:
        self.playing.set(True)
        self._queue_frame(_SHORTEST_FRAME)

    def note_drawn(self, frame: int) -> None:
        with self._news:
            self._drawn = frame
            self._news.notify()

    def _queue_frame(self, seconds: float) -> None:
        """One at a time, so that other work gets its turn, and only while the page keeps up."""
        turn = self._turns["step"]

        def frame(check: Callable[[], None]) -> None:
            started = time.perf_counter()
            self._advance(self._step(seconds))
            previous = update_counter.value - 1
            time.sleep(max(0, started + _SHORTEST_FRAME - time.perf_counter()))
            with self._news:
                keeps_up = self._news.wait_for(
                    lambda: self._drawn >= previous or turn != self._turns["step"],
                    _PATIENCE_SECONDS,
                )
            if not (keeps_up and self.run.model.running and _is_connected()):
                self.pause()
            check()
            self._queue_frame(min(time.perf_counter() - started, _LONGEST_FRAME))

        self._submit("step", frame, "")

    def read(self, what: Callable[[Any], str]) -> str:
        """Something of the run's, taken between two steps."""
        return self._worker.submit(lambda: what(self.run)).result()

    def close(self) -> None:
        self._turns = dict.fromkeys(self._turns, -1)
        worker, self._worker = self._worker, ThreadPoolExecutor(1)
        for run in filter(None, (self.run, self._discarded)):
            worker.submit(run.close)
        worker.shutdown(wait=False)


def blamed(error: Exception, form: Form) -> str:
    """The first field that a message names."""
    return next((name for name in str(error).split("`")[1::2] if name in form.labels), "")


def use_player(make_form: Callable[[], Form]) -> Player:
    player: Player = solara.use_memo(lambda: Player(make_form()), [])
    solara.use_effect(lambda: player.close, [])
    return player
