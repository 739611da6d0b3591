"""The procedures that suppress boxes: the references, with kernels for the work that grows with the square.

The kernels take the boxes of many lists, one after the other and each with its best box first, and compare one box with
a vector of earlier ones. They keep those in `seen`, which has a row for each coordinate and one for the areas.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import Kernel, kernel
from oarlock.backends.cpu.codegen.values import Type, Value, boolean, f32, f64, i64
from oarlock.backends.cpu.launching import launch_now
from oarlock.core import memory
from oarlock.ops import detection


def _area(k: Builder, left: Value, top: Value, right: Value, bottom: Value) -> Value:
    width, height, extra = right - left, bottom - top, k.integer("extra").to(left.type.scalar)
    return k.select((width < 0.0) | (height < 0.0), 0.0, (width + extra) * (height + extra))


def _box(k: Builder, element: Type, at: Value) -> list[Value]:
    corners = [k.pointer("boxes", element)[4 * at + number] for number in range(4)]
    return [*corners, _area(k, *corners)]


def _remember(k: Builder, box: Sequence[Value], at: Value) -> None:
    for number, part in enumerate(box):
        k.pointer("seen", part.type)[number * k.integer("total") + at] = part


def _overlaps(k: Builder, box: Sequence[Value], at: Value, mask: Value) -> Value:
    """Intersection over union with the boxes seen from `at` on."""
    others = [k.pointer("seen", box[0].type).load(number * k.integer("total") + at, mask) for number in range(5)]
    shared = _area(k, *[(k.max if number < 2 else k.min)(others[number], box[number]) for number in range(4)])
    union = others[4] + box[4] - shared
    return k.select(union != 0.0, shared / union, 0.0)


def _lists(k: Builder) -> Iterator[tuple[Value, Value]]:
    with k.loop(*k.share(k.integer("lists"))) as number:
        yield k.pointer("bounds", i64)[number], k.pointer("bounds", i64)[number + 1]


@kernel
def suppress_greedily(k: Builder, element: Type) -> None:
    lanes, eta = k.lanes_of(element), k.real("eta", f64)
    for start, stop in _lists(k):
        end, threshold = k.variable(start), k.variable(k.real("threshold", f64))
        with k.loop(start, stop) as at:
            box, other, survives = _box(k, element, at), k.variable(start), k.variable(end - start != k.integer("most"))
            with k.loop_while(lambda: survives & (other < end)):  # noqa: B023
                mask = k.mask(end - other, lanes)
                survives.set(~k.any(mask & ~(_overlaps(k, box, other.get(), mask) <= threshold.to(element))))
                other += lanes
            k.pointer("out", boolean)[at] = survives.get()
            with k.when(survives):
                _remember(k, box, end.get())
                end += 1
                threshold.set(k.select((eta < 1.0) & (threshold > 0.5), threshold * eta, threshold))


@kernel
def find_decays(k: Builder, element: Type, is_gaussian: bool) -> None:
    """Each box's least factor, or for a Gaussian its logarithm. A sixth row of `seen` has the largest overlaps."""
    lanes, worst = k.lanes_of(element), k.pointer("seen", element) + 5 * k.integer("total")
    for start, stop in _lists(k):
        with k.loop(start, stop) as at:
            box = _box(k, element, at)
            most, least = k.variable(k.zeros(element)), k.variable(k.full(0 if is_gaussian else 1, element))
            with k.loop(start, at, lanes) as other:
                mask = k.mask(at - other, lanes)
                overlap, own = k.select(mask, _overlaps(k, box, other, mask), 0.0), worst.load(other, mask)
                if is_gaussian:
                    decay = (own * own - overlap * overlap) * k.real("sigma", element)
                else:
                    decay = (1.0 - overlap) / (1.0 - own)
                most.set(k.maximum(most, overlap))
                least.set(k.min(least, k.select(mask, decay, math.inf)))
            _remember(k, [*box, k.reduce(most.get(), k.maximum)], at)
            k.pointer("out", element)[at] = k.reduce(least.get(), k.min)


def _run(code: Kernel, boxes: np.ndarray, bounds: np.ndarray, dtype: Any, **options: Any) -> np.ndarray:
    total, lists = len(boxes), len(bounds) - 1
    out, seen = memory.empty((total,), dtype), memory.empty((6, total), boxes.dtype)
    if total:
        cycles = int(np.square(np.diff(bounds)).sum()) // 2 + 50 * total
        launch_now(
            code, cycles, lists, boxes=boxes, bounds=bounds, seen=seen, out=out, total=total, lists=lists, **options
        )
    return out


def _element(boxes: np.ndarray) -> Type:
    return f32 if boxes.dtype == np.float32 else f64


def _survivors(
    boxes: np.ndarray, bounds: np.ndarray, threshold: float, extra: int, eta: float = 1.0, most: int = -1
) -> np.ndarray:
    options = {"threshold": float(threshold), "extra": int(extra), "eta": float(eta), "most": int(most)}
    return _run(suppress_greedily(_element(boxes)), boxes, bounds, np.bool_, **options)


def _decays(boxes: np.ndarray, bounds: np.ndarray, sigma: float | None, extra: int) -> np.ndarray:
    code = find_decays(_element(boxes), sigma is not None)
    least = _run(code, boxes, bounds, boxes.dtype, sigma=float(sigma or 0), extra=int(extra))
    return least if sigma is None else np.exp(least)


def _reference(primitive: Any, **given: Any) -> Any:
    return partial(primitive.reference, **given)


def nms(boxes: np.ndarray, *, threshold: float) -> tuple[np.ndarray]:
    return (_reference(detection.nms, survivors=_survivors)(boxes, threshold=threshold),)


multiclass_nms = _reference(detection.multiclass_nms, survivors=_survivors)
generate_proposals = _reference(detection.generate_proposals, survivors=_survivors)
matrix_nms = _reference(detection.matrix_nms, decays=_decays)
