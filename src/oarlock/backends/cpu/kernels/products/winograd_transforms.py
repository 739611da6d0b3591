"""Winograd's minimal filtering for a window of three: the transforms, and how they read squares of an image.

A square of `side` outputs takes `side + 2` products along each axis, at the points zero, a few opposite pairs, and
infinity. The pairs for a side of four are closer to one than the textbook's, which makes rounding errors smaller.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import NamedTuple

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.values import Pointer, Value, i64, u64

WINDOW = 3
_PAIRS = {2: (1.0,), 4: (0.625, 1.5)}

Line = Sequence[Value]


def _add_times(total: Value, factor: float, value: Value) -> Value:
    if abs(factor) == 1:
        return total + value if factor > 0 else total - value
    return value.k.fma(value, factor, total)


def _polynomial(coefficients: Line, point: float) -> Value:
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = _add_times(coefficient, point, total)
    return total


def _without_roots(line: Line, pairs: Sequence[float]) -> Line:
    for point in pairs:
        line = [_add_times(later, -point * point, value) for value, later in zip(line, line[2:])]
    return line


class Transforms(NamedTuple):
    """Along one axis, the convolution is `collect(spread(inputs) * scale(evaluate(weights)), side)`."""

    side: int

    @property
    def span(self) -> int:
        return self.side + WINDOW - 1

    @property
    def points(self) -> int:
        return self.span**2

    def spread(self, line: Line) -> Line:
        """Unused terms are left for LLVM to drop."""
        pairs = _PAIRS[self.side]
        first, last = _without_roots(line, pairs)
        middle = []
        for point in pairs:
            _, odd, even, _ = _without_roots(line, [other for other in pairs if other != point])
            middle += [_add_times(even, point, odd), _add_times(even, -point, odd)]
        return [first, *middle, last]

    def evaluate(self, line: Line) -> Line:
        middle = []
        for point in _PAIRS[self.side]:
            even, odd = _polynomial(line[::2], point * point), _polynomial(line[1::2], point * point)
            middle += [_add_times(even, point, odd), _add_times(even, -point, odd)]
        return [line[0], *middle, line[-1]]

    def collect(self, line: Line, count: int) -> Line:
        """The transpose of `evaluate` for `count` coefficients."""
        totals = {0: line[0], count - 1: line[-1]}
        for point, plus, minus in zip(_PAIRS[self.side], line[1::2], line[2::2]):
            parts = plus + minus, plus - minus
            for power in range(count):
                part, factor = parts[power % 2], point**power
                totals[power] = (
                    _add_times(totals[power], factor, part)
                    if power in totals
                    else part * factor
                    if factor != 1
                    else part
                )
        return [totals[power] for power in range(count)]

    def scale(self, line: Line) -> Line:
        points = [0, *[sign * point for point in _PAIRS[self.side] for sign in (1, -1)]]
        factors = [1 / prod([point - other for other in points if other != point]) for point in points]
        return [value * factor for value, factor in zip(line, [*factors, 1])]


def along_both(transform: Callable[[Line], Line], size: int, load: Callable[[int], Value]) -> Iterator[Value]:
    """The transform of a square that `load` reads, row by row. Stores between the rows keep few values alive."""
    columns = [transform([load(row * size + column) for row in range(size)]) for column in range(size)]
    for line in zip(*columns):
        yield from transform(line)


def store_points(target: Pointer, pitch: Value, values: Iterator[Value]) -> None:
    for value in values:
        target.store(0, value)
        target += pitch


class Corner(NamedTuple):
    """The first output of a square."""

    image: Value
    row: Value
    column: Value


@contextmanager
def squares(k: Builder, side: int, first: Value, count: Value) -> Iterator[tuple[Value, Corner]]:
    """Loops over `count` of the squares that cover outputs of `height` by `width`."""
    height, width = k.integers("height width")
    rest, across = divmod(first, k.ceil_div(width, side))
    images, down = divmod(rest, k.ceil_div(height, side))
    image, row, column = k.variable(images), k.variable(down * side), k.variable(across * side)
    with k.loop(count) as number:
        yield number, Corner(image.get(), row.get(), column.get())
        ends_row = column + side >= width
        ends_image = ends_row & (row + side >= height)
        column.set(k.select(ends_row, 0, column + side))
        row.set(k.select(ends_image, 0, k.select(ends_row, row + side, row)))
        image += ends_image.to(i64)


def channel_vectors(k: Builder, count: Value, ragged: bool) -> Iterator[tuple[Value, Value | None]]:
    if ragged:
        yield from k.vectors(count)
        return
    with k.loop(0, count, k.lanes) as at:
        yield at, None


class Image:
    """Reads squares of the argument `name`, whose table has its height, width, padding and strides in bytes."""

    def __init__(
        self, k: Builder, name: str, side: int, size: int, transform: Callable[[Line], Line], ragged: bool
    ) -> None:
        self.k, self.side, self.size, self.transform, self.ragged = k, side, size, transform, ragged
        self.start = k.pointer(name)
        self.height, self.width, self.top, self.left, *self.moves = (k.table(f"{name}_layout")[at] for at in range(7))
        self.addresses = k.stack(size * 8, i64)

    def pixel(self, corner: Corner, row: Value, column: Value) -> Pointer:
        """The channels of one input of a square, which are zeros in the padding."""
        k, place = self.k, (corner.image, corner.row - self.top + row, corner.column - self.left + column)
        inside = (place[1].to(u64) < self.height.to(u64)) & (place[2].to(u64) < self.width.to(u64))
        address = self.start.address + sum(a * b for a, b in zip(place, self.moves))
        return k.pointer_at(k.select(inside, address, k.pointer("zeros").address))

    def transform_square(
        self, corner: Corner, channel: Value | int, count: Value, target: Pointer, pitch: Value
    ) -> None:
        """Store `count` channels of each point, with `pitch` between points."""
        k, size = self.k, self.size
        columns = k.iota(i64, 8 if size > 4 else 4)
        top, left = corner.row - self.top, corner.column - self.left
        start = (self.start + channel).address + sum(a * b for a, b in zip((corner.image, top, left), self.moves))
        for row in range(size):
            limit = k.select((top + row).to(u64) < self.height.to(u64), self.width, 0)
            addresses = start + row * self.moves[1] + columns * self.moves[2]
            inside = (columns + left).to(u64) < limit.to(u64)
            self.addresses.store(row * size, k.select(inside, addresses, k.pointer("zeros").address))
        ahead = self.moves[2] * (self.side)
        for at, mask in channel_vectors(k, count, self.ragged):
            for row in range(size):
                for column in range(size - self.side, size):
                    (k.pointer_at(start + ahead + row * self.moves[1] + column * self.moves[2]) + at).prefetch(level=2)
            points = along_both(self.transform, size, lambda n: k.pointer_at(self.addresses[n]).load(at, mask))  # noqa: B023
            store_points(target + at, pitch, points)
