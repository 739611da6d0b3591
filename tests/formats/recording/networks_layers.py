"""Networks made of layers and their functions."""

from case_table import H, N, T, W, case, floats, given, ints, unit
from networks_tensors import each

import paddle as P
import paddle.nn.functional as F
from paddle import nn

M, IMAGE, LAST = floats(N, 8, low=-7, high=7), floats(N, 2, H, W), floats(N, H, W, 2)
LINE, VOLUME, SEQUENCE = floats(N, 2, W), floats(1, 2, 3, T, 3), floats(N, T, 4)


def layer(name, make, *inputs, **options):
    def run(*xs):
        made = make()
        made.eval()
        return P.utils.flatten(made(*xs))

    case(name, run, *inputs, **options)


def sizes(x):
    return [P.shape(x)[2] + 1, P.shape(x)[3] * 2]


case("activations", each("relu relu6 sigmoid silu swish mish gelu hardswish hardsigmoid softsign softplus", F), M)
case(
    "activations_rare",
    each("elu selu celu hardtanh hardshrink softshrink tanhshrink log_sigmoid thresholded_relu", F),
    M,
)
case(
    "activation_options",
    lambda x: [
        F.gelu(x, True),
        F.leaky_relu(x, 0.3),
        F.elu(x, 0.5),
        F.softplus(x, 2, 3),
        F.hardtanh(x, -2, 3),
        F.glu(x),
    ],
    M,
)
case("softmax", lambda x: [F.softmax(x), F.softmax(x, 1), F.log_softmax(x, 1), F.maxout(x.unsqueeze(-1), 2)], LINE)
case(
    "dropout",
    lambda x: [F.dropout(x, 0.25, training=False), F.dropout(x, 0.25, training=False, mode="downscale_in_infer")],
    M,
)
case("swiglu", lambda x: [P.incubate.nn.functional.swiglu(x), P.incubate.nn.functional.swiglu(x, x + 1)], M, only=3)
layer("prelu", lambda: nn.Sequential(nn.PReLU(2), nn.PReLU()), IMAGE)
layer("prelu_last", lambda: nn.PReLU(2, data_format="NHWC"), LAST)
layer("linear", lambda: nn.Linear(4, 3), SEQUENCE)
layer("bilinear", lambda: nn.Bilinear(3, 2, 2), floats(N, 3), floats(N, 2))
layer("embedding", lambda: nn.Embedding(4, 3, padding_idx=1), ints(N, T, high=4))

layer("conv1d", lambda: nn.Conv1D(2, 3, 3, 2, 2, dilation=2), LINE)
layer("conv2d", lambda: nn.Conv2D(2, 2, (3, 2), (2, 1), [1, 0, 2, 1]), IMAGE)
layer("conv2d_same", lambda: nn.Conv2D(2, 4, 3, 2, "SAME", groups=2), IMAGE)
layer("conv2d_valid", lambda: nn.Conv2D(2, 1, 2, 1, "VALID", dilation=2), IMAGE)
layer("conv2d_last", lambda: nn.Conv2D(2, 3, 3, 2, 1, data_format="NHWC"), LAST)
layer("conv2d_reflect", lambda: nn.Conv2D(2, 1, 3, 1, 1, padding_mode="reflect"), IMAGE)
layer("conv3d", lambda: nn.Conv3D(2, 2, 2, (1, 2, 1), (0, 1, 0)), VOLUME)
layer("conv1d_transpose", lambda: nn.Conv1DTranspose(2, 3, 4, 2, 1), LINE)
layer("conv2d_transpose", lambda: nn.Conv2DTranspose(2, 1, 3, (2, 1), (1, 2), (1, 0), dilation=(1, 2)), IMAGE)
layer("conv2d_transpose_same", lambda: nn.Conv2DTranspose(2, 2, 3, (2, 1), "SAME", groups=2), IMAGE)
layer("conv2d_transpose_last", lambda: nn.Conv2DTranspose(2, 1, 2, 2, data_format="NHWC"), LAST)
layer("conv3d_transpose", lambda: nn.Conv3DTranspose(2, 1, 2, (1, 2, 1), 1), VOLUME)
case("conv2d_transpose_sized", lambda x: nn.Conv2DTranspose(2, 1, 3, 2)(x, output_size=[6, 7]), floats(N, 2, 2, 3))

