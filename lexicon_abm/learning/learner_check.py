"""The contract that every learner passes, ours or a user's."""

from dataclasses import replace

import numpy as np

from lexicon_abm._utils.arrays import Floats, Int64s
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.corpora.corpus import Corpus, Tokens
from lexicon_abm.learning.incremental import goes_trial_by_trial, mean_scores, start_runs
from lexicon_abm.learning.learner import Learner, check_is_random_as_declared, checked_choice
from lexicon_abm.learning.notation import LearnerLike, as_learner
from lexicon_abm.learning.people.designs import generate_condition
from lexicon_abm.learning.people.results import free_ranges

_EDGE_CASES = {
    "one word and one object": (["x"], ["a"]),
    "a trial with no words": (["xy", "", "x"], ["ab", "b", "a"]),
    "a trial with no objects": (["xy", "yz", "x"], ["ab", "", "a"]),
    "a word and an object listed twice": (["xxy", "y"], ["aba", "b"]),
}


def _require_same(first: Floats, second: Floats, failure: str) -> None:
    if not np.allclose(first, second, rtol=1e-7, atol=1e-12):
        raise LexiconError(failure)


def _renumbered(tokens: Tokens, order: Int64s) -> Tokens:
    return Tokens(
        [tokens.names[old] for old in order], np.argsort(order)[tokens.ids], tokens.starts
    )


def _check_invariance_to_labels(learner: Learner, corpus: Corpus, scores: Floats) -> None:
    names = [f"thing {number}" for number in range(len(corpus.objects))]
    renamed = replace(corpus, objects=replace(corpus.objects, names=names))
    failure = "Its scores depend on how objects are spelled, which gives the answer away."
    _require_same(learner.learn(renamed, 1).scores, scores, failure)
    if learner.searches or not np.array_equal(learner.learn(corpus, 2).scores, scores):
        return
    order = np.arange(len(corpus.objects))[::-1]
    renumbered = replace(corpus, objects=_renumbered(corpus.objects, order))
    failure = (
        "Its scores depend on how objects are numbered: share a tie or break it with `rng`, "
        "rather than take the first, as argmax does."
    )
    _require_same(learner.learn(renumbered, 1).scores, scores[:, order], failure)


def _check_recall_between_trials(learner: Learner, corpus: Corpus, scores: Floats) -> None:
    runs = start_runs(learner, corpus, 1)
    for until in range(1, len(corpus) + 1):
        paused = mean_scores(run.learn_until(until) for run in runs)
    failure = (
        "It ends with other scores if it is asked for them on the way: `recall` must leave the "
        "memory as it is, and `update` draws from the `rng` that it is given."
    )
    _require_same(paused, scores, failure)


def _check_choice(learner: Learner, scores: Floats) -> None:
    forwards = checked_choice(learner, scores.copy())
    backwards = checked_choice(learner, scores[:, ::-1].copy())[:, ::-1]
    _require_same(forwards, backwards, "Its choice depends on the order of the objects offered.")
    untaught = checked_choice(learner, np.zeros((1, 4)))
    _require_same(untaught, np.full(4, 0.25), "Among equal scores, its choice is not even.")
    alone = checked_choice(learner, scores[:1].copy())
    _require_same(alone, forwards[:1], "Its choice in one row depends on the other rows.")


def _check_extremes(learner: Learner, corpus: Corpus) -> None:
    cases = {what: (learner, Corpus.of_tokens(*sides)) for what, sides in _EDGE_CASES.items()}
    for name, within in free_ranges(learner, {}).items():
        for end in (within.low, within.high):
            cases[f"{name} = {end}"] = replace(learner, **{name: end}), corpus  # type: ignore[type-var]
    for what, (varied, heard) in cases.items():
        try:
            checked_choice(varied, varied.learn(heard).scores)
            check_is_random_as_declared(varied, heard)
        except Exception as error:
            raise LexiconError(f"It fails with {what}: {error}") from error


def check_learner(learner: LearnerLike) -> None:
    """Test a learner as the built-in ones are tested, or raise a `LexiconError` with the fix.

    A seed must give the same result again, `is_random = False` must be true, the names and numbers
    of objects must not affect it, nor must `recall` between trials, and its choices must be
    probabilities. It must cope with scores of zero, empty trials and the ends of its fitted ranges.

    Args:
        learner: Your learner, or the name of a built-in one.
    """
    instance = as_learner(learner)
    corpus = generate_condition(8, (2, 4), 3, distractors=1).training
    try:
        scores = instance.learn(corpus, 1).scores.copy()
        failure = (
            "Two runs from one seed differ: draw only from `rng`, and keep what is learned in "
            "the memory rather than on the learner."
        )
        _require_same(instance.learn(corpus, 1).scores, scores, failure)
        check_is_random_as_declared(instance, corpus)
        _check_invariance_to_labels(instance, corpus, scores)
        if goes_trial_by_trial(instance):
            _check_recall_between_trials(instance, corpus, scores)
        _check_choice(instance, scores)
        _check_extremes(instance, corpus)
    except LexiconError as error:
        raise LexiconError(f"{type(instance).__name__} breaks the contract. {error}") from error
