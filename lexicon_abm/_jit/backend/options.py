"""A row of `option_table.py`'s table, read in compiled code."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant
from numba.extending import (
    NativeValue,
    intrinsic,
    models,
    overload,
    overload_method,
    register_model,
    typeof_impl,
    unbox,
)
from numba.np.arrayobj import populate_array

from lexicon_abm._jit.option_table import Choice

_INT = ir.IntType(64)
_CELL_BYTES = 8


class _ChoiceType(types.Type):  # type: ignore[misc]
    """A `Choice`, held as the place of its name."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        super().__init__(f"choice of {names}")


@register_model(_ChoiceType)
class _ChoiceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _INT)


typeof_impl.register(Choice)(lambda choice, _: _ChoiceType(choice.names))
# One that comes from Python only shows the type. Values are read from the table.
unbox(_ChoiceType)(lambda *_: NativeValue(_INT(0)))
lower_constant(_ChoiceType)(lambda *_: _INT(0))


@intrinsic  # type: ignore[untyped-decorator]
def _place_of(typing: Any, choice: Any) -> Any:
    return types.int64(choice), lambda context, builder, signature, args: args[0]


def _define_comparison(compare: Any) -> None:
    @overload(compare, prefer_literal=True)  # type: ignore[untyped-decorator]
    def compare_with_a_name(left: Any, right: Any) -> Any:
        if isinstance(right, _ChoiceType):
            choice, name = right, left
        elif isinstance(left, _ChoiceType):
            choice, name = left, right
        else:
            return None
        if not (isinstance(name, types.StringLiteral) and name.literal_value in choice.names):
            raise TypingError(f"a choice is compared with one of {choice.names}")
        place = choice.names.index(name.literal_value)

        def with_the_choice_left(left: Any, right: Any) -> Any:
            return compare(_place_of(left), place)

        def with_the_choice_right(left: Any, right: Any) -> Any:
            return compare(_place_of(right), place)

        return with_the_choice_left if choice is left else with_the_choice_right


_define_comparison(operator.eq)
_define_comparison(operator.ne)


@overload_method(_ChoiceType, "__str__")  # type: ignore[untyped-decorator]
def _name_of(choice: Any) -> Any:
    """Numba would give the name of the type."""
    names = choice.names

    def name_of(choice: Any) -> Any:
        return names[_place_of(choice)]

    return name_of


def _array_at(context: Any, builder: Any, kind: Any, shape: list[Any], data: Any) -> Any:
    strides = [_INT(_CELL_BYTES)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    populate_array(array, data, shape, strides, _INT(_CELL_BYTES), meminfo=None)
    return array


def read_options(context: Any, builder: Any, options: Any, cell: Any, load: Any) -> Any:
    """The named tuple of type `options`, from the row that begins at the pointer `cell`."""

    def take(kind: Any) -> Any:
        nonlocal cell
        value, cell = load(builder, cell), builder.gep(cell, [_INT(1)])
        return context.cast(builder, value, types.float64, kind)

    values = []
    for kind in options:
        if isinstance(kind, types.Array):
            shape = [take(types.int64) for _ in range(kind.ndim)]
            array = _array_at(context, builder, kind, shape, cell)
            cell = builder.gep(cell, [array.nitems])
            values.append(array._getvalue())
        else:
            values.append(take(types.int64 if isinstance(kind, _ChoiceType) else kind))
    return context.make_tuple(builder, options, values)
