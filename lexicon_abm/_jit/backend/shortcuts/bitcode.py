"""Helpers, compiled only as far as bitcode, which is LLVM's intermediate code. Ours are cached.

A helper is always inlined into an entry. Stock Numba would infer its types again in every process,
optimise it fully, and make machine code that nobody calls. That is most of the time that a loop
takes to compile.
"""

import pickle
from typing import Any

import llvmlite.binding as llvm
from numba.core import compiler
from numba.core.registry import cpu_target

from lexicon_abm._jit import cache as disk
from lexicon_abm._jit.backend.interface import CompiledHelper, HelperRequest
from lexicon_abm._jit.backend.private_api import require
from lexicon_abm._jit.backend.shortcuts.pipeline import Library, Pipeline
from lexicon_abm._jit.backend.shortcuts.variants import variant_for

_CONTEXT = cpu_target.target_context

require(_CONTEXT, "insert_user_function(key, description, libraries)")
require(_CONTEXT.codegen(), "_module_pass_manager()")
require(
    _CONTEXT.codegen().create_library("example"),
    "_optimize_final_module()",
    "_finalize_final_module()",
    "_get_module_for_linking()",
    "_codegen",
    "_final_module",
    "_shared_module",
    "_finalized",
)
require(compiler, "compile_extra(typing, target, function, arguments, returned, flags, locals)")
require(compiler.Flags, "no_compile")
require(cpu_target.options, "parse_as_flags(flags, options)")


class _BitcodeLibrary(Library):
    """A library for others to link, which is never made into machine code itself."""

    _final_module: Any
    will_be_cached = False  # if not, it is optimised only as a part of its entry

    def _optimize_final_module(self) -> None:
        if not self.will_be_cached:
            return
        passes, builder = self._codegen._module_pass_manager(
            loop_vectorize=False, slp_vectorize=False, opt=1, cost="cheap"
        )
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _compile(request: HelperRequest, library: _BitcodeLibrary) -> Any:
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, request.options)
    flags.no_compile = True
    return compiler.compile_extra(
        cpu_target.typing_context,
        _CONTEXT,
        request.function,
        request.arguments,
        None,
        flags,
        {},
        library=library,
        pipeline_class=request.pipeline or Pipeline,
    )


def load_or_compile(request: HelperRequest) -> CompiledHelper:
    name, variant = request.cache_name, variant_for(request.arguments)
    library = _BitcodeLibrary(_CONTEXT.codegen(), request.function.__name__)
    library.will_be_cached, result = name is not None, None
    if name and (cached := disk.load(name, variant)):
        description, bitcode = pickle.loads(cached)
        library._shared_module, library._finalized = llvm.parse_bitcode(bitcode), True
    else:
        result = _compile(request, library)
        description = result.fndesc
        description.typemap = description.calltypes = None  # large, and of no use to callers
        if name:
            bitcode = library._get_module_for_linking().as_bitcode()
            disk.save(name, variant, pickle.dumps((description, bitcode)))
    _CONTEXT.insert_user_function(description, description, [library])
    return CompiledHelper(description.restype, description, result)
