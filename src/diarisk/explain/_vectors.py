"""A Numba type for 32 floats that stay in registers.

Numba vectorises loops over arrays, but keeps their running sums in memory, which halves the speed
of a small matrix product. LLVM lowers these operations to whichever vector unit is present. Nothing
here checks bounds, and arrays are addressed as if flat.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, register_model

# Untyped, because callers do not pass the first argument, which is Numba's own.
intrinsic: Any = extending.intrinsic

LANES = 32
_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_FLOATS = ir.VectorType(_FLOAT, LANES)
_ZEROS = ir.Constant(_FLOATS, None)


class _Vector(types.Type):
    pass


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = _Vector("float32x32")


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _FLOATS.as_pointer())


def _call(builder: Any, name: str, result: Any, *args: Any, fastmath: Any = ()) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, fastmath=fastmath)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4, typ=_FLOATS)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.intp, _VECTOR), emit


@intrinsic
def add_scaled(_: Any, total: Any, vector: Any, factor: Any) -> Any:
    """`total + vector * factor`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_ZEROS, args[2], _INDEX(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))
        return _call(builder, "fmuladd", _FLOATS, args[1], spread, args[0])

    return _VECTOR(_VECTOR, _VECTOR, types.float32), emit


@intrinsic
def dot(_: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        terms = _FLOAT(-0.0), builder.fmul(*args)
        return _call(builder, "vector.reduce.fadd", _FLOAT, *terms, fastmath=("reassoc",))

    return types.float32(_VECTOR, _VECTOR), emit


@intrinsic
def relu(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], _ZEROS), args[0], _ZEROS)

    return _VECTOR(_VECTOR), emit


@intrinsic
def positive_lanes(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """A bit for each lane in which any of four vectors is above zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        top = args[0]
        for other in args[1:]:
            top = builder.select(builder.fcmp_ordered(">", top, other), top, other)
        bits = builder.bitcast(builder.fcmp_ordered(">", top, _ZEROS), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_VECTOR, _VECTOR, _VECTOR, _VECTOR), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit
