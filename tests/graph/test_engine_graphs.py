"""The runner, regions and lazy traces, each against eager execution of the same engine calls."""

import numpy as np
import pytest

from oarlock import ops
from oarlock.capture.lazy import LazyFunction
from oarlock.core import dims, dtypes, rng
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import trace
from oarlock.runtime import autograd, control
from oarlock.runtime.compiled import MAX_SHAPES
from oarlock.runtime.runner import Runner


def tensor(*shape, seed=0):
    result = Tensor.wrap(np.random.default_rng(seed).uniform(-1, 1, shape))
    result.tracked = True
    return result


def dense(x, w):
    hidden = ops.tanh(ops.matmul(x, w))
    return hidden, ops.reduce_sum(ops.reshape(hidden, (-1,)) ** 2)


def unused_root_at_zero(x, w):
    return ops.reduce_sum(x) * ops.reduce_sum(w), ops.sqrt(x * 0)


def write_through_view(x, w):
    y = x * 2
    flat, first = ops.reshape(y, (-1,)), ops.narrow(y, 1, 0, 1)
    ops.update(first, ops.multiply, ops.reduce_sum(w))
    return ops.reduce_sum(flat * flat), y


def partly_without_grad(x, w):
    with grad_mode(False):
        scale = ops.reduce_max(x) * 2
    return (ops.matmul(x * scale, w) + ops.detach(ops.reduce_sum(w)),)


def masked(x, w):
    flat = ops.reshape(x, (-1,))
    picked = ops.gather(flat, ops.reshape(ops.nonzero(flat > 0), (-1,)), axis=0)
    return (ops.reduce_mean(picked) * w,)


def size_from_data(x, w):
    count = ops.as_dim(ops.argmax(ops.reshape(w, (-1,)), axis=0) % 2 + 1)
    return (ops.narrow(x, 1, 0, count) * x.dims[0],)


def dropping(x, w):
    return (ops.dropout(ops.matmul(x, w), ops.next_key(), dims=(x.dims[0], 3), rate=0.5, scale=2.0),)


def branching(x, w):
    half = (x.dims[0] + 1) // 2
    return control.cond(ops.reduce_sum(x) > 0, lambda: dropping(x, w), lambda: [ops.narrow(x, 0, 0, half) * half])


def branch_that_writes(x, w):
    y = x * 1
    control.cond(ops.reduce_sum(x) > 0, lambda: ops.update(y, ops.multiply, ops.reduce_sum(w)).dims[:0], lambda: [])
    return (y * y,)


def growing_loop(x, w):
    def body(count, rows):
        return count + 1, ops.concat([rows, ops.tanh(ops.matmul(rows, w))], 0)

    return control.while_loop(lambda count, rows: count < 2, body, [ops.full((), 0, dtypes.int64), x])[1:]


PROGRAMS = [dense, unused_root_at_zero, write_through_view, partly_without_grad, masked, size_from_data, dropping]
PROGRAMS += [branching, branch_that_writes, growing_loop]


def second_order(program):
    def gradient_norm(x, w):
        out = program(x, w)[0]
        grads = autograd.gradients([out * out], [None], [x, w], create=True, retain=True)
        return (sum(ops.reduce_sum(grad * grad) for grad in grads if grad is not None),)

    return gradient_norm


def outcome(function, rows, seed):
    rng.default_generator.seed(seed)
    inputs = tensor(rows, 3, seed=seed), tensor(3, 3, seed=seed + 1)
    outputs = function(*inputs)
    autograd.backward([ops.sin(outputs[0])], [None])
    grads = [np.zeros(x.dims) if x.accumulated is None else x.accumulated.array() for x in inputs]
    return [out.array() for out in outputs] + grads


def assert_like_eager(program, function):
    for rows, seed in [(2, 0), (2, 3), (5, 4), (2, 0), (2, 3), (5, 4), (2, 0)]:
        for found, expected in zip(outcome(function, rows, seed), outcome(program, rows, seed), strict=True):
            np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def graph_of(program):
    def with_gradients(x, w):
        x.tracked = w.tracked = True
        return program(x, w)

    return trace(with_gradients, [Spec((dims.unknown(), 3), dtypes.float64), Spec((3, 3), dtypes.float64)])


