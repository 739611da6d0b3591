"""A backward pass gives the gradient of its forward pass, whatever has been overwritten since."""

import numpy as np
import pytest

import paddle
from oarlock import ops
from oarlock.core import tape
from paddle import nn

MODES = {
    "eager": lambda f: f,
    "lazy": paddle.jit.to_static,
    "whole": lambda f: paddle.jit.to_static(f, full_graph=True),
}


def network():
    paddle.seed(0)
    return nn.Sequential(nn.Linear(80, 80), nn.BatchNorm1D(80), nn.Tanh(), nn.Linear(80, 2))


def batch():
    return paddle.to_tensor(np.random.default_rng(0).random((64, 80), "float32"), stop_gradient=False)


def step(net):
    for parameter in net.parameters():
        parameter.grad = paddle.ones_like(parameter)
    paddle.optimizer.Adam(0.5, parameters=net.parameters()).step()


CHANGES = {
    "step": step,
    "set_value": lambda net: net[3].weight.set_value(np.zeros((80, 2), "float32")),
    "set_state_dict": lambda net: net.set_state_dict({key: x.numpy() + 1 for key, x in net.state_dict().items()}),
    "copy_": lambda net: net[0].weight.copy_(paddle.ones([80, 80])),
    "data": lambda net: net[0].weight.data.T[:3].clip_(0, 0),
    "rows": lambda net: net[0].weight.data.__setitem__([1, 5], 3),
    "statistics": lambda net: (net.train(), net(batch() * 9), net.eval()),
}


@pytest.mark.parametrize("mode", MODES)
def test_backward_after_a_change_gives_the_gradient_of_the_forward_pass(mode):
    net = network()
    net.eval()
    forward = MODES[mode](lambda x: net(x).square().sum())
    for name, change in CHANGES.items():
        net.set_state_dict(network().state_dict())
        x = batch()
        expected = paddle.grad(net(x).square().sum(), [x, net[1].weight])
        loss = forward(x)
        change(net)
        for found, wanted in zip(paddle.grad(loss, [x, net[1].weight]), expected):
            np.testing.assert_allclose(found.numpy(), wanted.numpy(), rtol=1e-3, atol=1e-4, err_msg=name)


@pytest.mark.parametrize("mode", ["eager", "lazy"])
def test_a_gan_that_shares_one_forward_pass_trains_as_one_that_steps_last(mode):
    def train(early):
        paddle.seed(1)
        maker, judge = nn.Linear(80, 80), network()
        first, second = (paddle.optimizer.SGD(0.1, parameters=net.parameters()) for net in (judge, maker))

        def one_step(x):
            fake = judge(maker(x))
            (fake.square().mean() - judge(x).mean()).backward(retain_graph=True)
            if early:
                first.step()
            for parameter, grad in zip(maker.parameters(), paddle.grad(-fake.square().mean(), maker.parameters())):
                parameter.grad = grad
            if not early:
                first.step()
            second.step()
            first.clear_grad()

        function = MODES[mode](one_step) if early else one_step
        for _ in range(4):
            function(batch())
        return maker.weight.numpy()

    np.testing.assert_allclose(train(early=True), train(early=False), atol=1e-5)


@pytest.mark.parametrize("mode", MODES)
def test_the_usual_loop_copies_nothing(mode, monkeypatch):
    net, copies = network(), []
    forward, optimizer = (
        MODES[mode](lambda x: net(x).square().mean()),
        paddle.optimizer.Adam(parameters=net.parameters()),
    )
    monkeypatch.setattr(tape, "copied_array", lambda array: copies.append(array.shape) or array.copy())
    for _ in range(4):
        forward(batch())  # a tape that is dropped
        loss = forward(batch())
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
    assert not copies
    loss = forward(batch())
    loss.backward(retain_graph=True)
    optimizer.step()
    assert (80, 80) in copies


def test_a_second_order_gradient_uses_the_old_values():
    x = paddle.to_tensor([2.0], stop_gradient=False)
    (slope,) = paddle.grad(x * x * x, x, create_graph=True)
    x.set_value(np.array([10], "float32"))
    assert paddle.grad(slope, x)[0].item() == 12


@pytest.mark.parametrize("size", [1, 50_000])
def test_set_value_changes_a_coefficient_for_a_pending_backward_pass(size):
    weights, x = paddle.ones([2]), paddle.ones([size], requires_grad=True)
    loss = (weights[0] * x).sum()
    weights[0].set_value(paddle.to_tensor(5.0))
    assert (loss.item(), paddle.grad(loss, x)[0].mean().item()) == (size, 5)


def test_a_broadcast_of_a_tensor_is_kept_too():
    x, factor = paddle.to_tensor([1.0, 1.0], stop_gradient=False), paddle.to_tensor([3.0])
    out = x * ops.broadcast_to(factor, (2,))
    factor.zero_()
    assert paddle.grad(out.sum(), x)[0].tolist() == [3, 3]


def test_a_hook_that_keeps_the_memory_of_a_changed_tensor_is_refused():
    x = paddle.to_tensor([2.0], stop_gradient=False)
    with paddle.autograd.saved_tensors_hooks(lambda t: t, lambda t: t):
        out = (x * 1).multiply_(x)
    assert paddle.grad(out, x, retain_graph=True)[0].item() == 4
    x.set_value(np.array([10], "float32"))
    with pytest.raises(RuntimeError, match="after a hook packed it"):
        out.backward()


@pytest.mark.parametrize("dropped", range(3))
def test_each_view_that_a_live_tape_saved_survives_a_write(dropped):
    x, scales = paddle.arange(6.0), [paddle.ones([2]) for _ in range(3)]
    for scale in scales:
        scale.stop_gradient = False
    products = {at: (x[2 * at : 2 * at + 2] * scale).sum() for at, scale in enumerate(scales)}
    del products[dropped]
    x.zero_()
    for at, product in products.items():
        product.backward()
        assert scales[at].grad.tolist() == [2 * at, 2 * at + 1]
