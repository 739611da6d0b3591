"""Norms, softmaxes and attention against their references."""

import numpy as np
import pytest
from cpu_harness import channels_last, check, compiled, floats, scrambled

from oarlock import ops
from oarlock.ops import group_norms  # noqa: F401
from oarlock.ops.softmaxes import attention_grad

WIDTHS = (1, 3, 15, 16, 17, 63, 64, 65, 150)


def check_norm(rng, name, x, axis):
    scale, bias = (scrambled(rng, floats(rng, x.shape[axis])) for _ in range(2))
    check(name, x, scale, bias, epsilon=1e-2)
    axes = tuple(at for at in range(x.ndim) if at != 1) if axis == 1 else -1
    y = scrambled(rng, floats(rng, *x.shape))
    check(f"{name}_grad", y, x, scale, x.mean(axes), x.var(axes), epsilon=1e-2, tolerance=5e-5)


def test_batch_norm(level):
    rng = np.random.default_rng(0)
    spaces = [(7,), (2, 16), (3, 11), (5, 2, 3), (2, 3, 2, 3), (4, 25, 31), (31,), (1, 5, 13), (2, 17, 9)]
    for channels, (batch, *space) in zip(WIDTHS, spaces):
        x = floats(rng, batch, channels, *space)
        check_norm(rng, "batch_norm", channels_last(x) if channels % 3 else scrambled(rng, x), 1)


def test_group_norm(level):
    rng = np.random.default_rng(11)
    for dims, groups in [
        ((3, 6, 5), 2),
        ((1, 40, 33, 35), 8),
        ((5, 17, 2, 3, 4), 17),
        ((4, 32), 1),
        ((3, 64, 20, 21), 32),
    ]:
        x, y = channels_last(floats(rng, *dims) + 3), scrambled(rng, floats(rng, *dims))
        x.flat[-1], (scale, bias) = np.nan, floats(rng, 2, dims[1])
        _, *statistics = check("group_norm", x, scale, bias, groups=groups, epsilon=1e-3)(x, scale, bias)
        check("group_norm_grad", y, x, scale, *statistics, epsilon=1e-3)


def test_layer_norm(level):
    rng = np.random.default_rng(1)
    for width, lead in zip((*WIDTHS, 20000), [(3,), (4,), (5,), (2, 3), (1,), (300, 2), (9,), (2,), (70,), (2,)]):
        x = floats(rng, *lead, width)
        check_norm(rng, "layer_norm", x if width % 3 else scrambled(rng, x), -1)


@pytest.mark.parametrize("name", ["batch_norm", "layer_norm"])
def test_statistics_keep_their_digits_far_from_zero(name):
    x = floats(np.random.default_rng(2), 100_000, 2) + np.float32(1e4)
    x[0, 0] = 0  # the element that sums start from
    wanted = x.astype(np.float64).mean(0), x.astype(np.float64).var(0)
    x = x if name == "batch_norm" else x.T
    arrays = (x, *np.ones((2, x.shape[1]), np.float32))
    for actual, expected in zip(compiled(name, *arrays, epsilon=1e-5)(*arrays)[1:], wanted):
        np.testing.assert_allclose(actual, expected, rtol=2e-5)


@pytest.mark.parametrize("name", ["batch_norm", "layer_norm"])
def test_norms_pass_nan_and_take_epilogues(name):
    rng = np.random.default_rng(3)
    x, scale, bias = floats(rng, 70, 20), floats(rng, 20), floats(rng, 20)
    x[0, 0], x[40, 17], x[32, 5] = np.inf, np.nan, -np.inf
    check(name, x, scale, bias, epsilon=1e-5)
    plan = check(lambda x, s, b: ops.relu(getattr(ops, name)(x, s, b, epsilon=1e-5)[0] + x), x, scale, bias)
    assert "relu" in plan.steps[-1].label and name in plan.steps[-1].label
    check(name, x[:0], scale, bias, epsilon=1e-5, host_steps=True)


def test_batch_norm_inference_is_one_pass():
    rng = np.random.default_rng(4)
    x, vectors = channels_last(floats(rng, 2, 20, 5, 6)), np.abs(floats(rng, 4, 20))
    plan = check("batch_norm_inference", x, *vectors, epsilon=1e-5)
    assert sum(step.traffic >= x.nbytes for step in plan.steps) == 1


