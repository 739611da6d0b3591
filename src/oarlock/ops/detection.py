"""Choosing among boxes. A box is (left, top, right, bottom); `extra` is 1 where its last pixel is inside it, else 0.

A backend may give a reference its own `survivors` or `decays`, which are the work that grows with the square.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, require_kind, same_dims, same_dtype
from oarlock.ops.sorting import top_indices

MAX_LOG_GROWTH = math.log(1000 / 16)  # of a proposal's side over its anchor's
_STRIP = 64  # boxes whose overlaps with all better ones are held at once


def _areas(boxes: np.ndarray, extra: int) -> np.ndarray:
    sides = boxes[..., 2:] - boxes[..., :2]
    return np.where((sides < 0).any(-1), 0, (sides + extra).prod(-1))


def _overlaps(first: np.ndarray, second: np.ndarray, extra: int) -> np.ndarray:
    """Intersection over union of boxes that broadcast."""
    common = np.concatenate([np.maximum(first, second)[..., :2], np.minimum(first, second)[..., 2:]], -1)
    shared = _areas(common, extra)
    union = _areas(first, extra) + _areas(second, extra) - shared
    return np.divide(shared, union, out=np.zeros_like(shared), where=union != 0)


def _best_first(scores: np.ndarray, count: int = -1) -> np.ndarray:
    count = len(scores) if count < 0 else min(count, len(scores))
    return top_indices.reference(-scores, axis=0, count=count, descending=False)  # type: ignore[misc]


def _survivors(
    boxes: np.ndarray, bounds: np.ndarray, threshold: float, extra: int, eta: float = 1.0, most: int = -1
) -> np.ndarray:
    """Which boxes no earlier survivor of their list overlaps by more than `threshold`, which `eta` shrinks.

    The lists lie between the `bounds`, and each keeps at `most` so many.
    """
    kept = np.zeros(len(boxes), bool)
    for start, stop in itertools.pairwise(bounds):
        waiting, worst, limit, count = np.arange(start, stop), np.zeros(stop - start, boxes.dtype), threshold, 0
        while len(waiting) and count != most:
            kept[waiting[0]], count = True, count + 1
            if eta < 1 and limit > 0.5:
                limit *= eta
            worst = np.maximum(worst[1:], _overlaps(boxes[waiting[0]], boxes[waiting[1:]], extra))
            alive = worst <= boxes.dtype.type(limit)
            waiting, worst = waiting[1:][alive], worst[alive]
    return kept


def _decays(boxes: np.ndarray, bounds: np.ndarray, sigma: float | None, extra: int) -> np.ndarray:
    """The factor by which the earlier boxes of its list lower each box's score."""
    factors, worst = np.ones(len(boxes), boxes.dtype), np.zeros(len(boxes), boxes.dtype)
    for start, stop in itertools.pairwise(bounds):
        for top in range(start, stop, _STRIP):
            end = min(top + _STRIP, stop)
            better = np.tri(end - top, end - start, top - start - 1, dtype=bool)
            overlap = _overlaps(boxes[top:end, None], boxes[start:end], extra) * better
            worst[top:end] = overlap.max(1)
            own = worst[start:end]
            decay = (1 - overlap) / (1 - own) if sigma is None else np.exp((own * own - overlap * overlap) * sigma)
            factors[top:end] = np.fmin.reduce(decay, 1, initial=1, where=better)
    return factors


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

    def reference(boxes: np.ndarray, *, threshold: float, survivors: Any = _survivors) -> np.ndarray:
        return np.flatnonzero(survivors(boxes, np.array([0, len(boxes)]), threshold, 0))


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


def _candidates(scores: np.ndarray, min_score: float, most: int, background: int) -> tuple[np.ndarray, np.ndarray]:
    """The class and box of the best of one image's (classes, boxes) scores: by class, and in each the best first."""
    is_above = scores > scores.dtype.type(min_score)
    if 0 <= background < len(scores):
        is_above[background] = False
    labels, places = np.divmod(np.flatnonzero(is_above), max(scores.shape[1], 1))
    order = _best_first(scores[labels, places])
    order = order[np.argsort(labels[order].astype(np.min_scalar_type(len(scores))), kind="stable")]
    if most >= 0:  # `labels` were in order already, so they are also those of the new order
        order = order[np.arange(len(order)) - np.searchsorted(labels, np.arange(len(scores)))[labels] < most]
    return labels[order], places[order]


