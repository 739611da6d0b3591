"""Elementwise programs: straight lines of scalar operations, which each backend turns into its own code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from oarlock.core import dtypes
from oarlock.core.dtypes import DType

HALVES = (dtypes.float16, dtypes.bfloat16)  # programs store and convert these, and compute in float32
STORED_TYPES = frozenset([*HALVES, *[x for x in dtypes.BY_LABEL.values() if not (x.is_narrow or x.is_complex)]])

# The operations that a backend must have code for, beside "constant" and "cast". Each is a primitive's name.
OPERATIONS = frozenset(
    """
    add subtract multiply divide floor_divide remainder power negative absolute sign maximum minimum copy where
    equal not_equal less less_equal greater greater_equal isnan isinf isfinite
    bitwise_and bitwise_or bitwise_xor bitwise_not floor ceil trunc rint sqrt rsqrt uniform_at to_byte
    exp expm1 log log1p log2 log10 erf sigmoid sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh
    """.split()  # noqa: SIM905
)


class Operation(NamedTuple):
    """One scalar step of a program.

    `operands` number the program's inputs and then its operations. A "constant" has its number in `text`.
    """

    name: str
    operands: tuple[int, ...]
    dtype: DType
    text: str = ""


class ElementwiseProgram(NamedTuple):
    inputs: tuple[DType, ...]
    operations: tuple[Operation, ...]
    outputs: tuple[int, ...]

    @classmethod
    def identity(cls, dtype: DType) -> ElementwiseProgram:
        return cls((dtype,), (), (0,))

    @classmethod
    def product(cls, dtype: DType) -> ElementwiseProgram:
        return cls((dtype, dtype), (Operation("multiply", (0, 1), dtype),), (2,))

    @property
    def output_dtypes(self) -> tuple[DType, ...]:
        count = len(self.inputs)
        return tuple([self.inputs[n] if n < count else self.operations[n - count].dtype for n in self.outputs])


def supports(name: str, operands: Sequence[DType], result: DType) -> bool:
    """Whether a program can hold the primitive `name` on these types."""
    if not STORED_TYPES.issuperset((*operands, result)):
        return False
    if name == "cast":  # by way of float32, a wider type would be rounded twice
        return result not in HALVES or operands[0] is dtypes.float32 or operands[0].itemsize <= 2
    if any(dtype in HALVES for dtype in operands):
        return name in ("copy", "where")
    return name in OPERATIONS and (name != "power" or result.is_float)
