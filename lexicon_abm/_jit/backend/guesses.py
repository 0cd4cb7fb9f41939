"""A bounds check for users' code: no guess, which is -1, must not index the last object."""

from typing import Any

from numba.core import compiler, ir, lowering, typed_passes
from numba.core.compiler_machinery import register_pass

from lexicon_abm._jit.intrinsics import NO_INDEX


class _Lower(lowering.Lower):  # type: ignore[misc]
    def _sources(self, variable: Any, met: frozenset[str] = frozenset()) -> list[Any]:
        """The expressions that the variable may hold, through plain assignments."""
        found = []
        for source in self.func_ir._definitions[variable.name]:
            if not isinstance(source, ir.Var):
                found.append(source)
            elif source.name not in met:
                found += self._sources(source, met | {source.name})
        return [source for source in found if isinstance(source, ir.Expr)]

    def _check(self, index: Any, value: Any) -> None:
        for source in self._sources(index):
            if source.op == "getattr" and source.attr == "guess":
                is_none = self.builder.icmp_signed("<", value, value.type(0))
                with self.builder.if_then(is_none, likely=False):
                    self.return_exception(IndexError, (NO_INDEX,), loc=self.loc)
            elif source.op == "build_tuple":
                for place, item in enumerate(source.items):
                    self._check(item, self.builder.extract_value(value, place))

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, called: Any) -> Any:
        self._check(index, self.loadvar(index.name))
        return super().lower_getitem(kind, expression, array, index, called)

    def lower_setitem(self, array: Any, index: Any, value: Any, called: Any) -> Any:
        self._check(index, self.loadvar(index.name))
        return super().lower_setitem(array, index, value, called)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lowering_that_checks_guesses"
    lowering_class = _Lower


class CheckingGuesses(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, purpose)
            for step, purpose in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
