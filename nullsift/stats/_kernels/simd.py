"""Sixteen float32 values that numba keeps in vector registers.

Running sums written with arrays go through memory at every step. Written with these, the bootstrap's inner
loop does nothing but load and add. LLVM maps them to whatever vectors the processor has, and nothing is
reordered, so a column gets the same answer in any lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
Vector = Any


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Vector")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_TYPE = _VectorType()
register_model(_VectorType)(_VectorModel)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _llvm(builder: Any, name: str, result: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), arguments)


def _load(typing: Any, array: Any, offset: Any) -> Any:
    return _TYPE(array, offset), lambda c, b, s, a: b.load(_address(c, b, s, a), typ=_VECTOR, align=4)


def _store(typing: Any, array: Any, offset: Any, *values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        for place, value in enumerate(cgutils.unpack_tuple(builder, arguments[2])):
            builder.store(value, builder.gep(address, [ir.IntType(32)(place)]), align=4)

    return types.void(array, offset, types.StarArgTuple.from_types(values)), emit


def _repeat(typing: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], number, types.float32)
        first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _TYPE(number), emit


def _multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    return _TYPE(a, b, c), lambda _c, builder, _s, values: _llvm(builder, "fmuladd", _VECTOR, values)


def _root(typing: Any, a: Any) -> Any:
    return _TYPE(a), lambda _c, builder, _s, values: _llvm(builder, "sqrt", _VECTOR, values)


def _larger(typing: Any, a: Any, b: Any) -> Any:
    return _TYPE(a, b), lambda _c, builder, _s, values: builder.select(builder.fcmp_ordered(">", *values), *values)


def _largest(typing: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        reduced = _llvm(builder, "vector.reduce.fmax", ir.FloatType(), arguments)
        reduced.fastmath.add("nnan")
        return reduced

    return types.float32(a), emit


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return _TYPE(a, b), lambda _c, builder, _s, values: getattr(builder, instruction)(*values)

    compiled = intrinsic(apply)
    overload(symbol)(lambda a, b: (lambda a, b: compiled(a, b)) if a == b == _TYPE else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

load = intrinsic(_load)  # (contiguous float32 array, flat offset); unchecked
store = intrinsic(_store)  # (contiguous float32 array, flat offset, vectors to put end to end); unchecked
repeat = intrinsic(_repeat)  # one number in every lane
multiply_add = intrinsic(_multiply_add)  # a·b + c
root = intrinsic(_root)
larger = intrinsic(_larger)  # lane by lane; the second where the first is NaN
largest = intrinsic(_largest)  # across the vector
