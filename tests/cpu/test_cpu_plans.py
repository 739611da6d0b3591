"""Fusion, epilogues, memory planning and writes."""

import gc
import weakref

import numpy as np
import pytest
from cpu_harness import assert_close, check, compiled, floats, graph_of, guarded, plan_of, scrambled

from oarlock import ops
from oarlock.backends.cpu import plan, threads
from oarlock.backends.cpu.backend import CpuBackend
from oarlock.backends.cpu.codegen import jit
from oarlock.backends.cpu.lowering import lowering
from oarlock.core import memory
from oarlock.core.primitive import Primitive
from oarlock.ir.graph import Graph
from oarlock.ops.evaluator import HostBackend
from oarlock.runtime import autograd

doubled = Primitive("test_doubled", infer=lambda x, bias: x, reference=lambda x, bias: 2 * x + bias)
on_host = Primitive("test_on_host", infer=lambda x: x, reference=lambda x: x[::-1] + 1)


@jit.kernel
def doubling(k, epilogue):
    x, out = k.pointers("x out")
    columns = k.integer("columns")
    with k.loop(*k.share(k.integer("rows"))) as row:
        for at, mask in k.vectors(columns):
            offset = row * columns + at
            out.store(offset, epilogue.apply(k, 2.0 * x.load(offset, mask), offset, at, mask), mask)


@lowering("test_doubled", epilogue=True)
def lower_doubled(plan, x, bias, *, epilogue):
    x, out = plan.arrange(x), epilogue.attach(plan, plan.empty(x.dims), -1, bias)
    plan.launch(doubling(out.code), 2, x=x, rows=x.dims[0], columns=x.dims[1], **out.arguments)
    return out


def test_epilogues_run_inside_their_anchor(level):
    rng = np.random.default_rng(0)
    x, bias, residual, key = floats(rng, 5, 19), floats(rng, 19), floats(rng, 5, 19), np.array(77)

    def saving(x, bias, residual, key):
        raw = doubled(x, bias)
        active = ops.relu(raw * bias + residual)
        return raw, active > 0.5, ops.dropout(active, key, dims=x.dims, rate=0.5, scale=2.0)

    for function in (saving, lambda x, b, r, _: ops.hardswish(doubled(x, b)) + r, lambda x, b, *_: doubled(x, b) > 0):
        assert len(check(function, x, bias, residual, key).steps) == 1


def test_an_epilogue_that_does_not_fit_runs_alone():
    rng = np.random.default_rng(1)
    arrays = floats(rng, 5, 19), floats(rng, 19), floats(rng, 5, 1)
    assert len(check(lambda x, bias, rows: doubled(x, bias) * rows, *arrays).steps) == 2


def random_function(seed, count):
    def function(*inputs):
        rng, values = np.random.default_rng(seed), list(inputs)
        size = inputs[0].dims[0]
        makers = [
            ops.add,
            ops.maximum,
            lambda a, b: ops.relu(a),
            lambda a, b: ops.copy(a),
            lambda a, b: ops.swap_last(a),
            lambda a, b: on_host(a),
            lambda a, b: ops.broadcast_to(ops.reduce_max(a, int(rng.integers(2)), True), a.dims),
            lambda a, b: doubled(a, ops.reshape(ops.narrow(b, 0, 1, 1), (size,))),
            lambda a, b: ops.update_slice(a, ops.narrow(b, 0, 0, 3), starts=(2, 0), steps=(1, 1)),
            lambda a, b: ops.narrow(ops.concat([a, b], 1), 1, 3, size),
        ]
        for _ in range(14):
            a, b = (values[max(0, len(values) - rng.geometric(0.35))] for _ in range(2))
            values.append(makers[rng.integers(len(makers))](a, b))
        return [ops.copy(values[at]) for at in (-1, *rng.integers(0, len(values), count - 1))]

    return function


@pytest.mark.parametrize("seed", range(25))
def test_random_graphs_with_writes(seed):
    rng = np.random.default_rng(seed)
    arrays = [floats(rng, 9, 9), floats(rng, 9, 9), scrambled(rng, floats(rng, 9, 9))]
    graph = graph_of(random_function(seed, 4), *arrays)
    graph = Graph(graph.inputs, graph.nodes, graph.outputs, dict(zip((0, 2), rng.permutation(3).tolist())))
    wanted = [array.copy() for array in arrays]
    expected = HostBackend().plan(graph, wanted)(*wanted)
    for side in ("end", None):
        with memory.guard_pages(side):
            inputs = [guarded(array) for array in arrays]
            results = plan_of(graph, inputs)(*inputs)
        assert all(results[number] is inputs[at] for number, at in graph.writes.items())
        for actual, reference in zip([*results, *inputs], [*expected, *wanted]):
            assert_close(actual, reference)


def test_writes_that_swap_inputs():
    x, y = np.arange(20.0), -np.arange(20.0)
    graph = graph_of(lambda x, y: (y, x), x, y)
    plan_of(Graph(graph.inputs, graph.nodes, graph.outputs, {0: 0, 1: 1}), (x, y))(x, y)
    assert (x[3], y[3]) == (-3, 3)


