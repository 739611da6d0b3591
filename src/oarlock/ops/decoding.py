"""Attention as decoders have it: several heads of queries to each of keys and values, and no sight of later keys."""

from __future__ import annotations

import math
from typing import Any

from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims, all_known, differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require
from oarlock.core.tensor import Tensor
from oarlock.ops.constants import scalar
from oarlock.ops.elementwise import where
from oarlock.ops.reductions import reduce_sum
from oarlock.ops.shapes import broadcast_to, iota, reshape, unsqueeze
from oarlock.ops.softmaxes import attention


def causal_mask(queries: Dim, keys: Dim, shift: Dim = 0) -> Tensor:
    """True where a key lies at most `shift` places after the query."""
    return iota(keys, dtypes.int64) <= unsqueeze(iota(queries, dtypes.int64) + shift, 1)


def _grouped(dims: Dims, heads: Dim) -> Dims:
    return dims[0], dims[1], heads // dims[1], *dims[2:]


def repeated_heads(x: Tensor, heads: Dim) -> Tensor:
    """Each head along the second axis, as many times in a row as makes `heads`."""
    if not differ(x.dims[1], heads):
        return x
    return reshape(broadcast_to(unsqueeze(x, 2), _grouped(x.dims, heads)), replaced(x.dims, 1, heads))


def whole_masks(query: Tensor, key: Tensor, mask: Tensor | None, causal: bool) -> list[Tensor]:
    """The one mask that says what `mask` and `causal` do, if any is needed."""
    queries, keys = query.dims[2], key.dims[2]
    if causal and queries != 1:
        shown = scalar(0, query.dtype) if mask is None else mask
        mask = where(causal_mask(queries, keys, keys - queries), shown, -math.inf)
    return [] if mask is None else [mask]


@primitive
class grouped_attention:
    """`attention` whose consecutive heads of queries share one of keys and values.

    With `causal` the queries stand at the last places of the keys, and each sees no key after its own.
    """

    outputs = attention.outputs
    auxiliary = first_order = True

    def infer(query: Spec, key: Spec, value: Spec, mask: Spec | None = None, *, scale: float, causal: bool) -> Any:
        require(query.ndim == key.ndim == value.ndim == 4, "the inputs must be (batch, heads, length, width)")
        heads, own = query.dims[1], key.dims[1]
        divides = not differ(own, heads) or (own != 0 and not differ(heads % own, 0))
        require(divides and not differ(own, value.dims[1]), "the heads of keys and values must divide the query's")
        lengths = query.dims[2], key.dims[2]
        require(not (causal and all_known(*lengths) and lengths[0] > lengths[1]), "each query needs a key")
        key, value = (Spec(replaced(x.dims, 1, heads), x.dtype) for x in (key, value))
        return attention.infer(query, key, value, mask, scale=scale)

    def decompose(
        query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None, *, scale: float, causal: bool
    ) -> Any:
        repeated = [repeated_heads(x, query.dims[1]) for x in (key, value)]
        return attention(query, *repeated, *whole_masks(query, key, mask, causal), scale=scale)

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
        causal: bool,
    ) -> tuple[Tensor | None, ...]:
        heads, whole = query.dims[1], (*whole_masks(query, key, mask, causal), None)[0]
        repeated = [repeated_heads(x, heads) for x in (key, value)]
        grads = list(attention.vjp(grad, query, *repeated, whole, out, log_total, (*needs, False), scale))
        if differ(key.dims[1], heads):
            grads[1:3] = [reduce_sum(reshape(y, _grouped(x.dims, heads)), 2) for x, y in zip((key, value), grads[1:])]
        return tuple(grads[: len(needs)])
