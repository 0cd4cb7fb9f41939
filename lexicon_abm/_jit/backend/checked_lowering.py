"""Run-time checks in users' compiled code, where it would otherwise go on with a wrong number.

Lowering is Numba's step from its own typed statements to LLVM's instructions. Before each
statement we add instructions that raise an error, and record the user's line, if:

- a variable is read before it has a value;
- an array is indexed by the guess of a hearer who made none, which is -1;
- arithmetic on whole numbers would not give Python's result (`arithmetic.py`).

The checks need private parts of Numba. `was_checked` tells whether they were really applied.
"""

import dis
import operator
from functools import cached_property
from typing import Any

from llvmlite import ir as llvm_ir
from numba.core import cgutils, compiler, ir, ir_utils, lowering, typed_passes, types
from numba.core.compiler_machinery import register_pass

from lexicon_abm._io.own_files import home_of, is_local
from lexicon_abm._jit.backend import arithmetic
from lexicon_abm._jit.backend.failures import NOTE_FAILURE
from lexicon_abm._jit.backend.private_api import require
from lexicon_abm._jit.intrinsics import NO_INDEX

require(compiler.Compiler, "define_pipelines(self)")
require(typed_passes.NativeLowering, "lowering_class")
require(
    lowering.Lower,
    "lower_inst(self, statement)",
    "loadvar(self, name)",
    "typeof(self, name)",
    "return_exception(self, kind, arguments)",
)
# Each makes the expressions whose `op` is its name, by which we recognise them.
require(ir.Expr, "binop", "inplace_binop", "unary", "call", "getitem", "getattr", "build_tuple")
require(ir.Var, "unversioned_name")

_UNCHECKED = "lexicon_abm_unchecked_statements"  # a key in the metadata of a compilation


def _only_merges_versions(statement: Any) -> bool:
    """Whether Numba added it, to join two versions of one variable where branches meet."""
    if not isinstance(statement, ir.Assign):
        return False
    value = statement.value
    if isinstance(value, ir.Var):
        return bool(value.unversioned_name == statement.target.unversioned_name)
    return isinstance(value, ir.Expr) and value.op in ("null", "undef")


