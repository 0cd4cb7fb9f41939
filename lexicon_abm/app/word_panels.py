"""The word-learning page and its panels. Each panel takes a `WordLearningModel`."""

import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import solara

from lexicon_abm.app.charts import Data, card, chart, float32_bytes, use_model_data
from lexicon_abm.app.controls import Notices, toolbar
from lexicon_abm.app.exports import word_script
from lexicon_abm.app.player import Player
from lexicon_abm.app.population_charts import cells
from lexicon_abm.app.status import status_line
from lexicon_abm.app.word_run import WordRun
from lexicon_abm.learning.corpora.text import object_name
from lexicon_abm.learning.learner import Learned
from lexicon_abm.learning.model import WordLearningModel
from lexicon_abm.learning.scoring import evaluate
from lexicon_abm.plots.style import GREY, PALETTE

_DOWNLOADS = {
    "Data": ("learning_curve.csv", WordRun.curve),
    "Lexicon": ("lexicon.csv", WordRun.lexicon),
    "Script": ("word_learning.py", word_script),
}
_CURVES = {
    "matches": "share of gold pairs matched",
    "f_gold_words": "best F, gold words",
    "f_all_words": "best F, all words",
}
_COLUMNS = {"word": "Word", "object": "Best object", "score": "Score", "verdict": "Verdict"}
_ROWS_AT_FIRST = 30


def _with_unheard(model: WordLearningModel) -> Learned:
    """Scores for the whole corpus's words and objects, so that the picture's rows stay put."""
    words, objects = model.corpus.words.names, model.corpus.objects.names
    child, scores = model.children[0], np.full((len(words), len(objects)), -np.inf)
    if heard := child.learned:
        scores[: len(heard.words), : len(heard.objects)] = heard.scores
    return Learned(words, objects, scores, child.learner.threshold)


def winners_frame(model: WordLearningModel) -> Data:
    """Each word's best objects. Gold words come first, by object; without gold, the best do."""
    learned = _with_unheard(model)
    rows, columns = (
        {name: at for at, name in enumerate(side)} for side in (learned.words, learned.objects)
    )
    is_gold = np.zeros(learned.scores.shape, bool)
    for word, obj in model.gold or ():
        if word in rows and obj in columns:
            is_gold[rows[word], columns[obj]] = True
    by_gold = np.where(is_gold.any(axis=1), is_gold.argmax(axis=1), len(columns))
    order = np.argsort(by_gold if model.gold else -learned.best, kind="stable")
    ties = learned.winners.sum(axis=1, keepdims=True)
    says_something = (ties < max(2, len(columns))) & np.isfinite(learned.best[:, None])
    shares, is_held = (learned.winners / ties * says_something)[order], learned.chosen[order, None]
    layers = [cells("best object", PALETTE[0], shares * is_held)]
    if learned.threshold is not None:
        layers.append(cells("best, but rejected", GREY, shares * ~is_held))
    if model.gold:
        layers.append(cells("gold", PALETTE[1], is_gold[order], outlined=True))
    names = {"rows": [learned.words[word] for word in order], "columns": learned.objects}
    return names | {"titles": ["object", "word"], "darkest": 1, "layers": layers}


@solara.component
def ConfusionPanel(model: WordLearningModel) -> Any:
    """Each word's best object for the first child, with the gold pairs outlined.

    Args:
        model: The children and their corpus.
    """
    frame = use_model_data(model, lambda: winners_frame(model))
    body = chart("cells", {"window": _ROWS_AT_FIRST}, frame)
    return card("lexicon-confusion", "Each word's best object", [], body)


def _curves_frame(model: WordLearningModel) -> Data:
    data = model.datacollector.model_vars
    curves = {"words with one object": data["words_learned"]}
    if model.gold:
        curves = {label: data[name] for name, label in _CURVES.items()}
        curves[_CURVES["matches"]] = np.divide(data["matches"], len(model.gold))
    drawn = [
        {"name": name, "colour": colour, "x": list(data["situations"]), "y": float32_bytes(values)}
        for (name, values), colour in zip(curves.items(), PALETTE, strict=False)
    ]
    return {"from": 0, "to": len(model.corpus), "curves": drawn}


