"""Depthwise convolution and pooling against their references."""

import numpy as np
import pytest
from cpu_harness import channels_last, check, floats, scrambled

import paddle
from oarlock import ops
from oarlock.ops import resize  # noqa: F401
from oarlock.ops.windows import output_size

CHANNELS = (16, 17, 24, 31, 32, 33, 50)
# The window, stride and dilation of the last axis, on which kernels are specialised.
SLIDES = [(3, 1, 1), (5, 2, 1), (2, 3, 2)]


def random_geometry(rng, last, rank, largest_pad=4):
    """A window with random sizes along the other axes, and a space that it fits."""
    window, strides, dilations = zip(*[tuple(rng.integers(1, 4, 3).tolist()) for _ in range(rank - 1)], last)
    pads = tuple(tuple(rng.integers(0, largest_pad + 1, 2).tolist()) for _ in range(rank))
    least = [max(1, (taps - 1) * gap + 1 - sum(pad)) for taps, gap, pad in zip(window, dilations, pads)]
    extra = [
        *rng.integers(0, 6, rank - 1),
        rng.choice([0, 1, 2, 6, 7, 8, 15, 16, 26]) * last[1] + rng.integers(last[1]),
    ]
    size = tuple(int(a + b) for a, b in zip(least, extra))
    return size, window, {"strides": strides, "pads": pads, "dilations": dilations}


def image(rng, *dims):
    x = floats(rng, *dims)
    return scrambled(rng, x) if rng.random() < 0.25 else channels_last(x)


def check_depthwise(rng, slide, channels, rank, batch=2):
    size, window, geometry = random_geometry(rng, slide, rank)
    x, y = image(rng, batch, channels, *size), image(rng, batch, channels, *output_size(size, window, **geometry))
    weight = scrambled(rng, floats(rng, channels, 1, *window))
    plans = [
        check("conv", x, weight, floats(rng, channels), groups=channels, **geometry),
        check("conv_transpose", y, weight, size=size, groups=channels, **geometry),
        check("conv_weight_grad", x, y, window=window, groups=channels, **geometry),
    ]
    assert all(any("depthwise" in step.label for step in plan.steps) for plan in plans)


def test_depthwise_and_its_gradients(level):
    rng = np.random.default_rng(0)
    for slide in SLIDES if level.registers == 32 else SLIDES[1:2]:
        for rank in (1, 2, 2, 2, 2, 3):
            check_depthwise(rng, slide, int(rng.choice(CHANNELS)), rank)


@pytest.mark.parametrize(("slide", "channels"), [((3, 1, 1), 3), ((1, 2, 1), 12), ((24, 1, 1), 16)])
def test_depthwise_with_few_channels_or_a_wide_window(slide, channels):
    check_depthwise(np.random.default_rng(1), slide, channels, 2)


@pytest.mark.parametrize(("slide", "channels"), [((3, 1, 1), 64), ((3, 2, 1), 70), ((5, 1, 1), 128)])
def test_depthwise_with_many_channels(slide, channels):
    check_depthwise(np.random.default_rng(1), slide, channels, 2)


SAME = {"strides": (1, 1), "pads": ((1, 1), (1, 1)), "dilations": (1, 1)}


@pytest.mark.parametrize("activation", [ops.relu, ops.silu])
def test_depthwise_epilogues_on_many_tasks(activation):
    rng = np.random.default_rng(2)
    x, weight, bias = channels_last(floats(rng, 3, 40, 30, 21)), floats(rng, 40, 1, 3, 3), floats(rng, 40)
    x[1, 5, 7, 20] = np.nan
    plan = check(lambda x, w, b: activation(ops.conv(x, w, b, groups=40, **SAME)) + x, x, weight, bias)
    assert len(plan.steps) == 2
    check("conv_weight_grad", np.nan_to_num(x), floats(rng, *x.shape), window=(3, 3), groups=40, **SAME)


def test_empty_batches():
    x = np.zeros((0, 4, 5, 5), np.float32)
    check("conv", x, np.ones((4, 1, 3, 3), np.float32), groups=4, host_steps=True, **SAME)
    check("conv_weight_grad", x, x, window=(3, 3), groups=4, host_steps=True, **SAME)
    check("max_pool", x, window=(3, 3), host_steps=True, **SAME)
    check("sum_pool", x, window=(3, 3), scale=1.0, host_steps=True, **SAME)


