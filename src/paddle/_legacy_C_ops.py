"""The internal operators as libraries for Paddle 2 call them. Each is the operator of that name in a `.pdmodel`.

The inputs come first, and then the names and the values of attributes alternate.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock.formats.operators import LEGACY
from oarlock.formats.operators.attributes import is_bookkeeping
from paddle._operator_calls import results_of

# Each call's inputs and results, by their slots in a file. `_` is the length of a list of results.
_SLOTS = {
    "anchor_generator": "Input -> Anchors Variances",
    "argsort": "X -> Out Indices",
    "bmm elementwise_add elementwise_div elementwise_mul elementwise_sub matmul_v2": "X Y -> Out",
    "box_coder": "PriorBox PriorBoxVar TargetBox -> OutputBox",
    "cast flip gelu pixel_shuffle reduce_mean reduce_sum relu scale softmax": "X -> Out",
    "distribute_fpn_proposals": "FpnRois RoisNum _ _ -> MultiFpnRois* RestoreIndex MultiLevelRoIsNum*",
    "generate_proposals_v2": "Scores BboxDeltas ImShape Anchors Variances -> RpnRois RpnRoiProbs RpnRoisNum",
    "grid_sampler": "X Grid -> Output",
    "matrix_nms": "BBoxes Scores -> Out Index RoisNum",
    "multiclass_nms3": "BBoxes Scores RoisNum -> Out Index NmsRoisNum",
    "prior_box": "Input Image -> Boxes Variances",
    "roi_align": "X ROIs RoisNum -> Out",
    "softmax_with_cross_entropy": "Logits Label -> Softmax Loss",
    "top_k_v2": "X -> Out Indices",
    "yolo_box": "X ImgSize -> Boxes Scores",
}
SLOTS = {kind: slots for kinds, slots in _SLOTS.items() for kind in kinds.split()}


@functools.cache
def __getattr__(kind: str) -> Callable[..., Any]:
    if kind not in SLOTS:
        raise AttributeError(f"Oarlock does not provide paddle._legacy_C_ops.{kind}")
    entry = LEGACY[kind]
    inputs, outputs = (side.split() for side in SLOTS[kind].split("->"))
    names = {name: name for name in ("_", *entry.terms.only, *entry.terms.harmless.split())}
    names |= {place: parameter for parameter, places in entry.sources.items() for place in places}

    def call(*arguments: Any) -> Any:
        attributes = arguments[len(inputs) :]
        if len(arguments) < len(inputs) or len(attributes) % 2 or not all(isinstance(x, str) for x in attributes[::2]):
            raise TypeError(f"_legacy_C_ops.{kind} takes {' '.join(inputs)}, and then each attribute's name and value")
        given = [*zip(inputs, arguments), *zip(attributes[::2], attributes[1::2])]
        if unknown := [place for place, _ in given if place not in names and not is_bookkeeping(place)]:
            raise NotImplementedError(f"_legacy_C_ops.{kind}: the attribute {unknown[0]!r} is not supported")
        results = results_of(kind, entry, [(names[place], value) for place, value in given if place in names])
        by_slot = dict(zip(entry.outputs or (), results))
        return by_slot[outputs[0]] if len(outputs) == 1 else tuple(by_slot[slot] for slot in outputs)

    return call
