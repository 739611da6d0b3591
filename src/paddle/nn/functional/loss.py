"""Losses that compare element with element. Paddle keeps the losses over classes under this module's name too."""

from __future__ import annotations

import math

from oarlock import ops
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.activations import log_sigmoid
from oarlock.ops.composite import losses
from oarlock.ops.elementwise import fused, fused_rule, overwrite
from oarlock.ops.ranges import within
from paddle._arguments import aliases, checked_choice, checked_tensor
from paddle.nn.functional.classification import (
    REDUCTIONS,
    checked_labels,
    is_class,
    reduced,
)

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "dice_loss",
    "gaussian_nll_loss",
    "kl_div",
    "l1_loss",
    "log_loss",
    "mse_loss",
    "multi_label_soft_margin_loss",
    "poisson_nll_loss",
    "sigmoid_focal_loss",
    "smooth_l1_loss",
    "soft_margin_loss",
    "square_error_cost",
]

_takes_target = aliases(target="label")


def _like(function: str, input: Tensor, label: Tensor) -> Tensor:
    """`label` in the type of `input`, whose shape it must have."""
    if not same_dims(checked_tensor(function, input, "input").dims, checked_tensor(function, label, "label").dims):
        raise ValueError(f"{function}: the input {input.spec} and the label {label.spec} must have one shape")
    return ops.cast(label, input.dtype)


def _constant_like(function: str, input: Tensor, label: Tensor) -> Tensor:
    """The label of a loss that sends it no gradient, as in Paddle. Detectors and distillation predict their labels."""
    return ops.detach(_like(function, input, label))


def _weighted(loss: Tensor, weight: Tensor | None) -> Tensor:
    return loss if weight is None else loss * weight


def square_error_cost(input: Tensor, label: Tensor) -> Tensor:
    """The squared difference of each pair of elements."""
    gap = checked_tensor("square_error_cost", input, "input") - label
    return gap * gap


@_takes_target
def mse_loss(input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None) -> Tensor:
    """The squared difference.

    Args:
        input, label: Floats of one shape.
        reduction: "mean", "sum" or "none".

    >>> import paddle.nn.functional as F
    >>> F.mse_loss(paddle.to_tensor([1.0, 3.0]), paddle.zeros([2])).item()
    5.0
    """
    return reduced("mse_loss", square_error_cost(input, label), reduction)


@_takes_target
def l1_loss(input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None) -> Tensor:
    """The absolute difference.

    Args:
        input, label: Floats of one shape.
        reduction: "mean", "sum" or "none".

    >>> import paddle.nn.functional as F
    >>> F.l1_loss(paddle.to_tensor([1.0, -3.0]), paddle.zeros([2]), "sum").item()
    4.0
    """
    return reduced("l1_loss", ops.absolute(checked_tensor("l1_loss", input, "input") - label), reduction)


@_takes_target
def smooth_l1_loss(
    input: Tensor,
    label: Tensor,
    reduction: str = "mean",
    delta: float = 1.0,
    is_huber: bool = True,
    name: str | None = None,
) -> Tensor:
    """Quadratic within `delta` of the label and linear beyond, with a slope of `delta` if `is_huber`, else of 1."""
    gap = checked_tensor("smooth_l1_loss", input, "input") - label
    if is_huber:
        return reduced("smooth_l1_loss", losses.huber(gap, delta=float(delta)), reduction)
    return reduced(
        "smooth_l1_loss", losses.huber(gap, delta=float(delta)) / delta if delta else ops.absolute(gap), reduction
    )


def _floored_log(x: Tensor) -> Tensor:
    return ops.maximum(ops.log(x), -100)


_probability_loss = fused(
    lambda x, label: (label - 1) * _floored_log(1 - x) - label * _floored_log(x),
    "probability_loss",
    vjp=(
        fused_rule(
            "probability_loss_grad", lambda grad, x, label: grad * (x - label) / ops.maximum(x * (1 - x), 1e-12)
        ),
        lambda grad, x: grad * (_floored_log(1 - x) - _floored_log(x)),
    ),
)


