"""Numba's compiler, with two steps more.

One drops the branches that a game's type rules out, before they are typed. The other adds the
checks of `checked_lowering.py` to users' code.
"""

from typing import Any

from numba.core import compiler, ir, ir_utils, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, register_pass

from lexicon_abm._jit.backend.checked_lowering import CheckedLower
from lexicon_abm._jit.backend.references import facts_of
from lexicon_abm._jit.compiling import is_ours


@register_pass(mutates_CFG=True, analysis_only=False)
class _PutInFacts(FunctionPass):  # type: ignore[misc]
    _name = "put_in_facts"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        facts = dict(zip(code.arg_names, map(facts_of, state.args), strict=True))
        for block in code.blocks.values():
            for step in block.find_insts(ir.Assign):
                if isinstance(read := step.value, ir.Expr) and read.op == "getattr":
                    known = facts.get(read.value.name, {}).get(read.attr)
                    step.value = read if known is None else ir.Const(known, step.loc)
        code._definitions = ir_utils.build_definitions(code.blocks)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lowering_with_checks"
    lowering_class = CheckedLower


class Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba would optimise each function here, and again in the whole."""
        module.data_layout = self._codegen._data_layout


class Pipeline(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        if library is None:
            library = Library(target.codegen(), "entry")
            library.enable_object_caching()
        super().__init__(typing, target, library, *rest)

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        if is_ours(self.state.func_id.func):
            pipeline.add_pass_after(_PutInFacts, untyped_passes.IRProcessing)
        else:
            pipeline.passes = [
                (_Lowering if step is typed_passes.NativeLowering else step, purpose)
                for step, purpose in pipeline.passes
            ]
        pipeline.finalize()
        return [pipeline]
