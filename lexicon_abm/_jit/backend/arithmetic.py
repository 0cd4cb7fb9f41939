"""Where 64-bit integer arithmetic differs from Python's, as conditions in LLVM's instructions."""

import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir

INVERTED_BOOL = "~ means one thing for Python's truth values and another for NumPy's: write `not`."
NOT_WHOLE = "NaN, infinity or a number beyond 64 bits cannot become a whole number."
POWERS = (pow, operator.pow, np.power)
ROUNDINGS = (int, round, math.floor, math.ceil, math.trunc)
_SHIFT = "a shift is by 0 to 63 bits."
_SUM_OF_BOOLS = "True + True is 2 for Python and True for NumPy: write int(...) around one."
_TOO_LARGE = "a whole number outgrows 64 bits: write float(...) around a part of it."
_FRACTION = "a whole number has a negative power: write float(...) around the base."
_WITH_OVERFLOW_FLAG = {
    operator.add: ir.IRBuilder.sadd_with_overflow,
    operator.sub: ir.IRBuilder.ssub_with_overflow,
    operator.mul: ir.IRBuilder.smul_with_overflow,
}
_REAL = ir.DoubleType()


def fits_no_int64(builder: Any, real: Any) -> Any:
    size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [_REAL]), [real])
    return builder.fcmp_unordered(">=", size, _REAL(2.0**63))


def _power_is_too_large(builder: Any, base: Any, exponent: Any) -> Any:
    power = builder.module.declare_intrinsic("llvm.pow", [_REAL])
    real = builder.call(power, [builder.sitofp(number, _REAL) for number in (base, exponent)])
    return fits_no_int64(builder, real)


def errors(
    builder: Any, operation: Any, left: Any, right: Any, are_bools: bool
) -> Iterator[tuple[Any, str]]:
    """The conditions under which an operation on two int64 is not Python's, and their messages."""
    if are_bools and operation is operator.add:
        yield builder.icmp_signed("!=", builder.and_(left, right), left.type(0)), _SUM_OF_BOOLS
    elif operation in _WITH_OVERFLOW_FLAG:
        yield (
            builder.extract_value(_WITH_OVERFLOW_FLAG[operation](builder, left, right), 1),
            _TOO_LARGE,
        )
    elif operation is operator.pow:
        yield builder.icmp_signed("<", right, right.type(0)), _FRACTION
        yield _power_is_too_large(builder, left, right), _TOO_LARGE
    elif operation is operator.rshift:
        yield builder.icmp_unsigned(">", right, right.type(63)), _SHIFT
    elif operation is operator.lshift:
        yield builder.icmp_unsigned(">", right, right.type(63)), _TOO_LARGE
        back = builder.ashr(builder.shl(left, right), right)
        yield builder.icmp_signed("!=", back, left), _TOO_LARGE
