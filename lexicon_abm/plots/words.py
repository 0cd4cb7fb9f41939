"""What learners make of a corpus."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.learner import Learned
from lexicon_abm.learning.scoring import Gold, as_pairs, credit, precision_recall
from lexicon_abm.plots.matrices import MAX_NAMES, heat_map, name_ticks
from lexicon_abm.plots.style import PALETTE, axes, literal


def _by_name(learned: Learned | Mapping[str, Learned]) -> Mapping[str, Learned]:
    return {"learner": learned} if isinstance(learned, Learned) else learned


def _words_to_show(learned: Learned, gold: Gold | None) -> list[int]:
    """The gold words, or else the best ones; those of one object together."""
    by_score = np.argsort(-learned.best, kind="stable").tolist()
    meaning = dict(sorted(gold or ()))
    shown = [word for word in by_score if gold is None or learned.words[word] in meaning]

    def place(word: int) -> tuple[str, str]:
        name = learned.words[word]
        return meaning.get(name, learned.objects[learned.scores[word].argmax()]), name

    return sorted(shown[:MAX_NAMES], key=place)


def _graded(scores: Floats) -> Floats:
    """Each row's scores s as ((s - min) / (max - min))^5, after Kievit-Kylar et al."""
    low = np.where(np.isfinite(scores), scores, np.inf).min(axis=1, keepdims=True)
    high = scores.max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = np.where(high > low, (scores - low) / (high - low), 1)
    return np.where(np.isfinite(scores), shares, 0) ** 5


def plot_confusion(
    learned: Learned,
    gold: Gold | None = None,
    style: str = "winners",
    *,
    threshold: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw up to 40 words against objects, with the gold pairs outlined.

    Args:
        learned: What a learner returned.
        gold: With it the gold words are shown, and without it the best ones.
        style: "winners" (tied ones share their shade), "graded", or "thresholded".
        threshold: For the last: the score that a winner must reach. The learner's own by default.
        ax: Where to draw.
    """
    style = spell("`style`", style, ("winners", "graded", "thresholded"))
    is_unused = style != "thresholded" and threshold is not None
    is_missing = style == "thresholded" and threshold is None and learned.threshold is None
    if is_unused or is_missing:
        raise LexiconError('`threshold` goes with the style "thresholded", which needs one.')
    gold = None if gold is None else as_pairs(gold)
    words = _words_to_show(learned, gold)
    winners = learned.winners[words]
    shades = (
        _graded(learned.scores[words])
        if style == "graded"
        else winners / winners.sum(axis=1, keepdims=True)
    )
    if style == "thresholded":
        shades[~(learned.chosen if threshold is None else learned.best >= threshold)[words]] = 0
    named = {obj for _, obj in gold or ()}
    weight = shades.sum(axis=0) + [len(words) * (name in named) for name in learned.objects]
    objects = sorted(
        np.argsort(-weight, kind="stable")[:MAX_NAMES], key=learned.objects.__getitem__
    )
    ax = heat_map(shades[:, objects], None, ax, cmap="Blues", vmax=1)
    rows = [learned.words[word] for word in words]
    columns = [learned.objects[obj] for obj in objects]
    for word, obj in gold or ():
        if word in rows and obj in columns:
            corner = (columns.index(obj) - 0.5, rows.index(word) - 0.5)
            ax.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=PALETTE[1], linewidth=1.3))
    name_ticks(ax, rows, columns)
    ax.set(xlabel="object", ylabel="word")
    return ax


def plot_word_grid(
    learned: Learned | Mapping[str, Learned], gold: Gold, *, ax: Axes | None = None
) -> Axes:
    """Draw which learner gets which gold word right, with the means at the edges.

    Args:
        learned: What a learner returned, or several such results by name.
        gold: The correct (word, object) pairs.
        ax: The Axes to draw on; a new figure by default.
    """
    earned = {}
    for name, one in _by_name(learned).items():
        shares, is_gold = credit(one, gold)
        earned[name] = pd.Series(shares, one.words)[is_gold]
    grid = pd.DataFrame(earned)
    grid = grid.loc[grid.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    framed = np.pad(grid.to_numpy(), (0, 1), mode="mean")
    ax = heat_map(framed, "credit", ax, cmap="Greys", vmax=1)
    name_ticks(ax, [*grid.index, "mean"], [*grid.columns, "mean"])
    return ax


def plot_precision_recall(
    learned: Learned | Mapping[str, Learned],
    gold: Gold,
    *,
    gold_words_only: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw each learner's precision against its recall, as its ranking is cut lower and lower.

    Args:
        learned: What a learner returned, or several such results by name.
        gold: The correct (word, object) pairs.
        gold_words_only: Whether to rank only the gold words, rather than the whole vocabulary.
        ax: The Axes to draw on; a new figure by default.
    """
    ax = axes(ax)
    for number, (name, one) in enumerate(_by_name(learned).items()):
        curve = precision_recall(one, gold, gold_words_only=gold_words_only)
        colour, dashes = PALETTE[number % 7], ("-", "--", ":", "-.")[number // 7 % 4]
        ax.plot(curve["recall"], curve["precision"], dashes, color=colour, label=literal(name))
    ax.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1.04, 0.5), fontsize=8)
    return ax


def plot_word_network(
    learned: Learned, gold: Gold | None = None, *, ax: Axes | None = None
) -> Axes:
    """Join up to 40 words to their best objects by lines.

    Args:
        learned: What a learner returned.
        gold: The correct pairs. With them the gold words are shown, and wrong links are dashed.
        ax: The Axes to draw on; a new figure by default.
    """
    gold = None if gold is None else as_pairs(gold)
    ax, words = axes(ax), _words_to_show(learned, gold)
    links = [
        (
            row,
            learned.objects[obj],
            gold is None or (learned.words[word], learned.objects[obj]) in gold,
        )
        for row, word in enumerate(words)
        for obj in np.flatnonzero(learned.winners[word])
        if learned.winners[word].sum() < max(2, len(learned.objects))
    ]
    objects = sorted({obj for _, obj, _ in links})
    heights = dict(zip(objects, np.linspace(0, len(words) - 1, len(objects)), strict=True))
    for row, obj, is_right in links:
        ax.plot(
            [0, 1],
            [row, heights[obj]],
            "-" if is_right else "--",
            color=PALETTE[0] if is_right else PALETTE[1],
            linewidth=1,
        )
    for row, word in enumerate(words):
        ax.text(-0.02, row, literal(learned.words[word]), ha="right", va="center", fontsize=8)
    for obj, height in heights.items():
        ax.text(1.02, height, f"<{literal(obj)}>", va="center", fontsize=8)
    ax.set(xlim=(-0.3, 1.3), ylim=(len(words), -1))
    ax.set_axis_off()
    return ax


def plot_hybrids(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw the scores of all pairs of learners as a heat map with its numbers.

    Args:
        table: What `learning.pair_table` returns.
        ax: The Axes to draw on; a new figure by default.
    """
    values = table.to_numpy()
    ax = heat_map(values, None, ax, vmin=values.min())
    for (row, column), value in np.ndenumerate(values):
        colour = "black" if value > (values.min() + values.max()) / 2 else "white"
        ax.text(column, row, f"{value:.3g}", ha="center", va="center", fontsize=7, color=colour)
    name_ticks(ax, list(table.index), list(table.columns))
    ax.set(ylabel="first learner", xlabel="second learner, at a tuned weight")
    return ax