@_takes_target
def binary_cross_entropy(
    input: Tensor, label: Tensor, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The cross-entropy of probabilities against labels between 0 and 1. Logarithms stop at -100.

    Args:
        input, label: Floats of one shape.
        weight: Factors that broadcast to it.
        reduction: "mean", "sum" or "none".

    >>> import paddle.nn.functional as F
    >>> round(F.binary_cross_entropy(paddle.to_tensor([0.5]), paddle.ones([1])).item(), 3)
    0.693
    """
    function = "binary_cross_entropy"
    label = _constant_like(function, input, label)
    loss = _probability_loss(within(input, low=0.0, high=1.0, what=f"{function}: a probability"), label)
    return reduced(function, _weighted(loss, weight), reduction)


def _logit_formula(x: Tensor, label: Tensor) -> Tensor:
    """A side whose weight is zero adds nothing, even at an infinite logit."""
    weight = ops.where(x < 0, -label, 1 - label)
    return ops.where(weight == 0, 0, weight * x) + ops.log1p(ops.exp(ops.where(x < 0, x, -x)))


_logit_rule = fused_rule("logit_loss_grad", lambda grad, x, label: grad * (ops.sigmoid(x) - label))
_logit_loss = fused(_logit_formula, "logit_loss", vjp=(_logit_rule, lambda grad, x: -grad * x))


@aliases(input="logit", target="label")
def binary_cross_entropy_with_logits(
    logit: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """`binary_cross_entropy` of the sigmoid of `logit`, with the positive side weighted by `pos_weight`.

    Args:
        logit, label: Floats of one shape.
        weight: Factors that broadcast to it.
        reduction: "mean", "sum" or "none".
        pos_weight: A factor for each class, which is the last axis.

    >>> import paddle.nn.functional as F
    >>> round(F.binary_cross_entropy_with_logits(paddle.zeros([1]), paddle.ones([1])).item(), 3)
    0.693
    """
    function = "binary_cross_entropy_with_logits"
    label = _constant_like(function, logit, label)
    loss = _logit_loss(logit, label)
    if pos_weight is not None:
        loss = loss - (ops.detach(pos_weight) - 1) * label * log_sigmoid(logit)
    return reduced(function, _weighted(loss, weight), reduction)


def sigmoid_focal_loss(
    logit: Tensor,
    label: Tensor,
    normalizer: Tensor | None = None,
    alpha: float = 0.25,
    gamma: float = 2.0,
    reduction: str = "sum",
    name: str | None = None,
) -> Tensor:
    """Binary cross-entropy of logits, in which well-classified elements count less by the power `gamma`."""
    if normalizer is not None and normalizer.ndim > 1:
        raise ValueError(f"sigmoid_focal_loss: the normalizer must be one number, not {normalizer.spec}")
    label = _like("sigmoid_focal_loss", logit, label)
    miss = ops.sigmoid(-logit) * label + ops.sigmoid(logit) * (1 - label)
    focus = ops.where(miss == 0, ops.detach(miss), miss) ** gamma  # a power below 1 has no slope at zero
    loss = _logit_loss(logit, ops.detach(label)) * (alpha * label + (1 - alpha) * (1 - label)) * focus
    return reduced("sigmoid_focal_loss", loss if normalizer is None else loss / normalizer, reduction)


def log_loss(input: Tensor, label: Tensor, epsilon: float = 0.0001, name: str | None = None) -> Tensor:
    """The cross-entropy of each probability, with `epsilon` added inside the logarithms."""
    return losses.log_loss(input, _constant_like("log_loss", input, label), epsilon)


@_takes_target
def kl_div(
    input: Tensor, label: Tensor, reduction: str = "mean", log_target: bool = False, name: str | None = None
) -> Tensor:
    """The Kullback-Leibler divergence of `label` from the log-probabilities `input`."""
    checked_choice("kl_div", "reduction", reduction, (*REDUCTIONS, "batchmean"))
    input, label = ops.promote(checked_tensor("kl_div", input, "input"), label)
    loss = losses.divergence(input, _constant_like("kl_div", input, label), log_target)
    if reduction == "batchmean":
        return ops.reduce_sum(loss) / (input.dims[0] if input.ndim else 1)
    return reduced("kl_div", loss, reduction)


def dice_loss(input: Tensor, label: Tensor, epsilon: float = 1e-05, name: str | None = None) -> Tensor:
    """One minus the overlap of probabilities with the one-hot labels, averaged over the batch."""
    if input.ndim < 2 or not same_dims(label.dims, (*input.dims[:-1], 1)):
        raise AssertionError(
            f"dice_loss: the labels {label.spec} must be shaped like {input.spec}, with a last axis of 1"
        )
    classes, axes = input.dims[-1], range(1, input.ndim)
    truth = ops.cast(
        is_class(checked_labels("dice_loss", ops.squeeze(label, label.ndim - 1), classes), classes), input.dtype
    )
    return ops.reduce_mean(
        1 - 2 * ops.reduce_sum(input * truth, axes) / (ops.reduce_sum(input + truth, axes) + epsilon)
    )


@_takes_target
def soft_margin_loss(input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None) -> Tensor:
    """`log(1 + exp(-label * input))`, for labels of 1 and -1."""
    return reduced("soft_margin_loss", -log_sigmoid(input * _like("soft_margin_loss", input, label)), reduction)


@_takes_target
def multi_label_soft_margin_loss(
    input: Tensor, label: Tensor, weight: Tensor | None = None, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """The binary cross-entropy of logits, averaged over the classes on the last axis."""
    function = "multi_label_soft_margin_loss"
    loss = _weighted(_logit_loss(input, _like(function, input, label)), weight)
    return reduced(function, ops.reduce_mean(loss, loss.ndim - 1), reduction)


@aliases(target="label", eps="epsilon")
def poisson_nll_loss(
    input: Tensor,
    label: Tensor,
    log_input: bool = True,
    full: bool = False,
    epsilon: float = 1e-08,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The negative log-likelihood of counts under Poisson rates. `full` adds Stirling's estimate of the factorial."""
    if epsilon <= 0:
        raise ValueError(f"poisson_nll_loss: epsilon must be positive, not {epsilon}")
    label = _like("poisson_nll_loss", input, label)
    loss = ops.exp(input) - label * input if log_input else input - label * ops.log(input + epsilon)
    if full:
        count = ops.where(label > 1, label, 1)
        loss = loss + ops.where(label > 1, count * ops.log(count) - count + 0.5 * ops.log(2 * math.pi * count), 0)
    return reduced("poisson_nll_loss", loss, reduction)


@aliases(target="label", var="variance", eps="epsilon")
def gaussian_nll_loss(
    input: Tensor,
    label: Tensor,
    variance: Tensor,
    full: bool = False,
    epsilon: float = 1e-06,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The negative log-likelihood of `label` under normal distributions. `full` adds the constant term."""
    function = "gaussian_nll_loss"
    if same_dims(variance.dims, input.dims[:-1]):
        variance = ops.unsqueeze(variance, variance.ndim)
    elif not same_dims(variance.dims, input.dims) and not same_dims(variance.dims, (*input.dims[:-1], 1)):
        raise ValueError(f"{function}: the variance {variance.spec} does not fit the input {input.spec}")
    variance = within(variance, low=0.0, high=math.inf, what=f"{function}: a variance")
    variance = overwrite(variance, ops.maximum(variance, epsilon))
    loss = 0.5 * (ops.log(variance) + square_error_cost(input, label) / variance)
    return reduced(function, loss + 0.5 * math.log(2 * math.pi) if full else loss, reduction)
