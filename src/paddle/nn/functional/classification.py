"""Losses over classes: cross-entropy and its relatives."""

from __future__ import annotations

import math
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import replaced, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import losses
from oarlock.ops.composite.pooling import take_last
from oarlock.ops.group_norms import widen
from paddle._arguments import aliases, checked_axis, checked_choice, checked_tensor

__all__ = ["cross_entropy", "label_smooth", "nll_loss", "softmax_with_cross_entropy"]

REDUCTIONS = ("mean", "sum", "none")


def reduced(function: str, loss: Tensor, reduction: str) -> Tensor:
    if checked_choice(function, "reduction", reduction, REDUCTIONS) == "none":
        return loss
    return ops.reduce_mean(loss) if reduction == "mean" else ops.reduce_sum(loss)


def _weighted_mean(loss: Tensor, weights: Tensor) -> Tensor:
    """The sum of the losses over that of their weights, or zero if nothing counts."""
    total = ops.reduce_sum(ops.cast(weights, dtypes.widened(loss.dtype)))
    return ops.cast(ops.reduce_sum(widen(loss)) / ops.where(total == 0, 1, total), loss.dtype)


def checked_labels(function: str, label: Tensor, classes: Dim) -> Tensor:
    """Labels as int64, each known to name a class."""
    return losses.class_numbers(function, checked_tensor(function, label, "label"), classes)


def is_class(label: Tensor, classes: Dim) -> Tensor:
    """Boolean one-hot rows along a new last axis."""
    return ops.equal(ops.unsqueeze(label, label.ndim), ops.iota(classes, dtypes.int64))


def _hard_labels(function: str, x: Tensor, label: Tensor, axis: int, ignore_index: int) -> tuple[Tensor, Tensor]:
    """The labels without a class axis, with class 0 in the place of the ignored, and which of them count."""
    wanted = replaced(x.dims, axis)
    if not same_dims(label.dims, wanted if label.ndim < x.ndim else replaced(x.dims, axis, 1)):
        raise ValueError(f"{function}: the labels {label.spec} do not fit classes on axis {axis} of {x.spec}")
    label = ops.cast(label, dtypes.int64)
    label = ops.reshape(label, wanted) if label.ndim == x.ndim else label
    counted = ops.not_equal(label, ignore_index)
    return checked_labels(function, ops.where(counted, label, 0), x.dims[axis]), counted


def _classes_last(x: Tensor, axis: int) -> Tensor:
    return x if axis == x.ndim - 1 else ops.move_axis(x, axis, x.ndim - 1)


def _logit_losses(logits: Tensor, label: Tensor) -> Tensor:
    if logits.ndim == 2:
        return ops.cross_entropy(logits, label)
    rows = math.prod(label.dims)
    return ops.reshape(
        _logit_losses(ops.reshape(logits, (rows, logits.dims[-1])), ops.reshape(label, (rows,))), label.dims
    )


def _class_weights(function: str, weight: Tensor, x: Tensor) -> Tensor:
    if not same_dims(checked_tensor(function, weight, "weight").dims, x.dims[-1:]):
        raise ValueError(f"{function}: the weight {weight.spec} needs one element for each of {x.dims[-1]} classes")
    return ops.cast(weight, x.dtype)


