"""The ways in which a product reads its left operand: as a strided matrix, or through a convolution's windows."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.values import Pointer, Value, Variable, i64, u64
from oarlock.backends.cpu.kernels.products.tiles import Tile

SPARE_ADDRESSES = 16  # after a row of an address table: room for a last vector, and for a last tile


class RowBlock(NamedTuple):
    """Where a block of rows lies. The offsets count elements, and the rest are numbers among their kind."""

    left: Value
    right: Value
    out: Value
    part: Value  # of the depth
    number: Value
    phase: Value


class Chunk(NamedTuple):
    """A piece of the depth whose part of one panel stays in the cache while each tile of a block uses it."""

    start: Value  # its first row in the panel
    length: Value
    is_first: Value
    is_last: Value


class Rows(NamedTuple):
    """One tile's rows.

    `run(height, step, is_whole)` goes through the chunk, and calls `step` with each depth's elements. Unless it
    `is_whole`, there may be fewer rows than the height.
    """

    height: Value
    offset_of: Callable[[Value | int], Value]
    run: Callable[[int, Callable[[list[Pointer]], None], bool], None]


class Matrix:
    """A matrix with any two strides. Making a reader starts a block, which has the tiles from `first` to `stop`."""

    def __init__(self, k: Builder, tile: Tile, block: RowBlock, rank: int) -> None:
        self.k, self.tile, self.block, self.rank = k, tile, block, rank
        self.left = k.pointer("left", tile.element) + block.left
        tiles = self.count_tiles()
        self.first, self.stop = (tiles * number // k.integer("blocks") for number in (block.number, block.number + 1))

    def count_tiles(self) -> Value:
        return self.k.ceil_div(self.k.integer("rows"), self.tile.rows)

    def start_panel(self, panel: Value) -> tuple[Value, Value]:
        """Returns the panel's first column, and how many there are from it on."""
        column = panel * self.tile.columns
        return column, self.k.integer("columns") - column

    def chunks(self) -> AbstractContextManager[Chunk]:
        return self._depth_chunks()

    @contextmanager
    def _depth_chunks(self) -> Iterator[Chunk]:
        k = self.k
        part_depth, step = k.integers("part_depth chunk_depth")
        first = self.block.part * part_depth
        stop = k.min(first + part_depth, k.integer("depth"))
        with k.loop(first, stop, step) as start:
            self.chunk = Chunk(start, k.min(step, stop - start), start == first, start + step >= stop)
            yield self.chunk

    def fetch(self, element: Pointer) -> None:
        """Called with an element of each step of the depth."""

    def rows(self, number: Value) -> Rows:
        k, first = self.k, number * self.tile.rows
        rows, row_stride, depth_stride, out_stride = k.integers("rows row_stride depth_stride out_stride")

        def run(height: int, step: Callable[[list[Pointer]], None], is_whole: bool) -> None:
            starts = [opaque(self.left + (self.chunk.start * depth_stride + first * row_stride))]
            for row in range(1, height):
                starts.append(
                    opaque(starts[-1] + (row_stride if is_whole else k.select(first + row < rows, row_stride, 0)))
                )
            with k.loop(self.chunk.length) as at:
                self.fetch(starts[0] + at * depth_stride)
                step([start + at * depth_stride for start in starts])

        return Rows(rows - first, lambda row: first * out_stride + row * out_stride, run)


class Columns(Matrix):
    """A matrix with a cache line or more between steps of the depth, which processors fail to fetch in time."""

    def fetch(self, element: Pointer) -> None:
        element.prefetch(self.k.integer("left_ahead"), level=2)


def opaque(pointer: Pointer) -> Pointer:
    """The same address, which LLVM keeps in a register of its own and does not derive from its neighbours'."""
    k = pointer.k
    return Pointer(k, pointer.element, k.emit(i64, f'call ptr asm "", "=r,0"(ptr {pointer.ref}) memory(none)').ref)


@functools.cache
def _zeros(bits: int) -> np.ndarray:
    return np.zeros(1 << bits)


def zeros(count: int) -> np.ndarray:
    """At least `count` zeros of either float type, for kernels to read in place of padding."""
    return _zeros(max(count.bit_length(), 10))


