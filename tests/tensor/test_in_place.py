"""In-place functions on tensors that are large enough to be computed where they lie, and cutting into parts."""

import gc
import itertools
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import paddle
from oarlock.backends.cpu import plan
from oarlock.core import memory
from paddle.nn import functional

SIDE = 260
CHANGES = {  # the in-place form, and the plain one
    "saves its input": (lambda x, y: x.square_(), lambda x, y: x.square()),
    "saves its result": (lambda x, y: x.tanh_(), lambda x, y: x.tanh()),
    "two operands": (lambda x, y: x.multiply_(y), lambda x, y: x * y),
    "itself twice": (lambda x, y: x.multiply_(x), lambda x, y: x * x),
    "its transpose": (lambda x, y: x.add_(x.T), lambda x, y: x + x.T),
    "its first row": (lambda x, y: x.subtract_(x[0]), lambda x, y: x - x[0]),
    "a transposed operand": (lambda x, y: x.add_(y.T), lambda x, y: x + y.T),
    "several steps": (lambda x, y: x.scale_(2.0, 1.0), lambda x, y: x * 2 + 1),
    "an activation": (lambda x, y: functional.relu_(x), lambda x, y: functional.relu(x)),
    "no gradient": (lambda x, y: x.floor_divide_(y), lambda x, y: x.floor_divide(y)),
    "a triangle": (lambda x, y: x.tril_(), lambda x, y: x.tril()),
}


def leaves(*dims):
    rng = np.random.default_rng(0)
    return [paddle.to_tensor(rng.standard_normal(dims).astype("float32"), stop_gradient=False) for _ in range(2)]


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("is_view", [False, True])
def test_values_aliases_and_gradients(name, is_view):
    x, y = leaves(2, SIDE, SIDE)
    change, plain = CHANGES[name]
    whole = x * 1
    target = whole[1] if is_view else whole[1].clone()
    earlier, row, address = target.sin(), target[3], target.data_ptr()
    assert change(target, y[0]) is target
    later = target.clone()
    total = (earlier + later * y[1]).sum() + row.sum() + (whole[1].sum() if is_view else 0)
    expected = plain(x[1], y[0])
    assert_array_equal(target, expected)
    assert_array_equal(row, expected[3])
    assert target.data_ptr() == address
    with paddle.no_grad():
        target.scale_(0.0)  # the tape keeps what it saved
    wanted = (x[1].sin() + expected * y[1]).sum() + expected[3].sum() + (expected.sum() if is_view else 0)
    for ours, theirs in zip(paddle.grad(total, [x, y]), paddle.grad(wanted, [x, y])):
        assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5)


def test_the_result_is_stored_once():
    x, row, steps = paddle.ones([SIDE, SIDE]), paddle.ones([SIDE]), []
    before = memory.usage()[0]
    with plan.observed(lambda step, start, end: steps.append(memory.usage()[0] <= before)):
        x.add_(row)
    assert steps == [True]
    assert_array_equal(x, np.full((SIDE, SIDE), 2))


def test_the_target_is_freed_without_the_collector():
    gc.disable()
    try:
        reference = weakref.ref(paddle.ones([SIDE, SIDE]).exp_())
        assert reference() is None
    finally:
        gc.enable()


def test_a_leaf_is_refused_and_left_as_it_was():
    x, _ = leaves(SIDE, SIDE)
    before = x.numpy()
    with pytest.raises(ValueError, match="leaf"):
        x.exp_()
    assert_array_equal(x, before)


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("cut", [paddle.unbind, paddle.unstack, lambda x, axis: paddle.split(x, [1, 0, 2, -1], axis)])
def test_parts_have_gradients_of_two_orders(cut, axis):
    x, _ = leaves(4, 4, 4)
    parts = cut(x, axis)
    (slope,) = paddle.grad((parts[0] ** 3).sum() + parts[3].sum(), x, create_graph=True)
    slope.sum().backward()
    values, first, second = (np.moveaxis(each.numpy(), axis, 0) for each in (x, slope, x.grad))
    zeros = np.zeros((4, 4))
    assert_allclose(first, [3 * values[0] ** 2, zeros, zeros, zeros + 1], rtol=1e-6)
    assert_allclose(second, [6 * values[0], zeros, zeros, zeros], rtol=1e-6)


def test_unbound_parts_follow_writes_on_the_tape():
    x, y = leaves(3, 4)
    whole = x * 1
    parts = whole.unbind(1)
    parts[1].multiply_(y[:, 1])
    whole[0] = 7.0
    (whole.sum() + parts[2].sum()).backward()
    assert [float(part[0]) for part in parts] == [7] * 4
    assert_allclose(x.grad, [[0] * 4, *[[1, factor, 2, 1] for factor in y.numpy()[1:, 1]]])


def test_combinations_are_in_the_usual_order():
    for count, width, repeats in itertools.product(range(6), range(1, 5), (False, True)):
        choose = itertools.combinations_with_replacement if repeats else itertools.combinations
        found = paddle.combinations(paddle.arange(count), width, repeats)
        assert found.tolist() == list(map(list, choose(range(count), width)))
