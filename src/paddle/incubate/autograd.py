"""Derivatives of functions. `xs` is a tensor or a sequence of them, and so is what `func` returns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import paddle
from oarlock.core.tensor import Tensor, as_sequence
from paddle._arguments import checked_tensor
from paddle.autograd import matrices

__all__ = ["Hessian", "Jacobian", "forward_grad", "grad", "jvp", "vjp"]


def _variable(x: Tensor) -> Tensor:
    """A tensor of its own that takes gradients, and passes them on if `x` takes them too."""
    if checked_tensor("incubate.autograd", x, "each input").tracked:
        return x.clone()
    x = x.detach()
    x.stop_gradient = False
    return x


def _shaped_as(given: Any, found: Sequence[Tensor]) -> Any:
    return found[0] if isinstance(given, Tensor) else tuple(found)


def _seeds(given: Any, likes: Sequence[Tensor]) -> list[Tensor]:
    if given is None:
        return [paddle.ones_like(x) for x in likes]
    seeds = list(as_sequence(given))
    if (shapes := [x.shape for x in seeds]) != [x.shape for x in likes]:
        raise RuntimeError(f"the vectors must have the shapes {[x.shape for x in likes]}, not {shapes}")
    return seeds


def _pulled_back(ys: Sequence[Tensor], xs: Sequence[Tensor], seeds: Sequence[Tensor]) -> list[Tensor]:
    """Gradients that can be differentiated again, with zeros where `ys` don't depend on an input."""
    live = [(y, seed) for y, seed in zip(ys, seeds) if y.tracked]
    found: list[Any] = [None] * len(xs)
    if live:
        outputs, given = zip(*live)
        found = paddle.grad(outputs, list(xs), given, create_graph=True, allow_unused=True)
    return [paddle.zeros_like(x) if each is None else each for x, each in zip(xs, found)]


def grad(outputs: Any, inputs: Any, grad_outputs: Any = None) -> Any:
    """The products of `grad_outputs`, ones by default, with the Jacobian of `outputs` by `inputs`."""
    ys = as_sequence(outputs)
    return _shaped_as(inputs, _pulled_back(ys, as_sequence(inputs), _seeds(grad_outputs, ys)))


def forward_grad(outputs: Any, inputs: Any, grad_inputs: Any = None) -> Any:
    """The products of the Jacobian of `outputs` by `inputs` with `grad_inputs`, ones by default."""
    ys, xs = as_sequence(outputs), as_sequence(inputs)
    with paddle.enable_grad():
        # The gradients are linear in their seeds, and the gradient of that map is the one that is wanted.
        seeds = [_variable(paddle.zeros_like(y)) for y in ys]
        return _shaped_as(outputs, _pulled_back(_pulled_back(ys, xs, seeds), seeds, _seeds(grad_inputs, xs)))


def _with_derivative(derivative: Callable[..., Any], func: Callable[..., Any], xs: Any, v: Any) -> tuple[Any, Any]:
    with paddle.enable_grad():
        own = [*map(_variable, as_sequence(xs))]
        ys = func(*own)
        return ys, derivative(ys, _shaped_as(xs, own), v)


def vjp(func: Callable[..., Any], xs: Any, v: Any = None) -> tuple[Any, Any]:
    """`func(*xs)`, and the product of `v` with its Jacobian. `v` is like the result, and ones by default."""
    return _with_derivative(grad, func, xs, v)


def jvp(func: Callable[..., Any], xs: Any, v: Any = None) -> tuple[Any, Any]:
    """`func(*xs)`, and the product of its Jacobian with `v`. `v` is like `xs`, and ones by default."""
    return _with_derivative(forward_grad, func, xs, v)


def _rows(tensors: Any, is_batched: bool) -> list[Tensor]:
    return [x.reshape([x.dims[0], -1] if is_batched else [-1]) for x in as_sequence(tensors)]


def _flat_call(func: Callable[..., Any], xs: Any, is_batched: bool) -> tuple[Tensor, Tensor]:
    """All the results and all the inputs, each as one vector, or as a row for each sample."""
    rows = _rows(xs, is_batched)
    flat = _variable(paddle.concat(rows, -1))
    parts = paddle.split(flat, [row.dims[-1] for row in rows], -1)
    ys = func(*[part.reshape(x.dims).astype(x.dtype) for part, x in zip(parts, as_sequence(xs))])
    return paddle.concat(_rows(ys, is_batched), -1), flat


class Jacobian(matrices.Jacobian):
    """The matrix of all the results of `func` by all of `xs`, or with `is_batched` one for each sample.

    Index it, as in `J[:]`, for a tensor. Only the rows that are asked for are computed.
    """

    def __init__(self, func: Callable[..., Any], xs: Any, is_batched: bool = False) -> None:
        with paddle.enable_grad():
            super().__init__(*_flat_call(func, xs, is_batched), is_batched)
        self.shape = tuple(self.shape)  # type: ignore[assignment]


class Hessian(Jacobian):
    """The second derivatives of a `func` that gives one number, or with `is_batched` one for each sample."""

    def __init__(self, func: Callable[..., Any], xs: Any, is_batched: bool = False) -> None:
        def gradient(*given: Tensor) -> Tensor:
            y, flat = _flat_call(func, given, is_batched)
            if y.dims[-1] != 1:
                raise RuntimeError(f"a Hessian needs a function that gives one number, not {y.dims[-1]}")
            return grad(y, flat)

        super().__init__(gradient, xs, is_batched)
