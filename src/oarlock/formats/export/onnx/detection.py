"""Entries for choosing among boxes, and for pooling inside them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.ordering import true_places
from oarlock.formats.export.onnx.writer import OnnxWriter, entry, without_halves
from oarlock.ops.composite.indexing import pick, positions, select
from oarlock.ops.detection import MAX_LOG_GROWTH
from oarlock.ops.gathering import gather_along
from oarlock.ops.scans import cumsum
from oarlock.ops.sorting import argsort, top_indices

Specs = tuple[Spec, ...]
_NO_LIMIT = 2**31 - 1


def _corners(boxes: Tensor) -> tuple[Tensor, Tensor]:
    return ops.narrow(boxes, boxes.ndim - 1, 0, 2), ops.narrow(boxes, boxes.ndim - 1, 2, 2)


def _areas(low: Tensor, high: Tensor, extra: int) -> Tensor:
    sides = ops.where(high < low, 0, high - low + extra)
    return select(sides, low.ndim - 1, 0) * select(sides, low.ndim - 1, 1)


def _taken(order: Tensor, *columns: Tensor) -> list[Tensor]:
    return [ops.gather(column, order, axis=0) for column in columns]


def _order_of(keys: Tensor) -> Tensor:
    """Sorts integers. Their places break the ties, since not every runtime's TopK is stable."""
    count = keys.dims[0]
    return argsort(keys * ops.scalar(count, dtypes.int64) + ops.iota(count, dtypes.int64), 0)


def _columns(table: Tensor) -> list[Tensor]:
    return [select(table, 1, at) for at in range(table.dims[1])]


def _counted(owners: Tensor, images: Dim) -> Tensor:
    """How often each image's number occurs."""
    is_own = ops.unsqueeze(ops.iota(images, dtypes.int64), 1) == owners
    return ops.cast(ops.reduce_sum(ops.cast(is_own, dtypes.int64), 1), dtypes.int32)


def _owners(counts: Tensor, boxes: Dim) -> Tensor:
    """The image of each box."""
    ends = ops.unsqueeze(cumsum(ops.cast(counts, dtypes.int64), axis=0), 1)
    return ops.reduce_sum(ops.cast(ops.iota(boxes, dtypes.int64) >= ends, dtypes.int64), 0)


def _survivors(
    writer: OnnxWriter, boxes: Tensor, scores: Tensor, least: float, threshold: float, limit: int, extra: int
) -> list[Tensor]:
    """For boxes (groups, boxes, 4) and scores (groups, classes, boxes): the group, class and place of each survivor."""
    low, high = _corners(ops.cast(boxes, dtypes.float32))
    # ONNX would turn a box that is inside out the right way round, where it should overlap nothing.
    boxes = ops.concat([low, ops.where(high < low, low, high + extra)], 2)
    numbers = [ops.constant(np.array([number], np.float32)) for number in (min(threshold, 1), least)]
    operands = [boxes, ops.cast(scores, dtypes.float32), writer.integers([limit if limit > 0 else _NO_LIMIT]), *numbers]
    return _columns(writer.operator("NonMaxSuppression", operands, Spec((sym.unknown(), 3), dtypes.int64)))


def _ranks(count: Dim) -> Tensor:
    """Positive scores that fall from each box to the next."""
    return ops.cast(ops.scalar(count, dtypes.int64) - ops.iota(count, dtypes.int64), dtypes.float32)


@entry("nms")
def nms(writer: OnnxWriter, out: Spec, boxes: Tensor, *, threshold: float) -> Tensor:
    count = boxes.dims[0]
    return _survivors(writer, ops.unsqueeze(boxes, 0), ops.reshape(_ranks(count), (1, 1, count)), 0, threshold, -1, 0)[
        2
    ]


def _best_of_each(images: Tensor, scores: Tensor, count: Dim, keep: int) -> Tensor:
    """The places of the `keep` best detections of each of `count` images, by image and then by score."""
    order = argsort(scores, 0, descending=True)
    order = ops.gather(order, _order_of(ops.gather(images, order, axis=0)), axis=0)
    if keep < 0:
        return order
    counts = ops.cast(_counted(images, count), dtypes.int64)
    firsts = ops.gather(cumsum(counts, axis=0) - counts, ops.gather(images, order, axis=0), axis=0)
    return ops.gather(order, true_places(ops.iota(order.dims[0], dtypes.int64) - firsts < keep), axis=0)


def _detections(count: Dim, images: Tensor, labels: Tensor, scores: Tensor, boxes: Tensor, at: Tensor) -> Any:
    """The outputs of a suppression, for the boxes whose row-major numbers are `at`."""
    found = ops.gather(ops.reshape(boxes, (math.prod(boxes.dims[:-1]), 4)), at, axis=0)
    rows = ops.concat([ops.unsqueeze(ops.cast(labels, scores.dtype), 1), ops.unsqueeze(scores, 1), found], 1)
    return rows, ops.cast(ops.unsqueeze(at, 1), dtypes.int32), _counted(images, count)


def _without_background(scores: Tensor, axis: int, background: int) -> Tensor:
    return scores if background < 0 else ops.where(positions(scores.dims, axis) == background, -math.inf, scores)


def _only_best(writer: OnnxWriter, scores: Tensor, count: int) -> Tensor:
    """Scores (groups, classes, boxes), with -inf for all but the `count` best in each row."""
    if count < 0 or sym.less(scores.dims[2], count + 1):
        return scores
    best = top_indices(scores, axis=2, count=sym.minimum(count, scores.dims[2]), descending=True)
    operands = [ops.filled(scores.dims, -math.inf, scores.dtype), best, gather_along(scores, best, axis=2)]
    return writer.operator("ScatterElements", operands, scores.spec, axis=2)


@entry("multiclass_nms")
@without_halves
def multiclass_nms(
    writer: OnnxWriter, out: Specs, boxes: Tensor, scores: Tensor, counts: Tensor | None = None, **attrs: Any
) -> Any:
    if attrs["eta"] < 1 and attrs["threshold"] > 0.5:
        return writer.lacking("multiclass_nms (with nms_eta below 1)", [boxes, scores], out)
    count, classes, keep = out[2].dims[0], scores.dims[1], attrs["keep"]
    candidates, table = boxes, _without_background(scores, 1, attrs["background"])
    if counts is not None:  # each class has its own boxes, so classes and images swap their roles
        is_own = ops.unsqueeze(ops.iota(count, dtypes.int64), 1) == _owners(counts, boxes.dims[0])
        candidates = ops.transpose(boxes, (1, 0, 2))
        table = ops.where(is_own, ops.unsqueeze(ops.swap_last(table), 1), -math.inf)
    settings = attrs["min_score"], attrs["threshold"], keep, attrs["extra"]
    groups, rows, places = _survivors(writer, candidates, _only_best(writer, table, attrs["candidates"]), *settings)
    images, labels = (groups, rows) if counts is None else (rows, groups)
    chosen = pick(scores, {0: images, 1: labels, 2: places} if counts is None else {0: places, 1: labels})
    images, labels, places, chosen = _taken(_best_of_each(images, chosen, count, keep), images, labels, places, chosen)
    keys = images * writer.size(classes) + labels
    if counts is None:
        at, order = images * writer.size(boxes.dims[1]) + places, _order_of(keys)
    else:
        at, order = places * writer.size(classes) + labels, argsort(keys * writer.size(boxes.dims[0]) + places, 0)
    images, labels, chosen, at = _taken(order, images, labels, chosen, at)
    return _detections(count, images, labels, chosen, boxes, at)


@entry("matrix_nms")
@without_halves
def matrix_nms(writer: OnnxWriter, out: Specs, boxes: Tensor, scores: Tensor, **attrs: Any) -> Any:
    count, sigma, extra = boxes.dims[0], attrs["sigma"], attrs["extra"]
    scores = _without_background(scores, 1, attrs["background"])
    most = ops.maximum(ops.reduce_max(ops.reduce_sum(ops.cast(scores > attrs["min_score"], dtypes.int64), 2)), 1)
    width = writer.name_size(most if attrs["candidates"] <= 0 else ops.minimum(most, attrs["candidates"]))
    order = top_indices(scores, axis=2, count=width, descending=True)
    best, at = gather_along(scores, order, axis=2), order + positions(order.dims, 0) * writer.size(boxes.dims[1])
    low, high = _corners(ops.gather(ops.reshape(boxes, (count * boxes.dims[1], 4)), at, axis=0))
    common = [
        meet(ops.unsqueeze(corner, 3), ops.unsqueeze(corner, 2))
        for meet, corner in ((ops.maximum, low), (ops.minimum, high))
    ]
    shared, areas = _areas(common[0], common[1], extra), _areas(low, high, extra)
    union = ops.unsqueeze(areas, 3) + ops.unsqueeze(areas, 2) - shared
    is_better = positions(shared.dims, 3) < positions(shared.dims, 2)
    overlap = ops.where(is_better & (union != 0), shared / union, 0)
    own = ops.unsqueeze(ops.reduce_max(overlap, 3), 2)
    decay = (1 - overlap) / (1 - own) if sigma is None else ops.exp((own * own - overlap * overlap) * sigma)
    final = best * ops.reduce_min(ops.where(is_better & (decay < 1), decay, 1), 3)
    is_found = (best > attrs["min_score"]) & (final > attrs["min_final_score"])
    found = dict(enumerate(_columns(ops.nonzero(is_found))))
    columns = found[0], found[1], pick(final, found), pick(at, found)
    images, labels, chosen, at = _taken(_best_of_each(found[0], columns[2], count, attrs["keep"]), *columns)
    return _detections(count, images, labels, chosen, boxes, at)


