"""The study page: its buttons, and a chart that fills in as runs finish."""

from collections.abc import Callable
from functools import partial
from typing import Any

import solara

from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.plurals import counted
from lexicon_abm.app.charts import card, chart
from lexicon_abm.app.controls import Download, Notices
from lexicon_abm.app.exports import study_toml
from lexicon_abm.app.fields import Value
from lexicon_abm.app.panels import Choice
from lexicon_abm.app.player import Player
from lexicon_abm.app.status import status_line
from lexicon_abm.app.study_chart import in_words, study_frame
from lexicon_abm.app.study_form import StudyForm
from lexicon_abm.app.study_run import OUTCOMES, StudyRun
from lexicon_abm.measures.selection import mean_column, select

_KINDS = ["heat map", "curves"]
_HINT = "Choose a setting to vary and type its values. Then run the study."


class StudyPlayer(Player):
    """A player whose edits neither start a study nor stop one, since a study takes long."""

    def __init__(self, form: StudyForm) -> None:
        super().__init__(form)
        self.refreshes, self.is_outdated = solara.reactive(0), form.is_outdated

    def enter(self, value: Value, edited: str = "", **how: Any) -> None:
        self._draft.set(value)
        self.remark.set(how.get("remark", ""))
        self.shown.set(self.shown.value._replace(refusal=None))
        self.answers.set(self._edits)

    def begin(self) -> None:
        self.load(anew=True, then=self.resume)

    def resume(self) -> None:
        def play(_: Callable[[], None]) -> None:
            try:
                self.run.play()
            finally:
                self.refreshes.value += 1

        self._submit("step", play, "Playing the study.")

    def _show_work(self, text: str, share: float | None) -> None:
        super()._show_work(text, share)
        if self._doing == "step":
            self.run.refresh_summary()
            self.refreshes.value += 1


def _count(run: StudyRun | None, column: str) -> int:
    """Points that are the same game share their runs."""
    if run is None or run.summary is None:
        return 0
    return int(run.summary.loc[~run.summary.index.duplicated(), column].sum())


def _measures_of(run: StudyRun) -> list[str]:
    """What can be drawn, first what was asked for. With a `burn_in`, that is its mean."""
    study = run.study
    measures = list(dict.fromkeys([run.measure, *OUTCOMES, *select(study.measures)]))
    if "burn_in" not in (*study.model, *study.vary):
        return measures
    means = [mean_column(name) for name in measures if name not in OUTCOMES]
    return measures + means if run.measure in OUTCOMES else means + measures


@solara.component
def _Results(player: StudyPlayer, run: StudyRun, show: Callable[[Value, str], None]) -> Any:
    player.refreshes.get()
    measures = _measures_of(run)
    names = list(map(in_words, measures))
    name, kind = run.view.get("Show", names[0]), run.view.get("As", _KINDS[0])
    measure, as_map = measures[names.index(name)], len(run.axes) == 2 and kind == _KINDS[0]
    frame = solara.use_memo(
        lambda: (run.summary, study_frame(run, measure, as_map=as_map)),
        [id(run.summary), measure, as_map],
    )[1]

    def pick(point: int) -> None:
        """Each click on a point plays the next of its runs."""
        if point < 0 or (runs := run.runs(point)).empty:
            return
        turn = run.clicks[point] % len(runs)
        run.clicks[point] += 1
        seed = int(runs["seed"].iloc[turn])
        remark = f"This is the study's run {turn + 1} of {len(runs)} at {run.name(point)}."
        show({**run.held, **run.entries(point), "rng": str(seed)}, remark)

    def choose(label: str, choice: str) -> None:
        run.view[label] = choice
        player.refreshes.value += 1

    controls = [Choice("Show", names, names.index(name), partial(choose, "Show"))]
    if len(run.axes) == 2:
        controls.append(Choice("As", _KINDS, _KINDS.index(kind), partial(choose, "As")))
    body = chart("map" if as_map else "points", {}, frame, pick).key(str(as_map))
    how = "Hover over a point to read it, and click to play its runs. Or use the arrows and Enter."
    about = solara.Div([f"{how} Held fixed: {run.about}."], classes=["lexicon-story"])
    return card("lexicon-study", "Results", controls, solara.Div([body, about]))


@solara.component
def StudyPage(player: StudyPlayer, show: Callable[[Value, str], None]) -> Any:
    """`show` plays a population's value, with a remark."""
    player.refreshes.get()
    run, work = player.run, player.work.value
    is_free = not (work and work.can_cancel)  # a download must not take its own button away
    played, failed = _count(run, "runs"), _count(run, "failed")
    total = len({*run.keys}) * run.study.samples if run else 0
    is_done = played + failed == total
    why_no_file = ""
    try:
        run and study_toml(run)
    except LexiconError as error:
        why_no_file = str(error)
    buttons = [
        solara.Button("Run the study", player.begin, color="primary", disabled=not is_free),
        solara.Button("Go on", player.resume, disabled=not is_free or is_done),
        solara.Div([], classes=["lexicon-speed"]),
        Download(player, "Study file", "study.toml", study_toml, is_free and not why_no_file),
        Download(player, "Rows", "study_rows.csv", StudyRun.rows, is_free and played > 0),
    ]
    children = [solara.Div(buttons, classes=["lexicon-row", "lexicon-toolbar"]), Notices(player)]
    if run:
        state = f"{played:,} of {counted(total, 'run')} played"
        state += f"{f', and {failed:,} failed' if failed else ''}. {why_no_file} "
        ending = "" if not is_free else "Done." if is_done else "Stopped before the end."
        if is_free and player.is_outdated(run):
            ending += " The page Population has changed since: run the study again to follow it."
        children += [status_line(state, ending), _Results(player, run, show).key(str(id(run)))]
    else:
        children.append(status_line(_HINT, ""))
    return solara.Div(children, classes=["lexicon-main"])