case(
    "pool1d",
    lambda x: [F.max_pool1d(x, 2), F.avg_pool1d(x, 3, 2, 1), F.adaptive_avg_pool1d(x, 2), F.adaptive_max_pool1d(x, 2)],
    LINE,
)
case(
    "pool2d",
    lambda x: [
        F.max_pool2d(x, 3, 2, 1, ceil_mode=True),
        F.avg_pool2d(x, 3, 2, 1, True, False),
        F.avg_pool2d(x, 3, 2, 1, True),
        F.avg_pool2d(x, 3, 2, "SAME"),
        F.max_pool2d(x, 2, 2, "VALID"),
    ],
    IMAGE,
)
case(
    "pool2d_adaptive",
    lambda x: [
        F.adaptive_avg_pool2d(x, 1),
        F.adaptive_avg_pool2d(x, (3, 2)),
        F.adaptive_max_pool2d(x, 1),
        *F.adaptive_max_pool2d(x, 2, True),
    ],
    IMAGE,
)
case(
    "pool2d_last",
    lambda x: [F.max_pool2d(x, 2, data_format="NHWC"), F.adaptive_avg_pool2d(x, 1, data_format="NHWC")],
    LAST,
)
case(
    "pool3d",
    lambda x: [
        F.max_pool3d(x, 2, 1),
        F.avg_pool3d(x, 2, 2, 1),
        F.adaptive_avg_pool3d(x, (1, 2, 2)),
        F.adaptive_max_pool3d(x, 1),
    ],
    VOLUME,
)
case("unpool", lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_mask=True), 2), floats(N, 1, 4, 4))

layer("batch_norm1d", lambda: nn.BatchNorm1D(8), M)
layer("batch_norm2d", lambda: nn.BatchNorm2D(2, epsilon=0.001), IMAGE)
layer("batch_norm_last", lambda: nn.BatchNorm2D(2, data_format="NHWC"), LAST)
layer("batch_norm_act", lambda: nn.BatchNorm(2, act="relu"), IMAGE)
layer(
    "layer_norm",
    lambda: nn.Sequential(nn.LayerNorm([2, 3]), nn.LayerNorm(3, 0.001, weight_attr=False, bias_attr=False)),
    floats(N, 2, 3),
)
layer("group_norm", lambda: nn.GroupNorm(2, 4), floats(N, 4, T, 2))
layer("group_norm_last", lambda: nn.GroupNorm(2, 4, data_format="NHWC"), floats(N, T, 2, 4))
layer("instance_norm", lambda: nn.InstanceNorm2D(2), IMAGE)
layer("instance_norm_plain", lambda: nn.InstanceNorm1D(2, weight_attr=False, bias_attr=False), LINE)
layer("local_response_norm", lambda: nn.LocalResponseNorm(3, 0.5), floats(N, 4, 2, 2))
layer("spectral_norm", lambda: nn.SpectralNorm([3, 4], 1, 2), floats(3, 4))

for mode in ("nearest", "bilinear", "bicubic"):
    case(
        f"resize_{mode}",
        lambda x, m=mode: [
            F.interpolate(x, [3, 4], mode=m),
            F.interpolate(x, scale_factor=[1.5, 0.7], mode=m),
            F.interpolate(x, sizes(x), mode=m),
        ],
        floats(N, 1, H, W),
    )
