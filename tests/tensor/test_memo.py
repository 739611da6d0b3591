"""A function that remembers its calls gives what it would give the first time."""

import numpy as np
import pytest

import paddle
from oarlock.core.memo import memoized


def test_the_body_runs_once_for_a_spec_and_its_arguments():
    runs = []
    function = memoized(lambda x, shape: runs.append(shape) or paddle.tanh(x.reshape(shape)))
    for value in (0.5, 2.0, 3.0):
        result = function(paddle.full([2, 3], value), [3, 2])
        np.testing.assert_allclose(result.numpy(), np.full([3, 2], np.tanh(value)), rtol=1e-6)
    assert len(runs) == 1
    assert function(paddle.ones([2, 3], "float64"), [3, 2]).dtype == paddle.float64
    assert function(paddle.ones([2, 3]), [6]).shape == [6]


def test_equal_arguments_of_other_types_are_other_calls():
    x = paddle.arange(6.0).reshape([2, 3])
    assert x[1].shape == [3] and x[True].shape == [1, 2, 3]
    assert x.mean(1).shape == [2]
    with pytest.raises(ValueError, match="axis must be an integer"):
        x.mean(True)
    assert x[:1].shape == [1, 3]
    with pytest.raises(TypeError):
        x[:1.0]


def test_tensors_among_the_arguments_are_read_each_time():
    x, size = paddle.zeros([12]), paddle.to_tensor(3)
    assert x.reshape([size, -1]).shape == [3, 4] and x[:size].shape == [3]
    size.set_value(paddle.to_tensor(6))
    assert x.reshape([size, -1]).shape == [6, 2] and x[:size].shape == [6]


def test_each_call_follows_the_aliasing_and_the_tape_of_its_own_input():
    for _ in range(3):
        base = paddle.zeros([3, 2])
        base.reshape([6])[0] = 1
        turned = paddle.zeros([2, 3]).T
        turned.reshape([6])[0] = 1  # a copy
        assert (base.sum().item(), turned.sum().item()) == (1, 0)
        base.stop_gradient = False
        base.reshape([6]).pow(2).sum().backward()
        assert base.grad.sum().item() == 2
