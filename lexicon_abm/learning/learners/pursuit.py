"""The Pursuit model of Stevens, Gleitman, Trueswell and Yang (2017)."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lexicon_abm._jit.compiling import compilable, compiled
from lexicon_abm._jit.intrinsics import borrowed
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm._utils.limits import MAX_REPEATS
from lexicon_abm.game.stream import Stream, below
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner
from lexicon_abm.learning.learners.pursuit_particles import FOLLOWER

_Rows = tuple[Int64s, Int64s]
"""A ragged array (values, starts), whose row r is `values[starts[r]:starts[r + 1]]`."""

_STRENGTH, _TIES = 0, 1
_UNKNOWN = -1.0


class _Memory(NamedTuple):
    """The associations, stored so that a word's strongest is found without a scan.

    Attributes:
        candidates: For each word, the objects that it ever occurs with. There can be hundreds.
        leaves: For each object, the indices in `trees` of its associations.
        trees: A tournament tree for each word, whose leaves are its candidates' associations. Node
            1 is the root, and node i has the children 2i and 2i + 1. A node holds the greatest
            `_STRENGTH` below it, and as `_TIES` how many leaves have it.
        object_max: Each object's strongest association, or `_UNKNOWN` if it must be found again.
    """

    candidates: _Rows
    leaves: _Rows
    trees: Floats
    object_max: Floats
    objects_met: Int64s
    gamma: float
    stream: Stream


@compilable
def _strongest(tree: Floats, stream: Stream) -> int:
    """The candidate with the greatest strength, drawn uniformly among ties."""
    node, n_leaves = 1, len(tree) // 2
    rank = below(stream, int(tree[1, _TIES]))
    while node < n_leaves:
        node *= 2
        on_left = int(tree[node, _TIES]) if tree[node, _STRENGTH] == tree[1, _STRENGTH] else 0
        if rank >= on_left:
            node, rank = node + 1, rank - on_left
    return node - n_leaves


@compilable
def _reinforce(
    tree: Floats, candidate: int, target: float, gamma: float, object_max: Floats, obj: int
) -> None:
    """Apply A += gamma (target - A) to one association, and update the maxima that depend on it."""
    node = len(tree) // 2 + candidate
    old = tree[node, _STRENGTH]
    new = old + gamma * (target - old)
    if object_max[obj] != _UNKNOWN and max(old, new) >= object_max[obj]:
        object_max[obj] = new if new >= old else _UNKNOWN
    tree[node, _STRENGTH], tree[node, _TIES] = new, 1
    while node > 1:
        own, other = tree[node, _STRENGTH], tree[node ^ 1, _STRENGTH]
        ties = tree[node, _TIES] * (own >= other) + tree[node ^ 1, _TIES] * (other >= own)
        node //= 2
        if tree[node, _STRENGTH] == max(own, other) and tree[node, _TIES] == ties:
            break
        tree[node, _STRENGTH], tree[node, _TIES] = max(own, other), ties


@compiled
def _least_associated(
    in_view: Int64s, object_max: Floats, trees: Floats, leaves: _Rows, stream: Stream
) -> int:
    """The object whose strongest association with any word is weakest."""
    nodes, starts = leaves
    for obj in in_view:
        if object_max[obj] == _UNKNOWN:
            for node in nodes[starts[obj] : starts[obj + 1]]:
                object_max[obj] = max(object_max[obj], trees[node, _STRENGTH])
    weakest = in_view[object_max[in_view] == object_max[in_view].min()]
    return int(weakest[below(stream, len(weakest))])


@compilable
def _update(memory: _Memory, words: Int64s, in_view: Int64s) -> None:
    memory = borrowed(memory)  # counting references to a word's slices would be much of the work
    (candidates, starts), leaves, trees = memory.candidates, memory.leaves, memory.trees
    object_max, objects_met = memory.object_max, memory.objects_met
    gamma, stream = memory.gamma, memory.stream
    if not len(in_view):
        return
    objects_met[0] = max(objects_met[0], in_view[-1] + 1)  # ids follow first appearance
    for word in words:
        own = candidates[starts[word] : starts[word + 1]]
        tree = trees[2 * starts[word] : 2 * starts[word + 1]]
        if tree[1, _TIES] == 0:  # a new word
            obj = _least_associated(in_view, object_max, trees, leaves, stream)
        else:
            guess = _strongest(tree, stream)
            obj = own[guess]
            if obj not in in_view:
                _reinforce(tree, guess, 0.0, gamma, object_max, obj)
                obj = in_view[below(stream, len(in_view))]
        _reinforce(tree, int(np.searchsorted(own, obj)), 1.0, gamma, object_max, obj)


@compiled
def _probabilities(memory: _Memory, smoothing: float, scores: Floats) -> Floats:
    (objects, starts), trees = memory.candidates, memory.trees
    for word in range(len(scores)):
        low, high = starts[word], starts[word + 1]
        strengths = trees[high + low : 2 * high, _STRENGTH]
        total = strengths.sum() + max(memory.objects_met[0], 1) * smoothing
        scores[word] = smoothing / total
        for place in range(low, high):
            scores[word, objects[place]] += strengths[place - low] / total
    return scores


_layouts: WeakKeyDictionary[Corpus, tuple[_Rows, _Rows]] = WeakKeyDictionary()


def _layout(corpus: Corpus) -> tuple[_Rows, _Rows]:
    """Each word's candidates, and each object's leaves. All runs on a corpus share them."""
    if corpus not in _layouts:
        together = (corpus.words.presence().T @ corpus.objects.presence()).tocsr().sorted_indices()
        objects, starts = together.indices.astype(np.int64), together.indptr.astype(np.int64)
        nodes = np.repeat(starts[1:], np.diff(starts)) + np.arange(len(objects))
        by_object = np.argsort(objects, kind="stable")
        firsts = np.searchsorted(objects[by_object], np.arange(len(corpus.objects) + 1))
        _layouts[corpus] = (objects, starts), (nodes[by_object], firsts)
    return _layouts[corpus]


@dataclass(frozen=True)
class Pursuit(CompiledLearner):
    """P(object | word), from testing only each word's best guess (Stevens et al. 2017).

    A new word takes the object in view whose strongest association with any word is weakest, and
    that pair is rewarded. A known word tests its strongest object, which is rewarded if it is in
    view. If not, it is penalised, and a random object in view is rewarded. With N objects met:

        reward:   A(w, o) += gamma (1 - A(w, o))
        penalty:  A(w, o) -= gamma A(w, o)
        P(o | w) = (A(w, o) + lambda_) / (sum over objects p of A(w, p) + N lambda_)

    No threshold is applied. Ties are broken at random, a repeated word counts each time, and
    situations without objects are skipped.

    On people's choices, it chooses in proportion to A + lambda_, and the object that it rewards is
    the one that the person chose. Tests teach nothing. `runs` is then the number of particles.

    Attributes:
        gamma: The learning rate.
        lambda_: The smoothing added to every association.
        runs: The independent learners whose probabilities are averaged before they are evaluated.
            For the performance of one learner, use 1 and average the evaluations over seeds.
    """

    gamma: float = parameter(0.02, 1e-9, 1, fit=(0.01, 1))
    lambda_: float = parameter(0.001, 1e-100, 10**9, fit=(1e-4, 1))
    runs: int = parameter(100, 1, MAX_REPEATS)

    repeats: ClassVar[tuple[str, ...]] = ("words",)
    kernel = _update
    follower = FOLLOWER

    @property
    def participants(self) -> int:  # type: ignore[override]
        return self.runs

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        candidates, leaves = _layout(corpus)
        trees = np.zeros((2 * len(candidates[0]), 2))
        object_max, objects_met = np.zeros(len(corpus.objects)), np.zeros(1, np.int64)
        stream = rng.integers(2**64, size=1, dtype=np.uint64)
        return _Memory(candidates, leaves, trees, object_max, objects_met, self.gamma, stream)

    def recall(self, memory: _Memory) -> Floats:
        shape = len(memory.candidates[1]) - 1, len(memory.object_max)
        return _probabilities(memory, self.lambda_, np.empty(shape))  # NumPy allocates faster
