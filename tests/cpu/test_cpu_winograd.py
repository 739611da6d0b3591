"""Winograd's convolutions against the references."""

import numpy as np
import pytest
from cpu_harness import channels_last, check, compiled, floats
from test_cpu_products import check_convolutions, constant

from oarlock import ops
from oarlock.ops.evaluator import evaluate

SAME = {"strides": (1, 1), "pads": ((1, 1), (1, 1)), "dilations": (1, 1), "groups": 1}


def sides(plan):
    return [step.label.partition("Winograd ")[2][0] for step in plan.steps if "Winograd" in step.label]


def test_any_size_and_padding(level):
    rng = np.random.default_rng(1)
    for _ in range(5):
        size, pads = tuple(rng.integers(14, 23, 2).tolist()), tuple(map(tuple, rng.integers(0, 4, (2, 2)).tolist()))
        assert all(map(sides, check_convolutions(rng, 3, 37, 43, size, (3, 3), pads=pads)))


@pytest.mark.parametrize(
    ("batch", "inputs", "outputs", "size", "side"),
    [(2, 32, 32, (32, 32), "4"), (1, 130, 192, (7, 8), "4"), (70, 64, 64, (2, 2), "2"), (3, 96, 130, (9, 21), "4")],
)
def test_blocks_panels_and_chunks(batch, inputs, outputs, size, side):
    for plan in check_convolutions(np.random.default_rng(2), batch, inputs, outputs, size, (3, 3)):
        assert sides(plan) == [side]


@pytest.mark.parametrize("outputs", [6, 24, 40, 96])
def test_constant_filters(outputs):
    rng = np.random.default_rng(outputs)
    weight = floats(rng, outputs, 96, 3, 3)
    assert sides(check(lambda x: ops.conv(x, constant(weight), **SAME), floats(rng, 2, 96, 30, 33)))


def test_epilogue():
    rng = np.random.default_rng(3)

    def block(x, weight, bias):
        out = ops.conv(x, weight, bias, **SAME)
        return out, ops.tanh(out * 0.01) + x

    plan = check(block, channels_last(floats(rng, 3, 40, 18, 19)), floats(rng, 40, 40, 3, 3), floats(rng, 40))
    assert sides(plan) and "tanh" in plan.steps[-1].label


@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_poison_reaches_its_own_outputs_alone(poison):
    rng = np.random.default_rng(4)
    weight = floats(rng, 32, 32, 3, 3)
    for row, column in [(0, 0), (7, 8), (9, 14), (23, 12)]:
        x = floats(rng, 2, 32, 24, 24)
        x[1, 5, row, column] = poison
        plan = compiled("conv", x, weight, **SAME)
        (out,), (expected,) = plan(x, weight), evaluate(ops.conv, [x, weight], SAME)
        assert sides(plan)
        np.testing.assert_allclose(out, expected, atol=1e-3)


@pytest.mark.parametrize("poison", [np.nan, np.inf])
@pytest.mark.parametrize("outputs", [32, 43])
def test_poison_reaches_its_own_taps_alone(poison, outputs):
    rng = np.random.default_rng(5)
    x, y = floats(rng, 3, 37, 22, 23), floats(rng, 3, outputs, 22, 23)
    x[0, 5, 0, 0] = x[1, 6, 21, 7] = x[2, 36, 9, 22] = y[2, outputs - 1, 8, 8] = poison
    launch = check("conv_weight_grad", x, y, window=(3, 3), tolerance=1e-4, **SAME)
    assert sides(launch)
    assert np.isfinite(launch(x, y)[0][0, 5]).sum() == 5


@pytest.mark.parametrize(("window", "pads"), [((9, 9), ((4, 4), (4, 4))), ((7, 8), ((0, 1), (9, 3)))])
def test_a_large_window_is_a_sum_of_small_ones(window, pads):
    rng = np.random.default_rng(0)
    x, weight, bias = channels_last(floats(rng, 1, 32, 26, 25)), floats(rng, 32, 32, *window), floats(rng, 32)
    geometry = {"strides": (1, 1), "pads": pads, "dilations": (1, 1), "groups": 1}
    launch = check(
        lambda x: ops.relu(ops.conv(x, ops.constant(weight), ops.constant(bias), **geometry)), x, tolerance=1e-4
    )
    assert sum("Winograd" in step.label for step in launch.steps) == (window[0] // 3) * (window[1] // 3)


@pytest.mark.parametrize(
    ("outputs", "window", "size", "strides", "pads"),
    [
        (1, (3, 20), (12, 20), (1, 1), ((0, 0), (0, 0))),
        (9, (4, 4), (4, 4), (1, 1), ((0, 0), (0, 0))),
        (1, (9, 8), (14, 17), (2, 2), ((4, 3), (0, 2))),
    ],
)
def test_a_large_transposed_window_is_a_product_and_a_fold(outputs, window, size, strides, pads):
    rng = np.random.default_rng(0)
    places = [(length + sum(pad) - taps) // step + 1 for length, pad, taps, step in zip(size, pads, window, strides)]
    x, weight, bias = floats(rng, 3, 17, *places), floats(rng, 17, outputs, *window), floats(rng, outputs)
    geometry = {"size": size, "strides": strides, "pads": pads, "dilations": (1, 1), "groups": 1}
    launch = check(lambda *given: ops.conv_transpose(*given, **geometry), x, weight, bias, tolerance=1e-4)
    assert "fold" in [step.label for step in launch.steps]
