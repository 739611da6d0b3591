"""Every lowering that takes an epilogue, with every kind of operand, at sizes of one, below a vector and above one."""

import numpy as np
import pytest
from cpu_harness import check, floats, graph_of, scrambled
from ml_dtypes import bfloat16

from oarlock import ops
from oarlock.backends.cpu.planner import TAKES_EPILOGUE
from oarlock.core.primitive import PRIMITIVES
from oarlock.ops import group_norms, resize  # noqa: F401

ONES, NONE, SAME = (1, 1), ((0, 0), (0, 0)), ((1, 1), (1, 1))
PLAIN = {"strides": ONES, "pads": SAME, "dilations": ONES}
POOL = {"window": (3, 3), **PLAIN}
TILED = {"strides": (2, 2), "pads": NONE, "dilations": ONES, "groups": 1}
LINEAR = {"factors": (None, None), "mode": "linear", "align": "centres", "antialias": False}
NORM = {"epsilon": 0.5}


def producers(rows, n):
    """By label: a primitive, its inputs' dims and its attributes, for a result with `n` channels. T is transposed."""
    image, vector, size = (1, n, rows, 4), (n,), (rows, 4)
    return {
        "product": ("matmul", [(rows, 9), (9, n)], {}),
        "product T": ("matmul", [(rows, 9), (9, n, "T")], {}),
        "deep product T": ("matmul", [(rows, 2048), (2048, n, "T")], {}),
        "batched product T": ("matmul", [(1, rows, 9), (1, 9, n, "T")], {}),
        "linear": ("linear", [(rows, 9), (9, n, "T"), vector], {}),
        "narrow": ("narrow_product", [(rows, 17), (17, n, "T")], {}),
        "quantised": ("quantized_linear", [(3 * rows, 9), (n, 9), vector, vector], {"bits": 8, "group": None}),
        "direct": ("conv", [(1, 3, *size), (n, 3, 3, 3), vector], {**PLAIN, "groups": 1}),
        "narrow conv": ("narrow_conv", [(1, 6, *size), (n, 6, 3, 3), vector], {**PLAIN, "groups": 1}),
        "pointwise": ("conv", [(1, 5, *size), (n, 5, 1, 1)], {**PLAIN, "pads": NONE, "groups": 1}),
        "depthwise": ("conv", [image, (n, 1, 3, 3), vector], {**PLAIN, "groups": n}),
        "winograd": ("conv", [(1, 96, 8 * rows, 40), (n, 96, 3, 3)], {**PLAIN, "groups": 1}),
        "transposed": ("conv_transpose", [(1, 3, *size), (3, n, 3, 3)], {**PLAIN, "groups": 1, "size": size}),
        "tiled": ("conv_transpose", [(1, 3, *size), (3, n, 2, 2), vector], {**TILED, "size": (2 * rows, 8)}),
        "max_pool": ("max_pool", [image], POOL),
        "sum_pool": ("sum_pool", [image], {**POOL, "scale": 0.5}),
        "sum_pool_grad": ("sum_pool_grad", [image], {**POOL, "scale": 0.5, "size": size}),
        "resize": ("resize", [(1, n, 3, 3)], {**LINEAR, "size": size}),
        "resize_grad": ("resize_grad", [(1, n, 3, 3)], {**LINEAR, "size": (3, 3), "source": size}),
        "rms_norm": ("rms_norm", [(rows, n), vector], NORM),
        "layer_norm": ("layer_norm", [(rows, n), vector, vector], NORM),
        "layer_norm_grad": ("layer_norm_grad", [(rows, n), (rows, n), vector, (rows,), (rows,)], NORM),
        "batch_norm": ("batch_norm", [image, vector, vector], NORM),
        "batch_norm_grad": ("batch_norm_grad", [image, image, *[vector] * 3], NORM),
        "activated": (
            "activated_batch_norm_grad",
            [image, image, *[vector] * 4],
            {**NORM, "activation": ops.tanh, "settings": ()},
        ),
        "group_norm": ("group_norm", [image, vector, vector], {**NORM, "groups": 1}),
        "group_norm_grad": ("group_norm_grad", [image, image, vector, ONES, ONES], NORM),
    }


def operands(rng, dims):
    """A scalar, a vector along each axis, a whole array, and two strided ones."""
    along = [floats(rng, *[size if at == axis else 1 for at, size in enumerate(dims)]) for axis in range(len(dims))]
    sliced = floats(rng, *dims[:-1], 2 * dims[-1])[..., ::2]
    return [floats(rng), *along, floats(rng, *dims), sliced, scrambled(rng, floats(rng, *dims))]


def test_each_lowering_that_takes_an_epilogue_is_listed():
    listed = {name for name, _, _ in producers(1, 1).values()}
    listed |= {"integer_conv", "integer_matmul", "integer_max_pool", "integer_sum_pool"}  # in test_cpu_integers.py
    assert listed == {name for name in TAKES_EPILOGUE if not name.startswith(("test_", "doubled"))}


@pytest.mark.parametrize("label", producers(1, 1))
@pytest.mark.parametrize("rows, channels", [(1, 1), (1, 4), (3, 1), (3, 7), (1, 21), (3, 21)])
def test_epilogue_operands(label, rows, channels):
    rng = np.random.default_rng(0)
    name, shapes, attrs = producers(rows, channels)[label]
    inputs = [
        floats(rng, *dims[:-3], dims[-2], dims[-3]).swapaxes(-1, -2) if dims[-1] == "T" else floats(rng, *dims)
        for dims in shapes
    ]
    inputs = [abs(x) for x in inputs] if "norm" in name else inputs  # some are variances
    if stored := {"narrow": np.float16, "quantised": np.int8}.get(label):
        inputs[1] = (9 * inputs[1]).astype(stored)
    if name == "narrow_conv":
        inputs[:2] = [x.astype(bfloat16) for x in inputs[:2]]

    def with_epilogue(operand, *inputs):
        results = PRIMITIVES[name](*inputs, **attrs)
        return (results[0] if isinstance(results, tuple) else results) - operand

    for operand in operands(rng, graph_of(name, *inputs, **attrs).outputs[0].spec.dims):
        check(with_epilogue, operand, *inputs, tolerance=1e-4, sides=("end",))
