"""The expected error of a lexicon that maps N objects to H words (Fontanari and Cangelosi).

Each object has one word, and a hearer guesses uniformly among the objects that share it. The error
is the probability of a wrong guess: 1 - (number of words in use) / N.
"""

import math

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._utils.checks import checked_number
from lexicon_abm._utils.limits import require_memory


def _sizes(n_objects: int, n_words: int) -> tuple[int, int]:
    n_objects = checked_number("n_objects", n_objects, int, 1)
    n_words = checked_number("n_words", n_words, int, 1)
    return n_objects, n_words


def optimal_error(alpha: float) -> float:
    """The least error of any lexicon: max(0, 1 - alpha).

    Args:
        alpha: The ratio of words to objects, H / N.
    """
    return max(0.0, 1.0 - float(checked_number("alpha", alpha, float, 0)))


def occupancy_error(n_objects: int, n_words: int) -> float:
    """The mean error when every object gets a random word: 1 - (H / N) (1 - (1 - 1 / H)^N).

    Args:
        n_objects: The number of objects, N.
        n_words: The number of words, H.
    """
    n_objects, n_words = _sizes(n_objects, n_words)
    used_share = -math.expm1(n_objects * math.log1p(-1 / n_words)) if n_words > 1 else 1.0
    return 1 - n_words * used_share / n_objects


def limiting_occupancy_error(alpha: float) -> float:
    """`occupancy_error` for large N and H: 1 - alpha + alpha exp(-1 / alpha), their Eq. 3.

    Args:
        alpha: The ratio of words to objects, H / N.
    """
    alpha = checked_number("alpha", alpha, float, 0)
    return 1 + alpha * math.expm1(-1 / alpha) if alpha else 1.0


def unused_words_distribution(n_objects: int, n_words: int) -> NDArray[np.float64]:
    """The probability that random assignment leaves m words unused, for m from 0 to H (Eq. 1).

    The published alternating sum cancels in floating point. Assigning one object at a time gives
    the same numbers from positive terms alone: each object takes m to m - 1 with probability m / H.

    Args:
        n_objects: The number of objects, N.
        n_words: The number of words, H.
    """
    n_objects, n_words = _sizes(n_objects, n_words)
    require_memory(32 * n_words, "The distribution", "lower `n_words`")
    takes_unused = np.arange(n_words + 1) / n_words
    probabilities = np.zeros(n_words + 1)
    probabilities[n_words] = 1
    for _ in range(n_objects):
        moved = probabilities * takes_unused
        probabilities *= 1 - takes_unused
        probabilities[:-1] += moved[1:]
    return probabilities


def poisson_unused_words(n_objects: int, n_words: int) -> NDArray[np.float64]:
    """The Poisson limit of `unused_words_distribution`, with mean H exp(-N / H) (Eq. 2).

    Args:
        n_objects: The number of objects, N.
        n_words: The number of words, H.
    """
    from scipy.stats import poisson  # slow to import, and only needed here

    n_objects, n_words = _sizes(n_objects, n_words)
    require_memory(64 * n_words, "The distribution", "lower `n_words`")
    mean = n_words * math.exp(-n_objects / n_words)
    return np.asarray(poisson.pmf(np.arange(n_words + 1), mean))
