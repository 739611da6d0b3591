"""Sorting, top-k and selection, by one kernel that finds the elements of a row whose ranks lie in a range.

It pairs each element's index with an integer key, drops the pairs that histograms show to be outside the range, and
sorts the rest by radix. Every stage is stable and takes linear time, whatever the data.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i32, i64, type_of
from oarlock.backends.cpu.kernels.lines import bit_length, bits_of, lines_of, set_bits
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.spec import replaced
from oarlock.core.symbolic.integers import Integer, ceil_div, minimum, round_up, select

_DIGIT, _SHORT_DIGIT, _SHORT = 11, 8, 4096  # the bits of a digit, and those for fewer pairs than `_SHORT`
_INSERTED = 40  # pairs, up to which insertion is the quickest sort
_BATCH = 8
_FEWEST_GROUPS = 32
_MOST_PARTS = 4  # tasks for one row. Each reads all of it, and needs room for all of it


def _keys(x: Value, key: Type) -> Value:
    """Signed integers in the order of the elements, or in the reverse order if the argument `flip` is -1."""
    k, highest = x.k, (1 << key.bits - 1) - 1
    if x.type.kind == "f":
        size, infinity = x.view(key) & highest, k.value(math.inf, x.type.scalar).view(key)
        keys = k.select(size > infinity, highest, k.select(x.view(key) < 0, -size, size))
    else:
        keys = x.to(key) ^ (~highest if x.type.kind == "u" and x.type.bits == key.bits else 0)
    return keys ^ k.integer("flip").to(key)


class _Pairs:
    """The `count` pairs of a row that are still in question.

    Their keys lie from `low` to `low + span`, and `skipped` elements of the row come before all of them.
    """

    def __init__(self, k: Builder, key: Type) -> None:
        self.k, self.key, self.unsigned, self.lanes = k, key, Type("u", key.bits), k.lanes_of(key)
        room = k.integer("room")
        slot = k.select(k.tasks <= k.integer("slots"), k.task, k.thread)
        self._scratch, self._side = k.pointer("scratch", key) + 2 * slot * room, k.variable(0)
        self._totals = k.stack(1 << _DIGIT, i32)
        self.count, self.skipped = k.variable(0), k.variable(0)
        self.low, self.span = k.variable(k.value(0, key)), k.variable(k.value(0, self.unsigned))

    @property
    def own(self) -> Pointer:
        return self._scratch + self._side

    @property
    def spare(self) -> Pointer:
        return self._scratch + (self.k.integer("room") - self._side)

    def take_all(self, line: Pointer, length: Value) -> None:
        k, lanes, own = self.k, self.lanes, self.own
        first = k.splat(_keys(line[0], self.key), lanes)
        lows, highs = k.variable(first), k.variable(first)
        woven = [lane // 2 + lane % 2 * lanes for lane in range(2 * lanes)]
        for at, mask in k.vectors(length, lanes=lanes):
            keys = _keys(line.load(at, mask, lanes=lanes), self.key)
            keys = keys if mask is None else k.select(mask, keys, first)
            own.store(2 * at, k.shuffle(keys, k.iota(self.key, lanes) + at.to(self.key), woven))
            lows.set(k.min(lows, keys))
            highs.set(k.max(highs, keys))
        self.count.set(length)
        self.low.set(k.reduce(lows.get(), k.min))
        self.span.set((k.reduce(highs.get(), k.max) - self.low).to(self.unsigned))

    def take_first(self, line: Pointer, length: Value, wanted: Value) -> None:
        """Deals the row into at least `wanted` groups. That many keys are then at most the largest of their minima."""
        k, lanes, own, minima = self.k, self.lanes, self.own, self.spare
        groups = k.ceil_div(k.max(wanted, _FEWEST_GROUPS), lanes) * lanes
        with k.loop(0, groups, lanes) as at:
            minima.store(at, _keys(line.load(at, lanes=lanes), self.key))
        with k.loop(groups, length - groups + 1, groups) as start, k.loop(0, groups, lanes) as at:
            minima.store(at, k.min(minima.load(at), _keys(line.load(start + at, lanes=lanes), self.key)))
        bounds = k.variable(minima.load())
        with k.loop(0, groups, lanes) as at:
            bounds.set(k.max(bounds, minima.load(at)))
        bound = k.reduce(bounds.get(), k.max)
        self.low.set(bound)
        for at, mask in k.vectors(length, lanes=lanes):
            keys = _keys(line.load(at, mask, lanes=lanes), self.key)
            for lane in set_bits(bits_of(keys <= bound if mask is None else (keys <= bound) & mask)):
                found = keys.lane(lane)
                own[2 * self.count], own[2 * self.count + 1] = found, (at + lane).to(self.key)
                self.low.set(k.min(self.low, found))
                self.count += 1
        self.span.set((bound - self.low).to(self.unsigned))

    def _digit(self, key: Value, shift: Value, bits: Value) -> Value:
        return ((key - self.low).to(self.unsigned) >> shift.to(self.unsigned)).to(i64) & ((1 << bits) - 1)

    def _batches(self, shift: Value, bits: Value) -> Iterator[tuple[list[Value], list[Value]]]:
        """Loops over the pairs with their digits, a few at a time: loads that follow a scattered store wait for it."""
        k, own, whole = self.k, self.own, self.count & -_BATCH
        for start, stop, size in ((0, whole, _BATCH), (whole, self.count, 1)):
            with k.loop(start, stop, size) as first:
                places = [2 * (first + number) for number in range(size)]
                yield [own.load(at, lanes=2) for at in places], [self._digit(own[at], shift, bits) for at in places]

    def _count_digits(self, shift: Value, bits: Value) -> None:
        k = self.k
        with k.loop(0, 1 << bits, k.lanes) as at:
            self._totals.store(at, k.zeros(i32))
        for _, digits in self._batches(shift, bits):
            for digit in digits:
                self._totals[digit] += 1

    def narrow(self, start: Value, stop: Value) -> None:
        """Drops the pairs whose leading digit shows that their rank is not from `start` to `stop`."""
        k, own, goes_on = self.k, self.own, self.k.variable(True)
        with k.loop_while(lambda: goes_on & (2 * self.count > 3 * (stop - start) + 128) & (self.span != 0)):
            width = bit_length(self.span)
            bits = k.min(k.min(width, _DIGIT), bit_length(self.count) - 1)
            shift = width - bits
            self._count_digits(shift, bits)
            first, last, total = k.variable(0), k.variable(0), k.variable(self.skipped)
            with k.loop(1 << bits) as digit:
                total += self._totals[digit].to(i64)
                self.skipped.set(k.select(total <= start, total, self.skipped))
                first += (total <= start).to(i64)
                last += (total < stop).to(i64)
            kept = k.variable(0)
            for pairs, digits in self._batches(shift, bits):
                for pair, digit in zip(pairs, digits):
                    own.store(2 * kept, pair)
                    kept += ((first <= digit) & (digit <= last)).to(i64)
            below, covered = (first << shift).to(self.unsigned), (((last - first + 1) << shift) - 1).to(self.unsigned)
            self.count.set(kept)
            self.low += below.to(self.key)
            self.span.set(k.min(self.span - below, covered))
            goes_on.set(first == last)

    def sort_by_insertion(self) -> None:
        k, own = self.k, self.own
        with k.loop(1, self.count) as at:
            pair, key, hole = own.load(2 * at, lanes=2), own[2 * at], k.variable(at)
            with k.loop_while(lambda: (hole > 0) & (own[2 * k.max(hole - 1, 0)] > key)):
                own.store(2 * hole, own.load(2 * hole - 2, lanes=2))
                hole -= 1
            own.store(2 * hole, pair)

    def sort_by_radix(self) -> None:
        k, width = self.k, bit_length(self.span)
        passes = k.ceil_div(width, k.select(self.count < _SHORT, _SHORT_DIGIT, _DIGIT))
        bits = k.max(k.ceil_div(width, k.max(passes, 1)), 1)
        with k.loop(0, width, bits) as shift:
            self._count_digits(shift, bits)
            total, spare = k.variable(k.value(0, i32)), self.spare
            with k.loop(1 << bits) as digit:
                here, self._totals[digit] = self._totals[digit], total
                total += here
            for pairs, digits in self._batches(shift, bits):
                places = []
                for digit in digits:
                    places.append(self._totals[digit])
                    self._totals[digit] = places[-1] + 1
                for place, pair in zip(places, pairs):
                    spare.store(2 * place.to(i64), pair)
            self._side.set(k.integer("room") - self._side)


@kernel
def rank_rows(k: Builder, element: Type, is_listed: bool) -> None:
    """The indices of each row's first `count` elements in sorted order, or of those whose `ranks` are listed."""
    rows, length, count, parts = k.integers("rows length count parts")
    with k.loop(*k.share(rows * parts)) as unit:
        row, part = divmod(unit, parts)
        line, first, last = k.pointer("x", element) + row * length, count * part // parts, count * (part + 1) // parts

        def rank(at: Value) -> Value:
            return k.clamp(k.pointer("ranks", i64)[row * count + at], 0, length - 1) if is_listed else at

        start, stop = k.variable(rank(first)), k.variable(rank(last - 1) + 1)
        if is_listed:
            with k.loop(first, last) as at:
                start.set(k.min(start, rank(at)))
                stop.set(k.max(stop, rank(at) + 1))
        pairs = _Pairs(k, i64 if element.bits == 64 else i32)
        for is_few in k.branches(8 * k.max(stop, _FEWEST_GROUPS) <= length):
            if is_few:
                pairs.take_first(line, length, stop)
            else:
                pairs.take_all(line, length)
        pairs.narrow(start, stop)
        for is_short in k.branches(pairs.count <= _INSERTED):
            if is_short:
                pairs.sort_by_insertion()
            else:
                pairs.sort_by_radix()
        own = pairs.own
        with k.loop(first, last) as at:
            k.pointer("out", i64)[row * count + at] = own[2 * k.max(rank(at) - pairs.skipped, 0) + 1].to(i64)


