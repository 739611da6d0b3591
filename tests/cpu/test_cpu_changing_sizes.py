"""One template serves many sizes: under guard pages, it gives the reference's results at each of them."""

import numpy as np
import pytest
from cpu_harness import assert_close, channels_last, floats, graph_of, guarded

from oarlock import ops
from oarlock.backends.cpu.backend import always_compiling
from oarlock.backends.cpu.codegen import jit
from oarlock.core import dims, dtypes, memory
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor, as_sequence
from oarlock.ir.builder import trace
from oarlock.ops.evaluator import HostBackend
from oarlock.ops.group_norms import group_norm
from oarlock.ops.resize import resize
from oarlock.runtime import autograd
from oarlock.runtime.runner import Runner

RNG = np.random.default_rng(0)
SAME = {"strides": (1, 1), "pads": ((1, 1), (1, 1)), "dilations": (1, 1)}
WIDE_SAME = {**SAME, "pads": ((2, 2), (3, 3))}
HALVING = {**SAME, "strides": (2, 2)}
WIDE, NARROW, SPLIT, LAYER = (
    floats(RNG, 64, 48, 3, 3),
    floats(RNG, 20, 3, 3, 3),
    floats(RNG, 19, 1, 3, 3),
    floats(RNG, 40, 70),
)


def with_gradients(function):
    def both(*inputs):
        for x in inputs:
            x.tracked = True
        out = as_sequence(function(*inputs))[0]
        return [out, *autograd.gradients([out], [ops.detach(out) + 1], inputs)]

    return both


def doubled(mode):
    options = {"factors": (None, None), "mode": mode, "align": "centres", "antialias": False}
    return lambda x: resize(x, size=(2 * x.dims[2], x.dims[3] + 3), **options)


def segmented(x):
    scores = ops.conv(x, ops.constant(NARROW), groups=1, **SAME)
    options = {"factors": (None, None), "mode": "linear", "align": "centres", "antialias": False}
    return resize(scores, size=(5 * x.dims[2], 2 * x.dims[3] + 3), **options)


def unfused_attention(query, key):
    weights = ops.softmax(ops.matmul(query, ops.swap_last(key)), axis=2)
    return ops.matmul(weights * weights, key)


def masked_attention(query, mask):
    return ops.attention(query, query, query, ops.detach(mask), scale=0.3)[0] + ops.reduce_mean(mask)


def positions(x):
    return x * ops.iota(x.dims[1], dtypes.float32) + ops.narrow(ops.constant(LAYER), 0, 1, 1)[:, :1] / x.dims[1]


# A function, and its inputs' sizes, in which letters vary.
CASES = {
    "layer": (lambda x: ops.tanh(ops.matmul(x, ops.constant(LAYER))), [("b", "n", 40)]),
    "product": (ops.matmul, [("n", 24), (24, "m")]),
    "deep product": (lambda x: ops.matmul(ops.swap_last(x), x), [("long", 5)]),
    "unfused attention": (unfused_attention, [(2, "n", 8), (2, "m", 8)]),
    "attention": (masked_attention, [("b", 2, "n", 8), ("b", 1, "n", "n")]),
    "constant filters": (lambda x: ops.relu(ops.conv(x, ops.constant(WIDE), groups=1, **SAME)), [("b", 48, "n", "m")]),
    "filters": (lambda x, w: ops.conv(x, w, groups=1, **SAME), [("b", 48, "n", "m"), WIDE.shape]),
    "few channels": (lambda x, w: ops.conv(x, w, groups=1, **HALVING), [("b", 3, "n", "m"), NARROW.shape]),
    "depthwise": (lambda x, w: ops.conv(x, w, groups=19, **HALVING), [("b", 19, "n", "m"), SPLIT.shape]),
    "max pool": (lambda x: ops.max_pool(x, window=(3, 3), **HALVING), [("b", 5, "n", "m")]),
    "wide max pool": (lambda x: ops.max_pool(x, window=(5, 7), **WIDE_SAME), [("b", 5, "n", "m")]),
    "sum pool": (lambda x: ops.sum_pool(x, window=(3, 3), scale=0.5, **HALVING), [("b", 5, "n", "m")]),
    "nearest": (doubled("nearest"), [(1, 5, "n", "m")]),
    "linear": (doubled("linear"), [(1, 5, "n", "m")]),
    "segmenter's head": (segmented, [("b", 3, "n", "m")]),
    "mean": (lambda x: x * ops.reduce_mean(x, (2, 3), True) + ops.reduce_max(x), [("b", 6, "n", "m")]),
    "long sum": (lambda x: ops.reduce_sum(x * x, 0), [("long", 33)]),
    "batch norm": (lambda x, w: ops.batch_norm(x, w, w, epsilon=0.1), [(2, 7, "n", "m"), (7,)]),
    "group norm": (lambda x, w: group_norm(x, w, w, groups=2, epsilon=0.1), [("b", 6, "n", "m"), (6,)]),
    "layer norm": (lambda x, w: ops.layer_norm(x, w, w, epsilon=0.1), [("b", "n", 21), (21,)]),
    "concat": (lambda x, y: ops.concat([x, ops.swap_last(y) * 2], 1), [("b", "n", 9), ("b", 9, "m")]),
    "slices": (lambda x: x[:, 1:] * x[:, :-1] + x[:, -1:], [("b", "n", 9)]),
    "positions": (positions, [("b", "n")]),
}


