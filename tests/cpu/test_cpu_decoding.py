"""Attention with shared heads and a causal flag, and the joins of a decoder's layer."""

import numpy as np
import pytest
from cpu_harness import assert_close, check, compiled, floats, graph_of
from ml_dtypes import bfloat16
from test_cpu_changing_sizes import templates_of
from test_cpu_joins import check_join, on_host, results_and_gradients

import paddle
from oarlock import ops
from oarlock.backends.cpu import threads
from oarlock.core import dtypes
from oarlock.core.dims import unknown
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import replay, trace
from oarlock.passes.join import join
from oarlock.runtime.runner import Runner

F = paddle.nn.functional


def attended(query, key, value, mask=0, causal=False):
    query, key, value = (np.repeat(x.astype(float), query.shape[1] // x.shape[1], 1) for x in (query, key, value))
    scores = query @ key.swapaxes(2, 3) * 0.3 + np.asarray(mask, float)
    queries, keys = scores.shape[2:]
    scores = np.where(np.tri(queries, keys, keys - queries if causal else keys), scores, -np.inf)
    total = np.exp(scores).sum(3)
    return np.float32(np.exp(scores) @ value / total[..., None]), np.float32(np.log(total))


def cached(rng, groups, keys, width, dtype=np.float32):
    """The front of a longer array, with the heads inside."""
    return floats(rng, 2, keys + 3, groups, width, dtype=dtype)[:, :keys].swapaxes(1, 2)


@pytest.mark.parametrize(
    ("queries", "keys", "groups", "causal", "masked"),
    [
        (1, 1, 2, True, False),
        (1, 70, 2, False, True),
        (3, 9, 6, True, False),
        (4, 4, 1, False, False),
        (37, 50, 2, True, False),
        (37, 37, 3, True, True),
    ],
)
def test_grouped_attention(level, queries, keys, groups, causal, masked):
    rng = np.random.default_rng(0)
    inputs = [floats(rng, 2, 6, queries, 20), cached(rng, groups, keys, 20), cached(rng, groups, keys, 17)]
    inputs += [floats(rng, 2, 1, queries, keys)] * masked
    plan = check("grouped_attention", *inputs, scale=0.3, causal=causal, sides=("end",))
    for actual, wanted in zip(plan(*inputs), attended(*inputs, causal=causal)):
        assert_close(actual, wanted)


def test_keys_are_shared_between_threads_and_may_all_be_hidden_in_a_part():
    rng, before = np.random.default_rng(7), threads.get_num_threads()
    threads.set_num_threads(3)
    try:
        for heads, queries, keys in [(2, 1, 97), (14, 3, 203), (8, 2, 64)]:
            key, value = np.ascontiguousarray(cached(rng, 2, keys, 9)), cached(rng, 2, keys, 33)
            mask = np.float32(np.where(np.arange(keys) < keys // 2, -np.inf, 0))
            inputs = floats(rng, 2, heads, queries, 9), key, value, mask
            plan = check("grouped_attention", *inputs, scale=0.3, causal=True)
            assert_close(plan(*inputs)[0], attended(*inputs, causal=True)[0])
            for poison in (np.nan, -np.inf):
                assert np.isnan(plan(*inputs[:3], np.where(mask == 0, poison, mask))[0]).all()
    finally:
        threads.set_num_threads(before)


def test_one_query_reads_a_narrow_cache_where_it_lies():
    rng = np.random.default_rng(1)
    inputs = floats(rng, 2, 6, 1, 32, dtype=bfloat16), *[cached(rng, 2, 300, 32, bfloat16) for _ in "kv"]
    plan = compiled(lambda *xs: ops.grouped_attention(*xs, scale=0.3, causal=True)[0], *inputs)
    assert_close(plan(*inputs)[0].astype(np.float32), attended(*inputs)[0], 4e-3)
    assert sum(step.traffic for step in plan.steps) < 3 * inputs[1].nbytes


@pytest.mark.parametrize("masked", [False, True])
def test_gradients_are_those_of_the_plain_operators(masked):
    def plain(query, key, value, mask=0):
        key, value = (x.repeat_interleave(2, 1) for x in (key, value))
        hidden = paddle.triu(paddle.full([5, 7], -np.inf), 3)
        return F.softmax(query @ ops.swap_last(key) * 0.3 + mask + hidden) @ value

    rng = np.random.default_rng(2)
    arrays = [floats(rng, 2, 4, 5, 6), floats(rng, 2, 2, 7, 6), floats(rng, 2, 2, 7, 3), floats(rng, 5, 7)][
        : 3 + masked
    ]
    functions = lambda *xs: ops.grouped_attention(*xs, scale=0.3, causal=True)[0], plain
    found, expected = (results_and_gradients(graph_of(f, *arrays), arrays, on_host)[0] for f in functions)
    for actual, wanted in zip(found, expected, strict=True):
        assert_close(actual, wanted)


def repeated(x, axis, count=3):
    dims = [*x.shape[:axis], x.shape[axis] * count, *x.shape[axis + 1 :]]
    return x.unsqueeze(axis + 1).tile([count if at == axis + 1 else 1 for at in range(5)]).reshape(dims)


def spelled_out(query, key, value):
    scores = paddle.matmul(query / 4.0, key, transpose_y=True)
    return F.softmax(scores, -1, dtype="float32").astype(query.dtype) @ value


def by_length(x):
    return x.transpose([0, 2, 1, 3])


@pytest.mark.parametrize(
    ("repeat", "is_grouped"),
    [
        (lambda x: repeated(x, 1), True),
        (lambda x: by_length(repeated(by_length(x), 2)), True),
        (lambda x: x.repeat_interleave(3, 1), True),
        (lambda x: x[:, :1].expand([2, 6, 7, 16]), True),
        (lambda x: x.tile([1, 3, 1, 1]), False),
        (lambda x: repeated(x, 2).reshape([2, 6, 7, 16]), False),
    ],
)
def test_repeated_heads_are_recognised(repeat, is_grouped):
    rng = np.random.default_rng(3)
    arrays = floats(rng, 2, 6, 1, 16), floats(rng, 2, 2, 7, 16), floats(rng, 2, 2, 7, 16)
    for attend in (spelled_out, lambda *xs: F.scaled_dot_product_attention(*map(by_length, xs))):
        names, _ = check_join(lambda q, k, v, attend=attend: attend(q, repeat(k), repeat(v)), *arrays)
        assert ("grouped_attention" in names, "broadcast_to" in names) == (is_grouped, not is_grouped)


@pytest.mark.parametrize(
    ("scaled", "is_joined"),
    [
        (lambda x, s: s[0] * x, True),
        (lambda x, s: x / s[0], True),
        (lambda x, s: s[0] / x, False),
        (ops.multiply, False),
    ],
)
def test_a_scale_need_be_no_constant(scaled, is_joined):
    rng = np.random.default_rng(6)
    arrays = abs(floats(rng, 2, 5, 5)), floats(rng, 5)
    names, _ = check_join(lambda x, s: F.softmax(scaled(x @ x, s) + s) @ x, *arrays)
    assert ("attention" in names) == is_joined


def normed(x):
    return x * paddle.rsqrt(x.pow(2).mean(-1, keepdim=True) + 0.1)


def turned(x, cos, sin, first=8):
    return x * cos + paddle.concat([-x[..., first:], x[..., :first]], -1) * sin


@pytest.mark.parametrize(
    ("function", "is_joined"),
    [
        (lambda x, gain: normed(x) * gain, True),
        (lambda x, gain: gain * (x / paddle.sqrt(0.1 + (x * x).mean(2, keepdim=True))), True),
        (lambda x, gain: gain * x * paddle.rsqrt(x.pow(2).mean(-1, keepdim=True) + 0.1), False),
        (lambda x, gain: gain + x * paddle.rsqrt(x.pow(2).mean(1, keepdim=True) + 0.1), False),
        (lambda x, gain: gain + x * paddle.rsqrt(x.pow(4).mean(-1, keepdim=True) + 0.1), False),
    ],
)
def test_rms_norm_is_recognised(function, is_joined):
    rng = np.random.default_rng(4)
    assert ("rms_norm" in check_join(function, floats(rng, 2, 3, 45), floats(rng, 45))[0]) == is_joined


@pytest.mark.parametrize("first", [8, 6])
def test_rotary_embedding_is_recognised(first):
    rng = np.random.default_rng(5)
    arrays = floats(rng, 2, 5, 3, 16).swapaxes(1, 2), floats(rng, 5, 16), floats(rng, 5, 16)
    assert ("concat" in check_join(lambda *xs: turned(*xs, first), *arrays)[0]) == (first != 8)


def layer(x, cos, sin, key, value, gain, projection, gate, up):
    h = normed(x.astype("float32")).astype(x.dtype) * gain
    query = turned(by_length((h @ projection).reshape([1, 1, 6, 16])), cos, sin)
    h = by_length(spelled_out(query, repeated(key, 1), repeated(value, 1))).reshape([1, 1, 96])
    return F.silu(h @ gate) * (h @ up)


def layer_inputs(length, dtype=np.float32):
    shapes = [(1, 1, 96), (1, 16), (1, 16), (1, 2, length, 16), (1, 2, length, 16), (96,), *[(96, 96)] * 3]
    rng = np.random.default_rng(length)
    return [(floats(rng, *dims) * 0.3).astype(dtype) for dims in shapes]


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (bfloat16, 3e-2)])
def test_a_decoders_layer_copies_nothing(dtype, tolerance):
    arrays = layer_inputs(40, dtype)
    graph = graph_of(layer, *arrays)
    plan = compiled(lambda *xs: replay(join(graph), xs), *arrays)
    assert_close(*[np.float32(results[0]) for results in (plan(*arrays), on_host(graph, arrays))], tolerance)
    labels = [step.label for step in plan.steps]
    assert not [label for label in labels if "concat" in label or "reduce" in label]
    assert sum(label.startswith("rms_norm +") or "silu" in label for label in labels) == 2


def test_a_growing_cache_needs_no_new_template():
    length = unknown()
    specs = [Spec(tuple(length if size == 40 else size for size in x.shape), dtypes.float32) for x in layer_inputs(40)]
    runner = Runner(trace(layer, specs))
    for length in (20, 21, 2, 7, 33, 64, 100, 700, 5000):
        arrays = layer_inputs(length)
        (out,) = runner(list(map(Tensor.wrap, arrays)))
        assert_close(out.array(), on_host(graph_of(layer, *arrays), arrays)[0])
    assert len(templates_of(runner)) == 1
