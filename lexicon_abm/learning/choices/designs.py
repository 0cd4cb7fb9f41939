"""Designs in which a person guesses on every trial, for `simulate` and `recovery_study`."""

from functools import partial

import numpy as np

from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.errors import LexiconError
from lexicon_abm.learning.choices.data import Trial
from lexicon_abm.learning.choices.simulating import Design, Trials

_MOST = 100


def _yurovsky_and_frank(
    n_words: int, n_objects: int, interval: int, rng: np.random.Generator
) -> Trials:
    kinds = rng.permutation(np.resize(rng.permutation(["Same", "Switch"]), n_words)).tolist()
    for first in range(0, n_words, interval + 1):
        old = {}
        for item in range(first, first + interval + 1):
            word, objects = f"word{item}", [f"a{item}.{k}" for k in range(n_objects)]
            guess = yield Trial(word, objects, word)
            shown = [obj for obj in objects if (obj == guess) == (kinds[item] == "Same")]
            old[item] = shown[rng.integers(len(shown))]
        for item, answer in old.items():
            word, objects = f"word{item}", [answer, *(f"b{item}.{k}" for k in range(1, n_objects))]
            yield Trial(word, objects, word, answer, labels={"kind": kinds[item]})


def yurovsky_and_frank(n_objects: int = 4, interval: int = 0, n_words: int = 8) -> Design:
    """The design of Yurovsky and Frank (2015), in which each word has two trials.

    The first shows new objects. The second shows one of them, which is its `answer`, among new
    ones. For half of the words that is the person's guess, and the trial's `kind` is Same. For the
    others it is another, and the kind is Switch.

    Args:
        n_objects: The objects on a trial.
        interval: The trials between a word's two.
        n_words: A multiple of `interval` + 1.
    """
    n_objects = checked_number("n_objects", n_objects, int, 2, _MOST)
    interval = checked_number("interval", interval, int, 0, _MOST)
    if checked_number("n_words", n_words, int, 1, 10 * _MOST) % (interval + 1):
        raise LexiconError(
            f"`n_words` must be a multiple of `interval` + 1, which is {interval + 1}."
        )
    return partial(_yurovsky_and_frank, int(n_words), n_objects, interval)


def _trueswell(n_words: int, n_objects: int, blocks: int, rng: np.random.Generator) -> Trials:
    order = rng.permutation(n_words).tolist()
    pool = [f"object{k}" for k in range(max(n_words, 2 * n_objects))]
    last_shown: dict[int, list[str]] = {}
    was_right: dict[int, bool] = {}
    for block in range(1, blocks + 1):
        for item in order:
            word, answer = f"word{item}", pool[item]
            others = [obj for obj in pool if obj != answer and obj not in last_shown.get(item, ())]
            last_shown[item] = [answer, *rng.choice(others, n_objects - 1, replace=False).tolist()]
            kind = "First" if block == 1 else "After right" if was_right[item] else "After wrong"
            labels = {"block": str(block), "kind": kind}
            guess = yield Trial(word, last_shown[item], word, answer, labels=labels)
            was_right[item] = guess == answer


def trueswell(n_objects: int = 5, n_words: int = 12, blocks: int = 5) -> Design:
    """After Trueswell et al. (2013): a word is heard once in each block, always in the same order.

    Its object is shown among other words' objects, none of which was in the word's last trial. So
    a wrong guess never returns at once. A trial's `kind` is First, After right or After wrong, by
    the person's last guess for the word. The defaults are the sizes of their Experiment 1.

    Args:
        n_objects: The objects on a trial.
        n_words: The words to learn.
        blocks: How often each is heard.
    """
    n_words = checked_number("n_words", n_words, int, 1, _MOST)
    n_objects = checked_number("n_objects", n_objects, int, 2, _MOST)
    return partial(_trueswell, n_words, n_objects, checked_number("blocks", blocks, int, 1, 50))
