"""A log's episodes as arrays of numbers, which compiled code can read."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lexicon_abm._io.log_sizes import LogSizes
from lexicon_abm._utils.arrays import Bools, Int64s
from lexicon_abm._utils.seeds import derive_seed, shuffled
from lexicon_abm.game.state import NONE
from lexicon_abm.replay.log_columns import WORD_COLUMNS
from lexicon_abm.replay.model_logs import sizes_of

# The two sides of a row.
SPEAKER, HEARER = range(2)

# The columns of `moves`. The first two are also indexed by side: each side's own word.
WORD, REPLY, HEARD, HEARD_BACK, GUESS = range(5)
N_MOVES = 5

_SPARE_WORDS = 16


class EpisodeArrays(NamedTuple):
    """The rows of a log for one or more populations. A row is a speaker and one hearer.

    Agents, objects and words are numbered within each population. Words are of one of three kinds:
    given to the players as a list, free (any name will do), or invented by a model's agents.
    """

    is_simultaneous: bool  # both sides name the topic at once, and nobody guesses
    names_are_free: bool  # a word is then new if the person has not said or heard it
    words_are_invented: bool  # a word is then new if nobody has said or heard it
    may_abstain: bool  # whether making no guess is one of a hearer's outcomes
    starts: Int64s  # each population's first row, and then the number of rows

    agents: Int64s  # row x side
    moves: Int64s  # row x move: the log's word, reply, heard, heard_back and guess, or NONE
    is_scripted: Bools  # row x side: the person is a confederate of the experimenter
    is_new: Bools  # row x side: the person says a name that they had not said or heard
    n_outcomes: Int64s  # row x side: the alternatives of the choice; 0 if it is not scored
    n_hearers: Int64s  # in the row's episode, which has a row for each
    topics: Int64s
    contexts: Int64s  # row x position: the objects in view, padded with NONE
    context_sizes: Int64s


_ARRAYS_BY_ROW = EpisodeArrays._fields[EpisodeArrays._fields.index("agents") :]


class Sizes(NamedTuple):
    n_agents: int
    n_objects: int
    n_words: int
    context_size: int


class Numbering(NamedTuple):
    """One population's numbers, by the names in the log."""

    agents: dict[str, int]
    objects: dict[str, int]
    words: dict[str, int]


class Batch(NamedTuple):
    """Populations of the same sizes, which can be replayed one after another in one `Game`."""

    sizes: Sizes
    rows: Int64s  # their row numbers in the log
    data: EpisodeArrays
    numberings: list[Numbering]  # for each population


def names_in(table: pd.DataFrame, columns: list[str]) -> list[str]:
    """The distinct names in these columns, in order of appearance."""
    present = [column for column in columns if column in table]
    return [name for name in dict.fromkeys(table[present].to_numpy().ravel()) if name]


def _numbering(
    names: list[str], size: int, model_sizes: LogSizes | None, default: Iterable[int]
) -> dict[str, int]:
    """A number for each name. A model's own are kept, since a rule may treat them differently."""
    if model_sizes and set(names) <= set(map(str, range(size))):
        return {name: int(name) for name in names}
    return dict(zip(names, default, strict=False))


def _encode(table: pd.DataFrame, columns: list[Any], numbering: dict[str, int]) -> Int64s:
    """Row x column: each name's number; NONE for an empty cell or an absent column."""
    rows = table.reindex(columns=columns).to_numpy().tolist()
    return np.array([[numbering.get(cell, NONE) for cell in row] for row in rows], np.int64)


def _names_known(agents: Int64s, moves: Int64s) -> tuple[Int64s, Bools]:
    """Row x side: how many names the person has said or heard before, and if this one is new."""
    known: dict[int, set[int]] = defaultdict(set)
    counts, are_new = [], []
    for pair, row in zip(agents.tolist(), moves.tolist(), strict=True):
        for agent, said, heard in (
            (pair[SPEAKER], row[WORD], row[HEARD_BACK]),
            (pair[HEARER], row[REPLY], row[HEARD]),
        ):
            counts.append(len(known[agent]))
            are_new.append(said != NONE and said not in known[agent])
            known[agent] |= {said, heard} - {NONE}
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


def _n_words(n_used: int, n_given: int | None, model_sizes: LogSizes | None) -> int:
    if model_sizes and model_sizes.words_are_invented:
        # For unlimited words, room for a simulation that invents twice as many as the model did.
        return model_sizes.n_words or 2 * n_used + _SPARE_WORDS
    # One word more, so that there is always a name that a person does not know.
    return n_given or n_used + 1


