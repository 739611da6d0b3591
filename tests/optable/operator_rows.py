"""Rows that reach the operators which the table's own rows don't, for `record_operators`."""

import importlib

import paddle
from optable.cases import Case, bools, floats, given, ints


def internal(name, *args):
    return Case(f"_C_ops.{name}", lambda *args: getattr(paddle._C_ops, name)(*args), *args)


def legacy(name, *args):
    return Case(f"_legacy_C_ops.{name}", lambda *args: getattr(paddle._legacy_C_ops, name)(*args), *args)


def fused(name, *args):
    return Case(
        name, lambda *args: getattr(importlib.import_module("paddle.incubate.nn.functional"), name)(*args), *args
    )


def public(function, *args, **kwargs):
    return Case("operator", function, *args, **kwargs)


CPU, X, IMAGE = paddle.CPUPlace(), floats(3, 4), floats(1, 4, 6, 6)
CORNERS = [[0, 0, 4, 4], [1, 0, 5, 4], [3, 2, 5, 5]]
BOXES, BATCH, COUNT, SCORES = given(CORNERS), given([CORNERS]), given([3], "int32"), floats(1, 2, 3, low=0, high=1)
SHARES = floats(3, 4, low=0.1, high=0.9)
ANCHORS = given([[[CORNERS[0]], [CORNERS[1]]], [[CORNERS[2]], [CORNERS[0]]]])

