"""Operators that only earlier exporters write, and that deployed models still hold."""

from case_table import H, N, T, W, boxes, case, floats, given, ints, unit

import paddle as P

M, CUBE, IMAGE = floats(N, 4), floats(N, 3, T), floats(N, 2, H, W)
OUT, WITH_SHAPE = {"Out": "float32"}, {"Out": "float32", "XShape": "float32"}


def raw(kind, inputs, outputs, **attrs):
    block = P.static.default_main_program().current_block()
    made = {
        slot: block.create_var(name=P.utils.unique_name.generate(kind), dtype=dtype) for slot, dtype in outputs.items()
    }
    block.append_op(type=kind, inputs=inputs, outputs=made, attrs=attrs)
    return list(made.values())


def old(kind, slots, *inputs, outputs=OUT, name="", keep=1, **attrs):
    def run(*xs):
        return raw(kind, dict(zip(slots.split(), xs)), outputs, **attrs)[:keep]

    case(f"old_{kind}{name}", run, *inputs, only=2)


old("elementwise_add", "X Y", IMAGE, floats(2), axis=1)
old("elementwise_sub", "X Y", floats(N, 3), CUBE, axis=0)
old("elementwise_mul", "X Y", IMAGE, floats(N, 2), axis=0)
old("mul", "X Y", floats(N, 2, 3, 2), floats(6, 2), x_num_col_dims=2)
old("matmul", "X Y", CUBE, CUBE, transpose_Y=True, alpha=0.5)
old("fc", "Input W Bias", floats(N, 2, 3), floats(6, 2), floats(2), in_num_col_dims=1, activation_type="relu")
old("reshape", "X", CUBE, shape=[0, -1])
old("transpose", "X", CUBE, axis=[1, 0, 2])
old("flatten2", "X", CUBE, outputs=WITH_SHAPE, axis=2)
old("expand", "X", M, expand_times=[2, 3])
old("lookup_table", "W Ids", floats(3, 2), ints(N, 2, 1), padding_idx=0)
old("top_k", "X", M, outputs={"Out": "float32", "Indices": "int64"}, keep=2, k=2)
old("fill_constant_batch_size_like", "Input", CUBE, shape=[2, 1], input_dim_idx=2, output_dim_idx=1, value=1.5, dtype=5)
old("fill_zeros_like", "X", M)
old("affine_channel", "X Scale Bias", IMAGE, floats(2), floats(2), data_layout="NCHW")
old("bilinear_interp", "X", floats(1, 1, H, W), scale=1.5, align_corners=False, align_mode=0, interp_method="bilinear")
old("nearest_interp", "X", floats(1, 1, H, W), out_h=3, out_w=5, align_corners=True, interp_method="nearest")
old("lrn", "X", floats(N, 4, 2, 2), outputs={"Out": "float32", "MidOut": "float32"}, n=3, alpha=0.2, k=1.5)
old("norm", "X", CUBE, outputs={"Out": "float32", "Norm": "float32"}, axis=1, epsilon=0.01)
old("shuffle_channel", "X", floats(N, 6, 1, 2), group=2)
old("reverse", "X", CUBE, axis=[1, 2])
old("cumsum", "X", CUBE, axis=2, exclusive=True, reverse=True)
old("mean", "X", CUBE)
old("is_empty", "X", CUBE, outputs={"Out": "bool"})
old("pool2d", "X", IMAGE, pooling_type="max", ksize=[2, 2], global_pooling=True, paddings=[1, 1])
old("prelu", "X Alpha", floats(N, 2, 3), floats(1, 2, 3), mode="element")
old("clip_by_norm", "X", M, max_norm=1.0)
old("iou_similarity", "X Y", boxes(T), boxes(2), box_normalized=False)
old(
    "anchor_generator",
    "Input",
    floats(1, 1, N, 2),
    outputs={"Anchors": "float32", "Variances": "float32"},
    keep=2,
    anchor_sizes=[8.0, 16.0],
    aspect_ratios=[0.5, 1.0],
    stride=[4.0, 6.0],
    variances=[0.1, 0.1, 0.2, 0.2],
)
old(
    "density_prior_box",
    "Input Image",
    floats(1, 1, N, 2),
    floats(1, 1, 8, 8),
    outputs={"Boxes": "float32", "Variances": "float32"},
    keep=2,
    densities=[2, 1],
    fixed_sizes=[2.0, 4.0],
    fixed_ratios=[1.0, 2.0],
    variances=[0.1, 0.1, 0.2, 0.2],
    clip=True,
)
old("multiclass_nms", "BBoxes Scores", boxes(N, 8), unit(N, 3, 8), score_threshold=0.3, nms_top_k=5, keep_top_k=6)
old(
    "multiclass_nms",
    "BBoxes Scores",
    boxes(N, 8),
    unit(N, 3, 8),
    name="_empty",
    score_threshold=3.0,
    nms_top_k=5,
    keep_top_k=6,
)


def quantized(kind, x, scale, **attrs):
    inputs = {"X": x, "Scale": scale, "ZeroPoint": P.zeros_like(scale)}
    return raw(kind, inputs, {"Y": "float32"}, bit_length=8, is_test=True, **attrs)[0]


case(
    "old_quantize",
    lambda x, s: [
        quantized("dequantize_linear", quantized("quantize_linear", x, s, quant_axis=-1), s, quant_axis=-1),
        quantized("quantize_linear", x, s, quant_axis=-1, only_observer=True),
    ],
    M,
    given([1.5], "float32"),
    only=2,
)
case(
    "old_quantize_channels",
    lambda x, s: quantized("dequantize_linear", quantized("quantize_linear", x, s, quant_axis=1), s, quant_axis=1),
    M,
    unit(4),
    only=2,
)
SCALED = {"Out": "float32", "OutScale": "float32"}
old("fake_quantize_dequantize_abs_max", "X", M, outputs=SCALED, bit_length=8)
old("fake_channel_wise_quantize_dequantize_abs_max", "X", floats(3, 4), outputs=SCALED, bit_length=8, quant_axis=1)
old(
    "fake_quantize_dequantize_moving_average_abs_max",
    "X InScale",
    M,
    given([1.5], "float32"),
    outputs=SCALED,
    bit_length=8,
    is_test=True,
)
old("moving_average_abs_max_scale", "X", M, outputs=SCALED, is_test=True)
