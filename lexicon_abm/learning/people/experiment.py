"""Training trials, test trials, and how often people were right."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.checks import checked_list
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus

ROUNDING = 0.0051  # the largest error of a proportion that is rounded to a whole percent


class Item(NamedTuple):
    """A test trial: a word is heard, and an object is to be chosen.

    Attributes:
        word: The word heard.
        answer: The correct object.
        offered: The objects to choose from; by default all of the condition's.
        accuracy: The proportion of people who were right, if it is known.
        n: The number of answers behind that proportion.
        labels: Further cells of its row in the experiment's table.
    """

    word: str
    answer: str
    offered: Sequence[str] = ()
    accuracy: float | None = None
    n: int | None = None
    labels: Mapping[str, str] | None = None


class ItemBatch(NamedTuple):
    """The items of a condition that offer the same number of objects, to be scored at once.

    Attributes:
        places: Their indices among the condition's items.
        cells: Indexes the word x object scores, to give an item x offered object matrix.
        answers: Indexes that matrix, to give each item's correct object.
    """

    places: Int64s
    cells: tuple[Int64s, Int64s]
    answers: tuple[Int64s, Int64s]


def fault_of(item: Item, words: Container[str], objects: Container[str]) -> str | None:
    """Return what is wrong with an item, given the trained words and objects, or else None."""
    if item.word not in words:
        return f"the word {item.word!r} is tested but was never trained"
    if unseen := [obj for obj in (item.answer, *item.offered) if obj not in objects]:
        return f"the object {unseen[0]!r} is in the test of {item.word!r} but was never trained"
    if item.offered and item.answer not in item.offered:
        return f"the answer {item.answer!r} is not among the objects offered for {item.word!r}"
    if len(set(item.offered)) < len(item.offered):
        return f"an object is offered twice for {item.word!r}"
    if len(item.offered) == 1:
        return f"one object is offered for {item.word!r}: list two or more, or none to offer all"
    if item.accuracy is not None and not 0 <= item.accuracy <= 1:
        return f"the accuracy of {item.word!r} is {item.accuracy:g}: write it from 0 to 1, or add %"
    if item.n is not None and item.accuracy is not None:
        if not (item.n >= 1 and item.n % 1 == 0):
            return f"n is {item.n:g} for {item.word!r}: write how many answers there were"
        if abs(item.accuracy - round(item.accuracy * item.n) / item.n) > ROUNDING:
            return (
                f"no number of right answers out of n = {item.n:g} is a share of {item.accuracy:g}"
            )
    return None


@dataclass(frozen=True, eq=False)
class Condition:
    """What one group of people heard, in order, and was then asked.

    Attributes:
        name: The condition's name.
        training: The training trials, as a corpus.
        items: The test trials.
        participant: The person's name, where each has their own trials.
    """

    name: str
    training: Corpus
    items: Sequence[Item]
    participant: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", tuple(Item(*item) for item in self.items))
        known = set(self.training.words.names), set(self.training.objects.names)
        if not self.items:
            raise LexiconError(f"In condition {self.name!r}, nothing is tested.")
        for item in self.items:
            if fault := fault_of(item, *known):
                raise LexiconError(f"In condition {self.name!r}, {fault}.")

    @cached_property
    def batches(self) -> list[ItemBatch]:
        words = {name: number for number, name in enumerate(self.training.words.names)}
        objects = {name: number for number, name in enumerate(self.training.objects.names)}
        by_size = defaultdict(list)
        for place, item in enumerate(self.items):
            offered = [objects[obj] for obj in item.offered or objects]
            answer = offered.index(objects[item.answer])
            by_size[len(offered)].append((place, [words[item.word]], offered, answer))
        batches = []
        for items in by_size.values():
            places, rows, columns, answers = map(np.array, zip(*items, strict=True))
            batches.append(ItemBatch(places, (rows, columns), (np.arange(len(places)), answers)))
        return batches


@dataclass(frozen=True, eq=False)
class Experiment:
    """A cross-situational word-learning experiment, as `read_experiment` returns it.

    Attributes:
        conditions: Its conditions. Either all or none of them have a participant.
    """

    conditions: Sequence[Condition]

    def __post_init__(self) -> None:
        object.__setattr__(self, "conditions", tuple(checked_list("conditions", self.conditions)))
        if not self.conditions:
            raise LexiconError("An experiment needs at least one condition.")
        names = Counter((one.name, one.participant) for one in self.conditions)
        (name, _), count = names.most_common(1)[0]
        if count > 1:
            raise LexiconError(f"{count} conditions are called {name!r}: give each its own name.")
        if len({one.participant is None for one in self.conditions}) > 1:
            raise LexiconError("Some conditions have a participant and some have none: name all.")
        items = (item for one in self.conditions for item in one.items if item.accuracy is not None)
        if len({item.n is None for item in items}) > 1:
            raise LexiconError("Some accuracies have an n and some have none: give it for all.")

    def table(self) -> pd.DataFrame:
        """A row for each item: `condition`, `word`, `answer`, `alternatives` and `accuracy`.

        Where they are known, it also has the `participant`, `n` and the items' labels.
        """
        table = pd.DataFrame(
            {
                "condition": one.name,
                "participant": one.participant,
                "word": item.word,
                "answer": item.answer,
                "alternatives": len(item.offered or one.training.objects),
                "accuracy": item.accuracy,
                "n": item.n,
                **(item.labels or {}),
            }
            for one in self.conditions
            for item in one.items
        ).astype({"accuracy": float, "n": float})
        if self.conditions[0].participant and table["accuracy"].dropna().isin([0, 1]).all():
            table.loc[table["accuracy"].notna() & table["n"].isna(), "n"] = 1  # single answers
        return table.drop(
            columns=[name for name in ("participant", "n") if table[name].isna().all()]
        )

    def digest(self) -> str:
        """A hash of the trials and results, which ignores conditions' names and items' labels."""
        parts: list[object] = []
        for one in self.conditions:
            parts += [one.participant, *(item._replace(labels=None) for item in one.items)]
            for side in (one.training.words, one.training.objects):
                parts += [side.names, side.ids.tolist(), side.starts.tolist()]
        return hashlib.blake2b(repr(parts).encode()).hexdigest()

    def with_accuracy(self, accuracy: Iterable[float]) -> "Experiment":
        """The same trials with these results, in the order of `table`."""
        values: list[Any] = [None if pd.isna(value) else float(value) for value in accuracy]
        n_items = sum(len(one.items) for one in self.conditions)
        if len(values) != n_items:
            raise LexiconError(f"There are {n_items:,} items but {len(values):,} accuracies.")
        left = iter(values)
        return Experiment(
            [
                replace(one, items=[item._replace(accuracy=next(left)) for item in one.items])
                for one in self.conditions
            ]
        )