ROWS = [
    public("metric.accuracy", X, ints(3, 1, high=4), k=2),
    public("binomial", ints(9, low=5, high=9), floats(9, low=0.3, high=0.7)),
    public("Tensor.exponential_", X, 2.0),
    public("Tensor.uniform_", X, 1.0, 3.0),
    public("Tensor.normal_", X, 1.0, 3.0),
    public("bernoulli", SHARES),
    public("poisson", floats(9, low=3, high=5)),
    public("standard_gamma", SHARES),
    public("multinomial", SHARES, 2),
    public("randperm", 9),
    public("randint", 2, 99, [5]),
    public("nn.functional.class_center_sample", given([7, 1, 7, 4], "int64"), 9, 2),
    public("linalg.matrix_rank", given([[3, 0], [0, 0.5]]), tol=given(1.0)),
    Case("atol", "linalg.matrix_rank", given([[3, 0], [0, 0.5]]), atol=1.0),
    Case("compat.slogdet", lambda x: tuple(paddle.compat.slogdet(x)), floats(2, 3, 3)),
    *[internal(name, X, X) for name in ("complex", "equal", "not_equal", "less_than", "less_equal", "greater_equal")],
    *[internal(name, X, SHARES) for name in ("floor_divide", "remainder")],
    internal("elementwise_pow", SHARES, X),
    internal("squared_l2_norm", X),
    internal("clip", X, -0.5, 1.0),
    internal("clip_by_norm", X, 1.5),
    internal("cumsum", X, 1, False, True, False),
    internal("cumprod", X, 1, False, True),
    internal("mean", X, [1], True),
    internal("prod", X, [1], True, False),
    internal("softmax", X, 0),
    internal("topk", X, 2, 0, False, True),
    internal("argsort", X, 0, True, False),
    internal("stack", [X, X], 1),
    internal("where", bools(3, 4), X, X),
    internal("nonzero", bools(3, 4)),
    internal("masked_select", X, bools(3, 4)),
    internal("index_select", X, ints(2, high=4), 1),
    internal("index_add", X, ints(2, high=4), floats(3, 2), 1),
    internal("take_along_axis", X, ints(3, 2, high=4), 1),
    internal("searchsorted", given([0, 1, 2]), given([1, 5]), True, False),
    internal("isclose", X, X, 0.5, 0.1, False),
    internal("increment", floats(1), 2.0),
    internal("shape", X),
    internal("randperm", 5, paddle.int32, CPU),
    internal("multinomial", SHARES, 2, False),
    internal("empty_like", floats(0, 2), paddle.float64, CPU),
    internal(
        "batch_norm", IMAGE, floats(4), floats(4, low=1), floats(4), floats(4), False, 0.8, 0.1, "NCHW", False, False
    ),
    internal("group_norm", IMAGE, floats(4), floats(4), 0.1, 2, "NCHW"),
    internal("gaussian", [9], 100.0, 0.0, 0, paddle.float32, CPU),
    internal("eye", 2, 3, paddle.float64, CPU),
    internal("arange", given([1]), given([6]), given([2]), paddle.float32, CPU),
    internal("linspace", given([1]), given([6]), given([3], "int32"), paddle.float32, CPU),
    internal("affine_channel", IMAGE, floats(4), floats(4), "NCHW"),
    internal("grid_sample", IMAGE, floats(1, 2, 2, 2), "bilinear", "border", False),
    internal("nms", BOXES, 0.5),
    internal("multiclass_nms3", BATCH, SCORES, None, 0.05, 3, 2, 0.5, False, 1.0, -1),
    internal("matrix_nms", BATCH, SCORES, 0.05, 3, 4, 0.1, True, 1.5, -1, False),
    internal("box_coder", BOXES, None, floats(2, 3, 4), "decode_center_size", False, 0, [0.1, 0.1, 0.2, 0.2]),
    internal("prior_box", floats(1, 1, 2, 2), IMAGE, [2.0], [4.0], [2.0], [0.1] * 4, True, False, 3.0, 2.0, 0.5, True),
    internal("roi_align", IMAGE, BOXES, COUNT, 2, 3, 0.5, 1, True),
    internal("roi_pool", IMAGE, BOXES, COUNT, 2, 3, 0.5),
    internal("psroi_pool", IMAGE, BOXES, COUNT, 2, 1, 2, 0.5),
    internal("distribute_fpn_proposals", BOXES, COUNT, 2, 4, 3, 4, False),
    internal(
        "generate_proposals",
        *(floats(1, 1, 2, 2), floats(1, 4, 2, 2, low=-0.1, high=0.1), given([[6, 6]]), ANCHORS),
        *(floats(2, 2, 1, 4, low=0.9, high=1), 4, 3, 0.7, 0.1, 1.0, False),
    ),
    internal(
        "yolo_box", floats(1, 14, 2, 2), given([[64, 64]], "int32"), [4, 6, 8, 5], 2, 0.3, 32, True, 1.1, False, 0.5
    ),
    internal(
        "yolo_loss",
        *(floats(1, 14, 2, 2), floats(1, 2, 4, low=0.2, high=0.6), ints(1, 2, high=2, dtype="int32"), None),
        *([14, 16, 28, 25], [0, 1], 2, 0.6, 32, False, 1.1),
    ),
    internal(
        "deformable_conv",
        *(IMAGE, floats(1, 8, 3, 6), floats(2, 2, 2, 2), floats(1, 4, 3, 6), [2, 1], [0, 1], [1, 2], 1, 2, 1),
    ),
    *[legacy(f"elementwise_{name}", X, floats(3), "axis", 0) for name in ("add", "sub", "mul", "div")],
    *[legacy(f"reduce_{name}", X, "dim", [1], "keep_dim", True, "reduce_all", False) for name in ("mean", "sum")],
    legacy("matmul_v2", X, X, "trans_x", False, "trans_y", True),
    legacy("bmm", floats(1, 2, 3), floats(1, 3, 2)),
    legacy("cast", X, "in_dtype", 5, "out_dtype", 6),
    legacy("flip", X, "axis", [1]),
    legacy("gelu", X, "approximate", True),
    legacy("pixel_shuffle", IMAGE, "upscale_factor", 2),
    legacy("relu", X),
    legacy(
        "anchor_generator",
        floats(1, 1, 2, 2),
        "anchor_sizes",
        [8.0],
        "aspect_ratios",
        [0.5, 2.0],
        "variances",
        [0.1] * 4,
    ),
    legacy("box_coder", BOXES, None, BOXES, "code_type", "encode_center_size", "variance", [0.1, 0.1, 0.2, 0.2]),
    legacy(
        "distribute_fpn_proposals",
        *(BOXES, COUNT, 2, 2, "min_level", 2, "max_level", 3, "refer_level", 3, "refer_scale", 4),
    ),
    legacy(
        "generate_proposals_v2",
        *(floats(1, 1, 2, 2), floats(1, 4, 2, 2, low=-0.1, high=0.1), given([[6, 6]]), ANCHORS, floats(2, 2, 1, 4)),
        *("pre_nms_topN", 4, "post_nms_topN", 3, "nms_thresh", 0.7, "min_size", 0.1, "eta", 1.0),
    ),
    legacy("scale", X, "scale", 2.0, "bias", 1.0, "bias_after_scale", False),
    legacy("softmax", X, "axis", 0, "use_cudnn", True),
    legacy("grid_sampler", IMAGE, floats(1, 2, 2, 2), "align_corners", False),
    legacy("roi_align", IMAGE, BOXES, COUNT, "pooled_height", 2, "pooled_width", 3, "aligned", True),
    legacy("softmax_with_cross_entropy", X, ints(3, 1, high=4), "soft_label", False),
    legacy("top_k_v2", X, "k", 2, "largest", False),
    legacy("yolo_box", floats(1, 7, 2, 2), given([[64, 64]], "int32"), "anchors", [4, 6], "class_num", 2),
]


# PaddlePaddle exports these anywhere, but runs them only on a GPU. So they are compared with our own functions.
GPU_ROWS = [
    fused("fused_linear_activation", X, floats(8, 4), floats(8), False, True, "gelu"),
    fused("fused_matmul_bias", X, floats(4, 2), floats(2)),
    fused("fused_rms_norm", X, floats(4), floats(4), 0.1, 1, floats(4), X),
    fused("fused_layer_norm", X, floats(4), floats(4), 0.1, 0.5, 1, floats(4), X),
    Case("gpu", "incubate.softmax_mask_fuse", floats(2, 3, 2, 4), floats(2, 1, 2, 4)),
    Case("gpu", "incubate.softmax_mask_fuse_upper_triangle", floats(1, 2, 3, 3)),
    Case("gpu", "nn.functional.margin_cross_entropy", SHARES, ints(3, high=4), group=False, return_softmax=True),
]
