"""The register tile for unsigned bytes times signed bytes. Its sums are exact int32 with any instructions."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.dots import add_pairs, byte_pairs
from oarlock.backends.cpu.codegen.values import Pointer, Value, Variable, i16, i32, u8
from oarlock.backends.cpu.isa import Isa
from oarlock.backends.cpu.kernels.products.readers import opaque
from oarlock.backends.cpu.kernels.products.tiles import Sums, Tile, choose_tile, finish_first

# For 16 registers and no dot product, by the burst: rows, vectors, and the relative time. Measured on Zen 3.
_SHAPES = {0: ((4, 2, 1.0), (6, 1, 1.3)), 1: ((4, 2, 1.0), (3, 3, 1.0), (8, 1, 1.3))}
_BURST_SHAPES = ((5, 2, 1.0), (3, 3, 1.02), (8, 1, 1.4))


def has_bursts(isa: Isa) -> bool:
    """Whether the quickest way to multiply bytes is into 16-bit lanes."""
    return "int8" not in isa.dots and "ssse3" in isa.features


@functools.lru_cache(maxsize=1024)
def choose_byte_tile(isa: Isa, columns: int, burst: int) -> Tile:
    if "int8" in isa.dots or (burst and isa.registers > 16):
        return choose_tile(isa, i32, columns)._replace(operand=u8, burst=burst)
    shapes = _SHAPES.get(burst, _BURST_SHAPES)
    tiles = {Tile(i32, rows, vectors, isa.lanes, 1, u8, burst): time for rows, vectors, time in shapes}
    return min(tiles, key=lambda tile: tile.panels(columns) * tile.vectors * tiles[tile])


class BurstSums(Sums):
    """The 16-bit sums of a burst take the registers, so the 32-bit ones lie on the stack."""

    def __init__(self, k: Builder, tile: Tile) -> None:
        super().__init__(k, tile)
        if tile.burst > 1:
            room, kind = opaque(k.stack(tile.size, i32)), i32.vector(tile.lanes)
            starts = [[row * tile.width + at for at in tile.starts] for row in range(tile.rows)]
            self.rows = [[Variable(k, kind, (room + at).ref) for at in row] for row in starts]
            for row in self.rows:
                for total in row:
                    total.set(0)

    def add(self, left: Sequence[Pointer], right: Pointer) -> None:
        k, tile = self.k, self.tile
        narrow: list[list[Value]] = [[] for _ in left]
        for word in range(tile.burst):
            vectors = [right.load(word * tile.width + at) for at in tile.starts]
            for source, partial, totals in zip(left, narrow, self.rows):
                factor = source.broadcast(word)
                pairs = [byte_pairs(factor, vector) for vector in vectors]
                partial[:] = [a + b for a, b in zip(partial, pairs)] if word else pairs
                if word < tile.burst - 1:
                    finish_first(k, partial)
                    continue
                for total, lanes in zip(totals, partial):
                    total.set(total + add_pairs(lanes, k.full(1, i16)))
                finish_first(k, totals if tile.burst == 1 else [])
