"""Losses over alignments of sequences, and over trees of classes."""

from __future__ import annotations

from collections.abc import Sequence

from oarlock import ops
from oarlock.core.spec import require, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import losses
from oarlock.ops.composite.pooling import take_last
from paddle._arguments import aliases
from paddle.nn.functional.activation import log_softmax
from paddle.nn.functional.classification import checked_labels, reduced
from paddle.nn.functional.common import linear

__all__ = ["adaptive_log_softmax_with_loss", "ctc_loss", "hsigmoid_loss", "rnnt_loss"]


@aliases(targets="labels", target_lengths="label_lengths")
def ctc_loss(
    log_probs: Tensor,
    labels: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    reduction: str = "mean",
    norm_by_times: bool = False,
    zero_infinity: bool = False,
) -> Tensor:
    """The CTC loss of logits shaped (time, batch, classes), to which a softmax is applied.

    Labels that do not fit into their frames cost nothing, whatever `zero_infinity` says. The mean is per label.
    `norm_by_times` divides only the gradient by each sequence's frames.
    """
    loss = losses.ctc(log_probs, labels, input_lengths, label_lengths, blank, norm_by_times)
    if zero_infinity:
        loss = ops.where(ops.isinf(loss), 0, loss)
    if reduction == "mean":
        loss = loss / ops.cast(ops.maximum(ops.reshape(label_lengths, loss.dims), 1), loss.dtype)
    return ops.cast(reduced("ctc_loss", loss, reduction), log_probs.dtype)


def rnnt_loss(
    input: Tensor,
    label: Tensor,
    input_lengths: Tensor,
    label_lengths: Tensor,
    blank: int = 0,
    fastemit_lambda: float = 0.001,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The transducer loss of log-probabilities shaped (batch, time, labels + 1, classes)."""
    loss = losses.transducer(input, label, input_lengths, label_lengths, blank, fastemit_lambda)
    return reduced("rnnt_loss", loss, reduction)


def hsigmoid_loss(
    input: Tensor,
    label: Tensor,
    num_classes: int,
    weight: Tensor,
    bias: Tensor | None = None,
    path_table: Tensor | None = None,
    path_code: Tensor | None = None,
    is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """The logistic losses along each label's path through a binary tree, which by default is the complete one.

    `path_table` names the nodes of each path, padded with -1, and `path_code` the branch that is taken at each.
    """
    return losses.hierarchical_sigmoid(input, label, num_classes, weight, bias, path_table, path_code)


def adaptive_log_softmax_with_loss(
    input: Tensor,
    label: Tensor,
    head_weight: Tensor,
    tail_weights: Sequence[Sequence[Tensor]],
    cutoffs: Sequence[int],
    head_bias: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Each label's log-probability under a softmax whose rarer classes share clusters, and the mean loss."""
    function = "adaptive_log_softmax_with_loss"
    require(
        label.ndim <= 1 and same_dims(input.dims[:-1], label.dims),
        f"{function}: the labels {label.spec} do not fit {input.spec}",
    )
    rows = ops.reshape(input, (label.spec.size, input.dims[-1]))
    head_class = classes = checked_labels(function, ops.reshape(label, rows.dims[:1]), cutoffs[-1])
    out = ops.filled(classes.dims, 0, input.dtype)
    for cluster, ((down, up), low, high) in enumerate(zip(tail_weights, cutoffs, cutoffs[1:]), cutoffs[0]):
        belongs = (classes >= low) & (classes < high)
        members = ops.squeeze(ops.nonzero(belongs), 1)
        tail = log_softmax(linear(linear(ops.gather(rows, members, axis=0), down), up))
        within = checked_labels(function, ops.gather(classes, members, axis=0) - low, tail.dims[1])
        out = ops.scatter(out, members, take_last(tail, within), axis=0, add=True)
        head_class = ops.where(belongs, cluster, head_class)
    head = log_softmax(linear(rows, head_weight, head_bias))
    out = out + take_last(head, checked_labels(function, head_class, head.dims[1]))
    return ops.reshape(out, label.dims), -ops.reduce_mean(out)
