"""Simulated annealing over lexicons, for the model of Frank, Goodman and Tenenbaum."""

import math
from itertools import pairwise

import numpy as np
from scipy import sparse

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learners.frank_posterior import Pair, Posterior

_DRIFT = 0.01  # the change in log Z after which all situations are rescored
_LONGEST_EXTRAPOLATION = 0.05  # a move that changes log Z by more is scored exactly
_SHORTLIST = 10  # the words that hill climbing tries for each object
_MOST_CLIMBS = 20
_ROUNDING = 1e-7


class _Proposals:
    """For each row of a sparse matrix of weights, a distribution over its nonzero columns."""

    def __init__(self, weights: sparse.csr_array) -> None:
        spans = [slice(low, high) for low, high in pairwise(weights.indptr.tolist())]
        self.ids: list[Int64s] = [weights.indices[span] for span in spans]
        self.weights: list[Floats] = [weights.data[span] for span in spans]
        self._cumulative = [row.cumsum() for row in self.weights]

    def draw(self, row: int, uniform: float) -> int:
        cumulative = self._cumulative[row]
        return int(self.ids[row][cumulative.searchsorted(uniform * cumulative[-1])])

    def strongest(self, row: int, rng: np.random.Generator) -> list[int]:
        order = np.lexsort((rng.random(len(self.ids[row])), -self.weights[row]))
        return [int(partner) for partner in self.ids[row][order[:_SHORTLIST]]]


def _proposal_weights(corpus: Corpus) -> sparse.csr_array:
    """Return word x object weights: 0.1 + d ** 2 for pairs that co-occur, and 0 for the rest.

    For a pair seen n times and expected e times, d = n log(n / e) - n + e, which is half the
    Poisson deviance. It is 0 if n <= e.
    """
    words, objects = corpus.words.presence(), corpus.objects.presence()
    both = (words.T @ objects).tocoo()
    expected = words.sum(axis=0)[both.row] * objects.sum(axis=0)[both.col] / len(corpus)
    half_deviance = both.data * np.log(both.data / expected) - both.data + expected
    both.data = 0.1 + np.where(both.data > expected, half_deviance, 0) ** 2
    return both.tocsr()


class Search:
    """Searches for the lexicon that maximises a `Posterior`. A move is a list of pairs to toggle.

    Each situation's referential term is cached, and a move rescores only the situations that show
    its objects. A word that enters or leaves the lexicon also changes the normaliser Z, and so
    every other situation. The cache therefore holds the terms at a fixed Z, and the difference is
    extrapolated linearly in log Z.
    """

    def __init__(self, corpus: Corpus, posterior: Posterior, rng: np.random.Generator) -> None:
        self._posterior, self._rng = posterior, rng
        shown = corpus.objects.presence().tocsc()
        self._situations_with = np.split(shown.indices.astype(np.int64), shown.indptr[1:-1])
        weights = _proposal_weights(corpus)
        self._objects_of, self._words_of = _Proposals(weights), _Proposals(weights.T.tocsr())
        self._nameable = [obj for obj, words in enumerate(self._words_of.ids) if len(words)]
        self._pairs: list[Pair] = []
        self._terms = np.zeros((2, len(corpus)))
        self._rescore_all()

    def _rescore_all(self) -> None:
        self._cached_normaliser = self._posterior.normaliser
        situations = self._posterior.situations
        self._terms[:, situations] = self._posterior.referential_terms(
            situations, self._cached_normaliser
        )
        self._totals = self._terms.sum(axis=1)
        self.log_posterior: float = self._posterior.nonreferential_part() + self._totals[0]

    def _attempt(self, move: list[Pair], least_gain: float) -> bool:
        """Make the move if it raises the log posterior by `least_gain`, and say whether it did."""
        posterior = self._posterior
        for pair in move:
            posterior.toggle(pair)
        drift = math.log(posterior.normaliser / self._cached_normaliser)
        first_object, last_object = move[0][1], move[-1][1]
        situations = self._situations_with[first_object]
        if last_object != first_object:
            situations = np.union1d(situations, self._situations_with[last_object])
        terms = posterior.referential_terms(situations, self._cached_normaliser)
        totals = self._totals + (terms - self._terms.take(situations, axis=1)).sum(axis=1)
        if abs(drift) > _LONGEST_EXTRAPOLATION:
            log_posterior = posterior.log_posterior()
        else:
            log_posterior = posterior.nonreferential_part() + totals[0] + drift * totals[1]
        if log_posterior - self.log_posterior < least_gain:
            for pair in move:
                posterior.toggle(pair)
            return False
        for pair in move:
            if posterior.in_lexicon[pair]:
                self._pairs.append(pair)
            else:
                self._pairs.remove(pair)
        self._terms[:, situations], self._totals, self.log_posterior = terms, totals, log_posterior
        if abs(drift) > _DRIFT:
            self._rescore_all()
        return True

    def _propose(self) -> list[Pair]:
        """Draw a move: add a pair (40%), delete one (30%), or swap its word or object (15% each).

        The move is empty if its new pair is already in the lexicon.
        """
        kind, which, partner = self._rng.random(3).tolist()
        if kind < 0.4 or not self._pairs:
            obj = self._nameable[int(which * len(self._nameable))]
            new = self._words_of.draw(obj, partner), obj
            return [] if self._posterior.in_lexicon[new] else [new]
        old = self._pairs[int(which * len(self._pairs))]
        word, obj = old
        if kind < 0.7:
            return [old]
        if kind < 0.85:
            new = self._words_of.draw(obj, partner), obj
        else:
            new = word, self._objects_of.draw(word, partner)
        return [] if self._posterior.in_lexicon[new] else [old, new]

    def anneal(self, steps: int, first: float, last: float) -> None:
        """Cool geometrically between two temperatures, and return to the best lexicon met."""
        if not self._nameable:
            return
        best_log_posterior, best = self.log_posterior, list(self._pairs)
        with progress_bar(steps, "step", shown=True, label="frank") as bar:
            for step in range(steps):
                temperature = first * (last / first) ** (step / max(steps - 1, 1))
                if move := self._propose():
                    # Metropolis: accept with probability min(1, exp(gain / temperature)).
                    self._attempt(move, -temperature * self._rng.exponential())
                    if self.log_posterior > best_log_posterior + _ROUNDING:
                        best_log_posterior, best = self.log_posterior, list(self._pairs)
                bar.update()
        for pair in set(best) ^ set(self._pairs):
            self._posterior.toggle(pair)
        self._pairs = best
        self._rescore_all()

    def _improve(self, obj: int) -> bool:
        """Try to delete, add and swap this object's words, and say whether any move gained."""
        in_lexicon = self._posterior.in_lexicon
        names = self._rng.permutation([word for word, named in self._pairs if named == obj])
        shortlist = self._words_of.strongest(obj, self._rng)
        moves = [[(word, obj)] for word in (*names.tolist(), *shortlist)]
        moves += [[(old, obj), (new, obj)] for old in names.tolist() for new in shortlist]
        improved = False
        for move in moves:
            if len(move) == 1 or (in_lexicon[move[0]] and not in_lexicon[move[1]]):
                improved |= self._attempt(move, _ROUNDING)
        return improved

    def hill_climb(self) -> None:
        """Make every improving move among each object's likeliest words, in repeated passes."""
        for _ in range(_MOST_CLIMBS):
            improved = False
            with progress_bar(len(self._nameable), "object", shown=True, label="frank") as bar:
                for obj in self._rng.permutation(self._nameable).tolist():
                    improved |= self._improve(obj)
                    bar.update()
            if not improved:
                return
