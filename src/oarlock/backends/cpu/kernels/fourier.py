"""Fourier transforms of many lines, one in each lane of a vector, by Stockham's algorithm with mixed radices.

A thread's scratch has two arrays that the passes alternate between. Each holds a vector of real parts and one of
imaginary parts for every point. NumPy takes lone lines, very long ones, and lengths with a large prime factor.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f32, f64, i64
from oarlock.backends.cpu.kernels.fourier_tables import HEADER, UNROLLED_RADICES, fourier_table
from oarlock.backends.cpu.kernels.lines import lines_of, read_columns, write_columns
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.spec import replaced
from oarlock.core.symbolic.integers import Integer, ceil_div


class Transform(NamedTuple):
    kind: str  # "fft", "rfft" or "irfft"
    inverse: bool
    weight: float = 1.0  # of the frequencies that stand for their mirror images too


class _Complex(NamedTuple):
    real: Value
    imag: Value

    def plus(self, other: _Complex) -> _Complex:
        return _Complex(self.real + other.real, self.imag + other.imag)

    def minus(self, other: _Complex) -> _Complex:
        return _Complex(self.real - other.real, self.imag - other.imag)

    def times(self, other: _Complex) -> _Complex:
        (a, b), (c, d) = self, other
        return _Complex(a.k.fma(a, c, -(b * d)), a.k.fma(a, d, b * c))

    def scaled(self, factor: float) -> _Complex:
        return _Complex(self.real * factor, self.imag * factor)

    def turned(self, inverse: bool) -> _Complex:
        """Times -i, or for an inverse transform i."""
        return _Complex(-self.imag, self.real) if inverse else _Complex(self.imag, -self.real)


def _get(points: Pointer, at: Value | int) -> _Complex:
    lanes = points.k.lanes_of(points.element)
    return _Complex(points.load(2 * at * lanes), points.load((2 * at + 1) * lanes))


def _put(points: Pointer, at: Value | int, number: _Complex) -> None:
    for offset, part in enumerate(number):
        points.store((2 * at + offset) * part.type.lanes, part)


def _root(k: Builder, element: Type, power: Value, inverse: bool) -> _Complex:
    entry = k.pointer("table", element) + (HEADER + 2 * power)
    return _Complex(entry.broadcast(0), entry.broadcast(1) if inverse else -entry.broadcast(1))


def _butterfly(x: Sequence[_Complex], inverse: bool) -> list[_Complex]:
    """The transform of two, four, or an odd number of points."""
    radix = len(x)
    if radix == 2:
        return [x[0].plus(x[1]), x[0].minus(x[1])]
    if radix == 4:
        (a, b), (c, d) = _butterfly(x[::2], inverse), _butterfly(x[1::2], inverse)
        return [a.plus(c), b.plus(d.turned(inverse)), a.minus(c), b.minus(d.turned(inverse))]
    half = range(1, radix // 2 + 1)
    sums, gaps = [x[at].plus(x[-at]) for at in half], [x[at].minus(x[-at]).turned(inverse) for at in half]
    out = [x[0]] * radix
    for frequency in half:
        angles = [2 * math.pi * frequency * at / radix for at in half]
        even, odd = x[0], gaps[0].scaled(math.sin(angles[0]))
        for term, angle in zip(sums, angles):
            even = even.plus(term.scaled(math.cos(angle)))
        for term, angle in zip(gaps[1:], angles[1:]):
            odd = odd.plus(term.scaled(math.sin(angle)))
        out[0], out[frequency], out[-frequency] = out[0].plus(sums[frequency - 1]), even.plus(odd), even.minus(odd)
    return out


def _unrolled_pass(k: Builder, source: Pointer, target: Pointer, radix: int, done: Value, inverse: bool) -> None:
    """`done` is the product of the radices before this one."""
    stride = k.integer("length") // radix
    with k.loop(0, stride, done) as start:
        roots = [_root(k, source.element, number * start, inverse) for number in range(1, radix)]
        with k.loop(done) as at:
            first, *others = _butterfly(
                [_get(source, start + at + number * stride) for number in range(radix)], inverse
            )
            for number, point in enumerate([first, *map(_Complex.times, others, roots)]):
                _put(target, radix * start + at + number * done, point)


def _general_pass(k: Builder, source: Pointer, target: Pointer, radix: Value, done: Value, inverse: bool) -> None:
    """`_butterfly` in loops, for an odd radix. Opposite points of `source` become their sums and their gaps."""
    length, element = k.integer("length"), source.element
    stride, stop = length // radix, radix // 2 + 1
    with k.loop(0, stride, done) as start, k.loop(done) as at:
        places, first = start + at, _get(source, start + at)
        totals = [k.variable(part) for part in first]
        with k.loop(1, stop) as number:
            near, far = places + number * stride, places + (radix - number) * stride
            a, b = _get(source, near), _get(source, far)
            _put(source, near, both := a.plus(b))
            _put(source, far, a.minus(b).turned(inverse))
            for total, part in zip(totals, both):
                total += part
        _put(target, radix * start + at, _Complex(*totals))
        with k.loop(1, stop) as frequency:
            sums, power = [k.variable(part) for part in (*first, k.zeros(element), k.zeros(element))], k.variable(0)
            with k.loop(1, stop) as number:
                power += frequency * stride
                power -= k.select(power >= length, length, 0)
                cosine, sine = _root(k, element, power.get(), True)
                terms = *_get(source, places + number * stride), *_get(source, places + (radix - number) * stride)
                for total, term, factor in zip(sums, terms, (cosine, cosine, sine, sine)):
                    total.set(k.fma(term, factor, total))
            even, odd = _Complex(*sums[:2]), _Complex(*sums[2:])
            for number, point in ((frequency, even.plus(odd)), (radix - frequency, even.minus(odd))):
                _put(
                    target, radix * start + at + number * done, point.times(_root(k, element, number * start, inverse))
                )


def _transformed(k: Builder, scratch: Pointer, inverse: bool) -> Pointer:
    """Runs all passes on the scratch's first array, and gives the one that holds the result."""
    table, half = k.pointer("table", scratch.element), 2 * k.integer("length") * k.lanes_of(scratch.element)
    side, done = k.variable(0), k.variable(1)
    with k.loop(table[0].to(i64)) as number:
        radix, source, target = table[number + 1].to(i64), scratch + side, scratch + (half - side)
        for known in UNROLLED_RADICES:
            with k.when(radix == known):
                _unrolled_pass(k, source, target, known, done.get(), inverse)
        with k.when(radix > max(UNROLLED_RADICES)):
            _general_pass(k, source, target, radix, done.get(), inverse)
        done *= radix
        side.set(half - side)
    return scratch + side


