"""Objects that are more or less alike, rewards for near misses, and words that have a cost."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._utils.arrays import Floats, read_only
from lexicon_abm._utils.catalog import spell
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.features.by_label import in_order, numbers_of, places_among
from lexicon_abm.features.contexts import padded_contexts
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.section import Section, setting
from lexicon_abm.features.topics import need_of, weights_of
from lexicon_abm.game.state import Meanings
from lexicon_abm.game.structure import Labels

if TYPE_CHECKING:
    import pandas as pd

SPACES = ("line", "circle", "grid", "colors")
UTILITIES = ("exact", "similarity")
TABLES = ("space", "similarity", "utility")  # the settings that may be a table or its file
_N_CHIPS = 330
_FAINTEST = 1e-100  # a lower similarity counts as 0, since its products would be slow


def names_a_file(value: Any) -> bool:
    return isinstance(value, Path) or (isinstance(value, str) and bool(Path(value).suffix))


def _is_a_name(value: Any) -> bool:
    return isinstance(value, str) and not names_a_file(value)


def _space(name: str, given: Any) -> str | pd.DataFrame:
    if _is_a_name(given):
        return spell("`space`", given.lower().replace("colour", "color"), SPACES)
    from lexicon_abm._io.object_tables import coordinates

    return coordinates(name, given)


def checked_similarity(name: str, given: Any) -> pd.DataFrame:
    from lexicon_abm._io.object_tables import square_table

    if isinstance(given, str) and given.lower() in SPACES:
        raise LexiconError(f"{given} is a `space`. A model has its table as `similarities`.")
    table = square_table(name, given)
    if len(outside := table.to_numpy()[(table < 0) | (table > 1 + 1e-9)]):  # cosines are rounded
        raise LexiconError(f"`similarity` must be from 0 to 1, but holds {outside[0]:.10g}.")
    if not np.diag(table).all():
        raise LexiconError(
            "`similarity` has a 0 on its diagonal, as distances do: make each object like itself, "
            "or give the objects' positions as `space`."
        )
    return table.clip(upper=1)


def checked_utility(name: str, given: Any) -> str | pd.DataFrame:
    if _is_a_name(given):
        return spell("`utility`", given, UTILITIES)
    from lexicon_abm._io.object_tables import square_table

    return square_table(name, given)


@dataclass(frozen=True, kw_only=True)
class MeaningSettings(Section):
    _title = "Similarity and utility"

    space: Any = setting(
        None,
        str,
        "Space",
        "The objects' positions, which make them more or less alike; or a file of coordinates.",
        choices=SPACES,
        read=_space,
    )
    width: float | None = setting(
        None,
        float,
        "Similarity's width",
        "Objects at a distance d have the similarity exp(-d² / (2 width²)). By default a tenth of "
        "the largest distance.",
        low=1e-100,
        high=1e100,
    )
    similarity: Any = setting(
        None,
        list,
        "Similarity",
        "An object x object table from 0 to 1, or its file, in place of a `space`.",
        read=checked_similarity,
    )
    utility: Any = setting(
        None,
        str,
        "Utility",
        "The reward for a guess: by default 1 if it is exact; or a file of topics x guesses.",
        choices=UTILITIES,
        read=checked_utility,
    )
    word_costs: Sequence[float] | None = setting(
        None, list, "Word costs", "The cost of saying each word. By default 0.", read=numbers_of
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if draft["space"] is not None and draft["similarity"] is not None:
            raise LexiconError("`space` and `similarity` both say what is alike: give only one.")
        if _is_named(draft["utility"], "exact"):
            draft["utility"] = None
        if _is_named(draft["space"], "colors"):
            draft.set_size("n_objects", _N_CHIPS, "`space` has", "colour chips")
            draft.named_objects = draft.named_objects or [*range(1, _N_CHIPS + 1)]  # the survey's
        for name in TABLES:
            if not isinstance(table := draft[name], str | None):
                draft.set_size("n_objects", len(table), f"`{name}` has", "objects")
                if not draft.named_objects and _has_labels(table):
                    draft.named_objects = table.index.tolist()
        if draft["word_costs"] is not None:
            draft.set_size("n_words", len(draft["word_costs"]), "`word_costs` has", "words")

    @staticmethod
    def _resolve(draft: Draft) -> None:
        for name in TABLES:
            if not isinstance(table := draft[name], str | None) and draft.named_objects:
                draft[name] = _labelled(name, table, draft.named_objects)
        if draft["space"] is None:
            draft.drop("width", "without a `space`", by=("space",))
            if _is_named(draft["utility"], "similarity") and draft["similarity"] is None:
                draft["utility"], why = None, "without a `space` or a `similarity`"
                draft.note_unused("utility", f"`utility` has no effect {why}", TABLES[:2])
        elif largest := _distances(draft["space"], draft["n_objects"]).max():
            draft.default(width=float(f"{largest / 10:.12g}"))  # the same on every processor
        else:
            raise LexiconError("A `space` needs two objects at different positions.")
        if draft["word_costs"] is not None:
            draft["word_costs"] = in_order("word_costs", draft["word_costs"], draft.named_words)
            if inventing := [rule.name for rule in draft.rules if rule.makes_up_words]:
                raise LexiconError(
                    f"`word_costs` are those of given words, and the rule {inventing[0]} invents "
                    "its own: leave them out."
                )


def _is_named(value: Any, name: str) -> bool:
    return isinstance(value, str) and value == name


def _has_labels(table: pd.DataFrame) -> bool:
    from lexicon_abm._io.object_tables import is_labelled

    return is_labelled(table.index)


def _labelled(name: str, table: pd.DataFrame, objects: Sequence[Hashable]) -> pd.DataFrame:
    """In the order of the game's objects, and with their names."""
    if _has_labels(table) or {*table.index} == {*objects}:
        order = places_among(table.index.tolist(), objects, name)
        table = table.iloc[order, slice(None) if name == "space" else order]
    table = table.set_axis(objects)
    return table if name == "space" else table.set_axis(objects, axis=1)


