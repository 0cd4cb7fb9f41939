"""A sequence of situations: the words said, and the objects in view."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.errors import LexiconError


@dataclass(frozen=True, eq=False)
class Tokens:
    """The words, or the objects, of a corpus. Situation s has `ids[starts[s]:starts[s + 1]]`.

    An id is an index into `names`. Ids are given in order of first appearance, so nothing that is
    computed from them depends on spelling.
    """

    names: list[str]
    ids: Int64s
    starts: Int64s

    @classmethod
    def of(cls, situations: Iterable[Iterable[str]]) -> "Tokens":
        numbers: dict[str, int] = defaultdict(count().__next__)  # a new name gets the next id
        ids, starts = array("q"), array("q", [0])
        for names in situations:
            ids.extend(map(numbers.__getitem__, names))
            starts.append(len(ids))
        return cls(list(numbers), np.array(ids, np.int64), np.array(starts, np.int64))

    def __len__(self) -> int:
        """The number of different tokens."""
        return len(self.names)

    def by_situation(self) -> list[Int64s]:
        return [self.ids[low:high] for low, high in pairwise(self.starts.tolist())]

    def counts(self) -> sparse.csr_array:
        """The situation x token matrix of counts."""
        shape = (len(self.starts) - 1, len(self))
        matrix = sparse.csr_array((np.ones(len(self.ids)), self.ids, self.starts), shape, copy=True)
        matrix.sum_duplicates()
        return matrix

    def presence(self) -> sparse.csr_array:
        """The situation x token matrix with 1 where a token occurs, however often."""
        matrix = self.counts()
        matrix.data[:] = 1
        return matrix

    @cached_property
    def distinct(self) -> "Tokens":
        """These tokens, with each situation's ids sorted and its repeats removed."""
        present = self.presence()
        return Tokens(self.names, present.indices.astype(np.int64), present.indptr.astype(np.int64))

    def begins_with(self, other: "Tokens") -> bool:
        return (
            self.names[: len(other)] == other.names
            and np.array_equal(self.ids[: len(other.ids)], other.ids)
            and np.array_equal(self.starts[: len(other.starts)], other.starts)
        )

    def head(self, n_situations: int) -> "Tokens":
        starts = self.starts[: n_situations + 1]
        ids = self.ids[: starts[-1]]
        return Tokens(self.names[: ids.max(initial=-1) + 1], ids, starts)


@dataclass(frozen=True, eq=False)
class Corpus:
    """A sequence of situations, each with the words said and the objects in view.

    A word and an object are different tokens, even if they are spelled alike.

    Attributes:
        words: The words, with `names`, `counts()`, `presence()` and `by_situation()`.
        objects: The objects in view, with the same attributes.
    """

    words: Tokens
    objects: Tokens

    @classmethod
    def of_tokens(
        cls, words: Iterable[Sequence[str]], objects: Iterable[Sequence[str]]
    ) -> "Corpus":
        """Make a corpus from each situation's words and objects, without normalising them."""
        corpus = cls(Tokens.of(words), Tokens.of(objects))
        if len(corpus) != len(corpus.objects.starts) - 1:
            raise LexiconError(
                f"There are {len(corpus):,} utterances but {len(corpus.objects.starts) - 1:,} "
                "lists of objects: give one list for each utterance, even if it is empty."
            )
        if not (len(corpus.words) and len(corpus.objects)):
            lacking = "objects" if len(corpus.words) else "words"
            raise LexiconError(f"The corpus is empty: it has no {lacking}.")
        return corpus

    def __len__(self) -> int:
        """The number of situations."""
        return len(self.words.starts) - 1

    def head(self, n_situations: int) -> "Corpus":
        """The first situations. Words and objects keep their ids; later ones are left out."""
        return Corpus(self.words.head(n_situations), self.objects.head(n_situations))
