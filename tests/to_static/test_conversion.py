"""A converted function gives what the eager one gives, or raises an error that names the user's line."""

import contextlib
import copy
import dataclasses
import functools
import math
import threading
import traceback

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.static import InputSpec

whole = functools.partial(paddle.jit.to_static, full_graph=True)
SAMPLES = [[1.0, 2.0, 3.0], [-1.0, -2.0, 0.5], [9.0, -4.0, 0.25], [0.125, 0.25, -0.125]]
FUNCTIONS = []


def case(function):
    FUNCTIONS.append(function)
    return function


@case
def chained_and_boolean(x):
    return x * 2 if 0 < x[0] < 5 and not (x[1] < 0 or x[2] > 5) else -x


@case
def loop_else(x):
    for value in x:
        if value < 0:
            found = value
            break
    else:
        found = x.sum()
    return found


@case
def return_from_nested_loops(x):
    step = 0
    while True:
        for scale in (1.0, 2.0):
            if x.abs().sum() * scale > 20:
                return x * scale + step
            if x[0] < 0:
                continue
            x = x * 1.5
        x = x * 2
        step += 1


@case
def long_range_with_break(x):
    for count in range(1000):  # noqa: B007
        x = x * 2
        if x.abs().max() > 50:
            break
    return x + count


@case
def zipped_and_enumerated(x):
    total = 0
    for at, (a, b) in enumerate(zip(x, reversed(range(len(x)))), 1):
        total = total + a * b + at
    return total


@case
def containers_in_a_loop(x):
    rows, sums = [x], {"all": x * 0, "label": "kept"}
    while rows[-1].abs().sum() < 30:
        rows.append(rows[-1] * 3)
        sums["all"] = sums["all"] + rows[-1]
    last = rows.pop()
    return sums["all"] + last * len(rows)


@case
def list_grown_in_a_branch(x):
    parts = []
    for value in x:
        if value > 0:
            parts.append(x * value)
    return paddle.stack(parts).sum(0) + paddle.concat(parts).mean()


@case
def filtered_comprehension(x):
    return sum([value * value for value in x if value > 0])


@case
def closure_with_nonlocal(x):
    total = x * 1

    def add(amount):
        nonlocal total
        if amount > 0:
            total = total + amount

    for value in x:
        add(value)
    return total


@case
def generator_and_walrus(x):
    def doubles():
        for value in x:
            yield value * 2 if value > 0 else value

    y = sum(doubles()).abs()
    while (y := y / 2) > 1:
        x = x + y
    return x


@case
def with_and_finally(x):
    y = x * 1
    try:
        with contextlib.nullcontext():
            if x[0] > 0:
                return y * 2
        y = y + 1
    except KeyError:
        y = y * 0
    finally:
        x = x * 3
    return y + x


@case
def casts_and_builtins(x):
    count = int(x[0]) + round(x[2].item()) + math.ceil(x.shape[0] / 2)
    return x * max(count, 1) + min(x[0], x[1]) * bool(x[0] > 0) + any(value < 0 for value in x)


@case
def sizes_decide(x):
    if x.shape[0] > 2 and x.shape == [len(x)]:
        x = x[: x.shape[0] // 2 + 1]
    return x / math.sqrt(x.shape[0])


@case
def writes_in_regions(x):
    y = x * 1
    for at in range(x.shape[0]):
        if y[at] < 0:
            y[at] = x[at] * x[at]
    return y


@case
def tensor_indexes_a_list(x):
    return [x, x * 2, x * x][x.argmax()]


def doubled(function):
    @functools.wraps(function)
    def wrapper(x):
        return function(x) * 2

    return wrapper


@paddle.no_grad()
def sign_of_sum(x):
    return paddle.ones([]) if x.sum() > 0 else -paddle.ones([])


@case
@doubled
def decorated(x):
    return x * sign_of_sum(x)


@case
def lambdas_on_one_line(x):
    first, second = (lambda v: v + 1 if v.sum() > 0 else v), (lambda v: v * 3 if v[0] > 2 else -v)
    return first(second(x))


@case
def comprehension_in_a_lambda(x):
    return sum(IN_A_LAMBDA(x))


IN_A_LAMBDA = (lambda split: lambda x: [part * 2 for part in split(x)])(lambda x: (x, x * x))


@case
def state_starts_as_none(x):
    state = None
    for at in range(paddle.shape(x)[0]):
        state = x[at] if state is None else state * float(x[0]) + x[at]
    return state


@case
def gradient_inside(x):
    y = x * x
    while y.abs().sum() < 10:
        y = y * 2 + paddle.sin(x)
    return paddle.grad(y.sum(), x, create_graph=True)[0]


class Halved(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x):
        return x * 3

    @staticmethod
    def backward(ctx, grad):
        return grad / 2


@case
def own_gradients(x):
    y = Halved.apply(x * x)
    y.register_hook(lambda grad: grad * 5)
    return y + x


def outcome(function, values):
    x = paddle.to_tensor(values, stop_gradient=False)
    out = function(x)
    out.sum().backward()
    return out.numpy(), x.grad.numpy()


@pytest.mark.parametrize("mode", ["whole", "any_length", "lazy"])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_matches_eager(function, mode):
    options = {"input_spec": [InputSpec([None])]} if mode == "any_length" else {}
    if function is generator_and_walrus and mode == "any_length":
        with pytest.raises(TypeError, match="cannot yield"):
            whole(function, **options)(paddle.ones([3]))
        return
    static = paddle.jit.to_static(function, full_graph=mode != "lazy", **options)
    for values in SAMPLES * 2:
        for found, expected in zip(outcome(static, values), outcome(function, values)):
            assert (np.shape(found), np.asarray(found).dtype) == (np.shape(expected), np.asarray(expected).dtype)
            np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6)
    assert mode == "lazy" or static.get_traced_count() == 1


