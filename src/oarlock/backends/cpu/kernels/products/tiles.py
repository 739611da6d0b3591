"""The register tile that every product is built from: broadcast a few left elements, multiply a few right vectors."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.dots import dot
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.operations import cycles_of
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value
from oarlock.backends.cpu.isa import Isa
from oarlock.core.symbolic.integers import Integer, ceil_div, varies

LINE = 64  # bytes in a cache line

# By the count of registers and whether there is a fused multiply-add: rows, vectors, and the relative time for one
# multiplication. More than eight rows would leave no general registers for their addresses. Measured on Zen 5.
_SHAPES = {
    (32, True): ((6, 4, 1.0), (8, 3, 1.01), (5, 5, 1.03), (8, 2, 1.08), (8, 1, 1.4)),
    (16, True): ((6, 2, 1.0), (4, 3, 1.02), (8, 1, 1.4)),
    (16, False): ((4, 2, 1.0), (8, 1, 1.4)),
}
_LONGEST_UNROLLED_EPILOGUE = 12  # instructions for a vector; a longer epilogue goes in a loop, to compile quickly


class Tile(NamedTuple):
    """It does not depend on the rows, so a new batch or image size needs no new kernel and no new packing.

    Where columns would leave lanes idle, each column takes `fold` lanes for as many consecutive steps of the depth.
    """

    element: Type
    rows: int
    vectors: int
    lanes: int
    fold: int = 1
    operand: Type | None = None  # if narrower than `element`, the sums' type. The depth then counts words: see `dots`
    burst: int = 0  # if bytes are multiplied into 16-bit lanes, the words that are added in those: see `byte_layout`

    @property
    def stride(self) -> int:
        """The left operand's elements that one step takes."""
        return self.fold * max(self.burst, 1)

    @property
    def width(self) -> int:
        return self.vectors * self.lanes

    @property
    def columns(self) -> int:
        return self.width // self.fold

    @property
    def starts(self) -> range:
        """The first column of each vector of results."""
        return range(0, self.columns, self.lanes)

    @property
    def size(self) -> int:
        return self.rows * self.width

    def panels(self, columns: Integer) -> Integer:
        return ceil_div(columns, self.columns)

    def cycles(self, rows: Integer, depth: Integer, columns: Integer) -> Integer:
        """About how long a core takes for a product."""
        return rows * (depth // self.fold + 4) * self.panels(columns) * self.vectors // 2


@functools.lru_cache(maxsize=1024)
def choose_tile(isa: Isa, element: Type, columns: int, run: int = 1, many_panels: bool = False) -> Tile:
    """A `run` of consecutive elements along the left operand's depth allows folding, by default into one panel."""
    lanes = isa.vector_bytes // element.itemsize
    times = {}
    for fold in [fold for fold in (1, 2, 4, 8) if fold <= lanes] if isa.vector_bytes >= 32 else (1,):
        for rows, vectors, time in _SHAPES[isa.registers, isa.fma] if run % fold == 0 else ():
            tile = Tile(element, rows, vectors, lanes, fold)
            panels, cost = tile.panels(columns), 1 / fold + (fold > 1) * (0.03 + 2 / run)
            if fold > 1 and panels > 1 and tile.columns % lanes and not masks_are_free(isa):
                cost += (32 if tile.columns < lanes else 8) / run  # for its stores
            if fold == 1 or many_panels or panels == 1:
                times[tile] = panels * vectors * time * cost
    return min(times, key=times.__getitem__)


def fills_panels(tile: Tile, columns: Integer) -> bool:
    """Whether no panel is cut short. For columns that vary it is so only if a guard has settled it."""
    is_whole = columns % tile.columns == 0
    return not varies(is_whole) and bool(is_whole)


def masks_are_free(isa: Isa) -> bool:
    """AVX2 has masked stores too, but they take dozens of cycles on some processors."""
    return "avx512f" in isa.features


def finish_first(k: Builder, values: Sequence[Value]) -> None:
    """Keep later loads after `values`. Short of general registers, LLVM would load everything first, and spill sums."""
    if "sse2" in k.isa.features:
        k.write(f'call void asm sideeffect "", "{"v," * len(values)}~{{memory}}"({", ".join(v.typed for v in values)})')


class Sums:
    """The accumulators of one tile."""

    def __init__(self, k: Builder, tile: Tile) -> None:
        self.k, self.tile = k, tile
        self.rows = [[k.variable(k.zeros(tile.element)) for _ in range(tile.vectors)] for _ in range(tile.rows)]

    def heights(self, count: Value | int) -> Iterator[int]:
        """Generates its body for a few heights, of which the lowest that covers `count` rows runs."""

        def choose(heights: Sequence[int]) -> Iterator[int]:
            if len(heights) == 1:
                yield heights[0]
                return
            for taken in self.k.branches(self.k.value(count) > heights[1]):
                yield from heights[:1] if taken else choose(heights[1:])

        if isinstance(count, int):
            return iter([count])
        return choose(sorted({min(self.tile.rows, height) for height in (self.tile.rows, 4, 2)}, reverse=True))

    def add(self, left: Sequence[Pointer], right: Pointer) -> None:
        """One step of the depth, for as many rows as `left` has."""
        fold = self.tile.fold
        repeats = [lane % fold for lane in range(self.tile.lanes)]
        vectors = [right.load(at * self.tile.lanes) for at in range(self.tile.vectors)]
        for source, row in zip(left, self.rows):
            factor = self.k.shuffle(source.load(lanes=fold), None, repeats) if fold > 1 else source.broadcast()
            for total, vector in zip(row, vectors):
                total.set(dot(self.tile.operand, factor, vector, total))
            finish_first(self.k, row)

    def read(self, source: Pointer) -> None:
        for row, totals in enumerate(self.rows):
            for at, total in enumerate(totals):
                total.set(source.load(row * self.tile.width + at * self.tile.lanes))

    def write(self, target: Pointer) -> None:
        for row, totals in enumerate(self.rows):
            for at, total in enumerate(totals):
                target.store(row * self.tile.width + at * self.tile.lanes, total.get())

    def results(self, row: int) -> list[Value]:
        """A row's columns, with the lanes of each added up."""
        k, vectors = self.k, [total.get() for total in self.rows[row]]
        for _ in range(self.tile.fold.bit_length() - 1):
            even, odd = (range(first, 2 * self.tile.lanes, 2) for first in (0, 1))
            pairs = zip(vectors[::2], [*vectors[1::2], vectors[-1]])
            vectors = [k.shuffle(a, b, even) + k.shuffle(a, b, odd) for a, b in pairs]
        return vectors

    def write_results(self, target: Pointer, height: int | None = None) -> None:
        for row in range(height or self.tile.rows):
            for at, vector in zip(self.tile.starts, self.results(row)):
                target.store(row * self.tile.width + at, vector)


class Output:
    """Stores one panel's tiles in the argument `out`, through an epilogue. `width` is None if no panel is cut short."""

    def __init__(self, k: Builder, tile: Tile, epilogue: EpilogueCode, channel: Value, width: Value | None) -> None:
        self.k, self.tile, self.epilogue, self.channel, self.width = k, tile, epilogue, channel, width
        masked = width is not None and masks_are_free(k.isa)
        self.masks = [k.mask(width - start, tile.lanes) if masked else None for start in self.tile.starts]  # type: ignore[operator]

    def prefetch(self, offset: Value) -> None:
        """Ask for the lines that storing a row will touch."""
        for stream in self.epilogue.streams(self.k, self.tile.element, offset, self.channel):
            for start in range(0, self.tile.columns, LINE // stream.element.itemsize):
                stream.prefetch(start)

    def store(self, sums: Sums, count: Value | int, offset_of: Callable[[Value | int], Value]) -> None:
        """Store the first `count` rows."""
        k = self.k
        if self.width is None or masks_are_free(k.isa):
            self._store_vectors(sums, count, offset_of)
            return
        is_even = self.tile.columns % self.tile.lanes == 0
        for is_whole in k.branches(self.width >= self.tile.columns) if is_even else [False]:
            if is_whole:
                self._store_vectors(sums, count, offset_of)
                continue
            sums.write_results(spilled := k.stack(self.tile.size, self.tile.element))
            with k.loop(count) as row:
                offset, source, lanes = offset_of(row), spilled + row * self.tile.width, self.tile.lanes
                for is_narrow in k.branches(self.width < lanes):
                    if is_narrow:
                        self._put(source.load(), offset, 0, k.mask(self.width, lanes))
                        continue
                    with k.loop(0, self.width, lanes) as start:  # the last vector overlaps, since a mask is slow
                        at = k.min(start, self.width - lanes)
                        self._put(source.load(at), offset, at, None)

    def _store_vectors(self, sums: Sums, count: Value | int, offset_of: Callable[[Value | int], Value]) -> None:
        k = self.k
        is_short = self.epilogue.program is None or cycles_of(self.epilogue.program) <= _LONGEST_UNROLLED_EPILOGUE
        if is_short and isinstance(count, int):
            for number in range(count):
                self._put_row(sums.results(number), offset_of(number))
        else:
            sums.write_results(spilled := k.stack(self.tile.size, self.tile.element))
            with k.loop(count) as row:
                self._put_row([spilled.load(row * self.tile.width + at) for at in self.tile.starts], offset_of(row))

    def _put_row(self, vectors: Sequence[Value], offset: Value) -> None:
        for vector, at, mask in zip(vectors, self.tile.starts, self.masks):
            self._put(vector, offset, at, mask)

    def _put(self, vector: Value, offset: Value, at: Value | int, mask: Value | None) -> None:
        self.epilogue.store(self.k, vector, offset + at, self.channel + at, mask)
