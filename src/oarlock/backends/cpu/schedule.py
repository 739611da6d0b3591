"""Collects the steps of a plan, and then finds memory for their buffers."""

from __future__ import annotations

import bisect
import operator
import struct
from array import array as word_array
from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from oarlock.backends import memory
from oarlock.backends.cpu import isa
from oarlock.backends.cpu.buffers import Block, Buffer, describe
from oarlock.backends.cpu.codegen.jit import Kernel
from oarlock.backends.cpu.plan import Plan, Slots, Step
from oarlock.backends.cpu.threads import get_num_threads
from oarlock.strides import dense_strides

_CYCLES_PER_TASK = 6000  # less work than this does not pay for bringing in another core
_TASKS_PER_THREAD = 4  # so that a thread that falls behind can be helped
_ABSOLUTE = -1  # the slot of a constant, whose offset is its address


class Schedule:
    """Steps run in the order in which they are added, each after all tasks of the one before."""

    def __init__(self) -> None:
        self.threads = get_num_threads()
        self.steps: list[Step] = []
        self._input_count = 0
        self._whole: dict[Buffer, int] = {}  # buffers that are just what one slot holds
        self._blocks: list[Block] = []  # those that the plan must find, in order of first use
        self._constants: dict[int, Block] = {}
        self._mentions: list[
            tuple[word_array[int], int, Block]
        ] = []  # the words to fill in once blocks have their places

    @property
    def isa(self) -> isa.Isa:
        return isa.current()

    # Buffers

    def input(self, array: np.ndarray) -> Buffer:
        """The next input of the plan, which will be laid out as `array` is."""
        self._input_count += 1
        buffer = describe(array, Block(slot=self._input_count - 1))
        self._whole[buffer] = self._input_count - 1
        return buffer

    def constant(self, array: np.ndarray) -> Buffer:
        """An array that never changes. The plan keeps it alive."""
        if id(array) not in self._constants:
            self.make_constant(Block(), array)
        return describe(array, self._constants[id(array)])

    def make_constant(self, block: Block, array: np.ndarray) -> None:
        block.array, block.slot, block.offset = array, _ABSOLUTE, array.ctypes.data
        self._constants[id(array)] = block

    def empty(self, dims: Sequence[int], dtype: Any = np.float32, order: Sequence[int] | None = None) -> Buffer:
        """A dense, uninitialised result or temporary, with its axes in `order`, outermost first."""
        dtype = np.dtype(dtype)
        return Buffer(Block(prod(dims) * dtype.itemsize), tuple(dims), dense_strides(dims, order), dtype)

    def empty_like(self, buffer: Buffer, dtype: Any = None) -> Buffer:
        return self.empty(buffer.dims, buffer.dtype if dtype is None else dtype, buffer.order)

    def thread_scratch(self, count: int, dtype: Any = np.float32) -> Buffer:
        """A row of at least `count` elements for each `k.thread`, on cache lines of its own."""
        line = 2 * memory.ALIGNMENT // np.dtype(dtype).itemsize
        return self.empty((self.threads, -(-count // line) * line), dtype)

    def may_overwrite(self, output: Buffer, *inputs: Buffer) -> None:
        """Promise that the step that makes `output` reads each element of `inputs` before writing that element."""
        unsafe = [buffer.block for buffer in inputs if not _coincide(buffer, output)]
        output.block.replaces = tuple([buffer.block for buffer in inputs if buffer.block not in unsafe])

    # Steps

    def tasks(self, cycles: float, limit: int = 1 << 20) -> int:
        """How many tasks suit a step that would take one core about `cycles`, and has `limit` independent parts."""
        count = min(int(cycles // _CYCLES_PER_TASK), limit, self.threads * _TASKS_PER_THREAD)
        if count <= 1 or self.threads == 1:
            return 1
        return count - count % self.threads if count > self.threads else count

    def launch(
        self,
        kernel: Kernel,
        tasks: int,
        /,
        *,
        label: str = "",
        fused: str = "",
        flops: int = 0,
        traffic: int = 0,
        **arguments: Any,
    ) -> None:
        """Add a step of `tasks` calls. Arguments that the kernel never asked for are ignored."""
        if tasks <= 0:
            return
        words, tables, used = word_array("q", (kernel.address, 0, tasks)), [], []
        for name, kind in kernel.signature:
            value = arguments[name]
            if kind == "integer":
                words.append(value)
            elif kind == "buffer":
                used.append(value)
                self._mention(words, value)
            elif kind == "real":
                words.append(_as_word(value))
            else:
                tables.append((len(words), value))
                words.append(0)
        for position, entries in tables:
            words[position] = len(words) - 2
            for entry in entries:
                if entry.__class__ is Buffer:
                    used.append(entry)
                    self._mention(words, entry)
                else:
                    words.append(_as_word(entry) if isinstance(entry, float) else entry)
        words[1] = len(words) - 2
        traffic = traffic or sum([buffer.nbytes for buffer in used])
        self.steps.append(Step((label or kernel.name) + (fused and f" +{fused}"), flops, traffic, tasks, words))

    def host(
        self, label: str, function: Callable[..., Sequence[Any]], inputs: Sequence[Buffer], outputs: Sequence[Buffer]
    ) -> None:
        """Add a step that calls Python with arrays, and copies what it returns into `outputs`."""
        for buffer in (*inputs, *outputs):
            self._use(buffer.block)

        def step(slots: Slots) -> None:
            for buffer, result in zip(outputs, function(*[_array(buffer, slots) for buffer in inputs])):
                _array(buffer, slots)[...] = result

        self.steps.append(
            Step(label, 0, sum([buffer.nbytes for buffer in (*inputs, *outputs)]), 1, word_array("q"), step)
        )

    def _use(self, block: Block) -> None:
        if block.array is not None:
            self._constants.setdefault(id(block.array), block)
        elif block.first < 0:
            block.first = len(self.steps)
            if block.slot is None:
                self._blocks.append(block)
        block.last = len(self.steps)

    def _mention(self, words: word_array[int], buffer: Buffer) -> None:
        self._use(buffer.block)
        self._mentions.append((words, len(words), buffer.block))
        words.extend((0, buffer.offset))

    # Memory

    def try_in_place(self, result: Buffer, target: Buffer) -> bool:
        """After the last step that reads the input `target`: have `result` made in its memory, if that is safe."""
        block, home = result.block, target.block
        if block.slot is not None or block.first < 0 or block.nbytes != result.nbytes or not _coincide(result, target):
            return False
        if home.last > block.first or (home.last == block.first and home not in block.replaces):
            return False
        if not result.is_dense(result.order):
            return False
        block.slot, home.last = home.slot, len(self.steps)
        return True

    def finish(self, outputs: Sequence[Buffer]) -> Plan:
        """The plan that returns `outputs`."""
        allocators: list[Callable[[], np.ndarray]] = []
        direct = self._whole
        for buffer in outputs:
            block = buffer.block
            if block.slot is None:
                block.slot = self._input_count + 1 + len(allocators)
                if buffer.size * buffer.dtype.itemsize == block.nbytes and buffer.is_dense(buffer.order):
                    strides = tuple([stride * buffer.dtype.itemsize for stride in buffer.strides])
                    allocators.append(memory.allocator(buffer.dims, buffer.dtype, strides))
                    direct[buffer] = block.slot
                else:
                    allocators.append(memory.allocator((block.nbytes,), np.dtype(np.uint8)))
        temporaries = [block for block in self._blocks if block.slot is None]
        for block in temporaries if memory.guard_side else ():
            block.slot = self._input_count + 1 + len(allocators)
            allocators.append(memory.allocator((block.nbytes,), np.dtype(np.uint8)))
        arena_bytes = 0 if memory.guard_side else _place(temporaries, self._input_count)
        for words, position, block in self._mentions:
            words[position] = block.slot + 1  # type: ignore[operator]
            words[position + 1] += block.offset
        plan = Plan(self.steps, self._input_count, arena_bytes, allocators, _results(outputs, direct), self.threads)
        plan.constants = [block.array for block in self._constants.values()]
        return plan


def _coincide(a: Buffer, b: Buffer) -> bool:
    return a.offset == b.offset and a.dtype.itemsize == b.dtype.itemsize and a.matches(b)


def _as_word(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


def _array(buffer: Buffer, slots: Slots) -> np.ndarray:
    block = buffer.block
    if block.array is not None:
        return buffer.array()
    assert block.slot is not None
    return buffer.within(slots[block.slot], block.offset)


def _results(outputs: Sequence[Buffer], direct: dict[Buffer, int]) -> Callable[[Slots], Sequence[np.ndarray]]:
    places = [direct.get(buffer) for buffer in outputs]
    if None in places or not places:
        pairs = list(zip(places, outputs))
        return lambda slots: [_array(buffer, slots) if place is None else slots[place] for place, buffer in pairs]
    first = direct[outputs[0]]
    return operator.itemgetter(*places) if len(places) > 1 else operator.itemgetter(slice(first, first + 1))


def _place(blocks: Sequence[Block], slot: int) -> int:
    """Give blocks, in order of first use, the smallest gap that fits among the live ones. Returns the arena's size."""
    live: list[tuple[int, int, int]] = []  # start, end and last step, sorted
    total = 0
    for block in blocks:
        live = [entry for entry in live if entry[2] >= block.first]
        size = -(-block.nbytes // memory.ALIGNMENT) * memory.ALIGNMENT
        start = None
        for old in block.replaces:
            entry = (old.offset, old.offset + size, old.last)
            if old.slot == slot and old.last == block.first and entry in live:
                live.remove(entry)
                start, old.last = old.offset, -1
                break
        if start is None:
            end, smallest = 0, 1 << 62
            for other_start, other_end, _ in live:
                if size <= other_start - end < smallest:
                    start, smallest = end, other_start - end
                end = other_end
            start = end if start is None else start
        block.slot, block.offset = slot, start
        bisect.insort(live, (start, start + size, block.last))
        total = max(total, start + size)
    return total
