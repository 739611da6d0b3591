"""Making, encoding and decoding boxes (left, top, right, bottom). `extra` is 1 if the last pixel is inside."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core.dims import Dim, Dims, differ
from oarlock.core.dtypes import DType
from oarlock.core.spec import require
from oarlock.core.tensor import Tensor


def table(values: Any, dtype: DType) -> Tensor:
    return ops.constant(np.array(values, dtype.numpy))


def halves(boxes: Tensor) -> tuple[Tensor, Tensor]:
    """The first two and the last two numbers of each box."""
    require(boxes.ndim > 0 and not differ(boxes.dims[-1], 4), f"a box has four coordinates (given {boxes.spec})")
    return ops.narrow(boxes, boxes.ndim - 1, 0, 2), ops.narrow(boxes, boxes.ndim - 1, 2, 2)


def _joined(first: Tensor, second: Tensor) -> Tensor:
    return ops.concat([first, second], first.ndim - 1)


def _pair(x: Any, y: Any, dtype: DType) -> Tensor:
    return ops.stack([each if isinstance(each, Tensor) else ops.scalar(each, dtype) for each in (x, y)], 0)


def cell_corners(height: Dim, width: Dim, dtype: DType) -> Tensor:
    """(height, width, 2): the column and the row of each cell."""
    axes = ops.iota(width, dtype), ops.unsqueeze(ops.iota(height, dtype), 1)
    return ops.stack([ops.broadcast_to(axis, (height, width)) for axis in axes], 2)


def overlaps(first: Tensor, second: Tensor, extra: int = 0) -> Tensor:
    """Intersection over union of boxes that broadcast."""

    def area(low: Tensor, high: Tensor) -> Tensor:
        sides = ops.maximum(high - low + extra, 0)
        return ops.reduce_prod(sides, sides.ndim - 1)

    (low, high), (other_low, other_high) = halves(first), halves(second)
    shared = area(ops.maximum(low, other_low), ops.minimum(high, other_high))
    return shared / (area(low, high) + area(other_low, other_high) - shared + 1e-10)


def encode_boxes(priors: Tensor, variances: Tensor | None, targets: Tensor, extra: int) -> Tensor:
    """(targets, priors, 4): each target's centre and log size, relative to each prior."""
    require(priors.ndim == targets.ndim == 2, "priors and targets to encode must be (boxes, 4)")
    (low, high), (target_low, target_high) = halves(priors), halves(ops.unsqueeze(targets, 1))
    sides = high - low + extra
    shift = ((target_low + target_high) * 0.5 - (low + sides * 0.5)) / sides
    codes = _joined(shift, ops.log(ops.absolute((target_high - target_low + extra) / sides)))
    return codes if variances is None else codes / variances


def decode_boxes(priors: Tensor, variances: Tensor | None, codes: Tensor, extra: int, axis: int) -> Tensor:
    """The inverse of `encode_boxes`. The priors are repeated along `axis` of the codes, 0 or 1."""
    require(priors.ndim == 2 and codes.ndim == 3 and axis in (0, 1), "codes to decode must be (rows, columns, 4)")
    if variances is not None:
        codes = codes * (ops.unsqueeze(variances, axis) if variances.ndim == 2 else variances)
    (low, high), (shift, growth) = halves(ops.unsqueeze(priors, axis)), halves(codes)
    sides = high - low + extra
    centre, half = low + sides * (shift + 0.5), ops.exp(growth) * sides * 0.5
    return _joined(centre - half, centre + half - extra)


def code_boxes(priors: Tensor, variances: Any, targets: Tensor, code_type: str, normalized: bool, axis: int) -> Tensor:
    """Encode or decode. `variances` is a tensor, four numbers, or nothing."""
    if not isinstance(variances, Tensor):
        require(not variances or len(variances) == 4, "a box has four variances")
        variances = table(variances, priors.dtype) if variances else None
    if code_type == "encode_center_size":
        return encode_boxes(priors, variances, targets, int(not normalized))
    require(code_type == "decode_center_size", f"{code_type!r} is neither encode_center_size nor decode_center_size")
    return decode_boxes(priors, variances, targets, int(not normalized), axis)


def _around(centres: Tensor, offsets: Any, variances: Sequence[float]) -> tuple[Tensor, Tensor]:
    """Boxes at `offsets` from each cell's centre, and the variances in the same shape."""
    require(len(variances) == 4, "a box has four variances")
    boxes = ops.unsqueeze(_joined(centres, centres), 2) + table(offsets, centres.dtype)
    return boxes, ops.copy(ops.broadcast_to(table(variances, centres.dtype), boxes.dims))


def _priors(
    x: Tensor, image: Tensor, offsets: Any, variances: Sequence[float], steps: Dims, offset: float, clip: bool
) -> tuple[Tensor, Tensor]:
    require(x.ndim == image.ndim == 4, "the features and the image must be (images, channels, height, width)")
    size = _pair(image.dims[3], image.dims[2], x.dtype)
    step = table(steps, x.dtype) if all(steps) else size / _pair(x.dims[3], x.dims[2], x.dtype)
    boxes, spread = _around((cell_corners(x.dims[2], x.dims[3], x.dtype) + offset) * step, offsets, variances)
    boxes = boxes / _joined(size, size)
    return ops.hardtanh(boxes, low=0.0, high=1.0) if clip else boxes, spread


