"""A right operand that is read where it lies and as it is stored: float32, halves, or integers with scales."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.narrow import as_float32
from oarlock.backends.cpu.codegen.operations import element_of
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f32, i32, u32
from oarlock.core.symbolic.integers import Integer


class Storage(NamedTuple):
    """A kernel's parameter. The matrix is made of *lines* of consecutive elements."""

    element: Type
    by_column: bool  # a line is a column, and otherwise a step of the depth
    columns_per_line: int = 1  # two of 4-bit integers
    scale: Type | None = None  # of the factors that the columns have
    is_grouped: bool = False  # they have one for each group of steps
    operand: Type | None = None  # set if the elements are multiplied as they are, and not widened: see `dots`

    @property
    def steps_per_word(self) -> int:
        return 1 if self.operand is None else f32.bits // self.operand.bits


class Weights(NamedTuple):
    """Matrices of (depth, columns). Quantised ones are a single matrix, stored as `ops.quantized` describes."""

    buffer: Buffer
    storage: Storage
    depth: Integer
    columns: Integer
    line_stride: Integer
    scale: Buffer | None = None
    group: Integer = 0

    @classmethod
    def floats(cls, y: Buffer, by_column: bool) -> Weights:
        depth, columns = y.dims[-2:]
        return cls(y, Storage(element_of(y.dtype), by_column), depth, columns, y.strides[-1 if by_column else -2])

    @property
    def nbytes(self) -> Integer:
        """Of one matrix."""
        return self.depth * self.columns * self.buffer.dtype.itemsize // self.storage.columns_per_line

    @property
    def arguments(self) -> dict[str, Any]:
        """What a `WeightReader` reads. A kernel's depth counts words."""
        depth = self.depth // self.storage.steps_per_word
        scales: dict[str, Any] = {} if self.scale is None else {"scale": self.scale}
        scales |= {"group": self.group} if self.storage.is_grouped else {}
        return dict(right=self.buffer, depth=depth, columns=self.columns, line_stride=self.line_stride, **scales)


class WeightReader:
    """Loads vectors of float32, or of words of operands."""

    def __init__(self, k: Builder, storage: Storage, offset: Value | int = 0) -> None:
        self.k, self.storage = k, storage
        self.start = k.pointer("right", storage.element) + offset

    def line(self, number: Value) -> Pointer:
        return self.start + number * self.k.integer("line_stride")

    def column_lines(self, columns: Sequence[Value]) -> list[Pointer]:
        """The lines of these columns, which are listed line by line. The last stands for any beyond it."""
        k, each = self.k, self.storage.columns_per_line
        return [
            self.line(k.min(column, k.integer("columns") - 1) >> each.bit_length() - 1) for column in columns[::each]
        ]

    def down(self, line: Pointer, at: Value, lanes: int) -> list[Value]:
        """Consecutive words of the depth, unscaled, for each column of a line."""
        storage = self.storage
        stored = line.load(at * storage.steps_per_word, lanes=lanes * storage.steps_per_word)
        if storage.operand is not None:
            return [stored.view(f32)]
        if storage.columns_per_line == 1:
            return [as_float32(stored)]
        both = stored.to(i32)
        return [(both << 28 >> 28).to(f32), (both >> 4).to(f32)]

    def across(self, step: Value, column: Value, lanes: int) -> Value:
        """One word of the depth for consecutive columns, where the lines are steps."""
        if self.storage.operand is None:
            return as_float32(self.line(step).load(column, lanes=lanes))
        even, odd = (self.line(2 * step + half).load(column, lanes=lanes).to(u32) for half in (0, 1))
        return (even | odd << 16).view(f32)

    def scales(self, group: Value, columns: Sequence[Value]) -> list[Value]:
        """A scalar for each column."""
        assert self.storage.scale is not None
        k, count = self.k, self.k.integer("columns")
        row = k.pointer("scale", self.storage.scale) + group * count
        return [as_float32(row[k.min(column, count - 1)]) for column in columns]
