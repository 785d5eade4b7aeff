"""Vectors of float32 for Numba kernels, with `+`, `-` and `*`.

Feature channels are too few for LLVM's loop vectoriser, which wants long loops. Kernels therefore name
their vectors, and LLVM maps them to the CPU's registers. Nothing here checks bounds: the classes that
own a kernel's arrays size them.

These can be called inside a kernel only:

- `load(array, (i, j))` reads array[i, j : j + LANES], and `store(array, (i, j), vector)` writes there.
- `zero()` is a vector of zeros, and `total(vector)` the sum of a vector's lanes.
- `minimum`, `maximum` and the operators work lane by lane, on two vectors or on a vector and a number.

Hot loops often cast an ordinary index to `np.uintp`, which spares Numba's test for a negative one.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from aerotrack.core.arrays import Floats
from aerotrack.numerics.jit import kernel

LANES = 16  # Values in a vector. They fill one cache line.
_FLOAT_BYTES = 4
_VECTOR_BYTES = _FLOAT_BYTES * LANES
_FASTMATH_FLAGS = ("contract", "reassoc", "nsz")
_ASSUMED_ALIGNMENT = 2  # In bytes. A vector may start at any element, and the smallest are uint16.


def padded(channels: int) -> int:
    """The next whole number of vectors' worth of channels."""
    return -(-channels // LANES) * LANES


@kernel("f4[::1](intp)")
def _aligned(count: int) -> Floats:
    memory = np.empty(count + LANES, np.float32)
    bytes_to_boundary = -np.intp(memory.ctypes.data) % _VECTOR_BYTES
    start = bytes_to_boundary // _FLOAT_BYTES
    return memory[start : start + count]


def aligned_empty(*shape: int) -> Floats:
    """A float32 array whose vectors do not straddle cache lines."""
    return _aligned(math.prod(shape)).reshape(shape)


def aligned_zeros(*shape: int) -> Floats:
    """As `aligned_empty`, filled with zeros."""
    out = aligned_empty(*shape)
    out.fill(0)
    return out


class _Vector(types.Type):  # type: ignore[misc]
    """Numba's type for a vector of float32, or with `words`, of uint16."""

    def __init__(self, lanes: int, words: bool = False) -> None:
        element = ir.IntType(16) if words else ir.FloatType()
        element_name = "uint16" if words else "float32"
        self.lanes = lanes
        self.llvm = ir.VectorType(element, lanes)
        super().__init__(name=f"{element_name}x{lanes}")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    """Tells Numba to hold a `_Vector` as one LLVM value."""

    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


register_model(_Vector)(_VectorModel)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _Vector) -> Any:
    """Emit a pointer to the vector that starts at array[index]. These are the call's first two arguments."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    parts = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    element = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(element, vector.llvm.as_pointer())


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    """Emit a vector with this number in every lane. A vector passes unchanged."""
    if isinstance(kind, _Vector):
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(vector.llvm(None), scalar, ir.IntType(32)(0))
    all_from_lane_zero = ir.VectorType(ir.IntType(32), vector.lanes)(None)
    return builder.shuffle_vector(first, first, all_from_lane_zero)


# An intrinsic is given the types of its arguments. It returns its signature, and a function that emits its code.


def _constructors(vector: _Vector) -> tuple[Any, Any]:
    """Make `load` and `zero` for one kind of vector."""

    def load(_: Any, array: Any, index: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments, vector)
            return builder.load(address, align=_ASSUMED_ALIGNMENT)

        return vector(array, index), build

    def zero(_: Any) -> Any:
        return vector(), lambda *_: vector.llvm(None)

    return intrinsic(load), intrinsic(zero)


load, zero = _constructors(_Vector(LANES))
load_wide, zero_wide = _constructors(_Vector(2 * LANES))
load_quad, zero_quad = _constructors(_Vector(4))
load_words, _ = _constructors(_Vector(2 * LANES, words=True))  # Of uint16, for `minimum` and `maximum` only.


def _store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, vector)
        builder.store(arguments[2], address, align=_ASSUMED_ALIGNMENT)

    return types.void(array, index, vector), build


def _total(_: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(ir.FloatType(), [ir.FloatType(), vector.llvm])
        name = f"llvm.vector.reduce.fadd.v{vector.lanes}f32"
        function = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(function, [ir.FloatType()(0), arguments[0]], fastmath=_FASTMATH_FLAGS)

    return types.float32(vector), build


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """Make an intrinsic for two vectors, or a vector and a number, from `emit(builder, left, right)`."""

    def operation(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, _Vector) else right

        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            left_vector = _broadcast(context, builder, arguments[0], signature.args[0], vector)
            right_vector = _broadcast(context, builder, arguments[1], signature.args[1], vector)
            return emit(builder, left_vector, right_vector)

        return vector(left, right), build

    return intrinsic(operation)


def _selection(comparison: str) -> Any:
    """Make an intrinsic that takes the left's lane where the comparison holds, and otherwise the right's."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        compare = builder.icmp_unsigned if isinstance(left.type.element, ir.IntType) else builder.fcmp_ordered
        return builder.select(compare(comparison, left, right), left, right)

    return _lanewise(emit)


def _overload_operators(instruction: str, *symbols: Any) -> None:
    """Make these Python operators emit an LLVM instruction when either side is a vector."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right, flags=_FASTMATH_FLAGS)

    operation = _lanewise(emit)

    def implement(left: Any, right: Any) -> Any:
        def apply(left: Any, right: Any) -> Any:
            return operation(left, right)

        return apply if isinstance(left, _Vector) or isinstance(right, _Vector) else None

    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True})(implement)


store = intrinsic(_store)
total = intrinsic(_total)
minimum = _selection("<")
maximum = _selection(">")
_overload_operators("fadd", operator.add, operator.iadd)
_overload_operators("fsub", operator.sub)
_overload_operators("fmul", operator.mul)
