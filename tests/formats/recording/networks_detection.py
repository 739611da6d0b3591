"""The operators that detection models end with."""

from case_table import H, N, W, boxes, case, floats, given, ints, unit
from networks_old import raw

import paddle as P
from paddle.vision import ops

ANCHORS = [2, 3, 5, 4]
FEATURES, ROIS, COUNTS = floats(2, 4, H, W), boxes(3, size=8), given([1, 2])
CANDIDATES, SCORES = boxes(N, 8), unit(N, 3, 8)


def multiclass_nms(boxes, scores, counts=None, **changes):
    attrs = {"score_threshold": 0.3, "nms_top_k": 5, "keep_top_k": 6, "nms_threshold": 0.2, "normalized": True}
    attrs |= {"nms_eta": 1.0, "background_label": -1, **changes}
    if P.__version__ > "3":
        return P._C_ops.multiclass_nms3(boxes, scores, counts, *attrs.values())
    inputs = {"BBoxes": boxes, "Scores": scores} | ({} if counts is None else {"RoisNum": counts})
    return raw("multiclass_nms3", inputs, {"Out": "float32", "Index": "int32", "NmsRoisNum": "int32"}, **attrs)


case("multiclass_nms", multiclass_nms, CANDIDATES, SCORES)
case(
    "multiclass_nms_options",
    lambda b, s: multiclass_nms(
        b, s, normalized=False, background_label=0, nms_top_k=-1, keep_top_k=-1, nms_threshold=0.7, nms_eta=0.8
    ),
    CANDIDATES,
    SCORES,
)
case("multiclass_nms_empty", lambda b, s: multiclass_nms(b, s, score_threshold=2.0), CANDIDATES, SCORES)
case("multiclass_nms_per_class", multiclass_nms, boxes(7, 2), unit(7, 2), given([3, 4]))
case(
    "matrix_nms",
    lambda b, s: [
        *ops.matrix_nms(b, s, 0.2, 0.3, 5, 6, return_index=True),
        *ops.matrix_nms(b, s, 0.2, 0.1, -1, -1, True, 2.0, -1, False)[:2],
    ],
    CANDIDATES,
    SCORES,
)
case("nms", lambda b, s: [ops.nms(b, 0.2), ops.nms(b, 0.2, s)], boxes(H), unit(H))
case(
    "yolo_box",
    lambda x, s: [
        *ops.yolo_box(x, s, ANCHORS, 2, 0.4, 8),
        *ops.yolo_box(x, s, ANCHORS, 2, 0.1, 4, False, scale_x_y=1.2),
    ],
    floats(2, 14, N, 2),
    given([[20, 30], [16, 12]]),
)
case(
    "yolo_box_iou",
    lambda x, s: ops.yolo_box(x, s, ANCHORS, 1, 0.4, 8, iou_aware=True, iou_aware_factor=0.3),
    floats(1, 14, 2, N),
    given([[20, 30]]),
)
case(
    "prior_box",
    lambda x, i: [
        *ops.prior_box(x, i, [2.0], [4.0], [2.0], flip=True, clip=True),
        *ops.prior_box(
            x, i, [1.0, 2.0], [3.0, 4.0], [1.0, 3.0], steps=[2.0, 3.0], offset=0.2, min_max_aspect_ratios_order=True
        ),
    ],
    floats(1, 1, N, 2),
    floats(1, 1, H, W),
)
case(
    "box_encode",
    lambda p, v, t: [ops.box_coder(p, v, t), ops.box_coder(p, [0.1, 0.1, 0.2, 0.2], t, box_normalized=False)],
    boxes(3),
    unit(3, 4),
    boxes(N),
)
case(
    "box_decode",
    lambda p, v, t: [
        ops.box_coder(p, v, t, "decode_center_size"),
        ops.box_coder(p, [0.1, 0.1, 0.2, 0.2], t, "decode_center_size", False, 1),
    ],
    boxes(3),
    unit(3, 4),
    floats(3, 3, 4),
)
case(
    "roi_align",
    lambda x, b, n: [ops.roi_align(x, b, n, 2, 0.5), ops.roi_align(x, b, n, (1, 2), 1.0, 2, False)],
    FEATURES,
    ROIS,
    COUNTS,
)
case(
    "roi_pool",
    lambda x, b, n: [ops.roi_pool(x, b, n, 2, 0.7), ops.psroi_pool(P.concat([x, -x], 1), b, n, 2, 0.7)],
    FEATURES,
    ROIS,
    COUNTS,
)
case(
    "deformable",
    lambda x, o, m: [ops.DeformConv2D(2, 2, 2, 2, 1)(x, o, m), ops.DeformConv2D(2, 2, 2, 2, 1, groups=2)(x, o)],
    floats(N, 2, 3, 3),
    floats(N, 8, 2, 2),
    unit(N, 4, 2, 2),
)
case(
    "deformable_groups",
    lambda x, o, m: ops.DeformConv2D(4, 2, 2, dilation=2, deformable_groups=2)(x, o, m),
    floats(1, 4, 3, 4),
    floats(1, 16, 1, 2),
    unit(1, 8, 1, 2),
)
case(
    "proposals",
    lambda s, d, i, a, v: ops.generate_proposals(s, d, i, a, v, 6, 4, 0.4, 2.0, return_rois_num=True),
    unit(2, 2, N, 3),
    floats(2, 8, N, 3),
    given([[9, 10], [7, 8]], "float32"),
    boxes(N, 3, 2),
    unit(N, 3, 2, 4),
)
case(
    "proposals_offset",
    lambda s, d, i, a, v: ops.generate_proposals(s, d, i, a, v, -1, 9, 0.6, 1.0, 0.9, True, True),
    unit(1, 2, N, 3),
    floats(1, 8, N, 3),
    given([[9, 10]], "float32"),
    boxes(N, 3, 2),
    unit(N, 3, 2, 4),
)
case(
    "distribute_proposals",
    lambda b, n: P.utils.flatten(ops.distribute_fpn_proposals(b, 2, 4, 3, 3, rois_num=n)),
    boxes(7),
    given([3, 4]),
)
case(
    "yolo_loss",
    lambda x, b, c, s: [
        ops.yolo_loss(x, b, c, [2, 3, 9, 8, 20, 14], [0, 2], 2, 0.1, 8, s),
        ops.yolo_loss(x, b, c, [2, 3, 9, 8, 20, 14], [2, 1], 2, 0.05, 8, None, False, scale_x_y=1.1),
    ],
    *(floats(2, 14, 3, 3), unit(2, H, 4), ints(2, H, high=2, dtype="int32"), unit(2, H)),
    only=3,
)
