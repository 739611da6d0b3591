"""One graph, traced with unknown sizes, gives what eager calls give at several sizes, gradients included."""

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import nn


def lengths_of(x):
    return paddle.full([x.shape[0]], 3, "int64")


def zero_labels(x):
    return paddle.zeros_like(x[:, 0], "int64")


def ctc(x):
    labels = paddle.ones([x.shape[0], 2], "int32")
    return F.ctc_loss(x.transpose([1, 0, 2]), labels, lengths_of(x), lengths_of(x) - 1)


ON_IMAGES = {
    "conv": lambda: nn.Conv2D(4, 2, 3, 2, "SAME"),
    "reflected_conv": lambda: nn.Conv2D(4, 2, 3, padding=1, padding_mode="reflect"),
    "conv_transpose": lambda: nn.Conv2DTranspose(4, 2, 3, 2, 1, 1),
    "max_pool": lambda: nn.MaxPool2D(3, 2, ceil_mode=True),
    "avg_pool": lambda: nn.AvgPool2D([6, 2], padding=[0, 1]),
    "unpool": lambda: lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_mask=True), 2, output_size=x.shape[2:]),
    "adaptive_avg": lambda: nn.AdaptiveAvgPool2D([2, 3]),
    "adaptive_max": lambda: nn.AdaptiveMaxPool2D([None, 3]),
    "batch_norm": lambda: nn.BatchNorm2D(4),
    "group_norm": lambda: nn.GroupNorm(2, 4),
    "instance_norm": lambda: nn.InstanceNorm2D(4),
    "local_response": lambda: nn.LocalResponseNorm(3),
    "scaled": lambda: nn.Upsample(scale_factor=1.5, mode="bilinear"),
    "resized_back": lambda: lambda x: x + F.interpolate(F.avg_pool2d(x, 2), paddle.shape(x)[2:]),
    "padded_to_four": lambda: lambda x: F.pad(x, [0, -x.shape[3] % 4, 0, -x.shape[2] % 4]),
    "replicated": lambda: nn.ReplicationPad2D(2),
    "wrapped": lambda: nn.CircularPad2D(2),
    "folded": lambda: lambda x: F.fold(F.unfold(x, 2), x.shape[2:], 2),
    "shuffled": lambda: nn.Sequential(nn.ChannelShuffle(2), nn.PixelShuffle(2), nn.PixelUnshuffle(2), nn.PReLU(4)),
    "warped": lambda: lambda x: F.grid_sample(x, F.affine_grid(x[:, 0, :2, :3], paddle.shape(x))),
    "segmentation": lambda: lambda x: F.cross_entropy(x, zero_labels(x), axis=1, ignore_index=255),
}
ON_SEQUENCES = {
    "encoder": lambda: nn.TransformerEncoderLayer(4, 2, 4, 0.0),
    "causal": lambda: lambda x: F.scaled_dot_product_attention(*[x.unsqueeze(2)] * 3, is_causal=True),
    "lstm": lambda: lambda x, layer=nn.LSTM(4, 2, 2, "bidirect"): layer(x, None, lengths_of(x))[0],  # noqa: B008
    "cell": lambda: lambda x, layer=nn.RNN(nn.GRUCell(4, 2), True): layer(x, None, lengths_of(x))[0],  # noqa: B008
    "ctc": lambda: ctc,
}


@pytest.mark.parametrize("name", ON_IMAGES | ON_SEQUENCES)
def test_one_graph_serves_every_size(name):
    shapes = [(1, 4, 4, 6), (3, 4, 7, 5)] if name in ON_IMAGES else [(1, 3, 4), (2, 6, 4)]
    layer = (ON_IMAGES | ON_SEQUENCES)[name]()

    def with_gradient(x):
        x = x * 1
        x.stop_gradient = False
        out = layer(x)
        return out, paddle.grad((out * out).sum(), x)[0]

    graph = paddle.jit.to_static(
        with_gradient,
        input_spec=[paddle.static.InputSpec([a if a == b else None for a, b in zip(*shapes)])],
        full_graph=True,
    )
    for shape in shapes:
        x = paddle.to_tensor(np.random.default_rng(0).normal(size=shape).astype("float32"))
        for found, expected in zip(graph(x), with_gradient(x)):
            np.testing.assert_allclose(found.numpy(), expected.numpy(), rtol=1e-4, atol=1e-4)
