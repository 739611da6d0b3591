"""An eager gradient that runs as one cached launch agrees with its rules run one by one."""

import numpy as np
import pytest
from cpu_harness import assert_close, channels_last, floats

from oarlock import ops
from oarlock.backends.cpu import plan
from oarlock.core.tensor import Tensor
from oarlock.runtime import autograd

FUNCTIONS = {
    "broadcast": lambda x, y: ops.tanh(x * ops.reduce_mean(y, (0, 2, 3), True) + x),
    "views": lambda x, y: ops.reshape(ops.transpose(x, (0, 3, 1, 2)), (-1,)) * ops.reshape(y, (-1,)),
    "concat": lambda x, y: ops.narrow(ops.concat([x, y, x], 1), 1, 2, 9),
    "product": lambda x, y: ops.matmul(x, ops.swap_last(y)),
    "shared": lambda x, y: x + y,
}


def leaf(array):
    tensor = Tensor.wrap(array.copy(order="K"))
    tensor.tracked = True
    return tensor


@pytest.mark.parametrize("side", [3, 24])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_shortcuts_agree_with_the_rules(name, side):
    rng = np.random.default_rng(0)
    for layout in (np.asarray, channels_last, np.asarray):
        x, y = (leaf(layout(floats(rng, 2, 5, side, side))) for _ in range(2))
        out = FUNCTIONS[name](x, y)
        seed = Tensor.wrap(floats(rng, *out.dims))
        expected = autograd.gradients([out], [seed], [x, y], retain=True, create=True)  # this takes no shortcut
        autograd.backward([out], [seed])
        for tensor, wanted in zip((x, y), expected):
            assert_close(tensor.accumulated.array(), wanted.array())
        grads = [x.accumulated.array(), y.accumulated.array(), seed.array()]
        assert all(grad.flags.writeable for grad in grads)
        assert not any(np.shares_memory(grads[at], grads[at - 1]) for at in range(3))


def test_a_cached_shortcut_notices_freed_values_and_gets_overwritten_ones():
    for _ in range(3):
        x = leaf(np.ones(5, np.float32))
        hidden = x + 1
        out = hidden * hidden
        autograd.backward([out], [None])
        with pytest.raises(RuntimeError, match="already been through"):
            autograd.backward([out], [None])
        out = hidden * hidden
        ops.write(hidden, hidden + 1)
        assert autograd.gradients([out], [None], [x])[0].array().tolist() == [4] * 5


def test_the_parts_of_one_gradient_fuse():
    x, y = (leaf(np.ones((100, 100), np.float32)) for _ in range(2))
    out, labels = x / y, []
    with plan.observed(lambda step, start, end: labels.append(step.label)):
        autograd.backward([out], [Tensor.wrap(np.ones((100, 100), np.float32))])
    assert len(labels) == 1
