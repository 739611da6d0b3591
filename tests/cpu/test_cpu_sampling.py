"""Kernels that read images at points, in boxes, in patches and across borders."""

import numpy as np
import pytest
from cpu_harness import channels_last, check, compiled, floats, scrambled

from oarlock import ops
from oarlock.ops import borders, detection_regions, grids, patches  # noqa: F401
from oarlock.ops.composite import images

GEOMETRIES = [
    {"window": (5, 4), "strides": (1, 1), "pads": ((2, 1), (0, 3)), "dilations": (1, 2)},
    {"window": (6, 9), "strides": (6, 9), "pads": ((0, 0), (0, 0)), "dilations": (1, 1)},
    {"window": (17,), "strides": (3,), "pads": ((4, 4),), "dilations": (1,)},
]


def sample(rng, channels, space, points, nearest=False, dtype=np.float32):
    arrange = channels_last if channels > 4 else np.copy
    x, y = (arrange(floats(rng, 2, channels, *dims, dtype=dtype)) for dims in (space, points))
    places = [(rng.integers(-8, 4 * size + 4, (2, *points)) / 4).astype(dtype) for size in space]
    places[0].flat[:4] = np.nan, np.inf, -1e30, 3e9
    check("sample_points", x, *places, nearest=nearest, sides=("start", "end"))
    check("spread_points", y, *places, dims=x.shape, nearest=nearest, sides=("start", "end"))
    if not nearest:
        check("point_slopes", y, x, *places, sides=("start", "end"))


@pytest.mark.parametrize("channels", [3, 37])
def test_points(level, channels):
    sample(np.random.default_rng(0), channels, (6, 7), (29, 9))


def test_other_points():
    rng = np.random.default_rng(0)
    sample(rng, 2, (3, 4, 5), (2, 3, 2), dtype=np.float64)
    sample(rng, 2, (1, 5), (3, 5), nearest=True)
    sample(rng, 16, (4,), (11,), nearest=True)


def regions(rng, dtype=np.float32):
    corners = rng.uniform(-8, 30, (12, 2))
    boxes = np.concatenate([corners, corners + rng.uniform(-3, 25, (12, 2))], 1)
    boxes[0], boxes[1] = (-1e6, -1e6, 1e6, 1e6), (4, 4, 4, 4)
    return floats(rng, 3, 19, 11, 14, dtype=dtype), boxes.astype(dtype), np.int32([5, 0, 7])


@pytest.mark.parametrize(("samples", "aligned", "dtype"), [(0, True, "f"), (2, True, "f"), (0, False, "d")])
def test_roi_align(samples, aligned, dtype):
    rng = np.random.default_rng(0)
    x, *rest = regions(rng, dtype)
    attrs = {"bins": (3, 2), "scale": 0.5, "samples": samples, "aligned": aligned, "host_steps": True}
    assert "roi_align" in [step.label for step in check("roi_mean", x, *rest, **attrs).steps]
    check("roi_mean_grad", floats(rng, 12, 19, 3, 2, dtype=dtype), *rest, dims=x.shape, **attrs)


def test_roi_pool(level):
    x, boxes, counts = regions(np.random.default_rng(0))
    launch = check("roi_argmax", np.round(x), boxes, counts, bins=(3, 2), scale=0.5, host_steps=True)
    assert "roi_pool" in [step.label for step in launch.steps]
    with pytest.raises(ValueError, match="do not add up"):
        compiled("roi_argmax", x, boxes, counts, bins=(3, 2), scale=0.5)(x, boxes, counts + 1)


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_unfold_and_fold(geometry):
    rng, size = np.random.default_rng(0), (13, 20)[-len(geometry["window"]) :]
    x = floats(rng, 2, 3, *size)
    for name in ("unfold", "fold"):
        attrs = geometry if name == "unfold" else {"size": size, **geometry}
        check(name, scrambled(rng, x), **attrs)
        (out,) = compiled(name, x, **attrs)(x)
        (unrolled,) = compiled(getattr(patches, name).decompose, x, **attrs)(x)
        np.testing.assert_allclose(out, unrolled, atol=1e-5)
        x = out


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_large_float64_windows_take_few_steps(geometry):
    rng, size = np.random.default_rng(0), (13, 20)[-len(geometry["window"]) :]
    sliding = {name: value for name, value in geometry.items() if name != "window"}
    x = scrambled(rng, np.round(floats(rng, 2, 3, *size, dtype="d")))
    y = floats(rng, 2, 3, *ops.windows.output_size(size, **geometry), dtype="d")
    weight, bias = floats(rng, 3, 1, *geometry["window"], dtype="d"), floats(rng, 3, dtype="d")
    for name, arrays, attrs in [
        ("max_pool", [x], geometry),
        ("max_pool_grad", [y, x], geometry),
        ("sum_pool", [x], {"scale": 0.1, **geometry}),
        ("sum_pool_grad", [y], {"scale": 0.1, "size": size, **geometry}),
        ("conv", [x, weight, bias], {"groups": 3, **sliding}),
        ("conv_transpose", [y, weight, bias], {"groups": 3, "size": size, **sliding}),
        ("conv_weight_grad", [x, y], {"groups": 3, **geometry}),
    ]:
        assert len(check(name, *arrays, tolerance=1e-12, sides=("end",), **attrs).steps) < 12


def test_roll():
    rng = np.random.default_rng(0)
    x = scrambled(rng, floats(rng, 3, 4, 5, 19))
    for starts in ((0, 0, 0, 0), (0, 1, 5, 7), (1, 2, 3, 4)):
        check("roll", x, starts=starts, tolerance=0)


@pytest.mark.parametrize("channels", [(0, 0), (0, 1)])
@pytest.mark.parametrize(("mode", "numpy_mode"), [("reflect", "reflect"), ("replicate", "edge"), ("circular", "wrap")])
def test_padding_with_own_elements(mode, numpy_mode, channels):
    rng, pads = np.random.default_rng(0), ((0, 0), channels, (3, 1), (2, 18))
    x, attrs = floats(rng, 2, 3, 4, 19), {"starts": (0, 0, 3, 2), "mode": mode}
    sources = np.pad(np.arange(x.size).reshape(x.shape), pads, numpy_mode)
    grad = floats(rng, *sources.shape)
    for arrange in (np.copy, lambda x: scrambled(rng, x)):
        given = arrange(x)
        (found,) = check("extend_edges", given, dims=grad.shape, tolerance=0, **attrs)(given)
        np.testing.assert_array_equal(found, x.ravel()[sources])
        given = arrange(grad)
        (found,) = check("extend_edges_grad", given, dims=x.shape, **attrs)(given)
        np.testing.assert_allclose(found.ravel(), np.bincount(sources.ravel(), grad.ravel()), atol=1e-5)


@pytest.mark.parametrize("function", [images.pixel_shuffle, images.pixel_unshuffle, images.channel_shuffle])
def test_shuffles_keep_the_layout(function):
    x = floats(np.random.default_rng(0), 2, 12, 6, 22)
    for given in (x, channels_last(x)):
        (out,) = check(lambda x: function(x, 2), given, tolerance=0)(given)
        assert np.argmin(out.strides) == np.argmin(given.strides)
