"""Losses that ask for a margin between scores or distances."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import require, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import losses
from oarlock.ops.composite.pooling import take_last
from oarlock.ops.transfer import beside
from paddle._arguments import aliases
from paddle.nn.functional.classification import checked_labels, cross_entropy, is_class, reduced
from paddle.nn.functional.distance import pairwise_distance

__all__ = [
    "class_center_sample",
    "cosine_embedding_loss",
    "hinge_embedding_loss",
    "margin_cross_entropy",
    "margin_ranking_loss",
    "multi_label_margin_loss",
    "multi_margin_loss",
    "npair_loss",
    "triplet_margin_loss",
    "triplet_margin_with_distance_loss",
]


@aliases(input1="input", input2="other", target="label")
def margin_ranking_loss(
    input: Tensor, other: Tensor, label: Tensor, margin: float = 0.0, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """`max(0, margin - label * (input - other))`."""
    return reduced("margin_ranking_loss", ops.relu((other - input) * ops.cast(label, input.dtype) + margin), reduction)


def _by_sign(label: Tensor, alike: Tensor, unlike: Tensor) -> Tensor:
    return ops.where(label == 1, alike, ops.where(label == -1, ops.relu(unlike), 0))


@aliases(target="label")
def hinge_embedding_loss(
    input: Tensor, label: Tensor, margin: float = 1.0, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """`input` where the label is 1, and `max(0, margin - input)` where it is -1."""
    return reduced("hinge_embedding_loss", _by_sign(label, input, margin - input), reduction)


@aliases(target="label")
def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, label: Tensor, margin: float = 0, reduction: str = "mean", name: str | None = None
) -> Tensor:
    """`1 - cosine` for rows whose label is 1, and `max(0, cosine - margin)` for those whose label is -1."""
    fits = label.ndim == 1 and input1.ndim in (1, 2) and same_dims(input1.dims, input2.dims)
    require(
        fits,
        f"cosine_embedding_loss: {input1.spec} and {input2.spec} must be like rows for {label.spec}",
    )
    last = input1.ndim - 1
    first, second = [ops.sqrt(ops.reduce_sum(x * x, last) + 1e-11) for x in (input1, input2)]
    cosine = ops.reduce_sum(input1 * input2, last) / first / second
    return reduced("cosine_embedding_loss", _by_sign(label, 1 - cosine, cosine - margin), reduction)


@aliases(anchor="input")
def triplet_margin_with_distance_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """How far `negative` is from lying `margin` further away than `positive`; with `swap`, from either of the two."""
    require(margin >= 0, f"a triplet's margin cannot be negative, but is {margin}")
    fits = same_dims(input.dims, positive.dims) and same_dims(input.dims, negative.dims)
    require(fits, f"a triplet needs one shape, not {input.spec}, {positive.spec} and {negative.spec}")
    distance = distance_function or pairwise_distance
    near, far = distance(input, positive), distance(input, negative)
    far = ops.minimum(far, distance(positive, negative)) if swap else far
    return reduced("triplet_margin_loss", ops.relu(near - far + margin), reduction)


@aliases(anchor="input", eps="epsilon")
def triplet_margin_loss(
    input: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    epsilon: float = 1e-06,
    swap: bool = False,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """`triplet_margin_with_distance_loss` with the `p`-norm."""
    return triplet_margin_with_distance_loss(
        input, positive, negative, lambda x, y: pairwise_distance(x, y, p, epsilon), margin, swap, reduction
    )


@aliases(target="label")
def multi_margin_loss(
    input: Tensor,
    label: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    reduction: str = "mean",
    name: str | None = None,
) -> Tensor:
    """The mean hinge, to the power `p`, of the other classes' scores against the label's."""
    function = "multi_margin_loss"
    require(
        input.ndim == 2 and same_dims(label.dims[:1], input.dims[:1]),
        f"{function}: the labels {label.spec} do not fit {input.spec}",
    )
    label = checked_labels(function, ops.reshape(label, input.dims[:1]), input.dims[1])
    hinges = ops.relu(margin - ops.unsqueeze(take_last(input, label), 1) + input) ** p
    loss = ops.reduce_mean(ops.where(is_class(label, input.dims[1]), 0, hinges), 1)
    if weight is not None:
        require(same_dims(weight.dims[:1], input.dims[1:]), f"{function}: each class needs a weight, not {weight.spec}")
        loss = loss * ops.gather(ops.reshape(weight, input.dims[1:]), label, axis=0)
    return reduced(function, loss, reduction)


@aliases(target="label")
def multi_label_margin_loss(input: Tensor, label: Tensor, reduction: str = "mean", name: str | None = None) -> Tensor:
    """The hinges of the other classes' scores against each label's. A row's labels end at its first -1."""
    function = "multi_label_margin_loss"
    require(
        input.ndim == 2 and same_dims(label.dims, input.dims),
        f"{function}: the labels {label.spec} do not fit {input.spec}",
    )
    classes, places = input.dims[1], ops.iota(input.dims[1], dtypes.int64)
    listed = places < ops.reduce_min(ops.where(label == -1, places, classes), 1, True)
    label = checked_labels(function, ops.where(label == -1, 0, label), classes)
    is_label = ops.reduce_any(is_class(label, classes) & ops.unsqueeze(listed, 2), 1, True)
    hinges = ops.relu(1 - ops.unsqueeze(take_last(input, label), 2) + ops.unsqueeze(input, 1))
    return reduced(
        function,
        ops.reduce_sum(ops.where(ops.unsqueeze(listed, 2) & ~is_label, hinges, 0), (1, 2)) / classes,
        reduction,
    )


