"""How a primitive becomes steps: the registry of lowerings, and the context that they work in."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from oarlock.backends.cpu import memory
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.programs import Operation, Program
from oarlock.backends.cpu.codegen.tail import CHANNEL, FULL, POSITION, SCALAR, Tail
from oarlock.backends.cpu.kernels.copy import copy
from oarlock.backends.cpu.schedule import Schedule

Lowering = TypeVar("Lowering", bound=Callable[..., Any])
Derived = TypeVar("Derived", Buffer, tuple[Buffer, ...])

LOWERINGS: dict[str, list[Callable[..., Any]]] = {}
TAKES_TAIL: set[str] = set()

# What has been derived from each constant array, by its id, for as long as the array lives.
_derived_constants: dict[int, dict[Hashable, Any]] = {}


def lowering(*names: str, tail: bool = False, first: bool = False) -> Callable[[Lowering], Lowering]:
    """Registers `lower(plan, *inputs, **attrs)` for the named primitives.

    It returns the output buffer or a tuple of them, in new memory. To decline it returns None before adding any step;
    the next lowering is then tried (special cases ask to be `first`), then the decomposition, then NumPy.
    With `tail`, elementwise work on the first output is moved next to the primitive, for `plan.take_tail`.
    """

    def register(lower: Lowering) -> Lowering:
        for name in names:
            others = LOWERINGS.setdefault(name, [])
            others.insert(0 if first else len(others), lower)
        TAKES_TAIL.update(names if tail else ())
        return lower

    return register


class Context(Schedule):
    """A schedule, with the steps that most lowerings need."""

    def __init__(self) -> None:
        super().__init__()
        self._derived: dict[Hashable, Any] = {}
        # The elementwise program that waits for the current primitive's result: its first input, before these others.
        self.offered_tail: tuple[Program, Sequence[Buffer]] | None = None
        self.offered_result_is_needed = False  # whether anything else reads that result
        self.tail_outputs: Sequence[Buffer] | None = None

    def lower(self, name: str, /, *inputs: Buffer, **attrs: Any) -> Any:
        """Add the steps of another primitive, and return its output or a tuple of them."""
        raise NotImplementedError

    def copy(self, source: Buffer, target: Buffer, label: str = "copy") -> Buffer:
        """Fill `target`, which may be a view, from `source`, which broadcasts to it."""
        copy(self, source, target, label)
        return target

    def fill(self, target: Buffer, number: Any = 0) -> Buffer:
        return self.copy(self.constant(np.array(number, target.dtype)), target, "fill")

    def arrange(self, buffer: Buffer, order: Sequence[int] | None = None) -> Buffer:
        """`buffer` dense with its axes in `order` (by default C's): itself if it is, else a copy made once."""
        if buffer.is_dense(order):
            return buffer
        order = tuple(range(buffer.ndim) if order is None else order)
        return self.derived(
            order, [buffer], lambda plan: plan.copy(buffer, plan.empty(buffer.dims, buffer.dtype, order))
        )

    def derived(self, key: Hashable, sources: Sequence[Buffer], build: Callable[[Context], Derived]) -> Derived:
        """What `build` makes from `sources` alone, such as packed weights. `key` must tell all else that matters.

        From constants it is computed now, and kept for all plans. Otherwise its steps join this plan, once.
        """
        if not sources or not all(source.is_constant for source in sources):
            key = (key, *sources)
            if key not in self._derived:
                self._derived[key] = build(self)
            return self._derived[key]  # type: ignore[no-any-return]
        owner, *others = [source.block.array for source in sources]
        if id(owner) not in _derived_constants:
            _derived_constants[id(owner)] = {}
            weakref.finalize(owner, _derived_constants.pop, id(owner), None)
        known = _derived_constants[id(owner)]
        key = (key, self.isa.name, memory.guard_side, *[(id(s.block.array), *s[1:]) for s in sources])
        if key not in known or any(reference() is None for reference in known[key][1]):
            result = _compute_now(type(self)(), build)
            parts = [result] if isinstance(result, Buffer) else result
            if any(part.block.array is owner for part in parts):
                return result  # type: ignore[no-any-return]  # keeping it would keep the owner for ever
            known[key] = result, [weakref.ref(other) for other in others]
        return known[key][0]  # type: ignore[no-any-return]

    def take_tail(self, out: Buffer, axis: int, bias: Buffer | None = None) -> tuple[Tail, dict[str, Buffer]]:
        """Undertake to pass every element of `out` through `Tail.apply`, once, just before it is stored.

        `out` is the dense first output with the primitive's own dims, and its `axis` (the channels) has stride one.
        The tail starts by adding `bias`, a vector along that axis. Returns the kernel's parameter and more arguments.
        """
        program, operands = self._acceptable_tail(out, axis)
        arguments = {}
        if program is not None:
            outputs = [self.empty(out.dims, dtype, out.order) for dtype in program.output_dtypes]
            if self.offered_result_is_needed or out.dtype not in program.output_dtypes:
                program, others = program._replace(outputs=(0, *program.outputs)), outputs
            else:
                main = program.output_dtypes.index(out.dtype)
                numbers = list(program.outputs)
                program = program._replace(outputs=(numbers.pop(main), *numbers))
                outputs[main], others = out, outputs[:main] + outputs[main + 1 :]
            self.tail_outputs = outputs
            arguments = {f"tail_output{number}": other for number, other in enumerate(others)}
        if bias is not None:
            program = _with_bias(program or Program((out.element,), (), (0,)))
            operands.insert(0, (CHANNEL, self.arrange(bias)))
        arguments.update({f"tail_input{number}": operand for number, (_, operand) in enumerate(operands)})
        return Tail(program, tuple([kind for kind, _ in operands])), arguments

    def _acceptable_tail(self, out: Buffer, axis: int) -> tuple[Program | None, list[tuple[str, Buffer]]]:
        offer, self.offered_tail = self.offered_tail, None
        if offer is None:
            return None, []
        operands = [operand if operand.size == 1 else operand.broadcast(out.dims) for operand in offer[1]]
        kinds = [kind for operand in operands if (kind := _tail_kind(operand, out, axis))]
        if len(kinds) < len(operands):
            return None, []
        return offer[0], [
            (kind, self.arrange(operand, out.order) if kind == FULL else operand)
            for kind, operand in zip(kinds, operands)
        ]


def _tail_kind(operand: Buffer, out: Buffer, axis: int) -> str | None:
    """How a tail would read `operand`, or None if the program had better run by itself."""
    if operand.is_virtual:
        return POSITION if operand.matches(out) else None
    varying = [at for at, (dim, stride) in enumerate(zip(operand.dims, operand.strides)) if dim != 1 and stride]
    if not varying:
        return SCALAR
    if varying == [axis % out.ndim] and operand.strides[axis] == 1:
        return CHANNEL
    # What lies across the output has to be transposed first in any case. A mere slice would be copied for nothing.
    is_full = len(varying) == out.ndim - out.dims.count(1)
    return FULL if operand.matches(out) or (is_full and operand.strides[axis] != 1) else None


def _compute_now(context: Context, build: Callable[[Context], Any]) -> Any:
    result = build(context)
    for buffer in [result] if isinstance(result, Buffer) else result:
        if not buffer.is_constant:
            context.make_constant(buffer.block, memory.aligned_bytes(buffer.block.nbytes))
    context.finish([])()
    return result


@functools.lru_cache(maxsize=1024)
def _with_bias(program: Program) -> Program:
    """`program` with a new second input, which is added to the first before anything else."""
    count = len(program.inputs)

    def moved(number: int) -> int:
        return count + 1 if number == 0 else number + 1 if number < count else number + 2

    element = program.inputs[0]
    operations = [op._replace(operands=tuple(map(moved, op.operands))) for op in program.operations]
    addition = Operation("add", (0, 1), element)
    return Program((element, *program.inputs), (addition, *operations), tuple(map(moved, program.outputs)))