def drawn_sizes(rng):
    edges = [0, 1, 2, 3, 4, 5, 8, 15, 16, 17, 31, 32, 33]
    pick = lambda: int(rng.choice(edges) if rng.random() < 0.4 else rng.integers(6, 30))  # noqa: E731
    return {"b": int(rng.choice([1, 2, 3])), "n": pick(), "m": pick(), "long": int(2 ** rng.uniform(1, 14))}


def templates_of(runner):
    variants = [x for segment in runner.segments for family in segment.families.values() for x in family.members]
    return [x for variant in variants for planner in variant.forward.planners.values() for _, x in planner.templates]


def runner_for(name):
    function, shapes = CASES[name]
    symbols = {letter: dims.unknown() for letter in ("b", "n", "m", "long")}
    specs = [Spec(tuple([symbols.get(size, size) for size in shape]), dtypes.float32) for shape in shapes]
    return Runner(trace(function, specs))


@pytest.mark.parametrize("side", ["end", None])
@pytest.mark.parametrize("name", CASES)
def test_values_and_gradients_at_any_size(name, side):
    (function, shapes), rng, runner = CASES[name], np.random.default_rng(side is None), runner_for(name)
    with always_compiling(), memory.guard_pages(side):
        for _ in range(10):
            sizes = drawn_sizes(rng)
            arrays = [floats(rng, *[sizes.get(size, size) for size in shape]) for shape in shapes]
            arrays[0] = channels_last(arrays[0]) if arrays[0].ndim == 4 and side else arrays[0]
            inputs = [Tensor.wrap(guarded(array)) for array in arrays]
            try:
                expected = HostBackend().plan(graph_of(with_gradients(function), *arrays), arrays)(*arrays)
            except ValueError:  # an empty axis that the operator refuses
                with pytest.raises(ValueError):
                    runner(inputs)
                continue
            for actual, wanted in zip(with_gradients(lambda *xs: runner(xs))(*inputs), expected, strict=True):
                assert_close(actual.array(), wanted, 2e-3)


@pytest.mark.parametrize("name", [name for name in CASES if name != "product"])
def test_new_sizes_need_no_new_template(name):
    rng, runner = np.random.default_rng(2), runner_for(name)
    with always_compiling(), grad_mode(False):
        for n, m in [(9, 12), (23, 10), (11, 25), (16, 16), (32, 40), (40, 7)]:
            sizes = {"b": n // 4, "n": n, "m": m, "long": n * m * 9}
            runner([Tensor.wrap(floats(rng, *[sizes.get(size, size) for size in shape])) for shape in CASES[name][1]])
    assert len(templates_of(runner)) == 1


def test_a_variant_is_compiled_and_packed_only_when_a_size_takes_it():
    rng, spec = np.random.default_rng(3), Spec((1, 48, dims.unknown(), dims.unknown()), dtypes.float32)
    runner = Runner(trace(lambda x: ops.conv(x, ops.constant(WIDE.copy()), groups=1, **SAME), [spec]))

    def packed_after(side):
        with always_compiling():
            runner([Tensor.wrap(floats(rng, 1, 48, side, side))])
        (template,) = templates_of(runner)
        return sum(bool(block.recipe._arrays) for block in template.constants if block.recipe)

    assert packed_after(2) < packed_after(40)
    before = jit.statistics.compiled + jit.statistics.loaded_from_disk
    packed_after(44)
    assert jit.statistics.compiled + jit.statistics.loaded_from_disk == before


def test_a_size_that_does_not_fit_raises_before_any_kernel_runs():
    runner = Runner(trace(ops.matmul, [Spec((dims.unknown(), dims.unknown()), dtypes.float32) for _ in range(2)]))
    runner([Tensor.wrap(floats(RNG, 90, 80)), Tensor.wrap(floats(RNG, 80, 70))])
    with pytest.raises(ValueError, match=r"columns must match.*\[90, 81\]"):
        runner([Tensor.wrap(floats(RNG, 90, 81)), Tensor.wrap(floats(RNG, 80, 70))])
