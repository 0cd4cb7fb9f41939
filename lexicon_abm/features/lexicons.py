"""Lexicons that agents are given rather than learn."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.by_label import place_of
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Saved
from lexicon_abm.features.run import Run
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.state import BORN_EMPTY
from lexicon_abm.game.structure import Labels
from lexicon_abm.game.whole_rows import read_counts

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike


@dataclass(frozen=True, kw_only=True)
class LexiconSettings(Section):
    _title = "Groups and minorities"

    lexicons: Any = setting(
        None,
        str,
        "Lexicons at the start",
        "The lexicons that groups start with. By default fresh, as newborns do.",
        choices=("fresh", "settled", "random"),
        takes_objects=True,
        fixed=True,
    )

    @staticmethod
    def _prepare(draft: Draft) -> None:
        if isinstance(draft["lexicons"], str) and draft["lexicons"] == "fresh":
            draft["lexicons"] = None
        if labels := labels_of(draft["lexicons"]):
            draft.named_objects = _names(draft, "n_objects", labels.objects, draft.named_objects)
            draft.named_words = _names(draft, "n_words", labels.words, draft.named_words)

    @staticmethod
    def _resolve(draft: Draft) -> None:
        if draft["lexicons"] is not None:
            draft.turn_on(GivenLexicons, "lexicons")


def _is_table(lexicon: Any) -> bool:
    import pandas as pd

    return isinstance(lexicon, pd.DataFrame)


def _check_table(table: pd.DataFrame) -> None:
    if table.empty or not (table.index.is_unique and table.columns.is_unique):
        raise LexiconError(
            "A table in `lexicons` has one row for each object and one column for each word."
        )
    weights = table.to_numpy()
    if weights.dtype.kind not in "biuf" or not np.all((weights >= 0) & np.isfinite(weights)):
        raise LexiconError(
            "A table in `lexicons` holds numbers of at least 0, with its objects as the index."
        )


def labels_of(lexicons: Any) -> Labels | None:
    """All the tables' objects and words, in order of appearance. None if there is no table."""
    each = lexicons.values() if isinstance(lexicons, Mapping) else [lexicons]
    tables = list(filter(_is_table, each))
    for table in tables:
        _check_table(table)
    objects = dict.fromkeys(name for table in tables for name in table.index)
    words = dict.fromkeys(name for table in tables for name in table.columns)
    return Labels(list(objects), list(words)) if tables else None


def _names(
    draft: Draft, size: str, in_tables: Sequence[Hashable], known: Sequence[Hashable]
) -> Sequence[Hashable]:
    """Tables name the objects, or the words, unless their structure does."""
    if known:
        if strange := set(in_tables).difference(known):
            raise LexiconError(
                f"`lexicons` names {min(strange, key=str)!r}, but those of this game run from "
                f"{known[0]!r} to {known[-1]!r}."
            )
        return known
    if draft[size] not in (None, len(in_tables)):
        raise LexiconError(
            f"`{size}` is {draft[size]} but `lexicons` names {len(in_tables)}: leave `{size}` out."
        )
    draft[size] = len(in_tables)
    return in_tables


def checked_counts(counts: ArrayLike, run: Run, agents: Int64s) -> Int32s:
    """An object x word matrix of counts that these agents' rules can work with."""
    game = run.game
    rules = [run.plan.rules[kind] for kind in np.unique(game.agents.kinds[agents])]
    matrix = np.asarray(counts)
    shape = (game.n_objects, game.n_words)
    if matrix.shape != shape:
        raise LexiconError(f"Counts must be n_objects x n_words, {shape}, not {matrix.shape}.")
    if matrix.dtype.kind not in "biuf" or not np.all(
        (matrix >= 0) & (matrix <= game.max_count) & (matrix == np.floor(matrix))
    ):
        raise LexiconError(f"Counts must be whole numbers from 0 to {game.max_count:,}.")
    sums = matrix.sum(axis=1)
    if any(rule.freezes for rule in rules) and np.any(sums != game.resolution):
        raise LexiconError(f"Each row of counts must sum to `resolution`, {game.resolution:,}.")
    if not all(rule.starts_empty for rule in rules) and not sums.all():
        raise LexiconError("Under this rule each row of counts needs a word.")
    return np.asarray(matrix, np.int32)


