"""SIMD vectors with one lane for each slot of a block, as a Numba type with intrinsics.

These are LLVM's generic vectors, which it maps to the registers of the CPU. Scalar loops keep the
sums in memory, and are several times slower.
"""

# Numba's extension API has no annotations.
# mypy: allow-untyped-calls

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from casuist.retrieval.tree.layout import WIDTH

_WORD = ir.IntType(32)
_WORDS = ir.VectorType(_WORD, WIDTH)


class Lanes(types.Type):
    """A vector of `WIDTH` numbers of one type. Arithmetic broadcasts scalars."""

    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"Lanes({element})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        vector = ir.VectorType(manager.lookup(lanes.element).get_value_type(), WIDTH)
        super().__init__(manager, lanes, vector)


_FLOATS = Lanes(types.float32)


class _CodeGenerator:
    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder, self.arguments = context, builder, arguments
        self.types, self.result = signature.args, signature.return_type

    def get_scalar(self, index: int, target_type: Any) -> Any:
        return self.context.cast(
            self.builder, self.arguments[index], self.types[index], target_type
        )

    def get_lanes(self, index: int) -> Any:
        if isinstance(self.types[index], Lanes):
            return self.arguments[index]
        return self.emit_broadcast(self.get_scalar(index, self.result.element))

    def emit_broadcast(self, value: Any) -> Any:
        empty = ir.VectorType(value.type, WIDTH)(None)
        first = self.builder.insert_element(empty, value, _WORD(0))
        return self.builder.shuffle_vector(first, empty, _WORDS(None))

    def emit_shuffle(self, lanes: Any, flip: int) -> Any:
        """Return `lanes` permuted so that lane n holds the value of lane n XOR `flip`."""
        return self.builder.shuffle_vector(lanes, lanes, _WORDS([n ^ flip for n in range(WIDTH)]))

    def emit_less_than(self, one: Any, other: Any) -> Any:
        """Compare by lane. Signed comparison is safe because integers here are non-negative."""
        if isinstance(one.type.element, ir.IntType):
            return self.builder.icmp_signed("<", one, other)
        return self.builder.fcmp_ordered("<", one, other)

    def emit_row_pointer(self) -> Any:
        """Return a pointer to a row of `WIDTH`; arguments 0 and 1 are the array and row index."""
        array = self.context.make_array(self.types[0])(
            self.context, self.builder, self.arguments[0]
        )
        vector = self.context.get_value_type(Lanes(self.types[0].dtype))
        rows = self.builder.bitcast(array.data, vector.as_pointer())
        return self.builder.gep(rows, [self.get_scalar(1, types.intp)])


def _define_intrinsic(result: Callable[..., Any], name: Any = None) -> Callable[[Any], Any]:
    """Return a decorator that registers an IR generator as a Numba intrinsic.

    `result` maps the argument types to the return type, and has the same number of parameters.
    """

    def register_generator(generate_ir: Callable[[_CodeGenerator], Any]) -> Any:
        function = name or generate_ir
        type_callable(function)(lambda _context: result)
        count = result.__code__.co_argcount
        patterns = [(Lanes, types.Any), (types.Number, Lanes)] if name else [(types.Any,) * count]
        for pattern in patterns:
            lower_builtin(function, *pattern)(lambda *call: generate_ir(_CodeGenerator(*call)))
        return function

    return register_generator


def _infer_lanes_type(one: Any, other: Any) -> Lanes | None:
    return next((operand for operand in (one, other) if isinstance(operand, Lanes)), None)


def _define_operator(name: Any, instruction: str) -> None:
    def generate_ir(code: _CodeGenerator) -> Any:
        prefix = "f" if code.result == _FLOATS else ""
        return getattr(code.builder, prefix + instruction)(code.get_lanes(0), code.get_lanes(1))

    _define_intrinsic(_infer_lanes_type, name)(generate_ir)


_define_operator(operator.add, "add")
_define_operator(operator.sub, "sub")
_define_operator(operator.mul, "mul")
_define_operator(operator.truediv, "div")


@_define_intrinsic(lambda number: Lanes(number))
def broadcast_scalar(code: _CodeGenerator) -> Any:
    return code.get_lanes(0)


@_define_intrinsic(lambda array, row: Lanes(array.dtype))
def load_row(code: _CodeGenerator) -> Any:
    """`load_row(array, row)`: `row` indexes all dimensions but the last, flattened."""
    return code.builder.load(code.emit_row_pointer(), align=1)


@_define_intrinsic(lambda array, row, lanes: types.none)
def store_row(code: _CodeGenerator) -> Any:
    """`store_row(array, row, lanes)`: the inverse of `load_row`."""
    code.builder.store(code.arguments[2], code.emit_row_pointer(), align=1)
    return code.context.get_dummy_value()


