"""Matrices of first and second derivatives, whose rows are computed when they are indexed."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.runtime import autograd


def _gradient(y: Tensor, seed: Tensor | None, x: Tensor) -> Tensor:
    (found,) = autograd.gradients([y], [seed], [x], retain=True, create=True)
    return ops.full(x.dims, 0, x.dtype) if found is None else found


class Jacobian:
    """The derivatives of each element of `ys` by each of `xs`. Index it, as in `J[:]`, for a tensor."""

    def __init__(self, ys: Tensor, xs: Tensor, is_batched: bool = False) -> None:
        self._lead = lead = int(is_batched)
        if not all(lead <= each.ndim <= lead + 1 for each in (ys, xs)) or ys.dims[:lead] != xs.dims[:lead]:
            raise ValueError(f"a Jacobian takes scalars or vectors, or batches of them, not {ys.spec} and {xs.spec}")
        self._ys, self._xs = ys, xs
        self._rows: dict[int, Tensor] = {}
        self.shape = [*ys.dims, *xs.dims[lead:]]

    def _row(self, number: int) -> Tensor:
        if number not in self._rows:
            seed = np.zeros(self._ys.dims, self._ys.dtype.numpy)
            seed[(..., number) if self._ys.ndim > self._lead else ...] = 1
            self._rows[number] = _gradient(self._ys, ops.constant(seed), self._xs)
        return self._rows[number]

    def __getitem__(self, index: Any) -> Tensor:
        parts, lead = index if isinstance(index, tuple) else (index,), self._lead
        if not all(isinstance(part, int | slice) for part in parts):
            raise IndexError("a Jacobian is indexed by integers and slices")
        if self._ys.ndim == lead:
            return self._row(0)[index] if self.shape else self._row(0)
        parts += (slice(None),) * (len(self.shape) - len(parts))
        chosen = range(self.shape[lead])[parts[lead]]
        if isinstance(chosen, int):
            rest = parts[:lead] + parts[lead + 1 :]
            return self._row(chosen)[rest] if rest else self._row(chosen)
        rows = ops.stack([self._row(number) for number in chosen or (0,)], lead)
        return rows[(*parts[:lead], slice(len(chosen)), *parts[lead + 1 :])]

    def _whole(self) -> Tensor:
        return self[:]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._whole(), name)


def _forward_operator(name: str) -> None:
    def operate(self: Jacobian, other: Any) -> Tensor:
        return getattr(self._whole(), name)(other._whole() if isinstance(other, Jacobian) else other)

    setattr(Jacobian, name, operate)


for _name in ("add", "sub", "mul", "truediv", "pow", "mod", "floordiv", "matmul", "lt", "le", "gt", "ge"):
    _forward_operator(f"__{_name}__")


def _each(given: Any, function: Any) -> Any:
    return tuple(map(function, given)) if isinstance(given, list | tuple) else function(given)


def jacobian(ys: Any, xs: Any, batch_axis: int | None = None) -> Any:
    """The `Jacobian` of `ys` by `xs`; tuples of them for lists. With `batch_axis=0`, one for each sample."""
    if batch_axis not in (None, 0):
        raise ValueError(f"batch_axis must be None or 0, not {batch_axis}")
    return _each(ys, lambda y: _each(xs, lambda x: Jacobian(y, x, batch_axis is not None)))


def hessian(ys: Tensor, xs: Any, batch_axis: int | None = None) -> Any:
    """The second derivatives of the scalar `ys`, or with `batch_axis=0` of one scalar for each sample."""
    if not isinstance(ys, Tensor) or any(size != 1 for size in ys.dims[batch_axis is not None :]):
        raise ValueError("hessian: ys must be one number, or one for each sample")
    return jacobian(_each(xs, lambda x: _gradient(ys, None, x)), xs, batch_axis)
