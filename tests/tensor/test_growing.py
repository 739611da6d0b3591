"""A tensor that grows by concat shares memory with its successors, and nobody can tell."""

import numpy as np
import pytest

import paddle
from oarlock.backends.cpu.backend import always_compiling


def random(rng, *shape, dtype="float32"):
    return paddle.to_tensor(rng.integers(-99, 99, shape).astype("float32")).astype(dtype)


def values(x):
    return x.astype("float32").numpy()


def join(x, part):
    return paddle.concat([x, part * 2], 2)


def joining(mode):
    return paddle.jit.to_static(join) if mode == "lazy" else join


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("mode", ["eager", "lazy"])
def test_a_cache_is_seldom_copied(mode, dtype):
    rng, step = np.random.default_rng(0), joining(mode)
    cache = random(rng, 2, 3, 40, 64, dtype=dtype)
    wanted, moves = values(cache), 0
    for _ in range(60):
        part, before = random(rng, 2, 3, 1, 64, dtype=dtype), cache
        cache, wanted = step(cache, part), np.concatenate([wanted, values(part) * 2], 2)
        moves += not np.shares_memory(cache.buffer, before.buffer)
    np.testing.assert_array_equal(values(cache), wanted)
    assert moves <= 5
    assert cache.is_contiguous() and cache.strides == [3 * 6400, 6400, 64, 1]
    assert mode == "eager" or step.statistics.graphs_compiled == 1


def add_by_optimizer(x):
    x.stop_gradient = False
    x.grad = paddle.full_like(x, -1)
    paddle.optimizer.SGD(1.0, parameters=[x]).step()
    x.stop_gradient = True


def add_by_dlpack(x):
    paddle.from_dlpack(paddle.to_dlpack(x)).add_(paddle.ones([1]))


WRITES = [
    lambda x: x.add_(paddle.ones([1])),
    lambda x: x.detach().add_(paddle.ones([1])),
    lambda x: x.reshape([-1]).add_(paddle.ones([1])),
    lambda x: x.transpose([0, 2, 1, 3]).__setitem__(..., x.transpose([0, 2, 1, 3]) + 1),
    lambda x: x.set_value(x + 1),
    paddle.jit.to_static(lambda x: x.add_(paddle.ones([1]))),
    paddle.jit.to_static(lambda x: x.add_(paddle.ones([1])), full_graph=True),
    add_by_optimizer,
    add_by_dlpack,
]


@pytest.mark.parametrize("heads", [1, 2])
@pytest.mark.parametrize("mode", ["eager", "lazy"])
def test_branches_and_writes_stay_apart(mode, heads):
    rng, step = np.random.default_rng(heads), joining(mode)
    first = random(rng, 1, heads, 40, 128)
    pairs = [(first, values(first))]
    for turn in range(60):
        x, wanted = pairs[-1] if rng.random() < 0.6 else pairs[rng.integers(len(pairs))]
        if turn % 3 == 2:
            row = x[0, 0, 0]
            WRITES[turn // 3 % len(WRITES)](x)
            wanted += 1
            np.testing.assert_array_equal(values(row), wanted[0, 0, 0])
        else:
            part = random(rng, 1, heads, rng.choice([1, 1, 3]), 128)
            pairs.append((step(x, part), np.concatenate([wanted, values(part) * 2], 2)))
        for x, wanted in pairs:
            np.testing.assert_array_equal(values(x), wanted)


def test_results_of_one_trace_stay_apart():
    def step(x, a, b):
        first, second = join(x, a), join(x, b)
        changed = join(x, b)
        changed[:, :, 0] = 5
        return first.clone(), second, changed, join(second, a)

    rng, static = np.random.default_rng(0), paddle.jit.to_static(step)
    x = join(random(rng, 1, 2, 70, 64), random(rng, 1, 2, 1, 64))
    with always_compiling():
        for _ in range(4):
            a, b, before = random(rng, 1, 2, 1, 64), random(rng, 1, 2, 1, 64), values(x)
            wanted, results = [values(each) for each in step(x.clone(), a, b)], static(x, a, b)
            results[0].scale_(-1)
            wanted[0] *= -1
            for result, each in zip([x, *results], [before, *wanted]):
                np.testing.assert_array_equal(values(result), each)
            x = results[1]


@pytest.mark.parametrize("mode", ["eager", "lazy"])
def test_gradients_pass_through_a_part_and_beside_a_cache(mode):
    rng, step = np.random.default_rng(0), joining(mode)
    cache = step(random(rng, 1, 2, 70, 64), random(rng, 1, 2, 1, 64))
    part, weight = random(rng, 1, 2, 1, 64), paddle.ones([1])
    part.stop_gradient = weight.stop_gradient = False
    wanted, loss = values(cache).sum(), (cache * weight).sum() + step(cache, part).sum()
    step(cache, part.detach()).zero_()
    cache.zero_()
    loss.backward()
    assert weight.grad.item() == wanted and (part.grad == 2).all()


def test_parts_that_do_not_fit_are_refused():
    cache = join(paddle.zeros([1, 2, 70, 64]), paddle.zeros([1, 2, 1, 64]))
    for shape in [1, 1, 1, 64], [1, 2, 1, 1], [2, 1, 64]:
        with pytest.raises(ValueError, match="other axes"):
            join(cache, paddle.zeros(shape))


@pytest.mark.parametrize("mode", ["eager", "lazy"])
def test_a_cache_that_has_filled_its_room_gets_much_more(mode):
    rng, step = np.random.default_rng(0), joining(mode)
    cache = random(rng, 2, 3, 80, 64)
    wanted, moves = values(cache), 0
    for _ in range(80):
        part, before = random(rng, 2, 3, 5, 64), cache
        cache, wanted = step(cache, part), np.concatenate([wanted, values(part) * 2], 2)
        moves += not np.shares_memory(cache.buffer, before.buffer)
    np.testing.assert_array_equal(values(cache), wanted)
    assert moves <= 3
