"""Compiles an entry point, with every marked function that it uses, to an object file."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from goishi.physics.exact import lanes_llvm  # noqa: F401 - it teaches numba the operations on lanes
from goishi.physics.exact.arguments import Packed
from goishi.physics.exact.marks import MARKED

types: Any = numba.types

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    # numba never calls these functions from Python, and its wrappers would take longer to compile than they.
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    # Nothing here allocates, so nothing needs numba's counts of references, which would dominate a step.
    "_nrt": False,
}
_FAST_MATH: dict[str, Any] = {"fastmath": {"contract", "arcp", "nsz", "reassoc"}, "forceinline": True}
_WORDS = types.CPointer(types.int64)


def compile_entry_point(
    function: Callable[[Any], int], example: Packed[Any], symbol: str, machine: Any, fast_math: bool
) -> bytes:
    """Return an object file in which `symbol` is the function, taking words that are laid out as these."""
    unpack = _unpacker(_type_of(example))
    compiled = _compile_marked(function, fast_math)

    def entry_point(words: Any) -> Any:
        return compiled(unpack(words))

    dispatcher = numba.njit(types.int64(_WORDS), **_options(fast_math))(entry_point)
    module = llvm.parse_assembly(dispatcher.inspect_llvm((_WORDS,)))
    module.get_function(dispatcher.overloads[_WORDS,].fndesc.llvm_func_name).name = symbol
    return bytes(machine.emit_object(module))


def _options(fast_math: bool) -> dict[str, Any]:
    return _OPTIONS | (_FAST_MATH if fast_math else {})


@cache
def _compile_marked(function: Any, fast_math: bool) -> Any:
    """Return numba's version of a copy of a function, which calls numba's versions of the marked ones."""
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(names.get(name), FunctionType) and names[name] in MARKED:
            names[name] = _compile_marked(names[name], fast_math)
    copy = FunctionType(function.__code__, names, closure=function.__closure__)
    return numba.njit(**MARKED[function] | _options(fast_math))(copy)


def _type_of(value: Any) -> Any:
    if isinstance(value, Packed):
        return _type_of(value.value)
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(part) for part in value], type(value))
    return numba.typeof(value)


def _unpacker(wanted: Any) -> Any:
    """Return a compiled function that reads a value of this type from the words of `arguments.pack`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = (builder.load(builder.gep(values[0], [ir.IntType(64)(index)])) for index in count())
        return _unpacked(context, builder, wanted, words)

    return intrinsic(lambda typing_context, words: (wanted(words), emit))


def _unpacked(context: Any, builder: Any, wanted: Any, words: Iterator[Any]) -> Any:
    if isinstance(wanted, types.BaseTuple):
        parts = [_unpacked(context, builder, part, words) for part in wanted]
        return context.make_tuple(builder, wanted, parts)
    if isinstance(wanted, types.Array):
        array = context.make_array(wanted)(context, builder)
        data = builder.inttoptr(next(words), array.data.type)
        shape = [next(words) for _ in range(wanted.ndim)]
        strides = [next(words) for _ in range(wanted.ndim)]
        item_bytes = context.get_abi_sizeof(context.get_data_type(wanted.dtype))
        populate_array(array, data, shape, strides, item_bytes, meminfo=None)
        return array._getvalue()
    if wanted == types.float64:
        return builder.bitcast(next(words), ir.DoubleType())
    return context.cast(builder, next(words), types.int64, wanted)
