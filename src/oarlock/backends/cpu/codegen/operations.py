"""The code for each operation of an elementwise program."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from oarlock.backends.cpu.codegen import vmath, vtrig
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.narrow import NARROW_TYPES, narrow, widen
from oarlock.backends.cpu.codegen.values import TYPES, Type, Value, boolean, f32, i32, u8, u32
from oarlock.backends.cpu.isa import Isa
from oarlock.compiler.programs import ElementwiseProgram, Operation
from oarlock.core import dtypes
from oarlock.core.dtypes import DType

_ELEMENTS = {dtypes.named(name): element for name, element in {**TYPES, **NARROW_TYPES}.items()}
_X86_ROUNDING = {16: "llvm.x86.avx512.mask.cvtps2dq.512", 8: "llvm.x86.avx.cvt.ps2dq.256", 4: "llvm.x86.sse2.cvtps2dq"}


def elements(types: Sequence[DType]) -> list[Type]:
    """The types of generated code for those of a program."""
    return [_ELEMENTS[dtype] for dtype in types]


def element_of(dtype: np.dtype) -> Type:
    """The type in which generated code loads a buffer, which may hold halves."""
    return _ELEMENTS[dtypes.from_numpy(dtype)]


def cycles_of(program: ElementwiseProgram) -> int:
    """Roughly how many instructions one vector takes."""
    return sum([_COSTS.get(operation.name, 1) for operation in program.operations])


def calls_library(program: ElementwiseProgram) -> bool:
    """Whether some operation goes lane by lane through the C library."""
    return any(
        name in (*_INLINE, *_TRIGONOMETRIC) and name not in ("exp", "log", "sigmoid") and dtype is not dtypes.float32
        for name, _, dtype, _ in program.operations
    )


def lanes_of(program: ElementwiseProgram, isa: Isa) -> int:
    """How many elements to take at a time."""
    types = [*program.output_dtypes, *[operation.dtype for operation in program.operations]]
    return isa.vector_bytes // max(4, *[dtype.itemsize for dtype in types])


def evaluate(k: Builder, program: ElementwiseProgram, inputs: Sequence[Value], lanes: int) -> list[Value]:
    """Generate the program's operations, and return its outputs."""
    values = list(inputs)
    for operation in program.operations:
        values.append(perform(k, operation, [values[number] for number in operation.operands], lanes))
    return [values[number] for number in program.outputs]


def perform(k: Builder, operation: Operation, operands: Sequence[Value], lanes: int) -> Value:
    element = _ELEMENTS[operation.dtype]
    if operation.name == "constant":
        number = float(operation.text) if element.kind == "f" else int(operation.text)
        return k.full(number, element, lanes)
    if operation.name == "cast":
        value = widen(operands[0]) if _is_narrow(operands[0].type) else operands[0]
        return narrow(value.to(f32), element) if _is_narrow(element) else value.to(element)
    return _OPERATIONS[operation.name](*operands)


def _is_narrow(type: Type) -> bool:
    return type.scalar in NARROW_TYPES.values()


def _divide_integers(x: Value, y: Value) -> tuple[Value, Value]:
    """The quotient, rounded down, and the remainder. The processor never sees a divisor that could trap."""
    k = x.k
    if x.type.kind != "i":
        quotient, rest = divmod(x, k.select(y == 0, 1, y))
        return k.select(y == 0, 0, quotient), rest
    special = (y == 0) | (y == -1)
    quotient, rest = divmod(x, k.select(special, 1, y))
    past = (rest != 0) & ((rest ^ y) < 0)
    return k.select(special, x * y, quotient - past.to(x.type)), k.select(past, rest + y, rest)


def _divide_floats(x: Value, y: Value) -> tuple[Value, Value]:
    """As Python's `divmod`, but for a zero divisor, which gives what true division does."""
    k = x.k
    rest = vmath.fmod(x, y)
    past = (rest != 0.0) & ((rest < 0.0) != (y < 0.0))
    quotient = k.intrinsic("rint", (x - rest) / y - past.to(x.type))
    rest = k.select(past, rest + y, k.select(rest == 0.0, k.intrinsic("copysign", rest, y), rest))
    return k.select(y == 0.0, x / y, quotient), rest