OPTIMIZERS = {
    "sgd_step": (0, 0, {"l2": 0.1}),
    "momentum_step": (1, 0, {"momentum": 0.9, "nesterov": True, "l2": 0.0}),
    "adam_step": (2, 2, {"beta1": 0.9, "beta2": 0.99, "epsilon": 1e-6, "l2": 0.0, "decay": 0.01}),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_optimizers_update_in_place(level, name):
    rng = np.random.default_rng(2)
    moments, counters, attrs = OPTIMIZERS[name]
    arrays, targets = [np.array(0.1, np.float32)], []
    for dims in [(3, 5, 1, 1), (1,), (0, 4), (300, 301), (64,), (17,)]:
        state = [abs(floats(rng, *dims)) for _ in range(1 + moments)]
        state += [np.float32([rng.random()]) for _ in range(counters)]
        targets += range(len(arrays), len(arrays) + len(state))
        arrays += [*state, floats(rng, *dims)]
    check(name, *arrays, **attrs)
    check(name, *[scrambled(rng, array) for array in arrays], **attrs)
    graph = graph_of(name, *arrays, **attrs)
    expected = HostBackend().plan(graph, arrays)(*arrays)
    launch = plan_of(Graph(graph.inputs, graph.nodes, graph.outputs, dict(enumerate(targets))), arrays)
    launch(*arrays)
    assert {step.label for step in launch.steps} == {name} and launch.arena_bytes == 0
    for at, wanted in zip(targets, expected):
        assert_close(arrays[at], wanted)


def test_temporaries_share_memory():
    def chain(x):
        for _ in range(12):
            x = x - ops.reduce_max(x, 1, True)
        return x

    x = floats(np.random.default_rng(3), 64, 64)
    assert check(chain, x).arena_bytes < 1.1 * x.nbytes


def test_what_comes_from_constants_is_made_once_and_dies_with_them():
    weight = floats(np.random.default_rng(4), 9, 20).T

    def plan_for(rows):
        x = np.ones((rows, 180), np.float32)
        launch = compiled(lambda x: x + ops.reshape(ops.constant(weight), (180,)), x)
        np.testing.assert_array_equal(launch(x)[0], x + weight.reshape(-1))
        assert len(launch.steps) == 1
        return [block.content() for block in launch.template.constants]

    (packed,), (again,) = plan_for(2), plan_for(3)
    assert packed is again
    watcher = weakref.ref(packed)
    weight = packed = again = None
    gc.collect()
    assert watcher() is None


def test_outputs_are_never_a_constant():
    table = np.arange(6.0)
    compiled(lambda: ops.copy(ops.exp(ops.constant(table)) * 0))()[0][:] = 5
    launch = compiled(lambda: ops.negative(ops.constant(table)))
    launch()[0][:] = 5
    np.testing.assert_array_equal(launch()[0], -table)


def test_numpy_scalars_and_odd_strides_are_accepted():
    x = np.ones(20, np.float32)
    assert compiled(ops.multiply, x, np.array(2, np.float32))(x, np.float32(3))[0][-1] == 3
    field = np.ones(20, [("a", "u1"), ("b", "f4")])["b"]
    assert compiled(ops.negative, field)(field)[0][-1] == -1


def test_tiny_graphs_compile_nothing():
    x, backend = np.ones((8, 8), np.float32), CpuBackend()
    before = jit.statistics.compiled + jit.statistics.loaded_from_disk
    result = backend.plan(backend.optimize(graph_of(lambda x: ops.cosh(x * 0) + ops.rint(x), x)), [x])(x)
    assert result[0][0, 0] == 2
    assert jit.statistics.compiled + jit.statistics.loaded_from_disk == before


def test_an_observer_sees_each_step():
    x, seen = np.ones((9, 9), np.float32), []
    launch = compiled(lambda x: ops.reduce_sum(on_host(x * 2)), x)
    with plan.observed(lambda step, start, end: seen.append((step.label, bool(step.host), end >= start))):
        assert launch(x)[0] == 243
    assert seen == [("multiply", False, True), ("test_on_host", True, True), ("reduce_sum", False, True)]


def test_an_epilogue_moves_ahead_of_other_readers():
    def function(x, bias):
        raw = doubled(x, bias)
        total, residual = ops.reduce_sum(raw), on_host(x)
        return total, ops.relu(raw) + residual

    rng = np.random.default_rng(5)
    launch = check(function, floats(rng, 5, 19), floats(rng, 19), host_steps=True)
    assert [step.label for step in launch.steps] == ["test_on_host", "doubling +relu+add", "reduce_sum"]


def slices_gradient(x, cuts):
    x.tracked = True
    parts = [ops.narrow(x, *cut) if cut else x for cut in cuts]
    return autograd.gradients(parts, [part * (number + 1) for number, part in enumerate(parts)], [x])


@pytest.mark.parametrize("seed", range(12))
def test_gradients_of_any_slices(seed):
    rng = np.random.default_rng(seed)
    cuts = [(int(rng.integers(2)), int(rng.integers(6)), int(rng.integers(4))) for _ in range(7)]
    check(slices_gradient, floats(rng, 8, 9), cuts=[*cuts, None, cuts[0]][seed % 3 :])


def test_gradients_of_adjacent_slices_are_laid_side_by_side():
    launch = check(
        slices_gradient, floats(np.random.default_rng(6), 40, 32), cuts=[(1, at, 8) for at in (16, 0, 24, 8)]
    )
    assert [step.label for step in launch.steps if step.label not in ("multiply", "copy")] == ["concat"]


def test_tasks_that_share_a_parameter_update_each_element_once():
    arrays = [np.array(0.5, np.float32), np.zeros(300_001, np.float32), np.ones(300_001, np.float32)]
    graph, before = graph_of("sgd_step", *arrays, l2=0.0), threads.get_num_threads()
    threads.set_num_threads(3)
    try:
        launch = plan_of(Graph(graph.inputs, graph.nodes, graph.outputs, {0: 1}), arrays)
        launch(*arrays)
        assert launch.steps[0].tasks > 1 and (arrays[1] == -0.5).all()
    finally:
        threads.set_num_threads(before)
