"""Sorting, selection, arg-reductions, scans, and indices along an axis."""

import numpy as np
import pytest
from cpu_harness import check, floats, scrambled

from oarlock.ops import scans, sorting  # noqa: F401


def awkward(rng, *dims, dtype=np.float32):
    """Numbers with ties, both zeros, infinities and NaN."""
    x = np.round(floats(rng, *dims, dtype=dtype) * 50) / 8
    places = rng.random(dims) < 0.05
    x[places] = rng.choice([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-42], places.sum())
    return x


def rows_of_every_kind(rng, length):
    smooth = floats(rng, length)
    kinds = [smooth, np.sort(smooth), -np.sort(smooth), smooth * 0, np.where(smooth > 2, smooth, -np.inf)]
    return np.stack([*kinds, 1 + smooth * 1e-6, awkward(rng, length)]).astype(np.float32)


@pytest.mark.parametrize("length", [1, 7, 41, 255, 256, 1003, 5000])
def test_sorting_and_top_k(level, length):
    x = rows_of_every_kind(np.random.default_rng(length), length)
    for count in {1, max(length // 8, 1), max(length // 3, 1), length}:
        check("top_indices", x, axis=1, count=count, descending=count % 2 == 1, sides=("end",))


@pytest.mark.parametrize("dtype", ["float64", "int64", "uint64", "int32", "int8", "uint16", "bool"])
def test_sorting_other_types_along_any_axis(dtype):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 256, (3, 700, 2 * np.dtype(dtype).itemsize), np.uint8)
    x = awkward(rng, 3, 700, 2, dtype=dtype) if dtype == "float64" else x > 99 if dtype == "bool" else x.view(dtype)
    for count in (5, 700):
        check("top_indices", scrambled(rng, x), axis=1, count=count, descending=count == 5)


def test_threads_share_one_long_row():
    x = awkward(np.random.default_rng(0), 40001)
    check("top_indices", x, axis=0, count=40001, descending=False, sides=(None,))


@pytest.mark.parametrize("length", [3, 300, 3001])
def test_selection(length):
    rng = np.random.default_rng(length)
    x = rows_of_every_kind(rng, length)
    for ranks in ([length // 2, (length - 1) // 2], [0], [length - 1], rng.integers(0, length, 3)):
        check("ranked_indices", x, np.tile(ranks, (len(x), 1)), axis=1, sides=("end",))


@pytest.mark.parametrize("name", ["argmax", "argmin"])
def test_arg_reductions(level, name):
    rng = np.random.default_rng(0)
    for length in (1, 19, 256, 1003):
        x = rows_of_every_kind(rng, length)
        check(name, x, axis=1)
        check(name, x, axis=0, sides=("end",))


@pytest.mark.parametrize("dtype", [np.float64, np.int32, np.int64])
def test_arg_reductions_in_any_layout(dtype):
    rng = np.random.default_rng(0)
    for axis in range(3):
        check("argmax", scrambled(rng, rng.integers(-9, 9, (4, 37, 5)).astype(dtype)), axis=axis)


@pytest.mark.parametrize("name", ["cumsum", "cumprod", "logcumsumexp", "recurrence", "running_extreme"])
def test_scans(name):
    rng = np.random.default_rng(0)
    attrs = {"largest": False} if name == "running_extreme" else {}
    for axis in range(3):
        x = awkward(rng, 3, 9, 35) if attrs else floats(rng, 3, 9, 35)
        inputs = [floats(rng, *x.shape), x] if name == "recurrence" else [x]
        for arrange in (np.copy, np.flip, lambda x: scrambled(rng, x)):
            check(name, *map(arrange, inputs), axis=axis, sides=("end",), **attrs)


def test_long_sums_do_not_drift(level):
    check("cumsum", np.full((50000, 3), 0.1, np.float32), axis=0, tolerance=1e-6, sides=("start",))
    check("cumsum", np.arange(600).reshape(2, 300), axis=0)


@pytest.mark.parametrize("dims", [(9000,), (4, 6, 5)])
def test_indices_along_an_axis(dims):
    rng = np.random.default_rng(0)
    for axis in range(len(dims)):
        index = rng.integers(0, dims[axis], [size + 3 if at == axis else size - 1 for at, size in enumerate(dims)])
        check("gather_along", scrambled(rng, floats(rng, *dims)), scrambled(rng, index), axis=axis)
        check("spread_along", scrambled(rng, floats(rng, *index.shape)), scrambled(rng, index), axis=axis, dims=dims)


@pytest.mark.parametrize("right", [False, True])
def test_binary_search(right):
    rng = np.random.default_rng(0)
    for length in (1, 2, 77):
        rows, values = np.sort(awkward(rng, 3, length)), awkward(rng, 3, 201)
        check("searchsorted", rows, values, right=right)
        check("searchsorted", rows[0], values, right=right)
