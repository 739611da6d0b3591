"""The graph builder behind a Program."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs
from oarlock.core.tensor import Tensor, as_sequence
from oarlock.ir.builder import Builder
from oarlock.ir.graph import Node, Value
from oarlock.ops.group_norms import running_statistics
from paddle.static.naming import ResultNames


class Context(NamedTuple):
    """What the guards around a call said. The role is "forward", "backward" or "optimize"."""

    role: str = "forward"
    device: str | None = None
    scopes: tuple[str, ...] = ()


class ProgramBuilder(Builder):
    """`on_capture` hears of each tensor with data that the program reads. A copy goes on from the same values."""

    hides_sizes = True

    def __init__(self, on_capture: Callable[[Tensor], None]) -> None:
        super().__init__()
        self.on_capture = on_capture
        self.context = Context()
        self.contexts: dict[Node, Context] = {}
        self.variables: list[Tensor] = []  # held, since a user may name one and fetch it by that name
        self.values: set[Value] = set()
        self.before_optimizer: dict[int, tuple[Tensor, Tensor]] | None = None  # `written`, as it was then
        self.changes = 0
        self.names = ResultNames()

    def __copy__(self) -> ProgramBuilder:
        copied = object.__new__(ProgramBuilder)
        copied.__dict__ = {name: copy.copy(field) for name, field in vars(self).items()}
        return copied

    def owns(self, tensor: Tensor) -> bool:
        value = tensor.ssa
        return isinstance(value, Value) and (value in self.values or value.constant is not None)

    def input(self, spec: Spec, tracked: bool = False) -> Tensor:
        tensor = super().input(spec, tracked)
        self.values.add(tensor.ssa)
        return tensor

    def lift(self, tensor: Tensor) -> Tensor:
        if tensor.buffer is not None:
            is_new = id(tensor) not in self.captures
            lifted = super().lift(tensor)
            if is_new and id(tensor) in self.captures:
                self.values.add(self.captures[id(tensor)][1])
                self.on_capture(tensor)
            return lifted
        if tensor.recorder is self or (self.owns(tensor) and id(tensor) not in self.written):
            return tensor
        if id(tensor) in self.written:
            return self.written[id(tensor)][1]
        raise ValueError(f"the variable {tensor.name} belongs to another Program, or to the inside of a branch or loop")

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        result = super().apply(primitive, inputs, attrs)
        self.variables += as_sequence(result)
        if self.context.role == "forward" and primitive is not running_statistics:
            self.names.give(inputs, as_sequence(result))
        return result

    def emit(self, primitive: Primitive, inputs: list[Value], attrs: Attrs, specs: Sequence[Spec]) -> Sequence[Value]:
        outputs = super().emit(primitive, inputs, attrs, specs)
        self.contexts[self.nodes[-1]] = self.context
        self.values.update(outputs)
        self.changes += 1
        return outputs

    def write(self, target: Tensor, value: Tensor) -> None:
        self.changes += 1
        super().write(target, value)