def _proposed(anchors: Tensor, deltas: Tensor, sizes: Tensor, extra: int) -> tuple[Tensor, Tensor]:
    """The corners of the anchors, moved by the deltas and clipped to their images."""
    (low, high), (shift, growth) = _corners(anchors), _corners(deltas)
    sides = high - low + extra
    centre, half = low + sides * (0.5 + shift), ops.exp(ops.minimum(growth, MAX_LOG_GROWTH)) * sides / 2
    limits = ops.unsqueeze(ops.narrow(ops.cast(sizes, anchors.dtype), 1, 1, 2, -1), 1) - extra
    low, high = (ops.maximum(ops.minimum(corner, limits), 0) for corner in (centre - half, centre + half - extra))
    return low, high


@entry("generate_proposals")
@without_halves
def generate_proposals(writer: OnnxWriter, out: Specs, *inputs: Tensor, threshold: float, **attrs: Any) -> Any:
    if attrs["eta"] < 1 and threshold > 0.5:
        return writer.lacking("generate_proposals (with eta below 1)", inputs, out)
    scores, deltas, sizes, anchors, variances = inputs
    count, total, extra = scores.dims[0], math.prod(scores.dims[1:]), attrs["extra"]
    scores = ops.reshape(ops.move_axis(scores, 1, 3), (count, total))
    width = sym.minimum(attrs["candidates"], total) if attrs["candidates"] > 0 else total
    order = top_indices(scores, axis=1, count=width, descending=True)
    anchors, variances = _taken(order, *[ops.reshape(part, (total, 4)) for part in (anchors, variances)])
    deltas = pick(ops.reshape(ops.move_axis(deltas, 1, 3), (count, total, 4)), {0: positions(order.dims, 0), 1: order})
    low, high = _proposed(anchors, deltas * variances, sizes, extra)
    is_large = ops.reduce_all(high - low + extra >= max(attrs["min_size"], 1), 2)
    boxes = ops.where(ops.unsqueeze(is_large, 2), ops.concat([low, high], 2), 0)
    scores = ops.where(is_large, gather_along(scores, order, axis=1), 0)
    is_valid = is_large | (~ops.reduce_any(is_large, 1, True) & (positions(order.dims, 1) == 0))  # zeros, for no box
    if threshold > 0:
        ranks = ops.unsqueeze(ops.where(is_valid, _ranks(width), -1), 1)
        images, _, places = _survivors(writer, boxes, ranks, 0, threshold, attrs["keep"], extra)
        images, places = _taken(argsort(images * writer.size(width) + places, 0), images, places)
    else:
        images, places = _columns(ops.nonzero(is_valid))
    found = {0: images, 1: places}
    return pick(boxes, found), ops.unsqueeze(pick(scores, found), 1), _counted(images, count)


@entry("distribute_proposals")
@without_halves
def distribute_proposals(
    writer: OnnxWriter, out: Specs, boxes: Tensor, counts: Tensor, *, levels: int, first_side: float, extra: int
) -> Any:
    sides = ops.sqrt(_areas(*_corners(boxes), extra)) / first_side + 1e-6
    bounds = ops.constant(2.0 ** np.arange(1, levels, dtype=boxes.dtype.numpy)[:, None])
    level, owners = ops.reduce_sum(ops.cast(sides >= bounds, dtypes.int64), 0), _owners(counts, boxes.dims[0])
    parts = [_taken(true_places(level == each), boxes, owners) for each in range(levels)]
    places = ops.cast(ops.unsqueeze(argsort(_order_of(level), 0), 1), dtypes.int32)
    return *[part for part, _ in parts], *[_counted(images, counts.dims[0]) for _, images in parts], places


@entry("roi_mean")
@without_halves
def roi_mean(
    writer: OnnxWriter,
    out: Spec,
    x: Tensor,
    boxes: Tensor,
    counts: Tensor,
    *,
    bins: Dims,
    scale: float,
    **sampling: Any,
) -> Tensor | None:
    if not sampling:
        return None
    attrs = {"output_height": bins[0], "output_width": bins[1], "sampling_ratio": max(sampling["samples"], 0)}
    if sampling["aligned"] or writer.opset >= 16:
        attrs["coordinate_transformation_mode"] = "half_pixel" if sampling["aligned"] else "output_half_pixel"
        attrs["since"] = 16
    operands = [x, ops.cast(boxes, x.dtype), _owners(counts, boxes.dims[0])]
    return writer.operator("RoiAlign", operands, out, spatial_scale=float(scale), **attrs)
