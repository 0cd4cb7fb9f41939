"""Named tuples of arrays, passed by reference in compiled code.

Numba passes a tuple as all its parts, and counts references to each of its arrays. For a game that
is over a hundred arguments to every call, which take most of the time to compile.
"""

import hashlib
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_cast, lower_getattr_generic
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer, infer_getattr
from numba.extending import lower_builtin, models, register_model

from lexicon_abm._jit import intrinsics, option_table
from lexicon_abm._jit.backend.lowering import define
from lexicon_abm._jit.backend.options import read_options

# A game's last fields, so that the others lie as in any game.
_OF_THE_RULE = ("options", "state", "structure")
_FACTS = ("checked", "sparse", "situated")  # True or None, so that a game's type tells


def facts_of(kind: Any) -> dict[str, bool]:
    kind = kind.target if isinstance(kind, Reference) else kind
    fields = zip(kind.fields, kind, strict=True) if isinstance(kind, types.BaseNamedTuple) else ()
    return {name: member != types.none for name, member in fields if name in _FACTS}


class Reference(types.Type):  # type: ignore[misc]
    def __init__(self, target: Any, options: Any = None) -> None:
        """`options` is the type of one kind's, where that is not the target's own."""
        self.target, self.options = target, options
        super().__init__(f"reference to {target} with {options}")

    @property
    def mangling_args(self) -> Any:
        return f"reference{hashlib.blake2b(self.name.encode(), digest_size=8).hexdigest()}", ()

    def member(self, name: str) -> Any:
        own = self.options if name == "options" else None
        kind = self.target[self.target.fields.index(name)] if own is None else own
        return kind if name == "options" else _as_borrowed(kind)

    def without_rule(self) -> "Reference":
        """The one type that the games of all rules have in common."""
        n_own = len(_OF_THE_RULE)
        if self.target.fields[-n_own:] != _OF_THE_RULE:
            return self
        members = (*self.target.types[:-n_own], *[types.Tuple(())] * n_own)
        return Reference(types.NamedTuple(members, self.target.instance_class))


@register_model(Reference)
class _Model(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("address", types.voidptr), ("kind", types.int64)])


def _as_borrowed(kind: Any) -> Any:
    return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


def _refer(context: Any, builder: Any, kind: Any, pointer: Any) -> Any:
    empty = context.get_value_type(kind)(None)
    return builder.insert_value(empty, builder.bitcast(pointer, cgutils.voidptr_t), 0)


def _lower_borrowed(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if not isinstance(signature.args[0], types.BaseNamedTuple):
        return args[0]
    slot = cgutils.alloca_once_value(builder, cgutils.alloca_once_value(builder, args[0]))
    # Hide where it comes from, so that the loads below cannot move ahead of these stores.
    builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r,~{memory}", [slot], True)
    pointer = builder.load(slot)
    # But let them move out of loops, from behind any branch.
    for fact, n_bytes in (("dereferenceable", context.get_abi_sizeof(args[0].type)), ("align", 8)):
        pointer.set_metadata(fact, builder.module.add_metadata([ir.IntType(64)(n_bytes)]))
    return _refer(context, builder, signature.return_type, pointer)


def _load_constant(builder: Any, pointer: Any) -> Any:
    """Load part by part, telling the compiler that no write to an array can change these."""
    kind = pointer.type.pointee
    if not isinstance(kind, ir.Aggregate):
        value = builder.load(pointer)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = kind(None)
    for place in range(len(kind)):
        part = _load_constant(builder, cgutils.gep_inbounds(builder, pointer, 0, place))
        value = builder.insert_value(value, part, place)
    return value


def _member(context: Any, builder: Any, kind: Any, reference: Any, place: int) -> Any:
    if kind.target.fields[place] == "options":
        return _options(context, builder, kind, reference)
    layout, member = context.get_value_type(kind.target), kind.target[place]
    whole = builder.bitcast(builder.extract_value(reference, 0), layout.as_pointer())
    pointer = cgutils.gep_inbounds(builder, whole, 0, place)
    if isinstance(member, types.BaseNamedTuple):
        return _refer(context, builder, Reference(member), pointer)
    value = _load_constant(builder, pointer)
    if not isinstance(member, types.Array):
        context.nrt.incref(builder, member, value)  # a plain tuple may hold arrays
        return value
    array = context.make_array(member)(context, builder, value)
    array.meminfo = cgutils.get_null_value(array.meminfo.type)
    return array._getvalue()


def _options(context: Any, builder: Any, kind: Any, reference: Any) -> Any:
    """The reference's row of `options_by_kind`, by name."""
    options, place = kind.member("options"), kind.target.fields.index("options_by_kind")
    table = _member(context, builder, kind, reference, place)
    table = context.make_array(kind.target[place])(context, builder, table)
    width = builder.extract_value(table.shape, 1)
    row = builder.gep(table.data, [builder.mul(builder.extract_value(reference, 1), width)])
    return read_options(context, builder, options, row, _load_constant)


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return kind.member(name) if name in kind.target.fields else None


@infer
class _MemberAt(AbstractTemplate):  # type: ignore[misc]
    key = "static_getitem"

    def generic(self, args: Any, keywords: Any) -> Any:
        kind, place = args
        if isinstance(kind, Reference) and isinstance(place, int):
            return _as_borrowed(kind.target[place])(kind, types.literal(place))
        return None


def _lower_getattr(context: Any, builder: Any, kind: Any, reference: Any, name: str) -> Any:
    return _member(context, builder, kind, reference, kind.target.fields.index(name))


def _lower_getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _member(context, builder, signature.args[0], args[0], signature.args[1].literal_value)


def _lower_with_options(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.insert_value(args[0], args[1], 1)


def _lower_with_n_words(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0].target
    layout = context.get_value_type(kind).as_pointer()
    whole = builder.load(builder.bitcast(builder.extract_value(args[0], 0), layout))
    whole = builder.insert_value(whole, args[1], kind.fields.index("n_words"))
    return _lower_borrowed(context, builder, Reference(kind)(kind), [whole])


lower_getattr_generic(Reference)(_lower_getattr)
lower_builtin("static_getitem", Reference, types.IntegerLiteral)(_lower_getitem)
lower_cast(Reference, Reference)(lambda context, builder, given, wanted, value: value)
define(intrinsics.borrowed, lambda value: _as_borrowed(value), _lower_borrowed)
define(
    option_table.with_options,
    lambda game, kind, like: Reference(game.target, like)(game, types.int64, like),
    _lower_with_options,
)
define(intrinsics.with_n_words, lambda game, n_words: game(game, types.int64), _lower_with_n_words)
