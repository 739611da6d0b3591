"""The operators of object detectors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.table import operator
from oarlock.ops import detection
from oarlock.ops.composite import detection_boxes as boxes
from oarlock.ops.composite import detection_loss
from oarlock.ops.composite import detection_sampling as sampling
from oarlock.ops.detection_regions import roi_argmax

_VARIANCES = (0.1, 0.1, 0.2, 0.2)
Pair = tuple[Tensor, Tensor]


def _counts(given: Tensor | None, rois: Tensor) -> Tensor:
    """With no counts, all the boxes are of one image."""
    return ops.cast(ops.sizes(rois.dims[:1]), dtypes.int32) if given is None else given


@operator("nms", "nms(Boxes, threshold=iou_threshold) KeepBoxesIdxs")
def nms(x: Tensor, *, threshold: float = 1.0) -> Tensor:
    return detection.nms(x, threshold=threshold)


@operator("multiclass_nms3", "multiclass_nms2 multiclass_nms3(BBoxes, Scores, RoisNum) Out Index NmsRoisNum")
def multiclass_nms(
    bboxes: Tensor,
    scores: Tensor,
    rois_num: Tensor | None = None,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    nms_threshold: float = 0.3,
    normalized: bool = True,
    nms_eta: float = 1.0,
    background_label: int = 0,
) -> tuple[Tensor, ...]:
    return detection.multiclass_nms(
        *(bboxes, scores, *([_counts(rois_num, bboxes)] if scores.ndim == 2 else [])),
        min_score=score_threshold,
        candidates=nms_top_k,
        threshold=nms_threshold,
        eta=nms_eta,
        keep=keep_top_k,
        background=background_label,
        extra=int(not normalized),
    )


def _or_minus_one(find: Callable[..., tuple[Tensor, ...]]) -> Callable[..., Tensor]:
    """The oldest form reports that nothing was found with a lone -1."""

    def rows(**arguments: Any) -> Tensor:
        found = find(**arguments)[0]
        return found if int(found.dims[0]) else ops.full((1, 1), -1, found.dtype)

    rows.__wrapped__ = find  # type: ignore[attr-defined]
    return rows


operator("", "multiclass_nms(BBoxes, Scores)")(_or_minus_one(multiclass_nms))


@operator("matrix_nms", "matrix_nms(BBoxes, Scores) Out Index RoisNum")
def matrix_nms(
    bboxes: Tensor,
    scores: Tensor,
    *,
    score_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    post_threshold: float = 0.0,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
) -> tuple[Tensor, ...]:
    return detection.matrix_nms(
        bboxes,
        scores,
        min_score=score_threshold,
        candidates=nms_top_k,
        min_final_score=post_threshold,
        sigma=gaussian_sigma if use_gaussian else None,
        keep=keep_top_k,
        background=background_label,
        extra=int(not normalized),
    )


@operator(
    "generate_proposals",
    "generate_proposals_v2(Scores, BboxDeltas, ImShape, Anchors, Variances, pre_nms_top_n=pre_nms_topN, "
    "post_nms_top_n=post_nms_topN) RpnRois RpnRoiProbs RpnRoisNum",
)
def generate_proposals(
    scores: Tensor,
    deltas: Tensor,
    sizes: Tensor,
    anchors: Tensor,
    variances: Tensor,
    *,
    pre_nms_top_n: int,
    post_nms_top_n: int,
    nms_thresh: float,
    min_size: float,
    eta: float,
    pixel_offset: bool = True,
) -> tuple[Tensor, ...]:
    return detection.generate_proposals(
        *(scores, deltas, sizes, anchors, variances),
        candidates=pre_nms_top_n,
        keep=post_nms_top_n,
        threshold=nms_thresh,
        min_size=min_size,
        eta=eta,
        extra=int(pixel_offset),
    )


@operator(
    "distribute_fpn_proposals",
    "distribute_fpn_proposals(FpnRois, RoisNum) MultiFpnRois* MultiLevelRoIsNum* RestoreIndex",
)
def distribute_fpn_proposals(
    rois: Tensor,
    rois_num: Tensor | None = None,
    *,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = True,
) -> tuple[list[Tensor], list[Tensor], Tensor]:
    levels, first_side = max_level - min_level + 1, refer_scale * 2.0 ** (min_level - refer_level)
    *parts, places = detection.distribute_proposals(
        rois, _counts(rois_num, rois), levels=levels, first_side=first_side, extra=int(pixel_offset)
    )
    return parts[:levels], parts[levels:], places


@operator("box_coder", "box_coder(PriorBox, PriorBoxVar, TargetBox) OutputBox")
def box_coder(
    priors: Tensor,
    variances: Tensor | None = None,
    targets: Any = None,
    *,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
    variance: Dims = (),
) -> Tensor:
    return boxes.code_boxes(
        priors, variance if variances is None else variances, targets, code_type, box_normalized, axis
    )


@operator("", "iou_similarity(X, Y)")
def iou_similarity(x: Tensor, y: Tensor, *, box_normalized: bool = True) -> Tensor:
    return boxes.overlaps(ops.unsqueeze(x, 1), y, int(not box_normalized))


@operator("prior_box", "prior_box(Input, Image) Boxes Variances", required="variances")
def prior_box(
    x: Tensor,
    image: Tensor,
    *,
    min_sizes: Dims,
    max_sizes: Dims = (),
    aspect_ratios: Dims = (),
    variances: Dims = _VARIANCES,
    flip: bool = True,
    clip: bool = True,
    step_w: float = 0.0,
    step_h: float = 0.0,
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
) -> Pair:
    options: Any = {"flip": flip, "clip": clip, "offset": offset, "squares_first": min_max_aspect_ratios_order}
    return boxes.prior_boxes(
        x, image, min_sizes, max_sizes, aspect_ratios, variances, steps=(step_w, step_h), **options
    )


@operator("", "density_prior_box(Input, Image) Boxes Variances", harmless="clip", required="variances")
def density_prior_box(
    x: Tensor,
    image: Tensor,
    *,
    fixed_sizes: Dims,
    fixed_ratios: Dims,
    densities: Dims,
    variances: Dims = _VARIANCES,
    step_w: float = 0.0,
    step_h: float = 0.0,
    offset: float = 0.5,
    flatten_to_2d: bool = False,
) -> tuple[Tensor, ...]:
    both = boxes.dense_prior_boxes(
        x, image, fixed_sizes, fixed_ratios, densities, variances, steps=(step_w, step_h), offset=offset
    )
    return tuple(ops.reshape(part, (-1, 4)) for part in both) if flatten_to_2d else both


@operator("anchor_generator", "anchor_generator(Input) Anchors Variances", required="variances")
def anchor_generator(
    x: Tensor,
    *,
    anchor_sizes: Dims,
    aspect_ratios: Dims,
    variances: Dims = _VARIANCES,
    stride: Dims = (16.0, 16.0),
    offset: float = 0.5,
) -> Pair:
    return boxes.anchors(x, anchor_sizes, aspect_ratios, variances, stride, offset)


@operator("yolo_box", "yolo_box(X, ImgSize) Boxes Scores")
def yolo_box(
    x: Tensor,
    sizes: Tensor,
    *,
    anchors: Dims,
    class_num: int,
    conf_thresh: float = 0.01,
    downsample_ratio: int = 32,
    clip_bbox: bool = True,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> Pair:
    return boxes.yolo_boxes(
        *(x, sizes, anchors, class_num),
        min_confidence=conf_thresh,
        stride=downsample_ratio,
        clip=clip_bbox,
        stretch=scale_x_y,
        iou_weight=iou_aware_factor if iou_aware else None,
    )


@operator("roi_align", "roi_align(X, ROIs, RoisNum)")
def roi_align(
    x: Tensor,
    rois: Tensor,
    rois_num: Tensor | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Tensor:
    bins = pooled_height, pooled_width
    return sampling.roi_align(x, rois, _counts(rois_num, rois), bins, spatial_scale, sampling_ratio, aligned)


def _region_pool(kind: str, function: Callable[..., Any]) -> None:
    @operator(kind, f"{kind}(X, ROIs, RoisNum)", harmless="output_channels")
    def pool(
        x: Tensor,
        rois: Tensor,
        rois_num: Tensor | None = None,
        *,
        pooled_height: int = 1,
        pooled_width: int = 1,
        spatial_scale: float = 1.0,
    ) -> Tensor:
        return function(x, rois, _counts(rois_num, rois), (pooled_height, pooled_width), spatial_scale)


def _maxima_and_places(x: Tensor, rois: Tensor, counts: Tensor, bins: Dims, scale: float) -> Pair:
    """A place is within its own channel, or -1 for an empty bin."""
    places = roi_argmax(x, rois, counts, bins=bins, scale=scale)
    within = ops.where(places < 0, places, places % ops.scalar(x.dims[2] * x.dims[3], dtypes.int64))
    return sampling.roi_pool(x, rois, counts, bins, scale), within


_region_pool("roi_pool", _maxima_and_places)
_region_pool("psroi_pool", sampling.position_sensitive_pool)


@operator(
    "deformable_conv", "deformable_conv deformable_conv_v1(Input, Offset, Filter, Mask) Output", harmless="im2col_step"
)
def deformable_conv(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    mask: Tensor | None = None,
    *,
    strides: Dims = (1, 1),
    paddings: Dims = (0, 0),
    dilations: Dims = (1, 1),
    groups: int = 1,
    deformable_groups: int = 1,
) -> Tensor:
    geometry = {"strides": tuple(strides), "pads": tuple(paddings), "dilations": tuple(dilations)}
    return sampling.deformable_conv(x, offset, weight, mask, groups=groups, offset_groups=deformable_groups, **geometry)


@operator("yolo_loss", "yolov3_loss(X, GTBox, GTLabel, GTScore) Loss")
def yolo_loss(
    x: Tensor,
    truths: Tensor,
    labels: Tensor,
    weights: Tensor | None = None,
    *,
    anchors: Dims,
    anchor_mask: Dims,
    class_num: int,
    ignore_thresh: float = 0.7,
    downsample_ratio: int = 32,
    use_label_smooth: bool = True,
    scale_x_y: float = 1.0,
) -> Tensor:
    return detection_loss.yolo_loss(
        *(x, truths, labels, weights, anchors, anchor_mask, class_num),
        ignore_above=ignore_thresh,
        stride=downsample_ratio,
        smooth=use_label_smooth,
        stretch=scale_x_y,
    )