def as_runner(program):
    runner = Runner(graph_of(program))
    return lambda *inputs: runner(inputs)


def as_lazy(program):
    lazy = LazyFunction()
    return lambda *inputs: lazy.call(program, inputs, {})


@pytest.mark.parametrize("capture", [as_runner, as_lazy])
@pytest.mark.parametrize("program", PROGRAMS)
def test_values_and_gradients(program, capture):
    assert_like_eager(program, capture(program))


@pytest.mark.parametrize("capture", [as_runner, as_lazy])
@pytest.mark.parametrize("program", PROGRAMS)
def test_gradient_taken_inside(program, capture):
    assert_like_eager(second_order(program), capture(second_order(program)))


@pytest.mark.parametrize("capture", [as_runner, as_lazy])
@pytest.mark.parametrize("program", PROGRAMS)
def test_second_order_from_outside(program, capture):
    assert_like_eager(second_order(program), second_order(capture(program)))


@pytest.mark.parametrize("capture", [as_runner, as_lazy])
def test_gradient_of_one_output_by_another(capture):
    function = capture(dense)
    for _ in range(3):
        hidden, loss = function(tensor(2, 3), tensor(3, 3))
        (grad,) = autograd.gradients([loss], [None], [hidden])
        np.testing.assert_allclose(grad.array(), 2 * hidden.array())


def test_a_changing_number_compiles_once():
    lazy, weight = LazyFunction(), tensor(4)
    expected = weight.array().copy()

    def step(rate):
        autograd.backward([ops.reduce_sum(weight * weight)], [None])
        with grad_mode(False):
            ops.write(weight, weight - rate * weight.accumulated)
        weight.accumulated = None

    for rate in np.linspace(0.1, 0.2, 6).tolist():
        lazy.call(step, (rate,), {})
        expected *= 1 - 2 * rate
    np.testing.assert_allclose(weight.array(), expected)
    assert (lazy.statistics.graphs_compiled, lazy.statistics.cache_hits) == (2, 8)
    (reason,) = lazy.statistics.breaks
    assert reason.startswith(f"gradients were asked for at {__file__}:")


def test_an_input_changed_after_a_compiled_call_keeps_its_gradient():
    function, x, weight = as_runner(dense), tensor(2, 3) * 1, tensor(3, 3)
    loss = function(x, weight)[1]
    (before,) = autograd.gradients([loss], [None], [weight], retain=True)
    ops.update(x, ops.add, 1.0)
    (after,) = autograd.gradients([loss], [None], [weight])
    np.testing.assert_array_equal(after.array(), before.array())


def test_the_cache_of_shapes_is_bounded():
    runner = Runner(graph_of(dense))
    with grad_mode(False):
        for rows in range(1, MAX_SHAPES + 10):
            assert runner([tensor(rows, 3), tensor(3, 3)])[0].dims == (rows, 3)
    assert [len(segment._sized) for segment in runner.segments] == [MAX_SHAPES]


@pytest.mark.parametrize("seed", range(20))
def test_symbolic_sizes_evaluate_as_integers_do(seed):
    random = np.random.default_rng(seed)
    numbers = random.integers(1, 30, 2).tolist()
    symbols = [dims.unknown(), dims.unknown()]
    pool = [*zip(symbols, numbers), (2, 2), (-3, -3)]
    functions = [lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a // b, lambda a, b: a % b]
    bindings = {dims.as_symbol(symbol): number for symbol, number in zip(symbols, numbers)}
    for _ in range(10):
        (a, a_value), (b, b_value) = (pool[at] for at in random.integers(0, len(pool), 2))
        function = [*functions, dims.maximum, dims.minimum][random.integers(7)]
        if b_value:
            pool.append((function(a, b), function(a_value, b_value)))
            assert dims.substitute(pool[-1][0], bindings) == pool[-1][1]
