"""All that imports Numba.

An *entry* is a compiled function that Python calls, such as the loop. A *helper* is one that
compiled code calls. Both are compiled either by `shortcuts/`, which is quick and uses Numba's
private parts, or by `stock.py`, which does not. The results are the same.
"""

# Importing these registers their types, instructions and symbols with Numba.
from lexicon_abm._jit.backend import failures, helpers, lowering, references  # noqa: F401
from lexicon_abm._jit.backend.choice import COMPILER

__all__ = ["COMPILER"]
