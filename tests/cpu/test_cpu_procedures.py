"""The kernels for results whose sizes depend on data."""

import tracemalloc

import numpy as np
import pytest
from cpu_harness import assert_close, floats, guarded, scrambled

from oarlock.backends.cpu import plan
from oarlock.backends.cpu.backend import CpuBackend, always_compiling
from oarlock.core import memory
from oarlock.core.primitive import PRIMITIVES
from oarlock.ops import counting, detection  # noqa: F401
from oarlock.ops.evaluator import evaluate

SELECTION = {"min_score": 0.3, "candidates": 150, "keep": 90, "background": 1, "extra": 1}


def check(name, *arrays, **attrs):
    expected = evaluate(PRIMITIVES[name], arrays, attrs)
    for side in ("start", "end"):
        steps = []
        with memory.guard_pages(side), always_compiling(), plan.observed(lambda step, *_: steps.append(step)):  # noqa: B023
            inputs = [guarded(array) for array in arrays]
            found = CpuBackend().launcher(PRIMITIVES[name], inputs, attrs)(*inputs)
        assert steps
        for actual, wanted in zip(found, expected, strict=True):
            assert_close(actual, wanted)
    return expected


def boxes(rng, *dims, dtype=np.float32):
    """Some are empty, inside out, or the same as others."""
    corners = rng.integers(0, 40, (*dims, 2))
    return np.concatenate([corners, corners + rng.integers(-1, 30, (*dims, 2))], -1).astype(dtype)


@pytest.mark.parametrize("dims", [(1,), (64,), (16385,), (7, 3001), (5, 1, 40, 3)])
def test_nonzero(level, dims):
    rng = np.random.default_rng(0)
    for share in (0, 0.2, 1):
        check("nonzero", scrambled(rng, rng.random(dims) < share))


def test_nonzero_numbers():
    check("nonzero", np.tile(np.float32([0, -0.0, np.nan, 2, 0]), 30))
    check("nonzero", np.arange(-100, 100) % 3 << 40)


@pytest.mark.parametrize("dtype", ["int64", "int8", "uint8", "bool", "float32"])
def test_unique(dtype):
    rng = np.random.default_rng(0)
    for top in (1, 120, 10**9):
        check("unique", rng.integers(-top, top, 700).astype(dtype), axis=0, consecutive=False)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_nms(level, dtype):
    rng = np.random.default_rng(0)
    for count in (1, 9, 300):
        check("nms", boxes(rng, count, dtype=dtype), threshold=0.5)


@pytest.mark.parametrize("eta", [1.0, 0.9])
def test_multiclass_nms(eta):
    rng, attrs = np.random.default_rng(0), {"threshold": 0.7, "eta": eta, **SELECTION}
    check("multiclass_nms", boxes(rng, 2, 300), rng.random((2, 4, 300), np.float32), **attrs)
    check("multiclass_nms", boxes(rng, 90, 4), rng.random((90, 4), np.float32), np.int32([30, 0, 60]), **attrs)


@pytest.mark.parametrize("sigma", [None, 2.0])
def test_matrix_nms(level, sigma):
    rng = np.random.default_rng(0)
    scores = rng.random((2, 3, 300), np.float32)
    check("matrix_nms", boxes(rng, 2, 300), scores, min_final_score=0.2, sigma=sigma, **SELECTION)


def test_matrix_nms_holds_no_matrix():
    rng = np.random.default_rng(0)
    arrays = boxes(rng, 1, 1000), rng.random((1, 1, 1000), np.float32)
    attrs = {**SELECTION, "min_score": 0.0, "candidates": -1, "min_final_score": 0.0, "sigma": None}
    tracemalloc.start()
    evaluate(detection.matrix_nms, arrays, attrs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20


def test_proposals():
    rng = np.random.default_rng(0)
    arrays = floats(rng, 2, 3, 8, 8), floats(rng, 2, 12, 8, 8), np.float32([[60, 70]] * 2), boxes(rng, 192)
    attrs = {"candidates": 150, "keep": 40, "threshold": 0.6, "min_size": 1.0, "eta": 1.0, "extra": 0}
    assert check("generate_proposals", *arrays, np.full((192, 4), 0.1, np.float32), **attrs)[2].tolist() == [40, 40]
