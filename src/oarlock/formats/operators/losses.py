"""Losses and metrics."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis
from oarlock.formats.operators.table import operator
from oarlock.ops import activations, counting
from oarlock.ops.composite import indexing, losses, ordering
from oarlock.ops.composite.pooling import take_last


@operator("bce_loss", "bce_loss(X, Label)")
def binary_entropy(x: Tensor, label: Tensor) -> Tensor:
    return (label - 1) * ops.maximum(ops.log1p(-x), -100) - label * ops.maximum(ops.log(x), -100)


def _of_counted(loss: Tensor, counted: Tensor, normalize: bool) -> Tensor:
    loss = ops.where(counted, loss, 0)
    return loss / ops.maximum(ops.reduce_sum(ops.cast(counted, loss.dtype)), 1e-5) if normalize else loss


@operator("sigmoid_cross_entropy_with_logits")
def logistic_loss(
    x: Tensor, label: Tensor, pos_weight: Tensor | None = None, *, normalize: bool = False, ignore_index: int = -100
) -> Tensor:
    """The file's `pos_weight` is `1 + label * (weight - 1)`, for the weight that the user gave."""
    positive = label if pos_weight is None else pos_weight - 1 + label
    loss = (1 - label) * activations.soft_ramp(x) + positive * activations.soft_ramp(-x)
    return _of_counted(loss, label != ignore_index, normalize)


@operator("", "sigmoid_cross_entropy_with_logits(X, Label, pos_weight)")
def old_logistic_loss(
    x: Tensor, label: Tensor, pos_weight: Tensor | None = None, *, normalize: bool = False, ignore_index: int = -100
) -> Tensor:
    """In PaddlePaddle 2 that operand scales only the term `log(1 + exp(-|x|))`."""
    rest = activations.soft_ramp(-ops.absolute(x))
    loss = ops.relu(x) - x * label + (rest if pos_weight is None else rest * pos_weight)
    return _of_counted(loss, label != ignore_index, normalize)


