import math

import numpy as np
import pytest
from cpu_harness import channels_last, check, compiled, floats, scrambled

from oarlock import ops
from oarlock.backends.cpu.codegen import jit, operations
from oarlock.compiler.programs import OPERATIONS
from oarlock.core import dtypes
from oarlock.ops.sampling import random_uniform

SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, -2.5, np.inf, -np.inf, np.nan, 1e-40, 1e30, -1e30]
COMPARISONS = [ops.equal, ops.not_equal, ops.less, ops.less_equal, ops.greater, ops.greater_equal]


def pairs(values, dtype):
    return [grid.ravel() for grid in np.meshgrid(np.array(values, dtype), np.array(values, dtype))]


def test_sizes_around_a_vector(level):
    rng = np.random.default_rng(0)
    for size in [0, 1, 3, level.lanes - 1, level.lanes, level.lanes + 1, 5 * level.lanes + 2, 70001]:
        check(lambda x, y: ops.relu(x * y + 1), floats(rng, size), floats(rng, size), tolerance=0)


def test_any_strides_and_broadcasting(level):
    rng = np.random.default_rng(1)
    for _ in range(25):
        dims = rng.choice([1, 2, 3, 9, 17, 33], rng.integers(0, 5))
        x, y = (scrambled(rng, floats(rng, *np.where(rng.random(len(dims)) < keep, dims, 1))) for keep in (0.9, 0.6))
        check(ops.subtract, x, y, tolerance=0)


def test_functions_are_within_a_few_ulps(level):
    x = np.arange(0, 2**32, 100003, dtype=np.uint64).astype(np.uint32).view(np.float32)
    x = np.concatenate([x, np.float32(SPECIAL), np.linspace(-20, 20, 20001, dtype=np.float32)])
    exact = {
        name: getattr(np, name) for name in ["exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tanh"]
    }
    exact |= {name: getattr(np, name) for name in ("tan", "sinh", "cosh")}
    exact |= {"a" + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
    exact |= {"erf": np.vectorize(math.erf), "sigmoid": lambda x: 1 / (1 + np.exp(-x))}
    results = compiled(lambda x: [getattr(ops, name)(x) for name in exact], x)(x)
    with np.errstate(all="ignore"):
        for (name, function), actual in zip(exact.items(), results):
            wanted = function(x.astype(np.float64))
            rounded = wanted.astype(np.float32)
            finite = np.isfinite(rounded)
            np.testing.assert_array_equal(actual[~finite], rounded[~finite], name)
            finite &= (name != "sigmoid") | (actual != 0) | (wanted >= np.finfo(np.float32).tiny)  # it may flush those
            assert (abs(actual - wanted) / np.spacing(abs(rounded)))[finite].max() < 6, name


def test_float64_exponentials_and_logarithms(level):
    x = np.random.default_rng(0).integers(0, 2**64, 20000, np.uint64).view(np.float64)
    x = np.concatenate([x, SPECIAL, [5e-324, 1e-310], np.linspace(-750, 750, 20001), np.linspace(0.5, 2, 20001)])
    with np.errstate(all="ignore"):
        for name in ("exp", "log"):
            np.testing.assert_allclose(compiled(name, x)(x)[0], getattr(np, name)(x), rtol=4.5e-16, atol=5e-324)


def test_angles_and_remainders_of_any_pair(level):
    rng = np.random.default_rng(0)
    numbers = np.float32([*SPECIAL, *rng.standard_normal(200) * 10.0 ** rng.integers(-6, 6, 200), 3, 6, 0.1, 0.3])
    x, y = (each.ravel() for each in np.meshgrid(numbers, numbers))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(compiled("atan2", x, y)(x, y)[0], np.arctan2(x, y), rtol=5e-7, atol=2e-45)
    check("remainder", x, y, tolerance=0, sides=(None,))


def test_logarithms_of_powers_are_whole():
    twos, tens = np.float32(2.0 ** np.arange(-100, 100)), np.float32(10.0 ** np.arange(11))
    np.testing.assert_array_equal(compiled("log2", twos)(twos)[0], np.arange(-100, 100))
    np.testing.assert_array_equal(compiled("log10", tens)(tens)[0], np.arange(11))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_exact_float_operations_on_special_values(level, dtype):
    binary = [ops.add, ops.multiply, ops.divide, ops.maximum, ops.minimum, ops.remainder, *COMPARISONS]
    unary = [
        "negative",
        "absolute",
        "sign",
        "floor",
        "ceil",
        "trunc",
        "rint",
        "sqrt",
        "isnan",
        "isinf",
        "isfinite",
        "relu",
    ]
    x, y = pairs(SPECIAL, dtype)
    check(lambda x, y: [f(x, y) for f in binary] + [getattr(ops, name)(x) for name in unary], x, y, tolerance=0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_library_functions(dtype):
    names = [
        "tan",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "asinh",
        "acosh",
        "atanh",
        "exp",
        "log",
        "erf",
        "sigmoid",
        "rsqrt",
    ]
    x, y = pairs(SPECIAL[:-3], dtype)
    binary = [ops.power, ops.atan2, ops.floor_divide]
    check(lambda x, y: [f(x, y) for f in binary] + [getattr(ops, name)(x) for name in names], x, y)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64])