def _batch_of_one(population: pd.DataFrame, n_given: int | None, may_abstain: bool) -> Batch:
    people = names_in(population, ["speaker", "hearer"])
    words = names_in(population, WORD_COLUMNS)
    objects = list(dict.fromkeys(name for context in population["context"] for name in context))
    in_view = pd.DataFrame(zip_longest(*population["context"])).T

    model_sizes = sizes_of(population)  # None in a log of people
    if model_sizes and n_given:
        n_given = model_sizes.n_words
    are_invented = bool(model_sizes and model_sizes.words_are_invented)
    are_free = n_given is None and not are_invented
    is_simultaneous = "reply" in population
    n_agents = max(len(people), model_sizes.n_agents if model_sizes else 0)
    n_objects = max(len(objects), model_sizes.n_objects if model_sizes else 0)
    n_words = _n_words(len(words), n_given, model_sizes)

    # Shuffled, since numbers in order of appearance would tell a rule which word comes next.
    seed = derive_seed(str(population["group"].iloc[0]))
    word_ids = _numbering(words, n_words, model_sizes, shuffled(n_words, seed, "words"))
    object_ids = _numbering(objects, n_objects, model_sizes, shuffled(n_objects, seed, "objects"))
    agent_ids = _numbering(people, n_agents, model_sizes, range(len(people)))

    agents = _encode(population, ["speaker", "hearer"], agent_ids)
    topics, guesses = _encode(population, ["topic", "guess"], object_ids).T
    contexts = _encode(in_view, list(in_view), object_ids)
    moves = np.column_stack([_encode(population, WORD_COLUMNS, word_ids), guesses])
    context_sizes = (contexts != NONE).sum(axis=1)
    is_scripted = population[["speaker_scripted", "hearer_scripted"]].to_numpy(bool)
    episodes = population["episode"].to_numpy()
    _, first_rows, n_hearers = np.unique(episodes, return_index=True, return_counts=True)

    n_known, is_new = _names_known(agents, moves)
    if are_invented:  # each word in use, or a new one while one is left
        n_used = _words_in_use(moves, episodes)
        n_outcomes = np.where(n_used > 0, np.minimum(n_used + 1, n_words), 0)
    elif are_free:  # each name that the person knows, or a new one; a first name is not scored
        n_outcomes = np.where(n_known > 0, n_known + 1, 0)
    else:
        n_outcomes = np.full(agents.shape, n_words)
    n_outcomes[moves[:, [WORD, REPLY]] == NONE] = 0
    further_hearers = np.setdiff1d(np.arange(len(population)), first_rows)
    n_outcomes[further_hearers, SPEAKER] = 0  # the word is scored once, in the episode's first row
    if not is_simultaneous:
        n_answers = context_sizes + may_abstain
        has_answered = (guesses != NONE) | population["abstained"].to_numpy(bool)
        n_outcomes[:, HEARER] = np.where(has_answered & (n_answers > 1), n_answers, 0)
    n_outcomes[is_scripted] = 0

    data = EpisodeArrays(
        is_simultaneous=is_simultaneous,
        names_are_free=are_free,
        words_are_invented=are_invented,
        may_abstain=may_abstain,
        starts=np.array([0, len(population)]),
        agents=agents,
        moves=moves,
        is_scripted=is_scripted,
        is_new=is_new,
        n_outcomes=n_outcomes,
        n_hearers=np.repeat(n_hearers, n_hearers),
        topics=topics,
        contexts=contexts,
        context_sizes=context_sizes,
    )
    sizes = Sizes(n_agents, n_objects, n_words, context_size=in_view.shape[1])
    return Batch(
        sizes, population.index.to_numpy(), data, [Numbering(agent_ids, object_ids, word_ids)]
    )


def _concatenate(batches: list[Batch]) -> Batch:
    arrays: dict[str, Any] = {
        name: np.ascontiguousarray(np.concatenate([getattr(one.data, name) for one in batches]))
        for name in _ARRAYS_BY_ROW
    }
    starts = np.cumsum([0, *(len(batch.rows) for batch in batches)])
    rows = np.concatenate([batch.rows for batch in batches])
    data = batches[0].data._replace(starts=starts, **arrays)
    return Batch(batches[0].sizes, rows, data, [batch.numberings[0] for batch in batches])


def batches_of(log: pd.DataFrame, n_words: int | None, may_abstain: bool) -> list[Batch]:
    """The log as arrays, with populations of the same sizes in one batch.

    `n_words` is None unless words are given. In a model's log, each population has its own number.
    """
    alike = defaultdict(list)
    for _, population in log.groupby("group", sort=False):
        batch = _batch_of_one(population, n_words, may_abstain)
        alike[batch.sizes, batch.data.words_are_invented].append(batch)
    return [_concatenate(batches) for batches in alike.values()]
