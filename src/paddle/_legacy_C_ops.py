"""The internal operators that vision libraries call. Names and values of attributes alternate after the inputs."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from oarlock.formats.operators import detection
from paddle import _C_ops, vision
from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {})

_KEYWORDS = {"variances": "variance", "pre_nms_topN": "pre_nms_top_n", "post_nms_topN": "post_nms_top_n"}


def _keywords(attributes: tuple[Any, ...]) -> dict[str, Any]:
    return {_KEYWORDS.get(name, name): value for name, value in zip(attributes[::2], attributes[1::2], strict=True)}


def argsort(x: Tensor, /, *attributes: Any) -> tuple[Tensor, Tensor]:
    """The sorted values and their places."""
    options = _keywords(attributes)
    return _C_ops.argsort(x, options.get("axis", -1), options.get("descending", False))


def multiclass_nms3(boxes: Tensor, scores: Tensor, counts: Tensor | None, /, *attributes: Any) -> Any:
    """Suppresses overlapping boxes in each class. Gives the detections, their places, and each image's count."""
    return detection.multiclass_nms(boxes, scores, counts, **_keywords(attributes))


def matrix_nms(boxes: Tensor, scores: Tensor, /, *attributes: Any) -> Any:
    """`vision.ops.matrix_nms`. Gives the detections, their places, and each image's count."""
    found, counts, places = vision.ops.matrix_nms(boxes, scores, return_index=True, **_keywords(attributes))
    return found, places, counts


def prior_box(features: Tensor, image: Tensor, /, *attributes: Any) -> Any:
    """`vision.ops.prior_box`."""
    options = _keywords(attributes)
    steps = [options.pop("step_w", 0.0), options.pop("step_h", 0.0)]
    return vision.ops.prior_box(features, image, steps=steps, **options)


def box_coder(priors: Tensor, variances: Tensor | None, targets: Tensor, /, *attributes: Any) -> Any:
    """`vision.ops.box_coder`."""
    options = _keywords(attributes)
    listed = options.pop("variance", None)
    return vision.ops.box_coder(priors, listed if variances is None else variances, targets, **options)


def generate_proposals_v2(*arguments: Any) -> Any:
    """`vision.ops.generate_proposals`, which has five inputs."""
    return vision.ops.generate_proposals(*arguments[:5], return_rois_num=True, **_keywords(arguments[5:]))


def distribute_fpn_proposals(boxes: Tensor, counts: Tensor, levels: int, counted: int, /, *attributes: Any) -> Any:
    """`vision.ops.distribute_fpn_proposals`."""
    return vision.ops.distribute_fpn_proposals(boxes, rois_num=counts, **_keywords(attributes))
