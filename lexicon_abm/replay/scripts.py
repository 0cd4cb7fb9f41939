"""A log as the arrays that compiled code reads."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lexicon_abm._io.log_sizes import LogSizes
from lexicon_abm._utils.arrays import Bools, Int64s
from lexicon_abm._utils.seeds import derive_seed, shuffled
from lexicon_abm.game.script import HEARD, HEARD_BACK, HEARER, REPLY, SPEAKER, WORD, Script
from lexicon_abm.game.state import NONE
from lexicon_abm.replay.logs import WORD_COLUMNS
from lexicon_abm.replay.model_logs import sizes_of

_SPARE_WORDS = 16


class Sizes(NamedTuple):
    n_agents: int
    n_objects: int
    n_words: int
    context_size: int


class Batch(NamedTuple):
    """Groups of the same sizes, which one game can play in turn."""

    sizes: Sizes
    rows: Int64s  # of the log
    script: Script


def names_in(group: pd.DataFrame, columns: list[str]) -> list[str]:
    """In the order in which they appear."""
    present = [column for column in columns if column in group]
    return [name for name in dict.fromkeys(group[present].to_numpy().ravel()) if name]


def _numbered(
    table: pd.DataFrame, columns: list[Any], names: list[str], numbers: Iterable[int]
) -> Int64s:
    by_name = dict(zip(names, numbers, strict=False))
    rows = table.reindex(columns=columns).to_numpy().tolist()
    return np.array([[by_name.get(cell, NONE) for cell in row] for row in rows], np.int64)


def _novelty(agents: Int64s, said: Int64s, got: Int64s) -> tuple[Int64s, Bools]:
    """Row x side: how many names the person has said or heard before, and if this one is new."""
    known: dict[int, set[int]] = defaultdict(set)
    counts, are_new = [], []
    for pair, words, others in zip(agents.tolist(), said.tolist(), got.tolist(), strict=True):
        for agent, word, other in zip(pair, words, others, strict=True):
            counts.append(len(known[agent]))
            are_new.append(word != NONE and word not in known[agent])
            known[agent] |= {word, other} - {NONE}
    return np.reshape(counts, (-1, 2)), np.reshape(are_new, (-1, 2))


def _words_in_use(moves: Int64s, episodes: Int64s) -> Int64s:
    """Row x side: how many words anybody has said or heard before this one is said."""
    used: set[int] = set()
    counts = []
    is_last = np.append(episodes[1:] != episodes[:-1], True)
    heard: set[int] = set()
    for row, ends_episode in zip(moves.tolist(), is_last.tolist(), strict=True):
        for word in (row[WORD], row[REPLY]):
            counts.append(len(used))
            used |= {word} - {NONE}
        heard |= {row[HEARD], row[HEARD_BACK]} - {NONE}
        if ends_episode:
            used |= heard
            heard.clear()
    return np.reshape(counts, (-1, 2))


def _n_words(n_used: int, n_given: int | None, told: LogSizes | None) -> int:
    if told and told.words_are_invented:
        # For unlimited words, room for a simulation that invents twice as many as the model did.
        return told.n_words or 2 * n_used + _SPARE_WORDS
    # One word more, so that there is always a name that a person does not know.
    return n_given or n_used + 1


def _numbers(
    names: list[str], size: int, told: LogSizes | None, otherwise: Iterable[int]
) -> list[int]:
    """A model's own numbers are kept, since a rule may treat them differently."""
    is_own = told and set(names) <= set(map(str, range(size)))
    return list(map(int, names) if is_own else otherwise)


