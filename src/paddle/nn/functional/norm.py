"""Normalisation."""

from __future__ import annotations

import math
from typing import Any

from oarlock import ops
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import norms
from oarlock.ops.group_norms import inverse_rms, widen
from oarlock.ops.modes import unless_testing
from paddle._arguments import aliases, checked_axis, checked_tensor, deliver, refuse_given
from paddle.nn.functional._options import channels_first, in_format, is_listed
from paddle.nn.functional.distance import vector_norm

__all__ = ["batch_norm", "group_norm", "instance_norm", "layer_norm", "local_response_norm", "normalize", "rms_norm"]


@aliases(input="x", dim="axis", eps="epsilon")
def normalize(
    x: Tensor, p: float = 2, axis: int = 1, epsilon: float = 1e-12, out: Tensor | None = None, name: str | None = None
) -> Tensor:
    """`x` over its `p`-norm along `axis`, or over `epsilon` where the norm is smaller.

    Args:
        x: Floats.
        p: The order of the norm.
        axis: The axis of the vectors.
        epsilon: The least divisor.

    >>> import paddle.nn.functional as F
    >>> F.normalize(paddle.to_tensor([[0.0, 5.0]])).tolist()
    [[0.0, 1.0]]
    """
    axis = checked_axis("normalize", axis, checked_tensor("normalize", x).ndim)
    wide = widen(x)
    length = vector_norm(wide, p, axis, True) if x.ndim else ops.absolute(wide)
    return deliver(ops.cast(wide / ops.maximum(length, epsilon), x.dtype), out)


@aliases(input="x", eps="epsilon")
def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    data_format: str = "NCHW",
    use_global_stats: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Normalises each channel by the running statistics, or in training by the batch's, which update them."""
    from_batch = training if use_global_stats is None else not use_global_stats
    x = channels_first("batch_norm", x, data_format)
    out = norms.batch_norm(x, running_mean, running_var, weight, bias, epsilon, momentum if from_batch else None)
    if from_batch and use_global_stats is not None:  # the batch's statistics serve in testing too
        out = unless_testing(
            out,
            lambda: norms.batch_norm(x, ops.copy(running_mean), ops.copy(running_var), weight, bias, epsilon, momentum),
        )
    return in_format(out, data_format)


def _first_axis(function: str, x: Tensor, normalized_shape: Any) -> int:
    shape = ops.as_dims(normalized_shape if is_listed(normalized_shape) else (normalized_shape,))
    first = checked_tensor(function, x).ndim - len(shape)
    if first < 0 or not shape or (x.dims[first:] != shape and not same_dims(x.dims[first:], shape)):
        raise ValueError(f"{function}: the shape of {x.spec} does not end in normalized_shape, {list(shape)}")
    return first


@aliases(input="x", eps="epsilon")
def layer_norm(
    x: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    epsilon: float = 1e-05,
    name: str | None = None,
) -> Tensor:
    """Normalises over the last axes, whose sizes are `normalized_shape`.

    Args:
        x: Floats.
        normalized_shape: The size of the last axis, or a list for several.
        weight, bias: Vectors with a number for each normalised element.
        epsilon: It is added to the variance.

    >>> import paddle.nn.functional as F
    >>> F.layer_norm(paddle.to_tensor([[1.0, 3.0]]), 2).round().tolist()
    [[-1.0, 1.0]]
    """
    return norms.layer_norm(x, weight, bias, _first_axis("layer_norm", x, normalized_shape), epsilon)


def rms_norm(
    input: Tensor, normalized_shape: Any, weight: Tensor | None = None, eps: float = 1e-05, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """`input` over its root mean square in the last axes, and the factor that each row was multiplied by."""
    first = _first_axis("rms_norm", input, normalized_shape)
    rows = ops.reshape(ops.detach(input), (*input.dims[:first], math.prod(input.dims[first:])))
    return norms.rms_norm(input, weight, first, eps), ops.squeeze(inverse_rms(rows, eps), first)


@aliases(input="x", eps="epsilon")
def group_norm(
    x: Tensor,
    num_groups: int,
    epsilon: float = 1e-05,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Normalises each group of channels of each sample."""
    x = channels_first("group_norm", x, data_format)
    return in_format(norms.group_norm(x, weight, bias, num_groups, epsilon), data_format)


@aliases(input="x")
def instance_norm(
    x: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.9,
    eps: float = 1e-05,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Normalises each channel of each sample. As in Paddle, running statistics play no part."""
    refuse_given("instance_norm", use_input_stats=not use_input_stats)
    x = channels_first("instance_norm", x, data_format)
    return in_format(norms.group_norm(x, weight, bias, x.dims[1] if x.ndim > 1 else 1, eps), data_format)


@aliases(input="x")
def local_response_norm(
    x: Tensor,
    size: int,
    alpha: float = 0.0001,
    beta: float = 0.75,
    k: float = 1.0,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Divides by `(k + alpha * the mean square of size neighbouring channels) ** beta`."""
    x = channels_first("local_response_norm", x, data_format)
    if x.ndim < 3 or size < 1:
        raise ValueError(f"local_response_norm needs at least three axes and a positive size (given {x.spec}, {size})")
    return in_format(norms.local_response_norm(x, size, alpha / size, beta, k), data_format)