def _divmod(x: Value, y: Value) -> tuple[Value, Value]:
    return _divide_floats(x, y) if x.type.kind == "f" else _divide_integers(x, y)


def _power(x: Value, y: Value) -> Value:
    """Squares and cubes, which are most powers in practice, stay in registers."""
    k = x.k
    square = x * x
    result = k.variable(k.select(y == 2.0, square, k.select(y == 3.0, square * x, x)))
    other = (y != 2.0) & (y != 3.0) & (y != 1.0)
    with k.when(k.any(other)):
        result.set(k.select(other, vmath.power(x, y), result))
    return result.get()


def _sign(x: Value) -> Value:
    if x.type.kind == "u":
        return (x != 0).to(x.type)
    return x.k.select(x > 0, 1, x.k.select(x < 0, -1, x.k.select(x == 0, 0, x)))


def _classifier(test: Callable[[Value], Value], of_integers: bool) -> Callable[[Value], Value]:
    return lambda x: test(x) if x.type.kind == "f" else x.k.full(of_integers, boolean, x.type.lanes)


def _scramble(bits: Value) -> Value:
    bits = (bits ^ bits >> 16) * 0x7FEB352D
    bits = (bits ^ bits >> 15) * 0x846CA68B
    return bits ^ bits >> 16


def _uniform_at(key: Value, position: Value) -> Value:
    """The float32 draw of `random_uniform` for a row-major position."""
    word = _scramble(_scramble(position + key.to(u32)) ^ (key >> 32).to(u32))
    return (word >> 8).to(Type("i", 32)).to(f32) * 2.0**-24


def _to_byte(x: Value) -> Value:
    k, lanes = x.k, x.type.lanes
    if "sse2" not in k.isa.features or lanes != k.lanes:
        return k.intrinsic("rint", k.select(x > 0.0, k.min(x, 255.0), 0.0)).to(u8)
    # The conversion rounds, and gives the lowest integer for NaN. LLVM makes saturating packs of the clamp.
    whole = i32.vector(lanes)
    unmasked = [k.zeros(i32).typed, "i16 -1", "i32 4"] * (lanes == 16)
    return k.clamp(k.call(_X86_ROUNDING[lanes], whole, k.min(x, 255.0).typed, *unmasked), 0, 255).to(u8)


def _intrinsic(name: str, x: Value) -> Value:
    return x.k.intrinsic(name, x)


_INLINE = ("exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tanh", "erf", "sigmoid")
_TRIGONOMETRIC = ("tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh", "atan2")
_COSTS = {
    **dict.fromkeys(_INLINE, 20),
    **dict.fromkeys((*_TRIGONOMETRIC, "floor_divide", "remainder"), 50),
    **dict.fromkeys(("divide", "sqrt", "rsqrt", "power"), 8),
    "uniform_at": 20,
    "constant": 0,
}
_OPERATIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(vmath, name) for name in _INLINE},
    **{name: getattr(vtrig, name) for name in _TRIGONOMETRIC},
    **{name: partial(_intrinsic, name) for name in ("sqrt", "floor", "ceil", "trunc", "rint")},
    "add": lambda x, y: x | y if x.type.kind == "b" else x + y,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "absolute": abs,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "bitwise_not": operator.invert,
    "copy": lambda x: x,
    "where": lambda condition, x, y: x.k.select(condition, x, y),
    "maximum": lambda x, y: x.k.maximum(x, y),
    "minimum": lambda x, y: x.k.minimum(x, y),
    "floor_divide": lambda x, y: _divmod(x, y)[0],
    "remainder": lambda x, y: _divmod(x, y)[1],
    "rsqrt": lambda x: 1.0 / x.k.sqrt(x),
    "power": _power,
    "sign": _sign,
    "isnan": _classifier(lambda x: x != x, False),
    "isinf": _classifier(lambda x: abs(x) == math.inf, False),
    "isfinite": _classifier(lambda x: abs(x) < math.inf, True),
    "uniform_at": _uniform_at,
    "to_byte": _to_byte,
}
