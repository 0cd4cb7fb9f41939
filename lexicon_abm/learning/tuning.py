"""Grid search for predication and hybrids on a gold lexicon, with leave-one-out validation."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError, require_known
from lexicon_abm._utils.limits import require_memory
from lexicon_abm._utils.progress import progress_bar
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.hybrids import Hybrid, combine
from lexicon_abm.learning.learner import TIE, Learned, Learner
from lexicon_abm.learning.predication import Predication, activations
from lexicon_abm.learning.scoring import Gold, Scores, as_pairs, check_gold, credit, evaluate
from lexicon_abm.learning.spaces import Space

NEIGHBORS = (1, 2, 3, 5, 10, 20, 50, 100)
POWERS = (1.0, 2.0, 4.0, 8.0)
WEIGHTS = (0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
MEASURES = ("matches", "f_gold_words", "cv_matches", "cv_f_gold_words", "weight")


@dataclass(frozen=True, eq=False)
class Tuned:
    """The best learner of a search.

    Attributes:
        learner: With the parameters that were chosen.
        learned: What it learned from the corpus.
        scores: Its scores on the gold that chose it, which are optimistic.
        cv_matches: The matches when each gold word is judged by parameters chosen on the others.
        cv_f_gold_words: The F over gold words when the threshold, too, is chosen on the others.
        trials: The parameters, `matches` and `f_gold_words` of everything tried.
    """

    learner: Learner
    learned: Learned
    scores: Scores
    cv_matches: float
    cv_f_gold_words: float
    trials: pd.DataFrame


class _Outcome(NamedTuple):
    """The index of the best candidate, every candidate's scores, and the cross-validated ones."""

    chosen: int
    matches: Floats
    f: Floats
    cv_matches: float
    cv_f_gold_words: float


class _Selector:
    """Chooses among candidates, each a gold word x object matrix of scores: by matches, then F."""

    def __init__(self, gold: Gold, words: list[str], objects: list[str]) -> None:
        check_gold(gold, words, objects)
        self.gold, self.objects = as_pairs(gold), objects
        self.n_pairs = Counter(word for word, _ in self.gold)
        self.rows: Int64s = np.flatnonzero([word in self.n_pairs for word in words])
        self.words = [words[row] for row in self.rows]
        if len(self.words) < 2:
            raise LexiconError("Cross-validation needs at least two gold words in the corpus.")

    def _rank(self, scores: Floats) -> tuple[Int64s, Floats, Floats]:
        """Return the words by falling best score, with those scores and their `credit`."""
        learned = Learned(self.words, self.objects, scores)
        order = np.argsort(-learned.best, kind="stable")
        return order, learned.best[order], credit(learned, self.gold)[0][order]

    def choose(self, candidates: Iterable[Floats]) -> _Outcome:
        # Each of these arrays is candidate x rank.
        order, best, earned = map(np.array, zip(*map(self._rank, candidates), strict=True))
        ends_a_tie = np.ones(order.shape, bool)  # where a threshold may fall
        ends_a_tie[:, :-1] = best[:, 1:] < best[:, :-1] - TIE * np.abs(best[:, :-1])
        kept = np.arange(1, len(self.words) + 1)
        f = (ends_a_tie * 2 * earned.cumsum(axis=1) / (kept + len(self.gold))).max(axis=1)
        matches = earned.sum(axis=1)
        has_most_matches = _is_top(matches)
        chosen = int(np.argmax(has_most_matches & _is_top(f * has_most_matches)))
        return _Outcome(chosen, matches, f, *self._leave_one_out(order, earned, ends_a_tie))

    def _leave_one_out(
        self, order: Int64s, earned: Floats, ends_a_tie: NDArray[np.bool_]
    ) -> tuple[float, float]:
        """Return matches and F, with each word's candidate and threshold chosen on the others."""
        matches, hits = earned.sum(axis=1), earned.cumsum(axis=1)
        kept = np.arange(1, len(self.words) + 1)
        totals = np.zeros(3)
        for word, ranks in zip(self.words, np.argsort(order, axis=1).T, strict=True):
            # `ranks` and `own` are the held-out word's rank and credit under each candidate.
            own = earned[np.arange(len(ranks)), ranks]
            top = _is_top(matches - own)
            own, ranks = own[top], ranks[top]
            is_kept = kept > ranks[:, None]
            other_hits = hits[top] - own[:, None] * is_kept
            other_pairs = len(self.gold) - self.n_pairs[word]
            other_f = ends_a_tie[top] * 2 * other_hits / (kept - is_kept + other_pairs)
            passes = np.argmax(_is_top(other_f) & ends_a_tie[top], axis=1) >= ranks
            # Candidates that the other words cannot tell apart count equally.
            has_best_f = _is_top(other_f.max(axis=1))
            totals += np.array([own, own * passes, passes])[:, has_best_f].mean(axis=1)
        cv_matches, cv_hits, cv_kept = totals
        return float(cv_matches), float(2 * cv_hits / (cv_kept + len(self.gold)))


def _is_top(values: Floats) -> NDArray[np.bool_]:
    """A mask of the maxima along the last axis, with ties."""
    return np.asarray(values >= values.max(axis=-1, keepdims=True) - TIE)


def _grid(name: str, values: Iterable[float], kind: type, low: float) -> list[float]:
    if not (grid := sorted({checked_number(name, value, kind, low) for value in values})):
        raise LexiconError(f"`{name}` is empty: give at least one value to try.")
    return grid


