"""Matrix products and direct convolutions against their references."""

import numpy as np
import pytest
from cpu_harness import channels_last, check, floats, scrambled

from oarlock import ops
from oarlock.backends.cpu.codegen import jit
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ops.windows import output_size

EDGES = [1, 2, 3, 5, 6, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 48, 49, 63, 64, 65, 80, 97, 128]


def constant(array):
    return state.recorder.constant(Tensor.wrap(array))


def laid_out(rng, array):
    return [array, scrambled(rng, array), np.asfortranarray(array)][rng.integers(3)]


def test_matmul_at_tile_edges(level):
    rng = np.random.default_rng(1)
    for columns in EDGES:
        rows, depth = rng.choice(EDGES, 2)
        check("matmul", laid_out(rng, floats(rng, rows, depth)), laid_out(rng, floats(rng, depth, columns)))


def test_matmul_batches_broadcast():
    rng = np.random.default_rng(2)
    for left, right in [
        ((3,), ()),
        ((), (3,)),
        ((2, 3), (2, 3)),
        ((2, 1), (3,)),
        ((2, 3), (2, 1)),
        ((4, 1, 2), (3, 1)),
    ]:
        for rows, columns in [(1, 64), (7, 20), (12, 1)]:
            x, y = floats(rng, *left, rows, 19), floats(rng, *right, 19, columns)
            check("matmul", x, y)
            check("matmul", scrambled(rng, x), scrambled(rng, y))


@pytest.mark.parametrize(
    "sizes", [(3, 5000, 10), (300, 1100, 130), (1, 700, 300), (700, 3, 64), (40, 3000, 64), (260, 20, 1030)]
)
def test_linear_in_blocks_chunks_and_parts(sizes):
    rng, (rows, depth, columns) = np.random.default_rng(3), sizes
    x, y, bias = floats(rng, rows, depth), floats(rng, depth, columns), floats(rng, columns)
    check("linear", x, y, bias)
    check("matmul", np.asfortranarray(x), np.asfortranarray(y))


@pytest.mark.parametrize(("depth", "columns"), [(24, 1), (40, 3), (12, 4), (96, 24), (200, 40), (6000, 7), (128, 72)])
def test_few_columns_share_their_lanes_with_the_depth(depth, columns):
    rng = np.random.default_rng(depth)
    x, y, bias = floats(rng, 19, depth), floats(rng, depth, columns), floats(rng, columns)
    check("linear", x, y, bias)
    check(lambda x: ops.tanh(ops.linear(x, constant(y / depth), constant(bias))) * 2, x)
    if depth < 100:
        check_convolutions(rng, 2, depth, columns, (5, 6), (2, 3), groups=2)


@pytest.mark.parametrize("window", [(2,), (2, 2), (1, 3), (3, 2), (2, 2, 2)])
@pytest.mark.parametrize("channels", [1, 2, 24])
def test_transposed_convolution_whose_windows_tile_the_output(window, channels):
    rng, rank = np.random.default_rng(channels), len(window)
    size = tuple(length * places for length, places in zip(window, (7, 3, 4)))
    geometry = {"strides": window, "pads": ((0, 0),) * rank, "dilations": (1,) * rank, "groups": 1}

    def layer(x, weight, bias, scale, residual):
        return ops.conv_transpose(x, weight, bias, size=size, **geometry) * scale + residual

    x, weight = scrambled(rng, floats(rng, 2, 8, *(7, 3, 4)[:rank])), floats(rng, 8, channels, *window)
    others = floats(rng, channels), floats(rng, channels, *[1] * rank), floats(rng, 2, channels, *size)
    check(layer, x, weight, *others)


def test_float64():
    rng = np.random.default_rng(4)
    x, y = floats(rng, 13, 21, dtype=float), floats(rng, 35, 21, dtype=float)
    check("matmul", x, y.T, tolerance=1e-13)
    check_convolutions(rng, 2, 5, 9, (6, 7), (3, 2), dtype=float, tolerance=1e-13, strides=(2, 1))


def test_empty_operands():
    for rows, depth, columns in [(0, 3, 4), (3, 0, 4), (3, 4, 0)]:
        check("matmul", np.ones((rows, depth), "float32"), np.ones((depth, columns), "float32"), host_steps=True)
    check_convolutions(np.random.default_rng(5), 0, 3, 4, (5, 5), (3, 3), host_steps=True)


