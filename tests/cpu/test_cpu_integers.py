"""The integer kernels equal integer arithmetic in NumPy bit for bit, and the bfloat16 ones share their paths."""

import itertools
import re

import llvmlite.binding as llvm
import numpy as np
import pytest
from cpu_harness import channels_last, check, compiled, graph_of, guarded, plan_of, scrambled
from ml_dtypes import bfloat16

from oarlock import ops
from oarlock.backends.cpu import isa, threads
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.kernels.products import byte_layout
from oarlock.backends.cpu.kernels.products.byte_tiles import choose_byte_tile
from oarlock.backends.cpu.kernels.products.gemm import multiply
from oarlock.compiler.programs import ElementwiseProgram, Operation
from oarlock.core import dtypes, memory
from oarlock.ops.integer_layers import integer_conv, integer_matmul, integer_max_pool, integer_sum_pool, to_byte

# Other processors' tiles, with their instructions spelled in plain arithmetic.
STAND_INS = {
    level.name: level
    for level in (
        isa.Isa("plain 512-bit dots", 64, 32, True, False, (), ("int8", "bfloat16")),
        isa.Isa("plain 256-bit dots", 32, 16, True, False, (), ("int8", "bfloat16")),
    )
}


@pytest.fixture
def stand_ins(monkeypatch):
    levels = (*isa.supported(), *STAND_INS.values())
    monkeypatch.setattr(isa, "LEVELS", isa.LEVELS | STAND_INS)
    monkeypatch.setattr(isa, "supported", lambda: levels)


def extreme_bytes(rng, *dims):
    """Mostly the ends of the range, and a first row that is all 255."""
    x = rng.choice(np.uint8([0, 255, 255, 1, 128, 77]), dims)
    x[0] = 255
    return x


def weights_within(rng, largest, *dims):
    """The first two outputs have every weight at one end."""
    weight = rng.integers(-largest, min(largest, 127), dims, endpoint=True).astype(np.int8)
    weight[0], weight[1:2] = -largest, min(largest, 127)
    return weight


