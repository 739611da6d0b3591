"""Gradients against finite differences: where Paddle's are wrong or absent, of the second order, and at the edges."""

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import nn


def tensor(values, dtype="int64"):
    return paddle.to_tensor(values, dtype)


def recurrent(kind, **options):
    layer = kind(2, 2, direction="bidirect", **options).astype("float64")
    return lambda x: layer(x, sequence_length=tensor([19, 7]))[0]


SMOOTH = {
    "group_norm": (lambda: lambda x: F.group_norm(x, 2), [(2, 4, 3, 1)]),
    "instance_norm": (lambda: lambda x, w: F.instance_norm(x, weight=w, data_format="NHWC"), [(2, 2, 3, 2), (2,)]),
    "rms_norm": (lambda: lambda x, w: F.rms_norm(x, [3], w)[0], [(2, 3), (3,)]),
    "gaussian_nll": (lambda: lambda x, y, v: F.gaussian_nll_loss(x, y, v * v + 0.1), [(2, 3)] * 3),
    "resize_to_one": (lambda: lambda x: F.interpolate(x * x, [1], mode="linear"), [(1, 2, 4)]),
    "bicubic": (lambda: lambda x: F.interpolate(x * x, [5, 2], mode="bicubic", antialias=True), [(1, 1, 3, 6)]),
    "grid_sample": (lambda: F.grid_sample, [(1, 2, 3, 3), (1, 2, 2, 2)]),
    "activations": (lambda: lambda x: F.mish(x) + F.softplus(x) + F.celu(x) + F.log_sigmoid(x) + F.softsign(x), [(7,)]),
    "normalize": (lambda: lambda x: F.normalize(x, 3), [(2, 3)]),
    "smoothed": (lambda: lambda x: F.cross_entropy(x, tensor([1, 0]), ignore_index=0, label_smoothing=0.1), [(2, 3)]),
    "lstm": (lambda: recurrent(nn.LSTM), [(2, 19, 2)]),
    "gru": (lambda: recurrent(nn.GRU), [(2, 19, 2)]),
    "projected_lstm": (lambda: recurrent(nn.LSTM, proj_size=1), [(2, 19, 2)]),
}


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("name", SMOOTH)
def test_gradient_along_a_random_direction(name, order):
    build, shapes = SMOOTH[name]
    paddle.seed(0)
    function, rng = build(), np.random.default_rng(0)
    points, directions = ([rng.uniform(-1, 1, shape) for shape in shapes] for _ in range(2))

    def slope(step, order):
        inputs = [paddle.to_tensor(x + step * d, stop_gradient=False) for x, d in zip(points, directions)]
        out = function(*inputs)
        value = (out * paddle.to_tensor(np.random.default_rng(1).normal(size=out.shape))).sum()
        for left in reversed(range(order)):
            grads = paddle.grad(value, inputs, create_graph=left > 0, allow_unused=True)
            value = sum((grad * paddle.to_tensor(d)).sum() for grad, d in zip(grads, directions) if grad is not None)
        return float(value)

    expected = (slope(1e-6, order - 1) - slope(-1e-6, order - 1)) / 2e-6
    assert slope(0, order) == pytest.approx(expected, rel=1e-5, abs=1e-7)


FAR = [-1e30, -200, 200, 1e30]
TAILS = {
    "mish": [0, 0, 1, 1],
    "softplus": [0, 0, 1, 1],
    "elu": [0, 0, 1, 1],
    "celu": [0, 0, 1, 1],
    "silu": [0, 0, 1, 1],
}
TAILS |= {"gelu": [0, 0, 1, 1], "log_sigmoid": [1, 1, 0, 0], "tanhshrink": [1, 1, 1, 1], "hardswish": [0, 0, 1, 1]}


@pytest.mark.parametrize("name", TAILS)
def test_slopes_far_out_on_the_tails(name):
    x = paddle.to_tensor(FAR, "float32", stop_gradient=False)
    out = getattr(F, name)(x)
    out.sum().backward()
    assert np.isfinite(out.numpy()).all()
    np.testing.assert_allclose(x.grad.numpy(), TAILS[name], atol=1e-6)


@pytest.mark.parametrize(
    "name",
    "relu relu6 leaky_relu elu selu celu gelu silu mish hardtanh hardsigmoid hardswish hardshrink softshrink "  # noqa: SIM905
    "tanhshrink thresholded_relu softplus softsign log_sigmoid".split(),
)
def test_nan_passes_through(name):
    assert np.isnan(getattr(F, name)(paddle.to_tensor([np.nan, 1.0])).numpy()).tolist() == [True, False]


AT_ZERO = {
    "normalize": lambda x: F.normalize(x, epsilon=1.0),
    "cosine_similarity": lambda x: F.cosine_similarity(x, x + 1),
    "pairwise_distance": lambda x: F.pairwise_distance(x, x * 2, 0.5, 0.0),
    "lp_pool": lambda x: F.lp_pool1d(x[None], 2, 2),
    "kl_div": lambda x: F.kl_div(x.log(), x).detach() + F.kl_div(x, x),
    "focal": lambda x: F.sigmoid_focal_loss(x + 200, paddle.ones_like(x), gamma=0.5),
    "probabilities": lambda x: F.binary_cross_entropy(x, paddle.ones_like(x)),
    "masked_logits": lambda x: F.cross_entropy(
        x + paddle.to_tensor([0, -np.inf]), paddle.eye(2)[[0, 0]], soft_label=True
    ),
    "blind_query": lambda x: F.scaled_dot_product_attention(*[x[None, :, None]] * 3, tensor([[1, 0], [0, 0]], "bool")),
}


@pytest.mark.parametrize("name", AT_ZERO)
def test_finite_at_zero(name):
    x = paddle.to_tensor(np.zeros((2, 2), "float32"), stop_gradient=False)
    out = AT_ZERO[name](x)
    out.sum().backward()
    assert np.isfinite(out.numpy()).all() and np.isfinite(x.grad.numpy()).all()
