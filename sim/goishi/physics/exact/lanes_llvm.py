"""Teaches numba the operations of `lanes.py`, through its public extension interface.

Only LLVM's generic vector operations are used, so the same code becomes NEON on Arm and SSE on x86-64.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from goishi.physics.exact import lanes
from goishi.physics.exact.lanes import CACHE_LINE_BYTES, WIDTH

types: Any = numba.types

_INT32 = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)


class _LanesType(numba.types.Type):
    """Four float32."""


class _MaskType(numba.types.Type):
    """Four booleans."""


LANES = _LanesType("lanes")
MASK = _MaskType("mask")
_VECTOR = types.UniTuple(LANES, 3)

register_model(_LanesType)(lambda manager, own: models.PrimitiveModel(manager, own, _FLOATS))
register_model(_MaskType)(lambda manager, own: models.PrimitiveModel(manager, own, _BITS))


def _shuffled(builder: Any, first: Any, second: Any, order: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, len(order)), list(order)))


def _converted(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    """Return a value as another type. A single number is copied into every lane."""
    if given == wanted:
        return value
    if wanted != LANES:
        return context.cast(builder, value, given, wanted)
    single = context.cast(builder, value, given, types.float32)
    first_lane = builder.insert_element(ir.Constant(_FLOATS, ir.Undefined), single, _INT32(0))
    return _shuffled(builder, first_lane, first_lane, [0] * WIDTH)


def _common_type(*given: Any) -> Any:
    return LANES if LANES in given else types.float64


def _arithmetic(function: Any, count: int, emit: Callable[..., Any], result: Any = None) -> None:
    """Define a function of so many numbers. numba's own operators keep serving single numbers."""
    is_ours = function.__module__ == lanes.__name__

    def typed(*given: Any) -> Any:
        are_numbers = all(each == LANES or isinstance(each, types.Number) for each in given)
        return (result or _common_type(*given)) if are_numbers and (is_ours or LANES in given) else None

    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = _common_type(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_converted(context, builder, value, given, common) for value, given in pairs))

    # numba reads the number of arguments off the signature.
    typers = lambda x: typed(x), lambda x, y: typed(x, y), lambda x, y, z: typed(x, y, z)
    type_callable(function)(lambda _: typers[count - 1])
    for signature in product((LANES, types.Number), repeat=count):
        if is_ours or LANES in signature:
            lower_builtin(function, *signature)(lowered)


def _llvm(name: str) -> Callable[..., Any]:
    """Return what emits a call of one of LLVM's own functions."""

    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        suffix = f"v{WIDTH}f32" if kind == _FLOATS else "f64"
        signature = ir.FunctionType(kind, [kind] * len(values))
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), values
        )

    return emit


def _define_arithmetic() -> None:
    names = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}
    for function, name in names.items():
        _arithmetic(function, 2, lambda builder, x, y, name=name: getattr(builder, name)(x, y))
    signs = {operator.lt: "<", operator.gt: ">", operator.le: "<=", operator.ge: ">=", operator.eq: "=="}
    for function, sign in signs.items():
        _arithmetic(function, 2, lambda builder, x, y, sign=sign: builder.fcmp_ordered(sign, x, y), MASK)
    _arithmetic(operator.neg, 1, lambda builder, x: builder.fneg(x))
    _arithmetic(abs, 1, _llvm("fabs"))
    _arithmetic(lanes.multiply_add, 3, _llvm("fmuladd"))
    _arithmetic(lanes.sqrt, 1, _llvm("sqrt"))
    _arithmetic(lanes.copysign, 2, _llvm("copysign"))
    _arithmetic(lanes.minimum, 2, _llvm("minnum"))
    _arithmetic(lanes.maximum, 2, _llvm("maxnum"))
    _arithmetic(min, 2, _llvm("minnum"))
    _arithmetic(lanes.filled, 2, lambda builder, value, like: value)


def _define_logic() -> None:
    for function, name in {operator.and_: "and_", operator.or_: "or_"}.items():
        type_callable(function)(lambda _: lambda x, y: MASK if x == y == MASK else None)
        lower_builtin(function, MASK, MASK)(lambda _, builder, __, xy, name=name: getattr(builder, name)(*xy))
    type_callable(operator.invert)(lambda _: lambda x: MASK if x == MASK else None)
    lower_builtin(operator.invert, MASK)(
        lambda _, builder, __, x: builder.xor(x[0], ir.Constant(_BITS, [1] * WIDTH))
    )

    for test, (sign, bits) in {lanes.any_lane: ("!=", 0), lanes.all_lanes: ("==", 2**WIDTH - 1)}.items():

        def lowered(_: Any, builder: Any, __: Any, masks: Any, sign: str = sign, bits: int = bits) -> Any:
            whole = ir.IntType(WIDTH)
            return builder.icmp_unsigned(sign, builder.bitcast(masks[0], whole), whole(bits))

        type_callable(test)(lambda _: lambda condition: types.boolean)
        lower_builtin(test, MASK)(lowered)
        lower_builtin(test, types.Boolean)(lambda _, builder, __, conditions: conditions[0])


def _chosen_type(condition: Any, first: Any, second: Any) -> Any:
    if isinstance(first, types.BaseTuple):
        pairs = zip(first, second, strict=True)
        return types.BaseTuple.from_types([_chosen_type(condition, *pair) for pair in pairs])
    return LANES if condition == MASK else _common_type(first, second)


def _lower_where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def chosen(result: Any, *choices: tuple[Any, Any]) -> Any:
        if not isinstance(result, types.BaseTuple):
            both = (_converted(context, builder, value, given, result) for value, given in choices)
            return builder.select(values[0], *both)
        parts = [
            chosen(part, *((builder.extract_value(value, index), given[index]) for value, given in choices))
            for index, part in enumerate(result)
        ]
        return context.make_tuple(builder, result, parts)

    return chosen(signature.return_type, *zip(values[1:], signature.args[1:], strict=True))


