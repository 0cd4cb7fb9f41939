"""The key under which one compiled version of a function is cached."""

from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import config
from numba.core.registry import cpu_target

from lexicon_abm._jit.backend.private_api import require

require(cpu_target.target_context.codegen(), "magic_tuple()")


def variant_for(arguments: Any) -> str:
    """What, besides its source, a function's code depends on."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = numba.__version__, llvmlite.__version__, np.__version__
    return repr((arguments, processor, versions, config.BOUNDSCHECK))
