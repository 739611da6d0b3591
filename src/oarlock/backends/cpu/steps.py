"""What a template is made of. Any integer in these may be a `Register`."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, MemoryBlock
from oarlock.backends.cpu.codegen.jit import Kernel
from oarlock.backends.cpu.plan import Slots
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs
from oarlock.core.symbolic.tapes import Register
from oarlock.ir.graph import Node, Value
from oarlock.ops.evaluator import node_launcher


class Address(NamedTuple):
    block: MemoryBlock | int  # a constant, or the number of a slot
    offset: int  # in bytes


class Launch(NamedTuple):
    """A kernel, called once for each of its `tasks`. Those are none unless `condition` holds."""

    kernel: Kernel
    tasks: int
    arguments: Mapping[str, Any]  # numbers, addresses, and lists of those
    required: Sequence[str]  # the arguments that the kernel must take
    condition: int
    label: str
    flops: int
    traffic: int  # bytes read and written
    joins: bool = False  # it runs at the same time as the step before it


def encode(launch: Launch, words: list[int]) -> list[tuple[int, int]]:
    """Appends a step of the driver's table to `words`. Returns the places that must have a register added."""
    additions: list[tuple[int, int]] = []

    def put(number: Any, base: int = 0) -> None:
        if number.__class__ is Register:
            additions.append((len(words), number))
            number = 0
        words.append(base + number)

    def put_address(address: Address) -> None:
        block = address.block
        words.append(0 if isinstance(block, MemoryBlock) else block + 1)
        put(address.offset, block.content().ctypes.data if isinstance(block, MemoryBlock) else 0)

    address, signature = launch.kernel.load()
    if unknown := set(launch.required).difference([name for name, _ in signature]):
        raise TypeError(f"the kernel {launch.kernel.name} takes no argument {', '.join(sorted(unknown))}")
    start, tables = len(words), []
    words += (address, 0)
    put(launch.flops)
    put(launch.traffic)
    first = len(words)
    put(launch.tasks)
    for name, kind in signature:
        value = launch.arguments[name]
        if kind == "integer":
            put(value)
        elif kind == "buffer":
            put_address(value)
        elif kind == "real":
            words.append(_as_word(value))
        else:
            tables.append((len(words), value))
            words.append(0)
    for position, entries in tables:
        words[position] = len(words) - first
        for entry in entries:
            if entry.__class__ is Address:
                put_address(entry)
            else:
                put(_as_word(entry) if isinstance(entry, float) else entry)
    words[start + 1] = len(words) - start
    return additions


def _as_word(number: float) -> int:
    if number.__class__ is Register:
        raise TypeError("a size that varies cannot be a kernel's real argument")
    return int(struct.unpack("q", struct.pack("d", number))[0])


def view_in(slots: Slots, buffer: Buffer) -> np.ndarray:
    """The array that a finished plan's buffer describes."""
    block = buffer.block
    return buffer.within(block.content() if block.is_constant else slots[block.slot])  # type: ignore[index]


class HostCall(NamedTuple):
    """A primitive that has no kernel, run by its NumPy reference."""

    primitive: Primitive
    attrs: Attrs
    inputs: Sequence[Buffer]
    outputs: Sequence[Buffer]
    traffic: int

    def bound(self) -> Callable[[Slots], None]:
        inputs, outputs = ([Value(Spec(x.dims, dtypes.from_numpy(x.dtype))) for x in own] for own in self[2:4])
        launch = node_launcher(Node(self.primitive, inputs, self.attrs, outputs))

        def call(slots: Slots) -> None:
            for buffer, result in zip(self.outputs, launch(*[view_in(slots, buffer) for buffer in self.inputs])):
                view_in(slots, buffer)[...] = result

        return call


TableFunction = Callable[..., tuple[np.ndarray, Hashable]]


@functools.lru_cache(maxsize=512)
def table_of(function: TableFunction, *arguments: Any) -> tuple[np.ndarray, Hashable]:
    return function(*arguments)


class HostTable(NamedTuple):
    """A small array that NumPy works out from sizes, and its `form`, which the kernel that reads it was chosen for."""

    function: TableFunction
    arguments: tuple[Any, ...]
    form: Hashable

    def allocator(self) -> Callable[[], np.ndarray] | None:
        """None if the table has another form for these sizes."""
        table, form = table_of(self.function, *self.arguments)
        return table.view if form == self.form else None