class _CheckedLower(lowering.Lower):  # type: ignore[misc]
    """It overrides only `lower_inst`, so that counting its calls shows that nothing was missed."""

    def lower_inst(self, statement: Any) -> None:
        blocks = self.builder.function.blocks
        first, n_earlier = self.builder.block, len(blocks)
        self._require_values(statement)
        if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
            self._check_expression(statement.value)
        elif isinstance(statement, ir.SetItem | ir.StaticSetItem):
            self._check_store(statement)
        super().lower_inst(statement)
        if not (isinstance(statement, ir.Return) or self._calls_users_helper(statement)):
            for block in (first, *blocks[n_earlier:]):
                if isinstance(block.terminator, llvm_ir.Ret):  # with an exception
                    self._note_line_in(block)
        self._count_as_checked()

    def _count_as_checked(self) -> None:
        """Count down from the number of statements, unless Numba ignores our options."""
        if _UNCHECKED not in self.metadata:
            self.metadata[_UNCHECKED] = sum(len(block.body) for block in self.blocks.values())
        context = self.context
        if context.enable_boundscheck and context.error_model.raise_on_fp_zero_division:
            self.metadata[_UNCHECKED] -= 1

    @cached_property
    def _has_value(self) -> dict[str, Any]:
        """For each local variable, a flag that is set at run time when it is assigned."""
        code = self.func_ir.func_id.code
        # From Python 3.12, a comprehension saves its variable whether it has a value or not.
        saved = {i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_FAST_AND_CLEAR"}
        flags = {}
        with self.builder.goto_entry_block():
            for name in code.co_varnames:
                if name not in saved:
                    flags[name] = self.builder.alloca(cgutils.bool_t)
                    self.builder.store(cgutils.false_bit, flags[name])
        return flags

    @cached_property
    def _assignments(self) -> Any:
        """For each variable, all that is assigned to it anywhere."""
        return ir_utils.build_definitions(self.func_ir.blocks)

    def _calls_users_helper(self, statement: Any) -> bool:
        """Whether it calls another function of the user's, which records its own line."""
        value = statement.value if isinstance(statement, ir.Assign) else None
        if not (isinstance(value, ir.Expr) and value.op == "call"):
            return False
        helper = getattr(self.typeof(value.func.name), "function", None)
        return helper is not None and is_local(home_of(helper))

    def _note_line_in(self, block: Any) -> None:
        """Record the user's line before this block returns an exception."""
        builder = llvm_ir.IRBuilder(block)
        builder.position_before(block.terminator)
        kind = llvm_ir.FunctionType(llvm_ir.VoidType(), [cgutils.voidptr_t])
        note = cgutils.get_or_insert_function(self.module, kind, NOTE_FAILURE)
        note.attributes.add("cold")
        place = f'File "{self.loc.filename}", line {self.loc.line}'
        builder.call(note, [self.context.insert_const_string(self.module, place)])

    def _require_values(self, statement: Any) -> None:
        """Raise if it reads a variable that has no value, which would read as 0."""
        target = statement.target if isinstance(statement, ir.Assign) else None
        if not (isinstance(statement, ir.Del) or _only_merges_versions(statement)):
            for variable in statement.list_vars():
                name = variable.unversioned_name
                if variable is not target and name in self._has_value:
                    is_unset = self.builder.not_(self.builder.load(self._has_value[name]))
                    self._refuse_if(is_unset, f"`{name}` has no value yet: give it one before.")
            if target and target.unversioned_name in self._has_value:
                self.builder.store(cgutils.true_bit, self._has_value[target.unversioned_name])

    def _sources(self, variable: Any, seen: frozenset[str] = frozenset()) -> list[Any]:
        """The expressions and arguments that the variable may hold, through plain assignments."""
        found = []
        for source in self._assignments[variable.name]:
            if not isinstance(source, ir.Var):
                found.append(source)
            elif source.name not in seen:
                found += self._sources(source, seen | {source.name})
        return [source for source in found if isinstance(source, ir.Expr | ir.Arg)]

    def _may_be_a_guess(self, source: Any) -> bool:
        if isinstance(source, ir.Arg):  # a helper cannot tell where its number came from
            return bool(self.fndesc.argtypes[source.index] == types.int64)
        return bool(source.op == "getattr" and source.attr == "guess")

    def _check_index(self, index: Any, value: Any) -> None:
        for source in self._sources(index):
            if self._may_be_a_guess(source):
                is_none = self.builder.icmp_signed("<", value, value.type(0))
                with self.builder.if_then(is_none, likely=False):
                    self.return_exception(IndexError, (NO_INDEX,), loc=self.loc)
            elif isinstance(source, ir.Expr) and source.op == "build_tuple":
                for place, item in enumerate(source.items):
                    self._check_index(item, self.builder.extract_value(value, place))

    def _refuse_if(self, condition: Any, why: str) -> None:
        with self.builder.if_then(condition, likely=False):
            self.return_exception(ArithmeticError, (why,), loc=self.loc)

    def _load_as(self, variable: Any, kind: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def _check_whole_numbers(self, operation: Any, operands: Any) -> None:
        kinds = [types.unliteral(self.typeof(operand.name)) for operand in operands]
        left, right = (self._load_as(operand, types.int64) for operand in operands)
        are_bools = kinds == [types.boolean] * 2
        for condition, why in arithmetic.errors(self.builder, operation, left, right, are_bools):
            self._refuse_if(condition, why)

    def _check_rounding(self, variable: Any) -> None:
        if isinstance(self.typeof(variable.name), types.Float):
            real = self._load_as(variable, types.float64)
            self._refuse_if(arithmetic.fits_no_int64(self.builder, real), arithmetic.NOT_WHOLE)

    def _check_call(self, call: Any) -> None:
        if isinstance(self.fndesc.calltypes[call].return_type, types.Integer):
            callee = self.typeof(call.func.name)
            function = callee.typing_key if isinstance(callee, types.Function) else None
            if function in arithmetic.POWERS and len(call.args) == 2:
                self._check_whole_numbers(operator.pow, call.args)
            elif function in arithmetic.ROUNDINGS or isinstance(callee, types.NumberClass):
                for argument in call.args:
                    self._check_rounding(argument)

    def _check_expression(self, expression: Any) -> None:
        match expression.op:
            case "binop" | "inplace_binop":
                if self.fndesc.calltypes[expression].return_type == types.int64:
                    operation = (
                        expression.fn if expression.op == "binop" else expression.immutable_fn
                    )
                    self._check_whole_numbers(operation, (expression.lhs, expression.rhs))
            case "unary" if expression.fn is operator.invert:
                if isinstance(self.typeof(expression.value.name), types.Boolean):
                    self._refuse_if(cgutils.true_bit, arithmetic.INVERTED_BOOL)
            case "call":
                self._check_call(expression)
            case "getitem":
                self._check_index(expression.index, self.loadvar(expression.index.name))

    def _check_store(self, statement: Any) -> None:
        """Check `target[index] = value`."""
        if isinstance(statement, ir.SetItem):  # a static index is a constant, and so no guess
            self._check_index(statement.index, self.loadvar(statement.index.name))
        if isinstance(getattr(self.typeof(statement.target.name), "dtype", None), types.Integer):
            self._check_rounding(statement.value)


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLoweringPass(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lowering_with_checks"
    lowering_class = _CheckedLower


class CheckedPipeline(compiler.Compiler):  # type: ignore[misc]
    """Numba's compiler, with our lowering in place of its own."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_CheckedLoweringPass if step is typed_passes.NativeLowering else step, purpose)
            for step, purpose in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


def was_checked(result: Any) -> bool:
    """Whether every statement got our checks, and Numba's of bounds and of division by zero."""
    return bool(result.metadata.get(_UNCHECKED) == 0)
