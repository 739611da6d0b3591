"""The operators of object detection. A box is (left, top, right, bottom) unless its function says otherwise."""

from __future__ import annotations

import io
import math
import numbers
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import detection
from oarlock.ops.composite import detection_boxes, detection_loss, detection_sampling
from oarlock.ops.windows import per_channel
from paddle import nn

__all__ = [
    "DeformConv2D",
    "PSRoIPool",
    "RoIAlign",
    "RoIPool",
    "box_coder",
    "decode_jpeg",
    "deform_conv2d",
    "distribute_fpn_proposals",
    "generate_proposals",
    "matrix_nms",
    "nms",
    "prior_box",
    "psroi_pool",
    "read_file",
    "roi_align",
    "roi_pool",
    "yolo_box",
    "yolo_loss",
]

Size = int | Sequence[int]
Floats = float | Sequence[float]


def _pair(size: Size, name: str) -> tuple[int, ...]:
    pair = (size, size) if isinstance(size, numbers.Integral) else size
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise ValueError(f"{name} must be one integer or two, not {size!r}")
    return ops.as_dims(pair)


def _floats(values: Floats | None) -> list[float]:
    return [] if values is None else np.ravel(values).astype(float).tolist()


def yolo_box(
    x: Tensor,
    img_size: Tensor,
    anchors: Sequence[int],
    class_num: int,
    conf_thresh: float,
    downsample_ratio: int,
    clip_bbox: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
    iou_aware: bool = False,
    iou_aware_factor: float = 0.5,
) -> tuple[Tensor, Tensor]:
    """Decode a YOLOv3 head into boxes in pixels and class scores. `img_size` holds each image's height and width."""
    return detection_boxes.yolo_boxes(
        *(x, img_size, anchors, class_num),
        min_confidence=conf_thresh,
        stride=downsample_ratio,
        clip=clip_bbox,
        stretch=scale_x_y,
        iou_weight=iou_aware_factor if iou_aware else None,
    )


def yolo_loss(
    x: Tensor,
    gt_box: Tensor,
    gt_label: Tensor,
    anchors: Sequence[int],
    anchor_mask: Sequence[int],
    class_num: int,
    ignore_thresh: float,
    downsample_ratio: int,
    gt_score: Tensor | None = None,
    use_label_smooth: bool = True,
    name: str | None = None,
    scale_x_y: float = 1.0,
) -> Tensor:
    """Return a YOLOv3 head's loss for each image. True boxes are a centre and a size, as fractions of the image."""
    return detection_loss.yolo_loss(
        *(x, gt_box, gt_label, gt_score, anchors, anchor_mask, class_num),
        ignore_above=ignore_thresh,
        stride=downsample_ratio,
        smooth=use_label_smooth,
        stretch=scale_x_y,
    )


