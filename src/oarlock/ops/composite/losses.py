"""The losses that are one operator in a model file. None of them reduces over the batch."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import require, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops import lattices
from oarlock.ops.activations import log_sigmoid
from oarlock.ops.composite.pooling import take_last
from oarlock.ops.elementwise import fused, fused_rule
from oarlock.ops.group_norms import widen


def _huber_formula(gap: Tensor, *, delta: float) -> Tensor:
    size = ops.absolute(gap)
    return ops.where(size <= delta, 0.5 * gap * gap, delta * (size - 0.5 * delta))


_huber_rule = fused_rule("huber_grad", lambda grad, gap, *, delta: grad * ops.minimum(ops.maximum(gap, -delta), delta))
huber = fused(_huber_formula, "huber", vjp=(_huber_rule,))


def log_loss(x: Tensor, label: Tensor, epsilon: float) -> Tensor:
    return (label - 1) * ops.log(1 - x + epsilon) - label * ops.log(x + epsilon)


def divergence(x: Tensor, label: Tensor, log_target: bool) -> Tensor:
    """The terms of the Kullback-Leibler divergence of `label` from the log-probabilities `x`."""
    share, log = (ops.exp(label), label) if log_target else (label, ops.log(label))
    return ops.where(share <= 0, 0, share * (log - x))


def smoothed_labels(label: Tensor, prior: Tensor | None, epsilon: float) -> Tensor:
    if prior is None:
        return label * (1 - epsilon) + epsilon / ops.scalar(label.dims[-1], label.dtype)
    return label * (1 - epsilon) + ops.reshape(ops.detach(prior), label.dims[-1:]) * epsilon


def class_numbers(function: str, label: Tensor, classes: sym.Dim) -> Tensor:
    """Labels as int64, each known to name a class."""
    if not label.dtype.is_integer:
        raise ValueError(f"{function}: labels that name classes must be integers, not {label.spec}")
    return ops.wrap_index(label, size=classes, user=function, negative=False)


def with_margins(cosines: Tensor, label: Tensor, factor: float, angle: float, offset: float) -> Tensor:
    """Gives each label's class `cos(factor * its angle + angle) - offset`."""
    own = ops.cos(factor * ops.acos(take_last(cosines, label)) + angle) - offset
    is_own = ops.equal(ops.unsqueeze(label, label.ndim), ops.iota(cosines.dims[-1], dtypes.int64))
    return ops.where(is_own, ops.unsqueeze(own, own.ndim), cosines)


def _padded_labels(
    function: str, labels: Tensor, lengths: Tensor, blank: int, batch: sym.Dim, classes: sym.Dim
) -> Tensor:
    """The labels with blanks past each sequence's end, and in one more column."""
    fits = labels.ndim == 2 and same_dims((labels.dims[0], *lengths.dims), (batch, batch))
    require(fits, f"{function}: the labels {labels.spec} and their lengths {lengths.spec} do not fit {batch} sequences")
    listed = ops.iota(labels.dims[1], dtypes.int64) < ops.unsqueeze(ops.cast(lengths, dtypes.int64), 1)
    return class_numbers(function, ops.pad(ops.where(listed, labels, blank), ((0, 0), (0, 1)), blank), classes)


def ctc(logits: Tensor, labels: Tensor, frames: Tensor, lengths: Tensor, blank: int, per_frame: bool) -> Tensor:
    """Each sequence's CTC loss, in at least float32. `per_frame` divides only the gradient."""
    require(logits.ndim == 3, f"ctc_loss needs logits of (time, batch, classes), not {logits.spec}")
    _, batch, classes = logits.dims
    frames, lengths = [ops.reshape(each, (each.spec.size,)) for each in (frames, lengths)]
    labels = _padded_labels("ctc_loss", labels, lengths, blank, batch, classes)
    pairs = ops.stack([ops.filled(labels.dims, blank, dtypes.int64), labels], 2)
    states = ops.narrow(ops.reshape(pairs, (batch, 2 * labels.dims[1])), 1, 0, 2 * labels.dims[1] - 1)
    return lattices.ctc_of_logits(widen(logits), states, frames, lengths, per_frame=bool(per_frame))[0]


def transducer(x: Tensor, label: Tensor, frames: Tensor, lengths: Tensor, blank: int, fast_emit: float) -> Tensor:
    require(x.ndim == 4, f"rnnt_loss needs scores of (batch, time, labels + 1, classes), not {x.spec}")
    label = _padded_labels("rnnt_loss", label, lengths, blank, x.dims[0], x.dims[3])
    require(not sym.differ(label.dims[1], x.dims[2]), f"rnnt_loss: {x.spec} needs one label fewer than axis 2")
    pairs = ops.stack([ops.filled(label.dims, blank, dtypes.int64), label], 2)
    return lattices.transducer(take_last(x, ops.unsqueeze(pairs, 1)), frames, lengths, fast_emit=float(fast_emit))[0]


def hierarchical_sigmoid(
    x: Tensor,
    label: Tensor,
    classes: int,
    weight: Tensor,
    bias: Tensor | None,
    paths: Tensor | None,
    turns: Tensor | None,
) -> Tensor:
    """The logistic losses along each label's path through a binary tree, which by default is the complete one."""
    function = "hsigmoid_loss"
    require(x.ndim == 2 and classes >= 2, f"{function} needs rows and two classes, not {x.spec} and {classes}")
    if paths is None or turns is None:
        leaves = class_numbers(function, ops.reshape(label, (x.dims[0], 1)), classes) + classes
        ancestors = leaves // 2 ** ops.iota((classes - 1).bit_length(), dtypes.int64)
        paths, turns = ancestors // 2 - 1, ancestors % 2
    on_path = paths >= 0
    nodes = class_numbers(function, ops.where(on_path, paths, 0), weight.dims[0])
    scores = ops.reduce_sum(ops.gather(weight, nodes, axis=0) * ops.unsqueeze(x, 1), 2)
    if bias is not None:
        scores = scores + ops.gather(ops.reshape(bias, weight.dims[:1]), nodes, axis=0)
    # As in Paddle, each step by which a path is shorter than the longest costs a constant log 2.
    return -ops.reduce_sum(log_sigmoid(ops.where(on_path, ops.where(turns != 0, scores, -scores), 0)), 1, True)
