"""The passes around batch norm and attention leave results and gradients as they were."""

import numpy as np
import pytest
from cpu_harness import assert_close, channels_last, check, compiled, floats, graph_of

from oarlock import ops
from oarlock.core.primitive import PRIMITIVES
from oarlock.ir.builder import replay
from oarlock.ops import group_norms  # noqa: F401
from oarlock.ops.evaluator import HostBackend
from oarlock.passes.join import join
from oarlock.runtime.gradient import Differentiated


def on_host(graph, arrays):
    return HostBackend().plan(graph, arrays)(*arrays)


def on_kernels(graph, arrays):
    return check(lambda *xs: replay(graph, xs), *arrays, tolerance=5e-5)(*arrays)


def results_and_gradients(graph, arrays, run):
    """Also the count of elements that the gradient keeps, beside the inputs."""
    gradient = Differentiated(graph, [True] * len(arrays))
    known = [*arrays, *run(gradient.forward, arrays)]
    outputs = known[len(arrays) :][: len(graph.outputs)]
    seeds = [floats(np.random.default_rng(0), *out.shape) for out, live in zip(outputs, gradient.carries) if live]
    backward = gradient.backward(gradient.carries)
    kept = sum(known[at].size for at in backward.saved if at >= len(arrays))
    return [*outputs, *run(backward.graph, [*[known[at] for at in backward.saved], *seeds])], kept


def check_join(function, *arrays):
    """Returns the names in the joined graph, and the count of elements that its gradient keeps."""
    graph = graph_of(function, *arrays)
    expected = results_and_gradients(graph, arrays, on_host)[0]
    for run in (on_host, on_kernels):
        found, kept = results_and_gradients(join(graph), arrays, run)
        for actual, wanted in zip(found, expected, strict=True):
            assert_close(actual, wanted, 5e-5)
    return [node.primitive.name for node in join(graph).nodes], kept


def norm_inputs():
    rng = np.random.default_rng(1)
    return channels_last(floats(rng, 3, 21, 5, 7)), floats(rng, 21) * 2, floats(rng, 21)


@pytest.mark.parametrize(
    "activation", [ops.relu, ops.hardswish, ops.tanh, lambda x: ops.leaky_relu(ops.copy(x), slope=0.1)]
)
def test_an_activation_joins_batch_norm(activation):
    def network(x, scale, bias):
        out, mean, _ = ops.batch_norm(x, scale, bias, epsilon=1e-5)
        early = mean + 1
        return activation(out) + x, early

    names, kept = check_join(network, *norm_inputs())
    assert "activated_batch_norm" in names and kept == 2 * 21


def test_a_norm_that_is_read_twice_stays():
    def network(x, scale, bias):
        out = ops.batch_norm(x, scale, bias, epsilon=1e-5)[0]
        return ops.relu(out) * out

    assert "batch_norm" in check_join(network, *norm_inputs())[0]


def test_the_bias_before_batch_norm_has_no_gradient_and_takes_no_pass():
    x, scale, _ = norm_inputs()
    y = x[::-1].copy()
    y[0, 4, 0, 0] = np.nan

    def bias_grad(y, x, scale, axes=(0, 2, 3)):
        grad = PRIMITIVES["batch_norm_grad"](
            y, x, scale, *ops.batch_norm(x, scale, scale, epsilon=1e-5)[1:], epsilon=1e-5
        )
        return ops.reduce_sum(grad[0], axes)

    plan = compiled(bias_grad, y, x, scale)
    assert not any("reduce" in step.label for step in plan.steps)
    np.testing.assert_allclose(
        plan(y, x, scale)[0], on_host(graph_of(bias_grad, y, x, scale), (y, x, scale))[0], atol=1e-4
    )
    check(bias_grad, y, x, scale, axes=(0, 2))
    y, x = floats(np.random.default_rng(4), 2, 3, 21, 2, 21)  # another axis has as many elements as the channels
    check(bias_grad, y, x, scale, axes=(0, 1, 2))


def weights_of(scores):
    return ops.softmax(scores, axis=scores.ndim - 1)


SPELLINGS = [
    lambda q, k, v, mask: ops.matmul(weights_of(ops.matmul(q * 0.3, ops.swap_last(k)) + mask), v),
    lambda q, k, v, mask: ops.matmul(ops.copy(weights_of(mask + ops.matmul(q, ops.swap_last(k)) / 3.0)), v),
    lambda q, k, v, mask: ops.matmul(weights_of(0.5 * ops.matmul(q, ops.swap_last(k))), v) + ops.reduce_sum(mask, 0),
]


@pytest.mark.parametrize(("spelling", "lead"), list(zip(SPELLINGS, [(2, 3), (4,), ()])))
def test_attention_is_recognised(spelling, lead):
    rng = np.random.default_rng(2)
    arrays = floats(rng, *lead, 9, 5), floats(rng, *lead, 12, 5), floats(rng, *lead, 12, 7), floats(rng, 12)
    names, _ = check_join(spelling, *arrays)
    assert "attention" in names and "matmul" not in names


@pytest.mark.parametrize(
    ("function", "key_lead"),
    [
        (lambda q, k: ops.matmul(ops.softmax(ops.matmul(q, k), axis=1), k), 2),
        (lambda q, k: ops.matmul(weights := weights_of(ops.matmul(q, k)), k) + weights, 2),
        (lambda q, k: ops.matmul(weights_of(ops.matmul(q, k)), k), 1),
    ],
)
def test_what_is_not_attention_stays(function, key_lead):
    rng = np.random.default_rng(3)
    assert "attention" not in check_join(function, floats(rng, 2, 6, 6), floats(rng, key_lead, 6, 6))[0]


def test_running_statistics_leave_batch_norm_its_epilogue():
    def network(x, scale, bias):
        out, *statistics = ops.batch_norm(x, scale, bias, epsilon=1e-5)
        running = PRIMITIVES["running_statistics"](scale, bias, *statistics, momentum=0.9)
        return ops.relu(out + x), *running

    assert any(step.label.startswith("batch_norm +") for step in check(network, *norm_inputs()).steps)
