"""Choosing among boxes. A box is (left, top, right, bottom); `extra` is 1 where its last pixel is inside it, else 0."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, require_kind, same_dims, same_dtype

_MAX_LOG_GROWTH = math.log(1000 / 16)  # of a proposal's side over its anchor's


def _areas(boxes: np.ndarray, extra: int) -> np.ndarray:
    sides = boxes[..., 2:] - boxes[..., :2]
    return np.where((sides < 0).any(-1), 0, (sides + extra).prod(-1))


def _overlaps(first: np.ndarray, second: np.ndarray, extra: int) -> np.ndarray:
    """Intersection over union of boxes that broadcast."""
    common = np.concatenate([np.maximum(first, second)[..., :2], np.minimum(first, second)[..., 2:]], -1)
    shared = _areas(common, extra)
    union = _areas(first, extra) + _areas(second, extra) - shared
    return np.divide(shared, union, out=np.zeros_like(shared), where=union != 0)


def _best_first(scores: np.ndarray, above: float | None = None, count: int = -1) -> np.ndarray:
    places = np.arange(len(scores)) if above is None else np.flatnonzero(scores > scores.dtype.type(above))
    return places[np.argsort(-scores[places], kind="stable")][: None if count < 0 else count]


def _greedy(boxes: np.ndarray, threshold: float, extra: int, eta: float = 1.0, count: int = -1) -> np.ndarray:
    """The places of the boxes that no earlier survivor overlaps by more than `threshold`, which `eta` shrinks."""
    waiting, worst, kept = np.arange(len(boxes)), np.zeros(len(boxes), boxes.dtype), list[int]()
    while len(waiting) and len(kept) != count:
        kept.append(waiting[0])
        if eta < 1 and threshold > 0.5:
            threshold *= eta
        worst = np.maximum(worst[1:], _overlaps(boxes[waiting[0]], boxes[waiting[1:]], extra))
        alive = worst <= boxes.dtype.type(threshold)
        waiting, worst = waiting[1:][alive], worst[alive]
    return np.array(kept, np.int64)


def require_boxes(boxes: Spec, rank: int) -> None:
    fits = require_float(boxes).ndim == rank and not sym.differ(boxes.dims[-1], 4)
    require(fits, f"boxes need {rank} axes, with four coordinates in the last")


def require_counts(counts: Spec) -> None:
    require(require_kind(counts, "i").ndim == 1, "the numbers of boxes must be a vector")


def image_of_each_box(counts: np.ndarray, total: int) -> np.ndarray:
    if (counts < 0).any() or counts.sum() != total:
        raise ValueError(f"the numbers of boxes in each image, {counts.tolist()}, do not add up to {total}")
    return np.repeat(np.arange(len(counts)), counts)


@primitive
class nms:
    """The places of the boxes that survive, when each suppresses later ones."""

    differentiable = False

    def infer(boxes: Spec, *, threshold: float) -> Spec:
        require_boxes(boxes, 2)
        return Spec((sym.unknown(),), dtypes.int64)

    def reference(boxes: np.ndarray, *, threshold: float) -> np.ndarray:
        return _greedy(boxes, threshold, 0)


def _detections(boxes: Spec, scores: Spec, counts: Spec | None = None, **_: Any) -> tuple[Spec, Spec, Spec]:
    require_boxes(boxes, 3)
    if counts is None:
        fits = scores.ndim == 3 and same_dims(boxes.dims[:2], scores.dims[::2])
        require(fits, "boxes (images, boxes, 4) need scores (images, classes, boxes)")
    else:
        require_counts(counts)
        require(same_dims(boxes.dims[:2], scores.dims), "boxes (boxes, classes, 4) need scores (boxes, classes)")
    found, images = sym.unknown(), (counts or boxes).dims[0]
    return Spec((found, 6), same_dtype(boxes, scores)), Spec((found, 1), dtypes.int32), Spec((images,), dtypes.int32)


def _detect(choose: Any, arrays: tuple[np.ndarray, ...], background: int, keep: int, by_class: bool) -> Any:
    """Rows of (class, score, box), each one's place in the scores' boxes, and how many each image has.

    `choose(boxes, scores)` gives the places and the final scores of one class's survivors in one image.
    """
    boxes, scores, *counts = arrays
    if counts:
        owner = image_of_each_box(counts[0], len(boxes))
        numbers = np.arange(scores.size).reshape(scores.shape)
        images = [
            [array[owner == image].swapaxes(0, 1) for array in (boxes, scores, numbers)]
            for image in range(len(counts[0]))
        ]
    else:
        numbers = np.arange(math.prod(boxes.shape[:2])).reshape(boxes.shape[:2])
        classes = scores.shape[1]
        images = [[[each] * classes, table, [number] * classes] for each, table, number in zip(boxes, scores, numbers)]
    empty = np.zeros((0, 7))
    tables = []
    for image in images:
        rows = [empty]
        for label, (candidates, confidences, number) in enumerate(zip(*image)):
            if label != background:
                at, final = choose(candidates, confidences)
                rows.append(np.column_stack([np.full(len(at), label), final, candidates[at], number[at]]))
        table = np.concatenate(rows)
        if not by_class or 0 <= keep < len(table):
            table = table[_best_first(table[:, 1], count=keep)]
        if by_class:
            table = table[np.lexsort((table[:, 6], table[:, 0]) if counts else (table[:, 0],))]
        tables.append(table)
    table = np.concatenate([empty, *tables])
    return table[:, :6].astype(boxes.dtype), table[:, 6:].astype(np.int32), np.array([*map(len, tables)], np.int32)


@primitive
class multiclass_nms:
    """Greedy suppression within each class. A count of -1 is no limit, and a background of -1 none."""

    differentiable = False
    outputs = ("rows", "index", "counts")
    infer = _detections

    def reference(
        *arrays: np.ndarray,
        min_score: float,
        candidates: int,
        threshold: float,
        eta: float,
        keep: int,
        background: int,
        extra: int,
    ) -> Any:
        def choose(boxes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            order = _best_first(scores, min_score, candidates)
            order = order[_greedy(boxes[order], threshold, extra, eta)]
            return order, scores[order]

        return _detect(choose, arrays, background, keep, by_class=True)


@primitive
class matrix_nms:
    """Lowers each box's score by its overlaps with better ones: linearly, or by a Gaussian if `sigma` is given."""

    differentiable = False
    outputs = ("rows", "index", "counts")
    infer = _detections

    def reference(
        *arrays: np.ndarray,
        min_score: float,
        candidates: int,
        min_final_score: float,
        sigma: float | None,
        keep: int,
        background: int,
        extra: int,
    ) -> Any:
        def choose(boxes: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            order = _best_first(scores, min_score, candidates)
            better = np.tri(len(order), k=-1, dtype=bool)
            overlap = _overlaps(boxes[order, None], boxes[order], extra) * better
            own = overlap.max(1, initial=0)
            with np.errstate(all="ignore"):
                decay = (1 - overlap) / (1 - own) if sigma is None else np.exp((own * own - overlap * overlap) * sigma)
            final = scores[order] * np.fmin.reduce(decay, 1, initial=1, where=better)
            return order[final > min_final_score], final[final > min_final_score]

        return _detect(choose, arrays, background, keep, by_class=False)


def _proposed(anchors: np.ndarray, deltas: np.ndarray, size: np.ndarray, extra: int) -> np.ndarray:
    sides = anchors[:, 2:] - anchors[:, :2] + extra
    centre = anchors[:, :2] + sides * (0.5 + deltas[:, :2])
    half = np.exp(np.minimum(deltas[:, 2:], _MAX_LOG_GROWTH)) * sides / 2
    boxes = np.concatenate([centre - half, centre + half - extra], 1)
    return np.maximum(np.minimum(boxes, np.tile(size[1::-1], 2) - extra), 0)


@primitive
class generate_proposals:
    """A region proposal network's best boxes, their scores, and how many each image has (at least one)."""

    differentiable = False
    outputs = ("boxes", "scores", "counts")

    def infer(scores: Spec, deltas: Spec, sizes: Spec, anchors: Spec, variances: Spec, **_: Any) -> tuple[Spec, ...]:
        require(require_float(scores).ndim == 4, "scores must be (images, anchors, height, width)")
        images, kinds, height, width = scores.dims
        require(same_dims(deltas.dims, (images, kinds * 4, height, width)), "each score needs four deltas")
        require(sizes.ndim == 2 and same_dims(sizes.dims[:1], (images,)), "each image needs a height and a width")
        fits = all(not sym.differ(part.size, kinds * height * width * 4) for part in (anchors, variances))
        require(fits, "each score needs an anchor and four variances")
        found, dtype = sym.unknown(), same_dtype(scores, deltas, anchors, variances)
        return Spec((found, 4), dtype), Spec((found, 1), dtype), Spec((images,), dtypes.int32)

    def reference(
        *arrays: np.ndarray, candidates: int, keep: int, threshold: float, min_size: float, eta: float, extra: int
    ) -> Any:
        all_scores, all_deltas, sizes, anchors, variances = arrays
        tables = []
        for scores, deltas, size in zip(all_scores, all_deltas, sizes.astype(anchors.dtype)):
            scores, deltas = scores.transpose(1, 2, 0).ravel(), deltas.transpose(1, 2, 0).reshape(-1, 4)
            order = _best_first(scores, count=candidates or -1)
            boxes = _proposed(anchors.reshape(-1, 4)[order], (deltas * variances.reshape(-1, 4))[order], size, extra)
            large = (boxes[:, 2:] - boxes[:, :2] + extra >= max(min_size, 1)).all(1)
            table = np.column_stack([boxes, scores[order]])[large] if large.any() else np.zeros((1, 5), scores.dtype)
            tables.append(table[_greedy(table[:, :4], threshold, extra, eta, keep or -1)] if threshold > 0 else table)
        table = np.concatenate([np.zeros((0, 5), anchors.dtype), *tables])
        return table[:, :4].copy(), table[:, 4:].copy(), np.array([*map(len, tables)], np.int32)


@primitive
class distribute_proposals:
    """Sorts boxes onto `levels` pyramid levels by size, where the first is for sides from `first_side` to twice that.

    The outputs are each level's boxes, each level's number of boxes in each image, and where each box went.
    """

    differentiable = False

    def infer(boxes: Spec, counts: Spec, *, levels: int, **_: Any) -> tuple[Spec, ...]:
        require_boxes(boxes, 2)
        require_counts(counts)
        require(0 < levels <= 64, "a pyramid has from 1 to 64 levels")
        parts = [Spec((sym.unknown(), 4), boxes.dtype) for _ in range(levels)]
        return *parts, *[Spec(counts.dims, dtypes.int32)] * levels, Spec((boxes.dims[0], 1), dtypes.int32)

    def reference(boxes: np.ndarray, counts: np.ndarray, *, levels: int, first_side: float, extra: int) -> Any:
        owner = image_of_each_box(counts, len(boxes))
        level = np.floor(np.log2(np.sqrt(_areas(boxes, extra)) / first_side + 1e-6)).clip(0, levels - 1)
        chosen = [level == each for each in range(levels)]
        numbers = [np.bincount(owner[mask], minlength=len(counts)).astype(np.int32) for mask in chosen]
        places = np.argsort(np.argsort(level, kind="stable")).astype(np.int32)
        return *[boxes[mask] for mask in chosen], *numbers, places[:, None]
