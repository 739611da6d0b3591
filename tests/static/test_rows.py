"""Gradients of rows, against NumPy: eagerly, under to_static and in Programs."""

import tracemalloc

import numpy as np
import pytest

import paddle
from oarlock.backends.cpu.backend import always_compiling
from oarlock.core.tensor import Tensor
from oarlock.ops.rows import RowGradient, sum_rows
from paddle import nn, static

ROWS, WIDTH, RATE = 50, 9, 0.1
OPTIMIZERS = {
    "sgd": paddle.optimizer.SGD,
    "adagrad": paddle.optimizer.Adagrad,
    "lazy": lambda *args, **options: paddle.optimizer.Adam(*args, lazy_mode=True, **options),
    "adam": paddle.optimizer.Adam,
}
rng = np.random.default_rng(0)
START = rng.normal(size=(ROWS, WIDTH)).astype("float32")
STEPS = [(rng.integers(0, ROWS, (3, n)), np.float32(rng.normal(size=(n, 3 * WIDTH)))) for n in (6, 6, 4)]
STEPS[1][0][:, 0], STEPS[1][1][0] = STEPS[0][0][0, 0], 0  # a row that is looked up, and gets a gradient of zeros


def expected(kind, limit):
    table, first, second = START.astype("float64"), np.zeros(START.shape), np.zeros(START.shape)
    for number, (ids, weights) in enumerate(STEPS, 2):  # as Paddle counts the steps of a sparse gradient
        grad = np.zeros(table.shape)
        np.add.at(grad, ids.T, weights.reshape(-1, 3, WIDTH))
        grad *= 1 if limit is None else min(1, limit / np.linalg.norm(grad))
        at = slice(None) if kind == "adam" else np.unique(ids)
        if kind in ("lazy", "adam"):
            first[at], second[at] = 0.9 * first[at] + 0.1 * grad[at], 0.999 * second[at] + 0.001 * grad[at] ** 2
            table[at] -= RATE * first[at] / (1 - 0.9**number) / (np.sqrt(second[at] / (1 - 0.999**number)) + 1e-8)
        else:
            second += grad**2
            table -= RATE * (grad if kind == "sgd" else grad / (np.sqrt(second) + 1e-6))
    return table


def stepper(mode, kind, start, limit=None):
    """A function that takes a step, and one that gives the table."""
    if not mode.startswith("program"):
        paddle.disable_static()
    table = nn.Embedding(*start.shape, sparse=True, weight_attr=nn.initializer.Assign(start))
    clip = None if limit is None else nn.ClipGradByGlobalNorm(limit)
    optimizer = OPTIMIZERS[kind](RATE, parameters=table.parameters(), grad_clip=clip)

    def loss_of(a, b, c, weights):
        return (paddle.concat([table(a), table(b), table(c)], 1) * weights).sum()

    if mode.startswith("program"):
        loss = loss_of(*[static.data(name, [None], "int64") for name in "abc"], static.data("w", [None, 3 * WIDTH]))
        if mode == "program with Python":
            static.py_func(lambda _: None, loss, None)
        optimizer.minimize(loss)
        (executor := static.Executor()).run(static.default_startup_program())
        return lambda ids, w: executor.run(feed=dict(zip("abcw", [*ids, w]))), table.weight.get_value
    forward = paddle.jit.to_static(loss_of, full_graph=mode == "whole") if mode in ("traced", "whole") else loss_of

    def step(ids, weights):
        forward(*map(paddle.to_tensor, [*ids, weights])).backward()
        assert isinstance(table.weight.grad, RowGradient)
        if mode == "read":
            assert table.weight.grad.numpy().shape == start.shape
        optimizer.step()
        optimizer.clear_grad()

    return step, table.weight.numpy


@pytest.mark.parametrize("mode", ["eager", "traced", "whole", "program", "program with Python"])
@pytest.mark.parametrize(("kind", "limit"), [("sgd", None), ("adagrad", 2.0), ("lazy", 2.0), ("adam", None)])
def test_steps(mode, kind, limit):
    step, read = stepper(mode, kind, START, limit)
    with always_compiling():
        for batch in STEPS:
            step(*batch)
    np.testing.assert_allclose(np.array(read()), expected(kind, limit), atol=2e-5)


