"""Long traces whose first parts run in the background while Python records the rest."""

import contextlib
import os
import threading

import numpy as np
import pytest
from systems import not_on_windows

import paddle
from oarlock.backends.cpu import background, threads
from oarlock.capture import parts

WIDTH, LAYERS = 512, 36


@pytest.fixture(autouse=True)
def two_threads():
    with threads.limited(2), paddle.no_grad():
        yield


@pytest.fixture
def queued(monkeypatch):
    """An entry for each plan that went to the other thread."""
    plans, deferred = [], background.Plan.deferred
    monkeypatch.setattr(background.Plan, "deferred", lambda *args: plans.append(1) or deferred(*args))
    return plans


class Decoder:
    """`inside(number, x)` is the user's own Python after each layer, and may give another `x`."""

    def __init__(self):
        rng = np.random.default_rng(0)
        self.weights = [paddle.to_tensor(rng.standard_normal((WIDTH, WIDTH), "float32") / 23) for _ in range(3)]
        self.cache = [paddle.full([1, 9, 16], at / LAYERS) for at in range(LAYERS)]
        self.lengths = []

    def __call__(self, x, inside=lambda number, x: x):
        for number in range(LAYERS):
            h = (x * paddle.rsqrt((x * x).mean(-1, keepdim=True) + 1e-5)) @ self.weights[number % 3]
            keys = self.cache[number] = paddle.concat([self.cache[number], h[:, :16].unsqueeze(1)], 1)
            self.lengths.append(keys.shape[1])
            x = inside(number, x + paddle.tanh(h) * (keys.sum([1, 2]) / keys.shape[1]).tanh())
        return x


class Pair:
    """One decoder that is eager and one that is not, which must agree."""

    def __init__(self):
        self.eager, self.lazy = Decoder(), Decoder()
        self.static, self.x = paddle.jit.to_static(self.lazy.__call__), paddle.linspace(-1, 1, WIDTH)[None]

    def check(self, *args):
        self.x = paddle.roll(self.x, 7)
        np.testing.assert_allclose(self.static(self.x, *args), self.eager(self.x, *args), atol=2e-3)
        np.testing.assert_allclose(paddle.concat(self.lazy.cache, 1), paddle.concat(self.eager.cache, 1), atol=2e-3)
        assert self.lazy.lengths == self.eager.lengths


@pytest.fixture
def pair(queued):
    made = Pair()
    for _ in range(4):
        made.check()
    assert queued
    queued.clear()
    return made


def test_tokens_run_ahead_and_compile_nothing(pair, queued):
    statistics = pair.static.statistics
    compiled, hits = statistics.graphs_compiled, statistics.cache_hits
    for _ in range(14):  # the cache outgrows its room
        pair.check()
    assert (statistics.graphs_compiled, statistics.cache_hits) == (compiled, hits + 14)
    assert len(queued) >= 2 * 14
    assert not statistics.breaks


@pytest.mark.parametrize("layer", [0, LAYERS // 2, LAYERS - 1])
def test_a_trace_that_turns_out_otherwise(pair, layer):
    held = []

    def once(action):
        return lambda number, x: action(x) if number == layer else x

    pair.check(once(lambda x: x * 0.5))
    pair.check(once(lambda x: x if x.sum().item() > 1e9 else -x))
    pair.check(once(lambda x: held.append(x) or x))
    np.testing.assert_allclose(*held, atol=2e-3)
    pair.check()


def test_other_weights_and_a_write_to_one_that_was_read(pair):
    for decoder in (pair.eager, pair.lazy):
        decoder.weights[1] = decoder.weights[1] * 0.5
    pair.check()
    turns = iter([pair.lazy, pair.eager])

    def halve(number, x):
        if number == LAYERS - 2:
            next(turns).weights[0].scale_(0.5)
        return x

    pair.check(halve)
    pair.check()


def test_inputs_of_another_type(pair):
    pair.x = pair.x.astype("float64")
    for decoder in (pair.eager, pair.lazy):
        decoder.weights, decoder.cache = ([x.astype("float64") for x in xs] for xs in (decoder.weights, decoder.cache))
    pair.check()


def test_an_error_leaves_what_was_done_before_it(pair, queued):
    def fail(number, x):
        if number == LAYERS - 3:
            raise KeyboardInterrupt
        return x

    for function in (pair.static, pair.eager):
        with pytest.raises(KeyboardInterrupt):
            function(pair.x, fail)
    assert queued
    pair.check()


def test_a_bad_index_raises_from_any_part():
    table, weight = paddle.ones([4, WIDTH]), paddle.eye(WIDTH)

    @paddle.jit.to_static
    def step(index):
        x = paddle.index_select(table, index + 1)
        for _ in range(parts.FEWEST_STEPS):
            x = paddle.tanh(x @ weight) + 1
        return x

    expected = [step(paddle.to_tensor([2])) for _ in range(3)]
    with pytest.raises((IndexError, ValueError), match="range"):
        step(paddle.to_tensor([3]))
    np.testing.assert_allclose(step(paddle.to_tensor([0])), expected[0], rtol=1e-5)


def test_threads_have_their_own_queues(queued):
    done = []

    def decode():
        with threads.limited(2), paddle.no_grad():
            own = Pair()
            for _ in range(6):
                own.check()
        done.append(True)

    workers = [threading.Thread(target=decode) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert len(done) == 2
    assert queued


@not_on_windows("has no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_child_that_was_forked_in_the_middle_finishes_the_trace(pair):
    children, code = [], 1

    def fork(number, x):
        if number == LAYERS - 2 and not children:
            children.append(os.fork())
        return x

    with contextlib.suppress(Exception):
        pair.check(fork)
        pair.check()
        code = 0
    if children == [0]:
        os._exit(code)
    assert (code, os.waitpid(children[0], 0)[1]) == (0, 0)
