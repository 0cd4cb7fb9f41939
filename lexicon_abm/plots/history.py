"""The record of a run that the app and GIFs draw: accuracy, word shares and dialects."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from lexicon_abm._utils.arrays import Floats, Int32s, Int64s
from lexicon_abm.game.state import NONE
from lexicon_abm.measures.dialects import find_dialects
from lexicon_abm.measures.snapshot import Snapshot

if TYPE_CHECKING:
    from lexicon_abm.model import LexiconModel

SMALLEST_SHARE = 0.005
_MIN_RATIO = 1.05  # between the episodes of stored moments, since time is drawn logarithmically


def match_dialects(before: dict[int, Int32s], now: Int32s) -> list[int]:
    """Number the present dialects so that each keeps the number that it had before.

    A dialect is given as its typical lexicon, a word for each object: `before` has them by number,
    and `now` in rows. Two can match if they agree on more than half the objects, and the one-to-one
    matching with the most agreement is chosen. An unmatched dialect gets an unused number.
    """
    if now.shape[1] == 1:  # a dialect is then a word, and looks like it
        return [int(word) for word in now[:, 0]]
    numbers, earlier = list(before), np.reshape(list(before.values()), (-1, now.shape[1]))
    common = ((now[:, None] == earlier) & (earlier != NONE)).sum(axis=2)
    common[2 * common <= now.shape[1]] = 0
    pairs = zip(*linear_sum_assignment(common, maximize=True), strict=True)
    kept = {new: numbers[old] for new, old in pairs if common[new, old]}
    unused = (number for number in count() if number not in before)
    return [kept[new] if new in kept else next(unused) for new in range(len(now))]


class Moment(NamedTuple):
    """A run's measures after some number of episodes.

    A share `shares[i]` of speakers say `words[i]` for `objects[i]`. With N objects, the index N
    stands for the mean over all. Shares under `SMALLEST_SHARE` are left out.
    """

    episodes: int
    accuracy: float
    neighbor_accuracy: float
    totals: Floats  # for each object, the share of the agents who have a word for it
    objects: Int64s
    words: Int64s
    shares: Floats

    @classmethod
    def of(cls, now: Snapshot) -> Moment:
        n_objects, shares = now.game.n_objects, now.totals.speech / now.n_agents
        objects, words = now.cells
        said, places = np.unique(words, return_inverse=True)
        objects, words = np.append(objects, np.full_like(said, n_objects)), np.append(words, said)
        shares = np.append(shares, np.bincount(places, shares) / n_objects)
        totals = np.bincount(objects, shares, n_objects + 1)
        large = shares >= SMALLEST_SHARE
        return cls(
            now.episodes,
            now.accuracy,
            now.neighbor_accuracy,
            totals.astype(float),
            objects[large],
            words[large],
            shares[large],
        )


class History:
    """A run so far.

    Attributes:
        moments: Some of those that were noted, and always the last.
        dialects: Each agent's, numbered so that a dialect keeps its number while it lasts.
    """

    def __init__(self, model: LexiconModel) -> None:
        self.moments: list[Moment] = []
        self._typical: dict[int, Int32s] = {}
        self.note(model)

    def note(self, model: LexiconModel) -> None:
        """Record the model's present state. It replaces the last moment if that is too recent."""
        now, moments = model.snapshot(), self.moments
        labels, typical = find_dialects(now)
        numbers = match_dialects(self._typical, typical)
        self._typical = dict(zip(numbers, typical, strict=True))
        self.dialects: Int64s = np.array([*numbers, NONE])[labels]
        self.n_dialects = len(numbers)
        if moments and (
            moments[-1].episodes == now.episodes
            or (len(moments) > 1 and moments[-1].episodes < _MIN_RATIO * moments[-2].episodes)
        ):
            moments.pop()
        moments.append(Moment.of(now))
