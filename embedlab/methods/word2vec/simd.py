"""A numba type for a SIMD vector of sixteen float32 lanes, and its intrinsics.

LLVM lowers it to AVX-512, AVX2 or NEON. It supports + - * /, `minimum` and `maximum`.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

intrinsic: Any = extending.intrinsic  # its annotations miss that callers omit the typing context

LANES = 16
FLOAT, INDEX = ir.FloatType(), ir.IntType(32)
VECTOR = ir.VectorType(FLOAT, LANES)
FASTMATH = ("fast",)


class SimdVectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="SimdVector")


simd_vector = SimdVectorType()


@register_model(SimdVectorType)
class _SimdVectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


def get_data_pointer(context: Any, builder: Any, numba_type: Any, array: Any) -> Any:
    return context.make_array(numba_type)(context, builder, array).data


def emit_pointer(builder: Any, start: Any, offset: Any, vector: Any = VECTOR) -> Any:
    return builder.bitcast(builder.gep(start, [offset]), vector.as_pointer())


def emit_shuffle(builder: Any, a: Any, b: Any, indices: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(INDEX, len(indices)), indices))


def emit_broadcast(builder: Any, value: Any, vector: Any = VECTOR) -> Any:
    first = builder.insert_element(ir.Constant(vector, None), value, INDEX(0))
    return emit_shuffle(builder, first, first, [0] * vector.count)


def declare_function(builder: Any, name: str, result: Any, parameters: list[Any]) -> Any:
    return cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, parameters), name)


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        start = get_data_pointer(context, builder, array, args[0])
        return builder.load(emit_pointer(builder, start, args[1]), align=4)

    return simd_vector(array, types.int64), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        start = get_data_pointer(context, builder, array, args[0])
        builder.store(args[2], emit_pointer(builder, start, args[1]), align=4)

    return types.none(array, types.int64, simd_vector), emit


@contextmanager
def emit_column_loop(builder: Any, row_size: Any, step: int) -> Iterator[Any]:
    """Emit a loop up to `row_size`. Unrolling is off: LLVM would unroll 64 times, and the dispatch would dominate."""
    preheader, body, exit_block = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    column = builder.phi(row_size.type)
    column.add_incoming(row_size.type(0), preheader)
    yield column
    next_column = builder.add(column, row_size.type(step))
    column.add_incoming(next_column, builder.block)
    back_edge = builder.cbranch(builder.icmp_signed("<", next_column, row_size), body, exit_block)
    module = builder.module
    no_unrolling = module.add_metadata(["llvm.loop.unroll.disable"])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = loop, no_unrolling  # LLVM requires a loop's metadata to refer to itself first
    back_edge.set_metadata("llvm.loop", loop)
    builder.position_at_end(exit_block)


@intrinsic
def load_scalar(_: Any, array: Any, index: Any) -> Any:
    """Return array[index], without numba's check for a negative index."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(builder.gep(get_data_pointer(context, builder, array, args[0]), [args[1]]))

    return array.dtype(array, types.int64), emit


@intrinsic
def load_tuple(_: Any, array: Any, index: Any, shape: Any) -> Any:
    """Return the elements from array[index] on, as a tuple with the length of the tuple `shape`."""
    result = types.UniTuple(array.dtype, len(shape))

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        start = builder.gep(get_data_pointer(context, builder, array, args[0]), [args[1]])
        values = [builder.load(builder.gep(start, [INDEX(k)])) for k in range(len(shape))]
        return context.make_tuple(builder, result, values)

    return result(array, types.int64, shape), emit


@intrinsic
def prefetch(_: Any, table: Any, row: Any, row_size: Any) -> Any:
    """Prefetch the cache lines of a row that is about to be written."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        start = builder.gep(get_data_pointer(context, builder, table, args[0]), [args[1]])
        with emit_column_loop(builder, args[2], LANES) as column:
            line = emit_pointer(builder, start, column, ir.IntType(8))
            hint = declare_function(builder, "llvm.prefetch.p0", ir.VoidType(), [line.type, INDEX, INDEX, INDEX])
            builder.call(hint, [line, INDEX(1), INDEX(3), INDEX(1)])

    return types.none(table, types.int64, types.int64), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return simd_vector(types.float32), lambda _, builder, __, args: emit_broadcast(builder, args[0])


@intrinsic
def sum_lanes(_: Any, value: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        add = declare_function(builder, f"llvm.vector.reduce.fadd.v{LANES}f32", FLOAT, [FLOAT, VECTOR])
        return builder.call(add, [FLOAT(0), args[0]], fastmath=FASTMATH)

    return types.float32(simd_vector), emit


@intrinsic
def mask_lanes(_: Any, bits: Any, value: Any) -> Any:
    """Return `value` in the lanes whose bit is set in `bits`, and zero in the others."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        mask = builder.bitcast(builder.trunc(args[0], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
        return builder.select(mask, args[1], ir.Constant(VECTOR, None))

    return simd_vector(types.int64, simd_vector), emit


def _create_binary_intrinsic(emit_operation: Callable[[Any, Any, Any], Any]) -> Any:
    """Return an intrinsic of two operands, one of which may be a scalar."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            operands = (
                arg if ty == simd_vector else emit_broadcast(builder, context.cast(builder, arg, ty, types.float32))
                for arg, ty in zip(args, (a, b), strict=True)
            )
            return emit_operation(builder, *operands)

        return simd_vector(a, b), emit

    return apply


def _overload_operator(symbol: Any, instruction: str) -> None:
    apply = _create_binary_intrinsic(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=FASTMATH))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if simd_vector in (a, b) else None)


def _emit_multiply_sign(builder: Any, a: Any, b: Any) -> Any:
    bits = ir.VectorType(INDEX, LANES)
    signs = builder.and_(builder.bitcast(b, bits), ir.Constant(bits, [-(2**31)] * LANES))
    return builder.bitcast(builder.xor(builder.bitcast(a, bits), signs), VECTOR)


multiply_sign = _create_binary_intrinsic(_emit_multiply_sign)  # a where b is positive, and -a where it is negative
minimum = _create_binary_intrinsic(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _create_binary_intrinsic(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_overload_operator(operator.add, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")