def prior_box(
    input: Tensor,
    image: Tensor,
    min_sizes: Floats,
    max_sizes: Floats | None = None,
    aspect_ratios: Floats = [1.0],
    variance: Sequence[float] = [0.1, 0.1, 0.2, 0.2],
    flip: bool = False,
    clip: bool = False,
    steps: Sequence[float] = [0.0, 0.0],
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Return SSD's default boxes for each cell of `input`, as fractions of `image`, and their variances."""
    if len(_floats(steps)) != 2:
        raise ValueError(f"prior_box: steps must be a width and a height, not {steps!r}")
    return detection_boxes.prior_boxes(
        *(input, image, _floats(min_sizes), [size for size in _floats(max_sizes) if size > 0]),
        *(_floats(aspect_ratios), variance),
        flip=flip,
        clip=clip,
        steps=tuple(steps),
        offset=offset,
        squares_first=min_max_aspect_ratios_order,
    )


def box_coder(
    prior_box: Tensor,
    prior_box_var: Tensor | Sequence[float] | None,
    target_box: Tensor,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
    name: str | None = None,
) -> Tensor:
    """Express boxes as shifts and log scales of prior boxes, or with `"decode_center_size"` turn those back."""
    return detection_boxes.code_boxes(prior_box, prior_box_var, target_box, code_type, box_normalized, axis)


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Size = 1,
    padding: Size = 0,
    dilation: Size = 1,
    deformable_groups: int = 1,
    groups: int = 1,
    mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Convolve with each tap moved by `offset` and, if there is a `mask`, weighted by it."""
    out = detection_sampling.deformable_conv(
        *(x, offset, weight, mask),
        strides=_pair(stride, "stride"),
        pads=_pair(padding, "padding"),
        dilations=_pair(dilation, "dilation"),
        groups=groups,
        offset_groups=deformable_groups,
    )
    return out if bias is None else out + per_channel(bias, 4)


class DeformConv2D(nn.Layer):
    """`deform_conv2d` with a weight and a bias of its own."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        stride: Size = 1,
        padding: Size = 0,
        dilation: Size = 1,
        deformable_groups: int = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        super().__init__()
        if weight_attr is False or groups < 1 or in_channels % groups:
            raise ValueError("DeformConv2D needs a weight, and groups that divide its input channels")
        window = _pair(kernel_size, "kernel_size")
        self._options = stride, padding, dilation, deformable_groups, groups
        spread = nn.initializer.Normal(0.0, math.sqrt(2 / (in_channels * math.prod(window))))
        shape = [out_channels, in_channels // groups, *window]
        self.weight = self.create_parameter(shape, attr=weight_attr, default_initializer=spread)
        self.bias = self.create_parameter([out_channels], attr=bias_attr, is_bias=True)

    def forward(self, x: Tensor, offset: Tensor, mask: Tensor | None = None) -> Tensor:
        return deform_conv2d(x, offset, self.weight, self.bias, *self._options, mask=mask)


def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: Size,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
    name: str | None = None,
) -> Tensor:
    """Resample each box to `output_size`, averaging bilinear samples. `boxes_num` counts each image's boxes."""
    bins = _pair(output_size, "output_size")
    return detection_sampling.roi_align(x, boxes, boxes_num, bins, spatial_scale, sampling_ratio, aligned)


def roi_pool(
    x: Tensor, boxes: Tensor, boxes_num: Tensor, output_size: Size, spatial_scale: float = 1.0, name: str | None = None
) -> Tensor:
    """Divide each box into `output_size` bins, and take the largest pixel of each."""
    return detection_sampling.roi_pool(x, boxes, boxes_num, _pair(output_size, "output_size"), spatial_scale)


def psroi_pool(
    x: Tensor, boxes: Tensor, boxes_num: Tensor, output_size: Size, spatial_scale: float = 1.0, name: str | None = None
) -> Tensor:
    """Divide each box into `output_size` bins, and average each over channels of its own."""
    bins = _pair(output_size, "output_size")
    return detection_sampling.position_sensitive_pool(x, boxes, boxes_num, bins, spatial_scale)


class _RegionLayer(nn.Layer):
    def __init__(self, output_size: Size, spatial_scale: float = 1.0) -> None:
        super().__init__()
        self._output_size, self._spatial_scale = output_size, spatial_scale

    def extra_repr(self) -> str:
        return f"output_size={self._output_size}, spatial_scale={self._spatial_scale}"


class RoIAlign(_RegionLayer):
    """`roi_align` as a layer."""

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor, aligned: bool = True) -> Tensor:
        return roi_align(x, boxes, boxes_num, self._output_size, self._spatial_scale, aligned=aligned)


class RoIPool(_RegionLayer):
    """`roi_pool` as a layer."""

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return roi_pool(x, boxes, boxes_num, self._output_size, self._spatial_scale)


class PSRoIPool(_RegionLayer):
    """`psroi_pool` as a layer."""

    def forward(self, x: Tensor, boxes: Tensor, boxes_num: Tensor) -> Tensor:
        return psroi_pool(x, boxes, boxes_num, self._output_size, self._spatial_scale)


