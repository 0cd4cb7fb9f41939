"""The whole app: four pages, and the state that each browser tab keeps for itself."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import solara
from mesa.visualization.utils import update_counter

from lexicon_abm.app import links
from lexicon_abm.app.charts import STYLE
from lexicon_abm.app.controls import Controls, small_button
from lexicon_abm.app.fields import Field, Value
from lexicon_abm.app.panels import POPULATION_PANELS
from lexicon_abm.app.player import Player, use_player
from lexicon_abm.app.population_form import PopulationForm
from lexicon_abm.app.population_page import EpisodePage, PopulationPage
from lexicon_abm.app.study_form import StudyForm
from lexicon_abm.app.study_page import StudyPage, StudyPlayer
from lexicon_abm.app.word_form import WordForm
from lexicon_abm.app.word_panels import WordPage
from lexicon_abm.game.rule import Rule
from lexicon_abm.learning.learner import Learner
from lexicon_abm.model import LexiconModel

_PAGES = {
    "population": "Population",
    "episode": "One episode",
    "study": "Study",
    "words": "Word learning",
}
_STUDYS_RUN = "run"  # a page under the tab Study


@solara.component_vue("pulse.vue")
def _Pulse(
    frame: int,
    query: str,
    has_study: bool,
    event_drawn: Callable[[int], None],
    event_turned: Callable[[str], None],
) -> None:
    """Writes `query` to the address bar. Reports each frame drawn, and where Back has led.

    If it `has_study`, the browser asks before the page is left.
    """


@solara.component
def _BrowserSync(
    player: Player, query: str, has_study: bool, turn_to: Callable[[str], None]
) -> Any:
    frame = update_counter.value
    return _Pulse(
        frame=frame,
        query=query,
        has_study=has_study,
        event_drawn=player.note_drawn,
        event_turned=turn_to,
    )


@solara.component
def LexiconApp(
    model_class: type[LexiconModel] = LexiconModel,
    *,
    rules: Sequence[Rule] = (),
    learners: Mapping[str, Learner] | None = None,
    panels: Sequence[Any] = POPULATION_PANELS,
    **arguments: Any,
) -> Any:
    """The app of `lexicon-abm viz`. Assign it to `page` in a file, or show it in a notebook.

    Args:
        model_class: A subclass of `LexiconModel`. It gets a field for each setting that it takes,
            and for each number, text or flag among its own parameters.
        rules: Your own rules, to be offered beside ours.
        learners: Your own learners by name, likewise.
        panels: Functions or Solara components that take the model, such as those that
            `figure_panel` or Mesa's `make_plot_component` makes.
        **arguments: What the model is first built with.
    """
    query = solara.use_router().search
    first_page, linked = solara.use_memo(lambda: links.read_query(query), [])
    wanted, set_page = solara.use_state(first_page)
    form = solara.use_memo(lambda: PopulationForm(model_class, rules, arguments), [])
    population = use_player(lambda: Player(form))
    studys_run = use_player(lambda: Player(form))
    tab = "study" if wanted == _STUDYS_RUN else wanted if wanted in _PAGES else "population"
    page = _STUDYS_RUN if wanted == _STUDYS_RUN and studys_run.value != form.first else tab
    child = use_player(lambda: Player(WordForm(learners or {})))

    def current() -> tuple[Value, list[Field]]:
        return population.value, form.fields(population.value, population.run)

    study = use_player(lambda: StudyPlayer(StudyForm(form, current)))
    players = {links.POPULATION: population, links.STUDY: study, links.WORDS: child}
    words_seen = solara.use_ref(bool(linked[links.WORDS]))
    words_seen.current |= page == "words"
    if not words_seen.current:  # a child takes a moment to set up
        del players[links.WORDS]
    followed: set[str] = solara.use_memo(set, [])

    def follow_link() -> None:
        for prefix in players.keys() - followed:
            followed.add(prefix)
            links.follow(players[prefix], linked[prefix])

    def turn_to(name: str) -> None:
        for playing in (population, studys_run, child):
            playing.pause()
        set_page(name)

    def show_run(value: Value, remark: str) -> None:
        studys_run.enter(value, remark=remark, then=studys_run.play)
        set_page(_STUDYS_RUN)

    def adopt_run() -> None:
        population.enter(studys_run.value)
        turn_to("population")

    ways_on = [
        small_button("Back to the study", lambda: turn_to("study"), icon_name="mdi-arrow-left"),
        small_button("Copy its settings to Population", adopt_run),
    ]

    solara.use_effect(follow_link, [words_seen.current])
    player, view = {
        "population": (population, PopulationPage(population, panels)),
        "episode": (population, EpisodePage(population)),
        "study": (study, StudyPage(study, show_run)),
        _STUDYS_RUN: (studys_run, PopulationPage(studys_run, panels, ways_on)),
        "words": (child, WordPage(child)),
    }[page]
    values = {prefix: links.linked_value(one) for prefix, one in players.items() if one.run}
    is_followed = population.run and (child.run or not linked[links.WORDS])
    values |= {links.STUDY: study.value} if study.value != study.form.first else {}
    tabs = solara.v.Tabs(
        v_model=list(_PAGES).index(tab),
        on_v_model=lambda place: turn_to(list(_PAGES)[place]),
        children=[solara.v.Tab(children=[name]) for name in _PAGES.values()],
    )
    address = links.query_of(page, values) if is_followed else ""
    unseen = [
        solara.Style(STYLE),
        solara.Head(children=[solara.Title("lexicon_abm")]),
        _BrowserSync(player, address, bool(study.run), turn_to),
    ]
    name = solara.Div([solara.Text("lexicon_abm"), *unseen], classes=["lexicon-name"])
    controls = Controls(player).key(str(id(player)))
    return solara.Div([name, tabs, controls, view.key(page)], classes=["lexicon-app"])
