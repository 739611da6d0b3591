"""Softmax, and the two operators built around it: cross-entropy and attention."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dims import differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, broadcast_dims, require, require_float, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast, equal, where
from oarlock.ops.functions import exp, log
from oarlock.ops.products import matmul
from oarlock.ops.reductions import reduce_max, reduce_sum
from oarlock.ops.shapes import detach, filled, iota, squeeze, swap_last, unsqueeze


def _along(x: Spec, *, axis: int) -> Spec:
    require(0 <= axis < x.ndim, "there is no such axis")
    return require_float(x)


def _pair_along(y: Spec, out: Spec, *, axis: int) -> Spec:
    require(same_dims(y.dims, out.dims), "the gradient does not fit the output")
    return Spec(_along(out, axis=axis).dims, same_dtype(y, out))


def _wide(x: Tensor) -> Tensor:
    return cast(x, dtypes.widened(x.dtype))


def _peak(x: Tensor, axis: int) -> Tensor:
    """What to subtract so that no exponential overflows."""
    return filled((), 0, x.dtype) if x.dims[axis] == 0 else detach(reduce_max(x, axis, True))


@primitive
class softmax:
    cheap = True
    infer = _along
    vjp = (lambda grad, out, axis: softmax_grad(grad, out, axis=axis),)

    def reference(x: np.ndarray, *, axis: int) -> np.ndarray:
        weights = np.exp(x - np.maximum.reduce(x, axis, keepdims=True, initial=-np.inf))
        return weights / np.add.reduce(weights, axis, keepdims=True)

    def decompose(x: Tensor, *, axis: int) -> Tensor:
        weights = exp(_wide(x) - _peak(_wide(x), axis))
        return cast(weights / reduce_sum(weights, axis, True), x.dtype)


@primitive
class softmax_grad:
    infer = _pair_along

    def decompose(y: Tensor, out: Tensor, *, axis: int) -> Tensor:
        return out * (y - reduce_sum(y * out, axis, True))


@primitive
class log_softmax:
    infer = _along
    vjp = (lambda grad, out, axis: log_softmax_grad(grad, out, axis=axis),)

    def decompose(x: Tensor, *, axis: int) -> Tensor:
        shifted = _wide(x) - _peak(_wide(x), axis)
        return cast(shifted - log(reduce_sum(exp(shifted), axis, True)), x.dtype)


@primitive
class log_softmax_grad:
    infer = _pair_along

    def decompose(y: Tensor, out: Tensor, *, axis: int) -> Tensor:
        return y - exp(out) * reduce_sum(y, axis, True)


def _is_label(x: Tensor, labels: Tensor) -> Tensor:
    return equal(unsqueeze(labels, 1), iota(x.dims[1], dtypes.int64))


def _row_losses(x: Spec, labels: Spec) -> Spec:
    require(require_float(x).ndim == 2 and same_dims(labels.dims, x.dims[:1]), "each row needs one label")
    require(labels.dtype is dtypes.int64, "labels must be int64")
    return Spec(x.dims[:1], x.dtype)


@primitive
class cross_entropy:
    """For each row of logits, minus the log-softmax at its label. A label outside the row gives zero."""

    infer = _row_losses
    vjp = (lambda grad, x, labels: cross_entropy_grad(grad, x, labels), None)

    def decompose(x: Tensor, labels: Tensor) -> Tensor:
        return reduce_sum(where(_is_label(x, labels), -log_softmax(x, axis=1), 0), 1)


@primitive
class cross_entropy_grad:
    def infer(y: Spec, x: Spec, labels: Spec) -> Spec:
        require(same_dims(y.dims, _row_losses(x, labels).dims), "each row needs one gradient")
        return Spec(x.dims, same_dtype(x, y))

    def decompose(y: Tensor, x: Tensor, labels: Tensor) -> Tensor:
        counted = unsqueeze((labels >= 0) & (labels < x.dims[1]), 1)
        return where(counted, (softmax(x, axis=1) - cast(_is_label(x, labels), x.dtype)) * unsqueeze(y, 1), 0)


def _attended(query: Spec, key: Spec, value: Spec, mask: Spec | None = None, *, scale: float) -> tuple[Spec, Spec]:
    require(query.ndim == key.ndim == value.ndim == 4, "the inputs must be (batch, heads, length, width)")
    require(same_dims(query.dims[:2], key.dims[:2]) and same_dims(key.dims[:3], value.dims[:3]), "the sizes differ")
    require(not differ(query.dims[3], key.dims[3]), "queries and keys must have one width")
    scores = (*query.dims[:3], key.dims[2])
    require(mask is None or same_dims(broadcast_dims(scores, mask.dims), scores), "the mask does not fit the scores")
    dtype = same_dtype(require_float(query), key, value, mask)
    return Spec((*query.dims[:3], value.dims[3]), dtype), Spec(query.dims[:3], dtypes.widened(dtype))


def _scores(query: Tensor, key: Tensor, mask: Tensor | None, scale: float) -> Tensor:
    scores: Tensor = matmul(_wide(query), swap_last(_wide(key))) * scale
    return scores if mask is None else scores + _wide(mask)


def _score_gradients(y: Tensor, value: Tensor, weights: Tensor) -> Tensor:
    """The mean is of the very slopes that it centres, so a query with one key gets exactly zero."""
    slopes = matmul(_wide(y), swap_last(_wide(value)))
    return weights * (slopes - reduce_sum(weights * slopes, 3, True))


@primitive
class attention:
    """softmax(query @ key^T * scale + mask) @ value, and the log of each softmax's denominator."""

    infer = _attended
    outputs = ("out", "log_total")
    auxiliary = first_order = True

    def decompose(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None, *, scale: float) -> Any:
        scores = _scores(query, key, mask, scale)
        peak = _peak(scores, 3)
        weights = exp(scores - peak)
        total = reduce_sum(weights, 3, True)
        return cast(matmul(weights / total, _wide(value)), query.dtype), squeeze(peak + log(total), 3)

    def vjp(
        grad: Tensor,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        mask: Tensor | None,
        out: Tensor,
        log_total: Tensor,
        needs: tuple[bool, ...],
        scale: float,
    ) -> tuple[Tensor | None, ...]:
        if mask is None:
            return attention_grad(grad, out, log_total, query, key, value, scale=scale)
        grads = attention_grad(grad, out, log_total, query, key, value, mask, scale=scale)
        if not needs[3]:
            return (*grads, None)
        return (*grads, _score_gradients(grad, value, softmax(_scores(query, key, mask, scale), axis=3)))


@primitive
class attention_grad:
    """The gradients of the query, the key and the value."""

    def infer(y: Spec, out: Spec, log_total: Spec, *inputs: Spec, scale: float) -> tuple[Spec, ...]:
        wanted, totals = _attended(*inputs, scale=scale)
        fits = same_dims(y.dims, wanted.dims) and same_dims(out.dims, wanted.dims)
        require(fits and same_dims(log_total.dims, totals.dims), "the gradient does not fit the inputs")
        return inputs[:3]

    def decompose(y: Tensor, out: Tensor, log_total: Tensor, *inputs: Tensor, scale: float) -> tuple[Tensor, ...]:
        query, key, value, mask = (*inputs, None)[:4]
        assert query is not None and key is not None and value is not None
        # Not from `log_total`, which has lost the small part of a row that a large mask has shifted.
        weights = softmax(_scores(query, key, mask, scale), axis=3)
        scores = _score_gradients(y, value, weights) * scale
        grads = (
            matmul(scores, _wide(key)),
            matmul(swap_last(scores), _wide(query)),
            matmul(swap_last(weights), _wide(y)),
        )
        return tuple(cast(grad, y.dtype) for grad in grads)
