"""What only saves time: code cached on disk, and less work for the compiler.

It overrides and calls private parts of Numba. If one is missing, importing this package raises
ImportError, and `stock.py` compiles instead.
"""

from collections.abc import Callable
from typing import Any

from lexicon_abm._jit.backend.interface import CompiledHelper, Entry, HelperRequest
from lexicon_abm._jit.backend.shortcuts import bitcode, entries, patches

patches.apply()  # last, so that Numba stays as it was if an import above fails


class ShortcutCompiler:
    def entry(self, function: Callable[..., Any], cache_name: str | None) -> Entry:
        return entries.CachedEntry(function, cache_name)

    def helper(self, request: HelperRequest) -> CompiledHelper:
        return bitcode.load_or_compile(request)
