"""Latent semantic analysis."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import xlogy

from lexicon_abm._utils.arrays import Floats
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.episodes import Episodes
from lexicon_abm.learning.learner import TIE
from lexicon_abm.learning.spaces import Space, require_memory_for_vectors

_LARGEST_DIRECT = 2000


def _log_entropy(counts: sparse.csr_array) -> sparse.csr_array:
    terms = counts.copy()
    probabilities = counts.data / np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    terms.data = xlogy(probabilities, probabilities)
    weights = 1 + terms.sum(axis=1) / np.log(max(counts.shape[1], 2))
    weights[weights < TIE] = 0
    return sparse.diags_array(weights) @ counts.log1p()


def _truncated_svd(
    matrix: sparse.csr_array, k: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return up to k largest eigenvalues of M M', descending, and their eigenvectors.

    These are the squared singular values of the matrix M, and its left singular vectors.
    """
    side = matrix.shape[0]
    if side <= max(_LARGEST_DIRECT, 2 * k):
        eigenvalues, singular_vectors = np.linalg.eigh((matrix @ matrix.T).toarray())
    else:
        with progress_bar(0, "step", shown=True, label="Lsa") as bar:

            def multiply(vector: Floats) -> Floats:
                bar.update()
                return np.asarray(matrix @ (matrix.T @ vector))

            gram = LinearOperator((side, side), multiply, dtype=float)
            eigenvalues, singular_vectors = eigsh(gram, k, v0=rng.standard_normal(side))
    order = np.argsort(-eigenvalues)[:k]
    return eigenvalues[order], singular_vectors[:, order]


@dataclass(frozen=True)
class Lsa(Space):
    """A truncated singular value decomposition of token counts (Landauer and Dumais 1997).

        X(t, s) = log(1 + count of token t in situation s) (1 - H(t) / log N)

    H(t) is the entropy of the token's distribution over the N situations. With X = U S V', the
    vectors are the rows of U S. Above 2,000 tokens and 2,000 situations, the solver is iterative
    and starts from a random vector.

    Attributes:
        dimensions: The most singular values kept. Any that tie with a dropped one are dropped.
    """

    dimensions: int = parameter(200, 1)

    participants = 1  # `rng` only gives the solver its starting vector

    def vectors(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        weighted = _log_entropy(Episodes.of(corpus).counts())
        require_memory_for_vectors(weighted.shape[0], min(self.dimensions, *weighted.shape))
        if not weighted.count_nonzero():
            return np.zeros((weighted.shape[0], 1))
        is_wide = weighted.shape[0] <= weighted.shape[1]
        eigenvalues, singular_vectors = _truncated_svd(
            weighted if is_wide else weighted.T, self.dimensions + 1, rng
        )
        first_dropped = max(eigenvalues[-1], 0) if len(eigenvalues) > self.dimensions else 0
        is_kept = eigenvalues > first_dropped + 1e-12 * eigenvalues[0]
        singular_vectors = singular_vectors[:, is_kept]
        if is_wide:
            vectors: Floats = singular_vectors * np.sqrt(eigenvalues[is_kept])
        else:
            vectors = weighted @ singular_vectors  # X V = U S
        # A token outside the kept dimensions is only rounding error, which a cosine would magnify.
        vectors[np.linalg.norm(vectors, axis=1) < TIE * np.sqrt(eigenvalues[0])] = 0
        return vectors
