"""Collects the steps of a template, and then finds memory for their buffers."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import prod
from typing import Any, TypeVar

import numpy as np

from oarlock.backends.cpu import arena, isa
from oarlock.backends.cpu.buffers import Buffer, MemoryBlock, describe
from oarlock.backends.cpu.codegen.jit import Kernel
from oarlock.backends.cpu.groups import buffers_of, side_by_side
from oarlock.backends.cpu.steps import Address, HostCall, HostTable, Launch, TableFunction, table_of
from oarlock.backends.cpu.template import Allocation, Template
from oarlock.backends.cpu.threads import get_num_threads
from oarlock.core import memory
from oarlock.core.strides import dense_strides
from oarlock.core.symbolic.integers import (
    Integer,
    SizeTrace,
    SymInt,
    hint,
    mapped,
    maximum,
    minimum,
    negated,
    plain_if_fixed,
    round_up,
    same,
    varies,
)
from oarlock.core.symbolic.tapes import Tape, TapeWriter
from oarlock.ir.graph import Node

T = TypeVar("T")

_CYCLES_PER_TASK = 6000  # less work than this does not pay for bringing in another core
_TASKS_PER_THREAD = 4  # so that a thread that falls behind can be helped


class Schedule:
    """Each step runs after all tasks of the earlier ones with which it shares memory.

    Sizes may be symbolic, in `trace`. A decision in Python then guards the whole template, so leave those that change
    with the sizes to arithmetic, or to `variants`.
    """

    def __init__(self, trace: SizeTrace | None = None) -> None:
        self.threads, self.trace = get_num_threads(), trace or SizeTrace(())
        self.steps: list[Launch | HostCall] = []
        self.condition: Integer = 1  # under which the steps that are being added run
        self._input_count = 0
        self._whole: dict[Buffer, int] = {}  # buffers that are just what one slot holds
        self._blocks: list[MemoryBlock] = []  # those that the plan must find, in order of first use
        self._constants: dict[int, MemoryBlock] = {}
        self._tables: dict[Hashable, tuple[MemoryBlock, HostTable]] = {}

    @property
    def isa(self) -> isa.Isa:
        return isa.current()

    # Buffers

    def input(self, dims: Sequence[Integer], strides: Sequence[Integer], dtype: np.dtype) -> Buffer:
        """The next input of the plan."""
        buffer = Buffer(self.as_input(MemoryBlock()), tuple(dims), tuple(strides), dtype)
        self._whole[buffer] = self._input_count - 1
        return buffer

    def as_input(self, block: MemoryBlock) -> MemoryBlock:
        block.slot = self._input_count
        self._input_count += 1
        return block

    def constant(self, array: np.ndarray) -> Buffer:
        """An array that never changes. The template keeps it alive."""
        if id(array) not in self._constants:
            self._constants[id(array)] = MemoryBlock(array=array)
        return describe(array, self._constants[id(array)])

    def table(self, function: TableFunction, *arguments: Any) -> tuple[Buffer, Any]:
        """The small array and the form that `function` works out from sizes. A change of the form fails a guard."""
        array, form = table_of(function, *mapped(arguments, hint))
        if not varies(arguments):
            return self.constant(array), form
        block, _ = self._tables.setdefault(
            (function, arguments), (MemoryBlock(slot=-1), HostTable(function, arguments, form))
        )
        return Buffer(block, (), (), array.dtype), form

    def empty(self, dims: Sequence[Integer], dtype: Any = np.float32, order: Sequence[int] | None = None) -> Buffer:
        """A dense, uninitialised result or temporary, with its axes in `order`, outermost first."""
        dtype = np.dtype(dtype)
        block = MemoryBlock(prod(dims) * dtype.itemsize, condition=self.condition)
        return Buffer(block, tuple(dims), dense_strides(dims, order), dtype)

    def empty_like(self, buffer: Buffer, dtype: Any = None) -> Buffer:
        return self.empty(buffer.dims, buffer.dtype if dtype is None else dtype, buffer.order)

    def thread_scratch(self, count: Integer, dtype: Any = np.float32) -> Buffer:
        """A row of at least `count` elements for each `k.thread`, on cache lines of its own."""
        return self.empty((self.threads, round_up(count, 2 * memory.ALIGNMENT // np.dtype(dtype).itemsize)), dtype)

    def may_overwrite(self, output: Buffer, *inputs: Buffer) -> None:
        """Promise that the step that makes `output` reads each element of `inputs` before writing that element."""
        unsafe = [buffer.block for buffer in inputs if not _coincide(buffer, output)]
        output.block.replaces = tuple([buffer.block for buffer in inputs if buffer.block not in unsafe])

    # Steps

    def variants(self, *options: tuple[T, Integer]) -> Iterator[T]:
        """Yields each option whose condition can hold. The steps that are added for it run only when it does.

        Exactly one condition must hold, and each option must be right for all sizes. Kernels and packed weights are
        made only for the options that calls take.
        """
        outer = self.condition
        for option, condition in options:
            condition = plain_if_fixed(condition) if self.trace.inputs else int(condition)
            if isinstance(condition, SymInt) or condition:
                self.condition = outer * condition
                yield option
        self.condition = outer

    def branches(self, condition: Integer) -> Iterator[bool]:
        """The two `variants` of a comparison."""
        return self.variants((True, condition), (False, negated(condition)))

    def tasks(self, cycles: Integer, limit: Integer = 1 << 20) -> Integer:
        """How many tasks suit a step that would take one core about `cycles`, and has `limit` independent parts."""
        if self.threads == 1:
            return 1
        count = maximum(minimum(cycles // _CYCLES_PER_TASK, limit, self.threads * _TASKS_PER_THREAD), 1)
        return maximum(count // self.threads * self.threads, minimum(count, self.threads))

    def launch(
        self,
        kernel: Kernel,
        tasks: Integer,
        offered: Mapping[str, Any] = {},
        /,
        **required: Any,
    ) -> None:
        """Add a step of `tasks` calls. The kernel takes all of `required`, and what it needs of `offered`.

        Either may hold what a profile shows: `label`, `fused` (the epilogue's label), `flops` and `traffic`.
        """
        arguments = {**offered, **required}
        label, fused = arguments.pop("label", "") or kernel.name, arguments.pop("fused", "")
        flops, traffic, used = arguments.pop("flops", 0), arguments.pop("traffic", None), []
        for name, value in arguments.items():
            if value.__class__ is Buffer:
                used.append(value)
            elif isinstance(value, list | tuple):
                arguments[name] = list(value)
                used += [entry for entry in value if entry.__class__ is Buffer]
        self._use(used)
        traffic = _traffic(used) if traffic is None else traffic
        names = [name for name in required if name in arguments]
        label += fused and f" +{fused}"
        self.steps.append(
            Launch(kernel, tasks * self.condition, arguments, names, self.condition, label, flops, traffic)
        )

    def host(self, node: Node, inputs: Sequence[Buffer], outputs: Sequence[Buffer]) -> None:
        """Add a step that runs the node's reference, and copies what it returns into `outputs`."""
        assert self.condition.__class__ is int, "only kernels can be variants"
        self._use([*inputs, *outputs])
        self.steps.append(HostCall(node.primitive, node.attrs, inputs, outputs, _traffic([*inputs, *outputs])))

    def _use(self, buffers: Sequence[Buffer]) -> None:
        for block, *_ in buffers:
            if block.is_constant or block.slot == -1:
                continue
            if block.first < 0:
                block.first = len(self.steps)
                self._blocks += [block] if block.slot is None else []
            block.last = len(self.steps)

    # Memory

    def try_in_place(self, result: Buffer, target: Buffer) -> bool:
        """After the last step that reads the input `target`: have `result` made in its memory, if that is safe."""
        block, home = result.block, target.block
        if block.slot is not None or block.first < 0 or not _coincide(result, target):
            return False
        if home.last > block.first or (home.last == block.first and home not in block.replaces):
            return False
        if not _fills_block(result):
            return False
        block.slot, home.last = home.slot, len(self.steps)
        return True

    def _regroup(self) -> None:
        """Lets narrow steps run beside others. A block then lives from its first group to its last."""
        groups = side_by_side(self.steps, self.threads)
        self.steps, self._blocks = [], []
        for block in {buffer.block for group in groups for step in group for buffer in buffers_of(step)}:
            block.first = -1
        for group in groups:
            self._use([buffer for step in group for buffer in buffers_of(step)])
            self.steps += [group[0], *[step._replace(joins=True) for step in group[1:]]]  # type: ignore[call-arg]

    def finish(self, outputs: Sequence[Buffer]) -> Template:
        """The template of the plans that return `outputs`."""
        slots: list[Allocation | HostTable] = []
        if self.threads > 1 and len(self.steps) > 2:
            self._regroup()

        def add_slot(block: MemoryBlock, slot: Allocation | HostTable) -> int:
            block.slot = self._input_count + 1 + len(slots)
            slots.append(slot)
            return block.slot

        for block, table in self._tables.values():
            add_slot(block, table)
        for buffer in outputs:
            block = buffer.block
            if block.slot is None and not block.is_constant:
                if _fills_block(buffer):
                    strides = tuple([stride * buffer.dtype.itemsize for stride in buffer.strides])
                    self._whole[buffer] = add_slot(block, Allocation(buffer.dims, buffer.dtype, strides))
                else:
                    add_slot(block, Allocation((block.nbytes,), _BYTES))
        temporaries = [block for block in self._blocks if block.slot is None]
        for block in temporaries if memory.guard_side else ():
            add_slot(block, Allocation((block.nbytes * block.condition,), _BYTES))
        arena_bytes = 0 if memory.guard_side else arena.place(temporaries, self._input_count)
        steps = [_located(step) for step in self.steps]
        results = [self._whole[buffer] if buffer in self._whole else _final(buffer) for buffer in outputs]
        parts = steps, self._input_count, arena_bytes, slots, results
        if not self.trace.inputs:
            return Template(Tape(0), *parts)
        writer = TapeWriter(self.trace)
        steps[:] = [
            step._replace(label=writer.text(step.label)) if isinstance(step, Launch) else step for step in steps
        ]
        return Template(writer.tape, *writer.operands(parts))


_BYTES = np.dtype(np.uint8)


def _traffic(buffers: Sequence[Buffer]) -> Integer:
    return sum([buffer.nbytes for buffer in buffers])


def _coincide(a: Buffer, b: Buffer) -> bool:
    return a.dtype.itemsize == b.dtype.itemsize and a.matches(b) and same(a.offset, b.offset)


def _fills_block(buffer: Buffer) -> bool:
    return same(buffer.size * buffer.dtype.itemsize, buffer.block.nbytes) and buffer.is_dense(buffer.order)


def _address(buffer: Buffer) -> Address:
    block = buffer.block
    return Address(block if block.is_constant else block.slot, block.offset + buffer.offset)  # type: ignore[arg-type]


def _final(buffer: Buffer) -> Buffer:
    """The buffer, counted from the start of its slot."""
    block = buffer.block
    return (
        buffer
        if block.is_constant
        else buffer._replace(block=MemoryBlock(slot=block.slot), offset=_address(buffer).offset)
    )


def _located(step: Launch | HostCall) -> Launch | HostCall:
    if isinstance(step, HostCall):
        return step._replace(inputs=list(map(_final, step.inputs)), outputs=list(map(_final, step.outputs)))
    arguments: Any = step.arguments
    for name, value in arguments.items():
        if value.__class__ is Buffer:
            arguments[name] = _address(value)
        elif value.__class__ is list:
            arguments[name] = [_address(entry) if entry.__class__ is Buffer else entry for entry in value]
    return step