def _detect(choose: Any, arrays: tuple[np.ndarray, ...], keep: int, by_class: bool, *selection: Any) -> Any:
    """Rows of (class, score, box), each one's place in the scores' boxes, and how many each image has.

    `choose(boxes, scores, bounds)` gives the survivors and the final scores of lists, one for each image and class.
    """
    boxes, scores, *counts = arrays
    classes = scores.shape[1]
    if counts:
        image_of_each_box(counts[0], len(boxes))
    starts = np.cumsum([0, *counts[0]]) if counts else np.arange(len(boxes) + 1) * boxes.shape[1]
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, scores.dtype))]
    for image, (start, stop) in enumerate(itertools.pairwise(starts)):
        table = scores[start:stop].T if counts else scores[image]
        labels, places = _candidates(table, *selection)
        numbers = (start + places) * classes + labels if counts else start + places
        found.append((image * classes + labels, numbers, table[labels, places]))
    lists, numbers, confidences = map(np.concatenate, zip(*found))
    candidates = boxes.reshape(-1, 4).take(numbers, 0)
    survives, final = choose(
        candidates, confidences, np.searchsorted(lists, np.arange((len(starts) - 1) * classes + 1))
    )
    rows = [(survivors := np.flatnonzero(survives))[:0]]
    for start, stop in itertools.pairwise(np.searchsorted(lists[survivors], np.arange(len(starts)) * classes)):
        own = survivors[start:stop]
        if not by_class or 0 <= keep < len(own):
            own = own[_best_first(final[own], keep)]
        rows.append(own[np.lexsort((numbers[own], lists[own]) if counts else (lists[own],))] if by_class else own)
    at = np.concatenate(rows)
    table = np.column_stack([lists[at] % max(classes, 1), final[at], candidates[at]])
    return table.astype(boxes.dtype), numbers[at, None].astype(np.int32), np.array([*map(len, rows[1:])], np.int32)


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
        survivors: Any = _survivors,
    ) -> Any:
        def choose(boxes: np.ndarray, scores: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return survivors(boxes, bounds, threshold, extra, eta), scores

        return _detect(choose, arrays, keep, True, min_score, candidates, background)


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
        decays: Any = _decays,
    ) -> Any:
        def choose(boxes: np.ndarray, scores: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            final = scores * decays(boxes, bounds, sigma, extra)
            return final > min_final_score, final

        return _detect(choose, arrays, keep, False, min_score, candidates, background)


def _proposed(anchors: np.ndarray, deltas: np.ndarray, size: np.ndarray, extra: int) -> np.ndarray:
    sides = anchors[:, 2:] - anchors[:, :2] + extra
    centre = anchors[:, :2] + sides * (0.5 + deltas[:, :2])
    half = np.exp(np.minimum(deltas[:, 2:], MAX_LOG_GROWTH)) * sides / 2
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
        *arrays: np.ndarray,
        candidates: int,
        keep: int,
        threshold: float,
        min_size: float,
        eta: float,
        extra: int,
        survivors: Any = _survivors,
    ) -> Any:
        all_scores, all_deltas, sizes, anchors, variances = arrays
        tables = []
        for scores, deltas, size in zip(all_scores, all_deltas, sizes.astype(anchors.dtype)):
            scores, deltas = scores.transpose(1, 2, 0).ravel(), deltas.transpose(1, 2, 0).reshape(-1, 4)
            order = _best_first(scores, candidates or -1)
            boxes = _proposed(
                anchors.reshape(-1, 4)[order], deltas[order] * variances.reshape(-1, 4)[order], size, extra
            )
            large = (boxes[:, 2:] - boxes[:, :2] + extra >= max(min_size, 1)).all(1)
            table = np.column_stack([boxes, scores[order]])[large] if large.any() else np.zeros((1, 5), scores.dtype)
            if threshold > 0:
                table = table[survivors(table[:, :4], np.array([0, len(table)]), threshold, extra, eta, keep or -1)]
            tables.append(table)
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
