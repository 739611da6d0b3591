# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.nn as _paddle_nn
import typing as _t

class DeformConv2D(_paddle_nn.Layer):
    """`deform_conv2d` with a weight and a bias of its own."""
    def __init__(self, in_channels: _b.int, out_channels: _b.int, kernel_size: _t.Any, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, deformable_groups: _b.int = 1, groups: _b.int = 1, weight_attr: _t.Any = None, bias_attr: _t.Any = None) -> None: ...
    def forward(self, x: _paddle.Tensor, offset: _paddle.Tensor, mask: _paddle.Tensor | None = None) -> _paddle.Tensor: ...
    bias: _t.Any
    weight: _t.Any
class PSRoIPool(_paddle_nn.Layer):
    """`psroi_pool` as a layer."""
    def __init__(self, output_size: _t.Any, spatial_scale: _b.float = ...) -> None: ...
    def extra_repr(self) -> _b.str: ...
    def forward(self, x: _paddle.Tensor, boxes: _paddle.Tensor, boxes_num: _paddle.Tensor) -> _paddle.Tensor: ...
class RoIAlign(_paddle_nn.Layer):
    """`roi_align` as a layer."""
    def __init__(self, output_size: _t.Any, spatial_scale: _b.float = ...) -> None: ...
    def extra_repr(self) -> _b.str: ...
    def forward(self, x: _paddle.Tensor, boxes: _paddle.Tensor, boxes_num: _paddle.Tensor, aligned: _b.bool = True) -> _paddle.Tensor: ...
class RoIPool(_paddle_nn.Layer):
    """`roi_pool` as a layer."""
    def __init__(self, output_size: _t.Any, spatial_scale: _b.float = ...) -> None: ...
    def extra_repr(self) -> _b.str: ...
    def forward(self, x: _paddle.Tensor, boxes: _paddle.Tensor, boxes_num: _paddle.Tensor) -> _paddle.Tensor: ...
def box_coder(prior_box: _paddle.Tensor, prior_box_var: _paddle.Tensor | _abc.Sequence[_b.float] | None, target_box: _paddle.Tensor, code_type: _b.str = 'encode_center_size', box_normalized: _b.bool = True, axis: _b.int = 0, name: _b.str | None = None) -> _paddle.Tensor:
    """Express boxes as shifts and log scales of prior boxes, or with `"decode_center_size"` turn those back."""
def decode_jpeg(x: _paddle.Tensor, mode: _b.str = 'unchanged', name: _b.str | None = None) -> _paddle.Tensor:
    """Decode the bytes of a JPEG file to (channels, height, width). `mode` is `unchanged`, `gray` or `rgb`."""
def deform_conv2d(x: _paddle.Tensor, offset: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, deformable_groups: _b.int = 1, groups: _b.int = 1, mask: _paddle.Tensor | None = None, name: _b.str | None = None) -> _paddle.Tensor:
    """Convolve with each tap moved by `offset` and, if there is a `mask`, weighted by it."""
def distribute_fpn_proposals(fpn_rois: _paddle.Tensor, min_level: _b.int, max_level: _b.int, refer_level: _b.int, refer_scale: _b.int, pixel_offset: _b.bool = False, rois_num: _paddle.Tensor | None = None, name: _b.str | None = None) -> _b.tuple[_b.list[_paddle.Tensor], _paddle.Tensor, _b.list[_paddle.Tensor] | None]:
    """Sort boxes onto pyramid levels by size. Return each level's boxes, where each went, and each level's counts."""
def generate_proposals(scores: _paddle.Tensor, bbox_deltas: _paddle.Tensor, img_size: _paddle.Tensor, anchors: _paddle.Tensor, variances: _paddle.Tensor, pre_nms_top_n: _b.int = 6000, post_nms_top_n: _b.int = 1000, nms_thresh: _b.float = ..., min_size: _b.float = ..., eta: _b.float = ..., pixel_offset: _b.bool = False, return_rois_num: _b.bool = False, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor | None]:
    """Return a region proposal network's best boxes, their scores, and their count in each image."""
def matrix_nms(bboxes: _paddle.Tensor, scores: _paddle.Tensor, score_threshold: _b.float, post_threshold: _b.float, nms_top_k: _b.int, keep_top_k: _b.int, use_gaussian: _b.bool = False, gaussian_sigma: _b.float = ..., background_label: _b.int = 0, normalized: _b.bool = True, return_index: _b.bool = False, return_rois_num: _b.bool = True, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor | None, _paddle.Tensor | None]:
    """Lower scores by overlap. Return rows of (class, score, box), their count in each image, and their indices."""
def nms(boxes: _paddle.Tensor, iou_threshold: _b.float = ..., scores: _paddle.Tensor | None = None, category_idxs: _paddle.Tensor | None = None, categories: _abc.Sequence[_b.int] | None = None, top_k: _b.int | None = None) -> _paddle.Tensor:
    """Return the indices of the boxes that no better box of their category overlaps too much, the best first.

    Without `scores`, an earlier box is a better one."""
def prior_box(input: _paddle.Tensor, image: _paddle.Tensor, min_sizes: _t.Any, max_sizes: _t.Any = None, aspect_ratios: _t.Any = ..., variance: _abc.Sequence[_b.float] = ..., flip: _b.bool = False, clip: _b.bool = False, steps: _abc.Sequence[_b.float] = ..., offset: _b.float = ..., min_max_aspect_ratios_order: _b.bool = False, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """Return SSD's default boxes for each cell of `input`, as fractions of `image`, and their variances."""
def psroi_pool(x: _paddle.Tensor, boxes: _paddle.Tensor, boxes_num: _paddle.Tensor, output_size: _t.Any, spatial_scale: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """Divide each box into `output_size` bins, and average each over channels of its own."""
def read_file(filename: _b.str, name: _b.str | None = None) -> _paddle.Tensor:
    """Return a file's bytes as a uint8 vector."""
def roi_align(x: _paddle.Tensor, boxes: _paddle.Tensor, boxes_num: _paddle.Tensor, output_size: _t.Any, spatial_scale: _b.float = ..., sampling_ratio: _b.int = -1, aligned: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """Resample each box to `output_size`, averaging bilinear samples. `boxes_num` counts each image's boxes."""
def roi_pool(x: _paddle.Tensor, boxes: _paddle.Tensor, boxes_num: _paddle.Tensor, output_size: _t.Any, spatial_scale: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """Divide each box into `output_size` bins, and take the largest pixel of each."""
def yolo_box(x: _paddle.Tensor, img_size: _paddle.Tensor, anchors: _abc.Sequence[_b.int], class_num: _b.int, conf_thresh: _b.float, downsample_ratio: _b.int, clip_bbox: _b.bool = True, name: _b.str | None = None, scale_x_y: _b.float = ..., iou_aware: _b.bool = False, iou_aware_factor: _b.float = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """Decode a YOLOv3 head into boxes in pixels and class scores. `img_size` holds each image's height and width."""
def yolo_loss(x: _paddle.Tensor, gt_box: _paddle.Tensor, gt_label: _paddle.Tensor, anchors: _abc.Sequence[_b.int], anchor_mask: _abc.Sequence[_b.int], class_num: _b.int, ignore_thresh: _b.float, downsample_ratio: _b.int, gt_score: _paddle.Tensor | None = None, use_label_smooth: _b.bool = True, name: _b.str | None = None, scale_x_y: _b.float = ...) -> _paddle.Tensor:
    """Return a YOLOv3 head's loss for each image. True boxes are a centre and a size, as fractions of the image."""
