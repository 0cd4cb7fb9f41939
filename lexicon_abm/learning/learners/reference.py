"""The default learner: the odds that a word *refers* to an object, rather than just goes with it.

Its constants are round numbers, chosen on generated corpora and fitted to no real one.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import betaln, xlogy

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import parameter
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.learner import ChoosesBest
from lexicon_abm.learning.learners.reference_cues import Frames, burst_weighted, relatives

_NAME_IN_VIEW = 4.0  # a name's object is in view at a rate drawn from Beta(4, 1)
_ASSOCIATES = 0.2  # the prior probability that a word which is no name is an associate
_NAMES_PER_OBJECT = 2.0  # expected a priori
_SAME_AS_RELATIVE = 0.5  # the most that related forms add to a pair's prior odds
_PRUNING_MARGIN = 15.0  # in log likelihood: an object so far below a word's best is dropped
_ROUNDS = 20


class _Candidates(NamedTuple):
    """The word-object pairs worth scoring, with an element for each pair in every array."""

    words: Int64s
    objects: Int64s
    together: Floats  # k(w, o)
    evidence: Floats  # the log Bayes factor of naming the object, against being no name at all


def _logsumexp_by_word(logs: Floats, words: Int64s, rest: Floats) -> Floats:
    """For each word w, return log(exp(rest[w]) + sum of exp(logs[words == w]))."""
    top = rest.copy()
    np.maximum.at(top, words, logs)
    sums = np.bincount(words, np.exp(logs - top[words]), len(rest)) + np.exp(rest - top)
    return np.asarray(top + np.log(sums))


def _candidates(corpus: Corpus) -> _Candidates:
    """Find the pairs that co-occur at least at the object's base rate, and their Bayes factors."""
    said = burst_weighted(corpus.words)
    pairs = (said @ corpus.objects.presence()).tocoo()
    uses = said.sum(axis=1)
    base_rates = np.minimum(pairs.sum(axis=0) / uses.sum(), 1)
    is_kept = pairs.data >= uses[pairs.row] * base_rates[pairs.col] * (1 - 1e-9)
    words, objects, seen = pairs.row[is_kept], pairs.col[is_kept], pairs.data[is_kept]
    unseen = np.maximum(uses[words] - seen, 0)

    # Log likelihoods. The last three are relative to the first.
    rate = base_rates[objects]
    by_chance = xlogy(seen, rate) + xlogy(unseen, np.maximum(1 - rate, 1e-12))
    as_name = betaln(seen + _NAME_IN_VIEW, unseen + 1) + np.log(_NAME_IN_VIEW) - by_chance
    as_associate = betaln(seen + 1, unseen + 1) - by_chance
    as_no_name = _logsumexp_by_word(
        as_associate + np.log(_ASSOCIATES / len(base_rates)),
        words,
        np.full(len(uses), np.log1p(-_ASSOCIATES)),
    )
    evidence = as_name - as_no_name[words]

    best = np.full(len(uses), -np.inf)
    np.maximum.at(best, words, as_name)
    near = as_name > best[words] - _PRUNING_MARGIN
    return _Candidates(words[near], objects[near], seen[near], evidence[near])


@dataclass(frozen=True)
class Reference(ChoosesBest):
    """Scores the posterior log odds that a word names an object, and keeps the pairs above 0.

    Word w is used n times, k(w, o) of them with object o in view. A burst of m uses within five
    utterances of each other counts as √m. The likelihood is r ** k (1 - r) ** (n - k), where the
    rate r depends on what the word is:

        the name of o:                          r ~ Beta(4, 1)
        an associate of o, such as its sound:   r ~ Beta(1, 1)
        unrelated to o:                         r = the base rate at which o is in view

    A fifth of the words that are not names are associates, a priori. The prior odds of naming o,
    against being no name, are min(2 / number of words, 1 / number of objects). The three cues below
    adjust those odds. They depend on the posterior, so the two are updated in turn for 20 rounds.

    Attributes:
        competition: Mutual exclusivity. The prior odds are multiplied by k / (k + c), where c is
            the sum of P(v names o) k(v, o) over other words v, except those with the same stem.
        frames: A word is likelier to be a name if other names have its neighbours, or its place at
            the edge of an utterance.
        stems: A form is likelier to name what a form with the same stem names.
    """

    competition: bool = parameter(True)
    frames: bool = parameter(True)
    stems: bool = parameter(True)

    threshold: ClassVar[float | None] = 0.0
    is_random = False

    def score(self, corpus: Corpus, rng: np.random.Generator) -> Floats:
        n_words, n_objects = len(corpus.words), len(corpus.objects)
        shape = (n_words, n_objects)
        scores = np.full(shape, -np.inf)
        words, objects, together, evidence = _candidates(corpus)
        if len(words) == 0:
            return scores
        frames = Frames(corpus.words)
        related = relatives(corpus.words.names) * self.stems
        base_prior = min(_NAMES_PER_OBJECT / n_words, 1 / n_objects)

        def sum_over_relatives(values: Floats) -> Floats:
            """For each pair (w, o), sum the values of (v, o) over the relatives v of w."""
            matrix = sparse.csr_array((values, (words, objects)), shape)
            return np.asarray((related @ matrix)[words, objects])

        def posterior(log_odds: Floats) -> Floats:
            return np.exp(log_odds - _logsumexp_by_word(log_odds, words, np.zeros(n_words))[words])

        belief = posterior(evidence + np.log(base_prior))
        for _ in range(_ROUNDS):
            log_odds = evidence.copy()
            if self.frames:
                is_name = np.bincount(words, belief, n_words).astype(float)
                log_odds += frames.evidence(is_name)[words]
            prior = np.full(len(words), base_prior)
            if self.competition:
                namings = belief * together
                rivals = (
                    np.bincount(objects, namings)[objects] - namings - sum_over_relatives(namings)
                )
                prior *= together / (together + np.maximum(rivals, 0))
            # The relatives' posteriors omit this cue, or two forms would reinforce each other.
            support = np.minimum(sum_over_relatives(posterior(log_odds + np.log(prior))), 1)
            log_odds += np.log(prior + _SAME_AS_RELATIVE * support)
            belief = (belief + posterior(log_odds)) / 2  # damped
        scores[words, objects] = _posterior_log_odds(log_odds, words, n_words)
        return scores


def _posterior_log_odds(log_odds: Floats, words: Int64s, n_words: int) -> Floats:
    """Return log(p / (1 - p)) for each pair's posterior p, from its log odds against no name."""
    log_belief = log_odds - _logsumexp_by_word(log_odds, words, np.zeros(n_words))[words]
    is_sure = log_belief > np.log(0.6)  # where 1 - p would lose precision
    others = _logsumexp_by_word(log_odds[~is_sure], words[~is_sure], np.zeros(n_words))[words]
    unsure = log_belief - np.log1p(-np.exp(np.minimum(log_belief, np.log(0.6))))
    return np.where(is_sure, log_odds - others, unsure)
