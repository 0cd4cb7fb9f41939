"""Incremental semantic analysis."""

from dataclasses import dataclass
from math import exp

import numpy as np

from lexicon_abm._jit.compiling import compiled
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm._utils.limits import MAX_REPEATS
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.episodes import Episodes
from lexicon_abm.learning.spaces import (
    Space,
    default_runs,
    require_memory_for_vectors,
    ternary_vectors,
)

_EPISODES_AT_ONCE = 2000
_NEGLIGIBLE = 1e-30


@compiled
def _update_histories(
    history: Floats,
    occurrences: Int64s,
    ids: Int64s,
    starts: Int64s,
    nonzero_at: Int64s,
    signs: Floats,
    window: int,
    first_unbounded: int,
    impact: float,
    decay: float,
) -> None:
    """Apply the update of `Isa` to `history`, for each token of these episodes in turn.

    Token t's signature has the values `signs[t]` at the indices `nonzero_at[t]`. Tokens with ids
    from `first_unbounded` on, the objects, count as within every window of their episode.
    """
    for episode in range(len(starts) - 1):
        for here in range(starts[episode], starts[episode + 1]):
            token = ids[here]
            target = history[token]
            for there in range(starts[episode], starts[episode + 1]):
                other = ids[there]
                is_far = abs(there - here) > window and max(token, other) < first_unbounded
                if there == here or is_far:
                    continue
                m = exp(-occurrences[other] / decay)
                if m > _NEGLIGIBLE:
                    source = history[other]
                    for dimension in range(len(target)):
                        target[dimension] += impact * m * source[dimension]
                for k in range(nonzero_at.shape[1]):
                    target[nonzero_at[other, k]] += impact * (1 - m) * signs[other, k]
            occurrences[token] += 1


@dataclass(frozen=True)
class Isa(Space):
    """Incremental semantic analysis, a variant of random indexing (Baroni, Lenci and Onnis 2007).

    Each token has a fixed sparse random vector, its signature, and a learned one, its history.
    When token t occurs, each token c in its window changes t's history:

        history(t) += impact (m history(c) + (1 - m) signature(c))
        m = exp(-occurrences of c so far / decay)

    Attributes:
        dimensions: The length of a signature.
        nonzeros: How many of its elements are +1 or -1.
        window: The tokens counted on each side.
        impact: The size of an update.
        decay: The occurrences after which a token's history weighs 1/e.
        objects_in_window: Count every object as adjacent to every other token of its episode.
        runs: The runs over which cosines are averaged. 0 takes 100, or fewer on a large corpus.
    """

    dimensions: int = parameter(1800, 1)
    nonzeros: int = parameter(4, 1, "dimensions")
    window: int = parameter(5, 1, 10**6)
    impact: float = parameter(0.003, 1e-9, 1)
    decay: float = parameter(100.0, 1e-9, 10**9)
    objects_in_window: bool = parameter(False)
    runs: int = parameter(0, 0, MAX_REPEATS)
    reads_order = True
    participants = 1  # whose cosines are already a mean over `runs`

    def n_runs(self, corpus: Corpus) -> int:
        return self.runs or default_runs(corpus)

    def vectors(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        episodes = Episodes.of(corpus)
        n_tokens = episodes.n_tokens
        require_memory_for_vectors(n_tokens, self.dimensions)
        signatures = ternary_vectors(n_tokens, self.dimensions, self.nonzeros, rng)
        nonzero_at = signatures.indices.astype(np.int64).reshape(n_tokens, -1)
        signs = signatures.data.reshape(n_tokens, -1)
        history, occurrences = np.zeros((n_tokens, self.dimensions)), np.zeros(n_tokens, np.int64)
        first_unbounded = episodes.n_words if self.objects_in_window else n_tokens
        parameters = (self.window, first_unbounded, self.impact, self.decay)
        is_long = len(corpus) > _EPISODES_AT_ONCE and self.n_runs(corpus) == 1
        with progress_bar(len(corpus), "situation", shown=is_long, label="Isa") as bar:
            for first in range(0, len(corpus), _EPISODES_AT_ONCE):
                part = episodes.part(first, first + _EPISODES_AT_ONCE)
                _update_histories(
                    history, occurrences, part.ids, part.starts, nonzero_at, signs, *parameters
                )
                bar.update(len(part))
        if not max(history.max(), -history.min()) < 1e150:
            raise LexiconError("The vectors grew without bound: lower `impact` or `decay`.")
        return history
