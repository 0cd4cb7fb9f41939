"""The pages Population and One episode, which show the same run."""

from collections.abc import Sequence
from typing import Any

import solara

from lexicon_abm.app.charts import ErrorBoundary
from lexicon_abm.app.controls import Notices, is_ready, toolbar
from lexicon_abm.app.episode import STAGES, EpisodeView
from lexicon_abm.app.exports import population_script
from lexicon_abm.app.naming_panels import AgentNamingPanel, EfficiencyPanel, NamingPanel
from lexicon_abm.app.namings import path_on_plane
from lexicon_abm.app.panels import POPULATION_PANELS, AccuracyPanel, NetworkPanel
from lexicon_abm.app.people_panel import PeoplePanel, is_name_game
from lexicon_abm.app.player import Player
from lexicon_abm.app.population_run import PopulationRun
from lexicon_abm.app.status import StatusLine, status_line
from lexicon_abm.app.structure_panels import CompositionalityPanel, LanguagePanel, is_structured
from lexicon_abm.model import LexiconModel

_DOWNLOADS = {
    "Data": ("lexicon_run.csv", PopulationRun.data),
    "Script": ("lexicon_run.py", population_script),
}


def _downloads(run: PopulationRun | None) -> dict[str, Any]:
    has_log = run and run.model.plan.settings.log_episodes
    return _DOWNLOADS | ({"Log": ("lexicon_log.csv", PopulationRun.log)} if has_log else {})


def _panels_of(model: LexiconModel) -> list[Any]:
    """The standard panels, after those that only some games have."""
    if path_on_plane(model):
        return [NamingPanel, EfficiencyPanel, NetworkPanel, AgentNamingPanel, AccuracyPanel]
    panels = [PeoplePanel] if is_name_game(model.plan) else []
    if is_structured(model.plan):
        panels.append(LanguagePanel)
        if "compositionality" in model.datacollector.model_vars:
            panels.append(CompositionalityPanel)
    return [*panels, *POPULATION_PANELS]


@solara.component
def PopulationPage(player: Player, panels: Sequence[Any], ways_on: Sequence[Any] = ()) -> Any:
    """`ways_on` are buttons that lead to other pages."""
    children = [toolbar(player, _downloads(player.run)), Notices(player)]
    if ways_on:
        children.insert(0, solara.Div(ways_on, classes=["lexicon-row"]))
    if run := player.run:
        shown = _panels_of(run.model) if panels is POPULATION_PANELS else panels
        guarded = [ErrorBoundary(one, run.model).key(str(id(one))) for one in shown]
        children += [StatusLine(run.model), solara.Div(guarded, classes=["lexicon-panels"])]
    return solara.Div(children, classes=["lexicon-main"])


@solara.component
def EpisodePage(player: Player) -> Any:
    run, ready, last = player.run, is_ready(player), len(STAGES) - 1
    can_play = ready and not run.has_own_step
    is_midway = bool(run and run.last_episode and run.stage < last)
    buttons = [
        solara.Button(
            "Next stage",
            lambda: player.advance(PopulationRun.next_stage),
            color="primary",
            disabled=not (is_midway or can_play),
        ),
        solara.Button(
            "Whole episode",
            lambda: player.advance(lambda run: run.step_slowly(last)),
            disabled=not can_play,
        ),
    ]
    children = [toolbar(player, _downloads(run), buttons), Notices(player)]
    if run:
        # The episode has been played whole, but its outcome is not told yet.
        children.append(status_line(run.state_before, "") if is_midway else StatusLine(run.model))
        if run.last_episode:
            children.append(EpisodeView(run.last_episode, run.stage))
        elif run.has_own_step:
            children.append("This model has its own step, which cannot be taken apart.")
        else:
            hint = "Next stage plays this run's next episode, one part at a time."
            children.append(hint if ready else "Reset to play again.")
    return solara.Div(children, classes=["lexicon-main"])
