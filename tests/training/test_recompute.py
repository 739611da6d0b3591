"""`recompute` changes no value and no gradient, whatever its function is made of, and keeps none of its tape."""

import weakref

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.distributed.fleet.utils import recompute
from paddle.static import InputSpec

X = np.random.default_rng(0).normal(size=(6, 4)).astype("float32")


class Tripled(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        return x * 3

    @staticmethod
    def backward(context, grad):
        return grad * 3


def directly(function, *args):
    return function(*args)


def pylayer(run, net, x):
    return run(lambda x: paddle.tanh(x @ Tripled.apply(net[0].weight)), x)


def whole_graph(run, net, x):
    static = paddle.jit.to_static(net.forward, full_graph=True)
    return run(static, run(static, x))


def default_mode(run, net, x):
    static = paddle.jit.to_static(net.forward)
    return run(static, run(static, x))


def nested(run, net, x):
    return run(lambda x: run(net, run(net, x * 2)) * x, x)


def slice_assignment(run, net, x):
    def block(x):
        out = paddle.zeros([10, 4])
        out[:4], out[4:] = net[0].weight, x
        return paddle.sin(out)

    return run(block, x)


def written_argument(run, net, x):
    def block(x):
        x[0] = net[0].bias
        return net(x)

    given = x * 1
    return run(block, given) + given


def written_closure(run, net, x):
    out = paddle.zeros([6, 8])

    def block(x):
        out[:, :4] = out[:, 4:] + net(x)
        return x * 2

    return run(block, x) + out[:, :4]


def dependent_sources(run, net, x):
    hidden = net(x)
    hidden.register_hook(lambda grad: grad * 2)
    return run(lambda x: x * hidden, x)


def side_result(run, net, x):
    kept = []

    def block(x):
        kept.append(net(x))
        return paddle.sin(kept[-1])

    return run(block, x) + kept[0].square()


def several_results(run, net, x):
    def block(x):
        hidden = net(x)
        return {"same": x, "pair": (hidden, hidden * x), "constant": paddle.ones([4]), "index": x.argmax()}

    out = run(block, x)
    assert out["constant"].stop_gradient
    return out["same"] + out["pair"][0] * out["pair"][1]


def inner_gradient(run, net, x):
    return run(lambda x: paddle.grad(net(x).square().sum(), x, create_graph=True)[0], x * 1)


def second_order(run, net, x):
    return paddle.grad(run(lambda x: run(net, x) * x, x).square().sum(), x, create_graph=True)[0]


def retained(run, net, x):
    def block(x):
        hidden = net(x)
        hidden.retain_grads()
        return hidden, hidden * 3

    hidden, out = run(block, x)
    out.sum().backward(retain_graph=True)
    return out * hidden.grad.detach()


def frozen_afterwards(run, net, x):
    out = run(net, x)
    x.stop_gradient = True
    return out


def changed_afterwards(run, net, x):
    mask, hidden = paddle.ones([4]), x * 2
    hidden += run(lambda x: net(x * mask) @ Tripled.apply(net[0].weight), hidden)
    mask.fill_(5)
    net[0].weight.set_value(paddle.zeros([4, 4]))
    return hidden


BLOCKS = [pylayer, whole_graph, default_mode, nested, slice_assignment, written_argument, written_closure]
BLOCKS += [dependent_sources, side_result, several_results, inner_gradient, second_order, retained, frozen_afterwards]
BLOCKS += [changed_afterwards]


def outcome(block, run):
    paddle.seed(0)
    net = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.BatchNorm1D(4), nn.Dropout(0.25))
    x = paddle.to_tensor(X, stop_gradient=False)
    out = block(run, net, x)
    out.sin().sum().backward()
    grads = [each.grad for each in (x, *net.parameters())]
    return [None if each is None else each.numpy() for each in (out, net[2]._mean, *grads)]


@pytest.mark.parametrize("block", BLOCKS)
def test_values_gradients_and_statistics_stay(block):
    for found, expected in zip(outcome(block, recompute), outcome(block, directly), strict=True):
        assert (found is None) == (expected is None)
        if expected is not None:
            np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


def test_a_loaded_layer_is_trained(tmp_path):
    paddle.jit.save(nn.Linear(4, 3), str(tmp_path / "net"), [InputSpec([None, 4])])
    layer = paddle.jit.load(str(tmp_path / "net"))
    layer.train()
    recompute(layer, paddle.to_tensor(X)).sum().backward()
    (weight,) = [each for each in layer.parameters() if each.ndim == 2]
    np.testing.assert_allclose(weight.grad.numpy(), X.T @ np.ones((6, 3)), atol=1e-5)


@pytest.mark.parametrize("run, is_kept", [(directly, True), (recompute, False)])
def test_inner_values_are_let_go(run, is_kept):
    memory = []

    def block(x):
        out = paddle.zeros([6, 4])
        out[:] = x * 2
        hidden = paddle.sin(out)
        memory.append(weakref.ref(hidden.array()))
        return paddle.sin(hidden)

    out = run(block, paddle.to_tensor(X, stop_gradient=False))
    assert (memory[0]() is not None) == is_kept and not out.stop_gradient


def test_a_function_that_reads_another_tensor_the_second_time_is_refused():
    x = paddle.to_tensor(X, stop_gradient=False)
    other = x * 2
    out = recompute(lambda x: x * other, x)
    other = x * 3
    with pytest.raises(RuntimeError, match="as arguments"):
        out.sum().backward()


@pytest.mark.parametrize("change", [nn.Layer.eval, lambda net: setattr(net[2], "p", 0.1)], ids=["mode", "rate"])
def test_a_layer_runs_again_with_the_settings_that_it_had(change):
    def results(run):
        paddle.seed(0)
        net = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1D(4), nn.Dropout(0.5))
        first = run(net, paddle.to_tensor(X))
        change(net)
        (first * run(net, paddle.to_tensor(X))).sum().backward()
        return net[0].weight.grad.numpy(), (net[2].training, net[2].p)

    (found, settings), (expected, expected_settings) = results(recompute), results(directly)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)
    assert settings == expected_settings
