"""The functions of `intrinsics.py`, in LLVM's instructions."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from lexicon_abm._jit import intrinsics
from lexicon_abm._jit.backend.arithmetic import fits_no_int64
from lexicon_abm._jit.intrinsics import LANES
from lexicon_abm._utils.errors import LexiconError

_VECTOR = 8  # wider ones slow some processors down
_BIT, _WORD, _WIDE = ir.IntType(1), ir.IntType(64), ir.IntType(128)
_UNSIGNED_PAIR = types.UniTuple(types.uint64, 2)


def _lower_wide_product(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    product = builder.mul(*(builder.zext(factor, _WIDE) for factor in args))
    parts = (builder.lshr(product, _WIDE(64)), product)
    return context.make_tuple(builder, _UNSIGNED_PAIR, [builder.trunc(p, _WORD) for p in parts])


def _lower_first_match(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    vector, found = ir.VectorType(cgutils.int32_t, _VECTOR), _WORD(1 << LANES)
    one = builder.insert_element(vector(None), builder.trunc(args[2], vector.element), _WORD(0))
    wanted = builder.shuffle_vector(one, one, vector(None))
    for lane in range(0, LANES, _VECTOR):
        address = builder.gep(data, [builder.add(args[1], _WORD(lane))])
        cells = builder.load(builder.bitcast(address, vector.as_pointer()), align=4)
        equal = builder.bitcast(builder.icmp_signed("==", cells, wanted), ir.IntType(_VECTOR))
        # An empty instruction, or the compiler would join the vectors into wider ones.
        bits = builder.asm(
            ir.FunctionType(_WORD, [_WORD]), "", "=r,0", [builder.zext(equal, _WORD)], False
        )
        found = builder.or_(found, builder.shl(bits, _WORD(lane)))
    return builder.cttz(found, _BIT(1))


def _lower_prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
    flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep, as data
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [address, *flags])
    return context.get_dummy_value()


def _lower_out_of_line(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.function.attributes.discard("alwaysinline")
    builder.function.attributes.add("noinline")
    builder.function.attributes.add("cold")
    return context.get_dummy_value()


def _lower_choose(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    choice = builder.select(*args)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def _lower_rarely(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    condition = context.cast(builder, args[0], signature.args[0], types.boolean)
    kind = ir.FunctionType(_BIT, [_BIT, _BIT])
    expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
    return builder.call(expect, [condition, _BIT(0)])


def _lower_as_int64(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.cast(builder, args[0], signature.args[0], types.int64)


def _lower_whole_number(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if isinstance(signature.args[0], types.Float):
        real = context.cast(builder, args[0], signature.args[0], types.float64)
        floor = builder.call(builder.module.declare_intrinsic("llvm.floor", [real.type]), [real])
        has_fraction = builder.fcmp_ordered("!=", floor, real)
        with builder.if_then(builder.or_(has_fraction, fits_no_int64(builder, real)), likely=False):
            why = "`speak` and `interpret` must each return one whole number."
            context.call_conv.return_user_exc(builder, LexiconError, (why,))
    return _lower_as_int64(context, builder, signature, args)


def _lower_prefix(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    array.meminfo = cgutils.get_null_value(array.meminfo.type)
    array.nitems, array.shape = args[1], cgutils.pack_array(builder, [args[1]])
    return array._getvalue()


def define(function: Any, typer: Any, lower: Any) -> None:
    """Give Numba a function's return type, by `typer`, and its instructions, by `lower`.

    An inlined `overload` would not do: the pass that follows Numba's inlining drops writes to rows.
    """
    type_callable(function)(lambda _: typer)
    lower_builtin(function, types.VarArg(types.Any))(lower)


def _if_number(value: Any, result: Any) -> Any:
    return result if isinstance(value, types.Number | types.Boolean) else None


define(
    intrinsics.wide_product,
    lambda left, right: _UNSIGNED_PAIR(types.uint64, types.uint64),
    _lower_wide_product,
)
define(
    intrinsics.wrapped_sum,
    lambda left, right: types.uint64(types.uint64, types.uint64),
    lambda _, builder, __, args: builder.add(*args),
)
define(
    intrinsics.bit_count,
    lambda bits: types.int64(types.uint64),
    lambda _, builder, __, args: builder.ctpop(args[0]),
)
define(
    intrinsics.at,
    lambda index: types.uint64 if isinstance(index, types.Integer) else None,
    _lower_as_int64,
)
define(intrinsics.signed, lambda number: types.int64, _lower_as_int64)
define(intrinsics.as_guess, lambda guess: types.int64, _lower_as_int64)
define(
    intrinsics.whole_number,
    lambda answer, turn: _if_number(answer, types.int64),
    _lower_whole_number,
)
define(intrinsics.rarely, lambda condition: types.boolean, _lower_rarely)
define(
    intrinsics.choose,
    lambda condition, if_so, if_not: types.int64(types.boolean, types.int64, types.int64),
    _lower_choose,
)
define(
    intrinsics.prefix,
    lambda array, length: array.copy(readonly=True)(array, types.int64),
    _lower_prefix,
)
define(intrinsics.prefetch, lambda row, index: types.none, _lower_prefetch)
define(
    intrinsics.first_match,
    lambda array, start, value: types.int64(array, types.int64, types.int64),
    _lower_first_match,
)
define(intrinsics.out_of_line, lambda: types.none, _lower_out_of_line)
define(intrinsics.is_compiled, lambda: types.boolean, lambda *_: _BIT(1))