@_define_intrinsic(lambda lanes: _FLOATS)
def to_floats(code: _CodeGenerator) -> Any:
    return code.builder.uitofp(code.arguments[0], code.context.get_value_type(_FLOATS))


@_define_intrinsic(_infer_lanes_type)
def select_min(code: _CodeGenerator) -> Any:
    """`select_min(first, second)`: by lane; `second` where either is NaN."""
    one, other = code.get_lanes(0), code.get_lanes(1)
    return code.builder.select(code.emit_less_than(one, other), one, other)


@_define_intrinsic(_infer_lanes_type)
def select_max(code: _CodeGenerator) -> Any:
    """`select_max(first, second)`: by lane; `second` where either is NaN."""
    one, other = code.get_lanes(0), code.get_lanes(1)
    return code.builder.select(code.emit_less_than(other, one), one, other)


@_define_intrinsic(lambda bits, one, other: one if isinstance(one, Lanes) else other)
def select_lanes(code: _CodeGenerator) -> Any:
    """`select_lanes(bits, first, second)`: `first` in the lanes whose bit is set."""
    flags = code.builder.bitcast(code.arguments[0], ir.VectorType(ir.IntType(1), WIDTH))
    return code.builder.select(flags, code.get_lanes(1), code.get_lanes(2))


@_define_intrinsic(lambda lanes, limit: types.uint64)
def mask_at_most(code: _CodeGenerator) -> Any:
    """`mask_at_most(lanes, limit)`: a bit mask of the lanes that are at most `limit`."""
    limit = code.emit_broadcast(code.get_scalar(1, code.types[0].element))
    exceeds = code.builder.bitcast(code.emit_less_than(limit, code.arguments[0]), ir.IntType(WIDTH))
    return code.builder.not_(exceeds)


@_define_intrinsic(lambda bits: types.int64)
def find_first_lane(code: _CodeGenerator) -> Any:
    """`find_first_lane(bits)`: the index of the lowest set bit."""
    return code.builder.cttz(code.arguments[0], ir.IntType(1)(0))


@_define_intrinsic(lambda lanes: Lanes(types.uint32))
def to_sort_keys(code: _CodeGenerator) -> Any:
    """`to_sort_keys(lanes)`: the floats' bits, with the lane index in the lowest bits.

    Non-negative floats sort like their bits, so the minimum key identifies the minimum lane.
    """
    builder = code.builder
    high = builder.and_(
        builder.bitcast(code.arguments[0], _WORDS), code.emit_broadcast(_WORD(-WIDTH))
    )
    return builder.or_(high, _WORDS(list(range(WIDTH))))


@_define_intrinsic(lambda keys, start: types.int64)
def find_next_key(code: _CodeGenerator) -> Any:
    """`find_next_key(keys, start)`: the minimum key >= `start`, else a value above all keys."""
    builder, keys = code.builder, code.arguments[0]
    name = f"llvm.vector.reduce.umin.v{WIDTH}i32"
    reduce = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_WORD, [keys.type]), name
    )
    # Keys below `start` wrap around to large unsigned values.
    offset = builder.call(
        reduce, [builder.sub(keys, code.emit_broadcast(code.get_scalar(1, types.uint32)))]
    )
    return builder.add(builder.zext(offset, ir.IntType(64)), code.get_scalar(1, types.int64))


@_define_intrinsic(lambda lanes: lanes)
def reverse_lanes(code: _CodeGenerator) -> Any:
    return code.emit_shuffle(code.arguments[0], WIDTH - 1)


@_define_intrinsic(lambda lanes: lanes)
def sort_lanes(code: _CodeGenerator) -> Any:
    """`sort_lanes(lanes)`: sort with Batcher's bitonic network, which is branch-free."""
    lanes = code.arguments[0]
    for run in (1 << power for power in range(1, WIDTH.bit_length())):
        lanes = _emit_merge(code, _emit_compare_swap(code, lanes, run - 1), run // 2)
    return lanes


@_define_intrinsic(lambda lanes: lanes)
def merge_bitonic(code: _CodeGenerator) -> Any:
    """`merge_bitonic(lanes)`: sort lanes that form a bitonic sequence."""
    return _emit_merge(code, code.arguments[0], WIDTH)


def _emit_merge(code: _CodeGenerator, lanes: Any, run: int) -> Any:
    while run := run // 2:
        lanes = _emit_compare_swap(code, lanes, run)
    return lanes


def _emit_compare_swap(code: _CodeGenerator, lanes: Any, flip: int) -> Any:
    """Compare and swap each pair of lanes n and n XOR `flip`, smaller value first."""
    other = code.emit_shuffle(lanes, flip)
    less = code.emit_less_than(lanes, other)
    low, high = code.builder.select(less, lanes, other), code.builder.select(less, other, lanes)
    picks = [lane if lane < lane ^ flip else WIDTH + lane for lane in range(WIDTH)]
    return code.builder.shuffle_vector(low, high, _WORDS(picks))
