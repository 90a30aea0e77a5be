"""The two inner loops of word2vec, for a tile of a few input rows by a few output rows.

Rows are offsets into flat float32 tables, given as tuples, so the loops over rows unroll and
every partial sum stays in a register. Cell (i, k) of a tile is lane `i * STRIDE + k`.
"""

from collections.abc import Iterator
from itertools import batched
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from embedlab.methods.word2vec import simd
from embedlab.methods.word2vec.simd import FASTMATH, FLOAT, LANES, emit_pointer, emit_shuffle, intrinsic, simd_vector

STRIDE = LANES // 2


def _get_register_type() -> Any:
    """Return the CPU's own vector type. A wider one would need twice the registers, and spill."""
    *_, features = cpu_target.target_context.codegen().magic_tuple()
    return ir.VectorType(FLOAT, 16 if "+avx512f" in features else 8)


def count_columns(dim: int) -> int:
    """Return the columns that the inner loops cover for `dim`."""
    lanes = _get_register_type().count
    return -(-dim // lanes) * lanes


def _emit_row_pointers(context: Any, builder: Any, numba_type: Any, table: Any, offsets: Any) -> list[Any]:
    start = simd.get_data_pointer(context, builder, numba_type, table)
    return [builder.gep(start, [offset]) for offset in cgutils.unpack_tuple(builder, offsets)]


def _group_rows(output_rows: list[Any], input_count: int) -> Iterator[tuple[tuple[int, Any], ...]]:
    """Number `output_rows` and group them, so that a group's cells take at most half of the CPU's registers."""
    return batched(enumerate(output_rows), _get_register_type().count // input_count, strict=False)


def _emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=FASTMATH), c, flags=FASTMATH)


def _emit_horizontal_sums(builder: Any, vectors: list[Any]) -> Any:
    """Return a vector whose lane k is the sum of vectors[k]. One tree of shuffles serves all the sums."""
    size = vectors[0].type.count
    for distance in (1, 2, 4, 8)[: size.bit_length() - 1]:
        merged = []
        for a, b in zip(vectors[::2], vectors[1::2], strict=True):
            indices = [lane + size * bool(lane & distance) for lane in range(size)]
            swapped = [index ^ distance for index in indices]
            operands = emit_shuffle(builder, a, b, indices), emit_shuffle(builder, a, b, swapped)
            merged.append(builder.fadd(*operands, flags=FASTMATH))
        vectors = merged
    return vectors[0] if len(vectors) == 1 else emit_shuffle(builder, vectors[0], vectors[1], list(range(LANES)))


@intrinsic
def compute_scores(_: Any, inputs: Any, input_rows: Any, outputs: Any, output_rows: Any, column_count: Any) -> Any:
    """Return the scores ⟨vᵢ, uₖ⟩. Lanes outside the tile are zero."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        register = _get_register_type()
        zero = ir.Constant(register, None)
        v_rows = _emit_row_pointers(context, builder, inputs, *args[0:2])
        u_rows = _emit_row_pointers(context, builder, outputs, *args[2:4])
        sums = [cgutils.alloca_once_value(builder, zero) for _ in range(LANES)]
        for group in _group_rows(u_rows, len(v_rows)):
            with simd.emit_column_loop(builder, args[4], register.count) as column:
                vs = [builder.load(emit_pointer(builder, row, column, register), align=4) for row in v_rows]
                for k, row in group:
                    u = builder.load(emit_pointer(builder, row, column, register), align=4)
                    for i, v in enumerate(vs):
                        cell = sums[i * STRIDE + k]
                        builder.store(_emit_multiply_add(builder, v, u, builder.load(cell)), cell)
        return _emit_horizontal_sums(builder, [builder.load(cell) for cell in sums])

    return simd_vector(inputs, input_rows, outputs, output_rows, types.int64), emit


@intrinsic
def apply_updates(
    _: Any, inputs: Any, input_rows: Any, outputs: Any, output_rows: Any, column_count: Any, deltas: Any, offset: Any
) -> Any:
    """Apply vᵢ += Σₖ gᵢₖ uₖ and uₖ += Σᵢ gᵢₖ vᵢ, with g at `deltas[offset:]`.

    Each row is read just before it is written, so a row that appears twice gets both updates.
    """

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        register = _get_register_type()
        v_rows = _emit_row_pointers(context, builder, inputs, *args[0:2])
        u_rows = _emit_row_pointers(context, builder, outputs, *args[2:4])
        tile = builder.gep(simd.get_data_pointer(context, builder, deltas, args[5]), [args[6]])

        def load_delta(lane: int) -> Any:
            return simd.emit_broadcast(builder, builder.load(builder.gep(tile, [args[6].type(lane)])), register)

        for group in _group_rows(u_rows, len(v_rows)):
            g = {k: [load_delta(i * STRIDE + k) for i in range(len(v_rows))] for k, _ in group}
            with simd.emit_column_loop(builder, args[4], register.count) as column:
                v_pointers = [emit_pointer(builder, row, column, register) for row in v_rows]
                vs = [builder.load(pointer, align=4) for pointer in v_pointers]
                v_changes = [ir.Constant(register, None)] * len(vs)
                for k, row in group:
                    pointer = emit_pointer(builder, row, column, register)
                    u = updated = builder.load(pointer, align=4)
                    for i, v in enumerate(vs):
                        v_changes[i] = _emit_multiply_add(builder, g[k][i], u, v_changes[i])
                        updated = _emit_multiply_add(builder, g[k][i], v, updated)
                    builder.store(updated, pointer, align=4)
                for pointer, change in zip(v_pointers, v_changes, strict=True):
                    total = builder.fadd(builder.load(pointer, align=4), change, flags=FASTMATH)
                    builder.store(total, pointer, align=4)

    return types.none(inputs, input_rows, outputs, output_rows, types.int64, deltas, types.int64), emit