def test_integers_never_trap(dtype):
    limits = np.iinfo(dtype)
    x, y = pairs([n for n in (0, 1, -1, 2, -7, 100, limits.min, limits.max) if n >= limits.min], dtype)
    binary = [ops.add, ops.subtract, ops.multiply, ops.floor_divide, ops.remainder, ops.maximum, ops.bitwise_xor]
    check(lambda x, y: [*(f(x, y) for f in binary + COMPARISONS), ops.sign(x), ops.absolute(x), ~x], x, y)


def test_booleans_and_casts(level):
    x, y = pairs([False, True, True, False, True], bool)
    check(lambda x, y: [ops.add(x, y), ops.multiply(x, y), ~x, x ^ y, ops.less(x, y), ops.where(x, y, x)], x, y)
    targets = [dtypes.bool_, dtypes.uint8, dtypes.int16, dtypes.int64, dtypes.float32, dtypes.float64]
    for source in (np.float32, np.int64, np.uint8, bool):
        numbers = np.linspace(0, 120, 37).astype(source)
        check(lambda x: [ops.cast(x, to) for to in targets if to is not x.dtype], numbers, tolerance=0)


def test_activations_fuse_into_one_step(level):
    def all_of(x):
        smooth = [ops.silu(x), ops.gelu(x, approximate=False), ops.gelu(x, approximate=True)]
        return sum(smooth, ops.hardswish(x)) + ops.leaky_relu(x, slope=0.1) + ops.hardsigmoid(x, slope=0.2, offset=0.5)

    assert len(check(all_of, 3 * floats(np.random.default_rng(2), 7, 19)).steps) == 1


def test_results_keep_channels_last():
    rng = np.random.default_rng(3)
    x, bias = channels_last(floats(rng, 2, 20, 9, 11)), floats(rng, 20, 1, 1)
    for other in (bias, np.ascontiguousarray(x)):
        assert check(ops.add, other, x)(other, x)[0].strides == x.strides


def test_new_shapes_and_numbers_compile_nothing():
    rng = np.random.default_rng(4)
    check(lambda x, b: ops.leaky_relu(x * 3 + b, slope=0.3), floats(rng, 4, 40), floats(rng, 40))
    before = jit.statistics.compiled + jit.statistics.loaded_from_disk
    check(lambda x, b: ops.leaky_relu(x * 7 + b, slope=0.4), floats(rng, 3, 900, 23), floats(rng, 23))
    assert jit.statistics.compiled + jit.statistics.loaded_from_disk == before


def test_random_numbers_match_the_reference_in_any_layout(level):
    key = np.array(0x1234_5678_9ABC_DEF0)
    check(lambda key: random_uniform(key, dims=(3, 37), dtype=dtypes.float32), key, tolerance=0)
    x = channels_last(floats(np.random.default_rng(5), 2, 18, 5, 3))
    for dims in (x.shape, (2, 18, 1, 1)):
        launch = check("dropout", x, key, dims=dims, rate=0.3, scale=1.5, tolerance=0)
        assert launch(x, key)[0].strides == x.strides
    assert len(compiled("dropout", x, key, dims=x.shape, rate=0.3, scale=1.5).steps) == 1


@pytest.mark.parametrize("dtype", [dtypes.float16, dtypes.bfloat16], ids=str)
def test_narrow_floats_convert_exactly(level, dtype):
    every = np.arange(2**16, dtype=np.uint16).view(dtype.numpy)
    with np.errstate(all="ignore"):
        wide = every.astype(np.float32)
        np.testing.assert_array_equal(compiled("cast", every, dtype=dtypes.float32)(every)[0], wide)
        ties = wide[:-1] / 2 + wide[1:] / 2
        x = np.concatenate([wide, ties, np.nextafter(ties, 0), ties * 1.00001, np.float32([65519, 65520, 1e9])])
        rounded = compiled("cast", x, dtype=dtype)(x)[0]
        np.testing.assert_array_equal(rounded.astype(np.float32), x.astype(dtype.numpy).astype(np.float32))


def test_narrow_floats_round_after_each_operation():
    rng = np.random.default_rng(6)
    x, y = floats(rng, 5, 19, dtype=np.float16), floats(rng, 5, 19, dtype=np.float16)
    launch = check(lambda x, y: ops.where(x > y, ops.relu(x * y + 0.1), y), x, y, tolerance=0)
    assert len(launch.steps) == 1
    check(lambda x: ops.reduce_mean(x, 0), x, tolerance=1e-3)


def test_each_operation_of_a_program_has_code():
    assert set(operations._OPERATIONS) == OPERATIONS
