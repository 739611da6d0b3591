"""Narrow steps that run side by side, and requests that wake no worker."""

import numpy as np
import pytest
from cpu_harness import assert_close, compiled, floats, graph_of, plan_of

from oarlock import ops
from oarlock.backends.cpu import pool, threads
from oarlock.core.primitive import Primitive
from oarlock.ir.graph import Graph
from oarlock.ops.evaluator import HostBackend

on_host = Primitive("test_flipped", infer=lambda x: x, reference=lambda x: x[::-1] + 1)


def branching(seed):
    """Small and large tensors in turn, so that narrow and wide steps lie among each other."""

    def function(*inputs):
        rng, small, large = np.random.default_rng(seed), list(inputs[:2]), list(inputs[2:])
        makers = [
            lambda a, b: ops.tanh(ops.matmul(a, b)),
            lambda a, b: ops.softmax(a, axis=1) - b,
            lambda a, b: ops.swap_last(a) * 0.5 + ops.reduce_mean(b, 0, True),
            lambda a, b: ops.update_slice(a, ops.narrow(b, 0, 0, 3), starts=(2, 0), steps=(1, 1)),
            lambda a, b: on_host(a) if rng.random() < 0.3 else ops.maximum(a, b),
        ]
        for _ in range(24):
            values, others = (small, large) if rng.random() < 0.5 else (large, small)
            a, b = (values[max(0, len(values) - rng.geometric(0.4))] for _ in range(2))
            new = makers[rng.integers(len(makers))](a, b)
            values.append(new + ops.reduce_mean(others[-1]) if rng.random() < 0.2 else new)
        return [ops.copy(x) for x in (small[-1], large[-1], small[len(small) // 2], large[len(large) // 2])]

    return function


@pytest.mark.parametrize("seed", range(12))
def test_random_branches_with_writes(seed):
    rng = np.random.default_rng(seed)
    arrays = [floats(rng, side, side) / side**0.5 for side in (48, 48, 160, 160)]
    graph = graph_of(branching(seed), *arrays)
    graph = Graph(graph.inputs, graph.nodes, graph.outputs, {0: 1, 1: 2})
    wanted = [array.copy() for array in arrays]
    expected = HostBackend().plan(graph, wanted)(*wanted)
    with threads.limited([2, 7][seed % 2]):
        launch = plan_of(graph, arrays)
        assert any(step.joins for step in launch.steps)
        for _ in range(5):
            inputs = [array.copy() for array in arrays]
            for actual, reference in zip([*launch(*inputs), *inputs], [*expected, *wanted], strict=True):
                assert_close(actual, reference, 1e-4)


def test_tiny_steps_stay_on_one_thread():
    x = floats(np.random.default_rng(0), 9, 9)
    with threads.limited(2):
        launch = compiled(lambda a, b: [ops.softmax(ops.matmul(y, y), axis=1) for y in (a, b)], x, x.copy())
    assert not any(step.joins for step in launch.steps)


@pytest.mark.parametrize(("side", "rest", "is_shared"), [(200, 0.0, True), (200, 1.0, False), (1200, 1.0, True)])
def test_only_a_brief_plan_after_a_rest_runs_alone(monkeypatch, side, rest, is_shared):
    x, clock, requests, request = floats(np.random.default_rng(0), side, side), [0.0], [], pool.request
    monkeypatch.setattr(threads, "_idle_seconds", lambda: clock[0])
    monkeypatch.setattr(threads, "_last_request", [0.0])
    monkeypatch.setattr(pool, "request", lambda count: requests.append(count) or request(count))
    clock[0] += rest
    with threads.request(2):
        launch = compiled(ops.matmul, x, x)
        (first,) = launch(x, x)
        assert bool(requests) == is_shared
        np.testing.assert_array_equal(launch(x, x)[0], first)
        assert len(requests) == 1 + is_shared  # the rest of a request is always shared
