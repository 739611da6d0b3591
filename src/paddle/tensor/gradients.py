"""The members of `Tensor` that start, watch and clear gradients."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import aliases, tape
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.runtime import autograd
from oarlock.runtime.autograd import leaves
from paddle._arguments import ArgumentError, checked_tensor
from paddle.tensor._publish import method


@method
def backward(
    self: Tensor,
    grad_tensor: Tensor | None = None,
    retain_graph: bool = False,
    *,
    dump_backward_graph_path: str | None = None,
) -> None:
    """Adds this tensor's gradient, weighted by `grad_tensor` or by ones, to each leaf that it depends on.

    Args:
        grad_tensor: A tensor of this one's shape.
        retain_graph: Whether another backward pass may follow.

    >>> x = paddle.to_tensor([3.0], stop_gradient=False)
    >>> (x * x).backward()
    >>> x.grad.tolist()
    [6.0]
    """
    if dump_backward_graph_path is not None:
        raise NotImplementedError("backward: dump_backward_graph_path is not supported")
    if grad_tensor is not None and not same_dims(
        checked_tensor("backward", grad_tensor, "grad_tensor").dims, self.dims
    ):
        raise ArgumentError(f"backward: a {grad_tensor.spec} gradient does not fit a {self.spec} tensor")
    autograd.backward([self], [grad_tensor], retain=retain_graph)


@method
def gradient(self: Tensor) -> np.ndarray | None:
    """The accumulated gradient as an array, or None."""
    grad = leaves.gradient_of(self)
    return None if grad is None else grad.numpy()


@method
def clear_gradient(self: Tensor, set_to_zero: bool = True) -> None:
    """Makes the accumulated gradient zero, or lets go of it."""
    leaves.clear_gradient(self, set_to_zero)


Tensor.clear_grad = clear_gradient  # type: ignore[attr-defined]


class HookHandle:
    """`remove()` takes a hook away again, and says whether it was still there."""

    def __init__(self, remove: Callable[[], bool]) -> None:
        self.remove = remove


@method
def register_hook(self: Tensor, hook: Callable[[Tensor], Any]) -> HookHandle:
    """Calls `hook` with each gradient of this tensor. What it returns, unless None, takes the gradient's place."""
    if not self.tracked:
        raise RuntimeError("a hook needs a tensor whose stop_gradient is False")
    from oarlock.runtime import callbacks  # loads the graph runner, which is slow to import

    return HookHandle(callbacks.add_hook(self, hook))


@method
def retain_grads(self: Tensor) -> None:
    """Makes a tensor that is no leaf keep its gradient."""
    if self.tracked and not tape.is_leaf(self):
        autograd.keep_gradient(self)


@method
def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    """Lets gradients flow to this tensor, or stops them."""
    ops.set_tracked(self, bool(requires_grad))
    return self


@method
def detach_(self: Tensor) -> Tensor:
    """Cuts this tensor off from what made it."""
    ops.set_tracked(self, False)
    aliases.unlink(self)
    self.edge = None
    return self
