"""What a semantic space is: a vector for every word and object, compared by cosine."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import require_memory
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.cosines import Cosines, UnitVectors, Vectors
from lexicon_abm.learning.learner import ChoosesBest


class Space(ChoosesBest):
    """A semantic space: a pair's score is the cosine of the word's vector and the object's.

    Implement `vectors(corpus, rng)`, which returns a dense or sparse matrix with a row for each
    word and then for each object. A zero vector, or a cosine within 1e-10 of zero, scores 0.

    A random space averages its cosines over `n_runs`. With `runs=0`, the built-in ones take 100 for
    up to 500 different tokens and 10,000 in all, 10 for up to 2,500 and 100,000, and else 1.

    Windows stop at the ends of a situation. Objects come last, so early words miss them and their
    order matters, unless `objects_in_window` is set. It then matters only to `Isa`, whose updates
    are sequential.
    """

    @abstractmethod
    def vectors(self, corpus: Corpus, rng: np.random.Generator) -> Vectors:
        """A dense or sparse matrix with a row for each word and then a row for each object."""

    def n_runs(self, corpus: Corpus) -> int:
        """The number of calls of `vectors` over which cosines are averaged."""
        return 1

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        return self.cosines(corpus, rng, among_words=False).word_object

    def cosines(
        self, corpus: Corpus, rng: np.random.Generator, *, among_words: bool = True
    ) -> Cosines:
        """The cosines of words with objects and, for predication, with each other."""
        n_runs = checked_number("n_runs", self.n_runs(corpus), int, 1)
        shape = (len(corpus.words), len(corpus.objects))
        return Cosines(self._runs(corpus, rng, n_runs), n_runs, shape, among_words=among_words)

    def _runs(self, corpus: Corpus, rng: np.random.Generator, n_runs: int) -> Iterator[UnitVectors]:
        with progress_bar(n_runs, "run", shown=n_runs > 1, label=type(self).__name__) as bar:
            for _ in range(n_runs):
                yield self._unit_vectors(corpus, rng)
                bar.update()

    def _unit_vectors(self, corpus: Corpus, rng: np.random.Generator) -> UnitVectors:
        vectors = self.vectors(corpus, rng)
        n_tokens = len(corpus.words) + len(corpus.objects)
        shape = np.shape(vectors)
        if len(shape) == 2 and shape[0] == n_tokens:
            unit_vectors = UnitVectors(vectors)
            if unit_vectors.is_finite:
                return unit_vectors
        raise LexiconError(
            f"{type(self).__name__}.vectors must return a matrix of finite numbers with "
            f"{n_tokens:,} rows: one for each word and then one for each object."
        )


def default_runs(corpus: Corpus) -> int:
    """Return 100, 10 or 1 runs for a random space, so that together they take seconds."""
    n_tokens = len(corpus.words) + len(corpus.objects)
    length = len(corpus.words.ids) + len(corpus.objects.ids)
    if n_tokens <= 500 and length <= 10_000:
        return 100
    return 10 if n_tokens <= 2_500 and length <= 100_000 else 1


def require_memory_for_vectors(n_tokens: int, dimensions: int) -> None:
    what = f"{n_tokens:,} vectors of {dimensions:,} numbers"
    require_memory(32 * n_tokens * dimensions, what, "lower `dimensions` or drop rare words")


def ternary_vectors(
    n_tokens: int, dimensions: int, nonzeros: int, rng: np.random.Generator
) -> sparse.csr_array:
    """Draw the index vectors of random indexing: +1 or -1 at `nonzeros` places, 0 elsewhere."""
    places = np.empty((n_tokens, nonzeros), np.int64)
    # Floyd's sampling without replacement, for all tokens at once.
    for column, last in enumerate(range(dimensions - nonzeros, dimensions)):
        drawn = rng.integers(last + 1, size=n_tokens)
        places[:, column] = np.where((drawn == places[:, :column].T).any(axis=0), last, drawn)
    signs = rng.choice([-1.0, 1.0], places.size)
    starts = np.arange(n_tokens + 1) * nonzeros
    return sparse.csr_array((signs, places.ravel(), starts), (n_tokens, dimensions))
