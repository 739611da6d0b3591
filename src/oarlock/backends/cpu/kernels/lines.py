"""What the kernels that work along one axis share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i64, u64
from oarlock.backends.cpu.lowering import Context
from oarlock.core.symbolic.integers import Integer


class Lines(NamedTuple):
    """A buffer that is dense in `order`, seen as (outer, length, inner) around one axis."""

    x: Buffer
    order: Dims
    outer: Integer
    length: Integer
    inner: Integer


def lines_of(plan: Context, x: Buffer, axis: int, innermost: bool = False) -> Lines:
    """The axes keep their order in memory, unless `axis` is to be `innermost`."""
    order = (*[other for other in x.order if other != axis], axis) if innermost else x.order
    sizes, at = [x.dims[each] for each in order], order.index(axis)
    return Lines(plan.arrange(x, order), order, prod(sizes[:at]), sizes[at], prod(sizes[at + 1 :]))


def bits_of(mask: Value) -> Value:
    """A bit for each lane."""
    return mask.view(Type("u", mask.type.lanes)).to(u64)


def set_bits(word: Value) -> Iterator[Value]:
    """Loops over the places of a word's ones, from the lowest."""
    k = word.k
    rest = k.variable(word)
    with k.loop_while(lambda: rest != 0):
        yield k.call("llvm.cttz.i64", i64, rest.typed, "i1 false")
        rest.set(rest & (rest - 1))


def bit_length(number: Value) -> Value:
    """Of an integer that is unsigned, or not negative."""
    return 64 - number.k.call("llvm.ctlz.i64", i64, number.to(u64).typed, "i1 false")  # type: ignore[no-any-return]


def overlapping(k: Builder, count: Value, width: int) -> Iterator[Value]:
    """Loops over the starts of tiles that cover `count`, which is at least `width`. The last overlaps its neighbour."""
    with k.loop(0, count, width) as start:
        yield k.min(start, count - width)


def read_columns(source: Pointer, columns: Value) -> Iterator[tuple[Value, Value]]:
    """Each column of a matrix with a row for each lane, and at least as many columns. Some come twice."""
    k = source.k
    lanes = k.lanes_of(source.element)
    for start in overlapping(k, columns, lanes):
        for at, vector in enumerate(k.transpose([source.load(row * columns + start) for row in range(lanes)])):
            yield start + at, vector


def write_columns(target: Pointer, columns: Value, column: Callable[[Value], Value]) -> None:
    """The reverse of `read_columns`."""
    k = target.k
    lanes = k.lanes_of(target.element)
    for start in overlapping(k, columns, lanes):
        for row, vector in enumerate(k.transpose([column(start + at) for at in range(lanes)])):
            target.store(row * columns + start, vector)