def test_softmaxes(level):
    rng = np.random.default_rng(5)
    for width in WIDTHS:
        axis = int(rng.integers(3))
        x, y = (np.moveaxis(floats(rng, 3, 40, width), -1, axis) * 5 for _ in range(2))
        x = scrambled(rng, x) if width % 5 == 0 else x
        for name in ("softmax", "log_softmax"):
            out = check(name, x, axis=axis)(x)[0]
            check(f"{name}_grad", y, out, axis=axis)


def test_softmaxes_of_extremes(level):
    x = floats(np.random.default_rng(6), 6, 21)
    x[0, 20], x[1, 0], x[2], x[3, 1:], x[4, 3] = np.nan, np.inf, -np.inf, -np.inf, 1000
    x[5] -= 1e4
    check("softmax", x, axis=1)
    check("log_softmax", x, axis=1)
    check("softmax", x[:0], axis=1, host_steps=True)


def test_cross_entropy(level):
    rng = np.random.default_rng(7)
    for width in WIDTHS[1:]:
        x, labels = scrambled(rng, floats(rng, 90, width) * 4), rng.integers(-1, width + 1, 90)
        x[3, 0], labels[:2] = np.nan, (-100, 1 << 40)
        check("cross_entropy", x, labels)
        check("cross_entropy_grad", scrambled(rng, floats(rng, 90)), x, labels)


def heads(rng, batch, count, length, width):
    x = floats(rng, batch, length, count, width).transpose(0, 2, 1, 3)
    return scrambled(rng, x) if rng.random() < 0.2 else x


def check_attention(rng, queries, keys, width, value_width, mask=None):
    inputs = [heads(rng, 2, 3, *dims) for dims in ((queries, width), (keys, width), (keys, value_width))]
    inputs += [] if mask is None else [mask]
    out, log_total = check("attention", *inputs, scale=0.3)(*inputs)
    assert out.transpose(0, 2, 1, 3).flags.c_contiguous
    check("attention_grad", heads(rng, 2, 3, queries, value_width), out, log_total, *inputs, scale=0.3, tolerance=3e-5)


def test_attention(level):
    rng = np.random.default_rng(8)
    for sizes in [(4, 2, 1, 3), (31, 7, 15, 15), (32, 8, 16, 32), (33, 9, 17, 8), (17, 50, 33, 70), (70, 13, 64, 31)]:
        check_attention(rng, *sizes)


@pytest.mark.parametrize("dims", [(2, 1, 1, 11), (37, 11), (2, 3, 37, 11), (37, 1), (1,)])
def test_attention_masks(dims):
    rng = np.random.default_rng(9)
    mask = floats(rng, *dims)
    if dims[-1] > 1:
        mask[..., 2], mask[..., 10] = -np.inf, -1e9
    check_attention(rng, 37, 11, 8, 8, mask)


def test_attention_passes_nan_and_keeps_no_scores():
    rng = np.random.default_rng(10)
    query, key, value = (heads(rng, 1, 2, 1030, 4) for _ in range(3))
    query[0, 0, 7, 1] = value[0, 1, 599, 2] = np.nan
    plan = check("attention", query, key, value, scale=0.5)
    assert max(step.traffic for step in plan.steps) < 4 * 1030 * 1030


def test_attention_skips_keys_that_a_mask_hides(level):
    rng = np.random.default_rng(12)
    causal = np.triu(np.full((75, 75), -np.inf, np.float32), 1)
    check_attention(rng, 75, 75, 8, 8, causal)
    causal[3], causal[70] = -1e9, -np.inf  # rows that hide everything
    inputs = [heads(rng, 1, 2, 75, 8) for _ in range(3)]
    check("attention", *inputs, causal, scale=0.3)


def test_a_query_with_one_key_gets_no_gradient():
    rng = np.random.default_rng(0)
    y, query, key, value = (100 * floats(rng, 2, 3, rows, 20) for rows in (2, 2, 1, 1))

    def gradients(y, query, key, value):
        return attention_grad(y, *ops.attention(query, key, value, scale=0.2), query, key, value, scale=0.2)[:2]

    assert not any(grad.any() for grad in compiled(gradients, y, query, key, value)(y, query, key, value))