@pytest.mark.parametrize("mode", ["eager", "program"])
@pytest.mark.parametrize(
    ("options", "is_tied", "recorded"),
    [
        ({"epsilon": 0.5}, False, [-0.02611, -0.17322, 1.769, 1]),
        ({"epsilon": 0.5, "lazy_mode": True}, False, [0.03158, -0.11908, 1.60222, 1]),
        ({"amsgrad": True}, False, [-1.30544, -0.94996, 2.78977, 1]),
        ({"grad_clip": nn.ClipGradByGlobalNorm(1.0)}, False, [-1.11069, -1.06516, 2.79053, 1]),
        ({"lazy_mode": True, "weight_decay": 0.5}, False, [-1.52847, -1.29824, 2.3352, -0.74437]),
        ({"lazy_mode": True}, True, [-1.9418, -1.68718, 2.19326, -1.99999]),
    ],
)
def test_adam_takes_paddles_steps(mode, options, is_tied, recorded):
    if mode == "eager":
        paddle.disable_static()
    table = nn.Embedding(5, 1, sparse=True, weight_attr=nn.initializer.Constant(1.0))
    optimizer = paddle.optimizer.Adam(1.0, parameters=table.parameters(), **options)
    batches = np.int64([[0, 1, 1, 2], [0, 3, 3, 3], [1, 3, 3, 3]])

    def loss_of(ids):
        loss = (table(ids) * paddle.to_tensor([[1.0], [2], [1], [-3]])).sum()
        return loss + table.weight.sum() if is_tied else loss

    if mode == "eager":
        for ids in batches:
            loss_of(paddle.to_tensor(ids)).backward()
            optimizer.step()
            optimizer.clear_grad()
    else:
        optimizer.minimize(loss_of(static.data("ids", [4], "int64")))
        (executor := static.Executor()).run(static.default_startup_program())
        for ids in batches:
            executor.run(feed={"ids": ids})
    found = table.weight.numpy() if mode == "eager" else np.array(table.weight.get_value())
    np.testing.assert_allclose(found[:4, 0], recorded, atol=5e-5)


@pytest.mark.parametrize("mode", ["eager", "read", "program"])
def test_lazy_steps_of_a_table_too_small_for_kernels(mode):
    step, read = stepper(mode, "lazy", START)
    for batch in STEPS:
        step(*batch)
    np.testing.assert_allclose(np.array(read()), expected("lazy", None), atol=2e-5)


