"""All that touches Numba, its private parts included. `setup.cfg` admits only tested versions."""

from lexicon_abm._jit.backend import lowering, references  # noqa: F401 (they register with Numba)
from lexicon_abm._jit.backend.entries import machine_code_of

__all__ = ["machine_code_of"]
