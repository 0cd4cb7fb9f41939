"""BEAGLE: bound encoding of the aggregate language environment."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import MAX_REPEATS
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.episodes import Episodes
from lexicon_abm.learning.spaces import Space, default_runs, require_memory_for_vectors

LONGEST_WITH_ORDER = 300_000
_POSITIONS_AT_ONCE = 500


@dataclass(frozen=True)
class Beagle(Space):
    """A token's vector sums the random vectors of its contexts (Jones and Mewhort 2007).

        memory(t) = sum over tokens u of C(t, u) environment(u)

    C(t, u) counts how often t and u occur at two different positions of one situation, so a
    repeated token is its own context. The elements of an environment vector are drawn from a normal
    distribution with variance 1 / dimensions. There is no stop list.

    Attributes:
        dimensions: The length of a vector.
        order: Also add each n-gram around the token, with a placeholder in its place, bound left to
            right by circular convolution with a different permutation of each side. This takes a
            corpus of up to 300,000 words and objects in all.
        max_ngram: The most tokens in such an n-gram.
        runs: The runs over which cosines are averaged. 0 takes 100, or fewer on a large corpus, and
            a tenth as many with `order`.
    """

    dimensions: int = parameter(500, 1)
    order: bool = parameter(False)
    max_ngram: int = parameter(7, 2)
    runs: int = parameter(0, 0, MAX_REPEATS)

    participants = 1  # whose cosines are already a mean over `runs`

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.max_ngram != Beagle.max_ngram and not self.order:
            raise LexiconError("`max_ngram` has no effect without `order`: set order=true.")

    def n_runs(self, corpus: Corpus) -> int:
        return self.runs or max(default_runs(corpus) // (10 if self.order else 1), 1)

    def vectors(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        episodes = Episodes.of(corpus)
        if self.order and len(episodes.ids) > LONGEST_WITH_ORDER:
            raise LexiconError(
                f"`order` reads at most {LONGEST_WITH_ORDER:,} words and objects, and the corpus "
                f"has {len(episodes.ids):,}: turn it off or use fewer situations."
            )
        require_memory_for_vectors(episodes.n_tokens, self.dimensions)
        environment = rng.normal(0, self.dimensions**-0.5, (episodes.n_tokens, self.dimensions))
        memory: Floats = episodes.together() @ environment
        if self.order:
            with progress_bar(
                len(episodes.ids), "token", shown=self.n_runs(corpus) == 1, label="Beagle"
            ) as bar:
                binder = _Binder(episodes, environment, self.max_ngram, rng)
                for first in range(0, len(episodes.ids), _POSITIONS_AT_ONCE):
                    bar.update(binder.add_ngrams(memory, first))
        return memory


class _Binder:
    """Encodes word order: bind(a, b) is the circular convolution of a and b, computed by FFT.

    The two operands are first permuted differently, so that bind(a, b) differs from bind(b, a).
    """

    def __init__(
        self, episodes: Episodes, environment: Floats, max_ngram: int, rng: np.random.Generator
    ) -> None:
        size = environment.shape[1]
        self.ids, self.environment = episodes.ids, environment
        # For each position, how many of the following tokens its longest n-gram includes.
        self.reach = np.minimum(episodes.remaining(), min(max_ngram - 1, len(self.ids)))
        self.placeholder = rng.normal(0, size**-0.5, size)
        self.left_permutation = rng.permutation(size)
        right_permutation = rng.permutation(size)
        self.spectra = fft.rfft(environment[:, right_permutation])
        self.placeholder_spectrum = fft.rfft(self.placeholder[right_permutation])

    def bind(self, left: Floats, right_spectra: NDArray[np.complex128]) -> Floats:
        spectra = fft.rfft(left.take(self.left_permutation, axis=1)) * right_spectra
        return np.asarray(fft.irfft(spectra, len(self.left_permutation)))

    def add_ngrams(self, memory: Floats, first: int) -> int:
        """Add the n-grams that start at one block of positions, and return the block's size."""
        # Longest first, so that the n-grams that can still grow are always the leading rows.
        starts = first + np.argsort(-self.reach[first : first + _POSITIONS_AT_ONCE], kind="stable")
        reach = self.reach[starts]
        tokens = [self.ids[starts[reach >= step] + step] for step in range(reach[0] + 1)]
        # The placeholder takes each place in turn. `prefix` binds the tokens before that place, and
        # `total` sums the n-grams of all lengths, for the tokens that the placeholder stands for.
        prefix = self.environment[tokens[0]]
        for step, targets in enumerate(tokens):
            if step == 0:
                ngram = np.tile(self.placeholder, (len(targets), 1))
                total = np.zeros_like(ngram)
            else:
                total = ngram = self.bind(prefix[: len(targets)], self.placeholder_spectrum)
                prefix = self.bind(prefix[: len(targets)], self.spectra[targets])
            for following in tokens[step + 1 :]:
                ngram = self.bind(ngram[: len(following)], self.spectra[following])
                total[: len(following)] += ngram
            distinct, rows = np.unique(targets, return_inverse=True)
            sum_by_token = sparse.csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))))
            memory[distinct] += sum_by_token @ total
        return len(starts)
