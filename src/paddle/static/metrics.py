"""Metrics as steps of a program."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock import ops
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from paddle._arguments import refuse_given
from paddle.static.mode import create_global_var


def accuracy(input: Tensor, label: Tensor, k: int = 1, correct: Any = None, total: Any = None) -> Tensor:
    """The share of the rows whose label is among their `k` highest scores."""
    return paddle.metric.accuracy(input, label, k, correct, total)


def _area(positives: Tensor, negatives: Tensor) -> Tensor:
    """Under the ROC curve, from how many samples of each class fell in each bucket of scores."""
    positives, negatives = (counts.astype("float64").flatten() for counts in (positives, negatives))
    pairs = positives.sum() * negatives.sum()
    return (positives * (negatives.cumsum(0) - negatives / 2)).sum() / paddle.where(pairs > 0, pairs, pairs + 1)


def auc(
    input: Tensor,
    label: Tensor,
    curve: str = "ROC",
    num_thresholds: int = 4095,
    topk: int = 1,
    slide_steps: int = 1,
    ins_tag_weight: Any = None,
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """The area under the ROC curve of all runs so far and of the last `slide_steps`, and the variables that count."""
    refuse_given("auc", curve=curve != "ROC", topk=topk != 1, ins_tag_weight=ins_tag_weight is not None)
    recent = [create_global_var([max(slide_steps, 1), num_thresholds + 1], 0, "int64", True) for _ in range(2)]
    overall = [create_global_var([1, num_thresholds + 1], 0, "int64", True) for _ in range(2)]
    with grad_mode(False):
        buckets, is_positive = (input[:, -1] * num_thresholds).astype("int64"), label.flatten() > 0
        for members, window, total in zip((is_positive, ~is_positive), recent, overall):
            counts = paddle.index_add(paddle.zeros([num_thresholds + 1], "int64"), buckets, 0, members.astype("int64"))
            ops.write(total, total + counts)
            ops.write(window, paddle.concat([window[1:], counts[None]]) if slide_steps else window + counts)
        return _area(*overall), _area(recent[0].sum(0), recent[1].sum(0)), [*recent, *overall]
