"""A run's seed, from whatever a user gives for it."""

import hashlib
import secrets
from numbers import Integral
from typing import Any

import numpy as np

from lexicon_abm._utils.arrays import Int64s
from lexicon_abm._utils.checks import checked_number


def as_seed(rng: Any, name: str = "rng") -> int:
    """The number itself, a draw from a NumPy generator, or a fresh one for None."""
    if rng is None:
        return secrets.randbits(48)
    if isinstance(rng, np.random.Generator | np.random.BitGenerator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**48))
    return int(checked_number(name, int(rng) if isinstance(rng, Integral) else rng, int, 0))


def derive_seed(*parts: object, n_bytes: int = 6) -> int:
    """A seed that depends on every part. Six bytes survive a spreadsheet's 15 digits."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=n_bytes).digest())


def shuffled(length: int, seed: int, purpose: str) -> Int64s:
    """An order that takes nothing from the game's own stream."""
    return np.random.default_rng(derive_seed(seed, purpose)).permutation(length)