def _positions(space: Any, n_objects: int) -> Floats:
    """Object x dimension. Neighbours on a line, a circle or a grid are 1 apart."""
    if not isinstance(space, str):
        return np.asarray(space)
    if space == "colors":
        from lexicon_abm.efficiency.color_survey import chip_positions

        return chip_positions()
    if space != "grid":
        return np.arange(float(n_objects))[:, None]
    if (side := math.isqrt(n_objects)) ** 2 != n_objects:
        raise LexiconError(
            f"A grid as `space` is square: set `n_objects` to {side**2:,} or {(side + 1) ** 2:,}, "
            "or give a table of coordinates."
        )
    return np.column_stack(np.divmod(np.arange(float(n_objects)), side))


def _distances(space: Any, n_objects: int) -> Floats:
    from scipy.spatial.distance import cdist

    from lexicon_abm._io.object_tables import MOST_OBJECTS

    if n_objects > MOST_OBJECTS:
        raise LexiconError(f"A `space` holds up to {MOST_OBJECTS:,} objects: lower `n_objects`.")
    straight: Floats = cdist(*[_positions(space, n_objects)] * 2)
    return np.minimum(straight, n_objects - straight) if _is_named(space, "circle") else straight


def new_meanings(similarity: Any, utility: Any, word_costs: Any) -> Meanings:
    """From tables that have been checked, or None for the basic game's."""
    if similarity is not None:
        similarity = np.where(np.asarray(similarity) < _FAINTEST, 0, similarity)
    if isinstance(utility, str):
        utility = similarity if utility == "similarity" else None
    tables = {"similarity": similarity, "utility": utility, "word_costs": word_costs}
    return Meanings(
        **{
            name: read_only(np.ascontiguousarray(table, float))
            for name, table in tables.items()
            if table is not None
        }
    )


def meanings_of(settings: Any, labels: Labels) -> Meanings:
    """The tables that all runs of these settings share."""
    similarity, n_objects = settings.similarity, len(labels.objects)
    if settings.space is not None:
        in_widths = np.minimum(_distances(settings.space, n_objects) / settings.width, 1e100)
        similarity = np.exp(-(in_widths**2) / 2)
    meanings = new_meanings(similarity, settings.utility, settings.word_costs)
    if settings.contexts:
        contexts = padded_contexts(settings.contexts, labels.objects)
        meanings = meanings._replace(contexts=read_only(contexts))
    if settings.topic is not None:  # speakers choose, so the frequencies are not known
        return meanings
    weights = weights_of(settings, n_objects)
    need = need_of(weights, meanings.contexts, n_objects)
    return meanings._replace(object_weights=read_only(weights), need=read_only(need))
