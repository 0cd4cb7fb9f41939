"""Intrinsics: functions that compile to particular machine instructions, or to compiler hints.

These are their Python versions. `backend/lowering.py` and `references.py` have the compiled ones.
"""

from typing import Any, TypeVar

from lexicon_abm._utils.errors import LexiconError

Value = TypeVar("Value")

LANES = 32  # the cells that `first_match` compares, with vector instructions
_ALL_BITS = 2**64 - 1


def wide_product(left: Any, right: Any) -> tuple[Any, Any]:
    """The upper and the lower 64 bits of the product of two unsigned numbers."""
    product = int(left) * (int(right) & _ALL_BITS)
    return product >> 64, product & _ALL_BITS


def wrapped_sum(left: Any, right: Any) -> Any:
    """The lower 64 bits of a sum."""
    return (int(left) + int(right)) & _ALL_BITS


def bit_count(bits: Any) -> int:
    return int(bits).bit_count()


def at(index: Any) -> int:
    """An index that is not negative, as in `weights[at(word)]`. It is only for speed.

    Compiled, it is unsigned, which saves the test for an index that counts from the end.

    Args:
        index: A whole number from 0.
    """
    if index < 0:
        raise IndexError("`at` takes no negative index.")
    return int(index)


def signed(number: Any) -> int:
    """An unsigned number as an ordinary one."""
    return int(number)


def rarely(condition: Any) -> bool:
    """The condition itself, with a hint to the compiler that it is usually false."""
    return bool(condition)


def choose(condition: Any, if_so: int, if_not: int) -> int:
    """`if_so if condition else if_not` without a branch, where that is hard to predict."""
    return if_so if condition else if_not


def prefix(array: Any, length: int) -> Any:
    """`array[:length]`, read-only. Python could keep it, so there it is a copy."""
    part = array[:length].copy()
    part.flags.writeable = False
    return part


def prefetch(row: Any, index: int) -> None:
    """Start loading the memory at `row[index]`, without waiting for it."""


def first_match(array: Any, start: int, value: int) -> int:
    """The place of the first of `LANES` int32 cells that holds the value; `LANES` if none does."""
    return int([*array[start : start + LANES].tolist(), value].index(value))


def out_of_line() -> None:
    """Stop the function that calls this from being inlined, so that the loop stays small."""


def is_compiled() -> bool:
    """True in machine code."""
    return False


def borrowed(value: Value) -> Value:
    """A pointer to a named tuple, without reference counting. The caller must keep it alive."""
    return value


def with_n_words(game: Any, n_words: int) -> Any:
    """The same game with another `n_words`. Once compiled, it lasts until the caller returns."""
    return game._replace(n_words=int(n_words))


def whole_number(answer: Any, turn: str) -> int:
    """What a speaker or hearer returned, which in a user's Python can be anything."""
    try:
        if answer == int(answer):
            return int(answer)
    except (TypeError, ValueError):
        pass
    raise LexiconError(f"`{turn}` must return one whole number, not {answer!r}.")


class _NoGuess(float):
    """Equal to -1, but refused as an index, where -1 would mean the last object."""

    def __repr__(self) -> str:
        return "-1"

    def __add__(self, other: Any) -> Any:
        return other - 1

    def __sub__(self, other: Any) -> Any:
        return -1 - other

    def __rsub__(self, other: Any) -> Any:
        return other + 1

    def __mul__(self, other: Any) -> Any:
        return -1 * other

    __radd__, __rmul__ = __add__, __mul__


NO_GUESS: Any = _NoGuess(-1)
NO_INDEX = "`episode.guess` is NONE when the hearer makes no guess: test for that before indexing"


def as_guess(guess: int) -> int:
    """The guess as an episode holds it. Users' compiled code is checked where it indexes."""
    return guess if guess >= 0 else NO_GUESS
