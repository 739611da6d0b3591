"""Activations."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import differ
from oarlock.core.memo import memoized
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.ops import activations, windows
from oarlock.ops.composite import relaxed
from oarlock.ops.modes import unless_testing
from paddle._arguments import ArgumentError, aliases, as_dtype, checked_axis, checked_tensor, deliver
from paddle.nn.functional._options import is_channels_last

__all__ = [
    "celu", "elu", "elu_", "gelu", "glu", "gumbel_softmax", "hardshrink", "hardsigmoid", "hardswish", "hardtanh",
    "hardtanh_", "leaky_relu", "leaky_relu_", "log_sigmoid", "log_softmax", "logsigmoid", "maxout", "mish", "prelu",
    "relu", "relu6", "relu_", "rrelu", "selu", "silu", "softmax", "softmax_", "softplus", "softshrink", "softsign",
    "swiglu", "swish", "tanhshrink", "thresholded_relu", "thresholded_relu_",
]  # fmt: skip

_takes_input = aliases(input="x")


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise ArgumentError(message)


@_takes_input
def relu(x: Tensor, name: str | None = None) -> Tensor:
    """`max(x, 0)`.

    Args:
        x: Floats of any shape.

    >>> import paddle.nn.functional as F
    >>> F.relu(paddle.to_tensor([-1.0, 2.0])).tolist()
    [0.0, 2.0]
    """
    return ops.relu(checked_tensor("relu", x))


@_takes_input
def relu6(x: Tensor, name: str | None = None) -> Tensor:
    """`x` clipped to [0, 6]."""
    return hardtanh(x, 0.0, 6.0)


@_takes_input
def leaky_relu(x: Tensor, negative_slope: float = 0.01, name: str | None = None) -> Tensor:
    """`x` above zero, and `negative_slope * x` below.

    Args:
        x: Floats of any shape.
        negative_slope: The factor below zero.

    >>> import paddle.nn.functional as F
    >>> F.leaky_relu(paddle.to_tensor([-2.0, 2.0]), 0.25).tolist()
    [-0.5, 2.0]
    """
    return ops.leaky_relu(checked_tensor("leaky_relu", x), slope=float(negative_slope))


@_takes_input
def prelu(x: Tensor, weight: Tensor, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """`x` above zero and `weight * x` below, with one weight in all or one for each channel."""
    last = is_channels_last("prelu", data_format)
    _require(checked_tensor("prelu", weight, "weight").ndim <= 1, f"prelu: the weight {weight.spec} has too many axes")
    weight = ops.cast(weight, checked_tensor("prelu", x).dtype)
    if weight.spec.size == 1:
        return activations.prelu(x, ops.reshape(weight, ()))
    fits = x.ndim > 1 and not differ(x.dims[-1 if last else 1], weight.dims[0])
    _require(fits, f"prelu: the weight {weight.spec} needs one element, or one for each channel of {x.spec}")
    return activations.prelu(x, weight if last else windows.per_channel(weight, x.ndim))


@_takes_input
def rrelu(
    x: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = True, name: str | None = None
) -> Tensor:
    """A leaky ReLU whose slopes are drawn from [lower, upper] in training, and are the midpoint otherwise."""
    _require(0 <= lower <= upper <= 1, f"rrelu needs 0 <= lower <= upper <= 1, not {lower} and {upper}")
    if not training:
        return leaky_relu(x, (lower + upper) / 2)
    slopes = ops.cast(ops.uniform(x.dims, x.dtype) * (upper - lower) + lower, x.dtype)
    return unless_testing(activations.prelu(x, slopes), lambda: rrelu(x, lower, upper, training=False))


@_takes_input
def elu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """`x` above zero, and `alpha * (exp(x) - 1)` below."""
    return activations.elu(checked_tensor("elu", x), scale=1.0, alpha=float(alpha), rate=1.0)


@_takes_input
def celu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """`x` above zero, and `alpha * (exp(x / alpha) - 1)` below."""
    if alpha == 0:
        raise ZeroDivisionError("celu: alpha cannot be zero")
    return activations.elu(checked_tensor("celu", x), scale=1.0, alpha=float(alpha), rate=1 / alpha)


@_takes_input
def selu(
    x: Tensor, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772, name: str | None = None
) -> Tensor:
    """`scale * elu(x, alpha)`."""
    _require(scale > 1 and alpha >= 0, f"selu needs a scale above 1 and an alpha of 0 or more, not {scale} and {alpha}")
    return activations.elu(checked_tensor("selu", x), scale=float(scale), alpha=scale * alpha, rate=1.0)


@_takes_input
def gelu(x: Tensor, approximate: bool | str = False, name: str | None = None) -> Tensor:
    """`x` times the normal distribution function at `x`, or its approximation by tanh.

    Args:
        x: Floats of any shape.
        approximate: Whether to use the form with tanh.

    >>> import paddle.nn.functional as F
    >>> F.gelu(paddle.to_tensor([0.0, 10.0])).tolist()
    [0.0, 10.0]
    """
    if isinstance(approximate, str):
        _require(approximate in ("none", "tanh"), f"gelu: approximate cannot be {approximate!r}")
        approximate = approximate == "tanh"
    return ops.gelu(checked_tensor("gelu", x), approximate=bool(approximate))


@_takes_input
def silu(x: Tensor, inplace: bool = False, name: str | None = None) -> Tensor:
    """`x * sigmoid(x)`."""
    if checked_tensor("silu", x).dtype.is_complex:
        return x * ops.sigmoid(x)
    return ops.update(x, ops.silu) if inplace else ops.silu(x)


@_takes_input
def swish(x: Tensor, name: str | None = None) -> Tensor:
    """Another name for `silu`."""
    return silu(x)


@_takes_input
def mish(x: Tensor, name: str | None = None) -> Tensor:
    """`x * tanh(softplus(x))`."""
    return activations.mish(checked_tensor("mish", x))


@_takes_input
def hardtanh(x: Tensor, min: float = -1.0, max: float = 1.0, name: str | None = None) -> Tensor:
    """`x` clipped to [min, max]."""
    return ops.hardtanh(checked_tensor("hardtanh", x), low=float(min), high=float(max))


@_takes_input
def hardsigmoid(x: Tensor, slope: float = 0.1666667, offset: float = 0.5, name: str | None = None) -> Tensor:
    """`slope * x + offset`, clipped to [0, 1]."""
    return ops.hardsigmoid(checked_tensor("hardsigmoid", x), slope=float(slope), offset=float(offset))


@_takes_input
def hardswish(x: Tensor, name: str | None = None) -> Tensor:
    """`x * relu6(x + 3) / 6`."""
    return ops.hardswish(checked_tensor("hardswish", x))


@aliases(input="x", lambd="threshold")
def hardshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """Zero within `threshold` of zero, and `x` elsewhere."""
    return activations.hardshrink(checked_tensor("hardshrink", x), threshold=float(threshold))


@aliases(input="x", lambd="threshold")
def softshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """`x` moved towards zero by at most `threshold`."""
    _require(threshold >= 0, f"softshrink: the threshold cannot be negative, but is {threshold}")
    return activations.softshrink(checked_tensor("softshrink", x), threshold=float(threshold))


@_takes_input
def tanhshrink(x: Tensor, name: str | None = None) -> Tensor:
    """`x - tanh(x)`."""
    return activations.tanhshrink(checked_tensor("tanhshrink", x))


@_takes_input
def thresholded_relu(x: Tensor, threshold: float = 1.0, value: float = 0.0, name: str | None = None) -> Tensor:
    """`x` above `threshold`, and `value` elsewhere."""
    x = checked_tensor("thresholded_relu", x)
    return activations.thresholded_relu(x, threshold=float(threshold), value=float(value))


@_takes_input
def softplus(x: Tensor, beta: float = 1, threshold: float = 20, name: str | None = None) -> Tensor:
    """`log(1 + exp(beta * x)) / beta`, or `x` itself where `beta * x` exceeds `threshold`."""
    return activations.softplus(checked_tensor("softplus", x), beta=float(beta), threshold=float(threshold))


@_takes_input
def softsign(x: Tensor, name: str | None = None) -> Tensor:
    """`x / (1 + |x|)`."""
    return activations.softsign(checked_tensor("softsign", x))


@_takes_input
def log_sigmoid(x: Tensor, name: str | None = None) -> Tensor:
    """`log(sigmoid(x))`."""
    return activations.log_sigmoid(checked_tensor("log_sigmoid", x))


logsigmoid = log_sigmoid


def _along_axis(primitive: Any, x: Tensor, axis: int | None, dtype: Any) -> Tensor:
    rank = checked_tensor(primitive.name, x).ndim
    axis = checked_axis(primitive.name, -1 if axis is None else axis, rank)
    if dtype is not None:
        x = ops.cast(x, as_dtype(dtype))
    return primitive(x, axis=axis) if rank else ops.reshape(primitive(ops.reshape(x, (1,)), axis=0), ())


@memoized
@aliases(input="x", dim="axis")
def softmax(
    x: Tensor, axis: int = -1, dtype: Any = None, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Probabilities along `axis`, after a cast to `dtype` if one is given.

    Args:
        x: Floats of any shape.
        axis: The axis that holds the classes.
        dtype: The type to compute in.

    Returns:
        Probabilities with the shape of `x`, which sum to one along `axis`.

    >>> import paddle.nn.functional as F
    >>> F.softmax(paddle.zeros([4])).tolist()
    [0.25, 0.25, 0.25, 0.25]
    """
    return deliver(_along_axis(ops.softmax, x, axis, dtype), out)


