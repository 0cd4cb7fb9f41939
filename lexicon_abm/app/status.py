"""What is happening in a run, in plain words."""

from typing import Any

import numpy as np
import solara

from lexicon_abm import theory
from lexicon_abm.app.canvas import use_history
from lexicon_abm.model import LexiconModel
from lexicon_abm.plots.history import History

_ENDINGS = {
    "consensus": "Stopped at consensus: all agents have the same word for each object.",
    "frozen": "Stopped, frozen: each agent has one word left for each object. Nothing can change.",
    "settled": "Stopped, settled: the lexicon is decided, though its counts have not frozen yet.",
    "max-episodes": "Stopped at the cap on episodes: the lexicon may still have been changing.",
}


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def describe_state(history: History) -> str:
    now, plan = history.rows[-1], history.plan
    best = 1 - theory.optimal_error(plan.n_words / plan.n_objects)
    understood = f"Two agents understand each other {now['accuracy']:.1%} of the time"
    if not history.is_complete:
        understood += f", and neighbours {now['neighbor_accuracy']:.1%}"
    words = (
        f"They use {counted(now['words_in_use'], 'word')} for {counted(plan.n_objects, 'object')}"
    )
    if plan.n_agents > 2 and (dialects := len(np.unique(history.dialects[history.dialects >= 0]))):
        words += f", in {counted(dialects, 'dialect')}"
    return f"Episode {now['episodes']:,}. {understood}; {best:.0%} is the best possible. {words}."


@solara.component
def StatusLine(model: LexiconModel) -> Any:
    """The state of a run and, once it has stopped, why."""
    state = solara.Text(describe_state(use_history(model)) + " ")
    ending = "" if model.running else _ENDINGS.get(str(model.stop_reason), "The model has stopped.")
    return solara.Div(
        [state, solara.Text(ending, style={"font-weight": "bold"})], classes=["lexicon-status"]
    )