def convolved(x, weight, zero, strides, pads, dilations, groups):
    image = np.pad(x.astype(np.int64) - zero.reshape(-1, *[1] * (x.ndim - 2)), ((0, 0), (0, 0), *pads))
    reach = [(taps - 1) * gap + 1 for taps, gap in zip(weight.shape[2:], dilations)]
    seen = np.lib.stride_tricks.sliding_window_view(image, reach, tuple(range(2, x.ndim)))
    seen = seen[(..., *[slice(None, None, step) for step in (*strides, *dilations)])]
    places = seen.shape[2 : x.ndim]
    seen = seen.reshape(len(x), groups, weight.shape[1], np.prod(places), -1)
    filters = weight.astype(np.int64).reshape(groups, len(weight) // groups, weight.shape[1], -1)
    return np.einsum("ngipt,goit->ngop", seen, filters).reshape(len(x), -1, *places)


def assert_exact(function, x, expected):
    graph = graph_of(function, x)
    for side in ("start", "end"):
        with memory.guard_pages(side):
            launch = plan_of(graph, [image := guarded(x)])
            assert all(not step.host for step in launch.steps) and any("int8" in step.label for step in launch.steps)
            np.testing.assert_array_equal(launch(image)[0], expected)
    return launch


def check_product(rng, rows, depth, columns, largest):
    x, zero = extreme_bytes(rng, rows, depth), rng.choice(np.uint8([0, 0, 255, 128]), depth)
    weight = weights_within(rng, largest, columns, depth).T
    expected = (x.astype(np.int64) - zero) @ weight
    np.testing.assert_array_equal(integer_matmul.reference(x, weight, zero), expected)
    assert_exact(lambda x: integer_matmul(x, ops.constant(weight), ops.constant(zero)), x, expected)


def check_convolution(rng, dims, filters, largest, stride=1, pad=1, dilation=1, layout=channels_last):
    rank, groups = len(dims) - 2, dims[1] // filters[1]
    geometry = {
        "strides": (stride,) * rank,
        "pads": ((pad, 1),) * rank,
        "dilations": (dilation,) * rank,
        "groups": groups,
    }
    x, weight, zero = extreme_bytes(rng, *dims), weights_within(rng, largest, *filters), extreme_bytes(rng, dims[1])
    expected = convolved(x, weight, zero, **geometry)
    np.testing.assert_array_equal(integer_conv.reference(x, weight, zero, **geometry), expected)
    assert_exact(lambda x: integer_conv(x, ops.constant(weight), ops.constant(zero), **geometry), layout(x), expected)


# The largest weights that allow a burst of four, of two and of one word, the next, and any.
@pytest.mark.parametrize("largest", [16, 32, 64, 65, 128])
def test_products(level, largest):
    rng = np.random.default_rng(largest)
    for rows, depth in [(1, 16), (5, 48), (13, 31), (40, 4800)]:
        check_product(rng, rows, depth, 29, largest)


def test_a_depth_that_threads_share():
    count = threads.get_num_threads()
    threads.set_num_threads(4)
    try:
        check_product(np.random.default_rng(0), 2, 65000, 5, 128)
    finally:
        threads.set_num_threads(count)


@pytest.mark.parametrize("largest", [16, 128])
def test_convolutions(level, largest):
    rng = np.random.default_rng(largest)
    check_convolution(rng, (2, 16, 7, 9), (24, 16, 3, 3), largest)
    check_convolution(rng, (2, 14, 9, 8), (24, 14, 2, 3), largest, stride=2, dilation=2)
    check_convolution(rng, (2, 26, 5, 5), (48, 13, 3, 1), largest, pad=0, layout=lambda x: scrambled(rng, x))
    check_convolution(rng, (2, 3, 9, 11), (24, 3, 5, 5), largest, stride=2, pad=3, layout=np.asarray)


def test_convolutions_of_other_ranks_and_widths():
    rng = np.random.default_rng(1)
    check_convolution(rng, (2, 3, 20), (5, 3, 7), 16, pad=0)
    check_convolution(rng, (2, 4, 3, 4, 5), (8, 1, 2, 2, 2), 128)


def test_depthwise_convolutions(level):
    rng = np.random.default_rng(2)
    check_convolution(rng, (2, 19, 6, 21), (19, 1, 5, 5), 128, pad=2)
    check_convolution(rng, (2, 3, 7, 9), (3, 1, 3, 3), 128, stride=2)


@pytest.mark.parametrize("name", STAND_INS)
def test_the_tiles_of_dot_product_instructions(stand_ins, name):
    with isa.use(name):
        check_convolution(np.random.default_rng(3), (2, 16, 5, 6), (29, 16, 3, 3), 128)


def test_bytes_are_rounded_to_even_and_saturate(level):
    x = np.float32([*np.arange(-2, 258, 0.5), 0.49999997, np.nan, np.inf, -np.inf, 3e9, -3e9, 65536, -65536, 40000])
    expected = [min(max(round(n), 0), 255) for n in np.nan_to_num(x).tolist()]
    assert compiled(to_byte, x)(x)[0].tolist() == expected
    check(to_byte, x, tolerance=0)


def test_one_step_requantises_by_the_stated_formula(level):
    rng = np.random.default_rng(4)
    x, weight, zero = extreme_bytes(rng, 23, 48), weights_within(rng, 16, 48, 48), np.full(48, 7, np.uint8)
    scale, bias = rng.random((2, 48), np.float32) / 99

    def layer(x):
        sums = ops.cast(integer_matmul(x, ops.constant(weight), ops.constant(zero)), dtypes.float32)
        return to_byte(ops.relu(sums * ops.constant(scale) + ops.constant(bias) + ops.cast(x, dtypes.float32)) * 0.5)

    sums = ((x.astype(np.int64) - 7) @ weight).astype(np.float32)
    launch = assert_exact(layer, x, np.rint(np.maximum(sums * scale + bias + x, 0) * np.float32(0.5)).clip(0, 255))
    assert len(launch.steps) == 1


def test_pooling_and_joining_bytes(level):
    rng = np.random.default_rng(5)
    geometry = {"window": (3, 3), "strides": (2, 2), "pads": ((1, 1), (1, 0)), "dilations": (1, 1)}
    for channels in (3, 21):
        x = channels_last(rng.integers(0, 256, (2, channels, 7, 9), np.uint8))
        check(integer_max_pool, x, tolerance=0, **geometry)
        check(integer_sum_pool, x, tolerance=0, zero=200, **geometry)
        check(lambda a, b: ops.concat([a, b, a], 1), x, channels_last(x[:, 1:]), tolerance=0)


def test_bursts_are_as_long_as_the_worst_activations_allow():
    rng = np.random.default_rng(6)
    for largest, words in itertools.product(range(10, 128, 9), (3, 4)):
        weight = rng.integers(-largest, largest, (2, 4 * words), np.int8)
        fitting = [0]
        for burst in byte_layout.bursts(words):
            lanes = weight.astype(int).reshape(2, -1, burst, 2, 2)
            worst = [255 * np.where(sign * lanes > 0, lanes, 0).sum((2, 4)) for sign in (1, -1)]
            fitting += [burst] * bool(worst[0].max() < 2**15 and worst[1].min() >= -(2**15))
        assert byte_layout.longest_burst(weight, byte_layout.Runs.of(weight.shape)) == max(fitting)


@pytest.mark.parametrize(
    ("name", "triple", "instruction"),
    [
        ("avx512vnni", "x86_64-linux-gnu", r"vpdpbusd\s.*zmm"),
        ("avxvnni", "x86_64-linux-gnu", r"\{vex\}\s+vpdpbusd\s.*ymm"),
        ("avx512", "x86_64-linux-gnu", r"vpmaddubsw\s.*zmm"),
        ("neondot", "aarch64-linux-gnu", r"sdot\s"),
    ],
)
def test_byte_instructions_are_emitted(name, triple, instruction):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    level = isa.LEVELS[name]
    machine = llvm.Target.from_triple(triple).create_target_machine(features="+" + ",+".join(level.features), opt=0)
    rounding = ElementwiseProgram(
        (dtypes.int32,), (Operation("cast", (0,), dtypes.float32), Operation("to_byte", (1,), dtypes.uint8)), (2,)
    )
    parameters = choose_byte_tile(level, 4, 2 * (not level.dots)), "Matrix", 0, False, EpilogueCode(rounding)
    module = llvm.parse_assembly(multiply.at_level(level, parameters)._built().text())
    module.verify()
    assert re.search(instruction, machine.emit_assembly(module))


def test_convolutions_of_bfloat16_round_once(stand_ins):
    rng = np.random.default_rng(7)
    x, weight, bias = (rng.integers(-9, 9, dims).astype(bfloat16) for dims in ((2, 12, 5, 6), (10, 6, 3, 3), 10))
    geometry = {"strides": (1, 1), "pads": ((1, 1), (0, 1)), "dilations": (1, 1), "groups": 2}
    exact = convolved(x, weight, np.zeros(12, int), **geometry) + bias.astype(int).reshape(-1, 1, 1)
    with isa.use("plain 256-bit dots"), memory.guard_pages("end"):
        inputs = [guarded(array) for array in (x, weight, bias)]
        launch = compiled("conv", *inputs, **geometry)
        assert any(step.label.startswith("bfloat16 conv") for step in launch.steps)
        np.testing.assert_array_equal(launch(*inputs)[0], exact.astype(bfloat16), strict=True)


@pytest.mark.parametrize(("rows", "channels"), [(1, 1), (3, 21)])
def test_epilogue_operands(rows, channels):
    rng, same = np.random.default_rng(8), {"strides": (1, 1), "pads": ((1, 1), (1, 1)), "dilations": (1, 1)}
    x, zero = extreme_bytes(rng, 2, channels, rows, 4), extreme_bytes(rng, channels)
    dense, depthwise, matrix = (weights_within(rng, 16, channels, *n) for n in [(channels, 3, 3), (1, 3, 3), (4,)])
    for layer in (
        lambda x: integer_conv(x, ops.constant(dense), ops.constant(zero), groups=1, **same),
        lambda x: integer_conv(x, ops.constant(depthwise), ops.constant(zero), groups=channels, **same),
        lambda x: integer_matmul(x, ops.constant(matrix.T), ops.constant(np.uint8([1, 2, 3, 4]))),
        lambda x: integer_max_pool(x, window=(3, 3), **same),
        lambda x: integer_sum_pool(x, zero=9, window=(3, 3), **same),
    ):
        dims = graph_of(layer, x).outputs[0].spec.dims
        for operand in (rng.random(own, np.float32) for own in (dims, dims[-1:], (dims[1], 1, 1))):
            check(lambda x, y, f=layer: ops.cast(f(x), dtypes.float32) - y, x, operand, tolerance=0, sides=["end"])
