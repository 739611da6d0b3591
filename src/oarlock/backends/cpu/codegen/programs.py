"""Straight-line programs of elementwise operations, and the code for each operation."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from oarlock import dtypes
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.narrow import NARROW_TYPES, narrow, widen
from oarlock.backends.cpu.codegen.values import TYPES, Type, Value, boolean, f32, u32
from oarlock.backends.cpu.isa import Isa

# The types that programs can read and write, by name.
STORED_TYPES = {**TYPES, **NARROW_TYPES}
_DTYPES = {type: dtypes.named(name).numpy for name, type in STORED_TYPES.items()}


class Operation(NamedTuple):
    """`operands` number the program's inputs and then its operations. A "constant" has its number in `text`."""

    name: str
    operands: tuple[int, ...]
    type: Type
    text: str = ""


class Program(NamedTuple):
    inputs: tuple[Type, ...]
    operations: tuple[Operation, ...]
    outputs: tuple[int, ...]

    @property
    def output_types(self) -> tuple[Type, ...]:
        count = len(self.inputs)
        return tuple([self.inputs[n] if n < count else self.operations[n - count].type for n in self.outputs])

    @property
    def output_dtypes(self) -> list[np.dtype]:
        return [_DTYPES[type] for type in self.output_types]

    @property
    def cycles(self) -> int:
        """Roughly how many instructions one vector takes."""
        return sum([_COSTS.get(operation.name, 1) for operation in self.operations])

    @property
    def calls_library(self) -> bool:
        """Whether some operation goes lane by lane through the C library."""
        return any(op.name in _LIBRARY or (op.name in _INLINE and op.type != f32) for op in self.operations)

    def lanes(self, isa: Isa) -> int:
        """How many elements to take at a time."""
        types = [*self.output_types, *[operation.type for operation in self.operations]]
        return isa.vector_bytes // max(4, *[type.itemsize for type in types])


def evaluate(k: Builder, program: Program, inputs: Sequence[Value], lanes: int) -> list[Value]:
    """Generate the program's operations, and return its outputs."""
    values = list(inputs)
    for operation in program.operations:
        values.append(perform(k, operation, [values[number] for number in operation.operands], lanes))
    return [values[number] for number in program.outputs]


def perform(k: Builder, operation: Operation, operands: Sequence[Value], lanes: int) -> Value:
    if operation.name == "constant":
        number = float(operation.text) if operation.type.kind == "f" else int(operation.text)
        return k.full(number, operation.type, lanes)
    if operation.name == "cast":
        value = widen(operands[0]) if _is_narrow(operands[0].type) else operands[0]
        return narrow(value.to(f32), operation.type) if _is_narrow(operation.type) else value.to(operation.type)
    return _OPERATIONS[operation.name](*operands)


def _is_narrow(type: Type) -> bool:
    return type.scalar in NARROW_TYPES.values()


def supports(name: str, operands: Sequence[Type], result: Type) -> bool:
    """Whether there is code for the primitive `name` on these types."""
    if name == "cast":  # by way of float32, a wider type would be rounded twice
        return not _is_narrow(result) or operands[0] == f32 or operands[0].bits <= 16
    if any(map(_is_narrow, operands)):
        return name in ("copy", "where")
    return name in _OPERATIONS and (name != "power" or result.kind == "f")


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
    rest = vmath.library("fmod", x, y)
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
        result.set(k.select(other, vmath.library("pow", x, y), result))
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


def _intrinsic(name: str, x: Value) -> Value:
    return x.k.intrinsic(name, x)


_INLINE = ("exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tanh", "erf", "sigmoid")
_LIBRARY = ("tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh", "atan2")
_COSTS = {
    **dict.fromkeys(_INLINE, 20),
    **dict.fromkeys((*_LIBRARY, "floor_divide", "remainder"), 200),
    **dict.fromkeys(("divide", "sqrt", "rsqrt", "power"), 8),
    "uniform_at": 20,
    "constant": 0,
}
_OPERATIONS: dict[str, Callable[..., Value]] = {
    **{name: getattr(vmath, name) for name in _INLINE},
    **{name: partial(vmath.library, name) for name in _LIBRARY},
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
}
