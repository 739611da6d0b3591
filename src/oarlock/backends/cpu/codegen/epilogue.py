"""Elementwise work that a heavier kernel applies to its results while they are still in registers."""

from __future__ import annotations

from typing import NamedTuple

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.operations import elements, evaluate
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i64, u32
from oarlock.compiler.programs import ElementwiseProgram

# A slice is like a full array, but it is only some channels of a wider one.
SCALAR, CHANNEL, FULL, SLICE, POSITION = "scalar", "channel", "full", "slice", "position"


def slice_arguments(name: str, channels: int, pitch: int) -> dict[str, int]:
    """For a slice with `pitch` elements between its pixels. They let `_in_slice` divide by `channels` exactly."""
    shift = (channels & -channels).bit_length() - 1
    ratio = pow(channels >> shift, -1, 2**64) * pitch % 2**64
    return {"channel_shift": shift, f"{name}_ratio": ratio - (ratio >> 63 << 64)}


def _in_slice(k: Builder, name: str, offset: Value | int, channel: Value | int) -> Value:
    """Where a slice has the element that a dense array has at `offset`."""
    multiple = (k.value(offset) - channel) >> k.integer("channel_shift")
    return k.emit(i64, f"mul {multiple.typed}, {k.integer(f'{name}_ratio').ref}") + channel


class EpilogueCode(NamedTuple):
    """A kernel's parameter, from `Epilogue.attach`.

    The program's first input is the kernel's result, and `kinds` says how each further one varies. Its first output is
    for the kernel to store; the others go to arrays of their own, laid out like the kernel's.
    """

    program: ElementwiseProgram | None = None
    kinds: tuple[str, ...] = ()
    is_sliced: bool = False  # the argument `out` is a slice, which only `store` and `streams` allow for

    @property
    def is_empty(self) -> bool:
        return self.program is None

    def stored(self, own: Type) -> Type:
        """The type of the argument `out`, for a kernel whose results are `own`."""
        return own if self.program is None else elements(self.program.output_dtypes)[0]

    def apply(
        self, k: Builder, value: Value, offset: Value | int, channel: Value | int, mask: Value | None = None
    ) -> Value:
        """What to store in place of `value`, whose lanes are consecutive channels (or which is one scalar).

        `offset` counts elements from the start of the output, and `channel` is that of the first lane.
        """
        if self.program is None:
            return value
        lanes, inputs = value.type.lanes, [value]
        for number, (kind, element) in enumerate(zip(self.kinds, elements(self.program.inputs[1:]))):
            if kind == POSITION:
                inputs.append(k.iota(u32, lanes) + k.value(offset).to(u32))
                continue
            source = k.pointer(f"epilogue_input{number}", element)
            if kind == SCALAR:
                inputs.append(source.broadcast(0, lanes))
            elif kind == SLICE:
                inputs.append(source.load(_in_slice(k, f"epilogue_input{number}", offset, channel), mask, lanes=lanes))
            else:
                inputs.append(source.load(channel if kind == CHANNEL else offset, mask, lanes=lanes))
        result, *others = evaluate(k, self.program, inputs, lanes)
        for number, other in enumerate(others):
            k.pointer(f"epilogue_output{number}", other.type.scalar).store(offset, other, mask)
        return result

    def store(
        self, k: Builder, value: Value, offset: Value | int, channel: Value | int, mask: Value | None = None
    ) -> None:
        """Applies it, and stores the result in the argument `out`."""
        result = self.apply(k, value, offset, channel, mask)
        place = _in_slice(k, "out", offset, channel) if self.is_sliced else offset
        k.pointer("out", result.type.scalar).store(place, result, mask)

    def streams(self, k: Builder, element: Type, offset: Value, channel: Value) -> list[Pointer]:
        """That place in `out`, and in the arrays like it that the program reads or writes."""
        arrays = [("out", SLICE if self.is_sliced else FULL, self.stored(element))]
        if self.program is not None:
            inputs, outputs = elements(self.program.inputs[1:]), elements(self.program.output_dtypes[1:])
            arrays += [(f"epilogue_input{n}", kind, type) for n, (kind, type) in enumerate(zip(self.kinds, inputs))]
            arrays += [(f"epilogue_output{n}", FULL, type) for n, type in enumerate(outputs)]
        return [
            k.pointer(name, type) + (offset if kind == FULL else _in_slice(k, name, offset, channel))
            for name, kind, type in arrays
            if kind in (FULL, SLICE)
        ]
