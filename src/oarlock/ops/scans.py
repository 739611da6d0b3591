"""Running sums, products and extremes along an axis."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.primitive import Primitive, primitive
from oarlock.core.spec import Spec, replaced, require, require_kind, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import conj, equal, where
from oarlock.ops.functions import exp
from oarlock.ops.shapes import concat, filled, narrow


def _along(x: Spec, axis: int, kinds: str) -> Spec:
    require(0 <= axis < x.ndim, "there is no such axis")
    return require_kind(x, kinds)


def _reversed(x: Tensor, axis: int) -> Tensor:
    return narrow(x, axis, x.dims[axis] - 1, x.dims[axis], -1)


def _delayed(x: Tensor, axis: int, first: Any) -> Tensor:
    """Each element's predecessor, and `first` for the one that has none."""
    return narrow(concat([filled(replaced(x.dims, axis, 1), first, x.dtype), x], axis), axis, 0, x.dims[axis])


def _carried_back(factors: Tensor, grad: Tensor, axis: int) -> Tensor:
    """`r[i] = grad[i] + factors[i + 1] * r[i + 1]`."""
    return _reversed(
        recurrence(_delayed(_reversed(conj(factors), axis), axis, 0), _reversed(grad, axis), axis=axis), axis
    )


@primitive
class recurrence:
    """`out[i] = factors[i] * out[i - 1] + terms[i]`. It divides by nothing, so zeros do it no harm."""

    def infer(factors: Spec, terms: Spec, *, axis: int) -> Spec:
        require(same_dims(factors.dims, terms.dims), "each term needs a factor")
        return Spec(terms.dims, same_dtype(_along(factors, axis, "fc"), terms))

    def reference(factors: np.ndarray, terms: np.ndarray, *, axis: int) -> np.ndarray:
        wide = np.result_type(terms.dtype, np.float64)
        a, out = np.moveaxis(factors.astype(wide), axis, 0), np.moveaxis(terms.astype(wide), axis, 0)
        span = 1
        while span < len(out):  # each round doubles the number of terms that an element has taken in
            out[span:] += a[span:] * out[:-span]
            a[span:] = a[span:] * a[:-span]
            span *= 2
        return np.moveaxis(out, 0, axis)

    def vjp(grad: Tensor, factors: Tensor, out: Tensor, axis: int) -> tuple[Tensor, Tensor]:
        carried = _carried_back(factors, grad, axis)
        return carried * conj(_delayed(out, axis, 0)), carried


def _scan(name: str, ufunc: np.ufunc, kinds: str, rule: Callable[..., Tensor]) -> Primitive:
    def reference(x: np.ndarray, *, axis: int) -> np.ndarray:
        drifts = x.dtype == np.float32 and x.shape[axis] > 1024
        return ufunc.accumulate(x, axis, np.float64 if drifts else x.dtype)

    return Primitive(name, infer=lambda x, *, axis: _along(x, axis, kinds), reference=reference, vjp=(rule,))


def _ratio(logarithm: Tensor, total: Tensor) -> Tensor:
    return exp(where(equal(logarithm, total), 0, logarithm - total))  # equal infinities give 1


def _logcumsumexp_rule(grad: Tensor, x: Tensor, out: Tensor, axis: int) -> Tensor:
    return _ratio(x, out) * _carried_back(_ratio(_delayed(out, axis, -np.inf), out), grad, axis)


cumsum: Any = _scan(
    "cumsum", np.add, "iufc", lambda grad, axis: _reversed(cumsum(_reversed(grad, axis), axis=axis), axis)
)
cumprod = _scan(
    "cumprod",
    np.multiply,
    "iufc",
    lambda grad, x, out, axis: conj(_delayed(out, axis, 1)) * _carried_back(x, grad, axis),
)
logcumsumexp = _scan("logcumsumexp", np.logaddexp, "f", _logcumsumexp_rule)


@primitive
class running_extreme:
    """The index of the largest, or smallest, element so far; of equals, the latest. NaN is the most extreme."""

    differentiable = False

    def infer(x: Spec, *, axis: int, largest: bool) -> Spec:
        return Spec(_along(x, axis, "biuf").dims, dtypes.int64)

    def reference(x: np.ndarray, *, axis: int, largest: bool) -> np.ndarray:
        best = (np.maximum if largest else np.minimum).accumulate(x, axis)
        places = np.arange(x.shape[axis]).reshape(replaced((1,) * x.ndim, axis, x.shape[axis]))
        return np.maximum.accumulate(np.where((x == best) | (x != x), places, 0), axis)
