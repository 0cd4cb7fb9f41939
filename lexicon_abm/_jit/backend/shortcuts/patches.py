"""Two changes to Numba for the whole process, without which cached code cannot be loaded safely."""

import itertools
import sys
import time

from numba.core import funcdesc
from numba.core.bytecode import FunctionIdentity

from lexicon_abm._jit.backend.private_api import require

require(FunctionIdentity, "_unique_ids", "from_function(function)")
require(funcdesc, "_dynamic_module")


def apply() -> None:
    # Numba numbers functions from 1 in every process. Two cached versions of a function could then
    # share a symbol, and the one loaded first would run for both.
    first_id = time.time_ns()
    FunctionIdentity._unique_ids = itertools.count(first_id)
    if FunctionIdentity.from_function(apply).unique_id < first_id:
        raise ImportError("Numba does not number functions by FunctionIdentity._unique_ids")
    # Loading imports each function's module. Numba files one that cannot be imported, as a user's
    # FILE.py:NAME, under this placeholder, which it then fails to find.
    sys.modules.setdefault(funcdesc._dynamic_module.__name__, funcdesc._dynamic_module)
