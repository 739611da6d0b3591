import numpy as np
import pytest
from cpu_harness import channels_last, check, compiled, floats, scrambled

from oarlock import ops


def test_any_axes_and_strides(level):
    rng = np.random.default_rng(0)
    for _ in range(40):
        dims = rng.choice([1, 2, 5, 16, 17, 35], rng.integers(0, 5))
        axes = tuple(np.flatnonzero(rng.random(len(dims)) < 0.5).tolist())
        check("reduce_sum", scrambled(rng, floats(rng, *dims)), axes=axes, keepdims=bool(rng.integers(2)))


@pytest.mark.parametrize("dims", [(3, 70001), (70001, 3), (300, 1025), (40, 50, 60)])
def test_large_inputs_split_between_tasks(dims):
    x = floats(np.random.default_rng(1), *dims)
    for axes in [(0,), (1,), tuple(range(len(dims)))]:
        check(lambda x, axes=axes: (ops.reduce_mean(x, axes), ops.reduce_max(x, axes)), x)


@pytest.mark.parametrize("axis", [0, 1])
def test_each_kind_of_reduction(axis):
    rng = np.random.default_rng(2)
    x = floats(rng, 19, 21, dtype=np.float64)
    x[3, 20], x[18, 4] = np.nan, -np.inf
    check(lambda x: [f(x, axis) for f in (ops.reduce_max, ops.reduce_min, ops.reduce_prod, ops.reduce_mean)], x)
    check(lambda x: (ops.reduce_sum(x, axis), ops.reduce_max(x, axis)), rng.integers(-(2**40), -5, (19, 21)))
    check(lambda x: (ops.reduce_any(x, axis), ops.reduce_all(~x, axis)), rng.random((19, 21)) < 0.05)


def test_empty_inputs():
    for axes in [(0,), (1,)]:
        check("reduce_sum", np.zeros((0, 3), np.float32), axes=axes, keepdims=False, host_steps=True)


@pytest.mark.parametrize("axis", [0, 1])
def test_long_sums_do_not_drift(axis):
    x = np.full((2, 2**20) if axis else (2**20, 2), 0.1, np.float32)
    total = compiled("reduce_sum", x, axes=(axis,), keepdims=False)(x)[0]
    np.testing.assert_allclose(total, float(np.float32(0.1)) * 2**20, rtol=3e-6)


def test_producers_fuse(level):
    rng = np.random.default_rng(3)
    x, mean = channels_last(floats(rng, 2, 19, 5, 7)), floats(rng, 19, 1, 1)
    for axes in [(0, 2, 3), (1,)]:
        launch = check(lambda x, m, axes=axes: ops.reduce_sum(ops.exp(x - m) * x, axes), x, mean)
        assert len(launch.steps) == 1
