"""The Hyperspace Analogue to Language."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.cosines import Vectors
from lexicon_abm.learning.episodes import Episodes
from lexicon_abm.learning.spaces import Space


@dataclass(frozen=True)
class Hal(Space):
    """Co-occurrence counts in a sliding window, weighted by distance (Lund and Burgess 1996).

    A token at distance d adds window + 1 - d. A token's vector is its counts of the tokens that
    precede it, concatenated with its counts of those that follow it.

    Attributes:
        window: The tokens counted on each side.
        objects_in_window: Count every object as adjacent to every other token of its episode.
            Two objects count half before and half after each other.
    """

    window: int = parameter(5, 1, 10**6)
    objects_in_window: bool = parameter(False)
    reads_order = True
    is_random = False

    def vectors(self, corpus: Corpus, rng: np.random.Generator) -> Vectors:
        after = Episodes.of(corpus).followers(
            self.window, ramped=True, objects_in_window=self.objects_in_window
        )
        return sparse.hstack([after.T, after], format="csc")