case(
    "resize_aligned",
    lambda x: (
        [F.interpolate(x, [3, 4], mode=m, align_corners=True) for m in ("bilinear", "bicubic")]
        + [F.interpolate(x, [3, 4], mode="bilinear", align_mode=1)]
    ),
    IMAGE,
)
case(
    "resize_by_input",
    lambda x, s, f: [F.interpolate(x, s, mode="bilinear"), F.interpolate(x, scale_factor=f)],
    floats(1, 1, H, W),
    given([3, 4]),
    given([2.0, 1.0], "float32"),
)
case(
    "resize_last",
    lambda x: [F.interpolate(x, [3, 2], mode=m, data_format="NHWC") for m in ("nearest", "bilinear")],
    LAST,
)
case("resize_linear", lambda x: F.interpolate(x, [5], mode="linear", data_format="NCW"), LINE)
case(
    "resize_volume",
    lambda x: [F.interpolate(x, [2, 2, 4], mode=m, data_format="NCDHW") for m in ("trilinear", "nearest")],
    VOLUME,
)
for mode in ("constant", "reflect", "replicate", "circular"):
    case(
        f"pad_{mode}",
        lambda x, m=mode: [F.pad(x, [1, 2, 0, 1], m, 0.5), F.pad(x[:, 0], [2, 1], m, data_format="NLC")],
        floats(1, 1, H, W),
    )
case(
    "pad_all",
    lambda x: [F.pad(x, [0, 1, 2, 0], value=3.0), F.pad(x[None, None], P.stack([P.shape(x)[0]] * 4).astype("int32"))],
    floats(N, 3),
)
case(
    "grid_sample",
    lambda x, g: [
        F.grid_sample(x, g),
        F.grid_sample(x, g, "nearest", "border", False),
        F.grid_sample(x, g, "bilinear", "reflection", False),
    ],
    IMAGE,
    floats(N, 2, 3, 2, low=-1.3, high=1.3),
)
case(
    "affine_grid",
    lambda t: [F.affine_grid(t, [2, 1, 2, 3]), F.affine_grid(t, P.to_tensor([2, 1, 3, 2], "int32"), False)],
    floats(2, 2, 3),
)
case(
    "shuffles",
    lambda x: [
        F.pixel_shuffle(x, 2),
        F.pixel_unshuffle(x, 2),
        F.channel_shuffle(x, 2),
        F.temporal_shift(P.concat([x, -x]), 2),
    ],
    floats(N, 4, 2, 2),
)
case(
    "shuffles_last",
    lambda x: [F.pixel_shuffle(x, 2, "NHWC"), F.pixel_unshuffle(x, 2, "NHWC"), F.channel_shuffle(x, 2, "NHWC")],
    floats(N, 2, 2, 4),
)
case("unfold", lambda x: [F.unfold(x, 2, 2, [1, 0, 0, 1]), F.fold(F.unfold(x, 2), [3, 4], 2)], floats(2, 1, 3, 4))

layer("lstm", lambda: nn.LSTM(4, 2, 2, "bidirect"), SEQUENCE)
layer("gru", lambda: nn.GRU(4, 3, time_major=True), SEQUENCE)
layer("simple_rnn", lambda: nn.SimpleRNN(4, 3, 2, activation="relu"), SEQUENCE)
layer("simple_rnn_tanh", lambda: nn.SimpleRNN(4, 3), SEQUENCE)
case(
    "gru_lengths", lambda x, n: nn.GRU(4, 2, direction="bidirect")(x, sequence_length=n), floats(2, T, 4), given([3, 1])
)
layer("lstm_cell", lambda: nn.LSTMCell(8, 2), M)
layer("cell_in_a_loop", lambda: nn.RNN(nn.GRUCell(4, 2), is_reverse=True), SEQUENCE)
layer("attention", lambda: nn.MultiHeadAttention(4, 2), SEQUENCE)
layer("transformer", lambda: nn.Transformer(4, 2, 1, 1, 4, normalize_before=True), SEQUENCE, floats(N, 2, 4))
case(
    "scaled_attention",
    lambda q: F.scaled_dot_product_attention(q, q * 2, q + 1, is_causal=True, training=False),
    floats(N, T, 2, 2),
    only=3,
)
case("cross_entropy", lambda x, y: [F.cross_entropy(x, y), F.mse_loss(x, x * 2), F.l1_loss(x, x * 2)], M, ints(N))
case(
    "binary_entropy",
    lambda x, y: [F.binary_cross_entropy(x, y), F.binary_cross_entropy_with_logits(x, y)],
    unit(N, 3),
    unit(N, 3),
)
