"""Lexicons that agents are given rather than learn."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, require_known, unknown
from lexicon_abm._utils.seeds import derive_seed
from lexicon_abm.features.draft import Draft
from lexicon_abm.features.feature import Feature, Saved
from lexicon_abm.features.labels import Labels, is_table, labels_of
from lexicon_abm.features.section import Section, setting
from lexicon_abm.game.state import (
    BORN_EMPTY,
)
from lexicon_abm.game.whole_rows import read_counts

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from lexicon_abm.measures.snapshot import Roster
    from lexicon_abm.simulation.plan import Plan
    from lexicon_abm.simulation.run_state import RunState


@dataclass(frozen=True, kw_only=True)
class LexiconSettings(Section):
    _title = "Groups and minorities"

    lexicons: Any = setting(
        None,
        str,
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
            draft.features.append(GivenLexicons)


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


def checked_counts(counts: ArrayLike, run: RunState, agents: Int64s) -> Int32s:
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


def _word(word: Any, labels: Labels, setting: str) -> int:
    """A word by its name; by its place only where no name is a number."""
    names = labels.words
    if not isinstance(names, range):
        texts = [str(name) for name in names]
        if word in names or str(word) in texts:
            return names.index(word) if word in names else texts.index(str(word))
        if isinstance(word, str) or not all(isinstance(name, str) for name in names):
            raise unknown(f"word in `{setting}`", word, texts)
    return int(checked_number(setting, word, int, 0, len(names) - 1))


def counts_of_words(words: ArrayLike, run: RunState) -> Int32s:
    counts = np.zeros((run.game.n_objects, run.game.n_words), np.int32)
    counts[np.arange(len(counts)), np.asarray(words)] = run.game.resolution
    return counts


def counts_of(lexicon: ArrayLike, run: RunState, agents: Int64s, setting: str) -> Int32s:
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
    return counts_of_words([_word(word, run.labels, setting) for word in words], run)


def weights_of(table: pd.DataFrame, labels: Labels) -> Floats:
    """The table as an object x word matrix, with zeros for what it does not name."""
    whole = table.reindex(index=labels.objects, columns=labels.words, fill_value=0)
    return np.array(whole, float)


def give_weights(run: RunState, agent: int, weights: Floats, rng: np.random.Generator) -> None:
    """Deal the agent's balls in proportion to the weights. A row with none stays as it is."""
    game = run.game
    named = weights.any(axis=1)
    counts = read_counts(game, agent, agent + 1)[0]
    rows = weights[named]
    if game.agents.roles[agent] & BORN_EMPTY:  # these rules keep scores, which have no fixed sum
        counts[named] = np.ceil(rows / rows.max(axis=1, keepdims=True) * game.resolution)
    else:
        counts[named] = rng.multinomial(game.resolution, rows / rows.sum(axis=1, keepdims=True))
    run.set_counts(np.array([agent]), counts)


def own_words(place: int, count: int, plan: Plan) -> Int64s:
    """One of several lexicons that differ for every object, and share no word if there is room."""
    if count > plan.n_words:
        raise LexiconError(f"{count} different lexicons need as many words: raise `n_words`.")
    stride = plan.n_objects if count * plan.n_objects <= plan.n_words else 1
    return (np.arange(plan.n_objects) + place * stride) % plan.n_words


def n_lexicons(plan: Plan, roster: Roster) -> int:
    is_settled = isinstance(plan.settings.lexicons, str) and plan.settings.lexicons == "settled"
    count = len(roster.group_names) if is_settled else 0
    if roster.committed.any() and plan.settings.committed_lexicon is None:
        count += 1
    return count


def _by_group(plan: Plan, roster: Roster) -> dict[int, Any]:
    lexicons = plan.settings.lexicons
    names = [str(name) for name in roster.group_names]
    if not isinstance(lexicons, Mapping):
        return dict.fromkeys(range(len(names)), lexicons)
    require_known("group in `lexicons`", map(str, lexicons), names)
    return {names.index(str(name)): lexicon for name, lexicon in lexicons.items()}


class GivenLexicons(Feature):
    disturbs = False

    def start(self, run: RunState, saved: Saved | None) -> None:
        if saved:
            return
        plan, roster = run.plan, run.roster
        rng = np.random.default_rng(derive_seed(run.seed, "lexicons"))
        for group, lexicon in sorted(_by_group(plan, roster).items()):
            members = np.flatnonzero(roster.groups == group)
            if is_table(lexicon):
                weights = weights_of(lexicon, plan.labels)
                for agent in members.tolist():
                    give_weights(run, agent, weights, rng)
            elif isinstance(plan.settings.lexicons, str):
                if lexicon == "random":
                    words = rng.integers(plan.n_words, size=plan.n_objects)
                else:
                    words = own_words(group, n_lexicons(plan, roster), plan)
                run.set_counts(members, counts_of_words(words, run))
            else:
                run.set_counts(members, counts_of(lexicon, run, members, "lexicons"))