def prior_boxes(
    x: Tensor,
    image: Tensor,
    min_sizes: Sequence[float],
    max_sizes: Sequence[float],
    aspect_ratios: Sequence[float],
    variances: Sequence[float],
    *,
    flip: bool,
    clip: bool,
    steps: Dims,
    offset: float,
    squares_first: bool,
) -> tuple[Tensor, Tensor]:
    """SSD's default boxes for each cell of `x`, as fractions of `image`. `steps` is (width, height), or zeros."""
    require(len(max_sizes) in (0, len(min_sizes)), "each minimum size needs one maximum size")
    ratios = [1.0]
    for ratio in aspect_ratios:
        if all(abs(ratio - known) >= 1e-6 for known in ratios):
            ratios += [ratio, 1 / ratio] if flip else [ratio]
    sides = []
    for at, side in enumerate(min_sizes):
        shapes = [(side * math.sqrt(ratio), side / math.sqrt(ratio)) for ratio in ratios]
        if max_sizes:
            shapes.insert(1 if squares_first else len(shapes), (math.sqrt(side * max_sizes[at]),) * 2)
        sides += shapes
    return _priors(x, image, [[-w / 2, -h / 2, w / 2, h / 2] for w, h in sides], variances, steps, offset, clip)


def dense_prior_boxes(
    x: Tensor,
    image: Tensor,
    sizes: Sequence[float],
    ratios: Sequence[float],
    densities: Sequence[int],
    variances: Sequence[float],
    *,
    steps: Dims,
    offset: float,
) -> tuple[Tensor, Tensor]:
    """Default boxes of each size on a finer grid inside each cell, cut off at the image's edge."""
    steps = steps if all(steps) else [int(image.dims[axis]) / int(x.dims[axis]) for axis in (3, 2)]  # type: ignore[assignment]
    span, offsets = int(sum(steps) / 2), []
    for side, density in zip(sizes, densities, strict=True):
        require(0 < density <= 64, "a density is from 1 to 64")
        shifts = (np.arange(density) + 0.5) * (span // density) - span / 2
        for ratio in ratios:
            w, h = side * math.sqrt(ratio) / 2, side / math.sqrt(ratio) / 2
            offsets += [[dx - w, dy - h, dx + w, dy + h] for dy in shifts for dx in shifts]
    return _priors(x, image, offsets, variances, steps, offset, clip=True)


def anchors(
    x: Tensor, sizes: Dims, ratios: Dims, variances: Sequence[float], stride: Dims, offset: float
) -> tuple[Tensor, Tensor]:
    """Faster R-CNN's anchors for each cell of `x`, in pixels."""
    offsets = []
    for ratio in ratios:
        base_width = math.floor(math.sqrt(stride[0] * stride[1] / ratio) + 0.5)
        base = np.array([base_width, math.floor(base_width * ratio + 0.5)])
        offsets += [[*-half, *half] for size in sizes for half in [(size / np.array(stride) * base - 1) / 2]]
    step = table(stride, x.dtype)
    return _around(cell_corners(x.dims[2], x.dims[3], x.dtype) * step + (step - 1) * offset, offsets, variances)


def yolo_fields(x: Tensor, anchor_count: int, classes: int) -> Tensor:
    """A YOLO head's output as (images, anchors, height, width, 5 + classes)."""
    fits = x.ndim == 4 and anchor_count > 0 and not differ(x.dims[1], anchor_count * (5 + classes))
    require(fits, f"{anchor_count} anchors and {classes} classes do not fit the channels of {x.spec}")
    return ops.move_axis(ops.reshape(x, (x.dims[0], anchor_count, 5 + classes, *x.dims[2:])), 2, 4)


def yolo_geometry(fields: Tensor, anchors: Sequence[int], stride: int, stretch: float) -> tuple[Tensor, Tensor]:
    """The predicted centres and sizes, as fractions of the image."""
    height, width = fields.dims[2:4]
    cells = _pair(width, height, fields.dtype)
    shift = ops.sigmoid(ops.narrow(fields, 4, 0, 2)) * stretch - 0.5 * (stretch - 1)
    sides = ops.exp(ops.narrow(fields, 4, 2, 2)) * table(np.reshape(anchors, (-1, 1, 1, 2)), fields.dtype)
    return (cell_corners(height, width, fields.dtype) + shift) / cells, sides / (cells * stride)


def yolo_boxes(
    x: Tensor,
    image_sizes: Tensor,
    anchors: Sequence[int],
    classes: int,
    *,
    min_confidence: float,
    stride: int,
    clip: bool,
    stretch: float,
    iou_weight: float | None,
) -> tuple[Tensor, Tensor]:
    """Boxes in pixels and class scores, both zero below `min_confidence`. With `iou_weight`, `x` starts with IoUs."""
    count = len(anchors) // 2
    skipped = 0 if iou_weight is None else count
    fields = yolo_fields(ops.narrow(x, 1, skipped, x.dims[1] - skipped), count, classes)
    confidence = ops.sigmoid(ops.narrow(fields, 4, 4, 1))
    if iou_weight is not None:
        quality = ops.sigmoid(ops.unsqueeze(ops.narrow(x, 1, 0, count), 4))
        confidence = confidence ** (1 - iou_weight) * quality**iou_weight
    size = ops.narrow(ops.reshape(ops.cast(image_sizes, x.dtype), (x.dims[0], 1, 1, 1, 2)), 4, 1, 2, step=-1)
    centre, sides = yolo_geometry(fields, anchors, stride, stretch)
    low, high = (centre - sides * 0.5) * size, (centre + sides * 0.5) * size
    boxes = _joined(ops.maximum(low, 0), ops.minimum(high, size - 1)) if clip else _joined(low, high)
    scores = confidence * ops.sigmoid(ops.narrow(fields, 4, 5, classes))
    rows = (x.dims[0], math.prod(fields.dims[1:4]))
    boxes, scores = (ops.where(confidence < min_confidence, 0, part) for part in (boxes, scores))
    return ops.reshape(boxes, (*rows, 4)), ops.reshape(scores, (*rows, classes))
