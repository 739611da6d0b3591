"""Diagonals, pairs, one-hot rows and the maxima of listed windows."""

import numpy as np
import pytest
from cpu_harness import channels_last, check, floats, scrambled

import paddle  # noqa: F401
from oarlock.core import dtypes
from oarlock.core.primitive import PRIMITIVES
from oarlock.ir.builder import decomposition
from oarlock.ir.planning import single_call
from oarlock.ops.evaluator import HostBackend, evaluate


def assert_decomposes(name, *arrays, **attrs):
    graph = decomposition(single_call(PRIMITIVES[name], arrays, attrs).nodes[0])
    np.testing.assert_array_equal(HostBackend().plan(graph, arrays)(*arrays), evaluate(PRIMITIVES[name], arrays, attrs))


@pytest.mark.parametrize(("offset", "first", "second"), [(0, 0, 2), (2, 2, 1), (-3, 1, 2), (20, 1, 0), (-20, 0, 1)])
def test_diagonals(offset, first, second):
    rng, which = np.random.default_rng(0), {"offset": offset, "first": first, "second": second}
    x = scrambled(rng, floats(rng, 5, 9, 11))
    values = floats(rng, *np.diagonal(x, offset, first, second).shape)
    for name, arrays in (("take_diagonal", [x]), ("put_diagonal", [x, values])):
        check(name, *arrays, tolerance=0, **which)
        assert_decomposes(name, *arrays, **which)


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_pairs(dtype):
    rng = np.random.default_rng(0)
    pairs = scrambled(rng, floats(rng, 7, 9, 2, dtype=dtype))
    for name, x in (("from_pairs", pairs), ("to_pairs", scrambled(rng, pairs[..., 0] + 1j * pairs[..., 1]))):
        check(name, x, tolerance=0)
        assert_decomposes(name, x)


@pytest.mark.parametrize(("classes", "dtype"), [(1, dtypes.float32), (5, dtypes.int64), (5000, dtypes.float32)])
def test_one_hot(classes, dtype):
    index = np.random.default_rng(0).integers(0, classes, (3, 20_000 // classes), np.int64)
    check("one_hot", index.T, classes=classes, dtype=dtype, tolerance=0)


@pytest.mark.parametrize("layout", [np.asarray, channels_last])
@pytest.mark.parametrize(("dims", "dtype"), [((2, 3, 17), "d"), ((2, 11, 9, 8), "f"), ((1, 8, 4, 5, 6), "f")])
def test_the_places_of_maxima(layout, dims, dtype):
    rng = np.random.default_rng(0)
    x = rng.choice([-np.inf, np.nan, 0, 1, 2], dims, p=[0.5, 0.05, 0.15, 0.15, 0.15]).astype(dtype)
    starts = [rng.integers(-3, length + 1, 4, np.int64) for length in dims[2:]]
    bounds = [edge for start in starts for edge in (start, start + rng.integers(0, 5, 4))]
    check("max_places", layout(x), *bounds, taps=(3,) * len(starts))


def test_one_window_over_a_row_major_image():
    rng = np.random.default_rng(0)
    x = rng.choice([-np.inf, np.nan, 0, 1], (2, 9, 5, 7), p=[0.9, 0.02, 0.04, 0.04]).astype("f")
    geometry = {"window": (5, 7), "strides": (5, 7), "pads": ((0, 0), (0, 0)), "dilations": (1, 1)}
    for name, arrays in (("max_pool", [x]), ("max_pool_grad", [floats(rng, 2, 9, 1, 1), x])):
        assert not any("transposing" in step.label for step in check(name, *arrays, **geometry).steps)
