"""Metrics as steps of a program."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock import ops
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from paddle._arguments import refuse_given
from paddle.base.modes import mode
from paddle.base.variable_names import skip_variable_names
from paddle.static.mode import create_global_var, default_main_program


def accuracy(input: Tensor, label: Tensor, k: int = 1, correct: Any = None, total: Any = None) -> Tensor:
    """The share of the rows whose label is among their `k` highest scores."""
    return paddle.metric.accuracy(input, label, k, correct, total)


def _area(positives: Tensor, negatives: Tensor) -> Tensor:
    """Under the ROC curve, from how many samples of each class fell in each bucket of scores."""
    positives, negatives = (counts.astype("float64").flatten() for counts in (positives, negatives))
    pairs = positives.sum() * negatives.sum()
    return (positives * (negatives.cumsum(0) - negatives / 2)).sum() / paddle.where(pairs > 0, pairs, pairs + 1)


def _slide(window: Tensor, counts: Tensor, steps: int) -> Tensor:
    """Adds a run's counts to a window, and gives those of its last `steps` runs, or for 0, of all.

    The window has Paddle's layout: a ring with a row for each run, the rows' sum, and the number of runs.
    """
    if not steps:
        ops.write(window, window + counts)
        return window
    ring, runs = window[: steps * counts.dims[0]].reshape([steps, -1]), window[-1:]
    ring = ops.scatter(ring, runs % steps, counts[None], axis=0, add=False)
    total = ring.sum(0)
    ops.write(window, paddle.concat([ring.flatten(), total, runs + 1]))
    return total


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
    size = num_thresholds + 1
    window_shape = [(slide_steps + 1) * size + 1] if slide_steps else [1, size]
    variables = [create_global_var(shape, 0, "int64", True) for shape in (window_shape, window_shape, *[[1, size]] * 2)]
    with grad_mode(False):
        buckets, is_positive = (input[:, -1] * num_thresholds).astype("int64"), label.flatten() > 0
        recent = []
        for members, window, total in zip((is_positive, ~is_positive), variables[:2], variables[2:]):
            counts = paddle.index_add(paddle.zeros([size], "int64"), buckets, 0, members.astype("int64"))
            ops.write(total, total + counts)
            recent.append(_slide(window, counts, slide_steps))
        areas = _area(*variables[2:]), _area(*recent)
    if mode.static:
        default_main_program().builder.names.give_all(areas)
    return *areas, variables


def ctr_metric_bundle(input: Tensor, label: Tensor, ins_tag_weight: Tensor | None = None) -> tuple[Tensor, ...]:
    """Six sums over all runs so far: of squared and absolute errors, `input`, its sigmoid, `label`, and the rows.

    The first element of `ins_tag_weight` multiplies what a run adds to the fourth and the last.
    """
    if input.shape != label.shape:
        raise AssertionError(f"ctr_metric_bundle: the input is {input.spec}, and the label {label.spec}")
    totals = [create_global_var([1], 0, "float32", True) for _ in range(6)]
    totals[:2] = totals[1::-1]  # Paddle names the second one first
    skip_variable_names(9)
    with grad_mode(False):
        input, label = input.astype("float32"), label.astype("float32")
        error, weight = input - label, 1.0 if ins_tag_weight is None else ins_tag_weight.flatten()[0].astype("float32")
        counts = paddle.ones_like(label.reshape([0, -1])[:, 0])
        terms = error * error, error.abs(), input, input.sigmoid() * weight, label, counts * weight
        for total, term in zip(totals, terms):
            ops.write(total, total + term.sum())
    return tuple(totals)
