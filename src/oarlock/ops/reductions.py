"""Reductions. `axes` are sorted and never negative, and none at all leaves each element as it is."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.primitive import Primitive, primitive
from oarlock.core.spec import Spec, replaced, require, require_kind
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast, conj, copy, equal, isnan, where
from oarlock.ops.shapes import broadcast_to, reshape

Axes = tuple[int, ...]


def reduced_dims(dims: Dims, axes: Axes, keepdims: bool) -> Dims:
    return tuple([1 if axis in axes else size for axis, size in enumerate(dims) if keepdims or axis not in axes])


def _require_elements(x: Spec, axes: Axes) -> None:
    require(all(x.dims[axis] != 0 for axis in axes), "an empty axis has no extreme element")


def _reduction(name: str, reference: Callable[..., Any], kinds: str, *, extreme: bool = False, **rules: Any) -> Any:
    """Defines the primitive, and gives a function `(x, axes=all, keepdims=False)` that calls it."""

    def infer(x: Spec, *, axes: Axes, keepdims: bool) -> Spec:
        require(len(set(axes)) == len(axes) and all(0 <= axis < x.ndim for axis in axes), "bad or repeated axes")
        if extreme:
            _require_elements(x, axes)
        return Spec(reduced_dims(require_kind(x, kinds).dims, axes, keepdims), x.dtype)

    def on_arrays(x: np.ndarray, *, axes: Axes, keepdims: bool) -> np.ndarray:
        return reference(x, axis=axes, keepdims=keepdims)

    defined = Primitive(name, infer=infer, reference=on_arrays, reduces=True, differentiable="vjp" in rules, **rules)

    def reduce(x: Tensor, axes: int | Iterable[int] | None = None, keepdims: bool = False) -> Tensor:
        axes = range(x.ndim) if axes is None else (axes,) if isinstance(axes, int) else axes
        return defined(x, axes=tuple(sorted(axes)), keepdims=bool(keepdims))

    return reduce


def _with_axes_kept(reduced: Tensor, dims: Dims, axes: Axes) -> Tensor:
    return reshape(reduced, reduced_dims(dims, axes, True))


def _sum(x: np.ndarray, axis: Axes, keepdims: bool) -> np.ndarray:
    # NumPy sums pairwise along the innermost axis alone, so long float32 columns would drift.
    return np.add.reduce(x, axis, np.float64 if x.dtype.char == "f" else None, None, keepdims)  # type: ignore[call-overload]


def _mean(x: np.ndarray, axis: Axes, keepdims: bool) -> np.ndarray:
    total = _sum(x, axis, keepdims)
    return total / float(x.size // (total.size or 1))


def _sum_rule(grad: Tensor, x_spec: Spec, axes: Axes) -> Tensor:
    return broadcast_to(_with_axes_kept(grad, x_spec.dims, axes), x_spec.dims)


def _mean_rule(grad: Tensor, x_spec: Spec, axes: Axes) -> Tensor:
    count = math.prod(x_spec.dims[axis] for axis in axes)
    return _sum_rule(cast(cast(grad, dtypes.widened(grad.dtype)) / count, grad.dtype), x_spec, axes)


def _extreme_rule(grad: Tensor, x: Tensor, out: Tensor, axes: Axes) -> Tensor:
    """Elements that tie share the gradient equally."""
    chosen = equal(x, _with_axes_kept(out, x.dims, axes)) | isnan(x)
    ties = reduce_sum(cast(chosen, dtypes.widened(x.dtype)), axes, True)
    return where(chosen, cast(_with_axes_kept(grad, x.dims, axes) / ties, x.dtype), 0)


def _product_rule(grad: Tensor, x: Tensor, axes: Axes) -> Tensor:
    """The product of the other elements, found without dividing by a zero."""
    is_zero = equal(x, 0)
    nonzero = where(is_zero, 1, x)
    others = reduce_prod(nonzero, axes, True) / nonzero
    own_zero = cast(is_zero, dtypes.int64)
    other_zeros = reduce_sum(own_zero, axes, True) - own_zero
    # With one other zero, multiplying by that very element keeps the second derivative right.
    zeros = where(is_zero, x, 0)
    factor = where(equal(other_zeros, 0), 1, where(equal(other_zeros, 1), reduce_sum(zeros, axes, True) - zeros, 0))
    return _with_axes_kept(grad, x.dims, axes) * conj(others * factor)


reduce_sum = _reduction("reduce_sum", _sum, "iufc", vjp=(_sum_rule,))
reduce_mean = _reduction(
    "reduce_mean",
    _mean,
    "fc",
    vjp=(_mean_rule,),
    decompose=lambda x, *, axes, keepdims: cast(
        reduce_sum(cast(x, dtypes.widened(x.dtype)), axes, keepdims) / math.prod(x.dims[axis] for axis in axes), x.dtype
    ),
)
reduce_prod = _reduction("reduce_prod", np.multiply.reduce, "iufc", on_sizes=True, vjp=(_product_rule,))
reduce_max = _reduction("reduce_max", np.maximum.reduce, "biuf", extreme=True, vjp=(_extreme_rule,))
reduce_min = _reduction("reduce_min", np.minimum.reduce, "biuf", extreme=True, vjp=(_extreme_rule,))
reduce_any = _reduction("reduce_any", np.logical_or.reduce, "b")
reduce_all = _reduction("reduce_all", np.logical_and.reduce, "b")


def _position(name: str, reference: Callable[..., Any]) -> Primitive:
    """The int64 index of the first extreme element along `axis`, which is dropped. NaN is the most extreme."""

    def infer(x: Spec, *, axis: int) -> Spec:
        require(0 <= axis < require_kind(x, "biuf").ndim, "there is no such axis")
        _require_elements(x, (axis,))
        return Spec(replaced(x.dims, axis), dtypes.int64)

    return Primitive(name, infer=infer, reference=reference, differentiable=False)


argmax = _position("argmax", np.argmax)
argmin = _position("argmin", np.argmin)


def _broadcast_axes(source: Dims, target: Dims) -> list[int]:
    extra = len(source) - len(target)
    return [axis for axis, size in enumerate(source) if axis < extra or (target[axis - extra] == 1 and size != 1)]


@primitive
class _sum_to:
    """Waits for the sizes to be known, since an unknown size may turn out to be a broadcast 1."""

    vjp = (lambda grad, x_spec: broadcast_to(grad, x_spec.dims),)

    def infer(x: Spec, *, dims: Dims) -> Spec:
        return Spec(dims, x.dtype)

    def decompose(x: Tensor, *, dims: Dims) -> Tensor:
        axes = _broadcast_axes(x.dims, dims)
        return reshape(reduce_sum(x, axes), dims) if axes else copy(x)


def sum_to(x: Tensor, dims: Dims) -> Tensor:
    """Undoes the broadcasting of a tensor of shape `dims`."""
    if x.dims == dims:
        return x
    if any(not sym.all_known(new) and new != old for new, old in zip(dims[::-1], x.dims[::-1])):
        return _sum_to(x, dims=dims)
    return reshape(reduce_sum(x, _broadcast_axes(x.dims, dims)), dims)
