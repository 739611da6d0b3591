"""What a model declares of its inputs and outputs, and the checks of a call against that."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.program import StoredProgram, Variable

Freed = frozenset[tuple[int, int]]  # the (input or state, axis) pairs at which a declared size does not hold
LENGTHS = ".lengths"  # ends the name of the input that has the lengths of another's sequences


def lengths_among(names: Collection[str]) -> dict[str, str]:
    """The inputs that hold lengths, each with the input whose sequences those are."""
    return {name + LENGTHS: name for name in names if name + LENGTHS in names}


class Signature(NamedTuple):
    name: str  # of the model, for messages
    inputs: list[Variable]
    outputs: list[tuple[str, Variable | None]]  # each with its name for users

    @classmethod
    def of(cls, name: str, program: StoredProgram) -> Signature:
        declared = map(program.variables.get, program.body.results)
        return cls(name, program.inputs, list(zip(program.output_names, declared)))

    def checked(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        if len(inputs) != len(self.inputs):
            names = ", ".join(variable.name for variable in self.inputs)
            raise ValueError(f"{self.name} takes {len(self.inputs)} inputs ({names}), and was given {len(inputs)}")
        return [checked_input(variable, x) for variable, x in zip(self.inputs, inputs)]

    @contextlib.contextmanager
    def naming(self, inputs: Sequence[Tensor]) -> Iterator[None]:
        """Adds the model and its inputs to the message of a call that fails."""
        try:
            yield
        except (ValueError, IndexError) as error:
            given = ", ".join(f"{v.name!r} of shape {list(x.dims)}" for v, x in zip(self.inputs, inputs))
            declared = ", ".join(str(list(variable.shape)) for variable in self.inputs)
            error.args = (f"{self.name} can't run on {given} (it declares {declared}): {error}",)
            raise


def freed_sizes(variables: Sequence[Variable], tensors: Sequence[Tensor]) -> Freed:
    """Declared sizes are not binding: many exports declare one image size, and are run on all others."""
    return frozenset(
        (at, axis)
        for at, (variable, x) in enumerate(zip(variables, tensors))
        for axis, (declared, size) in enumerate(zip(variable.shape, x.dims))
        if declared != size and declared >= 0
    )


def checked_input(variable: Variable, x: Tensor) -> Tensor:
    dtype = dtypes.from_numpy(variable.dtype)
    if (x.dtype, dtype) == (dtypes.int32, dtypes.int64):  # token ids are often either
        x = ops.cast(x, dtype)
    if x.dtype is not dtype:
        raise ValueError(f"the input {variable.name!r} must hold {dtype.label}, not {x.dtype.label}")
    if x.ndim != len(variable.shape):
        if x.ndim > 1 or x.spec.size != 1 or variable.shape not in ((), (1,)):
            raise ValueError(
                f"the input {variable.name!r} must have {len(variable.shape)} axes, as in {list(variable.shape)}, "
                f"and its shape is {list(x.dims)}"
            )
        x = ops.reshape(x, variable.shape)
    return x
