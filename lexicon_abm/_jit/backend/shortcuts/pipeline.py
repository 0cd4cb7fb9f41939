"""Numba's compiler for our own functions, with less to do.

It drops the branches that a game's type rules out before their types are inferred, and optimises
each function once rather than twice.
"""

from typing import Any

from numba.core import compiler, ir, ir_utils, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.registry import cpu_target

from lexicon_abm._jit.backend.private_api import require
from lexicon_abm._jit.backend.references import facts_of

require(
    compiler.Compiler,
    "__init__(self, typing, target, library, arguments, returned, flags, locals)",
    "define_pipelines(self)",
)
require(PassManager, "add_pass_after(self, new, earlier)")
require(untyped_passes, "IRProcessing")
require(ir.FunctionIR({}, False, None, None, {}, 0, ()), "_definitions")
require(cpu_target.target_context.codegen(), "_data_layout")
require(
    cpu_target.target_context.codegen().create_library("example"),
    "_optimize_functions(module)",
    "enable_object_caching()",
)


@register_pass(mutates_CFG=True, analysis_only=False)
class _FoldKnownFields(FunctionPass):  # type: ignore[misc]
    """Replaces reads such as `game.sparse` by the constant that the argument's type implies."""

    _name = "fold_known_fields"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        fields = dict(zip(code.arg_names, map(facts_of, state.args), strict=True))
        for block in code.blocks.values():
            for statement in block.find_insts(ir.Assign):
                if isinstance(read := statement.value, ir.Expr) and read.op == "getattr":
                    known = fields.get(read.value.name, {}).get(read.attr)
                    statement.value = read if known is None else ir.Const(known, statement.loc)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


class Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba would optimise each function here, and again once all are linked."""
        module.data_layout = self._codegen._data_layout


class Pipeline(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        if library is None:
            library = Library(target.codegen(), "entry")
            library.enable_object_caching()
        super().__init__(typing, target, library, *rest)

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_FoldKnownFields, untyped_passes.IRProcessing)
        pipeline.finalize()
        return [pipeline]
