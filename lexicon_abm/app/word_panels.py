"""The two pictures of a child who learns words. Each takes a `WordLearningModel`."""

from typing import Any

import numpy as np
import solara
from matplotlib.axes import Axes

from lexicon_abm.app.canvas import Picture, card
from lexicon_abm.learning.learner import Learned
from lexicon_abm.learning.model import WordLearningModel
from lexicon_abm.plots.words import plot_confusion

_TALL = (6.0, 6.2)
_CURVES = {
    "f_gold_words": ("best F, ranking the gold words", "-"),
    "f_all_words": ("best F, ranking all words", "--"),
}


def _with_unheard(model: WordLearningModel) -> Learned:
    """Scores for the whole corpus's words and objects, so that the picture's rows stay put."""
    words, objects = model.corpus.words.names, model.corpus.objects.names
    heard = model.children[0].learned
    scores = np.full((len(words), len(objects)), -np.inf)
    if heard is not None:
        scores[: len(heard.words), : len(heard.objects)] = heard.scores
    return Learned(words, objects, scores)


@solara.component
def ConfusionPanel(model: WordLearningModel) -> Any:
    """Each word's best object for the first child, with the gold pairs outlined."""

    def draw(ax: Axes) -> None:
        plot_confusion(_with_unheard(model), model.gold, ax=ax)

    title = "Each word's best object" + (" (outlined: the gold)" if model.gold else "")
    return card(
        "lexicon-confusion", title, [], Picture(draw, [model], [(0.2, 0.17, 0.78, 0.82)], _TALL)
    )


@solara.component
def LearningCurvePanel(model: WordLearningModel) -> Any:
    """The children's mean scores against the gold lexicon or, without one, the words held."""

    def draw(ax: Axes) -> None:
        data = model.datacollector.get_model_vars_dataframe()
        if model.gold:
            share = data["matches"] / len(model.gold)
            ax.plot(data["situations"], share, ":", label="share of the gold pairs matched")
            for name, (label, dashes) in _CURVES.items():
                ax.plot(data["situations"], data[name], dashes, label=label)
            ax.set(ylim=(0, 1), ylabel="score")
            ax.legend(frameon=False, loc="lower right")
        else:
            ax.plot(data["situations"], data["words_learned"])
            ax.set(
                ylim=(0, max(1, 1.05 * data["words_learned"].max())), ylabel="words with one object"
            )
        ax.set(xlim=(0, len(model.corpus)), xlabel="utterances heard")

    picture = Picture(draw, [model], [(0.13, 0.17, 0.82, 0.81)], _TALL)
    return card("lexicon-curve", "The learning curve", [], picture)