def npair_loss(anchor: Tensor, positive: Tensor, labels: Tensor, l2_reg: float = 0.002) -> Tensor:
    """The cross-entropy of the similarities of anchors to positives against equal labels, plus a penalty on lengths."""
    labels = ops.reshape(labels, (labels.dims[0], 1))
    alike = ops.cast(labels == ops.swap_last(labels), anchor.dtype)
    alike = alike / ops.reduce_sum(alike, 1, True)
    penalty = ops.reduce_mean(ops.reduce_sum(anchor * anchor + positive * positive, 1)) * 0.25 * l2_reg
    return penalty + cross_entropy(ops.matmul(anchor, ops.swap_last(positive)), alike, soft_label=True)


def _from_each_rank(function: str, group: Any, own: Callable[[], Any]) -> tuple[list[Any], int]:
    """What `own` gives on each rank that shares the classes, and this rank's place. Nothing, if they are not shared."""
    if group is False:
        return [], 0
    from paddle.distributed.communication.membership import team_of  # slow to import

    team = team_of(group)
    return (team.gather_objects(function, own()), team.rank) if team.size > 1 else ([], 0)


def margin_cross_entropy(
    logits: Tensor,
    label: Tensor,
    margin1: float = 1.0,
    margin2: float = 0.5,
    margin3: float = 0.0,
    scale: float = 64.0,
    group: Any = None,
    return_softmax: bool = False,
    reduction: str | None = "mean",
) -> Any:
    """The cross-entropy of scaled cosines, the label's being `cos(margin1 * angle + margin2) - margin3`.

    The ranks of `group`, by default all, hold the same rows and labels, and the classes one slice after another.
    With `group=False` each rank has all classes.
    """
    function, count = "margin_cross_entropy", logits.dims[-1]
    shards, rank = _from_each_rank(function, group, logits.array)
    start = sum(shard.shape[-1] for shard in shards[:rank])
    if shards:
        parts = [logits if at == rank else beside(ops.constant(shard), logits) for at, shard in enumerate(shards)]
        logits = ops.concat(parts, logits.ndim - 1)
    label = checked_labels(function, ops.reshape(label, logits.dims[:-1]), logits.dims[-1])
    scores = losses.with_margins(logits, label, margin1, margin2, margin3) * scale
    loss = cross_entropy(scores, ops.unsqueeze(label, label.ndim), reduction=reduction or "none")
    if not return_softmax:
        return loss
    return loss, ops.narrow(ops.softmax(scores, axis=scores.ndim - 1), scores.ndim - 1, start, count)


def class_center_sample(label: Tensor, num_classes: int, num_samples: int, group: Any = None) -> tuple[Tensor, Tensor]:
    """The labels as places in a sample of classes, and that sample: the classes that occur, then random others.

    The ranks of `group`, by default all, have the same labels and each `num_classes` of the classes. Each samples its
    own, and the places count through all ranks' samples. With `group=False` each rank has all classes.
    """
    require(
        label.ndim == 1 and 0 < num_samples <= num_classes,
        f"class_center_sample needs a vector of labels and 1 to {num_classes} samples",
    )
    shares, rank = _from_each_rank("class_center_sample", group, lambda: (num_classes, num_samples))
    shares = shares or [(num_classes, num_samples)]
    labels = checked_labels("class_center_sample", label, sum(classes for classes, _ in shares)).array()
    places, occurring, first_class, first_place = np.zeros_like(labels), [], 0, 0
    for classes, samples in shares:
        owned = (labels >= first_class) & (labels < first_class + classes)
        occurs = np.bincount(own := labels[owned] - first_class) > 0
        found, places[owned] = np.flatnonzero(occurs), (np.cumsum(occurs) + (first_place - 1))[own]
        occurring.append(found)
        first_class, first_place = first_class + classes, first_place + max(samples, len(found))
    present = occurring[rank]
    shuffled = np.argsort(ops.uniform((num_classes,), dtypes.float32).array())
    others = shuffled[~np.isin(shuffled, present)][: max(num_samples - len(present), 0)]
    return ops.cast(ops.constant(places), label.dtype), ops.cast(
        ops.constant(np.concatenate([present, others])), label.dtype
    )
