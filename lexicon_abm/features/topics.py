"""What is talked about: by the objects' weights, or by the speaker's choice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.by_label import in_order, numbers_of
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Hooks, Saved, Slot
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.contexts import ChooseTopic, topic_shares
from lexicon_abm.game.layout import count_at
from lexicon_abm.game.rows import row_of
from lexicon_abm.game.state import N_LIVE, NONE, Game
from lexicon_abm.game.stream import below, weighted


@dataclass(frozen=True, kw_only=True)
class TopicSettings(Section):
    _title = "Topics"

    object_weights: Sequence[float] | None = setting(
        None,
        list,
        "Object weights",
        "The relative frequency of each object as the topic.",
        read=numbers_of,
    )
    zipf: float | None = setting(
        None,
        float,
        "Zipf exponent",
        "Draw the k-th object as the topic with weight 1 / k^s, for this exponent s.",
        high=100,
    )
    topic: str | ChooseTopic | None = setting(
        None,
        str,
        "Topic",
        "How a speaker chooses the topic, if objects have no weights. By default random.",
        choices=("random", "least-known"),
        takes_objects=True,
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if draft["topic"] == "random":
            draft["topic"] = None
        if not (isinstance(draft["topic"], str | None) or callable(draft["topic"])):
            raise LexiconError("`topic` must be a name, or a function of the game and the speaker.")
        for name in ("topic", "object_weights", "zipf"):
            if draft[name] is not None:
                draft.claim(name, Topics.fills)
        if draft["object_weights"] is not None:
            weights = draft["object_weights"]
            if not any(weights.values() if isinstance(weights, dict) else weights):
                raise LexiconError("`object_weights` needs a weight above 0.")
            if draft["n_objects"] not in (None, len(weights)):
                raise LexiconError(
                    f"`object_weights` has {len(weights)} weights for {draft['n_objects']} "
                    "objects: give one for each."
                )
            draft["n_objects"] = len(weights)

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if weights := draft["object_weights"]:
            draft["object_weights"] = in_order("object_weights", weights, draft.named_objects)
        without_counts = [rule.name for rule in draft.rules if not rule.keeps_counts]
        if draft["topic"] == "least-known" and without_counts:
            raise LexiconError(
                f"A least-known `topic` goes by counts, and {without_counts[0]} keeps none."
            )
        for name in ("topic", "object_weights", "zipf"):
            if draft[name]:
                draft.turn_on(Topics, name)


def weights_of(settings: Any, n_objects: int) -> Floats:
    """The objects' weights as topics; empty if the settings give none."""
    if settings.zipf:
        return np.asarray(np.arange(1.0, n_objects + 1) ** -settings.zipf)
    weights = np.array(settings.object_weights or [], float)
    return np.asarray(weights / weights.max(initial=0))  # so that their sum is finite


def need_of(weights: Floats, contexts: Int64s, n_objects: int) -> Floats:
    """Each object's share of the topics; empty if all are equal."""
    if len(contexts):
        shares = topic_shares(contexts, weights)
        is_listed = contexts != NONE
        weights = np.bincount(contexts[is_listed], shares[is_listed], n_objects).astype(float)
    return weights / weights.sum() if len(weights) and np.ptp(weights) else np.zeros(0)


@compilable
def weighted_topic(game: Game, speaker: int) -> int:
    return weighted(game.stream, game.config.object_shares, 0, game.n_objects)


@compilable
def least_known_topic(game: Game, speaker: int) -> int:
    """The object whose strongest word has the smallest share of its row, ties drawn."""
    chosen, lowest, ties = NONE, 2.0, 0
    for obj in range(game.n_objects):
        row, top, total = row_of(game, speaker, obj), 0, 0
        for place in range(row[N_LIVE]):
            top, total = max(top, count_at(game, row, place)), total + count_at(game, row, place)
        share = top / max(total, 1)
        if share <= lowest:
            lowest, ties = share, ties + 1 if share == lowest else 1
            if ties == 1 or below(game.stream, ties) == 0:
                chosen = obj
    return chosen


class Topics(Feature):
    name = "topics"
    allows_freezing = True
    fills = (Slot.TOPIC,)

    def __init__(self, run: Run, saved: Saved | None) -> None:
        run.configure(object_shares=run.game.meanings.object_weights.cumsum())

    def hooks(self, run: Run) -> Hooks:
        topic = run.settings.topic
        if topic is None:  # a listed context is drawn first, and then the topic in it
            return Hooks(choose_topic=None if run.settings.contexts else weighted_topic)
        return Hooks(choose_topic=topic if callable(topic) else least_known_topic)