def test_epilogues(level):
    rng = np.random.default_rng(6)

    def short(x, y, bias, residual):
        return ops.maximum(ops.linear(x, y, bias) + residual, residual)

    def long(x, y, bias, residual):
        product = ops.linear(x, y, bias)
        return product, ops.tanh(product) * residual, product > residual

    for function, columns in [(short, 64), (short, 21), (long, 21)]:
        arrays = floats(rng, 11, 9), floats(rng, 9, columns), floats(rng, columns), floats(rng, 11, columns)
        assert sum(step.label != "pack" for step in check(function, *arrays).steps) == 1


def test_nan_stays_in_its_row_and_column(level):
    rng = np.random.default_rng(7)
    x, y = floats(rng, 13, 9), floats(rng, 9, 21)
    x[12, 3], y[2, 20], x[0, 0] = np.nan, np.nan, np.inf
    check("matmul", x, y)


def check_convolutions(rng, batch, inputs, outputs, size, window, dtype=np.float32, groups=1, **options):
    """A convolution and both of its gradients."""
    rank = len(size)
    geometry = {"strides": (1,) * rank, "pads": ((1, 1),) * rank, "dilations": (1,) * rank}
    geometry = {name: options.pop(name, default) for name, default in geometry.items()}
    x = floats(rng, batch, inputs * groups, *size, dtype=dtype)
    y = floats(rng, batch, outputs * groups, *output_size(size, window, **geometry), dtype=dtype)
    weight = floats(rng, outputs * groups, inputs, *window, dtype=dtype)
    x, y, weight = ([a, channels_last(a), scrambled(rng, a)][rng.integers(3)] for a in (x, y, weight))
    options.update(geometry, groups=groups)
    return [
        check("conv", x, weight, floats(rng, outputs * groups, dtype=dtype), **options),
        check("conv_transpose", y, weight, floats(rng, inputs * groups, dtype=dtype), size=size, **options),
        check("conv_weight_grad", x, y, window=window, **options),
    ]


def check_random_convolution(rng, rank, channels):
    def draw(low, high):
        return tuple(rng.integers(low, high, rank).tolist())

    window, dilations = draw(1, 4), draw(1, 3) if rng.random() < 0.3 else (1,) * rank
    pads = tuple(zip(draw(0, 3), draw(0, 3)))
    size = tuple(max((w - 1) * d + 1 - sum(p), 1) + n for w, d, p, n in zip(window, dilations, pads, draw(0, 9)))
    inputs, outputs = rng.choice(channels, 2).tolist()
    groups = 1 if inputs == 1 else int(rng.choice([1, 1, 2, 3]))
    geometry = {"strides": draw(1, 4), "pads": pads, "dilations": dilations}
    check_convolutions(rng, int(rng.integers(1, 4)), inputs, outputs, size, window, groups=groups, **geometry)


def test_convolutions_of_any_geometry(level):
    rng = np.random.default_rng(8)
    for _ in range(12):
        check_random_convolution(rng, 2, [1, 3, 13, 2 * level.lanes])


@pytest.mark.parametrize("rank", [1, 3])
def test_convolutions_of_other_ranks(rank):
    rng = np.random.default_rng(rank)
    for _ in range(6):
        check_random_convolution(rng, rank, [1, 3, 13])


def test_convolutions_in_blocks_chunks_and_parts():
    rng = np.random.default_rng(9)
    check_convolutions(rng, 3, 3, 32, (50, 41), (5, 5), strides=(2, 2))
    check_convolutions(rng, 1, 128, 128, (9, 9), (3, 3), strides=(2, 2))
    check_convolutions(rng, 1, 1100, 64, (3, 4), (1, 2))
    check_convolutions(rng, 2, 20, 64, (30, 30), (1, 1), pads=((0, 0), (0, 0)))
    check_convolutions(rng, 2, 13, 3, (6, 6), (1, 1), pads=((0, 0), (0, 0)), groups=2)


@pytest.mark.parametrize(("groups", "inputs", "outputs"), [(8, 4, 4), (12, 1, 2), (6, 8, 8), (3, 5, 70), (32, 2, 1)])
def test_groups(groups, inputs, outputs):
    check_convolutions(np.random.default_rng(groups), 2, inputs, outputs, (9, 11), (3, 3), groups=groups)


def test_new_sizes_need_no_new_kernels():
    rng = np.random.default_rng(10)
    geometry = {"strides": (2, 2), "pads": ((1, 1), (1, 1)), "dilations": (1, 1), "groups": 1}
    weight, counts = floats(rng, 32, 16, 3, 3), []
    for batch, width in [(1, 5), (2, 33), (5, 100)]:
        check("conv", channels_last(floats(rng, batch, 16, 7, width)), weight, **geometry)
        counts.append(jit.statistics.compiled + jit.statistics.loaded_from_disk)
    assert counts[1:] == counts[:-1]
