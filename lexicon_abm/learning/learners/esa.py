"""Explicit semantic analysis, with episodes as its concepts."""

from dataclasses import dataclass

import numpy as np

from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.cosines import Vectors
from lexicon_abm.learning.episodes import Episodes
from lexicon_abm.learning.spaces import Space


@dataclass(frozen=True)
class Esa(Space):
    """A token's vector is its count in each episode (Gabrilovich and Markovitch 2007)."""

    is_random = False

    def vectors(self, corpus: Corpus, rng: np.random.Generator) -> Vectors:
        return Episodes.of(corpus).counts()
