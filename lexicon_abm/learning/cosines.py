"""Cosines between token vectors, averaged over runs, a block of words at a time."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.learning.learner import TIE

Vectors: TypeAlias = "Floats | sparse.sparray"

_CELLS_AT_ONCE = 2**23
_MOST_DENSE_CELLS = 5 * 10**7
_FULL_ENOUGH_FOR_DENSE = 0.04


class UnitVectors:
    """Token vectors normalised to length 1, so that dot products are cosines. Zero vectors stay 0.

    A sparse matrix's fullest columns are held dense, for speed.
    """

    def __init__(self, vectors: Vectors) -> None:
        if sparse.issparse(vectors):
            columns = sparse.csc_array(vectors, dtype=float)
            n_rows = columns.shape[0]
            filled = np.diff(columns.indptr)
            fullest = np.argsort(-filled, kind="stable")[: _MOST_DENSE_CELLS // n_rows]
            is_dense = np.zeros(len(filled), bool)
            is_dense[fullest] = filled[fullest] > _FULL_ENOUGH_FOR_DENSE * n_rows
            dense = columns[:, is_dense].toarray(order="C")
            rest = columns[:, ~is_dense].tocsr()
        else:
            dense = np.array(vectors, float, order="C")
            rest = sparse.csr_array((len(dense), 0))
        lengths = np.sqrt(np.einsum("ij,ij->i", dense, dense) + rest.multiply(rest).sum(axis=1))
        self.is_finite = bool(np.isfinite(lengths).all())
        if self.is_finite:
            lengths[lengths == 0] = 1
            dense /= lengths[:, None]
            rest.data /= np.repeat(lengths, np.diff(rest.indptr))
        self._dense, self._sparse = dense, rest
        self.n_bytes = dense.nbytes + 16 * rest.nnz

    def cosines(self, rows: Int64s, others: slice) -> Floats:
        cosines: Floats = self._dense[rows] @ self._dense[others].T
        if self._sparse.nnz:
            cosines += (self._sparse[others] @ self._sparse[rows].T).toarray().T
        return cosines


def _blocks(rows: Int64s, n_columns: int) -> list[Int64s]:
    size = max(_CELLS_AT_ONCE // max(n_columns, 2048), 1)
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def _mean(total: Floats, n_runs: int) -> Floats:
    total /= n_runs
    # Rounding must not choose a winner among unrelated tokens.
    total[np.abs(total) < TIE] = 0
    return total


class Cosines:
    """The cosines between a space's vectors, averaged over its runs.

    Attributes:
        word_object: The word x object matrix of cosines.
    """

    def __init__(
        self, runs: Iterable[UnitVectors], n_runs: int, shape: tuple[int, int], *, among_words: bool
    ) -> None:
        n_words, n_objects = shape
        words, total = np.arange(n_words), np.zeros(shape)
        # A small word x word matrix is summed now. For a large one, each run's vectors are kept.
        is_summed = among_words and n_words**2 <= _CELLS_AT_ONCE
        self._word_word = np.zeros((n_words, n_words)) if is_summed else None
        self._runs: list[UnitVectors] = []
        self._n_runs = n_runs
        for run in runs:
            for block in _blocks(words, n_objects):
                total[block] += run.cosines(block, slice(n_words, None))
            if self._word_word is not None:
                self._word_word += run.cosines(words, slice(n_words))
            elif among_words:
                to_come = run.n_bytes * (n_runs - len(self._runs) - 1)
                require_memory(to_come, f"The vectors of {n_runs} runs", "lower `runs`")
                self._runs.append(run)
        self.word_object = _mean(total, n_runs)

    def among_words(self, words: Int64s) -> Iterator[Floats]:
        """Yield the cosines of these words with all words, a block of rows at a time."""
        n_words = len(self.word_object)
        for block in _blocks(words, n_words):
            if self._word_word is not None:
                total = self._word_word[block]
            else:
                total = self._runs[0].cosines(block, slice(n_words))
                for run in self._runs[1:]:
                    total += run.cosines(block, slice(n_words))
            yield _mean(total, self._n_runs)
