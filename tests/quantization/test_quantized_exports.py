"""Other tools' quantised exports run as integers, with the results that PaddlePaddle gets in floats."""

from pathlib import Path

import numpy as np
import pytest
from quantized_runs import integer_layers, predicted

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.ir.builder import trace
from oarlock.ops.evaluator import HostBackend
from oarlock.ops.integer_layers import integer_conv, integer_matmul
from oarlock.ops.quantization import dequantize_linear, fake_quantize
from oarlock.passes import prepare

RECORDED = {key: x for path in Path(__file__).parent.glob("paddle*.npz") for key, x in np.load(path).items()}


@pytest.mark.parametrize("name", ["aware", "ptq", "by_channel", "by_tensor", "onnx_format", "qat"])
def test_recorded_exports(name, tmp_path):
    RECORDED[f"{name}.program"].tofile(tmp_path / ("model.json" if name == "qat" else "model.pdmodel"))
    RECORDED[f"{name}.weights"].tofile(tmp_path / "model.pdiparams")
    out, labels = predicted(tmp_path, RECORDED["x"])
    np.testing.assert_allclose(out, RECORDED[f"{name}.y"], atol=1e-4)
    assert integer_layers(labels) == 5
    loaded = paddle.jit.load(str(tmp_path / "model"))
    np.testing.assert_allclose(loaded(paddle.to_tensor(RECORDED["x"])), RECORDED[f"{name}.y"], atol=1e-4)
    if name == "ptq":
        assert {"int8 max_pool", "int8 sum_pool"} < {label.split(" +")[0] for label in labels}


def random_layer(rng):
    """A function of an image, and whether its layer can be integers. Every number is exact in float32."""
    top, ties, channels = int(rng.choice([127, 127, 7, 255])), str(rng.choice(["even", "away"])), 4
    groups, is_conv, by_channel = int(rng.choice([1, 2, 4])), rng.random() < 0.7, rng.random() < 0.3
    scale = np.float32(top * (2.0 ** -np.arange(3, 3 + channels) if by_channel else 0.125))
    shift, before = rng.choice([0, 0, 0.625, 0.01171875, 64]), rng.choice(["plain", "pool", "concat", "affine"])
    levels = rng.integers(-128, 128, (8, channels // groups, 3, 3) if is_conv else (5, channels * 9)).astype(np.int8)
    weight_scale = np.float32(127 * 2.0 ** -rng.integers(4, 7, len(levels)))

    def function(x):
        if before == "pool":
            x = ops.max_pool(x, window=(3, 3), strides=(1, 1), pads=((1, 1), (1, 1)), dilations=(1, 1))
        elif before == "concat":
            x = ops.concat([-x[:, :1], x[:, 1:]], 1)
        elif before == "affine":
            x = x * ops.constant(np.float32([2, -1, 0.5, 1]).reshape(4, 1, 1)) + 0.25
        x = fake_quantize(x, ops.constant(np.asarray(scale)), 1 if by_channel else None, top, ties) + float(shift)
        weight = dequantize_linear(ops.constant(levels), ops.constant(weight_scale), axis=0, top=127)
        if not is_conv:
            return ops.matmul(ops.reshape(x, (2, channels * 9)), ops.swap_last(weight)) * 0.5
        out = ops.conv(x, weight, strides=(1, 1), pads=((1, 0), (1, 1)), dilations=(1, 1), groups=groups)
        return out + x[:, :1, 1:]

    shares_scale = not by_channel or (is_conv and groups == channels)
    return function, top < 128 and shares_scale and shift in (0, 0.625)


def test_the_pass_keeps_results_and_takes_what_it_can():
    rng = np.random.default_rng(0)
    for _ in range(60):
        function, is_integer = random_layer(rng)
        x = np.float32(rng.integers(-300, 300, (2, 4, 3, 3)) / 16)  # half are ties, and some are clipped
        graph = trace(function, [Spec(x.shape, dtypes.float32)])
        prepared = prepare(graph)
        assert any(node.primitive in (integer_conv, integer_matmul) for node in prepared.nodes) == is_integer
        expected, actual = (HostBackend().plan(each, [x])(x)[0] for each in (graph, prepared))
        np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-3)
