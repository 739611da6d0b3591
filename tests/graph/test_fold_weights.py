"""Folding scales and shifts into weights changes the steps and not the results."""

import numpy as np
import pytest

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import trace
from oarlock.ops.evaluator import HostBackend
from oarlock.passes import prepare

rng = np.random.default_rng(0)


def constant(*dims, low=-1.0):
    return state.recorder.constant(Tensor.wrap(rng.uniform(low, 1, dims).astype(np.float32)))


def geometry(pad=0, groups=1):
    return {"strides": (1, 1), "pads": ((pad, pad),) * 2, "dilations": (1, 1), "groups": groups}


def steps_left(function, *dims):
    x = rng.standard_normal(dims).astype(np.float32)
    graph = trace(function, [Spec(dims, dtypes.float32)])
    folded = prepare(graph)
    for got, expected in zip(*[HostBackend().plan(one, [x])(x) for one in (folded, graph)], strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)
    return [node.primitive.name for node in folded.nodes]


@pytest.mark.parametrize("groups", [1, 2, 4])
@pytest.mark.parametrize("pad", [0, 1])
def test_convolution_takes_what_follows_and_without_padding_what_precedes(groups, pad):
    def network(x):
        x = ops.conv(x * constant(4, 1, 1) - 0.5, constant(8, 4 // groups, 3, 3), constant(8), **geometry(pad, groups))
        x = ops.batch_norm_inference(x, constant(8), constant(8), constant(8), constant(8, low=0.5), epsilon=0.1)
        return (2 * x + constant(1, 8, 1, 1)) / 3

    assert steps_left(network, 2, 4, 6, 6) == ["multiply", "subtract"] * pad + ["conv"]


def test_transposed_convolution_and_products():
    def network(x):
        x = ops.conv_transpose(x, constant(4, 3, 2, 2), size=(6, 6), **geometry(groups=2)) * constant(6, 1, 1)
        x = ops.matmul(x + constant(6), constant(6, 5)) * constant(5)
        return ops.linear(x + 1, constant(5, 7), constant(7)) - constant(7)

    assert steps_left(network, 2, 4, 5, 5) == ["conv_transpose", "linear", "linear"]


def test_what_must_stay():
    def shared(x):
        out = ops.matmul(x, constant(4, 4))
        return out, out * 2

    assert steps_left(shared, 4, 4) == ["matmul", "multiply"]
    assert steps_left(lambda x: ops.matmul(x, constant(4, 4)) * constant(4, 1), 4, 4) == ["matmul", "multiply"]
    assert steps_left(lambda x: 1 - ops.matmul(x - 1000, constant(4, 4)), 4, 4) == ["subtract", "matmul", "subtract"]
    assert steps_left(lambda x: ops.matmul(x, constant(4, 4)) / 0.0, 4, 4) == ["matmul", "divide"]


def test_a_size_that_is_read_while_running_stays_bound(tmp_path):
    net = paddle.nn.Sequential(paddle.nn.AvgPool3D(2, 2, 1), paddle.nn.Conv3DTranspose(2, 3, 2, stride=2))

    def function(x):
        return net(x[:, :, :1])

    paddle.jit.save(function, str(tmp_path / "net"), [paddle.static.InputSpec([1, 2, None, None, None])])
    x = paddle.randn([1, 2, 3, 4, 5])
    (found,) = paddle.inference.create_predictor(paddle.inference.Config(str(tmp_path), "net")).run([x])
    np.testing.assert_allclose(found.numpy(), function(x).numpy(), atol=1e-5)


@pytest.mark.parametrize(("largest", "kept"), [(1.0, [1, 1e-20, 0, 0]), (1e-25, [1e-25, 1e-20, 1e-33, -1e-40])])
def test_only_negligible_weights_become_zero(largest, kept):
    weight = np.array([[largest, 1e-20, 1e-33, -1e-40]], np.float32)
    graph = trace(lambda x: ops.matmul(x, state.recorder.constant(Tensor.wrap(weight))), [Spec((2, 1), dtypes.float32)])
    (node,) = prepare(graph).nodes
    np.testing.assert_array_equal(node.inputs[1].constant, np.array([kept], np.float32))
    assert weight[0, 3] != 0


@pytest.mark.parametrize(("middle", "layers"), [(2, 3), (9, 2)])
def test_two_pointwise_layers_become_one_where_that_is_less_work(middle, layers):
    def network(x):
        x = ops.conv(x, constant(middle, 6, 1, 1), constant(middle), **geometry())
        x = ops.conv(x, constant(5, middle, 1, 1), **geometry())
        return ops.conv(x, constant(5, 5, 1, 1), constant(5), **geometry(pad=1))

    assert steps_left(network, 2, 6, 3, 4) == ["conv"] * layers
