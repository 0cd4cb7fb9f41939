"""The whole app: three pages, and the state that each browser tab keeps for itself."""

from collections.abc import Mapping, Sequence
from typing import Any

import solara

from lexicon_abm.app.canvas import STYLE
from lexicon_abm.app.controls import Controls
from lexicon_abm.app.form import UPLOADED, Form
from lexicon_abm.app.panels import POPULATION_PANELS
from lexicon_abm.app.player import use_player
from lexicon_abm.app.population import PopulationView, SlowView
from lexicon_abm.app.presets import PRESETS
from lexicon_abm.app.watched import Watched
from lexicon_abm.app.words import FIRST_CHOICES, Listening, WordControls, WordView
from lexicon_abm.game.rule import Rule
from lexicon_abm.learning.learner import Learner
from lexicon_abm.model import LexiconModel

_PAGES = ("Population", "One episode", "Word learning")


def _first_values(model_class: type[LexiconModel], arguments: dict[str, Any]) -> dict[str, Any]:
    if model_class is LexiconModel and not arguments:
        return {**next(iter(PRESETS.values())).settings, "rng": 1}
    return {"rng": 1, **arguments} | ({"topology": UPLOADED} if "graph" in arguments else {})


@solara.component
def LexiconApp(
    model_class: type[LexiconModel] = LexiconModel,
    *,
    rules: Sequence[Rule] = (),
    learners: Mapping[str, Learner] | None = None,
    panels: Sequence[Any] = POPULATION_PANELS,
    **arguments: Any,
) -> Any:
    """The app of `lexicon-abm viz`. Assign it to `page` in a file for `solara run`.

    Args:
        model_class: A subclass of `LexiconModel`. It gets a field for each setting that it takes.
        rules: Your own rules, to be offered beside ours.
        learners: Your own learners by name, likewise.
        panels: Components that take the model, such as those that `figure_panel` makes.
        **arguments: What the model is first built with.
    """
    own = [arguments["rule"]] if isinstance(arguments.get("rule"), Rule) else []
    form = Form(model_class, list({rule.name: rule for rule in (*rules, *own)}.values()))
    page, set_page = solara.use_state(0)
    values = solara.use_reactive(solara.use_memo(lambda: _first_values(model_class, arguments), []))
    choices = solara.use_reactive(FIRST_CHOICES)
    population, child = use_player(), use_player()
    typed, chosen, on_words = values.value, choices.value, page == len(_PAGES) - 1
    words_seen = solara.use_ref(False)
    words_seen.current |= on_words

    def build_population() -> None:
        population.load(lambda: Watched(model_class, *form.arguments(typed)))

    def build_child() -> None:
        if words_seen.current:
            child.load(lambda: Listening(chosen, learners or {}))

    def pause() -> None:
        for player in (population, child):
            player.playing.set(False)

    solara.use_effect(build_population, [typed])
    solara.use_effect(build_child, [chosen, words_seen.current])
    solara.use_effect(pause, [page])
    if on_words:
        body = [WordControls(child, choices, learners or {}), WordView(child)]
    else:
        view = SlowView(population) if page else PopulationView(population, panels)
        body = [Controls(population, form, values), view]
    tabs = solara.v.Tabs(
        v_model=page, on_v_model=set_page, children=[solara.v.Tab(children=[n]) for n in _PAGES]
    )
    unseen = [solara.Style(STYLE), solara.Head(children=[solara.Title("lexicon_abm")])]
    name = solara.Div([solara.Text("lexicon_abm"), *unseen], classes=["lexicon-name"])
    return solara.Div([name, tabs, *body], classes=["lexicon-app"])