def nms(
    boxes: Tensor,
    iou_threshold: float = 0.3,
    scores: Tensor | None = None,
    category_idxs: Tensor | None = None,
    categories: Sequence[int] | None = None,
    top_k: int | None = None,
) -> Tensor:
    """Return the indices of the boxes that no better box of their category overlaps too much, the best first.

    Without `scores`, an earlier box is a better one.
    """
    if scores is None:
        return detection.nms(boxes, threshold=iou_threshold)
    order = paddle.argsort(scores, descending=True, stable=True)
    groups = [order]
    if category_idxs is not None:
        if categories is None:
            raise ValueError("nms: with category_idxs, categories must list the categories")
        groups = [paddle.masked_select(order, paddle.gather(category_idxs, order) == each) for each in categories]
    survivors = (paddle.gather(at, detection.nms(paddle.gather(boxes, at), threshold=iou_threshold)) for at in groups)
    kept = ops.concat([ops.narrow(order, 0, 0, 0), *survivors], 0)
    return paddle.gather(kept, paddle.argsort(paddle.gather(scores, kept), descending=True, stable=True))[:top_k]


def matrix_nms(
    bboxes: Tensor,
    scores: Tensor,
    score_threshold: float,
    post_threshold: float,
    nms_top_k: int,
    keep_top_k: int,
    use_gaussian: bool = False,
    gaussian_sigma: float = 2.0,
    background_label: int = 0,
    normalized: bool = True,
    return_index: bool = False,
    return_rois_num: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """Lower scores by overlap. Return rows of (class, score, box), their count in each image, and their indices."""
    rows, index, counts = detection.matrix_nms(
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
    return rows, counts if return_rois_num else None, index if return_index else None


def generate_proposals(
    scores: Tensor,
    bbox_deltas: Tensor,
    img_size: Tensor,
    anchors: Tensor,
    variances: Tensor,
    pre_nms_top_n: int = 6000,
    post_nms_top_n: int = 1000,
    nms_thresh: float = 0.5,
    min_size: float = 0.1,
    eta: float = 1.0,
    pixel_offset: bool = False,
    return_rois_num: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor | None]:
    """Return a region proposal network's best boxes, their scores, and their count in each image."""
    rois, probabilities, counts = detection.generate_proposals(
        *(scores, bbox_deltas, img_size, anchors, variances),
        candidates=pre_nms_top_n,
        keep=post_nms_top_n,
        threshold=nms_thresh,
        min_size=min_size,
        eta=eta,
        extra=int(pixel_offset),
    )
    return rois, probabilities, counts if return_rois_num else None


def distribute_fpn_proposals(
    fpn_rois: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool = False,
    rois_num: Tensor | None = None,
    name: str | None = None,
) -> tuple[list[Tensor], Tensor, list[Tensor] | None]:
    """Sort boxes onto pyramid levels by size. Return each level's boxes, where each went, and each level's counts."""
    levels, first_side = max_level - min_level + 1, refer_scale * 2.0 ** (min_level - refer_level)
    counts = ops.cast(ops.sizes(fpn_rois.dims[:1]), dtypes.int32) if rois_num is None else rois_num
    *parts, places = detection.distribute_proposals(
        fpn_rois, counts, levels=levels, first_side=first_side, extra=int(pixel_offset)
    )
    return parts[:levels], places, None if rois_num is None else parts[levels:]


def read_file(filename: str, name: str | None = None) -> Tensor:
    """Return a file's bytes as a uint8 vector."""
    return ops.constant(np.frombuffer(bytearray(Path(filename).read_bytes()), np.uint8))


def decode_jpeg(x: Tensor, mode: str = "unchanged", name: str | None = None) -> Tensor:
    """Decode the bytes of a JPEG file to (channels, height, width). `mode` is `unchanged`, `gray` or `rgb`."""
    from PIL import Image

    modes = {"unchanged": None, "gray": "L", "rgb": "RGB"}
    if mode not in modes:
        raise ValueError(f"decode_jpeg: mode must be one of {list(modes)}, not {mode!r}")
    with Image.open(io.BytesIO(x.array().tobytes()), formats=["JPEG"]) as image:
        pixels = np.atleast_3d(np.asarray(image.convert(modes[mode])))
    return ops.constant(pixels.transpose(2, 0, 1).copy())
