"""Contexts from a list, in place of random ones."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.checks import checked_list
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.by_label import place_of
from lexicon_abm.features.draft import MOST_THINGS, Draft
from lexicon_abm.features.feature import Feature
from lexicon_abm.features.lexicons import labels_of
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.state import NONE

_MOST_ENTRIES = 10**6


def _lists(name: str, given: Any) -> list[list[Any]]:
    members = checked_list(name, given)
    if not members or any(isinstance(one, str) or not hasattr(one, "__iter__") for one in members):
        raise LexiconError("`contexts` is a list of lists of objects, such as [[0, 1], [1, 2, 3]].")
    contexts = [checked_list(name, one) for one in members]
    if any(isinstance(obj, list | tuple) for context in contexts for obj in context):
        raise LexiconError("Each of `contexts` is one list of objects, as in [0, 1].")
    if not all(contexts) or len(contexts) * max(map(len, contexts)) > _MOST_ENTRIES:
        raise LexiconError(
            f"`contexts` needs an object in each, and takes up to {_MOST_ENTRIES:,} in all."
        )
    return [[obj.item() if isinstance(obj, np.generic) else obj for obj in c] for c in contexts]


@dataclass(frozen=True, kw_only=True)
class ContextSettings(Section):
    _title = "Topics"

    contexts: Sequence[Sequence[Hashable]] | None = setting(
        None,
        list,
        "Contexts",
        "The sets of objects that can be in view, such as [0, 1], in place of random ones.",
        read=_lists,
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if draft["contexts"] is None:
            return
        largest = max(map(len, draft["contexts"]))
        if draft["context_size"] not in (None, largest):
            raise LexiconError("`contexts` says what is in view: leave `context_size` out.")
        draft["context_size"] = largest
        draft.idle.add("context_size")
        objects = [obj for context in draft["contexts"] for obj in context]
        if not labels_of(draft["lexicons"]) and all(type(obj) is int for obj in objects):
            draft.default(n_objects=min(max(1 + max(objects), largest), MOST_THINGS))

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["contexts"] is None:
            return
        draft.turn_on(ListedContexts, "contexts")
        labels = draft.named_objects or range(draft["n_objects"])
        contexts = padded_contexts(draft["contexts"], labels)
        # So that neither their order within a context nor their spelling enters a study's keys.
        draft["contexts"] = [[labels[obj] for obj in row if obj != NONE] for row in contexts]
        if weights := draft["object_weights"]:
            has_topic = np.append(weights, 0)[contexts].any(axis=1)
            if not has_topic.all():
                raise LexiconError(
                    f"The context {draft['contexts'][has_topic.argmin()]} has no topic, since all "
                    "its `object_weights` are 0: leave it out of `contexts`."
                )
        unseen = np.setdiff1d(np.arange(len(labels)), contexts)
        teaches_each = draft["turnover"] and draft["lessons"] and draft["lesson_topics"] == "each"
        if len(unseen) and (teaches_each or draft["topic"] == "least-known"):
            raise LexiconError(
                f"`{'lesson_topics' if teaches_each else 'topic'}` may choose any object, but "
                f"{labels[unseen[0]]} is in none of the `contexts`: add one with it."
            )


def padded_contexts(contexts: Sequence[Sequence[Hashable]], labels: Sequence[Hashable]) -> Int64s:
    """Context x place: the objects' numbers in rising order, and then NONE."""
    table = np.full((len(contexts), max(map(len, contexts))), NONE, np.int64)
    places: dict[str, int] = {}
    for row, context in zip(table, contexts, strict=True):
        for obj in context:
            if repr(obj) not in places:
                places[repr(obj)] = place_of(obj, labels, "object", "contexts")
        objects = sorted({places[repr(obj)] for obj in context})
        if len(objects) < len(context):
            raise LexiconError(f"The context {context} in `contexts` has an object twice.")
        row[: len(objects)] = objects
    return table


class ListedContexts(Feature):
    """The game's `Meanings` hold the list. As a feature it only rules out `until="settled"`."""

    name = "contexts"
    allows_freezing = True
