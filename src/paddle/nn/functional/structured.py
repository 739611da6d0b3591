"""Losses over alignments of sequences, and over trees of classes."""

from __future__ import annotations

from collections.abc import Sequence

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import require, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops import lattices
from oarlock.ops.activations import log_sigmoid
from oarlock.ops.composite.pooling import take_last
from oarlock.ops.group_norms import widen
from paddle._arguments import aliases
from paddle.nn.functional.activation import log_softmax
from paddle.nn.functional.classification import checked_labels, reduced
from paddle.nn.functional.common import linear

__all__ = ["adaptive_log_softmax_with_loss", "ctc_loss", "hsigmoid_loss", "rnnt_loss"]


def _padded_labels(
    function: str, labels: Tensor, lengths: Tensor, blank: int, batch: sym.Dim, classes: sym.Dim
) -> Tensor:
    """The labels with blanks past each sequence's end, and in one more column."""
    fits = labels.ndim == 2 and same_dims((labels.dims[0], *lengths.dims), (batch, batch))
    require(fits, f"{function}: the labels {labels.spec} and their lengths {lengths.spec} do not fit {batch} sequences")
    listed = ops.iota(labels.dims[1], dtypes.int64) < ops.unsqueeze(ops.cast(lengths, dtypes.int64), 1)
    return checked_labels(function, ops.pad(ops.where(listed, labels, blank), ((0, 0), (0, 1)), blank), classes)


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
    require(log_probs.ndim == 3, f"ctc_loss needs logits of (time, batch, classes), not {log_probs.spec}")
    _, batch, classes = log_probs.dims
    input_lengths, label_lengths = [
        ops.reshape(lengths, (lengths.spec.size,)) for lengths in (input_lengths, label_lengths)
    ]
    labels = _padded_labels("ctc_loss", labels, label_lengths, blank, batch, classes)
    pairs = ops.stack([ops.filled(labels.dims, blank, dtypes.int64), labels], 2)
    states = ops.narrow(ops.reshape(pairs, (batch, 2 * labels.dims[1])), 1, 0, 2 * labels.dims[1] - 1)
    scores = take_last(log_softmax(widen(log_probs)), ops.unsqueeze(states, 0))
    loss = lattices.ctc(
        ops.move_axis(scores, 0, 1), states, input_lengths, label_lengths, per_frame=bool(norm_by_times)
    )[0]
    if zero_infinity:
        loss = ops.where(ops.isinf(loss), 0, loss)
    if reduction == "mean":
        loss = loss / ops.cast(ops.maximum(label_lengths, 1), loss.dtype)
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
    require(input.ndim == 4, f"rnnt_loss needs scores of (batch, time, labels + 1, classes), not {input.spec}")
    label = _padded_labels("rnnt_loss", label, label_lengths, blank, input.dims[0], input.dims[3])
    require(not sym.differ(label.dims[1], input.dims[2]), f"rnnt_loss: {input.spec} needs one label fewer than axis 2")
    pairs = ops.stack([ops.filled(label.dims, blank, dtypes.int64), label], 2)
    scores = take_last(input, ops.unsqueeze(pairs, 1))
    loss = lattices.transducer(scores, input_lengths, label_lengths, fast_emit=float(fastemit_lambda))[0]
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
    function = "hsigmoid_loss"
    require(
        input.ndim == 2 and num_classes >= 2,
        f"{function} needs rows and two classes, not {input.spec} and {num_classes}",
    )
    if path_table is None or path_code is None:
        leaves = checked_labels(function, ops.reshape(label, (input.dims[0], 1)), num_classes) + num_classes
        ancestors = leaves // 2 ** ops.iota((num_classes - 1).bit_length(), dtypes.int64)
        path_table, path_code = ancestors // 2 - 1, ancestors % 2
    on_path = path_table >= 0
    nodes = checked_labels(function, ops.where(on_path, path_table, 0), weight.dims[0])
    scores = ops.reduce_sum(ops.gather(weight, nodes, axis=0) * ops.unsqueeze(input, 1), 2)
    if bias is not None:
        scores = scores + ops.gather(ops.reshape(bias, weight.dims[:1]), nodes, axis=0)
    # As in Paddle, each step by which a path is shorter than the longest costs a constant log 2.
    return -ops.reduce_sum(log_sigmoid(ops.where(on_path, ops.where(path_code != 0, scores, -scores), 0)), 1, True)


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
