"""Activations, attention, convolution and pooling of sparse tensors."""

from __future__ import annotations

import math
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import messages
from oarlock.ops.composite.pooling import same_pads
from oarlock.ops.composite.sparse import group_softmax, grouped, keys_of, matches, summed, take, window_taps
from oarlock.ops.shapes import Pads
from oarlock.ops.sorting import argsort
from paddle._arguments import checked_axis, checked_choice, checked_tensor, refuse_given
from paddle.nn import functional as F
from paddle.nn.functional._options import FORMATS, explicit_pads, is_same, per_axis
from paddle.sparse.products import masked_matmul, matmul
from paddle.sparse.tensor import SparseTensor, checked_sparse
from paddle.sparse.unary import mapped

__all__ = [
    "attention",
    "conv2d",
    "conv3d",
    "leaky_relu",
    "max_pool3d",
    "relu",
    "relu6",
    "softmax",
    "subm_conv2d",
    "subm_conv2d_igemm",
    "subm_conv3d",
    "subm_conv3d_igemm",
]


def relu(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """`max(x, 0)`."""
    return mapped(F.relu, x)


def relu6(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """`x` clipped to lie from 0 to 6."""
    return mapped(F.relu6, x)


def leaky_relu(x: SparseTensor, negative_slope: float = 0.01, name: str | None = None) -> SparseTensor:
    """`x`, with its negative values multiplied by `negative_slope`."""
    return mapped(F.leaky_relu, x, negative_slope)


def softmax(x: SparseTensor, axis: int = -1, name: str | None = None) -> SparseTensor:
    """The softmax of the stored values along `axis`. The other elements count as -inf, and stay zero."""
    x = checked_sparse("softmax", x)._distinct()
    axis, count = checked_axis("sparse.softmax", axis, x.ndim), x.sparse_dim()
    if axis >= count:
        return x._with_values(F.softmax(x._values, axis - count + 1))
    coordinates, dims = x._coordinates(), list(x._sparse_dims)
    coordinates[axis], dims[axis] = coordinates[axis] * 0, 1
    groups = keys_of(coordinates, tuple(dims))
    if x.is_sparse_csr() and axis == count - 1:
        return x._with_values(group_softmax(x._values, groups, math.prod(dims)))
    keys, groups = grouped(groups)
    return x._with_values(group_softmax(x._values, groups, keys.dims[0]))


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_mask: SparseTensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Scaled dot-product attention in which a query sees only the keys that `sparse_mask` stores for it.

    The three inputs are (batch, heads, length, depth), and the mask is (batch * heads, queries, keys). Zeros in
    `key_padding_mask`, (batch, keys), or in `attn_mask`, (queries, keys), hide more. A query without keys gives 0.
    """
    for argument, x in {"query": query, "key": key, "value": value}.items():
        if checked_tensor("sparse.attention", x, argument).ndim != 4:
            raise ValueError(f"sparse.attention: {argument} must be (batch, heads, length, depth), not {x.spec}")
    (batch, heads, queries, depth), keys = query.dims, key.dims[2]
    scores = masked_matmul(query.flatten(0, 1), key.flatten(0, 1).mT, sparse_mask)
    (matrix, row, column), logits = scores._coordinates(), scores._values * ops.rsqrt(ops.scalar(depth, query.dtype))
    masks = ("key_padding_mask", key_padding_mask, batch, matrix // heads), ("attn_mask", attn_mask, queries, row)
    for argument, mask, count, at in masks:
        if mask is not None:
            if not same_dims(mask.dims, (count, keys)):
                raise ValueError(f"sparse.attention: {argument} needs the shape {[count, keys]}, but is {mask.spec}")
            logits = ops.where(take(mask.flatten(), at * keys + column) == 0, -math.inf, logits)
    shares = group_softmax(logits, matrix * queries + row, batch * heads * queries)
    return ops.reshape(matmul(scores._with_values(shares), value.flatten(0, 1)), (batch, heads, queries, value.dims[3]))


def _sites(function: str, x: SparseTensor, rank: int, data_format: str) -> SparseTensor:
    """The input as sites in space, each with a vector of channels."""
    checked_choice(f"sparse.{function}", "data_format", data_format, FORMATS[rank][1:])
    if checked_sparse(function, x).ndim != rank + 2:
        raise ValueError(f"sparse.{function}: the input needs {rank + 2} axes, but its shape is {list(x.shape)}")
    return x.to_sparse_coo(rank + 1)._distinct()


def _sliding(
    function: str, x: SparseTensor, window: Dims, stride: Any, padding: Any, dilations: Dims, ceil_mode: bool = False
) -> tuple[Dims, Dims, Pads]:
    """The sparse sizes of the result, the strides, and the padding."""
    rank, space = len(window), x._sparse_dims[1:]
    strides = per_axis(function, "stride", stride, rank)
    if min(*window, *strides, *dilations) < 1:
        raise ValueError(f"sparse.{function}: windows, strides and dilations must be positive")
    spans = tuple([(length - 1) * dilation + 1 for length, dilation in zip(window, dilations)])
    layout = FORMATS[rank][1]
    pads = same_pads(space, spans, strides) if is_same(padding) else explicit_pads(function, padding, rank, layout)
    rooms = [size + before + after - span for size, (before, after), span in zip(space, pads, spans)]
    if any(sym.less(room, 0) for room in rooms):
        raise ValueError(f"sparse.{function}: a window of {list(spans)} is wider than the padded {list(space)}")
    sizes = [(room + (step - 1) * ceil_mode) // step + 1 for room, step in zip(rooms, strides)]
    return (x._sparse_dims[0], *sizes), strides, pads


def _taps_of(function: str, x: SparseTensor, weight: Tensor, bias: Tensor | None, groups: int) -> list[Tensor]:
    """The matrix of each tap."""
    refuse_given(f"sparse.{function}", groups=groups != 1)
    if checked_tensor(function, weight, "weight").ndim != x.ndim or sym.differ(weight.dims[-2], x._dims[-1]):
        raise ValueError(f"sparse.{function}: the weight must be (*window, {x._dims[-1]}, outputs), not {weight.spec}")
    if bias is not None and not same_dims(bias.dims, weight.dims[-1:]):
        raise ValueError(f"sparse.{function}: a {bias.spec} bias does not fit {weight.dims[-1]} outputs")
    return weight.flatten(0, -3).unbind()


def _accumulated(
    x: SparseTensor, taps: list[Tensor], sources: Any, targets: Tensor, count: sym.Dim, bias: Tensor | None
) -> Tensor:
    terms = ops.concat([take(x._values, source) @ tap for source, tap in zip(sources, taps)], 0)
    values = summed(terms, targets, count)
    return values if bias is None else values + ops.cast(bias, values.dtype)


def convolve(
    rank: int,
    x: Any,
    weight: Tensor,
    bias: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
    data_format: str,
) -> SparseTensor:
    """A convolution over `rank` axes, with a result wherever a window meets a site."""
    x = _sites(function := f"conv{rank}d", x, rank, data_format)
    taps, window = _taps_of(function, x, weight, bias, groups), weight.dims[:-2]
    dilations = per_axis(function, "dilation", dilation, rank)
    dims, strides, pads = _sliding(function, x, window, stride, padding, dilations)
    sources, reached = zip(*window_taps(x._coordinates(), dims, window, strides, pads, dilations))
    keys, targets = grouped(ops.concat(reached, 0))
    return x._at_keys(keys, _accumulated(x, taps, sources, targets, keys.dims[0], bias), dims, True)


def convolve_sites(
    rank: int, x: Any, weight: Tensor, bias: Any, dilation: Any, groups: int, data_format: str
) -> SparseTensor:
    """A submanifold convolution over `rank` axes: the window is centred on each of the input's own sites."""
    x = _sites(function := f"subm_conv{rank}d", x, rank, data_format)
    taps, window = _taps_of(function, x, weight, bias, groups), weight.dims[:-2]
    dilations = per_axis(function, "dilation", dilation, rank)
    margins = [length // 2 * step for length, step in zip(window, dilations)]
    _, strides, pads = _sliding(function, x, window, 1, margins, dilations)
    order = argsort(keys := x._keys(), 0)
    ordered, sources, targets = take(keys, order), [], []
    coordinates = [take(each, order) for each in x._coordinates()]
    for met, reached in window_taps(coordinates, x._sparse_dims, window, strides, pads, dilations):
        present, found = matches(ordered, reached)
        sources.append(take(order, take(met, present)))
        targets.append(found)
    return x._with_values(_accumulated(x, taps, sources, take(order, ops.concat(targets, 0)), x.nnz(), bias))


def conv2d(
    x: SparseTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NHWC",
    name: str | None = None,
) -> SparseTensor:
    """Convolves with a (height, width, inputs, outputs) weight, wherever a window meets a site."""
    return convolve(2, x, weight, bias, stride, padding, dilation, groups, data_format)


def subm_conv2d(
    x: SparseTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NHWC",
    key: str | None = None,
    name: str | None = None,
) -> SparseTensor:
    """`conv2d` at the input's own sites. The window is centred on each, so `stride` and `padding` have no effect."""
    return convolve_sites(2, x, weight, bias, dilation, groups, data_format)


def conv3d(
    x: SparseTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> SparseTensor:
    """Convolves with a (depth, height, width, inputs, outputs) weight, wherever a window meets a site."""
    return convolve(3, x, weight, bias, stride, padding, dilation, groups, data_format)


def subm_conv3d(
    x: SparseTensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NDHWC",
    key: str | None = None,
    name: str | None = None,
) -> SparseTensor:
    """`conv3d` at the input's own sites. The window is centred on each, so `stride` and `padding` have no effect."""
    return convolve_sites(3, x, weight, bias, dilation, groups, data_format)


subm_conv2d_igemm, subm_conv3d_igemm = subm_conv2d, subm_conv3d


def max_pool3d(
    x: SparseTensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> SparseTensor:
    """The largest stored value of each channel, for each window that meets a site."""
    x, window = _sites("max_pool3d", x, 3, data_format), per_axis("max_pool3d", "kernel_size", kernel_size, 3)
    stride, dilations = window if stride is None else stride, (1, 1, 1)
    dims, strides, pads = _sliding("max_pool3d", x, window, stride, padding, dilations, ceil_mode)
    sources, reached = zip(*window_taps(x._coordinates(), dims, window, strides, pads, dilations))
    keys, targets = grouped(ops.concat(reached, 0))
    peaks = messages.collected(take(x._values, ops.concat(sources, 0)), targets, keys.dims[0], "max")
    return x._at_keys(keys, peaks, dims, True)