def test_an_empty_result_costs_nothing_however_large_the_window():
    x = paddle.zeros([0, 4, 3, 4, 3]).requires_grad_()
    weight = paddle.zeros([4, 0, 9000, 9000, 9000]).requires_grad_()
    out = paddle.nn.functional.conv3d_transpose(x, weight)
    assert out.shape == [0, 0, 9002, 9003, 9002]
    assert [grad.shape for grad in paddle.grad(out, [x, weight])] == [x.shape, weight.shape]
    images = paddle.zeros([0, 1, 9000, 9000]).requires_grad_()
    for pool in paddle.nn.functional.max_pool2d, paddle.nn.functional.avg_pool2d:
        assert paddle.grad(pool(images, 9000), images)[0].shape == images.shape


def check_pools(rng, x, window, geometry):
    y = image(rng, *x.shape[:2], *output_size(x.shape[2:], window, **geometry))
    check("max_pool", x, window=window, tolerance=0, **geometry)
    check("max_pool_grad", y, x, window=window, **geometry)
    check("sum_pool", x, window=window, scale=0.3, **geometry)
    check("sum_pool_grad", y, size=x.shape[2:], window=window, scale=0.3, **geometry)


def with_ties_and_nan(rng, x):
    x[...] = np.where(rng.random(x.shape) < 0.02, np.nan, np.round(x))
    return x


def test_pools_and_their_gradients(level):
    rng = np.random.default_rng(3)
    for slide, rank in [((3, 2, 1), 2), ((6, 3, 1), 1), ((2, 1, 2), 3)][: 3 if level.registers == 32 else 2]:
        size, window, geometry = random_geometry(rng, slide, rank, largest_pad=0 if rank == 3 else 1)
        check_pools(rng, with_ties_and_nan(rng, image(rng, 2, int(rng.choice(CHANNELS)), *size)), window, geometry)


@pytest.mark.parametrize(
    ("dims", "window", "stride", "pad"),
    [((3, 35, 28, 28), 2, 2, 0), ((2, 1, 9, 11), 2, 2, 0), ((5, 20, 31, 30), 3, 2, 1), ((2, 6, 14, 7), 7, 7, 0)],
)
def test_usual_pools(dims, window, stride, pad):
    rng = np.random.default_rng(4)
    geometry = {"strides": (stride,) * 2, "pads": ((pad, pad),) * 2, "dilations": (1, 1)}
    check_pools(rng, with_ties_and_nan(rng, image(rng, *dims)), (window, window), geometry)


@pytest.mark.parametrize(
    ("mode", "align", "antialias", "source", "size"),
    [
        ("nearest", "origin", False, (9, 20), (18, 40)),
        ("nearest", "corners", False, (2, 5, 3), (3, 2, 7)),
        ("linear", "centres", False, (7, 5), (14, 23)),
        ("linear", "corners", False, (19,), (1,)),
        ("linear", "centres", True, (20, 31), (6, 4)),
        ("cubic", "centres", False, (6, 1), (6, 9)),
    ],
)
def test_resize_and_its_gradient(mode, align, antialias, source, size):
    rng = np.random.default_rng(5)
    attrs = {"size": size, "factors": (None,) * len(size), "mode": mode, "align": align, "antialias": antialias}
    channels = int(rng.choice(CHANNELS)) if mode == "linear" else 3
    assert check("resize", image(rng, 2, channels, *source), **attrs).steps[-1].label == "resize"
    check("resize_grad", image(rng, 2, channels, *size), source=source, **attrs)


@pytest.mark.parametrize(("channels", "times", "stride"), [(2, 2, 1), (5, 3, 2), (32, 4, 1)])
def test_several_filters_for_each_channel(level, channels, times, stride):
    rng, geometry = np.random.default_rng(0), {"pads": ((1, 1), (1, 0)), "dilations": (1, 1)}
    arrays = floats(rng, 2, channels, 21, 19), floats(rng, channels * times, 1, 3, 3), floats(rng, channels * times)
    launch = check("conv", *arrays, groups=channels, strides=(stride, stride), **geometry)
    assert launch.steps[-1].label.startswith("depthwise")