def _ranked(
    plan: Context, x: Buffer, axis: int, count: Integer, descending: bool, ranks: Buffer | None = None
) -> Buffer | None:
    if type_of(x.dtype) is None or not x.size or not count or x.dims[axis] >= 2**31:
        return None
    x, order, rows, length, _ = lines_of(plan, x, axis, innermost=True)
    out = plan.empty(replaced(x.dims, axis, count), np.int64, order)
    is_long = (length >= 1 << 15) & (4 * count >= length)
    parts = select(is_long, minimum(ceil_div(plan.threads, rows), _MOST_PARTS), 1)
    tasks = plan.tasks(x.size + 16 * out.size + 100 * rows, rows * parts)
    slots, room = minimum(tasks, plan.threads), round_up(2 * (length + plan.isa.lanes), 32)
    arguments: dict[str, Any] = {} if ranks is None else {"ranks": plan.arrange(ranks, order)}
    arguments.update(x=x, out=out, rows=rows, length=length, count=count, parts=parts, slots=slots, room=room)
    scratch = plan.empty((slots, 2, room), np.int64 if x.dtype.itemsize == 8 else np.int32)
    code = rank_rows(x.element, ranks is not None)
    plan.launch(code, tasks, label="sort", traffic=x.nbytes, scratch=scratch, flip=-int(descending), **arguments)
    return out


@lowering("top_indices")
def lower_top_indices(plan: Context, x: Buffer, *, axis: int, count: Integer, descending: bool) -> Buffer | None:
    return _ranked(plan, x, axis, count, descending)


@lowering("ranked_indices")
def lower_ranked_indices(plan: Context, x: Buffer, ranks: Buffer, *, axis: int) -> Buffer | None:
    return _ranked(plan, x, axis, ranks.dims[axis], False, ranks)