def counts_of_words(words: ArrayLike, run: Run) -> Int32s:
    counts = np.zeros((run.game.n_objects, run.game.n_words), np.int32)
    counts[np.arange(len(counts)), np.asarray(words)] = run.game.resolution
    return counts


def counts_of(lexicon: ArrayLike, run: Run, agents: Int64s, setting: str) -> Int32s:
    """Counts from a user's word for each object, or matrix of counts."""
    import pandas as pd

    if isinstance(lexicon, pd.Series) and set(lexicon.index) == set(run.labels.objects):
        lexicon = lexicon.loc[list(run.labels.objects)]
    words = np.asarray(lexicon, object)
    if words.ndim == 2:
        return checked_counts(lexicon, run, agents)
    if words.shape != (run.game.n_objects,):
        raise LexiconError(
            f"`{setting}` needs a word for each of the {run.game.n_objects} objects. For what a "
            "learner has learned, give its verbalization()."
        )
    return counts_of_words(
        [place_of(word, run.labels.words, "word", setting) for word in words], run
    )


def weights_of(table: pd.DataFrame, labels: Labels) -> Floats:
    """The table as an object x word matrix, with zeros for what it does not name."""
    whole = table.reindex(index=labels.objects, columns=labels.words, fill_value=0)
    return np.array(whole, float)


def set_weights(run: Run, agent: int, weights: Floats, rng: np.random.Generator) -> None:
    """Draw the agent's counts in proportion to the weights. A row with none stays as it is."""
    game = run.game
    named = weights.any(axis=1)
    counts = read_counts(game, agent, agent + 1)[0]
    rows = weights[named]
    if game.agents.roles[agent] & BORN_EMPTY:  # these rules keep scores, which have no fixed sum
        counts[named] = np.ceil(rows / rows.max(axis=1, keepdims=True) * game.resolution)
    else:
        counts[named] = rng.multinomial(game.resolution, rows / rows.sum(axis=1, keepdims=True))
    run.set_counts(np.array([agent]), counts)


def distinct_lexicon(place: int, count: int, run: Run) -> Int64s:
    """One of `count` lexicons that differ for every object, and share no word if there is room."""
    n_objects, n_words = run.settings.n_objects, run.settings.n_words
    if count > n_words:
        raise LexiconError(f"{count} different lexicons need as many words: raise `n_words`.")
    stride = n_objects if count * n_objects <= n_words else 1
    words: Int64s = (np.arange(n_objects) + place * stride) % n_words
    return words


def n_distinct_lexicons(run: Run) -> int:
    """One for each settled group, and one for committed agents who are given none."""
    settings = run.settings
    is_settled = isinstance(settings.lexicons, str) and settings.lexicons == "settled"
    count = len(run.roster.group_names) if is_settled else 0
    if run.roster.committed.any() and settings.committed_lexicon is None:
        count += 1
    return count


def _by_group(run: Run) -> dict[int, Any]:
    lexicons = run.settings.lexicons
    names = [str(name) for name in run.roster.group_names]
    if not isinstance(lexicons, Mapping):
        return dict.fromkeys(range(len(names)), lexicons)
    require_known("group in `lexicons`", map(str, lexicons), names)
    return {names.index(str(name)): lexicon for name, lexicon in lexicons.items()}


class GivenLexicons(Feature):
    name = "lexicons"
    allows_freezing = allows_settling = True

    def start(self, run: Run, saved: Saved | None) -> None:
        if saved:
            return
        settings = run.settings
        rng = np.random.default_rng(derive_seed(run.seed, "lexicons"))
        for group, lexicon in sorted(_by_group(run).items()):
            members = np.flatnonzero(run.roster.groups == group)
            if _is_table(lexicon):
                weights = weights_of(lexicon, run.plan.labels)
                for agent in members.tolist():
                    set_weights(run, agent, weights, rng)
            elif isinstance(settings.lexicons, str):
                if lexicon == "random":
                    words = rng.integers(settings.n_words, size=settings.n_objects)
                else:
                    words = distinct_lexicon(group, n_distinct_lexicons(run), run)
                run.set_counts(members, counts_of_words(words, run))
            else:
                run.set_counts(members, counts_of(lexicon, run, members, "lexicons"))
