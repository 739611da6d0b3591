"""Products that read their weights as they are stored, against NumPy in float64."""

import llvmlite.binding as llvm
import numpy as np
import pytest
from cpu_harness import assert_close, check, compiled, floats, scrambled
from ml_dtypes import bfloat16

from oarlock import ops
from oarlock.backends.cpu import isa
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.narrow import bf16
from oarlock.backends.cpu.codegen.values import f32
from oarlock.backends.cpu.kernels.products.streaming import dot_lines
from oarlock.backends.cpu.kernels.products.tiles import choose_tile
from oarlock.backends.cpu.kernels.products.weights import Storage
from oarlock.backends.cpu.kernels.products.widening import multiply_widened
from oarlock.backends.cpu.narrow_products import narrow_product
from oarlock.ops.quantized import quantize

# Rows, depth and columns: around vectors, strips, bands, chunks and blocks of rows.
SIZES = [
    (1, 16, 16),
    (1, 301, 77),
    (1, 40, 4200),
    (3, 70, 33),
    (8, 130, 530),
    (9, 34, 17),
    (23, 602, 141),
    (260, 17, 40),
]


def laid(y, by_column):
    return np.ascontiguousarray(y.swapaxes(-1, -2)).swapaxes(-1, -2) if by_column else y


def kernels(plan):
    return {kernel.name for kernel in plan.template.kernels}


def expected_kernel(rows, by_column):
    return "multiply_widened" if rows > 8 else "dot_lines" if by_column else "add_lines"


@pytest.mark.parametrize("by_column", [False, True])
def test_few_rows_stream_float32_weights(level, by_column):
    rng = np.random.default_rng(0)
    for rows, depth, columns in SIZES[:5]:
        x, y = floats(rng, rows, depth), laid(floats(rng, depth, columns), by_column)
        plan = check("matmul", x, y)
        assert kernels(plan) - {"add_parts"} == {expected_kernel(rows, by_column)}


@pytest.mark.parametrize("by_column", [False, True])
def test_large_float32_weights_are_never_packed_whole(by_column):
    rng = np.random.default_rng(5)
    x, y = floats(rng, 25, 331), laid(floats(rng, 331, 403), by_column)
    assert kernels(check("matmul", x, y)) == {"multiply_widened"}


@pytest.mark.parametrize("by_column", [False, True])
def test_batches_gaps_and_epilogues(by_column):
    rng = np.random.default_rng(1)
    y = laid(floats(rng, 2, 3, 50, 60), by_column)[:, :, 3:40, 1:42]
    for x, right in [((2, 3, 1, 37), y), ((3, 2, 37), y), ((2, 3, 4, 37), y[:, :1]), ((2, 2, 37), y[0, 0])]:
        assert expected_kernel(1, by_column) in kernels(check("matmul", floats(rng, *x), right))
    plan = check(
        lambda x, y, bias, other: ops.silu(ops.linear(x, y, bias)) * other,
        *(floats(rng, 3, 37), y[1, 2], floats(rng, 41), floats(rng, 3, 41)),
    )
    assert "elementwise" not in kernels(plan)


def test_random_shapes_and_layouts():
    rng = np.random.default_rng(6)
    for _ in range(16):
        rows, depth, columns = rng.choice([1, 2, 5, 11]), *rng.integers(16, 300, 2)
        x = scrambled(rng, floats(rng, *rng.choice([[1, 1], [2, 1], [2, 3]]), rows, depth))
        y = laid(floats(rng, *rng.choice([[1, 1], [1, 3], [2, 3]]), depth, columns, dtype=bfloat16), rng.integers(2))
        check(narrow_product, x, np.broadcast_to(y, (2, 3, depth, columns)), sides=("end",))


def check_halves(dtype, by_column, widens):
    rng = np.random.default_rng(2)
    for rows, depth, columns in SIZES:
        x, y = floats(rng, rows, depth, dtype=dtype), laid(floats(rng, depth, columns, dtype=dtype), by_column)
        left = x.astype(np.float32) if widens else x
        plan = check(narrow_product, left, y, sides=("end",))
        assert expected_kernel(rows, by_column) in kernels(plan)
        assert_close(plan(left, y)[0], np.float32(x.astype(float) @ y.astype(float)))


@pytest.mark.parametrize("by_column", [False, True])
def test_bfloat16_weights_have_float32_sums(level, by_column):
    check_halves(bfloat16, by_column, widens="bfloat16" not in level.dots)


@pytest.mark.parametrize("by_column", [False, True])
def test_float16_weights_have_float32_sums(by_column):
    check_halves(np.float16, by_column, widens=True)


@pytest.mark.parametrize("by_column", [False, True])
def test_pairs_of_bfloat16_on_any_processor(by_column):
    check_halves(bfloat16, by_column, widens=False)


@pytest.mark.parametrize("dtype", [bfloat16, np.float16])
def test_layers_of_halves_round_once(dtype):
    rng = np.random.default_rng(3)
    for x, y in [((2, 1, 200), (200, 40)), ((30, 200), (200, 40)), ((2, 30, 200), (2, 200, 40)), ((2, 200), (200, 3))]:
        x, y = (rng.integers(-9, 9, dims).astype(dtype) for dims in (x, y))
        inputs = (x, y, y[0]) if y.ndim == 2 else (x, y)
        exact = x.astype(float) @ y.astype(float) + (y[0].astype(float) if y.ndim == 2 else 0)
        (out,) = compiled("linear" if y.ndim == 2 else "matmul", *inputs)(*inputs)
        np.testing.assert_array_equal(out, exact.astype(dtype), strict=True)


@pytest.mark.parametrize("bits", [8, 4])
def test_quantised_weights(level, bits):
    rng = np.random.default_rng(4)
    for rows, depth, columns in [(1, 301, 1077), (1, 3, 5), (7, 130, 33), (12, 3, 1), (23, 602, 141)]:
        for group in (None, 64):
            weight, scale = quantize.reference(floats(rng, depth, columns), bits=bits, group=group)
            weight[0, 0] = -128
            inputs = floats(rng, rows, depth), weight, scale
            plan = check("quantized_linear", *inputs, bits=bits, group=group, sides=("end",))
            assert kernels(plan) == {expected_kernel(rows, True)}


@pytest.mark.parametrize(
    ("name", "triple", "instruction"),
    [("avx512bf16", "x86_64-linux-gnu", "vdpbf16ps"), ("neonbf16", "aarch64-linux-gnu", "bfdot")],
)
def test_bfloat16_instructions_are_emitted(name, triple, instruction):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    level, storage = isa.LEVELS[name], Storage(bf16, True, operand=bf16)
    machine = llvm.Target.from_triple(triple).create_target_machine(features="+" + ",+".join(level.features), opt=0)
    tile = choose_tile(level, f32, 8)._replace(operand=bf16)
    for generator, parameters in [(dot_lines, (storage, 1)), (multiply_widened, (tile, storage))]:
        module = llvm.parse_assembly(generator.at_level(level, (*parameters, EpilogueCode()))._built().text())
        module.verify()
        assert instruction in machine.emit_assembly(module)