@operator(
    "cross_entropy_with_softmax",
    "softmax_with_cross_entropy(Logits, Label) Softmax Loss",
    harmless="numeric_stable_mode",
)
def cross_entropy(
    x: Tensor,
    label: Tensor,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> tuple[Tensor, Tensor]:
    axis = checked_axis(axis, x.ndim)
    logs = ops.log_softmax(x, axis=axis) if use_softmax else ops.log(x)
    if soft_label:
        return ops.exp(logs), -ops.reduce_sum(label * logs, axis, True)
    label = ops.cast(label, dtypes.int64)
    counted = label != ignore_index
    return ops.exp(logs), ops.where(counted, -indexing.take_along_axis(logs, ops.where(counted, label, 0), axis), 0)


@operator("huber_loss", "huber_loss(X, Y) Out Residual")
def huber_loss(x: Tensor, label: Tensor, *, delta: float) -> tuple[Tensor, Tensor]:
    return losses.huber(label - x, delta=float(delta)), label - x


@operator("log_loss", "log_loss(Predicted, Labels) Loss")
def log_loss(x: Tensor, label: Tensor, *, epsilon: float) -> Tensor:
    return losses.log_loss(x, ops.detach(label), epsilon)


@operator("kldiv_loss", "kldiv_loss(X, Target) Loss")
def divergence(x: Tensor, label: Tensor, *, reduction: str = "mean", log_target: bool = False) -> Tensor:
    loss = losses.divergence(x, ops.detach(label), log_target)
    if reduction == "none":
        return loss
    count = {"sum": 1, "mean": loss.spec.size, "batchmean": x.dims[0] if x.ndim else 1}[reduction]
    return ops.reduce_sum(loss) / ops.scalar(count, loss.dtype)


@operator("label_smooth", "label_smooth(X, PriorDist)")
def label_smooth(label: Tensor, prior: Tensor | None = None, *, epsilon: float = 0.0) -> Tensor:
    return losses.smoothed_labels(label, prior, epsilon)


@operator("nll_loss", "nll_loss(X, Label, Weight) Out Total_weight")
def nll_loss(
    x: Tensor, label: Tensor, weight: Tensor | None = None, *, ignore_index: int = -100, reduction: str = "mean"
) -> tuple[Tensor, Tensor]:
    counted = label != ignore_index
    label = losses.class_numbers("nll_loss", ops.where(counted, label, 0), x.dims[1])
    shares = ops.cast(counted, x.dtype)
    shares = shares if weight is None else shares * ops.gather(ops.detach(weight), label, axis=0)
    loss = ops.where(counted, -take_last(ops.move_axis(x, 1, x.ndim - 1), label) * shares, 0)
    total = ops.reduce_sum(shares)
    if reduction == "none":
        return loss, ops.scalar(0, x.dtype)
    return ops.reduce_sum(loss) / {"sum": 1, "mean": ops.where(total == 0, 1, total)}[reduction], total


@operator("warpctc", "warpctc(Logits, Label, LogitsLength, LabelLength) Loss")
def ctc(
    x: Tensor, label: Tensor, frames: Tensor, lengths: Tensor, *, blank: int = 0, norm_by_times: bool = False
) -> Tensor:
    return ops.cast(ops.unsqueeze(losses.ctc(x, label, frames, lengths, blank, norm_by_times), 1), x.dtype)


@operator("warprnnt", "warprnnt(input, label, input_lengths, label_lengths) loss")
def transducer(
    x: Tensor, label: Tensor, frames: Tensor, lengths: Tensor, *, blank: int = 0, fastemit_lambda: float = 0.0
) -> Tensor:
    return losses.transducer(x, label, frames, lengths, blank, fastemit_lambda)


@operator(
    "hsigmoid_loss",
    "hierarchical_sigmoid(X, Label, W, Bias, PathTable, PathCode)",
    harmless="is_sparse remote_prefetch trainer_id height_sections epmap table_names",
)
def hierarchical_sigmoid(
    x: Tensor,
    label: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    paths: Tensor | None = None,
    turns: Tensor | None = None,
    *,
    num_classes: int = 2,
) -> Tensor:
    return losses.hierarchical_sigmoid(x, label, num_classes, weight, bias, paths, turns)


@operator(
    "margin_cross_entropy",
    "margin_cross_entropy(Logits, Label) Softmax Loss",
    harmless="return_softmax ring_id rank",
    only={"nranks": 1},
)
def margin_cross_entropy(
    x: Tensor, label: Tensor, *, margin1: float = 1.0, margin2: float = 0.5, margin3: float = 0.0, scale: float = 64.0
) -> tuple[Tensor, Tensor]:
    label = losses.class_numbers("margin_cross_entropy", ops.reshape(label, x.dims[:-1]), x.dims[-1])
    return cross_entropy(
        losses.with_margins(x, label, margin1, margin2, margin3) * scale, ops.unsqueeze(label, label.ndim)
    )


@operator(
    "class_center_sample",
    "class_center_sample(Label) RemappedLabel SampledLocalClassCenter",
    harmless="ring_id rank",
    only={"nranks": 1},
)
def class_center_sample(
    label: Tensor, *, num_classes: int, num_samples: int, fix_seed: bool = False, seed: int = 0
) -> tuple[Tensor, Tensor]:
    """The labels as places in a sample of classes, and that sample: the classes that occur, then random others."""
    numbers = losses.class_numbers("class_center_sample", label, num_classes)
    firsts, places, _ = counting.unique(numbers, axis=0, consecutive=False)
    draws = ops.uniform((num_classes,), dtypes.float32, ops.scalar(seed, dtypes.int64) if fix_seed else ops.next_key())
    order = ordering.sort(ops.scatter(draws, numbers, ops.filled(numbers.dims, -1, draws.dtype), axis=0, add=False), 0)[
        1
    ]
    sample = ops.narrow(order, 0, 0, sym.maximum(firsts.dims[0], num_samples))
    return ops.cast(places, label.dtype), ops.cast(sample, label.dtype)


@operator("accuracy", "accuracy(Out, Indices, Label) Accuracy Correct Total")
def accuracy(scores: Tensor, indices: Tensor, label: Tensor) -> tuple[Tensor, ...]:
    hits = ops.cast(ops.reduce_any(indices == ops.reshape(label, (indices.dims[0], 1)), 1), dtypes.int32)
    return ops.reduce_mean(ops.cast(hits, dtypes.float32)), ops.reduce_sum(hits), ops.scalar(hits.dims[0], dtypes.int32)