def _lanes_at(context: Any, builder: Any, field_type: Any, field: Any, index: int) -> Any:
    """Return a pointer to one of the rows of lanes in a record's field."""
    data = context.make_array(field_type)(context, builder, field).data
    return builder.bitcast(builder.gep(data, [_INT32(index * WIDTH)]), _FLOATS.as_pointer())


def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    def row(index: int) -> Any:
        return builder.load(_lanes_at(context, builder, signature.args[0], values[0], index), align=4)

    return (
        row(0)
        if signature.return_type == LANES
        else context.make_tuple(builder, _VECTOR, [*map(row, range(3))])
    )


def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    field_type, given = signature.args
    is_vector = isinstance(given, types.BaseTuple)
    parts = (
        zip(cgutils.unpack_tuple(builder, values[1]), given, strict=True)
        if is_vector
        else [(values[1], given)]
    )
    for index, (part, part_type) in enumerate(parts):
        place = _lanes_at(context, builder, field_type, values[0], index)
        builder.store(_converted(context, builder, part, part_type, LANES), place, align=4)
    return context.get_dummy_value()


def _transposed(builder: Any, rows: Sequence[Any]) -> list[Any]:
    """Return the columns of four rows of four."""
    low_01, high_01, low_23, high_23 = (
        _shuffled(builder, rows[first], rows[first + 1], order)
        for first in (0, 2)
        for order in ([0, 4, 1, 5], [2, 6, 3, 7])
    )
    return [
        _shuffled(builder, *halves, order)
        for halves in ((low_01, low_23), (high_01, high_23))
        for order in ([0, 1, 4, 5], [2, 3, 6, 7])
    ]


def _field_pointers(context: Any, builder: Any, given: Any, values: Any, rows: int, field: Any) -> list[Any]:
    """Return a pointer to four numbers of each lane's record. `rows` says which argument has the records."""
    record = given[0].dtype
    field_type = record.typeof(field.literal_value)
    number = context.get_value_type(getattr(field_type, "dtype", field_type))
    table = context.make_array(given[0])(context, builder, values[0]).data
    numbers = context.make_array(given[rows])(context, builder, values[rows]).data
    pointers = []
    for lane in range(WIDTH):
        row = builder.zext(builder.load(builder.gep(numbers, [_INT32(lane)])), cgutils.intp_t)
        start = builder.gep(table, [row, _INT32(record.offset(field.literal_value))])
        pointers.append(builder.bitcast(start, ir.VectorType(number, 4).as_pointer()))
    return pointers


def _as_vector_and_number(context: Any, builder: Any, rows: Sequence[Any]) -> tuple[Any, Any]:
    rounded = [row if row.type == _FLOATS else builder.fptrunc(row, _FLOATS) for row in rows]
    *vector, after = _transposed(builder, rounded)
    return context.make_tuple(builder, _VECTOR, vector), after


def _lower_gather(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointers = _field_pointers(context, builder, signature.args, values, 1, signature.args[2])
    parts = _as_vector_and_number(context, builder, [builder.load(each, align=4) for each in pointers])
    return context.make_tuple(builder, signature.return_type, parts)


def _lower_gather_offset(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    starts, ends = (
        [builder.load(each, align=4) for each in pointers]
        for rows in (1, 2)
        for pointers in [_field_pointers(context, builder, signature.args, values, rows, signature.args[3])]
    )
    return _as_vector_and_number(context, builder, [*map(builder.fsub, ends, starts)])[0]


def _lower_scatter(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    after = _converted(context, builder, values[4], signature.args[4], LANES)
    rows = _transposed(builder, [*cgutils.unpack_tuple(builder, values[3]), after])
    pointers = _field_pointers(context, builder, signature.args, values, 1, signature.args[2])
    for row, pointer in zip(rows, pointers, strict=True):
        builder.store(row, pointer, align=4)
    return context.get_dummy_value()


def _lower_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, values[0]).data
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    address = builder.bitcast(builder.gep(table, [row]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    to_read, into_nearest_cache, as_data = _INT32(0), _INT32(3), _INT32(1)
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for offset in range(0, context.get_abi_sizeof(table.type.pointee), CACHE_LINE_BYTES):
        line = builder.gep(address, [_INT32(offset)])
        builder.call(function, [line, to_read, into_nearest_cache, as_data])
    return context.get_dummy_value()


def _define(function: Any, count: int, typed: Callable[..., Any], lowered: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: typed)
    lower_builtin(function, *[types.Any] * count)(lowered)


def _if_named(field: Any, result: Any) -> Any:
    """Return a result's type only if the field's name is a constant, which makes numba pass it as one."""
    return result if isinstance(field, types.StringLiteral) else None


_define_arithmetic()
_define_logic()
_define(lanes.where, 3, _chosen_type, _lower_where)
_define(lanes.prefetch, 2, lambda table, row: types.void, _lower_prefetch)
_define(lanes.load, 1, lambda field: LANES, _lower_load)
_define(lanes.load_vector, 1, lambda field: _VECTOR, _lower_load)
_define(lanes.store, 2, lambda field, value: types.void, _lower_store)
_define(lanes.gather, 3, lambda _, __, field: _if_named(field, types.Tuple([_VECTOR, LANES])), _lower_gather)
_define(lanes.gather_offset, 4, lambda _, __, ___, field: _if_named(field, _VECTOR), _lower_gather_offset)
_define(lanes.scatter, 5, lambda _, __, field, ___, ____: _if_named(field, types.void), _lower_scatter)
