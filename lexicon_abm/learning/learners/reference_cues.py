"""What `Reference` uses besides co-occurrence: bursts, stems and frames, in any language."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import logit

from lexicon_abm._utils.arrays import Floats
from lexicon_abm.learning.corpora.corpus import Tokens

_BURST = 5  # situations on either side
# In letters.
_SHORTEST_STEM = 3
_LONGEST_STEM = 39
_LONGEST_ENDING = 3


def burst_weighted(words: Tokens) -> sparse.csr_array:
    """Return a word x situation matrix with 1 / sqrt(n) where the word occurs.

    n counts the situations with that word within `_BURST` of this one, itself included.
    """
    presence = words.presence().T.tocsr()
    presence.sort_indices()
    # All words' occurrences on one time line, with gaps so that no burst spans two words.
    stride = presence.shape[1] + 2 * _BURST
    moments = np.repeat(np.arange(len(words)) * stride, np.diff(presence.indptr)) + presence.indices
    burst_starts = np.searchsorted(moments, moments - _BURST)
    burst_ends = np.searchsorted(moments, moments + _BURST, "right")
    presence.data = 1 / np.sqrt(burst_ends - burst_starts)
    return presence


def relatives(names: Sequence[str]) -> sparse.csr_array:
    """Return a symmetric word x word matrix with 1 for forms that look morphologically related.

    One begins with the other (dog, doggy), ends with it (bird, bigbird), or replaces its last
    letter by an ending (bunny, bunnies).
    """
    index = {name: number for number, name in enumerate(names)}
    by_stem = defaultdict(list)  # words without their last letter, which an ending may change
    for number, name in enumerate(names):
        if len(name) > _SHORTEST_STEM + 1:
            by_stem[name[:-1]].append(number)
    pairs = set()
    for number, name in enumerate(names):
        for cut in range(_SHORTEST_STEM, min(len(name), _LONGEST_STEM + 1)):
            found = [index.get(name[:cut])]
            if len(name) - cut <= _LONGEST_ENDING:
                found += by_stem.get(name[:cut], [])
            if len(name) - cut >= _SHORTEST_STEM:
                found.append(index.get(name[cut:]))
            pairs |= {(number, other) for other in found if other not in (None, number)}
    ends = np.array(list(pairs | {pair[::-1] for pair in pairs}), int).reshape(-1, 2)
    return sparse.csr_array((np.ones(len(ends)), ends.T), shape=(len(names),) * 2)


class Frames:
    """Bigram counts of each word's left and right neighbours. An utterance boundary is one too."""

    def __init__(self, words: Tokens) -> None:
        boundary = len(words)  # an id that no word has
        spoken = np.flatnonzero(np.diff(words.starts))  # the utterances that are not empty
        before, after = np.roll(words.ids, 1), np.roll(words.ids, -1)
        before[words.starts[spoken]] = boundary
        after[words.starts[spoken + 1] - 1] = boundary
        self._sides = []
        for neighbours in (before, after):
            entries = (np.ones(len(words.ids)), (words.ids, neighbours))
            counts = sparse.csr_array(entries, shape=(len(words), len(words) + 1)).tocoo()
            # Damped, so that a set phrase does not outweigh a variety of uses.
            self._sides.append((counts.row, counts.col, np.sqrt(counts.data)))

    def evidence(self, is_name: Floats) -> Floats:
        """Return what each word's neighbours add to its log odds of being a name.

        `is_name` is each word's present probability of that. Let x(w, c) be the root of the count
        of word w beside neighbour c, and r the mean of `is_name`, weighted by x. Let q(w, c) be
        that mean over the *other* words beside c, smoothed towards r. Each side then adds

            sum over c of x(w, c) (logit q(w, c) - logit r) / sqrt(sum over c of x(w, c))
        """
        total = np.zeros(len(is_name))
        for word, neighbour, weight in self._sides:
            named = weight * is_name[word]
            rate = np.clip(named.sum() / weight.sum(), 1e-6, 1 - 1e-6)
            of_names = np.bincount(neighbour, named)[neighbour] - named
            of_all = np.bincount(neighbour, weight)[neighbour] - weight
            smoothed = np.clip((of_names + 1) / (of_all + 1 / rate), 1e-9, 1 - 1e-9)
            summed = np.bincount(word, weight * (logit(smoothed) - logit(rate)), len(total))
            total += summed / np.sqrt(np.bincount(word, weight, len(total)))
        return total
