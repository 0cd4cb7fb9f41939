"""The choice between `shortcuts/` and `stock.py`, which is made once for the process."""

from lexicon_abm._jit.backend.interface import Compiler
from lexicon_abm._jit.backend.private_api import TESTED_VERSIONS
from lexicon_abm._jit.backend.stock import StockCompiler
from lexicon_abm._jit.compiling import STOCK_NUMBA, wants_stock_numba


def _choose() -> Compiler:
    if wants_stock_numba():
        return StockCompiler(f"{STOCK_NUMBA} is set")
    try:
        from lexicon_abm._jit.backend.shortcuts import ShortcutCompiler
    except (ImportError, AttributeError) as error:
        return StockCompiler(f"{error}: install '{TESTED_VERSIONS}'")
    return ShortcutCompiler()


COMPILER = _choose()
