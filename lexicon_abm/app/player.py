"""Starts, plays and pauses a page's run. All work on it is queued for one worker thread."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol, TypeVar

import solara
from mesa.visualization.utils import force_update, update_counter
from reacton.core import get_render_context
from solara.server import kernel_context

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import watched_by
from lexicon_abm.app.fields import (
    OPTION,
    Field,
    Upload,
    Value,
    check_lengths,
    in_page_words,
    without,
)
from lexicon_abm.app.refusals import Refusal, refusal_of, with_answer

SPEEDS = (0.05, 0.12, 0.3, 1, 4)
"""For each speed: the episodes to play in a second, as a share of those played so far."""

_SHORTEST_FRAME, _LONGEST_FRAME, _STEP = 1 / 32, 2.0, 0.3  # in seconds
_DRAW_TIMEOUT_SECONDS = 10
_SETTING_UP = "Setting up. A rule is compiled, and published data downloaded, on first use."


class Run(Protocol):
    value: Value
    notes: list[str]

    def close(self) -> None: ...


class Form(Protocol):
    """A page's fields, and how their value becomes a run.

    `first` is the initial value. `edited` gives the value after one field's edit, and `start` its
    run, or raises. `fields` lists what to show, including the fields `named` in an error.
    """

    first: Value
    labels: Mapping[str, str]
    typed_names: list[str]  # of the fields that a link may fill
    of_a_file: Mapping[str, Sequence[str]]  # for each upload, the fields that say how to read it

    def edited(self, value: Value, name: str, entry: Any) -> Value: ...

    def start(self, value: Value) -> Any: ...

    def fields(self, value: Value, run: Any, named: Collection[str] = ()) -> list[Field]: ...


class Shown(NamedTuple):
    """What runs, the draft that it was made from, and why the latest draft cannot run."""

    run: Any = None
    source: Value | None = None
    refusal: Refusal | None = None


class Asked(NamedTuple):
    """A question about a file, and the value that it was asked of."""

    question: Refusal
    value: Value


class Work(NamedTuple):
    """What the page is waiting for."""

    text: str
    share: float | None = None
    can_cancel: bool = True


class _Cancelled(BaseException):
    """Ends a job. It is no `Exception`, so that a model's own handlers cannot catch it."""


def _is_connected() -> bool:
    if not kernel_context.has_current_context():  # in a notebook
        return True
    pages = kernel_context.get_current_context().page_status
    return kernel_context.PageStatus.CONNECTED in pages.values()


