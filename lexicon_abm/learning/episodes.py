"""A corpus as the semantic spaces read it: each situation is its words and then its objects."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.limits import require_memory
from lexicon_abm.learning.corpora.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Episodes:
    """A corpus as a semantic space reads it: each situation's words, and then its objects.

    An *episode* is one such sequence, the space's document, and a *token* is a word or an object.
    Make one with `Episodes.of(corpus)`.

    Attributes:
        ids: The tokens of all episodes. Object o is the token `n_words + o`.
        starts: Episode e is `ids[starts[e]:starts[e + 1]]`.
        n_words: The number of different words.
        n_tokens: The number of different words and objects.
    """

    ids: Int64s
    starts: Int64s
    n_words: int
    n_tokens: int

    @classmethod
    def of(cls, corpus: Corpus) -> "Episodes":
        """The episodes of a corpus."""
        words, objects = corpus.words, corpus.objects
        after_words = np.repeat(words.starts[1:], np.diff(objects.starts))
        ids = np.insert(words.ids, after_words, objects.ids + len(words))
        return cls(ids, words.starts + objects.starts, len(words), len(words) + len(objects))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def part(self, first: int, stop: int) -> "Episodes":
        """The episodes from `first` to before `stop`, with the same token ids."""
        starts = self.starts[first : stop + 1]
        ids = self.ids[starts[0] : starts[-1]]
        return Episodes(ids, starts - starts[0], self.n_words, self.n_tokens)

    def counts(self) -> sparse.csr_array:
        """The token x episode matrix of counts."""
        shape = (len(self), self.n_tokens)
        matrix = sparse.csr_array((np.ones(len(self.ids)), self.ids, self.starts), shape, copy=True)
        matrix.sum_duplicates()
        return matrix.T.tocsr()

    def remaining(self) -> Int64s:
        """For each position, how many tokens of its episode follow it."""
        return np.repeat(self.starts[1:], np.diff(self.starts)) - np.arange(len(self.ids)) - 1

    def together(self) -> sparse.csr_array:
        """The token x token co-occurrence matrix: pairs of different positions in one episode."""
        n_pairs = min(np.square(np.diff(self.starts)).sum(), self.n_tokens**2)
        require_memory(32 * n_pairs, "The pairs of tokens", "split the longest situations")
        counts = self.counts()
        return (counts @ counts.T - sparse.diags_array(counts.sum(axis=1))).tocsr()

    def followers(
        self, window: int, *, ramped: bool = False, objects_in_window: bool = False
    ) -> sparse.csr_array:
        """The token x token matrix of how often the column follows the row within the window.

        If `ramped`, a pair weighs `window` when adjacent and 1 at the window's edge. With
        `objects_in_window`, each object directly follows every word. Objects have no order among
        themselves, so a pair of them counts half each way.
        """
        shape = (self.n_tokens, self.n_tokens)
        matrix, remaining = sparse.csr_array(shape), self.remaining()
        for distance in range(1, min(window, remaining.max(initial=0)) + 1):
            at = np.flatnonzero(remaining >= distance)
            if objects_in_window:
                at = at[self.ids[at + distance] < self.n_words]
            weights = np.full(len(at), window + 1.0 - distance if ramped else 1.0)
            matrix += sparse.csr_array((weights, (self.ids[at], self.ids[at + distance])), shape)
        if objects_in_window:
            is_object = np.arange(self.n_tokens) >= self.n_words
            shares = sparse.diags_array(np.where(is_object, 0.5, 1))
            adjacent = sparse.diags_array(is_object * float(window if ramped else 1))
            matrix += shares @ self.together() @ adjacent
        return matrix
