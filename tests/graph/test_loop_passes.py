"""Hoisting and if-conversion change the steps of a loop, and neither its results nor its gradients."""

import numpy as np
import pytest

import paddle
from oarlock.passes import prepare
from oarlock.passes.hoist import hoist
from paddle.static import InputSpec


def decode(memory, weight, limit):
    state, found = memory[:, 0] * 0, paddle.zeros([], "int64")
    for _ in range(limit):
        keys = paddle.tanh(memory @ weight) + paddle.arange(memory.shape[1], dtype="float32")[:, None]
        state = paddle.sin(state + (keys * memory).mean(1) + keys[:, -1] @ weight.T)
        if state.sum() > 0:
            found = found + 1
        if found == 3:
            break
    return state, found


def static_decode():
    specs = [InputSpec([None, None, 4]), InputSpec([4, 4]), InputSpec([], "int64")]
    return paddle.jit.to_static(decode, specs, full_graph=True)


def body_of(function):
    graph = function.concrete_program.program.graph
    (loop,) = [node for node in graph.nodes if "body" in node.regions]
    return loop.regions["body"]


def names(graph):
    return {node.primitive.name for node in graph.nodes}


def test_invariant_work_and_trivial_branches_leave_the_loop():
    body = body_of(static_decode())
    once, rest = hoist(body)
    assert {"matmul", "tanh"} <= names(once) and "sin" not in names(once)
    assert "cond" in names(body) and not {"matmul", "tanh", "cond"} & names(prepare(rest))


def test_results_and_gradients_are_those_of_eager_mode():
    random, static = np.random.default_rng(0), static_decode()
    for shape, limit in [((2, 3, 4), 2), ((1, 5, 4), 9), ((3, 2, 4), 5)]:
        arrays, found = [random.uniform(-1, 1, each).astype("float32") for each in (shape, (4, 4))], []
        for function in (decode, static):
            inputs = [paddle.to_tensor(array, stop_gradient=False) for array in arrays]
            state, count = function(*inputs, paddle.to_tensor(limit))
            state.sum().backward()
            found.append([x.numpy() for x in (state, count, *(each.grad for each in inputs))])
        for mine, right in zip(*found):
            np.testing.assert_allclose(mine, right, rtol=1e-4, atol=1e-5)


def test_what_is_hoisted_does_not_run_for_a_loop_that_never_starts():
    def summed(table, index, limit):
        total = paddle.zeros([1])
        for _ in range(limit):
            total = total + paddle.gather(table, index) * 2
        return total

    static, given = paddle.jit.to_static(summed, full_graph=True), (paddle.ones([3]), paddle.to_tensor([7]))
    assert static(*given, paddle.to_tensor(0)).tolist() == [0]
    with pytest.raises(IndexError):
        static(*given, paddle.to_tensor(1))
