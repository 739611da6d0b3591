"""YOLOv3's loss."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import require, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.detection_boxes import halves, overlaps, table, yolo_fields, yolo_geometry

_MAX_SMOOTHING = 1 / 40


def _logistic_loss(logits: Tensor, targets: Tensor | float) -> Tensor:
    positive = logits > 0
    return ops.where(positive, logits, 0) - logits * targets + ops.log1p(ops.exp(ops.where(positive, -logits, logits)))


def _corners(centre: Tensor, sides: Tensor) -> Tensor:
    return ops.concat([centre - sides * 0.5, centre + sides * 0.5], centre.ndim - 1)


def yolo_loss(
    x: Tensor,
    truths: Tensor,
    labels: Tensor,
    weights: Tensor | None,
    anchors: Sequence[int],
    own_anchors: Sequence[int],
    classes: int,
    *,
    ignore_above: float,
    stride: int,
    smooth: bool,
    stretch: float,
) -> Tensor:
    """One head's loss for each image. `truths` are (images, boxes, centre and size), as fractions of the image."""
    all_sides = np.reshape(anchors, (-1, 2))
    require(all(0 <= at < len(all_sides) for at in own_anchors), "the anchor mask names anchors that do not exist")
    fields = yolo_fields(x, len(own_anchors), classes)
    images, count, height, width, _ = fields.dims
    fits = truths.ndim == 3 and same_dims(truths.dims[:2], labels.dims) and same_dims(labels.dims[:1], (images,))
    require(fits, "true boxes (images, boxes, 4) need labels (images, boxes)")
    places, dtype = count * height * width, x.dtype
    centre, sides = halves(ops.detach(truths))
    real = ops.reduce_all(sides >= 1e-6, 2)
    weights = ops.filled(labels.dims, 1, dtype) if weights is None else ops.detach(weights)

    # Each true box belongs to the anchor that is closest in shape, and counts here only if that anchor is this head's.
    cells = ops.cast(ops.sizes((width, height)), dtype)
    anchor_sides = table(all_sides, dtype) / (cells * stride)
    likeness = overlaps(ops.unsqueeze(_corners(sides * 0, sides), 2), _corners(anchor_sides * 0, anchor_sides))
    best = ops.argmax(likeness, axis=2)
    slots = [list(own_anchors).index(at) if at in own_anchors else -1 for at in range(len(all_sides))]
    slot = ops.gather(table(slots, dtypes.int64), best, axis=0)
    counted = real & (slot >= 0)
    cell = ops.floor(ops.where(centre > 0, ops.minimum(centre * cells, cells - 1), 0))
    column, row = (ops.cast(ops.squeeze(ops.narrow(cell, 2, at, 1), 2), dtypes.int64) for at in (0, 1))
    first = ops.unsqueeze(ops.iota(images, dtypes.int64) * places, 1)
    place = first + (ops.maximum(slot, 0) * height + row) * width + column
    rows = ops.reshape(fields, (images * places, 5 + classes))
    chosen = ops.gather(rows, place, axis=0)

    growth = ops.log(ops.where(ops.unsqueeze(real, 2), sides, 1) / ops.gather(anchor_sides, best, axis=0))
    box_loss = _logistic_loss(ops.narrow(chosen, 2, 0, 2), centre * cells - cell)
    box_loss = ops.reduce_sum(box_loss + ops.absolute(ops.narrow(chosen, 2, 2, 2) - growth), 2)
    doubt = min(1 / classes, _MAX_SMOOTHING) if smooth else 0.0
    is_label = ops.unsqueeze(labels, 2) == ops.iota(classes, labels.dtype)
    class_loss = _logistic_loss(ops.narrow(chosen, 2, 5, classes), ops.cast(is_label, dtype) * (1 - 2 * doubt) + doubt)
    each_truth = (box_loss * (2 - ops.reduce_prod(sides, 2)) + ops.reduce_sum(class_loss, 2)) * weights

    # A place's mark is its true box's weight, else -1 if its prediction is good enough to be left alone, else 0.
    own_sides = all_sides[list(own_anchors)].ravel().tolist()
    predicted = ops.reshape(
        _corners(*yolo_geometry(ops.detach(fields), own_sides, stride, stretch)), (images, places, 1, 4)
    )
    close = (overlaps(predicted, ops.unsqueeze(_corners(centre, sides), 1)) > ignore_above) & ops.unsqueeze(real, 1)
    marks = ops.pad(-ops.cast(ops.reshape(ops.reduce_any(close, 2), (images * places,)), dtype), ((0, 1),))
    marks = ops.scatter(marks, ops.where(counted, place, images * places), weights, axis=0, add=False)
    marks = ops.reshape(ops.narrow(marks, 0, 0, images * places), (images, places))
    confidence = ops.reshape(ops.narrow(rows, 1, 4, 1), (images, places))
    background = ops.where(marks > -0.5, _logistic_loss(confidence, 0.0), 0)
    each_place = ops.where(marks > 1e-5, _logistic_loss(confidence, 1.0) * marks, background)
    return ops.reduce_sum(ops.where(counted, each_truth, 0), 1) + ops.reduce_sum(each_place, 1)