def _batch(group: pd.DataFrame, n_words: int | None, may_abstain: bool) -> Batch:
    people, words = names_in(group, ["speaker", "hearer"]), names_in(group, WORD_COLUMNS)
    objects = list(dict.fromkeys(name for context in group["context"] for name in context))
    told = sizes_of(group)
    are_invented = bool(told and told.words_are_invented)
    if told and n_words:
        n_words = told.n_words
    are_free = n_words is None and not are_invented
    is_simultaneous = "reply" in group
    in_view = pd.DataFrame(zip_longest(*group["context"])).T
    sizes = Sizes(
        max(len(people), told.n_agents if told else 0),
        max(len(objects), told.n_objects if told else 0),
        _n_words(len(words), n_words, told),
        in_view.shape[1],
    )
    # Numbers in the order of appearance would tell a rule which word comes next.
    seed = derive_seed(str(group["group"].iloc[0]))
    word_order = _numbers(words, sizes.n_words, told, shuffled(sizes.n_words, seed, "words"))
    object_order = _numbers(
        objects, sizes.n_objects, told, shuffled(sizes.n_objects, seed, "objects")
    )
    agent_order = _numbers(people, sizes.n_agents, told, range(len(people)))
    agents = _numbered(group, ["speaker", "hearer"], people, agent_order)
    topics, guesses = _numbered(group, ["topic", "guess"], objects, object_order).T
    contexts = _numbered(in_view, list(in_view), objects, object_order)
    moves = np.column_stack([_numbered(group, WORD_COLUMNS, words, word_order), guesses])
    context_sizes = (contexts != NONE).sum(axis=1)
    is_scripted = group[["speaker_scripted", "hearer_scripted"]].to_numpy(bool)
    episodes = group["episode"].to_numpy()
    _, firsts, n_hearers = np.unique(episodes, return_index=True, return_counts=True)

    said, got = moves[:, [WORD, REPLY]], moves[:, [HEARD_BACK, HEARD]]
    n_known, is_new = _novelty(agents, said, got)
    if are_invented:  # each word in use, or a new one while one is left
        n_used = _words_in_use(moves, episodes)
        outcomes = np.where(n_used > 0, np.minimum(n_used + 1, sizes.n_words), 0)
    elif are_free:  # each name that the person knows, or a new one; but a first is no choice
        outcomes = np.where(n_known > 0, n_known + 1, 0)
    else:
        outcomes = np.full(said.shape, sizes.n_words)
    outcomes[said == NONE] = 0
    outcomes[np.setdiff1d(np.arange(len(group)), firsts), SPEAKER] = 0  # it spoke only once
    if not is_simultaneous:
        n_answers = context_sizes + may_abstain
        has_answered = (guesses != NONE) | group["abstained"].to_numpy(bool)
        outcomes[:, HEARER] = np.where(has_answered & (n_answers > 1), n_answers, 0)
    outcomes[is_scripted] = 0
    script = Script(
        is_simultaneous=is_simultaneous,
        names_are_free=are_free,
        words_are_invented=are_invented,
        may_abstain=may_abstain,
        starts=np.array([0, len(group)]),
        agents=agents,
        moves=moves,
        is_scripted=is_scripted,
        is_new=is_new,
        outcomes=outcomes,
        n_hearers=np.repeat(n_hearers, n_hearers),
        topics=topics,
        contexts=contexts,
        context_sizes=context_sizes,
    )
    return Batch(sizes, group.index.to_numpy(), script)


def _joined(batches: list[Batch]) -> Batch:
    scripts = [batch.script for batch in batches]
    arrays: dict[str, Any] = {
        name: np.ascontiguousarray(np.concatenate([getattr(one, name) for one in scripts]))
        for name in Script._fields[Script._fields.index("agents") :]
    }
    starts = np.cumsum([0, *(len(batch.rows) for batch in batches)])
    rows = np.concatenate([batch.rows for batch in batches])
    return Batch(batches[0].sizes, rows, scripts[0]._replace(starts=starts, **arrays))


def batches_of(log: pd.DataFrame, n_words: int | None, may_abstain: bool) -> list[Batch]:
    """`n_words` is None where names are free. Otherwise a model's groups each have their own."""
    alike = defaultdict(list)
    for _, group in log.groupby("group", sort=False):
        batch = _batch(group, n_words, may_abstain)
        alike[batch.sizes, batch.script.words_are_invented].append(batch)
    return [_joined(batches) for batches in alike.values()]
