"""Fixed-duration temporal random indexing."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import MAX_REPEATS
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.cosines import Vectors
from lexicon_abm.learning.episodes import Episodes
from lexicon_abm.learning.spaces import Space, default_runs, ternary_vectors

MOST_SLICES = 1000


@dataclass(frozen=True)
class Fdtri(Space):
    """Random indexing with a separate vector for each time slice (Jurgens and Stevens 2009).

    Each token has a sparse random index vector. Its vector for a slice is the sum of the index
    vectors of the tokens in its window, over all its occurrences in that slice.
    `slices(corpus, rng)` returns those vectors. There may be up to 1,000 slices.

    Attributes:
        dimensions: The length of an index vector.
        nonzeros: How many of its elements are +1 or -1.
        window: The tokens counted on each side.
        duration: The situations in a slice. Slices are joined end to end, so only contexts of
            the same slice make tokens alike. 0 sums over all time.
        objects_in_window: Count every object as adjacent to every other token of its episode.
        runs: The runs over which cosines are averaged. 0 takes 100, or fewer on a large corpus.
    """

    dimensions: int = parameter(2000, 1, 10**5)
    nonzeros: int = parameter(4, 1, "dimensions")
    window: int = parameter(4, 1, 10**6)
    duration: int = parameter(0)
    objects_in_window: bool = parameter(False)
    runs: int = parameter(0, 0, MAX_REPEATS)
    reads_order = True
    participants = 1  # whose cosines are already a mean over `runs`

    def n_runs(self, corpus: Corpus) -> int:
        return self.runs or default_runs(corpus)

    def slices(self, corpus: Corpus, rng: np.random.Generator) -> list[sparse.csr_array]:
        """The token x meaning x time tensor: a token x dimension matrix for each slice."""
        episodes, duration = Episodes.of(corpus), self.duration or len(corpus)
        if len(corpus) > MOST_SLICES * duration:
            raise LexiconError(
                f"There can be at most {MOST_SLICES:,} time slices: raise `duration` to "
                f"{math.ceil(len(corpus) / MOST_SLICES)} or more."
            )
        index = ternary_vectors(episodes.n_tokens, self.dimensions, self.nonzeros, rng)
        slices = []
        for first in range(0, len(corpus), duration):
            part = episodes.part(first, first + duration)
            after = part.followers(self.window, objects_in_window=self.objects_in_window)
            slices.append((after + after.T) @ index)
        return slices

    def vectors(self, corpus: Corpus, rng: np.random.Generator) -> Vectors:
        return sparse.hstack(self.slices(corpus, rng), format="csr")
