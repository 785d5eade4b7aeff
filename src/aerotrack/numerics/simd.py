"""Vectors of float32 for Numba kernels, with `+`, `-` and `*`.

Feature channels are too few for LLVM's loop vectoriser, which wants long loops. Kernels therefore name
their vectors, and LLVM maps them to the CPU's registers. Nothing here checks bounds: the classes that
own a kernel's arrays size them.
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

LANES = 16
_FLAGS = ("contract", "reassoc", "nsz")


def padded(channels: int) -> int:
    """The next whole number of vectors' worth of channels."""
    return -(-channels // LANES) * LANES


@kernel("f4[::1](intp)")
def _aligned(count: int) -> Floats:
    memory = np.empty(count + LANES, np.float32)
    start = -np.intp(memory.ctypes.data) % (4 * LANES) // 4
    return memory[start : start + count]


def aligned_empty(*shape: int) -> Floats:
    """A float32 array whose vectors do not straddle cache lines."""
    return _aligned(math.prod(shape)).reshape(shape)


def aligned_zeros(*shape: int) -> Floats:
    out = aligned_empty(*shape)
    out.fill(0)
    return out


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int, words: bool = False) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(ir.IntType(16) if words else ir.FloatType(), lanes)
        super().__init__(name=f"{'uint16' if words else 'float32'}x{lanes}")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


register_model(_Vector)(_VectorModel)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _Vector) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    parts = zip(cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    element = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(element, vector.llvm.as_pointer())


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    if isinstance(kind, _Vector):
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(vector.llvm(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.lanes)(None))


def _constructors(vector: _Vector) -> tuple[Any, Any]:
    def load(_: Any, array: Any, index: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(_address(context, builder, signature, arguments, vector), align=2)

        return vector(array, index), build

    def zero(_: Any) -> Any:
        return vector(), lambda *_: vector.llvm(None)

    return intrinsic(load), intrinsic(zero)


# `load(array, (i, j))` reads array[i, j : j + LANES]. The wide forms hold twice as many, and quads four.
load, zero = _constructors(_Vector(LANES))
load_wide, zero_wide = _constructors(_Vector(2 * LANES))
load_quad, zero_quad = _constructors(_Vector(4))
load_words, _ = _constructors(_Vector(2 * LANES, words=True))  # Of uint16, for `minimum` and `maximum` only.


def _store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, vector), align=2)

    return types.void(array, index, vector), build


def _total(_: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(ir.FloatType(), [ir.FloatType(), vector.llvm])
        name = f"llvm.vector.reduce.fadd.v{vector.lanes}f32"
        function = cgutils.get_or_insert_function(builder.module, shape, name)
        return builder.call(function, [ir.FloatType()(0), arguments[0]], fastmath=_FLAGS)

    return types.float32(vector), build


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on two vectors, or on a vector and a number."""

    def operation(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, _Vector) else right

        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            parts = zip(arguments, signature.args, strict=True)
            return emit(builder, *(_broadcast(context, builder, *part, vector) for part in parts))

        return vector(left, right), build

    return intrinsic(operation)


def _choosing(order: str) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        compare = builder.icmp_unsigned if isinstance(a.type.element, ir.IntType) else builder.fcmp_ordered
        return builder.select(compare(order, a, b), a, b)

    return _lanewise(emit)


def _define(instruction: str, *symbols: Any) -> None:
    operation = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FLAGS))

    def implement(left: Any, right: Any) -> Any:
        def apply(left: Any, right: Any) -> Any:
            return operation(left, right)

        return apply if isinstance(left, _Vector) or isinstance(right, _Vector) else None

    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True})(implement)


store = intrinsic(_store)
total = intrinsic(_total)
minimum, maximum = _choosing("<"), _choosing(">")
_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
