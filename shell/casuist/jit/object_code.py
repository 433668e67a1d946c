"""Compiles a kernel to object code that needs neither Numba's runtime nor Python's."""

# Numba's extension API has no annotations.
# mypy: allow-untyped-calls

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}
_WORD = ir.IntType(64)


def compile_inline(function: Any, **options: Any) -> Any:
    """Compile `function` as a part of a `NativeKernel`."""
    return numba.njit(forceinline=True, **_OPTIONS, **options)(function)


def compile_object_code(kernel: Any, arguments: tuple[Any, ...]) -> tuple[str, bytes]:
    """Return the symbol and the code of a function that calls `kernel` on packed arguments."""
    argument_types = _infer_type(arguments)

    def infer_unpacking(_typing_context: Any, address: Any) -> Any:
        def generate_ir(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            start = builder.inttoptr(values[0], _WORD.as_pointer())
            words = (builder.load(builder.gep(start, [_WORD(index)])) for index in count())
            return _emit_value(context, builder, argument_types, words)

        return argument_types(address), generate_ir

    unpack_arguments: Any = intrinsic(infer_unpacking)

    def call_kernel(address: int) -> Any:
        return kernel(*unpack_arguments(address))

    dispatcher: Any = numba.njit(types.int64(types.int64), **_OPTIONS)(call_kernel)
    (result,) = dispatcher.overloads.values()
    _name, _kind, (code, _bitcode) = result.library.serialize_using_object_code()
    return result.fndesc.llvm_func_name, code


def _infer_type(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_infer_type(item) for item in value], type(value))
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    return types.float64 if isinstance(value, float) else types.int64


def _emit_value(context: Any, builder: Any, value_type: Any, words: Iterator[Any]) -> Any:
    """Return a value of `value_type`, built from the next `words`."""
    if isinstance(value_type, types.BaseTuple):
        item_types = cast(Iterable[Any], value_type)
        items = [_emit_value(context, builder, item_type, words) for item_type in item_types]
        return context.make_tuple(builder, value_type, items)
    if not isinstance(value_type, types.Array):
        return builder.bitcast(next(words), context.get_value_type(value_type))
    array = context.make_array(value_type)(context, builder)
    data = builder.inttoptr(next(words), array.data.type)
    shape, strides = ([next(words) for _axis in range(value_type.ndim)] for _part in range(2))
    item_size = _WORD(context.get_abi_sizeof(context.get_data_type(value_type.dtype)))
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None
    )
    return array._getvalue()