@aliases(target="label")
def cross_entropy(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    soft_label: bool = False,
    axis: int = -1,
    use_softmax: bool = True,
    label_smoothing: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """The cross-entropy of logits, or of probabilities if not `use_softmax`, against classes or soft labels.

    Rows with a negative `ignore_index` cost nothing but, without `weight`, still count towards the mean.
    Soft labels are constants, but for their share in `weight`.

    Args:
        input: Scores of shape (..., classes).
        label: Class numbers of shape (...) or (..., 1), or soft labels like `input`.
        weight: A factor for each class.
        ignore_index: A label whose rows cost nothing.
        reduction: "mean", "sum" or "none".
        soft_label: Whether the labels are probabilities.
        axis: The axis that holds the classes.
        use_softmax: If false, the scores are probabilities already.
        label_smoothing: The share of each label that is spread over all classes.

    Returns:
        A 0-d tensor, or without a reduction a loss for each row.

    >>> import paddle.nn.functional as F
    >>> round(F.cross_entropy(paddle.zeros([1, 2]), paddle.to_tensor([1])).item(), 3)
    0.693
    """
    function = "cross_entropy"
    checked_choice(function, "reduction", reduction, REDUCTIONS)
    if checked_tensor(function, input, "input").ndim == 0:
        raise ValueError(f"{function}: the input needs an axis of classes")
    if soft_label and ignore_index != -100:
        raise ValueError(f"{function}: soft labels name no class, so ignore_index cannot apply")
    axis = checked_axis(function, axis, input.ndim)
    x, last = _classes_last(input, axis), input.ndim - 1
    keeps_axis = checked_tensor(function, label, "label").ndim == input.ndim or label_smoothing > 0
    weight = None if weight is None else _class_weights(function, weight, x)
    counted = shares = None
    if (soft_label or label_smoothing > 0) and same_dims(label.dims, input.dims):
        target: Tensor | None = ops.cast(_classes_last(label, axis), x.dtype)
    elif soft_label and not label_smoothing > 0:
        raise ValueError(f"{function}: the soft labels {label.spec} must have the shape of the input {input.spec}")
    else:
        label, counted = _hard_labels(function, input, label, axis, ignore_index)
        target = ops.cast(is_class(label, x.dims[-1]), x.dtype) if label_smoothing > 0 else None
    if target is None:
        loss = _logit_losses(x, label) if use_softmax else -ops.log(ops.where(counted, take_last(x, label), 1))
        shares = None if weight is None else ops.gather(weight, label, axis=0)
    else:
        target = label_smooth(target, epsilon=label_smoothing) if label_smoothing > 0 else target
        logs = ops.log_softmax(x, axis=last) if use_softmax else ops.log(ops.where(target == 0, 1, x))
        loss = -ops.reduce_sum(ops.detach(target) * ops.where((target == 0) & ops.isinf(logs), 0, logs), last)
        shares = None if weight is None else ops.reduce_sum(target * weight, last)
    if counted is not None and shares is None and ignore_index < 0:
        # Paddle's mean leaves ignored rows out of the count only if they have weights, or a label that is not negative.
        loss, counted = ops.where(counted, loss, 0), None
    loss = _weighed(function, loss, shares, counted, reduction)
    return ops.unsqueeze(loss, axis) if reduction == "none" and keeps_axis else loss


def _weighed(function: str, loss: Tensor, shares: Tensor | None, counted: Tensor | None, reduction: str) -> Tensor:
    if shares is not None:
        loss = loss * shares
    if counted is not None:
        loss = ops.where(counted, loss, 0)
        shares = counted if shares is None else ops.where(counted, shares, 0)
    return (
        _weighted_mean(loss, shares)
        if reduction == "mean" and shares is not None
        else reduced(function, loss, reduction)
    )


def softmax_with_cross_entropy(
    logits: Tensor,
    label: Tensor,
    soft_label: bool = False,
    ignore_index: int = -100,
    numeric_stable_mode: bool = True,
    return_softmax: bool = False,
    axis: int = -1,
) -> Any:
    """The cross-entropy of each row, with the class axis kept, and the probabilities if they are asked for."""
    axis = checked_axis("softmax_with_cross_entropy", axis, logits.ndim)
    loss = cross_entropy(logits, label, None, -100 if soft_label else ignore_index, "none", soft_label, axis)
    loss = loss if loss.ndim == logits.ndim else ops.unsqueeze(loss, axis)
    return (loss, ops.softmax(logits, axis=axis)) if return_softmax else loss


@aliases(target="label")
def nll_loss(
    input: Tensor,
    label: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """Minus the log-probability of each label. The classes are on axis 1."""
    if checked_tensor("nll_loss", input, "input").ndim < 2:
        raise ValueError(f"nll_loss: the input needs axes for batch and classes, but is {input.spec}")
    x = _classes_last(input, 1)
    label, counted = _hard_labels("nll_loss", input, label, 1, ignore_index)
    shares = None if weight is None else ops.gather(ops.detach(_class_weights("nll_loss", weight, x)), label, axis=0)
    return _weighed("nll_loss", -take_last(x, label), shares, counted, reduction)


def label_smooth(
    label: Tensor, prior_dist: Tensor | None = None, epsilon: float = 0.1, name: str | None = None
) -> Tensor:
    """Mixes one-hot labels with a share `epsilon` of `prior_dist`, which is uniform by default."""
    if not 0 <= epsilon <= 1:
        raise ValueError(f"label_smooth: epsilon must lie between 0 and 1, not {epsilon}")
    return losses.smoothed_labels(label, prior_dist, epsilon)
