"""Predication: a word's neighbours in a space vote for its object."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.cosines import Cosines
from lexicon_abm.learning.learner import TIE, ChoosesBest
from lexicon_abm.learning.spaces import Space


def activations(among_words: Floats, word_object: Floats, n_neighbors: int, power: float) -> Floats:
    """Return the scores of `Predication` for a block of words, with a column for each object.

    `among_words` holds those words' cosines with all words, and `word_object` all words' cosines
    with the objects. Words that tie for the last places among the neighbours share them equally.
    """
    places = min(n_neighbors, among_words.shape[1])
    cutoffs = np.partition(among_words, -places, axis=1)[:, -places].copy()
    rows, neighbors = np.nonzero(among_words >= np.maximum(cutoffs - TIE, TIE)[:, None])
    cosines = among_words[rows, neighbors]
    is_tied = cosines <= cutoffs[rows] + TIE
    n_tied = np.bincount(rows[is_tied], minlength=len(cutoffs))
    n_above = np.bincount(rows[~is_tied], minlength=len(cutoffs))
    shares = np.where(is_tied, ((places - n_above) / np.maximum(n_tied, 1))[rows], 1)
    weights = shares * np.minimum(cosines, 1) ** power
    return np.asarray(
        sparse.csr_array((weights, (rows, neighbors)), among_words.shape) @ word_object
    )


@dataclass(frozen=True)
class Predication(ChoosesBest):
    """Scores a pair through the word's nearest neighbours in a semantic space.

        score(w, o) = sum over the neighbours j of w of cos(w, j) ** power x cos(j, o)

    This reads `o_j` in Equation 3 of Kievit-Kylar et al. as the object being scored. Cosines are
    averaged over runs before neighbours are chosen, and words that tie for the last places share
    them. Its time grows with the square of the vocabulary. Above about 2,900 words it works in
    blocks and holds every run's vectors, and refuses runs that would not fit in memory.

    Attributes:
        space: Any semantic space.
        n_neighbors: How many of the nearest words vote, the word itself included. The default was
            chosen for `beagle` on the Rollins gold lexicon.
        power: How strongly nearer neighbours are favoured. One with no positive cosine has no vote.
    """

    space: Space
    n_neighbors: int = parameter(50, 1)
    power: float = parameter(1.0, 0, 1000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.space, Space):
            raise LexiconError(
                f"Predication needs a semantic space, such as Beagle(), not {self.space!r}."
            )

    @property
    def is_random(self) -> bool:  # type: ignore[override]
        return self.space.is_random

    @property
    def participants(self) -> int:  # type: ignore[override]
        return self.space.participants

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        return self.score_cosines(self.space.cosines(corpus, rng))

    def score_cosines(self, cosines: Cosines) -> Floats:
        """The scores, from the space's cosines if they are already computed."""
        scores, done = np.empty_like(cosines.word_object), 0
        with progress_bar(len(scores), "word", shown=True, label="Predication") as bar:
            for block in cosines.among_words(np.arange(len(scores))):
                scores[done : done + len(block)] = activations(
                    block, cosines.word_object, self.n_neighbors, self.power
                )
                done += len(block)
                bar.update(len(block))
        return scores
