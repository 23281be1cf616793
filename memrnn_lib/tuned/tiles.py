"""A float32 matrix product for matrices with one short side, and a fast ``exp``.

BLAS first copies its operands into a layout of its own. With 50 units that copy costs
about as much as the arithmetic. Here a tile of the result, a few rows by a few SIMD
vectors, stays in registers while the operands are read where they lie. Numba's
auto-vectoriser cannot find that shape, so the tile is written as LLVM instructions.
LLVM lowers them to whatever the processor has: AVX-512, AVX2, SSE or NEON.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from ..arrays import Array
from .compiling import kernel

_HAS_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]

# A tile fills about two thirds of the vector registers; the rest hold its operands.
LANES = 16 if _HAS_AVX512 else 8
VECTORS = 4 if _HAS_AVX512 else 2
ROWS = 5

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(64)


class _Matrix:
    """Emits the loads and stores of one two-dimensional array."""

    def __init__(self, context: Any, builder: Any, array_type: Any, value: Any) -> None:
        array = context.make_array(array_type)(context, builder, value)
        self.builder = builder
        self.data = array.data
        self.shape = cgutils.unpack_tuple(builder, array.shape)
        self.strides = cgutils.unpack_tuple(builder, array.strides)

    def broadcast(self, row: Any, column: Any) -> Any:
        """One element, repeated in every lane."""
        build = self.builder
        scalar = build.load(self._pointer(row, column, ir.FloatType()))
        first_lane = build.insert_element(_VECTOR(ir.Undefined), scalar, _INDEX(0))
        everywhere = ir.VectorType(ir.IntType(32), LANES)(None)
        return build.shuffle_vector(first_lane, first_lane, everywhere)

    def vector(self, row: Any, column: Any, index: int) -> Any:
        """The address of the `index`-th vector to the right of an element."""
        return self.builder.gep(self._pointer(row, column, _VECTOR), [_INDEX(index)])

    def _pointer(self, row: Any, column: Any, element: Any) -> Any:
        build = self.builder
        offset = build.add(build.mul(row, self.strides[0]), build.mul(column, self.strides[1]))
        first_byte = build.bitcast(self.data, ir.IntType(8).as_pointer())
        return build.bitcast(build.gep(first_byte, [offset]), element.as_pointer())


def _emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    name = f"llvm.fmuladd.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [a, b, c])


def _emit_prefetch(builder: Any, address: Any) -> None:
    """Ask for a cache line ahead of its use. An address outside the array is harmless."""
    word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(prefetch, [builder.bitcast(address, pointer), word(0), word(3), word(1)])


def _emit_tile(
    builder: Any, matrices: list[_Matrix], row: Any, column: Any, keep: Any, shape: tuple[int, int]
) -> None:
    c, a, b = matrices
    rows = [builder.add(row, _INDEX(i)) for i in range(shape[0])]
    vectors = range(shape[1])
    for i in rows:
        for j in vectors:
            _emit_prefetch(builder, c.vector(builder.add(i, _INDEX(2 * ROWS)), column, j))
        for j in vectors:
            _emit_prefetch(builder, a.vector(builder.add(i, _INDEX(2 * ROWS)), _INDEX(0), j))
    sums = [[cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in vectors] for _ in rows]
    with cgutils.for_range(builder, a.shape[1]) as loop:
        right = [builder.load(b.vector(loop.index, column, j), align=4) for j in vectors]
        for i, row_sums in zip(rows, sums, strict=True):
            left = a.broadcast(i, loop.index)
            for j, total in enumerate(row_sums):
                updated = _emit_multiply_add(builder, left, right[j], builder.load(total))
                builder.store(updated, total)
    places = [
        (c.vector(i, column, j), row_sums[j])
        for i, row_sums in zip(rows, sums, strict=True)
        for j in vectors
    ]
    with builder.if_then(keep):
        for place, total in places:
            builder.store(builder.fadd(builder.load(total), builder.load(place, align=4)), total)
    for place, total in places:
        builder.store(builder.load(total), place, align=4)


@intrinsic
def _tile(
    _: Any, c: Any, a: Any, b: Any, row: Any, column: Any, rows: Any, vectors: Any, keep: Any
) -> Any:
    """One tile of ``c``, with a version of the loop for each shape that a tile can have."""
    signature = types.void(c, a, b, *[types.int64] * 4, types.boolean)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        matrices = [_Matrix(context, builder, signature.args[i], values[i]) for i in range(3)]
        row, column, rows, vectors, keep = values[3:]
        for height in (ROWS, 1):
            for width in range(VECTORS, 0, -1):
                has_height = builder.icmp_signed("==", rows, _INDEX(height))
                has_width = builder.icmp_signed("==", vectors, _INDEX(width))
                with builder.if_then(builder.and_(has_height, has_width)):
                    _emit_tile(builder, matrices, row, column, keep, (height, width))

    return signature, emit


_ANY_LAYOUT = types.Array(types.float32, 2, "A")


@kernel(types.void(_ANY_LAYOUT, _ANY_LAYOUT, _ANY_LAYOUT, types.boolean))
def multiply(c: Array, a: Array, b: Array, accumulate: bool) -> None:
    """``c = a @ b``, or ``c += a @ b``.

    `a` may have any strides. The rows of `b` and `c` must be contiguous and a whole number
    of vectors long; nothing checks this.
    """
    for column in range(0, c.shape[1], VECTORS * LANES):
        vectors = min(VECTORS, (c.shape[1] - column) // LANES)
        row = 0
        while row < c.shape[0]:
            rows = ROWS if row + ROWS <= c.shape[0] else 1
            _tile(c, a, b, row, column, rows, vectors, accumulate)  # type: ignore[call-arg]
            row += rows


@kernel(types.void(_ANY_LAYOUT, _ANY_LAYOUT))
def copy_into(target: Array, source: Array) -> None:
    """Fill the top left of `target`. Assigning to a slice would take Numba seconds to compile."""
    for row in range(source.shape[0]):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]


# Without signatures, these two would be compiled again for every constant that they are given.
@kernel(types.int64(types.int64))
def padded(columns: int) -> int:
    """`columns`, rounded up to whole vectors."""
    return (columns + LANES - 1) // LANES * LANES


@kernel(types.float32[:, ::1](types.int64, types.int64))
def aligned_zeros(rows: int, columns: int) -> Array:
    """A matrix that starts on a cache line, so that no vector straddles two."""
    memory = np.zeros(rows * columns + 16, np.float32)
    start = np.int64(memory.ctypes.data) // 4
    skip = -start % 16
    return memory[skip : skip + rows * columns].reshape(rows, columns)


_ROUNDER = 1.5 * 2**23 + 127  # adding this rounds to an integer, left in the float's low bits
_SMALLEST = -50.0  # e**-50 is nothing beside 1, and its products avoid slow subnormal numbers
_SERIES = (0.0082903147, 0.0418979293, 0.1666763619, 0.4999914953, 0.9999997072, 1.0)


def _splat(value: float) -> Any:
    return _VECTOR([ir.FloatType()(value)] * LANES)


def _emit_max(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _emit_exp(builder: Any, x: Any) -> Any:
    """With ``x = k ln 2 + r``: ``2**k`` from exponent bits, times a polynomial in ``r``."""
    integers = ir.VectorType(ir.IntType(32), LANES)
    x = _emit_max(builder, _splat(_SMALLEST), x)
    rounded = _emit_multiply_add(builder, x, _splat(1 / np.log(2)), _splat(_ROUNDER))
    k = builder.fsub(rounded, _splat(_ROUNDER))
    r = _emit_multiply_add(builder, k, _splat(-np.log(2)), x)
    bits = builder.shl(builder.bitcast(rounded, integers), integers([23] * LANES))
    series = _splat(_SERIES[0])
    for coefficient in _SERIES[1:]:
        series = _emit_multiply_add(builder, series, r, _splat(coefficient))
    return builder.fmul(series, builder.bitcast(bits, _VECTOR))


@intrinsic
def exponentiate(_: Any, block: Any, bias: Any, notes: Any) -> Any:
    """``block = exp(block + bias - notes[0])`` in place, for a column `bias`.

    Each column's largest exponent goes to ``notes[1]`` and its sum to ``notes[2]``. The
    result is good to seven digits while the exponent is under 80, and garbage above it.
    """
    signature = types.void(block, bias, notes)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        block, bias, notes = (
            _Matrix(context, builder, signature.args[i], values[i]) for i in range(3)
        )
        with cgutils.for_range_slice(builder, _INDEX(0), block.shape[1], _INDEX(LANES)) as at:
            column = at[0]
            shift = builder.load(notes.vector(_INDEX(0), column, 0), align=4)
            largest = cgutils.alloca_once_value(builder, _splat(-np.inf))
            total = cgutils.alloca_once_value(builder, _splat(0))
            with cgutils.for_range(builder, block.shape[0]) as row:
                place = block.vector(row.index, column, 0)
                x = builder.fadd(builder.load(place, align=4), bias.broadcast(row.index, _INDEX(0)))
                x = builder.fsub(x, shift)
                value = _emit_exp(builder, x)
                builder.store(value, place, align=4)
                builder.store(_emit_max(builder, x, builder.load(largest)), largest)
                builder.store(builder.fadd(builder.load(total), value), total)
            for index, note in ((1, largest), (2, total)):
                builder.store(builder.load(note), notes.vector(_INDEX(index), column, 0), align=4)

    return signature, emit