@pytest.mark.parametrize("mode", ["eager", "whole", "program", "program with Python"])
def test_a_step_makes_nothing_as_large_as_the_table(mode):
    start = np.zeros((200_000, WIDTH), "float32")
    step, _ = stepper(mode, "lazy", start, 1.0)
    step(*STEPS[0])
    tracemalloc.start()
    step(*STEPS[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < start.nbytes / 4


def test_a_view_that_is_gone_costs_a_step_no_copy():
    paddle.disable_static()
    table = nn.Embedding(200_000, WIDTH, sparse=True)
    optimizer = OPTIMIZERS["sgd"](RATE, table.parameters())
    for is_measured in (False, True):
        assert table.weight[3].shape == [WIDTH]
        table(paddle.to_tensor([1, 2])).sum().backward()
        memory = table.weight.buffer
        if is_measured:
            tracemalloc.start()
        optimizer.step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < memory.nbytes / 4


@pytest.mark.parametrize(("count", "width", "dtype"), [(1, 1, "float32"), (300, 17, "float32"), (77, 4, "float64")])
def test_the_kernel_that_sums_repeats(count, width, dtype):
    paddle.disable_static()
    index = np.random.default_rng(count).integers(0, 60, count) << 20
    values = np.random.default_rng(0).normal(size=(count, width)).astype(dtype)
    with always_compiling():
        distinct, sums = (x.array() for x in sum_rows(Tensor.wrap(index), Tensor.wrap(values)))
    order = list(dict.fromkeys(index))
    assert distinct.tolist() == order + [-1] * (count - len(order))
    np.testing.assert_allclose(sums, [values[index == row].sum(0) for row in distinct], atol=1e-5)


def test_rows_add_up_over_passes_and_with_dense_uses():
    paddle.disable_static()
    table, ids = nn.Embedding(4, 2, sparse=True), paddle.to_tensor([1, 1, 3])
    optimizer = OPTIMIZERS["lazy"](RATE, parameters=table.parameters())
    table(ids).sum().backward()
    table(ids).sum().backward()
    (table(ids).sum() + table.weight.sum()).backward()
    assert table.weight.grad[:, 0].tolist() == [1, 7, 1, 4]
    assert paddle.grad(table(ids).sum(), table.weight)[0][:, 0].tolist() == [0, 2, 0, 1]
    before = table.weight.numpy()
    optimizer.clear_grad()
    optimizer.step()
    assert (table.weight.numpy() == before).all()


@pytest.mark.parametrize("sparse", [False, True])
def test_many_slots_of_different_shapes_share_a_table(sparse):
    table = nn.Embedding(ROWS, WIDTH, sparse=sparse, weight_attr=nn.initializer.Assign(START))
    feed = {f"slot{n}": np.random.default_rng(n).integers(0, ROWS, shape) for n, shape in enumerate([3, 0, (2, 2), 1])}
    rows = [table(static.data(name, [None, *ids.shape[1:]], "int64")) for name, ids in feed.items()]
    paddle.optimizer.SGD(1.0).minimize(sum(each.sum() * n for n, each in enumerate(rows, 1)))
    (executor := static.Executor()).run(static.default_startup_program())
    with pytest.raises(ValueError, match=r"the input 'slot3'$"):
        executor.run(feed=feed | {"slot3": [-1]})
    with always_compiling():
        found = executor.run(feed=feed, fetch_list=rows)
    wanted = START.copy()
    for n, (ids, each) in enumerate(zip(feed.values(), found), 1):
        np.testing.assert_array_equal(each, START[ids])
        np.subtract.at(wanted, ids, n)
    np.testing.assert_allclose(np.array(table.weight.get_value()), wanted, atol=1e-6)


def test_concatenated_slots_give_what_they_give_eagerly():
    ids, dense = np.random.default_rng(0).integers(0, ROWS, (5, 6, 2)), np.ones((6, 3), "float32")

    def step(slots, dense):
        table = nn.Embedding(ROWS, WIDTH, sparse=True, weight_attr=nn.initializer.Assign(START))
        rows = [table(each).reshape([-1, 2 * WIDTH]) for each in slots]
        joined = paddle.concat([dense, *rows[::-1], dense], 1)
        return table.weight, joined, joined.square().sum(), paddle.optimizer.SGD(RATE, table.parameters())

    slots = [static.data(str(n), [None, 2], "int64") for n in range(5)]
    weight, joined, loss, optimizer = step(slots, static.data("dense", [None, 3]))
    optimizer.minimize(loss)
    (executor := static.Executor()).run(static.default_startup_program())
    with always_compiling():
        (found,) = executor.run(feed=dict(zip("01234", ids), dense=dense), fetch_list=[joined])
    paddle.disable_static()
    wanted, joined, loss, optimizer = step(map(paddle.to_tensor, ids), paddle.to_tensor(dense))
    loss.backward()
    optimizer.step()
    np.testing.assert_array_equal(found, joined)
    np.testing.assert_allclose(np.array(weight.get_value()), wanted, atol=1e-5)


def test_a_bad_id_names_its_slot_and_changes_nothing():
    step, read = stepper("program", "lazy", START)
    with pytest.raises(ValueError, match=r"index 50 is outside .* 'c'"):
        step([[1], [2], [ROWS]], np.ones((1, 3 * WIDTH), "float32"))
    assert (np.array(read()) == START).all()


def test_a_sparse_gradient_lists_its_rows():
    paddle.disable_static()
    table = nn.Embedding(6, 2, sparse=True)
    table(paddle.to_tensor([4, 1, 4])).sum().backward()
    selected = table.weight.grad.get_selected_rows()
    assert (table.weight.grad.rows(), selected.height(), selected.numel()) == ([4, 1, 4], 6, 6)
    assert np.array(selected.get_tensor()).tolist() == [[1, 1]] * 3
    assert table.weight.grad.sum().item() == 6  # which makes it dense
    selected = table.weight.grad.get_selected_rows()
    assert (selected.rows(), np.array(selected.get_tensor()).tolist()) == ([1, 4], [[1, 1], [2, 2]])
    with pytest.raises(TypeError, match="sparse=True"):
        table.weight.rows()
