"""Users' code, compiled to stop where it would go on with a wrong number, and to name the line.

No guess, which is -1, must not index the last object; a variable must have a value; and whole
numbers must be what they are in Python.
"""

import ctypes
import dis
import operator
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir as llvm_ir
from numba.core import cgutils, ir, lowering, types

from lexicon_abm._io.own_files import home_of, is_local
from lexicon_abm._jit.backend import arithmetic
from lexicon_abm._jit.compiling import failure
from lexicon_abm._jit.intrinsics import NO_INDEX

_NOTE_FAILURE = "lexicon_abm_note_failure"


def _note_failure(place: bytes) -> None:
    failure.place = place.decode()


_callback = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(_note_failure)
llvm.add_symbol(_NOTE_FAILURE, ctypes.cast(_callback, ctypes.c_void_p).value)


def _is_numbas_own(step: Any) -> bool:
    """Whether it only joins two versions of one variable, where branches meet."""
    if not isinstance(step, ir.Assign):
        return False
    if isinstance(step.value, ir.Var):
        return bool(step.value.unversioned_name == step.target.unversioned_name)
    return isinstance(step.value, ir.Expr) and step.value.op in ("null", "undef")


class CheckedLower(lowering.Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        super().pre_lower()
        code = self.func_ir.func_id.code
        # From Python 3.12, a comprehension sets its variable aside whether it has a value or not.
        aside = {i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_FAST_AND_CLEAR"}
        self._has_value = {
            name: cgutils.alloca_once_value(self.builder, cgutils.false_bit)
            for name in code.co_varnames
            if name not in aside
        }

    def lower_inst(self, step: Any) -> None:
        blocks = self.builder.function.blocks
        first, n_earlier = self.builder.block, len(blocks)
        self._require_values(step)
        super().lower_inst(step)
        if not (isinstance(step, ir.Return) or self._calls_users_helper(step)):
            for block in (first, *blocks[n_earlier:]):
                if isinstance(block.terminator, llvm_ir.Ret):  # with an exception
                    self._note_line_in(block)

    def _calls_users_helper(self, step: Any) -> bool:
        """Which notes its own line."""
        value = step.value if isinstance(step, ir.Assign) else None
        if not (isinstance(value, ir.Expr) and value.op == "call"):
            return False
        helper = getattr(self.typeof(value.func.name), "function", None)
        return helper is not None and is_local(home_of(helper))

    def _note_line_in(self, block: Any) -> None:
        builder = llvm_ir.IRBuilder(block)
        builder.position_before(block.terminator)
        kind = llvm_ir.FunctionType(llvm_ir.VoidType(), [cgutils.voidptr_t])
        note = cgutils.get_or_insert_function(self.module, kind, _NOTE_FAILURE)
        note.attributes.add("cold")
        place = f'File "{self.loc.filename}", line {self.loc.line}'
        builder.call(note, [self.context.insert_const_string(self.module, place)])

    def _require_values(self, step: Any) -> None:
        """A variable that was never assigned would read as 0."""
        target = step.target if isinstance(step, ir.Assign) else None
        if not (isinstance(step, ir.Del) or _is_numbas_own(step)):
            for variable in step.list_vars():
                name = variable.unversioned_name
                if variable is not target and name in self._has_value:
                    is_unset = self.builder.not_(self.builder.load(self._has_value[name]))
                    self._refuse_if(is_unset, f"`{name}` has no value yet: give it one before.")
            if target and target.unversioned_name in self._has_value:
                self.builder.store(cgutils.true_bit, self._has_value[target.unversioned_name])

    def _sources(self, variable: Any, met: frozenset[str] = frozenset()) -> list[Any]:
        """The expressions and arguments that the variable may hold, through plain assignments."""
        found = []
        for source in self.func_ir._definitions[variable.name]:
            if not isinstance(source, ir.Var):
                found.append(source)
            elif source.name not in met:
                found += self._sources(source, met | {source.name})
        return [source for source in found if isinstance(source, ir.Expr | ir.Arg)]

    def _may_be_a_guess(self, source: Any) -> bool:
        if isinstance(source, ir.Arg):  # a helper cannot tell where its number came from
            return bool(self.fndesc.argtypes[source.index] == types.int64)
        return bool(source.op == "getattr" and source.attr == "guess")

    def _check(self, index: Any, value: Any) -> None:
        for source in self._sources(index):
            if self._may_be_a_guess(source):
                is_none = self.builder.icmp_signed("<", value, value.type(0))
                with self.builder.if_then(is_none, likely=False):
                    self.return_exception(IndexError, (NO_INDEX,), loc=self.loc)
            elif isinstance(source, ir.Expr) and source.op == "build_tuple":
                for place, item in enumerate(source.items):
                    self._check(item, self.builder.extract_value(value, place))

    def _refuse_if(self, condition: Any, why: str) -> None:
        with self.builder.if_then(condition, likely=False):
            self.return_exception(ArithmeticError, (why,), loc=self.loc)

    def _check_whole_numbers(self, operation: Any, sides: Any) -> None:
        kinds = [types.unliteral(self.typeof(side.name)) for side in sides]
        left, right = (self._cast_var(side, types.int64) for side in sides)
        are_truths = kinds == [types.boolean] * 2
        for doubt in arithmetic.doubts(self.builder, operation, left, right, are_truths):
            self._refuse_if(*doubt)

    def _check_rounding(self, variable: Any) -> None:
        if isinstance(self.typeof(variable.name), types.Float):
            real = self._cast_var(variable, types.float64)
            self._refuse_if(arithmetic.fits_no_int64(self.builder, real), arithmetic.NOT_WHOLE)

    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        if self.fndesc.calltypes[expression].return_type == types.int64:
            self._check_whole_numbers(operation, (expression.lhs, expression.rhs))
        return super().lower_binop(kind, expression, operation)

    def lower_call(self, kind: Any, expression: Any) -> Any:
        if isinstance(self.fndesc.calltypes[expression].return_type, types.Integer):
            callee = self.typeof(expression.func.name)
            function = getattr(callee, "typing_key", None)
            if function in arithmetic.POWERS and len(expression.args) == 2:
                self._check_whole_numbers(operator.pow, expression.args)
            elif function in arithmetic.ROUNDINGS or isinstance(callee, types.NumberClass):
                for argument in expression.args:
                    self._check_rounding(argument)
        return super().lower_call(kind, expression)

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        is_inversion = expression.op == "unary" and expression.fn is operator.invert
        if is_inversion and isinstance(self.typeof(expression.value.name), types.Boolean):
            self._refuse_if(cgutils.true_bit, arithmetic.INVERTED_TRUTH)
        return super().lower_expr(kind, expression)

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, called: Any) -> Any:
        self._check(index, self.loadvar(index.name))
        return super().lower_getitem(kind, expression, array, index, called)

    def lower_setitem(self, array: Any, index: Any, value: Any, called: Any) -> Any:
        self._check(index, self.loadvar(index.name))
        if isinstance(getattr(self.typeof(array.name), "dtype", None), types.Integer):
            self._check_rounding(value)
        return super().lower_setitem(array, index, value, called)