def _weigh_half_spectrum(k: Builder, points: Pointer, weight: float, mirrors: bool) -> None:
    """The frequencies that are their own mirror images become real. The others are weighted, and perhaps mirrored."""
    length, lanes = k.integer("length"), k.lanes_of(points.element)
    for at in (0, k.select(length & 1 == 0, length >> 1, 0)):
        points.store((2 * at + 1) * lanes, k.zeros(points.element))
    if mirrors or weight != 1:
        with k.loop(1, (length + 1) >> 1) as at:
            _put(points, at, point := _get(points, at).scaled(weight))
            if mirrors:
                _put(points, length - at, _Complex(point.real, -point.imag))


def _read(x: Pointer, count: Value, parts: int, by_rows: bool) -> Iterator[tuple[Value, Value]]:
    """Each real number of the lines, which have `count` points of one or two `parts`."""
    k = x.k
    if by_rows:
        yield from read_columns(x, count * parts)
        return
    width = parts * k.lanes_of(x.element)
    with k.loop(count) as at:
        woven = x.load(at * k.integer("inner") * parts, lanes=width)
        for part in range(parts):
            yield at * parts + part, k.shuffle(woven, None, range(part, width, parts))


def _write(out: Pointer, count: Value, parts: int, by_rows: bool, number: Callable[[Value], Value]) -> None:
    k = out.k
    if by_rows:
        return write_columns(out, count * parts, number)
    lanes = k.lanes_of(out.element)
    with k.loop(count) as at:
        order = [place // parts + place % parts * lanes for place in range(parts * lanes)]
        woven = k.shuffle(number(at * parts), number(at * parts + parts - 1), order)
        out.store(at * k.integer("inner") * parts, woven)


@kernel
def fourier(k: Builder, element: Type, transform: Transform, by_rows: bool) -> None:
    """Lanes take neighbouring rows, or neighbouring columns. The last group of either overlaps the one before."""
    outer, inner, given, made = k.integers("outer inner given made")
    lanes, scratch = k.lanes_of(element), k.pointer("scratch", element) + k.thread * k.integer("room")
    given_parts, made_parts = 2 - (transform.kind == "rfft"), 2 - (transform.kind == "irfft")
    groups = k.ceil_div(outer if by_rows else inner, lanes)
    with k.loop(*k.share(groups if by_rows else outer * groups)) as unit:
        row = k.min(unit * lanes, outer - lanes) if by_rows else unit // groups
        column = 0 if by_rows else k.min(unit % groups * lanes, inner - lanes)
        x = k.pointer("x", element) + (row * given * inner + column) * given_parts
        for at, vector in _read(x, given, given_parts, by_rows):
            if given_parts == 1:
                _put(scratch, at, _Complex(vector, k.zeros(element)))
            else:
                scratch.store(at * lanes, vector)
        if transform.kind == "irfft":
            _weigh_half_spectrum(k, scratch, transform.weight, mirrors=True)
        points = _transformed(k, scratch, transform.inverse)
        if transform.kind == "rfft":
            _weigh_half_spectrum(k, points, transform.weight, mirrors=False)
        out = k.pointer("out", element) + (row * made * inner + column) * made_parts
        _write(out, made, made_parts, by_rows, lambda at: points.load(at * (2 // made_parts * lanes)))


def _lower(transform: Transform, plan: Context, x: Buffer, *, axis: int, length: Integer = None) -> Buffer | None:
    real = np.finfo(x.dtype).dtype
    given, lanes = x.dims[axis], plan.isa.vector_bytes // real.itemsize
    length = given if length is None else length
    made = length // 2 + 1 if transform.kind == "rfft" else length
    if x.size < lanes * given:
        return None
    inner = math.prod([x.dims[other] for other in x.order[x.order.index(axis) + 1 :]])
    by_rows = bool(inner < lanes)
    if by_rows and length < lanes:
        return None
    table, is_smooth = plan.table(fourier_table, length, real.name)
    if not is_smooth:
        return None
    x, order, outer, _, inner = lines_of(plan, x, axis, innermost=by_rows)
    dtype = real if transform.kind == "irfft" else np.result_type(real, np.complex64)
    out, scratch = plan.empty(replaced(x.dims, axis, made), dtype, order), plan.thread_scratch(4 * length * lanes, real)
    units = ceil_div(outer, lanes) if by_rows else outer * ceil_div(inner, lanes)
    sizes = {"outer": outer, "inner": inner, "given": given, "made": made, "length": length, "room": scratch.dims[1]}
    code, tasks = (
        fourier(f32 if real == np.float32 else f64, transform, by_rows),
        plan.tasks(30 * units * length, units),
    )
    plan.launch(code, tasks, sizes, label=transform.kind, x=x, out=out, table=table, scratch=scratch)
    return out


@lowering("fft")
def lower_fft(plan: Context, x: Buffer, *, axis: int, inverse: bool) -> Buffer | None:
    return _lower(Transform("fft", bool(inverse)), plan, x, axis=axis)


@lowering("rfft_grad")
def lower_rfft_grad(plan: Context, y: Buffer, *, axis: int, size: Integer) -> Buffer | None:
    return _lower(Transform("irfft", True, 0.5), plan, y, axis=axis, length=size)


lowering("rfft")(partial(_lower, Transform("rfft", False)))
lowering("irfft")(partial(_lower, Transform("irfft", True)))
lowering("irfft_grad")(partial(_lower, Transform("rfft", False, 2.0)))
