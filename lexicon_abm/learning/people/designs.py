"""Standard cross-situational designs, in which word i names object i."""

from collections.abc import Iterable

import numpy as np

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus
from lexicon_abm.learning.people.experiment import Condition, Experiment, Item

_MOST = 1000


def _draw_trials(showings: Int64s, per_trial: int, rng: np.random.Generator) -> list[Int64s]:
    """Return the pairs of each trial, so that pair i is shown `showings[i]` times in all.

    A trial samples without replacement, weighting each pair by the showings that it has left. It
    always takes a pair that needs every remaining trial.
    """
    left = showings.copy()
    trials = []
    for n_remaining in range(left.sum() // per_trial, 0, -1):
        # The largest values of weight / exponential are such a weighted sample.
        keys = np.where(left == n_remaining, np.inf, left / rng.exponential(size=len(left)))
        shown = rng.permutation(np.argsort(-keys)[:per_trial])
        trials.append(shown)
        left[shown] -= 1
    return trials


def generate_condition(
    n_pairs: int = 18,
    repetitions: int | Iterable[int] = 6,
    pairs_per_trial: int = 4,
    *,
    distractors: int = 0,
    alternatives: int | None = None,
    name: str | None = None,
    seed: int = 0,
) -> Condition:
    """Make a condition that shows word-object pairs in a random order, and tests each once.

    Args:
        n_pairs: The number of pairs to learn.
        repetitions: How often each pair is shown. Several numbers split the pairs into equal sets.
        pairs_per_trial: The pairs shown together.
        distractors: The objects on each trial that are in view but not named.
        alternatives: The objects offered at test; by default all.
        name: The condition's name.
        seed: The seed of the order of trials.
    """
    n_pairs = checked_number("n_pairs", n_pairs, int, 2, _MOST)
    per_trial = checked_number("pairs_per_trial", pairs_per_trial, int, 1, n_pairs)
    distractors = checked_number("distractors", distractors, int, 0, n_pairs - per_trial)
    n_offered = n_pairs if alternatives is None else alternatives
    n_offered = checked_number("alternatives", n_offered, int, 2, n_pairs)
    listed = repetitions if isinstance(repetitions, Iterable) else [repetitions]
    levels = [checked_number("repetitions", level, int, 1, _MOST) for level in listed]
    if not levels or n_pairs % len(levels):
        raise LexiconError(f"{n_pairs} pairs cannot be shared among {len(levels)} `repetitions`.")
    showings = np.repeat(levels, n_pairs // len(levels))
    if showings.sum() % per_trial or showings.max() > showings.sum() // per_trial:
        raise LexiconError(
            f"{showings.sum():,} showings do not fill trials of {per_trial} different pairs: "
            "change `n_pairs`, `repetitions` or `pairs_per_trial`."
        )
    rng = np.random.default_rng(checked_number("seed", seed, int, 0))
    names = np.array([str(pair + 1) for pair in range(n_pairs)])

    def shuffled_with_foils(pairs: Iterable[int], n_foils: int) -> list[str]:
        foils = rng.choice(np.delete(names, list(pairs)), n_foils, replace=False)
        return list(map(str, rng.permutation([*names[list(pairs)], *foils])))

    trials = _draw_trials(showings, per_trial, rng)
    said = [shuffled_with_foils(pairs, 0) for pairs in trials]
    seen = [shuffled_with_foils(pairs, distractors) for pairs in trials]
    items = [
        Item(word, word, shuffled_with_foils([pair], n_offered - 1))
        for pair, word in enumerate(names.tolist())
    ]
    name = name or f"{per_trial}x{per_trial + distractors}"
    return Condition(name, Corpus.of_tokens(said, seen), items)


def yu_and_smith(seed: int = 0) -> Experiment:
    """The design of Yu and Smith (2007), as an experiment with three conditions.

    Each shows 18 pairs six times, 2, 3 or 4 to a trial, and offers four objects at test.

    Args:
        seed: The seed of the order of trials.
    """
    return Experiment([generate_condition(18, 6, n, alternatives=4, seed=seed) for n in (2, 3, 4)])
