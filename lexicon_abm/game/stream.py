"""The run's random stream: wyrand, in one array cell that Python and compiled code share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicon_abm._jit.compiling import compilable
from lexicon_abm._jit.intrinsics import at, bit_count, choose, signed, wide_product, wrapped_sum
from lexicon_abm._utils.arrays import Floats

Stream = NDArray[np.uint64]
Bits = Any  # 64 of them, unsigned

_STEP, _MIX = np.uint64(0x2D358DCCAA6C78A5), np.uint64(0x8BB84B93962EACC9)
_SPLIT_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@compilable
def _bits_at(counter: Bits) -> Bits:
    upper, lower = wide_product(counter, counter ^ _MIX)
    return upper ^ lower


@compilable
def next_bits(stream: Stream) -> Bits:
    """64 random bits from Wang Yi's generator, with the constants of its final version."""
    stream[0] = counter = wrapped_sum(stream[0], _STEP)
    return _bits_at(counter)


@compilable
def peek_below(counter: Bits, draw: int, n: int) -> int:
    """What `below(stream, n)` would give so many draws after the stream held this counter."""
    bits = _bits_at(wrapped_sum(counter, wide_product(at(draw), _STEP)[1]))
    return signed(wide_product(bits, at(n))[0])


@compilable
def below(stream: Stream, n: int) -> int:
    """A uniform random integer from 0 to n - 1.

    Args:
        stream: `game.stream`, which follows the run's seed.
        n: The number of possible values.
    """
    return signed(wide_product(next_bits(stream), at(int(n)))[0])


@compilable
def two_distinct_and_a_bit(stream: Stream, n: int) -> tuple[int, int, int]:
    """Two different numbers below n, and 0 or 1, all cut from one draw."""
    upper, rest = wide_product(next_bits(stream), at(n))
    lower, rest = wide_product(rest, at(n - 1))
    first, second = signed(upper), signed(lower)
    return first, second + (second >= first), signed(rest >> at(63))


@compilable
def uniform(stream: Stream) -> float:
    """A uniform random number from 0 up to, but not including, 1.

    Args:
        stream: `game.stream`, which follows the run's seed.
    """
    return float(next_bits(stream) >> at(11)) * 2.0**-53


@compilable
def shared_uniform(stream: Stream) -> float:
    """A uniform random number that stays the same until the next draw from the stream.

    So speaker and hearer can act on one coin toss, if neither draws in between.

    Args:
        stream: `game.stream`, which follows the run's seed.
    """
    bits = stream[0]  # mixed as in SplitMix64, which has nothing in common with the stream's way
    bits = wide_product(bits ^ bits >> at(30), _SPLIT_MIX[0])[1]
    bits = wide_product(bits ^ bits >> at(27), _SPLIT_MIX[1])[1]
    return float((bits ^ bits >> at(31)) >> at(11)) * 2.0**-53


@compilable
def count_heads(stream: Stream, tosses: int) -> int:
    """The number of heads in so many tosses of a fair coin, 64 tosses to a draw."""
    total = 0
    for _ in range(tosses >> 6):
        total += bit_count(next_bits(stream))
    return total + bit_count(next_bits(stream) & at((1 << (tosses & 63)) - 1))


@compilable
def weighted(stream: Stream, running_sums: Floats, low: int, high: int) -> int:
    """An index from low to high - 1, drawn by weight, given the weights' cumulative sum."""
    high -= 1
    mark = uniform(stream) * running_sums[at(high)]
    while low < high:
        middle = (low + high) >> 1
        is_below = running_sums[at(middle)] > mark
        low, high = choose(is_below, low, middle + 1), choose(is_below, middle, high)
    return low
