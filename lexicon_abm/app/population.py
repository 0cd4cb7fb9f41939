"""The two views of a population: its panels, and one episode at a time."""

from collections.abc import Sequence
from typing import Any

import solara

from lexicon_abm.app.episode import STAGES, EpisodeView
from lexicon_abm.app.form import with_labels
from lexicon_abm.app.player import Player, is_ready, toolbar
from lexicon_abm.app.script import script_of
from lexicon_abm.app.status import StatusLine
from lexicon_abm.app.watched import Watched

_DOWNLOADS = {"Data": ("lexicon_run.csv", Watched.data), "Script": ("lexicon_run.py", script_of)}


@solara.component
def Notices(player: Player[Any]) -> Any:
    """What the page is waiting for, what went wrong, and what had no effect."""
    run, problem, notices = player.run.value, with_labels(player.problem.value), []
    if player.waiting.value:
        waiting = [solara.Text(player.waiting.value), solara.ProgressLinear(True)]
        notices.append(solara.Div(waiting, classes=["lexicon-waiting"]))
    if problem:
        problem += " Below is the last run that could be set up." if run else ""
        notices.append(solara.Error(problem, classes=["lexicon-problem"]))
    if run and run.notes:
        notices.append(solara.Info(with_labels(" ".join(run.notes)), classes=["lexicon-notes"]))
    return solara.Div(notices, classes=["lexicon-notices"])


@solara.component
def PopulationView(player: Player[Watched], panels: Sequence[Any]) -> Any:
    children = [toolbar(player, _DOWNLOADS), Notices(player)]
    if run := player.run.value:
        grid = solara.Div([panel(run.model) for panel in panels], classes=["lexicon-panels"])
        children += [StatusLine(run.model), grid]
    return solara.Div(children, classes=["lexicon-main"])


@solara.component
def SlowView(player: Player[Watched]) -> Any:
    stage, set_stage = solara.use_state(0)
    run, ready, last = player.run.value, is_ready(player), len(STAGES) - 1
    replay = run and run.replay
    can_play = ready and not run.has_own_step

    def play(until_stage: int) -> None:
        set_stage(until_stage)
        player.attempt(lambda: player.advance(Watched.step_slowly))

    midway = bool(replay) and stage < last
    buttons = [
        solara.Button(
            "Next stage",
            lambda: set_stage(stage + 1) if midway else play(0),
            color="primary",
            disabled=not (midway or can_play),
        ),
        solara.Button("Whole episode", lambda: play(last), disabled=not can_play),
    ]
    children = [toolbar(player, _DOWNLOADS, buttons), Notices(player)]
    if replay:
        children.append(EpisodeView(replay, stage))
    elif run and run.has_own_step:
        children.append(solara.Text("This model has its own step, which cannot be taken apart."))
    elif run:
        hint = "Next stage plays this run's next episode, one part at a time."
        children += [StatusLine(run.model), solara.Text(hint if ready else "Reset to play again.")]
    return solara.Div(children, classes=["lexicon-main"])