class Player:
    """One page's run in one browser tab.

    The *draft* is the value that the user is editing. A valid draft replaces the run at once.

    Attributes:
        shown: The present run, and why the draft was refused if it was.
        answers: How many edits have been dealt with.
        problem: Why a step failed.
        remark: A note on the last edit, such as that it dropped an upload.
        work: What the page is waiting for, if anything.
        is_typing: Whether the browser has an edit that is yet to be sent or dealt with.
    """

    def __init__(self, form: Form) -> None:
        self.form, self._draft = form, solara.reactive(form.first)
        self.shown, self.answers = solara.reactive(Shown()), solara.reactive(0)
        self.playing, self.speed = solara.reactive(False), solara.reactive(3)
        self.problem, self.remark = solara.reactive(""), solara.reactive("")
        self.work, self.is_typing = solara.reactive(None), solara.reactive(False)
        self._page, self._worker = get_render_context(), ThreadPoolExecutor(1)
        self._page_changed, self._drawn = threading.Condition(), 0
        # A job remembers the generation of its kind. Raising the number cancels all earlier jobs.
        self._generations = {"set-up": 0, "step": 0}
        self._edits, self._doing = 0, ""
        self._discarded: Run | None = None

    @property
    def run(self) -> Any:
        return self.shown.value.run

    @property
    def value(self) -> Value:
        """What the fields show: the draft, with whatever its run has drawn or cleared."""
        (run, source, _), draft = self.shown.value, self._draft.value
        value: Value = run.value if draft == source else draft
        return value

    @property
    def has_unapplied_edits(self) -> bool:
        """Whether the fields differ from the value of the present run."""
        return bool(self.run) and self.value != self.run.value

    @property
    def is_answered(self) -> bool:
        return bool(self.answers.value == self._edits)

    def _show_work(self, text: str, share: float | None) -> None:
        self.work.set(Work(text or "Playing.", share))

    def _sentence(self, error: Exception) -> str:
        if isinstance(error, LexiconError):
            return in_page_words(str(error), self.form.labels)
        logging.getLogger(__name__).error("The model failed", exc_info=error)
        return f"The model failed with {type(error).__name__}: {error}"

    def _submit(self, kind: str, job: Callable[[Callable[[], None]], None], text: str) -> None:
        """Queue a job of the kind "set-up" or "step", and show `text` while it runs.

        `job` is passed a function that raises `_Cancelled` once the job is no longer wanted.
        """
        generation, worker = self._generations[kind], self._worker

        def check() -> None:
            if generation != self._generations[kind] or not _is_connected():
                raise _Cancelled

        def do() -> None:
            last_reported = time.perf_counter()

            def report(share: float | None) -> None:
                nonlocal last_reported
                check()
                if time.perf_counter() > last_reported + _STEP:
                    self._show_work(text, share)
                    last_reported = time.perf_counter()

            try:
                check()
                self._doing = kind
                self.work.set(Work(text) if text else None)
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
                self.work.set(None)

        worker.submit(do)

    def _started(self, value: Value, edited: str) -> Shown:
        """The value's run or, if that is refused, the last one."""
        try:
            check_lengths(value)
            return Shown(self.form.start(value), value)
        except LexiconError as error:
            fields = self.form.fields(value, self.run, error.settings)
            refusal = refusal_of(error, value, edited, fields, self.form.labels)
        except Exception as error:
            refusal = Refusal(edited, self._sentence(error))
        return Shown(self.run, self.shown.value.source, refusal)

    def _asking_again(self, shown: Shown, draft: Value, asked: Asked | None) -> Shown:
        """Take back an answer with which its file cannot be read, and put the question again."""
        refusal = shown.refusal
        if not (asked and refusal and self._draft.value is draft) or refusal.is_question:
            return shown
        if refusal.field not in (
            asked.question.field,
            *self.form.of_a_file.get(asked.question.field, ()),
        ):
            return shown  # the file was read, and another field is at fault
        self._draft.set(asked.value)
        sentence = f"That answer was taken back, since {refusal.sentence} Choose another."
        return shown._replace(refusal=asked.question._replace(sentence=sentence))

    def load(
        self,
        edited: str = "",
        *,
        anew: bool = False,
        then: Callable[[], None] | None = None,
        asked: Asked | None = None,
    ) -> None:
        """Start the draft's run, and `then` do something with it. A refused draft stays."""
        self.pause()
        draft, answers = self._draft.value, self._edits

        def replace(check: Callable[[], None]) -> None:
            run = self.run
            is_running = run and not anew and run.value == draft
            shown = Shown(run, draft) if is_running else self._started(draft, edited)
            with self._page:
                check()
                if shown.run is not run:
                    self.problem.set("")
                    if self._discarded:  # one run late, since the page may still be drawing it
                        self._discarded.close()
                    self._discarded = run
                self.shown.set(self._asking_again(shown, draft, asked))
                self.answers.set(max(answers, self.answers.value))
            if then and not shown.refusal:
                then()

        self._submit("set-up", replace, _SETTING_UP)

    def enter(
        self,
        value: Value,
        edited: str = "",
        *,
        remark: str = "",
        then: Callable[[], None] | None = None,
        asked: Asked | None = None,
    ) -> None:
        """Make this value the draft, and start its run if it is valid."""
        self._draft.set(value)
        self.remark.set(remark)
        self.load(edited, anew=then is not None, then=then, asked=asked)

    def _edited(self, name: str, entry: Any) -> Value:
        value, running = self.value, self.run.value if self.run else {}
        is_only_edit = name in value and value == self.form.edited(running, name, value[name])
        if is_only_edit and value != running and entry == running.get(name):
            return running  # with whatever the refused edit had cleared
        if name in value and name in self.form.of_a_file:  # what was said of a file goes with it
            own = (name, *self.form.of_a_file[name])
            if not entry and value[name] is not running.get(name):  # it never ran
                return without(value, own) | {key: running[key] for key in own if key in running}
            value = without(value, own)
        return self.form.edited(value, name, entry)

    def edit(self, name: str, entry: Any, asked: Asked | None = None) -> None:
        before, after = self.value, self._edited(name, entry)
        dropped = [
            f"{held.name} is no longer used."
            for field, held in before.items()
            if isinstance(held, Upload) and field not in (name, *after)
        ]
        options = [field for field in before if field.startswith(OPTION) and field not in after]
        if options and name == "rule":
            cleared = ", ".join(field.removeprefix(OPTION) for field in options)
            dropped.append(f"The earlier rule's options are cleared: {cleared}.")
        self._edits += 1
        self.enter(after, name, remark=" ".join(dropped), asked=asked)

    def answer(self, name: str, text: str) -> None:
        """Answer the question about a file that is being shown."""
        question, value = self.shown.value.refusal, self.value
        entry = with_answer(value.get(name, ""), text) if name.endswith("columns") else text
        self.edit(name, entry, question and Asked(question, value))

    def undo(self) -> None:
        """Discard the draft, and go back to the present run's value."""
        self.enter(self.run.value if self.run else self.form.first)

    def reset(self) -> None:
        self._draft.set(self.value)  # with its seed
        self.load(anew=True)

    def cancel(self) -> None:
        self._generations["set-up"] += 1
        self.pause()
        if self._doing == "set-up":  # compiling cannot be broken off, so it is left to itself
            self._worker.shutdown(wait=False)
            self._worker, self._doing = ThreadPoolExecutor(1), ""
            self.work.set(None)
        self.answers.set(self._edits)

    def _advance(self, how: Callable[[Any], object]) -> None:
        try:
            how(self.run)
        finally:  # panels that found the model busy read it now, even if the step was cancelled
            with self._page:  # one pass over the page, rather than one for each part that listens
                force_update()

    def advance(self, how: Callable[[Any], object]) -> None:
        self._submit("step", lambda _: self._advance(how), "Taking a step.")

    def _step(self, seconds: float) -> Callable[[Any], None]:
        return lambda run: run.step(SPEEDS[self.speed.value - 1] * seconds)

    def step(self) -> None:
        self.advance(self._step(_STEP))

    def pause(self) -> None:
        with self._page_changed:
            self._generations["step"] += 1
            self._page_changed.notify()
        self.playing.set(False)

    def play(self) -> None:
        self.playing.set(True)
        self._queue_frame(_SHORTEST_FRAME)

    def note_drawn(self, frame: int) -> None:
        with self._page_changed:
            self._drawn = frame
            self._page_changed.notify()

    def _queue_frame(self, seconds: float) -> None:
        """Queue one step of play, worth `seconds` at the chosen speed.

        It waits until the browser has drawn the step before, and then queues the next. Other jobs
        can therefore run between steps.
        """
        generation = self._generations["step"]

        def frame(check: Callable[[], None]) -> None:
            started = time.perf_counter()
            is_due = SPEEDS[self.speed.value - 1] * seconds >= self.run.least_growth
            if is_due:
                self._advance(self._step(seconds))
            previous = update_counter.value - 1
            time.sleep(max(0, started + _SHORTEST_FRAME - time.perf_counter()))
            with self._page_changed:
                keeps_up = not is_due or self._page_changed.wait_for(
                    lambda: self._drawn >= previous or generation != self._generations["step"],
                    _DRAW_TIMEOUT_SECONDS,
                )
            if not (keeps_up and self.run.model.running and _is_connected()):
                self.pause()
            check()
            spent = min(time.perf_counter() - started, _LONGEST_FRAME)
            self._queue_frame(spent if is_due else seconds + spent)

        self._submit("step", frame, "")

    def read(self, what: Callable[[Any], str]) -> str:
        """Call `what` on the run between two steps, for a download."""

        def write() -> str:
            self.work.set(Work("Writing the file.", can_cancel=False))
            try:
                return what(self.run)
            finally:
                self.work.set(None)

        return self._worker.submit(write).result()

    def close(self) -> None:
        self._generations = dict.fromkeys(self._generations, -1)
        worker, self._worker = self._worker, ThreadPoolExecutor(1)
        for run in filter(None, (self.run, self._discarded)):
            worker.submit(run.close)
        worker.shutdown(wait=False)


AnyPlayer = TypeVar("AnyPlayer", bound=Player)


def use_player(make: Callable[[], AnyPlayer]) -> AnyPlayer:
    player: AnyPlayer = solara.use_memo(make, [])
    solara.use_effect(lambda: player.close, [])
    return player
