"""Asking for gradients."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from oarlock.runtime import autograd


def _tensors(function: str, argument: str, given: Any, *, optional: bool = False) -> list[Any]:
    listed = list(given) if isinstance(given, list | tuple | set) else [given]
    if not listed or not all(isinstance(x, Tensor) or (optional and x is None) for x in listed):
        raise AssertionError(f"{function}: {argument} must be a Tensor or a list of them, which is not empty")
    return listed


def _starts(function: str, outputs: Any, grads: Any, dump_path: str | None) -> tuple[list[Tensor], list[Any]]:
    if dump_path is not None:
        raise NotImplementedError(f"{function}: dump_backward_graph_path is not supported")
    outputs = _tensors(function, "the outputs", outputs)
    if grads is None or (isinstance(grads, list | tuple) and not grads):
        return outputs, [None] * len(outputs)
    seeds = _tensors(function, "the outputs' gradients", grads, optional=True)
    if len(seeds) != len(outputs):
        raise AssertionError(f"{function} got {len(seeds)} gradients for {len(outputs)} outputs")
    return outputs, seeds


def backward(
    tensors: Any, grad_tensors: Any = None, retain_graph: bool = False, *, dump_backward_graph_path: str | None = None
) -> None:
    """Add to the `grad` of every leaf that `tensors` depend on. Their own gradients are ones unless given."""
    outputs, seeds = _starts("backward", tensors, grad_tensors, dump_backward_graph_path)
    if len({id(output) for output in outputs}) != len(outputs):
        raise AssertionError("backward: a tensor is listed twice")
    autograd.backward(outputs, seeds, retain=retain_graph)


def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: Any = None,
    *,
    dump_backward_graph_path: str | None = None,
) -> list[Any]:
    """The gradients of the sum of `outputs` for each of `inputs`; no tensor's `grad` is changed.

    With `create_graph` they can be differentiated again. Nothing flows through `no_grad_vars`.

    Args:
        outputs, inputs: Each is a tensor or a list.
        grad_outputs: A weight for each output, in the place of ones.
        retain_graph: Whether another backward pass may follow. By default, as `create_graph`.
        only_inputs: It must be true.
        allow_unused: Whether an input that the outputs don't need gets None, and no error.

    Returns:
        A list with a gradient for each input.

    >>> x = paddle.to_tensor(3.0, stop_gradient=False)
    >>> paddle.grad(x * x, x)[0].item()
    6.0
    """
    outputs, seeds = _starts("grad", outputs, grad_outputs, dump_backward_graph_path)
    inputs = _tensors("grad", "inputs", inputs)
    if not only_inputs:
        raise AssertionError("grad: only_inputs=False is not supported")
    if len({id(x) for x in inputs}) != len(inputs):
        raise RuntimeError("grad: an input is listed twice")
    any_blocked = isinstance(no_grad_vars, Tensor) or bool(no_grad_vars)
    found = autograd.gradients(
        outputs,
        seeds,
        inputs,
        retain=create_graph if retain_graph is None else retain_graph,
        create=create_graph,
        blocked=_tensors("grad", "no_grad_vars", no_grad_vars) if any_blocked else (),
    )
    for number, (x, gradient) in enumerate(zip(inputs, found)):
        if gradient is None and not allow_unused:
            cause = "the outputs do not depend on it" if x.tracked else "its stop_gradient is True"
            raise ValueError(f"grad: input {number} has no gradient, since {cause}; allow_unused=True gives None")
    return found
