"""A step on the tape whose gradient is a Python function."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from oarlock import ops
from oarlock.core import tape
from oarlock.core.spec import same_dims
from oarlock.core.tape import Grads
from oarlock.core.tensor import Tensor


class CustomNode(tape.Node):
    """A tape node whose gradient is a Python function.

    `rule(node, grads)` gives a gradient or None for each input. With `materialize` it gets zeros for None.
    """

    def __init__(
        self, name: str, inputs: Sequence[Tensor], rule: Callable[[CustomNode, Grads], Grads], materialize: bool = True
    ) -> None:
        self.name = name
        self.edges = tape.edges_of(inputs)
        self._input_specs = [tensor.spec for tensor in inputs]
        self._rule: Callable[[CustomNode, Grads], Grads] | None = rule
        self._materialize = materialize

    def release(self) -> None:
        self._rule = None

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        if self._rule is None:
            raise tape.released_error(self.name)
        # Copies, since the rule may write to a gradient that other steps share.
        given = [
            ops.copy(grad) if grad is not None else ops.filled(spec.dims, 0, spec.dtype) if self._materialize else None
            for grad, spec in zip(grads, self.specs)
        ]
        results = list(self._rule(self, given))
        if len(results) != len(needs):
            if len(results) != sum(edge is not None for edge in self.edges):
                raise ValueError(f"{self.name}.backward gave {len(results)} gradients for {len(needs)} tensor inputs")
            remaining = iter(results)
            results = [None if edge is None else next(remaining) for edge in self.edges]
        for number, (result, spec, needed) in enumerate(zip(results, self._input_specs, needs)):
            if needed and result is not None:
                results[number] = self._checked(number, result, spec.dims)
        return results

    def _checked(self, number: int, result: object, dims: tuple[int, ...]) -> Tensor:
        if not isinstance(result, Tensor):
            raise ValueError(f"{self.name}.backward gave a {type(result).__name__} as the gradient of input {number}")
        if not same_dims(result.dims, dims):
            raise ValueError(f"{self.name}.backward gave a {result.spec} gradient for an input of shape {list(dims)}")
        return ops.copy(result)  # the rule may have kept it, and a leaf's gradient is added to in place