def tune(
    learner: Learner,
    corpus: Corpus,
    gold: Gold,
    *,
    first: Learner | None = None,
    n_neighbors: Sequence[int] = NEIGHBORS,
    powers: Sequence[float] = POWERS,
    weights: Sequence[float] = WEIGHTS,
    seed: int = 0,
) -> Tuned:
    """Search for the predication and the hybrid weight that score best on a gold lexicon.

    It takes the most matches, then the best F over gold words, then the smallest values. Each
    learner is run once. The default grid was designed when the best values for Rollins were known,
    so on that corpus even the cross-validated scores may be optimistic.

    Args:
        learner: A semantic space. Any other learner has only the weight to tune.
        corpus: What it learns from.
        gold: The correct (word, object) pairs.
        first: Another learner, for the hybrid first + weight x learner.
        n_neighbors: The numbers of neighbours to try in predication.
        powers: The powers to try in predication.
        weights: The weights to try, given `first`.
        seed: The seed of random learners.

    Returns:
        The best `learner`, what it `learned`, its `scores`, and all `trials`. `cv_matches` judges
        each gold word by the parameters chosen on the others, averaged over any that tie.
        `cv_f_gold_words` chooses the threshold on the others too.
    """
    words, objects = corpus.words.names, corpus.objects.names
    selector = _Selector(gold, words, objects)
    weights = [1.0] if first is None else _grid("weights", weights, float, 0)
    predications = []
    if isinstance(learner, Space):
        grid = product(_grid("n_neighbors", n_neighbors, int, 1), _grid("powers", powers, float, 0))
        predications = [Predication(learner, int(n), power) for n, power in grid]
    elif first is None:
        raise LexiconError("There is nothing to tune: that needs a semantic space or two learners.")
    n_cells = len(objects) * (4 * len(words) + (len(predications) + 1) * len(selector.rows))
    require_memory(8 * n_cells, "The search", "try fewer values or drop rare words")

    first_scores = None if first is None else first.learn(corpus, seed).scores
    if isinstance(learner, Space):
        cosines = learner.cosines(
            corpus, np.random.default_rng(checked_number("seed", seed, int, 0))
        )
        blocks = [
            [activations(block, cosines.word_object, p.n_neighbors, p.power) for p in predications]
            for block in cosines.among_words(selector.rows)
        ]
        second_scores = [np.vstack(parts) for parts in zip(*blocks, strict=True)]
    else:
        scores = learner.learn(corpus, seed).scores
        second_scores = [scores[selector.rows]]
    trials = list(product(range(len(second_scores)), weights))
    with progress_bar(len(trials), "trial", shown=True, label="Tuning") as bar:

        def candidate(index: int, weight: float) -> Floats:
            bar.update()
            second = second_scores[index]
            return (
                second
                if first_scores is None
                else combine(first_scores[selector.rows], second, weight)
            )

        outcome = selector.choose(candidate(*trial) for trial in trials)

    index, weight = trials[outcome.chosen]
    columns: dict[str, object] = {}
    if predications:
        learner, scores = predications[index], predications[index].score_cosines(cosines)
        columns["n_neighbors"] = [predications[at].n_neighbors for at, _ in trials]
        columns["power"] = [predications[at].power for at, _ in trials]
    if first is not None and first_scores is not None:
        learner, scores = Hybrid(first, learner, weight), combine(first_scores, scores, weight)
        columns["weight"] = [tried for _, tried in trials]
    table = pd.DataFrame({**columns, "matches": outcome.matches, "f_gold_words": outcome.f})
    learned = Learned(words, objects, scores)
    tuned_scores = evaluate(learned, gold, check=False)
    return Tuned(learner, learned, tuned_scores, outcome.cv_matches, outcome.cv_f_gold_words, table)


def pair_table(
    learned: Mapping[str, Learned],
    gold: Gold,
    *,
    measure: str = "matches",
    weights: Sequence[float] = WEIGHTS,
) -> pd.DataFrame:
    """Tune the hybrid row + weight x column for all pairs of learners, and tabulate a measure.

    The diagonal is each learner alone. Only the weight is cross-validated, so a result that was
    already tuned on the gold stays optimistic.

    Args:
        learned: Results by name, all learned from the same corpus.
        gold: The correct (word, object) pairs.
        measure: "matches", "f_gold_words", "cv_matches", "cv_f_gold_words" or "weight".
        weights: The weights to try.
    """
    require_known("`measure`", [measure], MEASURES)
    vocabularies = {(tuple(one.words), tuple(one.objects)) for one in learned.values()}
    if len(vocabularies) != 1:
        raise LexiconError("Give one or more results, all learned from the same corpus.")
    words, objects = vocabularies.pop()
    selector = _Selector(gold, list(words), list(objects))
    weights = _grid("weights", weights, float, 0)
    scores = {name: one.scores[selector.rows] for name, one in learned.items()}
    table = pd.DataFrame(np.nan, pd.Index(scores, name="first"), pd.Index(scores, name="second"))
    with progress_bar(table.size, "pair", shown=True, label="Hybrids") as bar:
        for first, second in product(scores, repeat=2):
            tried = [0.0] if first == second else weights
            found = selector.choose(combine(scores[first], scores[second], c) for c in tried)
            best = found.chosen
            values = {
                "matches": found.matches[best],
                "f_gold_words": found.f[best],
                "cv_matches": found.cv_matches,
                "cv_f_gold_words": found.cv_f_gold_words,
                "weight": tried[best],
            }
            table.loc[first, second] = values[measure]
            bar.update()
    return table
