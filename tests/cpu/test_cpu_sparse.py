"""The kernels of sparse products, under guard pages."""

import numpy as np
import pytest
from cpu_harness import check, compiled, floats, guarded, scrambled

from oarlock.backends.cpu import threads
from oarlock.core import memory
from oarlock.ops.sparse import sampled_product, sparse_product


def entries(rng, count, depth, size, index):
    rows = np.sort(rng.integers(count, size=size))
    offsets = np.searchsorted(rows, np.arange(count + 1))
    return rows.astype(index), rng.integers(depth, size=size).astype(index), offsets.astype(index)


@pytest.mark.parametrize(("width", "dtype", "index"), [(1, "f4", "i4"), (5, "f8", "i8"), (35, "f4", "i4")])
def test_products(width, dtype, index, level):
    rng = np.random.default_rng(width)
    for count, depth, size in [(1, 1, 1), (40, 23, 60), (50, 70, 30000 // width)]:
        rows, columns, offsets = entries(rng, count, depth, size, index)
        values, x = floats(rng, size, dtype=dtype), scrambled(rng, floats(rng, depth, width, dtype=dtype))
        check(sparse_product, rows, columns, values, x, offsets, count=count)
        check(sparse_product, rng.permutation(rows), columns, values, x, count=count)
        check(sampled_product, rows, columns, floats(rng, count, width, dtype=dtype), x)


@pytest.mark.parametrize("width", [1, 35])
def test_threads_share_a_product(width):
    rng = np.random.default_rng(0)
    rows, columns, offsets = entries(rng, 301, 70, 200000 // width, "i4")
    values, x = floats(rng, rows.size), floats(rng, 70, width)
    before = threads.get_num_threads()
    threads.set_num_threads(3)
    try:
        for given in ([rows, columns, values, x, offsets], [rows[::-1], columns, values, x]):
            assert max(step.tasks for step in check(sparse_product, *given, count=301).steps) > 1
    finally:
        threads.set_num_threads(before)


@pytest.mark.parametrize("side", ["start", "end"])
@pytest.mark.parametrize("width", [1, 35])
def test_no_index_is_trusted(width, side):
    wild, ones = np.array([-1, 3, 2**31 - 1, -(2**31)], np.int32), np.ones((3, width), np.float32)
    for subject, given, attrs in [
        (sparse_product, [wild, wild, np.ones(4, np.float32), ones], {"count": 3}),
        (sparse_product, [wild, wild, np.ones(4, np.float32), ones, wild], {"count": 3}),
        (sampled_product, [wild, wild, ones, ones], {}),
    ]:
        with memory.guard_pages(side):
            arrays = [guarded(each) for each in given]
            assert np.isfinite(compiled(subject, *arrays, **attrs)(*arrays)[0]).all()