def set_on_one_path(x):
    if x.sum() > 0:
        y = x
    return y  # here


def other_dtypes(x):
    y = x if x.sum() > 0 else x.astype("int64")  # here
    return y


def other_strings(x):
    mode = "a"
    if x.sum() > 0:
        mode = "b"
    return x * len(mode)  # here


def reads_data(x):
    return x.numpy()  # here


def catches(x):
    try:
        if x.sum() > 0:  # here
            x = {}["missing"]
    except KeyError:
        x = x * 2
    return x


def writes_an_alias(x):
    y = x * 2
    z = y if x.sum() > 0 else x * 3
    z[0] = 1.0  # here
    return y


def changes_a_view(x):
    return (x * 1).reshape([1, 3]).add_(x)  # here


@pytest.mark.parametrize(
    "function", [set_on_one_path, other_dtypes, other_strings, reads_data, catches, writes_an_alias, changes_a_view]
)
def test_an_error_names_the_line(function):
    with open(__file__, encoding="utf-8") as source:
        lines = enumerate(source, 1)
        line = next(at for at, text in lines if at > function.__code__.co_firstlineno and "# here" in text)
    with pytest.raises((TypeError, NameError)) as caught:
        whole(function)(paddle.ones([3]))
    report = "".join(traceback.format_exception(caught.value))
    assert f"{__file__}:{line}" in report or f'{__file__}", line {line}' in report
    assert paddle.in_dynamic_mode()


def test_assertions_raises_and_prints_happen_when_the_graph_runs(capsys):
    @whole
    def checked(x):
        assert x.sum() < 10, "too large"
        if x.sum() < 0:
            print("sum", x.sum().astype("int64").item())
            raise KeyError("negative")
        return x + 1

    assert checked(paddle.ones([2])).tolist() == [2, 2]
    with pytest.raises(AssertionError, match="too large"):
        checked(paddle.full([2], 6.0))
    assert capsys.readouterr().out == ""
    with pytest.raises(KeyError, match="negative"):
        checked(-paddle.ones([2]))
    assert "-2" in capsys.readouterr().out
    assert checked.get_traced_count() == 1


@dataclasses.dataclass
class Result:
    state: object
    rows: int


class Base(nn.Layer):
    def forward(self, x):
        return x * 2 if x.sum() > 0 else x


class Stateful(Base):
    def __init__(self):
        super().__init__()
        self.__gain, self.state = 2.0, None

    def forward(self, x, history):
        y = super().forward(x) * self.__gain
        self.state = y if self.state is None else self.state + y
        history.append(y)
        x.scale_(3.0)
        return Result(self.state, x.shape[0])


def test_effects_on_attributes_and_arguments_are_kept():
    seen = []
    for net in (Stateful(), whole(Stateful())):
        x, log = paddle.to_tensor([1.0, -0.5]), []
        for step in range(5):
            net._Stateful__gain = 2.0 if step < 3 else 5.0
            history = []
            result = net(x, history)
            log.append((result.state.tolist(), result.rows, history[0].tolist(), x.tolist()))
        seen.append(log)
    assert seen[0] == seen[1]
    assert net.forward.get_traced_count() == 3


def test_a_function_without_source_is_refused():
    space = {}
    exec("def f(x):\n    return x", space)
    with pytest.raises(OSError, match="source"):
        whole(space["f"])(paddle.ones([1]))


def test_threads_share_one_program():
    static, results = whole(loop_else), {}

    def call(at):
        results[at] = float(static(paddle.to_tensor(SAMPLES[at])))

    threads = [threading.Thread(target=call, args=(at,)) for at in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (results, static.get_traced_count()) == ({0: 6, 1: -1, 2: -4, 3: -0.125}, 1)


def small_network():
    return nn.Sequential(
        nn.Linear(3, 8), nn.BatchNorm1D(8), nn.GELU(), nn.Dropout(0.3), nn.LayerNorm(8), nn.Linear(8, 1)
    )


def losses(net, wrap=lambda step: step):
    schedule = paddle.optimizer.lr.ExponentialDecay(0.05, 0.9)
    optimizer = paddle.optimizer.AdamW(schedule, parameters=net.parameters())

    @wrap
    def step(x):
        loss = (net(x) ** 2).mean()
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        return loss

    paddle.seed(1)
    found = []
    for _ in range(8):
        found.append(float(step(paddle.to_tensor(SAMPLES))))
        schedule.step()
    return found, step


def test_a_whole_training_step_reaches_compiled_graphs():
    net = small_network()
    expected, _ = losses(copy.deepcopy(net))
    found, step = losses(net, paddle.jit.to_static)
    np.testing.assert_allclose(found, expected, rtol=1e-3)
    assert step.statistics.graphs_compiled == 2
    assert step.statistics.cache_hits >= 10


@pytest.mark.parametrize("full_graph", [False, True])
def test_automatic_recompute_keeps_gradients_and_draws(full_graph, monkeypatch):
    net = small_network()
    expected, _ = losses(copy.deepcopy(net))
    monkeypatch.setenv("FLAGS_enable_auto_recompute", "1")
    np.testing.assert_allclose(losses(paddle.jit.to_static(net, full_graph=full_graph))[0], expected, rtol=1e-3)


def test_manual_recompute_keeps_gradients_and_draws():
    from paddle.distributed.fleet.utils import recompute

    net = small_network()
    expected, _ = losses(copy.deepcopy(net))
    plain = net.forward
    net.forward = lambda x: recompute(plain, x)
    np.testing.assert_allclose(losses(net)[0], expected, rtol=1e-3)
