"""The associative model of Kachergis, Yu and Shiffrin (2012)."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lexicon_abm._jit.compiling import compilable, compiled
from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.incremental import CompiledLearner

_SMALLEST_LOG = -600.0
_LOG_TOTAL, _MEAN_LOG = 0, 1


class _Memory(NamedTuple):
    """The association matrix M, in logarithms so that it cannot overflow.

    After t situations, log M = logs + t log(alpha). So decay never has to visit every cell.

    Attributes:
        word_sums: For each row x of `logs`, the log of its total T = sum of exp(x), and its
            weighted mean, sum of x exp(x) / T. Its entropy in nats is the first less the second.
        object_sums: The same for each column.
        n_situations: t, in an array so that compiled code can change it.
    """

    logs: Floats
    word_sums: Floats
    object_sums: Floats
    n_situations: Int64s
    log_chi: float
    per_nat: float  # lambda_ / ln 2, the factor on an entropy in nats
    log_alpha: float
    log_initial: float


@compiled
def _update_sums(sums: Floats, token: int, old: float, added: float, new: float) -> None:
    """Update a row's or a column's sums for a cell in which exp(new) = exp(old) + exp(added)."""
    total = np.logaddexp(sums[token, _LOG_TOTAL], added)
    mean = sums[token, _MEAN_LOG] * math.exp(sums[token, _LOG_TOTAL] - total)
    if old > -math.inf:
        mean -= math.exp(old - total) * old
    sums[token, _LOG_TOTAL], sums[token, _MEAN_LOG] = total, mean + math.exp(new - total) * new


@compiled
def _add(
    logs: Floats, word_sums: Floats, object_sums: Floats, word: int, obj: int, added: float
) -> None:
    """Add exp(added) to one association."""
    old = logs[word, obj]
    new = logs[word, obj] = np.logaddexp(old, added)
    _update_sums(word_sums, word, old, added, new)
    _update_sums(object_sums, obj, old, added, new)


@compilable
def _update(memory: _Memory, said: Int64s, in_view: Int64s) -> None:
    logs, word_sums, object_sums, n_situations, log_chi, per_nat, log_alpha, log_initial = memory
    situation = n_situations[0]
    n_situations[0] += 1
    if not (len(said) and len(in_view)):
        return
    # A new word or object starts with the initial association to all that have been met.
    initial = log_initial - situation * log_alpha
    for word in said:
        if word_sums[word, _LOG_TOTAL] == -math.inf:
            for obj in np.flatnonzero(object_sums[:, _LOG_TOTAL] > -math.inf):
                _add(logs, word_sums, object_sums, int(word), int(obj), initial)
    for obj in in_view:
        if object_sums[obj, _LOG_TOTAL] == -math.inf:
            known = word_sums[:, _LOG_TOTAL] > -math.inf
            known[said] = True
            for word in np.flatnonzero(known):
                _add(logs, word_sums, object_sums, int(word), int(obj), initial)
    log_gains = np.empty((len(said), len(in_view)))
    for row, word in enumerate(said):
        for column, obj in enumerate(in_view):
            entropy = word_sums[word, _LOG_TOTAL] - word_sums[word, _MEAN_LOG]
            entropy += object_sums[obj, _LOG_TOTAL] - object_sums[obj, _MEAN_LOG]
            log_gains[row, column] = logs[word, obj] + per_nat * entropy
    log_gains -= log_gains.max()
    log_gains += log_chi - (situation + 1) * log_alpha - math.log(np.exp(log_gains).sum())
    for row, word in enumerate(said):
        for column, obj in enumerate(in_view):
            _add(logs, word_sums, object_sums, word, obj, log_gains[row, column])


def _strengths(logs: Floats) -> Floats:
    """Return exp(logs), in place. Rows that would underflow are scaled up, keeping their order."""
    best = logs.max(axis=1, initial=-np.inf)
    below = np.where(np.isfinite(best), np.maximum(_SMALLEST_LOG - best, 0), 0)
    logs += (below - np.log1p(below))[:, None]
    return np.exp(logs, out=logs)


@compilable
def _score(memory: _Memory, word: int, obj: int) -> float:
    """As a share of the word's total, which cannot underflow, and gives the same choice."""
    total, log = memory.word_sums[word, _LOG_TOTAL], memory.logs[word, obj]
    if total == -math.inf:
        return 0.0
    if memory.object_sums[obj, _LOG_TOTAL] == -math.inf:  # it is new, and starts as in `_update`
        log = memory.log_initial - memory.n_situations[0] * memory.log_alpha
    return math.exp(min(log - total, -_SMALLEST_LOG))


@dataclass(frozen=True)
class Kachergis(CompiledLearner):
    """Associations that compete for attention (Kachergis, Yu and Shiffrin 2012).

    In each situation all associations M decay, and the pairs that are present share a fixed gain:

        a(w, o) = M(w, o) exp(lambda_ (H(w) + H(o))) if w and o are present, and otherwise 0
        M(w, o) = alpha M(w, o) + chi a(w, o) / sum of a over all pairs

    H is the entropy, in bits, of the word's row or the object's column of M, normalised to sum
    to 1. A repeated word counts once, and a situation without words or objects only decays M. A
    word whose strengths all fall below about 1e-260 is scaled back up, so that it keeps its best
    objects and its rank.

    Attributes:
        chi: The weight shared out in each situation.
        lambda_: How much uncertainty, in bits, counts against familiarity.
        alpha: The share of every association that survives a situation.
        initial: The strength of a pair once its word and its object have both been met, together or
            not. Giving it only to pairs seen together yields 11 matches on Rollins instead of 28.
    """

    chi: float = parameter(0.1, 1e-9, 10**9, fit=(1e-3, 20))
    lambda_: float = parameter(0.98, 0, 100, fit=(0, 20))
    alpha: float = parameter(1.0, 0.01, 1, fit=(0.7, 1))
    initial: float = parameter(0.01, 1e-9, 10**9)

    kernel = _update
    score_kernel = _score
    is_random = False

    def start(self, corpus: Corpus, rng: np.random.Generator) -> _Memory:
        n_words, n_objects = len(corpus.words), len(corpus.objects)
        return _Memory(
            logs=np.full((n_words, n_objects), -np.inf),
            word_sums=np.full((n_words, 2), (-np.inf, 0.0)),
            object_sums=np.full((n_objects, 2), (-np.inf, 0.0)),
            n_situations=np.zeros(1, np.int64),
            log_chi=math.log(self.chi),
            per_nat=self.lambda_ / math.log(2),
            log_alpha=math.log(self.alpha),
            log_initial=math.log(self.initial),
        )

    def _with_new_objects(self, memory: Any) -> Any:
        if not isinstance(memory, _Memory):  # a subclass's own
            return memory
        met_words = memory.word_sums[:, _LOG_TOTAL] > -np.inf
        new_objects = memory.object_sums[:, _LOG_TOTAL] == -np.inf
        initial = memory.log_initial - memory.n_situations[0] * memory.log_alpha
        is_new = np.outer(met_words, new_objects)
        return memory._replace(logs=np.where(is_new, initial, memory.logs))

    def recall(self, memory: _Memory) -> Floats:
        return _strengths(memory.logs + memory.n_situations[0] * memory.log_alpha)