class Grid:
    """The places of a window, and the address that each of its taps meets at each: that of zeros, in the padding.

    The table `phases` has for each phase its first tap, its count of taps, its offset in the output and its places
    along each axis. `taps` has for each tap its offset in bytes and its displacement along each axis.
    """

    def __init__(self, k: Builder, left: Pointer, phase: Value, rank: int) -> None:
        self.k, self.left, self.rank = k, left, rank
        entry = k.table("phases") + phase * (rank + 4)
        self.first_tap, self.taps, self.out_start, *self.places = (entry[at] for at in range(rank + 4))
        self.pitch = k.integer("pitch")
        self.offsets = k.scratch("addresses", i64)
        self.addresses = self.offsets + self.pitch

    def fill(self, first: Value, count: Value, first_tap: Value | int, stop_tap: Value) -> None:
        """Tabulate `count` places: their offsets in the output, and a row of addresses for each tap."""
        k, axes, lanes = self.k, range(self.rank + 1), self.k.lanes_of(i64)
        sizes, steps, moves, out_moves = (
            [k.table(name)[axis] for axis in axes] for name in ("sizes", "steps", "moves", "out_moves")
        )
        zeros, lane = k.pointer("zeros").address, k.iota(i64, lanes)
        lane_steps, lane_moves, lane_out_moves = (lane * last[-1] for last in (steps, moves, out_moves))
        place: list[Variable] = []
        rest = first
        for length in self.places[:0:-1]:
            rest, position = divmod(rest, k.max(length, 1))
            place.insert(0, k.variable(position))
        place.insert(0, k.variable(rest))
        done = k.variable(0)
        with k.loop_while(lambda: done < count):
            address = self.left.address + sum(at * move for at, move in zip(place, moves)) + lane_moves
            offset = self.out_start + sum(at * move for at, move in zip(place, out_moves)) + lane_out_moves
            self.offsets.store(done, offset)
            corner = [at * step for at, step in zip(place, steps)]
            along = corner[-1] + lane_steps
            with k.loop(first_tap, stop_tap) as tap:
                entry = k.table("taps") + (self.first_tap + tap) * (self.rank + 1)
                limit = sizes[-1]
                for axis in axes[1:-1]:
                    limit = k.select((corner[axis] + entry[axis]).to(u64) < sizes[axis].to(u64), limit, 0)
                inside = (along + entry[self.rank]).to(u64) < limit.to(u64)
                self.addresses.store(tap * self.pitch + done, k.select(inside, address + entry[0], zeros))
            carry = k.min(self.places[-1] - place[-1], lanes)
            done += carry
            for at, length in zip(place[:0:-1], self.places[:0:-1]):
                wraps = at + carry == length
                at.set(k.select(wraps, 0, at + carry))
                carry = wraps.to(i64)
            place[0] += carry


class Windows(Matrix):
    """A row for each place of the window. The depth goes through the taps, and a run of channels at each."""

    def count_tiles(self) -> Value:
        self.grid = Grid(self.k, self.left, self.block.phase, self.rank)
        self.total = self.grid.places[0]
        for length in self.grid.places[1:]:
            self.total = self.total * length
        return self.k.ceil_div(self.total, self.tile.rows)

    def __init__(self, k: Builder, tile: Tile, block: RowBlock, rank: int) -> None:
        super().__init__(k, tile, block, rank)
        self.count = k.min(self.stop * tile.rows, self.total) - self.first * tile.rows
        self.grid.fill(self.first * tile.rows, self.count, 0, self.grid.taps)
        with k.loop(self.grid.taps) as tap:
            filler = k.full(k.pointer("zeros").address, i64, 8)
            self.grid.addresses.store(tap * self.grid.pitch + k.max(self.count, 0), filler)

    def start_panel(self, panel: Value) -> tuple[Value, Value]:
        """The panels go through the groups, which share the table of addresses."""
        depth, columns = self.k.integers("depth columns")
        group, within = divmod(panel, self.k.ceil_div(columns, self.tile.columns))
        column, width = super().start_panel(within)
        self.group_start = group * depth
        return group * columns + column, width

    @contextmanager
    def chunks(self) -> Iterator[Chunk]:
        """A chunk is either whole taps or a piece of one. A phase with no taps still has a chunk, to store zeros."""
        k, taps = self.k, self.grid.taps
        depth, tap_step, step = k.integers("depth chunk_taps chunk_depth")
        with k.loop(0, k.max(taps, 1), tap_step) as tap, k.loop(0, depth, step) as start:
            self.taps, self.span = (tap, k.min(tap + tap_step, taps)), (start, k.min(start + step, depth))
            length = (self.taps[1] - tap) * (self.span[1] - start)
            is_last = (tap + tap_step >= taps) & (start + step >= depth)
            yield Chunk((self.grid.first_tap + tap) * depth + start, length, (tap | start) == 0, is_last)

    def rows(self, number: Value) -> Rows:
        k, grid, first = self.k, self.grid, (number - self.first) * self.tile.rows

        def run(height: int, step: Callable[[list[Pointer]], None], is_whole: bool) -> None:
            with k.loop(*self.taps) as tap:
                addresses = grid.addresses + (tap * grid.pitch + first)
                starts = [k.pointer_at(addresses[row], self.tile.element) for row in range(height)]
                with k.loop(self.group_start + self.span[0], self.group_start + self.span[1]) as at:
                    step([start + at * self.tile.stride for start in starts])

        return Rows(self.count - first, lambda row: grid.offsets[first + row], run)


READERS = {reader.__name__: reader for reader in (Matrix, Columns, Windows)}
