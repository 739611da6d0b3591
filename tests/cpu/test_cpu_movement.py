import numpy as np
import pytest
from cpu_harness import channels_last, check, compiled, floats, guarded, scrambled

from oarlock import ops
from oarlock.core import memory


def flattened(x):
    return ops.copy(ops.reshape(x, (x.spec.size,)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_transposes_around_a_tile(level, dtype):
    rng = np.random.default_rng(0)
    sizes = [2, 3, level.lanes - 1, level.lanes, level.lanes + 1, 131]
    for rows in sizes:
        for columns in sizes:
            check(flattened, floats(rng, 2, rows, columns, dtype=dtype).transpose(0, 2, 1), tolerance=0)
    for dims in [(3, 2100), (2100, 3)]:
        check(flattened, floats(rng, *dims, dtype=dtype).T, tolerance=0)


@pytest.mark.parametrize("dtype", [bool, np.float16, np.int32, np.complex128])
def test_copies_of_any_layout_and_type(dtype):
    rng = np.random.default_rng(1)
    for _ in range(15):
        dims = rng.choice([0, 1, 2, 3, 7, 18], rng.integers(1, 5), p=[0.02, 0.18, 0.2, 0.2, 0.2, 0.2])
        check(flattened, scrambled(rng, rng.integers(0, 2 if dtype is bool else 99, dims).astype(dtype)), tolerance=0)


def test_concat_pad_and_slices(level):
    rng = np.random.default_rng(2)
    x, y = channels_last(floats(rng, 2, 17, 5, 6)), floats(rng, 2, 3, 5, 6)
    joined = check("concat", x, y, x[:, :0], axis=1)(x, y, x[:, :0])[0]
    assert joined.strides[1] == 4
    for axis in range(4):
        parts = [channels_last(floats(rng, *np.where(np.arange(4) == axis, n, (2, 9, 30, 7)))) for n in (17, 0, 1, 32)]
        assert len(check("concat", *parts, axis=axis).steps) == 1 or axis in (0, 2)
    check(lambda x: ops.pad(x, ((0, 0), (1, 2), (0, 3), (4, 0)), 1.5), x)
    check("update_slice", x, y, starts=(1, 10, 0, 0), steps=(-1, -4, 1, 1))
    check(lambda x: ops.negative(ops.slice(x, starts=(1, 16, 1, 0), sizes=(1, 9, 2, 6), steps=(1, -2, 2, 1))), x)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_gather_and_scatter(level, axis):
    rng = np.random.default_rng(3)
    for dims in [(5, 7, 3), (60, 33, 70)]:
        x, index = scrambled(rng, floats(rng, *dims)), rng.integers(0, dims[axis], (4, 9))
        updates = check("gather", x, index, axis=axis)(x, index)[0] + floats(rng, 1)
        for add in (False, True):
            check("scatter", x, index, floats(rng, *updates.shape), axis=axis, add=add)


def test_indices_out_of_range_stay_inside_the_buffers():
    with memory.guard_pages():
        x, index = guarded(np.arange(12, dtype=np.float32).reshape(4, 3)), np.array([-(2**62), 2**62])
        rows = compiled("gather", x, index, axis=0)(x, index)[0]
        np.testing.assert_array_equal(rows, x[[0, 3]])
        total = compiled("scatter", x, index, rows, axis=0, add=True)(x, index, rows)[0]
        np.testing.assert_array_equal(total, x * [[2], [1], [1], [2]])