@aliases(input="x", dim="axis")
def log_softmax(x: Tensor, axis: int = -1, dtype: Any = None, name: str | None = None) -> Tensor:
    """The logarithm of `softmax`.

    Args:
        x: Floats of any shape.
        axis: The axis that holds the classes.
        dtype: The type to compute in.

    Returns:
        A tensor with the shape of `x`, which stays finite where a probability would round to zero.

    >>> import paddle.nn.functional as F
    >>> F.log_softmax(paddle.to_tensor([0.0, -200.0])).tolist()
    [0.0, -200.0]
    """
    return _along_axis(ops.log_softmax, x, axis, dtype)


@aliases(logits="x", tau="temperature", dim="axis")
def gumbel_softmax(
    x: Tensor, temperature: float = 1.0, hard: bool = False, axis: int = -1, name: str | None = None
) -> Tensor:
    """A relaxed sample of the categories with logits `x`. A `hard` one is one-hot, with the relaxed one's gradient."""
    _require(temperature > 0, f"gumbel_softmax: the temperature must be positive, not {temperature}")
    axis = checked_axis("gumbel_softmax", axis, max(checked_tensor("gumbel_softmax", x).ndim, 1))
    return relaxed.gumbel_softmax(x, temperature, hard, axis)


def _halves(function: str, x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    axis = checked_axis(function, axis, checked_tensor(function, x).ndim)
    _require(x.ndim > 0 and not differ(x.dims[axis] % 2, 0), f"{function}: axis {axis} of {x.spec} cannot be halved")
    half = x.dims[axis] // 2
    return ops.narrow(x, axis, 0, half), ops.narrow(x, axis, half, half)


@aliases(input="x", dim="axis")
def glu(x: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """The first half of `x` along `axis`, times the sigmoid of the second."""
    value, gate = _halves("glu", x, axis)
    return value * ops.sigmoid(gate)


def swiglu(x: Tensor, y: Tensor | None = None, name: str | None = None) -> Tensor:
    """`silu(x) * y`. Without `y`, the two are the halves of the last axis of `x`."""
    if y is None:
        x, y = _halves("swiglu", x, -1)
    return ops.silu(x) * y


def maxout(x: Tensor, groups: int, axis: int = 1, name: str | None = None) -> Tensor:
    """The maximum of each run of `groups` channels of an image."""
    _require(checked_tensor("maxout", x).ndim == 4 and axis in (1, -1, 3), "maxout needs the channel axis of an image")
    axis %= 4
    _require(groups > 1 and not differ(x.dims[axis] % groups, 0), f"maxout: {groups} groups do not divide {x.spec}")
    runs = ops.reshape(x, replaced(x.dims, axis, x.dims[axis] // groups, groups))
    winner = ops.unsqueeze(ops.argmax(runs, axis=axis + 1), axis + 1)  # of equals, only the first gets the gradient
    members = windows.per_channel(ops.iota(groups, dtypes.int64), 5 - axis)
    return ops.reduce_sum(ops.where(winner == members, runs, 0), axis + 1)


def _in_place(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    @functools.wraps(function)
    def change(x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        return ops.update(checked_tensor(change.__name__, x), lambda old: function(old, *args, **kwargs))

    change.__name__ = change.__qualname__ = f"{function.__name__}_"
    change.__doc__ = f"`{function.__name__}`, written into `x`."
    return change


elu_ = _in_place(elu)
hardtanh_ = _in_place(hardtanh)
leaky_relu_ = _in_place(leaky_relu)
relu_ = _in_place(relu)
softmax_ = _in_place(softmax)
thresholded_relu_ = _in_place(thresholded_relu)
