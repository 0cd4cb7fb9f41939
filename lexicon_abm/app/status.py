"""What is happening in a run, in plain words."""

import math
from typing import Any

import numpy as np
import solara

from lexicon_abm._utils.plurals import counted
from lexicon_abm.app.accuracy_chart import theory_levels
from lexicon_abm.app.charts import use_model_data
from lexicon_abm.app.population_charts import count_isolated, history_of
from lexicon_abm.game.state import NONE
from lexicon_abm.measures.dialects import MAX_DIALECTS
from lexicon_abm.model import LexiconModel

_ENDINGS = {
    "consensus": "Stopped at consensus: all {} have the same word for each object.",
    "frozen": "Stopped, frozen: all who learn have one word left for each object.",
    "settled": "Stopped, settled: the lexicon is decided, though its counts have not frozen yet.",
    "stuck": "Stopped, stuck: no episode can change anything, though not all have frozen.",
    "max-episodes": "Stopped at the cap on episodes: the lexicon may still have been changing.",
    "end-of-contacts": "Stopped at the last contact: the lexicon may still have been changing.",
    "until": "Stopped: the condition given as “Until” is met.",
}


def _describe_state(model: LexiconModel) -> str:
    now, plan, n_dialects = model.snapshot(), model.plan, history_of(model).n_dialects
    if math.isnan(now.accuracy):
        return "How well they understand each other is not known."
    understood = f"Two agents understand each other {now.accuracy:.1%} of the time"
    if not now.network.is_complete:
        understood += f", and neighbours {now.neighbor_accuracy:.1%}"
    if best := theory_levels(plan).get("optimum"):
        understood += f"; {100 * best:.3g}% is the best possible"
    words = f"They use {counted(now.words_in_use, 'word')} for {counted(plan.n_objects, 'object')}"
    if plan.n_agents > 2 and n_dialects:
        words += f", in {counted(n_dialects, 'dialect')}"
        words += " or more" if n_dialects == MAX_DIALECTS else ""
        if without_dialect := np.mean(history_of(model).dialects == NONE):
            words += f", though {'most' if without_dialect > 0.5 else 'some'} agents have none"
    if not math.isnan(now.conversion):
        words += f"; {now.conversion:.0%} have taken the committed agents' words"
    if plan.settings.exchange == "simultaneous" and model.episodes:
        words += f". Their names have matched in {now.success_rate:.0%} of the episodes"
    elif plan.settings.space is not None and model.episodes:  # where accuracy is always low
        words += f". With the objects in view, {now.success_rate:.0%} of guesses have been right"
    return f"{understood}. {words}."


def describe(model: LexiconModel) -> tuple[str, str]:
    """The state, and why the run has ended if it has."""
    state, who = f"Episode {model.episodes:,}. {_describe_state(model)} ", "agents"
    if isolated := count_isolated(model):
        state += f"These figures include {counted(isolated, 'isolated agent')}. "
        who = "agents with a neighbour"
    burn_in = model.plan.settings.burn_in
    if burn_in is not None and not math.isnan(mean := model.time_averages["accuracy"]):
        state += f"Since episode {burn_in:,}, accuracy has averaged {mean:.1%}. "
    if model.episodes == 0 and model.stop_reason in ("consensus", "frozen"):
        return state, "They start out like this, so there is nothing to play: change “Until”."
    ending = _ENDINGS.get(str(model.stop_reason), "The model has stopped.")
    return state, "" if model.running else ending.format(who)


def status_line(state: str, ending: str) -> Any:
    bold = solara.Text(ending, style={"font-weight": "bold"})
    return solara.Div([solara.Text(state), bold], classes=["lexicon-status"])


@solara.component
def StatusLine(model: LexiconModel) -> Any:
    """The state of a run and, once it has stopped, why.

    Args:
        model: The population to describe.
    """
    state, ending = use_model_data(model, lambda: describe(model)) or ("", "")
    return status_line(state, ending)