@solara.component
def LearningCurvePanel(model: WordLearningModel) -> Any:
    """The children's mean scores against the gold lexicon or, without one, the words held.

    Args:
        model: The children and their corpus.
    """
    fixed = {
        "titles": ["utterances heard", "score" if model.gold else "words"],
        "counts": not model.gold,
    }
    body = chart("curves", fixed, use_model_data(model, lambda: _curves_frame(model)))
    return card("lexicon-curve", "The learning curve", [], body)


def _without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def lexicon_rows(model: WordLearningModel, sought: str = "") -> list[Data]:
    """A row for each word, best first, whose word or object contains the text `sought`."""
    if (learned := model.children[0].learned) is None:
        return []
    rows: dict[str, Data] = {}
    for word, obj, score, _, chosen in learned.table().itertuples(False):
        if word in rows:
            rows[word]["object"] += f", {obj}"
            continue
        has_best = isinstance(obj, str) and np.isfinite(score)
        verdict = "learned" if chosen and has_best else "rejected"
        rows[word] = {
            "word": word,
            "object": obj if has_best else "(all tie)",
            "score": float(f"{score:.4g}") if np.isfinite(score) else None,
            "verdict": "" if learned.threshold is None else verdict,
        }
    sought = _without_accents(object_name(sought) or sought.strip())
    return [r for r in rows.values() if sought in _without_accents(f"{r['word']}\n{r['object']}")]


@solara.component_vue("search.vue")
def _Search(event_seek: Callable[[str], None]) -> None:
    """The page keeps the text, since an echo would overwrite what was typed meanwhile."""


@solara.component
def _LexiconPanel(model: WordLearningModel) -> Any:
    sought, seek = solara.use_state("")
    field = _Search(event_seek=seek)
    has_cut = model.children[0].learner.threshold is not None
    table = solara.v.DataTable(
        headers=[
            {"value": n, "text": text} for n, text in _COLUMNS.items() if has_cut or n != "verdict"
        ],
        items=use_model_data(model, lambda: lexicon_rows(model, sought), [sought]) or [],
        item_key="word",
        dense=True,
        items_per_page=5,
        no_data_text="No such word has been heard." if sought else "Nothing is learned yet.",
    )
    from_page_1 = table.key(f"{id(model)} {sought}")
    return card("lexicon-lexicon", "The lexicon", [field], from_page_1)


def describe(model: WordLearningModel) -> tuple[str, str]:
    text = f"The child has heard {model.situations:,} of {len(model.corpus):,} utterances"
    learned = model.children[0].learned
    if model.gold:
        text += f", and matches {model.children[0].matches:.1f} of {len(model.gold):,} gold pairs"
    if model.gold and learned:
        scores = evaluate(learned, model.gold, check=False)
        text += (
            f". Best F: {scores.f_gold_words:.3f} on gold words, {scores.f_all_words:.3f} on all"
        )
        if scores.f is not None:
            own = f"precision {scores.precision:.3f}, recall {scores.recall:.3f}, F {scores.f:.3f}"
            text += f". Of the pairs that it accepts: {own}"
    return f"{text}. ", "" if model.running else "Stopped: the corpus is at its end."


@solara.component
def _Status(model: WordLearningModel) -> Any:
    state, ending = use_model_data(model, lambda: describe(model)) or ("", "")
    return status_line(state, ending)


@solara.component
def WordPage(player: Player) -> Any:
    children = [toolbar(player, _DOWNLOADS), Notices(player)]
    if run := player.run:
        panels = [panel(run.model) for panel in (ConfusionPanel, LearningCurvePanel, _LexiconPanel)]
        children += [_Status(run.model), solara.Div(panels, classes=["lexicon-panels"])]
    return solara.Div(children, classes=["lexicon-main"])
